//! What the page is busy with, and what has gone wrong outside the graph.

use leptos::prelude::*;

use super::App;
use crate::ui::browser::client::Failure;
use crate::worker::protocol::{Crash, Move};

#[derive(Clone, Copy, Default)]
pub struct PageStatus {
    pub stage: RwSignal<Option<Stage>>,
    pub notice: RwSignal<Option<String>>,
}

/// The long work that is in hand.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Fetching,
    Reading,
    Grouping,
    LayingOut,
    Painting,
}

impl PageStatus {
    /// Ends the work in hand, and says why.
    pub(super) fn fail(self, reason: String) {
        self.stage.set(None);
        self.notice.set(Some(reason));
    }

    pub(super) fn report_failure(self, work: &str, failure: Failure) {
        self.fail(match failure {
            Failure::NotLoaded => "A part of the page could not be loaded: the site is out of reach, or has been \
                                   updated. Reload the page."
                .into(),
            Failure::Crashed(Crash::UnreadableFile) => {
                "The browser can no longer read this file: it has changed or moved on disk. Open it again.".into()
            }
            Failure::Crashed(Crash::Unexplained) => {
                format!("{work} stopped, perhaps for lack of memory. Your text is kept.")
            }
            Failure::Crashed(Crash::Panic(message)) => {
                format!("{work} stopped at a bug in graphloupe, which {message}. Your text is kept.")
            }
        });
    }
}

impl App {
    /// The value of `document.body.dataset.state`.
    pub fn state(self) -> &'static str {
        match &*self.check.overview.read() {
            _ if self.status.stage.get().is_some() || self.check.is_pending.get() => "busy",
            _ if self.side_files.progress.read().is_some() => "busy",
            Some(overview) if overview.failure.is_none() => "ready",
            None if self.status.notice.read().is_none() => "empty",
            _ if self.is_blank() => "empty",
            _ => "error",
        }
    }

    /// Gives up the long work that is in hand.
    pub fn cancel(self) {
        match self.status.stage.get_untracked() {
            Some(Stage::LayingOut) => {
                self.workers.layout().stop();
                self.status.stage.set(None);
                if let Some(shown) = self.view.shown.get_untracked() {
                    self.go(Move::Refold(shown.folding.clone()));
                }
            }
            None if self.side_files.progress.read_untracked().is_some() => self.side_files.stop(),
            _ => self.go_home(),
        }
    }
}
