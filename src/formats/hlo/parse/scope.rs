//! The names in one computation.

use std::mem;

use rustc_hash::FxHashMap;

use super::excerpt::add_outside_instructions;
use super::{Parser, fault};
use crate::formats::hlo::lexer::is_type_name;
use crate::formats::hlo::syntax::{Computation, Health, Instruction, NameSpan};
use crate::formats::redefinition;
use crate::source::{Diagnostic, Severity, Span, TextEdit, codes};

#[derive(Default)]
pub struct Scope<'a> {
    pub computation: Computation,
    /// The latest definition of each name.
    pub names: FxHashMap<&'a str, u32>,
    /// The root, and its `ROOT`.
    pub root: Option<(u32, Span)>,
    /// Whether text that may have defined a name was skipped, so that undefined names are not reported.
    pub has_lost_names: bool,
    /// Whether some of its lines were left out on purpose.
    pub has_gap: bool,
}

impl Scope<'_> {
    pub fn new(computation: Computation) -> Self {
        let names = FxHashMap::with_capacity_and_hasher(computation.instructions.capacity(), Default::default());
        Self { has_lost_names: computation.is_damaged, names, computation, ..Self::default() }
    }

    /// For instructions that stand in no computation.
    pub fn bare() -> Self {
        Self::new(Computation { is_bare: true, ..Computation::default() })
    }

    pub fn is_partial(&self) -> bool {
        self.has_gap || self.computation.is_bare
    }
}

impl<'a> Parser<'a> {
    /// Adds an instruction to the current computation, and returns its position.
    pub(super) fn define(&mut self, mut instruction: Instruction) -> u32 {
        let (name, text) = (instruction.name, instruction.name.text(self.text));
        let computation = &mut self.scope.computation;
        let index = computation.instructions.len() as u32;
        if !name.is_empty()
            && let Some(first) = self.scope.names.insert(text, index)
        {
            let first = &computation.instructions[first as usize];
            self.diagnostics.push(redefinition("instruction", text, name.0, first.name.0));
            // Later users may mean either definition.
            instruction.degrade(if first.shape == instruction.shape { Health::Unchecked } else { Health::Faulty });
            computation.is_damaged = true;
        }
        if is_type_name(text) || text.starts_with("__") && !text.starts_with("__xla_") {
            let label = if is_type_name(text) { "this is a type's name" } else { "a leading `__` is reserved" };
            let error = fault(codes::ILLEGAL_NAME, format!("illegal instruction name: {text}"), name.0, label);
            self.diagnostics.push(error.node(text));
        }
        computation.parameter_count += usize::from(instruction.parameter.is_some());
        computation.instructions.push(instruction);
        index
    }

    /// Ends the current computation, returns to `outer`, and gives the computation's position in the module.
    pub(super) fn close_scope(&mut self, outer: Scope<'a>) -> usize {
        let mut scope = mem::replace(&mut self.scope, outer);
        let undefined = resolve_later_names(&mut scope, self.text);
        let is_partial = scope.is_partial();
        let mut computation = scope.computation;
        for (uses, user) in undefined.values().filter(|_| !scope.has_lost_names && !is_partial) {
            let earlier = computation.instructions[..*user].iter().rev().map(|other| other.name.text(self.text));
            let mut error = self.undefined("instruction", uses, earlier);
            // This computation looks whole, but whoever cut the excerpt may not have marked every gap.
            error.severity = if self.module.is_excerpt { Severity::Warning } else { Severity::Error };
            self.diagnostics.push(error.node(computation.instructions[*user].name.text(self.text)));
        }
        let last = computation.instructions.len().saturating_sub(1);
        computation.root = scope.root.map_or(last, |(index, _)| index as usize);
        computation.is_partial = is_partial || self.module.is_excerpt && !undefined.is_empty();
        computation.is_damaged |= computation.is_partial || computation.instructions.is_empty();
        if computation.is_partial && !undefined.is_empty() {
            add_outside_instructions(&mut computation, self.text);
        }
        self.module.computations.push(computation);
        self.module.computations.len() - 1
    }

    /// One error for all the `uses` of an undefined name.
    pub(super) fn undefined(&self, what: &str, uses: &[NameSpan], known: impl Iterator<Item = &'a str>) -> Diagnostic {
        let name = uses[0].text(self.text);
        let mut error = Diagnostic::error(codes::UNDEFINED_NAME, format!("{what} does not exist: {name}"))
            .primary(uses[0].0, format!("no {what} has this name"));
        for again in uses.iter().skip(1).take(3) {
            error = error.secondary(again.0, "also used here");
        }
        let nearest = self.suggester.nearest(name, known);
        let mut error = error.did_you_mean(uses[0].bare(self.text), nearest);
        if let (Some(fix), Some(nearest)) = (&mut error.fix, nearest) {
            fix.edits.extend(uses[1..].iter().map(|again| TextEdit::replace(again.bare(self.text), nearest)));
        }
        error
    }
}

/// Links the inputs whose producer comes after them. Returns the uses, and the first user, of each name left over.
fn resolve_later_names<'a>(scope: &mut Scope<'a>, text: &'a str) -> FxHashMap<&'a str, (Vec<NameSpan>, usize)> {
    let mut undefined: FxHashMap<_, (Vec<_>, _)> = FxHashMap::default();
    for (user, instruction) in scope.computation.instructions.iter_mut().enumerate() {
        for input in instruction.inputs.iter_mut().filter(|input| input.producer.is_none()) {
            let name = input.name.text(text);
            input.producer = scope.names.get(name).copied();
            if input.producer.is_none() {
                undefined.entry(name).or_insert((Vec::new(), user)).0.push(input.name);
            }
        }
    }
    undefined
}
