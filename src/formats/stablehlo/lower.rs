//! From a module to the graph model.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::forwarding::{forwarding, primitive};
use super::origin::{self, unescaped};
use super::outline::{Member, MlirModule, RESULT_NAME, sole_op};
use super::syntax::{MlirAttribute, MlirFile, Operation, SsaUse};
use super::types::{MlirType, MlirTypeId, ScalarType, TypeTable};
use crate::formats::is_commutative;
use crate::graph::{
    Call, ElementKind, ElementType, Forwarding, Graph, GraphId, Input, InputKind, Model, Node, NodeId, OpKind,
    Producer, Symbol, Type, TypeId, jax, short_op,
};
use crate::source::Span;
use crate::source::wording::clipped;

const CAPTION_LENGTH: usize = 28;
/// Of each name that goes into the name of a region's graph.
const PART_LENGTH: usize = 200;

pub fn lower(module: &MlirModule, text: &str) -> Model {
    let mut model = Model::default();
    let types = lower_types(&module.file.types, &mut model);
    let scopes = vec![None; module.file.locations.len()];
    let mut lowering = MlirLowering {
        module,
        file: &module.file,
        text,
        model,
        types,
        scopes,
        capture_positions: FxHashMap::default(),
    };
    for id in (0..module.graphs.len() as u32).map(GraphId) {
        let graph = lowering.graph(id);
        lowering.model.graphs.push(graph);
    }
    lowering.model
}

struct MlirLowering<'a> {
    module: &'a MlirModule,
    file: &'a MlirFile,
    text: &'a str,
    model: Model,
    /// By [`MlirTypeId`].
    types: Vec<TypeId>,
    /// By location, once it has been worked out.
    scopes: Vec<Option<Symbol>>,
    /// By op, and by a value that its regions capture, which of the op's inputs that is.
    capture_positions: FxHashMap<u32, FxHashMap<Option<u32>, u32>>,
}

impl<'a> MlirLowering<'a> {
    fn graph(&mut self, id: GraphId) -> Graph {
        let (file, &(region, ref members)) = (self.file, &self.module.graphs[id.index()]);
        let (name, name_span) = self.graph_name(region);
        let mut graph = Graph::new(self.model.names.intern(&name), name_span);
        let mut given_names = self.given_names(members);
        let (mut inputs, mut calls) = (Vec::new(), Vec::new());
        let mut positions_outside = self.positions_outside(region).into_iter();
        for (position, &member) in members.iter().enumerate() {
            let (mut node, values) = match member {
                Member::Op(op) => {
                    let op = file.op(op);
                    inputs.extend(
                        file.operands_of(op).iter().map(|operand| self.input(region, operand, InputKind::Data)),
                    );
                    for operand in self.module.captured_by(op) {
                        inputs.push(self.input(region, &file.operands[operand as usize], InputKind::Captured));
                    }
                    self.add_calls(op, &mut calls);
                    if op.is_terminator() {
                        graph.results.push(NodeId(position as u32));
                        graph.returns = inputs.iter().map(Input::output).collect();
                    }
                    (self.op_node(op, position), file.results_of(op))
                }
                Member::Capture(value) => {
                    let forwarding = positions_outside.next().map(Forwarding::Parameter);
                    (Node { forwarding, ..self.capture_node(region, value) }, std::slice::from_ref(file.value(value)))
                }
                Member::Result { op, index } => {
                    inputs.push(self.input(region, &file.operands_of(file.op(op))[index], InputKind::Data));
                    graph.results.push(NodeId(position as u32));
                    graph.returns.push(inputs[0].output());
                    (self.result_node(file.op(op), index), &[][..])
                }
            };
            if let Some(given) = given_names.remove(&position) {
                if let Member::Op(_) = member {
                    node.caption = self.model.names.intern(node.name_span.text(self.text));
                }
                node.name = self.model.names.intern(&given);
                node.label = self.model.names.intern(&jax::tree_path(&given));
            }
            graph.push(
                node,
                inputs.drain(..),
                values.iter().map(|value| self.types[value.ty.id.index()]),
                calls.drain(..),
            );
        }
        graph
    }

