//! From a file, a text, a link or the history to an open document.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::{App, Stage};
use crate::source::wording::byte_size;
use crate::ui::browser::drafts::{self, Content, Draft};
use crate::ui::browser::fetch::Address;
use crate::ui::browser::history::{self, Visit};
use crate::ui::browser::timer::pause;
use crate::ui::browser::{blob, is_one_file};
use crate::ui::dialogs::Dialog;
use crate::worker::protocol::link::{Baseline, Header};
use crate::worker::protocol::{
    GetText, LinkRequest, MAX_FILE_BYTES, Move, Open, Options, Overview, ReadLink, Recheck, ViewState, link,
};

/// Up to this many bytes, filling the editor and the storage delays nothing.
const SMALL_FILE: f64 = 100_000.0;

#[derive(Clone, Copy, Default)]
pub struct OpenFile {
    /// `None` on the start page.
    pub draft: RwSignal<Option<Draft>>,
    /// The file as it came.
    pub(super) original: StoredValue<Option<Blob>, LocalStorage>,
    /// The earlier file that it is compared with.
    pub(super) baseline: StoredValue<Option<Blob>, LocalStorage>,
    /// The file as it has been written again since, while the user's edits keep this one open.
    pub rewritten: RwSignal<Option<Blob>, LocalStorage>,
    generation: StoredValue<u32>,
}

impl OpenFile {
    /// Moves on whenever a file closes. Work that finds it changed when it wakes is no longer wanted.
    pub(super) fn generation(self) -> u32 {
        self.generation.get_value()
    }

    fn reset(self) {
        *self.generation.write_value() += 1;
        self.original.set_value(None);
        self.baseline.set_value(None);
        self.rewritten.set(None);
        self.draft.set(None);
    }
}

impl App {
    pub fn file_name(self) -> String {
        self.file.draft.read().as_ref().map(|draft| draft.name.clone()).unwrap_or_default()
    }

    /// For all of the open file.
    pub fn link_request(self) -> LinkRequest {
        let baseline = self.file.draft.read().as_ref().and_then(|draft| draft.baseline.clone());
        LinkRequest { name: self.file_name(), baseline, ..LinkRequest::default() }
    }

    pub fn open_file(self, name: String, file: Blob) {
        self.open_new(Header { name, ..Header::default() }, file);
    }

    /// Opens text that was pasted or dropped: a link, or a source.
    pub fn open_text(self, text: &str) {
        match link::fragment_of(text) {
            Some(fragment) => self.open_link(fragment.to_owned()),
            None => self.open_file(drafts::PASTED.into(), blob(&text.into())),
        }
    }

    /// Opens another module of the same file, as a draft of its own, so that edits to this one are kept.
    pub fn open_module(self, number: String) {
        let (Some(draft), Some(file)) = (self.file.draft.get_untracked(), self.file.original.get_value()) else {
            return;
        };
        let options = Options { module: Some(number), ..draft.options.without_side_files() };
        let content = Content { original: Some(file), edited: None, baseline: self.file.baseline.get_value() };
        self.open_as(Draft { baseline: draft.baseline, ..Draft::new(draft.name, options) }, content, Move::Start);
    }

    pub fn open_blank(self) {
        self.open_file(drafts::TYPED.into(), blob(&"".into()));
    }

    /// Whether the user has yet to type something. That is no fault, as an empty file is.
    pub fn is_blank(self) -> bool {
        let is_typed = self.file.draft.read().as_ref().is_some_and(|it| it.is_edited || it.name == drafts::TYPED);
        is_typed && self.check.overview.read().as_ref().is_some_and(|overview| overview.is_blank)
    }

    /// Fetches without asking.
    pub fn open_address(self, header: Header, address: Address) {
        if !self.may_close() {
            return;
        }
        let generation = self.close(Some(Stage::Fetching));
        spawn_local(async move {
            match address.fetch().await {
                _ if self.file.generation() != generation => {}
                Ok(list) if header.is_folder => self.open_served_folder(&address, &list, header.options.module).await,
                Ok(file) => self.open_new(header, file),
                Err(reason) => self.status.fail(format!("Cannot fetch {}: {reason}.", address.href)),
            }
        });
    }

    pub(super) fn open_link(self, fragment: String) {
        self.status.stage.set(Some(Stage::Reading));
        let reply = self.worker().exchange(ReadLink(fragment), &wasm_bindgen::JsValue::NULL);
        spawn_local(async move {
            let Some((header, source)) = reply.await else { return };
            self.status.stage.set(None);
            let header = match header {
                Ok(header) => header,
                Err(damage) => return self.status.fail(damage.to_string()),
            };
            match header.url.as_deref().map(Address::parse) {
                None => self.open_new(header, blob(&source)),
                Some(None) => {
                    self.status.fail("This link names a file, but not by a plain http or https address.".into())
                }
                Some(Some(address)) if address.foreign_host.is_none() => self.open_address(header, address),
                Some(Some(address)) => self.dialog.set(Some(Dialog::Fetch(Box::new(header), address))),
            }
        });
    }

