//! The title, note and second line of each box.

mod groups;
mod nodes;
mod work;

use std::borrow::Cow;

use super::open_graph::OpenGraph;
use crate::graph::{InputKind, NodeId, OpKind};
use crate::source::wording::printable;
pub use groups::{mix, of_group};
pub use nodes::{kind, of_node};

const MAX_TITLE_LENGTH: usize = 44;
const MAX_NAME_LENGTH: usize = 26;

/// Whether numbers on the node's inputs would tell the reader anything.
pub fn operand_order_matters(open: &OpenGraph, node: NodeId) -> bool {
    let operands = open.graph.inputs(node).iter().filter(|input| input.kind != InputKind::Control);
    open.graph[node].kind != OpKind::Constant
        && !open.graph[node].is_commutative
        && !open.op(node).is_empty()
        && open.graph[node].forwarding.is_none_or(|forwarding| !forwarding.runs_callees())
        && operands.filter(|input| input.node().is_none_or(|node| open.inlined(node).is_none())).nth(1).is_some()
}

/// The end of a name, which is the part that tells it from its neighbours.
pub fn tail(name: &str, limit: usize) -> Cow<'_, str> {
    match name.char_indices().nth_back(limit - 1).filter(|(start, _)| *start > 0) {
        Some((start, dropped)) => format!("…{}", printable(&name[start + dropped.len_utf8()..])).into(),
        None => printable(name),
    }
}

#[test]
fn long_names_keep_their_ends() {
    assert_eq!([tail("größe", 5), tail("größe", 4), tail("a\nb", 4)], ["größe", "…öße", "a\\nb"]);
}
