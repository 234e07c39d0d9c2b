//! Opens a call, a fusion, a loop or a branch in place.

use super::{GraphVisit, PendingGraph, ViewBuilder};
use crate::drawing::view::callees::{FaultCount, sole_op};
use crate::drawing::view::open_graph::OpenGraph;
use crate::drawing::view::parts::{ItemLabel, identity};
use crate::drawing::view::{Fold, ItemId, ItemRole, Subject, ViewItem, labels};
use crate::graph::{CallSite, NodeId, NodeRef};
use crate::source::wording::counted;

/// A limit on opening callees in place, which recursion would otherwise allow without end.
pub const MAX_CALL_DEPTH: usize = 16;
/// A caller with more callees than this shows them closed at first.
const FEW_CALLEES: usize = 4;

/// If a graph and all its callees are small enough to be shown at once, what is left for each callee to open its own
/// callees in.
#[derive(Clone, Copy)]
pub struct CalleeRoom(Option<usize>);

impl CalleeRoom {
    pub fn new(open: &OpenGraph, room: usize) -> Self {
        let share = || {
            let (mut left, mut count) = (room.checked_sub(open.graph.nodes().len())?, 0);
            let calls = open.graph.ids().map(|node| open.graph.calls(node));
            for call in calls.filter(|calls| sole_op(open.model, calls).is_none()).flatten() {
                left = left.checked_sub(open.model[call.callee].nodes().len())?;
                count += 1;
            }
            Some(left / count.max(1))
        };
        Self(share())
    }
}

impl<'a> ViewBuilder<'a> {
    /// The fold state of a node that calls graphs, or `None` if it cannot be opened in place.
    pub(super) fn caller_fold(&mut self, visit: &GraphVisit, node: NodeId) -> Option<Fold> {
        let &GraphVisit { pending, open, first_view, room } = visit;
        let calls = open.graph.calls(node);
        if calls.is_empty() || pending.calls.len() >= MAX_CALL_DEPTH {
            return None;
        }
        let is_summarised = sole_op(open.model, calls).is_some()
            && self.callee_faults.behind(open, open.graph.call_sites(node)).count == 0;
        let is_wanted = self.next_call(pending).is_some_and(|call| call.node == node);
        let at_first = (room.0.is_some() || first_view.has_open_caller(node)) && !is_summarised;
        let fold = self.fold(&pending.caller_key(open, node), at_first, is_wanted);
        (fold.is_open || !is_summarised).then_some(fold)
    }

    /// A sole callee lies directly in its caller. Several get a group each.
    pub(super) fn add_callees(&mut self, visit: &GraphVisit<'_, 'a>, node: NodeId, caller: ItemId) {
        let (open, mut sites) = (visit.open, Vec::from_iter(visit.open.graph.call_sites(node)));
        let counted = open.flow.loop_at(open.at(node)).filter(|it| it.trips.is_some() && !self.folding.flat);
        if let Some(condition) = counted.map(|it| it.condition).filter(|&site| !self.is_condition_back(visit, site)) {
            sites.retain(|&site| site != condition);
            self.view.node_to_item.callees.push((caller, open.graph.calls(node)[condition.call].callee));
        }
        for &site in &sites {
            let frame = if sites.len() > 1 { self.add_callee_group(visit, site, caller) } else { caller };
            let Some((graph, typing)) = open.model.enter(open.graph, open.typing, site) else { continue };
            if !self.view[frame].is_open() {
                self.view.node_to_item.callees.push((frame, graph));
                continue;
            }
            self.pending.push(PendingGraph {
                subject: Subject { graph, typing, ..visit.pending.subject },
                calls: [&visit.pending.calls[..], &[site]].concat(),
                outer: Some(self.drawn.len()),
                frame: Some(frame),
                prefix: prefix(visit, site),
                room: visit.room.0.map_or(0, |room| room + open.model[graph].nodes().len()),
            });
        }
    }

    /// A counted loop's condition says nothing that its count does not.
    fn is_condition_back(&mut self, visit: &GraphVisit, site: CallSite) -> bool {
        let graph = visit.open.graph.calls(site.node)[site.call].callee;
        let nodes = visit.open.model[graph].ids().map(|node| NodeRef { graph, node });
        let (foldable, is_wanted) = (&mut self.view.node_to_item.foldable, visit.pending.subject.is_wanted);
        let first = foldable.len();
        foldable.extend(nodes.map(|at| (at, is_wanted(at))));
        foldable[first..].iter().any(|&(_, is_wanted)| is_wanted)
            || self.next_call(visit.pending) == Some(site)
            || self.folding.opened.contains(&prefix(visit, site))
            || self.callee_faults.behind(visit.open, [site]).count > 0
    }

    fn add_callee_group(&mut self, visit: &GraphVisit, site: CallSite, caller: ItemId) -> ItemId {
        let (open, prefix, calls) = (visit.open, prefix(visit, site), visit.open.graph.calls(site.node));
        let fold = self.fold(&prefix, calls.len() <= FEW_CALLEES, self.next_call(visit.pending) == Some(site));
        let hidden = if fold.is_open { FaultCount::default() } else { self.callee_faults.behind(open, [site]) };
        let item = ViewItem {
            parent: Some(caller),
            role: ItemRole::Group,
            fault: hidden.worst,
            hidden_faults: hidden.count,
            fold: Some(fold),
            identity: identity(&prefix, ""),
            ..ViewItem::default()
        };
        let (names, callee) = (&open.model.names, &open.model[calls[site.call].callee]);
        let label = ItemLabel {
            title: labels::tail(&names[calls[site.call].role], 24),
            note: format!(" {}", labels::tail(&names[callee.name], 24)),
            detail: counted(callee.nodes().len(), "node").into(),
        };
        self.view.add(item, label)
    }
}

fn prefix(visit: &GraphVisit, site: CallSite) -> String {
    format!("{}{}({})/", visit.pending.prefix, visit.open.name(site.node), site.call)
}
