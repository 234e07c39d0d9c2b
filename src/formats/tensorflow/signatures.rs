//! What a SavedModel's signatures say: where its model is, and what its inputs and outputs are called.

use rustc_hash::FxHashMap;

use super::decode::SignatureDef;
use crate::graph::{CallSite, Entry, Forwarding, GraphId, Model, NodeId, NodeRef, OpKind, Output};
use crate::source::CompactSort;

/// TensorFlow 2 wraps a model in one or two functions.
const MAX_WRAPPERS: usize = 8;

pub fn apply(signatures: &[SignatureDef], model: &mut Model) {
    let mut signatures: Vec<_> = signatures.iter().filter(|it| !it.name.starts_with("__saved_model_")).collect();
    signatures.compact_sort_by_key(|signature| (*signature.name != *"serving_default", &*signature.name));
    let main = &model[GraphId::MAIN];
    let nodes: FxHashMap<_, _> = main.ids().filter(|_| !signatures.is_empty()).map(|id| (main[id].name, id)).collect();
    for signature in signatures {
        let find = |tensor: &str| {
            let (name, port) = tensor.rsplit_once(':').unwrap_or((tensor, "0"));
            Some(Output { node: *nodes.get(&model.names.find(name)?)?, port: port.parse().ok()? })
        };
        let [inputs, outputs] =
            [&signature.inputs, &signature.outputs].map(|named| Vec::from_iter(named.iter().map(|(_, it)| find(it))));
        let path = path_to_model(model, &outputs);
        for ((label, _), input) in signature.inputs.iter().zip(inputs) {
            input.inspect(|input| set_label(model, NodeRef { graph: GraphId::MAIN, node: input.node }, label));
        }
        for ((label, _), output) in signature.outputs.iter().zip(outputs) {
            output.and_then(|output| label_output(model, output, label));
        }
        model.entries.push(Entry { name: signature.name.to_string(), path });
    }
}

/// A signature leads into a function if one call gives all its outputs, and on through each that only wraps another.
fn path_to_model(model: &Model, outputs: &[Option<Output>]) -> Vec<CallSite> {
    let mut producers = outputs.iter().map(|output| output.map(|output| output.node));
    let first = producers.next().flatten().filter(|&first| producers.all(|other| other == Some(first)));
    let callee = |at: NodeRef| {
        let graph = &model[at.graph];
        graph.calls(at.node).first().filter(|_| graph[at.node].forwarding == Some(Forwarding::Call)).map(|it| it.callee)
    };
    let calls = std::iter::successors(first.map(|node| NodeRef { graph: GraphId::MAIN, node }), |&at| {
        let graph = callee(at)?;
        Some(NodeRef { graph, node: only_work(model, graph)? })
    });
    calls
        .take_while(|&at| callee(at).is_some())
        .take(MAX_WRAPPERS)
        .map(|at| CallSite { node: at.node, call: 0 })
        .collect()
}

/// The one node of a function that is more than an argument, a constant, an `Identity` or a `NoOp`.
fn only_work(model: &Model, id: GraphId) -> Option<NodeId> {
    let graph = &model[id];
    let mut working = graph.ids().filter(|&node| {
        let is_plumbing = graph[node].forwarding.is_some_and(Forwarding::is_plumbing);
        !is_plumbing && graph[node].kind != OpKind::Constant && !graph.output_rows(node).is_empty()
    });
    working.next().filter(|_| working.next().is_none())
}

/// Labels the node that gives the output, in each function that it is returned through.
fn label_output(model: &mut Model, mut output: Output, label: &str) -> Option<()> {
    let mut id = GraphId::MAIN;
    for _ in 0..2 * MAX_WRAPPERS {
        let (graph, at) = (&model[id], NodeRef { graph: id, node: output.node });
        if graph[at.node].forwarding == Some(Forwarding::Call) {
            id = graph.calls(at.node).first()?.callee;
            output = (*model[id].returns.get(output.port as usize)?)?;
            continue;
        }
        let earlier = graph.operand(at.node, 0).filter(|_| graph[at.node].forwarding == Some(Forwarding::Identity));
        let call = earlier.filter(|earlier| graph[earlier.node].forwarding == Some(Forwarding::Call));
        set_label(model, at, label);
        output = call?;
    }
    None
}

/// The first signature to name a node has its way.
fn set_label(model: &mut Model, at: NodeRef, label: &str) {
    if model[at.graph][at.node].label().is_none() {
        model.graphs[at.graph.index()].set_label(at.node, model.names.intern(label));
    }
}
