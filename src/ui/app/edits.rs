//! Changes that the user asks for outside the editor. The worker checks each, and the editor makes it.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::App;
use crate::graph::NodePath;
use crate::ui::browser::editor::plain;
use crate::ui::dialogs::Dialog;
use crate::worker::protocol::{
    AcceptedEdit, ChooseSource, Edit, GetBypassChoices, GetSources, InputRef, MAX_LISTED, Move, Problem, SourceFilter,
    SourceRow, UncoveredFaults,
};

#[derive(Clone, Copy, Default)]
pub struct EditState {
    /// What is typed above the list of sources.
    pub source_filter: RwSignal<String>,
    /// The position in that list of the row that Enter takes.
    pub marked_source: RwSignal<usize>,
    /// What the last change to the text brought to light.
    pub uncovered: RwSignal<Option<UncoveredFaults>>,
}

impl App {
    /// Whether the worker and the editor hold the same text, as they must for a change to fit.
    pub fn can_edit(self) -> bool {
        self.source.is_loaded.get() && !self.check.is_pending.get() && self.check.overview.read().is_some()
    }

    /// Makes the change, or shows why it is refused.
    pub fn edit(self, edit: Edit) {
        spawn_local(async move {
            if let Some(Err(problems)) = self.try_edit(edit).await {
                self.dialog.set(Some(Dialog::Refusal(problems)));
            }
        });
    }

    /// `None` if the text changed meanwhile.
    pub async fn try_edit(self, edit: Edit) -> Option<Result<(), Vec<Problem>>> {
        let before = untrack(|| self.can_edit()).then(|| self.revision())?;
        let response = self.worker().ask(edit).await.filter(|_| self.revision() == before)?;
        Some(response.map(|accepted| self.apply_edit(accepted)))
    }

    /// Makes the changes as one step of undo, and leaves the focus where it is.
    pub fn apply_edit(self, AcceptedEdit { changes, uncovered }: AcceptedEdit) {
        self.choose_source(None);
        self.editor().rewrite(plain(&changes));
        self.edits.uncovered.set(uncovered);
    }

    /// First asks which input to keep, if several could take the node's place.
    pub fn bypass(self, path: NodePath, name: String) {
        let (before, asked) = (self.revision(), self.worker().ask(GetBypassChoices(path.clone())));
        spawn_local(async move {
            match asked.await.filter(|_| self.revision() == before) {
                Some(choices) if choices.is_empty() => self.edit(Edit::Bypass(path, None)),
                Some(choices) => self.dialog.set(Some(Dialog::Bypass(path, name, choices))),
                None => {}
            }
        });
    }

    /// Starts to choose a new source for an input, or stops.
    pub fn choose_source(self, input_ref: Option<InputRef>) {
        if *self.rewiring.read_untracked() != input_ref {
            drop(self.worker().ask(ChooseSource(input_ref.clone())));
            self.rewiring.set(input_ref);
            self.filter_sources(String::new());
            self.go(Move::Stay);
        }
    }

    pub fn filter_sources(self, filter: String) {
        self.edits.source_filter.set(filter);
        self.edits.marked_source.set(0);
    }

    /// The outputs of a node as sources for the input in question, those that fit first. `None` if the node lies in
    /// another graph.
    pub async fn sources_of(self, path: NodePath) -> Option<Vec<SourceRow>> {
        Some(self.worker().ask(GetSources(SourceFilter::Of(path), MAX_LISTED)).await??.shown)
    }

    /// Feeds `input_ref` from the best of a node's `outputs`. If several fit, it narrows the list to them instead.
    pub fn rewire_from(self, input_ref: InputRef, outputs: &[SourceRow]) {
        match outputs {
            _ if self.rewiring.read_untracked().as_ref() != Some(&input_ref) => {}
            [first, SourceRow { objection: None, .. }, ..] => {
                let node = first.name.rsplit_once(':').filter(|_| first.output.port > 0).map(|(node, _)| node);
                self.filter_sources(node.unwrap_or(&first.name).into());
            }
            [best, ..] => {
                self.edit(Edit::Rewire(input_ref, best.output));
                self.choose_source(None);
            }
            [] => self.choose_source(None),
        }
    }

    /// A click while a source is being chosen takes a node that fits, and selects any other.
    pub fn click_while_rewiring(self, input_ref: InputRef, path: NodePath) {
        spawn_local(async move {
            let outputs = self.sources_of(path.clone()).await.unwrap_or_default();
            match outputs.first() {
                Some(SourceRow { objection: None, .. }) => self.rewire_from(input_ref, &outputs),
                _ => self.go(Move::Select(Some(path))),
            }
        });
    }
}
