//! What was opened and typed, kept in the browser. `docs/stored-formats.md` specifies the format; every version ever
//! written must keep opening.

use idb::{Database, DatabaseEvent, Error, Factory, ObjectStoreParams, TransactionMode};
use js_sys::Array;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use super::{blob, local_storage};
use crate::source::CompactSort;
use crate::worker::protocol::Options;

const DRAFTS: &str = "drafts";
const ORIGINALS: &str = "originals";
const EDITS: &str = "edits";
const STORES: [&str; 3] = [DRAFTS, ORIGINALS, EDITS];
const RESCUE_PREFIX: &str = "graphloupe.rescue.";
const CHANGE_PREFIX: &str = "graphloupe.changed.";
const OPENED_PREFIX: &str = "graphloupe.opened.";
/// Files that were only looked at exist elsewhere too, so those that were last opened longest ago are dropped.
const MAX_REPLACEABLE: usize = 8;
/// The names of drafts that never were a file.
pub const PASTED: &str = "pasted";
pub const TYPED: &str = "untitled";

/// One opened file. Stored as JSON: fields may be added, but never renamed or removed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub id: String,
    pub name: String,
    pub options: Options,
    /// The name of the earlier file that it is compared with.
    pub baseline: Option<String>,
    pub folder: Option<FolderPlace>,
    /// The address of a file whose server says when it is written again.
    pub watched: Option<String>,
    pub is_edited: bool,
    /// Milliseconds since 1970.
    pub changed_at: f64,
}

/// Which file of a folder a draft is. The folder is stored once, for all its drafts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FolderPlace {
    pub id: String,
    /// `None` for files that were chosen one by one.
    pub name: Option<String>,
    pub module: usize,
    pub pass: usize,
}

#[derive(Clone)]
pub struct Content {
    /// The file as it came, weights and all.
    pub original: Option<Blob>,
    /// The editor's text, once it differs.
    pub edited: Option<Blob>,
    pub baseline: Option<Blob>,
}

/// Text that was typed in the last moment before the page closed, when IndexedDB was too slow to take it.
#[derive(Serialize, Deserialize)]
struct Rescue {
    draft: Draft,
    text: String,
}

impl Draft {
    pub fn new(name: String, options: Options) -> Self {
        Self { id: Self::new_id(), name, options, changed_at: js_sys::Date::now(), ..Self::default() }
    }

    /// Whether this browser may have the only copy. The record may be older than an edit in another tab.
    pub fn is_irreplaceable(&self) -> bool {
        self.is_edited || self.name == PASTED || has_changed_elsewhere(self)
    }

    /// The passes of a folder that were only looked at are listed and removed as one.
    fn group(&self) -> &str {
        self.folder.as_ref().filter(|_| !self.is_irreplaceable()).map_or(&self.id, |folder| &folder.id)
    }

    /// When it was last changed or opened.
    pub fn used_at(&self) -> f64 {
        stored_time(&opened_key(&self.id)).map_or(self.changed_at, |opened| self.changed_at.max(opened as f64))
    }

    pub fn new_id() -> String {
        format!("{:x}-{:x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 1e12) as u64)
    }
}

/// Dates the draft, and tells other tabs at once, which IndexedDB cannot.
pub fn mark_changed(draft: &mut Draft) {
    draft.changed_at = js_sys::Date::now();
    local_storage().map(|storage| storage.set_item(&change_key(&draft.id), &(draft.changed_at as u64).to_string()));
}

pub fn has_changed_elsewhere(draft: &Draft) -> bool {
    stored_time(&change_key(&draft.id)).is_some_and(|time| time != draft.changed_at as u64)
}

/// This is kept beside the record, since writing that could undo another tab's change.
pub fn mark_opened(id: &str) {
    local_storage().map(|storage| storage.set_item(&opened_key(id), &(js_sys::Date::now() as u64).to_string()));
}

/// Without this, the browser may clear the storage when the disk fills up. Some browsers ask the user.
pub fn ask_to_persist() {
    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = ["navigator", "storage"], catch)]
        async fn persist() -> Result<JsValue, JsValue>;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| leptos::task::spawn_local(async { drop(persist().await) }));
}

