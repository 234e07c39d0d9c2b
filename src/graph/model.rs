use std::cell::OnceCell;
use std::ops::Index;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::value_flow::FlowTables;
use super::{Graph, Input, Names, Node, NodeId, Producer, Type, TypeId, Types};
use crate::source::{Code, Diagnostic, Span};

/// All the graphs of one file. The main graph comes first.
#[derive(Default)]
pub struct Model {
    pub graphs: Vec<Graph>,
    pub names: Names,
    pub types: Types,
    /// The types inside callees, for formats in which they depend on the arguments.
    pub call_typings: Vec<Typing>,
    /// Where a file that has signatures is best opened. The first is the default.
    pub entries: Vec<Entry>,
    pub(super) flow_tables: OnceCell<FlowTables>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct GraphId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeRef {
    pub graph: GraphId,
    pub node: NodeId,
}

/// The type of every output in one graph, for one set of arguments.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Typing {
    /// Indexed by [`Graph::output_rows`].
    pub outputs: Vec<TypeId>,
    /// Indexed by [`Graph::call_rows`]. `None` where the callee's own typing applies.
    pub callees: Vec<Option<TypingId>>,
    /// The place and code of each fault in the graph that only other arguments cause.
    pub absent_faults: FxHashSet<(Span, Code)>,
}

/// A position in [`Model::call_typings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypingId(pub u32);

/// One of a node's calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallSite {
    pub node: NodeId,
    pub call: usize,
}

/// A node as seen from the open graph: in it, or in a callee that these calls lead to.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodePath {
    pub calls: Vec<CallSite>,
    pub node: NodeId,
}

/// A named way into the file, such as a SavedModel's `serving_default`.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub name: String,
    /// The calls to follow from the main graph. Empty if the entry lies in the main graph itself.
    pub path: Vec<CallSite>,
}

impl Typing {
    /// Whether a diagnostic about the graph holds for these arguments.
    pub fn admits(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.span().is_none_or(|span| !self.absent_faults.contains(&(span, diagnostic.code)))
    }
}

impl NodePath {
    /// The node of the open graph that is, or leads to, this one.
    pub fn outermost(&self) -> NodeId {
        self.calls.first().map_or(self.node, |call| call.node)
    }
}

impl GraphId {
    pub const MAIN: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Model {
    /// The same names, types and entries, for other graphs.
    pub fn without_graphs(&self) -> Self {
        let (names, types, entries) = (self.names.clone(), self.types.clone(), self.entries.clone());
        Self { names, types, entries, call_typings: self.call_typings.clone(), ..Self::default() }
    }

    pub fn node(&self, at: NodeRef) -> &Node {
        &self[at.graph][at.node]
    }

    /// Whether the node has one output, of no dimensions.
    pub fn is_scalar(&self, at: NodeRef) -> bool {
        let graph = &self[at.graph];
        let &[ty] = graph.outputs(at.node, &graph.typing) else { return false };
        matches!(&self.types[ty], Type::Tensor { dims: Some(dims), .. } if dims.is_empty())
    }

    pub fn graph_ids(&self) -> impl Iterator<Item = GraphId> + use<> {
        (0..self.graphs.len() as u32).map(GraphId)
    }

    pub fn node_refs(&self) -> impl Iterator<Item = NodeRef> {
        self.graph_ids().flat_map(|graph| self[graph].ids().map(move |node| NodeRef { graph, node }))
    }

    /// The innermost node around a byte offset: one node's definition can lie inside another's.
    pub fn node_at(&self, offset: u32) -> Option<NodeRef> {
        let span = |at: &NodeRef| self[at.graph][at.node].span;
        let around = self.node_refs().filter(|at| (span(at).start..=span(at).end).contains(&offset));
        around.min_by_key(|at| span(at).range().len())
    }

    pub fn graph_named(&self, name: &str) -> Option<GraphId> {
        let name = self.names.find(name)?;
        self.graph_ids().find(|&id| self[id].name == name)
    }

    pub fn node_named(&self, graph: GraphId, name: &str) -> Option<NodeId> {
        let (graph, name) = (&self[graph], self.names.find(name)?);
        graph.ids().find(|&id| graph[id].name == name)
    }

    /// The name by which `input` of a node in `graph` refers to its producer.
    pub fn producer_name(&self, graph: &Graph, input: &Input) -> &str {
        match input.producer {
            Producer::Node(node) => &self.names[graph[node].name],
            Producer::Missing(name) => &self.names[name],
        }
    }

    /// Steps from `graph`, seen under `typing`, into one of its calls.
    pub fn enter(&self, graph: &Graph, typing: &Typing, site: CallSite) -> Option<(GraphId, &Typing)> {
        let callee = graph.calls(site.node).get(site.call)?.callee;
        let particular = typing.callees[graph.call_rows(site.node)][site.call];
        Some((callee, particular.map_or(&self[callee].typing, |id| &self.call_typings[id.0 as usize])))
    }

    /// The graphs that these nodes call, directly or not, in the order of their ids.
    pub fn callees(&self, graph: GraphId, nodes: &[NodeId]) -> Vec<GraphId> {
        let mut is_called = vec![false; self.graphs.len()];
        let mut pending: Vec<_> = nodes.iter().flat_map(|&node| self[graph].calls(node)).collect();
        while let Some(call) = pending.pop() {
            if !std::mem::replace(&mut is_called[call.callee.index()], true) {
                pending.extend(self[call.callee].ids().flat_map(|node| self[call.callee].calls(node)));
            }
        }
        self.graph_ids().filter(|id| is_called[id.index()]).collect()
    }

    pub fn describe(&self, ty: TypeId, room: usize) -> String {
        self.types.describe(ty, &self.names, room)
    }
}

impl Index<GraphId> for Model {
    type Output = Graph;

    fn index(&self, graph: GraphId) -> &Graph {
        &self.graphs[graph.index()]
    }
}
