//! The parts that the page's lists are made of.

use serde::{Deserialize, Serialize};

use crate::analysis::query::quoted;
use crate::graph::{CallSite, Model, NodePath, NodeRef, StackFrame};

/// How long a list is until more of it is asked for. A hub can have 100,000 users.
pub const MAX_LISTED: usize = 200;
/// In characters, for a type in a remark.
pub const TYPE_ROOM: usize = 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QualifiedName {
    pub graph: String,
    pub node: String,
}

/// The start of a list, and its whole length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Truncated<T> {
    pub shown: Vec<T>,
    pub total: usize,
}

/// A line of the inspector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InspectorRow {
    pub name: String,
    pub remark: String,
    pub tooltip: String,
    pub target: RowTarget,
    /// The length of its bar, in percent.
    pub share: u8,
}

/// Where a row leads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowTarget {
    Nowhere,
    /// To a name that no node has.
    Missing,
    Neighbour(NodePath),
    Node(NodeRef),
    Callee(Vec<CallSite>),
    Entry(usize),
    Query(String),
}

impl<T> Truncated<T> {
    pub fn new<I>(items: impl Iterator<Item = I> + Clone, describe: impl FnMut(I) -> T) -> Self {
        Self::first(MAX_LISTED, items, describe)
    }

    pub fn first<I>(rows: usize, items: impl Iterator<Item = I> + Clone, describe: impl FnMut(I) -> T) -> Self {
        Self { total: items.clone().count(), shown: items.take(rows).map(describe).collect() }
    }

    pub fn left_out(&self) -> usize {
        self.total - self.shown.len()
    }
}

impl<T> Default for Truncated<T> {
    fn default() -> Self {
        Self { shown: Vec::new(), total: 0 }
    }
}

impl InspectorRow {
    pub fn new(name: &str, remark: String, target: RowTarget) -> Self {
        Self { name: name.into(), remark, tooltip: String::new(), target, share: 0 }
    }

    /// A node goes by the name that the user gave its value, if there is one. `part` follows that.
    pub fn of_node(model: &Model, at: NodeRef, part: &str, remark: String, target: RowTarget) -> Self {
        let node = model.node(at);
        let tooltip = node.label().map(|_| model.names[node.name].into()).unwrap_or_default();
        Self {
            tooltip,
            ..Self::new(&format!("{}{part}", &model.names[node.label().unwrap_or(node.name)]), remark, target)
        }
    }

    pub fn out_of(self, amount: u64, most: u64) -> Self {
        Self { share: (100.0 * amount as f64 / most as f64) as u8, ..self }
    }

    /// A Python line, which leads to a search for the nodes that it made.
    pub fn of_frame(frame: &StackFrame) -> Self {
        let query = RowTarget::Query(format!("source:{}", quoted(&frame.place())));
        Self { tooltip: frame.place(), ..Self::new(&frame.short_place(), frame.function.clone(), query) }
    }
}

impl QualifiedName {
    pub fn of(model: &Model, NodeRef { graph, node }: NodeRef) -> Self {
        Self { graph: model.names[model[graph].name].into(), node: model.names[model[graph][node].name].into() }
    }

    pub(super) fn find(&self, model: &Model) -> Option<NodeRef> {
        let graph = model.graph_named(&self.graph)?;
        Some(NodeRef { graph, node: model.node_named(graph, &self.node)? })
    }
}
