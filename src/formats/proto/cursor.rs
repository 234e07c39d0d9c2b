//! What the text and JSON readers share: a position, the open messages, and the wording of faults.

use super::codes::{DUPLICATE_FIELD, UNKNOWN_FIELD};
use super::field_set::FieldSet;
use super::{Field, FieldItem, FieldKind, FieldValue, MAX_DEPTH, MessageType, ReadFaults};
use crate::source::wording::clipped;
use crate::source::{Diagnostic, Span, Suggester, codes};

pub struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    /// The end of the last token that was taken.
    pub end: usize,
    pub frames: Vec<OpenMessage>,
    /// After a fault, messages close by themselves until this many are open.
    pub unwind_to: usize,
    pub faults: ReadFaults,
    suggester: Suggester,
}

/// A message whose closing bracket has not been read yet.
pub struct OpenMessage {
    pub message: &'static MessageType,
    /// The offset of its opening bracket.
    pub opener: usize,
    pub seen: FieldSet,
    /// The field whose `[` is open.
    pub list: Option<&'static Field>,
    /// Something has been read in the message or the list, so a separator may come next.
    pub is_after_item: bool,
}

impl OpenMessage {
    fn new(message: &'static MessageType, opener: usize) -> Self {
        Self { message, opener, seen: FieldSet::default(), list: None, is_after_item: false }
    }
}

