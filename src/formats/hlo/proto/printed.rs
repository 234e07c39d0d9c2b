//! What the text of a proto leaves out: its large literals, and the reasons why part of it could not be read.

use std::cell::OnceCell;
use std::fmt::Write;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::assignment;
use super::file::ProtoFile;
use super::index::ModuleIndex;
use super::print::{self, ElidedLiteral, LimitedText};
use crate::formats::hlo::codes::{INVALID_LITERAL, TOLERATED_MISTAKE};
use crate::formats::hlo::shape::without_layouts;
use crate::formats::hlo::syntax::HloModule;
use crate::formats::hlo::{compared, read_module};
use crate::formats::measurements::Assignment;
use crate::formats::proto::Encoded;
use crate::formats::{Capabilities, ExportFormat, Format, MAX_FILE_BYTES, Options, ParseResult};
use crate::source::wording::{byte_size, counted, grouped, printable};
use crate::source::{Diagnostic, Span, codes};

/// Each gets a line at the end of the text.
const MAX_PROBLEMS: usize = 20;

pub struct PrintedProto {
    file: ProtoFile,
    /// By the stub that the text has for each, with the digest of its own text once a comparison has asked for it.
    literals: FxHashMap<String, (ElidedLiteral, OnceCell<u64>)>,
    /// A line for each problem. It ends the text, where it is a syntax error even if the text travels alone.
    trailer: String,
    problems: Vec<Diagnostic>,
    /// What else the file holds, a sentence for each part.
    omissions: Vec<String>,
    pub assignment: Option<Assignment>,
}

impl PrintedProto {
    /// Also gives the text.
    pub fn new(file: ProtoFile) -> (Self, String) {
        let module = ModuleIndex::read(&file);
        if let Some(merged) = module.faults.has_repeats.then(|| file.merged()).flatten() {
            return Self::new(merged);
        }
        let printout = print::print(&file, &module);
        let mut problems: Vec<_> =
            module.faults.diagnostics.iter().take(MAX_PROBLEMS).map(|it| located(it, &file)).collect();
        if problems.is_empty() {
            problems.extend(printout.problems.into_iter().take(MAX_PROBLEMS));
        }
        let trailer: String =
            problems.iter().map(|problem| format!("<{}>\n", printable(&problem.message).replace('\n', " "))).collect();
        let literals = printout.elided.into_iter().map(|(stub, literal)| (stub, (literal, OnceCell::new()))).collect();
        let (text, omissions) = (printout.text + &trailer, omissions(&module));
        (
            Self {
                file: file.clone(),
                literals,
                trailer,
                problems,
                omissions,
                assignment: assignment::read(&file, &module),
            },
            text,
        )
    }

    pub fn read(self: &Rc<Self>, text: &str, options: &Options) -> ParseResult {
        let Some(sound) = self.before_trailer(text) else { return read_module(text, options, Some(self.clone())) };
        let labelled = |(problem, line): (&Diagnostic, &str)| problem.clone().primary(Span::of_slice(line, text), "");
        // Whatever else is wrong with the text is likely to follow from these.
        let diagnostics = self.problems.iter().zip(text[sound.len()..].lines()).map(labelled).collect();
        ParseResult { diagnostics, ..read_module(sound, options, Some(self.clone())) }
    }

    /// Judges each stub as the literal that saving puts in its place.
    pub fn check_stubs(&self, module: &HloModule, text: &str, diagnostics: &mut Vec<Diagnostic>) {
        let literal_at = |span: Span| Some(&self.literals.get(span.text(text))?.0);
        diagnostics.retain(|it| it.code != TOLERATED_MISTAKE || it.span().and_then(literal_at).is_none());
        for instruction in module.instructions() {
            let Some(literal) = literal_at(instruction.argument) else { continue };
            if !has_shape(instruction.shape_span.text(text), &literal.shape) {
                let error = Diagnostic::error(INVALID_LITERAL, "this literal does not match its shape")
                    .primary(instruction.argument, format!("stands for the proto's {}", literal.shape))
                    .secondary(instruction.shape_span, "declared here")
                    .hint("to give up its elements, write `{...}`");
                diagnostics.push(error.node(instruction.name.text(text)));
            }
        }
    }

    /// What a comparison would make of the literal that `stub` stands for.
    pub fn digest_of(&self, stub: &str) -> Option<u64> {
        let (literal, digest) = self.literals.get(stub)?;
        Some(*digest.get_or_init(|| {
            let mut written = LimitedText::default();
            let outcome = print::write_literal(&self.file, literal, &mut written);
            compared::digest(if outcome.is_ok() { &written.0 } else { stub })
        }))
    }

