//! Collectives, and their groups of devices.

use rustc_hash::FxHashSet;

use super::op_view::{OpView, Verdict, invalid};
use super::reduction::{Accumulation, check_reducer};
use crate::formats::stablehlo::syntax::MlirAttribute;
use crate::formats::xla::codes::REPLICA_GROUPS;
use crate::formats::xla::{DimArithmetic, Dims, ShapeRule, Shaped, Violation, ensure};
use crate::graph::Dim;
use crate::source::CompactSort;
use crate::source::codes::INCOMPATIBLE_SHAPES;

const GROUPS: &str = "replica_groups";
const PAIRS: &str = "source_target_pairs";
const GLOBAL_IDS: &str = "use_global_device_ids";

pub fn all_reduce(view: &OpView) -> Verdict {
    check_groups(view, true)?;
    check_channel(view, 1)?;
    view.has_results(view.operands.len())?;
    for index in 0..view.operands.len() {
        if let Some(elements) = check_reducer(view, 0, &[Accumulation::of_scalars(view.element(index))], &[])? {
            view.gives(index, view.shaped(index).dims, elements[0])?;
        }
    }
    Ok(())
}

pub fn all_gather(view: &OpView) -> Verdict {
    check_groups(view, false)?;
    check_channel(view, 0)?;
    view.has_results(view.operands.len())?;
    (0..view.operands.len()).try_for_each(|index| {
        let (part, whole) = (view.shaped(index), view.result(index));
        check_parts(view.axis("all_gather_dim", part)?, part, whole)?;
        view.gives(index, whole.dims, view.element(index))
    })
}

pub fn reduce_scatter(view: &OpView) -> Verdict {
    check_groups(view, false)?;
    check_channel(view, 1)?;
    let elements = check_reducer(view, 0, &[Accumulation::of_scalars(view.element(0))], &[])?;
    let (whole, part) = (view.shaped(0), view.result(0));
    let axis = view.axis("scatter_dimension", whole)?;
    check_parts(axis, part, whole)?;
    ensure(whole.dims[axis] != Dim::Known(0), || {
        Violation::new(INCOMPATIBLE_SHAPES, "has nothing to scatter").sized(whole, axis)
    })?;
    elements.map_or(Ok(()), |elements| view.gives(0, part.dims, elements[0]))
}

/// Demands that some number of parts, joined along `axis`, make the whole.
fn check_parts(axis: usize, part: Shaped, whole: Shaped) -> Verdict {
    let violation = |message: &str| Violation::new(INCOMPATIBLE_SHAPES, message);
    ensure(part.rank() == whole.rank(), || violation("cannot change the rank").typed(part).typed(whole))?;
    let divides = |size| size > 0 && whole.dims[axis].size().is_none_or(|whole| whole % size == 0);
    ensure(part.dims[axis].size().is_none_or(divides), || {
        violation("needs one size to be a multiple of the other").sized(part, axis).sized(whole, axis)
    })?;
    let mut others = (0..part.rank()).filter(|&other| other != axis);
    others.try_for_each(|other| part.same_size(other, whole, other, "changes a dimension that it does not work along"))
}

pub fn all_to_all(view: &OpView) -> Verdict {
    let count = view.integer("split_count");
    if let Some(size) = check_groups(view, false)? {
        ensure(size == count as u64, || {
            groups_fault(format!("splits into {count} parts, but has groups of {size}")).on("split_count")
        })?;
    }
    view.has_results(view.operands.len())?;
    (0..view.operands.len()).try_for_each(|index| {
        let operand = view.shaped(index);
        let (split, joint) = (view.axis("split_dimension", operand)?, view.axis("concat_dimension", operand)?);
        ensure(operand.dims[split].size().is_none_or(|size| size % count == 0), || {
            Violation::new(INCOMPATIBLE_SHAPES, format!("cannot split a dimension among {count} devices"))
                .sized(operand, split)
                .on("split_count")
        })?;
        let mut dims = Dims::from(operand.dims);
        dims[split] = dims[split].resized(|size| size / i128::from(count));
        dims[joint] = dims[joint].resized(|size| size * i128::from(count));
        view.gives(index, &dims, view.element(index))
    })
}

/// Not every device need take part.
pub fn broadcast(view: &OpView) -> Verdict {
    let Some((_, ids)) = matrix(view, GROUPS)? else { return Ok(()) };
    check_distinct(GROUPS, ids.into_iter())
}

pub fn check_pairs(view: &OpView) -> Verdict {
    let Some((columns, ids)) = matrix(view, PAIRS)? else { return Ok(()) };
    ensure(columns == 2, || invalid(PAIRS, format!("needs `{PAIRS}` to have 2 columns")))?;
    (0..2).try_for_each(|end| check_distinct(PAIRS, ids.iter().copied().skip(end).step_by(2)))
}

/// The groups hold each id from 0 up once. Short ones `may_be_padded` with -1. Returns their size, if there are any.
fn check_groups(view: &OpView, may_be_padded: bool) -> ShapeRule<Option<u64>> {
    let Some((size, mut ids)) = matrix(view, GROUPS)? else { return Ok(None) };
    ensure(!ids.is_empty() || !view.attributes.flag(GLOBAL_IDS), || {
        groups_fault("needs groups to use global ids".into()).on(GLOBAL_IDS)
    })?;
    ids.retain(|&id| id != -1 || !may_be_padded);
    check_distinct(GROUPS, ids.iter().copied())?;
    ids.compact_sort();
    match ids.iter().zip(0..).find(|&(&id, wanted)| id != wanted) {
        Some((_, missing)) => Err(groups_fault(format!("has {missing} in none of its groups"))),
        None => Ok((!ids.is_empty()).then_some(size)),
    }
}

fn check_distinct(key: &'static str, mut ids: impl Iterator<Item = i64>) -> Verdict {
    let mut seen = FxHashSet::default();
    let Some(id) = ids.find(|&id| id < 0 || !seen.insert(id)) else { return Ok(()) };
    let message =
        if id < 0 { format!("has the negative id {id} in `{key}`") } else { format!("has {id} twice in `{key}`") };
    Err(Violation::new(REPLICA_GROUPS, message).on(key))
}

/// The number of columns, and the elements. `None` if the attribute is missing, elided, or given by the axes of a mesh.
fn matrix(view: &OpView, key: &'static str) -> ShapeRule<Option<(u64, Vec<i64>)>> {
    let Some(value @ MlirAttribute::Elements(_, ty)) = view.attributes.value(key) else { return Ok(None) };
    let &[_, Dim::Known(columns)] = view.types.sizes(ty.id) else {
        return Err(Violation::new(REPLICA_GROUPS, format!("needs `{key}` to have rank 2")).on(key));
    };
    Ok(view.attributes.table(value).map(|(_, ids)| (columns, ids)))
}

fn check_channel(view: &OpView, least: i64) -> Verdict {
    let handle = view.attributes.nested("channel_handle").integer("handle").unwrap_or(0);
    ensure(handle >= least || !view.attributes.flag(GLOBAL_IDS), || {
        invalid(GLOBAL_IDS, "needs a channel to use global ids").on("channel_handle")
    })
}

fn groups_fault(message: String) -> Violation {
    Violation::new(REPLICA_GROUPS, message).on(GROUPS)
}