    /// For each value that a region captures, its position among the inputs of the region's op.
    fn positions_outside(&mut self, region: u32) -> Vec<u32> {
        let (file, captures) = (self.file, &self.module.captures[region as usize]);
        let Some(owner) = file.region(region).owner.filter(|_| !captures.is_empty()) else { return Vec::new() };
        let value = |operand: u32| file.operands[operand as usize].value;
        let positions = self.capture_positions.entry(owner).or_insert_with(|| {
            let first = file.op(owner).operands.range().len() as u32;
            self.module.captured_by(file.op(owner)).into_iter().map(value).zip(first..).collect()
        });
        captures.iter().map(|&operand| positions[&value(operand)]).collect()
    }

    /// A region is called after the way to it, as in `main/5/body`.
    fn graph_name(&self, region: u32) -> (String, Span) {
        let Some(owner) = self.file.region(region).owner.map(|owner| self.file.op(owner)) else {
            return ("module".into(), Span::default());
        };
        if let Some(MlirAttribute::String(name)) = self.file.attributes_of(self.text, owner).value("sym_name") {
            return (unescaped(name.text(self.text)).into(), name);
        } else if owner.family() == "builtin.module" {
            return ("module".into(), owner.name);
        }
        let outer = self.module.graph_ids[owner.parent as usize].and_then(|outer| self.model.graphs.get(outer.index()));
        let position =
            self.file.region(owner.parent).ops.partition_point(|&op| self.file.op(op).span.start < owner.span.start);
        let (outer, name) =
            (outer.map_or("module", |outer| &self.model.names[outer.name]), self.name(owner, position).0);
        let role = role(owner, owner.regions.partition_point(|&earlier| earlier < region));
        (format!("{}/{}/{role}", clipped(outer, PART_LENGTH), clipped(&name, PART_LENGTH)), self.opening(region))
    }

    fn opening(&self, region: u32) -> Span {
        let start = self.file.region(region).span.start;
        Span { start, end: start + 1 }
    }

