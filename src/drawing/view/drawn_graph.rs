use rustc_hash::FxHashMap;

use super::ItemId;
use super::open_graph::OpenGraph;
use crate::graph::NodeId;

/// A graph whose boxes have been made.
pub struct DrawnGraph<'a> {
    pub open: OpenGraph<'a>,
    /// The box that shows or hides each node, unless it is folded or inlined.
    pub boxes: Vec<Option<ItemId>>,
    pub outer: Option<usize>,
    /// The calls and fusions that edges pass through, each with the position of its callee.
    pub callees: FxHashMap<NodeId, usize>,
}
