//! What can be checked of a node on its own: its name and its op.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::signature::{output_tensors, total};
use super::{Checker, OutputCount};
use crate::formats::redefinition;
use crate::formats::tensorflow::def::{NodeDef, OpDef, SpannedStr};
use crate::formats::tensorflow::ops::{self, RELEASE};
use crate::graph::NodeId;
use crate::source::wording::{clipped, grouped};
use crate::source::{Diagnostic, codes};

/// The nodes of one graph by name.
pub struct NodeIndex<'a> {
    first: FxHashMap<&'a str, NodeId>,
    /// The other definitions of each name that has several, by its first.
    repeats: FxHashMap<NodeId, Vec<NodeId>>,
}

impl<'a> NodeIndex<'a> {
    pub fn new(defs: &'a [NodeDef]) -> Self {
        let first = FxHashMap::with_capacity_and_hasher(defs.len(), Default::default());
        let mut index = Self { first, repeats: FxHashMap::default() };
        for (def, id) in defs.iter().zip((0..).map(NodeId)) {
            let first = *index.first.entry(&def.name).or_insert(id);
            if first != id {
                index.repeats.entry(first).or_default().push(id);
            }
        }
        index
    }

    pub fn first(&self, name: &str) -> Option<NodeId> {
        self.first.get(name).copied()
    }

    /// The node that `user` means. Of several, that is the last one before it, or else the next.
    pub fn find(&self, name: &str, user: NodeId) -> Option<NodeId> {
        let first = self.first(name)?;
        let Some(repeats) = self.repeats.get(&first) else { return Some(first) };
        let earlier = &repeats[..repeats.partition_point(|&repeat| repeat < user)];
        Some(earlier.last().copied().unwrap_or(if first == user { repeats[0] } else { first }))
    }

    /// Whether several nodes have this name.
    pub fn is_ambiguous(&self, name: &str) -> bool {
        !self.repeats.is_empty() && self.first(name).is_some_and(|first| self.repeats.contains_key(&first))
    }
}

impl<'a> Checker<'a, '_> {
    pub fn check_definition(&mut self, node: NodeId) {
        let def = self.nodes[node.index()].def;
        if !self.is_argument(node) {
            self.nodes[node.index()].op = self.find_op(node, &def.op);
            self.check_attributes(node);
            self.check_device(node);
        }
        let is_ambiguous = self.check_name(node, def);
        let count = self.count_outputs(node).filter(|_| !def.is_damaged);
        let is_doubtful = is_ambiguous || self.report.faulty[node.index()];
        self.outputs.push(OutputCount { count: count.unwrap_or(0), is_open: count.is_none(), is_doubtful });
    }

    /// Says whether another node has the same name.
    fn check_name(&mut self, node: NodeId, def: &NodeDef) -> bool {
        let name = &def.name;
        let first = if self.index.is_ambiguous(name) { self.index.first(name) } else { None };
        if let Some(reason) = objection_to(name, self.function.is_some()) {
            let error = Diagnostic::error(codes::ILLEGAL_NAME, format!("illegal node name: `{}`", clipped(name, 80)));
            let hint = "a name starts with a letter, a digit or `.`, and goes on with those, `_`, `-` and `/`";
            self.report.remark(node, error.primary(name.span, reason).hint(hint));
        } else if let Some(first) = first.filter(|&first| first != node) {
            self.report.remark(node, redefinition("node", name, name.span, self.nodes[first.index()].def.name.span));
        }
        first.is_some()
    }

    fn find_op(&mut self, node: NodeId, name: &'a SpannedStr) -> Option<&'a OpDef<'a>> {
        let Some(op) = ops::find(name, self.file.is_tfjs) else {
            let function = self.library.find(name).map(|(_, function)| function).filter(|_| !name.is_empty());
            if function.is_none() {
                self.unknown_op(node, name);
            }
            return function.filter(|function| !function.is_damaged).map(|function| &function.signature);
        };
        if let Some(version) = op.removed_in.filter(|&version| version <= self.file.producer) {
            let message = format!("`{name}` was removed in version {version} of the graph format");
            let error = Diagnostic::new(self.severity_in_main(), codes::UNKNOWN_OP, message);
            self.report.remark(node, error.primary(name.span, format!("the graph has version {}", self.file.producer)));
        }
        Some(op)
    }

    fn unknown_op(&mut self, node: NodeId, name: &'a SpannedStr) {
        let reported = self.shared.unknown_ops.get(&**name).copied();
        // An earlier warning, from a function that is never called, must not suppress this error.
        let covers_this = |&position: &usize| self.report.is_error(position) || !self.report.is_imported;
        if let Some(position) = reported.filter(|position| self.file.is_tfjs || covers_this(position)) {
            return self.report.also(position, node, name.span, "also used here");
        } else if self.file.is_damaged && !self.file.functions.is_empty() {
            self.report.faulty[node.index()] = true;
            return;
        }
        let error = if name.is_empty() {
            Diagnostic::error(codes::UNKNOWN_OP, format!("`{}` has no op", self.nodes[node.index()].def.name))
                .primary(name.span, "")
        } else {
            let known = ops::names().iter().copied().chain(self.library.names());
            Diagnostic::error(codes::UNKNOWN_OP, format!("unknown op: {}", clipped(name, 80)))
                .primary(name.span, format!("not an op of {RELEASE}, nor a function in this file"))
                .hint("a custom op loads only where its library has been loaded first")
                .did_you_mean(name.span, self.shared.suggester.nearest(name, known))
        };
        if let Some(position) = self.report.fault(node, error) {
            self.shared.unknown_ops.insert(name, position);
        }
    }

    fn count_outputs(&mut self, node: NodeId) -> Option<usize> {
        let count = total(output_tensors(&self.nodes[node.index()], self.argument(node))?.map(|(_, tensors)| tensors))?;
        if self.affords(count) {
            return Some(count);
        }
        let limit = grouped(super::MAX_TENSORS);
        let warning = Diagnostic::warning(codes::LIMIT_EXCEEDED, format!("the file has more than {limit} tensors"));
        if !self.report.faulty[node.index()] {
            self.report
                .fault(node, warning.primary(self.nodes[node.index()].def.name.span, "so these are not checked"));
        }
        None
    }
}

/// `>` may join several names, each of which follows the rule.
pub fn objection_to(name: &str, may_be_internal: bool) -> Option<String> {
    static IS_LEGAL: LazyLock<[bool; 256]> = LazyLock::new(|| {
        std::array::from_fn(|byte| (byte as u8).is_ascii_alphanumeric() || b"_./->".contains(&(byte as u8)))
    });
    let is_legal = &*IS_LEGAL;
    if let Some(at) = name.bytes().position(|byte| !is_legal[usize::from(byte)]) {
        return Some(format!("`{}` is not allowed", name[at..].chars().next()?));
    }
    let starts = [0].into_iter().chain(memchr::memchr_iter(b'>', name.as_bytes()).map(|at| at + 1));
    starts.map(|start| (start, name.as_bytes().get(start).copied())).find_map(|(start, first)| match first {
        None if name.is_empty() => Some("the name is empty".into()),
        None | Some(b'>') => Some("`>` must stand between two names".into()),
        Some(b'_') if may_be_internal && start == 0 => None,
        Some(first @ (b'_' | b'/' | b'-')) => Some(format!("a name cannot start with `{}`", char::from(first))),
        Some(_) => None,
    })
}
