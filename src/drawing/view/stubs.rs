//! The small boxes that stand for the neighbours which a trace leaves out.

use super::open_graph::OpenGraph;
use super::parts::{ItemLabel, identity};
use super::{Fold, ItemId, ItemRole, View, ViewEdge, ViewItem};
use crate::graph::{Flow, NodeId};
use crate::source::CompactSort;
use crate::source::wording::counted;

/// Gives each box of a neighbourhood a stub for the inputs that are left out, and one for the users.
pub fn add_stubs(view: &mut View, open: &OpenGraph, boxes: &[Option<ItemId>]) {
    let Some(focus) = open.focus.as_ref().filter(|focus| focus.has_stubs) else { return };
    for (node, item) in open.graph.ids().zip(boxes) {
        let Some(item) = item.filter(|&item| !view[item].is_group()) else { continue };
        for (flow, noun) in [(Flow::Upstream, "input"), (Flow::Downstream, "user")] {
            let is_left_out = |other: &NodeId| !focus.is_shown[other.index()] && open.inlined(*other).is_none();
            let mut others: Vec<NodeId> = flow.neighbours(open.graph, &open.users, node).filter(is_left_out).collect();
            others.compact_sort();
            others.dedup();
            if others.is_empty() {
                continue;
            }
            let stub = ViewItem {
                parent: view[item].parent,
                role: ItemRole::Stub(flow),
                fold: Some(Fold { key: view.texts.add(open.name(node)), is_open: false }),
                identity: identity(noun, open.name(node)),
                ..ViewItem::default()
            };
            let stub = view.add(stub, ItemLabel { note: counted(others.len(), noun), ..ItemLabel::default() });
            let (from, to) = if flow == Flow::Upstream { (stub, item) } else { (item, stub) };
            view.edges.push(ViewEdge::plain(from, to));
        }
    }
}