    /// By position, the names that the Python program gives to arguments and results, where no other node has them.
    fn given_names(&self, members: &[Member]) -> FxHashMap<usize, Cow<'a, str>> {
        let (file, text) = (self.file, self.text);
        let given = |position: usize| match members[position] {
            Member::Op(op) if file.op(op).is_argument => {
                origin::argument_name(self.module, text, file.op(op), position)
            }
            Member::Result { op, index } => {
                self.module.signature_attributes(text, file.op(op), "res_attrs", index)?.word(RESULT_NAME)
            }
            _ => None,
        };
        let mut owners: FxHashMap<&str, Option<usize>> = FxHashMap::default();
        for (position, name) in (0..members.len()).filter_map(|position| Some((position, given(position)?))) {
            owners.entry(name).and_modify(|owner| *owner = None).or_insert(Some(position));
        }
        for &member in members.iter().take(if owners.is_empty() { 0 } else { members.len() }) {
            if let Member::Op(op) = member {
                owners.remove(self.name(file.op(op), 0).0.as_ref());
            }
        }
        owners
            .into_iter()
            .filter(|(name, _)| !name.is_empty())
            .filter_map(|(name, owner)| Some((owner?, unescaped(name))))
            .collect()
    }

    /// That of its first result, without the `%`.
    fn name(&self, op: &Operation, position: usize) -> (Cow<'a, str>, Span) {
        let first = self.file.results_of(op).first().map(|result| result.name);
        match first.and_then(|name| Some((name.text(self.text).strip_prefix('%')?, name))) {
            Some((name, span)) => (name.into(), span),
            None if op.is_terminator() && self.file.region(op.parent).block_count <= 1 => ("return".into(), op.name),
            None => (format!("{}.{position}", short_op(op.name.text(self.text))).into(), op.name),
        }
    }

    fn op_node(&mut self, op: &Operation, position: usize) -> Node {
        let (name, name_span) = self.name(op, position);
        let full_name = if op.is_argument { "argument" } else { op.full_name(self.text) };
        let kind = if op.is_argument {
            OpKind::Input
        } else {
            op.definition.map_or(OpKind::Other, |definition| definition.kind)
        };
        let (caption, scope) = (self.caption(op).unwrap_or_default(), self.scope(op));
        let names = &mut self.model.names;
        Node {
            name: names.intern(&name),
            op: names.intern(full_name),
            kind,
            is_commutative: kind == OpKind::Elementwise && is_commutative(short_op(full_name)),
            scope,
            label: Symbol::default(),
            forwarding: match op.is_argument {
                true => Some(Forwarding::Parameter(position as u32))
                    .filter(|_| position < self.file.region(op.parent).argument_count),
                false => forwarding(op.family(), &caption),
            },
            primitive: op.definition.and_then(|_| primitive(short_op(full_name), &caption)),
            caption: if caption.is_empty() {
                Symbol::default()
            } else {
                names.intern(&clipped(&caption, CAPTION_LENGTH))
            },
            span: op.span,
            name_span,
        }
    }

    /// It takes no room in the text, and its name leads to the definition outside.
    fn capture_node(&mut self, region: u32, value: u32) -> Node {
        let (value, start) = (self.file.value(value), self.file.region(region).span.start);
        let producer = self.file.op(value.op);
        let number = value.number.map(|number| format!("#{number}")).unwrap_or_default();
        let position = || self.file.region(producer.parent).ops.partition_point(|&op| op < value.op);
        let caption = match producer.is_argument {
            true => origin::argument_name(self.module, self.text, producer, position()).map(unescaped),
            false => self.caption(producer).filter(|_| producer.family() == "constant"),
        };
        let names = &mut self.model.names;
        Node {
            name: names.intern(&format!("{}{number}", value.name.text(self.text).trim_start_matches('%'))),
            op: names.intern("capture"),
            kind: OpKind::Input,
            caption: names.intern(&clipped(&caption.unwrap_or_default(), CAPTION_LENGTH)),
            span: Span { start, end: start },
            name_span: value.name,
            ..Node::default()
        }
    }

    /// The first takes in the word `return`, which a fault of the whole op points at.
    fn result_node(&mut self, op: &Operation, index: usize) -> Node {
        let operand = self.file.operands_of(op)[index].span;
        let (span, name_span) =
            if index == 0 { (op.name.to(operand), op.name) } else { (operand, Span { end: operand.start, ..operand }) };
        let (name, op) = (self.model.names.intern(&format!("return.{index}")), self.model.names.intern("func.return"));
        Node {
            name,
            op,
            kind: OpKind::Movement,
            forwarding: Some(Forwarding::Return),
            span,
            name_span,
            ..Node::default()
        }
    }

    fn input(&mut self, region: u32, operand: &SsaUse, kind: InputKind) -> Input {
        let (producer, port) = match operand.value.map(|value| self.module.output(region, value)) {
            Some(output) => (Producer::Node(output.node), output.port),
            None => {
                (Producer::Missing(self.model.names.intern(operand.span.text(self.text).trim_start_matches('%'))), 0)
            }
        };
        Input { producer, port, kind, span: operand.span }
    }

    fn add_calls(&mut self, op: &Operation, calls: &mut Vec<Call>) {
        let body = op.callee.and_then(|callee| self.file.op(callee).regions.first());
        if let Some((callee, key)) = body.and_then(|&body| self.module.graph_ids[body as usize].zip(op.callee_key())) {
            let span = self.file.attributes_of(self.text, op).get(key).map_or(op.name, |entry| entry.value_span());
            calls.push(Call {
                role: self.model.names.intern(key),
                callee,
                span,
                first_operand: 0,
                is_condition: false,
            });
        }
        for (index, &region) in op.regions.iter().enumerate() {
            let Some(callee) = self.module.graph_ids[region as usize] else { continue };
            let (role, span) = (role(op, index), self.opening(region));
            let is_condition = role == "cond";
            calls.push(Call { role: self.model.names.intern(&role), callee, span, first_operand: 0, is_condition });
        }
    }

    fn caption(&self, op: &Operation) -> Option<Cow<'a, str>> {
        let attributes = self.file.attributes_of(self.text, op);
        let word = |key| attributes.word(key).map(unescaped);
        match op.family() {
            "compare" | "chlo.broadcast_compare" => word("comparison_direction"),
            "func.call" => word("callee"),
            "custom_call" => word("call_target_name"),
            "composite" | "sdy.named_computation" => word("name"),
            "get_tuple_element" => Some(attributes.integer("index")?.to_string().into()),
            family if family.ends_with("constant") => match attributes.value("value")? {
                MlirAttribute::Elements(body, _)
                    if body.range().len() < 64 && !body.text(self.text).starts_with(['[', '"', '_']) =>
                {
                    Some(short_number(
                        body.text(self.text),
                        self.file.types.spelling(self.file.types.element(self.file.results_of(op).first()?.ty.id)),
                    ))
                }
                _ => None,
            },
            _ if op.regions.is_empty() && op.family() != "reduce" => None,
            _ => sole_op(self.file, self.text, op).map(|name| short_op(name).into()),
        }
    }

    fn scope(&mut self, op: &Operation) -> Symbol {
        let Some(location) = op.location.filter(|_| !op.is_argument && !op.is_terminator()) else {
            return Symbol::default();
        };
        *self.scopes[location as usize].get_or_insert_with(|| {
            self.model.names.intern(jax::scope_of(&origin::op_name(self.file, self.text, location)))
        })
    }
}

