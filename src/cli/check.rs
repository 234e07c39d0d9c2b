use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::files::InputFile;
use super::messages::Reporter;
use super::{Outcome, Verdict};
use crate::ide::{CheckedFile, Located, Options};
use crate::source::wording::{counted, printable};
use crate::source::{Label, Severity, TextEdit};

/// Diagnostics that are drawn. Nobody reads more in a terminal.
const MAX_DRAWN: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    /// Print the diagnostics as JSON
    #[arg(long)]
    json: bool,
    /// Demand that instruction names are unique across an HLO module, as older XLA did
    #[arg(long)]
    strict_names: bool,
}

#[derive(Serialize)]
struct JsonReport<'a> {
    #[serde(serialize_with = "one_at_a_time")]
    diagnostics: Vec<Located<'a>>,
    #[serde(flatten)]
    rest: Value,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let file = &arguments.file;
    let checked = file.check(&Options { strict_names: arguments.strict_names, ..Options::default() })?;
    if arguments.json {
        let mut rest = json!({"format": checked.format.id});
        if !checked.contents.modules.is_empty() {
            rest["modules"] = json!(checked.contents.modules);
            rest["module"] = json!(checked.contents.chosen + 1);
        }
        let report = JsonReport { diagnostics: checked.located(), rest };
        super::json::write_line(out, &report)?;
    } else {
        write_for_people(&checked, file, out)?;
    }
    Ok(if checked.has_errors() { Verdict::HasErrors } else { Verdict::Fine })
}

fn write_for_people(checked: &CheckedFile, file: &InputFile, out: &mut impl Write) -> io::Result<()> {
    let (reporter, diagnostics) = (Reporter::new(file, io::stdout()), checked.located());
    let (mut noted, mut drawn, mut left_out) = (Vec::new(), 0, 0);
    for &located @ Located { diagnostic, .. } in &diagnostics {
        let is_note = diagnostic.severity == Severity::Note;
        if is_note && noted.contains(&diagnostic.code) || drawn == MAX_DRAWN {
            left_out += 1;
            continue;
        }
        noted.extend(is_note.then_some(diagnostic.code));
        drawn += 1;
        reporter.write(out, located)?;
    }
    if left_out > 0 && drawn == MAX_DRAWN {
        writeln!(out, "and {} after these {MAX_DRAWN}; `--json` lists them\n", counted(left_out, "more diagnostic"))?;
    } else if left_out > 0 {
        writeln!(out, "and {} of the same kind; `--json` lists them\n", counted(left_out, "more note"))?;
    }
    let count = |severity: Severity| {
        counted(diagnostics.iter().filter(|it| it.diagnostic.severity == severity).count(), severity.name())
    };
    let scope = match checked.contents.modules.len() {
        count @ 2.. if file.module.is_none() => format!(" in {}", counted(count, "module")),
        _ => String::new(),
    };
    writeln!(out, "{}: {}, {}{scope}", printable(&file.name()), count(Severity::Error), count(Severity::Warning))
}

/// A diagnostic takes over ten times as much memory as a [`Value`] as it does as text.
fn one_at_a_time<S: Serializer>(diagnostics: &[Located], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(diagnostics.iter().copied().map(as_json))
}

pub fn as_json(Located { source, diagnostic }: Located) -> Value {
    let label = |label: &Label| {
        let (start, end) = (source.position(label.span.start), source.position(label.span.end));
        json!({
            "line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column,
            "primary": label.primary, "message": label.message,
        })
    };
    let edit = |edit: &TextEdit| {
        let (start, end) = (source.position(edit.span.start), source.position(edit.span.end));
        json!({
            "line": start.line, "column": start.column, "end_line": end.line, "end_column": end.column,
            "text": edit.text,
        })
    };
    json!({
        "severity": diagnostic.severity,
        "code": diagnostic.code,
        "message": diagnostic.message,
        "nodes": diagnostic.nodes,
        "labels": diagnostic.labels.iter().map(label).collect::<Value>(),
        "hint": diagnostic.hint,
        "fix": diagnostic.fix.as_ref().map(|fix| {
            json!({"title": fix.title, "edits": fix.edits.iter().map(edit).collect::<Value>()})
        }),
    })
}
