//! One run over one graph: every node in order, and again while a TensorFlow 1 loop changes a shape.

use rustc_hash::FxHashMap;

use super::calls::{CallKind, Inference, MAX_ROUNDS};
use super::context::{InferenceMode, RuleExit, ShapeContext, ShapeFault};
use super::equalities::Equalities;
use super::fold::fold;
use super::records;
use super::rules::ShapeRule;
use super::shape::PartialShape;
use super::tensor::TensorFacts;
use crate::formats::tensorflow::check::{CheckedGraph, CheckedNode};
use crate::formats::tensorflow::def::AttrValue;
use crate::graph::{Dim, Graph, GraphId, Input, InputKind, NodeId, Type, TypeId, Typing, TypingId};

/// The result of inferring a graph's shapes for one list of arguments.
#[derive(Default)]
pub struct GraphRun {
    pub graph: GraphId,
    pub typing: Typing,
    pub results: Vec<TensorFacts>,
    /// The faults and calls of every round. Those of a loop's first round may be gone once shapes are forgotten.
    pub findings: Vec<Finding>,
    pub calls: Vec<(NodeId, TypingId)>,
}

pub struct Finding {
    pub node: NodeId,
    pub fault: ShapeFault,
    pub inputs: Vec<TensorFacts>,
}

pub struct GraphWalk<'w, 'a> {
    pub inference: &'w mut Inference<'a>,
    pub graph: &'a Graph,
    pub checked: &'a CheckedGraph<'a>,
    pub equalities: Equalities,
    pub run: GraphRun,
    arguments: &'w [TensorFacts],
    /// In the rows of [`Typing::outputs`].
    tensors: Vec<TensorFacts>,
    /// For each `Merge` at the head of a loop, what is assumed to come back to it.
    heads: FxHashMap<NodeId, TensorFacts>,
    /// The loops did not settle, so nothing is assumed any more.
    has_given_up: bool,
}

impl<'w, 'a> GraphWalk<'w, 'a> {
    pub fn run(
        inference: &'w mut Inference<'a>,
        id: GraphId,
        arguments: &'w [TensorFacts],
        name_count: usize,
    ) -> GraphRun {
        let (graph, checked, order) = (&inference.graphs[id.index()], &inference.checked[id], inference.order(id));
        let mut walk = Self {
            has_given_up: inference.insight == InferenceMode::Importer,
            inference,
            graph,
            checked,
            equalities: Equalities::default(),
            run: GraphRun { graph: id, typing: graph.typing.clone(), ..GraphRun::default() },
            arguments,
            tensors: Vec::new(),
            heads: FxHashMap::default(),
        };
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for round in 1.. {
            walk.equalities = Equalities::with_names(name_count);
            walk.tensors = vec![TensorFacts::default(); checked.dtypes.len()];
            for &node in order.ordered().iter().chain(order.blocked()) {
                walk.visit(node, &mut inputs, &mut outputs);
            }
            if walk.has_given_up || !walk.widen_heads() {
                break;
            }
            walk.has_given_up = round == MAX_ROUNDS;
        }
        walk.finish()
    }

    /// `inputs` and `outputs` are scratch buffers, reused between nodes.
    #[inline(never)]
    fn visit(&mut self, node: NodeId, inputs: &mut Vec<TensorFacts>, outputs: &mut Vec<TensorFacts>) {
        let (checked, dtypes) = (&self.checked[node], self.checked.dtypes(node));
        self.gather_inputs(node, inputs);
        self.inference.spend(1 + inputs.len() + dtypes.len());

        let kind = CallKind::of(self.inference.checked, self.graph, node, &checked.def.op);
        let mut fault = None;
        match (self.arguments.get(node.index()), kind) {
            (Some(argument), _) => {
                outputs.push(records::argument(self.checked, node, argument, self.inference.insight))
            }
            _ if checked.is_faulty => {}
            _ if !self.inference.dimensions.allows(checked.def.name.span, inputs, dtypes.len(), kind.is_some()) => {}
            (_, Some(kind)) => *outputs = self.follow(node, kind, inputs),
            (_, None) => fault = self.apply_rule(node, inputs, outputs),
        }
        self.inference.dimensions.spend(outputs);
        outputs.resize(dtypes.len(), TensorFacts::default());
        if node.index() >= self.arguments.len() {
            let records = inputs.iter().map(|input| input.records).max().unwrap_or_default();
            outputs.iter_mut().for_each(|output| output.records = records);
            fault = fault.or(self.apply_records(node, kind, outputs));
        }
        self.run.findings.extend(fault.map(|fault| Finding { node, fault, inputs: inputs.clone() }));

        for ((mut output, &dtype), row) in outputs.drain(..).zip(dtypes).zip(checked.outputs.clone()) {
            self.equalities.name(&mut output.shape);
            self.tensors[row] = TensorFacts { dtype, ..output };
        }
    }

