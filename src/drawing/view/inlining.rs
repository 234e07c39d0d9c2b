//! Which constants are written inside their users, and have no box.

use super::indexed_graph::IndexedGraph;
use super::plumbing::Plumbing;
use crate::graph::{Dim, Forwarding, InputKind, NodeId, OpKind, Type};

const MAX_ELEMENTS: u64 = 8;
/// A user with more inputs has no room to list them.
const MAX_OPERANDS: usize = 12;

/// For each node to inline, the constant whose value it has: itself, or the one that it reads, copies or broadcasts.
pub fn inlined_constants(open: &IndexedGraph, plumbing: &Plumbing) -> Vec<Option<NodeId>> {
    let graph = open.graph;
    let mut inlined = vec![None; graph.nodes().len()];
    if open.is_tiny() {
        return inlined;
    }
    let may_hide = |node| !open.is_result(node) && !open.is_kept(node) && fits_in_users(open, plumbing, node);
    let is_read = |node| plumbing.hides(node) && graph[node].forwarding == Some(Forwarding::Identity);
    for node in graph.ids().filter(|&node| is_small_constant(open, node) && may_hide(node)) {
        let users = || open.users.of(node).iter().map(|edge| edge.user);
        let is_passed_on = |read| open.users.of(read).iter().any(|edge| is_read(edge.user));
        if users().any(|user| is_read(user) && (!may_hide(user) || is_passed_on(user))) {
            continue;
        }
        let is_scalar = elements(open, node) == Some(1);
        let repeats =
            |user: &NodeId| is_scalar && !plumbing.hides(*user) && is_repetition(open, *user) && may_hide(*user);
        for copy in users().filter(|user| is_read(*user) || repeats(user)) {
            let again = open
                .users
                .of(copy)
                .iter()
                .map(|edge| edge.user)
                .filter(|user| graph[*user].forwarding == Some(Forwarding::Copy));
            again.filter(repeats).chain([copy]).for_each(|hidden| inlined[hidden.index()] = Some(node));
        }
        inlined[node.index()] = Some(node);
    }
    inlined
}

/// Whether hiding the node would hide no fault, and every user has room to show it.
fn fits_in_users(open: &IndexedGraph, plumbing: &Plumbing, node: NodeId) -> bool {
    let uses = open.users.of(node);
    let is_sound = |node| open.faults.of_node(node).is_none();
    let is_shown_in_full = uses.iter().all(|edge| {
        let inputs = open.graph.inputs(edge.user);
        // What a loop starts from is seen in the inspector.
        let is_first_state = plumbing.hides(edge.user) || open.graph[edge.user].forwarding == Some(Forwarding::Loop);
        let has_room = if is_first_state { !open.is_result(edge.user) } else { inputs.len() <= MAX_OPERANDS };
        is_sound(edge.user) && has_room && inputs[edge.input as usize].kind == InputKind::Data
    });
    is_sound(node) && !uses.is_empty() && is_shown_in_full
}

fn is_small_constant(open: &IndexedGraph, node: NodeId) -> bool {
    open.graph[node].kind == OpKind::Constant
        && open.graph.inputs(node).is_empty()
        && elements(open, node).is_some_and(|count| count <= MAX_ELEMENTS)
}

/// Whether a node copies or broadcasts its scalar operand. A compiler wraps a broadcast in a fusion.
fn is_repetition(open: &IndexedGraph, node: NodeId) -> bool {
    open.flow.principal(open.at(node)).kind == OpKind::Movement
        && open.graph.inputs(node).len() == 1
        && open.graph[node].forwarding != Some(Forwarding::Call)
}

fn elements(open: &IndexedGraph, node: NodeId) -> Option<u64> {
    let &[output] = open.graph.outputs(node, open.typing) else { return None };
    let Type::Tensor { dims: Some(dims), .. } = &open.model.types[output] else { return None };
    dims.iter().try_fold(1_u64, |count, dim| match dim {
        Dim::Known(size) => count.checked_mul(*size),
        Dim::Bounded(_) | Dim::Unknown => None,
    })
}
