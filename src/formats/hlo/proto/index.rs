//! The first pass over a proto: where each instruction is, and what printing the others needs to know about it.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::file::ProtoFile;
use crate::formats::hlo::element::PrimitiveType;
use crate::formats::hlo::ops::Op;
use crate::formats::proto::{FieldItem, MessageReader, MessageTree, ReadFaults, TreeField};
use crate::source::Span;

#[derive(Default)]
pub struct ModuleIndex<'a> {
    /// All fields but the computations.
    pub fields: MessageTree<'a>,
    pub computations: Vec<ComputationIndex<'a>>,
    position_of_id: FxHashMap<i64, usize>,
    /// The fields around the module, such as `buffer_assignment`.
    pub other_parts: Vec<&'static str>,
    /// Where the buffer assignment is.
    pub assignment: Option<Span>,
    pub faults: ReadFaults,
}

#[derive(Default)]
pub struct ComputationIndex<'a> {
    /// All fields but the instructions.
    pub fields: MessageTree<'a>,
    pub name: String,
    pub instructions: Vec<InstructionIndex>,
    position_of_id: FxHashMap<u32, usize>,
    /// How many instructions call it. The later steps of an asynchronous call do not count.
    pub callers: usize,
    /// Whether one of those is an `async-start`.
    pub is_started_async: bool,
}

pub struct InstructionIndex {
    id: i64,
    pub name: String,
    pub op: Option<Op>,
    /// `None` for a shape that is not an array.
    pub element: Option<PrimitiveType>,
    pub parameter_number: i64,
    /// For a step of an asynchronous call, the id of the computation that it runs.
    pub async_callee: Option<i64>,
    pub extent: Span,
}

impl<'a> ModuleIndex<'a> {
    pub fn read(file: &'a ProtoFile) -> Self {
        let (mut reader, mut module, mut callees) = (file.encoded().reader(file.root), Self::default(), Vec::new());
        if file.root.name == "HloModuleProto" {
            module.read_module(&mut *reader, &mut callees);
        } else {
            module.read_envelope(&mut *reader, &mut callees);
        }
        for (id, op) in callees {
            if let Some(&position) = module.position_of_id.get(&id) {
                module.computations[position].callers += 1;
                module.computations[position].is_started_async |= op == Some(Op::AsyncStart);
            }
        }
        Self { faults: std::mem::take(reader.faults()), ..module }
    }

    pub fn position(&self, id: i64) -> Option<usize> {
        self.position_of_id.get(&id).copied()
    }

    /// The id comes after the computations, so in a file that is cut off only the name is there.
    pub fn entry(&self) -> Option<usize> {
        if self.fields.has("host_program_shape") {
            return self.position(self.fields.int("entry_computation_id"));
        }
        let name = self.fields.string("entry_computation_name");
        self.computations.iter().position(|computation| computation.fields.string("name") == name)
    }

    pub fn has_unique_ids(&self) -> bool {
        self.position_of_id.len() == self.computations.len()
    }

    fn read_envelope(&mut self, reader: &mut dyn MessageReader<'a>, callees: &mut Vec<(i64, Option<Op>)>) {
        while let Some(item) = reader.next() {
            match item.field.name {
                "hlo" => self.read_envelope(reader, callees),
                "hlo_module" => self.read_module(reader, callees),
                name => {
                    self.other_parts.extend((!self.other_parts.contains(&name)).then_some(name));
                    reader.skip(&item);
                    self.assignment = (name == "buffer_assignment").then(|| item.extent(reader)).or(self.assignment);
                }
            }
        }
    }

    fn read_module(&mut self, reader: &mut dyn MessageReader<'a>, callees: &mut Vec<(i64, Option<Op>)>) {
        self.fields = read_apart(reader, "computations", |reader, _| {
            let computation = ComputationIndex::read(reader, callees);
            self.position_of_id.insert(computation.fields.int("id"), self.computations.len());
            self.computations.push(computation);
        });
    }
}

impl<'a> ComputationIndex<'a> {
    pub fn position(&self, id: i64) -> Option<usize> {
        self.position_of_id.get(&local_id(id)).copied()
    }

