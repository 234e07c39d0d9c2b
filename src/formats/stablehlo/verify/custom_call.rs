//! Custom calls: their configuration, layouts, aliases and buffers.

use rustc_hash::FxHashSet;

use super::op_view::{OpView, Verdict, invalid};
use crate::formats::stablehlo::syntax::MlirAttribute;
use crate::formats::stablehlo::types::{MlirType, MlirTypeId, Shell};
use crate::formats::xla::codes::{INVALID_ALIAS, INVALID_BUFFER, INVALID_LAYOUT};
use crate::formats::xla::{ShapeRule, Violation, ensure};
use crate::source::CompactSort;
use crate::source::wording::counted;

const ALIASES: &str = "output_operand_aliases";
const LAYOUTS: [&str; 2] = ["operand_layouts", "result_layouts"];
/// The `api_version` whose configuration is a dictionary.
const TYPED_FFI: i64 = 4;

pub fn check(view: &OpView) -> Verdict {
    let version = view.attributes.integer("api_version").unwrap_or(1);
    ensure((0..=TYPED_FFI).contains(&version), || invalid("api_version", format!("has no API version {version}")))?;
    let (is_right, wanted) = match view.attributes.value("backend_config") {
        None => (true, ""),
        Some(config) if version == TYPED_FFI => (matches!(config, MlirAttribute::Dictionary(_)), "a dictionary"),
        Some(config) => (matches!(config, MlirAttribute::String(_)), "a string"),
    };
    ensure(is_right, || {
        invalid("backend_config", format!("needs `backend_config` to be {wanted} in API version {version}"))
    })?;
    let operands: Vec<_> = view.operands.iter().map(|operand| operand.ty.id).collect();
    let results: Vec<_> = view.results.iter().map(|result| result.ty.id).collect();
    check_layouts(view, &operands, &results)?;
    let aliased_buffers = check_aliases(view, &operands, &results)?;
    check_buffers(view, &operands, &results, aliased_buffers)
}

fn check_layouts(view: &OpView, operands: &[MlirTypeId], results: &[MlirTypeId]) -> Verdict {
    let fault = |key, message: String| Violation::new(INVALID_LAYOUT, message).on(key);
    match LAYOUTS.map(|key| view.attributes.get(key).is_some()) {
        [false, false] => return Ok(()),
        [true, true] => {}
        _ => {
            return Err(
                fault(LAYOUTS[0], "needs layouts for both operands and results, or neither".into()).on(LAYOUTS[1])
            );
        }
    }
    let results = match results {
        &[only] if let MlirType::Tuple(elements) = &view.types[only] => elements,
        _ => results,
    };
    for (key, types) in LAYOUTS.into_iter().zip([operands, results]) {
        let layouts = view.attributes.nested(key);
        ensure(layouts.entries.len() == types.len(), || {
            fault(key, format!("needs {} in `{key}`, not {}", counted(types.len(), "layout"), layouts.entries.len()))
        })?;
        for (layout, &ty) in layouts.entries.iter().zip(types) {
            ensure(!matches!(view.types[ty], MlirType::Tuple(_)), || {
                fault(key, "cannot give a layout to a tuple".into())
            })?;
            let is_unranked = view.types.shaped(ty).is_some_and(|shaped| shaped.dims.is_none());
            let Some((_, mut axes)) = layouts.table(layout.value).filter(|_| !is_unranked) else { continue };
            axes.compact_sort();
            ensure(axes.into_iter().eq(0..view.types.sizes(ty).len() as i64), || {
                fault(key, format!("has a layout that is no order of the dimensions of {}", view.spelling(ty)))
            })?;
        }
    }
    Ok(())
}

/// Returns how many buffers among the results are aliased.
fn check_aliases(view: &OpView, operands: &[MlirTypeId], results: &[MlirTypeId]) -> ShapeRule<usize> {
    let fault = |message: String| Violation::new(INVALID_ALIAS, message).on(ALIASES);
    let element = |types: &[MlirTypeId], index: i64| types.get(usize::try_from(index).ok()?).copied();
    let follow = |start: Option<MlirTypeId>, path: &[i64]| {
        path.iter().try_fold(start?, |ty, &index| {
            if let MlirType::Tuple(parts) = &view.types[ty] { element(parts, index) } else { None }
        })
    };
    let (mut read, mut written) = (FxHashSet::default(), FxHashSet::default());
    for alias in view.attributes.nested(ALIASES).items() {
        let [inward, outward] = ["operand_tuple_indices", "output_tuple_indices"].map(|key| alias.integers(key).values);
        let index = alias.integer("operand_index").unwrap_or(0);
        let from = follow(element(operands, index), inward)
            .ok_or_else(|| fault("aliases an operand that does not exist".into()))?;
        let to = match (results, outward) {
            (&[only], _) => follow(Some(only), outward),
            (_, [first, rest @ ..]) => follow(element(results, *first), rest),
            _ => None,
        };
        let to = to.ok_or_else(|| fault("aliases a result that does not exist".into()))?;
        ensure(from == to, || fault(format!("aliases {} with {}", view.spelling(from), view.spelling(to))))?;
        ensure(!is_buffer(view, from) || read.insert((index, inward)) && written.insert(outward), || {
            fault("aliases a buffer twice".into())
        })?;
    }
    Ok(written.len())
}

fn check_buffers(view: &OpView, operands: &[MlirTypeId], results: &[MlirTypeId], aliased: usize) -> Verdict {
    let is_pair = |tensor: MlirTypeId, buffer: MlirTypeId| {
        let contents = |ty| (view.types.dims(ty), view.types.element(ty));
        is_buffer(view, buffer) && !is_buffer(view, tensor) && contents(tensor) == contents(buffer)
    };
    let (holds, message) = match view.attributes.word("call_target_name").unwrap_or_default() {
        "CreateBuffer" => (
            operands.is_empty() && matches!(*results, [only] if is_buffer(view, only)),
            "to `CreateBuffer` takes nothing and gives one buffer",
        ),
        "Pin" => (
            matches!((operands, results), (&[from], &[to]) if is_pair(from, to)),
            "to `Pin` turns one tensor into a buffer like it",
        ),
        "Unpin" => (
            matches!((operands, results), (&[from], &[to]) if is_pair(to, from)),
            "to `Unpin` turns one buffer into a tensor like it",
        ),
        _ => (
            results.iter().map(|&ty| buffer_count(view, ty)).sum::<usize>() == aliased,
            "needs each buffer that it gives to alias an operand",
        ),
    };
    ensure(holds, || Violation::new(INVALID_BUFFER, message))
}

fn is_buffer(view: &OpView, ty: MlirTypeId) -> bool {
    view.types.shaped(ty).is_some_and(|shaped| shaped.shell == Shell::MemRef)
}

fn buffer_count(view: &OpView, ty: MlirTypeId) -> usize {
    match &view.types[ty] {
        MlirType::Tuple(elements) => elements.iter().map(|&element| buffer_count(view, element)).sum(),
        _ => is_buffer(view, ty).into(),
    }
}
