//! Buffer assignments and profiles: telling them from graphs, and giving them to the open file.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::comparison::NamedFile;
use super::{App, Stage};
use crate::ui::browser::folders::FolderFiles;
use crate::worker::protocol::folder::{Folder, FolderKind, file_name};
use crate::worker::protocol::{AttachSideFile, IsSideFile, Measurements, Move, ReadSideFile, is_named_as_side_file};

const HEAD_BYTES: f64 = 65_536.0;
const PIECE_BYTES: f64 = 4_000_000.0;

#[derive(Clone, Copy, Default)]
pub struct SideFiles {
    /// The one that is being read, and how much of it has been.
    pub progress: RwSignal<Option<(String, f64)>>,
    /// Those that came with a file which is still being opened.
    waiting: StoredValue<Vec<NamedFile>, LocalStorage>,
    /// Counts the readings. The worker has room for one, so a new one ends the last.
    readings: StoredValue<u32>,
}

impl SideFiles {
    pub(super) fn stop(self) {
        *self.readings.write_value() += 1;
        self.progress.set(None);
    }
}

impl App {
    /// Opens what the user has dropped or chosen, and gives the side files among it to the graph that is then open.
    pub fn receive_files(self, files: Vec<NamedFile>) {
        let is_dump = Folder::new(FolderFiles::local(files.clone()).entries()).kind == FolderKind::Dump;
        // A dump finds its own buffer assignments.
        let is_side_file =
            |(path, _): &NamedFile| is_named_as_side_file(path) && !(is_dump && path.contains("buffer-assignment"));
        let (mut side_files, graphs): (Vec<_>, Vec<_>) = files.into_iter().partition(is_side_file);
        // JAX writes both, and only the trace may have dropped events.
        if side_files.iter().any(|(path, _)| path.contains("xplane.pb")) {
            side_files.retain(|(path, _)| !path.contains("trace.json"));
        }
        let is_open = untrack(|| self.state()) == "ready" || self.view.navigation.read_untracked().is_some();
        self.side_files.waiting.set_value(Vec::new());
        match &graphs[..] {
            [] if is_open => spawn_local(self.attach_all(side_files)),
            [] => match side_files.into_iter().next() {
                Some((path, file)) => self.open_file(file_name(&path).into(), file),
                None => self.open_files(graphs),
            },
            [only] if side_files.is_empty() && untrack(|| self.state()) == "ready" && !self.worker().is_slow() => {
                spawn_local(self.open_or_attach(only.clone()))
            }
            _ => {
                self.side_files.waiting.set_value(side_files);
                match &graphs[..] {
                    // One file is opened whatever its name.
                    [(name, file)] if !name.contains('/') => self.open_file(name.clone(), file.clone()),
                    _ => self.open_files(graphs),
                }
            }
        }
    }

    pub async fn attach_all(self, files: Vec<NamedFile>) {
        for (path, file) in files {
            match self.read_side_file(&path, &file).await {
                Some(Ok(measurements)) => {
                    self.status.notice.set(None);
                    self.change_options(|options| options.measurements = measurements);
                    self.are_costs_shown.set(true);
                }
                Some(Err(reason)) => return self.refuse_side_file(&path, &reason),
                None => return,
            }
        }
    }

    /// Reads what lies beside the file that has just been opened, and what came with it.
    pub(super) async fn send_side_files(self) -> Option<()> {
        let (generation, known) = (self.file.generation(), untrack(|| self.options()).measurements);
        for (path, file) in self.side_files_in_folder().await {
            let is_assignment = is_named_as_side_file(&path);
            (self.file.generation() == generation).then_some(())?;
            if file.size() == 0.0 || is_assignment && known.assignment.is_some() {
                continue;
            }
            match self.read_side_file(&path, &file).await? {
                // The folder keeps them, so the draft has not changed.
                Ok(measurements) => {
                    self.file.draft.write_untracked().as_mut()?.options.measurements = measurements;
                    self.navigate(Move::Stay).await;
                    self.check.overview.notify();
                }
                Err(reason) if is_assignment => self.refuse_side_file(&path, &reason),
                // Most modules name no mesh.
                Err(_) => {}
            }
        }
        let waiting = std::mem::take(&mut *self.side_files.waiting.write_value());
        self.attach_all(waiting).await;
        Some(())
    }

    async fn open_or_attach(self, (name, file): NamedFile) {
        self.status.stage.set(Some(Stage::Reading));
        let head = file.slice_with_f64_and_f64(0.0, HEAD_BYTES).map_or(JsValue::NULL, JsValue::from);
        let is_side_file = self.worker().exchange(IsSideFile, &head).await.is_some_and(|(is, _)| is);
        self.status.stage.set(None);
        if is_side_file { self.attach_all(vec![(name, file)]).await } else { self.open_file(name, file) }
    }

    /// `None` if it was cancelled, or the file has closed.
    async fn read_side_file(self, path: &str, file: &Blob) -> Option<Result<Arc<Measurements>, String>> {
        self.side_files.stop();
        let (reading, size) = (self.side_files.readings.get_value(), file.size());
        let still_wanted = || (self.side_files.readings.get_value() == reading).then_some(());
        let read = async {
            let mut start = 0.0;
            while start == 0.0 || start < size {
                self.side_files.progress.set(Some((file_name(path).into(), start / size.max(1.0))));
                let piece = file.slice_with_f64_and_f64(start, start + PIECE_BYTES).ok()?;
                if let Err(reason) = self.worker().exchange(ReadSideFile { is_first: start == 0.0 }, &piece).await?.0 {
                    return Some(Err(reason));
                }
                still_wanted()?;
                start += PIECE_BYTES;
            }
            self.worker().ask(AttachSideFile).await
        };
        let outcome = read.await;
        still_wanted()?;
        self.side_files.progress.set(None);
        outcome
    }

    fn refuse_side_file(self, path: &str, reason: &str) {
        self.status.notice.set(Some(format!(
            "Cannot use {}: {}. Nothing has changed.",
            file_name(path),
            reason.replace('`', "")
        )));
    }
}
