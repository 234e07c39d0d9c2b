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

pub use types::{Arrow, Layout, Point, Size, Spacing};

use effort::Effort;
use layers::Layers;
use parts::Part;

/// Places the boxes so that arrows point down wherever they can, and routes each arrow around the boxes.
///
/// The boxes in `top` are alone on the first rank and those in `bottom` alone on the last. They mark where arrows cross
/// a frame. One that needs something above it, or below it, is not held there.
pub fn lay_out_framed(sizes: &[Size], arrows: &[Arrow], spacing: Spacing, top: &[u32], bottom: &[u32]) -> Layout {
    let effort = Effort::for_total(sizes.len() + arrows.len());
    let parts = parts::split(sizes, arrows, top, bottom);
    let drawings = parts.iter().map(|part| lay_out_part(part, spacing, effort)).collect();
    pack::pack(&parts, drawings, spacing)
}

fn lay_out_part(part: &Part, spacing: Spacing, effort: Effort) -> Layout {
    let Part { sizes, arrows, .. } = part;
    if let ([size], []) = (&sizes[..], &arrows[..]) {
        let centre = Point { x: size.width / 2.0, y: size.height / 2.0 };
        return Layout { size: *size, centres: vec![centre], ..Layout::default() };
    }
    let edges = cycles::point_down(sizes.len(), arrows);
    let ranks = rank::rank(sizes, &part.pins, &edges, effort);
    let layers = Layers::new(&ranks, &edges);
    let orders = order::candidates(&layers, effort);
    let xs = place::place(&layers, &orders, sizes, &route::loop_room(sizes.len(), arrows), spacing, effort);
    let ends = ports::attach(&layers, sizes, &xs);
    route::route(part, &edges, &layers, &xs, &ends, spacing)
}
