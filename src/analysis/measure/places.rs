//! Where in the user's program a node lies: its scope and its Python line.

use rustc_hash::FxHashMap;

use crate::formats::Document;
use crate::graph::{Forwarding, Names, NodeRef, OpKind, Output, OwnLines, Primitive, StackFrame, Symbol, Value, jax};

/// How many nodes without a place are looked through, for one that has one.
const MAX_HOPS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    /// In [`Places::scopes`], with the scopes of the calls that lead to the node.
    pub scope: Symbol,
    /// A position in [`Places::lines`].
    pub line: Option<u32>,
}

#[derive(Default)]
pub struct Places {
    pub scopes: Names,
    pub lines: Vec<StackFrame>,
}

pub struct PlaceFinder<'a> {
    document: &'a Document,
    lines: OwnLines<'a>,
    is_library: Vec<bool>,
    scopes: Names,
    /// By the scope of the call, and the node's own.
    joined: FxHashMap<(Symbol, Symbol), Symbol>,
}

impl<'a> PlaceFinder<'a> {
    pub fn new(document: &'a Document) -> Self {
        let lines = document.origins().own_lines();
        let is_library = lines.frames.iter().map(|frame| frame.is_library()).collect();
        Self { document, lines, is_library, scopes: Names::default(), joined: FxHashMap::default() }
    }

    pub fn finish(self) -> Places {
        Places { scopes: self.scopes, lines: self.lines.frames.into_iter().cloned().collect() }
    }

    /// Of a node in a graph that is called from `outer`.
    pub fn place(&mut self, at: NodeRef, outer: Place) -> Place {
        let at = self.stand_in(at).unwrap_or(at);
        let node = self.document.model.node(at);
        if let Some(label) = node.label().filter(|_| node.kind == OpKind::Input) {
            return self.place_of_label(label);
        }
        // A library's function is traced once, and serves every line that calls it.
        let own = self.lines.of(at);
        let line = own.filter(|&line| !self.is_library[line as usize]).or(outer.line).or(own);
        Place { scope: self.scope(outer.scope, node.scope), line }
    }

    /// A weight lies in the scope of its path.
    pub fn place_of_label(&mut self, label: Symbol) -> Place {
        let path = &self.document.model.names[label];
        Place { scope: self.scopes.intern(path.rsplit_once('/').map_or(path, |it| it.0)), line: None }
    }

    /// A scope is written in full if it starts as its caller's does, and otherwise from the call on.
    fn scope(&mut self, outer: Symbol, own: Symbol) -> Symbol {
        *self.joined.entry((outer, own)).or_insert_with(|| {
            let (prefix, own) = (&self.scopes[outer], &self.document.model.names[own]);
            let first = |scope: &'_ str| scope.split('/').next().unwrap_or_default().to_owned();
            let start = first(own);
            let joined = match own {
                "" => return outer,
                _ if prefix.is_empty() || start == first(prefix) => own.into(),
                _ if jax::is_jitted(&start) && prefix.ends_with(&start) => format!("{prefix}{}", &own[start.len()..]),
                _ => format!("{prefix}/{own}"),
            };
            self.scopes.intern(&joined)
        })
    }

    /// For what a compiler has added, the node whose value it moves or computes. For a fusion that stacks a value, which
    /// has the place of the whole loop, the node that computes the value.
    fn stand_in(&self, at: NodeRef) -> Option<NodeRef> {
        let (model, node) = (&self.document.model, self.document.model.node(at));
        let has_place = |at: NodeRef| {
            let node = model.node(at);
            node.scope != Symbol::default() || node.label().is_some() || self.lines.of(at).is_some()
        };
        let is_fusion = node.forwarding == Some(Forwarding::Fusion);
        let is_added = (is_fusion || node.kind == OpKind::Communication || node.forwarding == Some(Forwarding::Copy))
            && !has_place(at);
        if !is_added && !is_fusion {
            return None;
        }
        let mut value = Value::new(Vec::new(), at.graph, Output { node: at.node, port: 0 });
        for hop in 0..MAX_HOPS {
            value = model.value_flow().origin(value);
            let source = model.node(value.node());
            let is_update = is_fusion && source.primitive == Some(Primitive::Update);
            let only_stacks = is_update || !is_added && source.kind == OpKind::Movement;
            if hop == 0 && !is_added && !is_update {
                return None;
            } else if has_place(value.node()) && !only_stacks {
                return Some(value.node());
            }
            let operand = model[value.graph].operand(value.output.node, is_update.into())?;
            value = Value::new(value.callers, value.graph, operand);
        }
        None
    }
}
