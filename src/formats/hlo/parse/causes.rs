//! Faults that recur throughout a module for one reason, such as an older XLA or the web page that it was copied
//! from. Each cause gives one error, whose fix mends all its places.

use rustc_hash::FxHashMap;

use super::{Parser, fault};
use crate::formats::hlo::XLA_VERSION;
use crate::formats::hlo::lexer::{Lexer, TokenKind, foreign_spaces};
use crate::formats::hlo::ops::Op;
use crate::formats::hlo::syntax::Instruction;
use crate::source::wording::grouped;
use crate::source::{Code, Diagnostic, Label, Span, TextEdit, codes};

/// Opcodes of older XLA, each with today's and the attributes that this needs.
const RETIRED_OPCODES: [(&str, &str, &str); 7] = [
    ("equal-to", "compare", ", direction=EQ"),
    ("not-equal-to", "compare", ", direction=NE"),
    ("greater-than", "compare", ", direction=GT"),
    ("greater-than-or-equal-to", "compare", ", direction=GE"),
    ("less-than", "compare", ", direction=LT"),
    ("less-than-or-equal-to", "compare", ", direction=LE"),
    ("cross-replica-sum", "all-reduce", ""),
];

/// Attributes of older XLA, each with today's name.
const RENAMED_ATTRIBUTES: [(&str, &str); 5] = [
    ("output_window_dims", "offset_dims"),
    ("elided_window_dims", "collapsed_slice_dims"),
    ("gather_dims_to_operand_dims", "start_index_map"),
    ("window_bounds", "slice_sizes"),
    ("all_reduce_id", "channel_id"),
];

/// Places after these are mended by the fix, but not labelled.
const MAX_LABELS: usize = 4;

/// A code, and the word at fault.
type Cause<'a> = (Code, &'a str);

#[derive(Default)]
pub struct Causes<'a> {
    /// The position of each cause's error, and how many places it has.
    reported: FxHashMap<Cause<'a>, (usize, usize)>,
    /// The known name that each unknown one is near to.
    nearest: FxHashMap<Cause<'a>, Option<&'static str>>,
    /// Of all causes.
    pub places: usize,
}

impl<'a> Parser<'a> {
    /// Reports a name that XLA does not know. Returns whether it seems to stand for a `known` one.
    pub(super) fn report_unknown(
        &mut self,
        code: Code,
        name: Span,
        message: impl FnOnce(&str) -> String,
        known: impl Iterator<Item = &'static str> + Clone,
    ) -> bool {
        let text = name.text(self.text);
        let renamed = RENAMED_ATTRIBUTES.iter().find(|&&(old, new)| old == text && known.clone().any(|it| it == new));
        let nearest = renamed.map(|&(_, new)| new).or_else(|| self.nearest((code, text), known));
        let edits = Vec::from_iter(nearest.map(|nearest| TextEdit::replace(name, nearest)));
        self.report_cause((code, text), name, edits, || {
            let error = Diagnostic::error(code, message(text)).primary(name, format!("not known to {XLA_VERSION}"));
            match (error.did_you_mean(name, nearest), renamed) {
                (error, Some((_, new))) => error.hint(format!("this spelling was retired; write `{new}`")),
                (error, None) => error,
            }
        });
        nearest.is_some()
    }

    /// `operands_end` is where attributes can be added, if the operands could be read.
    pub(super) fn report_unknown_opcode(&mut self, instruction: &Instruction, operands_end: Option<u32>) {
        let (span, reported) = (instruction.op_span, self.diagnostics.len());
        let (name, message) = (span.text(self.text), |name: &str| format!("unknown opcode: {name}"));
        if let Some(&(_, today, attributes)) = RETIRED_OPCODES.iter().find(|retired| retired.0 == name) {
            let edits = operands_end.map(|end| [TextEdit::replace(span, today), TextEdit::insert(end, attributes)]);
            let edits = edits.into_iter().flatten().filter(|edit| !edit.text.is_empty()).collect();
            self.report_cause((codes::UNKNOWN_OP, name), span, edits, || {
                fault(codes::UNKNOWN_OP, message(name), span, format!("not known to {XLA_VERSION}"))
                    .hint(format!("this opcode was retired; write `{today}(…){attributes}`"))
                    .fix(format!("Change to `{today}`"), Vec::new())
            });
        } else {
            self.report_unknown(codes::UNKNOWN_OP, span, message, Op::NAMES.iter().copied());
        }
        if let Some(error) = self.diagnostics.get_mut(reported) {
            error.nodes.push(instruction.name.text(self.text).into());
            if name == "tuple-select" {
                error.hint = Some("this opcode was retired; write a `select` for each element".into());
            }
        }
    }

