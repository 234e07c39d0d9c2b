//! Reading all the passes of a module, in a worker of its own: what each changes, and where a node begins and ends.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::App;
use crate::ui::browser::client::Client;
use crate::ui::browser::drafts::Draft;
use crate::ui::browser::folders::FolderFiles;
use crate::worker::protocol::folder::Pass;
use crate::worker::protocol::{Followed, Move, QualifiedName, Scan, ViewState};

/// Which end of a node's life is looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// The pass that made it, under any name and in any graph.
    Introduction,
    /// The pass that removes, renames or fuses it.
    Removal,
}

impl App {
    /// Follows the selected node through the passes, and opens the one at this end. `Some(false)` if there is none.
    pub async fn open_end(self, end: End) -> Option<bool> {
        let ((module, start), navigation) = untrack(|| self.pass()).zip(self.view.navigation.get_untracked())?;
        let scanner = self.new_scanner();
        let found = self.find_end(&scanner, (module, start), end, navigation.selected.as_ref()?.name.clone()).await;
        scanner.stop();
        let Some((pass, QualifiedName { graph, node })) = found? else { return Some(false) };
        let view_state = ViewState { display: navigation.view_state.display.clone(), ..ViewState::at(graph, node) };
        self.open_pass(
            module,
            pass,
            if end == End::Removal { Move::Carry(view_state) } else { Move::Restore(view_state) },
        );
        Some(true)
    }

    /// The pass, and the node's name in the last one that was read and has it.
    async fn find_end(
        self,
        scanner: &Client,
        (module, start): (usize, usize),
        end: End,
        mut name: QualifiedName,
    ) -> Option<Option<(usize, QualifiedName)>> {
        let ((files, passes), generation) = (self.passes_of(module)?, self.file.generation());
        let route: Vec<usize> =
            if end == End::Removal { (start..passes.len()).collect() } else { (0..=start).rev().collect() };
        for index in route {
            let file = files
                .read(passes.get(index)?.file)
                .await
                .map_err(|reason| self.status.notice.set(Some(reason)))
                .ok()?;
            let (scanned, _) = scanner.exchange(Scan { followed: Some(name.clone()) }, &file).await?;
            match (scanned.followed.filter(|_| self.file.generation() == generation)?, end) {
                (Followed::Kept(next), _) | (Followed::Became(next), End::Introduction) => name = next,
                (_, End::Introduction) => return Some(Some((index + 1, name))),
                (_, End::Removal) => return Some(Some((index, name))),
            }
        }
        Some(None)
    }

    /// Finds out which passes change nothing, in a worker of its own. That reads every file of the module, so for a
    /// served folder it waits until the user compares passes.
    pub(super) fn start_scanning(self, draft: &Draft) -> Option<()> {
        let place = draft.folder.as_ref()?;
        let (files, passes) = self.passes_at(place)?;
        let mut folder = self.folder.write_untracked();
        let folder =
            folder.as_mut().filter(|it| it.scanner.as_ref().is_none_or(|(_, module)| *module != place.module))?;
        if passes.len() < 2 || files.is_served() && draft.baseline.is_none() {
            return None;
        }
        folder.stop_scanning();
        let scanner = self.new_scanner();
        folder.scanner = Some((scanner.clone(), place.module));
        spawn_local(async move {
            self.scan(&scanner, &files, &passes).await;
            scanner.stop();
        });
        Some(())
    }

    async fn scan(self, scanner: &Client, files: &FolderFiles, passes: &[Pass]) -> Option<()> {
        for pass in passes {
            // A request would start a stopped worker again.
            let file = files.read(pass.file).await.ok().filter(|_| scanner.is_running())?;
            let (scanned, _) = scanner.exchange(Scan { followed: None }, &file).await?;
            let mut folder = self.folder.write();
            folder.as_mut()?.changes.extend(scanned.changes.map(|changes| (pass.file, changes)));
            folder.as_mut()?.peaks.extend(scanned.peak.map(|peak| (pass.file, peak)));
        }
        Some(())
    }

    fn new_scanner(self) -> Client {
        Client::new(move |failure| self.status.report_failure("Comparing the passes", failure))
    }
}
