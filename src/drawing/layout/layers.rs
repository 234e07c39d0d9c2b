//! The ranked drawing as upright pieces, joined by links that each cross one gap between ranks.
//!
//! However many ranks an edge passes, it needs at most one new piece, so everything here is linear in size.

use super::cycles::{DownEdge, Outlet};
use super::union_find::UnionFind;
use crate::source::CompactSort;

/// A trunk is the chain of lanes that long edges from one outlet share. After this many lanes a new trunk starts, which
/// bounds the bends of any one route.
const MAX_LANES_PER_TRUNK: usize = 24;

pub struct Layers {
    pub boxes: usize,
    pub ranks: usize,
    /// The boxes, then the lanes.
    pub pieces: Vec<LayerPiece>,
    /// The last link of each edge, then the link into each lane.
    pub links: Vec<LayerLink>,
    pub strands: usize,
    /// The strand of each piece. A strand is a run of pieces with no fork or join, and is drawn straight.
    pub strand_of: Vec<u32>,
}

/// A box, or a lane in which edges from one outlet pass some ranks.
#[derive(Clone, Copy)]
pub struct LayerPiece {
    pub top: u32,
    pub bottom: u32,
}

/// Joins the bottom of one piece to the top of another in the next rank.
#[derive(Clone, Copy)]
pub struct LayerLink {
    pub upper: u32,
    pub lower: u32,
    pub outlet: Outlet,
    /// How many edges run along it.
    pub edges: u32,
}

impl Layers {
    pub fn new(ranks: &[u32], edges: &[DownEdge]) -> Self {
        let mut layers = Self {
            boxes: ranks.len(),
            ranks: ranks.iter().max().map_or(0, |&last| last as usize + 1),
            pieces: ranks.iter().map(|&rank| LayerPiece { top: rank, bottom: rank }).collect(),
            links: edges
                .iter()
                .map(|&DownEdge { upper, lower, outlet, .. }| LayerLink { upper, lower, outlet, edges: 1 })
                .collect(),
            strands: 0,
            strand_of: Vec::new(),
        };
        let length = |edge: &DownEdge| ranks[edge.lower as usize] - ranks[edge.upper as usize];
        let long = (0..).zip(edges).filter(|(_, edge)| length(edge) > 1);
        let mut long: Vec<_> =
            long.map(|(id, edge)| ((edge.upper, edge.outlet), ranks[edge.lower as usize], id)).collect();
        long.compact_sort();
        for from_one_outlet in long.chunk_by(|a, b| a.0 == b.0) {
            let stops: Vec<u32> = from_one_outlet.iter().map(|&(.., edge)| edge).collect();
            let by_rank: Vec<_> =
                stops.chunk_by(|&a, &b| length(&edges[a as usize]) == length(&edges[b as usize])).collect();
            by_rank.chunks(MAX_LANES_PER_TRUNK).for_each(|stops| layers.add_trunk(stops));
        }
        layers.find_strands();
        layers
    }

    pub fn lanes(&self) -> usize {
        self.pieces.len() - self.boxes
    }

    pub fn is_lane(&self, piece: u32) -> bool {
        piece as usize >= self.boxes
    }

    /// The gap that a link crosses. Gap `n` lies under rank `n`.
    pub fn gap(&self, link: &LayerLink) -> u32 {
        self.pieces[link.upper as usize].bottom
    }

    /// The links of an edge, from its lower box up.
    pub fn path(&self, edge: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(edge), |&link| {
            let upper = self.links[link].upper;
            self.is_lane(upper).then(|| self.links.len() - (self.pieces.len() - upper as usize))
        })
    }

    /// Adds a lane down to each stop, which is the edges that end in one rank.
    fn add_trunk(&mut self, stops: &[&[u32]]) {
        let LayerLink { mut upper, outlet, .. } = self.links[stops[0][0] as usize];
        let mut edges = stops.iter().map(|stop| stop.len() as u32).sum();
        for stop in stops {
            let (lane, user) = (self.pieces.len() as u32, self.links[stop[0] as usize].lower);
            let top = self.pieces[upper as usize].bottom + 1;
            self.pieces.push(LayerPiece { top, bottom: self.pieces[user as usize].top - 1 });
            self.links.push(LayerLink { upper, lower: lane, outlet, edges });
            stop.iter().for_each(|&edge| self.links[edge as usize].upper = lane);
            edges -= stop.len() as u32;
            upper = lane;
        }
    }

    fn find_strands(&mut self) {
        // Repeated links between two pieces are neither a fork nor a join.
        let (mut below, mut above) = (vec![None; self.pieces.len()], vec![None; self.pieces.len()]);
        let (mut forks, mut joins) = (vec![false; self.pieces.len()], vec![false; self.pieces.len()]);
        for &LayerLink { upper, lower, .. } in &self.links {
            forks[upper as usize] |= *below[upper as usize].get_or_insert(lower) != lower;
            joins[lower as usize] |= *above[lower as usize].get_or_insert(upper) != upper;
        }
        let mut strands = UnionFind::new(self.pieces.len());
        for &LayerLink { upper, lower, .. } in &self.links {
            // The lanes from a block of sources must be free to gather at its side.
            let leaves_block = above[upper as usize].is_none() && self.is_lane(lower);
            if !forks[upper as usize] && !joins[lower as usize] && !leaves_block {
                strands.join(upper, lower);
            }
        }
        (self.strands, self.strand_of) = strands.numbered();
    }
}