    fn open_new(
        self,
        Header { name, options, view_state, has_place, baseline, url, is_watched, .. }: Header,
        file: Blob,
    ) {
        let (earlier, baseline) = baseline.map(|Baseline { name, text }| (name, blob(&text.into()))).unzip();
        let draft = Draft { baseline: earlier, watched: url.filter(|_| is_watched), ..Draft::new(name, options) };
        let has_place = has_place || view_state != ViewState::default();
        let first_move = if has_place { Move::Restore(view_state) } else { Move::Start };
        self.open_as(draft, Content { original: Some(file), edited: None, baseline }, first_move);
    }

    /// Opens and keeps what is not yet a draft.
    pub(super) fn open_as(self, draft: Draft, content: Content, first_move: Move) {
        if [&content.original, &content.baseline].into_iter().flatten().any(|file| file.size() > MAX_FILE_BYTES as f64)
        {
            return self
                .status
                .fail(format!("This file is larger than {}, which is the limit.", byte_size(MAX_FILE_BYTES)));
        }
        if !self.may_close() {
            return;
        }
        let view_state = if let Move::Restore(view_state) | Move::Carry(view_state) = &first_move {
            Some(view_state.clone())
        } else {
            None
        };
        let visit = Visit { draft: draft.id.clone(), view_state };
        // A link in the address bar has an entry already, which becomes the draft's.
        if history::current_draft().is_none() && (is_one_file() || !history::fragment().is_empty()) {
            history::replace(&visit);
        } else {
            self.add_to_history(Some(&visit));
        }
        let generation = self.close(Some(Stage::Reading));
        spawn_local(self.keep_original(draft.clone(), content.clone()));
        self.open(generation, draft, content, first_move);
    }

    pub(super) fn open(self, generation: u32, draft: Draft, content: Content, first_move: Move) {
        let options = draft.options.clone();
        self.file.draft.set(Some(draft));
        self.file.original.set_value(content.original.clone());
        self.file.baseline.set_value(content.baseline.clone());
        // It is sent now, so that the worker need not wait for the page to lay itself out.
        let opened = self.worker().exchange(Open(options.clone()), &content.original.clone().into());
        spawn_local(async move {
            let read = async { self.read(generation, opened.await?.0, options, content.clone(), first_move).await };
            let is_read = read.await.is_some();
            if !is_read && self.file.generation() == generation {
                self.salvage(content);
            }
        });
    }

    async fn read(
        self,
        generation: u32,
        mut overview: Overview,
        options: Options,
        content: Content,
        first_move: Move,
    ) -> Option<()> {
        let (worker, editor) = (self.worker(), self.editor());
        let still_wanted =
            || (self.file.generation() == generation && self.recovery.loss.read_value().is_none()).then_some(());
        let size = content.original.as_ref().map_or(0.0, Blob::size);
        still_wanted()?;
        self.send_debug_info().await;
        still_wanted()?;
        if let Some(text) = content.edited {
            overview = worker.exchange(Recheck { options, has_text: true }, &text).await?.0;
            still_wanted()?;
        }
        overview = self.send_baseline().await.unwrap_or(overview);
        still_wanted()?;
        self.status.stage.set(Some(Stage::Grouping));
        self.navigate(first_move).await;
        still_wanted()?;
        self.check.overview.set(Some(overview));
        self.status.stage.update(|stage| *stage = stage.filter(|&stage| stage != Stage::Grouping));

        self.wait_for_first_picture(size).await;
        still_wanted()?;
        let text = worker.exchange(GetText, &wasm_bindgen::JsValue::NULL).await?.1;
        still_wanted()?;
        JsFuture::from(editor.load(&text)).await.ok()?;
        still_wanted()?;
        self.file.draft.get_untracked().inspect(|draft| editor.resume_history(&draft.id));
        self.source.is_loaded.set(true);
        if text.length() == 0 {
            editor.focus();
        }
        self.mark_source().await;
        // A binary file's positions exist only now that its text does.
        self.navigate(Move::Stay).await;
        self.reveal_in_source();
        self.show_graph_in_source();
        self.send_side_files().await;
        Some(())
    }

    /// Leaves the open document, and returns the generation of the one that follows.
    pub(super) fn close(self, next: Option<Stage>) -> u32 {
        self.save_before_closing();
        self.worker().stop_if_slow();
        self.file.draft.get_untracked().inspect(|draft| self.editor().keep_history(&draft.id));
        self.editor().clear();
        self.source.is_loaded.set(false);
        self.file.reset();
        self.check.reset();
        self.view.reset();
        self.recovery.reset();
        self.side_files.stop();
        self.rewiring.set(None);
        self.edits.uncovered.set(None);
        self.dialog.set(None);
        self.status.notice.set(None);
        self.status.stage.set(next);
        self.file.generation()
    }

    /// Holds back work on a large file's bytes until its first picture has been painted, and seen.
    pub(super) async fn wait_for_first_picture(self, file_size: f64) {
        let mut is_drawing = file_size > SMALL_FILE;
        while is_drawing {
            is_drawing = self.status.stage.get_untracked().is_some();
            pause(50).await;
        }
    }
}
