//! Every way in which one value feeds another, as edges between numbered slots.
//!
//! A node that computes has one slot. One that passes on several values has a slot for each tensor among them, so that
//! they stay apart. An edge into or out of a callee says which call it belongs to.

use std::ops::Range;

use super::{Caller, ValueFlow};
use crate::graph::{Flow, Forwarding, Graph, GraphId, InputKind, NodeId, NodeRef, Output, Type, TypeId};

/// Slots for the tensors in tuples may be this many more than the model has nodes and edges. A few bytes can declare
/// a tuple of millions, and once these are used up a tuple is followed as a whole.
const SPARE_SLOTS: usize = 4_000_000;
/// A node that keeps its values apart starts with a slot that they all depend on, and one that depends on them all.
const GATE: u32 = 0;
const WHOLE: u32 = 1;
const FIRST_TENSOR: u32 = 2;

pub struct Dependences {
    /// For each graph, where the slots of each node start, and where those of the last end.
    starts: Vec<Vec<u32>>,
    /// Every call whose callee runs on its operands. A [`Crossing`] has a position here.
    pub calls: Vec<Caller>,
    /// By [`Flow`].
    edges: [EdgeTable; 2],
}

/// Sorted, so that those of one slot lie together, and among them those of one call.
#[derive(Default)]
struct EdgeTable {
    starts: Vec<u32>,
    edges: Vec<SlotEdge>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SlotEdge {
    from: u32,
    pub crossing: Crossing,
    pub to: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Crossing {
    None,
    IntoCallee(u32),
    OutToCaller(u32),
}

/// The slots of one value: one for each of its tensors, or one for all of them.
#[derive(Clone)]
struct ValueSlots {
    tensors: Range<u32>,
    /// Where to attach an edge that does not tell the tensors apart.
    gate: u32,
    whole: u32,
}

impl Dependences {
    pub fn new(flow: ValueFlow) -> Self {
        let mut builder = DependenceBuilder::new(flow);
        flow.model.node_refs().for_each(|at| builder.connect(at));
        let DependenceBuilder { starts, calls, edges, .. } = builder;
        let slots = starts.last().and_then(|starts| starts.last()).map_or(0, |&end| end as usize);
        let reversed = edges.iter().map(SlotEdge::reversed).collect();
        Self { starts, calls, edges: [EdgeTable::new(reversed, slots), EdgeTable::new(edges, slots)] }
    }

    pub fn of_graph(&self, graph: GraphId) -> Range<u32> {
        let starts = &self.starts[graph.index()];
        starts[0]..starts[starts.len() - 1]
    }

    pub fn of_node(&self, NodeRef { graph, node }: NodeRef) -> Range<u32> {
        self.starts[graph.index()][node.index()]..self.starts[graph.index()][node.index() + 1]
    }

    /// The slots that a search from a node starts with. What a node gives does not feed its own callees, and a loop's
    /// state lies between its operands and its outputs.
    pub fn starting_at(&self, values: ValueFlow, at: NodeRef, flow: Flow) -> Range<u32> {
        let all = self.of_node(at);
        let is_loop = values.model.node(at).forwarding == Some(Forwarding::Loop) && all.len() > 1;
        let state = if is_loop && flow == Flow::Downstream { (all.len() as u32 - FIRST_TENSOR) / 2 } else { 0 };
        all.start..all.end - state
    }

    pub fn slot_count(&self) -> usize {
        self.edges[0].starts.len() - 1
    }

    pub fn edges(&self, slot: u32, flow: Flow) -> &[SlotEdge] {
        let EdgeTable { starts, edges } = &self.edges[flow as usize];
        &edges[starts[slot as usize] as usize..starts[slot as usize + 1] as usize]
    }
}

impl EdgeTable {
    fn new(mut edges: Vec<SlotEdge>, slots: usize) -> Self {
        edges.sort_unstable();
        let mut starts = vec![0; slots + 1];
        edges.iter().for_each(|edge| starts[edge.from as usize + 1] += 1);
        (1..starts.len()).for_each(|slot| starts[slot] += starts[slot - 1]);
        Self { starts, edges }
    }
}

impl SlotEdge {
    fn reversed(&self) -> Self {
        let crossing = match self.crossing {
            Crossing::None => Crossing::None,
            Crossing::IntoCallee(call) => Crossing::OutToCaller(call),
            Crossing::OutToCaller(call) => Crossing::IntoCallee(call),
        };
        Self { from: self.to, crossing, to: self.from }
    }
}

impl ValueSlots {
    fn single(slot: u32) -> Self {
        Self { tensors: slot..slot + 1, gate: slot, whole: slot }
    }

    /// `count` of its tensors, from `offset` on. All of it, if it has no such part.
    fn part(&self, offset: u32, count: u32) -> Self {
        let start = self.tensors.start.saturating_add(offset);
        match start.checked_add(count).filter(|&end| end <= self.tensors.end) {
            Some(_) if count == 1 => Self::single(start),
            Some(end) => Self { tensors: start..end, ..*self },
            None => self.clone(),
        }
    }
}

struct DependenceBuilder<'a> {
    flow: ValueFlow<'a>,
    /// By type, where the tensors of each element start, and how many it has in all.
    offsets: Vec<Vec<u32>>,
    starts: Vec<Vec<u32>>,
    /// For each graph, how many tensors come before each row of its outputs.
    tensors_before: Vec<Vec<u64>>,
    /// For each graph, its parameters with their positions.
    parameters: Vec<Vec<(u32, NodeId)>>,
    /// For each graph, whether each node is among its results.
    is_result: Vec<Vec<bool>>,
    calls: Vec<Caller>,
    edges: Vec<SlotEdge>,
}

impl<'a> DependenceBuilder<'a> {
    fn new(flow: ValueFlow<'a>) -> Self {
        let (offsets, starts, tensors_before, parameters, is_result, calls, edges) = Default::default();
        let mut builder = Self { flow, offsets, starts, tensors_before, parameters, is_result, calls, edges };
        for ty in flow.model.types.all() {
            let counts: Vec<u32> = match ty {
                Type::Tensor { .. } => vec![1],
                Type::Tuple(elements) => elements.iter().map(|&element| builder.tensor_count(element)).collect(),
            };
            let ends = counts.into_iter().scan(0_u32, |sum, count| {
                *sum = sum.saturating_add(count);
                Some(*sum)
            });
            builder.offsets.push([0].into_iter().chain(ends).collect());
        }
        let size: usize = flow.model.graphs.iter().map(|graph| graph.nodes().len() + graph.edge_count()).sum();
        let mut spare = (size + SPARE_SLOTS) as u64;
        flow.model.graphs.iter().for_each(|graph| builder.number(graph, &mut spare));
        builder
    }

