//! Decides which links should be upright, and which boxes should be centred between two others.

use crate::drawing::layout::csr::Csr;
use crate::drawing::layout::layers::{LayerLink, Layers};
use crate::source::CompactSort;

/// The stiffness of a link that is a main line at neither end, at one, and at both.
const STIFFNESS: [i32; 3] = [1, 2, 7];
/// Two links that fork symmetrically must together outweigh one main line.
const PARTING_STIFFNESS: i32 = 4;

/// Pulls the strand `lower` towards `offset` to the right of the strand `upper`.
pub struct Spring {
    pub upper: u32,
    pub lower: u32,
    pub offset: i32,
    pub stiffness: i32,
}

/// Main lines are kept upright. Where a fork or a join has an even number of them, the middle two part evenly, by
/// the `distance` between their pieces.
pub fn springs(layers: &Layers, positions: &[u32], distance: impl Fn(u32, u32) -> i32) -> Vec<Spring> {
    let strand = |piece: u32| layers.strand_of[piece as usize];
    let mut links: Vec<_> =
        layers.links.iter().map(|link @ &LayerLink { upper, lower, .. }| (layers.gap(link), upper, lower)).collect();
    links.compact_sort();
    links.dedup();
    let forks: Vec<_> = links.iter().map(|&(_, upper, lower)| (upper, lower)).collect();
    let joins: Vec<_> = links.iter().map(|&(_, upper, lower)| (lower, upper)).collect();

    let (mut main_ends, mut offsets) = (vec![0; links.len()], vec![0; links.len()]);
    let sides =
        [(&joins, longest_runs(layers, joins.iter()), -1), (&forks, longest_runs(layers, forks.iter().rev()), 1)];
    let mut main = Vec::new();
    for (ends, runs, sign) in sides {
        let far = |link: u32| ends[link as usize].1;
        for fan in Csr::of_positions(layers.pieces.len(), ends.iter().map(|&(near, _)| near)).iter() {
            main.clear();
            main.extend(main_lines(layers, fan, &runs, far));
            main.iter().for_each(|&link| main_ends[link as usize] += 1);
            if main.len() >= 2 && main.len() % 2 == 0 {
                main.compact_sort_by_key(|&link| positions[strand(far(link)) as usize]);
                let (left, right) = (main[main.len() / 2 - 1], main[main.len() / 2]);
                if !layers.is_lane(far(left)) && !layers.is_lane(far(right)) {
                    let apart = distance(far(left), far(right));
                    offsets[left as usize] = -sign * (apart / 2);
                    offsets[right as usize] = sign * (apart - apart / 2);
                }
            }
        }
    }
    let springs = forks.iter().zip(offsets).zip(main_ends).map(|((&(upper, lower), offset), main_ends)| {
        let is_trunk = layers.is_lane(upper) && layers.is_lane(lower);
        let stiffness = if offset == 0 { STIFFNESS[if is_trunk { 2 } else { main_ends }] } else { PARTING_STIFFNESS };
        Spring { upper: strand(upper), lower: strand(lower), offset, stiffness }
    });
    springs.filter(|spring| spring.upper != spring.lower).collect()
}

/// The links of a fan with about the longest run of boxes beyond them. A link to a lane must be the very longest.
fn main_lines(layers: &Layers, fan: &[u32], runs: &[u32], far: impl Fn(u32) -> u32) -> impl Iterator<Item = u32> {
    let longest = fan.iter().map(|&link| runs[far(link) as usize]).max().unwrap_or(0);
    fan.iter().copied().filter(move |&link| runs[far(link) as usize] + u32::from(!layers.is_lane(far(link))) >= longest)
}

/// The most boxes on any path that starts at each piece. `steps` go from a piece to the next, the farthest first.
fn longest_runs<'a>(layers: &Layers, steps: impl Iterator<Item = &'a (u32, u32)>) -> Vec<u32> {
    let own = |piece: u32| u32::from(!layers.is_lane(piece));
    let mut runs: Vec<u32> = (0..layers.pieces.len() as u32).map(own).collect();
    for &(near, far) in steps {
        runs[near as usize] = runs[near as usize].max(own(near) + runs[far as usize]);
    }
    runs
}