    pub fn format(&self, as_text: Format) -> Format {
        Format {
            exports: export_formats().into_iter().take(1).collect(),
            capabilities: Capabilities {
                stubs: !self.literals.is_empty(),
                saves_as_text: true,
                ..as_text.capabilities
            },
            ..Format::new("hlo-proto", self.file.root.name, &as_text.text_extension)
        }
    }

    /// The text with the elements of each literal in place of its stub.
    pub fn with_literals(&self, text: &str) -> Result<String, String> {
        let (mut whole, mut done) = (LimitedText::default(), 0);
        let mut outcome = Ok(());
        for stub in print::stubs(text) {
            let Some((literal, _)) = self.literals.get(stub.text(text)) else { continue };
            outcome = outcome
                .and_then(|()| whole.write_str(&text[done..stub.start as usize]))
                .and_then(|()| print::write_literal(&self.file, literal, &mut whole));
            done = stub.end as usize;
        }
        match outcome.and_then(|()| whole.write_str(&text[done..])) {
            Ok(()) => Ok(whole.0),
            Err(_) => {
                Err(format!("with its constants, the text would pass the limit of {}", byte_size(MAX_FILE_BYTES)))
            }
        }
    }

    pub fn export(&self, text: &str, extension: &str) -> Result<Vec<u8>, String> {
        if !export_formats().iter().any(|format| format.extension == extension) {
            return Err(format!("an HLO proto is converted to .hlo or .txt, not to .{extension}"));
        }
        match self.before_trailer(text).and(self.problems.first()) {
            Some(problem) => Err(format!("the file must be readable before it can be converted: {}", problem.message)),
            None => self.with_literals(text).map(String::into_bytes),
        }
    }

    /// What [`Self::with_literals`] leaves out of the file, a sentence for each loss.
    pub fn losses(&self, text: &str) -> Vec<String> {
        let foreign = print::stubs(text).filter(|stub| !self.literals.contains_key(stub.text(text))).count();
        let foreign = (foreign > 0)
            .then(|| format!("This proto does not have the elements of {}.", counted(foreign, "constant")));
        self.omissions.iter().cloned().chain(foreign).collect()
    }

    fn before_trailer<'t>(&self, text: &'t str) -> Option<&'t str> {
        text.strip_suffix(&self.trailer).filter(|_| !self.trailer.is_empty())
    }
}

/// Compares the types and sizes, which are all that stands outside a layout's braces.
fn has_shape(written: &str, wanted: &str) -> bool {
    compared::digest(&without_layouts(written).replace("<=", "")) == compared::digest(&wanted.replace("<=", ""))
}

/// The page offers the first. XLA's own dumps are named `.txt`.
pub fn export_formats() -> Vec<ExportFormat> {
    let format =
        |extension: &str| ExportFormat { title: "HLO text with all constants".into(), extension: extension.into() };
    vec![format("hlo"), format("txt")]
}

/// A fault's span points into the proto's own text, which is not shown, so its line goes into the message.
fn located(fault: &Diagnostic, file: &ProtoFile) -> Diagnostic {
    let message = match (file.encoded(), fault.span()) {
        (Encoded::Text(text) | Encoded::Json(text), Some(span)) => {
            let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..span.start as usize]).count() + 1;
            format!("line {} of the proto: {}", grouped(line), fault.message)
        }
        _ => fault.message.clone(),
    };
    Diagnostic {
        hint: fault.hint.clone().filter(|_| fault.code == codes::SYNTAX),
        ..Diagnostic::error(fault.code, message)
    }
}

fn omissions(module: &ModuleIndex) -> Vec<String> {
    let unprinted = print::UNPRINTED_FIELDS.into_iter().filter(|name| !module.fields.message(name).0.is_empty());
    let parts: Vec<_> = module.other_parts.iter().copied().chain(unprinted).map(|name| format!("`{name}`")).collect();
    let unknown = module.faults.unknown_fields;
    let omissions = [
        (!parts.is_empty()).then(|| format!("The text leaves out the proto's {}.", parts.join(", "))),
        (unknown > 0)
            .then(|| format!("The text leaves out {} from another release of XLA.", counted(unknown, "field"))),
    ];
    omissions.into_iter().flatten().collect()
}