    fn tensor_count(&self, ty: TypeId) -> u32 {
        self.offsets[ty.index()].last().copied().unwrap_or(0)
    }

    fn number(&mut self, graph: &Graph, spare: &mut u64) {
        let mut before = vec![0];
        for &ty in &graph.typing.outputs {
            before.push(before[before.len() - 1] + u64::from(self.tensor_count(ty)));
        }
        let mut starts = vec![self.starts.last().map_or(0, |starts| starts[starts.len() - 1])];
        for node in graph.ids() {
            let (rows, forwarding) = (graph.output_rows(node), graph[node].forwarding);
            let tensors = before[rows.end] - before[rows.start];
            // A loop's state has slots of its own, after those of its outputs.
            let wanted = tensors * if forwarding == Some(Forwarding::Loop) { 2 } else { 1 };
            let is_split = forwarding.is_some_and(|it| tensors > 1 || it.runs_callees()) && wanted <= *spare;
            *spare -= if is_split { wanted } else { 0 };
            starts.push(starts[node.index()] + if is_split { FIRST_TENSOR + wanted as u32 } else { 1 });
        }
        let position = |node| match graph[node].forwarding? {
            Forwarding::Parameter(position) => Some((position, node)),
            _ => None,
        };
        let mut is_result = vec![false; graph.nodes().len()];
        graph.results.iter().for_each(|result| is_result[result.index()] = true);
        self.parameters.push(graph.ids().filter_map(position).collect());
        self.starts.push(starts);
        self.tensors_before.push(before);
        self.is_result.push(is_result);
    }

