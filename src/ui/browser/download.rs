//! Hands files to the user.

use std::time::Duration;

use js_sys::{Array, Uint8Array};
use leptos::prelude::{document, set_timeout};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use crate::source::wording::safe_file_name;

pub fn save(file_name: &str, bytes: &[u8], media_type: &str) {
    save_content(file_name, &Uint8Array::from(bytes), media_type);
}

/// `content` is a blob, a string or a byte array.
pub fn save_content(file_name: &str, content: &JsValue, media_type: &str) {
    hand_over(&safe_file_name(file_name), content, media_type);
}

/// Only a copy of the page itself may end in `.html`.
pub fn save_page(name: &str, page: &Blob) {
    hand_over(&format!("{}.html", stem(&safe_file_name(&format!("{name}.txt")))), page, "text/html");
}

fn hand_over(file_name: &str, content: &JsValue, media_type: &str) {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    let blob = Blob::new_with_blob_sequence_and_options(&Array::of1(content), &options).unwrap_throw();
    let url = Url::create_object_url_with_blob(&blob).unwrap_throw();
    let anchor: HtmlAnchorElement = document().create_element("a").unwrap_throw().unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(file_name);
    anchor.click();
    // The browser may still be asking where to save it.
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
}

/// A file's name without its extension, for naming what is made from it.
pub fn stem(file_name: &str) -> &str {
    let name = file_name.strip_suffix(".gz").unwrap_or(file_name);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
