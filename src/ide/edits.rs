//! Changes to the graph. A workspace only works them out: the editor makes them, so that it can undo them.

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::analysis::edit::{Accepted, Action, Editing, Refusal};
use crate::formats::WithSource;
use crate::graph::{CallFrame, CallSite, NodeId, NodePath};
use crate::source::refusals::IMPOSSIBLE_EDIT;
use crate::source::{Diagnostic, Suggester, TextEdit, codes};

/// An edit that has passed the checks.
pub struct Edited {
    /// Of the present source, in order and without overlaps.
    pub edits: Vec<TextEdit>,
    /// The edited text, opened.
    pub result: Workspace,
    /// The faults of the result that were hidden behind the one that the edit repairs.
    pub uncovered: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum ExtractScope {
    Selection,
    /// Those of the search that lie in the open graph.
    Matches,
    Trace,
}

impl Workspace {
    /// `calls` lead from the open graph to the one that `action` names nodes of.
    pub fn edit(&mut self, calls: &[CallSite], action: &Action) -> Result<Edited, Refusal> {
        self.document.printed();
        let accepted = self.editing(calls, &action.nodes())?.perform(action)?;
        if let Action::Rename(_, name) = action {
            self.navigator.rename_selection(name);
        }
        Ok(accepted.into())
    }

    /// A new file with the `nodes`, those up to `depth` edges upstream of them, and whatever all these need.
    pub fn extract(&mut self, calls: &[CallSite], nodes: &[NodeId], depth: usize) -> Result<Self, Refusal> {
        self.document.printed();
        self.editing(calls, nodes)?.extract(nodes, depth).map(Self::new)
    }

    /// The nodes in `scope`, after the calls that lead to their graph.
    pub fn nodes_in(&self, scope: ExtractScope) -> Option<(Vec<CallSite>, Vec<NodeId>)> {
        let (open, navigator) = (self.frame_behind(&[])?, &self.navigator);
        let nodes = match scope {
            ExtractScope::Selection => return self.location()?.1.map(|NodePath { calls, node }| (calls, vec![node])),
            ExtractScope::Matches => navigator
                .overlays
                .matches()
                .iter()
                .filter(|at| at.graph == open.id && open.has(at.node))
                .map(|at| at.node)
                .collect(),
            ExtractScope::Trace => navigator.view_state.folding.trace.as_ref()?.nodes(open),
        };
        Some((Vec::new(), nodes))
    }

    /// A node of the open graph, to be edited. Its name may have the `%` that it has in the source.
    pub fn node_named(&mut self, name: &str) -> Result<NodeId, Refusal> {
        self.document.printed();
        let frame = self.frame_behind(&[]).ok_or_else(no_longer_there)?;
        let find = |name| frame.model.node_named(frame.id, name);
        find(name).or_else(|| find(name.strip_prefix('%')?)).ok_or_else(|| {
            let message = format!("`{}` has no node named `{name}`", frame.name());
            let nearest = Suggester::default().nearest(name, frame.graph().ids().map(|node| frame.node_name(node)));
            let hint = nearest.map(|nearest| format!("did you mean `{nearest}`?"));
            Diagnostic { hint, ..Diagnostic::error(codes::UNDEFINED_NAME, message) }.into()
        })
    }

    /// The graph that these calls lead to, which must have these nodes.
    pub(super) fn editing(&self, calls: &[CallSite], nodes: &[NodeId]) -> Result<Editing<'_>, Refusal> {
        let found = self.as_written(calls).filter(|(_, frame)| nodes.iter().all(|&node| frame.has(node)));
        let (document, frame) = found.ok_or_else(no_longer_there)?;
        Editing::new(document, frame)
    }

    /// The document and one of its graphs, with the shapes that the text declares. A shape on trial is not saved, so
    /// it has no say in an edit.
    pub(super) fn as_written(&self, calls: &[CallSite]) -> Option<(WithSource<'_>, CallFrame<'_>)> {
        let (document, shown) = (self.document.with_source()?.as_written(), self.frame_behind(calls)?);
        if self.document.options.shape_overrides.is_empty() {
            return Some((document, shown));
        }
        let model = &document.document.model;
        let open = self.navigator.view_state.resolve(model).0.frame(model);
        let frame = open.follow(calls).filter(|frame| frame.id == shown.id);
        Some((document, frame.unwrap_or(CallFrame::root(model, shown.id))))
    }
}

impl From<Accepted> for Edited {
    fn from(Accepted { edits, document, uncovered }: Accepted) -> Self {
        Self { edits, result: Workspace::new(document), uncovered }
    }
}

/// For ids that come from a drawing of an earlier text.
pub(super) fn no_longer_there() -> Diagnostic {
    Diagnostic::error(IMPOSSIBLE_EDIT, "this is no longer in the file")
}