    /// All of a node's outputs together.
    fn outputs(&self, NodeRef { graph, node }: NodeRef) -> ValueSlots {
        let (start, end) = (self.starts[graph.index()][node.index()], self.starts[graph.index()][node.index() + 1]);
        if end - start == 1 {
            return ValueSlots::single(start);
        }
        let (first, is_loop) =
            (start + FIRST_TENSOR, self.flow.model[graph][node].forwarding == Some(Forwarding::Loop));
        let tensors = first..if is_loop { first + (end - first) / 2 } else { end };
        ValueSlots { tensors, gate: start + GATE, whole: start + WHOLE }
    }

    /// The part of `all` that stands for one output of a node, where `all` is laid out as the node's outputs are.
    fn port(&self, all: &ValueSlots, graph: GraphId, Output { node, port }: Output) -> ValueSlots {
        let rows = self.flow.model[graph].output_rows(node);
        match self.tensors_before[graph.index()][rows.start..=rows.end] {
            ref before @ [first, ..] if let Some(&[start, end, ..]) = before.get(port as usize..) => {
                let clamped = |count: u64| count.try_into().unwrap_or(u32::MAX);
                all.part(clamped(start - first), clamped(end - start))
            }
            _ => all.clone(),
        }
    }

    fn value(&self, graph: GraphId, output: Output) -> ValueSlots {
        self.port(&self.outputs(NodeRef { graph, node: output.node }), graph, output)
    }

    fn operand(&self, at: NodeRef, position: usize) -> Option<ValueSlots> {
        Some(self.value(at.graph, self.flow.model[at.graph].operand(at.node, position)?))
    }

    fn element(&self, tuple: &ValueSlots, ty: TypeId, index: usize) -> ValueSlots {
        match self.offsets[ty.index()].get(index..) {
            Some(&[start, end, ..]) if tuple.tensors.len() == self.tensor_count(ty) as usize => {
                tuple.part(start, end - start)
            }
            _ => tuple.clone(),
        }
    }

    fn edge(&mut self, from: u32, crossing: Crossing, to: u32) {
        self.edges.push(SlotEdge { from, crossing, to });
    }

    /// Tensor by tensor or, where a broken graph has them disagree, all to all.
    fn pass(&mut self, from: &ValueSlots, crossing: Crossing, to: &ValueSlots) {
        if from.tensors.len() == to.tensors.len() && !from.tensors.is_empty() {
            from.tensors.clone().zip(to.tensors.clone()).for_each(|(from, to)| self.edge(from, crossing, to));
        } else if !from.tensors.is_empty() || !to.tensors.is_empty() {
            self.edge(from.whole, crossing, to.gate);
        }
    }

    fn connect(&mut self, at: NodeRef) {
        let (graph, own) = (&self.flow.model[at.graph], self.outputs(at));
        let forwarding = graph[at.node].forwarding;
        if own.gate != own.whole {
            self.edge(own.gate, Crossing::None, own.whole);
            for slot in own.tensors.clone() {
                self.edge(own.gate, Crossing::None, slot);
                self.edge(slot, Crossing::None, own.whole);
            }
        }
        // A function's results wait for its side effects by control edges, which would tie each to all the others.
        let ignores_control =
            forwarding == Some(Forwarding::Identity) && self.is_result[at.graph.index()][at.node.index()];
        for (position, input) in graph.inputs(at.node).iter().enumerate() {
            let Some(node) = input.node() else { continue };
            if input.kind == InputKind::Control {
                if !ignores_control {
                    self.edge(self.outputs(NodeRef { node, ..at }).whole, Crossing::None, own.gate);
                }
                continue;
            }
            let given = self.value(at.graph, Output { node, port: input.port });
            let ty = graph.outputs(at.node, &graph.typing).first().copied().unwrap_or(TypeId::UNKNOWN);
            match forwarding {
                Some(Forwarding::Identity | Forwarding::Copy) => {
                    let output = self.port(&own, at.graph, Output { node: at.node, port: position as u32 });
                    self.pass(&given, Crossing::None, &output);
                }
                Some(Forwarding::Tuple) => self.pass(&given, Crossing::None, &self.element(&own, ty, position)),
                Some(Forwarding::Element(index)) => {
                    let part = self.element(&given, graph.type_of(input, &graph.typing), index as usize);
                    self.pass(&part, Crossing::None, &own);
                }
                Some(Forwarding::Branch) if position == 0 => self.edge(given.whole, Crossing::None, own.gate),
                Some(kind) if kind.runs_callees() && self.has_all_callees(at) => {
                    self.edge(given.whole, Crossing::None, own.whole)
                }
                _ => self.edge(given.whole, Crossing::None, own.gate),
            }
        }
        if forwarding.is_some_and(Forwarding::runs_callees) && self.has_all_callees(at) {
            self.connect_callees(at, &own);
        }
    }

