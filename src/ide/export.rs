//! The ways in which a document leaves: as a file, or as a link.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::link::{self, Baseline, Header};
use crate::formats::Options;

#[derive(Clone, Serialize, Deserialize)]
pub struct LinkRequest {
    pub name: String,
    /// The name of the file that it is compared with.
    pub baseline: Option<String>,
    /// Whether to leave out metadata and weights.
    pub light: bool,
    /// Where the file is served, if the link is not to carry it.
    pub url: Option<String>,
}

impl Workspace {
    /// The file in the format that it came in, gzipped if `name` calls for that.
    pub fn save_as(&self, name: &str) -> Result<Vec<u8>, String> {
        self.document.saved_as(name)
    }

    /// The file as one of its format's exports or, with no extension, in the format that it came in.
    pub fn export(&self, extension: Option<&str>) -> Result<Vec<u8>, String> {
        extension.map_or_else(|| self.document.saved(), |extension| self.document.export(extension))
    }

    /// What [`Self::export`] would leave out, a sentence for each loss.
    pub fn export_losses(&self, extension: Option<&str>) -> Vec<String> {
        extension.map_or_else(|| self.document.save_losses(), |extension| self.document.export_losses(extension))
    }

    /// The fragment of a link to the document as it is now shown. `None` if no browser would open it.
    pub fn link(&mut self, LinkRequest { name, baseline, light, url }: LinkRequest) -> Option<String> {
        let document = self.document.printed();
        let source = if url.is_some() { "".into() } else { document.shared_text(light) };
        let old_text = self.comparison.as_mut().map(|comparison| comparison.old.printed().shared_text(light));
        let baseline = baseline.zip(old_text).map(|(name, text)| Baseline { name, text: text.into_owned() });
        let baseline_measurements = self.comparison.as_ref().map(|it| it.old.all_measurements()).unwrap_or_default();
        let options =
            Options { measurements: document.all_measurements(), baseline_measurements, ..document.options.clone() };
        let view_state = self.navigator.view_state.clone();
        let (has_place, url) = (self.navigator.drawn.is_some(), url.as_deref().map(link::with_scheme));
        link::encode(&Header { name, options, view_state, has_place, url, is_folder: false, baseline }, &source)
    }
}
