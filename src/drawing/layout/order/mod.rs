//! Puts the strands in one left-to-right order that has few crossings.
//!
//! One order serves every rank, so strands never cross each other. Only the links between them cross anything.

mod crossings;
mod earlier;
mod segment_graph;
mod sequence;
mod sift;
mod sweep;
#[cfg(test)]
mod tests;
mod tidy;

pub use segment_graph::StrandOrder;

use super::csr::Csr;
use super::effort::Effort;
use super::layers::Layers;
use crate::source::CompactSort;
use segment_graph::{SegmentGraph, inverse};
use sift::Sifter;
use sweep::{Heading, Median};

/// At full effort: the steps of sifting for each strand, and the strands that all runs of sweeps may visit.
const SIFTING_PER_STRAND: usize = 7000;
const STRANDS_SWEPT: usize = 800;
const SWEEPS_PER_RUN: usize = 4;
/// So many more crossings are worth it, to keep boxes where they were.
const SPARE_CROSSINGS: u64 = 2;
/// Multiplying by this shuffles keys, the same way on every platform.
const GOLDEN_RATIO: u32 = 0x9E37_79B9;

/// One or more different orders, the one with the fewest crossings first.
pub fn candidates(layers: &Layers, effort: Effort) -> Vec<StrandOrder> {
    if layers.strands == 1 {
        return vec![StrandOrder { positions: vec![0], crossings: 0, inversions: 0 }];
    }
    let segment_graph = SegmentGraph::new(layers);
    let runs = effort.rounds(1, (STRANDS_SWEPT / layers.strands).clamp(3, 8));
    let mut orders = sweep_to_and_fro(&segment_graph, &written_order(layers), runs);
    orders.compact_sort_by_key(|order| order.crossings);
    orders.truncate(effort.rounds(1, orders.len()));

    let budget = effort.rounds(0, SIFTING_PER_STRAND) as u64 * layers.strands as u64;
    if let Some(mut sifter) = Sifter::new(&segment_graph, budget).filter(|_| orders[0].crossings > 0) {
        orders.iter_mut().for_each(|order| order.crossings -= sifter.sift(&mut order.positions));
    }
    tidy::tidy(&segment_graph, &mut orders);
    orders.compact_sort_by_key(|order| (order.crossings, order.inversions));
    orders
}

/// Leaves only the earlier order, unless it now crosses clearly more than the best does. `xs` are by piece.
pub fn prefer_earlier(orders: &mut Vec<StrandOrder>, layers: &Layers, xs: &[Option<f64>]) {
    let Some(positions) = earlier::positions(layers, xs).filter(|_| layers.strands > 1) else { return };
    let crossings = crossings::count(&SegmentGraph::new(layers), &positions);
    if crossings <= orders[0].crossings + orders[0].crossings / 4 + SPARE_CROSSINGS {
        *orders = vec![StrandOrder { positions, crossings, inversions: 0 }];
    }
}

/// A sort key for each strand: boxes in source order, and each lane among the other users of its producer.
fn written_order(layers: &Layers) -> Vec<u32> {
    let strand = |piece: u32| layers.strand_of[piece as usize];
    let (into_boxes, into_lanes) = layers.links.split_at(layers.links.len() - layers.lanes());
    let users = Csr::new(layers.pieces.len(), into_boxes.iter().map(|link| (link.upper, strand(link.lower))));
    let mut keys: Vec<u32> = (0..layers.strands as u32).map(|strand| 2 * strand).collect();
    for link in into_lanes {
        let (lane, siblings) = (strand(link.lower), &users[link.upper]);
        if lane != strand(link.upper) {
            let beside = siblings.get(siblings.len().saturating_sub(1) / 2).copied().unwrap_or(strand(link.upper));
            keys[lane as usize] = 2 * beside + 1;
        }
    }
    keys
}

/// The different orders that sweeps pass through. A run of sweeps soon repeats itself, so there are several short
/// runs: two from the written order, and then others from shuffled ones while crossings remain.
fn sweep_to_and_fro(segment_graph: &SegmentGraph, written: &[u32], runs: usize) -> Vec<StrandOrder> {
    let mut orders: Vec<StrandOrder> = Vec::new();
    for run in 0..runs {
        let mut keys = written.to_vec();
        if run >= 2 {
            if orders.iter().any(|order| order.crossings == 0) {
                break;
            }
            keys.iter_mut()
                .for_each(|key| *key = (*key + run as u32).wrapping_mul(GOLDEN_RATIO).rotate_left(run as u32));
        }
        for round in 0..SWEEPS_PER_RUN {
            let heading = [Heading::Down, Heading::Up][(run + round) % 2];
            keys = inverse(&sweep::sweep(segment_graph, &keys, heading, median(run, round)));
            if orders.iter().all(|order| order.positions != keys) {
                let crossings = crossings::count(segment_graph, &keys);
                orders.push(StrandOrder { positions: keys.clone(), crossings, inversions: 0 });
            }
        }
    }
    orders
}

/// The first run, which is all that a large drawing gets, uses the rule that is best on average. The others take turns.
fn median(run: usize, round: usize) -> Median {
    match run {
        0 => Median::Shorter,
        _ => [Median::Left, Median::Right, Median::Shorter][(2 * run + 1 + round / 2) % 3],
    }
}
