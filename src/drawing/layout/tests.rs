use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

const SPACING: Spacing = Spacing { between_boxes: 20.0, between_ranks: 40.0 };
const BOX: Size = Size { width: 120.0, height: 36.0 };
const TOLERANCE: f64 = 1e-6;

fn arrows(pairs: impl IntoIterator<Item = (u32, u32)>) -> Vec<Arrow> {
    pairs.into_iter().map(|(from, to)| Arrow { from, to, port: 0, loops_back: false }).collect()
}

fn lay_out(sizes: &[Size], arrows: &[Arrow], spacing: Spacing) -> Layout {
    lay_out_framed(sizes, arrows, spacing, [&[], &[]], &EarlierPlaces::default())
}

fn draw(boxes: u32, pairs: impl IntoIterator<Item = (u32, u32)>) -> Layout {
    lay_out(&vec![BOX; boxes as usize], &arrows(pairs), SPACING)
}

/// How far a point is outside a box, or negative inside it.
fn outside(point: Point, centre: Point, size: Size) -> f64 {
    f64::max((point.x - centre.x).abs() - size.width / 2.0, (point.y - centre.y).abs() - size.height / 2.0)
}

fn cuts(a: Point, b: Point, centre: Point, size: Size) -> bool {
    let inside = |from: f64, to: f64, middle: f64, length: f64| {
        let [low, high] = [-1.0, 1.0].map(|side| (middle + side * (length / 2.0 - 0.01) - from) / (to - from));
        (low.min(high), low.max(high))
    };
    let (across, down) = (inside(a.x, b.x, centre.x, size.width), inside(a.y, b.y, centre.y, size.height));
    across.0.max(down.0).max(0.0) < across.1.min(down.1).min(1.0)
}

