//! Inference through calls, branches and loops: each function is run once for each list of arguments.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::budget::DimensionBudget;
use super::context::InferenceMode;
use super::records;
use super::shape::SymbolicId;
use super::tensor::{RecordTrust, TensorFacts};
use super::walk::{GraphRun, GraphWalk};
use crate::formats::ShapeOverride;
use crate::formats::tensorflow::check::Checked;
use crate::formats::tensorflow::ops;
use crate::graph::{Forwarding, Graph, GraphId, Model, NodeId, Order, Output, Types, TypingId, Users};

/// Calls are not followed deeper than this, which keeps the stack small.
const MAX_DEPTH: usize = 48;
/// Work counts the nodes, inputs and outputs that are visited. Calls are no longer followed once it has reached so
/// many passes over the whole file, and then this much more.
const MAX_PASSES: usize = 16;
const SPARE_WORK: usize = 500_000;
/// A loop whose shapes still change after this many rounds has unknown shapes.
pub const MAX_ROUNDS: usize = 16;

pub struct Inference<'a> {
    pub checked: &'a Checked<'a>,
    pub graphs: &'a [Graph],
    pub types: &'a mut Types,
    pub shape_overrides: &'a [ShapeOverride],
    pub insight: InferenceMode,
    pub dimensions: DimensionBudget,
    /// The operands of loops, each with the integer that it has been in every run.
    pub loop_operands: FxHashMap<(GraphId, Output), Option<i64>>,
    work_left: usize,
    orders: Vec<Option<Rc<Order>>>,
    /// A run's position here is also that of its typing in the model.
    runs: Vec<GraphRun>,
    cache: FxHashMap<(GraphId, Vec<TensorFacts>), TypingId>,
    /// The graphs that are being run, outermost first.
    active: Vec<GraphId>,
}

impl<'a> Inference<'a> {
    pub fn new(
        checked: &'a Checked<'a>,
        model: &'a mut Model,
        shape_overrides: &'a [ShapeOverride],
        insight: InferenceMode,
    ) -> Self {
        let size: usize = model
            .graphs
            .iter()
            .map(|graph| graph.nodes().len() + graph.edge_count() + graph.typing.outputs.len())
            .sum();
        Self {
            checked,
            graphs: &model.graphs,
            types: &mut model.types,
            shape_overrides,
            insight,
            dimensions: DimensionBudget::default(),
            loop_operands: FxHashMap::default(),
            work_left: size.saturating_mul(MAX_PASSES).saturating_add(SPARE_WORK),
            orders: vec![None; model.graphs.len()],
            runs: Vec::new(),
            cache: FxHashMap::default(),
            active: Vec::new(),
        }
    }

    /// Runs a graph without argument shapes from a caller.
    pub fn run_alone(&mut self, graph: GraphId) -> TypingId {
        let count = self.checked[graph].function.map_or(0, |function| function.argument_count());
        self.run(graph, vec![TensorFacts::default(); count], 0)
    }

    pub fn spend(&mut self, work: usize) {
        self.work_left = self.work_left.saturating_sub(work);
    }

    pub fn finish(self) -> Vec<GraphRun> {
        self.runs
    }

    pub fn order(&mut self, id: GraphId) -> Rc<Order> {
        let graph = &self.graphs[id.index()];
        self.orders[id.index()].get_or_insert_with(|| Order::new(graph, &Users::new(graph)).into()).clone()
    }

    /// `arguments` use the symbolic ids from 0 up to `name_count`.
    fn run(&mut self, graph: GraphId, arguments: Vec<TensorFacts>, name_count: usize) -> TypingId {
        let key = (graph, arguments);
        if let Some(&id) = self.cache.get(&key) {
            return id;
        }
        self.active.push(graph);
        let run = GraphWalk::run(self, graph, &key.1, name_count);
        self.active.pop();
        let id = TypingId(self.runs.len() as u32);
        self.runs.push(run);
        self.cache.insert(key, id);
        id
    }

    fn may_enter(&self, graph: GraphId, argument_count: usize) -> bool {
        let fits = self.checked[graph].function.is_some_and(|function| function.argument_count() == argument_count);
        fits && self.work_left > 0 && self.active.len() < MAX_DEPTH && !self.active.contains(&graph)
    }
}

/// The ways in which a node's outputs come from the functions that it calls.
#[derive(Clone, Copy)]
pub enum CallKind {
    Direct,
    Branch,
    Loop,
}

impl CallKind {
    pub fn of(checked: &Checked, graph: &Graph, node: NodeId, op: &str) -> Option<Self> {
        let callee = checked[graph.calls(node).first()?.callee].function?;
        match ops::forwarding(op) {
            Some(Forwarding::Call) => Some(Self::Direct),
            Some(Forwarding::Branch) => Some(Self::Branch),
            Some(Forwarding::Loop) => Some(Self::Loop),
            _ => (*callee.signature.name == *op).then_some(Self::Direct),
        }
    }
}

impl GraphWalk<'_, '_> {
    fn note_loop_operands(&mut self, node: NodeId, inputs: &[TensorFacts]) {
        let Some(&graph) = self.inference.active.last() else { return };
        for (operand, input) in
            inputs.iter().enumerate().filter_map(|(at, it)| Some((self.graph.operand(node, at)?, it)))
        {
            let scalar = input.value.as_ref().filter(|value| value.dims.is_empty() && input.dtype.is_integer());
            let integer = scalar.and_then(|value| value.ints()?.pop());
            let known = self.inference.loop_operands.entry((graph, operand)).or_insert(integer);
            known.take_if(|known| Some(*known) != integer);
        }
    }

