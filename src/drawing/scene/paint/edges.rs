//! Edges, their arrowheads and their labels.

use rustc_hash::FxHashSet;

use super::{Colour, Detail, Layer, Path, Pen, Picture, Surface};
use crate::drawing::layout::{Point, Size};
use crate::drawing::scene::Rect;
use crate::drawing::scene::camera::SIDE_ROOM;
use crate::drawing::scene::geometry::point;
use crate::drawing::scene::metrics::{STUB_INSET, STUB_LENGTH, width_of};
use crate::drawing::view::ViewEdge;
use crate::graph::InputKind;
use crate::source::CompactSort;

const HEAD_LENGTH: f64 = 7.0;
const LABEL_SIZE: f64 = 10.0;
const OPERAND_SIZE: f64 = 9.0;
/// How far below its producer an edge is labelled.
const LABEL_DROP: f64 = 9.0;
/// A bend that goes farther sideways looks straight anyway, and a line is much cheaper to crop.
const MAX_CURVE_WIDTH: f64 = 2500.0;

impl<'a> Picture<'a> {
    pub(super) fn paint_edges(&self, edges: &[usize], surface: &mut dyn Surface) {
        let [mut sound, mut faulty] = [(); 2].map(|()| Layer::default());
        let colour =
            self.palette.edge.over(self.palette.background, if self.detail == Detail::Specks { 55 } else { 100 });
        for &index in edges {
            let edge = &self.scene.view.edges[index];
            let colour = self.on(if self.is_faded(edge.from) { edge.from } else { edge.to }, colour);
            match edge.fault {
                Some(fault) => self.edge(&mut faulty, index, self.palette.of_fault(fault), 2.2),
                None if edge.count > 1 => self.edge(&mut sound, index, colour, 2.0),
                None => self.edge(&mut sound, index, colour, 1.0),
            }
        }
        sound.paint(surface);
        faulty.paint(surface);
    }

    /// Paints the edges of the selected and the hovered item in the accent colour. A faulty edge keeps its own.
    pub(super) fn paint_active_edges(&self, surface: &mut dyn Surface) {
        let mut layer = Layer::default();
        for (active, width) in [(self.pointed, 1.4), (self.selected, 2.0)] {
            for &index in active.iter().flat_map(|active| &active.edges) {
                if self.scene.view.edges[index].fault.is_none() {
                    self.edge(&mut layer, index, self.palette.accent, width);
                }
            }
        }
        layer.paint(surface);
    }

    fn edge(&self, layer: &mut Layer, index: usize, colour: Colour, width: f64) {
        let edge = &self.scene.view.edges[index];
        let is_dashed = edge.kind == InputKind::Control && self.detail > Detail::Specks;
        let pen = Pen { dash: if is_dashed { (4.0 * self.zoom).max(3.0) } else { 0.0 }, ..self.pen(colour, width) };
        let direct = self.direct_route(edge);
        let route = if edge.is_aside { &direct } else { self.scene.route(index) };
        let &[.., before, tip] = route else { return };

        // The line stops short, so that its last bend is over before the arrowhead starts.
        let heading = if before.y == tip.y {
            point((tip.x - before.x).signum(), 0.0)
        } else {
            point(0.0, (tip.y - before.y).signum())
        };
        let length = if self.detail == Detail::Specks { 0.0 } else { HEAD_LENGTH };
        let base = point(tip.x - heading.x * length, tip.y - heading.y * length);
        let path = layer.stroke(pen);
        route[..route.len() - 1].windows(2).for_each(|pair| self.segment(path, pair[0], pair[1]));
        self.segment(path, before, base);

        let (base, tip) = (self.projection.to_screen(base), self.projection.to_screen(tip));
        if length > 0.0 && self.bounds().contains(tip) {
            let wing = |side: f64| {
                let reach = side * (2.6 + width * 0.7) * self.zoom;
                point(base.x + heading.y.abs() * reach, base.y + heading.x.abs() * reach)
            };
            layer.fill(colour).polygon(&[wing(-1.0), tip, wing(1.0)]);
        }
    }

    /// From stub to stub, for an edge that was set aside.
    fn direct_route(&self, edge: &ViewEdge) -> [Point; 2] {
        let (from, to) = (self.scene.rect(edge.from), self.scene.rect(edge.to));
        [point(from.left + STUB_INSET, from.bottom + STUB_LENGTH), point(to.left + STUB_INSET, to.top - STUB_LENGTH)]
    }

