//! The buffer assignment that an `HloProto` has beside its module.

use rustc_hash::FxHashMap;

use super::file::ProtoFile;
use super::index::ModuleIndex;
use crate::formats::measurements::{Allocation, AllocationKind, Assignment};
use crate::formats::proto::{MessageReader, MessageTree};

pub fn read(file: &ProtoFile, module: &ModuleIndex) -> Option<Assignment> {
    let reader = &mut *file.encoded().reader_of(module.assignment?, super::file::assignment_message());
    let (mut assignment, mut buffers) = (Assignment::default(), Vec::new());
    let names: FxHashMap<i64, &str> =
        module.computations.iter().flat_map(|computation| computation.names_by_id()).collect();
    while let Some(item) = reader.next() {
        match item.field.name {
            "logical_buffers" => buffers.push(MessageTree::read(reader)),
            "buffer_allocations" => assignment.allocate(allocation(reader)),
            _ => reader.skip(&item),
        }
    }
    for buffer in &buffers {
        let place = buffer.message("defined_at");
        let name = names.get(&place.int("instruction_id")).copied().unwrap_or(place.string("instruction_name"));
        if !name.is_empty() {
            assignment.define(name, (!place.has("shape_index")).then_some(buffer.int("size") as u64));
        }
    }
    (!assignment.allocations.is_empty() && reader.faults().diagnostics.is_empty()).then_some(assignment)
}

fn allocation(reader: &mut dyn MessageReader) -> Allocation {
    let fields = MessageTree::read(reader);
    let [is_parameter, is_constant, may_be_output] =
        ["is_entry_computation_parameter", "is_constant", "maybe_live_out"].map(|name| fields.flag(name));
    let kind = AllocationKind::of(is_parameter, is_constant, may_be_output);
    Allocation { kind, space: fields.int("color") as u32, bytes: fields.int("size").max(0) as u64 }
}
