//! Which instructions share memory or talk to other devices, and what the module says of its devices.

use super::group_mode::{GroupMode, group_mode};
use super::ops::Op;
use super::syntax::{Alias, HloModule, Instruction};
use crate::formats::xla::explain::{groups, without_spaces};
use crate::formats::{Collective, Devices, Overlap, Program};

pub fn program(module: &HloModule, text: &str) -> Program {
    let count = |key| module.attributes.integer(key).and_then(|count| u64::try_from(count).ok()).unwrap_or(1).max(1);
    let (partitions, is_scheduled) = (count("num_partitions"), module.attributes.flag("is_scheduled"));
    let devices = match partitions.saturating_mul(count("replica_count")) {
        1 => Devices::One,
        all if partitions == 1 || is_scheduled || is_partitioned(module, text) => Devices::OneOf(all),
        _ => Devices::All(partitions),
    };
    let is_fused = is_scheduled || module.instructions().any(|instruction| instruction.op == Some(Op::Fusion));
    let donations = module.attributes.aliases("input_output_alias").iter().map(overlap).collect();
    Program { name: module.name.text(text).into(), devices, will_be_fused: !is_fused, donations }
}

/// XLA renames the entry when it gives each instruction the shape of one device's part.
pub fn is_partitioned(module: &HloModule, text: &str) -> bool {
    module.computations.get(module.entry).is_some_and(|entry| entry.name.text(text).contains("_spmd"))
}

/// The start of an asynchronous op holds its operands and its result in a tuple, and its end hands out the result. A
/// sort and a scatter work in place.
pub fn overlaps(instruction: &Instruction) -> Vec<Overlap> {
    let of_first =
        |output: &[usize], part: &[usize]| vec![Overlap { output: output.into(), operand: 0, part: part.into() }];
    let operands = 0..instruction.operands().len();
    match instruction.op {
        Some(Op::AllGatherStart | Op::CollectivePermuteStart) if operands.len() == 1 => of_first(&[0], &[]),
        Some(Op::AllGatherStart | Op::CollectivePermuteStart | Op::AsyncStart) => {
            operands.map(|operand| Overlap { output: vec![0, operand], operand, part: Vec::new() }).collect()
        }
        Some(Op::AllGatherDone | Op::CollectivePermuteDone | Op::AsyncDone) => of_first(&[], &[1]),
        Some(Op::AllReduceDone | Op::AsyncUpdate) => of_first(&[], &[]),
        Some(Op::Scatter) if operands.len() == 3 => of_first(&[], &[]),
        Some(Op::Sort) if operands.len() == 1 => of_first(&[], &[]),
        Some(Op::Sort) => {
            operands.map(|operand| Overlap { output: vec![operand], operand, part: Vec::new() }).collect()
        }
        Some(Op::CopyStart) => of_first(&[1], &[]),
        Some(Op::CopyDone) => of_first(&[], &[0]),
        _ => instruction.attributes.aliases("output_to_operand_aliasing").iter().map(overlap).collect(),
    }
}

fn overlap(alias: &Alias) -> Overlap {
    let path = |indices: &[i64]| indices.iter().map(|&index| index as usize).collect();
    Overlap { output: path(&alias.output), operand: alias.operand as usize, part: path(&alias.path) }
}

pub fn collective(module: &HloModule, instruction: &Instruction, text: &str) -> Option<Collective> {
    let op = instruction.wrapped.filter(|_| instruction.op == Some(Op::AsyncStart)).or(instruction.op)?;
    let result = match op {
        Op::AllGatherStart | Op::CollectivePermuteStart => Some(1),
        Op::AllGather
        | Op::AllReduce
        | Op::AllReduceStart
        | Op::ReduceScatter
        | Op::CollectiveReduce
        | Op::AllToAll
        | Op::RaggedAllToAll
        | Op::CollectiveBroadcast
        | Op::CollectivePermute => instruction.wrapped.map(|_| 1),
        _ => return None,
    };
    let attributes = &instruction.attributes;
    let written = attributes.get("replica_groups").or(attributes.get("source_target_pairs"));
    let lists_devices = group_mode(op, attributes) != GroupMode::CrossReplicaAndPartition
        || attributes.get("source_target_pairs").is_some()
        || module.attributes.integer("num_partitions").is_none_or(|partitions| partitions <= 1);
    let groups =
        written.filter(|_| lists_devices).and_then(|it| groups::listed_groups(&without_spaces(it.parts(text).1)));
    Some(Collective { result, groups: groups.unwrap_or_default() })
}