    /// If not, as in an excerpt, each output depends on every operand.
    fn has_all_callees(&self, at: NodeRef) -> bool {
        let graph = &self.flow.model[at.graph];
        !graph.calls(at.node).is_empty()
            && (graph[at.node].forwarding != Some(Forwarding::Loop) || self.flow.loop_at(at).is_some())
    }

    fn connect_callees(&mut self, at: NodeRef, own: &ValueSlots) {
        let (graph, known) = (&self.flow.model[at.graph], self.flow.loop_at(at));
        let port = |builder: &Self, all: &ValueSlots, port: usize| {
            builder.port(all, at.graph, Output { node: at.node, port: port as u32 })
        };
        let ports = graph.output_rows(at.node).len();
        let mut state = own.clone();
        if known.is_some() {
            if own.gate != own.whole {
                state.tensors = own.tensors.end..own.tensors.end + own.tensors.len() as u32;
                self.pass(&state, Crossing::None, own);
            }
            for position in 0..ports {
                self.operand(at, position)
                    .inspect(|first| self.pass(first, Crossing::None, &port(self, &state, position)));
            }
        }
        for (site, call) in graph.call_sites(at.node).zip(graph.calls(at.node)) {
            let (number, callee) = (self.calls.len() as u32, call.callee);
            self.calls.push(Caller { graph: at.graph, site });
            for index in 0..self.parameters[callee.index()].len() {
                let (position, node) = self.parameters[callee.index()][index];
                let given = match known {
                    Some(_) if (position as usize) < ports => Some(port(self, &state, position as usize)),
                    _ => self.operand(at, call.first_operand.saturating_add(position) as usize),
                };
                let parameter = self.outputs(NodeRef { graph: callee, node });
                given.inspect(|given| self.pass(given, Crossing::IntoCallee(number), &parameter));
            }
            for (position, returned) in self.flow.model[callee].returns.iter().enumerate().take(ports.max(1)) {
                let Some(returned) = returned.map(|output| self.value(callee, output)) else { continue };
                if !call.is_condition {
                    self.pass(&returned, Crossing::OutToCaller(number), &port(self, &state, position));
                } else if let Some(known) = known.filter(|known| known.trips.is_none()) {
                    self.connect_condition(at, known, &returned, number, own);
                }
            }
        }
    }

    /// When a loop stops decides what its changing values end as.
    fn connect_condition(
        &mut self,
        at: NodeRef,
        known: &super::Loop,
        verdict: &ValueSlots,
        call: u32,
        own: &ValueSlots,
    ) {
        let graph = &self.flow.model[at.graph];
        for index in (0..known.roles.len()).filter(|&index| !known.roles[index].is_invariant()) {
            let (port, elements) = known.place_of(index);
            let output = self.port(own, at.graph, Output { node: at.node, port: port as u32 });
            let ty = graph.outputs(at.node, &graph.typing).get(port).copied().unwrap_or(TypeId::UNKNOWN);
            let last = elements.iter().fold(output, |tuple, &element| self.element(&tuple, ty, element as usize));
            last.tensors.for_each(|slot| self.edge(verdict.whole, Crossing::OutToCaller(call), slot));
        }
    }
}