/// A fault has been reported, and the reader has lost its place.
pub struct Lost;

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, root: &'static MessageType) -> Self {
        let frames = vec![OpenMessage::new(root, 0)];
        let (faults, suggester) = Default::default();
        Self { text, at: 0, end: 0, frames, unwind_to: usize::MAX, faults, suggester }
    }

    /// The first byte that is not white space, or zero at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        let bytes = self.text.as_bytes();
        while let Some(&byte) = bytes.get(self.at) {
            if byte > b' ' || !matches!(byte, b' ' | b'\t'..=b'\r') {
                return byte;
            }
            self.at += 1;
            // Indentation is half of a typical file, so it is passed eight bytes at a time.
            while let Some(chunk) = bytes[self.at..].first_chunk() {
                let spaces = (u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() / 8;
                self.at += spaces as usize;
                if spaces < 8 {
                    break;
                }
            }
        }
        0
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Span {
        self.at += length;
        self.end = self.at;
        Span::new(self.at - length, self.at)
    }

    /// A name or a number. Empty if there is neither.
    #[inline]
    pub fn word(&self) -> &'a str {
        const IN_WORD: [bool; 256] = {
            let (mut table, mut byte) = ([false; 256], 0_u8);
            while byte < 128 {
                table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'+');
                byte += 1;
            }
            table
        };
        let length = self.text.as_bytes()[self.at..].iter().take_while(|&&byte| IN_WORD[byte as usize]).count();
        self.text.get(self.at..self.at + length).unwrap_or_default()
    }

    /// Takes the string whose quote is next. Gives its inside, and whether that has escapes.
    #[inline]
    pub fn quoted(&mut self) -> Result<(&'a str, bool), Lost> {
        let bytes = self.text.as_bytes();
        let (quote, mut end, mut has_escapes) = (bytes[self.at], self.at + 1, false);
        loop {
            end = next_of([quote, b'\\', b'\n'], bytes, end);
            match bytes.get(end) {
                Some(b'\\') if end + 1 < bytes.len() => (end, has_escapes) = (end + 2, true),
                Some(&byte) if byte == quote => break,
                _ => return Err(self.unclosed_string(end)),
            }
        }
        let inside = &self.text[self.at + 1..end];
        self.take(inside.len() + 2);
        Ok((inside, has_escapes))
    }

    pub fn frame(&mut self) -> &mut OpenMessage {
        let innermost = self.frames.len() - 1;
        &mut self.frames[innermost]
    }

    /// Whether a message closes by itself, after a fault or after the last one has closed.
    #[inline]
    pub fn unwinds(&mut self) -> bool {
        if self.frames.len() > self.unwind_to || self.frames.is_empty() {
            self.frames.pop();
            return true;
        }
        self.unwind_to = usize::MAX;
        false
    }

    /// Opens the message that `field` holds, and takes `bracket` bytes.
    #[inline]
    pub fn open(&mut self, field: &'static Field, start: usize, bracket: usize) -> Result<FieldItem<'a>, Lost> {
        if self.frames.len() > MAX_DEPTH {
            let message = format!("messages are nested more than {MAX_DEPTH} deep, which is protobuf's limit");
            self.report(Diagnostic::error(codes::LIMIT_EXCEEDED, message).primary(self.token(), ""));
            return Err(Lost);
        }
        self.frames.push(OpenMessage::new(field.inner(), self.at));
        Ok(FieldItem { field, value: FieldValue::Open, start: start as u32, span: self.take(bracket) })
    }

    /// Notes that `field`, named at `span`, is being set. Unless it `may_repeat`, doing so twice is a fault.
    #[inline]
    pub fn fill(&mut self, field: &Field, span: Span, may_repeat: bool) {
        if !self.frame().seen.insert(field) && !may_repeat {
            self.duplicate_field(field, span);
        }
    }

    /// Passes over a value of any shape, as far as its brackets balance.
    pub fn skip_value(&mut self) -> Result<(), Lost> {
        let mut depth = 0_usize;
        loop {
            match self.peek() {
                b'"' | b'\'' => drop(self.quoted()?),
                b'#' => {
                    self.skip_line();
                    continue;
                }
                b'{' | b'[' | b'<' => (depth, _) = (depth + 1, self.take(1)),
                b'}' | b']' | b'>' if depth > 0 => (depth, _) = (depth - 1, self.take(1)),
                b',' | b':' | b';' | b'/' if depth > 0 => drop(self.take(1)),
                _ if self.word().is_empty() => return Err(self.expected("a value")),
                _ => drop(self.take(self.word().len())),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    pub fn skip_line(&mut self) {
        self.at = next_of([b'\n'; 3], self.text.as_bytes(), self.at);
    }

    #[cold]
    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.faults.diagnostics.push(diagnostic);
        self.faults.offsets.push(self.end.saturating_sub(1) as u32);
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Lost {
        let token = self.token();
        let error = if self.is_at_end() {
            let last = Span::new(self.text.floor_char_boundary(self.end.saturating_sub(1)), self.end);
            Diagnostic::error(codes::SYNTAX, format!("expected {what}, but the file ends")).primary(last, "after this")
        } else {
            let message = format!("expected {what}, found `{}`", clipped(token.text(self.text), 40));
            Diagnostic::error(codes::SYNTAX, message).primary(token, "")
        };
        self.report(error);
        Lost
    }

    /// Adds to the last fault that the innermost message may lack its closing bracket.
    #[cold]
    pub fn point_at_opener(&mut self) {
        let opener = self.frame().opener;
        if let Some(error) = self.faults.diagnostics.pop() {
            self.faults.diagnostics.push(error.secondary(Span::new(opener, opener + 1), "this is still open"));
        }
    }

    #[cold]
    pub fn unknown_field(&mut self, span: Span, spelling: fn(&Field) -> &str) {
        let (name, message) = (span.text(self.text), self.frame().message);
        let nearest = self.suggester.nearest(name, message.fields.iter().map(spelling));
        let owner = if message.is_map_entry { "a map entry" } else { message.name };
        let error = Diagnostic::error(UNKNOWN_FIELD, format!("{owner} has no field `{}`", clipped(name, 60)));
        let names: Vec<_> = message.fields.iter().map(spelling).collect();
        let error = error.primary(span, "").hint(format!("its fields are {}", names.join(", ")));
        self.report(error.did_you_mean(span, nearest));
    }

    /// Reports the well-formed value at `span`, which `field` cannot hold.
    #[cold]
    pub fn wrong_value(&mut self, field: &Field, span: Span, wanted: &str) {
        if self.is_cut_short(span) {
            return;
        }
        let error = Diagnostic::error(codes::SYNTAX, format!("`{}` takes {wanted}", field.name)).primary(span, "");
        let values = (field.kind == FieldKind::Enum).then(|| field.inner().fields.iter().map(|value| value.name));
        let nearest = values.and_then(|values| self.suggester.nearest(span.text(self.text), values));
        self.report(error.did_you_mean(span, nearest));
    }

    /// Reports and passes over the value that is next, which `field` cannot hold.
    #[cold]
    pub fn refuse_value(&mut self, field: &Field, wanted: &str) -> Result<(), Lost> {
        let (start, reported) = (self.token(), self.faults.diagnostics.len());
        if self.skip_value().is_ok() {
            self.wrong_value(field, Span::new(start.start as usize, self.end), wanted);
            return Ok(());
        }
        self.faults.diagnostics.truncate(reported);
        self.faults.offsets.truncate(reported);
        (self.at, self.end) = (start.start as usize, start.start as usize);
        Err(self.expected(wanted))
    }

    #[cold]
    fn duplicate_field(&mut self, field: &Field, span: Span) {
        let owner = self.frame().message;
        let message = match owner.fields.iter().filter(|other| other.slot == field.slot).count() {
            1 => format!("`{}` is given twice", field.name),
            _ => format!("{} holds one value, and `{}` is a second", owner.name, field.name),
        };
        self.report(Diagnostic::error(DUPLICATE_FIELD, message).primary(span, ""));
    }

    #[cold]
    fn unclosed_string(&mut self, end: usize) -> Lost {
        let quote = self.take(1);
        let string = Span::new(quote.start as usize, end.min(self.text.len()));
        self.report(Diagnostic::error(codes::SYNTAX, "this string is not closed").primary(string, ""));
        Lost
    }

    /// Whether the file ends in the middle of this word. That has an error of its own.
    pub fn is_cut_short(&self, word: Span) -> bool {
        word.end as usize == self.text.len() && self.frames.len() > 1
    }

    pub fn token(&self) -> Span {
        Span::new(self.at, self.text.ceil_char_boundary(self.at + self.word().len().max(1)))
    }
}

/// The position of the first of these bytes from `at` on, or the end.
#[inline]
fn next_of([a, b, c]: [u8; 3], bytes: &[u8], at: usize) -> usize {
    memchr::memchr3(a, b, c, &bytes[at..]).map_or(bytes.len(), |distance| at + distance)
}

/// What a field takes, for a message.
pub fn wanted(field: &Field) -> String {
    match field.kind {
        FieldKind::Message => "a message in braces".into(),
        FieldKind::Enum => format!("a {}, such as {}", field.inner().name, field.inner().fields[1].name),
        FieldKind::String | FieldKind::Bytes => "a string".into(),
        FieldKind::Bool => "true or false".into(),
        FieldKind::Float | FieldKind::Double => "a number".into(),
        FieldKind::Int32 => "a 32-bit integer".into(),
        FieldKind::Int64 | FieldKind::Sint64 => "a 64-bit integer".into(),
        FieldKind::Uint32 => "an unsigned 32-bit integer".into(),
        FieldKind::Uint64 | FieldKind::Fixed64 => "an unsigned 64-bit integer".into(),
    }
}
