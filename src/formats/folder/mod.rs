//! Sorts several files into modules and their passes, by their names and sizes alone.

mod saved_model;
#[cfg(test)]
mod tests;
mod xla_dump;

use serde::{Deserialize, Serialize};

pub use saved_model::debug_info_beside;

/// A dump has a few thousand files at most. More means that the wrong folder was chosen.
pub const MAX_FOLDER_ENTRIES: usize = 50_000;

/// Words by which people tell the earlier of two files from the later.
const EARLIER_WORDS: [&str; 9] =
    ["before", "old", "orig", "original", "base", "baseline", "previous", "lowered", "unoptimized"];
const LATER_WORDS: [&str; 7] = ["after", "new", "edited", "modified", "fixed", "compiled", "optimized"];

/// Stored as JSON: fields may be added, but never renamed or removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FolderEntry {
    /// With `/` between its parts. It has only one if the file was chosen on its own.
    pub path: String,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Folder {
    pub kind: FolderKind,
    /// Each has a pass.
    pub modules: Vec<DumpModule>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FolderKind {
    /// A compiler wrote it.
    Dump,
    /// One or more exported models, each a folder.
    Models,
    /// Files of the user's own, each a step.
    Files,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DumpModule {
    pub name: String,
    /// In the order in which they ran.
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pass {
    /// A position among the entries.
    pub file: usize,
    /// The entry that holds its Python stacks.
    pub debug_info: Option<usize>,
    /// The entries that add to its costs: its buffer assignment, and the module before compiling, which names the mesh.
    pub measurements: Vec<usize>,
    pub title: String,
    pub pipeline: String,
}

/// An entry's position and path.
type Listed<'a> = (usize, &'a str);

impl Folder {
    /// Of a dump or a model, the files that hold no graph are left out.
    pub fn new(entries: &[FolderEntry]) -> Self {
        let mut files: Vec<Listed> = entries.iter().map(|entry| entry.path.as_str()).enumerate().collect();
        files.retain(|(_, path)| !file_name(path).starts_with('.'));
        files.sort_by_cached_key(|(_, path)| with_padded_numbers(path));
        let dumped = xla_dump::modules(&files);
        let is_one_module = matches!(&dumped[..], [module] if module.passes.len() == files.len());
        let is_side_file = |path| xla_dump::is_side_file(path) || saved_model::is_side_file(path);
        // One file is meant to be opened and two to be compared, whatever they are called.
        let are_chosen = files.len() <= 2 && files.iter().all(|(_, path)| !path.contains('/') && !is_side_file(path));
        match saved_model::passes(&files) {
            _ if are_chosen && is_one_module => Self { kind: FolderKind::Files, modules: dumped },
            _ if are_chosen => Self::of_files(files),
            _ if !dumped.is_empty() => Self { kind: FolderKind::Dump, modules: dumped },
            models if !models.is_empty() => Self::of_steps(FolderKind::Models, models),
            _ => Self::of_files(files),
        }
    }

    /// The position of the module that matters: of those that `is_wanted`, the one whose last file is largest.
    pub fn largest(&self, entries: &[FolderEntry], is_wanted: impl Fn(&DumpModule) -> bool) -> Option<usize> {
        let wanted = (0..self.modules.len()).filter(|&module| is_wanted(&self.modules[module]));
        wanted.max_by_key(|&module| entries[self.modules[module].last().file].size)
    }

    /// The positions of the entries that are of use.
    pub fn used_entries(&self) -> impl Iterator<Item = usize> {
        let passes = self.modules.iter().flat_map(|module| &module.passes);
        passes.flat_map(|pass| [pass.file].into_iter().chain(pass.debug_info).chain(pass.measurements.iter().copied()))
    }

    fn of_files(files: Vec<Listed>) -> Self {
        let pass = |(file, path): Listed| Pass { file, title: path.into(), ..Pass::default() };
        Self::of_steps(FolderKind::Files, files.into_iter().map(pass).collect())
    }

    /// Each step has its path for a title.
    fn of_steps(kind: FolderKind, mut passes: Vec<Pass>) -> Self {
        passes.sort_by_cached_key(|pass| lateness(&pass.title));
        let module = (!passes.is_empty()).then(|| DumpModule { name: "Files".into(), passes });
        Self { kind, modules: module.into_iter().collect() }
    }
}

impl DumpModule {
    /// After all optimisations, if the compiler got that far.
    pub fn last(&self) -> &Pass {
        &self.passes[self.passes.len() - 1]
    }

    /// Whether `wanted` is the compiler's number for it, the program's name, or both as in a file's name.
    pub fn answers_to(&self, wanted: &str) -> bool {
        self.name == wanted || xla_dump::answers_to(&self.name, wanted)
    }

    /// Its name without the number, which differs from run to run.
    pub fn program(&self) -> &str {
        xla_dump::program(&self.name)
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Negative for a path with a word such as `before`, and positive for one with `after`.
fn lateness(path: &str) -> isize {
    let is_among = |words: &[&str], word: &str| isize::from(words.iter().any(|it| it.eq_ignore_ascii_case(word)));
    let words = path.split(|c: char| !c.is_alphabetic());
    words.map(|word| is_among(&LATER_WORDS, word) - is_among(&EARLIER_WORDS, word)).sum()
}

/// A sort key in which numbers are padded with zeros, so that `step9` comes before `step10`.
fn with_padded_numbers(path: &str) -> Vec<u8> {
    let runs = path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let zeros = |run: &[u8]| if run[0].is_ascii_digit() { 20_usize.saturating_sub(run.len()) } else { 0 };
    runs.flat_map(|run| std::iter::repeat_n(&b'0', zeros(run)).chain(run)).copied().collect()
}
