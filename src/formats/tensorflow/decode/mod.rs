//! Fills the tables of [`def`](super::def) from a reader of any form, in one pass.
//!
//! Each function reads the rest of the message that is open, and passes over the fields that it does not name.

mod attr;
mod envelope;
mod function;
mod nodes;

pub use attr::shape;
pub use envelope::{DecodedFile, SignatureDef, file, forget_weight};
pub use function::{function, op_def};
pub use nodes::NodeReader;

use super::def::{GraphDef, SpannedStr};
use crate::formats::proto::{FieldItem, FieldValue, MessageReader};

fn graph<'a>(reader: &mut dyn MessageReader<'a>, graph: &mut GraphDef<'a>) {
    let mut nodes = NodeReader::default();
    while let Some(item) = reader.next() {
        match item.field.name {
            "node" => graph.nodes.push(nodes.read(reader, item.start)),
            "library" => library(reader, graph),
            "versions" => versions(reader, graph),
            "debug_info" => {
                reader.close();
                graph.debug_info = Some(item.extent(reader));
            }
            _ => reader.skip(&item),
        }
    }
}

fn library<'a>(reader: &mut dyn MessageReader<'a>, graph: &mut GraphDef<'a>) {
    while let Some(item) = reader.next() {
        match item.field.name {
            "function" => graph.functions.push(function(reader, item.start)),
            "gradient" => graph.gradient_names.extend(std::iter::from_fn(|| reader.next()).map(text)),
            _ => reader.skip(&item),
        }
    }
}

fn versions<'a>(reader: &mut dyn MessageReader<'a>, graph: &mut GraphDef<'a>) {
    while let Some(item) = reader.next() {
        match item.field.name {
            "producer" => graph.producer = int(&item),
            "min_consumer" => graph.min_consumer = Some((int(&item), item.span)),
            "bad_consumers" => graph.bad_consumers.push((int(&item), item.span)),
            _ => reader.skip(&item),
        }
    }
}

/// Calls `read` for each occurrence of one field, which it must read to its end.
fn each<'a>(
    reader: &mut dyn MessageReader<'a>,
    name: &str,
    mut read: impl FnMut(&mut dyn MessageReader<'a>, FieldItem<'a>),
) {
    while let Some(item) = reader.next() {
        if item.field.name == name { read(reader, item) } else { reader.skip(&item) }
    }
}

/// Reads an entry of a map: its key, and its value by way of `read`.
pub fn entry<'a, T: Default>(
    reader: &mut dyn MessageReader<'a>,
    mut read: impl FnMut(&mut dyn MessageReader<'a>, FieldItem<'a>) -> T,
) -> (Option<FieldItem<'a>>, T) {
    let (mut key, mut value) = Default::default();
    while let Some(item) = reader.next() {
        if item.field.number == 1 { key = Some(item) } else { value = read(reader, item) }
    }
    (key, value)
}

pub fn text(item: FieldItem) -> SpannedStr {
    SpannedStr {
        text: if let FieldValue::String(text) = item.value { text } else { Default::default() },
        span: item.span,
    }
}

pub fn int(item: &FieldItem) -> i64 {
    if let FieldValue::Int(int) = item.value { int } else { 0 }
}
