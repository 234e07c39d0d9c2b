//! Nodes, groups and frames, with their words and marks.

use super::{Colour, Detail, Font, Layer, Pen, Picture, Surface};
use crate::analysis::marking::LegendClass;
use crate::drawing::layout::{Point, Size};
use crate::drawing::scene::Rect;
use crate::drawing::scene::geometry::point;
use crate::drawing::scene::metrics::{
    DETAIL_SIZE, PADDING, STUB_INSET, STUB_LENGTH, TITLE_SIZE, TOGGLE, fitted, step_width, width_of,
};
use crate::drawing::view::{ItemId, ItemRole, ViewItem};
use crate::graph::OpKind;

impl<'a> Picture<'a> {
    /// Frames at one depth cannot cover each other, so each depth is a layer.
    pub(super) fn paint_frames(&self, frames: &[ItemId], surface: &mut dyn Surface) {
        let mut layers: Vec<Layer> = Vec::new();
        for &id in frames {
            let depth = self.scene.view.lineage(id).count();
            layers.resize_with(layers.len().max(depth), Layer::default);
            let hue = self.hue(id);
            let ground = self.ground(Some(id));
            let (rect, layer) = (self.cropped(self.projection.rect(self.scene.rect(id))), &mut layers[depth - 1]);
            layer.fill(ground).rect(rect, 10.0 * self.zoom);
            layer.stroke(self.pen(hue.over(ground, 45), 1.0)).rect(rect, 10.0 * self.zoom);
        }
        layers.into_iter().for_each(|layer| layer.paint(surface));
    }

    pub(super) fn paint_boxes(&self, boxes: &[ItemId], surface: &mut dyn Surface) {
        let [mut behind, mut bodies, mut faces] = [(); 3].map(|()| Layer::default());
        for &id in boxes {
            let (item, rect) = (&self.scene.view[id], self.projection.rect(self.scene.rect(id)));
            if self.detail == Detail::Specks {
                let size = Size { width: rect.width().max(2.0), height: rect.height().max(1.5) };
                let colour = self.on(id, self.hue(id).over(self.palette.panel, 75));
                bodies.fill(colour).rect(Rect::centred(rect.centre(), size), 0.0);
                continue;
            }
            if item.role == ItemRole::Stack {
                self.body(&mut behind, id, rect.shifted(4.0 * self.zoom, 4.0 * self.zoom));
            }
            self.body(&mut bodies, id, rect);
            self.stubs(&mut behind, id, rect);
            self.mix_bar(&mut faces, id, rect);
            if self.detail >= Detail::Names {
                self.words(&mut faces, id, rect);
            }
        }
        [behind, bodies, faces].into_iter().for_each(|layer| layer.paint(surface));
    }

    fn hue(&self, id: ItemId) -> Colour {
        let item = &self.scene.view[id];
        match item.role {
            ItemRole::Node | ItemRole::Caller => match self.tints() {
                Some(layer) => self.tint(layer.class_of(id)),
                None => self.palette.of_kind(item.kind),
            },
            ItemRole::Ghost => self.palette.error,
            ItemRole::Group | ItemRole::Stack | ItemRole::Stub(_) => self
                .tints()
                .and_then(|layer| layer.class_of(id))
                .map_or(self.palette.muted, |class| self.tint(Some(class))),
        }
    }

    fn tint(&self, class: Option<&LegendClass>) -> Colour {
        class.map_or(self.palette.edge.over(self.palette.panel, 55), |class| self.palette.of_hue(class.hue))
    }

    /// Inputs are round and constants square, so that colour is not their only sign.
    pub(super) fn radius(&self, item: &ViewItem) -> f64 {
        self.zoom
            * match item.kind {
                _ if item.is_group() || item.is_open() => 10.0,
                OpKind::Input => 15.0,
                OpKind::Constant => 0.0,
                _ => 5.0,
            }
    }

