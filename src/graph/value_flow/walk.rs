//! Finds what feeds a node, or what it feeds, as if every call were inlined.
//!
//! Each call that the walk enters gets an activation of its callee, so a value leaves by the call that it came in by.
//! That could take exponential room, so past a limit the remaining calls of a graph share one activation. The walk
//! may then find too much, but never too little.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::ValueFlow;
use super::dependences::{Crossing, Dependences};
use crate::graph::{CallSite, Flow, GraphId, NodeId, NodePath, NodeRef};

/// Activations of their own may have this many slots more than the whole model has.
const SPARE_SLOTS: usize = 2_000_000;

/// One run of a graph, or several that the walk no longer tells apart. The default is where it started.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Activation(u32);

/// The nodes that a trace has found.
#[derive(Default)]
pub struct Reached {
    /// For each activation, whether each node of its graph is reached or calls a node that is.
    nodes: Vec<Vec<bool>>,
    callees: FxHashMap<(Activation, CallSite), Activation>,
    /// How many nodes are reached, each once however often its graph is called.
    pub count: usize,
}

impl Reached {
    /// Of a trace that enters no call.
    pub fn within_graph(nodes: Vec<bool>) -> Self {
        Self { count: nodes.iter().filter(|&&is_reached| is_reached).count(), nodes: vec![nodes], ..Self::default() }
    }

    /// For each node of the graph that these calls lead to, whether it is reached. `None` if the trace never went there.
    pub fn behind(&self, calls: &[CallSite]) -> Option<&[bool]> {
        let last = calls.iter().try_fold(Activation::default(), |at, &site| self.callees.get(&(at, site)).copied())?;
        Some(&self.nodes[last.0 as usize])
    }
}

impl<'a> ValueFlow<'a> {
    /// `start`, which is seen from `root`, and all that lies on one side of it.
    pub fn trace(self, root: GraphId, start: &NodePath, flow: Flow) -> Reached {
        let mut walk = Walk::new(self);
        let start = walk.locate(root, start);
        walk.spread(&[start], flow, 1);
        walk.reached(|marks| marks != 0)
    }

    /// All that lies on a path from either end to the other.
    pub fn paths(self, root: GraphId, ends: [&NodePath; 2]) -> Reached {
        let mut walk = Walk::new(self);
        let [a, b] = ends.map(|end| walk.locate(root, end));
        let searches = [(a, Flow::Downstream), (b, Flow::Upstream), (b, Flow::Downstream), (a, Flow::Upstream)];
        searches.into_iter().zip(0..).for_each(|((start, flow), bit)| walk.spread(&[start], flow, 1 << bit));
        walk.reached(|marks| marks & 0b0011 == 0b0011 || marks & 0b1100 == 0b1100)
    }

    /// By graph and node, whether a path of at least one edge leads to it from one of `starts`, in any of their runs.
    pub fn reach(self, starts: impl Iterator<Item = NodeRef>, flow: Flow) -> Vec<Vec<bool>> {
        let mut walk = Walk { skips_starts: true, ..Walk::new(self) };
        let starts: Vec<_> = starts.map(|at| (walk.common(at.graph, Way::ToAnyCaller), at.node)).collect();
        walk.spread(&starts, flow, 1);
        walk.in_any_activation(&walk.marked_nodes(|marks| marks != 0))
    }
}

/// Where values go when they leave an activation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Way {
    Nowhere,
    ToCaller(Activation, u32),
    /// To every call of the graph: the walk started in it, and does not know which one it is in.
    ToAnyCaller,
    /// To those calls that the walk has entered it by.
    ToEntered,
}

struct ActivationRow {
    graph: GraphId,
    way_out: Way,
    /// Where its marks start.
    offset: usize,
}

/// What has come in and gone out by one call of a shared activation.
#[derive(Default)]
struct SharedCall {
    callers: Vec<Activation>,
    exits: Vec<u32>,
}

