//! What the inspector shows of the selected node.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::provenance::Provenance;
use super::rows::{InspectorRow, MAX_LISTED, QualifiedName, RowTarget, Truncated};
use super::state::{ChangeKind, in_document};
use crate::analysis::query::tally;
use crate::formats::{Attribute, Document};
use crate::graph::{
    CallFrame, CallSite, Graph, GraphIndex, Input, InputKind, Model, NodeId, NodePath, NodeRef, OpKind,
};
use crate::source::wording::{byte_size, counted, grouped, in_units};
use crate::source::{CompactSort, Diagnostic, Severity};

const MAX_OPS_NAMED: usize = 8;
const TYPE_ROOM: usize = 240;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeDetails {
    pub path: NodePath,
    pub name: QualifiedName,
    pub op: String,
    /// The node's number in the order, unless a cycle blocks it, and how many nodes its graph has.
    pub step: (Option<u32>, usize),
    /// Whether only the earlier file of a comparison has it.
    pub is_removed: bool,
    pub change: Option<(ChangeKind, Vec<String>)>,
    /// Its name in the earlier file, if that was another.
    pub former_name: Option<String>,
    /// Where a removed node lives on: in a fusion, or in another graph.
    pub successor: Option<NodeRef>,
    pub faults: Vec<(Severity, String)>,
    pub provenance: Provenance,
    pub outputs: Truncated<InspectorRow>,
    pub inputs: Truncated<InspectorRow>,
    pub users: Truncated<InspectorRow>,
    pub callees: Truncated<InspectorRow>,
    /// Each a title with its sentences.
    pub explanations: Vec<(String, Vec<String>)>,
    /// The user's own frames first, and of each kind the innermost.
    pub stack: Truncated<InspectorRow>,
    pub attributes: Vec<Attribute>,
    pub accepts_shape_override: bool,
}

impl Workspace {
    /// Of the selection, with so many rows in each list.
    pub(super) fn details(&self, rows: usize) -> Option<NodeDetails> {
        let model = self.location()?.0.model;
        let (call_path, path) = self.navigator.view_state.resolve(model);
        let (open, path) = (call_path.frame(model), path?);
        let provenance = Provenance::of(open, &call_path.callers(model), &path, rows)?;
        let (Self { document, comparison, navigator, .. }, (frame, at)) = (self, open.locate(&path)?);
        let change = comparison.as_ref().and_then(|comparison| comparison.change_of(document, at));
        let successor = comparison.as_ref().and_then(|comparison| comparison.departure(document, at)?.node());
        let Some((comparison, at)) = comparison.as_ref().and_then(|it| Some((it, it.merged.removed(at)?))) else {
            let frame = in_document(document, frame)?;
            let details = NodeDetails::of(document, frame, &navigator.index(frame), at.node, path, rows, &|node| node);
            let former_name = comparison.as_ref().and_then(|comparison| comparison.former_name(document, at));
            return Some(NodeDetails { change, former_name, provenance, ..details });
        };
        let frame = CallFrame::root(&comparison.old.model, at.graph);
        let drawn_as = |node| comparison.merged.place_of(NodeRef { node, ..at }).node;
        let details =
            NodeDetails::of(&comparison.old, frame, &GraphIndex::new(frame.graph()), at.node, path, rows, &drawn_as);
        Some(NodeDetails { change, successor, is_removed: true, accepts_shape_override: false, ..details })
    }
}

