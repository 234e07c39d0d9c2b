//! A laid-out view, and how to look at it: camera, culling, hit-testing, level of detail, SVG.

mod arrange;
mod camera;
mod geometry;
mod metrics;
mod paint;
mod sheet;
mod spatial_index;
mod svg;
#[cfg(test)]
mod tests;
mod viewer;

use serde::{Deserialize, Serialize};

pub use arrange::Arranger;
pub use camera::{Camera, Projection};
pub use geometry::Rect;
pub use paint::{Colour, FONT_FAMILY, Font, Palette, Path, Pen, Picture, Surface};
pub use sheet::{Crop, Sheet};
pub use viewer::{Direction, Gestures, Grip, Motion, Viewer, ViewerCommand, ViewerRequest};

use crate::drawing::layout::{Point, Size};
use crate::drawing::view::{ItemId, View};
use spatial_index::SpatialIndex;

/// A view in which everything has a position. It is all flat tables, indexes included, so that the page can use
/// it as soon as it is decoded.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Scene {
    pub view: View,
    pub size: Size,
    rects: Vec<Rect>,
    routes: Routes,
    /// The open items, outer ones first. The index of boxes leaves them out.
    frames: Vec<ItemId>,
    faulty: Vec<ItemId>,
    /// For each item, how many edges into it and out of it are set aside.
    stubs: Vec<[u32; 2]>,
    box_index: SpatialIndex,
    edge_index: SpatialIndex,
}

/// A polyline for each edge. That of an edge set aside is empty.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Routes {
    points: Vec<Point>,
    ends: Vec<u32>,
}

impl Scene {
    fn new(view: View, size: Size, rects: Vec<Rect>, routes: Routes) -> Self {
        let mut stubs = vec![[0, 0]; rects.len()];
        for edge in view.edges.iter().filter(|edge| edge.is_aside) {
            stubs[edge.to.index()][0] += 1;
            stubs[edge.from.index()][1] += 1;
        }
        let closed = view.ids().filter(|&id| !view[id].is_open());
        let edge_bounds = |edge| Some((edge as u32, Rect::around(routes.get(edge))?));
        Self {
            frames: view.ids().filter(|&id| view[id].is_open()).collect(),
            faulty: view.ids().filter(|&id| view[id].fault.is_some()).collect(),
            box_index: SpatialIndex::new(closed.map(|id| (id.0, rects[id.index()])).collect()),
            edge_index: SpatialIndex::new((0..view.edges.len()).filter_map(edge_bounds).collect()),
            view,
            size,
            rects,
            routes,
            stubs,
        }
    }

    pub fn rect(&self, item: ItemId) -> Rect {
        self.rects[item.index()]
    }

    /// The part of an item that takes clicks: all of a closed box, or the title bar of an open one.
    pub fn handle(&self, item: ItemId) -> Rect {
        let rect = self.rect(item);
        if self.view[item].is_open() { Rect { bottom: rect.top + metrics::TITLE_BAR, ..rect } } else { rect }
    }

    /// The part of a box that opens or closes it.
    pub fn toggle(&self, item: ItemId) -> Option<Rect> {
        let handle = self.handle(item);
        self.view[item].fold.map(|_| Rect { right: handle.left + metrics::PADDING + metrics::TOGGLE, ..handle })
    }

    pub fn route(&self, edge: usize) -> &[Point] {
        self.routes.get(edge)
    }

    /// The item whose handle is at `point`.
    pub fn pick(&self, point: Point) -> Option<ItemId> {
        let boxes = self.box_index.search(Rect::at(point, Size::default()), 0.0).map(ItemId);
        boxes.chain(self.frames.iter().copied()).find(|&item| self.handle(item).contains(point))
    }
}

impl Routes {
    fn get(&self, edge: usize) -> &[Point] {
        let start = edge.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.points[start as usize..self.ends[edge] as usize]
    }
}