fn role(op: &Operation, index: usize) -> String {
    op.definition.map_or_else(|| format!("region {index}"), |definition| definition.role(index))
}

/// MLIR writes `5.000000e-01` for 0.5, and the bits of a float that has no digits.
fn short_number<'a>(written: &'a str, element: &str) -> Cow<'a, str> {
    match (written, element) {
        ("0x7F800000", "f32") | ("0x7F80", "bf16") | ("0x7C00", "f16") | ("0x7FF0000000000000", "f64") => "inf".into(),
        ("0xFF800000", "f32") | ("0xFF80", "bf16") | ("0xFC00", "f16") | ("0xFFF0000000000000", "f64") => "-inf".into(),
        ("0x7FC00000", "f32") | ("0x7FC0", "bf16") | ("0x7E00", "f16") | ("0x7FF8000000000000", "f64") => "nan".into(),
        _ => match written.parse::<f64>() {
            Ok(number) if written.contains('.') => format!("{number:?}").trim_end_matches(".0").to_owned().into(),
            _ => written.into(),
        },
    }
}

/// A type comes after its parts in the table.
fn lower_types(table: &TypeTable, model: &mut Model) -> Vec<TypeId> {
    let mut lowered: Vec<TypeId> = Vec::new();
    for (id, ty) in table.all() {
        let ty = match ty {
            MlirType::Unknown | MlirType::Function(..) => Type::Tensor { dtype: ElementType::default(), dims: None },
            MlirType::Tuple(elements) => Type::Tuple(elements.iter().map(|element| lowered[element.index()]).collect()),
            MlirType::Shaped(shaped) => {
                Type::Tensor { dtype: element_type(table, shaped.element, model), dims: shaped.dims.clone() }
            }
            _ => Type::Tensor { dtype: element_type(table, id, model), dims: Some(Box::default()) },
        };
        lowered.push(model.types.intern(ty));
    }
    lowered
}

fn element_type(table: &TypeTable, element: MlirTypeId, model: &mut Model) -> ElementType {
    let (kind, bits) = match table[element] {
        MlirType::Scalar(ScalarType::Signless(1)) => (ElementKind::Bool, Some(8)),
        MlirType::Scalar(ScalarType::Unsigned(bits)) => (ElementKind::Unsigned, Some(bits)),
        MlirType::Scalar(ScalarType::Float(_, bits)) => (ElementKind::Float, Some(bits)),
        MlirType::Scalar(scalar) => (ElementKind::Signed, Some(scalar.bits())),
        MlirType::Complex(_) => (ElementKind::Complex, table.bits(element)),
        MlirType::Quantized(_) => (ElementKind::Quantized, table.bits(element)),
        MlirType::Token => return ElementType::new(model.names.intern("token"), ElementKind::Token, Some(0)),
        _ => (ElementKind::Other, None),
    };
    ElementType::new(model.names.intern(table.spelling(element)), kind, bits)
}
