//! From a module to the graph model.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::forwarding::{forwarding, primitive, trip_count};
use super::ops::Op;
use super::shape::{Array, Shape};
use super::syntax::{Computation, HloModule, Instruction};
use crate::formats::is_commutative;
use crate::graph::{
    Call, ElementKind, ElementType, Graph, GraphId, Input, InputKind, Model, Node, NodeId, OpKind, Output, Producer,
    Symbol, Type, TypeId, jax,
};
use crate::source::wording::clipped;

const CAPTION_LENGTH: usize = 28;
const LABEL_LENGTH: usize = 1000;

pub fn lower(module: &HloModule, text: &str) -> Model {
    let (model, types, scope) = Default::default();
    let mut lowering = Lowering { module, text, model, types, scope, ops: vec![None; Op::NAMES.len()] };
    for id in (0..module.computations.len() as u32).map(GraphId) {
        let graph = lowering.graph(module.position_of(id));
        lowering.model.graphs.push(graph);
    }
    lowering.model
}

// The entry is the first graph, and the other computations keep their order.
impl HloModule {
    pub fn graph_id(&self, position: usize) -> GraphId {
        GraphId(if position == self.entry { 0 } else { (position + usize::from(position < self.entry)) as u32 })
    }

    pub fn position_of(&self, graph: GraphId) -> usize {
        if graph == GraphId::MAIN { self.entry } else { graph.index() - usize::from(graph.index() <= self.entry) }
    }
}

struct Lowering<'a> {
    module: &'a HloModule,
    text: &'a str,
    model: Model,
    types: FxHashMap<&'a Shape, TypeId>,
    /// The name of each [`Op`] that has been met, and whether it is commutative.
    ops: Vec<Option<(Symbol, bool)>>,
    /// The scope of the last node, which is mostly that of the next.
    scope: (&'a str, Symbol),
}

impl<'a> Lowering<'a> {
    fn graph(&mut self, position: usize) -> Graph {
        let computation = &self.module.computations[position];
        let name = match computation.name.text(self.text) {
            "" if position == self.module.entry => "main".into(),
            "" if computation.is_bare => format!("excerpt.{position}").into(),
            "" => format!("inline.{position}").into(),
            name => Cow::from(name),
        };
        let mut graph = Graph::new(self.model.names.intern(&name), computation.name.0);
        let instructions = computation.instructions.iter();
        graph.reserve(instructions.len(), 2 * instructions.len());
        self.model.names.reserve(instructions.map(|instruction| instruction.name.0.range().len()));
        graph.is_scheduled = self.module.attributes.flag("is_scheduled");
        graph.results.extend(computation.root().map(|_| NodeId(computation.root as u32)));
        graph.returns = vec![graph.results.first().map(|&node| Output { node, port: 0 })];
        let (mut inputs, mut calls) = (Vec::new(), Vec::new());
        for (index, instruction) in computation.instructions.iter().enumerate() {
            inputs.extend(instruction.inputs.iter().map(|input| Input {
                producer: match input.producer {
                    Some(producer) => Producer::Node(NodeId(producer)),
                    None => Producer::Missing(self.model.names.intern(input.name.text(self.text))),
                },
                port: 0,
                kind: if input.is_control { InputKind::Control } else { InputKind::Data },
                span: input.name.0,
            }));
            self.add_calls(instruction, &mut calls);
            graph.outside.extend(instruction.is_outside.then_some(NodeId(index as u32)));
            let output = instruction.shape.as_ref().map_or(TypeId::UNKNOWN, |shape| self.type_of(shape));
            let node = graph.push(self.node(instruction, index), inputs.drain(..), [output], calls.drain(..));
            match instruction.op {
                Some(Op::While) => graph.trip_counts.extend(trip_count(instruction, self.text).map(|it| (node, it))),
                Some(Op::Parameter) if position == self.module.entry => {
                    let label = self.label(instruction).unwrap_or_default();
                    graph.set_label(node, self.model.names.intern(&clipped(&label, LABEL_LENGTH)));
                }
                _ => {}
            }
        }
        graph
    }

