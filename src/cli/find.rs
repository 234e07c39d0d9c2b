use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::files::InputFile;
use super::{Outcome, messages};
use crate::ide::{Options, QualifiedName, Query, QueryError};
use crate::source::wording::printable;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    /// Part of a name, a /regex/, filters such as 'op:dot shape:[*,512] bytes:>1MB', or a chain such as
    /// 'op:transpose > op:dot'
    #[arg(allow_hyphen_values = true)]
    query: String,
}

pub fn parse(query: &str) -> io::Result<Option<Query>> {
    Query::parse(query).map_err(|error| explain(query, error))
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let query = parse(&arguments.query)?.ok_or_else(|| io::Error::other("the query is empty; `*` finds every node"))?;
    let file = &arguments.file;
    let workspace = file.open(&Options::default())?;
    let matches = workspace.find(&query);
    for QualifiedName { graph, node } in matches.nodes.iter().map(|&at| QualifiedName::of(workspace.model(), at)) {
        writeln!(out, "{}\t{}", printable(&graph), printable(&node))?;
    }
    out.flush()?;
    matches.hint.filter(|_| workspace.has_graph()).inspect(|hint| messages::aside(hint));
    messages::conclude(&workspace, file)
}

/// Shows the query with carets under the mistake, and gives the error that follows it.
fn explain(query: &str, QueryError { range, message, hint }: QueryError) -> io::Error {
    let [before, word] = [&query[..range.start], &query[range]].map(|part| printable(part).width());
    messages::aside(&format!("  {query}"));
    messages::aside(&format!("  {}{} {hint}", " ".repeat(before), "^".repeat(word)));
    io::Error::other(message)
}
