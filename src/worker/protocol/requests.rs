//! Each request, and the type of its response. Files, texts and drawings travel beside them as a payload.

use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::editor::{EditorChange, EditorHover, EditorRange};
use super::problems::{Mark, Problem, ProblemPage};
use crate::graph::{NodePath, Output};
use crate::ide::link::{Damage, Header};
use crate::ide::{
    BypassChoice, ChangeList, Completion, CostRequest, CostTable, ExtractScope, Format, GradientRequest,
    GradientTensor, GraphRow, InputRef, InspectorRow, LinkRequest, Measurements, MemoryPlot, Move, Navigation, Options,
    OrderKind, OrderPage, Overview, QualifiedName, RowList, Scanned, ShapeOverride, SourceFilter, SourceRow,
    StatsTables, Truncated,
};

pub trait Request: Into<AnyRequest> {
    type Response: Serialize + DeserializeOwned;
}

macro_rules! requests {
    ($($request:ident -> $response:ty,)*) => {
        #[derive(Serialize, Deserialize)]
        pub enum AnyRequest {
            $($request($request),)*
        }

        $(impl Request for $request {
            type Response = $response;
        }

        impl From<$request> for AnyRequest {
            fn from(request: $request) -> Self {
                Self::$request(request)
            }
        })*
    };
}

requests! {
    Open -> Overview,
    AttachDebugInfo -> (),
    Recheck -> Overview,
    CheckChanges -> Checked,
    GetText -> (),
    WarmUp -> (),
    GetProblems -> ProblemPage,
    GetMarks -> Vec<Mark>,
    GetHover -> Option<EditorHover>,

    Navigate -> Option<NavigationResponse>,
    LayOut -> (),
    GetCompletions -> Vec<Completion>,
    GetOrder -> OrderPage,
    FindGraphs -> Truncated<GraphRow>,
    GetStats -> Option<StatsTables>,
    GetMemory -> Option<MemoryPlot>,
    GetRows -> Option<Truncated<InspectorRow>>,

    GetCosts -> Option<CostTable>,
    ExportCosts -> (),
    IsSideFile -> bool,
    ReadSideFile -> Result<(), String>,
    AttachSideFile -> Result<Arc<Measurements>, String>,

    MakeLink -> Result<String, String>,
    MakeOneFile -> Result<(), String>,
    ReadLink -> Result<Header, Damage>,
    GetLosses -> Vec<String>,
    Export -> Result<(), String>,

    Edit -> EditResponse,
    Extract -> Result<Format, Vec<Problem>>,
    ChooseSource -> (),
    GetSources -> Option<Truncated<SourceRow>>,
    GetBypassChoices -> Vec<BypassChoice>,
    GetShapeOverrides -> Vec<ShapeOverride>,
    CountErrorsAsWritten -> Option<usize>,
    FindTensors -> Vec<GradientTensor>,
    CheckPrefix -> Result<String, Vec<Problem>>,
    AddGradients -> (EditResponse, AddedGradients),

    Compare -> Result<Overview, String>,
    EndComparison -> Overview,
    GetChanges -> Option<ChangeList>,
    Scan -> Scanned,
}

/// Opens the file in the payload.
#[derive(Serialize, Deserialize)]
pub struct Open(pub Options);

/// Takes the Python stacks of the open file from the one in the payload.
#[derive(Serialize, Deserialize)]
pub struct AttachDebugInfo;

#[derive(Serialize, Deserialize)]
pub struct Recheck {
    pub options: Options,
    /// Whether the payload is the editor's text. If not, only the options have changed.
    pub has_text: bool,
}

/// The payload is the JSON of the [`EditorChange`]s since the last text or changes that were sent.
#[derive(Serialize, Deserialize)]
pub struct CheckChanges {
    pub options: Options,
    /// Of the editor's text before them.
    pub length: u32,
    /// The address of a blob. The check is given up once that has been revoked.
    pub ticket: Option<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Checked {
    Done(Box<Overview>),
    /// The changes are kept.
    GivenUp,
    /// They would not give the editor's text, so that must be sent.
    OutOfStep,
}

/// Sends the source as the payload.
#[derive(Serialize, Deserialize)]
pub struct GetText;

/// Opens the samples unseen, and sends the view of one as the payload.
#[derive(Serialize, Deserialize)]
pub struct WarmUp;

/// The first rows of the Problems list: errors, then warnings, then notes, each in source order.
#[derive(Serialize, Deserialize)]
pub struct GetProblems {
    pub count: usize,
    /// Characters that fit on a line.
    pub width: usize,
    /// If not, all notes make one row.
    pub unfold_notes: bool,
}

/// The editor's squiggles.
#[derive(Serialize, Deserialize)]
pub struct GetMarks;

/// About the name at this position of the editor.
#[derive(Serialize, Deserialize)]
pub struct GetHover(pub u32);

/// Sends a new view as the payload if the drawing has to change. [`Move::SelectAt`] takes a position of the editor.
#[derive(Serialize, Deserialize)]
pub struct Navigate(pub Move);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NavigationResponse {
    pub navigation: Navigation,
    /// Of the selected node.
    pub definition: Option<EditorRange>,
    /// Where the open graph starts.
    pub graph_start: u32,
}

impl Deref for NavigationResponse {
    type Target = Navigation;

