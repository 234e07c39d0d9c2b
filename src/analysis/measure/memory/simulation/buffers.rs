//! The books of a simulation: which buffers there are, what each holds, and how long it lives.

use std::ops::Range;

use super::{Held, Simulation, Step, within};
use crate::analysis::measure::memory::Buffer;
use crate::formats::measurements::AllocationKind::{self, Output, Temporary};
use crate::graph::{GraphId, Type};

impl Simulation<'_> {
    /// Lets the results that were made from buffer `start` on be written straight into `targets`.
    pub(super) fn absorb(&mut self, targets: &[Held], results: &[Held], start: usize) -> Option<()> {
        self.read(results)?;
        for (target, result) in targets.iter().cloned().flatten().zip(results.iter().cloned().flatten()) {
            let (target, result) = (self.held[target], self.held[result]);
            if result >= start && self.buffers[result].kind == Temporary {
                self.buffers[result].takes_room = false;
                self.write_into(target, result);
            }
        }
        Some(())
    }

    pub(super) fn write_into(&mut self, target: usize, content: usize) {
        let Buffer { writer, source, .. } = self.buffers[content];
        // A copy of the buffer itself says nothing new.
        if source != Some(target) {
            let target = &mut self.buffers[target];
            (target.writer, target.source, target.is_named_by_source) = (writer, source, true);
        }
    }

    /// The root's results live to the end, in the donated arguments where there are some.
    pub(super) fn hand_out(&mut self, results: &[Held]) -> Option<()> {
        let root = self.tree.instances[0].frame(&self.document.model);
        self.spend(results.iter().map(Range::len).sum())?;
        for &buffer in results.iter().flat_map(|result| &self.held[result.clone()]) {
            let buffer = &mut self.buffers[buffer];
            if buffer.kind == Temporary {
                (buffer.kind, buffer.last, buffer.takes_room) = (Output, u32::MAX, true);
            }
        }
        let sole = root.graph().returns.first().copied().flatten().map(|output| root.type_of(output));
        let tuple = sole.filter(|&ty| results.len() == 1 && matches!(root.model.types[ty], Type::Tuple(_)));
        for donation in std::mem::take(&mut self.program.donations).iter().filter(|_| root.id == GraphId::MAIN) {
            let donated = match tuple {
                Some(ty) => within(&results[0], self.leaves.part(ty, &donation.output)),
                None => results.get(donation.output.first().copied().unwrap_or(0)).cloned().unwrap_or(0..0),
            };
            self.spend(donated.len())?;
            for &buffer in &self.held[donated] {
                self.buffers[buffer].takes_room &= self.buffers[buffer].kind != Output;
            }
        }
        Some(())
    }

    pub(super) fn lasting(&mut self, step: Step, kind: AllocationKind) -> Option<Vec<Held>> {
        let at = step.frame.typed(step.node).at;
        if let Some(known) = self.lasting.get(&at) {
            return Some(known.clone());
        }
        let (start, unknown) = (self.buffers.len(), self.unknown);
        let outputs = self.allocate(step, kind)?;
        self.buffers[start..].iter_mut().for_each(|buffer| (buffer.first, buffer.last) = (0, u32::MAX));
        // A handle stands for its variable.
        if let ([only], Some(argument)) = (&mut self.buffers[start..], self.tree.arguments.get(&at)) {
            if argument.bytes != Some(only.bytes) {
                (only.ty, only.bytes, only.padded) =
                    (argument.ty, argument.bytes.unwrap_or(0), argument.bytes.unwrap_or(0));
            }
            self.unknown = unknown + usize::from(argument.bytes.is_none());
        }
        self.lasting.insert(at, outputs.clone());
        Some(outputs)
    }

    /// A new buffer for each tensor in the node's outputs.
    pub(super) fn allocate(&mut self, step: Step, kind: AllocationKind) -> Option<Vec<Held>> {
        let layouts = self.document.layouts(step.frame.typed(step.node).at).unwrap_or_default();
        let mut outputs = Vec::new();
        for &whole in step.frame.graph().outputs(step.node, step.frame.typing) {
            let (start, count) = (self.held.len(), self.leaves.count(whole));
            self.spend(count)?;
            for leaf in 0..count {
                let (ty, layout) = (self.leaves.type_of(whole, leaf), layouts.get(leaf));
                let size = self.document.sizes().of(ty);
                let is_handle = step.frame.model.types.is_handle(ty);
                self.unknown += usize::from(size.is_none() && !is_handle);
                let (bytes, space) = (size.unwrap_or(0), layout.map_or(0, |layout| layout.space));
                self.held.push(self.buffers.len());
                self.buffers.push(Buffer {
                    owner: step.position,
                    writer: step.position,
                    source: None,
                    is_named_by_source: false,
                    ty,
                    bytes,
                    padded: layout.map_or(bytes, |layout| layout.bytes),
                    space,
                    kind,
                    takes_room: true,
                    first: self.tick,
                    last: self.tick,
                });
            }
            outputs.push(start..self.held.len());
        }
        Some(outputs)
    }

    pub(super) fn read(&mut self, values: &[Held]) -> Option<()> {
        self.spend(values.iter().map(Range::len).sum())?;
        for &buffer in values.iter().flat_map(|value| &self.held[value.clone()]) {
            self.buffers[buffer].last = self.buffers[buffer].last.max(self.tick);
        }
        Some(())
    }

    pub(super) fn joined(&mut self, values: &[Held]) -> Option<Held> {
        let start = self.held.len();
        for value in values {
            self.spend(value.len())?;
            self.held.extend_from_within(value.clone());
        }
        Some(start..self.held.len())
    }
}
