//! Saving the document as a file.

use super::Workspace;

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
}
