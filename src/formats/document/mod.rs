//! A file that has been read and checked, whatever its format.

mod byte_order_mark;
mod foreign;
mod measured;
mod open;
mod queries;
mod recognise;
mod save;
mod side_files;
#[cfg(test)]
mod tests;
mod unpack;
mod whole_file;
mod wrapping;

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

pub use byte_order_mark::ByteOrderMark;
pub use unpack::MAX_FILE_BYTES;
pub use whole_file::CheckedFile;
pub use wrapping::{Contents, Embedded};

use super::measurements::ModuleProfile;
use super::{BinaryFile, Format, Frontend, Mesh, Options, ParseResult, ParsedFile, ShownText};
use crate::graph::{Model, Origins, Sizes};
use crate::source::wording::clipped;
use crate::source::{CompactSort, Diagnostic, Source};

/// In characters. Messages quote names, which can be of any length.
const MAX_MESSAGE_LENGTH: usize = 1000;

/// Opening never fails: what cannot be read has no graphs, and a diagnostic that says why.
pub struct Document {
    pub format: Format,
    pub model: Model,
    /// In source order. A document that has any also has its source.
    pub diagnostics: Vec<Diagnostic>,
    /// What else the file holds, if the source was taken out of it.
    pub contents: Contents,
    pub byte_order_mark: Option<ByteOrderMark>,
    pub options: Options,
    body: Body,
    /// Kept only by [`Self::open_verbatim`], and only until an edit.
    wrapper: Option<whole_file::Wrapper>,
    parsed: Box<dyn ParsedFile>,
    /// The file of debug information that goes with this one.
    debug_info: Option<Rc<Vec<u8>>>,
    /// The times, if the module was taken out of a profile.
    own_profile: Option<Rc<ModuleProfile>>,
    mesh: OnceCell<Option<Mesh>>,
    sizes: OnceCell<Sizes>,
    origins: OnceCell<Origins>,
    /// The same text, checked without the shape overrides.
    as_written: OnceCell<Box<Document>>,
}

enum Body {
    /// The source, and the frontend that holds what it leaves out of the file.
    Text(Source, Option<Rc<dyn Frontend>>),
    /// A sound binary file is drawn first and printed later, since printing takes longer than reading.
    Unprinted(Box<dyn BinaryFile>),
}

/// A document whose text exists. Only then do its spans point into anything.
#[derive(Clone, Copy)]
pub struct WithSource<'a> {
    pub document: &'a Document,
    pub source: &'a Source,
}

impl Document {
    pub fn from_text(text: String, options: &Options) -> Self {
        Self::from_shown(ShownText { text, frontend: None }, options)
    }

    /// `None` for a binary file that has not been printed yet.
    pub fn with_source(&self) -> Option<WithSource<'_>> {
        let Body::Text(source, _) = &self.body else { return None };
        Some(WithSource { document: self, source })
    }

    /// Prints a binary file if need be. Ids stay the same.
    pub fn printed(&mut self) -> WithSource<'_> {
        if let Body::Unprinted(file) = &self.body {
            // Two large models might not fit.
            self.model = Model::default();
            let (contents, debug_info, own_profile) =
                (self.contents.clone(), self.debug_info.take(), self.own_profile.take());
            *self = Self { contents, debug_info, own_profile, ..Self::from_shown(file.print(), &self.options) };
        }
        self.with_source().expect("a document that is made from a text has a source")
    }

    pub fn into_source(self) -> Option<Source> {
        if let Body::Text(source, _) = self.body { Some(source) } else { None }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    fn from_shown(shown: ShownText, options: &Options) -> Self {
        Self::parsed_by(shown, options, &|frontend, text| frontend.parse(text, options))
    }

    fn parsed_by(shown: ShownText, options: &Options, parse: &dyn Fn(&dyn Frontend, &str) -> ParseResult) -> Self {
        let ShownText { text, frontend } = shown;
        let result = match recognise::frontend_for(&text, frontend.as_ref()) {
            Some(frontend) => parse(&*frontend, &text),
            None => ParseResult::failure(foreign::explain(&text)),
        };
        Self::new(result, Body::Text(Source::new(text), frontend), options)
    }

    fn new(ParseResult { model, mut diagnostics, parsed }: ParseResult, body: Body, options: &Options) -> Self {
        Diagnostic::apply_limit(&mut diagnostics);
        for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.message.len() > MAX_MESSAGE_LENGTH) {
            diagnostic.message = clipped(&diagnostic.message, MAX_MESSAGE_LENGTH).into();
        }
        diagnostics.compact_sort_by_key(|diagnostic| diagnostic.span().map(|span| span.start));
        Self {
            format: parsed.format(),
            model,
            diagnostics,
            contents: Contents::default(),
            byte_order_mark: None,
            options: options.clone(),
            body,
            wrapper: None,
            parsed,
            debug_info: None,
            own_profile: None,
            mesh: OnceCell::new(),
            sizes: OnceCell::new(),
            origins: OnceCell::new(),
            as_written: OnceCell::new(),
        }
    }

    /// What [`ParsedFile`] takes as `text`. One that was read from bytes keeps those, and needs none.
    fn parsed_text(&self) -> &str {
        self.with_source().map_or("", |document| document.source.text())
    }

    #[cfg(test)]
    pub fn source(&self) -> &Source {
        self.with_source().unwrap().source
    }
}

impl WithSource<'_> {
    /// The document with the shapes that its text declares, which are those that it is saved with. Ids are the same.
    pub fn as_written(self) -> Self {
        if self.options.shape_overrides.is_empty() {
            return self;
        }
        let options = Options { shape_overrides: Vec::new(), ..self.options.clone() };
        let document =
            self.document.as_written.get_or_init(|| self.revised(self.source.text().into(), &options).into());
        Self { document, ..self }
    }

    /// Reads `text` in place of this document's, after an edit or a change of options. Stubs keep their meaning.
    pub fn revised(self, text: String, options: &Options) -> Document {
        let frontend = if let Body::Text(_, frontend) = &self.body { frontend.clone() } else { None };
        let (contents, byte_order_mark) = (self.contents.clone(), self.byte_order_mark);
        let debug_info = self.debug_info.clone();
        let parse = |it: &dyn Frontend, text: &str| it.parse_edited(text, options, &*self.parsed, self.source.text());
        Document {
            contents,
            byte_order_mark,
            debug_info,
            own_profile: self.own_profile.clone(),
            ..Document::parsed_by(ShownText { text, frontend }, options, &parse)
        }
    }
}

impl Deref for WithSource<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        self.document
    }
}
