//! Which ops talk to other devices, and what the module says of its devices and its donations.

use super::explain;
use super::outline::{Member, MlirModule};
use crate::formats::{Collective, Devices, Overlap, Program};
use crate::graph::{GraphId, NodeId, NodeRef};

pub fn program(module: &MlirModule, text: &str) -> Program {
    let header = module.header(text);
    let count = |key| header.and_then(|header| u64::try_from(header.integer(key)?).ok()).unwrap_or(1).max(1);
    let devices = match (count("mhlo.num_partitions"), count("mhlo.num_replicas")) {
        (1, 1) => Devices::One,
        (1, replicas) => Devices::OneOf(replicas),
        (partitions, _) => Devices::All(partitions),
    };
    let donation = |operand: usize| {
        let argument = NodeRef { graph: GraphId::MAIN, node: NodeId(operand as u32) };
        let result = module.dictionary(text, argument)?.integer("tf.aliasing_output")?.try_into().ok()?;
        Some(Overlap { output: vec![result], operand, part: Vec::new() })
    };
    let arguments = module.graphs.first().map_or(0, |_| module.region(GraphId::MAIN).argument_count);
    let name = header.and_then(|header| header.word("sym_name")).unwrap_or_default().into();
    Program { name, devices, will_be_fused: true, donations: (0..arguments).filter_map(donation).collect() }
}

pub fn collective(module: &MlirModule, text: &str, node: NodeRef) -> Option<Collective> {
    const FAMILIES: [&str; 7] = [
        "all_reduce",
        "all_gather",
        "reduce_scatter",
        "all_to_all",
        "collective_broadcast",
        "collective_permute",
        "cross-replica-sum",
    ];
    let Member::Op(op) = module.member(node) else { return None };
    let op = Some(module.file.op(op)).filter(|op| FAMILIES.contains(&op.family()))?;
    let attributes = module.file.attributes_of(text, op);
    let groups =
        ["replica_groups", "source_target_pairs"].into_iter().find_map(|key| explain::device_lists(attributes, key));
    Some(Collective { result: None, groups: groups.unwrap_or_default() })
}
