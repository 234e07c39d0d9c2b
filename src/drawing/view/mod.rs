//! Groups, folding and focus: from a graph to what is laid out.
//!
//! `plumbing` and `inlining` say which nodes of a graph need no box, and `outline` sorts the rest into nested groups.
//! `builder` walks the open ones, and the open callees, and makes a box of each member. `edges` joins the boxes, and
//! `thinning` sets aside the edges that would tangle.
//! A `marking` sorts nodes into classes, and an `overlay` is what that makes of the boxes.

mod builder;
mod callees;
mod drawn_graph;
mod edges;
mod folding;
mod indexed_graph;
mod inlining;
mod labels;
mod loop_state;
mod open_graph;
mod outline;
mod overlay;
mod parts;
mod plumbing;
mod sources;
mod stubs;
mod subject;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod thinning;
mod trace;

pub use builder::MAX_CALL_DEPTH;
pub use folding::Folding;
pub use overlay::{Overlay, OverlayLayer};
pub use parts::{Fold, ItemId, ItemNode, ItemRole, NodeToItem, TextId, Texts, View, ViewEdge, ViewItem};
pub use subject::Subject;
pub use trace::{CallNames, Reach, Trace};

use crate::graph::NodePath;
use crate::source::CompactSort;
use builder::ViewBuilder;

/// The boxes and edges that show `subject` under `folding`.
pub fn build(subject: Subject, folding: &Folding) -> View {
    let (mut view, _) = ViewBuilder::run(subject, folding, None);
    view.node_to_item.items = view.items.len();
    view.node_to_item.callees.compact_sort();
    if !folding.flat {
        thinning::thin(&mut view);
    }
    view
}

/// `folding` with everything opened that hides the node at `path`.
pub fn reveal(subject: Subject, folding: &Folding, path: &NodePath) -> Folding {
    if folding.flat && folding.trace.is_none() && path.calls.is_empty() {
        return folding.clone();
    }
    ViewBuilder::run(subject, folding, Some(path)).1
}
