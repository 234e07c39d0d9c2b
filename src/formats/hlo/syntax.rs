//! A module as it is written. Names and most values stay in the text, behind spans.

use std::rc::Rc;

use smallvec::SmallVec;

use super::ops::Op;
use super::proto::PrintedProto;
use super::shape::Shape;
pub use crate::formats::xla::convolution::DimLabels;
pub use crate::formats::xla::window::WindowDim;
use crate::source::{CompactSort, Span};

#[derive(Default)]
pub struct HloModule {
    pub name: NameSpan,
    pub attributes: Attributes,
    /// In the order in which they end, so one that is written inline comes before its caller.
    pub computations: Vec<Computation>,
    /// The computation that is marked `ENTRY`, or else the last.
    pub entry: usize,
    /// Whether the entry is in doubt, because the module is damaged.
    pub may_lack_entry: bool,
    /// Whether the text has neither a header nor an `ENTRY`.
    pub is_excerpt: bool,
    pub frames: StackFrames,
    /// The proto that the text was printed from, which has the literals that the text elides.
    pub proto: Option<Rc<PrintedProto>>,
}

#[derive(Debug, Default)]
pub struct Computation {
    /// Empty if it is written inline.
    pub name: NameSpan,
    pub signature: Option<ProgramShape>,
    /// In the order in which they end, so a nested instruction comes before its user.
    pub instructions: Vec<Instruction>,
    /// The instruction that is marked `ROOT`, or else the last.
    pub root: usize,
    pub parameter_count: usize,
    pub attributes: Attributes,
    /// Whether part of its text is missing or could not be read, or a name in it is in doubt.
    pub is_damaged: bool,
    /// Whether some of it was left out on purpose.
    pub is_partial: bool,
    /// Whether it is only a run of instructions, with no braces around them and in any order.
    pub is_bare: bool,
}

#[derive(Debug, Default)]
pub struct Instruction {
    /// Empty if it is nested in an operand list.
    pub name: NameSpan,
    pub span: Span,
    /// The shape as declared; where none is, the verifier puts the one that it infers.
    pub shape: Option<Shape>,
    /// Empty if no shape is declared.
    pub shape_span: Span,
    pub op: Option<Op>,
    /// `dot`, if the opcode is `dot-start`, `dot-update` or `dot-done`.
    pub wrapped: Option<Op>,
    pub op_span: Span,
    /// Operands, then control predecessors.
    pub inputs: SmallVec<[InstructionInput; 2]>,
    /// A constant's literal, or a parameter's number.
    pub argument: Span,
    pub parameter: Option<u64>,
    pub attributes: Attributes,
    pub health: Health,
    /// Whether it only stands for an operand that an excerpt does not define. Then it has no op.
    pub is_outside: bool,
    /// Whether it is all that its text gave, and no more. Then it can be copied after an edit elsewhere.
    pub is_reusable: bool,
}

/// How far the verifier may rely on an instruction. It keeps one fault from giving several errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    #[default]
    Sound,
    /// It cannot be checked, but its users can.
    Unchecked,
    /// Its shape is in doubt, so its users are not checked either.
    Faulty,
}

#[derive(Debug)]
pub struct InstructionInput {
    pub name: NameSpan,
    /// The position of the producer in the same computation.
    pub producer: Option<u32>,
    /// The shape that the long form repeats before the name.
    pub annotation: Option<Box<WrittenShape>>,
    pub is_control: bool,
}

/// A name, with its `%` if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NameSpan(pub Span);

/// A shape, and where it is written.
#[derive(Clone, Debug)]
pub struct WrittenShape {
    pub shape: Shape,
    pub span: Span,
}

#[derive(Debug)]
pub struct ProgramShape {
    pub parameters: Vec<WrittenShape>,
    pub result: WrittenShape,
}

#[derive(Debug, Default)]
pub struct Attributes(pub SmallVec<[HloAttribute; 2]>);