    fn body(&self, layer: &mut Layer, id: ItemId, rect: Rect) {
        let item = &self.scene.view[id];
        let (hue, panel) = (self.hue(id), self.palette.panel);
        let is_tinted = self.tints().is_some_and(|layer| layer.class_of(id).is_some());
        let strength = if self.detail < Detail::Names { 35 } else { 14 } + if is_tinted { 14 } else { 0 };
        let dashed = (self.palette.background, Pen { dash: 4.0 * self.zoom, ..self.pen(hue, 1.3) });
        let (fill, pen) = match item.role {
            _ if item.is_outside => dashed,
            ItemRole::Ghost | ItemRole::Stub(_) => dashed,
            ItemRole::Group | ItemRole::Stack if !is_tinted => (hue.over(panel, 9), self.pen(hue.over(panel, 70), 1.3)),
            _ => (hue.over(panel, strength), self.pen(hue.over(panel, 70), 1.0)),
        };
        layer.fill(self.on(id, fill)).rect(rect, self.radius(item));
        layer.stroke(Pen { colour: self.on(id, pen.colour), ..pen }).rect(rect, self.radius(item));
    }

    /// A short line that ends in a ring, for the edges that are set aside.
    fn stubs(&self, layer: &mut Layer, id: ItemId, rect: Rect) {
        let x = rect.left + STUB_INSET * self.zoom;
        for (count, (y, outwards)) in
            self.scene.stubs[id.index()].into_iter().zip([(rect.top, -1.0), (rect.bottom, 1.0)])
        {
            if count > 0 {
                let beyond = |length: f64| point(x, y + outwards * length * self.zoom);
                let path = layer.stroke(self.pen(self.palette.edge, 1.0));
                path.line(beyond(0.0), beyond(STUB_LENGTH - 5.0));
                path.rect(Rect::centred(beyond(STUB_LENGTH - 2.5), Size::default()).grown(2.5 * self.zoom), f64::MAX);
            }
        }
    }

    /// What kinds of op, or what classes, a closed group holds.
    fn mix_bar(&self, layer: &mut Layer, id: ItemId, rect: Rect) {
        let Some(mix) = self.scene.view[id].mix else { return };
        let shares: Vec<(Colour, u32)> = match self.tints() {
            Some(layer) => {
                let least = layer.hidden_in(id).map(|(_, count)| count).sum::<u32>() / 40;
                layer.hidden_in(id).map(|(class, count)| (self.tint(class), count.max(least))).collect()
            }
            None => OpKind::ALL.map(|kind| self.palette.of_kind(kind)).into_iter().zip(mix.map(u32::from)).collect(),
        };
        let inner = rect.grown(-PADDING * self.zoom);
        let unit = inner.width() / shares.iter().map(|&(_, share)| f64::from(share)).sum::<f64>();
        let mut corner = point(inner.left, rect.bottom - 8.0 * self.zoom);
        for (colour, share) in shares.into_iter().filter(|(_, share)| *share > 0) {
            let size = Size { width: unit * f64::from(share), height: 3.0 * self.zoom };
            layer.fill(self.on(id, colour)).rect(Rect::at(corner, size), 0.0);
            corner.x += size.width;
        }
    }

    fn words(&self, layer: &mut Layer<'a>, id: ItemId, rect: Rect) {
        let item = &self.scene.view[id];
        let (zoom, detail) = (self.zoom, &self.scene.view.texts[item.detail]);
        let middle = rect.centre().y - if item.mix.is_some() { 3.0 * zoom } else { 0.0 };
        let (upper, lower) =
            if detail.is_empty() { (middle, middle) } else { (middle - 7.5 * zoom, middle + 8.0 * zoom) };
        let (right, step_room) = (rect.right - PADDING * zoom, step_width(item) * zoom);
        let left = self.chevron(layer, id, point(rect.left + PADDING * zoom, upper), zoom);
        self.title(layer, id, point(left, upper), right - if detail.is_empty() { step_room } else { 0.0 }, zoom);

        let font = self.font(self.on(id, self.palette.muted), DETAIL_SIZE);
        layer.text(fitted(detail, font.size, right - step_room - left), point(left, lower), font);
        if let Some(step) = item.step.map(|step| format!("#{step}")) {
            let start = point(right - width_of(&step, font.size), lower);
            layer.text(step, start, font);
        }
    }

