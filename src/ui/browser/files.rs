//! The files that the user chooses or drops.

use js_sys::{Array, Promise};
use leptos::prelude::document;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
    HtmlInputElement, Response,
};

use crate::worker::protocol::folder::MAX_FOLDER_ENTRIES;

/// Each with its name.
pub fn listed(files: Option<FileList>) -> Vec<(String, Blob)> {
    let files = files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index)));
    files.map(|file| (file.name(), file.into())).collect()
}

/// Asks for one file, besides the page's own picker.
pub fn choose(on_chosen: impl Fn((String, Blob)) + 'static) {
    let picker: HtmlInputElement = document().create_element("input").unwrap_throw().unchecked_into();
    picker.set_type("file");
    let filled = picker.clone();
    let on_change = Closure::once_into_js(move || listed(filled.files()).into_iter().for_each(on_chosen));
    picker.set_onchange(Some(on_change.unchecked_ref()));
    picker.click();
}

/// A copy that stays readable when the file on disk changes. `None` for other blobs, and if it is too late.
pub async fn snapshot(file: &Blob) -> Option<Blob> {
    // The browser copies it, without the page's memory.
    let response = Response::new_with_opt_blob(Some(file.dyn_ref::<File>()?)).ok()?;
    Some(JsFuture::from(response.blob().ok()?).await.ok()?.unchecked_into())
}

/// What was dropped, if a folder is among it. It must be taken during the event.
pub fn folders(data: &DataTransfer) -> Option<Vec<FileSystemEntry>> {
    let items = (0..data.items().length()).filter_map(|index| data.items().get(index));
    let entries: Vec<FileSystemEntry> = items.filter_map(|item| item.webkit_get_as_entry().ok()?).collect();
    entries.iter().any(FileSystemEntry::is_directory).then_some(entries)
}

/// Every file under the entries, each with its path.
pub async fn walk(mut entries: Vec<FileSystemEntry>) -> Result<Vec<(String, Blob)>, JsValue> {
    let (mut files, mut done) = (Vec::new(), 0);
    while let Some(entry) = entries.get(done).cloned() {
        done += 1;
        if entries.len() > MAX_FOLDER_ENTRIES {
            return Err(JsError::new("it has more than 50,000 files, which is the limit").into());
        } else if entry.is_file() {
            let file: &FileSystemFileEntry = entry.unchecked_ref();
            let content =
                JsFuture::from(Promise::new(&mut |then, catch| file.file_with_callback_and_callback(&then, &catch)));
            files.push((entry.full_path().trim_start_matches('/').into(), content.await?.unchecked_into()));
            continue;
        }
        // A folder comes in batches, and the last is empty.
        let reader = entry.unchecked_ref::<FileSystemDirectoryEntry>().create_reader();
        loop {
            let batch =
                Promise::new(&mut |then, catch| drop(reader.read_entries_with_callback_and_callback(&then, &catch)));
            let batch: Array = JsFuture::from(batch).await?.unchecked_into();
            if batch.length() == 0 {
                break;
            }
            entries.extend(batch.iter().map(JsCast::unchecked_into));
        }
    }
    Ok(files)
}
