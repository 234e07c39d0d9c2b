//! The one selection and the open graph, and the moves that change them.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, drawn_model, in_document};
use super::cost_cache::CostCache;
use super::order_kind::OrderKind;
use super::overlays::Overlays;
use super::view_state::{NamedCall, NamedPath, NodeName, ViewState};
use crate::analysis::edit::Candidate;
use crate::analysis::query::Colouring;
use crate::drawing::view::{Folding, MAX_CALL_DEPTH, Reach, Trace};
use crate::formats::Document;
use crate::graph::{CallFrame, CallPath, CallSite, GraphId, GraphIndex, Model, NodePath, NodeRef, Output};

/// A node that lies behind more calls than this is shown by stepping into its graph, and not by opening them all.
const MAX_DEPTH_IN_PLACE: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Move {
    /// To where the file is best opened.
    Start,
    /// Nowhere: the document has been checked again.
    Stay,
    Restore(ViewState),
    /// To what a view state of the earlier file of a comparison has become.
    Carry(ViewState),
    Select(Option<NodePath>),
    /// To the node that is written at this byte offset.
    SelectAt(u32),
    /// To the node this many rows further in the Order list.
    Step(OrderKind, i32),
    /// Into the callee at the end of these calls, which start in the open graph.
    Enter(Vec<CallSite>),
    /// Out to the graph that is this many calls from the root.
    Leave(usize),
    OpenGraph(GraphId),
    OpenEntry(usize),
    Refold(Folding),
    /// To a node of any graph.
    Show(NodeRef),
    /// To the next match of the search or, if false, the previous one.
    ToMatch(bool),
    /// To a trace from the selected node, or from that of the last trace. `None` ends it.
    Trace(Option<Reach>),
    /// To the paths between the selected node and this one, whose calls start at the root.
    TracePaths(NamedPath),
    Find(String),
    Colour(Option<Colouring>),
    HideMetadata(bool),
}

#[derive(Default)]
pub struct Navigator {
    /// Kept as asked for, so that a name that is gone for a moment, while the user types, is found again.
    pub view_state: ViewState,
    /// How each graph was folded when the user left it.
    foldings: FxHashMap<(Option<String>, Vec<NamedCall>), Folding>,
    /// What the last view was built for.
    pub drawn: Option<(CallPath, Folding)>,
    indexes: RefCell<FxHashMap<GraphId, Rc<GraphIndex>>>,
    pub overlays: Overlays,
    pub costs: CostCache,
    pub source_choice: Option<SourceChoice>,
}

/// An input for which the user is choosing a new source.
pub struct SourceChoice {
    /// From the open graph to the input's.
    pub calls: Vec<CallSite>,
    pub candidates: Vec<(Output, Candidate)>,
}

impl Move {
    /// Whether the groups around the selection should be opened afterwards.
    pub fn reveals_selection(&self) -> bool {
        !matches!(
            self,
            Self::Stay | Self::Restore(_) | Self::Refold(_) | Self::Find(_) | Self::Colour(_) | Self::HideMetadata(_)
        )
    }
}

impl Navigator {
    /// To be called when the document has been read again.
    pub fn forget_ids(&mut self) {
        self.drawn = None;
        self.source_choice = None;
        self.indexes.take();
        self.costs = CostCache::default();
        self.overlays = Overlays::default();
    }

    /// So that the node stays selected once the new text has been read.
    pub fn rename_selection(&mut self, name: &str) {
        self.view_state.selection.iter_mut().for_each(|path| path.node = NodeName(name.into(), 0));
    }

    /// `frame` must be of the document's own model, and not of a merged one.
    pub fn index(&self, frame: CallFrame) -> Rc<GraphIndex> {
        self.indexes.borrow_mut().entry(frame.id).or_insert_with(|| GraphIndex::new(frame.graph()).into()).clone()
    }

