use std::io::{self, Write};

use super::files::InputFile;
use super::side_files::SideFiles;
use super::{Outcome, messages};
use crate::ide::{LinkRequest, Options, link};
use crate::source::wording::grouped;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: InputFile,
    #[command(flatten)]
    side_files: SideFiles,
    /// Where the page is served
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
    base: String,
    /// Leave out metadata and weights
    #[arg(long)]
    light: bool,
    /// Name this address, where a copy of the file is served, and do not carry the file
    #[arg(long, value_name = "URL", conflicts_with = "light")]
    url: Option<String>,
    /// Open with instruction names that must be unique across the HLO module
    #[arg(long)]
    strict_names: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { file, side_files, base, light, url, strict_names } = arguments;
    let options = Options { strict_names: *strict_names, ..Options::default() };
    let (mut workspace, ref file) = side_files.open(file, &options)?;
    if !workspace.has_graph() {
        return messages::conclude(&workspace, file);
    }
    let request = LinkRequest { name: file.short_name(), baseline: None, light: *light, url: url.clone() };
    let fragment = workspace.link(request).ok_or_else(|| {
        let longest = grouped(link::MAX_LENGTH);
        io::Error::other(format!("browsers open no link over {longest} characters; try `--light` or `--url`"))
    })?;
    let link = link::join(base, &fragment);
    writeln!(out, "{link}")?;
    out.flush()?;
    if let Some(warning) = link::length_warning(link.len()) {
        messages::aside(&format!("The link has {} characters. {warning}", grouped(link.len())));
    }
    messages::conclude(&workspace, file)
}
