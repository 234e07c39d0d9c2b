//! Splits HLO text into tokens. A token is only a kind and a span, so lexing never allocates.

use memchr::{memchr2, memmem};

use super::element::PrimitiveType;
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A bare word that is not reserved: a name, an opcode or an enum's value.
    Word,
    /// `%name` or `name:`, which may also be a reserved word.
    Name,
    /// `name=`, with no space before the `=`.
    Key,
    Keyword,
    /// An element type, or `token` or `opaque`.
    Type,
    Integer,
    /// Also `inf` and `nan`.
    Decimal,
    String,
    /// One character of punctuation.
    Mark(u8),
    Arrow,
    AtMost,
    Ellipsis,
    /// A string or a comment that is never closed.
    Unclosed,
    Invalid,
    End,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position }
    }

    pub fn token(&mut self) -> Token {
        self.skip_trivia();
        let start = self.position;
        let kind = match self.rest() {
            [] => TokenKind::End,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => self.word(),
            [b'%', b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                self.position += 1;
                self.skip_while(is_word_byte);
                TokenKind::Name
            }
            [b'-', b'>', ..] => self.take(2, TokenKind::Arrow),
            [b'<', b'=', ..] => self.take(2, TokenKind::AtMost),
            [b'.', b'.', b'.', ..] => self.take(3, TokenKind::Ellipsis),
            [b'0'..=b'9' | b'-', ..] => self.number(),
            [b'"' | b'\'', ..] => match string_length(self.rest()) {
                Some(length) => self.take(length, TokenKind::String),
                None => self.take(1, TokenKind::Unclosed),
            },
            [b'/', b'*', ..] => self.take(self.rest().len(), TokenKind::Unclosed),
            &[mark @ (b'=' | b',' | b':' | b'*' | b'#' | b'+' | b'~' | b'?'), ..]
            | &[mark @ (b'[' | b']' | b'{' | b'}' | b'(' | b')'), ..] => self.take(1, TokenKind::Mark(mark)),
            _ => self.take(self.text.ceil_char_boundary(start + 1) - start, TokenKind::Invalid),
        };
        Token { kind, span: Span::new(start, self.position) }
    }

    fn skip_trivia(&mut self) {
        loop {
            match self.text.as_bytes().get(self.position) {
                Some(b' ' | b'\t' | b'\n' | b'\r') => self.position += 1,
                Some(b'/' | 0x80..) if let Some(length) = self.trivia_length() => self.position += length,
                _ => return,
            }
        }
    }

    /// Of the space or the comment that comes next. A space that XLA does not know is reported elsewhere.
    #[inline(never)]
    fn trivia_length(&self) -> Option<usize> {
        match self.rest() {
            [b' ' | b'\t' | b'\n' | b'\r', ..] => Some(1),
            rest @ [b'/', b'/', ..] => Some(memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
            [b'/', b'*', comment @ ..] => memmem::find(comment, b"*/").map(|length| length + 4),
            [0x80..=0xFF, ..] => self.text[self.position..].chars().next().filter(is_foreign_space).map(char::len_utf8),
            _ => None,
        }
    }

    fn word(&mut self) -> TokenKind {
        let start = self.position;
        self.skip_while(is_word_byte);
        match self.rest() {
            [b':', ..] => return self.take(1, TokenKind::Name),
            [b'=', ..] => return self.take(1, TokenKind::Key),
            _ => {}
        }
        match &self.text[start..self.position] {
            "inf" => TokenKind::Decimal,
            "nan" => self.nan_payload(),
            "true"
            | "false"
            | "HloModule"
            | "ENTRY"
            | "ROOT"
            | "FileLocations"
            | "FileNames"
            | "FunctionNames"
            | "StackFrames"
            | "maximal"
            | "replicated"
            | "manual"
            | "last_tile_dim_replicate"
            | "shard_as"
            | "shard_like"
            | "unknown"
            | "unreduced" => TokenKind::Keyword,
            word if is_type_name(word) => TokenKind::Type,
            _ => TokenKind::Word,
        }
    }

    fn number(&mut self) -> TokenKind {
        self.position += usize::from(self.rest()[0] == b'-');
        let has_digits = self.skip_while(|byte| byte.is_ascii_digit());
        let mut kind = TokenKind::Integer;
        match self.rest() {
            [b'i', b'n', b'f', ..] if !has_digits => return self.take(3, TokenKind::Decimal),
            [b'n', b'a', b'n', ..] if !has_digits => {
                self.position += 3;
                return self.nan_payload();
            }
            [b'.', b'.', b'.', ..] if has_digits => {}
            [b'.', next @ ..] if has_digits || next.first().is_some_and(u8::is_ascii_digit) => {
                kind = self.take(1, TokenKind::Decimal);
                self.skip_while(|byte| byte.is_ascii_digit());
            }
            _ if !has_digits => return TokenKind::Invalid,
            _ => {}
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.rest() {
            kind = self.take(2, TokenKind::Decimal);
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        kind
    }

    fn nan_payload(&mut self) -> TokenKind {
        if !self.rest().starts_with(b"(0x") {
            return TokenKind::Decimal;
        }
        self.position += 3;
        let is_closed = self.skip_while(|byte| byte.is_ascii_hexdigit()) && self.rest().starts_with(b")");
        if is_closed { self.take(1, TokenKind::Decimal) } else { TokenKind::Invalid }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn take(&mut self, length: usize, kind: TokenKind) -> TokenKind {
        self.position += length;
        kind
    }

    /// Returns whether it skipped anything.
    #[inline(always)]
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> bool {
        let length = self.rest().iter().take_while(|&&byte| wanted(byte)).count();
        self.position += length;
        length > 0
    }
}

impl Iterator for Lexer<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        Some(self.token()).filter(|token| token.kind != TokenKind::End)
    }
}

impl Token {
    pub fn is_name(self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Name)
    }
}

