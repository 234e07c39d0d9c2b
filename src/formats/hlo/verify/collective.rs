//! Collectives that work within groups of devices.

use super::op_check::{LabelTarget, OpCheck, RuleResult, Violation, ensure, in_range};
use crate::formats::hlo::codes::REPLICA_GROUPS;
use crate::formats::hlo::element::PrimitiveType;
use crate::formats::hlo::group_mode::{GroupMode, group_mode};
use crate::formats::hlo::ops::Op;
use crate::formats::hlo::shape::{Dim, DimArithmetic, Shape};
use crate::formats::hlo::syntax::AttributeValue;
use crate::source::CompactSort;
use crate::source::codes::{INCOMPATIBLE_SHAPES, INVALID_ATTRIBUTE};

const GROUPS: &str = "replica_groups";

pub fn all_reduce(cx: &OpCheck) -> RuleResult {
    group_size(cx)?;
    let mut count = cx.operands.len();
    if cx.attributes.flag("has_dynamic_root") {
        ensure(count > 1, || cx.miscount("its arrays and then their roots"))?;
        count -= 1;
        cx.operand_is(count, &Shape::array(PrimitiveType::S32, [Dim::Known(count as u64)]))?;
    }
    ensure(cx.op != Op::AllReduce || cx.attributes.integer("channel_id").is_none_or(|id| id > 0), || {
        Violation::new(INVALID_ATTRIBUTE, "needs a `channel_id` of at least 1").on("channel_id")
    })?;
    Ok(Shape::one_or_tuple(cx.arrays(0..count)?.iter().map(|array| array.shape())))
}

pub fn all_gather(cx: &OpCheck) -> RuleResult {
    let is_start = cx.op == Op::AllGatherStart;
    let declared = if is_start { cx.declared()?.element(1) } else { cx.declared };
    let shards = shard_count(cx, declared, |operand, result| (result, operand))?;
    let gathered = along_axis(cx, |_, dim| Ok(dim.resized(|size| size * i128::from(shards))))?;
    Ok(if is_start { Shape::tuple([Shape::one_or_tuple(cx.operands.iter().cloned()), gathered]) } else { gathered })
}

pub fn reduce_scatter(cx: &OpCheck) -> RuleResult {
    let shards = shard_count(cx, cx.declared, |operand, result| (operand, result))?;
    along_axis(cx, |operand, dim| {
        check_divides(cx, operand, shards)?;
        Ok(if let Dim::Known(size) = dim { Dim::Known(size / shards as u64) } else { Dim::Unknown })
    })
}

pub fn all_to_all(cx: &OpCheck) -> RuleResult {
    let size = group_size(cx)?;
    if cx.attributes.get("dimensions").is_some() {
        ensure(cx.operands.len() == 1, || cx.miscount("1 operand when it has `dimensions`"))?;
        check_divides(cx, 0, size)?;
        let is_bounded = cx.array(0)?.dims.iter().any(|dim| matches!(dim, Dim::Bounded(_)));
        ensure(!is_bounded, || cx.blame(INCOMPATIBLE_SHAPES, "cannot split an array with a bounded dimension", &[0]))?;
        return Ok(cx.operands[0].clone());
    }
    ensure(cx.operands.len() as i64 == size, || {
        cx.miscount(&format!("an operand for each of the {size} devices in a group")).on(GROUPS)
    })?;
    let is_unbounded = cx.operands[0].as_array().is_some_and(|array| array.dims.contains(&Dim::Unknown));
    ensure(!is_unbounded, || cx.blame(INCOMPATIBLE_SHAPES, "cannot exchange unbounded arrays", &[0]))?;
    check_equal(cx, 0..cx.operands.len())?;
    Ok(Shape::tuple(cx.operands.iter().cloned()))
}

/// The operands are the input, the output, and four arrays of offsets and sizes.
pub fn ragged_all_to_all(cx: &OpCheck) -> RuleResult {
    group_size(cx)?;
    cx.attributes.get("dimensions").map(|_| cx.only_dimension()).transpose()?;
    ensure(matches!(cx.array(2)?.rank(), 1 | 2), || {
        cx.blame(INCOMPATIBLE_SHAPES, "needs offsets of rank 1 or 2", &[2])
    })?;
    check_equal(cx, 2..6)?;
    Ok(cx.array(1)?.shape())
}

fn check_equal(cx: &OpCheck, mut operands: std::ops::Range<usize>) -> RuleResult<()> {
    let first = operands.start;
    match operands.find(|&other| cx.operands[other] != cx.operands[first]) {
        Some(other) => Err(cx.blame(INCOMPATIBLE_SHAPES, "needs these operands to have one shape", &[other, first])),
        None => Ok(()),
    }
}

fn check_divides(cx: &OpCheck, operand: usize, shards: i64) -> RuleResult<()> {
    let (array, axis) = (cx.array(operand)?, cx.axis(operand)?);
    ensure(array.dims[axis].size().is_none_or(|size| size.checked_rem(shards) == Some(0)), || {
        Violation::new(INCOMPATIBLE_SHAPES, format!("cannot split a dimension among {shards} devices"))
            .at(LabelTarget::Operand(operand), format!("dimension {axis} has size {}", array.dims[axis]))
            .on(GROUPS)
    })
}

/// Each operand, with a new size for the dimension that `dimensions` names.
fn along_axis(cx: &OpCheck, resize: impl Fn(usize, Dim) -> RuleResult<Dim>) -> RuleResult {
    let result = |operand| {
        let (array, axis) = (cx.array(operand)?, cx.axis(operand)?);
        Ok(array.with_dim(axis, resize(operand, array.dims[axis])?))
    };
    Ok(Shape::one_or_tuple((0..cx.operands.len()).map(result).collect::<RuleResult<Vec<_>>>()?))
}

