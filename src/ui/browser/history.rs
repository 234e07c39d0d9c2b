//! The browser's history, whose entries say which draft was open, and where.

use leptos::prelude::window;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::worker::protocol::ViewState;

const COPIES_KEY: &str = "graphloupe.copies";

pub struct Visit {
    pub draft: String,
    /// `None` until the file has been read.
    pub view_state: Option<ViewState>,
}

/// Stored as JSON: fields may be added, but never renamed or removed.
#[derive(Serialize, Deserialize)]
struct HistoryEntry<Place> {
    draft: String,
    place: Option<Place>,
    /// How many times this tab had gone on with a copy of a draft when it wrote the entry.
    #[serde(default)]
    copies: usize,
}

pub fn current() -> Option<Visit> {
    current_entry().map(|entry| Visit { draft: entry.draft, view_state: entry.place })
}

pub fn current_draft() -> Option<String> {
    current_entry::<IgnoredAny>().map(|entry| entry.draft)
}

fn current_entry<Place: DeserializeOwned>() -> Option<HistoryEntry<Place>> {
    let mut entry: HistoryEntry<Place> =
        serde_json::from_str(&window().history().ok()?.state().ok()?.as_string()?).ok()?;
    for (original, copy) in copies().into_iter().skip(entry.copies) {
        if entry.draft == original {
            entry.draft = copy;
        }
    }
    Some(entry)
}

/// Makes all the entries so far that name `original` lead to `copy`. A page can rewrite only the current one.
pub fn redirect(original: &str, copy: &str) -> Option<()> {
    let all = [copies(), vec![(original.into(), copy.into())]].concat();
    window().session_storage().ok()??.set_item(COPIES_KEY, &serde_json::to_string(&all).ok()?).ok()
}

fn copies() -> Vec<(String, String)> {
    let stored = || serde_json::from_str(&window().session_storage().ok()??.get_item(COPIES_KEY).ok()??).ok();
    stored().unwrap_or_default()
}

/// Adds an entry; `None` stands for the start page.
pub fn push(visit: Option<&Visit>) {
    // In a notebook, Back is the notebook's.
    if window().top().ok().flatten().is_some_and(|top| top != window()) {
        return drop(window().history().and_then(|history| history.replace_state(&stored(visit), "")));
    }
    drop(window().history().and_then(|history| history.push_state_with_url(&stored(visit), "", Some(&page_address()))));
}

pub fn replace(visit: &Visit) {
    drop(window().history().and_then(|history| history.replace_state(&stored(Some(visit)), "")));
}

/// Takes the link out of the address bar, once it no longer says what the page shows.
pub fn drop_fragment() {
    if !fragment().is_empty() {
        let state = stored(current().as_ref());
        drop(window().history().and_then(|history| history.replace_state_with_url(&state, "", Some(&page_address()))));
    }
}

/// With its `#`.
pub fn fragment() -> String {
    window().location().hash().unwrap_or_default()
}

/// The link that the page was opened with: in the address bar or, if it is one file, in the page itself.
pub fn opening_link() -> String {
    Some(fragment()).filter(|fragment| !fragment.is_empty()).or_else(super::embedded_link).unwrap_or_default()
}

pub fn page_address() -> String {
    window().location().href().unwrap_or_default().split('#').next().unwrap_or_default().to_owned()
}

fn stored(visit: Option<&Visit>) -> JsValue {
    let entry = visit.map(|visit| HistoryEntry {
        draft: visit.draft.clone(),
        place: visit.view_state.as_ref(),
        copies: copies().len(),
    });
    entry.and_then(|entry| serde_json::to_string(&entry).ok()).map_or(JsValue::NULL, JsValue::from)
}
