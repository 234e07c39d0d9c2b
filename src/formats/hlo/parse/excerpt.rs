//! Pieces of a module. What they use but do not define lies outside them, and is no fault.

use std::mem;

use rustc_hash::FxHashMap;

use super::Parser;
use super::scope::Scope;
use crate::formats::hlo::codes::EXCERPT;
use crate::formats::hlo::lexer::{Lexer, TokenKind};
use crate::formats::hlo::syntax::{Computation, Health, HloModule, Instruction, NameSpan, WrittenShape};
use crate::source::wording::{clipped, counted};
use crate::source::{CompactSort, Diagnostic, Severity, Span};

impl Parser<'_> {
    /// Between computations, reads an instruction whose computation begins above the text, or the brace that ends it.
    pub(super) fn bare_item(&mut self) -> bool {
        if self.eat(b'}') {
            self.close_bare_scope();
        } else if self.at_instruction() {
            self.statement();
        } else {
            return false;
        }
        true
    }

    pub(super) fn at_instruction(&self) -> bool {
        self.at_shape()
            || self.word() == "ROOT"
            || self.token.kind == TokenKind::Key
            || self.peek() == TokenKind::Mark(b'=')
    }

    pub(super) fn close_bare_scope(&mut self) {
        if !self.scope.computation.instructions.is_empty() {
            self.close_scope(Scope::bare());
        }
    }
}

/// Stands for an operand that is written at `span` and defined nowhere in the text.
pub fn outside_instruction(name: NameSpan, span: Span, written: Option<WrittenShape>) -> Instruction {
    let (shape, shape_span) = written.map(|written| (written.shape, written.span)).unzip();
    let shape_span = shape_span.unwrap_or_default();
    Instruction { name, span, shape, shape_span, is_outside: true, health: Health::Unchecked, ..Instruction::default() }
}

/// Gives each input that has no producer an outside one, just before its first user.
pub fn add_outside_instructions(computation: &mut Computation, text: &str) {
    let written = mem::take(&mut computation.instructions);
    let mut outside: FxHashMap<&str, (usize, Option<WrittenShape>)> = FxHashMap::default();
    let mut positions = Vec::with_capacity(written.len());
    for (index, user) in written.iter().enumerate() {
        for input in user.inputs.iter().filter(|input| input.producer.is_none()) {
            let next = index + outside.len();
            let (_, shape) = outside.entry(input.name.text(text)).or_insert((next, None));
            *shape = shape.take().or_else(|| input.annotation.as_deref().cloned());
        }
        positions.push(index + outside.len());
    }
    for mut user in written {
        for input in &mut user.inputs {
            let position = match (input.producer, outside.get(input.name.text(text))) {
                (Some(producer), _) => positions[producer as usize],
                (None, Some((position, shape))) => {
                    let is_first_use = *position == computation.instructions.len();
                    let instruction =
                        is_first_use.then(|| outside_instruction(input.name, input.name.0, shape.clone()));
                    computation.instructions.extend(instruction);
                    *position
                }
                (None, None) => continue,
            };
            input.producer = Some(position as u32);
        }
        computation.instructions.push(user);
    }
    computation.root = positions.get(computation.root).copied().unwrap_or_default();
}

/// With no `ENTRY` to go by, the main computation is the last that no other calls.
pub fn outermost_computation(module: &HloModule) -> Option<usize> {
    let mut is_called = vec![false; module.computations.len()];
    for (_, callee) in module.instructions().flat_map(Instruction::callees) {
        callee.computation.into_iter().for_each(|position| is_called[position] = true);
    }
    is_called.iter().rposition(|is_called| !is_called)
}

/// `None` if XLA would take the text for a whole module, as it does one that only lacks the header and `ENTRY`.
pub fn note(module: &HloModule, text: &str) -> Option<Diagnostic> {
    let first = module.computations.first().filter(|_| module.is_excerpt)?;
    if !module.is_partial() && first.signature.is_none() {
        return None;
    }
    let values = module.instructions().filter(|instruction| instruction.is_outside).count();
    let callees = module.instructions().flat_map(Instruction::callees).map(|(_, callee)| callee);
    let mut callees: Vec<_> = callees.filter(|it| it.computation.is_none()).map(|it| it.name.text(text)).collect();
    callees.compact_sort();
    callees.dedup();
    let values = (values > 0).then(|| counted(values, "value"));
    let callees = match callees[..] {
        [] => None,
        [only] => Some(format!("the computation `{}`", clipped(only, 60))),
        _ => Some(counted(callees.len(), "computation")),
    };
    let hint = match [values, callees].into_iter().flatten().collect::<Vec<_>>().join(" and ") {
        lacking if lacking.is_empty() => "what it holds is checked, but not how the rest uses it".into(),
        lacking => format!("it uses {lacking} from outside; the rest is checked"),
    };
    // At a point, so that no node seems to be at fault.
    let start = Lexer::new(text, 0).token().span.start;
    let note = Diagnostic::new(Severity::Note, EXCERPT, "this is an excerpt of a module");
    Some(note.primary(Span { start, end: start }, "no `HloModule` header and no `ENTRY`").hint(hint))
}
