//! The nodes of a document, and what can be asked of each.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::analysis::diff::Merged;
use crate::formats::{Attribute, Document};
use crate::graph::{CallSite, GraphId, Model, Node, NodeRef, OpKind, Origins, Sizes, StackFrame, Type, TypeId, Typing};
use crate::source::CompactSort;

/// In the order of [`OpKind::ALL`].
pub const KIND_NAMES: [&str; OpKind::ALL.len()] = [
    "input",
    "constant",
    "state",
    "elementwise",
    "contraction",
    "reduction",
    "movement",
    "control",
    "communication",
    "other",
];
/// How many attributes stay cached. Each prefix of a name is asked for as the user types it, so the cache must be
/// bounded.
const MAX_COLUMNS: usize = 16;

pub struct Catalogue<'a> {
    document: &'a Document,
    /// In a comparison, where the removed nodes come from.
    earlier: Option<(&'a Document, &'a Merged)>,
    sizes: &'a Sizes,
    pub(super) model: &'a Model,
    /// For each graph, the types that the user finds in it when a match leads there.
    typings: Vec<&'a Typing>,
    columns: &'a Columns,
}

/// A cache of attribute values by name. Frontends store none, and parse a node again whenever they are asked.
#[derive(Default)]
pub struct Columns(RefCell<Vec<(String, Rc<Column>)>>);

/// The nodes that have one attribute, in order, each with its value.
pub type Column = Vec<(NodeRef, String)>;

impl<'a> Catalogue<'a> {
    pub fn new(document: &'a Document, columns: &'a Columns) -> Self {
        let model = &document.model;
        Self { document, earlier: None, sizes: document.sizes(), model, typings: typings(model), columns }
    }

    /// With the nodes that only the old document has, too. Its ids are those of the merged model.
    pub fn of_comparison([old, document]: [&'a Document; 2], merged: &'a Merged, columns: &'a Columns) -> Self {
        let Merged { model, sizes, .. } = merged;
        Self { document, earlier: Some((old, merged)), sizes, model, typings: typings(model), columns }
    }

    pub fn model(&self) -> &'a Model {
        self.model
    }

    pub fn is_removed(&self, at: NodeRef) -> bool {
        self.earlier.is_some_and(|(_, merged)| merged.removed(at).is_some())
    }

    /// The document that a node comes from, and its id there.
    fn home(&self, at: NodeRef) -> (&'a Document, NodeRef) {
        self.earlier.and_then(|(old, merged)| Some((old, merged.removed(at)?))).unwrap_or((self.document, at))
    }

