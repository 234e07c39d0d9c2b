//! Finds where to resume after a syntax error. XLA ignores line breaks, but real text has one item on each line.

use super::{Parse, Parser, fault};
use crate::formats::hlo::lexer::{Lexer, TokenKind, is_gap, string_length};
use crate::source::interruption::is_interrupted;
use crate::source::{Diagnostic, Span, codes};

/// What a line begins with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Landmark {
    Instruction,
    Computation,
    ClosingBrace,
    End,
}

/// Each search for a brace that is never closed reads the rest of the file, so their number is capped.
const MAX_UNCLOSED_BRACES: usize = 16;

/// Asking whether the text has changed takes longer than copying an instruction.
const INSTRUCTIONS_PER_LOOK: usize = 64;

/// The first byte of U+00A0.
const NO_BREAK_SPACE_START: u8 = 0xC2;

impl Parser<'_> {
    /// Moves to the first line that begins with a landmark and starts after `failed`, where the item at fault
    /// does. The line of the current token counts too, since an unfinished item runs into the next one.
    pub(super) fn recover(&mut self, failed: u32) -> Landmark {
        let (failed, current) = (failed as usize, self.start() as usize);
        let is_beyond_help = self.token.span.end as usize == self.text.len() && self.token.kind == TokenKind::Unclosed
            || self.unclosed_braces > MAX_UNCLOSED_BRACES;
        let from = self.text[failed..current].rfind('\n').map_or(current, |newline| failed + newline);
        let lines = self.text[from..].split('\n').skip(1).take_while(|_| !is_beyond_help);
        let found =
            lines.filter_map(|line| Some((Span::of_slice(line, self.text).start as usize, landmark(line)?))).next();
        let (position, landmark) = found.unwrap_or((self.text.len(), Landmark::End));
        self.seek(position);
        landmark
    }

    /// Skips the rest of a file that has too many faults, or has changed.
    pub(super) fn gives_up(&mut self) -> bool {
        let limit = Diagnostic::too_many(&self.diagnostics, self.token.span);
        let is_time_to_ask = self.scope.computation.instructions.len().is_multiple_of(INSTRUCTIONS_PER_LOOK);
        if limit.is_none() && !(is_time_to_ask && is_interrupted()) {
            return false;
        }
        self.diagnostics.extend(limit);
        self.has_lost_computations = true;
        self.seek(self.text.len());
        true
    }

    /// What the current token begins, if it is the first on its line.
    pub(super) fn landmark(&self) -> Option<Landmark> {
        let gap = self.text.get(self.previous_end as usize..self.start() as usize)?;
        gap.contains('\n').then(|| landmark(self.text[self.start() as usize..].lines().next()?))?
    }

    /// Whether the current token belongs to the next item, so that the fault is at the end of the last line.
    pub(super) fn has_left_its_line(&self) -> bool {
        self.previous_end > 0 && self.landmark().is_some()
    }

    /// Takes braces and whatever is in them, such as JSON or MLIR.
    pub(super) fn skip_braces(&mut self) -> Parse<Span> {
        if !self.at(b'{') {
            return Err(self.expected("`{`"));
        }
        let (start, mut depth) = (self.start(), 0);
        let closed = self.skip_until(|byte| {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            depth == 0
        });
        let Some(position) = closed else {
            self.unclosed_braces += 1;
            return Err(fault(codes::SYNTAX, "this brace is never closed", self.token.span, "it opens here"));
        };
        self.seek(position + 1);
        Ok(self.since(start))
    }

    /// Takes a value of unknown form: up to a comma, a space or a closing bracket that is not its own.
    pub(super) fn skip_value(&mut self) {
        let mut depth = 0;
        let end = self.skip_until(|byte| {
            depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            depth < 0 || byte == b'\n' || depth == 0 && matches!(byte, b',' | b' ' | b'\r' | NO_BREAK_SPACE_START)
        });
        self.seek(end.unwrap_or(self.text.len()));
    }

    /// The position of the first byte outside strings, from the current token on, that `is_last` accepts.
    fn skip_until(&self, mut is_last: impl FnMut(u8) -> bool) -> Option<usize> {
        let (bytes, mut position) = (self.text.as_bytes(), self.start() as usize);
        loop {
            position += match *bytes.get(position)? {
                b'"' => string_length(&bytes[position..])?,
                byte if is_last(byte) => return Some(position),
                _ => 1,
            };
        }
    }
}

fn landmark(line: &str) -> Option<Landmark> {
    let mut lexer = Lexer::new(line, 0);
    let (first, second) = (lexer.token(), lexer.token());
    match (first.span.text(line), second.kind) {
        ("}", TokenKind::End | TokenKind::Mark(b',')) => Some(Landmark::ClosingBrace),
        _ if is_gap(line.trim_start()) => Some(Landmark::Instruction),
        ("ROOT", _) => Some(Landmark::Instruction),
        ("ENTRY", _) => Some(Landmark::Computation),
        (_, TokenKind::Mark(b'=')) if first.is_name() => Some(Landmark::Instruction),
        (_, TokenKind::Mark(b'{')) if first.is_name() => Some(Landmark::Computation),
        (_, TokenKind::Mark(b'(')) if first.is_name() && line.contains("->") && line.trim_end().ends_with('{') => {
            Some(Landmark::Computation)
        }
        _ => None,
    }
}
