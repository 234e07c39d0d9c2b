//! All the costs of a file in plain numbers, for scripts.

use serde::Serialize;

use super::Workspace;
use super::rows::QualifiedName;
use crate::analysis::measure::{Basis, Costs, Figure, Grouping, Measure, microseconds};
use crate::formats::{Devices, Document};
use crate::graph::{NodeRef, short_op};

/// Printed as JSON: fields may be added, but never renamed or removed. `None` stands for what cannot be known.
#[derive(Serialize)]
pub struct CostReport {
    flops: Option<u64>,
    peak_bytes: Option<u64>,
    assigned_bytes: Option<u64>,
    traffic_bytes: Option<u64>,
    uncounted_nodes: usize,
    devices: u64,
    per_device: bool,
    per_example: bool,
    figures: Vec<PrintedFigure>,
    memory: serde_json::Map<String, serde_json::Value>,
    pub collectives: Vec<Exchange>,
    times: Vec<NodeTime>,
    unmatched_microseconds: Option<f64>,
}

#[derive(Serialize)]
struct PrintedFigure {
    name: &'static str,
    value: serde_json::Value,
    basis: &'static str,
    of: String,
    notes: Vec<String>,
}

/// One collective.
#[derive(Serialize)]
pub struct Exchange {
    graph: String,
    pub name: String,
    pub op: String,
    /// Of one run's result.
    pub bytes: Option<u64>,
    pub runs: Option<u64>,
    /// Of the mesh.
    pub axes: Vec<String>,
    pub scope: String,
    pub line: Option<String>,
    #[serde(skip)]
    pub at: NodeRef,
    #[serde(skip)]
    pub traffic: u64,
}

#[derive(Serialize)]
struct NodeTime {
    graph: String,
    name: String,
    microseconds: f64,
    self_microseconds: f64,
    flops_per_second: Option<u64>,
}

impl Workspace {
    /// Of the program that the open graph is a part of.
    pub fn cost_report(&mut self) -> Option<CostReport> {
        let (costs, document) = (self.program_costs()?, &self.document);
        let (model, figures) = (&document.model, costs.figures(document));
        let (devices, per_device) = match document.program().devices {
            Devices::One => (1, true),
            Devices::OneOf(count) => (count, true),
            Devices::All(count) => (count, false),
        };
        let timed = (0..costs.amounts.len()).filter(|&node| costs.amounts[node][Measure::TotalTime] > 0);
        let times = costs.sums(model, timed, Grouping::Node, Measure::TotalTime).into_iter().map(|sum| {
            let QualifiedName { graph, node: name } = QualifiedName::of(model, costs.tree.nodes[sum.top].at);
            let [total, own] = [Measure::TotalTime, Measure::Time].map(|measure| sum.amounts[measure]);
            let flops_per_second = costs.times.as_ref().and_then(|times| times.rate(sum.amounts[Measure::Flops], own));
            NodeTime {
                graph,
                name,
                microseconds: microseconds(total),
                self_microseconds: microseconds(own),
                flops_per_second,
            }
        });
        let is_incomplete =
            |it: &Figure| it.measure == Measure::Traffic && matches!(it.basis, Basis::AtLeast | Basis::Estimate);
        Some(CostReport {
            flops: costs.known_flops(),
            peak_bytes: costs.memory.as_ref().map(|memory| memory.peak()),
            assigned_bytes: costs.assignment(document).map(|assignment| assignment.bytes(|_| true)),
            traffic_bytes: (!figures.iter().any(is_incomplete)).then(|| costs.total[Measure::Traffic]),
            uncounted_nodes: costs.uncounted(),
            devices,
            per_device,
            per_example: costs.is_for_one_example(),
            figures: figures.into_iter().map(PrintedFigure::new).collect(),
            memory: costs
                .peak_by_kind(document)
                .into_iter()
                .map(|(kind, bytes)| (kind.name().into(), bytes.into()))
                .collect(),
            collectives: exchanges(document, &costs),
            times: times.collect(),
            unmatched_microseconds: costs.times.as_ref().map(|times| microseconds(times.unmatched)),
        })
    }
}

impl PrintedFigure {
    fn new(figure: Figure) -> Self {
        let (name, value, basis) = (figure.measure.key(), figure.in_plain_units(), figure.basis.name());
        Self { name, value, basis, of: figure.extent, notes: figure.notes }
    }
}

/// The most traffic first.
pub(super) fn exchanges(document: &Document, costs: &Costs) -> Vec<Exchange> {
    let model = &document.model;
    let exchange = |&(node, inner, bytes): &(usize, NodeRef, Option<u64>)| {
        let placed = costs.tree.nodes[node];
        let QualifiedName { graph, node: name } = QualifiedName::of(model, placed.at);
        let groups = document.collective(inner).map(|collective| collective.groups).unwrap_or_default();
        let axes = document.mesh().map(|mesh| mesh.axes_of(&groups)).unwrap_or_default();
        Exchange {
            graph,
            name,
            op: short_op(&model.names[model.node(inner).op]).into(),
            bytes,
            runs: costs.tree.runs(node).at_most(),
            axes: axes.into_iter().map(String::from).collect(),
            scope: costs.group_name(model, node, Grouping::Scope),
            line: placed.place.line.map(|line| costs.tree.places.lines[line as usize].short_place()),
            at: placed.at,
            traffic: costs.amounts[node][Measure::Traffic],
        }
    };
    let mut exchanges: Vec<_> = costs.collectives.iter().map(exchange).collect();
    exchanges.sort_by_key(|exchange| std::cmp::Reverse(exchange.traffic));
    exchanges
}
