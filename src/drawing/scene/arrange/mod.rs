//! Lays out a view: each open item on its own, from the inside out, and then as one box among its siblings.

mod level;
mod memory;
mod routing;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::geometry::point;
use super::metrics::{self, INSET, SPACING, TITLE_BAR};
use super::{Rect, Scene};
use crate::drawing::layout::{Layout, Point, Size};
use crate::drawing::view::View;
use level::{FrameLevel, FrameLevels, LayoutInput, PlacedLevel};
use memory::PlaceMemory;
use routing::Legs;

/// Remembers the layouts of the last view, so that opening a group lays out only it and the frames around it, and so
/// that what is laid out again keeps its order.
#[derive(Default)]
pub struct Arranger {
    node_size: Option<Size>,
    layouts: FxHashMap<LayoutInput, Rc<Layout>>,
    places: PlaceMemory,
}

impl Arranger {
    /// Every closed box gets `node_size`, whatever its text.
    pub fn with_node_size(node_size: Option<Size>) -> Self {
        Self { node_size, ..Self::default() }
    }

    pub fn arrange(&mut self, view: &View) -> Scene {
        let mut levels = FrameLevels::new(view);
        let legs = Legs::new(view, &mut levels);
        let (sizes, mut placed) = self.place(view, &levels);

        let mut rects = vec![Rect::default(); sizes.len()];
        for (level, placed) in levels.all.iter().zip(&mut placed) {
            if let Some(frame) = level.frame {
                placed.origin = origin_in(rects[frame.index()], level, placed.size);
            }
            for (slot, item) in level.items.iter().enumerate() {
                rects[item.index()] = Rect::centred(placed.centre(slot), sizes[item.index()]);
            }
        }
        self.places = PlaceMemory::new(view, &levels.all, &placed);
        let routes = legs.routes(&levels, &placed, &rects);
        Scene::new(view.clone(), placed[0].size, rects, routes)
    }

    /// The size of each item, and the layout of each level.
    fn place(&mut self, view: &View, levels: &FrameLevels) -> (Vec<Size>, Vec<PlacedLevel>) {
        let fixed = |id| self.node_size.filter(|_| !view[id].is_open());
        let mut sizes: Vec<Size> =
            view.ids().map(|id| fixed(id).unwrap_or_else(|| metrics::size_of(&view[id], &view.texts))).collect();
        let mut earlier = std::mem::take(&mut self.layouts);
        let mut all = Vec::new();
        for level in levels.all.iter().rev() {
            let placed = level.place(&sizes, !view.is_flat, self.places.of(view, level), |input, places| {
                let solve =
                    |input: &LayoutInput| earlier.remove(input).unwrap_or_else(|| Rc::new(input.solve(&places)));
                self.layouts.entry(input).or_insert_with_key(solve).clone()
            });
            if let Some(frame) = level.frame {
                let (above, below) = insets(level);
                let width = sizes[frame.index()].width.max(placed.size.width + 2.0 * INSET);
                sizes[frame.index()] = Size { width, height: above + placed.size.height + below };
            }
            all.push(placed);
        }
        all.reverse();
        (sizes, all)
    }
}

/// The room in a frame above and below its layout. Where edges cross, the layout has a gap of its own.
fn insets(level: &FrameLevel) -> (f64, f64) {
    let above =
        if level.has_entries() { TITLE_BAR + INSET / 2.0 - SPACING.between_ranks + INSET } else { TITLE_BAR + INSET };
    (above, if level.has_exits() { 0.0 } else { INSET })
}

fn origin_in(frame: Rect, level: &FrameLevel, content: Size) -> Point {
    point(frame.centre().x - content.width / 2.0, frame.top + insets(level).0)
}

#[test]
fn opening_a_group_keeps_the_layouts_of_the_others() {
    use crate::drawing::view::testing::{opening, six_scopes, view_of};

    let model = crate::graph::testing::model_of(&format!("{}; e/extra: e/n0", six_scopes()));
    let mut arranger = Arranger::default();
    arranger.arrange(&view_of(&model, &opening(&["b"])));
    let before: Vec<Rc<Layout>> = arranger.layouts.values().cloned().collect();
    arranger.arrange(&view_of(&model, &opening(&["b", "e"])));
    let kept = arranger.layouts.values().filter(|layout| before.iter().any(|earlier| Rc::ptr_eq(earlier, layout)));
    assert_eq!((kept.count(), arranger.layouts.len()), (1, 3));
}

#[test]
fn a_new_node_leaves_distant_boxes_on_their_sides() {
    use crate::drawing::view::{Folding, testing::view_of};
    use crate::graph::testing::model_with_edges;

    // Four lanes, with a few edges across.
    let edges: Vec<(u32, u32)> =
        (4..60).map(|node| (node - 4, node)).chain((5..60).step_by(5).map(|node| (node - 3, node))).collect();
    let swaps = |cut: usize| {
        let mut arranger = Arranger::default();
        let before = arranger.arrange(&view_of(&model_with_edges(60, &edges), &Folding::default()));
        let mut edited = edges.clone();
        edited.extend([(edges[cut].0, 60), (60, edges[cut].1)]);
        let after = arranger.arrange(&view_of(&model_with_edges(61, &edited), &Folding::default()));
        let is_left = |scene: &Scene, a, b| scene.rect(a).centre().x < scene.rect(b).centre().x;
        let pairs = before.view.ids().flat_map(|a| before.view.ids().map(move |b| (a, b)));
        let side_by_side = pairs.filter(|&(a, b)| [&before, &after].iter().all(|it| it.rect(a).top == it.rect(b).top));
        side_by_side.filter(|&(a, b)| is_left(&before, a, b) != is_left(&after, a, b)).count()
    };
    assert_eq!((0..40).map(swaps).sum::<usize>(), 0);
}