#[derive(Debug)]
pub struct HloAttribute {
    /// `None` if XLA does not know the attribute.
    pub key: Option<&'static str>,
    /// Where the comma before it is.
    pub comma: u32,
    /// From the key to the end of the value.
    pub span: Span,
    pub value: AttributeValue,
}

#[derive(Debug)]
pub enum AttributeValue {
    /// Checked for its form, and of no further interest.
    Other,
    Flag(bool),
    Integer(i64),
    Integers(Vec<i64>),
    /// Slice ranges, padding, explicit replica groups, source and target pairs.
    Lists(Vec<Vec<i64>>),
    /// One of a fixed set of words.
    Choice(&'static str),
    /// A string's contents, or the `op_name` of metadata.
    Text(Span),
    /// Keys and their texts.
    Dictionary(Vec<(Span, Span)>),
    Callees(Vec<Callee>),
    Shapes(Vec<WrittenShape>),
    Signature(Box<ProgramShape>),
    Window(Vec<WindowDim>),
    Labels(Box<[DimLabels; 3]>),
    /// Replica groups that are given by a formula: how many there are, and how large each is.
    Groups(i64, i64),
    Sharding(Sharding),
    Aliases(Vec<Alias>),
    /// The shape indices of the leaves of `origin`.
    Leaves(Vec<Vec<i64>>),
    /// Numbers that are nested under keys, such as `rhs` and `idx`.
    Settings(Vec<(&'static str, &'static str, Vec<i64>)>),
}

#[derive(Debug)]
pub struct Callee {
    /// For a computation that is written inline, its opening brace.
    pub name: NameSpan,
    pub computation: Option<usize>,
}

#[derive(Debug)]
pub struct Sharding {
    pub is_tuple: bool,
    pub leaves: Vec<LeafSharding>,
}

#[derive(Debug)]
pub struct LeafSharding {
    pub span: Span,
    pub placement: Placement,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Placement {
    /// `replicated`, `manual`, `unknown` or `unreduced`.
    Whole(&'static str),
    Device(i64),
    /// `tiles` leaves out the dimensions that only group devices. `listed` is empty for the `<=` form.
    Tiled {
        tiles: Vec<i64>,
        devices: i64,
        listed: Vec<i64>,
    },
    /// Over the named axes of a mesh. `rank` is `None` if no dimension is split.
    Named {
        rank: Option<usize>,
        devices: i64,
    },
}

/// `{0}: (1, {2})`, or a buffer donor, which has no output.
#[derive(Debug)]
pub struct Alias {
    pub span: Span,
    pub output: Vec<i64>,
    pub operand: i64,
    pub path: Vec<i64>,
    pub is_required: bool,
}

/// The tables that `stack_frame_id` points into. Their ids start at 1.
#[derive(Default)]
pub struct StackFrames {
    /// Empty unless all of them could be read.
    pub span: Span,
    pub files: Vec<Span>,
    pub functions: Vec<Span>,
    /// The file, the function and the line.
    pub locations: Vec<[i64; 3]>,
    /// The location of each frame, and its parent.
    pub frames: Vec<[i64; 2]>,
}

impl HloModule {
    /// Whether some of it was left out on purpose.
    pub fn is_partial(&self) -> bool {
        let mut callees = self.instructions().flat_map(Instruction::callees);
        self.computations.iter().any(|computation| computation.is_partial)
            || self.is_excerpt && callees.any(|(_, callee)| callee.computation.is_none())
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.computations.iter().flat_map(|computation| &computation.instructions)
    }
}

impl Computation {
    pub fn root(&self) -> Option<&Instruction> {
        self.instructions.get(self.root)
    }

    pub fn producer(&self, input: &InstructionInput) -> Option<&Instruction> {
        input.producer.map(|index| &self.instructions[index as usize])
    }

    /// The positions of the parameters, by their numbers.
    pub fn parameters(&self) -> Vec<usize> {
        let numbered = self.instructions.iter().zip(0..).filter_map(|(it, index)| Some((it.parameter?, index)));
        let mut parameters: Vec<_> = numbered.collect();
        parameters.compact_sort();
        parameters.into_iter().map(|(_, index)| index).collect()
    }
}

impl Instruction {
    pub fn operands(&self) -> &[InstructionInput] {
        &self.inputs[..self.inputs.partition_point(|input| !input.is_control)]
    }

    /// Each computation that it names, with the key of the attribute that does.
    pub fn callees(&self) -> impl Iterator<Item = (&HloAttribute, &Callee)> {
        self.attributes.0.iter().flat_map(|attribute| attribute.callees().iter().map(move |callee| (attribute, callee)))
    }

    /// Where its shape is written, or else its opcode.
    pub fn result_span(&self) -> Span {
        if self.shape_span.range().is_empty() { self.op_span } else { self.shape_span }
    }

    pub fn degrade(&mut self, health: Health) {
        self.health = self.health.max(health);
    }
}

impl NameSpan {
    /// The span without the `%`.
    pub fn bare(self, text: &str) -> Span {
        Span { start: self.0.start + u32::from(self.0.text(text).starts_with('%')), ..self.0 }
    }

    pub fn text(self, text: &str) -> &str {
        self.bare(text).text(text)
    }

    pub fn is_empty(self) -> bool {
        self.0.range().is_empty()
    }
}

impl Attributes {
    pub fn get(&self, key: &str) -> Option<&HloAttribute> {
        self.0.iter().find(|attribute| attribute.key == Some(key))
    }

    pub fn value(&self, key: &str) -> Option<&AttributeValue> {
        self.get(key).map(|attribute| &attribute.value)
    }

    pub fn flag(&self, key: &str) -> bool {
        matches!(self.value(key), Some(AttributeValue::Flag(true)))
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        if let Some(&AttributeValue::Integer(integer)) = self.value(key) { Some(integer) } else { None }
    }

    pub fn integers(&self, key: &str) -> &[i64] {
        if let Some(AttributeValue::Integers(integers)) = self.value(key) { integers } else { &[] }
    }

    pub fn lists(&self, key: &str) -> &[Vec<i64>] {
        if let Some(AttributeValue::Lists(lists)) = self.value(key) { lists } else { &[] }
    }

    pub fn choice(&self, key: &str) -> Option<&'static str> {
        if let Some(&AttributeValue::Choice(word)) = self.value(key) { Some(word) } else { None }
    }

    pub fn text<'a>(&self, key: &str, text: &'a str) -> Option<&'a str> {
        if let Some(AttributeValue::Text(span)) = self.value(key) { Some(span.text(text)) } else { None }
    }

    pub fn aliases(&self, key: &str) -> &[Alias] {
        if let Some(AttributeValue::Aliases(aliases)) = self.value(key) { aliases } else { &[] }
    }

    pub fn callees(&self, key: &str) -> &[Callee] {
        self.get(key).map_or(&[], HloAttribute::callees)
    }

    pub fn sharding(&self) -> Option<&Sharding> {
        if let Some(AttributeValue::Sharding(sharding)) = self.value("sharding") { Some(sharding) } else { None }
    }

    /// One of the `frontend_attributes`.
    pub fn frontend<'a>(&self, key: &str, text: &'a str) -> Option<&'a str> {
        let Some(AttributeValue::Dictionary(entries)) = self.value("frontend_attributes") else { return None };
        entries.iter().rfind(|(name, _)| name.text(text) == key).map(|(_, value)| value.text(text))
    }
}

impl HloAttribute {
    /// The key and the value as they are written.
    pub fn parts<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let (key, value) = self.span.text(text).split_once('=').unwrap_or_default();
        (key, value.trim_start())
    }

    pub fn callees(&self) -> &[Callee] {
        if let AttributeValue::Callees(callees) = &self.value { callees } else { &[] }
    }
}
