//! The editor: what it tells the page, and the marks that the page puts in it.

use js_sys::{Function, Promise, Uint8Array};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Blob;

use super::App;
use crate::ui::browser::blob;
use crate::ui::browser::editor::{Editor, plain};
use crate::worker::protocol::{EditorRange, GetHover, GetMarks, Move};

#[derive(Clone, Copy, Default)]
pub struct SourceEditor {
    /// The editor holds the whole source. A large one takes a while to fill it.
    pub is_loaded: RwSignal<bool>,
    editor: StoredValue<Option<Editor>, LocalStorage>,
}

impl App {
    pub(super) fn create_editor(self) {
        let on_edit: Function = Closure::<dyn Fn()>::new(move || self.text_changed()).into_js_value().into();
        let on_cursor: Function = Closure::<dyn Fn(u32)>::new(move |at| self.select_at(at)).into_js_value().into();
        let look_up: Function =
            Closure::<dyn Fn(u32) -> Promise>::new(move |at| self.look_up(at)).into_js_value().into();
        self.source.editor.set_value(Some(Editor::new(&on_edit, &on_cursor, &look_up)));
    }

    pub fn editor(self) -> Editor {
        self.source.editor.get_value().unwrap_throw()
    }

    /// The editor's text, in the encoding that the file came in.
    pub fn text_as_file(self) -> Blob {
        match self.check.overview.read_untracked().as_ref().and_then(|overview| overview.byte_order_mark) {
            Some(mark) => blob(&Uint8Array::from(mark.encode(&self.editor().text()).as_slice())),
            None => self.editor().blob(),
        }
    }

    fn text_changed(self) {
        if self.file.draft.read_untracked().as_ref().is_some_and(|draft| !draft.is_edited) {
            self.file.draft.update(|draft| draft.iter_mut().for_each(|draft| draft.is_edited = true));
        }
        self.changed();
    }

    /// Promises the editor what the name at this position stands for.
    fn look_up(self, position: u32) -> Promise {
        let asked = (!self.check.is_pending.get_untracked()).then(|| self.worker().ask(GetHover(position)));
        future_to_promise(async move {
            let Some(asked) = asked else { return Ok(JsValue::NULL) };
            Ok(plain(&asked.await.flatten()))
        })
    }

    /// Selects the node that is written at this position of the editor.
    pub fn select_at(self, position: u32) {
        if !self.check.is_pending.get_untracked() {
            self.go(Move::SelectAt(position));
        }
    }

    pub(super) async fn mark_source(self) {
        let before = self.revision();
        let marks = self.worker().ask(GetMarks).await.unwrap_or_default();
        if self.revision() == before {
            self.editor().mark(plain(&marks));
            self.highlight_in_source();
        }
    }

    pub(super) fn highlight_in_source(self) {
        if !self.check.is_pending.get_untracked() {
            self.editor().highlight(plain(&self.selected_definition()));
        }
    }

    pub(super) fn reveal_in_source(self) {
        if let Some(definition) = self.selected_definition().filter(|_| !self.check.is_pending.get_untracked()) {
            self.editor().reveal(definition.from);
        }
    }

    /// With nothing selected, the source shows the open graph, and not the tables that a module starts with.
    pub(super) fn show_graph_in_source(self) {
        let start = self.view.navigation.get_untracked().filter(|it| it.definition.is_none()).map(|it| it.graph_start);
        if let Some(start) = start.filter(|_| !self.check.is_pending.get_untracked()) {
            self.editor().scroll_to(start);
        }
    }

    fn selected_definition(self) -> Option<EditorRange> {
        self.view.navigation.get_untracked()?.definition
    }
}