    #[inline(never)]
    fn node(&mut self, instruction: &Instruction, index: usize) -> Node {
        let op = match instruction.op {
            Some(op) if instruction.wrapped.is_none() => op.name(),
            _ if instruction.is_outside => "outside",
            _ => instruction.op_span.text(self.text),
        };
        let (name, name_span) = match instruction.name.text(self.text) {
            "" => (format!("{op}.anon.{index}").into(), instruction.result_span()),
            name => (Cow::from(name), instruction.name.0),
        };
        let caption = self.caption(instruction);
        let otherwise = if instruction.is_outside { OpKind::Input } else { OpKind::Other };
        let names = &mut self.model.names;
        let scope = jax::scope_of(instruction.attributes.text("metadata", self.text).unwrap_or_default());
        if scope != self.scope.0 {
            self.scope = (scope, names.intern(scope));
        }
        let mut describe = || (names.intern(op), is_commutative(op));
        let (op, is_commutative) = match instruction.op.filter(|_| instruction.wrapped.is_none()) {
            Some(known) => *self.ops[known as usize].get_or_insert_with(describe),
            None => describe(),
        };
        Node {
            name: names.intern(&name),
            op,
            kind: instruction.wrapped.or(instruction.op).map_or(otherwise, Op::kind),
            is_commutative,
            scope: self.scope.1,
            label: Default::default(),
            forwarding: forwarding(instruction),
            primitive: primitive(instruction),
            caption: caption.map(|caption| names.intern(&clipped(&caption, CAPTION_LENGTH))).unwrap_or_default(),
            span: instruction.span,
            name_span,
        }
    }

    /// What the Python program calls a parameter of the entry. TensorFlow calls them all `XLA_Args`.
    fn label(&self, parameter: &Instruction) -> Option<String> {
        let op_name = parameter.attributes.text("metadata", self.text).filter(|name| !["", "XLA_Args"].contains(name));
        op_name.map(jax::tree_path).or_else(|| jax::mangled_tree_path(parameter.name.text(self.text)))
    }

    fn caption(&self, instruction: &Instruction) -> Option<Cow<'a, str>> {
        let attributes = &instruction.attributes;
        Some(match instruction.wrapped.or(instruction.op)? {
            Op::Constant => {
                instruction.shape.as_ref()?.as_scalar().map(|_| instruction.argument.text(self.text))?.into()
            }
            Op::Parameter => instruction.parameter?.to_string().into(),
            Op::GetTupleElement => attributes.integer("index")?.to_string().into(),
            Op::Compare => attributes.choice("direction")?.into(),
            Op::Fusion => attributes.choice("kind")?.into(),
            Op::CustomCall => attributes.text("custom_call_target", self.text)?.into(),
            Op::Call => return None,
            _ => {
                only_op(&self.module.computations[attributes.callees("to_apply").first()?.computation?])?.name().into()
            }
        })
    }

    fn add_calls(&mut self, instruction: &Instruction, calls: &mut Vec<Call>) {
        for attribute in &instruction.attributes.0 {
            for (index, callee) in attribute.callees().iter().enumerate() {
                let (Some(key), Some(position)) = (attribute.key, callee.computation) else { continue };
                let role = match key.strip_suffix("_computations") {
                    Some(list) => self.model.names.intern(&format!("{list} {index}")),
                    None => self.model.names.intern(key),
                };
                let first_operand = match key {
                    "true_computation" => 1,
                    "false_computation" => 2,
                    "branch_computations" => 1 + index as u32,
                    _ => 0,
                };
                let (span, is_condition) = (callee.name.0, key == "condition");
                calls.push(Call { role, callee: self.module.graph_id(position), span, first_operand, is_condition });
            }
        }
    }

    fn type_of(&mut self, shape: &'a Shape) -> TypeId {
        if let Some(&known) = self.types.get(shape) {
            return known;
        }
        let names = &mut self.model.names;
        let tensor = |dtype, dims: &[_]| Type::Tensor { dtype, dims: Some(dims.into()) };
        let ty = match shape {
            Shape::Array(Array { element, dims }) | Shape::Buffer(Array { element, dims }) => {
                tensor(element.element_type(names), dims)
            }
            Shape::Token => tensor(ElementType::new(names.intern("token"), ElementKind::Token, Some(0)), &[]),
            Shape::Opaque => tensor(ElementType::new(names.intern("opaque"), ElementKind::Other, None), &[]),
            Shape::Tuple(_) => Type::Tuple(shape.results().iter().map(|element| self.type_of(element)).collect()),
        };
        let id = self.model.types.intern(ty);
        self.types.insert(shape, id);
        id
    }
}

/// The op of a reducer that has two parameters and one instruction besides.
fn only_op(computation: &Computation) -> Option<Op> {
    let [_, _, _] = computation.instructions[..] else { return None };
    let parameters = computation.instructions.iter().filter(|instruction| instruction.parameter.is_some());
    computation.root()?.op.filter(|&op| parameters.count() == 2 && op != Op::Parameter)
}
