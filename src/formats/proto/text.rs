//! Protobuf's text format.

use std::borrow::Cow;

use super::cursor::{Cursor, Lost, wanted};
use super::literal::{text_float, text_integer, unescaped};
use super::recovery::{belongs_further_out, resume_text};
use super::{Field, FieldItem, FieldKind, FieldValue, MessageReader, MessageType, ReadFaults, Stub};
use crate::source::Span;

pub struct TextReader<'a> {
    cursor: Cursor<'a>,
}

impl<'a> MessageReader<'a> for TextReader<'a> {
    fn next(&mut self) -> Option<FieldItem<'a>> {
        while !self.cursor.unwinds() {
            match self.step() {
                Ok(Some(item)) => return Some(item),
                Ok(None) => {}
                Err(Lost) => resume_text(&mut self.cursor),
            }
        }
        None
    }

    fn position(&self) -> u32 {
        self.cursor.end as u32
    }

    fn faults(&mut self) -> &mut ReadFaults {
        &mut self.cursor.faults
    }

    fn text_from(&self, offset: u32) -> Option<&'a [u8]> {
        self.cursor.text.as_bytes().get(offset as usize..)
    }

    fn close_at(&mut self, end: u32) {
        (self.cursor.at, self.cursor.end) = (end as usize, end as usize);
        self.cursor.frames.pop();
    }
}

impl<'a> TextReader<'a> {
    pub fn new(text: &'a str, root: &'static MessageType) -> Self {
        Self { cursor: Cursor::new(text, root) }
    }

