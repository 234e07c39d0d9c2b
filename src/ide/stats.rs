//! The summary's tables, and the costs of the selected node.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::costs::CostRow;
use super::lists::RowList;
use super::memory::buffer_rows;
use super::report::{Exchange, exchanges};
use super::rows::{InspectorRow, RowTarget, TYPE_ROOM, Truncated};
use crate::analysis::measure::{Costs, Figure, Grouping, Measure, Stats, Total};
use crate::analysis::query::quoted;
use crate::formats::Document;
use crate::graph::NodeRef;
use crate::source::wording::{byte_size, counted, grouped, in_units};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatsTables {
    pub figures: Vec<Figure>,
    /// In the order in which to show them.
    pub lists: Vec<(RowList, Truncated<InspectorRow>)>,
}

impl StatsTables {
    pub fn list(self, wanted: RowList) -> Option<Truncated<InspectorRow>> {
        self.lists.into_iter().find(|(list, _)| *list == wanted).map(|(_, rows)| rows)
    }
}

impl Workspace {
    /// Of one run of the open graph, and all that it calls.
    pub fn stats(&mut self, rows: usize) -> Option<StatsTables> {
        let costs = self.open_path().map(|open| self.costs_of(open))?;
        let lists = [cost_lists(&self.document, &costs, rows), content_lists(&self.document, &costs, rows)].concat();
        Some(StatsTables { figures: costs.figures(&self.document), lists })
    }

    /// With its callees, and as shares of the whole program.
    pub(super) fn selection_costs(&mut self) -> Option<Truncated<InspectorRow>> {
        let (costs, open, selection) = (self.program_costs()?, self.open_path()?, self.location()?.1?);
        let row = |measure: Measure| {
            let share = *costs.portions(&open, measure)(&selection.calls)?.get(selection.node.index())?;
            let amount = (share * costs.total[measure] as f64).round() as u64;
            let title = if measure == Measure::Time { "Time" } else { measure.title() };
            let remark = format!("{} · {:.1}%", measure.written(amount), 100.0 * share);
            (amount > 0)
                .then(|| InspectorRow::new(title, remark, RowTarget::Nowhere).out_of(amount, costs.total[measure]))
        };
        let present = [Measure::Time, Measure::Flops, Measure::Peak, Measure::Traffic]
            .into_iter()
            .filter(|&it| costs.total[it] > 0);
        let shown: Vec<_> = present.filter_map(row).collect();
        Some(Truncated { total: shown.len(), shown })
    }
}

fn cost_lists(document: &Document, costs: &Costs, rows: usize) -> Vec<(RowList, Truncated<InspectorRow>)> {
    let ranking = |grouping, measure| {
        let is_told = costs.tells(grouping);
        let nodes = (0..costs.amounts.len()).filter(|&node| is_told && costs.amounts[node][measure] > 0);
        let sums = costs.sums(&document.model, nodes, grouping, measure);
        Truncated::first(rows, sums.iter(), |sum| {
            let row = CostRow::new(&document.model, costs, sum, grouping);
            let target = match grouping {
                Grouping::Line if costs.tree.nodes[sum.top].place.line.is_some() => {
                    RowTarget::Query(format!("source:{}", quoted(&row.name)))
                }
                _ => RowTarget::Node(row.node),
            };
            let remark = if row.line.is_empty() {
                row.written(measure)
            } else {
                format!("{} · {}", row.line, row.written(measure))
            };
            let listed =
                InspectorRow::new(&row.title, remark, target).out_of(sum.amounts[measure], costs.total[measure]);
            InspectorRow { tooltip: format!("{}\n{}", row.name, row.remark), ..listed }
        })
    };
    let kinds = costs.peak_by_kind(document);
    let peak = kinds.iter().map(|kind| kind.1).fold(0, u64::saturating_add);
    let kinds = Truncated::new(kinds.iter().filter(|kind| kind.1 > 0), |&(kind, bytes)| {
        InspectorRow::new(kind.name(), byte_size(bytes), RowTarget::Nowhere).out_of(bytes, peak)
    });
    let live = costs.memory.as_ref().map(|memory| memory.live_at(memory.peak_tick)).unwrap_or_default();
    let exchange = |exchange: &Exchange| {
        let title = if exchange.axes.is_empty() {
            exchange.op.clone()
        } else {
            format!("{} over {}", exchange.op, exchange.axes.join(", "))
        };
        let [bytes, runs] =
            [exchange.bytes.map(byte_size), exchange.runs.map(grouped)].map(|it| it.unwrap_or("?".into()));
        let place = exchange.line.as_ref().unwrap_or(&exchange.scope);
        let remark = format!("{bytes} ×{runs}{}{place}", if place.is_empty() { "" } else { " · " });
        let row = InspectorRow::new(&title, remark, RowTarget::Node(exchange.at));
        InspectorRow {
            tooltip: format!("{}\n{}", exchange.name, exchange.scope),
            ..row.out_of(exchange.traffic, costs.total[Measure::Traffic])
        }
    };
    vec![
        (RowList::Slowest, ranking(Grouping::Node, Measure::Time)),
        (RowList::Collectives, Truncated::first(rows, exchanges(document, costs).iter(), exchange)),
        (RowList::PeakKinds, kinds),
        (RowList::PeakScopes, ranking(Grouping::Scope, Measure::Peak)),
        (RowList::PeakLines, ranking(Grouping::Line, Measure::Peak)),
        (RowList::PeakBuffers, buffer_rows(document, costs, &live, rows)),
    ]
}