    /// Paints the chevron of an item that can open. Returns the x at which the text after it starts.
    fn chevron(&self, layer: &mut Layer, id: ItemId, start: Point, zoom: f64) -> f64 {
        let item = &self.scene.view[id];
        let Some(fold) = item.fold else { return start.x };
        let corners =
            if fold.is_open { [(0.0, -2.0), (4.0, 2.0), (8.0, -2.0)] } else { [(2.0, -4.0), (6.0, 0.0), (2.0, 4.0)] };
        let [first, tip, last] = corners.map(|(x, y)| point(start.x + x * zoom, start.y + y * zoom));
        let path = layer.stroke(Pen { colour: self.on(id, self.palette.muted), width: 1.6 * zoom, dash: 0.0 });
        path.line(first, tip);
        path.line(tip, last);
        start.x + TOGGLE * zoom
    }

    /// The title and its note. Returns where they end.
    fn title(&self, layer: &mut Layer<'a>, id: ItemId, mut start: Point, right: f64, zoom: f64) -> f64 {
        let item = &self.scene.view[id];
        let (texts, size) = (&self.scene.view.texts, TITLE_SIZE * zoom);
        let colour = if item.role == ItemRole::Ghost { self.palette.error } else { self.palette.text };
        for (text, colour, is_bold) in [(item.title, colour, true), (item.note, self.palette.muted, false)] {
            // SVG drops a leading space, so the start moves instead.
            let words = texts[text].trim_start();
            start.x += width_of(&texts[text], size) - width_of(words, size);
            let words = fitted(words, size, right - start.x);
            let width = width_of(&words, size);
            layer.text(words, start, Font { colour: self.on(id, colour), size, is_bold });
            start.x += width;
        }
        start.x
    }

    /// A title slides along its bar to stay on the screen, and covers the edges that pass behind it.
    pub(super) fn paint_title_bars(&self, frames: &[ItemId], surface: &mut dyn Surface) {
        let (mut layer, mut taken) = (Layer::default(), Vec::<Rect>::new());
        let zoom =
            if self.detail == Detail::Specks || self.detail >= Detail::Names { self.zoom } else { self.zoom * 1.5 };
        for &id in frames.iter().filter(|_| self.detail > Detail::Specks) {
            let (item, bar) = (&self.scene.view[id], self.projection.rect(self.scene.handle(id)));
            self.stubs(&mut layer, id, self.projection.rect(self.scene.rect(id)));
            let (start, right) =
                (point(bar.left.max(0.0) + PADDING * zoom, bar.centre().y), bar.right - PADDING * zoom);
            if start.x + TOGGLE * zoom > right || taken.iter().any(|plate| plate.contains(start)) {
                continue;
            }
            let left = self.chevron(&mut layer, id, start, zoom);
            let left = self.title(&mut layer, id, point(left, start.y), right, zoom) + PADDING * zoom;
            let step = item.step.map(|step| format!(" #{step}")).unwrap_or_default();
            let font = Font { colour: self.palette.muted, size: DETAIL_SIZE * zoom, is_bold: false };
            let detail = format!("{}{step}", &self.scene.view.texts[item.detail]);
            let detail = fitted(&detail, font.size, right - left).into_owned();
            let end = (left + width_of(&detail, font.size)).min(right);
            layer.text(detail, point(left, start.y), font);

            let plate = Rect { left: start.x, top: start.y - 5.0 * zoom, right: end, bottom: start.y + 5.0 * zoom };
            layer.fill(self.ground(Some(id))).rect(plate.grown(3.0 * zoom), 0.0);
            taken.push(plate);
        }
        layer.paint(surface);
    }

    /// A frame can be millions of pixels long, which a canvas draws slowly or not at all.
    pub(super) fn cropped(&self, rect: Rect) -> Rect {
        let bounds = self.bounds();
        let (x, y) = (|x: f64| x.clamp(bounds.left, bounds.right), |y: f64| y.clamp(bounds.top, bounds.bottom));
        Rect { left: x(rect.left), top: y(rect.top), right: x(rect.right), bottom: y(rect.bottom) }
    }
}
