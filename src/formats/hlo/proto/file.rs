//! Tells from a file's content which of XLA's messages it holds, and in which syntax.

use std::rc::Rc;
use std::sync::OnceLock;

use crate::formats::hlo::ops::Op;
use crate::formats::proto::{
    BinaryReader, Container, Encoded, FieldValue, MessageReader, MessageTree, MessageType, Schema, merge_repeats,
};
use crate::source::Span;
use crate::source::json::outer_keys;

static SCHEMA: Schema = Schema {
    tables: &[include_str!("schema.txt")],
    outline: &["HloSnapshot", "HloUnoptimizedSnapshot", "HloProto", "HloModuleProto", "HloComputationProto"],
    node: "HloInstructionProto",
    is_payload: |message, _| message == "LiteralProto",
    json_anchor_keys: &["opcode", "instructions"],
    lenient_json_root: None,
    parsed: OnceLock::new(),
};

/// A JSON object with one of these keys at its top is an HLO proto.
pub const TELLING_JSON_KEYS: [&str; 4] = ["hloModule", "hlo_module", "entryComputationName", "entry_computation_name"];

/// The bytes at the start of a text, and the fields at the start of a binary file, that are searched for an opcode.
const HEAD_BYTES: usize = 1 << 16;
const HEAD_FIELDS: usize = 400;

#[derive(Clone)]
pub struct ProtoFile {
    content: ProtoContent,
    pub root: &'static MessageType,
}

#[derive(Clone)]
enum ProtoContent {
    Binary(Rc<Vec<u8>>),
    Text(Rc<str>),
    Json(Rc<str>),
}

/// What a text turned out to be.
pub struct TextProto {
    root: &'static MessageType,
    container: Container,
}

impl ProtoFile {
    /// The wire format has no type names, so this tries each message until one leads to an opcode.
    pub fn of_binary(bytes: &Rc<Vec<u8>>) -> Option<Self> {
        let root = roots().find(|root| leads_to_opcode(&mut BinaryReader::new(bytes, root)))?;
        Some(Self { content: ProtoContent::Binary(bytes.clone()), root })
    }

    pub fn of_text(text: &str) -> Option<Self> {
        let TextProto { root, container } = TextProto::of(text)?;
        let content = if container == Container::Json { ProtoContent::Json } else { ProtoContent::Text };
        Some(Self { content: content(text.into()), root })
    }

    pub fn encoded(&self) -> Encoded<'_> {
        match &self.content {
            ProtoContent::Binary(bytes) => Encoded::Binary(bytes),
            ProtoContent::Text(text) => Encoded::Text(text),
            ProtoContent::Json(text) => Encoded::Json(text),
        }
    }

    /// The same binary file with each singular field at most once. `None` if it is damaged.
    pub fn merged(&self) -> Option<Self> {
        let ProtoContent::Binary(bytes) = &self.content else { return None };
        Some(Self { content: ProtoContent::Binary(merge_repeats(bytes, self.root)?.into()), root: self.root })
    }

    /// Reads one instruction again. Those of a large module would not all fit in memory as trees.
    pub fn instruction(&self, extent: Span) -> MessageTree<'_> {
        MessageTree::read(&mut *self.encoded().reader_of(extent, SCHEMA.node_message()))
    }
}

impl TextProto {
    pub fn of(text: &str) -> Option<Self> {
        let head = &text[..text.floor_char_boundary(HEAD_BYTES)];
        let (first_field, container) = if head.trim_start().starts_with('{') {
            (outer_keys(head).next()?, Container::Json)
        } else {
            let first_line = head.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
            let (name, rest) = first_line.split_at(first_line.find([' ', '\t', ':', '{', '<'])?);
            (rest.trim_start().starts_with([':', '{', '<']).then_some(name)?, Container::Text)
        };
        let mentions = |word| head.contains(word);
        let is_likely = mentions("computations") && mentions("opcode")
            || mentions("entry_computation_name")
            || mentions("entryComputationName");
        is_likely.then(|| Self::beginning_with(first_field, container, text))?
    }

    /// It stays a function of its own, so that other formats are recognised without fetching the schema.
    #[inline(never)]
    fn beginning_with(first_field: &str, container: Container, text: &str) -> Option<Self> {
        let root = roots().find(|root| root.json_field(first_field).is_some())?;
        // It begins as an `HloProto` does, and has the arguments of a run where that has buffers.
        let has_arguments = root.name == "HloProto" && text.contains("\npartitions {");
        Some(Self { root: if has_arguments { SCHEMA.message("HloUnoptimizedSnapshot") } else { root }, container })
    }
}

/// The messages that a file may be, the innermost first.
fn roots() -> impl Iterator<Item = &'static MessageType> {
    ["HloModuleProto", "HloProto", "HloSnapshot"].into_iter().map(|name| SCHEMA.message(name))
}

fn leads_to_opcode(reader: &mut dyn MessageReader) -> bool {
    (0..HEAD_FIELDS).filter_map(|_| reader.next()).any(|item| match (item.field.name, item.value) {
        ("opcode", FieldValue::String(opcode)) => Op::named(&opcode).is_some(),
        _ => false,
    })
}

pub fn assignment_message() -> &'static MessageType {
    SCHEMA.message("BufferAssignmentProto")
}
