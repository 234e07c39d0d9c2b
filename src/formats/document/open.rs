//! From bytes to a document: unzip, decode, unwrap, and pick the frontend.

use std::rc::Rc;

use super::recognise::frontend_for;
use super::unpack::{self, MAX_FILE_BYTES};
use super::whole_file::Wrapper;
use super::wrapping::{self, Unwrapped};
use super::{Body, ByteOrderMark, Document, foreign};
use crate::formats::registry::frontends;
use crate::formats::{Options, ParseResult, ShownText};
use crate::source::{Diagnostic, Source, Span, codes};

/// How a text file becomes the text that is shown.
type Show = fn(String) -> ShownText;

/// The text to show in place of a file's own, as for an HLO proto.
fn printed(text: &str) -> Option<ShownText> {
    frontend_for(text, None)?.print_text(text)
}

impl Document {
    /// Opens a file to be shown and edited, so its large tensors are kept out of the source.
    pub fn open(bytes: Vec<u8>, options: &Options) -> Self {
        let document = Self::open_with(bytes, options, |text| match frontend_for(&text, None) {
            Some(frontend) => frontend.set_weights_aside(text),
            None => ShownText { text, frontend: None },
        });
        Self { wrapper: None, ..document }
    }

    /// Opens a file whose text, if it is one, is the source as it stands, so that columns are those of the file.
    pub fn open_verbatim(bytes: Vec<u8>, options: &Options) -> Self {
        Self::open_with(bytes, options, |text| ShownText { text, frontend: None })
    }

    fn open_with(file: Vec<u8>, options: &Options, show: Show) -> Self {
        let unzipped = match unpack::unzipped(file, MAX_FILE_BYTES) {
            Ok(unzipped) => unzipped,
            Err(reason) => return Self::unreadable(*reason, options),
        };
        let mut document = Self::from_bytes(unzipped.bytes.into(), options, show);
        if unzipped.is_cut_off {
            document.report_cut();
        }
        document
    }

    fn from_bytes(bytes: Rc<Vec<u8>>, options: &Options, show: Show) -> Self {
        let control_bytes = unpack::control_bytes_at_start(&bytes);
        if control_bytes > 0 {
            if let Some(document) = Self::from_profile(&bytes, options) {
                return document;
            } else if let Some(reason) = foreign::explain_known_binary(&bytes) {
                return Self::unreadable(reason, options);
            } else if let Some(document) = Self::from_binary_bytes(&bytes, options) {
                return document;
            } else if control_bytes > unpack::MAX_STRAY_BYTES {
                return Self::unreadable(foreign::explain_other_binary(&bytes), options);
            }
        }
        let file = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let byte_order_mark = ByteOrderMark::of(&bytes);
        drop(bytes);
        Self { byte_order_mark, ..Self::from_file_text(file, options, show) }
    }

    fn from_file_text(file: String, options: &Options, show: Show) -> Self {
        let may_wrap = !options.is_whole_text;
        let Some(Unwrapped { texts, contents }) =
            may_wrap.then(|| wrapping::unwrapped(&file, options.module.as_deref())).flatten()
        else {
            return Self::from_shown(printed(&file).unwrap_or_else(|| show(file)), options);
        };
        let text = &texts[contents.chosen].text;
        match printed(text) {
            // Its diagnostics are in the printed text, which has no place in the file.
            Some(printed) => Self { contents, ..Self::from_shown(printed, options) },
            None => {
                let document = Self::from_shown(show(text.clone()), options);
                Self { contents, wrapper: Some(Wrapper { file, texts }), ..document }
            }
        }
    }

    pub(super) fn from_binary_bytes(bytes: &Rc<Vec<u8>>, options: &Options) -> Option<Self> {
        let file = frontends().iter().find_map(|frontend| frontend.open_binary(bytes))?;
        Some(match file.parse(options).filter(|result| result.diagnostics.is_empty()) {
            Some(sound) => Self::new(sound, Body::Unprinted(file), options),
            None => Self::from_shown(file.print(), options),
        })
    }

    /// A gzip file has stopped early. Its frontend has usually said so, but not if it stopped between two nodes.
    fn report_cut(&mut self) {
        let end = self.printed().source.text().len();
        let error = Diagnostic::error(codes::SYNTAX, "this gzip file is cut off");
        if self.model.graphs.is_empty() {
            self.diagnostics = vec![error];
        } else if self.diagnostics.last().is_none_or(|last| last.code != codes::SYNTAX) {
            self.diagnostics.push(error.primary(Span::new(end, end), "the text stops here"));
        }
    }

    pub(super) fn unreadable(reason: Diagnostic, options: &Options) -> Self {
        Self::new(ParseResult::failure(reason), Body::Text(Source::default(), None), options)
    }
}
