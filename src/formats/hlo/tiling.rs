//! How much room a tiled layout takes: `{1,0:T(8,128)(2,1)E(4)}`.

use super::shape::{Array, Shape};
use super::syntax::Instruction;
use crate::formats::TensorLayout;
use crate::formats::xla::explain::{enclosed, numbers, without_spaces};

/// For each array or token in the instruction's shape. `None` if no layout has more than an order of dimensions.
pub fn layouts(instruction: &Instruction, text: &str) -> Option<Vec<TensorLayout>> {
    instruction.shape_span.text(text).contains(':').then_some(())?;
    // Each array, and each token, has one closing bracket, which its layout follows.
    let layouts = instruction.shape_span.text(text).split(']').skip(1).map(|after| {
        let layout = after.trim_start().strip_prefix('{').and_then(|rest| rest.split_once('}'));
        layout.map_or(String::new(), |(layout, _)| without_spaces(layout))
    });
    let leaves = instruction.shape.as_ref()?.leaves();
    let of_leaf = |((_, leaf), layout): (&(_, &Shape), String)| {
        let space = enclosed(&layout, "S(", ')').and_then(|(space, _)| space.parse().ok()).unwrap_or(0);
        Some(TensorLayout { bytes: leaf.as_array().map_or(Some(0), |array| array_bytes(array, &layout))?, space })
    };
    leaves.iter().zip(layouts).map(of_leaf).collect()
}

/// `layout` has neither braces nor spaces.
fn array_bytes(array: &Array, layout: &str) -> Option<u64> {
    let (order, details) = layout.split_once(':').unwrap_or((layout, ""));
    let mut axes: Vec<usize> = numbers(order).into_iter().rev().map(|axis| axis as usize).collect();
    if axes.len() != array.rank() {
        axes = (0..array.rank()).collect();
    }
    let mut sizes: Vec<u64> = axes.into_iter().map(|axis| array.dims.get(axis)?.at_most()).collect::<Option<_>>()?;
    let mut tiles = details.split_once('T').map_or("", |(_, tiles)| tiles);
    while let Some((tile, rest)) = tiles.strip_prefix('(').and_then(|tiles| tiles.split_once(')')) {
        apply_tile(&mut sizes, &tile.split(',').collect::<Vec<_>>())?;
        tiles = rest;
    }
    let bits = enclosed(details, "E(", ')').map_or(Some(array.element.bits().into()), |(bits, _)| bits.parse().ok())?;
    Some(sizes.into_iter().try_fold(bits, u64::checked_mul)?.div_ceil(8))
}

/// Replaces the last of `sizes`, which change fastest, with the number of tiles along each and then the tile itself.
fn apply_tile(sizes: &mut Vec<u64>, tile: &[&str]) -> Option<()> {
    let missing = tile.len().saturating_sub(sizes.len());
    sizes.splice(..0, std::iter::repeat_n(1, missing));
    let (mut joined, mut inner) = (1_u64, Vec::new());
    for (size, side) in sizes.split_off(sizes.len() - tile.len()).into_iter().zip(tile) {
        joined = joined.checked_mul(size)?;
        // `*` joins a dimension to the next.
        if *side != "*" {
            let side = side.parse().ok().filter(|&side| side > 0)?;
            sizes.push(std::mem::replace(&mut joined, 1).div_ceil(side));
            inner.push(side);
        }
    }
    sizes.extend(inner);
    Some(())
}

#[cfg(test)]
mod tests {
    use crate::formats::{Document, Options};

    #[test]
    fn tiles_round_the_fastest_dimensions_up() {
        for (shape, bytes) in [
            ("s4[3,5]{1,0:E(4)S(1)}", 8),
            ("f32[1024,2]{1,0:T(8,128)}", 1024 * 128 * 4),
            ("f32[1024,2]{0,1:T(2,128)}", 1024 * 2 * 4),
            ("bf16[3,130]{1,0:T(8,128)(2,1)}", 8 * 256 * 2),
            ("f32[]{:T(256)}", 1024),
            ("f32[2,3,5]{2,1,0:T(*,4,2)}", 8 * 6 * 4),
            ("pred[100]{0:T(128)E(32)}", 512),
            ("(f32[1]{0:T(128)}, token[], s32[2])", 520),
        ] {
            let document = Document::from_text(format!("%a = {shape} parameter(0)"), &Options::default());
            assert_eq!(document.padded_bytes(document.model.node_refs().next().unwrap()), Some(bytes), "{shape}");
        }
    }
}
