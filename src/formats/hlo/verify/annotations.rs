//! Checks `sharding` and `origin`, which any instruction may have, against its shape.

use super::op_check::{LabelTarget, OpCheck, RuleResult, Violation, ensure};
use crate::formats::hlo::codes::INVALID_SHARDING;
use crate::formats::hlo::shape::Shape;
use crate::formats::hlo::syntax::{AttributeValue, LeafSharding, Placement, Sharding};
use crate::source::CompactSort;
use crate::source::codes::INVALID_ATTRIBUTE;
use crate::source::wording::counted;

pub fn check(cx: &OpCheck, shape: &Shape) -> RuleResult<()> {
    // A token has nothing to split. The sharding of an `outfeed` describes its data, and XLA does not check it.
    if let Some(sharding) = cx.attributes.sharding().filter(|_| *shape != Shape::Token) {
        check_sharding(sharding, shape, cx.context.partitions)?;
    }
    let Some(AttributeValue::Leaves(origins)) = cx.attributes.value("origin") else { return Ok(()) };
    ensure(origins.len() == shape.leaf_count() && shape.leaves().iter().map(|(path, _)| path).eq(origins), || {
        Violation::new(INVALID_ATTRIBUTE, "needs an `origin` with the structure of its shape")
            .on("origin")
            .at(LabelTarget::Result, "")
    })
}

fn check_sharding(sharding: &Sharding, shape: &Shape, partitions: i64) -> RuleResult<()> {
    let (given, wanted) = (sharding.leaves.len(), shape.leaf_count());
    if !sharding.is_tuple {
        // One sharding stands for every array in a tuple.
        let is_tiled = tiled_rank(&sharding.leaves[0].placement).is_some();
        let leaves = if is_tiled { shape.leaves() } else { vec![(Vec::new(), shape)] };
        return leaves.iter().try_for_each(|(_, leaf)| check_leaf(&sharding.leaves[0], leaf, partitions));
    }
    ensure(shape.as_tuple().is_some() && (given == wanted || (given, wanted) == (1, 0)), || {
        let has =
            if shape.as_tuple().is_some() { format!("has {}", counted(wanted, "array")) } else { "is no tuple".into() };
        Violation::new(INVALID_SHARDING, "needs a sharding for each array in its result")
            .at(LabelTarget::Attribute("sharding"), format!("is a tuple of {}", counted(given, "sharding")))
            .at(LabelTarget::Result, has)
    })?;
    sharding
        .leaves
        .iter()
        .zip(shape.leaves())
        .try_for_each(|(sharding, (_, leaf))| check_leaf(sharding, leaf, partitions))
}

/// A module of one partition says nothing about how many devices there are.
fn check_leaf(sharding: &LeafSharding, shape: &Shape, partitions: i64) -> RuleResult<()> {
    let violation =
        |message: String| Violation::new(INVALID_SHARDING, message).at(LabelTarget::Text(sharding.span), "");
    let (listed, count) = match &sharding.placement {
        _ if *shape == Shape::Token => return Ok(()),
        Placement::Whole(_) => return Ok(()),
        Placement::Device(device) => (std::slice::from_ref(device), None),
        Placement::Named { devices, .. } => (&[][..], Some(*devices)),
        Placement::Tiled { devices, listed, .. } => (&listed[..], Some(*devices)),
    };
    if let Some(tiled) = tiled_rank(&sharding.placement) {
        let rank = shape.as_array().map_or(tiled, |array| array.rank());
        ensure(tiled == rank, || {
            let message = format!("has a sharding that tiles {}", counted(tiled, "dimension"));
            violation(message).at(LabelTarget::Result, format!("{shape} has {rank}"))
        })?;
        ensure(count != Some(1), || {
            violation("tiles over a single device".into()).hint("write `replicated` or `maximal`")
        })?;
        if let Some(count) = count.filter(|&count| partitions > 1 && count != partitions) {
            return Err(violation(format!(
                "is sharded over {count} devices, but the module has {partitions} partitions"
            )));
        }
    }
    if let Some(device) = listed.iter().find(|&&device| device < 0 || partitions > 1 && device >= partitions) {
        return Err(violation(format!("is placed on device {device}, which does not exist")));
    }
    let mut sorted = listed.to_vec();
    sorted.compact_sort();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(violation(format!("has a sharding that lists device {} twice", pair[0]))),
        None => Ok(()),
    }
}

fn tiled_rank(placement: &Placement) -> Option<usize> {
    match placement {
        Placement::Tiled { tiles, .. } => Some(tiles.len()),
        Placement::Named { rank, .. } => *rank,
        Placement::Whole(_) | Placement::Device(_) => None,
    }
}

#[test]
fn rules() {
    super::testing::assert_rules(
        r#"copy(f32[8,8]), sharding={devices=[2,1,4]<=[8] last_tile_dim_replicate} => f32[8,8]
        copy(f32[8,8]), sharding={devices=[8]<=[8]} => has a sharding that tiles 1 dimension
        copy(f32[8,8]), sharding={devices=[2,2]<=[16]} => a grid of 4 places is filled with 16 devices
        copy(f32[8]), sharding={devices=[2]1,1} => has a sharding that lists device 1 twice
        copy(f32[8]), sharding={mesh['x'=2,'y'=2], [{'x'}, {'y'}]} => has a sharding that tiles 2 dimensions
        copy(f32[8,8]), sharding={mesh['x'=2], [{'x'}, {'x'}]} => axis `x` is used twice
        copy((f32[], (), s8[])), sharding={{replicated}, {maximal device=1}} => (f32[], (), s8[])
        copy((f32[], s8[])), sharding={{replicated}} => needs a sharding for each array in its result
        token[] outfeed((f32[], s8[]), token[]), outfeed_shape=(f32[], s8[]), sharding={{replicated}, {replicated}} => token[]
        copy((f32[], s8[])), origin={({"a"}, {"b" {0}})} => (f32[], s8[])
        copy(f32[]), origin={({"a"})} => needs an `origin` with the structure of its shape"#,
    );
}
