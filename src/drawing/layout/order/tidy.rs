//! Mirrors orders and swaps interchangeable strands so that operands appear in source order. Neither changes any
//! crossing.

use super::StrandOrder;
use super::segment_graph::{Neighbour, SegmentGraph};
use crate::source::CompactSort;

pub fn tidy(segment_graph: &SegmentGraph, orders: &mut [StrandOrder]) {
    let likeness = |&id: &u32| (segment_graph.strands[id as usize], &segment_graph.above[id], &segment_graph.below[id]);
    let mut strands: Vec<u32> = (0..segment_graph.strands.len() as u32).collect();
    strands.compact_sort_by_key(likeness);
    let twins: Vec<_> = strands.chunk_by(|a, b| likeness(a) == likeness(b)).filter(|alike| alike.len() > 1).collect();

    for StrandOrder { positions, inversions, .. } in orders {
        let last = positions.len() as u32 - 1;
        let mut mirrored: Vec<u32> = positions.iter().map(|position| last - position).collect();
        let [as_found, if_mirrored] = [&mut *positions, &mut mirrored].map(|positions| {
            twins.iter().for_each(|alike| sort_positions(positions, alike));
            count_inversions(segment_graph, positions)
        });
        *inversions = as_found.min(if_mirrored);
        if if_mirrored < as_found {
            *positions = mirrored;
        }
    }
}

fn sort_positions(positions: &mut [u32], strands: &[u32]) {
    let mut taken: Vec<u32> = strands.iter().map(|&strand| positions[strand as usize]).collect();
    taken.compact_sort();
    strands.iter().zip(taken).for_each(|(&strand, position)| positions[strand as usize] = position);
}

fn count_inversions(segment_graph: &SegmentGraph, positions: &[u32]) -> usize {
    let position = |neighbour: Neighbour| positions[neighbour.strand as usize];
    let pairs =
        segment_graph.above.iter().chain(segment_graph.below.iter()).flat_map(|neighbours| neighbours.windows(2));
    pairs.filter(|pair| position(pair[0]) > position(pair[1])).count()
}
