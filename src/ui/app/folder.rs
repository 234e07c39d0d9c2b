//! Several files that were opened together, and stepping through them. Each pass that is shown is a draft, which
//! takes its content from the folder.

use std::rc::Rc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use rustc_hash::FxHashMap;
use web_sys::Blob;

use super::comparison::NamedFile;
use super::{App, Stage};
use crate::ui::browser::client::Client;
use crate::ui::browser::drafts::{self, Content, Draft, FolderPlace};
use crate::ui::browser::fetch::Address;
use crate::ui::browser::folders::FolderFiles;
use crate::worker::protocol::folder::{DumpModule, Folder, FolderKind, Pass, file_name};
use crate::worker::protocol::{AttachDebugInfo, ChangeCount, Move, Options};

/// The folder that was opened last.
pub struct OpenFolder {
    id: String,
    pub contents: Folder,
    /// What each file changed, as far as that is known yet.
    pub changes: FxHashMap<usize, ChangeCount>,
    /// The estimated peak of each, likewise.
    pub peaks: FxHashMap<usize, u64>,
    files: Rc<FolderFiles>,
    /// The worker that fills in `changes`, and the module that it works on.
    pub(super) scanner: Option<(Client, usize)>,
}

impl OpenFolder {
    /// The size of a module's last file.
    pub fn size_of(&self, module: &DumpModule) -> u64 {
        self.files.entries()[module.last().file].size
    }

    fn new(id: String, files: FolderFiles) -> Self {
        let contents = Folder::new(files.entries());
        Self {
            id,
            contents,
            changes: FxHashMap::default(),
            peaks: FxHashMap::default(),
            files: files.into(),
            scanner: None,
        }
    }

    fn name_of(&self, pass: &Pass) -> String {
        file_name(&self.files.entries()[pass.file].path).into()
    }

    pub(super) fn stop_scanning(&mut self) {
        self.scanner.take().inspect(|(scanner, _)| scanner.stop());
    }
}

impl App {
    pub fn open_files(self, files: Vec<NamedFile>) {
        let folder = OpenFolder::new(Draft::new_id(), FolderFiles::local(files.clone()));
        let named = |pass: &Pass| (folder.name_of(pass), files[pass.file].1.clone());
        let passes = folder.contents.modules.first().map(|module| &module.passes[..]);
        match (folder.contents.kind, passes) {
            (FolderKind::Files, Some([only])) => self.open_file(folder.name_of(only), named(only).1),
            (FolderKind::Files, Some([earlier, later])) => {
                self.open_pair(named(earlier), named(later), Options::default(), Move::Start);
            }
            _ => self.open_folder(folder, None),
        }
    }

    /// `list` is what was fetched from `address`.
    pub(super) async fn open_served_folder(self, address: &Address, list: &Blob, module: Option<String>) {
        match FolderFiles::served(address, list).await {
            Some(files) => self.open_folder(OpenFolder::new(Draft::new_id(), files), module),
            None => self.status.fail(format!("Cannot open {}: it is not a list of files.", address.href)),
        }
    }

    /// The module and the pass that the open file is, if its folder has others.
    pub fn pass(self) -> Option<(usize, usize)> {
        let place = self.file.draft.read().as_ref()?.folder.clone()?;
        let folder = self.folder.read();
        let modules = &folder.as_ref().filter(|folder| folder.id == place.id)?.contents.modules;
        (modules.len() > 1 || modules.first()?.passes.len() > 1).then_some((place.module, place.pass))
    }

    /// Opens a module as the compiler left it, compared with nothing.
    pub fn open_last_pass(self, module: usize) {
        let count = self.passes_of(module).map_or(0, |(_, passes)| passes.len());
        self.open_place(module, count.saturating_sub(1), false, Move::Start);
    }

    /// Opens a pass, compared with the one before.
    pub fn open_pass(self, module: usize, pass: usize, first_move: Move) {
        self.open_place(module, pass, true, first_move);
    }

    /// A stored draft, with what it leaves to its folder.
    pub(super) async fn load_draft(self, id: &str) -> Option<(Draft, Content)> {
        let (draft, stored) = drafts::load(id).await?;
        let Some(place) = &draft.folder else { return Some((draft, stored)) };
        if self.folder.read_untracked().as_ref().is_none_or(|open| open.id != place.id)
            && let Some(files) = FolderFiles::load(&place.id).await
        {
            self.replace_folder(OpenFolder::new(place.id.clone(), files));
        }
        let content = if stored.original.is_some() { stored } else { self.content_of(&draft).await.ok()? };
        self.start_scanning(&draft);
        Some((draft, content))
    }

