use std::io::Write;

use serde::Serialize;

use super::files::InputFile;
use super::{Outcome, json, messages};
use crate::graph::{Dim, Graph, Input, InputKind, Model, NodeId, Type, TypeId};
use crate::ide::Options;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub file: InputFile,
}

#[derive(Serialize)]
struct PrintedNode<'a> {
    name: &'a str,
    op: &'a str,
    inputs: Vec<String>,
    control_inputs: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    captured_inputs: Vec<String>,
    outputs: Vec<PrintedType<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum PrintedType<'a> {
    Tensor {
        dtype: Option<&'a str>,
        shape: Option<Vec<i128>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        bounds: Option<Vec<Option<u64>>>,
    },
    Tuple {
        dtype: &'static str,
        elements: Vec<PrintedType<'a>>,
    },
}

/// Writes one node a line, so that the output suits `grep` and `diff` as well as a JSON parser.
pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let workspace = arguments.file.open(&Options::default())?;
    let model = workspace.model();
    let separator = |index: usize| if index == 0 { "\n" } else { ",\n" };
    write!(out, r#"{{"graphs": ["#)?;
    for (index, graph) in model.graphs.iter().enumerate() {
        write!(out, r#"{}  {{"name": "#, separator(index))?;
        json::write(out, &&model.names[graph.name])?;
        write!(out, r#", "nodes": ["#)?;
        for node in graph.ids() {
            write!(out, "{}    ", separator(node.index()))?;
            json::write(out, &printed_node(model, graph, node))?;
        }
        write!(out, "\n  ]}}")?;
    }
    writeln!(out, "\n]}}")?;
    messages::conclude(&workspace, &arguments.file)
}

fn printed_node<'a>(model: &'a Model, graph: &Graph, node: NodeId) -> PrintedNode<'a> {
    let (control, data): (Vec<&Input>, Vec<&Input>) =
        graph.inputs(node).iter().partition(|input| input.kind == InputKind::Control);
    let (captured, data): (Vec<&Input>, Vec<&Input>) =
        data.into_iter().partition(|input| input.kind == InputKind::Captured);
    let tensor = |input: &Input| match input.port {
        0 => model.producer_name(graph, input).to_owned(),
        port => format!("{}:{port}", model.producer_name(graph, input)),
    };
    PrintedNode {
        name: &model.names[graph[node].name],
        op: &model.names[graph[node].op],
        inputs: data.into_iter().map(tensor).collect(),
        control_inputs: control.into_iter().map(|input| model.producer_name(graph, input)).collect(),
        captured_inputs: captured.into_iter().map(tensor).collect(),
        outputs: graph.outputs(node, &graph.typing).iter().map(|&ty| printed_type(model, ty)).collect(),
    }
}

fn printed_type(model: &Model, ty: TypeId) -> PrintedType<'_> {
    match &model.types[ty] {
        Type::Tuple(elements) => {
            PrintedType::Tuple { dtype: "tuple", elements: elements.iter().map(|&e| printed_type(model, e)).collect() }
        }
        Type::Tensor { dtype, dims } => {
            let size = |dim: &Dim| if let Dim::Known(size) = *dim { size.into() } else { -1 };
            let bound = |dim: &Dim| if let Dim::Bounded(bound) = *dim { Some(bound) } else { None };
            let bounded = dims.as_ref().filter(|dims| dims.iter().any(|dim| bound(dim).is_some()));
            PrintedType::Tensor {
                dtype: Some(&model.names[dtype.spelling]).filter(|dtype| !dtype.is_empty()),
                shape: dims.as_ref().map(|dims| dims.iter().map(size).collect()),
                bounds: bounded.map(|dims| dims.iter().map(bound).collect()),
            }
        }
    }
}
