//! Stacks the ranks, and gives each gap the height that its links need to be told apart.

use std::cmp::Ordering;

use super::csr::Csr;
use super::layers::Layers;
use super::ports::Ends;
use super::{Size, Spacing};
use crate::source::CompactSort;

/// The shares of a gap that a link runs upright, on leaving a rank and before reaching the next.
const LEAD_OUT: f64 = 0.15;
const LEAD_IN: f64 = 0.25;
/// A gap grows, up to a limit, until its widest link falls by this much for each unit across.
const MIN_SLOPE: f64 = 0.12;
const MAX_GROWTH: f64 = 2.5;
/// The step down from one shallow link to the next: when they are few, and when they are many.
const TRACK_PITCH: f64 = 5.0;
const CROWDED_TRACK_PITCH: f64 = 1.5;

/// A range of y.
#[derive(Clone, Copy, Default)]
pub struct Band {
    pub top: f64,
    pub bottom: f64,
}

/// Returns the band of each rank, and the band in which each link slants.
pub fn stack(layers: &Layers, sizes: &[Size], ends: &[Ends], spacing: Spacing) -> (Vec<Band>, Vec<Band>) {
    let mut heights = vec![0.0; layers.ranks];
    for (piece, size) in layers.pieces.iter().zip(sizes) {
        heights[piece.top as usize] = size.height.max(heights[piece.top as usize]);
    }
    let gaps = Csr::of_positions(layers.ranks, layers.links.iter().map(|link| layers.gap(link)));
    let (usual, slanting) = (spacing.between_ranks, 1.0 - LEAD_OUT - LEAD_IN);
    let (mut rows, mut slants, mut top) = (Vec::new(), vec![Band::default(); ends.len()], 0.0);
    for (height, links) in heights.into_iter().zip(gaps.iter()) {
        let bottom = top + height;
        rows.push(Band { top, bottom });

        let widest = links.iter().map(|&link| ends[link as usize].width()).fold(0.0, f64::max);
        let gap = (widest * MIN_SLOPE / slanting).min(MAX_GROWTH * usual).max(usual);
        let tracks = tracks(layers, links, ends, gap * slanting / MIN_SLOPE);
        let last_track = tracks.iter().map(|&(_, track)| track).fold(0.0, f64::max);
        let pitch = TRACK_PITCH.min(2.0 * usual / last_track.max(1.0)).max(CROWDED_TRACK_PITCH);
        for (link, track) in tracks {
            let top = bottom + LEAD_OUT * gap + track * pitch;
            slants[link as usize] = Band { top, bottom: top + slanting * gap };
        }
        top = bottom + (gap + last_track * pitch).round();
    }
    (rows, slants)
}

/// Links wider than `shallow` that ran side by side would look like one, so each takes a lower track than the one
/// ahead of it. Tracks never rise towards the back, which means that they add no crossing.
fn tracks(layers: &Layers, links: &[u32], ends: &[Ends], shallow: f64) -> Vec<(u32, f64)> {
    let mut tracks = Vec::new();
    for direction in [1.0, -1.0] {
        let span = |link: u32| [ends[link as usize].upper, ends[link as usize].lower].map(|x| direction * x);
        let first = tracks.len();
        tracks.extend(links.iter().filter(|&&link| span(link)[0] < span(link)[1]).map(|&link| (link, 0.0)));
        tracks[first..].compact_sort_by(|a, b| span(b.0).partial_cmp(&span(a.0)).unwrap_or(Ordering::Equal));

        let (mut track, mut ahead) = (0.0, None);
        for (link, own_track) in &mut tracks[first..] {
            if ends[*link as usize].width() > shallow {
                let crowds = |other: u32| {
                    let (a, b) = (layers.links[*link as usize], layers.links[other as usize]);
                    span(*link)[1] > span(other)[0] && a.upper != b.upper && a.lower != b.lower
                };
                track += f64::from(ahead.replace(*link).is_some_and(crowds));
            }
            *own_track = track;
        }
    }
    tracks
}
