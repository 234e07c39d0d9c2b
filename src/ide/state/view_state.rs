//! Where the user is in a document. It is written in names, so that it outlives edits and can be stored in links and in
//! the browser's history. A [`CallPath`] says the same in the ids of one model.

use serde::{Deserialize, Serialize};

use crate::analysis::query::Colouring;
use crate::drawing::view::{CallNames, Folding};
use crate::graph::{CallFrame, CallPath, CallSite, GraphId, Model, NodeId, NodePath};

/// Stored as JSON: fields may be added, but never renamed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ViewState {
    /// The graph from which `entered` starts, if not the main one.
    pub root: Option<String>,
    pub entered: Vec<NamedCall>,
    pub selection: Option<NamedPath>,
    pub folding: Folding,
    #[serde(rename = "lens")]
    pub display: DisplayOptions,
}

/// What the user looks for, in whichever graph is open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DisplayOptions {
    pub query: String,
    pub colouring: Option<Colouring>,
    /// Whether the source pane folds `metadata` and `backend_config` away.
    pub hides_metadata: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NamedCall {
    pub node: NodeName,
    pub call: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedPath {
    pub calls: Vec<NamedCall>,
    pub node: NodeName,
}

/// A name, and how many earlier nodes have it too, as they do in broken graphs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NodeName(pub String, pub usize);

impl ViewState {
    pub fn of(model: &Model, call_path: &CallPath, selection: Option<&NodePath>, folding: Folding) -> Self {
        let root = CallFrame::root(model, call_path.root);
        let named_path = |path: &NodePath| {
            let open = call_path.frame(model);
            Some(NamedPath { calls: open.name_calls(&path.calls), node: open.follow(&path.calls)?.name_of(path.node)? })
        };
        Self {
            root: (call_path.root != GraphId::MAIN).then(|| root.name().to_owned()),
            entered: root.name_calls(&call_path.entered),
            selection: selection.and_then(named_path),
            folding,
            display: DisplayOptions::default(),
        }
    }

    /// With a node of any graph selected.
    pub fn at(graph: String, node: String) -> Self {
        let selection = NamedPath { calls: Vec::new(), node: NodeName(node, 0) };
        Self { root: Some(graph), selection: Some(selection), ..Self::default() }
    }

    /// Finds the ids, and stops at the first name that no longer exists. `model` must have a graph.
    pub fn resolve(&self, model: &Model) -> (CallPath, Option<NodePath>) {
        let root = self.root.as_ref().and_then(|name| model.graph_named(name)).unwrap_or(GraphId::MAIN);
        let (entered, open) = CallFrame::root(model, root).find_calls(&self.entered);
        let selection = self.selection.as_ref().filter(|_| entered.len() == self.entered.len()).and_then(|path| {
            let (calls, inner) = open.find_calls(&path.calls);
            (calls.len() == path.calls.len()).then_some(NodePath { calls, node: inner.find(&path.node)? })
        });
        (CallPath { root, entered }, selection)
    }
}

impl NamedPath {
    /// Of nodes that have no namesakes.
    pub fn of_names(calls: CallNames, node: String) -> Self {
        let calls = calls.into_iter().map(|(node, call)| NamedCall { node: NodeName(node, 0), call }).collect();
        Self { calls, node: NodeName(node, 0) }
    }
}

impl CallFrame<'_> {
    fn name_of(self, node: NodeId) -> Option<NodeName> {
        let (wanted, earlier) = self.graph().nodes().get(..=node.index())?.split_last()?;
        let namesakes = earlier.iter().filter(|other| other.name == wanted.name).count();
        Some(NodeName(self.node_name(node).to_owned(), namesakes))
    }

    fn find(self, NodeName(name, namesakes): &NodeName) -> Option<NodeId> {
        let (graph, name) = (self.graph(), self.model.names.find(name)?);
        graph.ids().filter(|&node| graph[node].name == name).nth(*namesakes)
    }

    fn name_calls(self, calls: &[CallSite]) -> Vec<NamedCall> {
        let named = |(frame, call_path): (Self, &CallSite)| {
            Some(NamedCall { node: frame.name_of(call_path.node)?, call: call_path.call })
        };
        self.trail(calls).zip(calls).map_while(named).collect()
    }

    fn find_calls(mut self, calls: &[NamedCall]) -> (Vec<CallSite>, Self) {
        let step = |named: &NamedCall| {
            let call_path = CallSite { node: self.find(&named.node)?, call: named.call };
            self = self.enter(call_path)?;
            Some(call_path)
        };
        (calls.iter().map_while(step).collect(), self)
    }
}
