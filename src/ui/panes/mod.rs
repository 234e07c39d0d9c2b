//! What the workspace's panes show.

mod changes;
mod contents;
mod costs;
mod flame;
mod graph;
mod inspector;
mod memory;
mod order;
pub mod problems;
pub mod rows;
pub mod shape_override;
mod source_bar;
mod trace;

pub use changes::Changes;
pub use contents::ContentsBar;
pub use costs::CostPane;
pub use graph::{Crumbs, GraphPane};
pub use inspector::Inspector;
pub use order::OrderList;
pub use problems::Problems;
pub use source_bar::SourceBar;
