//! A rough measure of where the work is, by which a drawing spends its room. It is never shown as a figure.

use super::{Caller, ValueFlow};
use crate::graph::{Forwarding, GraphId, Node, NodeRef, OpKind};

/// What a loop counts for if its trips are unknown, and at most, so that a long one does not hide all else.
const TRIPS_IF_UNKNOWN: u64 = 4;
const MAX_TRIPS: u64 = 16;

impl<'a> ValueFlow<'a> {
    /// The node itself or, for a call or a fusion, the heaviest op in it.
    pub fn principal(self, at: NodeRef) -> &'a Node {
        self.model.node(self.principal_at(at))
    }

    /// A fusion is of the kind of its work.
    pub fn apparent_kind(self, at: NodeRef) -> OpKind {
        let node = self.model.node(at);
        if node.forwarding == Some(Forwarding::Fusion) { self.principal(at).kind } else { node.kind }
    }

    fn principal_at(self, at: NodeRef) -> NodeRef {
        let is_call = matches!(self.model.node(at).forwarding, Some(Forwarding::Call | Forwarding::Fusion));
        let callee = is_call.then(|| self.model[at.graph].calls(at.node).first()).flatten();
        callee.and_then(|call| self.tables.principals[call.callee.index()]).unwrap_or(at)
    }

    /// Work on scalars is mostly on indices, and counts only if there is no other.
    pub(super) fn heaviest(self, graph: GraphId) -> Option<NodeRef> {
        let nodes = self.model[graph].ids().map(|node| self.principal_at(NodeRef { graph, node }));
        let rank = |&at: &NodeRef| match self.model.node(at) {
            node if node.kind == OpKind::Elementwise && self.model.is_scalar(at) => 1,
            node => 2 * node.own_weight(),
        };
        nodes.max_by_key(rank).filter(|at| rank(at) > 0)
    }

    /// With all that the node runs.
    pub fn weight(self, at: NodeRef) -> u64 {
        let graph = &self.model[at.graph];
        if !graph[at.node].forwarding.is_some_and(|forwarding| forwarding.runs_callees()) {
            return graph[at.node].own_weight();
        }
        let of_call = |site| {
            let runs = self.runs(Caller { graph: at.graph, site }).at_most().unwrap_or(TRIPS_IF_UNKNOWN);
            self.graph_weight(graph.calls(at.node)[site.call].callee).saturating_mul(runs.clamp(1, MAX_TRIPS))
        };
        graph.call_sites(at.node).map(of_call).fold(0, u64::saturating_add).max(1)
    }

    pub fn graph_weight(self, graph: GraphId) -> u64 {
        self.tables.weights[graph.index()]
    }

    pub(super) fn sum_weights(self, graph: GraphId) -> u64 {
        self.model[graph].ids().map(|node| self.weight(NodeRef { graph, node })).fold(0, u64::saturating_add)
    }
}

impl Node {
    /// Without what it calls.
    pub fn own_weight(&self) -> u64 {
        match self.kind {
            _ if self.forwarding.is_some_and(|forwarding| forwarding.is_plumbing()) => 0,
            OpKind::Input | OpKind::Constant => 0,
            OpKind::Movement | OpKind::State | OpKind::Control => 1,
            OpKind::Elementwise | OpKind::Other => 2,
            OpKind::Reduction => 4,
            OpKind::Communication => 8,
            OpKind::Contraction => 32,
        }
    }
}
