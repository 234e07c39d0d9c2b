//! Folders in place of files: a compiler's dump, an exported model, or a profile.

use std::io;
use std::path::{Path, PathBuf};

use super::files::InputFile;
use super::messages;
use crate::ide::folder::{DumpModule, Folder, FolderEntry, FolderKind, MAX_FOLDER_ENTRIES};
use crate::source::wording::{byte_size, counted, grouped};

const MAX_MODULES_LISTED: usize = 20;

pub struct InputFolder {
    /// Each path starts with the folder's own name.
    pub entries: Vec<FolderEntry>,
    /// Where each entry is.
    pub paths: Vec<PathBuf>,
    pub contents: Folder,
    /// The position of the module to read.
    pub chosen: usize,
    /// Which module to read of its file.
    inner_module: Option<String>,
}

/// The file itself or, for a folder, the last file of the module that matters.
pub fn main_file(input: &InputFile) -> io::Result<InputFile> {
    Ok(InputFolder::read(input)?.map_or_else(|| input.clone(), |folder| folder.chosen_file()))
}

impl InputFolder {
    /// `None` if `input` is a file.
    pub fn read(input: &InputFile) -> io::Result<Option<Self>> {
        if input.is_stdin() || !input.path.is_dir() {
            return Ok(None);
        }
        let failure = |reason: String| io::Error::other(format!("{} {reason}", input.name()));
        let (mut entries, mut paths) =
            walk(&input.path).map_err(|error| failure(format!("cannot be read: {error}")))?;
        let mut contents = Folder::new(&entries);
        if contents.kind == FolderKind::Files {
            // JAX names the folder of each profile after its time.
            let profiles = entries.iter().zip(&paths).filter(|(entry, _)| entry.path.contains(".xplane.pb"));
            let latest =
                profiles.max_by_key(|(entry, _)| &entry.path).map(|(entry, path)| (entry.clone(), path.clone()));
            let lack = "holds neither a dump of XLA, nor a SavedModel, nor a profile; name a file in it";
            let (entry, path) = latest.ok_or_else(|| failure(lack.into()))?;
            (entries, paths) = (vec![entry], vec![path]);
            contents = Folder::new(&entries);
        }
        // A profile has its modules in one file.
        let is_profile = contents.kind == FolderKind::Files;
        let (wanted, inner_module) =
            (input.module.as_deref().filter(|_| !is_profile), input.module.clone().filter(|_| is_profile));
        let chosen = contents.largest(&entries, |module| wanted.is_none_or(|wanted| module.answers_to(wanted)));
        let folder = Self { entries, paths, contents, chosen: chosen.unwrap_or_default(), inner_module };
        if chosen.is_none() {
            folder.list_modules(0..folder.contents.modules.len());
            return Err(failure(format!("has no module `{}`", wanted.unwrap_or_default())));
        }
        Ok(Some(folder))
    }

    pub fn module(&self) -> &DumpModule {
        &self.contents.modules[self.chosen]
    }

    /// Chooses the module that runs the same program as `other`'s, if there is one.
    pub fn follow(&mut self, other: &Self) {
        let same = self.contents.largest(&self.entries, |module| module.program() == other.module().program());
        self.chosen = same.unwrap_or(self.chosen);
    }

    /// Also says which file that is, and lists the other modules.
    pub fn chosen_file(&self) -> InputFile {
        let file = InputFile { path: self.paths[self.module().last().file].clone(), module: self.inner_module.clone() };
        messages::aside(&format!("note: reading {}", file.name()));
        if self.contents.modules.len() > 1 {
            self.list_modules((0..self.contents.modules.len()).filter(|&module| module != self.chosen));
        }
        file
    }

    /// The largest first.
    fn list_modules(&self, modules: impl Iterator<Item = usize>) {
        let size = |module: &DumpModule| self.entries[module.last().file].size;
        let mut modules: Vec<_> = modules.map(|module| &self.contents.modules[module]).collect();
        modules.sort_by_key(|module| std::cmp::Reverse(size(module)));
        messages::aside("`--module` takes the number or the name of another module:");
        for module in modules.iter().take(MAX_MODULES_LISTED) {
            messages::aside(&format!("{:>10}  {}", byte_size(size(module)), module.name));
        }
        if modules.len() > MAX_MODULES_LISTED {
            messages::aside(&format!("and {}", counted(modules.len() - MAX_MODULES_LISTED, "smaller one")));
        }
    }
}

/// The files in a folder and in those inside it. Links to folders are not followed, since they can form a circle.
fn walk(root: &Path) -> io::Result<(Vec<FolderEntry>, Vec<PathBuf>)> {
    let name = root.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let (mut entries, mut paths, mut pending, mut seen) = (Vec::new(), Vec::new(), vec![(name, root.to_owned())], 0);
    while let Some((prefix, folder)) = pending.pop() {
        for entry in folder.read_dir()? {
            seen += 1;
            if seen > MAX_FOLDER_ENTRIES {
                let limit = grouped(MAX_FOLDER_ENTRIES);
                return Err(io::Error::other(format!("it has more than {limit} entries, which is the limit")));
            }
            let entry = entry?;
            let path = format!("{prefix}/{}", entry.file_name().to_string_lossy());
            if entry.file_type()?.is_dir() {
                pending.push((path, entry.path()));
            } else if let Some(file) = entry.path().metadata().ok().filter(|file| file.is_file()) {
                entries.push(FolderEntry { path, size: file.len() });
                paths.push(entry.path());
            }
        }
    }
    Ok((entries, paths))
}
