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
    Completion, Contents, CostFilter, CostRequest, CostRow, CostTable, Embedded, ExportFormat, ExtractScope, Figure,
    FigureChange, Flame, Followed, Format, GradientRequest, GradientTensor, GraphRow, GraphSummary, Grouping, InputRef,
    InspectorRow, Legend, LegendClass, LinkRequest, MAX_FILE_BYTES, MAX_LISTED, Measure, Measurements, MemoryPlot,
    MemoryStep, Move, NamedPath, NodeDetails, NodeName, Options, OrderKind, OrderRow, Overview, QualifiedName, RowList,
    RowTarget, SearchHit, SearchResults, ShapeOverride, SourceFilter, SourceRow, Truncated, ViewState, WeightPresence,
    folder, is_named_as_side_file, link,
};
