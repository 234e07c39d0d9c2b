//! What an op's dense attributes mean, in the words that serve HLO too.

use super::attributes::{DOT_KEYS, Dictionary};
use super::outline::{Member, MlirModule};
use super::syntax::{MlirAttribute, Operation};
use crate::formats::xla::convolution::ConvolutionAttributes;
use crate::formats::xla::explain::{self, GroupMode, groups, indexing, placement};
use crate::formats::xla::gather::{GATHER, SCATTER};
use crate::formats::xla::{DimArithmetic, mesh};
use crate::graph::arithmetic::{Contraction, Explanation, Factor, Product};
use crate::graph::{Dim, Typed};

pub fn contraction(module: &MlirModule, text: &str, node: Typed) -> Option<Contraction> {
    let op = module.op(node.at)?;
    let attributes = module.file.attributes_of(text, op);
    let (left, right, output) = (node.input(0)?, node.input(1)?, node.output()?);
    let product =
        |[left, right]: [Factor; 2]| Some(Contraction::Product(Product { left, right, output: output.into() }));
    let general = |numbers: Dictionary| {
        product([(0, left), (1, right)].map(|(side, dims)| {
            let [batch, summed] = DOT_KEYS[side].map(|key| numbers.integers(key).positions());
            Factor { dims: dims.into(), batch, summed }
        }))
    };
    match op.family() {
        "dot_general" => general(attributes.nested("dot_dimension_numbers")),
        "chlo.ragged_dot" => {
            let numbers = attributes.nested("ragged_dot_dimension_numbers");
            Some(general(numbers)?.ragged(&numbers.integers("lhs_ragged_dimensions").positions()))
        }
        "dot" => product([(left, left.len().checked_sub(1)?), (right, 0)].map(|(dims, axis)| Factor {
            dims: dims.into(),
            batch: Vec::new(),
            summed: vec![axis],
        })),
        "convolution" => {
            let labels = attributes.labels();
            let sizes: Option<Vec<i64>> = labels[1][2..].iter().map(|&axis| right.get(axis)?.size()).collect();
            let window = attributes.window(sizes?, &attributes.padding());
            let [feature_groups, batch_groups] =
                ["feature_group_count", "batch_group_count"].map(|key| attributes.integer(key).unwrap_or(1));
            ConvolutionAttributes { labels: &labels, window: &window, feature_groups, batch_groups }
                .contraction(left, output)
        }
        _ => None,
    }
}

/// Attributes that make no sense in a faulty op are left out.
pub fn explain(module: &MlirModule, text: &str, node: Typed) -> Vec<Explanation> {
    let Some(attributes) = module.dictionary(text, node.at) else { return Vec::new() };
    let window = |output| {
        let sizes = attributes.integers("window_dimensions").values.iter().copied();
        explain::window(&attributes.window(sizes, &attributes.padding()), node.input(0), output)
    };
    let own = match module.op(node.at) {
        Some(op) => match op.family() {
            "gather" => (
                "Gather",
                indexing::gather(
                    &attributes.nested("dimension_numbers").indexing(&GATHER),
                    attributes.integers("slice_sizes").values,
                    node,
                ),
            ),
            "scatter" => {
                let numbers = attributes.nested("scatter_dimension_numbers").indexing(&SCATTER);
                ("Scatter", indexing::scatter(&numbers, op.operands.range().len() / 2, "its region", node))
            }
            "reduce_window" => ("Window", window(node.output())),
            "select_and_scatter" => ("Window", window(node.input(1))),
            _ => ("Replica groups", replica_groups(module, op, attributes)),
        },
        None => ("", None),
    };
    let dims = if let Member::Result { .. } = module.member(node.at) { node.input(0) } else { node.output() };
    explain::titled([own, ("Sharding", dims.and_then(|dims| sharding(module, attributes, dims)))])
}

