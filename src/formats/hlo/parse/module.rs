//! The top of the grammar: the header, the stack-frame tables, and the list of computations.

use rustc_hash::FxHashMap;

use super::excerpt::outermost_computation;
use super::recover::Landmark;
use super::{Parse, Parser, fault};
use crate::formats::hlo::codes::{MISSING_HEADER, MULTIPLE_ENTRIES};
use crate::formats::hlo::lexer::TokenKind;
use crate::formats::hlo::syntax::{AttributeValue, Attributes, Computation, NameSpan, ProgramShape};
use crate::formats::redefinition;
use crate::source::{Diagnostic, Span, TextEdit};

const MODULE_ATTRIBUTES: [&str; 12] = [
    "is_scheduled",
    "replica_count",
    "num_partitions",
    "entry_computation_layout",
    "input_output_alias",
    "buffer_donor",
    "alias_passthrough_params",
    "allow_spmd_sharding_propagation_to_parameters",
    "allow_spmd_sharding_propagation_to_output",
    "frontend_attributes",
    "origin_recovery_table",
    "debug_attributes",
];

impl Parser<'_> {
    pub(super) fn module(&mut self) {
        while self.skip_gap() {}
        let starts_bare = self.at_instruction();
        self.preamble();
        let mut entry = None;
        while self.token.kind != TokenKind::End && !self.gives_up() {
            let may_be_bare = self.module.is_excerpt || starts_bare || self.elisions.has_gap;
            if !(self.skip_gap() || may_be_bare && self.bare_item()) {
                self.named_computation(&mut entry);
            }
        }
        self.close_bare_scope();
        let is_explained = !self.diagnostics.is_empty() || !self.module.is_excerpt && !self.elisions.places.is_empty();
        if self.module.computations.is_empty() && !is_explained {
            self.diagnostics.push(*self.expected("a computation"));
        }
        self.resolve_callees();
        let outermost = || self.module.is_excerpt.then(|| outermost_computation(&self.module))?;
        let last = self.module.computations.len().saturating_sub(1);
        self.module.entry = entry.map(|(index, _)| index).or_else(outermost).unwrap_or(last);
        self.module.may_lack_entry |= entry.is_none() && (self.has_lost_computations || self.elisions.has_gap);
    }

    fn preamble(&mut self) {
        let start = self.token.span;
        let has_header = self.word() == "HloModule";
        if !self.module.is_excerpt && !has_header && self.at_instruction() {
            let message = "instructions must be inside a computation";
            let error = fault(MISSING_HEADER, message, start, "this has no computation around it");
            self.has_lost_computations = true;
            return self.diagnostics.push(error.hint("put a name and `{` before them, and `}` after them"));
        }
        if self.word() == "ENTRY" || !has_header && self.peek() == TokenKind::Mark(b'{') {
            return;
        }
        if !self.module.is_excerpt && !has_header && self.peek() == TokenKind::Mark(b'(') {
            let message = "a module that starts with a signature needs a header";
            let error = fault(MISSING_HEADER, message, start, "XLA would read this as a single instruction");
            let edit = TextEdit::replace(Span { end: start.start, ..start }, "HloModule m\n\n");
            return self.diagnostics.push(error.hint("put `HloModule m` first").fix("Add a header", vec![edit]));
        }
        let header = if self.module.is_excerpt { Ok(None) } else { self.up_to_cut(Self::header) };
        if let Err(error) = header.and_then(|_| self.stack_frames()) {
            self.report_unless_elided(*error);
            self.has_lost_computations = true;
            self.recover(start.start);
        }
    }

    fn report_unless_elided(&mut self, error: Diagnostic) {
        if self.at_ellipsis() { self.elisions.places.push(self.token.span) } else { self.diagnostics.push(error) }
    }

    fn header(&mut self) -> Parse {
        self.expect_word("HloModule")?;
        self.module.name = self.name("the module's name")?;
        let mut attributes = Attributes::default();
        let result = self.plain_attributes(&mut attributes, "a module", &MODULE_ATTRIBUTES);
        self.module.attributes = attributes;
        result
    }

    fn stack_frames(&mut self) -> Parse {
        let (start, reported) = (self.start(), self.diagnostics.len());
        if self.word() != "FileNames" {
            return Ok(());
        }
        self.module.frames.files = self.table("FileNames", Self::string)?;
        self.module.frames.functions = self.table("FunctionNames", Self::string)?;
        self.module.frames.locations = self.table("FileLocations", |parser| {
            let keys = ["file_name_id", "function_name_id", "line", "end_line", "column", "end_column"];
            parser.record(keys).map(|[file, function, line, ..]| [file, function, line])
        })?;
        self.module.frames.frames =
            self.table("StackFrames", |parser| parser.record(["file_location_id", "parent_frame_id"]))?;
        if self.diagnostics.len() == reported {
            self.module.frames.span = self.since(start);
        }
        Ok(())
    }

    fn table<T>(&mut self, title: &str, row: impl Fn(&mut Self) -> Parse<T>) -> Parse<Vec<T>> {
        self.expect_word(title)?;
        std::iter::from_fn(|| self.eat_kind(TokenKind::Integer).then(|| row(self))).collect()
    }

    /// `{a=1 b=2}`, with all of `keys`.
    fn record<const N: usize>(&mut self, keys: [&'static str; N]) -> Parse<[i64; N]> {
        let (start, mut values) = (self.start(), [0; N]);
        let seen = self.fields(&keys, |parser, index| parser.small_integer().map(|value| values[index] = value))?;
        self.require_fields(&keys, seen, start).map(|()| values)
    }

    fn named_computation(&mut self, entry: &mut Option<(usize, Span)>) {
        let start = self.start();
        let marker = (self.word() == "ENTRY").then(|| self.bump());
        let mut computation = Computation::default();
        if marker.is_some() && entry.is_none() {
            computation.instructions.reserve(lines_worth_room(&self.text[start as usize..]));
        }
        if let Err(error) = self.computation_header(&mut computation) {
            let line = self.text[start as usize..].lines().next().unwrap_or_default();
            if let Some(ellipsis) = self.ellipsis_in(Span::of_slice(line, self.text)) {
                self.elisions.places.push(ellipsis);
            } else if self.module.is_excerpt
                && self.token.kind == TokenKind::End
                && !self.module.computations.is_empty()
            {
                self.elisions.places.push(self.since(start));
            } else if !self.has_lost_computations || marker.is_some() {
                // Text that was skipped after an earlier fault can leave us anywhere.
                self.diagnostics.push(*error);
            }
            self.has_lost_computations = true;
            computation.is_damaged = true;
            if self.recover(start) != Landmark::Instruction {
                return;
            }
        }
        let name = computation.name;
        let index = self.body(computation);
        if let Err(error) = self.computation_attributes(index) {
            self.report_unless_elided(*error);
            self.recover(self.start());
        }
        self.define_computation(name, index);
        match (marker, *entry) {
            (Some(again), Some((_, first))) => {
                let error = fault(MULTIPLE_ENTRIES, "a module has only one ENTRY", again, "a second ENTRY");
                self.diagnostics.push(error.secondary(first, "the first is here").node(name.text(self.text)));
                self.module.may_lack_entry = true;
                *entry = Some((index, first));
            }
            (Some(marker), None) => *entry = Some((index, marker)),
            (None, _) => {}
        }
    }

    fn computation_header(&mut self, computation: &mut Computation) -> Parse {
        computation.name = self.name("a computation")?;
        if self.at(b'(') {
            computation.signature = Some(self.signature(|parser| parser.name("a parameter's name").map(drop))?);
        }
        self.expect(b'{')
    }

    /// `(a, b) -> c`, where `before` takes what precedes each parameter's shape.
    pub(super) fn signature(&mut self, before: impl Fn(&mut Self) -> Parse) -> Parse<ProgramShape> {
        let parameters = self.list(*b"()", |parser| before(parser).and_then(|()| parser.written_shape()))?;
        self.expect_word("->")?;
        Ok(ProgramShape { parameters, result: self.written_shape()? })
    }

    /// `{(a, b,)->c}`.
    pub(super) fn entry_layout(&mut self) -> Parse<AttributeValue> {
        self.layout_fault = None;
        self.expect(b'{')?;
        let parameters = self.loose_list(*b"()", Self::written_shape)?;
        self.expect_word("->")?;
        let signature = ProgramShape { parameters, result: self.written_shape()? };
        self.expect(b'}')?;
        self.layout_fault.take().map_or(Ok(AttributeValue::Signature(Box::new(signature))), |error| Err(error.into()))
    }

    fn computation_attributes(&mut self, index: usize) -> Parse {
        let mut attributes = Attributes::default();
        self.plain_attributes(&mut attributes, "a computation", &["execution_thread"])?;
        self.module.computations[index].attributes = attributes;
        Ok(())
    }

    fn define_computation(&mut self, name: NameSpan, index: usize) {
        let text = name.text(self.text);
        if let Some(first) = self.computations.insert(text, index).filter(|_| !name.is_empty()) {
            self.diagnostics.push(redefinition("computation", text, name.0, self.module.computations[first].name.0));
            self.module.computations[index].is_damaged = true;
        }
    }

    /// Looks up the callees that were not yet defined where they are named.
    fn resolve_callees(&mut self) {
        let mut undefined: FxHashMap<&str, (Vec<NameSpan>, NameSpan)> = FxHashMap::default();
        for caller in self.module.computations.iter_mut().flat_map(|computation| &mut computation.instructions) {
            for attribute in &mut caller.attributes.0 {
                let AttributeValue::Callees(callees) = &mut attribute.value else { continue };
                for callee in callees.iter_mut().filter(|callee| callee.computation.is_none()) {
                    let name = callee.name.text(self.text);
                    callee.computation = self.computations.get(name).copied();
                    if callee.computation.is_none() {
                        undefined.entry(name).or_insert((Vec::new(), caller.name)).0.push(callee.name);
                    }
                }
            }
        }
        if self.has_lost_computations || self.module.is_excerpt || self.elisions.has_gap {
            return;
        }
        for (uses, caller) in undefined.values() {
            let known = self.module.computations.iter().map(|computation| computation.name.text(self.text));
            let error = self.undefined("computation", uses, known);
            self.diagnostics.push(error.node(caller.text(self.text)));
        }
    }
}

/// The entry is usually the last computation and by far the longest, and growing its tables would copy them often.
fn lines_worth_room(rest: &str) -> usize {
    const SHORT_LINE: usize = 64;
    const MOST: usize = 400_000;
    memchr::memchr_iter(b'\n', rest.as_bytes()).count().min(rest.len() / SHORT_LINE).min(MOST)
}
