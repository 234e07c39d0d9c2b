use proptest::prelude::*;

use super::geometry::point;
use super::*;
use crate::drawing::view::testing::{any_sketch, chain_through, opening, six_scopes, view_of};
use crate::drawing::view::{Folding, Overlay};
use crate::graph::testing::{model_of, model_with_edges};

const SCREEN: Size = Size { width: 800.0, height: 800.0 };

fn scene_of(sketch: &str, folding: &Folding) -> Scene {
    Arranger::default().arrange(&view_of(&model_of(sketch), folding))
}

fn viewer_of(scene: &Scene) -> Viewer {
    let mut viewer = Viewer::default();
    viewer.screen = SCREEN;
    viewer.start(scene, None);
    viewer
}

fn spot_of(viewer: &Viewer, scene: &Scene, title: &str) -> Point {
    viewer.projection().to_screen(scene.handle(scene.view.titled(title)).centre())
}

#[derive(Default)]
struct Recorder {
    figures: usize,
    pens: Vec<Pen>,
    texts: Vec<String>,
}

impl Recorder {
    fn of(viewer: &Viewer, scene: &Scene) -> Self {
        let mut recorder = Self::default();
        viewer.picture(scene, &Palette::LIGHT).paint(&mut recorder);
        recorder
    }
}

impl Surface for Recorder {
    fn fill(&mut self, path: &Path, _: Colour) {
        self.figures += path.data().matches('M').count();
    }

    fn stroke(&mut self, path: &Path, pen: Pen) {
        self.fill(path, pen.colour);
        self.pens.push(pen);
    }

    fn text(&mut self, text: &str, _: Point, _: Font) {
        self.texts.push(text.into());
    }
}

#[test]
fn an_edge_runs_through_frames_from_box_to_box() {
    let scene = scene_of(&six_scopes(), &opening(&["b", "c"]));
    let in_frame = |item: ItemId, title| scene.view[item].parent == Some(scene.view.titled(title));
    let index = scene.view.edges.iter().position(|edge| in_frame(edge.from, "b") && in_frame(edge.to, "c")).unwrap();
    let (edge, route) = (scene.view.edges[index], scene.route(index));
    assert_eq!([route[0].y, route[route.len() - 1].y], [scene.rect(edge.from).bottom, scene.rect(edge.to).top]);
    assert!(route.is_sorted_by(|a, b| a.y <= b.y));
}

#[test]
fn only_what_is_in_view_is_painted_and_far_views_are_thinned() {
    let chain: Vec<_> = (1..20_000).map(|node| (node - 1, node)).collect();
    let view = view_of(&model_with_edges(20_000, &chain), &Folding { flat: true, ..Folding::default() });
    let scene = Arranger::default().arrange(&view);
    let mut viewer = viewer_of(&scene);
    let near = Recorder::of(&viewer, &scene);
    assert!(near.texts.contains(&"n0".into()) && near.texts.contains(&"#1".into()) && near.texts.len() < 40);

    viewer.run(&scene, ViewerCommand::Fit);
    let far = Recorder::of(&viewer, &scene);
    assert!(far.texts.is_empty() && (200..2500).contains(&far.figures), "{} figures", far.figures);
}

#[test]
fn control_edges_are_dashed_cycles_red_and_the_selection_lit() {
    let scene = scene_of("a; b: ^a; c: d; d: c", &Folding::default());
    let mut viewer = viewer_of(&scene);
    let has_pen = |viewer: &Viewer, colour, is_dashed| {
        Recorder::of(viewer, &scene).pens.iter().any(|pen| pen.colour == colour && (pen.dash > 0.0) == is_dashed)
    };
    let Palette { edge, error, accent, .. } = Palette::LIGHT;
    assert!(has_pen(&viewer, edge, true) && has_pen(&viewer, error, false) && !has_pen(&viewer, accent, true));
    viewer.select(&scene, Some(scene.view.titled("b")));
    assert!(has_pen(&viewer, accent, true));
}