    pub(super) fn origins(&self) -> impl Iterator<Item = &'a Origins> {
        [self.document].into_iter().chain(self.earlier.map(|(old, _)| old)).map(Document::origins)
    }

    /// A test of whether any frame of a node's call stack is wanted.
    pub(super) fn through(&self, is_wanted: impl Fn(&StackFrame) -> bool + Copy) -> impl Fn(NodeRef) -> bool {
        let tests: Vec<_> = self.origins().map(|origins| origins.through(is_wanted)).collect();
        move |at| tests[usize::from(self.is_removed(at))](self.home(at).1)
    }

    /// Every node of every graph, in source order.
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeRef> + use<'a> {
        let model = self.model;
        model.graph_ids().flat_map(|graph| model[graph].ids().map(move |node| NodeRef { graph, node }))
    }

    pub fn node(&self, at: NodeRef) -> &'a Node {
        &self.model[at.graph][at.node]
    }

    pub fn name(&self, at: NodeRef) -> &'a str {
        &self.model.names[self.node(at).name]
    }

    /// Its name in the file, and the one that the user's program gave it.
    pub(super) fn names(&self, at: NodeRef) -> impl Iterator<Item = &'a str> + use<'a> {
        let (node, names) = (self.node(at), &self.model.names);
        [node.name].into_iter().chain(node.label()).map(|name| &names[name])
    }

    pub fn op(&self, at: NodeRef) -> &'a str {
        &self.model.names[self.node(at).op]
    }

    pub fn graph_name(&self, graph: GraphId) -> &'a str {
        &self.model.names[self.model[graph].name]
    }

    pub fn outputs(&self, at: NodeRef) -> &'a [TypeId] {
        self.model[at.graph].outputs(at.node, self.typings[at.graph.index()])
    }

    /// The size of all the node's outputs together.
    pub fn bytes(&self, at: NodeRef) -> Option<u64> {
        self.sizes.of_node(&self.model[at.graph], at.node, self.typings[at.graph.index()])
    }

    pub(super) fn padded_bytes(&self, at: NodeRef) -> Option<u64> {
        let (document, home) = self.home(at);
        document.padded_bytes(home).or_else(|| self.bytes(at))
    }

    /// The dtype of the node's first output, or of the first tensor in that.
    pub(super) fn dtype(&self, at: NodeRef) -> Option<&'a str> {
        let mut ty = *self.outputs(at).first()?;
        loop {
            match &self.model.types[ty] {
                Type::Tensor { dtype, .. } => {
                    return Some(&self.model.names[dtype.spelling]).filter(|name| !name.is_empty());
                }
                Type::Tuple(elements) => ty = *elements.first()?,
            }
        }
    }

    pub(super) fn attributes(&self, at: NodeRef) -> Vec<Attribute> {
        let (document, at) = self.home(at);
        document.attributes(at)
    }

    /// Each node's value for the attribute `name`. Strings are without their quotes.
    pub(super) fn column(&self, name: &str) -> Rc<Column> {
        let mut columns = self.columns.0.borrow_mut();
        if let Some((_, known)) = columns.iter().find(|(known, _)| known == name) {
            return known.clone();
        }
        let value_of = |at| {
            let Attribute { value, .. } = self.attributes(at).into_iter().find(|attribute| attribute.name == name)?;
            let bare = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map(String::from);
            Some((at, bare.unwrap_or(value)))
        };
        let may_have = |&at: &NodeRef| {
            let (document, at) = self.home(at);
            document.may_have_attribute(at, name)
        };
        let column = Rc::new(self.nodes().filter(may_have).filter_map(value_of).collect::<Column>());
        columns.truncate(MAX_COLUMNS);
        columns.insert(0, (name.into(), column.clone()));
        column
    }
}

/// One typing for each graph: that of the first call to it from the default entry, or else from the main graph.
fn typings(model: &Model) -> Vec<&Typing> {
    let mut found: Vec<Option<&Typing>> = vec![None; model.graphs.len()];
    let main =
        model.graphs.first().filter(|_| !model.call_typings.is_empty()).map(|main| (GraphId::MAIN, &main.typing));
    let entry = main.zip(model.entries.first()).and_then(|(main, entry)| {
        entry.path.iter().try_fold(main, |(graph, typing), &site| model.enter(&model[graph], typing, site))
    });
    for start in entry.into_iter().chain(main) {
        let mut queue = VecDeque::from([start]);
        while let Some((id, typing)) = queue.pop_front() {
            if found[id.index()].is_none() {
                found[id.index()] = Some(typing);
                let graph = &model[id];
                let sites =
                    graph.ids().flat_map(|node| (0..graph.calls(node).len()).map(move |call| CallSite { node, call }));
                queue.extend(sites.filter_map(|site| model.enter(graph, typing, site)));
            }
        }
    }
    found.into_iter().zip(&model.graphs).map(|(typing, graph)| typing.unwrap_or(&graph.typing)).collect()
}

/// Each value once with its count, the commonest first.
pub fn tally<'v>(values: &mut dyn Iterator<Item = &'v str>) -> Vec<(&'v str, usize)> {
    let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.compact_sort_by_key(|&(value, count)| (std::cmp::Reverse(count), value));
    counts
}
