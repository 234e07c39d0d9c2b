//! The list of instructions in a computation.

use std::mem;

use super::recover::Landmark;
use super::scope::Scope;
use super::{Parse, Parser, fault};
use crate::formats::hlo::codes::MULTIPLE_ROOTS;
use crate::formats::hlo::lexer::TokenKind;
use crate::formats::hlo::syntax::{Callee, Computation, Health, Instruction, NameSpan};
use crate::source::{Diagnostic, Span, TextEdit, codes};

impl Parser<'_> {
    /// Reads from after the `{` to after the `}`, and returns the computation's position in the module.
    pub(super) fn body(&mut self, computation: Computation) -> usize {
        let outer = mem::replace(&mut self.scope, Scope::new(computation));
        let opening = Span { start: self.previous_end.saturating_sub(1), end: self.previous_end };
        if self.at(b'}') {
            let message = "a computation needs at least one instruction";
            self.diagnostics.push(*fault(codes::SYNTAX, message, self.token.span, "it ends here"));
        }
        while !self.eat(b'}') {
            if self.skip_gap() {
                continue;
            } else if self.token.kind == TokenKind::End || self.at_next_computation() {
                self.scope.has_gap |= self.module.is_excerpt || self.at_cut() || self.follows_elision();
                let message = "this computation is never closed";
                let error = fault(codes::SYNTAX, message, self.token.span, "expected `}` before this");
                self.diagnostics.extend((!self.scope.has_gap).then(|| error.secondary(opening, "it opens here")));
            } else if matches!(self.statement(), None | Some(Landmark::Instruction | Landmark::ClosingBrace)) {
                continue;
            }
            self.scope.computation.is_damaged = true;
            self.module.may_lack_entry |= self.token.kind == TokenKind::End;
            break;
        }
        self.close_scope(outer)
    }

    /// A computation's name, or its instructions in braces.
    pub(super) fn callee(&mut self) -> Parse<Callee> {
        if self.at(b'{') {
            return self.nested(|parser| {
                let name = NameSpan(parser.bump());
                Ok(Callee { name, computation: Some(parser.body(Computation::default())) })
            });
        }
        self.name("a computation's name").map(|name| self.named_callee(name))
    }

    pub(super) fn named_callee(&self, name: NameSpan) -> Callee {
        Callee { name, computation: self.computations.get(name.text(self.text)).copied() }
    }

    fn at_next_computation(&self) -> bool {
        (self.word() == "ENTRY" || self.peek() != TokenKind::Mark(b'='))
            && self.landmark() == Some(Landmark::Computation)
    }

    /// Reads one instruction. If it is malformed, keeps what there is of it and returns where reading goes on.
    pub(super) fn statement(&mut self) -> Option<Landmark> {
        if self.gives_up() {
            return Some(Landmark::End);
        }
        let start = self.start();
        let marker = (self.word() == "ROOT").then(|| self.bump());
        if let Some(instruction) = self.reused(start) {
            self.add_statement(instruction, marker);
            return None;
        }
        let (mut instruction, mut is_read, side_effects) = (Instruction::default(), false, self.side_effects());
        let result = self.up_to_cut(|parser| {
            parser.left_side(&mut instruction)?;
            parser.right_side(&mut instruction).map(|()| is_read = true)
        });
        instruction.span = self.since(start);
        let Err(mut error) = result else {
            instruction.degrade(if is_read { Health::Sound } else { Health::Unchecked });
            instruction.is_reusable =
                instruction.health == Health::Sound && self.is_in_plain_place() && self.side_effects() == side_effects;
            if instruction.name.is_empty() && instruction.op_span.range().is_empty() {
                self.note_gap();
            } else {
                self.add_statement(instruction, marker);
            }
            return None;
        };
        self.scope.computation.is_damaged = true;
        self.scope.has_lost_names |= instruction.name.is_empty() || instruction.shape.is_none();
        // The last operand may be cut short, or be the name on the next line.
        instruction.inputs.retain(|input| input.producer.is_some() || input.name.0.end < self.previous_end);
        let elision = self.elision_at_fault(&error);
        let landmark = self.recover(start);
        if !instruction.name.is_empty() {
            error.nodes.push(instruction.name.text(self.text).into());
            instruction.span = Span::of_slice(self.since(start).text(self.text).trim_end(), self.text);
            instruction.degrade(if elision.is_some() { Health::Unchecked } else { Health::Faulty });
            self.add_statement(instruction, marker);
        }
        match elision {
            Some(place) => self.elisions.places.push(place),
            None => self.diagnostics.push(*error),
        }
        Some(landmark)
    }

    /// What is left out, if the parser has failed only because of that. An excerpt may stop anywhere.
    fn elision_at_fault(&self, error: &Diagnostic) -> Option<Span> {
        if self.at_ellipsis() {
            return Some(self.token.span);
        }
        let written = self.text.get(..self.elisions.end)?;
        let rest = written.get(self.start() as usize..).unwrap_or_default();
        let is_open =
            matches!(self.token.kind, TokenKind::Unclosed | TokenKind::Mark(b'{')) && !rest.contains(['\n', '}']);
        let stops = is_open || self.token.span.end as usize >= written.len() && !self.at(b'}') && !self.at(b')');
        (stops && self.module.is_excerpt && error.code == codes::SYNTAX || self.stops_unclosed())
            .then(|| Span::new(written.len(), written.len()))
    }

    fn left_side(&mut self, instruction: &mut Instruction) -> Parse {
        if self.scope.computation.is_bare && self.at_shape() {
            return Ok(());
        }
        if self.token.kind == TokenKind::Key {
            instruction.name = NameSpan(self.key()?);
            let equals = Span { start: instruction.name.0.end, end: self.previous_end };
            let error = fault(codes::SYNTAX, "an instruction's `=` needs a space before it", equals, "");
            let error = error.hint("without one, XLA reads the name as an attribute's");
            self.diagnostics.push(error.fix("Add the space", vec![TextEdit::replace(equals, " =")]));
            return Ok(());
        }
        instruction.name = self.name("an instruction's name")?;
        self.expect(b'=')
    }

    fn add_statement(&mut self, instruction: Instruction, marker: Option<Span>) {
        let name = instruction.name.text(self.text);
        let index = self.define(instruction);
        let Some(marker) = marker else { return };
        if let Some((_, first)) = self.scope.root.replace((index, marker)).filter(|_| !self.scope.is_partial()) {
            let error = fault(MULTIPLE_ROOTS, "a computation has only one ROOT", marker, "a second ROOT");
            self.diagnostics.push(error.secondary(first, "the first is here").node(name));
            self.scope.computation.is_damaged = true;
        }
    }
}
