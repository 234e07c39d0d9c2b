//! Diagnostics for people at a terminal.

use std::io::{self, IsTerminal, Write};

use super::files::InputFile;
use super::{Outcome, Verdict};
use crate::ide::{Contents, Located, Workspace};
use crate::source::Severity;
use crate::source::excerpt::{Tone, excerpt, gutter_width};
use crate::source::wording::{counted, printable};

const LINE_WIDTH: usize = 130;
const MAX_MODULES_LISTED: usize = 20;

pub struct Reporter {
    path: String,
    coloured: bool,
}

impl Reporter {
    pub fn new(file: &InputFile, stream: impl IsTerminal) -> Self {
        Self::of_path(file.name(), stream)
    }

    pub fn of_path(path: String, stream: impl IsTerminal) -> Self {
        let coloured = stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { path, coloured }
    }

    pub fn write(&self, out: &mut impl Write, Located { source, diagnostic }: Located) -> io::Result<()> {
        let colour = match diagnostic.severity {
            Severity::Error => "1;31",
            Severity::Warning => "1;33",
            Severity::Note => "1;32",
        };
        let title = self.paint(colour, &format!("{}[{}]", diagnostic.severity.name(), diagnostic.code.0));
        writeln!(out, "{title}{}", self.paint("1", &format!(": {}", printable(&diagnostic.message))))?;
        let margin = " ".repeat(gutter_width(source, diagnostic));
        let gutter = |text| self.paint("1;34", &format!("{margin}{text}"));
        let place = diagnostic.span().map(|span| source.position(span.start));
        let place = place.map(|place| format!(":{}:{}", place.line, place.column)).unwrap_or_default();
        writeln!(out, "{} {}{place}\n{}", gutter("-->"), printable(&self.path), gutter(" |"))?;
        for piece in excerpt(source, diagnostic, LINE_WIDTH) {
            let colour = match piece.tone {
                Tone::Gutter | Tone::Secondary => "1;34",
                Tone::Primary => colour,
                Tone::Code => "0",
            };
            out.write_all(self.paint(colour, &piece.text).as_bytes())?;
        }
        if let Some(hint) = &diagnostic.hint {
            writeln!(out, "{} {} {}", gutter(" ="), self.paint("1", "help:"), printable(hint))?;
        }
        writeln!(out)
    }

    fn paint(&self, colour: &str, text: &str) -> String {
        if self.coloured { format!("\x1b[{colour}m{text}\x1b[0m") } else { text.into() }
    }
}

/// Ends a command whose output is not the diagnostics: says on standard error why its status is not 0.
pub fn conclude(workspace: &Workspace, file: &InputFile) -> Outcome {
    let mut errors = workspace.diagnostics().into_iter().filter(|it| it.diagnostic.is_error());
    let Some(first) = errors.next() else { return Ok(Verdict::Fine) };
    Reporter::new(file, io::stderr()).write(&mut io::stderr(), first)?;
    match errors.count() {
        0 => {}
        more => aside(&format!("and {}; `graphloupe check` lists them", counted(more, "more error"))),
    }
    Ok(Verdict::HasErrors)
}

/// Says what the source was taken out of, and lists the modules until one is chosen.
pub fn contents(contents: &Contents, file: &InputFile) {
    let Some(provenance) = contents.provenance() else { return };
    aside(&format!("note: {provenance}; its lines are counted from there"));
    if contents.modules.len() > 1 && !file.module.as_ref().is_some_and(|wanted| contents.is_chosen(wanted)) {
        aside("`--module` takes a number or a name from this list, all of which `check --json` gives:");
        for (module, number) in contents.modules.iter().zip(1..=MAX_MODULES_LISTED) {
            aside(&format!("{number:>4}  {}", module.title()));
        }
    }
}

/// A remark on standard error. If even that cannot be written, there is nobody left to tell.
pub fn aside(remark: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(remark));
}
