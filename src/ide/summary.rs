//! What the inspector shows when nothing is selected, and the list of a file's graphs.

use std::cell::LazyCell;

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::rows::{InspectorRow, RowTarget, Truncated};
use super::state::in_document;
use crate::formats::{Attribute, Document};
use crate::graph::{CallFrame, Caller, GraphId, Model, NodeId, NodePath, OpKind, Output, Users, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphSummary {
    pub name: String,
    pub nodes: usize,
    pub edges: usize,
    pub is_scheduled: bool,
    pub inputs: Truncated<InspectorRow>,
    pub results: Truncated<InspectorRow>,
    /// Of the whole file.
    pub facts: Vec<Attribute>,
    pub entries: Truncated<InspectorRow>,
}

/// A graph that can be opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GraphRow {
    pub id: GraphId,
    pub name: String,
    pub nodes: usize,
}

impl GraphSummary {
    /// `callers` lead to `open`.
    fn new(document: &Document, open: CallFrame, callers: &[Caller], rows: usize) -> Self {
        let (model, graph) = (open.model, open.graph());
        let users = LazyCell::new(|| Users::new(graph));
        let listed = |node: NodeId| {
            let (at, output, flow) = (open.typed(node).at, Output { node, port: 0 }, model.value_flow());
            let ty = flow.value_type(open, node, || &users);
            let target = RowTarget::Neighbour(NodePath { calls: Vec::new(), node });
            let row = InspectorRow::of_node(model, at, "", model.describe(ty, 60), target);
            let is_passed_in =
                !callers.is_empty() && graph[node].kind == OpKind::Input && graph[node].label().is_none();
            match is_passed_in.then(|| flow.label(Value::new(callers.to_vec(), open.id, output))).flatten() {
                Some(label) => InspectorRow { name: model.names[label].into(), tooltip: row.name, ..row },
                None => row,
            }
        };
        let entry =
            |index: usize| InspectorRow::new(&model.entries[index].name, String::new(), RowTarget::Entry(index));
        Self {
            name: open.name().to_owned(),
            nodes: graph.nodes().len(),
            edges: graph.edge_count(),
            is_scheduled: graph.is_scheduled,
            inputs: Truncated::first(rows, graph.ids().filter(|&node| graph[node].kind == OpKind::Input), listed),
            results: Truncated::first(rows, graph.results.iter().copied(), listed),
            facts: document.facts(),
            entries: Truncated::first(rows, 0..model.entries.len(), entry),
        }
    }
}

impl GraphRow {
    fn new(model: &Model, id: GraphId) -> Self {
        Self { id, name: model.names[model[id].name].to_owned(), nodes: model[id].nodes().len() }
    }
}

impl Workspace {
    /// Of the open graph, with so many rows in each list.
    pub(super) fn summary(&self, rows: usize) -> Option<GraphSummary> {
        let (open, _) = self.location()?;
        let callers = self.open_path().map(|path| path.callers(self.model())).unwrap_or_default();
        Some(GraphSummary::new(&self.document, in_document(&self.document, open).unwrap_or(open), &callers, rows))
    }

    /// The graphs whose names hold this text, ignoring case.
    pub fn find_graphs(&self, part: &str, rows: usize) -> Truncated<GraphRow> {
        let (model, wanted) = (self.model(), part.to_lowercase());
        let found: Vec<GraphId> =
            model.graph_ids().filter(|&id| model.names[model[id].name].to_lowercase().contains(&wanted)).collect();
        Truncated::first(rows, found.into_iter(), |id| GraphRow::new(model, id))
    }
}
