//! Text that a person or a log has shortened with `...`. What is there is read, and one diagnostic covers the rest.

use super::{Parse, Parser};
use crate::formats::hlo::codes::SHORTENED;
use crate::formats::hlo::lexer::{Lexer, TokenKind, ends_with_ellipsis, is_gap, is_word_byte};
use crate::source::wording::grouped;
use crate::source::{Diagnostic, Severity, Span};

#[derive(Default)]
pub struct Elisions {
    /// The lines that end in an ellipsis, in source order.
    cut_lines: Vec<CutLine>,
    /// Whether the parser's text now stops at the ellipsis of one of those.
    is_on_cut_line: bool,
    /// Whether whole lines were left out anywhere.
    pub has_gap: bool,
    pub places: Vec<Span>,
    /// Where the text ends, without the space after it.
    pub end: usize,
}

#[derive(Clone, Copy)]
struct CutLine {
    start: u32,
    /// The ellipsis, with the word that it cuts short.
    tail: Span,
}

impl Elisions {
    pub fn of(text: &str) -> Self {
        let cut_line = |line| {
            let start = Span::of_slice(line, text).start;
            Some(CutLine { start, tail: Span::of_slice(cut_tail(line)?, text) })
        };
        let has_any =
            ["...", "…"].iter().any(|ellipsis| memchr::memmem::find(text.as_bytes(), ellipsis.as_bytes()).is_some());
        let cut_lines = if has_any { text.lines().filter_map(cut_line).collect() } else { Vec::new() };
        Self { cut_lines, end: text.trim_end().len(), ..Self::default() }
    }

    pub fn has_cut_lines(&self) -> bool {
        !self.cut_lines.is_empty()
    }

    /// XLA would refuse a shortened module. An excerpt was never meant for it.
    pub fn diagnostic(&self, is_excerpt: bool) -> Option<Diagnostic> {
        let label = match self.places.len() {
            0 => return None,
            1 => "something is left out here".into(),
            count => format!("the first of {} places", grouped(count)),
        };
        let severity = if is_excerpt { Severity::Note } else { Severity::Error };
        let diagnostic = Diagnostic::new(severity, SHORTENED, "this text is shortened").primary(self.places[0], label);
        Some(diagnostic.hint("what depends on the missing parts is not checked; for that, open the whole dump"))
    }
}

impl<'a> Parser<'a> {
    /// Takes a line that stands for lines that were left out.
    pub(super) fn skip_gap(&mut self) -> bool {
        if !self.at_gap() {
            return false;
        }
        let rest = &self.text[self.start() as usize..];
        let gap = Span::of_slice(rest[..rest.find(['\n', '}']).unwrap_or(rest.len())].trim_end(), self.text);
        self.elisions.places.push(gap);
        self.note_gap();
        self.seek(gap.end as usize);
        true
    }

    pub(super) fn at_gap(&self) -> bool {
        !self.token.is_name() && is_gap(&self.text[self.start() as usize..])
    }

    pub(super) fn note_gap(&mut self) {
        (self.scope.has_gap, self.elisions.has_gap) = (true, true);
    }

    pub(super) fn at_ellipsis(&self) -> bool {
        self.token.kind != TokenKind::String && ends_with_ellipsis(self.word())
    }

    pub(super) fn follows_elision(&self) -> bool {
        self.elisions.places.last().is_some_and(|place| place.end == self.previous_end)
    }

    /// Whether an excerpt stops with this token at the latest, in the middle of a computation.
    pub(super) fn stops_unclosed(&self) -> bool {
        let is_last = self.token.span.end as usize >= self.elisions.end && !self.at(b'}');
        self.module.is_excerpt && !self.scope.computation.is_bare && is_last
    }

    /// Whether [`Self::up_to_cut`] has come to the ellipsis.
    pub(super) fn at_cut(&self) -> bool {
        self.elisions.is_on_cut_line && self.token.kind == TokenKind::End
    }

    /// Reads an item, or gives `None` if its line ends in an ellipsis before the item does. Such a line may leave
    /// a string or a bracket open, so the parser is not shown what follows it.
    pub(super) fn up_to_cut(&mut self, item: impl FnOnce(&mut Self) -> Parse) -> Parse<Option<()>> {
        let lines = &self.elisions.cut_lines;
        let line = lines.get(lines.partition_point(|line| line.tail.end <= self.start())).copied();
        let Some(CutLine { tail, .. }) =
            line.filter(|line| line.start <= self.start() && !self.elisions.is_on_cut_line)
        else {
            return item(self).map(Some);
        };
        let (whole, unclosed_braces) = (self.text, self.unclosed_braces);
        self.show(&whole[..tail.start.max(self.start()) as usize]);
        self.elisions.is_on_cut_line = true;
        let is_whole = item(self).is_ok() && !self.at_cut();
        (self.elisions.is_on_cut_line, self.unclosed_braces) = (false, unclosed_braces);
        self.show(whole);
        if !is_whole {
            self.elisions.places.push(tail);
            self.seek(tail.end as usize);
        }
        Ok(is_whole.then_some(()))
    }

    /// Reads a value, or takes it and gives `None` if an ellipsis stands for some of it.
    pub(super) fn unless_elided<T>(&mut self, value: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<Option<T>> {
        let (start, unclosed_braces) = (self.start(), self.unclosed_braces);
        let error = match value(self) {
            Err(error) if self.unclosed_braces == unclosed_braces => error,
            result => return result.map(Some),
        };
        let failed_at = (self.lexer, self.token, self.previous_end);
        self.seek(start as usize);
        self.skip_value();
        let Some(ellipsis) = self.ellipsis_in(self.since(start)) else {
            (self.lexer, self.token, self.previous_end) = failed_at;
            return Err(error);
        };
        self.elisions.places.push(ellipsis);
        self.layout_fault = None;
        Ok(None)
    }

    /// The first ellipsis that is not in a string or a comment.
    pub(super) fn ellipsis_in(&self, span: Span) -> Option<Span> {
        let tokens = Lexer::new(&self.text[..span.end as usize], span.start as usize);
        let mut spans = tokens.filter(|token| token.kind != TokenKind::String).map(|token| token.span);
        spans.find(|span| ends_with_ellipsis(span.text(self.text)))
    }

    /// Swaps the text for one that begins in the same way, and reads the current token again.
    fn show(&mut self, text: &'a str) {
        self.text = text;
        self.lexer = Lexer::new(text, self.start() as usize);
        self.token = self.lexer.token();
    }
}

/// The ellipsis at the end of a line, outside a comment. Brackets may follow it if it cuts a string short.
fn cut_tail(line: &str) -> Option<&str> {
    let line = line.trim_end();
    let open = line.trim_end_matches(['}', ')']);
    if !ends_with_ellipsis(open) {
        return None;
    }
    let last = Lexer::new(line, 0)
        .reduce(|earlier, later| if earlier.kind == TokenKind::Unclosed { earlier } else { later })?;
    let is_cut = match last.kind {
        TokenKind::Unclosed => !last.span.text(line).starts_with("/*"),
        _ => open == line && last.span.end as usize == line.len(),
    };
    let is_cut_word =
        |character: char| matches!(character, '%' | '…') || u8::try_from(character).is_ok_and(is_word_byte);
    is_cut.then(|| &line[open.trim_end_matches(is_cut_word).len()..])
}
