//! Which nodes need no buffer of their own: those that update one in place, and those that will be fused away.

use crate::formats::Overlap;
use crate::graph::{CallFrame, Forwarding, Graph, Node, NodeId, OpKind, Output, Primitive, Users};

/// How many reshapes are looked through, between an update and the edge of its fusion.
const MAX_RESHAPES: usize = 8;

/// The outputs that are an operand with a part replaced, of an update or a fusion that ends in some.
pub fn updates(frame: CallFrame, node: NodeId) -> Vec<Overlap> {
    let graph = frame.graph();
    let overlap = |output: Vec<usize>, operand| Overlap { output, operand, part: Vec::new() };
    if graph[node].primitive == Some(Primitive::Update) {
        return vec![overlap(Vec::new(), 0)];
    }
    let call = graph.calls(node).first().filter(|_| graph[node].forwarding == Some(Forwarding::Fusion));
    let Some((fused, &Some(root))) = call.and_then(|call| {
        let fused = &frame.model[call.callee];
        Some((fused, fused.returns.first()?))
    }) else {
        return Vec::new();
    };
    let updated = |result: Output| {
        let update = unshaped(fused, result).filter(|&it| fused[it].primitive == Some(Primitive::Update))?;
        let Forwarding::Parameter(position) = fused[unshaped(fused, fused.operand(update, 0)?)?].forwarding? else {
            return None;
        };
        Some(position as usize)
    };
    if fused[root.node].forwarding != Some(Forwarding::Tuple) {
        return Vec::from_iter(updated(root).map(|operand| overlap(Vec::new(), operand)));
    }
    let element = |index| Some(overlap(vec![index], updated(fused.operand(root.node, index)?)?));
    (0..fused.inputs(root.node).len()).filter_map(element).collect()
}

fn unshaped(graph: &Graph, output: Output) -> Option<NodeId> {
    let sources = std::iter::successors(Some(output.node), |&node| Some(graph.operand(node, 0)?.node));
    sources.take(MAX_RESHAPES).find(|&node| graph[node].primitive != Some(Primitive::Reshape))
}

/// For each node of a graph that is yet to be compiled, whether its users will compute it as they go. That holds for
/// what only repeats or rearranges a value, and for elementwise work with one user that can take it in.
pub fn fused_away(graph: &Graph) -> Vec<bool> {
    let users = Users::new(graph);
    let can_take_in = |user: &Node| {
        matches!(user.kind, OpKind::Elementwise | OpKind::Movement | OpKind::Reduction) && user.forwarding.is_none()
    };
    let is_fused_away = |id: NodeId| {
        let (node, uses) = (&graph[id], users.of(id));
        match node.kind {
            _ if node.forwarding.is_some() || node.primitive == Some(Primitive::Update) => false,
            OpKind::Constant => true,
            OpKind::Movement if graph.inputs(id).len() == 1 || node.primitive == Some(Primitive::Slice) => true,
            OpKind::Movement | OpKind::Elementwise => uses
                .first()
                .is_some_and(|first| can_take_in(&graph[first.user]) && uses.iter().all(|it| it.user == first.user)),
            _ => false,
        }
    };
    graph.ids().map(is_fused_away).collect()
}