    pub fn instruction(&self, id: i64) -> Option<&InstructionIndex> {
        Some(&self.instructions[self.position(id)?])
    }

    pub fn names_by_id(&self) -> impl Iterator<Item = (i64, &str)> {
        self.instructions.iter().map(|instruction| (instruction.id, &*instruction.name))
    }

    pub fn root(&self) -> Option<usize> {
        self.position(self.fields.int("root_id"))
    }

    pub fn has_unique_ids(&self) -> bool {
        self.position_of_id.len() == self.instructions.len()
    }

    /// In the order of their numbers.
    pub fn parameters(&self) -> Vec<&InstructionIndex> {
        let mut parameters: Vec<_> = self.instructions.iter().filter(|it| it.op == Some(Op::Parameter)).collect();
        parameters.sort_by_key(|parameter| parameter.parameter_number);
        parameters
    }

    fn read(reader: &mut dyn MessageReader<'a>, callees: &mut Vec<(i64, Option<Op>)>) -> Self {
        let mut computation = Self::default();
        let fields = read_apart(reader, "instructions", |reader, item| {
            let faults = reader.faults().diagnostics.len();
            let instruction = MessageTree::read(reader);
            // What is left of a damaged instruction would mislead.
            if reader.faults().diagnostics.len() == faults || !reader.faults().has_gaps {
                computation.add(&instruction, item.extent(reader), callees);
            }
        });
        Self { name: sanitized(fields.string("name")).into(), fields, ..computation }
    }

    fn add(&mut self, instruction: &MessageTree, extent: Span, callees: &mut Vec<(i64, Option<Op>)>) {
        let (op, mut called) = (Op::named(instruction.string("opcode")), instruction.ints("called_computation_ids"));
        let async_callee = match op {
            Some(Op::AsyncUpdate | Op::AsyncDone) => {
                called.next().or_else(|| self.instruction(instruction.ints("operand_ids").next()?)?.async_callee)
            }
            _ => {
                callees.extend(called.clone().map(|id| (id, op)));
                called.next().filter(|_| op == Some(Op::AsyncStart))
            }
        };
        self.position_of_id.insert(local_id(instruction.int("id")), self.instructions.len());
        self.instructions.push(InstructionIndex {
            id: instruction.int("id"),
            name: sanitized(instruction.string("name")).into(),
            op,
            element: element_type(instruction.message("shape")),
            parameter_number: instruction.int("parameter_number"),
            async_callee,
            extent,
        });
    }
}

pub fn element_type(shape: &MessageTree) -> Option<PrimitiveType> {
    PrimitiveType::named(&shape.variant("element_type")?.to_ascii_lowercase())
}

/// A name as XLA changes it on loading a proto, so that its text can be parsed.
pub fn sanitized(name: &str) -> Cow<'_, str> {
    let is_allowed = |(position, byte): (usize, u8)| {
        byte.is_ascii_alphabetic() || byte == b'_' || position > 0 && (byte.is_ascii_digit() || b"-.".contains(&byte))
    };
    let mut name = Cow::from(name);
    if !name.bytes().enumerate().all(is_allowed) {
        name = name.bytes().enumerate().map(|it| if is_allowed(it) { char::from(it.1) } else { '_' }).collect();
    }
    if name.is_empty() || PrimitiveType::named(&name).is_some() || ["token", "opaque"].contains(&&*name) {
        name += "_";
    }
    if name.starts_with("__") && !name.starts_with("__xla_") {
        name.to_mut().replace_range(..1, "a");
    }
    name
}

/// Newer releases put the computation's id in the upper half of an instruction's, but not in every reference to it.
fn local_id(id: i64) -> u32 {
    id as u32
}

/// The rest of the open message without the field `name`, each element of which is left to `read`.
fn read_apart<'a>(
    reader: &mut dyn MessageReader<'a>,
    name: &str,
    mut read: impl FnMut(&mut dyn MessageReader<'a>, FieldItem<'a>),
) -> MessageTree<'a> {
    let mut fields = Vec::new();
    while let Some(item) = reader.next() {
        if item.field.name == name { read(reader, item) } else { fields.push(TreeField::read(item, reader)) }
    }
    MessageTree::new(fields)
}
