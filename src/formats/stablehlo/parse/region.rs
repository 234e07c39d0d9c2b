//! Regions, their blocks, and the arguments of those.

use super::operation::OpDraft;
use super::{MlirParser, Parse};
use crate::formats::stablehlo::syntax::{MlirRegion, Operation, RowRange, SsaValue, WrittenType};
use crate::source::interruption::is_interrupted;
use crate::source::{Diagnostic, Span, codes};

#[derive(Clone, Copy, Default)]
pub struct BlockArgument {
    pub name: Span,
    pub ty: WrittenType,
    /// From its name to the end of its location.
    pub span: Span,
    pub location: (Option<u32>, Span),
}

impl BlockArgument {
    pub fn untyped(name: Span) -> Self {
        Self { name, span: name, ..Self::default() }
    }
}

impl MlirParser<'_> {
    /// `{ ... }`. Faults inside are reported there, and do not make the op that owns it faulty.
    pub(super) fn region(&mut self, draft: &mut OpDraft) -> Parse {
        self.nested(|parser| {
            let (start, id, first_op) =
                (parser.position, parser.file.regions.len() as u32, parser.file.ops.len() as u32);
            parser.expect("{")?;
            let descendants = RowRange { start: first_op, end: first_op };
            parser.file.regions.push(MlirRegion { owner: Some(draft.id), descendants, ..MlirRegion::default() });
            draft.regions.push(id);
            let is_isolated = draft.definition.is_some_and(|definition| definition.is_isolated);
            let mark = parser.scope.open(id, parser.file.values.len(), is_isolated);
            parser.add_arguments(id, &draft.arguments);
            parser.blocks(id, draft.definition.is_none_or(|definition| definition.family == "builtin.module"));
            parser.close_scope(mark);
            let (span, end) = (parser.since(start), parser.file.ops.len() as u32);
            let region = &mut parser.file.regions[id as usize];
            (region.span, region.descendants.end, draft.checkpoint) = (span, end, parser.previous_end);
            region.argument_count =
                region.ops.iter().take_while(|&&op| parser.file.ops[op as usize].is_argument).count();
            Ok(())
        })
    }

    /// `%name: type loc(...)`. `between` reads what may stand before the location.
    pub(super) fn argument(&mut self, between: impl FnOnce(&mut Self) -> Parse) -> Parse<BlockArgument> {
        if self.peek() != b'%' {
            return Err(self.expected("an argument, such as `%arg0`"));
        }
        let name = self.prefixed_name()?;
        self.expect(":")?;
        let ty = self.any_type()?;
        between(self)?;
        let location = self.trailing_location()?;
        Ok(BlockArgument { name, ty, span: self.since(name.start as usize), location })
    }

    pub(super) fn arguments(&mut self, arguments: &mut Vec<BlockArgument>) -> Parse {
        self.list(["(", ")"], |parser| parser.argument(|_| Ok(())).map(|argument| arguments.push(argument)))
    }

    fn blocks(&mut self, region: u32, may_hold_functions: bool) {
        while !self.eat("}") {
            if is_interrupted() {
                self.position = self.text.len();
            }
            let is_misplaced = self.peek() == b')' || !may_hold_functions && self.at_word("func.func");
            if self.is_at_end() || is_misplaced {
                self.file.regions[region as usize].is_damaged = true;
                return if is_misplaced { self.report_syntax(*self.expected("`}`")) } else { self.report_cut() };
            }
            let blocks = &mut self.file.regions[region as usize].block_count;
            if self.text.as_bytes()[self.position] == b'^' {
                *blocks += 1;
                self.block_label(region);
            } else {
                *blocks = (*blocks).max(1);
                self.operation(region);
            }
        }
    }

    /// `^bb0(%a: type):`.
    fn block_label(&mut self, region: u32) {
        let (start, mut arguments) = (self.position, Vec::new());
        let outcome = self
            .prefixed_name()
            .and_then(|_| if self.peek() == b'(' { self.arguments(&mut arguments) } else { Ok(()) })
            .and_then(|()| self.expect(":"));
        if let Err(error) = outcome {
            self.report_syntax(*error);
            self.file.regions[region as usize].is_damaged = true;
            arguments = self.skip_line(start);
        }
        self.add_arguments(region, &arguments);
    }

    fn add_arguments(&mut self, parent: u32, arguments: &[BlockArgument]) {
        for &BlockArgument { name, ty, span, location: (location, location_span) } in arguments {
            let op = self.file.ops.len() as u32;
            let results = RowRange::of(&mut self.file.values, [SsaValue { name, op, ty, ..SsaValue::default() }]);
            self.file.ops.push(Operation {
                span,
                parent,
                results,
                location,
                location_span,
                is_argument: true,
                ..Operation::default()
            });
            self.file.regions[parent as usize].ops.push(op);
            self.define(name, results.start, 1);
        }
    }

    /// One error stands for whatever the last line parses as, and for all that the rest would have defined.
    fn report_cut(&mut self) {
        if self.file.is_cut_off {
            return;
        }
        let written = self.text.trim_end();
        let last_line = written.rfind('\n').unwrap_or(0) as u32;
        self.diagnostics.retain(|error| {
            error.span().is_none_or(|span| span.start < last_line) || error.code == codes::LIMIT_EXCEEDED
        });
        self.file.ops.iter_mut().filter(|op| op.span.start >= last_line).for_each(|op| op.is_faulty = true);
        // An earlier fault may have swallowed the brace.
        if !self.diagnostics.iter().any(|error| [codes::SYNTAX, codes::LIMIT_EXCEEDED].contains(&error.code)) {
            let end = Span::new(written.floor_char_boundary(written.len() - 1), written.len());
            let error = Diagnostic::error(codes::SYNTAX, "this module is cut off").primary(end, "the text stops here");
            self.diagnostics.push(error.hint("copy the whole module, or close what is open with `}`"));
        }
        (self.file.is_cut_off, self.file.has_syntax_error) = (true, true);
    }
}
