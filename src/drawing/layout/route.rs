//! Puts the boxes in their rows and draws the arrows.
//!
//! An arrow is upright wherever it passes a rank, and slants only in the gaps between ranks, which hold no boxes.

use super::cycles::{DownEdge, Outlet};
use super::layers::Layers;
use super::parts::Part;
use super::ports::Ends;
use super::rows::{self, Band};
use super::{Arrow, Layout, Point, Size, Spacing};
use crate::source::CompactSort;

/// How far the outermost of a box's self-loops stands out.
const LOOP_WIDTH: f64 = 18.0;

pub fn route(part: &Part, edges: &[DownEdge], layers: &Layers, xs: &[f64], ends: &[Ends], spacing: Spacing) -> Layout {
    let Part { sizes, arrows, .. } = part;
    let (rows, slants) = rows::stack(layers, sizes, ends, spacing);
    let centres = centres(layers, sizes, xs, &rows);
    let mut layout = Layout { centres, routes: vec![0..0; arrows.len()], ..Layout::default() };
    let mut line = Vec::new();
    for (id, edge) in edges.iter().enumerate() {
        let border = |id: u32, side: f64| layout.centres[id as usize].y + side * sizes[id as usize].height / 2.0;
        line.clear();
        line.push(Point { x: ends[id].lower, y: border(edge.lower, -1.0) });
        let mut x = ends[id].lower;
        for link in layers.path(id).filter(|&link| ends[link].upper != ends[link].lower) {
            line.push(Point { x, y: slants[link].bottom });
            x = ends[link].upper;
            line.push(Point { x, y: slants[link].top });
        }
        line.push(Point { x, y: border(edge.upper, 1.0) });
        if matches!(edge.outlet, Outlet::Output(_)) {
            line.reverse();
        }
        add_route(&mut layout, edge.arrow as usize, &line);
    }
    add_self_loops(&mut layout, part);
    frame(&mut layout, sizes);
    layout
}

/// The room that each box needs on its right for self-loops.
pub fn loop_room(boxes: usize, arrows: &[Arrow]) -> Vec<f64> {
    let mut room = vec![0.0; boxes];
    arrows.iter().filter(|arrow| arrow.from == arrow.to).for_each(|arrow| room[arrow.from as usize] = LOOP_WIDTH);
    room
}

/// Beside a much taller box, a source sits low and a sink high, near what they connect to.
fn centres(layers: &Layers, sizes: &[Size], xs: &[f64], rows: &[Band]) -> Vec<Point> {
    let (mut has_input, mut has_output) = (vec![false; xs.len()], vec![false; xs.len()]);
    for link in &layers.links {
        (has_output[link.upper as usize], has_input[link.lower as usize]) = (true, true);
    }
    let centre = |(id, size): (usize, &Size)| {
        let Band { top, bottom } = rows[layers.pieces[id].top as usize];
        let y = match (bottom - top > 2.0 * size.height, has_input[id], has_output[id]) {
            (true, false, _) => bottom - size.height / 2.0,
            (true, _, false) => top + size.height / 2.0,
            _ => top.midpoint(bottom),
        };
        Point { x: xs[id], y }
    };
    sizes.iter().enumerate().map(centre).collect()
}

/// Nests each box's self-loops on its right side.
fn add_self_loops(layout: &mut Layout, part: &Part) {
    let loops = part.arrows.iter().enumerate().filter(|(_, arrow)| arrow.from == arrow.to);
    let mut loops: Vec<_> = loops.map(|(id, arrow)| (arrow.from as usize, id)).collect();
    loops.compact_sort();
    for on_one_box in loops.chunk_by(|a, b| a.0 == b.0) {
        for (nth, &(owner, arrow)) in on_one_box.iter().enumerate() {
            let (Point { x, y }, size) = (layout.centres[owner], part.sizes[owner]);
            let share = (nth + 1) as f64 / on_one_box.len() as f64;
            let (side, rise) = (x + size.width / 2.0, share * (size.height * 0.3).min(LOOP_WIDTH));
            let out = side + LOOP_WIDTH * share.midpoint(1.0);
            let corners = [(side, y + rise), (out, y + rise), (out, y - rise), (side, y - rise)];
            add_route(layout, arrow, &corners.map(|(x, y)| Point { x, y }));
        }
    }
}

fn add_route(layout: &mut Layout, arrow: usize, line: &[Point]) {
    let start = layout.points.len() as u32;
    layout.points.extend(line);
    layout.routes[arrow] = start..layout.points.len() as u32;
}

/// Moves the drawing to the origin and measures it.
fn frame(layout: &mut Layout, sizes: &[Size]) {
    let (mut left, mut right, mut bottom) = (f64::INFINITY, f64::NEG_INFINITY, 0.0);
    let dots = layout.points.iter().map(|point| (point, &Size { width: 0.0, height: 0.0 }));
    for (centre, size) in layout.centres.iter().zip(sizes).chain(dots) {
        left = left.min(centre.x - size.width / 2.0);
        right = right.max(centre.x + size.width / 2.0);
        bottom = f64::max(bottom, centre.y + size.height / 2.0);
    }
    layout.centres.iter_mut().chain(&mut layout.points).for_each(|point| point.x -= left);
    layout.size = Size { width: right - left, height: bottom };
}
