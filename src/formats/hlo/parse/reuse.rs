//! After an edit, the instructions that it has not touched are copied from the earlier module instead of being read.

use std::iter::Peekable;

use super::Parser;
use crate::formats::hlo::syntax::{
    AttributeValue, Attributes, Callee, Health, HloAttribute, HloModule, Instruction, InstructionInput, LeafSharding,
    NameSpan, Sharding, WrittenShape,
};
use crate::source::{Span, common_prefix, common_suffix};

/// The untouched instructions in source order, each with how far it has moved.
pub type Untouched<'a> = Peekable<Box<dyn Iterator<Item = (&'a Instruction, Shift)> + 'a>>;

#[derive(Clone, Copy)]
pub struct Shift(i32);

pub fn untouched<'a>(earlier: &'a HloModule, earlier_text: &str, text: &str) -> Untouched<'a> {
    let (old, new) = (earlier_text.as_bytes(), text.as_bytes());
    let prefix = common_prefix(old, new);
    let suffix_start = old.len() - common_suffix(&old[prefix..], &new[prefix..]);
    let reusable = || earlier.instructions().filter(|instruction| instruction.is_reusable);
    // The parser looks ahead to find where an instruction ends, so the next one must be untouched too.
    let before = reusable().take_while(|it| (it.span.end as usize) < prefix).count().saturating_sub(1);
    let after = reusable().skip(before).skip_while(move |it| (it.span.start as usize) < suffix_start);
    let shift = Shift(new.len() as i32 - old.len() as i32);
    let all = reusable().take(before).map(|it| (it, Shift(0))).chain(after.map(move |it| (it, shift)));
    (Box::new(all) as Box<dyn Iterator<Item = _>>).peekable()
}

impl Parser<'_> {
    /// Takes the instruction that begins at `start`, if it can be copied.
    pub(super) fn reused(&mut self, start: u32) -> Option<Instruction> {
        let untouched = self.untouched.as_mut()?;
        while untouched.next_if(|(old, shift)| shift.span(old.span).start < start).is_some() {}
        let (old, shift) = untouched.next_if(|(old, shift)| shift.span(old.span).start == start)?;
        let instruction = self.is_in_plain_place().then(|| self.copy(old, shift))??;
        self.seek(instruction.span.end as usize);
        Some(instruction)
    }

    /// Whether an instruction here is read as it would be in any other such place.
    pub(super) fn is_in_plain_place(&self) -> bool {
        self.depth == 0 && !self.module.is_excerpt && !self.scope.computation.is_bare && !self.elisions.has_cut_lines()
    }

    /// Grows with whatever reading an instruction leaves behind, which a copy would not.
    pub(super) fn side_effects(&self) -> usize {
        let findings = self.diagnostics.len() + self.causes.places + self.elisions.places.len() + self.unclosed_braces;
        findings + self.scope.computation.instructions.len() + self.module.computations.len()
    }

    /// `None` if an operand is no longer defined above, or an attribute is of a rare kind.
    fn copy(&self, old: &Instruction, shift: Shift) -> Option<Instruction> {
        let mut copy = Instruction {
            name: shift.name(old.name),
            span: shift.span(old.span),
            shape: old.shape.clone(),
            shape_span: shift.span(old.shape_span),
            op_span: shift.span(old.op_span),
            inputs: Default::default(),
            argument: shift.span(old.argument),
            attributes: Attributes::default(),
            health: Health::Sound,
            ..*old
        };
        for &InstructionInput { name, ref annotation, is_control, .. } in &old.inputs {
            let InstructionInput { name, producer, .. } = self.input(shift.name(name));
            let annotation = annotation.as_ref().map(|written| shift.shape(written).into());
            copy.inputs.push(InstructionInput { name, producer: Some(producer?), annotation, is_control });
        }
        for &HloAttribute { key, comma, span, ref value } in &old.attributes.0 {
            let (comma, span) = (comma.wrapping_add_signed(shift.0), shift.span(span));
            copy.attributes.0.push(HloAttribute { key, comma, span, value: self.copy_value(value, shift)? });
        }
        Some(copy)
    }

    fn copy_value(&self, value: &AttributeValue, shift: Shift) -> Option<AttributeValue> {
        use AttributeValue as Value;
        let callee = |callee: &Callee| self.named_callee(shift.name(callee.name));
        let leaf = |it: &LeafSharding| LeafSharding { span: shift.span(it.span), placement: it.placement.clone() };
        Some(match *value {
            Value::Other => Value::Other,
            Value::Flag(flag) => Value::Flag(flag),
            Value::Integer(integer) => Value::Integer(integer),
            Value::Integers(ref integers) => Value::Integers(integers.clone()),
            Value::Lists(ref lists) => Value::Lists(lists.clone()),
            Value::Choice(word) => Value::Choice(word),
            Value::Text(span) => Value::Text(shift.span(span)),
            Value::Callees(ref callees) => Value::Callees(callees.iter().map(callee).collect()),
            Value::Sharding(Sharding { is_tuple, ref leaves }) => {
                Value::Sharding(Sharding { is_tuple, leaves: leaves.iter().map(leaf).collect() })
            }
            _ => return None,
        })
    }
}

impl Shift {
    /// The default span stands for none, and stays.
    fn span(self, span: Span) -> Span {
        let by = if span == Span::default() { 0 } else { self.0 };
        Span { start: span.start.wrapping_add_signed(by), end: span.end.wrapping_add_signed(by) }
    }

    fn name(self, name: NameSpan) -> NameSpan {
        NameSpan(self.span(name.0))
    }

    fn shape(self, written: &WrittenShape) -> WrittenShape {
        WrittenShape { shape: written.shape.clone(), span: self.span(written.span) }
    }
}
