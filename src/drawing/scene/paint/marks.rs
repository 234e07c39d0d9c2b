//! What makes a box stand out at any zoom: the glow of a match, the ring of a fault or the selection, and badges.

use rustc_hash::FxHashSet;

use super::{CROWD, Colour, Detail, Font, Layer, Pen, Picture, Surface};
use crate::analysis::marking::Hue;
use crate::drawing::layout::Size;
use crate::drawing::scene::Rect;
use crate::drawing::scene::geometry::point;
use crate::drawing::scene::metrics::{DETAIL_SIZE, width_of};
use crate::drawing::view::{ItemId, ItemRole};
use crate::source::wording::grouped;

/// Marks stay at least this large, so that a far view has landmarks.
const LANDMARK_ZOOM: f64 = 0.8;
/// Of the landmarks that start in one square of this many pixels, only the first is drawn.
const LANDMARK_CELL: f64 = 4.0;
const GLOW: f64 = 4.0;

impl Picture<'_> {
    /// The items in `area` that are highlighted or, if nothing is, those that have a badge.
    pub(super) fn landmarks(&self, area: Rect) -> Vec<(ItemId, Hue)> {
        let all = self.highlights().or(self.tints()).map_or(&[][..], |layer| &layer.landmarks);
        let (mut cells, mut last) = (FxHashSet::default(), None);
        let is_seen = |(item, _): &(ItemId, Hue)| {
            self.scene.rects.get(item.index()).filter(|rect| rect.touches(area)).is_some_and(|rect| {
                let at = self.projection.to_screen(rect.corner());
                let cell = ((at.x / LANDMARK_CELL) as i32, (at.y / LANDMARK_CELL) as i32);
                last.replace(cell) != Some(cell) && cells.insert(cell)
            })
        };
        all.iter().copied().filter(is_seen).collect()
    }

    /// From afar a glow is a dot that covers its box. Nearer, it is a band around it.
    pub(super) fn paint_glows(&self, landmarks: &[(ItemId, Hue)], surface: &mut dyn Surface) {
        let mut layer = Layer::default();
        let width = GLOW * self.zoom.max(LANDMARK_ZOOM);
        for &(id, hue) in landmarks {
            let colour = self.palette.of_hue(hue);
            if self.detail == Detail::Specks {
                layer.fill(colour).rect(self.visible(self.scene.handle(id)), 0.0);
            } else if self.highlights().is_some() {
                self.ring(&mut layer, id, width / 2.0, Pen { colour, width, dash: 0.0 });
            }
        }
        layer.paint(surface);
    }

    pub(super) fn paint_marks(&self, mut faulty: Vec<ItemId>, landmarks: &[(ItemId, Hue)], surface: &mut dyn Surface) {
        let [mut rings, mut badges] = [(); 2].map(|()| Layer::default());
        faulty.retain(|&id| self.scene.view[id].role != ItemRole::Ghost);
        let stride = if self.detail == Detail::Specks { faulty.len() / CROWD + 1 } else { 1 };
        for &id in faulty.iter().step_by(stride) {
            if let Some(fault) = self.scene.view[id].fault {
                self.ring(&mut rings, id, 0.0, self.pen(self.palette.of_fault(fault), 2.0));
            }
        }
        for (active, width) in [(self.pointed, 1.3), (self.selected, 2.5)] {
            if let Some(active) = active.filter(|active| self.scene.rect(active.item).touches(self.projection.seen())) {
                let pen = Pen { colour: self.palette.accent, width: width * self.zoom.max(LANDMARK_ZOOM), dash: 0.0 };
                let gap = if self.highlights().is_some_and(|layer| layer.is_landmark(active.item)) { 6.0 } else { 3.5 };
                self.ring(&mut rings, active.item, gap * self.zoom.max(LANDMARK_ZOOM), pen);
            }
        }
        if self.detail > Detail::Specks {
            let sound = landmarks.iter().map(|landmark| landmark.0).filter(|&id| self.scene.view[id].fault.is_none());
            let costly = self.tints().into_iter().flat_map(|layer| layer.costly_items());
            let costly = costly
                .filter(|id| self.scene.rects.get(id.index()).is_some_and(|it| it.touches(self.projection.seen())));
            let mut badged: Vec<ItemId> = faulty.into_iter().chain(sound).collect();
            badged.extend(costly.filter(|id| !badged.contains(id)).collect::<Vec<_>>());
            badged.into_iter().for_each(|id| self.badges(&mut badges, id));
        }
        rings.paint(surface);
        badges.paint(surface);
    }

    fn ring(&self, layer: &mut Layer, id: ItemId, gap: f64, pen: Pen) {
        let rect = self.visible(self.scene.rect(id)).grown(gap);
        layer.stroke(pen).rect(self.cropped(rect), self.radius(&self.scene.view[id]) + gap);
    }

    /// `rect` in screen coordinates, enlarged if it would be too small to see.
    fn visible(&self, rect: Rect) -> Rect {
        let rect = self.projection.rect(rect);
        self.cropped(rect.union(Rect::centred(rect.centre(), Size { width: 5.0, height: 5.0 })))
    }

    /// Paints the item's badges along its top edge, from right to left.
    fn badges(&self, layer: &mut Layer, id: ItemId) {
        let (rect, zoom) = (self.projection.rect(self.scene.rect(id)), self.zoom.max(LANDMARK_ZOOM));
        let mut right = rect.right + 6.0 * zoom;
        for (text, colour) in self.badge_texts(id) {
            let font = Font { colour: colour.ink(), size: DETAIL_SIZE * zoom, is_bold: true };
            let width = width_of(&text, font.size);
            let size = Size { width: width + 9.4 * zoom, height: 16.0 * zoom };
            let centre = point(right - size.width / 2.0, rect.top);
            layer.fill(colour).rect(Rect::centred(centre, size), f64::MAX);
            layer.text(text, point(centre.x - width / 2.0, centre.y), font);
            right -= size.width + 2.0 * zoom;
        }
    }

    fn badge_texts(&self, id: ItemId) -> Vec<(String, Colour)> {
        let item = &self.scene.view[id];
        let faults = if item.hidden_faults == 0 { "!".into() } else { grouped(item.hidden_faults as usize) };
        let mut texts = Vec::from_iter(item.fault.map(|fault| (faults, self.palette.of_fault(fault))));
        let portion = self.tints().and_then(|layer| layer.portion_of(id).zip(layer.class_of(id)));
        texts.extend(
            portion.map(|(portion, class)| (format!("{:.0}%", 100.0 * portion), self.palette.of_hue(class.hue))),
        );
        let Some(layer) = self.highlights().or(self.tints()) else { return texts };
        texts.extend(layer.class_of(id).and_then(|class| Some((class.sign?.into(), self.palette.of_hue(class.hue)))));
        for (class, count) in layer.hidden_in(id) {
            if let Some(class) = class.filter(|class| class.sign.is_some() || self.highlights().is_some()) {
                let sign = class.sign.map(String::from).unwrap_or_default();
                texts.push((sign + &grouped(count as usize), self.palette.of_hue(class.hue)));
            }
        }
        texts
    }
}
