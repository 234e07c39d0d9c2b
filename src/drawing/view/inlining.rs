//! Which constants are written inside their users, and have no box.

use super::open_graph::{OpenGraph, TINY_GRAPH};
use crate::graph::{Dim, Forwarding, InputKind, NodeId, OpKind, Type};

const MAX_ELEMENTS: u64 = 8;
/// A user with more inputs has no room to list them.
const MAX_OPERANDS: usize = 12;

/// For each node to inline, the constant whose value it has: itself, or the one that it reads or broadcasts.
pub fn inlined_constants(open: &OpenGraph) -> Vec<Option<NodeId>> {
    let graph = open.graph;
    let mut inlined = vec![None; graph.nodes().len()];
    if inlined.len() <= TINY_GRAPH && !open.state.is_counted {
        return inlined;
    }
    let may_hide = |node| !open.is_result(node) && !open.is_kept(node) && fits_in_users(open, node);
    let is_read = |node| open.plumbing.hides(node) && graph[node].forwarding == Some(Forwarding::Identity);
    for node in graph.ids().filter(|&node| is_small_constant(open, node) && may_hide(node)) {
        let users = || open.users.of(node).iter().map(|edge| edge.user);
        let is_passed_on = |read| open.users.of(read).iter().any(|edge| is_read(edge.user));
        if users().any(|user| is_read(user) && (!may_hide(user) || is_passed_on(user))) {
            continue;
        }
        let is_scalar = elements(open, node) == Some(1);
        let copies = users().filter(|&user| is_read(user) || is_scalar && is_broadcast(open, user) && may_hide(user));
        copies.chain([node]).for_each(|hidden| inlined[hidden.index()] = Some(node));
    }
    inlined
}

/// Whether hiding the node would hide no fault, and every user has room to show it.
fn fits_in_users(open: &OpenGraph, node: NodeId) -> bool {
    let uses = open.users.of(node);
    let is_sound = |node| open.faults.of_node(node).is_none();
    let is_shown_in_full = uses.iter().all(|edge| {
        let inputs = open.graph.inputs(edge.user);
        // What a loop starts from is seen in the inspector.
        let is_first_state =
            open.plumbing.hides(edge.user) || open.graph[edge.user].forwarding == Some(Forwarding::Loop);
        let has_room = if is_first_state { !open.is_result(edge.user) } else { inputs.len() <= MAX_OPERANDS };
        is_sound(edge.user) && has_room && inputs[edge.input as usize].kind == InputKind::Data
    });
    is_sound(node) && !uses.is_empty() && is_shown_in_full
}

fn is_small_constant(open: &OpenGraph, node: NodeId) -> bool {
    open.graph[node].kind == OpKind::Constant
        && open.graph.inputs(node).is_empty()
        && elements(open, node).is_some_and(|count| count <= MAX_ELEMENTS)
}

/// A compiler wraps it in a fusion.
fn is_broadcast(open: &OpenGraph, node: NodeId) -> bool {
    open.flow.principal(open.at(node)).kind == OpKind::Movement
        && open.graph.inputs(node).len() == 1
        && !open.plumbing.hides(node)
        && open.graph[node].forwarding != Some(Forwarding::Call)
        && elements(open, node).is_some_and(|count| count > 1)
}

fn elements(open: &OpenGraph, node: NodeId) -> Option<u64> {
    let &[output] = open.graph.outputs(node, open.typing) else { return None };
    let Type::Tensor { dims: Some(dims), .. } = &open.model.types[output] else { return None };
    dims.iter().try_fold(1_u64, |count, dim| match dim {
        Dim::Known(size) => count.checked_mul(*size),
        Dim::Bounded(_) | Dim::Unknown => None,
    })
}
