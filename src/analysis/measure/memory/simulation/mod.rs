//! One walk through a program, which notes when each buffer is first written and last read.

mod buffers;

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::leaves::Leaves;
use super::{Buffer, Memory, sharing};
use crate::analysis::measure::calls::{CallTree, Edge};
use crate::formats::measurements::AllocationKind::{Argument, Constant, Temporary};
use crate::formats::{Document, Program, Storage};
use crate::graph::{
    CallFrame, Forwarding, Graph, GraphId, GraphIndex, InputKind, NodeId, NodeRef, OpKind, StateRole, Symbol,
};

/// A call tree can be exponential, and so can a tuple of tuples. Past these, there is no estimate.
const MAX_WORK: usize = 8_000_000;
const MAX_DEPTH: usize = 100;

/// The buffers of one value: positions in [`Simulation::held`].
type Held = Range<usize>;

pub struct Simulation<'a> {
    document: &'a Document,
    tree: &'a CallTree,
    program: Program,
    leaves: Leaves<'a>,
    plans: FxHashMap<GraphId, Rc<Plan>>,
    buffers: Vec<Buffer>,
    held: Vec<usize>,
    /// The buffers that are never written out, each with a value that is read whenever it is.
    deferred: Vec<(usize, Held)>,
    /// What outlives a run is there once, however often its graph is called.
    lasting: FxHashMap<NodeRef, Vec<Held>>,
    steps: Vec<u32>,
    tick: u32,
    work: usize,
    unknown: usize,
}

/// What is worked out once for each graph.
struct Plan {
    order: Vec<NodeId>,
    is_fused_away: Vec<bool>,
}

/// A node as it runs.
#[derive(Clone, Copy)]
struct Step<'a> {
    frame: CallFrame<'a>,
    node: NodeId,
    instance: usize,
    /// Its position among the tree's nodes.
    position: usize,
    depth: usize,
}

impl<'a> Simulation<'a> {
    /// The totals are left at zero.
    pub fn run(document: &'a Document, tree: &'a CallTree, order: Option<&[NodeId]>) -> Option<Memory> {
        let mut simulation = Self {
            document,
            tree,
            program: document.program(),
            leaves: Leaves::new(&document.model.types),
            plans: FxHashMap::default(),
            buffers: Vec::new(),
            held: Vec::new(),
            deferred: Vec::new(),
            lasting: FxHashMap::default(),
            steps: Vec::new(),
            tick: 0,
            work: 0,
            unknown: 0,
        };
        let results = simulation.run_graph(0, &[], order, 0)?;
        simulation.hand_out(&results)?;
        let Self { mut buffers, held, deferred, steps, tick, unknown, .. } = simulation;
        for (buffer, operand) in deferred.into_iter().rev() {
            let Buffer { takes_room, first, last, .. } = buffers[buffer];
            for &read in &held[operand] {
                buffers[read].last = buffers[read].last.max(if takes_room { first } else { last });
            }
        }
        Some(Memory {
            buffers,
            totals: vec![0; tick.max(1) as usize],
            steps,
            peak_tick: 0,
            spaces: Vec::new(),
            unknown,
        })
    }

    /// Returns the graph's results.
    fn run_graph(
        &mut self,
        instance: usize,
        arguments: &[Held],
        order: Option<&[NodeId]>,
        depth: usize,
    ) -> Option<Vec<Held>> {
        let frame = self.tree.instances[instance].frame(&self.document.model);
        let (graph, plan) = (frame.graph(), self.plan(frame));
        let mut values: Vec<Held> = vec![0..0; frame.typing.outputs.len()];
        let value_of = |values: &[Held], output: Option<crate::graph::Output>| {
            output.and_then(|it| values[graph.output_rows(it.node)].get(it.port as usize).cloned()).unwrap_or(0..0)
        };
        let mut operands = Vec::new();
        for &node in order.unwrap_or(&plan.order) {
            self.spend(1 + graph.inputs(node).len()).filter(|()| depth <= MAX_DEPTH)?;
            self.steps.extend((depth == 0).then_some(self.tick));
            let data = graph.inputs(node).iter().filter(|input| input.kind != InputKind::Control);
            operands.clear();
            operands.extend(data.map(|input| value_of(&values, input.output())));
            let step =
                Step { frame, node, instance, position: self.tree.instances[instance].first + node.index(), depth };
            let outputs = match graph[node].forwarding {
                Some(Forwarding::Parameter(position)) if depth > 0 => {
                    Vec::from_iter(arguments.get(position as usize).cloned())
                }
                _ => self.run_node(step, &operands, plan.is_fused_away.get(node.index()) == Some(&true))?,
            };
            values[graph.output_rows(node)].iter_mut().zip(outputs).for_each(|(value, output)| *value = output);
            self.tick += 1;
        }
        Some(graph.returns.iter().map(|&output| value_of(&values, output)).collect())
    }

