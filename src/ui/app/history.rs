//! Back and Forward: each entry of the browser's history names a draft and a view of it.

use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{App, Stage};
use crate::ui::browser::drafts;
use crate::ui::browser::history::{self, Visit};
use crate::ui::browser::timer::Timer;
use crate::worker::protocol::{Move, link};

/// The write to the current entry that is waiting for the user to pause.
#[derive(Clone, Copy, Default)]
pub struct PendingHistory {
    timer: Timer,
}

impl App {
    pub fn open_draft(self, id: String) {
        let visit = Visit { draft: id, view_state: None };
        self.add_to_history(Some(&visit));
        self.revisit(visit);
    }

    pub fn go_home(self) {
        if !self.may_close() {
            return;
        }
        self.add_to_history(None);
        self.close(None);
    }

    /// Shows what the current entry of the history names, now and whenever the user moves through it.
    pub fn follow_history(self) {
        let follow = move || {
            self.history.timer.clear();
            let open = self.file.draft.get_untracked().map(|draft| Visit { draft: draft.id, view_state: None });
            let is_leaving = |open: &Visit| history::current_draft().is_none_or(|draft| draft != open.draft);
            if let Some(open) = open.filter(|open| is_leaving(open) && !self.may_close()) {
                return history::push(Some(&open));
            }
            match (history::current(), link::fragment_of(&history::opening_link())) {
                (Some(visit), _) => self.revisit(visit),
                (None, fragment) => {
                    self.close(None);
                    fragment.inspect(|&fragment| self.open_link(fragment.to_owned()));
                }
            }
        };
        window_event_listener(ev::popstate, move |_| follow());
        window_event_listener(ev::beforeunload, move |event| {
            self.record_view_state();
            if !self.rescue_edits() {
                event.prevent_default();
            }
        });
        // A file may have been chosen while the page was loading.
        if self.file.draft.read_untracked().is_none() {
            follow();
        }
    }

    fn revisit(self, Visit { draft: id, view_state }: Visit) {
        if self.file.draft.read_untracked().as_ref().is_some_and(|open| open.id == id) {
            return self.go(view_state.map_or(Move::Start, Move::Restore));
        }
        let generation = self.close(Some(Stage::Reading));
        spawn_local(async move {
            match self.load_draft(&id).await {
                _ if self.file.generation() != generation => {}
                Some((draft, content)) => {
                    drafts::mark_opened(&id);
                    self.open(generation, draft, content, view_state.map_or(Move::Start, Move::Restore))
                }
                None => match link::fragment_of(&history::opening_link()) {
                    Some(fragment) => self.open_link(fragment.to_owned()),
                    None => self.status.fail("The file that was open here is no longer kept in this browser.".into()),
                },
            }
        });
    }

    pub(super) fn add_to_history(self, visit: Option<&Visit>) {
        self.record_view_state();
        history::push(visit);
    }

    /// Writes the view into the current entry of the history, if that is still the open draft's.
    pub(super) fn record_view_state(self) {
        self.history.timer.clear();
        let is_open = |draft: &String| self.file.draft.read_untracked().as_ref().is_some_and(|open| open.id == *draft);
        if let Some((draft, navigation)) =
            history::current_draft().filter(is_open).zip(self.view.navigation.get_untracked())
        {
            history::replace(&Visit { draft, view_state: Some(navigation.view_state.clone()) });
        }
    }

    /// Browsers ignore a page that changes its history as fast as a key repeats.
    pub(super) fn record_view_state_soon(self) {
        self.history.timer.set(100, move || self.record_view_state());
    }
}
