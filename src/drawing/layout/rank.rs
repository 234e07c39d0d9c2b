//! Gives each box a rank, which is its row, so that edges point down and are short.

use rustc_hash::FxHashSet;

use super::Size;
use super::csr::Csr;
use super::cycles::{self, DownEdge};
use super::effort::Effort;
use super::parts::Pin;
use super::solver::{self, Constraint};
use crate::source::CompactSort;

/// A fan of up to this many edges pulls with the full weight of each, and a larger one no harder in total.
const FULL_FAN: usize = 4;
/// A box's leaves stay in one row up to this many.
const MAX_LEAVES_IN_A_ROW: usize = 16;
/// A box is tall if it is higher than this, which only an open one is.
const TALL: f64 = 160.0;

pub fn rank(sizes: &[Size], pins: &[Option<Pin>], edges: &[DownEdge], effort: Effort) -> Vec<u32> {
    let boxes = pins.len();
    let (uppers, lowers) = (cycles::uppers(boxes, edges), cycles::lowers(boxes, edges));
    let mut ranks = first_ranks(boxes, &uppers, &lowers);

    // All the boxes on one side of the frame share one value.
    let (ceiling, floor) = (boxes as u32, boxes as u32 + 1);
    let value = |id: u32| match pins[id as usize] {
        Some(Pin::Top) => ceiling,
        Some(Pin::Bottom) => floor,
        None => id,
    };
    let constraint = |low, high, weight| Constraint { low, high, gap: 1, weight };
    let weight = |edge: &DownEdge| weight(lowers[edge.upper].len(), uppers[edge.lower].len());
    let mut constraints: Vec<_> =
        edges.iter().map(|edge| constraint(value(edge.upper), value(edge.lower), weight(edge))).collect();
    if pins.iter().any(Option::is_some) {
        ranks.extend([-1, boxes as i64]);
        constraints.push(constraint(ceiling, floor, 0));
        let inside = (0..boxes as u32).filter(|&id| value(id) == id);
        constraints.extend(inside.flat_map(|id| [constraint(ceiling, id, 0), constraint(id, floor, 0)]));
    }
    solver::tighten(&mut ranks, constraints, effort.rounds(8, 64));

    let is_free = |id: u32| pins[id as usize].is_none();
    wrap_leaves(&mut ranks, &lowers, 1, |id| is_free(id) && lowers[id].is_empty() && uppers[id].len() == 1);
    wrap_leaves(&mut ranks, &uppers, -1, |id| is_free(id) && uppers[id].is_empty() && lowers[id].len() == 1);
    ranks.truncate(boxes);
    clear_beside_tall_boxes(&mut ranks, sizes, |id| is_free(id).then(|| uppers[id].is_empty()));
    ranks.extend([i64::MIN, i64::MAX]);
    without_empty_ranks((0..boxes as u32).map(|id| ranks[value(id) as usize]).collect())
}

/// Edges of a big fan count for little, or a final tuple would drag all that it gathers down into one wide row.
/// The last term settles ties: a box that could go anywhere stays with its input.
fn weight(fan_out: usize, fan_in: usize) -> i32 {
    let shared = 256 * FULL_FAN / fan_out.max(FULL_FAN) * FULL_FAN / fan_in.max(FULL_FAN);
    (1 + shared + 8 / fan_in) as i32
}

/// Wraps each long row of leaves on one box into a block, whose further rows lie in `direction`.
fn wrap_leaves(ranks: &mut [i64], neighbours: &Csr, direction: i64, is_leaf: impl Fn(u32) -> bool) {
    for fan in neighbours.iter() {
        let leaves = fan.iter().filter(|&&id| is_leaf(id));
        let count = leaves.clone().count();
        if count > MAX_LEAVES_IN_A_ROW {
            let rows = count / count.isqrt().max(MAX_LEAVES_IN_A_ROW / 2);
            for (nth, &leaf) in leaves.enumerate() {
                let row = (nth / count.div_ceil(rows)) as i64;
                ranks[leaf as usize] += if direction > 0 { row } else { row + 1 - rows as i64 };
            }
        }
    }
}

/// Beside a tall box, a small one would stand in a blank column. It moves to a new rank above or, if it is a source,
/// below, where its users are. `is_source` is `None` for a box that cannot move.
fn clear_beside_tall_boxes(ranks: &mut [i64], sizes: &[Size], is_source: impl Fn(u32) -> Option<bool>) {
    let tall = ranks.iter().zip(sizes).filter(|(_, size)| size.height > TALL);
    let tall: FxHashSet<i64> = tall.map(|(&rank, _)| rank).collect();
    for ((rank, size), id) in ranks.iter_mut().zip(sizes).zip(0..) {
        let is_source = is_source(id).filter(|_| size.height <= TALL && tall.contains(rank));
        *rank = 3 * *rank + is_source.map_or(0, |is_source| if is_source { 1 } else { -1 });
    }
}

/// Sinks go as high as they can, and everything else just above its first user.
fn first_ranks(boxes: usize, uppers: &Csr, lowers: &Csr) -> Vec<i64> {
    let downwards = cycles::post_order(boxes, uppers);
    let mut ranks = vec![0; boxes];
    for &id in &downwards {
        ranks[id as usize] = uppers[id].iter().map(|&upper| ranks[upper as usize] + 1).max().unwrap_or(0);
    }
    for &id in downwards.iter().rev() {
        if let Some(first_user) = lowers[id].iter().map(|&lower| ranks[lower as usize]).min() {
            ranks[id as usize] = first_user - 1;
        }
    }
    ranks
}

fn without_empty_ranks(ranks: Vec<i64>) -> Vec<u32> {
    let mut used = ranks.clone();
    used.compact_sort();
    used.dedup();
    ranks.iter().map(|rank| used.partition_point(|other| other < rank) as u32).collect()
}
