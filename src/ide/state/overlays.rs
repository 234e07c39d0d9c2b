//! What tints and highlights the drawing: the user's search and colouring, or else a comparison or a rewiring.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::comparison::{Comparison, catalogue};
use super::view_state::DisplayOptions;
use crate::analysis::marking::{Hue, LegendClass, Marking};
use crate::analysis::measure::{Costs, Measure};
use crate::analysis::query::{self, Catalogue, Colouring, Columns, Matches, Query, QueryError};
use crate::drawing::view::{NodeToItem, Overlay};
use crate::formats::Document;
use crate::graph::{CallPath, Model, NodeRef};

const MAX_LISTED: usize = 50;
const TYPE_ROOM: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchResults {
    pub count: usize,
    /// Where the selection is among the matches.
    pub position: Option<usize>,
    pub best: Vec<SearchHit>,
    pub error: Option<QueryError>,
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SearchHit {
    pub node: NodeRef,
    pub name: String,
    /// Its op and type, and its graph if the file has several.
    pub remark: String,
}

#[derive(Default)]
pub struct Overlays {
    pub columns: Columns,
    search: Search,
    colours: Option<(Colouring, Marking)>,
    /// What the colours are of, if they are of a cost.
    costs: Option<Rc<Costs>>,
    imposed_tints: Option<Marking>,
    imposed_highlights: Option<Marking>,
    /// Of the last view.
    node_to_item: NodeToItem,
    /// Whether the page has the overlay that all of this makes.
    is_sent: bool,
}

#[derive(Default)]
struct Search {
    query: String,
    matches: Vec<NodeRef>,
    results: SearchResults,
    /// `None` if nothing matches, so that nothing fades.
    highlights: Option<Marking>,
}

impl Overlays {
    /// Tints nodes while the user has chosen no colouring. It lasts until the document is read again.
    pub fn impose_tints(&mut self, marking: Option<Marking>) {
        (self.imposed_tints, self.is_sent) = (marking, false);
    }

    /// Highlights these nodes in place of the search's matches.
    pub fn impose_highlights(&mut self, marking: Option<Marking>) {
        (self.imposed_highlights, self.is_sent) = (marking, false);
    }

    /// Searches and colours again, if `display` has changed.
    pub fn adjust(
        &mut self,
        document: &Document,
        comparison: &Option<Comparison>,
        display: &DisplayOptions,
        costs: Option<Rc<Costs>>,
    ) {
        let catalogue = || catalogue(document, comparison, &self.columns);
        if self.search.query != display.query {
            (self.search, self.is_sent) = (Search::new(&catalogue(), &display.query), false);
        }
        if self.colours.as_ref().map(|(colouring, _)| *colouring) != display.colouring
            || self.costs.as_ref().map(Rc::as_ptr) != costs.as_ref().map(Rc::as_ptr)
        {
            self.colours =
                display.colouring.map(|colouring| (colouring, colouring.marking(&catalogue(), costs.as_deref())));
            (self.costs, self.is_sent) = (costs, false);
        }
    }

    /// Whether the search has found the node, or a comparison a change in it.
    pub fn singles_out(&self, at: NodeRef) -> bool {
        [&self.search.highlights, &self.imposed_tints]
            .into_iter()
            .flatten()
            .any(|marking| marking.class_of(at).is_some())
    }

    pub fn items(&self) -> &NodeToItem {
        &self.node_to_item
    }

    pub fn set_items(&mut self, node_to_item: NodeToItem) {
        (self.node_to_item, self.is_sent) = (node_to_item, false);
    }

    /// `None` if the page has it already. `drawn` is the model that the last view was built from.
    pub fn new_overlay(&mut self, drawn: &Model, open: &CallPath) -> Option<Overlay> {
        let tints = self.colours.as_ref().map(|(_, marking)| marking).or(self.imposed_tints.as_ref());
        let highlights = self.imposed_highlights.as_ref().or(self.search.highlights.as_ref());
        let mut overlay = (!std::mem::replace(&mut self.is_sent, true))
            .then(|| self.node_to_item.overlay(drawn, tints, highlights))?;
        let measure =
            self.colours.as_ref().and_then(|(colouring, _)| colouring.measure()).filter(|&it| it != Measure::Runs);
        if let Some(((measure, costs), tints)) = measure.zip(self.costs.as_ref()).zip(overlay.tints.as_mut()) {
            self.node_to_item.apportion(tints, costs.portions(open, measure));
        }
        Some(overlay)
    }

    pub fn is_searching(&self) -> bool {
        !self.search.query.trim().is_empty() && self.search.results.error.is_none()
    }

    pub fn matches(&self) -> &[NodeRef] {
        &self.search.matches
    }

    pub fn results(&self, selected: Option<NodeRef>) -> SearchResults {
        SearchResults { position: self.position(selected), ..self.search.results.clone() }
    }

    /// The match after the selected one, or before it. It wraps around.
    pub fn next_match(&self, selected: Option<NodeRef>, is_forwards: bool) -> Option<NodeRef> {
        let (matches, position) = (&self.search.matches, self.position(selected));
        let next = match is_forwards {
            true => position.and_then(|at| matches.get(at + 1)).or(matches.first()),
            false => position.and_then(|at| matches[..at].last()).or(matches.last()),
        };
        next.copied()
    }

    fn position(&self, selected: Option<NodeRef>) -> Option<usize> {
        selected.and_then(|selected| self.search.matches.iter().position(|&at| at == selected))
    }
}

impl Search {
    fn new(catalogue: &Catalogue, text: &str) -> Self {
        let model = catalogue.model();
        let (Matches { nodes, partners, hint }, error) = match Query::parse(text) {
            Ok(query) => (query.map(|query| query::find(catalogue, &query)).unwrap_or_default(), None),
            Err(error) => (Matches::default(), Some(error)),
        };
        let finding = |&node: &NodeRef| {
            let ty = catalogue.outputs(node).first().map(|&ty| model.describe(ty, TYPE_ROOM)).unwrap_or_default();
            let graph =
                if model.graphs.len() > 1 { format!("in {}", catalogue.graph_name(node.graph)) } else { "".into() };
            let removal = if catalogue.is_removed(node) { "removed:" } else { "" };
            let parts: Vec<&str> =
                [removal, catalogue.op(node), &ty, &graph].into_iter().filter(|part| !part.is_empty()).collect();
            SearchHit { node, name: catalogue.name(node).into(), remark: parts.join(" ") }
        };
        let best = nodes.iter().take(MAX_LISTED).map(finding).collect();
        Self {
            query: text.into(),
            results: SearchResults { count: nodes.len(), position: None, best, error, hint },
            highlights: (!nodes.is_empty()).then(|| highlights(model, &nodes, &partners)),
            matches: nodes,
        }
    }
}

/// Only the two colours of a chain need a legend.
fn highlights(model: &Model, matches: &[NodeRef], partners: &[NodeRef]) -> Marking {
    let mut marking = Marking::new(model, if partners.is_empty() { "" } else { "Search" });
    for (label, hue, nodes) in [("matches", Hue::Yellow, matches), ("rest of the chain", Hue::Teal, partners)] {
        let class = marking.add_class(LegendClass::new(label, hue));
        nodes.iter().for_each(|&node| marking.mark(node, class));
    }
    marking
}