/// Stores a file as it came. Its draft is written only if an edit has not written a newer one meanwhile.
pub async fn keep_original(draft: &Draft, Content { original, baseline, .. }: Content) -> Result<(), Error> {
    let [newer, ..] = stored_parts(&draft.id).await?;
    write(&draft.id, [newer.is_none().then(|| record(draft)), original.map(Into::into), None]).await?;
    write(&baseline_key(&draft.id), [None, baseline.map(Into::into), None]).await
}

/// The original is stored too if it is missing: the draft is a copy, or another tab has removed it.
pub async fn keep_edits(draft: &Draft, content: Content) -> Result<(), Error> {
    write(&draft.id, [Some(record(draft)), None, content.edited.clone().map(Into::into)]).await?;
    match stored_parts(&draft.id).await? {
        [_, None, _] => keep_original(draft, content).await,
        _ => Ok(()),
    }
}

pub async fn keep_folder(id: &str, folder: Array) -> Result<(), Error> {
    write(&folder_key(id), [None, Some(folder.into()), None]).await
}

pub async fn load_folder(id: &str) -> Option<Array> {
    let [_, folder, _] = stored_parts(&folder_key(id)).await.ok()?;
    folder?.dyn_into().ok()
}

/// Saves at once, which only works for texts of a few megabytes.
pub fn rescue(draft: Draft, text: String) -> Option<()> {
    let key = rescue_key(&draft.id);
    local_storage()?.set_item(&key, &serde_json::to_string(&Rescue { draft, text }).ok()?).ok()
}

pub fn forget_rescue(id: &str) {
    local_storage().map(|storage| storage.remove_item(&rescue_key(id)));
}

pub async fn load(id: &str) -> Option<(Draft, Content)> {
    let [record, original, edited] = stored_parts(id).await.unwrap_or_default();
    let [_, baseline, _] = stored_parts(&baseline_key(id)).await.unwrap_or_default();
    let [original, edited, baseline] = [original, edited, baseline].map(|part| part.map(JsCast::unchecked_into));
    let (draft, edited) = match rescued(&rescue_key(id)) {
        Some(Rescue { draft, text }) => (draft, Some(blob(&text.into()))),
        None => (parsed(&record?)?, edited),
    };
    let baseline = baseline.filter(|_| draft.baseline.is_some());
    Some((draft, Content { original, edited, baseline }))
}

/// The last used first, and of the passes of a folder only that one.
pub async fn list() -> Vec<Draft> {
    let (mut drafts, mut groups) = (all().await, FxHashSet::default());
    drafts.retain(|draft| groups.insert(draft.group().to_owned()));
    drafts
}

/// Removes a draft with the others of its group, and their folder unless an edited pass still needs it.
pub async fn remove(id: &str) -> Result<(), Error> {
    let drafts = all().await;
    let Some(removed) = drafts.iter().find(|draft| draft.id == id) else { return Ok(()) };
    let (group, others): (Vec<_>, Vec<_>) = drafts.iter().partition(|draft| draft.group() == removed.group());
    for draft in group {
        delete(&draft.id).await?;
    }
    let is_needed = |id: &str| others.iter().flat_map(|draft| &draft.folder).any(|folder| folder.id == id);
    match &removed.folder {
        Some(folder) if !is_needed(&folder.id) => delete(&folder_key(&folder.id)).await,
        _ => Ok(()),
    }
}

