use std::io::Write;

use super::destination::Destination;
use super::files::{InputFile, chosen_graph};
use super::{Outcome, Verdict, messages};
use crate::graph::{NodeId, Output};
use crate::ide::{Action, Edited, InputSlot, Options, Refusal, Workspace};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    #[command(flatten)]
    change: Change,
    /// With --sort: put users before what they use
    #[arg(long, requires = "sort")]
    reverse: bool,
    /// With --extract: also take what lies up to this many edges upstream
    #[arg(long, requires = "extract", value_name = "EDGES")]
    depth: Option<usize>,
    /// The computation or function to change, if not the main graph
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
    #[command(flatten)]
    destination: Destination,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Change {
    /// Feed output PORT of SRC into input INDEX of DST. Both count from 0
    #[arg(long, num_args = 2, value_names = ["SRC:PORT", "DST:INDEX"], action = clap::ArgAction::Set)]
    update_edge: Vec<String>,
    /// Write the nodes in topological order
    #[arg(long)]
    sort: bool,
    /// Rename a node, wherever it is named
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], action = clap::ArgAction::Set)]
    rename: Vec<String>,
    /// Delete nodes that nothing else needs
    #[arg(long, num_args = 1.., value_name = "NODE")]
    delete: Vec<String>,
    /// Remove a node, and let its users read its input. Give the input's INDEX if several could take its place
    #[arg(long, value_name = "NODE[:INDEX]")]
    bypass: Option<String>,
    /// Write only these nodes and what they need, with new inputs for the cut edges
    #[arg(long, num_args = 1.., value_name = "NODE")]
    extract: Vec<String>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { file, destination, .. } = arguments;
    let mut workspace = file.open(&Options::default())?;
    if !workspace.has_graph() {
        return messages::conclude(&workspace, file);
    }
    workspace.open_graph(chosen_graph(workspace.model(), arguments.graph.as_deref())?);
    destination.check(&workspace, file)?;
    let result = if arguments.change.extract.is_empty() {
        perform(&mut workspace, arguments).map(|Edited { result, uncovered, .. }| (result, uncovered))
    } else {
        destination.output.must_spare(file, "the whole graph, which an extract would replace")?;
        extract(&mut workspace, arguments).map(|extract| (extract, Vec::new()))
    };
    let (result, uncovered) = match result {
        Ok(edited) => edited,
        Err(refusal) => return destination.refuse(&workspace, file, &refusal, out),
    };
    destination.save(&result)?;
    destination.report_uncovered(result.locate(&uncovered), out)?;
    Ok(Verdict::Fine)
}

fn perform(workspace: &mut Workspace, Arguments { change, reverse, graph, .. }: &Arguments) -> Result<Edited, Refusal> {
    let action = if let [source, target] = &change.update_edge[..] {
        let ((source, port), (target, index)) = (numbered(source), numbered(target));
        let source = Output { node: workspace.node_named(source)?, port };
        let slot = InputSlot { node: workspace.node_named(target)?, index: index as usize, is_control: false };
        Action::Rewire(slot, source)
    } else if let [old, new] = &change.rename[..] {
        Action::Rename(workspace.node_named(old)?, new.clone())
    } else if let Some(name) = &change.bypass {
        bypass(workspace, name)?
    } else if change.sort {
        Action::Sort { is_reversed: *reverse, is_whole_file: graph.is_none() }
    } else {
        Action::Delete(nodes_named(workspace, &change.delete)?)
    };
    workspace.edit(&[], &action)
}

fn extract(workspace: &mut Workspace, Arguments { change, depth, .. }: &Arguments) -> Result<Workspace, Refusal> {
    let nodes = nodes_named(workspace, &change.extract)?;
    workspace.extract(&[], &nodes, depth.unwrap_or(0))
}

/// A name that has a colon of its own is taken whole.
fn bypass(workspace: &mut Workspace, text: &str) -> Result<Action, Refusal> {
    if let Ok(node) = workspace.node_named(text) {
        return Ok(Action::Bypass(node, None));
    }
    let (name, index) = numbered(text);
    Ok(Action::Bypass(workspace.node_named(name)?, Some(index as usize)))
}

fn nodes_named(workspace: &mut Workspace, names: &[String]) -> Result<Vec<NodeId>, Refusal> {
    names.iter().map(|name| workspace.node_named(name)).collect()
}

/// `name:1`, or `name` for the first.
fn numbered(text: &str) -> (&str, u32) {
    text.rsplit_once(':').and_then(|(name, number)| Some((name, number.parse().ok()?))).unwrap_or((text, 0))
}
