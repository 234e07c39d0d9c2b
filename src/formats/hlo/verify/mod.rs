//! Checks a module as XLA's verifier does, with layouts ignored and mixed precision allowed.
//!
//! `rules` sends each instruction to the pure functions of its op's family. `signatures`, `entry`, `callees`
//! and `pairs` check what spans several instructions. Whatever is found faulty is not relied on again, so that one
//! fault gives one error.

mod aliases;
mod annotations;
mod buffers;
mod callees;
mod collective;
mod control;
mod convolution;
mod custom_call;
mod dot;
mod elementwise;
mod entry;
mod gather;
mod generation;
mod linear_algebra;
mod movement;
mod op_check;
mod pairs;
mod permute;
mod reduction;
mod report;
mod rules;
mod signatures;
mod slicing;
#[cfg(test)]
mod testing;
mod trace;
mod transfer;
mod warnings;

pub use entry::insist_on_layouts;
use op_check::{ModuleFacts, OpCheck, Violation};
use rules::Strictness;

use super::codes::{INVALID_BUFFER, INVALID_SHAPE, OPERAND_SHAPE};
use super::ops::Op;
use super::parse::MAX_NESTING;
use super::shape::{Shape, overflows};
use super::syntax::{Computation, Health, HloModule, Instruction};
use crate::graph::OpKind;
use crate::source::wording::grouped;
use crate::source::{Diagnostic, codes};

/// Tuples of tuples with inferred shapes can double in size on each line.
const MAX_INFERRED_TUPLE: usize = 1 << 16;

/// Also fills in the shapes that are not declared.
pub fn verify(module: &mut HloModule, text: &str) -> Vec<Diagnostic> {
    let count = |key| module.attributes.integer(key).unwrap_or(1);
    let context = ModuleFacts {
        text,
        replicas: count("replica_count"),
        partitions: count("num_partitions"),
        signatures: Vec::new(),
    };
    let mut verifier = Verifier { context, operands: Vec::new(), diagnostics: Vec::new() };
    for position in 0..module.computations.len() {
        let computation = &mut module.computations[position];
        verifier.diagnostics.extend(signatures::check_numbering(computation, text));
        for index in 0..computation.instructions.len() {
            let reported = verifier.diagnostics.len();
            verifier.check_annotations(computation, index);
            verifier.check_instruction(computation, index);
            Diagnostic::drop_excess(&mut verifier.diagnostics, reported);
        }
        if position == module.entry && !module.may_lack_entry {
            entry::check_parameters(computation, &module.attributes, text, &mut verifier.diagnostics);
        }
        let signature = signatures::signature(computation, text, &mut verifier.diagnostics);
        verifier.context.signatures.push(signature);
    }
    let Verifier { context, mut diagnostics, .. } = verifier;
    entry::check_header(module, &context, &mut diagnostics);
    callees::check(module, &context, &mut diagnostics);
    pairs::check(module, &context, &mut diagnostics);
    diagnostics
}

struct Verifier<'a> {
    context: ModuleFacts<'a>,
    /// The shapes of the current instruction's operands. Kept only to be reused.
    operands: Vec<Shape>,
    diagnostics: Vec<Diagnostic>,
}

impl Verifier<'_> {
    /// The long form repeats each operand's shape where it is used.
    fn check_annotations(&mut self, computation: &mut Computation, index: usize) {
        let text = self.context.text;
        for position in 0..computation.instructions[index].inputs.len() {
            let user = &computation.instructions[index];
            let input = &user.inputs[position];
            let (Some(written), Some(producer)) = (&input.annotation, input.producer) else { continue };
            let source = &computation.instructions[producer as usize];
            let Some(shape) = reliable_shape(source).filter(|shape| !shape.fits(&written.shape)) else { continue };
            let message = format!("`{}` is {shape}, but is used as {}", input.name.text(text), written.shape);
            let error = Diagnostic::error(OPERAND_SHAPE, message)
                .primary(written.span, report::first_difference(&written.shape, shape))
                .secondary(source.result_span(), "defined here")
                .node(user.name.text(text));
            self.diagnostics.push(report::with_shape_fix(error, written, shape, text));
            computation.instructions[producer as usize].degrade(Health::Faulty);
        }
    }

    #[inline(never)]
    fn check_instruction(&mut self, computation: &mut Computation, index: usize) {
        let instruction = &computation.instructions[index];
        let shapes = instruction.operands().iter().map_while(|input| reliable_shape(computation.producer(input)?));
        self.operands.clear();
        self.operands.extend(shapes.cloned());
        let is_checkable = instruction.health == Health::Sound
            && self.operands.len() == instruction.operands().len()
            && instruction.callees().all(|(_, callee)| self.context.signature(callee).is_some());
        let Some(op) = instruction.op.filter(|_| is_checkable) else {
            return computation.instructions[index].degrade(Health::Unchecked);
        };
        let (declared, attributes) = (instruction.shape.as_ref(), &instruction.attributes);
        let cx = OpCheck { op, operands: &self.operands, declared, attributes, context: &self.context };
        let shape = apply_rule(computation, instruction, &cx, &mut self.diagnostics);
        let instruction = &mut computation.instructions[index];
        match shape {
            Some(shape) if instruction.shape.as_ref() == Some(&shape) => {}
            Some(shape) => (instruction.shape, instruction.is_reusable) = (Some(shape), false),
            None => instruction.degrade(Health::Faulty),
        }
    }
}