    /// Reads a field, an element of a list, or some punctuation.
    #[inline]
    fn step(&mut self) -> Result<Option<FieldItem<'a>>, Lost> {
        let next = self.peek();
        let frame = self.cursor.frame();
        let is_after_item = std::mem::replace(&mut frame.is_after_item, true);
        match (frame.list, next) {
            (Some(_), b']') => {
                frame.list = None;
                self.cursor.take(1);
            }
            (Some(field), _) => {
                if is_after_item && !self.accept(b',') {
                    return Err(self.cursor.expected("`,` or `]`"));
                }
                self.peek();
                return self.value(field, self.cursor.at);
            }
            (None, b',' | b';') if is_after_item => {
                frame.is_after_item = false;
                self.cursor.take(1);
            }
            (None, b'}' | b'>' | 0) => self.close_message(next)?,
            (None, b'[') if frame.message.name == "google.protobuf.Any" => {
                self.cursor.skip_value()?;
                self.accept(b':');
                self.cursor.skip_value()?;
            }
            (None, _) => return self.field(),
        }
        Ok(None)
    }

    #[inline]
    fn close_message(&mut self, next: u8) -> Result<(), Lost> {
        let (depth, cursor) = (self.cursor.frames.len(), &mut self.cursor);
        let closer =
            if cursor.text.as_bytes().get(cursor.frames[depth - 1].opener) == Some(&b'<') { b'>' } else { b'}' };
        if depth == 1 && !cursor.is_at_end() {
            return Err(cursor.expected("the name of a field"));
        } else if depth > 1 && next != closer {
            return Err(self.unclosed(closer));
        }
        cursor.take(usize::from(depth > 1));
        cursor.unwind_to = depth - 1;
        Ok(())
    }

    #[inline]
    fn field(&mut self) -> Result<Option<FieldItem<'a>>, Lost> {
        let (start, name) = (self.cursor.at, self.cursor.word());
        let Some(field) = self.cursor.frame().message.field(name.as_bytes()) else {
            return self.unknown_field(name).map(|()| None);
        };
        let span = self.cursor.take(name.len());
        self.cursor.fill(field, span, field.is_repeated);
        if !self.accept(b':') && field.kind != FieldKind::Message {
            return Err(self.cursor.expected("`:`"));
        }
        if self.peek() == b'[' && field.is_repeated {
            self.cursor.take(1);
            let frame = self.cursor.frame();
            (frame.list, frame.is_after_item) = (Some(field), false);
            return Ok(None);
        }
        self.value(field, start)
    }

    #[cold]
    fn unknown_field(&mut self, name: &str) -> Result<(), Lost> {
        if name.is_empty() {
            return Err(self.cursor.expected("the name of a field"));
        } else if belongs_further_out(&self.cursor, name) {
            return Err(self.unclosed(b'}'));
        }
        let span = self.cursor.take(name.len());
        if self.cursor.is_cut_short(span) {
            return Err(self.unclosed(b'}'));
        }
        self.cursor.unknown_field(span, |field| field.name);
        // In the outline, the likelier cause is a stray bracket, and every field after it would be unknown too.
        let has_value = self.accept(b':') || matches!(self.peek(), b'{' | b'<');
        if has_value && !self.cursor.frame().message.is_outline { self.cursor.skip_value() } else { Err(Lost) }
    }

    #[inline]
    fn value(&mut self, field: &'static Field, start: usize) -> Result<Option<FieldItem<'a>>, Lost> {
        let (value, span) = match (field.kind, self.cursor.peek()) {
            (FieldKind::Message, b'{' | b'<') => return self.cursor.open(field, start, 1).map(Some),
            (_, b'"' | b'\'') => self.string(field)?,
            (kind, _) if kind.is_number() && !self.cursor.word().is_empty() => self.number(field),
            _ => return Err(self.cursor.expected(&wanted(field))),
        };
        if value.is_none() {
            let is_string = matches!(field.kind, FieldKind::String | FieldKind::Bytes);
            self.cursor.wrong_value(
                field,
                span,
                &if is_string { "valid escapes and text".into() } else { wanted(field) },
            );
        }
        Ok(value.map(|value| FieldItem { field, value, start: start as u32, span }))
    }

    /// A minus sign is a token of its own, so white space and comments may follow it.
    #[inline]
    fn number(&mut self, field: &Field) -> (Option<FieldValue<'a>>, Span) {
        let word = self.cursor.word();
        let span = self.cursor.take(word.len());
        if word != "-" {
            return (number(field, word), span);
        }
        self.peek();
        let magnitude = self.cursor.word();
        let end = if magnitude.is_empty() { span.end } else { self.cursor.take(magnitude.len()).end };
        (number(field, &format!("-{magnitude}")), Span { end, ..span })
    }

    /// Strings that follow each other are joined.
    #[inline]
    fn string(&mut self, field: &Field) -> Result<(Option<FieldValue<'a>>, Span), Lost> {
        let start = self.cursor.at + 1;
        let (first, has_escapes) = self.cursor.quoted()?;
        let mut decoded = has_escapes.then(|| unescaped(first.as_bytes()));
        while matches!(self.peek(), b'"' | b'\'') {
            let more = unescaped(self.cursor.quoted()?.0.as_bytes());
            let mut joined = decoded.unwrap_or_else(|| Some(first.into())).zip(more);
            joined.iter_mut().for_each(|(joined, more)| joined.append(more));
            decoded = Some(joined.map(|(joined, _)| joined));
        }
        let value = match (field.kind, decoded) {
            (_, None) if let Some(stub) = Stub::in_field(first, field) => Some(FieldValue::Stub(stub)),
            (FieldKind::String, None) => Some(FieldValue::String(first.into())),
            (FieldKind::Bytes, None) => Some(FieldValue::Bytes(first.as_bytes().into())),
            (FieldKind::String, Some(Some(bytes))) => {
                String::from_utf8(bytes).ok().map(Cow::Owned).map(FieldValue::String)
            }
            (FieldKind::Bytes, Some(Some(bytes))) => Some(FieldValue::Bytes(bytes.into())),
            _ => None,
        };
        Ok((value, Span::new(start, self.cursor.end - 1)))
    }

    #[cold]
    fn unclosed(&mut self, closer: u8) -> Lost {
        let lost = self.cursor.expected(&format!("`{}`", char::from(closer)));
        self.cursor.point_at_opener();
        lost
    }

    #[inline]
    fn accept(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.cursor.take(1);
        }
        is_next
    }

    /// The first byte that is neither white space nor in a comment.
    #[inline]
    fn peek(&mut self) -> u8 {
        loop {
            match self.cursor.peek() {
                b'#' => self.cursor.skip_line(),
                byte => return byte,
            }
        }
    }
}

fn number(field: &Field, word: &str) -> Option<FieldValue<'static>> {
    let int = match (field.kind, word) {
        (FieldKind::Float | FieldKind::Double, _) => {
            return text_float(word).map(|float| FieldValue::Float(field.kind.round(float)));
        }
        (FieldKind::Bool, "true" | "True" | "t") => 1,
        (FieldKind::Bool, "false" | "False" | "f") => 0,
        (FieldKind::Enum, _) if let Some(value) = field.inner().field(word.as_bytes()) => value.number.into(),
        _ => text_integer(word)?,
    };
    field.kind.fit(int).map(FieldValue::Int)
}
