//! CodeMirror, as `editor/main.ts` sets it up.

use js_sys::{Function, Promise, Uint8Array};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlElement};

// The bundle is a script of its own, which arrives after the first picture. `loader/deferred_editor.ts` stands in.
#[wasm_bindgen(js_namespace = graphloupeEditor)]
extern "C" {
    #[derive(Clone)]
    pub type Editor;

    #[wasm_bindgen(constructor)]
    pub fn new(on_edit: &Function, on_cursor: &Function, look_up: &Function) -> Editor;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(method)]
    pub fn mount(this: &Editor, parent: &HtmlElement);

    /// Empties the editor and locks it until the next `load` has ended.
    #[wasm_bindgen(method)]
    pub fn clear(this: &Editor);

    #[wasm_bindgen(method)]
    pub fn load(this: &Editor, utf8: &Uint8Array) -> Promise;

    #[wasm_bindgen(method)]
    pub fn length(this: &Editor) -> u32;

    #[wasm_bindgen(method)]
    pub fn text(this: &Editor) -> String;

    #[wasm_bindgen(method)]
    pub fn blob(this: &Editor) -> Blob;

    /// The length of the text before the changes that have not been taken.
    #[wasm_bindgen(method, js_name = takenLength)]
    pub fn taken_length(this: &Editor) -> u32;

    /// The JSON of the `EditorChange`s since the last call.
    #[wasm_bindgen(method, js_name = takeChanges)]
    pub fn take_changes(this: &Editor) -> JsValue;

    #[wasm_bindgen(method)]
    pub fn focus(this: &Editor);

    /// Takes a list of `Mark`s.
    #[wasm_bindgen(method)]
    pub fn mark(this: &Editor, marks: JsValue);

    /// Takes an `EditorRange` or `None`.
    #[wasm_bindgen(method)]
    pub fn highlight(this: &Editor, range: JsValue);

    /// Puts the cursor there and scrolls to it.
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Editor, position: u32);

    /// Brings the line to the top, unless it is in the upper half already. The cursor stays.
    #[wasm_bindgen(method, js_name = scrollTo)]
    pub fn scroll_to(this: &Editor, position: u32);

    /// Takes a list of `EditorChange`s, which become one step of undo.
    #[wasm_bindgen(method)]
    pub fn apply(this: &Editor, changes: JsValue);

    /// Puts the text in place of the selection, and takes the focus.
    #[wasm_bindgen(method)]
    pub fn paste(this: &Editor, text: &str);

    #[wasm_bindgen(method)]
    pub fn undo(this: &Editor);

    #[wasm_bindgen(method)]
    pub fn redo(this: &Editor);

    #[wasm_bindgen(method, js_name = canUndo)]
    pub fn can_undo(this: &Editor) -> bool;

    #[wasm_bindgen(method, js_name = canRedo)]
    pub fn can_redo(this: &Editor) -> bool;

    /// Sets the steps of undo aside for when this draft is opened again.
    #[wasm_bindgen(method, js_name = keepHistory)]
    pub fn keep_history(this: &Editor, draft: &str);

    /// Takes them up again, if the text that was loaded is the one that they were kept with.
    #[wasm_bindgen(method, js_name = resumeHistory)]
    pub fn resume_history(this: &Editor, draft: &str);

    #[wasm_bindgen(method, js_name = foldMetadata)]
    pub fn fold_metadata(this: &Editor, is_folded: bool);

    /// Like `apply`, without moving the cursor or the focus.
    #[wasm_bindgen(method)]
    pub fn rewrite(this: &Editor, changes: JsValue);
}

/// A value as the editor's methods take it.
pub fn plain(value: &impl Serialize) -> JsValue {
    js_sys::JSON::parse(&serde_json::to_string(value).unwrap_throw()).unwrap_throw()
}