    /// Takes a word that is none of `words`, such as a vendor's own. `optional` is the whole attribute with its
    /// comma, if the op can do without it.
    pub(super) fn skip_unknown_value(&mut self, owner: &str, words: &'static str, optional: Option<Span>) {
        let (word, span) = (self.word(), self.bump());
        let cause = (codes::INVALID_ATTRIBUTE, word);
        let nearest = self.nearest(cause, words.split(' '));
        let edit = nearest.map(|nearest| TextEdit::replace(span, nearest)).or(optional.map(TextEdit::delete));
        self.report_cause(cause, span, Vec::from_iter(edit), || {
            let label = format!("expected one of {}", words.replace(' ', ", "));
            let error = fault(cause.0, format!("unknown value: {word}"), span, label).node(owner);
            match (nearest, optional) {
                (None, Some(_)) => error
                    .hint("another build of XLA may know it; without the attribute, its default applies")
                    .fix("Remove the attribute", Vec::new()),
                _ => error.did_you_mean(span, nearest),
            }
        });
    }

    /// Older XLA repeated a constant's shape before its values.
    pub(super) fn skip_literal_shape(&mut self) {
        let mut kinds = Lexer::new(self.text, self.start() as usize).map(|token| token.kind);
        if kinds.find(|&kind| kind != TokenKind::Mark(b'(')) != Some(TokenKind::Type) {
            return;
        }
        let start = self.start();
        self.skip_value();
        let (shape, edit) = (self.since(start), TextEdit::delete(Span { start, end: self.start() }));
        self.report_cause((codes::SYNTAX, "constant"), shape, vec![edit], || {
            fault(codes::SYNTAX, "a literal no longer begins with its shape", shape, "XLA has retired this spelling")
                .hint("write only the values, as in `constant({1, 2})`")
                .fix("Remove the shape", Vec::new())
        });
    }

    /// Takes a string whose quotes a word processor has curled, and gives the span between them.
    pub(super) fn curled_string(&mut self) -> Option<Span> {
        const QUOTES: [char; 2] = ['“', '”'];
        let rest = self.text[self.start() as usize..].strip_prefix(QUOTES)?;
        let (contents, end) = rest.split_at(rest.find(['“', '”', '\n'])?);
        let closing = Span::of_slice(&end[..end.len() - end.strip_prefix(QUOTES)?.len()], self.text);
        let opening = self.token.span;
        let edits = [opening, closing].map(|quote| TextEdit::replace(quote, "\"")).into();
        self.report_cause((codes::SYNTAX, "“"), opening, edits, || {
            fault(codes::SYNTAX, "XLA does not read curly quotes", opening, "").fix("Straighten the quotes", Vec::new())
        });
        self.seek(closing.end as usize);
        Some(Span::of_slice(contents, self.text))
    }

    /// Reports the causes that the grammar passes over, and has each fix say how far it reaches.
    pub(super) fn finish_causes(&mut self) {
        for space in foreign_spaces(self.text) {
            let character = space.text(self.text).chars().next().unwrap_or_default();
            let edit = TextEdit::replace(space, if character.is_whitespace() { " " } else { "" });
            self.report_cause((codes::SYNTAX, " "), space, vec![edit], || {
                let kind = if character == '\u{a0}' { "a no-break space" } else { "a special space" };
                fault(codes::SYNTAX, format!("XLA does not read {kind}"), space, format!("U+{:04X}", character as u32))
                    .hint("web pages and chat programs put these in place of spaces")
                    .fix("Use plain spaces", Vec::new())
            });
        }
        for &(position, places) in self.causes.reported.values() {
            let fix = &mut self.diagnostics[position].fix;
            fix.take_if(|fix| fix.edits.is_empty());
            match (fix, places) {
                (None, _) | (_, 1) => {}
                (Some(fix), 2) => fix.title += " in both places",
                (Some(fix), _) => fix.title += &format!(" in all {} places", grouped(places)),
            }
        }
    }

    /// `first` makes the error if this is the first `place`. If that has a fix, it gains the `edits` of each place.
    fn report_cause(
        &mut self,
        cause: Cause<'a>,
        place: Span,
        edits: Vec<TextEdit>,
        first: impl FnOnce() -> Diagnostic,
    ) {
        let (position, places) = self.causes.reported.entry(cause).or_insert_with(|| {
            let mut error = first();
            error.fix.iter_mut().for_each(|fix| fix.edits.clear());
            self.diagnostics.push(error);
            (self.diagnostics.len() - 1, 0)
        });
        *places += 1;
        self.causes.places += 1;
        let error = &mut self.diagnostics[*position];
        if (2..=MAX_LABELS).contains(places) {
            error.labels.push(Label { span: place, primary: false, message: "also here".into() });
        }
        if let Some(fix) = &mut error.fix {
            fix.edits.extend(edits);
        }
    }

    fn nearest(&mut self, cause: Cause<'a>, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
        *self.causes.nearest.entry(cause).or_insert_with(|| self.suggester.nearest(cause.1, known))
    }
}
