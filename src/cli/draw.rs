use std::io;

use super::files::{InputFile, chosen_graph};
use super::output_file::OutputFile;
use super::{Outcome, messages};
use crate::ide::{DrawOptions, NodeSize, Options};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
    /// A picture (.svg), or the positions of its boxes and edges (.json). `-` prints SVG
    #[arg(short, long, value_name = "OUT")]
    output: OutputFile,
    /// A computation or function, in place of the main graph
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
    /// Draw every node and edge: no groups, nothing inlined or set aside
    #[arg(long)]
    flat: bool,
    /// Give every node this size, such as 120x36
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    node_size: Option<NodeSize>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let as_json = match arguments.output.extension_or("svg").as_str() {
        "json" => true,
        "svg" => false,
        _ => return Err(io::Error::other(format!("{} must end in .svg or .json", arguments.output))),
    };
    arguments.output.must_spare(&arguments.file, "the graph, which a drawing would replace")?;
    let workspace = arguments.file.open(&Options::default())?;
    if workspace.has_graph() {
        let graph = chosen_graph(workspace.model(), arguments.graph.as_deref())?;
        let options = DrawOptions { graph, is_flat: arguments.flat, node_size: arguments.node_size };
        let contents = if as_json { workspace.layout_json(options)? } else { workspace.svg(options).into() };
        arguments.output.write(&contents)?;
    }
    messages::conclude(&workspace, &arguments.file)
}

fn parse_size(text: &str) -> Result<NodeSize, &'static str> {
    let length = |text: &str| text.parse().ok().filter(|length| (1.0..=10_000.0).contains(length));
    let size = text.split_once('x').and_then(|(w, h)| Some(NodeSize { width: length(w)?, height: length(h)? }));
    size.ok_or("expected a width and a height from 1 to 10000, such as 120x36")
}