    /// Gives the worker the Python stacks that lie beside the open file.
    pub(super) async fn send_debug_info(self) -> Option<()> {
        let (place, generation) = (self.file.draft.get_untracked()?.folder?, self.file.generation());
        let (files, passes) = self.passes_at(&place)?;
        let file = files.read(passes.get(place.pass)?.debug_info?).await;
        let file = file.map_err(|reason| self.status.notice.set(Some(reason))).ok();
        let file = file.filter(|_| self.file.generation() == generation)?;
        self.worker().exchange(AttachDebugInfo, &file).await.map(drop)
    }

    /// The files beside the open one that add to its costs.
    pub(super) async fn side_files_in_folder(self) -> Vec<NamedFile> {
        let place = self.file.draft.get_untracked().and_then(|draft| draft.folder);
        let Some(((files, passes), pass)) = place.and_then(|place| Some((self.passes_at(&place)?, place.pass))) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for &entry in passes.get(pass).iter().flat_map(|pass| &pass.measurements) {
            match files.read(entry).await {
                Ok(file) => found.push((files.entries()[entry].path.clone(), file)),
                Err(reason) => self.status.notice.set(Some(reason)),
            }
        }
        found
    }

    fn open_folder(self, folder: OpenFolder, wanted: Option<String>) {
        let (id, files, contents) = (folder.id.clone(), folder.files.clone(), folder.contents.clone());
        let is_wanted = |module: &DumpModule| wanted.as_ref().is_none_or(|wanted| module.answers_to(wanted));
        let Some(module) = contents.largest(files.entries(), is_wanted) else {
            return self.status.fail("There is no file here to open.".into());
        };
        if !self.may_close() {
            return;
        }
        self.replace_folder(folder);
        match contents.kind {
            FolderKind::Dump => self.open_last_pass(module),
            FolderKind::Models => self.open_pass(module, contents.modules[module].passes.len() - 1, Move::Start),
            FolderKind::Files => self.open_pass(module, 0, Move::Start),
        }
        spawn_local(async move {
            let Ok(kept) = FolderFiles::clone(&files).keep(&id, &contents).await else {
                let notice = "The browser's storage is full or blocked, so a reload will close this folder.";
                return self.status.notice.set(Some(notice.into()));
            };
            if let Some(open) = self.folder.write_untracked().as_mut().filter(|open| open.id == id) {
                open.files = kept.into();
            }
        });
    }

    fn replace_folder(self, folder: OpenFolder) {
        self.folder.write().replace(folder).iter_mut().for_each(OpenFolder::stop_scanning);
    }

    fn open_place(self, module: usize, pass: usize, is_compared: bool, first_move: Move) -> Option<()> {
        let draft = {
            let folder = self.folder.read_untracked();
            let (folder, passes) =
                folder.as_ref().and_then(|it| Some((it, &it.contents.modules.get(module)?.passes)))?;
            let name = folder.name_of(passes.get(pass)?);
            let baseline = pass.checked_sub(1).filter(|_| is_compared).map(|earlier| folder.name_of(&passes[earlier]));
            let top = folder.files.entries()[passes[pass].file].path.split_once('/').map(|(top, _)| top.to_owned());
            let place = FolderPlace { id: folder.id.clone(), name: top, module, pass };
            Draft { baseline, folder: Some(place), ..Draft::new(name, Options::default()) }
        };
        let generation = self.file.generation();
        self.status.stage.set(Some(Stage::Fetching));
        spawn_local(async move {
            match self.content_of(&draft).await {
                _ if self.file.generation() != generation => {}
                Ok(content) => {
                    self.status.stage.set(None);
                    self.start_scanning(&draft);
                    self.open_as(draft, content, first_move);
                }
                Err(reason) => self.status.fail(reason),
            }
        });
        Some(())
    }

    async fn content_of(self, draft: &Draft) -> Result<Content, String> {
        let found = draft.folder.as_ref().and_then(|place| Some((self.passes_at(place)?, place.pass)));
        let ((files, passes), pass) =
            found.filter(|((_, passes), pass)| *pass < passes.len()).ok_or("This folder is no longer open.")?;
        let original = Some(files.read(passes[pass].file).await?);
        let baseline = match pass.checked_sub(1).filter(|_| draft.baseline.is_some()) {
            Some(earlier) => Some(files.read(passes[earlier].file).await?),
            None => None,
        };
        Ok(Content { original, edited: None, baseline })
    }

    pub(super) fn passes_at(self, place: &FolderPlace) -> Option<(Rc<FolderFiles>, Vec<Pass>)> {
        self.folder.read_untracked().as_ref().filter(|folder| folder.id == place.id)?;
        self.passes_of(place.module)
    }

    pub(super) fn passes_of(self, module: usize) -> Option<(Rc<FolderFiles>, Vec<Pass>)> {
        let folder = self.folder.read_untracked();
        Some((folder.as_ref()?.files.clone(), folder.as_ref()?.contents.modules.get(module)?.passes.clone()))
    }
}