impl NodeDetails {
    /// `drawn_as` gives a node's id in the model that is drawn.
    fn of(
        document: &Document,
        frame: CallFrame,
        index: &GraphIndex,
        node: NodeId,
        path: NodePath,
        rows: usize,
        drawn_as: &dyn Fn(NodeId) -> NodeId,
    ) -> Self {
        let (model, graph, at) = (frame.model, frame.graph(), frame.typed(node).at);
        let beside = |node: NodeId| RowTarget::Neighbour(NodePath { node: drawn_as(node), ..path.clone() });
        let output = |&ty: &_| {
            let (written, bytes) = (model.describe(ty, TYPE_ROOM), document.sizes().of(ty).map(byte_size));
            InspectorRow::new(
                if written.is_empty() { "unknown" } else { &written },
                bytes.unwrap_or_default(),
                RowTarget::Nowhere,
            )
        };
        let input = |input: &Input| {
            let port = if input.port == 0 { String::new() } else { format!(":{}", input.port) };
            let remark = match (input.node(), input.kind) {
                (None, _) => "missing".into(),
                (_, InputKind::Control) => "control".into(),
                _ => model.describe(graph.type_of(input, frame.typing), TYPE_ROOM),
            };
            match input.node() {
                Some(node) => InspectorRow::of_node(model, NodeRef { node, ..at }, &port, remark, beside(node)),
                None => InspectorRow::new(
                    &format!("{}{port}", model.producer_name(graph, input)),
                    remark,
                    RowTarget::Missing,
                ),
            }
        };
        let user =
            |user: NodeId| InspectorRow::new(frame.node_name(user), model.names[graph[user].op].into(), beside(user));
        let callee = |call: usize| {
            let (role, callee) = (graph.calls(node)[call].role, &model[graph.calls(node)[call].callee]);
            let remark = format!("{} · {}", &model.names[role], contents(model, callee));
            let calls = [path.calls.as_slice(), &[CallSite { node: path.node, call }]].concat();
            InspectorRow::new(&model.names[callee.name], remark, RowTarget::Callee(calls))
        };
        let is_here = |fault: &&Diagnostic| {
            let is_inside = fault.span().is_some_and(|span| graph[node].span.contains(span));
            is_inside && fault.severity > Severity::Note && frame.typing.admits(fault)
        };
        let faults = document.diagnostics.iter().filter(is_here).take(MAX_LISTED);
        let users = index.users.of(node).chunk_by(|a, b| a.user == b.user).map(|edges| edges[0].user);
        let mut stack: Vec<_> = document.origins().stack(at).collect();
        stack.compact_sort_by_key(|frame| frame.is_library());
        // Numbers that contradict each other have no true explanation.
        let has_error = faults.clone().any(Diagnostic::is_error);
        Self {
            name: QualifiedName::of(model, at),
            op: model.names[graph[node].op].to_owned(),
            step: (index.order.step(node), graph.nodes().len()),
            is_removed: false,
            change: None,
            former_name: None,
            successor: None,
            provenance: Provenance::default(),
            faults: faults.map(|fault| (fault.severity, fault.message.clone())).collect(),
            outputs: Truncated::first(rows, graph.outputs(node, frame.typing).iter(), output),
            inputs: Truncated::first(rows, graph.inputs(node).iter(), input),
            users: Truncated::first(rows, users, user),
            callees: Truncated::first(rows, 0..graph.calls(node).len(), callee),
            explanations: if has_error { Vec::new() } else { explanations(document, frame, node) },
            stack: Truncated::first(rows, stack.into_iter(), InspectorRow::of_frame),
            attributes: document.attributes(at),
            accepts_shape_override: document.accepts_shape_override(at),
            path,
        }
    }
}

/// `9 nodes: 3 multiply, add`. Inputs go without saying.
fn contents(model: &Model, graph: &Graph) -> String {
    let working = graph.nodes().iter().filter(|node| node.kind != OpKind::Input);
    let ops = tally(&mut working.map(|node| &model.names[node.op]));
    let named = |&(op, count): &(&str, usize)| if count == 1 { op.into() } else { format!("{} {op}", grouped(count)) };
    let mut parts: Vec<String> = ops.iter().take(MAX_OPS_NAMED).map(named).collect();
    parts.extend((ops.len() > MAX_OPS_NAMED).then(|| "…".into()));
    format!("{}{}{}", counted(graph.nodes().len(), "node"), if parts.is_empty() { "" } else { ": " }, parts.join(", "))
}

fn explanations(document: &Document, frame: CallFrame, node: NodeId) -> Vec<(String, Vec<String>)> {
    let arithmetic = document.contraction(frame.typed(node)).map(|contraction| {
        let (mut explanation, flops) = (contraction.explain(), contraction.flops().and_then(|it| it.try_into().ok()));
        explanation.sentences.extend(flops.map(|flops| format!("That takes {}.", in_units(flops, "FLOP"))));
        explanation
    });
    let all = arithmetic.into_iter().chain(document.explain(frame.typed(node)));
    all.filter(|it| !it.sentences.is_empty()).map(|it| (it.title.into(), it.sentences)).collect()
}
