//! Writes the copies of a function's nodes that the gradients read.

use rustc_hash::FxHashSet;

use super::codes::NO_GRADIENT;
use super::forward::Forward;
use crate::formats::proto::{Container, FieldValue, MessageTree, write};
use crate::formats::tensorflow::check::{Checked, CheckedNode};
use crate::formats::tensorflow::def::DType;
use crate::formats::tensorflow::file::Form;
use crate::formats::tensorflow::ops;
use crate::formats::tensorflow::schema::SCHEMA;
use crate::graph::{Flow, GraphId, NodeId, OpKind};
use crate::source::Diagnostic;

/// The ops that take a handle and leave what it holds as it was.
const READS: [&str; 6] =
    ["ReadVariableOp", "ResourceGather", "ResourceGatherNd", "VariableShape", "Identity", "LookupTableFindV2"];

/// The copies among `read`, and those that they need, in protobuf text. The first is the node `first_copy`.
pub fn written(
    forward: &Forward,
    checked: &Checked,
    first_copy: usize,
    mut read: Vec<NodeId>,
    source: (&str, Form),
) -> Result<String, Box<Diagnostic>> {
    let (graph, mut is_needed) = (forward.graph, vec![false; forward.graph.nodes().len()]);
    while let Some(node) = read.pop() {
        if node.index() >= first_copy && !std::mem::replace(&mut is_needed[node.index()], true) {
            read.extend(Flow::Upstream.neighbours(graph, &forward.users, node));
        }
    }
    let copies = || graph.ids().skip(first_copy);
    let needed: Vec<NodeId> = copies().filter(|node| is_needed[node.index()]).collect();
    let handles = |node| forward.inputs(node).into_iter().flatten().filter(|input| input.dtype == DType::RESOURCE);
    let changed: FxHashSet<_> =
        copies().filter(|&node| !needed.is_empty() && !can_repeat(forward, checked, node)).flat_map(handles).collect();
    for &node in &needed {
        let reason = match can_repeat(forward, checked, node) {
            false => "would not give the same again",
            true if handles(node).any(|handle| changed.contains(&handle)) => "reads a variable that the call changes",
            true => continue,
        };
        let message =
            format!("the gradient needs a value from inside a call, and `{}` there {reason}", forward.op(node));
        let hint = "save the model with `training=False`, or inline its calls with `convert_variables_to_constants_v2`";
        return Err(forward
            .blame(node, Diagnostic::error(NO_GRADIENT, message).hint(hint), "would have to run twice")
            .into());
    }
    Ok(needed.into_iter().map(|node| text_of(&forward.checked[node], source)).collect())
}

/// Whether running a node again changes nothing and gives the same, as long as no variable has changed.
fn can_repeat(forward: &Forward, checked: &Checked, node: NodeId) -> bool {
    let is_plain = |graph: GraphId, node: NodeId| {
        let (own, model) = (&checked[graph][node], &forward.model[graph]);
        let Some(op) = own.op else { return *own.def.op == *"_Arg" };
        let takes_handle = op.inputs.iter().any(|input| input.dtype == DType::RESOURCE || input.is_ref);
        let has_effect =
            matches!(ops::kind(&op.name), OpKind::Communication | OpKind::Input) || op.name.contains("PyFunc");
        let is_changing = takes_handle && model.calls(node).is_empty() && !READS.contains(&&*op.name);
        !(is_changing || has_effect || op.attr("seed2").is_some())
    };
    let callees =
        if forward.graph.calls(node).is_empty() { Vec::new() } else { forward.model.callees(GraphId::MAIN, &[node]) };
    is_plain(GraphId::MAIN, node)
        && callees.into_iter().all(|id| forward.model[id].ids().all(|node| is_plain(id, node)))
}

/// Its attributes are taken from the text of its original, less those that speak of other nodes or of Python.
fn text_of(CheckedNode { def, .. }: &CheckedNode, (text, form): (&str, Form)) -> String {
    let mut tree = MessageTree::read(&mut *form.input(text).reader_of(def.span, SCHEMA.message("NodeDef")));
    let is_private = |entry: &MessageTree| {
        entry.get("key").is_some_and(|key| matches!(&key.value, FieldValue::String(name) if name.starts_with('_')))
    };
    tree.0.retain(|branch| branch.field.name == "attr" && !is_private(&branch.inner));
    let attributes = String::from_utf8(write(&tree, Container::Text)).unwrap_or_default();
    let inputs: String = def.inputs.iter().map(|input| format!(" input: {:?}", input.trim_end_matches(":0"))).collect();
    format!("node {{ name: {:?} op: {:?}{inputs}\n{attributes} }}\n", &*def.name, &*def.op)
}