    fn run_node(&mut self, step: Step<'a>, operands: &[Held], is_fused_away: bool) -> Option<Vec<Held>> {
        let (graph, typed) = (step.frame.graph(), step.frame.typed(step.node));
        let (node, edges) = (&graph[step.node], self.tree.instances[step.instance].edges_of(step.node));
        let first = operands.first().cloned().unwrap_or(0..0);
        Some(match (node.forwarding, self.document.storage(typed), edges) {
            (_, Storage::Variable(_), _) => self.lasting(step, Argument)?,
            _ if node.kind == OpKind::Input => self.lasting(step, Argument)?,
            (_, Storage::Literal, _) => self.lasting(step, Constant)?,
            (Some(Forwarding::Return), ..) => Vec::new(),
            (Some(Forwarding::Tuple), ..) => vec![self.joined(operands)?],
            (Some(Forwarding::Element(index)), ..) => {
                let tuple = graph.type_of(graph.inputs(step.node).first()?, step.frame.typing);
                vec![within(&first, self.leaves.part(tuple, &[index as usize]))]
            }
            (Some(Forwarding::Loop), _, [_, ..]) => self.run_loop(step, operands, edges)?,
            (Some(Forwarding::Branch), _, [_, ..]) => self.run_branches(step, operands, edges)?,
            (_, _, [edge, ..]) => self.run_callee(step, edge, operands)?,
            (Some(_), Storage::Borrowed, _) | (Some(Forwarding::Identity), ..) => operands.to_vec(),
            (None, Storage::Borrowed, _) => vec![first; graph.output_rows(step.node).len()],
            _ => self.compute(step, operands, is_fused_away)?,
        })
    }

    fn compute(&mut self, step: Step, operands: &[Held], is_fused_away: bool) -> Option<Vec<Held>> {
        let (model, at) = (step.frame.model, step.frame.typed(step.node).at);
        let (node, start) = (model.node(at), self.buffers.len());
        let outputs = self.allocate(step, Temporary)?;
        let only_moves =
            node.forwarding == Some(Forwarding::Copy) || model.value_flow().apparent_kind(at) == OpKind::Movement;
        let updates = sharing::updates(step.frame, step.node);
        let is_updated = |operand: &usize| updates.iter().any(|update| update.operand == *operand);
        let moved = (0..operands.len()).filter(|_| only_moves).filter(|operand| !is_updated(operand));
        let moved = moved.filter_map(|operand| self.held[operands[operand].clone()].first().copied());
        let source = moved.rev().max_by_key(|&buffer| self.buffers[buffer].bytes);
        let is_added = node.forwarding == Some(Forwarding::Copy)
            || node.scope == Symbol::default() && only_moves && model[at.graph].is_scheduled;
        for buffer in &mut self.buffers[start..] {
            (buffer.source, buffer.is_named_by_source) = (source, is_added || !updates.is_empty());
            buffer.takes_room = !is_fused_away;
        }
        if is_fused_away {
            self.spend((self.buffers.len() - start) * operands.len())?;
            self.deferred
                .extend((start..self.buffers.len()).flat_map(|it| operands.iter().map(move |read| (it, read.clone()))));
            return Some(outputs);
        }
        self.read(operands)?;

        let graph = step.frame.graph();
        let Some((output, &ty)) = outputs.first().zip(graph.outputs(step.node, step.frame.typing).first()) else {
            return Some(outputs);
        };
        let overlaps = self.document.overlaps(at);
        for (overlap, is_update) in overlaps.iter().map(|it| (it, false)).chain(updates.iter().map(|it| (it, true))) {
            let Some((operand, input)) =
                operands.get(overlap.operand).zip(graph.inputs(step.node).get(overlap.operand))
            else {
                continue;
            };
            let from = within(operand, self.leaves.part(graph.type_of(input, step.frame.typing), &overlap.part));
            self.spend(from.len())?;
            for (from, to) in from.zip(within(output, self.leaves.part(ty, &overlap.output))) {
                let (kept, fresh) = (self.held[from], self.held[to]);
                // A compiler would first copy what must not be written over.
                let may_write = self.buffers[kept].kind == Temporary && self.buffers[kept].takes_room;
                if fresh >= start
                    && (may_write || graph.is_scheduled || !is_update && node.kind == OpKind::Communication)
                {
                    self.buffers[fresh].takes_room = false;
                    self.held[to] = kept;
                    if is_update {
                        self.write_into(kept, fresh);
                    }
                }
            }
        }
        Some(outputs)
    }

