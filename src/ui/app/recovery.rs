//! Carries on after a worker has died.

use js_sys::Uint8Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::App;
use crate::ui::browser::client::Failure;
use crate::ui::browser::drafts::Content;
use crate::worker::protocol::{Open, Options, ViewState};

/// A larger file would stall the page, which has to look at its bytes itself.
const MAX_SALVAGE_BYTES: f64 = 64e6;

#[derive(Clone, Copy, Default)]
pub struct Recovery {
    /// Set from the death of the document's worker until a new one has the document.
    pub(super) loss: StoredValue<Option<LostState>>,
    /// Reading the file as it came kills the worker, so only the edited text is read.
    pub(super) is_original_fatal: StoredValue<bool>,
}

/// What died with the worker, and cannot be read from the file.
#[derive(Clone)]
pub struct LostState {
    pub view_state: Option<ViewState>,
}

impl Recovery {
    pub(super) fn reset(self) {
        self.loss.set_value(None);
        self.is_original_fatal.set_value(false);
    }
}

impl App {
    /// The document went with the worker. It is read again at once, unless that is what failed.
    pub(super) fn worker_failed(self, failure: Failure) {
        let view_state = self.view.navigation.get_untracked().map(|navigation| navigation.view_state.clone());
        let was_sound = self.recovery.loss.read_value().is_none() && self.check.overview.read_untracked().is_some();
        self.recovery.loss.write_value().get_or_insert(LostState { view_state });
        self.check.overview.set(None);
        self.view.navigation.set(None);
        self.view.shown.set(None);
        self.check.is_pending.set(was_sound);
        self.status.report_failure("Checking", failure);
        if was_sound {
            self.check_soon();
        }
    }

    /// Gives a new worker the file as it came, since the editor's text lacks its weights.
    pub(super) async fn restore_original(self, options: Options) -> Option<()> {
        let generation = self.file.generation();
        let Some(original) = self.file.original.get_value().filter(|_| !self.recovery.is_original_fatal.get_value())
        else {
            return Some(());
        };
        let reply = self.worker().exchange(Open(options), &original).await;
        if reply.is_none() && self.file.generation() == generation && self.holds_edits() {
            self.recovery.is_original_fatal.set_value(true);
            self.check_soon();
        }
        reply.map(drop)
    }

    /// Puts a text that no worker could read into the editor, where the user can mend or save it.
    pub(super) fn salvage(self, Content { original, edited, .. }: Content) {
        let generation = self.file.generation();
        let Some(text) = edited.or(original.filter(|file| file.size() <= MAX_SALVAGE_BYTES)) else { return };
        spawn_local(async move {
            let Ok(buffer) = JsFuture::from(text.array_buffer()).await else { return };
            let (bytes, still_wanted) = (Uint8Array::new(&buffer), || self.file.generation() == generation);
            if still_wanted() && str::from_utf8(&bytes.to_vec()).is_ok() {
                let is_loaded = JsFuture::from(self.editor().load(&bytes)).await.is_ok();
                self.source.is_loaded.update(|has_text| *has_text |= is_loaded && still_wanted());
            }
        });
    }
}
