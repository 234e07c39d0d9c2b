//! Layered layout of boxes and arrows, top to bottom. Knows nothing of graphs, names or groups.
//!
//! `docs/layout.md` describes the passes and their reasons.

mod csr;
mod cycles;
mod effort;
mod layers;
mod order;
mod pack;
mod parts;
mod place;
mod ports;
mod rank;
mod route;
mod rows;
mod solver;
#[cfg(test)]
mod tests;
mod types;
mod union_find;

pub use types::{Arrow, EarlierPlaces, Layout, Point, Size, Spacing};

use effort::Effort;
use layers::Layers;
use parts::Part;

/// Places the boxes so that arrows point down wherever they can, and routes each arrow around the boxes.
///
/// The boxes in `top` are alone on the first rank and those in `bottom` alone on the last. They mark where arrows cross
/// a frame. One that needs something above it, or below it, is not held there.
pub fn lay_out_framed(
    sizes: &[Size],
    arrows: &[Arrow],
    spacing: Spacing,
    [top, bottom]: [&[u32]; 2],
    earlier: &EarlierPlaces,
) -> Layout {
    let effort = Effort::for_total(sizes.len() + arrows.len());
    let parts = parts::split(sizes, arrows, top, bottom);
    let drawings = parts.iter().map(|part| lay_out_part(part, spacing, effort, earlier)).collect();
    pack::pack(&parts, drawings, spacing)
}

fn lay_out_part(part: &Part, spacing: Spacing, effort: Effort, earlier: &EarlierPlaces) -> Layout {
    let Part { sizes, arrows, .. } = part;
    if let ([size], []) = (&sizes[..], &arrows[..]) {
        let centre = Point { x: size.width / 2.0, y: size.height / 2.0 };
        return Layout { size: *size, centres: vec![centre], ..Layout::default() };
    }
    let edges = cycles::point_down(sizes.len(), arrows);
    let ranks = rank::rank(sizes, &part.pins, &edges, effort);
    let layers = Layers::new(&ranks, &edges);
    let mut orders = order::candidates(&layers, effort);
    if !earlier.boxes.is_empty() {
        order::prefer_earlier(&mut orders, &layers, &earlier_xs(part, &edges, &layers, earlier));
    }
    let xs = place::place(&layers, &orders, sizes, &route::loop_room(sizes.len(), arrows), spacing, effort);
    let ends = ports::attach(&layers, sizes, &xs);
    route::route(part, &edges, &layers, &xs, &ends, spacing)
}

/// By piece.
fn earlier_xs(part: &Part, edges: &[cycles::DownEdge], layers: &Layers, earlier: &EarlierPlaces) -> Vec<Option<f64>> {
    let mut xs: Vec<_> = part.box_ids.iter().map(|&id| *earlier.boxes.get(id as usize)?).collect();
    xs.resize(layers.pieces.len(), None);
    for (edge, link) in edges.iter().zip(&layers.links).filter(|(_, link)| layers.is_lane(link.upper)) {
        let x = earlier.arrows.get(part.arrow_ids[edge.arrow as usize] as usize).copied().flatten();
        xs[link.upper as usize] = xs[link.upper as usize].or(x);
    }
    xs
}
