//! Places and changes in the source as the editor counts them, in UTF-16 units and not in bytes.

use serde::{Deserialize, Serialize};

use crate::ide::{Hover, Truncated};
use crate::source::{Source, Span, TextEdit, apply_edits};

/// The editor takes one long change faster than more than this many short ones.
const MAX_CHANGES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditorRange {
    pub from: u32,
    pub to: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditorChange {
    pub range: EditorRange,
    pub insert: String,
}

/// `editor/hover.ts` reads these fields.
#[derive(Debug, Serialize, Deserialize)]
pub struct EditorHover {
    pub range: EditorRange,
    pub name: String,
    pub summary: String,
    pub definition: u32,
    pub uses: Truncated<EditorReference>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct EditorReference {
    pub position: u32,
    pub line: u32,
    pub user: String,
}

impl EditorRange {
    pub fn new(source: &Source, span: Span) -> Self {
        Self { from: source.to_utf16(span.start), to: source.to_utf16(span.end) }
    }
}

impl EditorChange {
    pub fn new(source: &Source, edit: TextEdit) -> Self {
        Self { range: EditorRange::new(source, edit.span), insert: edit.text }
    }

    /// The editor's text after `changes`. `None` unless `source` is the one, of this length, that it had before them.
    pub fn applied(changes: Vec<Self>, source: &Source, length: u32) -> Option<String> {
        let edit = |Self { range: EditorRange { from, to }, insert }| {
            let span = Span { start: source.offset_of_utf16(from), end: source.offset_of_utf16(to) };
            (EditorRange::new(source, span) == EditorRange { from, to }).then(|| TextEdit::replace(span, insert))
        };
        let edits = changes.into_iter().map(edit).collect::<Option<_>>()?;
        let is_in_step = source.has_one_line_ending() && source.to_utf16(source.text().len() as u32) == length;
        is_in_step.then(|| apply_edits(source.text(), edits))
    }

    /// `edits` are in order and do not overlap.
    pub fn batch(source: &Source, edits: Vec<TextEdit>) -> Vec<Self> {
        if edits.len() <= MAX_CHANGES {
            return edits.into_iter().map(|edit| Self::new(source, edit)).collect();
        }
        let whole = Span::to(edits[0].span, edits[edits.len() - 1].span);
        let result = apply_edits(&source.text()[..whole.end as usize], edits);
        vec![Self::new(source, TextEdit::replace(whole, &result[whole.start as usize..]))]
    }
}

impl EditorHover {
    pub fn new(source: &Source, Hover { span, name, summary, definition, references }: Hover) -> Self {
        let reference = |(span, user): (Span, String)| EditorReference {
            position: source.to_utf16(span.start),
            line: source.position(span.start).line,
            user,
        };
        Self {
            range: EditorRange::new(source, span),
            name,
            summary,
            definition: source.to_utf16(definition.start),
            uses: Truncated { total: references.total, shown: references.shown.into_iter().map(reference).collect() },
        }
    }
}
