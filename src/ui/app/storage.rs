//! Keeps the user's work in the browser's storage, and says so when it cannot.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Blob;

use super::App;
use crate::ui::browser::drafts::{self, Content, Draft};
use crate::ui::browser::timer::pause;
use crate::ui::browser::{files, history, is_one_file};

/// Bytes of a file that a browser reads in a millisecond, roughly.
const READ_PER_MS: f64 = 300_000.0;

/// How many of the edits have been stored.
#[derive(Clone, Copy, Default)]
pub struct SavedEdits(StoredValue<u32>);

impl App {
    pub(super) async fn keep_original(self, draft: Draft, content: Content) {
        let Some(size) = content.original.as_ref().map(Blob::size).filter(|&size| size > 0.0) else { return };
        // Two readings at once would each take longer, and the worker's is the one that the user waits for.
        if size > READ_PER_MS {
            pause((size / READ_PER_MS) as u64).await;
        }
        let content = Content {
            original: self.take_in(content.original, self.file.original).await,
            baseline: self.take_in(content.baseline, self.file.baseline).await,
            ..content
        };
        if draft.is_irreplaceable() {
            drafts::ask_to_persist();
        }
        self.wait_for_first_picture(size).await;
        // Until it is edited, a pass needs no more than its folder.
        let content =
            if draft.folder.is_some() { Content { original: None, baseline: None, ..content } } else { content };
        // One file has its graph after a reload anyway.
        if drafts::keep_original(&draft, content).await.and(drafts::prune().await).is_err() && !is_one_file() {
            self.status
                .notice
                .set(Some("The browser's storage is full or blocked, so a reload will close this file.".into()));
        }
    }

    /// Copies a file from the disk, where a script may soon overwrite it, and puts the copy in the file's place.
    async fn take_in(self, file: Option<Blob>, place: StoredValue<Option<Blob>, LocalStorage>) -> Option<Blob> {
        let copy = files::snapshot(file.as_ref()?).await.or(file.clone());
        if *place.read_value() == file {
            place.set_value(copy.clone());
        }
        copy
    }

    /// Dates the draft. If another tab has changed it meanwhile, this tab goes on with a copy.
    pub(super) fn claim_draft(self) {
        let Some(mut draft) = self.file.draft.get_untracked() else { return };
        if drafts::has_changed_elsewhere(&draft) {
            let original = std::mem::replace(&mut draft.id, Draft::new_id());
            history::redirect(&original, &draft.id);
            self.status
                .notice
                .set(Some("Another tab has changed this file, so your edits here are kept as a separate copy.".into()));
        }
        if draft.is_edited {
            drafts::ask_to_persist();
        }
        drafts::mark_changed(&mut draft);
        *self.file.draft.write_untracked() = Some(draft);
    }

    /// Starts to store what is not stored yet.
    pub(super) fn save_edits(self) {
        let edits = self.revision().edits;
        let Some(draft) = self.file.draft.get_untracked().filter(|_| edits != self.storage.0.get_value()) else {
            return;
        };
        let content = Content {
            original: self.file.original.get_value(),
            edited: self.holds_edits().then(|| self.editor().blob()),
            baseline: self.file.baseline.get_value(),
        };
        spawn_local(async move {
            if drafts::keep_edits(&draft, content).await.is_err() {
                let advice = "Use Export to keep your edits.";
                return self.status.notice.set(Some(format!("The browser's storage is full or blocked. {advice}")));
            }
            // A rescue that was written meanwhile may hold later keystrokes.
            if self.revision().edits == edits {
                drafts::forget_rescue(&draft.id);
            }
            self.storage.0.update_value(|saved| *saved = edits.max(*saved));
        });
    }

    /// Stores the last keystrokes as the file or the page closes. False if they would be lost.
    pub(super) fn rescue_edits(self) -> bool {
        let is_saved = self.storage.0.get_value() == self.revision().edits;
        let unsaved = self.file.draft.get_untracked().filter(|_| self.holds_edits() && !is_saved);
        unsaved.is_none_or(|draft| drafts::rescue(draft, self.editor().text()).is_some())
    }

    pub(super) fn save_before_closing(self) {
        self.rescue_edits();
        self.save_edits();
        self.storage.0.set_value(self.revision().edits);
    }

    /// Whether the open file may close: its edits are stored, or the user gives them up.
    pub(super) fn may_close(self) -> bool {
        let name = untrack(|| self.file_name());
        let question = format!("The browser has not stored your edits to {name}. Close it, and lose them?");
        self.rescue_edits() || window().confirm_with_message(&question).unwrap_or(false)
    }

    pub(super) fn holds_edits(self) -> bool {
        self.source.is_loaded.get_untracked()
            && self.file.draft.read_untracked().as_ref().is_some_and(|draft| draft.is_edited)
    }
}