#[test]
fn names_stay_text_in_svg() {
    let svg = Sheet::new(
        &scene_of("<b>&co; z: <b>&co", &Folding::default()),
        &Palette::DARK,
        &Overlay::default(),
        Crop::None,
    )
    .to_svg();
    assert!(svg.contains(">&lt;b&gt;&amp;co</text>") && svg.contains(r##"fill="#111318""##));
}

#[test]
fn zooming_keeps_the_point_under_the_pointer() {
    let scene = scene_of("a; b: a; c: b", &Folding::default());
    let mut viewer = viewer_of(&scene);
    let (spot, zoom) = (spot_of(&viewer, &scene, "c"), viewer.camera.zoom);
    viewer.apply(&scene, Motion { shift: Point::default(), factor: 2.0, spot });
    assert_eq!(viewer.camera.zoom, zoom * 2.0);
    assert_eq!(viewer.click(&scene, spot), ViewerRequest::Select(Some(scene.view.titled("c"))));
    assert_eq!(viewer.click(&scene, point(1.0, 1.0)), ViewerRequest::Select(None));
}

#[test]
fn a_clicked_group_stays_under_the_pointer_if_it_fits_there() {
    let [closed, open] = [Folding::default(), opening(&["e"])].map(|folding| scene_of(&six_scopes(), &folding));
    let mut viewer = Viewer::default();
    viewer.screen = Size { width: 1000.0, height: 4000.0 };
    viewer.start(&closed, None);
    let spot = spot_of(&viewer, &closed, "e");
    for (old, new) in [(&closed, &open), (&open, &closed)] {
        assert_eq!(viewer.click(old, spot), ViewerRequest::Toggle(old.view.titled("e")));
        viewer.follow(old, new, None);
        assert!(geometry::distance(spot_of(&viewer, new, "e"), spot) < 0.01);
    }
}

#[test]
fn an_opened_group_is_framed_at_a_readable_zoom_and_has_its_rank_to_itself() {
    let sketch = format!("{}; beside: d/n11; z: beside e/n11", six_scopes());
    let [closed, open] = [Folding::default(), opening(&["e"])].map(|folding| scene_of(&sketch, &folding));
    let mut viewer = viewer_of(&closed);
    viewer.camera.zoom = 0.2;
    viewer.click(&closed, spot_of(&viewer, &closed, "e"));
    viewer.follow(&closed, &open, None);
    let [frame, beside] = ["e", "beside"].map(|title| open.rect(open.view.titled(title)));
    assert!(viewer.camera.zoom >= 0.66 && viewer.projection().seen().encloses(open.handle(open.view.titled("e"))));
    assert!(beside.bottom < frame.top);
}

#[test]
fn a_cropped_picture_says_so_and_leaves_out_what_is_far() {
    let scene = scene_of(&crate::drawing::view::testing::chain_through([""], 30), &Folding::default());
    let svg = |crop| Sheet::new(&scene, &Palette::LIGHT, &Overlay::default(), crop).to_svg();
    let (whole, cropped) = (svg(Crop::None), svg(Crop::Around(scene.view.titled("n20"))));
    assert!(whole.contains(">n3<") && !whole.contains("Cropped"));
    assert!(cropped.contains(">n21<") && !cropped.contains(">n3<") && cropped.contains("Cropped to n20."));
}

#[test]
fn an_edit_that_shifts_every_stretch_keeps_the_zoom() {
    let [old, new] = [3000, 3016].map(|length| scene_of(&chain_through([""], length), &Folding::default()));
    let mut viewer = viewer_of(&old);
    viewer.camera.zoom = 1.7;
    viewer.follow(&old, &new, None);
    assert_eq!(viewer.camera.zoom, 1.7);
}

#[test]
fn an_edit_above_the_selection_does_not_move_it() {
    let [old, new] = ["a; b: a", "z; a: z; b: a"].map(|sketch| scene_of(sketch, &Folding::default()));
    let mut viewer = viewer_of(&old);
    viewer.select(&old, Some(old.view.titled("b")));
    let spot = spot_of(&viewer, &old, "b");
    viewer.follow(&old, &new, Some(new.view.titled("b")));
    assert!(geometry::distance(spot_of(&viewer, &new, "b"), spot) < 0.01);
}

#[test]
fn a_tall_scene_starts_readable_at_its_top_or_its_selection() {
    let scene = scene_of(&chain_through([""], 60), &Folding::default());
    let mut viewer = viewer_of(&scene);
    let sees = |viewer: &Viewer, title| Rect::of_size(SCREEN).contains(spot_of(viewer, &scene, title));
    assert!(viewer.camera.zoom > 0.8 && sees(&viewer, "x") && !sees(&viewer, "n40"));
    viewer.start(&scene, Some(scene.view.titled("n40")));
    assert!(sees(&viewer, "n40"));
    viewer.bring_into_view(&scene, scene.view.titled("y"));
    assert!(sees(&viewer, "y"));
}

#[test]
fn arrow_keys_follow_edges_and_choose_among_users() {
    let scene = scene_of("a; b: a; c: a; d: b c", &Folding::default());
    let mut viewer = viewer_of(&scene);
    viewer.select(&scene, Some(scene.view.titled("a")));
    let mut step = |direction| {
        viewer.run(&scene, ViewerCommand::Move(direction));
        &scene.view.texts[scene.view[viewer.cursor().unwrap()].title]
    };
    step(Direction::Down);
    let mut users = [step(Direction::Left), step(Direction::Right)];
    users.sort_unstable();
    assert_eq!((users, step(Direction::Down), step(Direction::Down)), (["b", "c"], "d", "d"));
}

proptest! {
    #![proptest_config(crate::testing::seeded(24))]

    #[test]
    fn boxes_lie_apart_inside_their_frames_and_can_be_picked(sketch in any_sketch()) {
        let scene = scene_of(&sketch, &opening(&["a", "a/a", "b1", "é"]));
        let scene: Scene = postcard::from_bytes(&postcard::to_stdvec(&scene).unwrap()).unwrap();
        for item in scene.view.ids() {
            let (rect, parent) = (scene.rect(item).grown(-0.01), scene.view[item].parent);
            prop_assert!(parent.map_or(Rect::of_size(scene.size), |frame| scene.rect(frame)).encloses(rect));
            let mut siblings = scene.view.ids().filter(|&other| other != item && scene.view[other].parent == parent);
            prop_assert!(!siblings.any(|other| scene.rect(other).touches(rect)));
            prop_assert_eq!(scene.pick(scene.handle(item).centre()), Some(item));
        }
        prop_assert!(!Sheet::new(&scene, &Palette::LIGHT, &Overlay::default(), Crop::None).to_svg().contains("NaN"));
    }
}