/// Reports what is wrong with an instruction. Returns the shape that its users see, or `None` after an error.
fn apply_rule(
    computation: &Computation,
    instruction: &Instruction,
    cx: &OpCheck,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Shape> {
    let text = cx.context.text;
    let inferred = rules::infer(cx).and_then(|shape| check_limits(cx, shape));
    let inferred = inferred.map_err(|violation| report::with_producers(violation, instruction, computation));
    let inferred = inferred.map_err(|violation| diagnostics.push(report::error(instruction, violation, text))).ok()?;
    if let Some(mismatch) = report::result_mismatch(instruction, cx, &inferred) {
        let is_error = mismatch.is_error();
        diagnostics.push(mismatch);
        if is_error {
            return None;
        }
    }
    let shape = cx.declared.filter(|_| rules::strictness(cx.op) != Strictness::Ignored).cloned().unwrap_or(inferred);
    if instruction.wrapped.is_none() || Some(cx.op) == instruction.op {
        diagnostics
            .extend(annotations::check(cx, &shape).err().map(|violation| report::error(instruction, violation, text)));
    }
    let has_own_size = cx.op == Op::Bitcast && instruction.shape_span.text(text).contains(':');
    diagnostics.extend(
        warnings::warning(cx).filter(|_| !has_own_size).map(|violation| report::warning(instruction, violation, text)),
    );
    Some(shape)
}

fn check_limits(cx: &OpCheck, shape: Shape) -> op_check::RuleResult {
    let is_kept = cx.declared.is_none() || rules::strictness(cx.op) == Strictness::Ignored;
    let has_grown = cx.operands.iter().all(|operand| operand.part_count() < shape.part_count());
    if is_kept && has_grown && (shape.depth() > MAX_NESTING || shape.part_count() > MAX_INFERRED_TUPLE) {
        let parts = grouped(MAX_INFERRED_TUPLE);
        let message = format!("gives a tuple of more than {parts} parts or {MAX_NESTING} levels, which is the limit");
        return Err(Violation::new(codes::LIMIT_EXCEEDED, message));
    }
    let is_too_large = |result: &Shape| result.as_array().is_some_and(|array| overflows(array.element, &array.dims));
    if cx.declared.is_none_or(|declared| !declared.fits(&shape)) && shape.results().iter().any(is_too_large) {
        return Err(Violation::new(INVALID_SHAPE, "gives a shape whose size in bytes does not fit in 64 bits"));
    }
    let passes_buffers =
        matches!(cx.op, Op::Parameter | Op::Tuple | Op::GetTupleElement | Op::DynamicUpdateSlice | Op::CustomCall)
            || cx.op.kind() == OpKind::Control && !matches!(cx.op, Op::Fusion | Op::Conditional);
    if !passes_buffers && (shape.has_buffer() || cx.operands.iter().any(Shape::has_buffer)) {
        return Err(Violation::new(INVALID_BUFFER, "cannot work on buffers")
            .hint("turn a buffer into an array with the custom call `Unpin`"));
    }
    Ok(shape)
}

fn reliable_shape(instruction: &Instruction) -> Option<&Shape> {
    instruction.shape.as_ref().filter(|_| instruction.health != Health::Faulty)
}
