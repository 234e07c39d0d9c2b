//! Reads the nodes of one graph. Nodes of one op mostly have the very same attributes, which are most of a file's text,
//! so those are read once and then recognised.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{attr, text};
use crate::formats::proto::{FieldItem, MessageReader};
use crate::formats::tensorflow::def::{Attr, NodeDef, SpannedStr};
use crate::source::{Span, common_prefix};

/// For each place among an op's attributes.
const MAX_KNOWN: usize = 8;
/// In bytes. A longer attribute is a tensor, which will hardly come again.
const MAX_LENGTH: usize = 600;

#[derive(Default)]
pub struct NodeReader<'a> {
    /// By op, and then by place. Those that are met often drift to the front.
    known: FxHashMap<&'a str, Vec<Vec<KnownAttr<'a>>>>,
    /// Scratch buffers, so that a node's lists take no more room than they need.
    inputs: Vec<SpannedStr<'a>>,
    attrs: Vec<Attr<'a>>,
}

struct KnownAttr<'a> {
    /// From its opening bracket to its closing one.
    written: &'a [u8],
    start: u32,
    attr: Attr<'a>,
}

impl<'a> NodeReader<'a> {
    #[inline(never)]
    pub fn read(&mut self, reader: &mut dyn MessageReader<'a>, start: u32) -> NodeDef<'a> {
        let absent = || SpannedStr { span: Span { start, end: start + 1 }, ..SpannedStr::default() };
        let mut node = NodeDef { name: absent(), op: absent(), ..NodeDef::default() };
        let mut of_op = &mut Vec::new();
        while let Some(item) = reader.next() {
            match item.field.name {
                "name" => node.name = text(item),
                "op" => {
                    node.op = text(item);
                    if let Cow::Borrowed(op) = &mut node.op.text {
                        // The checks compare ops again and again, and would otherwise miss the cache all over the file.
                        let entry = self.known.entry(op);
                        *op = entry.key();
                        of_op = entry.or_default();
                    }
                }
                "input" => self.inputs.push(text(item)),
                "device" => node.device = text(item),
                "attr" => {
                    let place = self.attrs.len();
                    of_op.resize_with(of_op.len().max(place + 1), Vec::new);
                    self.attrs.push(attr_among(&mut of_op[place], reader, &item));
                }
                _ => reader.skip(&item),
            }
        }
        (node.inputs, node.attrs) = (self.inputs.drain(..).collect(), self.attrs.drain(..).collect());
        node.span = Span { start, end: reader.position().max(start) };
        node
    }
}

fn attr_among<'a>(known: &mut Vec<KnownAttr<'a>>, reader: &mut dyn MessageReader<'a>, opened: &FieldItem) -> Attr<'a> {
    let (start, faults) = (opened.span.start, reader.faults().diagnostics.len());
    let Some(rest) = reader.text_from(start) else { return attr::attr(reader) };
    if let Some(found) = known.iter().position(|it| common_prefix(it.written, rest) == it.written.len()) {
        known.swap(found, found / 2);
        let KnownAttr { written, start: first, attr } = &known[found / 2];
        reader.close_at(start + written.len() as u32);
        return attr.moved(start - first);
    }
    let attr = attr::attr(reader);
    let length = (reader.position() - start) as usize;
    // A function's name has a span of its own.
    if length <= MAX_LENGTH && reader.faults().diagnostics.len() == faults && attr.value.funcs().is_empty() {
        known.truncate(MAX_KNOWN - 1);
        known.push(KnownAttr { written: &rest[..length], start, attr: attr.clone() });
    }
    attr
}
