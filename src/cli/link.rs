use std::io::{self, Write};

use super::finding::Finding;
use super::{Outcome, messages};
use crate::ide::{LinkRequest, link};
use crate::source::wording::grouped;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    finding: Finding,
    /// Where the page is served
    #[arg(long, value_name = "URL", default_value = link::PUBLIC_ADDRESS.unwrap_or("http://127.0.0.1:8080/"))]
    base: String,
    /// Leave out metadata and weights
    #[arg(long)]
    light: bool,
    /// Name this address, where a copy of the file is served, and do not carry the file
    #[arg(long, value_name = "URL", conflicts_with = "light")]
    url: Option<String>,
    /// Carry only the neighbourhood of the selected node, so that the link fits a chat
    #[arg(long, requires = "select", conflicts_with_all = ["light", "url", "since", "search"])]
    part: bool,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { finding, base, light, url, part } = arguments;
    let (mut workspace, file, request) = finding.open()?;
    if !workspace.has_graph() {
        return messages::conclude(&workspace, &file);
    }
    let fragment = workspace.link(LinkRequest { light: *light, url: url.clone(), is_part: *part, ..request });
    let advice = if *part { "" } else { "; try `--light`, `--part` or `--url`, or `graphloupe html`" };
    let link = link::join(base, &fragment.map_err(|reason| io::Error::other(reason + advice))?);
    writeln!(out, "{link}")?;
    out.flush()?;
    if let Some(warning) = link::length_warning(link.len()) {
        messages::aside(&format!("The link has {} characters. {warning}", grouped(link.len())));
    }
    messages::conclude(&workspace, &file)
}
