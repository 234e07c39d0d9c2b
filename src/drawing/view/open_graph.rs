//! One graph that is being drawn, and which of its nodes have a box.

use std::ops::Deref;

use rustc_hash::FxHashSet;

use super::indexed_graph::IndexedGraph;
use super::inlining::inlined_constants;
use super::plumbing::{Plumbing, Presence};
use crate::graph::{Forwarding, NodeId};

/// The subject itself, or a callee that is open in place.
pub struct OpenGraph<'a> {
    indexed: IndexedGraph<'a>,
    pub plumbing: Plumbing,
    /// For each node that is inlined in its users, the constant whose value it has.
    inlined: Vec<Option<NodeId>>,
}

impl<'a> Deref for OpenGraph<'a> {
    type Target = IndexedGraph<'a>;

    fn deref(&self) -> &Self::Target {
        &self.indexed
    }
}

impl<'a> OpenGraph<'a> {
    /// With a box for every node.
    pub fn flat(indexed: IndexedGraph<'a>) -> Self {
        Self { indexed, plumbing: Plumbing::default(), inlined: Vec::new() }
    }

    /// `outer` is the graph that it is drawn inside of.
    pub fn new(indexed: IndexedGraph<'a>, outer: Option<&Self>) -> Self {
        // A neighbourhood is looked at edge by edge.
        let keeps_plumbing = indexed.is_tiny() || indexed.focus.as_ref().is_some_and(|focus| focus.has_stubs);
        let caller = outer.zip(indexed.callers.last());
        let is_fed = |position| caller.is_some_and(|(outer, caller)| outer.feeds(caller.site.node, position));
        let mut plumbing = if keeps_plumbing { Plumbing::default() } else { Plumbing::new(&indexed, &is_fed) };
        let inlined = inlined_constants(&indexed, &plumbing);
        plumbing.lodge(&indexed, &inlined);
        Self { indexed, plumbing, inlined }
    }

    pub fn inlined(&self, node: NodeId) -> Option<NodeId> {
        self.inlined.get(node.index()).copied().flatten()
    }

    /// Whether the node is drawn, or is in a group that is.
    pub fn has_box(&self, node: NodeId) -> bool {
        self.inlined(node).is_none() && !self.plumbing.hides(node) && self.is_shown(node)
    }

    /// The node whose box shows this one: itself, the host of a folded node, or the first user of an inlined one that
    /// has a box.
    pub fn host(&self, node: NodeId) -> NodeId {
        if self.inlined(node).is_none() {
            return self.plumbing.host(node).unwrap_or(node);
        }
        self.users.of(node).iter().map(|edge| self.host(edge.user)).find(|&user| self.has_box(user)).unwrap_or(node)
    }

    /// The nodes with a box that must run before `node`, seen through those that are folded.
    pub fn producers(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.producers_of_any(std::iter::once(node))
    }

    /// The same for several nodes, whose common plumbing is walked once.
    pub fn producers_of_any(&self, nodes: impl Iterator<Item = NodeId>) -> impl Iterator<Item = NodeId> {
        let (mut inputs, mut behind) = (nodes.flat_map(|node| self.graph.inputs(node)), Vec::new());
        let mut passed = FxHashSet::default();
        std::iter::from_fn(move || {
            loop {
                let Some(producer) = behind.pop().or_else(|| inputs.next())?.prerequisite() else { continue };
                match self.plumbing.presence(producer) {
                    _ if self.inlined(producer).is_some() => {}
                    Presence::Boxed => return Some(producer),
                    Presence::Folded if passed.insert(producer) => behind.extend(self.graph.inputs(producer)),
                    _ => {}
                }
            }
        })
    }

    /// Whether a parameter of what `caller` calls can hand its edge on to its users.
    fn feeds(&self, caller: NodeId, position: u32) -> bool {
        let is_drawn = |node| self.inlined(node).is_none() && self.plumbing.presence(node) != Presence::Omitted;
        matches!(self.graph[caller].forwarding, Some(Forwarding::Call | Forwarding::Fusion))
            && self.graph.operand(caller, position as usize).is_some_and(|operand| is_drawn(operand.node))
    }
}
