//! XLA's HLO text: `parse` reads it into `syntax`, `verify` checks it as XLA does, and `lower` makes the graphs.

pub mod codes;
mod compared;
mod cost;
mod cut_off;
mod edit;
mod element;
mod embedded;
#[cfg(test)]
mod excerpt_tests;
mod explain;
mod forwarding;
mod group_mode;
mod lexer;
mod lower;
mod memory;
mod names;
mod ops;
mod origin;
mod parse;
mod parsed;
mod proto;
mod recognise;
mod shape;
mod syntax;
#[cfg(test)]
mod tests;
mod tiling;
mod verify;

use std::any::Any;
use std::rc::Rc;

pub use proto::HloProtos;
use proto::PrintedProto;
use syntax::HloModule;

use crate::formats::embedding::Embedding;
use crate::formats::{Frontend, Options, ParseResult};
use crate::source::Diagnostic;

/// The release whose grammar and rules we follow.
const XLA_VERSION: &str = "the XLA of TensorFlow 2.22";

pub struct Hlo;

impl Frontend for Hlo {
    fn resembles(&self, text: &str) -> bool {
        recognise::recognises(text)
    }

    fn embedding(&self) -> Option<&dyn Embedding> {
        Some(self)
    }

    fn parse(&self, text: &str, options: &Options) -> ParseResult {
        read(text, options)
    }

    fn parse_edited(&self, text: &str, options: &Options, earlier: &dyn Any, earlier_text: &str) -> ParseResult {
        check(parse::parse(text, earlier.downcast_ref().zip(Some(earlier_text))), text, options, None)
    }
}

fn read(text: &str, options: &Options) -> ParseResult {
    read_module(text, options, None)
}

/// `proto` is what the text was printed from.
fn read_module(text: &str, options: &Options, proto: Option<Rc<PrintedProto>>) -> ParseResult {
    check(parse::parse(text, None), text, options, proto)
}

fn check(
    (mut module, mut diagnostics): (HloModule, Vec<Diagnostic>),
    text: &str,
    options: &Options,
    proto: Option<Rc<PrintedProto>>,
) -> ParseResult {
    if let Some(stopped) = ParseResult::if_interrupted() {
        return stopped;
    }
    verify::insist_on_layouts(&module, &mut diagnostics);
    diagnostics.extend(verify::verify(&mut module, text));
    if let Some(stopped) = ParseResult::if_interrupted() {
        return stopped;
    }
    let model = lower::lower(&module, text);
    diagnostics.extend(names::order_errors(&module, &model));
    diagnostics.extend(names::reused_names(&module, &model, text, options.strict_names));
    cut_off::explain(&module, text, &mut diagnostics);
    diagnostics.extend(parse::excerpt_note(&module, text));
    edit::offer_sort(&module, text, &mut diagnostics);
    module.proto = proto.inspect(|proto| proto.check_stubs(&module, text, &mut diagnostics));
    for diagnostic in &mut diagnostics {
        diagnostic.nodes.retain(|name| !name.is_empty());
    }
    ParseResult { model, diagnostics, parsed: Box::new(module) }
}