struct Walk<'a> {
    flow: ValueFlow<'a>,
    dependences: &'a Dependences,
    activations: Vec<ActivationRow>,
    /// For each slot of each activation, a bit for each search that has come by.
    marks: Vec<u8>,
    callees: FxHashMap<(Activation, u32), Activation>,
    /// The activations that stand for many runs of a graph.
    common: FxHashMap<(GraphId, Way), Activation>,
    /// Whether a start counts only if a path leads to it.
    skips_starts: bool,
}

impl<'a> Walk<'a> {
    fn new(flow: ValueFlow<'a>) -> Self {
        let dependences = flow.tables.dependences.get_or_init(|| Dependences::new(flow));
        let (activations, marks, callees, common) = Default::default();
        Self { flow, dependences, activations, marks, callees, common, skips_starts: false }
    }

    fn row(&self, activation: Activation) -> &ActivationRow {
        &self.activations[activation.0 as usize]
    }

    fn add(&mut self, graph: GraphId, way_out: Way) -> Activation {
        self.activations.push(ActivationRow { graph, way_out, offset: self.marks.len() });
        self.marks.resize(self.marks.len() + self.dependences.of_graph(graph).len(), 0);
        Activation(self.activations.len() as u32 - 1)
    }

    fn common(&mut self, graph: GraphId, way_out: Way) -> Activation {
        let known = self.common.get(&(graph, way_out)).copied();
        let activation = known.unwrap_or_else(|| self.add(graph, way_out));
        self.common.insert((graph, way_out), activation);
        activation
    }

    fn enter(&mut self, activation: Activation, call: u32) -> Activation {
        if let Some(&known) = self.callees.get(&(activation, call)) {
            return known;
        }
        let caller = self.dependences.calls[call as usize];
        let graph = self.flow.model[caller.graph].calls(caller.site.node)[caller.site.call].callee;
        // An activation costs more than its marks.
        let callee =
            match self.marks.len() + 16 * self.activations.len() < 17 * self.dependences.slot_count() + SPARE_SLOTS {
                true => self.add(graph, Way::ToCaller(activation, call)),
                false => self.common(graph, Way::ToEntered),
            };
        self.callees.insert((activation, call), callee);
        callee
    }

    /// A node behind a call that passes no values, such as that of a reducer, stands for that call's node.
    fn locate(&mut self, root: GraphId, path: &NodePath) -> (Activation, NodeId) {
        let mut activation = self.common(root, Way::Nowhere);
        for site in &path.calls {
            let wanted = (self.row(activation).graph, site.node, site.call);
            match self.dependences.calls.binary_search_by_key(&wanted, |it| (it.graph, it.site.node, it.site.call)) {
                Ok(call) => activation = self.enter(activation, call as u32),
                Err(_) => return (activation, site.node),
            }
        }
        (activation, path.node)
    }

    fn position(&self, activation: Activation, slot: u32) -> usize {
        let row = self.row(activation);
        row.offset + (slot - self.dependences.of_graph(row.graph).start) as usize
    }

    /// Sets `bit` on all that the starts lead to. The nearest come first, so that it is the farthest calls that share.
    fn spread(&mut self, starts: &[(Activation, NodeId)], flow: Flow, bit: u8) {
        let (mut pending, mut shared) = (VecDeque::new(), FxHashMap::default());
        for &(activation, node) in starts {
            let at = NodeRef { graph: self.row(activation).graph, node };
            let own = self.dependences.of_node(at);
            for slot in self.dependences.starting_at(self.flow, at, flow) {
                if self.skips_starts {
                    let mut next = VecDeque::new();
                    self.expand(activation, slot, flow, &mut shared, &mut next);
                    pending
                        .extend(next.into_iter().filter(|(other, slot)| *other != activation || !own.contains(slot)));
                } else {
                    pending.push_back((activation, slot));
                }
            }
        }
        while let Some((activation, slot)) = pending.pop_front() {
            let position = self.position(activation, slot);
            if self.marks[position] & bit == 0 {
                self.marks[position] |= bit;
                self.expand(activation, slot, flow, &mut shared, &mut pending);
            }
        }
    }

