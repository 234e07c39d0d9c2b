//! What the memory holds: at the peak, and at each step of the open graph.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::rows::{InspectorRow, RowTarget, TYPE_ROOM, Truncated};
use super::state::OrderKind;
use crate::analysis::measure::{Costs, Grouping, LiveBuffer, Memory};
use crate::formats::Document;
use crate::graph::short_op;
use crate::source::wording::byte_size;

/// The plot has at most this many bars.
const MAX_BARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryPlot {
    /// One for each run of steps: the step at which the most bytes are live.
    pub bars: Vec<MemoryStep>,
    /// How many tensors are left out, since their size is unknown.
    pub unknown: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryStep {
    pub index: usize,
    /// The most at any moment of it, also inside its callees.
    pub bytes: u64,
}

impl Workspace {
    pub fn memory_plot(&mut self, kind: OrderKind) -> Option<MemoryPlot> {
        self.with_memory(kind, |_, _, memory| {
            let steps: Vec<_> =
                memory.steps().enumerate().map(|(index, (_, bytes))| MemoryStep { index, bytes }).collect();
            let highest = |run: &[MemoryStep]| run.iter().rev().max_by_key(|step| step.bytes).copied();
            let bars = steps.chunks(steps.len().div_ceil(MAX_BARS).max(1)).filter_map(highest).collect();
            (memory.peak() > 0).then_some(MemoryPlot { bars, unknown: memory.unknown })
        })
    }

    /// The tensors that are live at one step of the plot, the largest first.
    pub fn live_tensors(&mut self, kind: OrderKind, step: usize, rows: usize) -> Option<Truncated<InspectorRow>> {
        self.with_memory(kind, |document, costs, memory| {
            Some(buffer_rows(document, costs, &memory.live_at(memory.steps().nth(step)?.0), rows))
        })
    }

    fn with_memory<T>(
        &mut self,
        kind: OrderKind,
        read: impl FnOnce(&Document, &Costs, &Memory) -> Option<T>,
    ) -> Option<T> {
        let costs = self.open_path().map(|open| self.costs_of(open))?;
        let open = self.frame_behind(&[])?;
        let order = &self.navigator.index(open).order;
        let nodes: Vec<_> = match kind {
            OrderKind::Schedule => open.graph().ids().collect(),
            OrderKind::Topological | OrderKind::Reversed => [order.ordered(), order.blocked()].concat(),
        };
        read(&self.document, &costs, &Memory::new(costs.counted_in(&self.document), &costs.tree, Some(&nodes))?)
    }
}

/// Each is named after what computes its content.
pub(super) fn buffer_rows(
    document: &Document,
    costs: &Costs,
    live: &[LiveBuffer],
    rows: usize,
) -> Truncated<InspectorRow> {
    let model = &costs.counted_in(document).model;
    let row = |&LiveBuffer { owner, content, ty, bytes, padded, .. }: &LiveBuffer| {
        let [name, scope, line] =
            [Grouping::Node, Grouping::Scope, Grouping::Line].map(|it| costs.group_name(model, content, it));
        let at = costs.tree.nodes[content].at;
        let has_own_name = costs.tree.arguments.contains_key(&at) || scope.is_empty();
        let op = &model.names[model.value_flow().principal(at).op];
        let title = if has_own_name { name.clone() } else { format!("{scope}/{}", short_op(op)) };
        let unpadded = if bytes == padded { String::new() } else { format!(", {} unpadded", byte_size(bytes)) };
        let remark = format!("{} · {}{unpadded}", model.describe(ty, TYPE_ROOM), byte_size(padded));
        let holder = if owner == content {
            String::new()
        } else {
            format!("held in {}", costs.group_name(model, owner, Grouping::Node))
        };
        let tooltip = [name, holder, line].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
        InspectorRow {
            tooltip,
            ..InspectorRow::new(&title, remark, RowTarget::Node(at)).out_of(padded, live[0].padded)
        }
    };
    Truncated::first(rows, live.iter(), row)
}
