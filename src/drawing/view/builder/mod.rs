//! Walks the open groups and callees, and makes a box for each of their members.

mod callers;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::callees::{CalleeFaults, FaultCount};
use super::drawn_graph::DrawnGraph;
use super::indexed_graph::IndexedGraph;
use super::open_graph::OpenGraph;
use super::outline::{FirstView, Group, GroupOrigin, Outline, OutlineLevel, OutlineMember, SMALL_GRAPH};
use super::parts::{Placement, identity};
use super::trace::Traced;
use super::{Fold, Folding, ItemId, ItemNode, ItemRole, Subject, View, ViewItem, edges, labels, stubs};
use crate::graph::{CallFrame, CallSite, Caller, Forwarding, NodeId, NodePath};
use callers::CalleeRoom;
pub use callers::MAX_CALL_DEPTH;

/// A limit on opening callees in place, which recursion would otherwise allow without end.
const MAX_NODES: usize = 1_000_000;

pub struct ViewBuilder<'a> {
    view: View,
    folding: Folding,
    /// A node to bring into view by opening whatever hides it.
    target: Option<&'a NodePath>,
    traced: Option<Traced>,
    callee_faults: CalleeFaults<'a>,
    pending: Vec<PendingGraph<'a>>,
    /// In the order of [`View::open_graphs`].
    drawn: Vec<DrawnGraph<'a>>,
}

/// A graph that is to be drawn.
struct PendingGraph<'a> {
    subject: Subject<'a>,
    calls: Vec<CallSite>,
    /// The position of its caller's graph among those that are drawn.
    outer: Option<usize>,
    frame: Option<ItemId>,
    /// The prefix of every fold key in this graph, made of the calls that lead to it.
    prefix: String,
    /// The callees start open only if they and the graph have no more nodes than this.
    room: usize,
}

/// What the boxes of one graph are made from.
struct GraphVisit<'v, 'a> {
    pending: &'v PendingGraph<'a>,
    open: &'v OpenGraph<'a>,
    first_view: &'v FirstView<'v>,
    room: CalleeRoom,
}

impl<'a> ViewBuilder<'a> {
    /// The view, and `folding` as it had to be changed to show `target`.
    pub fn run(subject: Subject<'a>, folding: &Folding, target: Option<&'a NodePath>) -> (View, Folding) {
        let (room, prefix) = (if folding.flat { 0 } else { SMALL_GRAPH }, String::new());
        let traced = folding.trace.as_ref().and_then(|trace| trace.resolve(frame_of(subject)));
        let mut builder = Self {
            view: View { is_flat: folding.flat, traced: traced.as_ref().map(|it| it.reached.count), ..View::default() },
            folding: folding.clone(),
            target,
            traced,
            callee_faults: CalleeFaults::new(subject),
            pending: vec![PendingGraph { subject, calls: Vec::new(), outer: None, frame: None, prefix, room }],
            drawn: Vec::new(),
        };
        let mut nodes_visited = 0;
        while let Some(pending) = builder.pending.pop().filter(|_| nodes_visited < MAX_NODES) {
            nodes_visited += pending.subject.model[pending.subject.graph].nodes().len();
            builder.add_graph(&pending);
        }
        if target.is_none() {
            edges::connect(&mut builder.view, &builder.drawn);
            for DrawnGraph { open, boxes, .. } in &builder.drawn {
                stubs::add_stubs(&mut builder.view, open, boxes);
                record_placements(&mut builder.view, open, boxes);
            }
        }
        (builder.view, builder.folding)
    }