    fn expand(
        &mut self,
        activation: Activation,
        slot: u32,
        flow: Flow,
        shared: &mut FxHashMap<u32, SharedCall>,
        pending: &mut VecDeque<(Activation, u32)>,
    ) {
        let (edges, way_out) = (self.dependences.edges(slot, flow), self.row(activation).way_out);
        let (inner, outward) = edges.split_at(edges.partition_point(|edge| edge.crossing < Crossing::OutToCaller(0)));
        for edge in inner {
            let Crossing::IntoCallee(call) = edge.crossing else {
                pending.push_back((activation, edge.to));
                continue;
            };
            let callee = self.enter(activation, call);
            pending.push_back((callee, edge.to));
            if self.row(callee).way_out == Way::ToEntered {
                let SharedCall { callers, exits } = shared.entry(call).or_default();
                if let Err(position) = callers.binary_search_by_key(&activation.0, |caller| caller.0) {
                    callers.insert(position, activation);
                    pending.extend(exits.iter().map(|&exit| (activation, exit)));
                }
            }
        }
        if let Way::ToCaller(caller, call) = way_out {
            let own = &outward[outward.partition_point(|edge| edge.crossing < Crossing::OutToCaller(call))..];
            let own = own.iter().take_while(|edge| edge.crossing == Crossing::OutToCaller(call));
            return pending.extend(own.map(|edge| (caller, edge.to)));
        }
        for edge in if way_out == Way::Nowhere { &[] } else { outward } {
            let Crossing::OutToCaller(call) = edge.crossing else { continue };
            if way_out == Way::ToAnyCaller {
                pending.push_back((self.common(self.dependences.calls[call as usize].graph, way_out), edge.to));
            } else {
                let SharedCall { callers, exits } = shared.entry(call).or_default();
                exits.push(edge.to);
                pending.extend(callers.iter().map(|&caller| (caller, edge.to)));
            }
        }
    }

    fn marked_nodes(&self, is_wanted: fn(u8) -> bool) -> Vec<Vec<bool>> {
        let of_activation = |(row, activation): (&ActivationRow, Activation)| {
            let is_marked = |node| {
                let mut slots = self.dependences.of_node(NodeRef { graph: row.graph, node });
                slots.any(|slot| is_wanted(self.marks[self.position(activation, slot)]))
            };
            self.flow.model[row.graph].ids().map(is_marked).collect()
        };
        self.activations.iter().zip((0..).map(Activation)).map(of_activation).collect()
    }

    fn in_any_activation(&self, nodes: &[Vec<bool>]) -> Vec<Vec<bool>> {
        let mut all: Vec<_> = self.flow.model.graphs.iter().map(|graph| vec![false; graph.nodes().len()]).collect();
        for (row, nodes) in self.activations.iter().zip(nodes) {
            all[row.graph.index()].iter_mut().zip(nodes).for_each(|(any, here)| *any |= here);
        }
        all
    }

    fn reached(self, is_wanted: fn(u8) -> bool) -> Reached {
        let mut nodes = self.marked_nodes(is_wanted);
        let site = |call: u32| self.dependences.calls[call as usize].site;
        let mut callers = vec![Vec::new(); nodes.len()];
        self.callees
            .iter()
            .for_each(|(&(caller, call), callee)| callers[callee.0 as usize].push((caller, site(call).node)));
        let mut pending: Vec<usize> =
            (0..nodes.len()).filter(|&activation| nodes[activation].contains(&true)).collect();
        while let Some(callee) = pending.pop() {
            for (Activation(caller), node) in std::mem::take(&mut callers[callee]) {
                nodes[caller as usize][node.index()] = true;
                pending.push(caller as usize);
            }
        }
        Reached {
            count: self.in_any_activation(&nodes).iter().flatten().filter(|&&is_reached| is_reached).count(),
            callees: self.callees.iter().map(|(&(caller, call), &callee)| ((caller, site(call)), callee)).collect(),
            nodes,
        }
    }
}
