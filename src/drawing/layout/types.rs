//! What a layout is made from, and what it gives.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// An arrow between two boxes, which are positions in the list of sizes. Arrows may repeat, form cycles or
/// return to their own box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arrow {
    pub from: u32,
    pub to: u32,
    /// Which output of `from`. Arrows from one output may share a trunk.
    pub port: u32,
    /// The arrow is known to close a loop, so it is the one to draw upwards.
    pub loops_back: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spacing {
    pub between_boxes: f64,
    pub between_ranks: f64,
}

/// The x that boxes and arrows had in an earlier drawing. Either list may end early.
#[derive(Default)]
pub struct EarlierPlaces {
    pub boxes: Vec<Option<f64>>,
    pub arrows: Vec<Option<f64>>,
}

/// Everything lies between the origin and `size`, with y growing downwards.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub size: Size,
    /// The centre of each box.
    pub centres: Vec<Point>,
    pub(super) points: Vec<Point>,
    /// Each arrow's range of `points`.
    pub(super) routes: Vec<Range<u32>>,
}

impl Layout {
    /// The polyline of an arrow, from the border of its `from` box to the border of its `to` box.
    pub fn route(&self, arrow: usize) -> &[Point] {
        let Range { start, end } = self.routes[arrow];
        &self.points[start as usize..end as usize]
    }
}