    fn deref(&self) -> &Navigation {
        &self.navigation
    }
}

/// Lays out the view in the payload, and sends its scene.
#[derive(Serialize, Deserialize)]
pub struct LayOut;

/// For a query that has been typed up to the cursor.
#[derive(Serialize, Deserialize)]
pub struct GetCompletions(pub String);

/// These rows of the Order list.
#[derive(Serialize, Deserialize)]
pub struct GetOrder(pub OrderKind, pub Range<usize>);

/// So many of those with this in their names.
#[derive(Serialize, Deserialize)]
pub struct FindGraphs(pub String, pub usize);

#[derive(Serialize, Deserialize)]
pub struct GetStats;

#[derive(Serialize, Deserialize)]
pub struct GetMemory(pub OrderKind);

/// So many of a list's first rows.
#[derive(Serialize, Deserialize)]
pub struct GetRows(pub RowList, pub usize);

#[derive(Serialize, Deserialize)]
pub struct GetCosts(pub CostRequest);

/// Sends the table as CSV in the payload.
#[derive(Serialize, Deserialize)]
pub struct ExportCosts(pub CostRequest);

/// Whether the payload is the start of a buffer assignment or a profile.
#[derive(Serialize, Deserialize)]
pub struct IsSideFile;

/// Reads the piece of a side file that is in the payload.
#[derive(Serialize, Deserialize)]
pub struct ReadSideFile {
    pub is_first: bool,
}

/// Gives the document the side file that has been read.
#[derive(Serialize, Deserialize)]
pub struct AttachSideFile;

#[derive(Clone, Serialize, Deserialize)]
pub struct MakeLink(pub LinkRequest);

/// Sends what to append to the page's `one_file.html` as the payload.
#[derive(Serialize, Deserialize)]
pub struct MakeOneFile(pub LinkRequest);

/// Unpacks a link's fragment, and sends its source as the payload.
#[derive(Serialize, Deserialize)]
pub struct ReadLink(pub String);

/// What the same [`Export`] would leave out.
#[derive(Serialize, Deserialize)]
pub struct GetLosses(pub Option<String>);

/// Sends the file as the payload: the export with this extension, or else in the format that it came in.
#[derive(Serialize, Deserialize)]
pub struct Export(pub Option<String>);

#[derive(Serialize, Deserialize)]
pub enum Edit {
    Rewire(InputRef, Output),
    Sort {
        is_reversed: bool,
    },
    Rename(NodePath, String),
    Delete(NodePath),
    /// With the data input that takes its place, if several could.
    Bypass(NodePath, Option<usize>),
}

/// What to change in the editor, or the reasons for a refusal.
pub type EditResponse = Result<AcceptedEdit, Vec<Problem>>;

#[derive(Debug, Serialize, Deserialize)]
pub struct AcceptedEdit {
    pub changes: Vec<EditorChange>,
    pub uncovered: Option<UncoveredFaults>,
}

/// The faults that a repair has brought to light.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UncoveredFaults {
    pub count: usize,
    /// Its place is in the edited text.
    pub first: Problem,
}

/// Sends a new file as the payload, and says which format it has.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Extract {
    pub nodes: ExtractScope,
    pub depth: usize,
}

/// Starts or ends the choice of a new source for an input. The next [`Navigate`] brings its highlights.
#[derive(Serialize, Deserialize)]
pub struct ChooseSource(pub Option<InputRef>);

/// So many of those that pass the filter.
#[derive(Serialize, Deserialize)]
pub struct GetSources(pub SourceFilter, pub usize);

#[derive(Serialize, Deserialize)]
pub struct GetBypassChoices(pub NodePath);

/// Those of the options whose nodes are in the file.
#[derive(Serialize, Deserialize)]
pub struct GetShapeOverrides;

/// Without the shape overrides. `None` if none is in force.
#[derive(Serialize, Deserialize)]
pub struct CountErrorsAsWritten;

#[derive(Serialize, Deserialize)]
pub struct FindTensors {
    pub filter: String,
    pub is_for_y: bool,
}

/// The scope that gradients would get from this prefix.
#[derive(Serialize, Deserialize)]
pub struct CheckPrefix(pub String);

#[derive(Serialize, Deserialize)]
pub struct AddGradients(pub GradientRequest);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AddedGradients {
    pub scope: String,
    /// The gradient of each x.
    pub tensors: Vec<String>,
    pub warnings: Vec<String>,
}

/// Compares the document with the earlier file in the payload.
#[derive(Serialize, Deserialize)]
pub struct Compare;

#[derive(Serialize, Deserialize)]
pub struct EndComparison;

/// The first so many rows of the Changes list.
#[derive(Serialize, Deserialize)]
pub struct GetChanges(pub usize);

/// Opens the next file of a series from the payload. It replaces the document, so it is for a worker of its own.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    pub followed: Option<QualifiedName>,
}
