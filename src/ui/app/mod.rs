//! The page's state, and everything that changes it. Each file holds one part of the state and the methods that
//! work on it. Components read the signals and call the methods.

mod check;
mod comparison;
mod edits;
mod folder;
mod history;
mod navigation;
mod open_file;
mod passes;
mod recovery;
mod side_files;
mod source;
mod status;
mod storage;
mod warm_up;
mod watching;
mod workers;

use leptos::prelude::*;

pub use passes::End;
pub use status::Stage;

use super::dialogs::Dialog;
use crate::worker::protocol::InputRef;

#[derive(Clone, Copy, Default)]
pub struct App {
    pub file: open_file::OpenFile,
    pub source: source::SourceEditor,
    pub check: check::LatestCheck,
    pub view: navigation::CurrentView,
    pub status: status::PageStatus,
    pub side_files: side_files::SideFiles,
    pub are_costs_shown: RwSignal<bool>,
    pub dialog: RwSignal<Option<Dialog>>,
    /// The input for which a new source is being chosen.
    pub rewiring: RwSignal<Option<InputRef>>,
    pub folder: RwSignal<Option<folder::OpenFolder>, LocalStorage>,
    pub edits: edits::EditState,
    history: history::PendingHistory,
    recovery: recovery::Recovery,
    storage: storage::SavedEdits,
    workers: workers::Workers,
}

impl App {
    pub fn start() -> Self {
        let app = Self::default();
        app.start_workers();
        app.create_editor();
        app
    }

    pub fn get() -> Self {
        expect_context()
    }
}