    fn gather_inputs(&mut self, node: NodeId, inputs: &mut Vec<TensorFacts>) {
        let edges = self.graph.inputs(node);
        inputs.clear();
        inputs.extend(edges.iter().filter(|edge| edge.kind == InputKind::Data).map(|edge| self.received(edge)));
        if edges.iter().any(|edge| edge.kind == InputKind::LoopBack) {
            let returning = inputs.first_mut().filter(|_| !self.has_given_up).map(|entry| {
                entry.shape = self.equalities.resolve(&entry.shape);
                self.heads.entry(node).or_insert_with(|| without_names(entry)).clone()
            });
            inputs.push(returning.unwrap_or_default());
        }
    }

    fn received(&self, edge: &Input) -> TensorFacts {
        edge.node().map(|producer| self.output(producer, edge.port)).unwrap_or_default()
    }

    fn output(&self, node: NodeId, port: u32) -> TensorFacts {
        self.tensors[self.checked[node].outputs.clone()].get(port as usize).cloned().unwrap_or_default()
    }

    fn apply_rule(
        &mut self,
        node: NodeId,
        inputs: &[TensorFacts],
        outputs: &mut Vec<TensorFacts>,
    ) -> Option<ShapeFault> {
        let checked = &self.checked[node];
        let rule = ShapeRule::of(&checked.def.op).filter(|_| !is_template(checked))?;
        let (graph, nodes) = (self.graph, self.checked);
        let mut cx = ShapeContext {
            literal: &|input| nodes[graph.inputs(node).get(input)?.node()?].attr("value")?.tensor(),
            node: checked,
            inputs,
            output_dtypes: self.checked.dtypes(node),
            outputs,
            equalities: &mut self.equalities,
            insight: self.inference.insight,
            producer: self.inference.checked.file.producer,
        };
        if let Err(RuleExit::Fault(fault)) = rule.apply(&mut cx) {
            outputs.clear();
            return Some(*fault);
        }
        fold(&mut cx);
        None
    }

    /// Takes in the shapes that the file records for a node, and then the one that the user wants to try.
    fn apply_records(&self, node: NodeId, kind: Option<CallKind>, outputs: &mut [TensorFacts]) -> Option<ShapeFault> {
        let (checked, is_main) = (&self.checked[node], self.checked.function.is_none());
        let mut fault = None;
        if matches!(kind, Some(CallKind::Branch | CallKind::Loop)) {
            fault = records::merge(checked, "output_shapes", outputs);
        }
        if is_main || self.inference.insight == InferenceMode::Full {
            fault = fault.or(records::merge(checked, "_output_shapes", outputs));
        }
        if is_main {
            records::complete(self.inference.checked.file.signature_shapes.get(&*checked.def.name), outputs);
            records::try_shape(checked, self.inference.shape_overrides, outputs);
        }
        fault.filter(|_| !checked.is_faulty)
    }

    /// Relaxes the shape at each loop head to cover what comes back to it. Returns whether any changed.
    fn widen_heads(&mut self) -> bool {
        let (mut heads, mut has_changed) = (std::mem::take(&mut self.heads), false);
        for (&node, assumed) in &mut heads {
            let head = without_names(&self.output(node, 0));
            *assumed = head.clone();
            for edge in self.graph.inputs(node).iter().filter(|edge| edge.kind == InputKind::LoopBack) {
                let returning = self.received(edge);
                *assumed =
                    assumed.either(&TensorFacts { shape: self.equalities.resolve(&returning.shape), ..returning });
            }
            has_changed |= (&assumed.shape, &assumed.held, assumed.records) != (&head.shape, &head.held, head.records);
        }
        self.heads = heads;
        has_changed
    }

    fn finish(mut self) -> GraphRun {
        if self.inference.insight == InferenceMode::Full {
            for (tensor, ty) in self.tensors.iter_mut().zip(&mut self.run.typing.outputs) {
                tensor.shape = self.equalities.resolve(&tensor.shape);
                *ty = with_shape(self.inference, *ty, &tensor.shape);
            }
        }
        let returned = self.checked.returns.iter();
        self.run.results =
            returned.map(|ret| ret.map(|(node, port)| self.output(node, port)).unwrap_or_default()).collect();
        self.run
    }
}

fn without_names(tensor: &TensorFacts) -> TensorFacts {
    tensor.renamed(&mut |_| None)
}

/// Whether an attribute that a rule may read, and not only a dtype, is left for a function's caller to fill in.
fn is_template(node: &CheckedNode) -> bool {
    let open = node.def.attrs.iter().filter(|attr| matches!(attr.value, AttrValue::Placeholder(_)));
    open.filter_map(|attr| node.op?.attr(&attr.name)).any(|attr| !attr.kind.contains("type"))
}

fn with_shape(inference: &mut Inference, ty: TypeId, shape: &PartialShape) -> TypeId {
    let (&Type::Tensor { dtype, .. }, Some(sizes)) = (&inference.types[ty], shape.dims()) else { return ty };
    let dims = sizes.iter().map(|size| size.known().map_or(Dim::Unknown, |size| Dim::Known(size as u64))).collect();
    inference.types.intern(Type::Tensor { dtype, dims: Some(dims) })
}
