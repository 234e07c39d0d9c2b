//! The order that an earlier drawing of nearly the same graph had, so that an edit does not shuffle distant boxes.

use super::segment_graph::inverse;
use crate::drawing::layout::layers::Layers;
use crate::source::CompactSort;

/// How far a new strand may be from one whose place is known.
const MAX_ROUNDS: usize = 4;

/// The position of each strand. `xs` has the earlier x of each piece that had one. `None` if too much is new.
pub fn positions(layers: &Layers, xs: &[Option<f64>]) -> Option<Vec<u32>> {
    let strand = |piece: u32| layers.strand_of[piece as usize] as usize;
    let mut keys: Vec<Option<f64>> = vec![None; layers.strands];
    (0..).zip(xs).for_each(|(piece, &x)| keys[strand(piece)] = keys[strand(piece)].or(x));
    if 2 * keys.iter().flatten().count() < keys.len() {
        return None;
    }
    // What is new stands among its neighbours.
    for _ in 0..MAX_ROUNDS {
        let mut sums = vec![(0.0, 0.0); layers.strands];
        for (own, other) in layers.links.iter().flat_map(|link| [(link.upper, link.lower), (link.lower, link.upper)]) {
            let (sum, count) = sums[strand(own)];
            keys[strand(other)].inspect(|x| sums[strand(own)] = (sum + x, count + 1.0));
        }
        keys.iter_mut().zip(sums).for_each(|(key, (sum, count))| *key = key.or((count > 0.0).then(|| sum / count)));
    }
    let keys: Vec<f64> = keys.into_iter().collect::<Option<_>>()?;
    let mut strands: Vec<u32> = (0..layers.strands as u32).collect();
    strands.compact_sort_by(|&a, &b| keys[a as usize].total_cmp(&keys[b as usize]));
    Some(inverse(&strands))
}
