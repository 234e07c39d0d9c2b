//! Moves: tell the worker, then bring the drawing, the source and the history into line with its answer.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::{App, Stage};
use crate::drawing::view::Overlay;
use crate::ui::browser::client::Failure;
use crate::ui::browser::history::{self, Visit};
use crate::ui::drawing::Shown;
use crate::worker::protocol::{Crash, LayOut, Move, Navigate, NavigationResponse, ViewState};

#[derive(Clone, Copy, Default)]
pub struct CurrentView {
    pub navigation: RwSignal<Option<Arc<NavigationResponse>>>,
    pub shown: RwSignal<Option<Arc<Shown>>>,
    /// For the latest view, which may still be being laid out.
    pub overlay: RwSignal<Arc<Overlay>>,
    /// Counts the layouts that were asked for. Only the last is shown.
    layouts: StoredValue<u32>,
}

impl CurrentView {
    pub(super) fn reset(self) {
        *self.layouts.write_value() += 1;
        self.navigation.set(None);
        self.shown.set(None);
        self.overlay.set(Arc::default());
    }
}

impl App {
    /// Whether the first picture of the open file is up, so that other requests no longer delay it.
    pub fn is_drawn(self) -> Memo<bool> {
        Memo::new(move |was: Option<&bool>| {
            self.view.shown.read().is_some() && (was == Some(&true) || self.status.stage.get().is_none())
        })
    }

    pub fn go(self, step: Move) {
        spawn_local(self.go_and_wait(step));
    }

    pub async fn go_and_wait(self, step: Move) {
        let is_lost = self.recovery.loss.read_value().is_some();
        let scrolls_source =
            !matches!(step, Move::SelectAt(_)) && (step.reveals_selection() || matches!(step, Move::Restore(_)));
        let opens_graph = matches!(step, Move::Enter(_) | Move::OpenGraph(_) | Move::OpenEntry(_));
        if !is_lost && self.navigate(step).await.is_some() && scrolls_source {
            self.reveal_in_source();
            if opens_graph {
                self.show_graph_in_source();
            }
        }
    }

    pub fn painted(self) {
        if self.status.stage.get_untracked() == Some(Stage::Painting) {
            self.status.stage.set(None);
        }
    }

    pub(super) async fn navigate(self, step: Move) -> Option<()> {
        let generation = self.file.generation();
        let is_the_users = !matches!(step, Move::Start | Move::Stay | Move::Restore(_) | Move::Carry(_));
        let (navigation, view) = self.worker().exchange(Navigate(step), &JsValue::NULL).await?;
        let draft = self.file.draft.get_untracked().filter(|_| self.file.generation() == generation)?.id;
        let Some(mut navigation) = navigation else {
            // The text has no graph any more, so nothing is selected.
            self.view.navigation.set(None);
            return None;
        };

        let previous = self.view.navigation.get_untracked();
        if is_the_users
            && previous.is_some_and(|previous| graph_of(&previous.view_state) != graph_of(&navigation.view_state))
        {
            self.add_to_history(Some(&Visit { draft: draft.clone(), view_state: Some(navigation.view_state.clone()) }));
        } else {
            self.record_view_state_soon();
        }
        if is_the_users {
            history::drop_fragment();
        }
        if view.length() > 0 {
            self.lay_out(view, &draft, &navigation.view_state);
        }
        if let Some(overlay) = navigation.navigation.overlay.take() {
            self.view.overlay.set(Arc::new(overlay));
        }
        let selected = navigation.selected.as_ref().map(|details| &details.path);
        if self.rewiring.get_untracked().is_some_and(|input_ref| Some(&input_ref.node) != selected) {
            self.choose_source(None);
        }
        self.editor().fold_metadata(navigation.view_state.display.hides_metadata);
        self.view.navigation.set(Some(Arc::new(navigation)));
        self.highlight_in_source();
        Some(())
    }

    fn lay_out(self, view: Uint8Array, draft: &str, view_state: &ViewState) {
        let trace = view_state.folding.trace.as_ref().map(|trace| (&trace.calls, &trace.node, &trace.reach));
        let subject = rustc_hash::FxBuildHasher.hash_one((draft, graph_of(view_state), trace));
        let folding = view_state.folding.clone();
        *self.view.layouts.write_value() += 1;
        let (layout, layout_worker) = (self.view.layouts.get_value(), self.workers.layout());
        self.status.stage.set(Some(Stage::LayingOut));
        layout_worker.stop_if_slow();
        let reply = layout_worker.exchange(LayOut, &view);
        spawn_local(async move {
            let Some(((), scene)) = reply.await.filter(|_| self.view.layouts.get_value() == layout) else { return };
            let Ok(scene) = postcard::from_bytes(&scene.to_vec()) else {
                return self.status.report_failure("Laying out", Failure::Crashed(Crash::Unexplained));
            };
            self.view.shown.set(Some(Arc::new(Shown { scene, folding, subject })));
            self.status.stage.set(Some(Stage::Painting));
        });
    }
}

/// What tells one open graph from another.
fn graph_of(view_state: &ViewState) -> impl PartialEq + Hash {
    (&view_state.root, &view_state.entered)
}
