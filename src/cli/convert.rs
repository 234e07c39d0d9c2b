use std::io;

use super::files::InputFile;
use super::output_file::OutputFile;
use super::{Outcome, Verdict, messages};
use crate::ide::{Options, export_extensions};
use crate::source::wording::alternatives;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    /// The file to write, ending in `.json`, `.pbtxt` or `.pb`. `-` prints JSON
    #[arg(short, long, value_name = "OUT")]
    output: OutputFile,
}

/// A graph with errors is converted too, unless part of it cannot be read.
pub fn run(Arguments { file, output }: &Arguments) -> Outcome {
    let known = export_extensions();
    let extension = &output.extension_or("json");
    if !known.iter().any(|known| known == extension) {
        let endings: Vec<_> = known.iter().map(|extension| format!(".{extension}")).collect();
        return Err(io::Error::other(format!("{output} must end in {}", alternatives(&endings))));
    }
    let workspace = file.open(&Options::default())?;
    match workspace.export(Some(extension)) {
        Ok(bytes) => {
            let losses = workspace.export_losses(Some(extension));
            losses.iter().for_each(|loss| messages::aside(&format!("warning: {loss}")));
            if !losses.is_empty() || !workspace.contents().modules.is_empty() {
                output.must_spare(file, "more than the conversion keeps")?;
            }
            output.write(&bytes)?;
            messages::conclude(&workspace, file)
        }
        Err(reason) if workspace.has_errors() => {
            messages::conclude(&workspace, file)?;
            messages::aside(&format!("nothing was written: {reason}"));
            Ok(Verdict::HasErrors)
        }
        Err(reason) => Err(io::Error::other(reason)),
    }
}