    /// The outputs of a node that calls functions. Those that it leaves out are unknown.
    pub fn follow(&mut self, node: NodeId, kind: CallKind, inputs: &[TensorFacts]) -> Vec<TensorFacts> {
        let is_thorough = self.inference.insight == InferenceMode::Full;
        let checked = &self.checked[node];
        match kind {
            CallKind::Direct if is_thorough => self.call(node, 0, inputs).unwrap_or_default(),
            CallKind::Branch if is_thorough => self.branch(node, inputs).unwrap_or_default(),
            CallKind::Loop if is_thorough => {
                self.note_loop_operands(node, inputs);
                self.repeat(node, inputs).unwrap_or_default()
            }
            CallKind::Direct if checked.attr("_disable_call_shape_inference").and_then(|a| a.bool()) != Some(true) => {
                let constant = |input: &TensorFacts| TensorFacts {
                    value: input.value.clone().filter(|v| v.is_constant),
                    ..input.clone()
                };
                let results = self.call(node, 0, &inputs.iter().map(constant).collect::<Vec<_>>());
                results.into_iter().flatten().map(|result| TensorFacts { value: None, ..result }).collect()
            }
            CallKind::Loop if records::list(checked, "output_shapes").is_none_or(<[_]>::is_empty) => {
                inputs.iter().map(|input| input.shape.clone().into()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The results of one of a node's calls.
    fn call(&mut self, node: NodeId, call: usize, arguments: &[TensorFacts]) -> Option<Vec<TensorFacts>> {
        let callee = self.graph.calls(node).get(call)?.callee;
        let row = self.graph.call_rows(node).start + call;
        self.run.typing.callees[row] = None;
        if !self.inference.may_enter(callee, arguments.len()) {
            return None;
        }
        // Symbolic ids are renumbered for the callee, so that calls which differ only in those share one run.
        let mut inner: FxHashMap<SymbolicId, SymbolicId> = FxHashMap::default();
        let mut inwards = |name| {
            let next = SymbolicId(inner.len() as u32);
            Some(*inner.entry(name).or_insert(next))
        };
        self.inference.dimensions.spend(arguments);
        let arguments = arguments.iter().map(|argument| argument.renamed(&mut inwards)).collect();
        let id = self.inference.run(callee, arguments, inner.len());
        self.run.typing.callees[row] = Some(id);
        self.run.calls.push((node, id));
        self.inference.spend(self.graph.inputs(node).len() + self.inference.checked[callee].returns.len());

        let mut outer: FxHashMap<SymbolicId, SymbolicId> =
            inner.into_iter().map(|(outer, inner)| (inner, outer)).collect();
        let mut outwards = |name| Some(*outer.entry(name).or_insert_with(|| self.equalities.fresh()));
        Some(self.inference.runs[id.0 as usize].results.iter().map(|result| result.renamed(&mut outwards)).collect())
    }

    /// What every branch that can be taken agrees on.
    fn branch(&mut self, node: NodeId, inputs: &[TensorFacts]) -> Option<Vec<TensorFacts>> {
        let (selector, arguments) = inputs.split_first()?;
        let count = self.graph.calls(node).len();
        let choice =
            selector.value.as_ref().filter(|value| value.dims.is_empty()).and_then(|value| value.ints()?.pop());
        let taken = choice.map(|choice| match self.checked[node].def.op.ends_with("If") {
            true => usize::from(choice == 0),
            false => usize::try_from(choice).unwrap_or(count).min(count.saturating_sub(1)),
        });
        let live = (0..count).filter(|&call| taken.is_none_or(|taken| taken == call));
        let results: Vec<_> = live.map(|call| self.call(node, call, arguments)).collect();
        results.into_iter().reduce(|a, b| Some(either(&a?, &b?)))?
    }

    /// Relaxes the loop's shapes to a fixed point: whatever the body changes becomes unknown.
    fn repeat(&mut self, node: NodeId, inputs: &[TensorFacts]) -> Option<Vec<TensorFacts>> {
        let [condition, body] = [0, 1];
        let invariants = records::list(&self.checked[node], "output_shapes").unwrap_or_default();
        let mut state = inputs.to_vec();
        for _ in 0..MAX_ROUNDS {
            let Some(results) = self.call(node, body, &state).filter(|results| results.len() == state.len()) else {
                break;
            };
            let mut next = either(&state, &results);
            for (variable, invariant) in next.iter_mut().zip(invariants) {
                if variable.records < RecordTrust::Stale && !variable.shape.contradicts(&invariant.into()) {
                    variable.shape = variable.shape.completed_by(&invariant.into());
                }
            }
            if next == state {
                self.call(node, condition, &state);
                return Some(state);
            }
            state = next;
        }
        self.run.typing.callees[self.graph.call_rows(node)].fill(None);
        None
    }
}

fn either(a: &[TensorFacts], b: &[TensorFacts]) -> Vec<TensorFacts> {
    a.iter().zip(b).map(|(a, b)| a.either(b)).collect()
}