/// The rows of a table of devices.
pub fn device_lists(attributes: Dictionary, key: &str) -> Option<Vec<Vec<u64>>> {
    let (&[_, Dim::Known(size)], ids) = attributes.table(attributes.value(key)?)? else { return None };
    let group = |ids: &[i64]| ids.iter().filter_map(|&id| id.try_into().ok()).collect();
    Some(ids.chunks(size.max(1) as usize).map(group).collect())
}

fn replica_groups(module: &MlirModule, op: &Operation, attributes: Dictionary) -> Option<Vec<String>> {
    let listed = device_lists(attributes, "replica_groups")?;
    let mode = match op.family() {
        _ if attributes.nested("channel_handle").integer("handle").unwrap_or(0) <= 0 => GroupMode::CrossReplica,
        "all_to_all" | "collective_broadcast" => GroupMode::CrossPartition,
        _ if attributes.flag("use_global_device_ids") => GroupMode::FlattenedId,
        _ => GroupMode::CrossReplicaAndPartition,
    };
    let count =
        |key| module.header(attributes.text).and_then(|header| header.integer(key)?.try_into().ok()).unwrap_or(1);
    Some(groups::sentences(&listed, mode, count("mhlo.num_replicas"), count("mhlo.num_partitions")))
}

/// Of the first result. Shardy's notation is put into HLO's, which has the same meshes.
fn sharding(module: &MlirModule, attributes: Dictionary, dims: &[Dim]) -> Option<Vec<String>> {
    if let Some(written) = attributes.word("mhlo.sharding") {
        return placement::leaf(written, dims, false).filter(|_| !written.starts_with("{{"));
    }
    let sharding = shardy_sharding(attributes)?;
    let mesh = match sharding.word("mesh") {
        Some(name) => {
            module.file.meshes(attributes.text).find(|mesh| mesh.word("sym_name") == Some(name))?.nested("mesh")
        }
        None => sharding.nested("mesh"),
    };
    let written =
        |axes: Dictionary| Vec::from_iter(axes.entries.iter().map(|axis| axis.span.text(axes.text))).join(",");
    let ids = mesh.integers("device_ids").values;
    if let ([], [device]) = (mesh.nested("axes").entries, ids) {
        return placement::leaf(&format!("device={device}"), dims, false);
    }
    let ids =
        if ids.is_empty() { String::new() } else { format!(",device_ids=({})", crate::formats::xla::joined(ids)) };
    let dimensions: Vec<_> =
        sharding.nested("dimensions").items().map(|axes| format!("{{{}}}", written(axes))).collect();
    let unreduced = if sharding.get("unreduced").is_some() { "unreduced" } else { "" };
    let mut sentences = placement::leaf(
        &format!("mesh[{}]{ids},[{}]{unreduced}", written(mesh.nested("axes")), dimensions.join(",")),
        dims,
        false,
    )?;
    let is_open = sharding.get("dimensions")?.span.text(attributes.text).contains('?');
    sentences.extend(is_open.then(|| "The compiler may cut a dimension that has a `?` further.".into()));
    Some(sentences)
}

/// The first result's sharding as JAX writes one.
pub fn partition_spec(attributes: Dictionary) -> Option<String> {
    let names = |axes: Dictionary| -> Vec<String> {
        axes.entries.iter().map(|axis| axis.span.text(axes.text).replace('"', "")).filter(|name| name != "?").collect()
    };
    let dimensions: Vec<_> = shardy_sharding(attributes)?.nested("dimensions").items().map(names).collect();
    Some(mesh::partition_spec(dimensions.iter().map(|axes| axes.iter().map(String::as_str).collect())))
}

fn shardy_sharding(attributes: Dictionary) -> Option<Dictionary> {
    let keys = ["sdy.sharding", "sharding", "out_sharding", "out_shardings"];
    match keys.into_iter().find_map(|key| attributes.value(key))? {
        value @ MlirAttribute::Record("sharding_per_value", _) => attributes.inside(value).items().next(),
        value => Some(attributes.inside(value)),
    }
}