/// The spaces between tokens that XLA does not take for spaces.
pub fn foreign_spaces(text: &str) -> Vec<Span> {
    let (mut lexer, mut spaces) = (Lexer::new(text, 0), Vec::new());
    let has_any = !text.is_ascii() && text.chars().any(|character| is_foreign_space(&character));
    while has_any && !lexer.rest().is_empty() {
        let Some(length) = lexer.trivia_length() else {
            lexer.token();
            continue;
        };
        spaces.extend((!lexer.rest()[0].is_ascii()).then(|| Span::new(lexer.position, lexer.position + length)));
        lexer.position += length;
    }
    spaces
}

fn is_foreign_space(character: &char) -> bool {
    !character.is_ascii() && character.is_whitespace() || matches!(character, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

pub fn ends_with_ellipsis(text: &str) -> bool {
    text.ends_with("...") || text.ends_with('…')
}

/// Whether `text` begins with `...`, `[...]` or the like, which stands for lines that were left out.
pub fn is_gap(text: &str) -> bool {
    let text = text.strip_prefix(['[', '(', '<']).unwrap_or(text);
    text.starts_with("...") || text.starts_with('…')
}

#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    static IS_WORD_BYTE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-');
            byte += 1;
        }
        table
    };
    IS_WORD_BYTE[usize::from(byte)]
}

pub fn is_type_name(word: &str) -> bool {
    PrimitiveType::named(word).is_some() || matches!(word, "token" | "opaque")
}

/// The length, with both quotes, of the string that `bytes` starts with.
pub fn string_length(bytes: &[u8]) -> Option<usize> {
    let (quote, mut position) = (*bytes.first()?, 1);
    loop {
        position += memchr2(quote, b'\\', bytes.get(position..)?)?;
        if bytes[position] == quote {
            return Some(position + 1);
        }
        position += 2;
    }
}

#[test]
fn tells_tokens_apart_by_what_follows_them() {
    use TokenKind::*;
    let text = r#"%f32 f32 x: x= x = /* a */ -inf nan(0x7f) 5. 1e-3 -12 "a\"b" -> // rest
        ROOT é /* open"#;
    let kinds: Vec<_> = Lexer::new(text, 0).map(|token| token.kind).collect();
    let words = [Name, Type, Name, Key, Word, Mark(b'=')];
    let values = [Decimal, Decimal, Decimal, Decimal, Integer, String, Arrow, Keyword, Invalid, Unclosed];
    assert_eq!(kinds, [&words[..], &values].concat());
}
