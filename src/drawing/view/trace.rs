//! A view of only the nodes that have to do with one node.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::graph::{CallFrame, CallSite, Flow, NodeId, NodePath, Reached, Symbol, Users};

/// Which nodes to show. Links store it, so it refers to nodes by name. If the graph has no such node, all of the graph
/// is shown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub node: String,
    pub reach: Reach,
    /// Nodes that the user has added, each alone or with its neighbours on one side. One in a callee has the prefix of
    /// that callee's fold keys.
    pub grown: BTreeSet<(String, Option<Flow>)>,
    /// The calls that lead from the open graph to the node.
    #[serde(default)]
    pub calls: CallNames,
    /// Those that lead to the other end of the paths.
    #[serde(default)]
    pub other_calls: CallNames,
}

/// For each call, the name of its node and which of the node's calls it is.
pub type CallNames = Vec<(String, usize)>;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Reach {
    /// Up to this many edges upstream, and as many downstream, within the node's graph.
    Around(u32),
    All(Flow),
    /// Every path to or from this other node.
    Paths(String),
}

/// A [`Trace`] resolved to the nodes of a model.
pub struct Traced {
    trace: Trace,
    ends: Vec<NodePath>,
    pub reached: Reached,
}

/// What a trace shows of one graph.
pub struct Focus {
    pub is_shown: Vec<bool>,
    /// The nodes that the trace names. Each needs a box of its own.
    pub anchors: BTreeSet<NodeId>,
    /// Whether to show stubs for the neighbours that are left out.
    pub has_stubs: bool,
}

impl Trace {
    pub fn new(node: String, reach: Reach) -> Self {
        Self { node, reach, grown: BTreeSet::new(), calls: Vec::new(), other_calls: Vec::new() }
    }

    /// Those of the open graph.
    pub fn nodes(&self, open: CallFrame) -> Vec<NodeId> {
        let focus = self.resolve(open).and_then(|traced| traced.focus(open, &[], ""));
        open.graph().ids().filter(|node| focus.as_ref().is_some_and(|focus| focus.is_shown[node.index()])).collect()
    }

    /// Those of the callee that it starts in, after the calls that lead there. `None` if it starts in the open graph.
    pub fn nodes_beside_start(&self, open: CallFrame) -> Option<(Vec<CallSite>, Vec<NodeId>)> {
        let traced = self.resolve(open)?;
        let NodePath { calls, node } = traced.ends.first().filter(|start| !start.calls.is_empty())?;
        let (graph, is_reached) = (open.follow(calls)?.graph(), traced.reached.behind(calls)?);
        Some((calls.clone(), graph.ids().filter(|other| other == node || is_reached[other.index()]).collect()))
    }

    pub(super) fn resolve(&self, open: CallFrame) -> Option<Traced> {
        let (flow, mut ends) = (open.model.value_flow(), vec![locate(open, &self.calls, &self.node)?]);
        let reached = match &self.reach {
            &Reach::Around(radius) => Reached::within_graph(around(open, ends[0].outermost(), radius)),
            &Reach::All(side) => flow.trace(open.id, &ends[0], side),
            Reach::Paths(other) => {
                ends.push(locate(open, &self.other_calls, other)?);
                flow.paths(open.id, [&ends[0], &ends[1]])
            }
        };
        Some(Traced { trace: self.clone(), ends, reached })
    }
}

impl Traced {
    /// Of the graph at the end of `calls`, whose keys have `prefix`. `None` for a callee that the trace does not enter,
    /// which is shown whole.
    pub fn focus(&self, frame: CallFrame, calls: &[CallSite], prefix: &str) -> Option<Focus> {
        let step = |end: &NodePath| Some(end.calls.strip_prefix(calls)?.first().map_or(end.node, |call| call.node));
        let mut anchors: BTreeSet<NodeId> = self.ends.iter().filter_map(step).collect();
        let mut is_shown = self.reached.behind(calls)?.to_vec();
        if anchors.is_empty() && !is_shown.contains(&true) {
            return None;
        }
        if !self.trace.grown.is_empty() {
            let (graph, users) = (frame.graph(), Users::new(frame.graph()));
            let ids: FxHashMap<Symbol, NodeId> = graph.ids().rev().map(|node| (graph[node].name, node)).collect();
            let find = |key: &str| ids.get(&frame.model.names.find(key.strip_prefix(prefix)?)?).copied();
            for (node, flow) in self.trace.grown.iter().filter_map(|(key, flow)| Some((find(key)?, flow))) {
                anchors.insert(node);
                flow.iter()
                    .flat_map(|flow| flow.neighbours(graph, &users, node))
                    .for_each(|n| is_shown[n.index()] = true);
            }
        }
        anchors.iter().for_each(|node| is_shown[node.index()] = true);
        Some(Focus { is_shown, anchors, has_stubs: matches!(self.trace.reach, Reach::Around(_)) })
    }
}

fn locate(mut frame: CallFrame, calls: &CallNames, node: &str) -> Option<NodePath> {
    let mut enter = |(name, call): &(String, usize)| {
        let site = CallSite { node: frame.model.node_named(frame.id, name)?, call: *call };
        frame = frame.enter(site)?;
        Some(site)
    };
    let calls = calls.iter().map(&mut enter).collect::<Option<_>>()?;
    Some(NodePath { calls, node: frame.model.node_named(frame.id, node)? })
}

fn around(open: CallFrame, node: NodeId, radius: u32) -> Vec<bool> {
    let users = Users::new(open.graph());
    let [above, below] =
        [Flow::Upstream, Flow::Downstream].map(|flow| flow.reach(open.graph(), &users, vec![node], radius));
    open.graph().ids().map(|other| other == node || above[other.index()] || below[other.index()]).collect()
}
