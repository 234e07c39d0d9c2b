use std::io::{self, Write};

use serde_json::json;

use super::check::as_json;
use super::destination::Destination;
use super::files::InputFile;
use super::messages::Reporter;
use super::{Outcome, Verdict, json};
use crate::ide::{GradientRequest, Gradients, Options};
use crate::source::wording::printable;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    /// An output to differentiate, as `node` or `node:port`. All elements of all of them are summed
    #[arg(long = "y", value_name = "TENSOR", required = true, num_args = 1..)]
    ys: Vec<String>,
    /// A tensor or a variable to differentiate by
    #[arg(long = "x", value_name = "TENSOR", required = true, num_args = 1..)]
    xs: Vec<String>,
    /// The scope of the new nodes. By default the first that is free of `gradients`, `gradients_1` and so on
    #[arg(long)]
    prefix: Option<String>,
    #[command(flatten)]
    destination: Destination,
}

pub fn run(Arguments { file, ys, xs, prefix, destination }: &Arguments, out: &mut impl Write) -> Outcome {
    let mut workspace = file.open(&Options::default())?;
    destination.check(&workspace, file)?;
    let request = GradientRequest { ys: ys.clone(), xs: xs.clone(), prefix: prefix.clone().unwrap_or_default() };
    let (edited, Gradients { scope, tensors, warnings }) = match workspace.add_gradients(&request) {
        Ok(added) => added,
        Err(refusal) => return destination.refuse(&workspace, file, &refusal, out),
    };
    destination.save(&edited.result)?;
    let warnings = workspace.locate(&warnings);
    if destination.json {
        let warnings: Vec<_> = warnings.into_iter().map(as_json).collect();
        json::write_line(out, &json!({"scope": scope, "gradients": tensors, "diagnostics": warnings}))?;
    } else {
        let reporter = Reporter::new(file, io::stderr());
        warnings.into_iter().try_for_each(|warning| reporter.write(&mut io::stderr(), warning))?;
        let names: &mut dyn Write = if destination.output.is_stdout() { &mut io::stderr() } else { out };
        for (x, tensor) in xs.iter().zip(&tensors) {
            writeln!(names, "{}\t{}", printable(x), printable(tensor))?;
        }
    }
    Ok(Verdict::Fine)
}
