//! What follows a change to the text or the options: store it, and check again.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::App;
use crate::ui::browser::ticket::Ticket;
use crate::ui::browser::timer::Timer;
use crate::ui::browser::{blob, history};
use crate::worker::protocol::{Capabilities, CheckChanges, Checked, Move, Options, Overview, Recheck};

/// In characters. A longer text takes a noticeable time to check, and a frame or more to take from the editor.
const LARGE_TEXT: u32 = 500_000;
/// Keys that come closer together than this are stored as one.
const PAUSE_MS: u32 = 5;

#[derive(Clone, Copy, Default)]
pub struct LatestCheck {
    /// Set after every check, also when it is equal to the last.
    pub overview: RwSignal<Option<Overview>>,
    /// The text has changed since, so what the worker says of positions is out of date.
    pub is_pending: RwSignal<bool>,
    is_running: StoredValue<bool>,
    /// Another check must follow the one that is running.
    is_due: StoredValue<bool>,
    /// Of the one that is running.
    ticket: StoredValue<Option<Ticket>>,
    /// Counts the changes to the text and the options.
    edits: StoredValue<u32>,
    saving: Timer,
}

/// One state of one file's text. Work that finds it changed when it wakes has been superseded.
#[derive(Clone, Copy, PartialEq)]
pub struct Revision {
    generation: u32,
    pub edits: u32,
}

impl LatestCheck {
    pub(super) fn reset(self) {
        self.saving.clear();
        self.is_due.set_value(false);
        self.ticket.set_value(None);
        self.overview.set(None);
        self.is_pending.set(false);
    }
}

impl App {
    pub fn capabilities(self) -> Capabilities {
        self.check.overview.read().as_ref().map(|overview| overview.format.capabilities).unwrap_or_default()
    }

    pub fn options(self) -> Options {
        self.file.draft.read().as_ref().map(|draft| draft.options.clone()).unwrap_or_default()
    }

    pub fn change_options(self, change: impl FnOnce(&mut Options)) {
        let Some(mut draft) = self.file.draft.get_untracked() else { return };
        change(&mut draft.options);
        self.file.draft.set(Some(draft));
        self.changed();
    }

    pub(super) fn changed(self) {
        history::drop_fragment();
        self.claim_draft();
        *self.check.edits.write_value() += 1;
        self.rewiring.set(None);
        self.edits.uncovered.set(None);
        self.check.is_pending.set(true);
        self.check.ticket.set_value(None);
        // Storing a large text would slow its check, so that goes first.
        let pause = (self.editor().length().saturating_sub(LARGE_TEXT) / 10_000).clamp(PAUSE_MS, 1500);
        self.check.saving.set(pause, move || self.save_edits());
        self.check_soon();
    }

    pub(super) fn check_soon(self) {
        // A timer would wait for the frame that shows the key.
        spawn_local(self.check());
    }

    pub(super) fn revision(self) -> Revision {
        Revision { generation: self.file.generation(), edits: self.check.edits.get_value() }
    }

    /// Checks until the worker has seen the latest change.
    async fn check(self) {
        if self.check.is_running.get_value() {
            return self.check.is_due.set_value(true);
        }
        self.check.is_running.set_value(true);
        self.check.is_due.set_value(true);
        while std::mem::take(&mut *self.check.is_due.write_value()) {
            self.recheck().await;
        }
        self.check.is_running.set_value(false);
    }

    async fn recheck(self) -> Option<()> {
        let (before, options) = (self.revision(), self.file.draft.get_untracked()?.options);
        let is_current = || (self.revision() == before && self.worker().is_running()).then_some(());
        let loss = self.recovery.loss.get_value();
        if loss.is_some() {
            self.restore_original(options.clone()).await?;
        }
        let mut overview = if loss.is_none() && self.holds_edits() {
            self.check_changes(before, options).await?
        } else {
            self.check_text(before, options).await?
        };
        if loss.is_some() && !self.recovery.is_original_fatal.get_value() {
            overview = self.send_baseline().await.unwrap_or(overview);
        }
        is_current()?;
        // The errors come first, since grouping a large graph takes a while.
        if loss.is_none() {
            self.check.overview.set(Some(overview.clone()));
        }
        self.mark_source().await;
        is_current()?;
        self.navigate(loss.map_or(Move::Stay, |loss| loss.view_state.map_or(Move::Start, Move::Restore))).await;
        is_current()?;
        self.recovery.loss.set_value(None);
        self.check.overview.set(Some(overview));
        self.check.is_pending.set(false);
        self.highlight_in_source();
        Some(())
    }

    /// `None` also if a later change has overtaken it.
    async fn check_changes(self, revision: Revision, options: Options) -> Option<Overview> {
        let editor = self.editor();
        let ticket = (editor.length() > LARGE_TEXT).then(Ticket::new).flatten();
        let address = ticket.as_ref().map(|ticket| ticket.0.clone());
        self.check.ticket.set_value(ticket);
        let request = CheckChanges { options: options.clone(), length: editor.taken_length(), ticket: address };
        match self.worker().exchange(request, &blob(&editor.take_changes())).await?.0 {
            Checked::Done(overview) => Some(*overview),
            Checked::GivenUp => None,
            Checked::OutOfStep => self.check_text(revision, options).await,
        }
    }

    async fn check_text(self, revision: Revision, options: Options) -> Option<Overview> {
        (self.file.generation() == revision.generation).then_some(())?;
        let text = self.holds_edits().then(|| self.editor().blob());
        self.editor().take_changes();
        let request = Recheck { options, has_text: text.is_some() };
        Some(self.worker().exchange(request, &JsValue::from(text)).await?.0)
    }
}
