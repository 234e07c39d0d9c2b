//! XLA's protos. One is printed as HLO text, which is then read like any other.
//!
//! `file` recognises a proto, `index` finds its instructions, and `print` writes them. `printed` holds what the text
//! leaves out.

mod assignment;
mod file;
mod index;
mod print;
mod printed;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use file::{ProtoFile, TextProto};
pub use printed::PrintedProto;

use crate::formats::{BinaryFile, ExportFormat, Frontend, Options, ParseResult, ShownText};
use crate::source::{Diagnostic, Span, TextEdit, codes};

/// Opens `HloModuleProto`, `HloProto` and `HloSnapshot`.
pub struct HloProtos;

/// Reads the text of one proto, and each edit of that text.
struct PrintedProtoFrontend(Rc<PrintedProto>);

impl Frontend for HloProtos {
    fn owns_json_key(&self, key: &str) -> bool {
        file::TELLING_JSON_KEYS.contains(&key)
    }

    fn recognises(&self, text: &str) -> bool {
        TextProto::of(text).is_some()
    }

    /// A file is printed as it is opened, so this text was pasted into the editor.
    fn parse(&self, text: &str, _options: &Options) -> ParseResult {
        let error = Diagnostic::error(codes::UNREADABLE, "this is an HLO proto, and the editor takes HLO text");
        let error = error.primary(Span::first_line(text), "");
        let printed = ProtoFile::of_text(text).map(PrintedProto::new);
        ParseResult::failure(match printed.and_then(|(proto, hlo)| proto.with_literals(&hlo).ok()) {
            Some(hlo) => {
                error.fix("Replace it with its HLO text", vec![TextEdit::replace(Span::new(0, text.len()), hlo)])
            }
            None => error,
        })
    }

    fn print_text(&self, text: &str) -> Option<ShownText> {
        ProtoFile::of_text(text).map(shown)
    }

    fn open_binary(&self, bytes: &Rc<Vec<u8>>) -> Option<Box<dyn BinaryFile>> {
        Some(Box::new(ProtoFile::of_binary(bytes)?))
    }

    fn exports(&self) -> Vec<ExportFormat> {
        printed::export_formats()
    }
}

impl BinaryFile for ProtoFile {
    fn print(&self) -> ShownText {
        shown(self.clone())
    }
}

impl Frontend for PrintedProtoFrontend {
    fn resembles(&self, text: &str) -> bool {
        super::recognise::recognises(text)
    }

    fn parse(&self, text: &str, options: &Options) -> ParseResult {
        self.0.read(text, options)
    }
}

fn shown(file: ProtoFile) -> ShownText {
    let (proto, text) = PrintedProto::new(file);
    ShownText { text, frontend: Some(Rc::new(PrintedProtoFrontend(proto.into()))) }
}
