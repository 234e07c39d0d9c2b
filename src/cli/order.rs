use std::io::Write;

use super::files::{InputFile, chosen_graph};
use super::{Outcome, messages};
use crate::ide::Options;
use crate::source::wording::{counted, printable};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    /// Print the last node first
    #[arg(long)]
    reverse: bool,
    /// A computation or function, in place of the main graph
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let workspace = arguments.file.open(&Options::default())?;
    let model = workspace.model();
    if workspace.has_graph() {
        let id = chosen_graph(model, arguments.graph.as_deref())?;
        let (graph, order) = (&model[id], workspace.topological_order(id));
        let mut nodes = order.ordered().to_vec();
        if arguments.reverse {
            nodes.reverse();
        }
        for node in nodes {
            writeln!(out, "{}", printable(&model.names[graph[node].name]))?;
        }
        out.flush()?;
        if !order.blocked().is_empty() {
            messages::aside(&format!("left out {} on or after a cycle", counted(order.blocked().len(), "node")));
        }
    }
    messages::conclude(&workspace, &arguments.file)
}
