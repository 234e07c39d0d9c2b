use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::wording::grouped;
use super::{CompactSort, Span, TextEdit, codes};

/// A reader stops after this many faults, and no more are listed, so that a large file of nonsense costs no more than
/// a small one.
const MAX_FAULTS: usize = 100_000;

/// One fault, or one remark, as data. The command line and the page each draw it in their own way.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// Short and lower-case. The remedy goes in `hint`.
    pub message: String,
    /// The nodes, and the functions or computations, at fault.
    pub nodes: Vec<String>,
    /// The primary label comes first.
    pub labels: Vec<Label>,
    pub hint: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    /// Surely a mistake, though the real system lets it through.
    Warning,
    /// The real system would refuse the graph.
    Error,
}

/// The stable name of a kind of fault, such as `duplicate-name`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Code(pub &'static str);

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub primary: bool,
    pub message: String,
}

/// A remedy that is certain enough to apply with one click.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<TextEdit>,
}

impl Diagnostic {
    pub fn new(severity: Severity, code: Code, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), nodes: Vec::new(), labels: Vec::new(), hint: None, fix: None }
    }

    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// The error with which a reader stops at `span`, if it has `found` too many faults.
    pub fn too_many(found: &[Self], span: Span) -> Option<Self> {
        (found.len() >= MAX_FAULTS).then(|| {
            let message = format!("this file has {} faults by here, which is the limit", grouped(MAX_FAULTS));
            Self::error(codes::LIMIT_EXCEEDED, message).primary(span, "the rest is not read")
        })
    }

    /// Bounds the memory of a checker that goes on to the end, by dropping what it has added from `start` on. It leaves
    /// room for errors after any number of warnings, and keeps enough for [`Self::apply_limit`] to see the excess.
    pub fn drop_excess(found: &mut Vec<Self>, start: usize) {
        let room = |last: &Self| (MAX_FAULTS + 1) * if last.is_error() { 2 } else { 1 };
        while found.last().is_some_and(|last| found.len() > room(last).max(start)) {
            found.pop();
        }
    }

    /// Keeps the gravest of too many diagnostics, and says so with the severity of the gravest that it drops.
    pub fn apply_limit(found: &mut Vec<Self>) {
        if found.len() <= MAX_FAULTS {
            return;
        }
        let (limits, mut faults): (Vec<_>, Vec<_>) = found.drain(..).partition(|it| it.code == codes::LIMIT_EXCEEDED);
        let is_announced = limits.iter().any(|limit| limit.message.contains(&grouped(MAX_FAULTS)));
        faults.compact_sort_by_key(|fault| (Reverse(fault.severity), fault.span()));
        if let Some(first_dropped) = faults.get(MAX_FAULTS).filter(|_| !is_announced) {
            let message = format!("this file has more than {} diagnostics, which is the limit", grouped(MAX_FAULTS));
            let limit = Self::new(first_dropped.severity, codes::LIMIT_EXCEEDED, message);
            found.push(limit.primary(first_dropped.span().unwrap_or_default(), "the first that is not listed"));
        }
        found.extend(faults.into_iter().take(MAX_FAULTS).chain(limits.into_iter().take(MAX_FAULTS)));
    }

    pub fn primary(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.insert(0, Label { span, primary: true, message: message.into() });
        self
    }

    pub fn secondary(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, primary: false, message: message.into() });
        self
    }

    pub fn node(mut self, name: impl Into<String>) -> Self {
        self.nodes.push(name.into());
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    pub fn fix(mut self, title: impl Into<String>, edits: Vec<TextEdit>) -> Self {
        self.fix = Some(Fix { title: title.into(), edits });
        self
    }

    /// Adds the hint and the fix for a misspelt name, which is written, without quotes or sigil, at `span`.
    pub fn did_you_mean(self, span: Span, nearest: Option<&str>) -> Self {
        let Some(name) = nearest else { return self };
        self.hint(format!("did you mean `{name}`?"))
            .fix(format!("Change to `{name}`"), vec![TextEdit::replace(span, name)])
    }

    /// The place of the fault, if it has one.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