    fn add_boxes(&mut self, pending: &PendingGraph<'a>, open: &OpenGraph<'a>) -> Vec<Option<ItemId>> {
        let asked = |keys: &BTreeSet<String>| {
            keys.iter().filter_map(|key| key.strip_prefix(&pending.prefix)).map(String::from).collect::<Vec<_>>()
        };
        let opened = asked(&self.folding.opened);
        let keys = [opened.clone(), asked(&self.folding.closed)].concat();
        let outline =
            Outline::new(open, self.folding.flat, &keys, pending.calls.is_empty() && self.folding.trace.is_none());
        let first_view = FirstView::new(&outline, &opened);
        let visit = GraphVisit { pending, open, first_view: &first_view, room: CalleeRoom::new(open, pending.room) };
        let wanted =
            self.next_step(pending).filter(|node| node.index() < open.graph.nodes().len()).map(|n| open.host(n));
        self.view.open_graphs.push((open.id, pending.calls.clone()));

        let mut boxes = vec![None; open.graph.nodes().len()];
        let mut levels = vec![(&outline.top, pending.frame)];
        while let Some((level, parent)) = levels.pop() {
            for member in &level.members {
                let id = match member {
                    OutlineMember::Node(node) => {
                        let id = self.add_node(&visit, *node, level, parent);
                        for guest in open.plumbing.guests(*node) {
                            boxes[guest.index()] =
                                self.is_back(&visit, guest).then(|| self.add_node(&visit, guest, level, parent));
                        }
                        id
                    }
                    OutlineMember::Group(group) => {
                        let is_wanted = wanted.is_some_and(|node| group.nodes.contains(&node));
                        let fold = self.fold(
                            &format!("{}{}", pending.prefix, group.key),
                            first_view.has_open(group),
                            is_wanted,
                        );
                        let id = self.add_group(&visit, group, level, fold, parent);
                        levels.extend(fold.is_open.then(|| (outline.level(group), Some(id))));
                        id
                    }
                };
                member.nodes().iter().for_each(|node| boxes[node.index()] = Some(id));
            }
        }
        boxes
    }

    fn add_graph(&mut self, pending: &PendingGraph<'a>) {
        let open = self.open(pending);
        let boxes = self.add_boxes(pending, &open);
        if let Some((outer, call)) = pending.outer.zip(pending.calls.last())
            && matches!(self.drawn[outer].open.graph[call.node].forwarding, Some(Forwarding::Call | Forwarding::Fusion))
        {
            let position = self.drawn.len();
            self.drawn[outer].callees.insert(call.node, position);
        }
        self.drawn.push(DrawnGraph { open, boxes, outer: pending.outer, callees: FxHashMap::default() });
    }

