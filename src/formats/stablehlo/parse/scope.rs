//! Which value a name stands for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::MlirParser;
use crate::formats::redefinition;
use crate::source::wording::counted;
use crate::source::{CompactSort, Diagnostic, Span, codes};

/// The names of the regions that are open.
#[derive(Default)]
pub struct ValueScope<'a> {
    bindings: FxHashMap<&'a str, ValueBinding>,
    /// Each name in the order of its definition, with what it hides.
    defined: Vec<(&'a str, Option<ValueBinding>)>,
    /// Operands whose names were not defined when they were read, each after its op.
    unresolved: Vec<(u32, u32)>,
    /// The innermost open region that cannot read the values around it.
    barrier: u32,
    /// How many names have been defined twice behind that barrier.
    redefinitions: usize,
}

#[derive(Clone, Copy)]
struct ValueBinding {
    first: u32,
    count: u32,
    barrier: u32,
}

/// The state to return to when a region ends.
pub struct ScopeMark {
    region: u32,
    first_value: usize,
    defined: usize,
    unresolved: usize,
    barrier: u32,
    redefinitions: usize,
}

impl ValueScope<'_> {
    pub fn open(&mut self, region: u32, first_value: usize, is_isolated: bool) -> ScopeMark {
        let Self { barrier, redefinitions, .. } = *self;
        if is_isolated {
            (self.barrier, self.redefinitions) = (region, 0);
        }
        ScopeMark {
            region,
            first_value,
            defined: self.defined.len(),
            unresolved: self.unresolved.len(),
            barrier,
            redefinitions,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn find(&self, name: &str) -> Option<ValueBinding> {
        self.bindings.get(name).copied().filter(|binding| binding.barrier == self.barrier)
    }
}

impl MlirParser<'_> {
    /// Gives a name to `count` values, from `first` on. Uses further down mean the latest of two definitions.
    pub(super) fn define(&mut self, name: Span, first: u32, count: u32) {
        let (written, barrier) = (name.text(self.text), self.scope.barrier);
        let hidden = self.scope.bindings.insert(written, ValueBinding { first, count, barrier });
        self.scope.defined.push((written, hidden));
        if let Some(earlier) = hidden.filter(|earlier| earlier.barrier == barrier) {
            self.scope.redefinitions += 1;
            self.file.values[first as usize..][..count as usize].iter_mut().for_each(|value| value.is_in_doubt = true);
            self.report(redefinition("value", written, name, self.file.value(earlier.first).name));
        }
    }

    pub(super) fn resolve_operands(&mut self, op: u32) {
        for operand in self.file.op(op).operands.range() {
            if !self.resolve(op, operand) {
                self.scope.unresolved.push((op, operand as u32));
            }
        }
    }

    pub(super) fn close_scope(&mut self, mark: ScopeMark) {
        let mut unresolved = self.scope.unresolved.split_off(mark.unresolved);
        let before = unresolved.len();
        unresolved.retain(|&(op, operand)| !self.resolve(op, operand as usize));
        self.file.regions[mark.region as usize].has_early_use = unresolved.len() < before;
        if self.scope.barrier == mark.region {
            self.report_undefined(mark.first_value, unresolved);
            (self.scope.barrier, self.scope.redefinitions) = (mark.barrier, mark.redefinitions);
        } else {
            self.scope.unresolved.extend(unresolved);
        }
        // The end of a function forgets every name, which is quicker all at once.
        if mark.defined == 0 {
            self.scope.bindings = FxHashMap::default();
            self.scope.defined.clear();
        }
        for (name, hidden) in self.scope.defined.drain(mark.defined..).rev() {
            match hidden {
                Some(binding) => self.scope.bindings.insert(name, binding),
                None => self.scope.bindings.remove(name),
            };
        }
    }

    /// Returns whether the name is defined.
    fn resolve(&mut self, op: u32, operand: usize) -> bool {
        let span = self.file.operands[operand].span;
        let (name, number) = name_and_number(span.text(self.text));
        let Some(ValueBinding { first, count, .. }) = self.scope.find(name) else { return false };
        if number < count {
            self.file.operands[operand].value = Some(first + number);
            return true;
        }
        self.file.ops[op as usize].is_faulty = true;
        let definition = *self.file.value(first);
        if !definition.is_in_doubt {
            let has = counted(count as usize, "value");
            let message = format!("`{name}` has no value number {number}");
            let error = Diagnostic::error(codes::OUTPUT_OUT_OF_RANGE, message).primary(span, "");
            self.report(error.secondary(definition.name, format!("names {has}")).node(name));
        }
        true
    }

    /// One error for each name. One that is defined twice has usually taken the place of another, so it excuses one.
    fn report_undefined(&mut self, first_value: usize, mut unresolved: Vec<(u32, u32)>) {
        unresolved.compact_sort_by_key(|&(_, operand)| self.file.operands[operand as usize].span);
        let mut seen = FxHashSet::default();
        let mut elsewhere: Option<FxHashMap<&str, Span>> = None;
        for (op, operand) in unresolved {
            self.file.ops[op as usize].is_faulty = true;
            let span = self.file.operands[operand as usize].span;
            let name = name_and_number(span.text(self.text)).0;
            if !seen.insert(name) || seen.len() <= self.scope.redefinitions {
                continue;
            }
            let span = Span { end: span.start + name.len() as u32, ..span };
            let error = Diagnostic::error(codes::UNDEFINED_NAME, format!("value does not exist: {name}"));
            let error = error.primary(span, "not defined").node(name);
            let inner = self.file.values[first_value..].iter().map(|value| (value.name.text(self.text), value.name));
            let error = if let Some(outer) = self.scope.bindings.get(name) {
                let error = error.secondary(self.file.value(outer.first).name, "defined outside");
                error.hint("this region cannot read the values around it; pass the value as an operand")
            } else if let Some(&inner) = elsewhere.get_or_insert_with(|| inner.collect()).get(name) {
                error
                    .secondary(inner, "defined in another region")
                    .hint("a value can be used only inside the region that defines it")
            } else if name[1..].starts_with(|c: char| c.is_ascii_digit()) {
                error
            } else {
                let visible = self.scope.defined.iter().map(|&(name, _)| name);
                error.did_you_mean(span, self.suggester.nearest(name, visible))
            };
            self.report(error);
        }
    }
}

/// `%5#4` is value 4 of `%5`.
fn name_and_number(operand: &str) -> (&str, u32) {
    match operand.bytes().position(|byte| byte == b'#') {
        Some(hash) => (operand[..hash].trim_ascii_end(), operand[hash + 1..].parse().unwrap_or(u32::MAX)),
        None => (operand, 0),
    }
}
