//! Where the boxes and edges of the last scene were, by their identities.

use rustc_hash::FxHashMap;

use super::level::{FrameLevel, PlacedLevel};
use crate::drawing::layout::EarlierPlaces;
use crate::drawing::view::View;

/// A larger drawing is never seen whole, and would take too long to remember.
const MAX_ITEMS: usize = 5000;

#[derive(Default)]
pub struct PlaceMemory {
    /// The x of a box, or of an arrow's longest upright stretch, by the identities of its ends.
    xs: FxHashMap<(u32, Option<u32>), f64>,
}

impl PlaceMemory {
    pub fn new(view: &View, levels: &[FrameLevel], placed: &[PlacedLevel]) -> Self {
        let mut xs = FxHashMap::default();
        for (level, placed) in levels.iter().zip(placed).filter(|_| view.items.len() <= MAX_ITEMS) {
            let identity = |slot: u32| Some(view[*level.items.get(slot as usize)?].identity);
            xs.extend(
                level
                    .items
                    .iter()
                    .enumerate()
                    .map(|(slot, &item)| ((view[item].identity, None), placed.centre(slot).x)),
            );
            for (index, arrow) in level.arrows.iter().enumerate() {
                let route: Vec<_> = placed.route(index).collect();
                let upright = route.windows(2).filter(|pair| pair[0].x == pair[1].x);
                let longest = upright.max_by(|a, b| (a[1].y - a[0].y).abs().total_cmp(&(b[1].y - b[0].y).abs()));
                let key = identity(arrow.from).zip(identity(arrow.to));
                xs.extend(key.zip(longest).map(|((from, to), pair)| ((from, Some(to)), pair[0].x)));
            }
        }
        Self { xs }
    }

    /// By the slots and the arrows of `level`.
    pub fn of(&self, view: &View, level: &FrameLevel) -> EarlierPlaces {
        if self.xs.is_empty() {
            return EarlierPlaces::default();
        }
        let identity = |slot: u32| Some(view[*level.items.get(slot as usize)?].identity);
        let arrow_x = |from, to| self.xs.get(&(identity(from)?, Some(identity(to)?))).copied();
        EarlierPlaces {
            boxes: level.items.iter().map(|&item| self.xs.get(&(view[item].identity, None)).copied()).collect(),
            arrows: level.arrows.iter().map(|arrow| arrow_x(arrow.from, arrow.to)).collect(),
        }
    }
}
