//! How a format recognises and opens its files.

use std::any::Any;
use std::rc::Rc;

use super::embedding::Embedding;
use super::{ExportFormat, Options, ParseResult};

/// One format. All else that is particular to it comes from the [`ParsedFile`](super::ParsedFile) that it returns.
pub trait Frontend {
    /// Whether a JSON object that has `key` at its top is of this format.
    fn owns_json_key(&self, _key: &str) -> bool {
        false
    }

    /// Whether a text that is not JSON is surely of this format.
    fn recognises(&self, _text: &str) -> bool {
        false
    }

    /// Whether it could be a damaged file or a fragment. Asked only if no format, ours or foreign, recognises it.
    fn resembles(&self, _text: &str) -> bool {
        false
    }

    fn parse(&self, text: &str, options: &Options) -> ParseResult;

    /// Gives what [`Self::parse`] does, but may reuse the [`ParsedFile`](super::ParsedFile) from before an edit.
    fn parse_edited(&self, text: &str, options: &Options, _earlier: &dyn Any, _earlier_text: &str) -> ParseResult {
        self.parse(text, options)
    }

    /// How its modules are found inside logs, messages and programs. Any text format is found in a Markdown fence.
    fn embedding(&self) -> Option<&dyn Embedding> {
        None
    }

    /// Replaces tensors that are too large for an editor with stubs, such as `<4.2 MB #3 9f3a01c2>`.
    fn set_weights_aside(&self, text: String) -> ShownText {
        ShownText { text, frontend: None }
    }

    /// The text that is shown for a text file in a syntax that is not for people to edit. `None` for any other.
    fn print_text(&self, _text: &str) -> Option<ShownText> {
        None
    }

    /// `None` if the bytes are not of this format.
    fn open_binary(&self, _bytes: &Rc<Vec<u8>>) -> Option<Box<dyn BinaryFile>> {
        None
    }

    /// What its files can be converted to.
    fn exports(&self) -> Vec<ExportFormat> {
        Vec::new()
    }
}

/// A file that is shown as the text that it prints.
pub trait BinaryFile {
    /// Reads the bytes directly, if that is quicker than printing them first. Ids must be the same as in the text.
    fn parse(&self, _options: &Options) -> Option<ParseResult> {
        None
    }

    fn print(&self) -> ShownText;
}

/// The text that stands for a file in the editor.
pub struct ShownText {
    pub text: String,
    /// Holds what the text leaves out of the file. It is the first to be offered the text, and each edit of it.
    pub frontend: Option<Rc<dyn Frontend>>,
}
