//! Diagnostics as the Problems list and the editor show them.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::editor::{EditorChange, EditorRange};
use crate::ide::Located;
use crate::source::excerpt::{Piece, excerpt};
use crate::source::{CompactSort, Label, Severity, TextEdit};

/// More squiggles than this would slow typing, and tell nobody anything.
const MAX_MARKED: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProblemPage {
    pub rows: Vec<Problem>,
    pub has_more: bool,
    pub notes: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub severity: Severity,
    pub code: String,
    pub message: String,
    /// Where the primary label is, and the same as `line:column`.
    pub place: Option<(EditorRange, String)>,
    pub excerpt: Vec<Piece>,
    pub hint: Option<String>,
    pub fix: Option<(String, Vec<EditorChange>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub range: EditorRange,
    /// `None` for a second label.
    pub severity: Option<Severity>,
    pub message: String,
}

impl ProblemPage {
    pub fn new(diagnostics: Vec<Located>, count: usize, width: usize, unfold_notes: bool) -> Self {
        let mut listed = worst_first(diagnostics);
        let notes = listed.iter().filter(|it| it.diagnostic.severity == Severity::Note).count();
        if !unfold_notes {
            listed.truncate(listed.len() - notes + 1);
        }
        let rows = listed.iter().take(count).map(|&located| Problem::new(located, width)).collect();
        Self { rows, has_more: listed.len() > count, notes }
    }
}

impl Problem {
    /// `width` is how many characters fit on a line of the excerpt.
    pub fn new(Located { source, diagnostic }: Located, width: usize) -> Self {
        let change = |edit: &TextEdit| EditorChange::new(source, edit.clone());
        Self {
            severity: diagnostic.severity,
            code: diagnostic.code.0.to_owned(),
            message: diagnostic.message.clone(),
            place: diagnostic.span().map(|span| {
                let position = source.position(span.start);
                (EditorRange::new(source, span), format!("{}:{}", position.line, position.column))
            }),
            excerpt: excerpt(source, diagnostic, width),
            hint: diagnostic.hint.clone(),
            fix: diagnostic.fix.as_ref().map(|fix| (fix.title.clone(), fix.edits.iter().map(change).collect())),
        }
    }
}

impl Mark {
    pub fn all(diagnostics: Vec<Located>) -> Vec<Self> {
        let faults = worst_first(diagnostics).into_iter().filter(|it| it.diagnostic.severity > Severity::Note);
        let marks = faults.flat_map(|it| it.diagnostic.labels.iter().map(move |label| Self::new(it, label)));
        marks.take(MAX_MARKED).collect()
    }

    fn new(Located { source, diagnostic }: Located, label: &Label) -> Self {
        Self {
            range: EditorRange::new(source, label.span),
            severity: label.primary.then_some(diagnostic.severity),
            message: match &diagnostic.hint {
                _ if !label.primary => format!("{} ({})", label.message, diagnostic.message),
                Some(hint) => format!("{}\nhelp: {hint}", diagnostic.message),
                None => diagnostic.message.clone(),
            },
        }
    }
}

fn worst_first(mut diagnostics: Vec<Located>) -> Vec<Located> {
    diagnostics.compact_sort_by_key(|it| Reverse(it.diagnostic.severity));
    diagnostics
}
