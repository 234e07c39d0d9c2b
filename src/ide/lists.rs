//! Any of the inspector's lists, at a greater length than it first came with.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::rows::{InspectorRow, Truncated};
use super::state::OrderKind;

/// Each is of the selection or, if it is one of the summary's, of the open graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowList {
    Outputs,
    Callees,
    Inputs,
    Sources,
    State,
    Users,
    Stack,
    Entries,
    GraphInputs,
    Results,
    NodeCosts,
    Slowest,
    Collectives,
    PeakKinds,
    PeakScopes,
    PeakLines,
    PeakBuffers,
    Totals,
    Largest,
    Heaviest,
    Ops,
    Lines,
    Live(OrderKind, usize),
}

impl RowList {
    pub fn title(self) -> &'static str {
        match self {
            Self::Outputs => "Outputs",
            Self::Callees => "Calls",
            Self::Inputs | Self::GraphInputs => "Inputs",
            Self::Sources => "Comes from",
            Self::State => "State",
            Self::Users => "Users",
            Self::Stack => "Python",
            Self::Entries => "Signatures",
            Self::Results => "Results",
            Self::NodeCosts => "Costs",
            Self::Slowest => "Slowest",
            Self::Collectives => "Collectives",
            Self::PeakKinds => "Peak by kind",
            Self::PeakScopes => "Peak by scope",
            Self::PeakLines => "Peak by Python line",
            Self::PeakBuffers => "Tensors at the peak",
            Self::Totals => "Totals",
            Self::Largest => "Largest tensors",
            Self::Heaviest => "Most arithmetic",
            Self::Ops => "Ops",
            Self::Lines => "Python lines",
            Self::Live(..) => "Tensors",
        }
    }
}

impl Workspace {
    pub fn rows(&mut self, list: RowList, rows: usize) -> Option<Truncated<InspectorRow>> {
        let details = || self.details(rows);
        Some(match list {
            RowList::Outputs => details()?.outputs,
            RowList::Callees => details()?.callees,
            RowList::Inputs => details()?.inputs,
            RowList::Sources => details()?.provenance.sources,
            RowList::State => details()?.provenance.state,
            RowList::Users => details()?.users,
            RowList::Stack => details()?.stack,
            RowList::Entries => self.summary(rows)?.entries,
            RowList::GraphInputs => self.summary(rows)?.inputs,
            RowList::Results => self.summary(rows)?.results,
            RowList::NodeCosts => self.selection_costs()?,
            RowList::Live(kind, step) => self.live_tensors(kind, step, rows)?,
            _ => self.stats(rows)?.list(list)?,
        })
    }
}
