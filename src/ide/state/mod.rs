//! What a workspace remembers between requests, besides its document.

mod change_groups;
mod comparison;
mod cost_cache;
mod navigator;
mod order_kind;
mod overlays;
mod view_state;

pub use change_groups::{ChangeGroup, ChangeRole, change_groups};
pub use comparison::{ChangeCount, ChangeKind, Comparison, catalogue, drawn_model, in_document};
pub use cost_cache::{CostCache, program_around};
pub use navigator::{Move, Navigator, SourceChoice};
pub use order_kind::OrderKind;
pub use overlays::{SearchHit, SearchResults};
pub use view_state::{NamedPath, NodeName, ViewState};
