//! Checks a GraphDef as TensorFlow's importer does, shapes apart, and builds its model.
//!
//! The importer looks inside a function only when the main graph calls it directly or through other calls. The same
//! faults in other functions are warnings.

mod attributes;
mod build;
mod calls;
mod checked;
mod devices;
mod edges;
mod inputs;
mod library;
mod nodes;
mod report;
mod returns;
mod signature;
#[cfg(test)]
mod tests;

use library::Library;
use nodes::NodeIndex;
pub use nodes::objection_to;
use report::GraphReport;
use rustc_hash::FxHashMap;
pub use signature::{ArgTensors, output_tensors, total};

use super::codes::UNSUPPORTED_VERSION;
use super::def::{FunctionDef, GraphDef};
use super::ops::{GRAPH_VERSION, RELEASE};
use crate::graph::{GraphId, Model, NodeId, Output, cycle_errors};
use crate::source::{Diagnostic, Suggester};
pub use checked::{Checked, CheckedGraph, CheckedNode};

/// A few bytes can declare billions of outputs. This many, with the edges that come from whole lists, fit in memory.
const MAX_TENSORS: usize = 8_000_000;

pub fn check<'a>(file: &'a GraphDef<'a>, diagnostics: &mut Vec<Diagnostic>) -> (Checked<'a>, Model) {
    diagnostics.extend(version_error(file));
    let library = Library::new(file, diagnostics);
    let (model, suggester, unknown_ops, labels) = Default::default();
    let mut shared = FileState { model, suggester, unknown_ops, labels, tensor_budget: MAX_TENSORS };
    let ids = (0..=file.functions.len() as u32).map(GraphId);
    let graphs = ids.map(|id| Checker::new(id, &library, &mut shared, diagnostics).run()).collect();
    (Checked { file, graphs }, shared.model)
}

/// State shared by the checks of all the graphs in a file.
struct FileState<'a> {
    model: Model,
    suggester: Suggester,
    /// The diagnostic that reports each unknown op.
    unknown_ops: FxHashMap<&'a str, usize>,
    labels: build::LabelCache<'a>,
    tensor_budget: usize,
}

/// The checks of one graph. Each file of this module adds one of their stages.
struct Checker<'a, 'c> {
    file: &'a GraphDef<'a>,
    library: &'c Library<'a>,
    function: Option<&'a FunctionDef<'a>>,
    shared: &'c mut FileState<'a>,
    report: GraphReport<'a, 'c>,
    index: NodeIndex<'a>,
    nodes: Vec<CheckedNode<'a>>,
    outputs: Vec<OutputCount>,
}

/// How many outputs a node has.
#[derive(Clone, Copy)]
struct OutputCount {
    count: usize,
    /// The signature does not fix the count, so it grows to the highest port that is used.
    is_open: bool,
    /// Its attributes are at fault, so the dtypes that they give it prove nothing about its neighbours.
    is_doubtful: bool,
}

impl<'a, 'c> Checker<'a, 'c> {
    fn new(
        id: GraphId,
        library: &'c Library<'a>,
        shared: &'c mut FileState<'a>,
        found: &'c mut Vec<Diagnostic>,
    ) -> Self {
        let (file, function, defs) = (library.file, library.function(id), library.nodes(id));
        let nodes = defs.iter().map(|def| CheckedNode { def, op: None, outputs: 0..0, is_faulty: false }).collect();
        let (report, index) = (GraphReport::new(id, library, found), NodeIndex::new(defs));
        Self { file, library, function, shared, report, index, nodes, outputs: Vec::with_capacity(defs.len()) }
    }

    fn run(mut self) -> CheckedGraph<'a> {
        self.ids().for_each(|node| self.check_definition(node));
        let inputs = self.resolve_inputs();
        let returned = self.resolve_returns();
        let (mut graph, dtypes) = self.build(&inputs);
        self.check_edges(&inputs, &dtypes);
        let returns = self.check_returns(returned, &dtypes);
        graph.results = returns::distinct_nodes(&returns);
        graph.returns = returns.iter().map(|it| it.map(|(node, port)| Output { node, port })).collect();
        for error in cycle_errors(&graph, &self.shared.model.names) {
            self.report.graph_error(error);
        }
        self.shared.model.graphs.push(graph);
        for (node, is_faulty) in self.nodes.iter_mut().zip(self.report.faulty) {
            node.is_faulty = is_faulty;
        }
        CheckedGraph { function: self.function, nodes: self.nodes, dtypes, returns }
    }

    fn ids(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    fn is_argument(&self, node: NodeId) -> bool {
        self.function.is_some_and(|function| node.index() < function.argument_count())
    }

    /// Takes `count` from the budget, if it has that many.
    fn affords(&mut self, count: usize) -> bool {
        let left = self.shared.tensor_budget.checked_sub(count);
        left.inspect(|&left| self.shared.tensor_budget = left).is_some()
    }
}

fn version_error(file: &GraphDef) -> Option<Diagnostic> {
    let too_new = file.min_consumer.filter(|&(version, _)| version > GRAPH_VERSION);
    let barred = file.bad_consumers.iter().copied().find(|&(version, _)| version == GRAPH_VERSION);
    let (_, span) = too_new.or(barred)?;
    let message = format!("this graph must not be read by {RELEASE}, whose version of the format is {GRAPH_VERSION}");
    Some(Diagnostic::error(UNSUPPORTED_VERSION, message).primary(span, ""))
}
