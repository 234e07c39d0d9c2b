//! Gives each strand an x coordinate that keeps its order and makes links short and upright.

mod springs;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::csr::Csr;
use super::effort::Effort;
use super::layers::Layers;
use super::order::StrandOrder;
use super::solver::{self, Constraint};
use super::{Size, Spacing};
use crate::source::CompactSort;
use springs::Spring;

/// How far sideways a link must run to be as bad as a crossing, and as two operands out of order.
const CROSSING_COST: f64 = 400.0;
const INVERSION_COST: f64 = 60.0;
/// At full effort, orders are tried until they have this many strands between them.
const STRANDS_TRIED: usize = 600;

/// Places the first few `orders` and takes the best, since orders that cross alike can differ much in link length.
///
/// Returns the x of each piece's centre. `loop_room` is the extra width that each box needs on its right.
pub fn place(
    layers: &Layers,
    orders: &[StrandOrder],
    sizes: &[Size],
    loop_room: &[f64],
    spacing: Spacing,
    effort: Effort,
) -> Vec<f64> {
    if layers.strands == 1 {
        return vec![0.0; layers.pieces.len()];
    }
    // A lane keeps half the distance that a box does.
    let reach = |piece: u32| match sizes.get(piece as usize) {
        Some(size) => (size.width + spacing.between_boxes) / 2.0,
        None => spacing.between_boxes / 4.0,
    };
    let separation = |left: u32, right: u32| {
        let room = loop_room.get(left as usize).copied().unwrap_or(0.0);
        (reach(left) + room + reach(right)).ceil() as i32
    };
    let rounds = effort.rounds(6, 100);
    let tries = orders.iter().take(effort.rounds(1, STRANDS_TRIED / layers.strands)).map(|order| {
        let walls = keep_apart(layers, &order.positions, separation);
        let mut placing = Placing { layers, order, xs: squeeze(layers.strands, &walls), walls };
        placing.relax(springs::springs(layers, &order.positions, separation), rounds);
        placing
    });
    let Some(mut best) = tries.min_by_key(|placing| placing.cost() as u64) else { return Vec::new() };

    (0..effort.rounds(0, 2)).for_each(|_| best.centre_forks(separation, rounds));
    (0..layers.pieces.len() as u32).map(|piece| best.x(piece) as f64).collect()
}

struct Placing<'a> {
    layers: &'a Layers,
    order: &'a StrandOrder,
    walls: Vec<Constraint>,
    /// The x of each strand.
    xs: Vec<i64>,
}

impl Placing<'_> {
    fn x(&self, piece: u32) -> i64 {
        self.xs[self.layers.strand_of[piece as usize] as usize]
    }

    /// Only after placing is it known how far apart the two sides of a fork are, and so where its middle is. The
    /// springs that pull it there are too weak to do more than settle ties.
    fn centre_forks(&mut self, separation: impl Fn(u32, u32) -> i32, rounds: usize) {
        let distance = |left, right| i32::try_from(self.x(right) - self.x(left)).unwrap_or(i32::MAX);
        let centring = springs::springs(self.layers, &self.order.positions, distance);
        let centring =
            centring.into_iter().filter(|spring| spring.offset != 0).map(|spring| Spring { stiffness: 1, ..spring });
        let mut springs = springs::springs(self.layers, &self.order.positions, separation);
        springs.iter_mut().for_each(|spring| spring.stiffness *= 16);
        springs.extend(centring);
        self.relax(springs, rounds);
    }

    fn relax(&mut self, springs: Vec<Spring>, rounds: usize) {
        let mut constraints = Vec::with_capacity(2 * springs.len() + self.walls.len());
        self.xs.reserve_exact(springs.len());
        for Spring { upper, lower, offset, stiffness: weight } in springs {
            // Minimises the distance between two values by pulling a third, which must stay below both, towards each.
            let low = self.xs.len() as u32;
            self.xs.push(self.xs[upper as usize].min(self.xs[lower as usize] - i64::from(offset)));
            constraints.push(Constraint { low, high: upper, gap: 0, weight });
            constraints.push(Constraint { low, high: lower, gap: offset, weight });
        }
        constraints.extend(&self.walls);
        solver::tighten(&mut self.xs, constraints, rounds);
        self.xs.truncate(self.layers.strands);
    }

    fn cost(&self) -> f64 {
        let lengths = self.layers.links.iter().map(|link| self.x(link.upper).abs_diff(self.x(link.lower)) as f64);
        lengths.sum::<f64>()
            + CROSSING_COST * self.order.crossings as f64
            + INVERSION_COST * self.order.inversions as f64
    }
}

/// A constraint between each pair of strands that are ever side by side.
fn keep_apart(layers: &Layers, positions: &[u32], separation: impl Fn(u32, u32) -> i32) -> Vec<Constraint> {
    let starting = Csr::of_positions(layers.ranks, layers.pieces.iter().map(|piece| piece.top));
    let ending = Csr::of_positions(layers.ranks, layers.pieces.iter().map(|piece| piece.bottom));
    let strand = |piece: u32| layers.strand_of[piece as usize];
    let position = |piece: u32| positions[strand(piece) as usize];
    let (mut row, mut constraints) = (BTreeMap::new(), Vec::new());
    for rank in 0..layers.ranks as u32 {
        for &piece in &starting[rank] {
            row.insert(position(piece), piece);
        }
        for &piece in &starting[rank] {
            let left = row.range(..position(piece)).next_back().map(|(_, &left)| (left, piece));
            let right = row.range(position(piece) + 1..).next().map(|(_, &right)| (piece, right));
            let right = right.filter(|&(_, right)| layers.pieces[right as usize].top < rank);
            constraints.extend(left.into_iter().chain(right).map(|(left, right)| Constraint {
                low: strand(left),
                high: strand(right),
                gap: separation(left, right),
                weight: 0,
            }));
        }
        for &piece in &ending[rank] {
            row.remove(&position(piece));
        }
    }
    constraints.compact_sort_by_key(|wall| (positions[wall.low as usize], wall.high, Reverse(wall.gap)));
    constraints.dedup_by_key(|wall| (wall.low, wall.high));
    constraints.shrink_to_fit();
    constraints
}

/// A first x for each strand: the mean of its leftmost and its rightmost position. `walls` are sorted from the left.
fn squeeze(strands: usize, walls: &[Constraint]) -> Vec<i64> {
    let (mut leftmost, mut rightmost) = (vec![0; strands], vec![0; strands]);
    for &Constraint { low, high, gap, .. } in walls {
        leftmost[high as usize] = i64::max(leftmost[high as usize], leftmost[low as usize] + i64::from(gap));
    }
    for &Constraint { low, high, gap, .. } in walls.iter().rev() {
        rightmost[low as usize] = i64::min(rightmost[low as usize], rightmost[high as usize] - i64::from(gap));
    }
    leftmost.iter().zip(rightmost).map(|(left, right)| (left + right).div_euclid(2)).collect()
}
