//! Comparing the open file with another.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::App;
use crate::ui::browser::blob;
use crate::ui::browser::drafts::{Content, Draft};
use crate::worker::protocol::{Compare, EndComparison, Export, Measurements, Move, Options, Overview};

/// A file's path or name, and its content.
pub type NamedFile = (String, Blob);

impl App {
    pub fn is_comparing(self) -> bool {
        self.file.draft.read().as_ref().is_some_and(|draft| draft.baseline.is_some())
    }

    /// Opens `later`, at the module that is open now, and shows what it changes.
    pub fn compare_with(self, later: NamedFile) {
        self.compare_with_measured(later, Arc::default());
    }

    /// The side files go with the file that they are of.
    fn compare_with_measured(self, later: NamedFile, measurements: Arc<Measurements>) {
        let baseline_measurements = untrack(|| self.options()).measurements;
        spawn_local(async move {
            if let Some(earlier) = self.as_it_stands().await {
                let options =
                    Options { module: self.chosen_module(), measurements, baseline_measurements, ..Options::default() };
                self.open_pair(earlier, later, options, self.carried_view_state());
            }
        });
    }

    pub fn swap_sides(self) {
        let name = self.file.draft.get_untracked().and_then(|draft| draft.baseline);
        name.zip(self.file.baseline.get_value())
            .into_iter()
            .for_each(|other| self.compare_with_measured(other, untrack(|| self.options()).baseline_measurements));
    }

    /// A folder stays open.
    pub fn end_comparison(self) {
        self.file.baseline.set_value(None);
        self.file.draft.update(|draft| draft.iter_mut().for_each(|draft| draft.baseline = None));
        drop(self.worker().ask(EndComparison));
        self.change_options(|options| options.baseline_measurements = Arc::default());
    }

    pub fn carried_view_state(self) -> Move {
        let navigation = self.view.navigation.get_untracked();
        navigation.map_or(Move::Start, |navigation| Move::Carry(navigation.view_state.clone()))
    }

    /// `None` if nothing is compared.
    pub(super) async fn send_baseline(self) -> Option<Overview> {
        let name = self.file.draft.get_untracked()?.baseline?;
        let (compared, _) = self.worker().exchange(Compare, &self.file.baseline.get_value()?.into()).await?;
        compared.map_err(|reason| self.status.notice.set(Some(format!("Cannot compare with {name}: {reason}.")))).ok()
    }

    pub(super) fn open_pair(self, earlier: NamedFile, (name, file): NamedFile, options: Options, first_move: Move) {
        let draft = Draft { baseline: Some(earlier.0), ..Draft::new(name, options) };
        self.open_as(draft, Content { original: Some(file), edited: None, baseline: Some(earlier.1) }, first_move);
    }

    /// How to ask another file for the open module: by its name or, if several have that, by its number.
    fn chosen_module(self) -> Option<String> {
        let contents = self.check.overview.read_untracked().as_ref()?.contents.clone();
        let name = &contents.modules.get(contents.chosen).filter(|_| contents.modules.len() > 1)?.name;
        let is_unique = contents.modules.iter().filter(|module| module.name == *name).count() == 1;
        Some(if is_unique { name.clone() } else { (contents.chosen + 1).to_string() })
    }

    /// The open module with its edits.
    async fn as_it_stands(self) -> Option<NamedFile> {
        let Draft { name, is_edited, options, .. } = self.file.draft.get_untracked()?;
        if !is_edited && options.module.is_none() {
            return Some((name, self.file.original.get_value()?));
        }
        let (saved, bytes) = self.worker().exchange(Export(None), &JsValue::NULL).await?;
        saved.map_err(|reason| self.status.fail(format!("Cannot compare with {name}: {reason}."))).ok()?;
        let module = self.chosen_module().map(|module| format!(", module {module}")).unwrap_or_default();
        Some((name + &module, blob(&bytes)))
    }
}
