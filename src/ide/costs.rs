//! The cost table, and its flame chart.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Workspace;
use super::rows::Truncated;
use super::state::program_around;
use crate::analysis::measure::{Amounts, Costs, Figure, Flame, Grouping, Measure, Sum, microseconds};
use crate::graph::{CallPath, Model, NodeRef, Runs};
use crate::source::wording::{counted, csv_text, in_units};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostRequest {
    /// `None` for scopes, if the file has any.
    pub grouping: Option<Grouping>,
    /// What to sort by. `None` for the most telling column that the file has.
    pub order: Option<Measure>,
    pub within: Option<CostFilter>,
    pub rows: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CostFilter {
    /// The nodes of one row.
    Group(Grouping, String),
    /// Those of one bar of the flame chart.
    Flame(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostTable {
    /// Of the whole program.
    pub figures: Vec<Figure>,
    pub whole: Amounts,
    pub grouping: Grouping,
    pub order: Measure,
    /// Those in which the file has anything.
    pub columns: Vec<Measure>,
    /// Of the nodes that pass the search and the filter.
    pub rows: Truncated<CostRow>,
    pub flames: Vec<Flame>,
    /// What the flames are of.
    pub charted: Measure,
    pub is_searched: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostRow {
    /// Empty for the nodes that have no scope, line or phase.
    pub name: String,
    /// The name for a narrow column.
    pub title: String,
    /// A node's op and scope, or how many nodes a sum has.
    pub remark: String,
    /// A node's Python line.
    pub line: String,
    /// The node, or the one of a sum that has the most.
    pub node: NodeRef,
    pub amounts: Amounts,
    pub are_runs_known: bool,
    /// Achieved FLOP/s.
    pub rate: Option<u64>,
}

impl Workspace {
    /// Of the program that the open graph is a part of. It follows the search.
    pub fn cost_table(&mut self, CostRequest { grouping, order, within, rows }: &CostRequest) -> Option<CostTable> {
        let costs = self.program_costs()?;
        let usual = || if costs.tells(Grouping::Scope) { Grouping::Scope } else { Grouping::Node };
        let (model, grouping) = (&self.document.model, grouping.unwrap_or_else(usual));
        let has = |measure: &Measure| costs.total[*measure] > 0;
        let order =
            order.or([Measure::Time, Measure::Flops, Measure::Peak].into_iter().find(has)).unwrap_or(Measure::Bytes);
        let found = self.found_nodes(&costs);
        let is_wanted = |&node: &usize| {
            found.as_ref().is_none_or(|found| found.contains(&costs.tree.nodes[node].at))
                && within.as_ref().is_none_or(|filter| filter.admits(model, &costs, node))
        };
        let nodes: Vec<usize> = (0..costs.amounts.len()).filter(is_wanted).collect();
        let order = if order == Measure::TotalTime && grouping != Grouping::Node { Measure::Time } else { order };
        let sums = costs.sums(model, nodes.iter().copied(), grouping, order);
        let charted = match order {
            Measure::Runs => Measure::Flops,
            Measure::TotalTime => Measure::Time,
            order => order,
        };
        Some(CostTable {
            figures: costs.figures(&self.document),
            whole: costs.total,
            columns: Measure::ALL
                .into_iter()
                .filter(has)
                .filter(|&it| it != Measure::TotalTime || grouping == Grouping::Node)
                .collect(),
            rows: Truncated::first(*rows, sums.iter(), |sum| CostRow::new(model, &costs, sum, grouping)),
            flames: costs.flames(nodes.into_iter(), charted),
            charted,
            is_searched: found.is_some(),
            grouping,
            order,
        })
    }

    pub(super) fn program_costs(&mut self) -> Option<Rc<Costs>> {
        let open = self.open_path()?;
        Some(self.costs_of(program_around(&self.document.model, &open)))
    }

    pub(super) fn costs_of(&mut self, root: CallPath) -> Rc<Costs> {
        self.navigator.costs.of(&mut self.document, root)
    }

    /// The search's matches, with a fusion in place of a match inside it. `None` if there is no search.
    fn found_nodes(&self, costs: &Costs) -> Option<FxHashSet<NodeRef>> {
        let (model, overlays) = (&self.document.model, &self.navigator.overlays);
        let apart: FxHashSet<_> = costs.tree.instances.iter().map(|instance| instance.graph).collect();
        let host = |&at: &NodeRef| {
            model.graphs.get(at.graph.index())?;
            let callers = std::iter::successors(Some(at), |at| Some(model.value_flow().sole_caller(at.graph)?.node()));
            callers.take(8).find(|at| apart.contains(&at.graph))
        };
        overlays.is_searching().then(|| overlays.matches().iter().filter_map(host).collect())
    }
}

impl CostFilter {
    /// Of the rows that it was chosen from.
    pub fn grouping(&self) -> Grouping {
        if let Self::Group(grouping, _) = self { *grouping } else { Grouping::Scope }
    }

    fn admits(&self, model: &Model, costs: &Costs, node: usize) -> bool {
        match self {
            Self::Group(grouping, name) => costs.group_name(model, node, *grouping) == *name,
            Self::Flame(path) => costs.flame_path(node).take(path.len()).eq(path),
        }
    }
}

impl CostRow {
    pub(super) fn new(model: &Model, costs: &Costs, sum: &Sum, grouping: Grouping) -> Self {
        let (placed, name) = (costs.tree.nodes[sum.top], costs.group_name(model, sum.top, grouping));
        let frame = placed.place.line.map(|line| &costs.tree.places.lines[line as usize]);
        let named = |grouping| costs.group_name(model, sum.top, grouping);
        let parts = match grouping {
            Grouping::Node => vec![named(Grouping::Op), named(Grouping::Scope), named(Grouping::Phase)],
            Grouping::Line => {
                vec![frame.map(|frame| frame.function.clone()).unwrap_or_default(), counted(sum.nodes, "node")]
            }
            _ => vec![counted(sum.nodes, "node")],
        };
        let line = frame.map(|frame| frame.short_place()).unwrap_or_default();
        Self {
            title: match grouping {
                _ if name.is_empty() => format!("(no {})", grouping.key()),
                Grouping::Line if frame.is_some() => line.clone(),
                _ => name.clone(),
            },
            name,
            remark: parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "),
            line: if grouping == Grouping::Node { line } else { String::new() },
            node: placed.at,
            amounts: sum.amounts,
            are_runs_known: costs.tree.runs(sum.top) != Runs::Unknown,
            rate: costs
                .times
                .as_ref()
                .and_then(|times| times.rate(sum.amounts[Measure::Flops], sum.amounts[Measure::Time])),
        }
    }

    /// Empty for nothing at all.
    pub fn written(&self, measure: Measure) -> String {
        match self.amounts[measure] {
            _ if measure == Measure::Runs && !self.are_runs_known => "?".into(),
            0 if measure != Measure::Runs => String::new(),
            amount => measure.written(amount),
        }
    }

    pub fn written_rate(&self) -> String {
        self.rate.map(|rate| in_units(rate, "FLOP/s")).unwrap_or_default()
    }
}

impl CostTable {
    pub fn has_rates(&self) -> bool {
        [Measure::Time, Measure::Flops].iter().all(|measure| self.columns.contains(measure))
    }

    /// With plain numbers: bytes, FLOPs and microseconds.
    pub fn csv(&self) -> String {
        let is_time = |measure| matches!(measure, Measure::Time | Measure::TotalTime);
        let heading =
            |&measure: &Measure| format!("{}{}", measure.title(), if is_time(measure) { " (us)" } else { "" });
        let headings = [self.grouping.title(), "Details", "Line"]
            .map(String::from)
            .into_iter()
            .chain(self.columns.iter().map(heading));
        let mut lines = vec![headings.chain(self.has_rates().then(|| "FLOP/s".into())).collect::<Vec<_>>()];
        for row in &self.rows.shown {
            let number = |&measure: &Measure| match row.amounts[measure] {
                _ if measure == Measure::Runs && !row.are_runs_known => String::new(),
                amount if is_time(measure) => format!("{:.3}", microseconds(amount)),
                amount => amount.to_string(),
            };
            let rate = self.has_rates().then(|| row.rate.map(|rate| rate.to_string()).unwrap_or_default());
            let texts = [&row.name, &row.remark, &row.line].map(|text| csv_text(text));
            lines.push(texts.into_iter().chain(self.columns.iter().map(number)).chain(rate).collect());
        }
        lines.into_iter().map(|line| line.join(",") + "\r\n").collect()
    }
}
