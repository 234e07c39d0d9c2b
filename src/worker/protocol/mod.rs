//! All that the page knows of the core: its requests, and the data in their responses.

mod crash;
mod editor;
mod problems;
mod requests;

pub use crash::{Crash, UNREADABLE_FILE};
pub use editor::{EditorChange, EditorHover, EditorRange};
pub use problems::{Mark, Problem, ProblemPage};
pub use requests::*;

pub use crate::ide::{
    Attribute, Breadcrumb, BypassChoice, Capabilities, ChangeCount, ChangeKind, ChangeList, ChangeRow, Colouring,
    Completion, Contents, Embedded, ExportFormat, ExtractScope, Followed, Format, GradientRequest, GradientTensor,
    GraphRow, GraphSummary, InputRef, InspectorRow, Legend, LegendClass, LinkRequest, MAX_FILE_BYTES, MAX_LISTED,
    MemoryPlot, MemoryStep, Move, NamedPath, NodeDetails, NodeName, Options, OrderKind, OrderRow, Overview,
    QualifiedName, RowList, RowTarget, SearchHit, SearchResults, ShapeOverride, SourceFilter, SourceRow, StatsTables,
    Truncated, ViewState, WeightPresence, folder, link,
};
