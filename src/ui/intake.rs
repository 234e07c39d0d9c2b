//! The ways in which files and text enter the page: the file picker, dropping and pasting.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::convert::FromWasmAbi;
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, HtmlInputElement};

use super::App;
use super::browser::{describe, files};
use crate::worker::protocol::link;

/// Returns whether a file is being held over the page.
pub fn listen(app: App) -> ReadSignal<bool> {
    let (is_dropping, set_dropping) = signal(false);
    open_chosen_file(app);
    capture("change", move |_: Event| open_chosen_file(app));
    capture("paste", move |event: ClipboardEvent| {
        event.clipboard_data().inspect(|data| receive(app, &event, data));
    });
    capture("dragover", move |event: DragEvent| {
        let has_files = event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0));
        set_dropping.set(has_files);
        if has_files || !is_within(&event, TEXT_FIELDS) {
            event.prevent_default();
        }
    });
    capture("dragleave", move |event: DragEvent| {
        if event.related_target().is_none() {
            set_dropping.set(false);
        }
    });
    capture("drop", move |event: DragEvent| {
        set_dropping.set(false);
        event.data_transfer().inspect(|data| receive(app, &event, data));
    });
    is_dropping
}

pub fn choose_file() {
    picker().inspect(|picker| picker.click());
}

pub const TEXT_FIELDS: &str = "input, textarea, .cm-editor";

/// It is written in `index.html`, so that it exists before the page has loaded.
fn picker() -> Option<HtmlInputElement> {
    document().get_element_by_id("file")?.dyn_into().ok()
}

fn open_chosen_file(app: App) {
    let Some(picker) = picker() else { return };
    let chosen = files::listed(picker.files());
    if !chosen.is_empty() {
        app.receive_files(chosen);
        // Otherwise, choosing the same file again would not be a change.
        picker.set_value("");
    }
}

/// Text belongs to the field that it lands in, but a file or a share link is opened even from the editor.
fn receive(app: App, event: &Event, data: &DataTransfer) {
    let text = data.get_data("text/plain").unwrap_or_default();
    let is_for_field = is_within(event, "input, textarea, dialog")
        || is_within(event, TEXT_FIELDS) && link::fragment_of(&text).is_none();
    let mut given = files::listed(data.files());
    // Office programs and browsers add a picture of the text that is copied.
    given.retain(|(_, file)| !file.type_().starts_with("image/") || text.is_empty() && !is_for_field);
    match (files::folders(data), given) {
        (Some(entries), _) => spawn_local(async move {
            match files::walk(entries).await {
                Ok(found) => app.receive_files(found),
                Err(error) => app.status.notice.set(Some(format!("Cannot read this folder: {}.", describe(&error)))),
            }
        }),
        (None, given) if !given.is_empty() => app.receive_files(given),
        _ if is_for_field || text.trim().is_empty() => return,
        _ if is_beside_editor(event) && link::fragment_of(&text).is_none() => app.editor().paste(&text),
        _ => app.open_text(&text),
    }
    event.prevent_default();
    event.stop_propagation();
}

/// Whether this is a paste in the source pane. A click on a problem there puts the cursor in the text, and not the focus.
fn is_beside_editor(event: &Event) -> bool {
    const SOURCE_PANE: &str = ".pane.left";
    let has_focus =
        document().active_element().is_some_and(|focused| matches!(focused.closest(SOURCE_PANE), Ok(Some(_))));
    event.type_() == "paste" && (has_focus || is_within(event, SOURCE_PANE))
}

pub fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

/// Listens ahead of the editor, which would take these events for itself.
fn capture<E: FromWasmAbi + 'static>(name: &str, handler: impl Fn(E) + 'static) {
    let handler = Closure::<dyn Fn(E)>::new(handler).into_js_value();
    window().add_event_listener_with_callback_and_bool(name, handler.unchecked_ref(), true).unwrap_throw();
}
