//! Following a file that `graphloupe view --watch` serves.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::Blob;

use super::App;
use crate::ui::browser::drafts::{Content, Draft};
use crate::ui::browser::fetch::Address;
use crate::ui::browser::timer::pause;

const POLLING_MS: u64 = 500;

impl App {
    /// Polls while the open draft is a watched one. If that has typed edits, the new file is only offered.
    pub fn follow_watched_file(self) {
        let is_polling = StoredValue::new(false);
        Effect::new(move || {
            if self.is_watching() && !std::mem::replace(&mut *is_polling.write_value(), true) {
                spawn_local(async move {
                    self.poll().await;
                    is_polling.set_value(false);
                });
            }
        });
    }

    fn is_watching(self) -> bool {
        self.file.draft.read().as_ref().is_some_and(|draft| draft.watched.is_some())
    }

    async fn poll(self) {
        let mut seen: Option<(String, String)> = None;
        while untrack(|| self.is_watching()) {
            pause(POLLING_MS).await;
            let Some(url) = self.watched() else { continue };
            // A link may name any server, and the user has agreed to one request only.
            let address = Address::parse(&format!("{url}/version")).filter(|address| address.foreign_host.is_none());
            let Some(address) = address else { continue };
            let Some(version) = address.fetch_text().await else { continue };
            let now = Some((url, version));
            if std::mem::replace(&mut seen, now.clone()) != now {
                self.fetch_rewritten().await;
            }
        }
    }

    /// Opens the file as it was last written, compared with the one before. The open draft is kept, with its edits.
    pub fn open_rewritten(self) {
        let (Some(file), Some(open)) = (self.file.rewritten.get_untracked(), self.file.draft.get_untracked()) else {
            return;
        };
        let draft = Draft {
            baseline: Some(format!("the earlier {}", open.name)),
            watched: open.watched,
            ..Draft::new(open.name, open.options.without_side_files())
        };
        let content = Content { original: Some(file), edited: None, baseline: self.file.original.get_value() };
        self.open_as(draft, content, self.carried_view_state());
    }

    fn watched(self) -> Option<String> {
        self.file.draft.get_untracked()?.watched.filter(|_| self.status.stage.get_untracked().is_none())
    }

    async fn fetch_rewritten(self) -> Option<()> {
        let (generation, original) = (self.file.generation(), self.file.original.get_value()?);
        let file = Address::parse(&self.watched()?)?.fetch().await.ok()?;
        let is_new = bytes_of(&file).await? != bytes_of(&original).await?;
        (self.file.generation() == generation).then_some(())?;
        self.file.rewritten.set(is_new.then_some(file));
        if !self.file.draft.get_untracked()?.is_edited {
            self.open_rewritten();
        }
        Some(())
    }
}

async fn bytes_of(file: &Blob) -> Option<Vec<u8>> {
    Some(js_sys::Uint8Array::new(&wasm_bindgen_futures::JsFuture::from(file.array_buffer()).await.ok()?).to_vec())
}
