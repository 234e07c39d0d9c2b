//! Reads a module, and reads on after a fault. This file is the cursor; the grammar is in the others.

mod attribute;
mod causes;
mod computation;
mod devices;
mod elision;
mod excerpt;
mod instruction;
mod literal;
mod module;
mod recover;
mod reuse;
mod scope;
mod shape;
mod value;
mod window;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Lexer, Token, TokenKind};
use super::recognise::is_excerpt;
use super::shape::Dim;
use super::syntax::{HloModule, NameSpan};
use crate::source::wording::clipped;
use crate::source::{Code, Diagnostic, Span, Suggester, codes};
pub use excerpt::note as excerpt_note;

/// Tuples, operands and computations may nest this deeply, which keeps recursion well inside wasm's stack.
pub const MAX_NESTING: usize = 64;

type Parse<T = ()> = Result<T, Box<Diagnostic>>;

/// `earlier` is the module before an edit, with its text. It makes this quicker, and changes nothing else.
pub fn parse(text: &str, earlier: Option<(&HloModule, &str)>) -> (HloModule, Vec<Diagnostic>) {
    let mut lexer = Lexer::new(text, 0);
    let mut parser = Parser {
        text,
        token: lexer.token(),
        lexer,
        previous_end: 0,
        depth: 0,
        module: HloModule { is_excerpt: is_excerpt(text), ..HloModule::default() },
        scope: scope::Scope::bare(),
        computations: FxHashMap::default(),
        has_lost_computations: false,
        dims: FxHashSet::default(),
        layout_fault: None,
        causes: causes::Causes::default(),
        elisions: elision::Elisions::of(text),
        unclosed_braces: 0,
        untouched: earlier.map(|(module, earlier_text)| reuse::untouched(module, earlier_text, text)),
        suggester: Suggester::default(),
        diagnostics: Vec::new(),
    };
    parser.module();
    parser.finish_causes();
    parser.diagnostics.extend(parser.elisions.diagnostic(parser.module.is_excerpt));
    (parser.module, parser.diagnostics)
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token,
    previous_end: u32,
    depth: usize,
    module: HloModule,
    /// The computation that is being read.
    scope: scope::Scope<'a>,
    computations: FxHashMap<&'a str, usize>,
    /// Whether text that may have defined a computation was skipped.
    has_lost_computations: bool,
    /// A module has few distinct lists of dimensions, and its shapes share them.
    dims: FxHashSet<Rc<[Dim]>>,
    /// XLA validates a layout only in some places, so its fault waits here for those to collect it.
    layout_fault: Option<Diagnostic>,
    causes: causes::Causes<'a>,
    elisions: elision::Elisions,
    unclosed_braces: usize,
    untouched: Option<reuse::Untouched<'a>>,
    suggester: Suggester,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    fn bump(&mut self) -> Span {
        let span = self.token.span;
        self.previous_end = span.end;
        self.token = self.lexer.token();
        span
    }

    /// Goes on from `position`, as if a token had just ended there.
    fn seek(&mut self, position: usize) {
        self.lexer = Lexer::new(self.text, position);
        self.token.span.end = position as u32;
        self.bump();
    }

    fn peek(&self) -> TokenKind {
        self.lexer.clone().token().kind
    }

    fn word(&self) -> &'a str {
        self.token.span.text(self.text)
    }

    fn start(&self) -> u32 {
        self.token.span.start
    }

    /// From `start` to the end of the last token that was read.
    fn since(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    fn at(&self, mark: u8) -> bool {
        self.token.kind == TokenKind::Mark(mark)
    }

    fn eat_kind(&mut self, kind: TokenKind) -> bool {
        (self.token.kind == kind).then(|| self.bump()).is_some()
    }

    fn eat(&mut self, mark: u8) -> bool {
        self.eat_kind(TokenKind::Mark(mark))
    }

    /// Takes a word, a keyword or a key with its `=`.
    fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.bump()).is_some()
    }

    fn expect(&mut self, mark: u8) -> Parse {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", mark as char))) }
    }

    fn expect_word(&mut self, word: &str) -> Parse {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    fn name(&mut self, what: &str) -> Parse<NameSpan> {
        if !self.token.is_name() {
            let mut error = self.expected(what);
            if matches!(self.token.kind, TokenKind::Keyword | TokenKind::Decimal)
                && self.word().starts_with(char::is_alphabetic)
            {
                error.hint = Some(format!("`{0}` is a reserved word; as a name, write `%{0}`", self.word()));
            }
            return Err(error);
        }
        let colon = u32::from(self.word().ends_with(':'));
        let span = self.bump();
        Ok(NameSpan(Span { end: span.end - colon, ..span }))
    }

    /// Takes `name=` and gives the span of `name`.
    fn key(&mut self) -> Parse<Span> {
        if self.token.kind != TokenKind::Key {
            return Err(self.expected("an attribute, written `name=value`"));
        }
        let span = self.bump();
        Ok(Span { end: span.end - 1, ..span })
    }

    /// As in XLA, a number from 2^63 to 2^64 wraps around.
    fn integer(&mut self) -> Parse<i64> {
        if self.token.kind != TokenKind::Integer {
            return Err(self.expected("an integer"));
        }
        let value = self.word().parse().or_else(|_| self.word().parse().map(u64::cast_signed));
        let span = self.bump();
        value.map_err(|_| fault(codes::SYNTAX, "this integer does not fit in 64 bits", span, ""))
    }

    /// `open`, any number of items with commas between them, and `close`.
    fn each(&mut self, [open, close]: [u8; 2], mut item: impl FnMut(&mut Self) -> Parse) -> Parse {
        self.expect(open)?;
        if !self.at(close) {
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
        }
        if self.eat(close) { Ok(()) } else { Err(self.expected(&format!("`,` or `{}`", close as char))) }
    }

    fn list<T>(&mut self, brackets: [u8; 2], mut item: impl FnMut(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        let mut items = Vec::new();
        self.each(brackets, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn integers(&mut self, brackets: [u8; 2]) -> Parse<Vec<i64>> {
        self.list(brackets, Self::integer)
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        if self.depth >= MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            return Err(fault(codes::LIMIT_EXCEEDED, message, self.token.span, "graphloupe reads no deeper"));
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// The error for finding the current token where `what` belongs.
    fn expected(&self, what: &str) -> Box<Diagnostic> {
        let last = self.text.floor_char_boundary((self.previous_end as usize).saturating_sub(1));
        let unfinished = Span::new(last, self.previous_end as usize);
        let error = |found: &str, span, label: String| {
            fault(codes::SYNTAX, format!("expected {what}, found {found}"), span, label)
        };
        match self.token.kind {
            TokenKind::Unclosed => {
                let message =
                    format!("this {} is never closed", if self.word().len() > 1 { "comment" } else { "string" });
                fault(codes::SYNTAX, message, Span { end: self.start() + 1, ..self.token.span }, "it starts here")
            }
            TokenKind::End => {
                error("the end of the file", unfinished, "the text stops here".into()).hint("is it cut off?").into()
            }
            _ if self.has_left_its_line() => {
                error("the end of the line", unfinished, format!("expected {what} after this"))
            }
            _ => error(&format!("`{}`", clipped(self.word(), 30)), self.token.span, format!("expected {what}")),
        }
    }
}

fn fault(code: Code, message: impl Into<String>, span: Span, label: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(code, message).primary(span, label))
}
