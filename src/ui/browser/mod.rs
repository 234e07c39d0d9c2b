//! Thin wrappers over the browser. They know nothing of the page's state.

pub mod client;
pub mod download;
pub mod drafts;
pub mod editor;
pub mod fetch;
pub mod files;
pub mod folders;
pub mod history;
pub mod ticket;
pub mod timer;

use js_sys::Array;
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, Storage};

/// A blob of one string or byte array.
pub fn blob(content: &JsValue) -> Blob {
    Blob::new_with_str_sequence(&Array::of1(content)).unwrap_throw()
}

/// `None` where the user has blocked it.
pub fn local_storage() -> Option<Storage> {
    leptos::prelude::window().local_storage().ok().flatten()
}

pub fn describe(error: &JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| "unknown error".into(), |error| error.message().into())
}

/// The page names the other parts of its own build in `meta` elements.
pub fn own_address(part: &str) -> Option<String> {
    document().query_selector(&format!("meta[name={part}]")).ok()??.get_attribute("content")
}

/// If the page is one file with a graph in it, that graph as a link.
pub fn embedded_link() -> Option<String> {
    document().get_element_by_id("graph")?.text_content()
}

pub fn is_one_file() -> bool {
    document().get_element_by_id("graph").is_some()
}
