//! Searching without moving. The page's own search is a [`Move`](super::Move), since it changes the drawing.

use super::Workspace;
use super::state::catalogue;
use crate::analysis::query::{self, Catalogue, Completion, Matches, Query};
use crate::graph::NodeRef;
use crate::source::Suggester;

impl Workspace {
    pub fn find(&self, query: &Query) -> Matches {
        query::find(&self.catalogue(), query)
    }

    /// In any graph, by its name or by what the user calls its value. An error suggests another name.
    pub fn any_node_named(&self, name: &str) -> Result<NodeRef, String> {
        let model = self.model();
        let names = |at: NodeRef| {
            [Some(model.node(at).name), model.node(at).label()].into_iter().flatten().map(|it| &model.names[it])
        };
        let is_named = |&at: &NodeRef| names(at).any(|own| own == name || Some(own) == name.strip_prefix('%'));
        model.node_refs().find(is_named).ok_or_else(|| {
            let nearest = Suggester::default().nearest(name, model.node_refs().flat_map(names));
            format!(
                "no node is named `{name}`{}",
                nearest.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default()
            )
        })
    }

    /// What could follow a query that has been typed up to the cursor.
    pub fn completions(&self, typed: &str) -> Vec<Completion> {
        query::complete(&self.catalogue(), typed)
    }

    pub(super) fn catalogue(&self) -> Catalogue<'_> {
        catalogue(&self.document, &self.comparison, &self.navigator.overlays.columns)
    }
}