fn content_lists(document: &Document, costs: &Costs, rows: usize) -> Vec<(RowList, Truncated<InspectorRow>)> {
    let (model, stats) = (&costs.counted_in(document).model, Stats::new(document, costs));
    let node_row = |at: NodeRef, remark, amount, most: u64| {
        let row = InspectorRow::of_node(model, at, "", remark, RowTarget::Node(at)).out_of(amount, most);
        InspectorRow { name: costs.tree.name_of(model, at).into(), ..row }
    };
    let largest = |&(at, ty, bytes): &_| {
        node_row(at, format!("{} · {}", model.describe(ty, TYPE_ROOM), byte_size(bytes)), bytes, stats.largest[0].2)
    };
    let heaviest = |&(at, flops): &_| node_row(at, in_units(flops, "FLOP"), flops, stats.heaviest[0].1);
    let op = |&(op, count): &(_, usize)| {
        let query = RowTarget::Query(format!("op:{}", quoted(&model.names[op])));
        InspectorRow::new(&model.names[op], grouped(count), query).out_of(count as u64, stats.ops[0].1 as u64)
    };
    let lines = document.origins().lines(stats.nodes.iter().copied());
    let line = |&(frame, count): &(_, usize)| {
        InspectorRow { remark: counted(count, "node"), ..InspectorRow::of_frame(frame) }
            .out_of(count as u64, lines[0].1 as u64)
    };
    let variable_ops: Vec<_> = stats.variable_ops.iter().map(|&op| &model.names[op]).collect();
    let totals = [
        ("Inputs", stats.inputs, format!("kind:input in:{}", quoted(costs.tree.root.frame(model).name()))),
        ("Constants", stats.constants, "kind:constant".into()),
        ("Variables", stats.variables, format!("op:{}", variable_ops.join("|"))),
    ];
    let totals = totals.into_iter().filter_map(|(name, total, query)| total_row(name, total, query));
    vec![
        (RowList::Totals, Truncated::first(rows, totals, |row| row)),
        (RowList::Largest, Truncated::first(rows, stats.largest.iter(), largest)),
        (RowList::Heaviest, Truncated::first(rows, stats.heaviest.iter(), heaviest)),
        (RowList::Ops, Truncated::first(rows, stats.ops.iter().filter(|(op, _)| !model.names[*op].is_empty()), op)),
        (RowList::Lines, Truncated::first(rows, lines.iter(), line)),
    ]
}

fn total_row(name: &str, Total { sum, counted, unknown }: Total, query: String) -> Option<InspectorRow> {
    let remark = match (counted, unknown) {
        (0, 0) => return None,
        (_, 0) => byte_size(sum),
        (0, _) => format!("{} of unknown size", grouped(unknown)),
        _ => format!("{}, and {} of unknown size", byte_size(sum), grouped(unknown)),
    };
    Some(InspectorRow { tooltip: format!("{sum} B"), ..InspectorRow::new(name, remark, RowTarget::Query(query)) })
}