    /// Adds the next step to the target to the trace, if that leaves it out.
    fn open(&mut self, pending: &PendingGraph<'a>) -> OpenGraph<'a> {
        let PendingGraph { subject, calls, prefix, .. } = pending;
        let (frame, outer) = (frame_of(*subject), pending.outer.map(|outer| &self.drawn[outer].open));
        let mut focus = self.traced.as_ref().and_then(|traced| traced.focus(frame, calls, prefix));
        if let Some((focus, node)) = focus.as_mut().zip(self.next_step(pending).filter(|&node| frame.has(node)))
            && !std::mem::replace(&mut focus.is_shown[node.index()], true)
        {
            focus.anchors.insert(node);
            let key = format!("{prefix}{}", frame.node_name(node));
            self.folding.trace.iter_mut().for_each(|trace| trace.grown.extend([(key.clone(), None)]));
        }
        let callers = match outer.zip(calls.last()) {
            Some((outer, &site)) => [&outer.callers[..], &[Caller { graph: outer.id, site }]].concat(),
            None => subject.callers.to_vec(),
        };
        let indexed = IndexedGraph::new(*subject, callers, focus, outer.is_some());
        if self.folding.flat { OpenGraph::flat(indexed) } else { OpenGraph::new(indexed, outer) }
    }

    /// Whether a folded node gets a box after all.
    fn is_back(&mut self, GraphVisit { pending, open, .. }: &GraphVisit, node: NodeId) -> bool {
        let is_wanted = (pending.subject.is_wanted)(open.at(node));
        self.view.node_to_item.foldable.push((open.at(node), is_wanted));
        let is_faulty = |node| open.faults.of_node(node).is_some();
        let leads_on = self.next_call(pending).is_some_and(|call| call.node == node);
        is_wanted
            || leads_on
            || is_faulty(node)
            || open.users.of(node).iter().any(|edge| is_faulty(edge.user))
            || self.callee_faults.behind(open, open.graph.call_sites(node)).count > 0
            || !open.graph.calls(node).is_empty() && self.folding.opened.contains(&pending.caller_key(open, node))
    }

    /// The node of this graph that is the target, or that calls the graph with the target in it.
    fn next_step(&self, pending: &PendingGraph) -> Option<NodeId> {
        let target = self.target?;
        Some(target.calls.strip_prefix(&pending.calls[..])?.first().map_or(target.node, |call| call.node))
    }

    fn next_call(&self, pending: &PendingGraph) -> Option<CallSite> {
        self.target?.calls.strip_prefix(&pending.calls[..])?.first().copied()
    }

    fn fold(&mut self, key: &str, at_first: bool, is_wanted: bool) -> Fold {
        if is_wanted && !self.folding.is_open(key, at_first) {
            self.folding.set_open(key, true);
        }
        Fold { key: self.view.texts.add(key), is_open: self.folding.is_open(key, at_first) }
    }

    fn add_group(
        &mut self,
        visit: &GraphVisit,
        group: &Group,
        level: &OutlineLevel,
        fold: Fold,
        parent: Option<ItemId>,
    ) -> ItemId {
        let open = visit.open;
        let nodes = || group.nodes.iter().flat_map(|&node| open.plumbing.guests(node).chain([node]));
        let own = |node: NodeId| FaultCount { count: open.faults.count(node), worst: open.faults.of_node(node) };
        let hidden = if fold.is_open || visit.pending.subject.diagnostics.is_empty() {
            FaultCount::default()
        } else {
            let behind = self.callee_faults.behind(open, nodes().flat_map(|node| open.graph.call_sites(node)));
            nodes().map(own).fold(behind, FaultCount::plus)
        };
        let item = ViewItem {
            parent,
            role: if matches!(group.origin, GroupOrigin::Stack(_)) { ItemRole::Stack } else { ItemRole::Group },
            fault: hidden.worst,
            hidden_faults: hidden.count,
            mix: Some(labels::mix(open, &group.nodes)),
            fold: Some(fold),
            identity: identity(&self.view.texts[fold.key], ""),
            ..ViewItem::default()
        };
        self.view.add(item, labels::of_group(open, group, level, visit.pending.subject.python))
    }

    fn add_node(
        &mut self,
        visit: &GraphVisit<'_, 'a>,
        node: NodeId,
        level: &OutlineLevel,
        parent: Option<ItemId>,
    ) -> ItemId {
        let (open, fold) = (visit.open, self.caller_fold(visit, node));
        let is_open = fold.is_some_and(|fold| fold.is_open);
        let hidden =
            if is_open { FaultCount::default() } else { self.callee_faults.behind(open, open.graph.call_sites(node)) };
        let item = ViewItem {
            parent,
            role: if open.graph.calls(node).is_empty() { ItemRole::Node } else { ItemRole::Caller },
            kind: labels::kind(open, node),
            is_outside: open.graph.outside.binary_search(&node).is_ok(),
            step: open.order.step(node),
            fault: open.faults.of_node(node).max(hidden.worst),
            hidden_faults: hidden.count,
            fold,
            node: Some(ItemNode { open_graph: self.drawn.len() as u32, node }),
            identity: identity(&visit.pending.prefix, open.name(node)),
            ..ViewItem::default()
        };
        let id = self.view.add(item, labels::of_node(open, node, level));
        if is_open {
            self.add_callees(visit, node, id);
        }
        id
    }
}

impl PendingGraph<'_> {
    fn caller_key(&self, open: &OpenGraph, node: NodeId) -> String {
        format!("{}{}()", self.prefix, open.name(node))
    }
}

fn frame_of(Subject { model, graph, typing, .. }: Subject) -> CallFrame {
    CallFrame { model, id: graph, typing }
}

fn record_placements(
    View { items, open_graphs, node_to_item, .. }: &mut View,
    open: &OpenGraph,
    boxes: &[Option<ItemId>],
) {
    let placement = |node: NodeId| {
        let own = boxes[node.index()];
        let Some(item) = own.or_else(|| boxes[open.host(node).index()]) else { return Placement::Nowhere };
        if own.is_none() || !items[item.index()].is_open() {
            node_to_item.callees.extend(open.graph.calls(node).iter().map(|call| (item, call.callee)));
        }
        match own {
            _ if items[item.index()].is_group() => Placement::InGroup(item),
            Some(_) => Placement::Own(item),
            None => Placement::Inlined(item),
        }
    };
    let placements = open.graph.ids().map(placement).collect();
    let calls = open_graphs[node_to_item.open_graphs.len()].1.clone();
    node_to_item.open_graphs.push((open.id, calls, placements));
}
