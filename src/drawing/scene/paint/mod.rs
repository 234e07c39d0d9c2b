//! Paints what is in view, with less detail the farther out the camera is.

mod boxes;
mod edges;
mod marks;
mod palette;
mod surface;

pub use palette::{Colour, Palette};
pub use surface::{FONT_FAMILY, Font, Layer, Path, Pen, Surface};

use super::spatial_index::SpatialIndex;
use super::{Projection, Rect, Scene};
use crate::drawing::layout::Size;
use crate::drawing::view::{ItemId, Overlay, OverlayLayer, View};

/// With more boxes or edges than this in view, those on nearly the same pixels are drawn once.
const CROWD: usize = 1200;
/// How near, in pixels, counts as the same. Each is tried in turn until no more than [`CROWD`] are left.
const BLURS: [f64; 6] = [0.0, 2.0, 4.0, 8.0, 16.0, 32.0];
/// Stubs, badges and labels reach this far beyond their box or edge.
const OVERHANG: f64 = 100.0;
/// The opacity, in percent, of the boxes that are not highlighted while others are.
const FADED: u32 = 45;

/// Everything needed to paint a scene once.
pub struct Picture<'a> {
    scene: &'a Scene,
    projection: Projection,
    palette: &'a Palette,
    pub selected: Option<&'a ActiveItem>,
    /// Under the pointer, or where the keyboard is.
    pub pointed: Option<&'a ActiveItem>,
    overlay: Option<&'a Overlay>,
    zoom: f64,
    detail: Detail,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    /// Dots of colour and straight lines.
    Specks,
    /// Outlines, curves and arrowheads.
    Shapes,
    /// The words on boxes.
    Names,
    /// Shapes and operand numbers on edges.
    Everything,
}

/// The selected or hovered item, with its edges.
#[derive(Clone, Debug, PartialEq)]
pub struct ActiveItem {
    pub item: ItemId,
    pub edges: Vec<usize>,
}

impl ActiveItem {
    pub fn new(view: &View, item: ItemId) -> Self {
        let edges = (0..view.edges.len()).filter(|&edge| view.edges[edge].from == item || view.edges[edge].to == item);
        Self { item, edges: edges.take(CROWD).collect() }
    }
}

impl<'a> Picture<'a> {
    pub fn new(scene: &'a Scene, projection: Projection, palette: &'a Palette) -> Self {
        let zoom = projection.zoom();
        let detail = match zoom {
            ..0.22 => Detail::Specks,
            ..0.42 => Detail::Shapes,
            ..0.62 => Detail::Names,
            _ => Detail::Everything,
        };
        Self { scene, projection, palette, selected: None, pointed: None, overlay: None, zoom, detail }
    }

    pub fn under(self, overlay: &'a Overlay) -> Self {
        Self { overlay: Some(overlay), ..self }
    }

    /// Paints only dots and lines at any zoom, as the minimap does.
    pub fn sketchy(self) -> Self {
        Self { detail: Detail::Specks, ..self }
    }

    pub fn size(&self) -> Size {
        self.projection.screen
    }

    pub fn paint(&self, surface: &mut dyn Surface) {
        let mut ground = Layer::default();
        ground.fill(self.palette.background).rect(Rect::of_size(self.projection.screen), 0.0);
        ground.paint(surface);

        let area = self.projection.seen().grown(OVERHANG);
        let in_view = |item: &ItemId| self.scene.rect(*item).touches(area);
        let frames: Vec<ItemId> = self.scene.frames.iter().copied().filter(in_view).collect();
        let boxes: Vec<ItemId> = self.search(&self.scene.box_index, area).map(ItemId).filter(in_view).collect();
        let edges: Vec<usize> = self.search(&self.scene.edge_index, area).map(|edge| edge as usize).collect();

        self.paint_frames(&frames, surface);
        self.paint_edges(&edges, surface);
        self.paint_boxes(&boxes, surface);
        self.paint_title_bars(&frames, surface);
        let landmarks = self.landmarks(area);
        self.paint_glows(&landmarks, surface);
        self.paint_active_edges(surface);
        if self.detail == Detail::Everything {
            self.paint_edge_labels(&edges, surface);
        }
        self.paint_marks(self.scene.faulty.iter().copied().filter(in_view).collect(), &landmarks, surface);
    }

    fn tints(&self) -> Option<&'a OverlayLayer> {
        self.overlay?.tints.as_ref()
    }

    fn highlights(&self) -> Option<&'a OverlayLayer> {
        self.overlay?.highlights.as_ref()
    }

    /// Whether other boxes are highlighted, and this one is not.
    fn is_faded(&self, item: ItemId) -> bool {
        let is_chosen = [self.selected, self.pointed].into_iter().flatten().any(|active| active.item == item);
        self.highlights()
            .is_some_and(|layer| !is_chosen && !self.scene.view[item].is_open() && !layer.is_landmark(item))
    }

    /// `colour`, faded if the item is.
    fn on(&self, item: ItemId, colour: Colour) -> Colour {
        if self.is_faded(item) { colour.over(self.palette.background, FADED) } else { colour }
    }

    fn search(&self, index: &'a SpatialIndex, area: Rect) -> impl Iterator<Item = u32> {
        let blurs = if self.detail == Detail::Specks { &BLURS[..] } else { &BLURS[..1] };
        let is_sparse = |blur: &&f64| index.search(area, *blur / self.zoom).nth(CROWD).is_none();
        index.search(area, blurs.iter().find(is_sparse).unwrap_or(&blurs[blurs.len() - 1]) / self.zoom)
    }

    /// The screen, and enough around it to hide the ends of what is cut off.
    fn bounds(&self) -> Rect {
        Rect::of_size(self.projection.screen).grown(20.0 * self.zoom.max(1.0))
    }

    /// The colour inside a frame. Nested frames alternate.
    fn ground(&self, frame: Option<ItemId>) -> Colour {
        let depth = frame.map_or(0, |frame| self.scene.view.lineage(frame).count());
        if depth % 2 == 1 { self.palette.panel } else { self.palette.background }
    }

    /// A line of `width` in the scene, which stays visible from afar.
    fn pen(&self, colour: Colour, width: f64) -> Pen {
        Pen { colour, width: width * self.zoom.max(0.6), dash: 0.0 }
    }

    fn font(&self, colour: Colour, size: f64) -> Font {
        Font { colour, size: size * self.zoom, is_bold: false }
    }
}