    /// A move that leads nowhere changes nothing.
    pub fn make(&mut self, step: Move, document: &Document, comparison: &Option<Comparison>) -> Option<()> {
        let model = drawn_model(document, comparison);
        let (call_path, selection) = self.view_state.resolve(model);
        let open = call_path.frame(model);
        let in_open_graph = |node| Some(NodePath { calls: Vec::new(), node });
        let entry =
            |index: usize| Some(CallPath { root: GraphId::MAIN, entered: model.entries.get(index)?.path.clone() });
        let (call_path, selection) = match step {
            Move::Stay | Move::Restore(_) => return None,
            Move::Refold(folding) => {
                self.view_state.folding = folding;
                return Some(());
            }
            Move::Find(query) => {
                self.view_state.display.query = query;
                return Some(());
            }
            Move::Colour(colouring) => {
                self.view_state.display.colouring = colouring;
                return Some(());
            }
            Move::HideMetadata(is_hidden) => {
                self.view_state.display.hides_metadata = is_hidden;
                return Some(());
            }
            Move::Trace(None) => return self.view_state.folding.trace.take().map(drop),
            Move::Trace(Some(reach)) => return self.trace(model, reach, None),
            Move::TracePaths(other) => return self.trace(model, Reach::Paths(other.node.0.clone()), Some(other)),
            Move::Carry(view_state) => {
                let Comparison { old, merged, .. } = comparison.as_ref()?;
                let (old_path, old_selection) = view_state.resolve(&old.model);
                let at = merged.place_of(old_path.frame(&old.model).locate(&old_selection?)?.1);
                let is_there = selection.and_then(|path| open.locate(&path)).is_some_and(|(_, found)| found == at);
                let start = if view_state.root.is_some() { CallPath::default() } else { call_path };
                way_to(model, start, at).filter(|_| !is_there || view_state.root.is_some())?
            }
            Move::Show(node) => way_to(model, call_path, node)?,
            Move::ToMatch(is_forwards) => {
                let selected = selection.and_then(|path| Some(open.locate(&path)?.1));
                way_to(model, call_path, self.overlays.next_match(selected, is_forwards)?)?
            }
            Move::Start => (entry(0)?, None),
            Move::OpenEntry(index) => (entry(index)?, None),
            Move::OpenGraph(graph) => {
                (model.graphs.get(graph.index()).map(|_| CallPath::leading_to(model, graph))?, None)
            }
            Move::Select(path) => (call_path, path),
            Move::SelectAt(offset) => {
                let NodeRef { graph, node } = document.with_source()?.model.node_at(offset)?;
                let faults = document
                    .diagnostics
                    .iter()
                    .filter(|it| it.span().is_some_and(|it| it.range().contains(&(offset as usize))));
                let faults: Vec<_> = faults.collect();
                // A graph may be at fault in only some of its calls.
                let fits = |frame: &CallFrame| frame.id == graph && faults.iter().all(|it| frame.typing.admits(it));
                match selection.filter(|path| open.follow(&path.calls).is_some_and(|frame| fits(&frame))) {
                    Some(path) => (call_path, Some(NodePath { node, ..path })),
                    None if fits(&open) => (call_path, in_open_graph(node)),
                    None => (CallPath::leading_to_frame(model, graph, fits), in_open_graph(node)),
                }
            }
            Move::Step(sequence, rows) => {
                let open = in_document(document, open)?;
                let from = selection.as_ref().map(NodePath::outermost).filter(|&node| open.has(node));
                (call_path, in_open_graph(sequence.step(&self.index(open).order, from, rows)?))
            }
            Move::Enter(calls) => {
                open.follow(&calls)?;
                (CallPath { entered: [call_path.entered, calls].concat(), ..call_path }, None)
            }
            Move::Leave(depth) => {
                let caller = call_path.entered.get(depth)?.node;
                (CallPath { entered: call_path.entered[..depth].to_vec(), ..call_path }, in_open_graph(caller))
            }
        };
        self.go_to(model, &call_path, selection.as_ref());
        Some(())
    }

    fn go_to(&mut self, model: &Model, call_path: &CallPath, selection: Option<&NodePath>) {
        let left =
            std::mem::replace(&mut self.view_state, ViewState::of(model, call_path, selection, Folding::default()));
        self.foldings.insert((left.root, left.entered), left.folding);
        let key = (self.view_state.root.clone(), self.view_state.entered.clone());
        self.view_state.folding = self.foldings.remove(&key).unwrap_or_default();
        self.view_state.display = left.display;
    }

    /// Traces from the selection, or else from where the last trace did. A neighbourhood is shown in the node's own
    /// graph. Other traces may lead anywhere, so they are shown from where the model starts.
    fn trace(&mut self, model: &Model, reach: Reach, other: Option<NamedPath>) -> Option<()> {
        let ViewState { root, entered, selection, folding, .. } = self.view_state.clone();
        let from_main = |entered: Vec<NamedCall>, selection: NamedPath| {
            let view_state =
                ViewState { root: root.clone(), entered, selection: Some(selection), ..ViewState::default() };
            let (CallPath { root, entered }, selection) = view_state.resolve(model);
            let (way, NodePath { calls, node }) = (CallPath::leading_to(model, root), selection?);
            Some((way.root, NodePath { calls: [way.entered, entered, calls].concat(), node }))
        };
        let earlier = folding.trace.map(|trace| NamedPath::of_names(trace.calls, trace.node));
        let (root, start) = from_main(entered, selection.clone().or(earlier)?)?;
        let other = other.map_or(Some(start.clone()), |other| Some(from_main(Vec::new(), other)?.1))?;

        let shared = start.calls.iter().zip(&other.calls).take_while(|(a, b)| a == b).count();
        let entries =
            model.entries.iter().filter(|entry| root == GraphId::MAIN && start.calls.starts_with(&entry.path));
        let depth = match reach {
            Reach::Around(_) => shared,
            _ => entries
                .map(|entry| entry.path.len())
                .chain([start.calls.len().saturating_sub(MAX_CALL_DEPTH)])
                .max()?
                .min(shared),
        };
        let call_path = CallPath { root, entered: start.calls[..depth].to_vec() };
        let [start, other] = [start, other].map(|end| NodePath { calls: end.calls[depth..].to_vec(), ..end });
        let open = call_path.frame(model);
        let names = |end: &NodePath| {
            open.trail(&end.calls)
                .zip(&end.calls)
                .map(|(frame, site)| (frame.node_name(site.node).into(), site.call))
                .collect()
        };
        let node = open.follow(&start.calls)?.node_name(start.node).into();
        let other_calls = if matches!(reach, Reach::Paths(_)) { names(&other) } else { Vec::new() };
        self.view_state.folding.trace = None;
        self.go_to(model, &call_path, selection.and(Some(&start)));
        self.view_state.folding.trace =
            Some(Trace { calls: names(&start), other_calls, ..Trace::new(node, reach) }.into());
        Some(())
    }
}

/// A node that lies near the open graph is shown in place.
fn way_to(
    model: &Model,
    call_path: CallPath,
    NodeRef { graph, node }: NodeRef,
) -> Option<(CallPath, Option<NodePath>)> {
    model.graphs.get(graph.index())?;
    let open = call_path.frame(model).id;
    let calls = CallPath::calls_between(model, open, graph);
    Some(match calls.len() {
        length if graph == open || (1..=MAX_DEPTH_IN_PLACE).contains(&length) => {
            (call_path, Some(NodePath { calls, node }))
        }
        _ => (CallPath::leading_to(model, graph), Some(NodePath { calls: Vec::new(), node })),
    })
}