/// Boxes of very different sizes, with any arrows at all.
fn drawings() -> impl Strategy<Value = (Vec<Size>, Vec<Arrow>)> {
    let side = || prop_oneof![4 => 20.0..150.0, 1 => 150.0..2000.0];
    let size = (side(), side()).prop_map(|(width, height)| Size { width, height });
    prop::collection::vec(size, 1..24).prop_flat_map(|sizes| {
        let boxes = sizes.len() as u32;
        let arrow = (0..boxes, 0..boxes, 0..2u32, prop::bool::weighted(0.1));
        let arrow = arrow.prop_map(|(from, to, port, loops_back)| Arrow { from, to, port, loops_back });
        (Just(sizes), prop::collection::vec(arrow, 0..2 * boxes as usize))
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn boxes_keep_apart_and_inside_the_frame((sizes, arrows) in drawings()) {
        let layout = lay_out(&sizes, &arrows, SPACING);
        let middle = Point { x: layout.size.width / 2.0, y: layout.size.height / 2.0 };
        prop_assert!(layout.points.iter().all(|&point| outside(point, middle, layout.size) < TOLERANCE));
        for (id, (&centre, size)) in layout.centres.iter().zip(&sizes).enumerate() {
            let room = Size { width: layout.size.width - size.width, height: layout.size.height - size.height };
            prop_assert!(outside(centre, middle, room) < TOLERANCE);
            for (&other, other_size) in layout.centres.iter().zip(&sizes).take(id) {
                let both = Size { width: size.width + other_size.width, height: size.height + other_size.height };
                prop_assert!(outside(other, centre, both) > SPACING.between_boxes - TOLERANCE);
            }
        }
    }

    #[test]
    fn routes_join_their_boxes_and_cut_none((sizes, arrows) in drawings()) {
        let layout = lay_out(&sizes, &arrows, SPACING);
        for (id, arrow) in arrows.iter().enumerate() {
            let route = layout.route(id);
            for (end, owner) in [(route[0], arrow.from as usize), (route[route.len() - 1], arrow.to as usize)] {
                prop_assert!(outside(end, layout.centres[owner], sizes[owner]).abs() < TOLERANCE);
            }
            for (&centre, &size) in layout.centres.iter().zip(&sizes) {
                prop_assert!(!route.windows(2).any(|step| cuts(step[0], step[1], centre, size)));
            }
        }
    }

    #[test]
    fn the_same_input_gives_the_same_picture((sizes, arrows) in drawings()) {
        prop_assert_eq!(lay_out(&sizes, &arrows, SPACING), lay_out(&sizes, &arrows, SPACING));
    }

    #[test]
    fn every_arrow_has_its_own_head((sizes, arrows) in drawings()) {
        let layout = lay_out(&sizes, &arrows, SPACING);
        let heads: Vec<_> = (0..arrows.len()).map(|id| layout.route(id).last()).collect();
        prop_assert!((0..heads.len()).all(|id| !heads[..id].contains(&heads[id])));
    }

    #[test]
    fn framed_boxes_are_alone_at_the_top_and_bottom((mut sizes, mut arrows) in drawings(), inner in any::<[u8; 4]>()) {
        let boxes = sizes.len() as u32;
        let (top, bottom) = ([boxes, boxes + 1], [boxes + 2, boxes + 3]);
        let [a, b, c, d] = inner.map(|id| u32::from(id) % boxes);
        sizes.extend([Size::default(); 4]);
        arrows.extend(self::arrows([(top[0], a), (top[1], b), (c, bottom[0]), (d, bottom[1])]));
        let layout = lay_out_framed(&sizes, &arrows, SPACING, [&top, &bottom], &EarlierPlaces::default());
        let height = layout.size.height;
        let ys: Vec<f64> = layout.centres.iter().map(|centre| centre.y).collect();
        let (inside, on_frame) = ys.split_at(boxes as usize);
        prop_assert!(on_frame.iter().zip([0.0, 0.0, height, height]).all(|(y, end)| (y - end).abs() < TOLERANCE));
        prop_assert!(inside.iter().zip(&sizes).all(|(&y, size)| y.min(height - y) > size.height / 2.0));
        prop_assert_eq!(layout.route(arrows.len() - 1).last(), layout.centres.last());
    }

    #[test]
    fn without_cycles_only_loop_backs_point_up((sizes, mut arrows) in drawings()) {
        arrows.retain(|arrow| arrow.from != arrow.to);
        arrows.iter_mut().for_each(|arrow| arrow.loops_back = arrow.from > arrow.to);
        let layout = lay_out(&sizes, &arrows, SPACING);
        for (id, arrow) in arrows.iter().enumerate() {
            prop_assert!(layout.route(id).windows(2).all(|step| (step[1].y < step[0].y) == arrow.loops_back));
        }
    }
}

#[test]
fn a_chain_is_straight() {
    let layout = draw(3, [(0, 1), (1, 2)]);
    assert_eq!(layout.size, Size { width: 120.0, height: 188.0 });
    assert_eq!(layout.route(1), [Point { x: 60.0, y: 112.0 }, Point { x: 60.0, y: 152.0 }]);
}

fn xs(layout: &Layout) -> Vec<f64> {
    layout.centres.iter().map(|centre| centre.x).collect()
}

fn points_up(layout: &Layout, arrow: usize) -> bool {
    layout.route(arrow)[1].y < layout.route(arrow)[0].y
}

fn aspect(layout: &Layout) -> f64 {
    layout.size.width / layout.size.height
}

#[test]
fn nothing_takes_no_room() {
    assert_eq!(draw(0, []), Layout::default());
}

#[test]
fn a_diamond_is_symmetric_and_in_written_order() {
    assert_eq!(xs(&draw(4, [(0, 1), (0, 2), (1, 3), (2, 3)])), [130.0, 60.0, 200.0, 130.0]);
}

#[test]
fn a_parent_is_centred_over_distant_children() {
    let xs = xs(&draw(7, [(0, 1), (0, 2), (1, 3), (1, 4), (2, 5), (2, 6)]));
    assert_eq!(xs, [270.0, 130.0, 410.0, 60.0, 200.0, 340.0, 480.0]);
}

#[test]
fn centring_does_not_push_a_source_away_from_its_user() {
    let sizes = [BOX, BOX, Size { width: 2000.0, ..BOX }, BOX, BOX, BOX];
    let xs = xs(&lay_out(&sizes, &arrows([(0, 3), (1, 3), (1, 2), (2, 4), (4, 5)]), SPACING));
    assert!((xs[0] - xs[3]).abs() <= 70.0, "{xs:?}");
}

#[test]
fn the_main_line_stays_straight_past_side_inputs_and_a_shortcut() {
    let spine = (0..6).map(|id| (id, id + 1));
    let layout = draw(9, spine.chain([(2, 6), (7, 3), (8, 4)]));
    assert_eq!(xs(&layout)[..7], [layout.centres[0].x; 7]);
    assert_eq!((0..6).map(|arrow| layout.route(arrow).len()).max(), Some(2));
}

#[test]
fn a_source_sits_just_above_its_first_user() {
    let layout = draw(6, [(0, 1), (1, 2), (2, 3), (3, 4), (5, 3), (5, 4)]);
    assert_eq!(layout.centres[5].y, layout.centres[2].y);
}

#[test]
fn one_output_has_one_port_and_another_has_its_own() {
    let mut arrows = arrows([(0, 1), (0, 2), (0, 3)]);
    arrows[2].port = 1;
    let layout = lay_out(&[BOX; 4], &arrows, SPACING);
    assert_eq!(layout.route(0)[0], layout.route(1)[0]);
    assert!(layout.route(2)[0].x > layout.route(1)[0].x);
}

#[test]
fn a_ring_is_broken_where_it_returns_to_its_entry() {
    let layout = draw(4, [(3, 2), (2, 0), (0, 1), (1, 2)]);
    assert_eq!([0, 1, 2, 3].map(|arrow| points_up(&layout, arrow)), [false, false, false, true]);
}

#[test]
fn a_pinned_box_with_an_input_is_not_held() {
    let layout = lay_out_framed(&[BOX; 2], &arrows([(0, 1)]), SPACING, [&[1], &[0]], &EarlierPlaces::default());
    assert_eq!(layout, draw(2, [(0, 1)]));
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let draw_chain = || draw(100_000, (1..100_000).map(|id| (id - 1, id))).size.width;
    assert_eq!(std::thread::Builder::new().stack_size(256 << 10).spawn(draw_chain).unwrap().join().unwrap(), 120.0);
}

#[test]
fn lone_boxes_and_big_fans_form_blocks() {
    let fan_out = draw(5000, (1..5000).map(|id| (0, id)));
    let fan_in = draw(500, (1..500).map(|id| (id, 0)));
    for layout in [draw(5000, []), fan_out, fan_in] {
        assert!((0.5..3.0).contains(&aspect(&layout)), "{:?}", layout.size);
    }
}

#[test]
fn a_hub_that_feeds_every_rank_has_routes_of_bounded_length() {
    let layout = draw(3000, (1..3000).flat_map(|id| [(id - 1, id), (0, id)]));
    assert!((0..2 * 2999).all(|arrow| layout.route(arrow).len() <= 52));
}

#[test]
fn absurd_sizes_do_not_panic() {
    for side in [0.0, -5.0, 1e300, f64::INFINITY, f64::NAN] {
        let sizes = [Size { width: side, height: side }; 6];
        let layout = lay_out(&sizes, &arrows([(0, 1), (0, 2), (1, 3), (2, 3), (0, 3), (4, 4)]), SPACING);
        assert_eq!(layout.centres.len(), 6);
    }
}
