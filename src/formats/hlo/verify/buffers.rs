//! A buffer is changed in place, so each of its values goes to at most one writer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::op_check::{LabelTarget, Violation};
use super::report;
use super::trace::instructions;
use crate::formats::hlo::codes::INVALID_BUFFER;
use crate::formats::hlo::ops::Op;
use crate::formats::hlo::shape::Shape;
use crate::formats::hlo::syntax::{Computation, HloModule, Instruction};
use crate::source::Diagnostic;

/// Buffers are not followed through larger tuples, which keeps the check linear.
const MAX_TUPLE_LENGTH: usize = 256;

/// The instruction that makes a value, and which of its leaves that is.
type BufferSource = (usize, usize);

/// `started` has the computations that an `async-start` calls.
pub fn check(module: &HloModule, started: &FxHashSet<usize>, text: &str, diagnostics: &mut Vec<Diagnostic>) {
    let loops = instructions(module).flat_map(|(_, instruction)| instruction.attributes.callees("body"));
    let bodies: FxHashSet<_> = loops.filter_map(|body| body.computation).collect();
    for (position, computation) in module.computations.iter().enumerate() {
        let is_plain_call = |call: &&Instruction| {
            call.op == Some(Op::Call)
                && call.shape.as_ref().is_some_and(Shape::has_buffer)
                && call.attributes.frontend("_xla_stream_annotation", text).is_none()
        };
        let found = match computation.instructions.iter().find(is_plain_call) {
            Some(call) if !started.contains(&position) => {
                Some((call, Violation::new(INVALID_BUFFER, "can give a buffer only if it has a stream annotation")))
            }
            _ => second_writer(computation, bodies.contains(&position), text),
        };
        diagnostics.extend(found.map(|(culprit, violation)| report::error(culprit, violation, text)));
    }
}

/// The root of a loop's body writes what it hands to the next round.
fn second_writer<'a>(computation: &'a Computation, is_body: bool, text: &str) -> Option<(&'a Instruction, Violation)> {
    let mut values: FxHashMap<usize, Vec<Option<BufferSource>>> = FxHashMap::default();
    let mut writers: FxHashMap<BufferSource, usize> = FxHashMap::default();
    for (index, instruction) in computation.instructions.iter().enumerate() {
        let shape =
            instruction.shape.as_ref().filter(|shape| shape.has_buffer() && shape.part_count() <= MAX_TUPLE_LENGTH);
        if shape.is_none() && values.is_empty() {
            continue;
        }
        let mut written: Vec<Option<BufferSource>> = Vec::new();
        let leaves = match (instruction.op, shape) {
            (Some(Op::Tuple | Op::GetTupleElement), _) => {
                let leaves = shape.and_then(|shape| passed_on(computation, instruction, shape, &values));
                written.extend(leaves.iter().flatten().filter(|_| is_body && index == computation.root));
                leaves
            }
            _ if instruction.attributes.text("custom_call_target", text) == Some("control_dep") => None,
            _ => {
                let operands =
                    instruction.operands().iter().filter_map(|input| values.get(&(input.producer? as usize)));
                written.extend(operands.flatten());
                let origin = |(leaf, (_, shape)): (usize, (_, &Shape))| shape.has_buffer().then_some((index, leaf));
                shape.map(|shape| shape.leaves().into_iter().enumerate().map(origin).collect())
            }
        };
        for origin in written.into_iter().flatten() {
            let first = *writers.entry(origin).or_insert(index);
            if first != index {
                let violation = Violation::new(INVALID_BUFFER, "gives a buffer that has more than one writer");
                let label = |violation: Violation, writer: usize| {
                    violation.at(LabelTarget::Text(computation.instructions[writer].op_span), "written here")
                };
                return Some((&computation.instructions[origin.0], [first, index].into_iter().fold(violation, label)));
            }
        }
        values.extend(leaves.map(|leaves| (index, leaves)));
    }
    None
}

/// The origin of each leaf of a `tuple` or a `get-tuple-element`.
fn passed_on(
    computation: &Computation,
    instruction: &Instruction,
    shape: &Shape,
    values: &FxHashMap<usize, Vec<Option<BufferSource>>>,
) -> Option<Vec<Option<BufferSource>>> {
    let mut leaves = Vec::new();
    for input in instruction.operands() {
        let operand = computation.producer(input)?.shape.as_ref()?;
        let known = values.get(&(input.producer? as usize));
        match instruction.attributes.integer("index") {
            Some(index) => {
                let known = known?.iter();
                let before = operand.results().iter().take(index as usize).map(Shape::leaf_count).sum();
                leaves.extend(known.skip(before).take(shape.leaf_count()));
            }
            None => leaves.extend(known.cloned().unwrap_or_else(|| vec![None; operand.leaf_count()])),
        }
    }
    Some(leaves)
}

#[test]
fn a_value_is_followed_through_tuples_and_loops() {
    let messages = |body: &str, entry: &str| {
        let text = format!(
            "c {{ p = (b(f32[8])) parameter(0) ROOT t = pred[] constant(true) }}
            d {{ p = (b(f32[8])) parameter(0) g = get-tuple-element(p), index=0
                w = b(f32[8]) custom-call(g), $\"w\" ROOT t = tuple({body}) }}
            ENTRY e {{ a = b(f32[8]) custom-call(f32[8] parameter(0)), $\"Pin\" t = tuple(a)
                w = (b(f32[8])) while(t), body=d, condition=c g = get-tuple-element(w), index=0
                ROOT u = f32[8] custom-call({entry}), $\"Unpin\" }}"
        );
        let text = text.replace('$', "output_to_operand_aliasing={{}: (0, {})}, custom_call_target=");
        let (mut module, _) = crate::formats::hlo::parse::parse(&text, None);
        super::verify(&mut module, &text).into_iter().map(|error| error.message).collect::<Vec<_>>()
    };
    assert_eq!(messages("w", "g"), [""; 0]);
    assert_eq!(messages("w", "a"), ["`custom-call` gives a buffer that has more than one writer"]);
    assert_eq!(messages("g", "g"), ["`parameter` gives a buffer that has more than one writer"]);
}
