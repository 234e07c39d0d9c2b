use proptest::prelude::*;

use super::*;
use crate::drawing::layout::{Arrow, cycles, rank};
use crate::testing::seeded;

const BOXES: usize = 16;
const FULL: Effort = Effort(1.0);

fn layers(pairs: impl IntoIterator<Item = (u32, u32)>) -> Layers {
    let arrows: Vec<_> = pairs.into_iter().map(|(from, to)| Arrow { from, to, port: 0, loops_back: false }).collect();
    let edges = cycles::point_down(BOXES, &arrows);
    Layers::new(&rank::rank(&[Default::default(); BOXES], &[None; BOXES], &edges, FULL), &edges)
}

/// Compares every two things that pass through each gap.
fn count_slowly(segment_graph: &SegmentGraph, positions: &[u32]) -> u64 {
    let mut crossings = 0;
    for gap in 0..segment_graph.ranks {
        let passing = segment_graph
            .strands
            .iter()
            .zip(positions)
            .filter(|(strand, _)| (strand.top..strand.bottom).contains(&gap));
        let mut lines: Vec<_> = passing.map(|(strand, &position)| (position, position, strand.edges)).collect();
        let position = |strand: u32| positions[strand as usize];
        lines.extend(
            segment_graph.gaps[gap].iter().map(|link| (position(link.upper), position(link.lower), link.edges)),
        );
        for a in &lines {
            crossings += lines.iter().filter(|b| a.0 < b.0 && a.1 > b.1).map(|b| u64::from(a.2 * b.2)).sum::<u64>();
        }
    }
    crossings
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn an_order_knows_its_crossings(pairs in prop::collection::vec((0..BOXES as u32, 0..BOXES as u32), 0..40)) {
        let layers = layers(pairs);
        for order in candidates(&layers, FULL) {
            prop_assert_eq!(&inverse(&inverse(&order.positions)), &order.positions);
            prop_assert_eq!(order.crossings, count_slowly(&SegmentGraph::new(&layers), &order.positions));
        }
    }

    #[test]
    fn a_tree_has_no_crossings(parents in any::<[u32; BOXES]>(), is_upside_down: bool) {
        let branches = (1..BOXES as u32).map(|child| (parents[child as usize] % child, child));
        let layers = layers(branches.map(|(a, b)| if is_upside_down { (b, a) } else { (a, b) }));
        prop_assert_eq!(candidates(&layers, FULL)[0].crossings, 0);
    }
}
