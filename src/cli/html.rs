use std::io;

use super::finding::Finding;
use super::output_file::OutputFile;
use super::site::StaticSite;
use super::{Outcome, messages};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    finding: Finding,
    /// The file to write, or `-` for standard output
    #[arg(short, long, value_name = "OUT")]
    output: OutputFile,
}

pub fn run(Arguments { finding, output }: &Arguments) -> Outcome {
    let (mut workspace, file, request) = finding.open()?;
    if workspace.has_graph() {
        output.must_spare(&file, "the graph itself, which would be lost")?;
        let ending = workspace.one_file_ending(request).map_err(io::Error::other)?;
        output.write(&[&StaticSite::one_file()?, ending.as_bytes()].concat())?;
    }
    messages::conclude(&workspace, &file)
}
