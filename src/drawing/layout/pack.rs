//! Packs the connected parts into a rectangle shaped like a screen.

use super::parts::{Part, Pin};
use super::{Layout, Point, Size, Spacing};
use crate::source::CompactSort;

const WIDTH_OVER_HEIGHT: f64 = 1.6;

/// Joins the drawings of the parts. A framed part must reach both ends, so the others go beside it.
pub fn pack(parts: &[Part], mut drawings: Vec<Layout>, spacing: Spacing) -> Layout {
    let margin = spacing.between_boxes.max(spacing.between_ranks * 0.75);
    let framed = parts.iter().position(Part::is_framed);
    let loose = (0..parts.len()).filter(|&part| Some(part) != framed);
    let (mut size, mut corners) = shelve(&loose.map(|part| drawings[part].size).collect::<Vec<_>>(), margin);
    if let Some(framed) = framed {
        let drawing = &mut drawings[framed];
        let beside = if corners.is_empty() { Point::default() } else { Point { x: margin, y: margin } };
        for corner in &mut corners {
            *corner = Point { x: drawing.size.width + beside.x + corner.x, y: beside.y + corner.y };
        }
        corners.insert(framed, Point::default());
        size.width += drawing.size.width + beside.x;
        size.height = drawing.size.height.max(size.height + 2.0 * beside.y);
        stretch(&parts[framed], drawing, size.height);
    }
    Layout { size, ..merge(parts, drawings, &corners) }
}

/// Lowers the boxes on the bottom of the frame, with the ends of their arrows.
fn stretch(part: &Part, drawing: &mut Layout, height: f64) {
    let drop = height - drawing.size.height;
    let is_low = |id: u32| part.pins[id as usize] == Some(Pin::Bottom);
    for (_, centre) in (0..).zip(&mut drawing.centres).filter(|&(id, _)| is_low(id)) {
        centre.y += drop;
    }
    for (arrow, route) in part.arrows.iter().zip(&drawing.routes) {
        for (_, end) in [(arrow.from, route.start), (arrow.to, route.end - 1)].into_iter().filter(|&(id, _)| is_low(id))
        {
            drawing.points[end as usize].y += drop;
        }
    }
}

fn merge(parts: &[Part], drawings: Vec<Layout>, corners: &[Point]) -> Layout {
    let mut whole = Layout {
        size: Size::default(),
        centres: vec![Point::default(); parts.iter().map(|part| part.sizes.len()).sum()],
        points: Vec::with_capacity(drawings.iter().map(|drawing| drawing.points.len()).sum()),
        routes: vec![0..0; parts.iter().map(|part| part.arrows.len()).sum()],
    };
    for ((part, drawing), corner) in parts.iter().zip(drawings).zip(corners) {
        let shift = |point: &Point| Point { x: point.x + corner.x, y: point.y + corner.y };
        for (&id, centre) in part.box_ids.iter().zip(&drawing.centres) {
            whole.centres[id as usize] = shift(centre);
        }
        let first = whole.points.len() as u32;
        for (&id, route) in part.arrow_ids.iter().zip(drawing.routes) {
            whole.routes[id as usize] = first + route.start..first + route.end;
        }
        whole.points.extend(drawing.points.iter().map(shift));
    }
    whole
}

/// Returns the size of the whole and the top left corner of each part.
fn shelve(parts: &[Size], margin: f64) -> (Size, Vec<Point>) {
    let padded = |part: usize| Size { width: parts[part].width + margin, height: parts[part].height + margin };
    let mut tallest_first: Vec<usize> = (0..parts.len()).collect();
    tallest_first.compact_sort_by(|&a, &b| parts[b].height.total_cmp(&parts[a].height));

    let width = row_width((0..parts.len()).map(padded));
    let mut free = vec![(Point::default(), Size { width, height: f64::INFINITY })];
    let (mut whole, mut corners) = (Size::default(), vec![Point::default(); parts.len()]);
    for part in tallest_first {
        let Size { width, height } = padded(part);
        // The first room on the stack is full width and endless, so something always fits.
        while free.len() > 1 && free.pop_if(|(_, room)| room.width < width || room.height < height).is_some() {}
        let Some((corner, room)) = free.pop() else { break };
        free.push((Point { y: corner.y + height, ..corner }, Size { height: room.height - height, ..room }));
        free.push((Point { x: corner.x + width, ..corner }, Size { width: room.width - width, height }));
        corners[part] = corner;
        whole.width = whole.width.max(corner.x + parts[part].width);
        whole.height = whole.height.max(corner.y + parts[part].height);
    }
    (whole, corners)
}

fn row_width(parts: impl Iterator<Item = Size> + Clone) -> f64 {
    let area: f64 = parts.clone().map(|part| part.width * part.height).sum();
    let widest = parts.map(|part| part.width).fold(0.0, f64::max);
    widest.max((area * WIDTH_OVER_HEIGHT).sqrt())
}
