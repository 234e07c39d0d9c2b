//! The summary's tables, and the plot of live bytes.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::rows::{InspectorRow, RowTarget, Truncated};
use super::state::OrderKind;
use crate::analysis::measure::{Liveness, Stats, Total};
use crate::analysis::query::quoted;
use crate::graph::{CallFrame, NodeId, NodeRef, Output};
use crate::source::wording::{byte_size, counted, grouped, in_units};

const TYPE_ROOM: usize = 40;
/// The plot has at most this many bars.
const MAX_BARS: usize = 160;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatsTables {
    pub totals: Truncated<InspectorRow>,
    pub largest: Truncated<InspectorRow>,
    pub heaviest: Truncated<InspectorRow>,
    pub ops: Truncated<InspectorRow>,
    pub lines: Truncated<InspectorRow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryPlot {
    /// One for each run of steps: the step at which the most bytes are live.
    pub bars: Vec<MemoryStep>,
    /// How many nodes are left out, since their size is unknown.
    pub unknown: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemoryStep {
    pub index: usize,
    pub bytes: u64,
}

impl Workspace {
    /// Of the open graph and all that it calls.
    pub fn stats(&self, rows: usize) -> Option<StatsTables> {
        let open = self.frame_behind(&[])?;
        let (model, stats) = (open.model, Stats::new(&self.document, open));
        let node_row = |at: NodeRef, remark, amount, most: u64| {
            InspectorRow::of_node(model, at, "", remark, RowTarget::Node(at)).out_of(amount, most)
        };
        let largest = |&(at, ty, bytes): &_| {
            node_row(at, format!("{} · {}", model.describe(ty, TYPE_ROOM), byte_size(bytes)), bytes, stats.largest[0].2)
        };
        let heaviest = |&(at, flops): &_| node_row(at, in_units(flops, "FLOP"), flops, stats.heaviest[0].1);
        let op = |&(op, count): &(_, usize)| {
            let query = RowTarget::Query(format!("op:{}", quoted(&model.names[op])));
            InspectorRow::new(&model.names[op], grouped(count), query).out_of(count as u64, stats.ops[0].1 as u64)
        };
        let lines = self.document.origins().lines(stats.nodes.iter().copied());
        let line = |&(frame, count): &(_, usize)| {
            InspectorRow { remark: counted(count, "node"), ..InspectorRow::of_frame(frame) }
                .out_of(count as u64, lines[0].1 as u64)
        };
        let variable_ops: Vec<_> = stats.variable_ops.iter().map(|&op| &model.names[op]).collect();
        let totals = [
            ("Inputs", stats.inputs, "B", format!("kind:input in:{}", quoted(open.name()))),
            ("Constants", stats.constants, "B", "kind:constant".into()),
            ("Variables", stats.variables, "B", format!("op:{}", variable_ops.join("|"))),
            ("Arithmetic", stats.flops, "FLOP", "kind:contraction".into()),
        ];
        let totals = totals.into_iter().filter_map(|(name, total, unit, query)| total_row(name, total, unit, query));
        Some(StatsTables {
            totals: Truncated::first(rows, totals, |row| row),
            largest: Truncated::first(rows, stats.largest.iter(), largest),
            heaviest: Truncated::first(rows, stats.heaviest.iter(), heaviest),
            ops: Truncated::first(rows, stats.ops.iter().filter(|(op, _)| !model.names[*op].is_empty()), op),
            lines: Truncated::first(rows, lines.iter(), line),
        })
    }

    pub fn memory_plot(&self, kind: OrderKind) -> Option<MemoryPlot> {
        let (_, liveness) = self.liveness(kind)?;
        let totals = liveness.totals().filter(|totals| totals.iter().any(|&bytes| bytes > 0))?;
        let steps: Vec<MemoryStep> =
            totals.into_iter().enumerate().map(|(index, bytes)| MemoryStep { index, bytes }).collect();
        let highest = |run: &[MemoryStep]| run.iter().rev().max_by_key(|step| step.bytes).copied();
        let bars = steps.chunks(steps.len().div_ceil(MAX_BARS)).filter_map(highest).collect();
        Some(MemoryPlot { bars, unknown: liveness.unknown })
    }

    /// The tensors that are live at one step of the plot, the largest first.
    pub fn live_tensors(&self, kind: OrderKind, step: usize, rows: usize) -> Option<Truncated<InspectorRow>> {
        let (open, liveness) = self.liveness(kind)?;
        let live = liveness.at(step);
        let row = |&(node, bytes): &(NodeId, u64)| {
            let ty = open.model.describe(open.type_of(Output { node, port: 0 }), TYPE_ROOM);
            let target = RowTarget::Node(NodeRef { graph: open.id, node });
            InspectorRow::new(open.node_name(node), format!("{ty} · {}", byte_size(bytes)), target)
                .out_of(bytes, live[0].1)
        };
        Some(Truncated::first(rows, live.iter(), row))
    }

    fn liveness(&self, kind: OrderKind) -> Option<(CallFrame<'_>, Liveness)> {
        let open = self.frame_behind(&[])?;
        let order = &self.navigator.index(open).order;
        let nodes = match kind {
            OrderKind::Schedule => open.graph().ids().collect(),
            OrderKind::Topological | OrderKind::Reversed => [order.ordered(), order.blocked()].concat(),
        };
        Some((open, Liveness::new(&self.document, open, &nodes)))
    }
}

fn total_row(name: &str, Total { sum, counted, unknown }: Total, unit: &str, query: String) -> Option<InspectorRow> {
    let remark = match (counted, unknown) {
        (0, 0) => return None,
        (_, 0) => in_units(sum, unit),
        (0, _) => format!("{} of unknown size", grouped(unknown)),
        _ => format!("{}, and {} of unknown size", in_units(sum, unit), grouped(unknown)),
    };
    Some(InspectorRow { tooltip: format!("{sum} {unit}"), ..InspectorRow::new(name, remark, RowTarget::Query(query)) })
}
