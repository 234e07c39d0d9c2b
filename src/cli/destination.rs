//! Where the result of a change goes.

use std::io::{self, Write};

use serde_json::json;

use super::check::as_json;
use super::files::InputFile;
use super::messages::{self, Reporter};
use super::output_file::OutputFile;
use super::{Outcome, Verdict, json};
use crate::ide::{Located, Refusal, Workspace};
use crate::source::wording::counted;

/// Of the faults that a repair uncovers, this many are drawn.
const MAX_DRAWN: usize = 5;

#[derive(clap::Args)]
pub struct Destination {
    /// The file to write, in the format of FILE, or `-` for standard output. It is gzipped if its name ends in `.gz`
    #[arg(short, long, value_name = "OUT")]
    pub output: OutputFile,
    /// Print the answer, or the reasons for a refusal, as JSON
    #[arg(long)]
    pub json: bool,
}

impl Destination {
    /// A file may be changed in place, unless it holds more than would be written back.
    pub fn check(&self, original: &Workspace, file: &InputFile) -> io::Result<()> {
        if self.json && self.output.is_stdout() {
            return Err(io::Error::other("`--json` and `-o -` cannot share standard output"));
        }
        if !original.contents().modules.is_empty() {
            self.output.must_spare(file, "more than this graph, and the rest would be lost")?;
        }
        Ok(())
    }

    pub fn save(&self, workspace: &Workspace) -> io::Result<()> {
        let name = self.output.to_string();
        self.output.write(&workspace.save_as(&name).map_err(io::Error::other)?)?;
        if workspace.format().needs_export_for(&name) {
            messages::aside(&format!("warning: {name} keeps the format of the input; `graphloupe convert` changes it"));
        }
        workspace.export_losses(None).iter().for_each(|loss| messages::aside(&format!("warning: {loss}")));
        Ok(())
    }

    pub fn refuse(&self, original: &Workspace, file: &InputFile, refusal: &Refusal, out: &mut impl Write) -> Outcome {
        let reasons = original.reasons(refusal);
        if self.json {
            write_json(reasons, out)?;
        } else {
            let reporter = Reporter::new(file, io::stderr());
            reasons.into_iter().try_for_each(|reason| reporter.write(&mut io::stderr(), reason))?;
            messages::aside("the edit is refused, and nothing was written");
        }
        Ok(Verdict::HasErrors)
    }

    /// The faults point into the file that was written.
    pub fn report_uncovered(&self, faults: Vec<Located>, out: &mut impl Write) -> io::Result<()> {
        if self.json {
            return write_json(faults, out);
        }
        let reporter = Reporter::of_path(self.output.to_string(), io::stderr());
        faults.iter().take(MAX_DRAWN).try_for_each(|&fault| reporter.write(&mut io::stderr(), fault))?;
        if !faults.is_empty() {
            let count = counted(faults.len(), "fault");
            messages::aside(&format!("the edit is written, and it uncovered {count} that an earlier one had hidden"));
        }
        Ok(())
    }
}

fn write_json(diagnostics: Vec<Located>, out: &mut impl Write) -> io::Result<()> {
    json::write_line(out, &json!({"diagnostics": diagnostics.into_iter().map(as_json).collect::<Vec<_>>()}))
}
