//! The ways in which a document is written: saved, exported to another format, or carried by a link.

use std::borrow::Cow;
use std::io::Write;

use flate2::write::GzEncoder;

use super::{Document, WithSource};
use crate::source::apply_edits;

impl Document {
    /// The file in the format that it came in, with its edits and with the weights that stubs stand for.
    pub fn saved(&self) -> Result<Vec<u8>, String> {
        let saved = self.parsed.save(self.parsed_text())?;
        Ok(match self.byte_order_mark {
            Some(mark) => mark.encode(&String::from_utf8_lossy(&saved)),
            None => saved,
        })
    }

    /// The same, gzipped if the name calls for that.
    pub fn saved_as(&self, name: &str) -> Result<Vec<u8>, String> {
        let bytes = self.saved()?;
        if !name.ends_with(".gz") {
            return Ok(bytes);
        }
        let mut zip = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        zip.write_all(&bytes).and_then(|()| zip.finish()).map_err(|error| error.to_string())
    }

    /// What [`Self::saved`] would leave out, a sentence for each loss.
    pub fn save_losses(&self) -> Vec<String> {
        self.parsed.save_losses(self.parsed_text())
    }

    /// The graph in one of its format's [`exports`](crate::formats::Format::exports). It may have faults, as long as
    /// all of it can be read.
    pub fn export(&self, extension: &str) -> Result<Vec<u8>, String> {
        self.parsed.export(self.parsed_text(), extension)
    }

    /// What [`Self::export`] would leave out, a sentence for each loss.
    pub fn export_losses(&self, extension: &str) -> Vec<String> {
        self.parsed.export_losses(self.parsed_text(), extension)
    }
}

impl<'a> WithSource<'a> {
    /// The text that a link carries, which opens with the same nodes and verdict. It lacks what the stubs stand
    /// for and, if `is_light`, all metadata and weights.
    pub fn shared_text(self, is_light: bool) -> Cow<'a, str> {
        let text = self.source.text();
        if is_light { apply_edits(text, self.document.parsed.lighten(text)).into() } else { text.into() }
    }

    /// The source with each node's Python line, and no more of the stacks.
    pub fn condensed_text(self) -> String {
        apply_edits(self.source.text(), self.document.parsed.condense(self.source.text()))
    }
}
