//! What the inspector says of a node from the value flow: where its values come from, and how often it runs.

use serde::{Deserialize, Serialize};

use super::rows::{InspectorRow, RowTarget, Truncated};
use crate::graph::{CallFrame, Caller, Forwarding, NodePath, NodeRef, Output, Runs, StateRole, Value, ValueFlow};
use crate::source::wording::grouped;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// What the user's program calls its value.
    pub label: Option<String>,
    /// A sentence, unless it runs just once.
    pub runs: Option<String>,
    /// Of the node itself if it only passes a value on, and otherwise of each input that does.
    pub sources: Truncated<InspectorRow>,
    /// A loop's values, each with its role and what it starts as.
    pub state: Truncated<InspectorRow>,
}

/// The graph that is open, as the values of a selection see it.
struct Vantage<'a> {
    flow: ValueFlow<'a>,
    open: CallFrame<'a>,
    /// The calls that lead to it.
    entered: &'a [Caller],
}

impl Provenance {
    /// `entered` are the calls that lead to `open`.
    pub(super) fn of(open: CallFrame, entered: &[Caller], path: &NodePath, rows: usize) -> Option<Self> {
        let ((frame, at), flow) = (open.locate(path)?, open.model.value_flow());
        let inner = open.trail(&path.calls).zip(&path.calls).map(|(frame, &site)| Caller { graph: frame.id, site });
        let callers: Vec<Caller> = entered.iter().copied().chain(inner).collect();
        let (vantage, graph) = (Vantage { flow, open, entered }, frame.graph());
        let value = |output| Value::new(callers.clone(), at.graph, output);
        let own = value(Output { node: at.node, port: 0 });

        let forwarding = graph[at.node].forwarding;
        let passes_on =
            matches!(forwarding, Some(Forwarding::Parameter(_) | Forwarding::Element(_) | Forwarding::Identity));
        let sources = match forwarding {
            _ if passes_on => vantage.sources(own.clone(), ""),
            Some(Forwarding::Loop) => Vec::new(),
            _ => {
                let operands = (0..graph.inputs(at.node).len())
                    .filter_map(|position| Some((position, graph.operand(at.node, position)?)));
                let indirect = operands
                    .filter(|(_, it)| graph[it.node].forwarding.is_some() || graph[it.node].primitive.is_some());
                indirect.flat_map(|(position, it)| vantage.sources(value(it), &format!("input {position}"))).collect()
            }
        };
        let roles = flow.loop_at(at).map_or(&[][..], |known| &known.roles);
        let state = |(index, role): (usize, &StateRole)| match flow.first_state(callers.clone(), at, index) {
            Some(first) => vantage.row(&flow.source(first), role.name().into()),
            None => InspectorRow::new("", role.name().into(), RowTarget::Missing),
        };
        let label = graph[at.node].label().or_else(|| flow.label(own).filter(|_| passes_on));
        Some(Self {
            label: label.filter(|&label| label != graph[at.node].name).map(|label| open.model.names[label].into()),
            runs: how_often(flow, &callers, at),
            sources: Truncated::first(rows, sources.into_iter(), |row| row),
            state: Truncated::first(rows, roles.iter().enumerate(), state),
        })
    }
}

impl Vantage<'_> {
    /// Empty if the value is computed where it stands. `what` starts each remark.
    fn sources(&self, value: Value, what: &str) -> Vec<InspectorRow> {
        let remark = |how: &str| [what, how].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
        let (source, origin) = (self.flow.source(value.clone()), self.flow.origin(value.clone()));
        if origin != source && self.flow.label(origin.clone()).is_some() {
            return vec![self.row(&origin, remark("sliced or reshaped"))];
        }
        if let Some(ends) = self.flow.loop_sources(&source) {
            let rows = ends.into_iter().zip(["before the loop", "in the step before"]);
            return rows.filter_map(|(end, how)| Some(self.row(&self.flow.source(end?), remark(how)))).collect();
        }
        let is_fused = source.callers.get(value.callers.len()).is_some_and(|it| it.node() == value.node())
            && self.flow.model().node(value.node()).forwarding == Some(Forwarding::Fusion);
        Vec::from_iter((source != value && !is_fused).then(|| self.row(&source, remark(""))))
    }

    fn row(&self, value: &Value, remark: String) -> InspectorRow {
        let (model, node) = (self.open.model, value.output.node);
        let own = model.node(value.node());
        let calls =
            value.callers.strip_prefix(self.entered).map(|inner| Vec::from_iter(inner.iter().map(|it| it.site)));
        let target = match calls.filter(|calls| self.open.follow(calls).is_some_and(|frame| frame.id == value.graph)) {
            Some(calls) => RowTarget::Neighbour(NodePath { calls, node }),
            None => RowTarget::Node(value.node()),
        };
        let port = (value.output.port > 0).then(|| format!(":{}", value.output.port));
        let parts: String =
            port.into_iter().chain(value.elements.iter().rev().map(|index| format!("[{index}]"))).collect();
        let tooltip = format!("{}, in {}", &model.names[own.name], &model.names[model[value.graph].name]);
        InspectorRow { tooltip, ..InspectorRow::of_node(model, value.node(), &parts, remark, target) }
    }
}

fn how_often(flow: ValueFlow, callers: &[Caller], at: NodeRef) -> Option<String> {
    let times = |count: u64| if count == 1 { "once".into() } else { format!("{} times", grouped(count)) };
    let own = match callers.iter().map(|&caller| flow.runs(caller)).fold(Runs::ONCE, Runs::times) {
        Runs::ONCE => None,
        Runs::Exactly(count) => Some(format!("Runs {}.", times(count))),
        Runs::AtMost(count) => Some(format!("Runs at most {}, since it lies in a branch.", times(count))),
        Runs::Unknown => Some("How often it runs is not known before it does.".into()),
    };
    let body = flow.loop_at(at).map(|known| match known.trips {
        Some(trips) => format!("Its body runs {}{}.", times(trips), if own.is_some() { " for each" } else { "" }),
        None => "How often its body runs is not known before it does.".into(),
    });
    own.into_iter().chain(body).reduce(|own, body| format!("{own} {body}"))
}
