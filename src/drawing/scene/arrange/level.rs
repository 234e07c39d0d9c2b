//! The layout of the boxes directly inside one frame.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::drawing::layout::{self, Arrow, EarlierPlaces, Layout, Point, Size};
use crate::drawing::scene::geometry::point;
use crate::drawing::scene::metrics::SPACING;
use crate::drawing::view::{ItemId, View};

/// The top level and the inside of each open item.
pub struct FrameLevels {
    pub all: Vec<FrameLevel>,
    /// For each open item, the level inside it.
    inside: FxHashMap<ItemId, usize>,
    /// For each item, its position among the boxes of its level.
    pub slots: Vec<u32>,
}

/// The boxes and arrows directly inside one frame, or at the top.
#[derive(Default)]
pub struct FrameLevel {
    pub frame: Option<ItemId>,
    pub items: Vec<ItemId>,
    /// Points where edges cross the frame. Their slots follow those of the items.
    pub gates: Vec<Gate>,
    /// Their ends are slots: positions among the items, and then among the gates.
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Gate {
    Entry,
    Exit,
}

/// All that a level's layout depends on, and so the key under which that layout is cached.
#[derive(PartialEq, Eq, Hash)]
pub struct LayoutInput {
    size_bits: Vec<[u64; 2]>,
    /// The gates, which are the last boxes in `size_bits`.
    gates: Vec<Gate>,
    arrows: Vec<Arrow>,
}

pub struct PlacedLevel {
    /// Where the level's top left corner is in the scene.
    pub origin: Point,
    pub size: Size,
    centres: Vec<Point>,
    layout: Rc<Layout>,
}

impl FrameLevels {
    pub fn new(view: &View) -> Self {
        let mut levels = Self { all: vec![FrameLevel::default()], inside: FxHashMap::default(), slots: Vec::new() };
        for id in view.ids() {
            let level = levels.inside(view[id].parent);
            levels.slots.push(levels.all[level].items.len() as u32);
            levels.all[level].items.push(id);
            if view[id].is_open() {
                levels.inside.insert(id, levels.all.len());
                levels.all.push(FrameLevel { frame: Some(id), ..FrameLevel::default() });
            }
        }
        levels
    }

    pub fn inside(&self, frame: Option<ItemId>) -> usize {
        frame.map_or(0, |frame| self.inside[&frame])
    }
}

impl FrameLevel {
    pub fn has_entries(&self) -> bool {
        self.gates.contains(&Gate::Entry)
    }

    pub fn has_exits(&self) -> bool {
        self.gates.contains(&Gate::Exit)
    }

    /// If `shelve`, boxes with no arrows are packed beside the rest, where they cannot stretch a rank.
    pub fn place(
        &self,
        sizes: &[Size],
        shelve: bool,
        earlier: EarlierPlaces,
        solve: impl FnOnce(LayoutInput, EarlierPlaces) -> Rc<Layout>,
    ) -> PlacedLevel {
        let size_at = |slot: usize| self.items.get(slot).map_or(Size::default(), |item| sizes[item.index()]);
        let mut is_joined = vec![!shelve; self.items.len() + self.gates.len()];
        self.arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]).for_each(|slot| is_joined[slot as usize] = true);
        let (joined, loose): (Vec<usize>, Vec<usize>) = (0..is_joined.len()).partition(|&slot| is_joined[slot]);

        let mut positions = vec![0; is_joined.len()];
        joined.iter().zip(0..).for_each(|(&slot, position)| positions[slot] = position);
        let moved =
            |arrow: &Arrow| Arrow { from: positions[arrow.from as usize], to: positions[arrow.to as usize], ..*arrow };
        let boxes = joined.iter().map_while(|&slot| earlier.boxes.get(slot).copied()).collect();
        let input = LayoutInput {
            size_bits: joined
                .iter()
                .map(|&slot| [size_at(slot).width, size_at(slot).height].map(f64::to_bits))
                .collect(),
            gates: self.gates.clone(),
            arrows: self.arrows.iter().map(moved).collect(),
        };
        let layout = solve(input, EarlierPlaces { boxes, ..earlier });

        let mut centres = vec![Point::default(); is_joined.len()];
        joined.iter().zip(&layout.centres).for_each(|(&slot, &centre)| centres[slot] = centre);
        let mut placed = PlacedLevel { origin: Point::default(), size: layout.size, centres, layout };
        let top = if self.has_entries() { SPACING.between_ranks } else { 0.0 };
        placed.shelve(loose.into_iter().map(|slot| (slot, size_at(slot))).collect(), top, self.has_exits());
        placed
    }
}

impl LayoutInput {
    pub fn solve(&self, earlier: &EarlierPlaces) -> Layout {
        let size = |&[width, height]: &[u64; 2]| Size { width: f64::from_bits(width), height: f64::from_bits(height) };
        let sizes: Vec<Size> = self.size_bits.iter().map(size).collect();
        let first_gate = (sizes.len() - self.gates.len()) as u32;
        let boxes_of = |kind| Vec::from_iter((first_gate..).zip(&self.gates).filter(|g| *g.1 == kind).map(|g| g.0));
        layout::lay_out_framed(&sizes, &self.arrows, SPACING, [&boxes_of(Gate::Entry), &boxes_of(Gate::Exit)], earlier)
    }
}

impl PlacedLevel {
    pub fn centre(&self, slot: usize) -> Point {
        self.in_scene(self.centres[slot])
    }

    pub fn route(&self, arrow: usize) -> impl Iterator<Item = Point> {
        self.layout.route(arrow).iter().map(|&at| self.in_scene(at))
    }

    fn in_scene(&self, at: Point) -> Point {
        point(self.origin.x + at.x, self.origin.y + at.y)
    }

    /// Fills rows to the right of the layout: one box wide if its height allows, and otherwise about square.
    fn shelve(&mut self, boxes: Vec<(usize, Size)>, top: f64, has_exits: bool) {
        let (gap, row_gap) = (SPACING.between_boxes, SPACING.between_ranks * 0.75);
        let area: f64 = boxes.iter().map(|(_, size)| (size.width + gap) * (size.height + row_gap)).sum();
        let room = area / self.size.height.max(area.sqrt() * 0.7);
        let left = if self.size.width > 0.0 { self.size.width + 2.0 * gap } else { 0.0 };
        let below = if has_exits { gap } else { 0.0 };
        let (mut x, mut y, mut bottom) = (0.0, top, top);
        for (slot, size) in boxes {
            if x > 0.0 && x + size.width / 2.0 > room {
                (x, y) = (0.0, bottom + row_gap);
            }
            self.centres[slot] = point(left + x + size.width / 2.0, y + size.height / 2.0);
            bottom = bottom.max(y + size.height);
            self.size.width = self.size.width.max(left + x + size.width);
            self.size.height = self.size.height.max(bottom + below);
            x += size.width + gap;
        }
    }
}
