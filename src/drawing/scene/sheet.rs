//! A picture to be saved, with its legend under it.

use super::geometry::point;
use super::metrics::{DETAIL_SIZE, fitted, width_of};
use super::paint::Layer;
use super::{Camera, Colour, Font, Palette, Picture, Projection, Rect, Scene, Surface};
use crate::analysis::query::KIND_NAMES;
use crate::drawing::layout::{Point, Size};
use crate::drawing::view::{ItemId, Overlay};
use crate::graph::OpKind;

const MARGIN: f64 = 12.0;
const LINE: f64 = 18.0;
const SWATCH: f64 = 10.0;
/// Around a selection: enough for the labels of its edges.
const CROP_MARGIN: f64 = 40.0;
const MIN_CROP_WIDTH: f64 = 360.0;
/// A neighbour that lies farther away than this is left out of a crop.
const NEAR: f64 = 400.0;

/// Which part of a scene is saved.
#[derive(Clone, Copy)]
pub enum Crop {
    None,
    /// A box with its near neighbours, or an open one with what is in it.
    Around(ItemId),
    Screen(Projection),
}

pub struct Sheet<'a> {
    picture: Picture<'a>,
    palette: &'a Palette,
    /// Each with its colour, if it has a swatch, and where it starts below the picture.
    captions: Vec<(String, Option<Colour>, Point)>,
}

impl<'a> Sheet<'a> {
    pub fn new(scene: &'a Scene, palette: &'a Palette, overlay: &'a Overlay, crop: Crop) -> Self {
        let (projection, cropped_to) = match crop {
            Crop::None => (Projection::whole(scene.size), None),
            Crop::Around(item) => (projection_around(scene, item), Some(&scene.view.texts[scene.view[item].title])),
            Crop::Screen(projection) => (projection, Some("the screen")),
        };
        let remark =
            cropped_to.map(|part| (format!("Cropped to {part}. The graph goes on beyond this picture."), None));
        let room = projection.screen.width - 2.0 * MARGIN;
        let (mut captions, mut at) = (Vec::new(), point(0.0, 0.0));
        for (text, colour) in legend(scene, palette, overlay).into_iter().chain(remark) {
            let indent = if colour.is_some() { SWATCH + 5.0 } else { 0.0 };
            let text = fitted(&text, DETAIL_SIZE, room - indent).into_owned();
            let width = indent + width_of(&text, DETAIL_SIZE);
            if at.x > 0.0 && (at.x + width > room || colour.is_none()) {
                at = point(0.0, at.y + LINE);
            }
            captions.push((text, colour, at));
            at.x += width + MARGIN;
        }
        Self { picture: Picture::new(scene, projection, palette).under(overlay), palette, captions }
    }

    pub fn size(&self) -> Size {
        let (picture, band) = (self.picture.size(), self.captions.last().map_or(0.0, |last| last.2.y + LINE + MARGIN));
        Size { height: picture.height + band, ..picture }
    }

    pub fn paint(&self, surface: &mut dyn Surface) {
        self.picture.paint(surface);
        let (top, mut band, mut words) = (self.picture.size().height, Layer::default(), Layer::default());
        band.fill(self.palette.panel).rect(Rect { top, ..Rect::of_size(self.size()) }, 0.0);
        for (text, colour, at) in &self.captions {
            let mut start = point(MARGIN + at.x, top + at.y + (MARGIN + LINE) / 2.0);
            if let &Some(colour) = colour {
                let swatch =
                    Rect::centred(point(start.x + SWATCH / 2.0, start.y), Size { width: SWATCH, height: SWATCH });
                words.fill(colour).rect(swatch, 2.0);
                start.x += SWATCH + 5.0;
            }
            words.text(text.as_str(), start, Font { colour: self.palette.text, size: DETAIL_SIZE, is_bold: false });
        }
        [band, words].into_iter().for_each(|layer| layer.paint(surface));
    }
}

/// The kinds of op that are in the scene, unless it is tinted otherwise, and the classes of the overlay.
fn legend(scene: &Scene, palette: &Palette, overlay: &Overlay) -> Vec<(String, Option<Colour>)> {
    let mut is_there = [false; OpKind::ALL.len()];
    for item in scene.view.items.iter().filter(|_| overlay.tints.is_none()) {
        is_there[item.kind as usize] |= item.node.is_some();
        item.mix.iter().flatten().zip(&mut is_there).for_each(|(&share, is_there)| *is_there |= share > 0);
    }
    let kinds = OpKind::ALL.into_iter().filter(|&kind| is_there[kind as usize]);
    let mut entries: Vec<_> =
        kinds.map(|kind| (KIND_NAMES[kind as usize].into(), Some(palette.of_kind(kind)))).collect();
    // Plain JSON has no kinds to tell apart.
    entries.truncate(if entries.len() > 1 { entries.len() } else { 0 });
    for layer in [&overlay.tints, &overlay.highlights].into_iter().flatten() {
        entries.extend((!layer.legend.title.is_empty()).then(|| (format!("{}:", layer.legend.title), None)));
        let classes = layer.legend.classes.iter().filter(|class| class.count > 0);
        entries.extend(classes.map(|class| (class.label.clone(), Some(palette.of_hue(class.hue)))));
    }
    entries
}

fn projection_around(scene: &Scene, item: ItemId) -> Projection {
    let own = scene.rect(item);
    let edges =
        scene.view.edges.iter().filter(|edge| !scene.view[item].is_open() && [edge.from, edge.to].contains(&item));
    let near = edges
        .flat_map(|edge| [edge.from, edge.to])
        .map(|end| scene.rect(end))
        .filter(|&it| own.grown(NEAR).encloses(it));
    let area = near.fold(own, Rect::union).grown(CROP_MARGIN);
    let size = Size { width: area.width().max(MIN_CROP_WIDTH).ceil(), height: area.height().ceil() };
    Camera { centre: area.centre(), zoom: 1.0 }.project(size)
}
