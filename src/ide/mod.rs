//! The one way in to the core. A [`Workspace`] holds the open document, and has a method for each thing that a user
//! can ask. It speaks in byte spans and plain data, and does no I/O.
//!
//! `state` has the parts of a workspace. Each other file adds the methods of one feature.

mod changes;
mod costs;
mod details;
mod diagnostics;
mod edits;
mod export;
mod gradients;
mod hover;
pub mod link;
mod lists;
mod memory;
mod navigation;
mod order;
mod picture;
mod provenance;
mod report;
mod rewiring;
mod rows;
mod search;
mod shape_overrides;
mod sharing;
mod side_files;
mod state;
mod stats;
mod summary;
mod verdict;
mod workspace;

pub use changes::{ChangeList, ChangeReport, ChangeRow, ChangedNode, DescribedNode, Followed, NamedFate, Scanned};
pub use costs::{CostFilter, CostRequest, CostRow, CostTable};
pub use details::NodeDetails;
pub use diagnostics::Located;
pub use edits::{Edited, ExtractScope};
pub use hover::Hover;
pub use lists::RowList;
pub use memory::{MemoryPlot, MemoryStep};
pub use navigation::{Breadcrumb, Navigation};
pub use order::{OrderPage, OrderRow};
pub use picture::{DrawOptions, NodeSize};
pub use rewiring::{BypassChoice, InputRef, SourceFilter, SourceRow};
pub use rows::{InspectorRow, MAX_LISTED, QualifiedName, RowTarget, Truncated};
pub use sharing::LinkRequest;
pub use state::{ChangeCount, ChangeKind, Move, NamedPath, NodeName, OrderKind, SearchHit, SearchResults, ViewState};
pub use stats::StatsTables;
pub use summary::{GraphRow, GraphSummary};
pub use verdict::FigureChange;
pub use workspace::{Overview, Workspace};

// The plain data of the layers below that these methods take and return.
pub use crate::analysis::diff::Difference;
pub use crate::analysis::edit::{Action, InputSlot, Refusal};
pub use crate::analysis::marking::{Legend, LegendClass};
pub use crate::analysis::measure::{Figure, Flame, Grouping, Measure};
pub use crate::analysis::query::{Colouring, Completion, Query, QueryError};
pub use crate::formats::measurements::{Measurements, SideFileReader, is_named_as_side_file};
pub use crate::formats::{
    Attribute, Capabilities, CheckedFile, Contents, Embedded, ExportFormat, Format, GradientRequest, GradientTensor,
    Gradients, MAX_FILE_BYTES, Options, ShapeOverride, WeightPresence, export_extensions, folder,
};
