//! Moving about. Every pane changes the one selection and the open graph by a [`Move`], and shows the [`Navigation`]
//! that comes back.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::rows::MAX_LISTED;
use super::state::{Move, SearchResults, ViewState, drawn_model};
use super::{GraphSummary, NodeDetails, Workspace};
use crate::analysis::query::Colouring;
use crate::drawing::view::{self, Overlay, Subject, View};
use crate::graph::{CallFrame, CallPath, GraphId, Model};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Navigation {
    pub view_state: ViewState,
    /// From the root to the open graph.
    pub trail: Vec<Breadcrumb>,
    pub summary: GraphSummary,
    pub selected: Option<NodeDetails>,
    pub results: SearchResults,
    /// `None` if the last one still holds.
    pub overlay: Option<Overlay>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breadcrumb {
    pub graph: String,
    /// The node that calls it.
    pub caller: Option<String>,
}

impl Workspace {
    /// Also gives a new view, if the drawing has to change. `None` if the document has no graph.
    pub fn navigate(&mut self, step: Move) -> Option<(Navigation, Option<View>)> {
        if let Move::Restore(view_state) | Move::Carry(view_state) = &step {
            self.navigator.view_state = view_state.clone();
        }
        if !self.has_graph() {
            return None;
        }
        let reveals_selection = step.reveals_selection();
        self.navigator.make(step, &self.document, &self.comparison);
        let measure = self.navigator.view_state.display.colouring.and_then(Colouring::measure);
        let costs = measure.and_then(|_| self.program_costs());
        self.navigator.overlays.adjust(&self.document, &self.comparison, &self.navigator.view_state.display, costs);
        let view = self.new_view(reveals_selection);

        let model = drawn_model(&self.document, &self.comparison);
        let (call_path, selection) = self.navigator.view_state.resolve(model);
        let overlay = self.navigator.overlays.new_overlay(model, &call_path);
        let open = call_path.frame(model);
        let navigation = Navigation {
            view_state: self.navigator.view_state.clone(),
            trail: trail(model, &call_path),
            results: self.navigator.overlays.results(selection.as_ref().and_then(|path| Some(open.locate(path)?.1))),
            overlay,
            summary: self.summary(MAX_LISTED)?,
            selected: self.details(MAX_LISTED),
        };
        Some((navigation, view))
    }

    /// Goes to where the file is best opened, with this search, and draws nothing.
    pub fn start(&mut self, query: &str) {
        if self.has_graph() {
            self.navigator.make(Move::Start, &self.document, &self.comparison);
            self.navigator.view_state.display.query = query.into();
            self.navigator.overlays.adjust(&self.document, &self.comparison, &self.navigator.view_state.display, None);
        }
    }

    /// Makes `graph` the one that edits apply to, and draws nothing.
    pub fn open_graph(&mut self, graph: GraphId) {
        if self.has_graph() {
            self.navigator.make(Move::OpenGraph(graph), &self.document, &self.comparison);
        }
    }

    /// Where the open graph is named in the source, if it is.
    pub fn graph_span(&self) -> Option<Span> {
        let span = self.document.with_source()?.model[self.frame_behind(&[])?.id].name_span;
        (span != Span::default()).then_some(span)
    }

    /// Where the selected node is defined in the source.
    pub fn selection_span(&self) -> Option<Span> {
        let (document, path) = (self.document.with_source()?, self.location()?.1?);
        let frame = self.frame_behind(&path.calls).filter(|frame| frame.has(path.node))?;
        Some(document.model[frame.id][path.node].span)
    }

    /// `None` if the last view still holds.
    fn new_view(&mut self, reveals_selection: bool) -> Option<View> {
        let Self { document, comparison, navigator, .. } = self;
        let model = drawn_model(document, comparison);
        let (call_path, selection) = navigator.view_state.resolve(model);
        let open = call_path.frame(model);
        let callers = call_path.callers(model);
        let selected = selection.as_ref().and_then(|path| Some(open.locate(path)?.1));
        let is_wanted = |at| Some(at) == selected || navigator.overlays.singles_out(at);
        let subject = Subject::new(model, &document.diagnostics, open.id);
        let subject = Subject {
            typing: open.typing,
            callers: &callers,
            python: Some(document),
            is_wanted: &is_wanted,
            ..subject
        };
        if let Some(selection) = selection.filter(|_| reveals_selection) {
            navigator.view_state.folding = view::reveal(subject, &navigator.view_state.folding, &selection);
        }
        let wanted = Some((call_path, navigator.view_state.folding.clone()));
        if navigator.drawn == wanted && navigator.overlays.items().suits(is_wanted) {
            return None;
        }
        navigator.drawn = wanted;
        let mut view = view::build(subject, &navigator.view_state.folding);
        navigator.overlays.set_items(take(&mut view.node_to_item));
        if self.comparison.is_some() {
            self.renumber(&mut view);
        }
        Some(view)
    }

    /// Numbers the nodes as the document's own order does, in which the removed nodes of a comparison have no place.
    fn renumber(&self, View { items, open_graphs, .. }: &mut View) {
        let model = &self.document.model;
        for item in items {
            item.step = item.node.and_then(|place| {
                let id = open_graphs[place.open_graph as usize].0;
                let frame = model.graphs.get(id.index()).map(|_| CallFrame::root(model, id))?;
                frame.has(place.node).then(|| self.navigator.index(frame).order.step(place.node))?
            });
        }
    }
}

fn trail(model: &Model, call_path: &CallPath) -> Vec<Breadcrumb> {
    let frames = call_path.frames(model);
    let callers =
        frames.iter().zip(&call_path.entered).map(|(frame, call)| Some(frame.node_name(call.node).to_owned()));
    let breadcrumb = |(frame, caller): (&CallFrame, _)| Breadcrumb { graph: frame.name().to_owned(), caller };
    frames.iter().zip([None].into_iter().chain(callers)).map(breadcrumb).collect()
}