/// The number of shards. If the replica groups leave it open, it follows from the declared result; `order`
/// puts the sizes of the first operand and its result in the order whole, shard.
fn shard_count(cx: &OpCheck, declared: Option<&Shape>, order: fn(u64, u64) -> (u64, u64)) -> RuleResult<i64> {
    let (size, axis) = (group_size(cx)?, cx.axis(0)?);
    let result = declared.and_then(|declared| declared.results().first()?.as_array());
    let Some(result) = result.filter(|_| size == 1) else { return Ok(size) };
    in_range("dimensions", axis as i64, result.rank(), LabelTarget::Result)?;
    let sizes = cx.array(0)?.dims[axis].size().zip(result.dims[axis].size());
    let (whole, shard) = sizes.map_or((1, 1), |(operand, result)| order(operand as u64, result as u64));
    Ok(whole.div_ceil(shard.max(1)).max(1) as i64)
}

/// Checks the replica groups, and returns how many devices take part in the first. That is 1 if neither they
/// nor the module's header tell.
fn group_size(cx: &OpCheck) -> RuleResult<i64> {
    let (replicas, partitions) = (cx.context.replicas, cx.context.partitions);
    let has_channel = cx.attributes.get("channel_id").is_some();
    let is_global = cx.attributes.flag("use_global_device_ids");
    ensure(has_channel || !is_global, || cx.missing("channel_id").on("use_global_device_ids"))?;
    // What the ids in the groups count (replicas, partitions or devices), and the devices per id.
    let (members, what, copies) = match group_mode(cx.op, cx.attributes) {
        GroupMode::CrossReplica => (replicas, "replicas", 1),
        GroupMode::CrossPartition => (partitions, "partitions", 1),
        GroupMode::CrossReplicaAndPartition => (replicas, "replicas", partitions),
        GroupMode::FlattenedId => (replicas.saturating_mul(partitions), "devices", 1),
    };
    let (total, size) = match cx.attributes.value(GROUPS) {
        Some(&AttributeValue::Groups(count, size)) => (count.saturating_mul(size), size),
        Some(AttributeValue::Lists(groups)) if !groups.is_empty() => {
            (check_groups(cx, groups)?, groups[0].len() as i64)
        }
        _ if is_global => {
            return Err(
                Violation::new(REPLICA_GROUPS, "needs replica groups to use global ids").on("use_global_device_ids")
            );
        }
        _ => (members, members),
    };
    ensure(members == 1 || total == members, || {
        Violation::new(REPLICA_GROUPS, format!("groups {total} {what}, but the module has {members}")).on(GROUPS)
    })?;
    Ok(size.saturating_mul(copies).max(1))
}

/// The groups must hold each number from 0 once. Returns how many they hold.
fn check_groups(cx: &OpCheck, groups: &[Vec<i64>]) -> RuleResult<i64> {
    let violation = |message: String| Violation::new(REPLICA_GROUPS, message).on(GROUPS);
    let mut ids = groups.concat();
    ids.compact_sort();
    if let Some((&id, wanted)) = ids.iter().zip(0..).find(|&(&id, wanted)| id != wanted) {
        let is_repeated = id >= 0 && id < wanted;
        return Err(violation(if is_repeated {
            format!("puts device {id} in its groups twice")
        } else {
            format!("leaves device {wanted} out of its groups")
        }));
    }
    ensure(groups.iter().all(|group| !group.is_empty()), || violation("has an empty group".into()))?;
    let may_differ = matches!(cx.op, Op::AllReduce | Op::AllReduceStart | Op::CollectiveReduce);
    ensure(may_differ || groups.iter().all(|group| group.len() == groups[0].len()), || {
        violation("needs groups of one size".into())
    })?;
    Ok(ids.len() as i64)
}

#[test]
fn rules() {
    super::testing::assert_rules(
        "(f32[4], f32[2]) all-reduce(f32[4], f32[2]), replica_groups={{0},{1,2}}, to_apply=$add => (f32[4], f32[2])
        f32[4] all-reduce(f32[4]), replica_groups={{0,1},{1,2}}, to_apply=$add => puts device 1 in its groups twice
        f32[4] all-reduce(f32[4]), replica_groups={{0,2}}, to_apply=$add => leaves device 1 out of its groups
        f32[4] all-reduce(f32[4]), use_global_device_ids=true, to_apply=$add => needs the attribute `channel_id`
        f32[6] all-gather(f32[3]), replica_groups=[2,4]<=[8], dimensions={0} => gives f32[12], but is declared as f32[6]
        f32[9] all-gather(f32[3]), replica_groups=mesh['x'=2,'y'=3] {'y'}, dimensions={0} => f32[9]
        f32[15] all-gather(f32[3]), dimensions={0} => f32[15]
        f32[2] reduce-scatter(f32[4]), replica_groups={{0,1}}, dimensions={0}, to_apply=$add => f32[2]
        f32[3] all-to-all(f32[3]), replica_groups={{0,1}}, dimensions={0} => cannot split a dimension among 2 devices
        f32[4] all-to-all(f32[4]), replica_groups={{0,1},{2}}, dimensions={0} => needs groups of one size
        (f32[], f32[]) all-to-all(f32[], f32[]), replica_groups={{0,1}} => (f32[], f32[])
        f32[8] ragged-all-to-all(f32[6], f32[8], s32[2], s32[2], s32[2], s32[4]) => needs these operands to have one shape",
    );
}