async fn all() -> Vec<Draft> {
    let keys = local_storage().map(|storage| js_sys::Object::keys(&storage).to_vec()).unwrap_or_default();
    let rescue_keys = keys.iter().filter_map(JsValue::as_string).filter(|key| key.starts_with(RESCUE_PREFIX));
    let mut drafts: Vec<Draft> = rescue_keys.filter_map(|key| Some(rescued(&key)?.draft)).collect();
    for draft in stored_records().await.unwrap_or_default().iter().filter_map(parsed) {
        if drafts.iter().all(|rescued| rescued.id != draft.id) {
            drafts.push(draft);
        }
    }
    drafts.compact_sort_by(|a, b| b.used_at().total_cmp(&a.used_at()));
    drafts
}

async fn delete(id: &str) -> Result<(), Error> {
    forget_rescue(id);
    for key in [change_key(id), opened_key(id)] {
        local_storage().map(|storage| storage.remove_item(&key));
    }
    let transaction = database().await?.transaction(&STORES, TransactionMode::ReadWrite)?;
    for store in STORES {
        transaction.object_store(store)?.delete(JsValue::from(id))?;
    }
    transaction.object_store(ORIGINALS)?.delete(JsValue::from(baseline_key(id)))?;
    transaction.await.map(drop)
}

pub async fn prune() -> Result<(), Error> {
    for draft in list().await.iter().filter(|draft| !draft.is_irreplaceable()).skip(MAX_REPLACEABLE) {
        remove(&draft.id).await?;
    }
    Ok(())
}

/// Takes a value, or none, for each of the stores.
async fn write(id: &str, values: [Option<JsValue>; 3]) -> Result<(), Error> {
    let transaction = database().await?.transaction(&STORES, TransactionMode::ReadWrite)?;
    for (store, value) in STORES.into_iter().zip(values) {
        if let Some(value) = value {
            transaction.object_store(store)?.put(&value, Some(&id.into()))?;
        }
    }
    // A full disk aborts the transaction.
    if transaction.await?.is_committed() { Ok(()) } else { Err(Error::TransactionAbortError(JsValue::NULL)) }
}

async fn stored_parts(id: &str) -> Result<[Option<JsValue>; 3], Error> {
    let transaction = database().await?.transaction(&STORES, TransactionMode::ReadOnly)?;
    let get = |store| transaction.object_store(store)?.get(JsValue::from(id));
    Ok([get(DRAFTS)?.await?, get(ORIGINALS)?.await?, get(EDITS)?.await?])
}

async fn stored_records() -> Result<Vec<JsValue>, Error> {
    let transaction = database().await?.transaction(&[DRAFTS], TransactionMode::ReadOnly)?;
    transaction.object_store(DRAFTS)?.get_all(None, None)?.await
}

async fn database() -> Result<Database, Error> {
    let mut request = Factory::new()?.open("graphloupe", Some(1))?;
    request.on_upgrade_needed(|event| {
        for store in STORES {
            event.database().and_then(|new| new.create_object_store(store, ObjectStoreParams::new())).unwrap_throw();
        }
    });
    let mut database = request.await?;
    // An open connection would block a later release from upgrading the format.
    database.on_version_change(|event| event.database().iter().for_each(Database::close));
    Ok(database)
}

fn record(draft: &Draft) -> JsValue {
    serde_json::to_string(draft).unwrap_throw().into()
}

fn parsed(record: &JsValue) -> Option<Draft> {
    serde_json::from_str(&record.as_string()?).ok()
}

fn rescued(key: &str) -> Option<Rescue> {
    serde_json::from_str(&local_storage()?.get_item(key).ok()??).ok()
}

fn stored_time(key: &str) -> Option<u64> {
    local_storage()?.get_item(key).ok()??.parse().ok()
}

fn opened_key(id: &str) -> String {
    format!("{OPENED_PREFIX}{id}")
}

fn baseline_key(id: &str) -> String {
    format!("{id}.baseline")
}

fn folder_key(id: &str) -> String {
    format!("{id}.folder")
}

fn rescue_key(id: &str) -> String {
    format!("{RESCUE_PREFIX}{id}")
}

fn change_key(id: &str) -> String {
    format!("{CHANGE_PREFIX}{id}")
}
