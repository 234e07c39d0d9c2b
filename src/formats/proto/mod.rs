//! Protocol buffers in their three syntaxes, behind one interface that yields one field at a time with its span.
//!
//! Each format brings its own [`Schema`]. Nothing here knows what a field means.

mod access;
mod binary;
pub mod codes;
mod cursor;
mod field_set;
mod json;
mod literal;
mod merge;
mod recovery;
mod schema;
mod stub;
#[cfg(test)]
mod tests;
mod text;
mod tree;
mod write;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use binary::{BinaryReader, narrowed};
pub use json::JsonReader;
pub use literal::{from_base64, unescaped};
pub use merge::merge_repeats;
pub use schema::{Field, FieldKind, MessageType, Schema};
pub use stub::Stub;
pub use text::TextReader;
pub use tree::{MessageTree, TreeField};
pub use write::{write, write_for_display};

use crate::source::{Diagnostic, Span};

/// Protobuf's own parsers stop at this depth too.
const MAX_DEPTH: usize = 100;

/// The three syntaxes in which a message can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Container {
    Json,
    Text,
    Binary,
}

pub trait MessageReader<'a> {
    /// The next field of the innermost open message. `None` closes that message. A list gives an item for each
    /// element, and a map gives a message with a `key` and a `value` for each entry.
    fn next(&mut self) -> Option<FieldItem<'a>>;

    /// The offset just after what was last read.
    fn position(&self) -> u32;

    fn faults(&mut self) -> &mut ReadFaults;

    /// The text from `offset` on, in a syntax where a message means the same wherever it is written.
    fn text_from(&self, _offset: u32) -> Option<&'a [u8]> {
        None
    }

    /// Like [`Self::close`], for a message that is known to be sound and to end at `end`.
    fn close_at(&mut self, _end: u32) {
        self.close();
    }

    /// Passes over the rest of the innermost open message.
    fn close(&mut self) {
        while let Some(item) = self.next() {
            self.skip(&item);
        }
    }

    /// Passes over `item`, which was the last one read.
    fn skip(&mut self, item: &FieldItem) {
        if item.value == FieldValue::Open {
            self.close();
        }
    }
}

pub struct FieldItem<'a> {
    pub field: &'static Field,
    pub value: FieldValue<'a>,
    /// Where the field begins, or the element if it is in a list.
    pub start: u32,
    /// A scalar without its quotes, or a message's opening bracket.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FieldValue<'a> {
    /// A message, whose fields come next.
    Open,
    /// Also a boolean, an enum, and the bits of an unsigned integer.
    Int(i64),
    Float(f64),
    String(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    /// A long run of a tensor's elements, still in the wire format.
    Payload(&'a [u8]),
    /// The placeholder that a text has instead of a payload.
    Stub(Stub<'a>),
}

/// What a reader could not read.
#[derive(Clone, Default)]
pub struct ReadFaults {
    pub diagnostics: Vec<Diagnostic>,
    /// For each diagnostic, the offset of the last byte that was read before it.
    pub offsets: Vec<u32>,
    /// Whole definitions may have been passed over.
    pub has_gaps: bool,
    /// Fields that the schema lacks, in a form where that is no error.
    pub unknown_fields: usize,
    /// A binary message gives a singular field twice, and means what [`merge_repeats`] makes of it.
    pub has_repeats: bool,
}

/// A serialised message in one of the three syntaxes.
#[derive(Clone, Copy)]
pub enum Encoded<'a> {
    Json(&'a str),
    Text(&'a str),
    Binary(&'a [u8]),
}

impl<'a> Encoded<'a> {
    pub fn reader(self, root: &'static MessageType) -> Box<dyn MessageReader<'a> + 'a> {
        match self {
            Self::Json(text) => Box::new(JsonReader::new(text, root)),
            Self::Text(text) => Box::new(TextReader::new(text, root)),
            Self::Binary(bytes) => Box::new(BinaryReader::new(bytes, root)),
        }
    }

    /// A reader of the one field whose [`FieldItem::extent`] is `extent`, and whose type is `message`.
    pub fn reader_of(self, extent: Span, message: &'static MessageType) -> Box<dyn MessageReader<'a> + 'a> {
        match self {
            Self::Json(text) => Box::new(JsonReader::forgiving(extent.text(text), message)),
            Self::Text(text) => {
                Box::new(TextReader::new(extent.text(text).split_once(['{', '<']).unwrap_or_default().1, message))
            }
            Self::Binary(bytes) => Box::new(BinaryReader::new(bytes.get(extent.range()).unwrap_or_default(), message)),
        }
    }
}

impl FieldItem<'_> {
    /// From the item's start to the reader's position, which is the whole field once it has been read.
    pub fn extent(&self, reader: &dyn MessageReader) -> Span {
        Span { start: self.start, end: reader.position().max(self.start) }
    }
}
