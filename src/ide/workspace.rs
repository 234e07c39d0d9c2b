//! Opening a file, and checking it again.

use serde::{Deserialize, Serialize};

use super::state::{ChangeCount, Comparison, CostCache, Navigator, drawn_model, in_document};
use crate::formats::{ByteOrderMark, Contents, Document, Format, Options};
use crate::graph::{CallFrame, CallPath, CallSite, Model, NodePath};
use crate::source::interruption::{StaleTest, interruptible};
use crate::source::{Severity, Source};

/// A document, the earlier one that it may be compared with, and where the user is in them.
pub struct Workspace {
    pub(super) document: Document,
    pub(super) comparison: Option<Comparison>,
    pub(super) navigator: Navigator,
    /// A later text than the document's, whose check was given up.
    unchecked: Option<Source>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub format: Format,
    pub contents: Contents,
    pub byte_order_mark: Option<ByteOrderMark>,
    /// Whether the source has nothing but white space.
    pub is_blank: bool,
    pub graphs: usize,
    pub nodes: usize,
    pub errors: usize,
    pub warnings: usize,
    /// Notes too.
    pub has_diagnostics: bool,
    /// Then counting its costs takes another check, with a batch of one.
    pub has_unknown_batch: bool,
    /// Since the file that it is compared with.
    pub changes: Option<ChangeCount>,
    /// The message and hint that say why there is no graph.
    pub failure: Option<(String, Option<String>)>,
}

impl Workspace {
    /// Opens a file to be shown and edited, so its large tensors are kept out of the source.
    pub fn open(bytes: Vec<u8>, options: &Options) -> Self {
        Self::new(Document::open(bytes, options))
    }

    /// Opens a file whose text, if it is one, is the source as it stands, so that columns are those of the file.
    pub fn open_verbatim(bytes: Vec<u8>, options: &Options) -> Self {
        Self::new(Document::open_verbatim(bytes, options))
    }

    /// Checks `text` in place of the source or, if there is none, the same source under other options.
    pub fn recheck(&mut self, text: Option<String>, options: &Options) {
        let text = text.unwrap_or_else(|| self.latest_text().text().into());
        self.recheck_unless(None, text, options);
    }

    /// False if the text went stale meanwhile. The document then stays as it was, and the text is kept for later edits.
    pub fn recheck_unless(&mut self, is_stale: Option<StaleTest>, text: String, options: &Options) -> bool {
        self.unchecked = None;
        let document = self.document.printed();
        match interruptible(is_stale, || document.revised(text, options)) {
            Ok(revised) => {
                self.document = revised;
                let old = self.comparison.take().map(|comparison| comparison.old);
                self.set_baseline(old);
            }
            Err(partial) => self.unchecked = partial.into_source(),
        }
        self.unchecked.is_none()
    }

    /// The text that was last given, checked or not.
    pub fn latest_text(&mut self) -> &Source {
        self.unchecked.as_ref().unwrap_or(self.document.printed().source)
    }

    /// Takes the Python stacks from a file that goes with the document.
    pub fn attach_debug_info(&mut self, file: Vec<u8>) {
        self.document.attach_debug_info(file);
        self.navigator.costs = CostCache::default();
    }

    pub fn overview(&self) -> Overview {
        let Document { format, contents, model, diagnostics, .. } = &self.document;
        let count = |severity| diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count();
        let reason = diagnostics.first().map(|reason| (reason.message.clone(), reason.hint.clone()));
        Overview {
            format: format.clone(),
            contents: contents.clone(),
            byte_order_mark: self.document.byte_order_mark,
            is_blank: self.source().is_some_and(|source| source.text().trim_start().is_empty()),
            graphs: model.graphs.len(),
            nodes: model.graphs.iter().map(|graph| graph.nodes().len()).sum(),
            errors: count(Severity::Error),
            warnings: count(Severity::Warning),
            has_diagnostics: !diagnostics.is_empty(),
            has_unknown_batch: self.document.has_unknown_batch(),
            changes: self.comparison.as_ref().filter(|_| self.has_graph()).map(|it| ChangeCount::of(&it.diff)),
            failure: (!self.has_graph()).then(|| reason.unwrap_or(("this file holds no graph".into(), None))),
        }
    }

    pub fn format(&self) -> &Format {
        &self.document.format
    }

    pub fn contents(&self) -> &Contents {
        &self.document.contents
    }

    pub fn model(&self) -> &Model {
        &self.document.model
    }

    pub fn has_graph(&self) -> bool {
        !self.document.model.graphs.is_empty()
    }

    /// What spans point into. `None` for a binary file, until something needs its text.
    pub fn source(&self) -> Option<&Source> {
        self.document.with_source().map(|document| document.source)
    }

    /// The source, for which a binary file is printed now.
    pub fn print_source(&mut self) -> &Source {
        self.document.printed().source
    }

    pub(super) fn new(document: Document) -> Self {
        Self { document, comparison: None, navigator: Navigator::default(), unchecked: None }
    }

    /// Compares anew and drops all ids, so it follows every change of either document.
    pub(super) fn set_baseline(&mut self, old: Option<Document>) {
        self.comparison = old.map(|old| Comparison::new(old, &self.document));
        self.navigator.forget_ids();
        self.navigator.overlays.impose_tints(self.comparison.as_ref().and_then(Comparison::marking));
    }

    /// The open graph and the selection, if there is a graph. In a comparison, they may be removed ones.
    pub(super) fn location(&self) -> Option<(CallFrame<'_>, Option<NodePath>)> {
        let model = drawn_model(&self.document, &self.comparison);
        let (call_path, selection) = (!model.graphs.is_empty()).then(|| self.navigator.view_state.resolve(model))?;
        Some((call_path.frame(model), selection))
    }

    /// The way to the open graph, unless that is a removed one, or lies behind a removed call.
    pub(super) fn open_path(&self) -> Option<CallPath> {
        let drawn = drawn_model(&self.document, &self.comparison);
        let (path, _) = self.has_graph().then(|| self.navigator.view_state.resolve(drawn))?;
        let root = self.model().graphs.get(path.root.index()).map(|_| CallFrame::root(self.model(), path.root))?;
        root.follow(&path.entered).map(|_| path)
    }

    /// The graph that these calls lead to from the open one, without the removed nodes of a comparison.
    pub(super) fn frame_behind(&self, calls: &[CallSite]) -> Option<CallFrame<'_>> {
        in_document(&self.document, self.location()?.0.follow(calls)?)
    }
}

impl Default for Workspace {
    fn default() -> Self {
        Self::new(Document::from_text(String::new(), &Options::default()))
    }
}