    fn segment(&self, path: &mut Path, from: Point, to: Point) {
        let is_curve = self.detail > Detail::Specks
            && from.x != to.x
            && (from.x - to.x).abs().max((from.y - to.y).abs()) < MAX_CURVE_WIDTH;
        let (from, to) = (self.projection.to_screen(from), self.projection.to_screen(to));
        if !Rect::around(&[from, to]).is_some_and(|span| span.touches(self.bounds())) {
            return;
        }
        if is_curve {
            path.curve(from, to);
        } else if let Some((from, to)) = self.bounds().clip(from, to) {
            path.line(from, to);
        }
    }

    /// The numbers of operands, and each output's shape once, wherever no other label is.
    pub(super) fn paint_edge_labels(&self, edges: &[usize], surface: &mut dyn Surface) {
        let (view, mut layer) = (&self.scene.view, Layer::default());
        let mut edges = edges.to_vec();
        edges.compact_sort();
        let (mut labelled, mut taken) = (FxHashSet::default(), Occupancy::default());
        for index in edges {
            let (edge, route) = (&view.edges[index], self.scene.route(index));
            let colour =
                edge.fault.map_or(self.on(edge.from, self.palette.muted), |fault| self.palette.of_fault(fault));
            if let (Some(operand), &[.., before, tip]) = (edge.input.filter(|_| edge.is_numbered), route) {
                let (text, start) =
                    (operand.to_string(), point(tip.x + 5.0, tip.y - 6.0_f64.copysign(tip.y - before.y)));
                if let Some(room) = self.claim(&mut taken, &text, start, OPERAND_SIZE) {
                    layer.text(text, point(room.left, room.centre().y), self.font(colour, OPERAND_SIZE));
                }
            }
            let (text, output) = (&view.texts[edge.label], (edge.from, edge.port));
            if text.is_empty() || labelled.contains(&output) {
                continue;
            }
            let mut starts = label_starts(route, width_of(text, LABEL_SIZE)).into_iter().flatten();
            if let Some(room) = starts.find_map(|start| self.claim(&mut taken, text, start, LABEL_SIZE)) {
                labelled.insert(output);
                layer.fill(self.ground(view[edge.from].parent)).rect(room.grown(1.5 * self.zoom), 0.0);
                layer.text(text, point(room.left, room.centre().y), self.font(colour, LABEL_SIZE));
            }
        }
        layer.paint(surface);
    }

    /// The room on the screen for `text`, if it is free, in view, and within the margin of an exported picture.
    fn claim(&self, taken: &mut Occupancy, text: &str, start: Point, size: f64) -> Option<Rect> {
        let room =
            Rect::at(point(start.x, start.y - size / 3.0), Size { width: width_of(text, size), height: size / 1.5 });
        let is_inside = Rect::of_size(self.scene.size).grown(SIDE_ROOM).encloses(room);
        Some(self.projection.rect(room))
            .filter(|on_screen| is_inside && on_screen.touches(self.bounds()) && taken.claim(room))
    }
}

/// Where an edge's label may start: beside the start of its route, preferably on the side that the route turns away
/// from.
fn label_starts(route: &[Point], width: f64) -> Option<[Point; 2]> {
    let &[start, next, ..] = route else { return None };
    let y = start.y + LABEL_DROP.copysign(next.y - start.y);
    let (left, right) = (point(start.x - 5.0 - width, y), point(start.x + 5.0, y));
    let turns_right = route.iter().take(3).any(|later| later.x > start.x);
    Some(if turns_right { [left, right] } else { [right, left] })
}

/// The cells of a fine grid that labels cover.
#[derive(Default)]
struct Occupancy(FxHashSet<(i64, i64)>);

impl Occupancy {
    /// Takes the cells under `rect`, if all are free.
    fn claim(&mut self, rect: Rect) -> bool {
        let span = |low: f64, high: f64| (low / 4.0) as i64..=(high / 4.0) as i64;
        let cells = span(rect.left, rect.right).flat_map(|x| span(rect.top, rect.bottom).map(move |y| (x, y)));
        let is_free = !cells.clone().any(|cell| self.0.contains(&cell));
        self.0.extend(cells.filter(|_| is_free));
        is_free
    }
}
