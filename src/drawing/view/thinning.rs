//! Sets aside the edges that would turn a view into a hairball. A faulty edge always stays.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ItemId, View, ViewEdge};
use crate::graph::InputKind;
use crate::source::CompactSort;
use crate::source::wording::counted;

/// A box with this many neighbours on one side is a hub.
const HUB: usize = 16;
/// Up to this many edges for one neighbour cross a frame, with bundles and control edges counted twice.
const MAX_CROSSING: usize = 4;
/// If more edges than this would cross a frame, only those that carry a single tensor may.
const BUSY_FRAME: usize = 6;

/// A level with more edges than this, beyond one for each box, is dense.
const MAX_EXTRA_EDGES: usize = 10;

/// Two siblings, of which the first feeds the second.
type Pair = (ItemId, ItemId);

pub fn thin(view: &mut View) {
    let pairs: Vec<Pair> = view.edges.iter().map(|edge| view.siblings(edge)).collect();
    let mut drawn: Vec<Pair> = pairs.clone();
    drawn.compact_sort();
    drawn.dedup();

    let mut aside = FxHashSet::default();
    aside.extend(take_hub_spokes(&mut drawn, |pair| pair));
    aside.extend(take_hub_spokes(&mut drawn, |(from, to)| (to, from)));
    aside.extend(shortcuts(view, &drawn));
    for (edge, pair) in view.edges.iter_mut().zip(&pairs) {
        edge.is_aside = edge.fault.is_none() && aside.contains(pair);
    }
    bundle_at_frames(view, &pairs);
}

/// Removes the pairs that join a hub to a box with some other neighbour on that side to hold it in place.
/// `ends` turns a pair into (possible hub, other box).
fn take_hub_spokes(drawn: &mut Vec<Pair>, ends: fn(Pair) -> Pair) -> Vec<Pair> {
    let count = |pairs: &mut dyn Iterator<Item = Pair>| {
        let mut counts: FxHashMap<ItemId, usize> = FxHashMap::default();
        pairs.for_each(|(hub, _)| *counts.entry(hub).or_default() += 1);
        counts
    };
    let all = || drawn.iter().copied().map(ends);
    let degrees = count(&mut all());
    let held: FxHashSet<ItemId> = all().filter(|(hub, _)| degrees[hub] < HUB).map(|(_, other)| other).collect();
    let spokes = count(&mut all().filter(|(_, other)| held.contains(other)));
    let is_spoke = |(hub, other): Pair| held.contains(&other) && spokes[&hub] >= HUB;
    drawn.extract_if(.., |pair| is_spoke(ends(*pair))).collect()
}

/// In each dense level, the pairs of groups that a longer path joins anyway.
fn shortcuts(view: &View, drawn: &[Pair]) -> Vec<Pair> {
    let mut levels: FxHashMap<Option<ItemId>, Vec<Pair>> = FxHashMap::default();
    drawn
        .iter()
        .filter(|(from, to)| from < to)
        .for_each(|&pair| levels.entry(view[pair.0].parent).or_default().push(pair));
    let mut found = Vec::new();
    for pairs in levels.values() {
        // A grouped level's boxes are numbered one after another, in topological order.
        let first = pairs[0].0.index();
        let boxes = pairs.iter().map(|pair| pair.1.index() + 1 - first).max().unwrap_or(0);
        if boxes > u128::BITS as usize || pairs.len() <= boxes + MAX_EXTRA_EDGES {
            continue;
        }
        let mut reached = vec![0_u128; boxes];
        for outgoing in pairs.chunk_by(|a, b| a.0 == b.0).rev() {
            for &(from, to) in outgoing {
                let (source, target) = (from.index() - first, to.index() - first);
                if reached[source] >> target & 1 == 1 && (view[from].is_group() || view[to].is_group()) {
                    found.push((from, to));
                }
                reached[source] |= reached[target] | 1 << target;
            }
        }
    }
    found
}

/// Replaces many edges that cross a frame to or from one neighbour with a single edge that ends at the frame.
fn bundle_at_frames(view: &mut View, pairs: &[Pair]) {
    let crowded = crowded_crossings(view, pairs);
    let mut stand_ins: Vec<ViewEdge> = Vec::new();
    let mut positions = FxHashMap::default();
    for (index, &pair) in pairs.iter().enumerate() {
        let edge = view.edges[index];
        let is_crowded = |frame: &ItemId| crowded.contains(&(*frame, pair));
        let lifted = |end, sibling| view.frames_between(end, sibling).filter(is_crowded).last().unwrap_or(end);
        let (from, to) = (lifted(edge.from, pair.0), lifted(edge.to, pair.1));
        if (from, to) != (edge.from, edge.to) && !edge.is_aside && edge.fault.is_none() {
            view.edges[index].is_aside = true;
            let position = *positions.entry((from, to)).or_insert(stand_ins.len());
            match stand_ins.get_mut(position) {
                Some(stand_in) => stand_in.absorb(&edge),
                None => stand_ins.push(ViewEdge { from, to, port: 0, input: None, ..edge }),
            }
        }
    }
    for mut edge in stand_ins {
        if edge.count > 1 && edge.kind != InputKind::Control {
            edge.label = view.texts.add(&counted(edge.count as usize, "edge"));
        }
        view.edges.push(edge);
    }
}

/// The frames, each with a pair of siblings whose edges are too many to cross it.
fn crowded_crossings(view: &View, pairs: &[Pair]) -> FxHashSet<(ItemId, Pair)> {
    let mut lines = FxHashSet::default();
    let mut weights: FxHashMap<(ItemId, Pair), usize> = FxHashMap::default();
    let mut traffic: FxHashMap<ItemId, usize> = FxHashMap::default();
    for (edge, &pair) in view.edges.iter().zip(pairs).filter(|(edge, _)| !edge.is_aside) {
        for frame in view.frames_between(edge.from, pair.0).chain(view.frames_between(edge.to, pair.1)) {
            // The users of one tensor share a line across the frame.
            if lines.insert((frame, pair, edge.from, edge.port)) {
                *weights.entry((frame, pair)).or_default() += if edge.count == 1 { 1 } else { 2 };
                *traffic.entry(frame).or_default() += 1;
            }
        }
    }
    let limit = |frame| if traffic[&frame] > BUSY_FRAME { 1 } else { MAX_CROSSING };
    weights.into_iter().filter(|&((frame, _), weight)| weight > limit(frame)).map(|(crossing, _)| crossing).collect()
}