    fn run_callee(&mut self, step: Step, edge: &Edge, operands: &[Held]) -> Option<Vec<Held>> {
        let first = step.frame.graph().calls(step.node)[edge.site.call].first_operand as usize;
        self.run_graph(edge.callee, operands.get(first..).unwrap_or_default(), None, step.depth + 1)
    }

    /// The state lies in the same buffers throughout, and the body writes its results into them.
    fn run_loop(&mut self, step: Step, operands: &[Held], edges: &[Edge]) -> Option<Vec<Held>> {
        let graph = step.frame.graph();
        let mut state = operands.to_vec();
        if !graph.is_scheduled {
            self.read(operands)?;
            self.tick += 1;
            self.copy_what_changes(step, &mut state)?;
        }
        for edge in edges {
            let start = self.buffers.len();
            let results = self.run_callee(step, edge, &state)?;
            if !graph.calls(step.node)[edge.site.call].is_condition {
                self.absorb(&state, &results, start)?;
            }
        }
        self.read(&state)?;
        Some(state)
    }

    /// Until a compiler has inserted its copies, a loop cannot be assumed to write over its operands.
    fn copy_what_changes(&mut self, step: Step, state: &mut [Held]) -> Option<()> {
        let (graph, found) =
            (step.frame.graph(), step.frame.model.value_flow().loop_at(step.frame.typed(step.node).at));
        let copies = self.allocate(step, Temporary)?;
        let types = graph.outputs(step.node, step.frame.typing);
        for (position, ((value, copy), &ty)) in state.iter_mut().zip(copies).zip(types).enumerate() {
            for (leaf, (from, to)) in value.clone().zip(copy.clone()).enumerate() {
                let role = found.and_then(|it| it.role(position as u32, &[self.leaves.element_of(ty, leaf) as u32]));
                if role.is_some_and(StateRole::is_invariant) {
                    self.buffers[self.held[to]].takes_room = false;
                    self.held[to] = self.held[from];
                }
            }
            *value = copy;
        }
        Some(())
    }

    fn run_branches(&mut self, step: Step, operands: &[Held], edges: &[Edge]) -> Option<Vec<Held>> {
        let outputs = self.allocate(step, Temporary)?;
        self.read(operands)?;
        for edge in edges {
            let start = self.buffers.len();
            let results = self.run_callee(step, edge, operands)?;
            self.absorb(&outputs, &results, start)?;
        }
        self.read(&outputs)?;
        Some(outputs)
    }

    fn spend(&mut self, work: usize) -> Option<()> {
        self.work = self.work.saturating_add(work);
        (self.work <= MAX_WORK).then_some(())
    }

    fn plan(&mut self, frame: CallFrame) -> Rc<Plan> {
        let new = || Plan {
            order: running_order(frame.graph()),
            is_fused_away: if self.program.will_be_fused { sharing::fused_away(frame.graph()) } else { Vec::new() },
        };
        self.plans.entry(frame.id).or_insert_with(|| new().into()).clone()
    }
}

/// As it is written, unless a node comes before one of its inputs.
fn running_order(graph: &Graph) -> Vec<NodeId> {
    let is_ready = |node| graph.inputs(node).iter().filter_map(|input| input.prerequisite()).all(|input| input < node);
    if graph.ids().all(is_ready) {
        return graph.ids().collect();
    }
    let order = GraphIndex::new(graph).order;
    [order.ordered(), order.blocked()].concat()
}

/// Some of a value's leaves. In a broken graph, it may have fewer than its type says.
fn within(value: &Held, leaves: Range<usize>) -> Held {
    let [start, end] = [leaves.start, leaves.end].map(|leaf| value.start + leaf.min(value.len()));
    start..end
}
