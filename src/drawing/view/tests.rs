use proptest::prelude::*;

use super::testing::{chain_through, opening, six_scopes, subject, view_of};
use super::*;
use crate::analysis::marking::{Hue, LegendClass, Marking};
use crate::formats::{Document, Options};
use crate::graph::testing::{model_of, model_with_edges};
use crate::graph::{CallSite, Flow, GraphId, InputKind, Model, NodeId, NodeRef};
use crate::source::Severity;

fn first_view(sketch: &str) -> View {
    view_of(&model_of(sketch), &Folding::default())
}

fn module(text: &str) -> Document {
    Document::from_text(text.into(), &Options::default())
}

fn view_of_module(document: &Document, folding: &Folding) -> View {
    build(subject(&document.model, &document.diagnostics), folding)
}

/// An entry of `length` negations of `x`, followed by `rest`, which may use `last`.
fn entry_with(length: usize, rest: &str) -> String {
    let chain: String = (1..length).map(|n| format!("n{n} = f32[4] negate(n{})\n", n - 1)).collect();
    format!("ENTRY main {{\nn0 = f32[4] parameter(0)\n{chain}last = f32[4] abs(n{})\n{rest}\n}}", length - 1)
}

#[test]
fn a_small_graph_shows_everything() {
    let view = first_view("a/x; a/y: a/x missing ^b; b");
    assert_eq!(view.sketch(), "a/x; a/y; b; missing");
    assert_eq!(view[view.titled("missing")].role, ItemRole::Ghost);
    assert_eq!(view[view.titled("a/y")].step, Some(3));
    let kinds: Vec<_> = view.edges.iter().map(|edge| edge.kind).collect();
    assert_eq!(kinds, [InputKind::Data, InputKind::Data, InputKind::Control]);
}

#[test]
fn a_scope_of_a_small_graph_is_a_group_if_it_is_asked_for() {
    let model = model_of("x; a/y: x; a/z: a/y; ab/w: a/z");
    assert_eq!(view_of(&model, &opening(&["a"])).sketch(), "x; ab/w; a{y; z}");
}

#[test]
fn scopes_are_groups_that_open_by_name() {
    let model = model_of(&six_scopes());
    assert_eq!(view_of(&model, &Folding::default()).sketch(), "x; a; b; c; d; e; f; y");
    let sketch = view_of(&model, &opening(&["b", "no such group"])).sketch();
    assert_eq!(sketch, "x; a; b{n0; n1; n2; n3; n4; n5; n6; n7; n8; n9; n10; n11}; c; d; e; f; y");
    assert_eq!(view_of(&model, &Folding { flat: true, ..Folding::default() }).items.len(), 74);
}

#[test]
fn the_main_scope_is_open_at_first_and_its_repeats_are_stacked() {
    let blocks = (1..=48).map(|n| format!("net/block_{n}/"));
    let model = model_of(&chain_through(["net/stem/".into()].into_iter().chain(blocks).chain(["net/head/".into()]), 3));
    let mut folding = Folding::default();
    folding.set_open("net/block_1..net/block_48", false);
    assert_eq!(view_of(&model, &folding).sketch(), "x; net{stem; block_1 … block_48 ×48; head}; y");
    folding.set_open("net", false);
    assert_eq!(view_of(&model, &folding).sketch(), "x; net; y");
}

#[test]
fn layers_whose_names_start_alike_make_a_group() {
    let layers = (1..=3).flat_map(|n| ["conv", "bn", "relu", "pool", "add"].map(|layer| format!("stage{n}_{layer}/")));
    let view = view_of(&model_of(&chain_through(layers, 5)), &Folding::default());
    assert_eq!(view.sketch(), "x; stage1; stage2; stage3; y");
}

#[test]
fn a_stray_node_joins_the_scope_around_it() {
    let view = first_view(&format!("{}; sum: c/n0 c/n1; c/late: sum", six_scopes()));
    assert_eq!((view.items.len(), &view.texts[view[view.titled("c")].detail]), (8, "14 nodes"));
}

#[test]
fn a_graph_without_names_is_cut_into_runs() {
    let view = first_view(&chain_through([""], 798));
    assert_eq!(view.items.len(), 8);
    assert!(view.sketch().starts_with("x … n98 1/8; n99 … n198 2/8;"), "{}", view.sketch());
}

#[test]
fn edges_between_groups_become_one() {
    let view = first_view(&format!("{}; c/extra: b/n0 b/n1 b/n1 ^b/n2", six_scopes()));
    let between: Vec<_> = view.edges.iter().filter(|edge| edge.to == view.titled("c")).collect();
    assert_eq!((between.len(), between[0].kind, &view.texts[between[0].label]), (1, InputKind::Data, "3 tensors"));
}

#[test]
fn a_hub_is_set_aside_unless_its_users_have_nothing_else() {
    let aside = |sketch: String| first_view(&sketch).edges.iter().filter(|edge| edge.is_aside).count();
    let users = |inputs: fn(usize) -> String| (1..=20).map(|n| format!("; n{n}: {}", inputs(n))).collect::<String>();
    assert_eq!(aside(format!("rate; n0{}", users(|n| format!("n{} rate", n - 1)))), 20);
    assert_eq!(aside(format!("split{}", users(|_| "split".into()))), 0);
}

#[test]
fn a_crowd_of_edges_ends_at_the_frame() {
    let model = model_of(&format!("{}; z: b/n0 b/n1 b/n2 b/n3 b/n4", six_scopes()));
    let view = view_of(&model, &opening(&["b"]));
    let drawn: Vec<_> = view.edges.iter().filter(|edge| edge.to == view.titled("z") && !edge.is_aside).collect();
    assert_eq!((drawn.len(), drawn[0].from, drawn[0].count), (1, view.titled("b"), 5));
}

#[test]
fn a_closed_group_counts_its_faults() {
    let view = first_view(&format!("{}; c/p: c/q; c/q: c/p; c/r: c/r", six_scopes()));
    let marks = |title| (view[view.titled(title)].fault, view[view.titled(title)].hidden_faults);
    assert_eq!([marks("c"), marks("d")], [(Some(Severity::Error), 2), (None, 0)]);
}

#[test]
fn small_constants_and_reducers_are_written_in_their_users() {
    let sum = "sum { a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT c = f32[] add(a, b) }\n";
    let rest = "half = f32[] constant(0.5)\n halves = f32[4] broadcast(half), dimensions={}\n\
                less = f32[4] subtract(last, halves)\n ROOT all = f32[] reduce(less, half), dimensions={0}, to_apply=sum";
    let document = module(&format!("{sum}{}", entry_with(30, rest)));
    let view = view_of_module(&document, &Folding::default());
    assert!(view.sketch().ends_with("abs; subtract(·, 0.5); reduce(·, 0.5) add"), "{}", view.sketch());
    let halves = NodePath { calls: Vec::new(), node: document.model.node_named(GraphId::MAIN, "halves").unwrap() };
    assert_eq!(view.item_at(&halves), Some(view.titled("subtract")));

    let broken = module(&format!("{sum}{}", entry_with(30, &rest.replace("less = f32[4]", "less = s32[4]"))));
    assert!(view_of_module(&broken, &Folding::default()).sketch().contains("broadcast(0.5); subtract;"));
}

const CALLEE: &str = "inner { p = f32[4] parameter(0)\n q = f32[4] tanh(p)\n ROOT r = f32[4] divide(q, p) }\n";

#[test]
fn callees_open_in_place_if_all_is_small() {
    let view = |length| {
        let text = format!("{CALLEE}{}", entry_with(length, "ROOT c = f32[4] call(last), to_apply=inner"));
        view_of_module(&module(&text), &Folding::default())
    };
    let small = view(1);
    assert_eq!(small.sketch(), "parameter 0; abs; inner{parameter 0; tanh; divide}");
    let operands = small.edges.iter().filter(|edge| edge.to == small.titled("divide"));
    assert_eq!(
        operands.map(|edge| (edge.input.filter(|_| edge.is_numbered), &small.texts[edge.label])).collect::<Vec<_>>(),
        [(Some(0), "f32[4]"), (Some(1), "f32[4]")]
    );
    assert!(view(61).sketch().ends_with("abs; inner"));
}

#[test]
fn revealing_opens_groups_and_callees_once() {
    let broken = CALLEE.replace("tanh(p)", "tanh(nothing)");
    let document = module(&format!("{broken}{}", entry_with(500, "ROOT c = f32[4] call(last), to_apply=inner")));
    let subject = subject(&document.model, &document.diagnostics);
    assert_eq!(build(subject, &Folding::default()).items.iter().map(|item| item.hidden_faults).sum::<u32>(), 1);

    let caller = document.model.node_named(GraphId::MAIN, "c").unwrap();
    let path = NodePath { calls: vec![CallSite { node: caller, call: 0 }], node: NodeId(1) };
    let folding = reveal(subject, &Folding::default(), &path);
    let view = build(subject, &folding);
    assert!(folding.opened.contains("c()"));
    assert_eq!(
        (view.item_at(&path), view.path_of(view.titled("tanh"))),
        (Some(view.titled("tanh")), Some(path.clone()))
    );
    assert_eq!(reveal(subject, &folding, &path), folding);
}

#[test]
fn callees_that_double_at_each_level_stay_few() {
    let twice = |n: usize| {
        let call = |name, input| format!("{name} = f32[4] call({input}), to_apply=c{}\n", n - 1);
        format!("c{n} {{ p = f32[4] parameter(0)\n{}{} }}\n", call("a", "p"), call("ROOT b", "a"))
    };
    let document = module(&format!("{}{}", CALLEE.replace("inner", "c0"), (1..60).map(twice).collect::<String>()));
    assert!((4..=64).contains(&view_of_module(&document, &Folding::default()).items.len()));
}

#[test]
fn extreme_graphs_open_small_and_reveal_any_node() {
    let count = 20_000;
    let chain: Vec<_> = (1..count).map(|node| (node - 1, node)).collect();
    let star: Vec<_> = (1..count).map(|node| (0, node)).collect();
    let deep = model_of(&chain_through((1..=1000).map(|depth| "s/".repeat(depth)), 1));
    for model in [model_with_edges(count, &chain), model_with_edges(count, &star), model_with_edges(count, &[]), deep] {
        assert!(view_of(&model, &Folding::default()).items.len() <= 30);
        let path = NodePath { calls: Vec::new(), node: NodeId(999) };
        let view = view_of(&model, &reveal(subject(&model, &[]), &Folding::default(), &path));
        assert!(view.item_at(&path).is_some() && view.items.len() < 200);
    }
}

const FORK: &str = "a; b: a; c: b; d: b; e: c d; f: e; g: ^a; h";

fn tracing(node: &str, reach: Reach) -> Folding {
    Folding { trace: Some(Trace::new(node.into(), reach).into()), ..Folding::default() }
}

#[test]
fn a_trace_shows_ancestors_descendants_or_paths() {
    let traced = |node, reach| {
        let view = view_of(&model_of(FORK), &tracing(node, reach));
        format!("{} ({:?})", view.sketch(), view.traced)
    };
    assert_eq!(traced("c", Reach::All(Flow::Upstream)), "a; b; c (Some(3))");
    assert_eq!(traced("a", Reach::All(Flow::Downstream)), "a; b; c; d; e; f; g (Some(7))");
    assert_eq!(traced("e", Reach::Paths("b".into())), "b; c; d; e (Some(4))");
    assert_eq!(traced("b", Reach::Paths("e".into())), "b; c; d; e (Some(4))");
    assert_eq!(traced("c", Reach::Paths("d".into())), "c; d (Some(0))");
    assert_eq!(traced("gone", Reach::Around(1)), "a; b; c; d; e; f; g; h (None)");
}

#[test]
fn a_neighbourhood_grows_by_its_stubs_and_by_what_is_revealed() {
    let (model, mut folding) = (model_of(FORK), tracing("c", Reach::Around(1)));
    let view = view_of(&model, &folding);
    assert_eq!(view.sketch(), "b; c; e; 1 input; 1 user; 1 input; 1 user");
    folding.toggle(&view, ItemId(4));
    assert_eq!(view_of(&model, &folding).sketch(), "b; c; d; e; 1 input; 1 user");
    let folding = reveal(subject(&model, &[]), &folding, &NodePath { calls: Vec::new(), node: NodeId(7) });
    assert_eq!(view_of(&model, &folding).sketch(), "b; c; d; e; h; 1 input; 1 user");
    assert_eq!(view_of(&model, &folding).traced, Some(3));
}

#[test]
fn a_traced_constant_has_a_box_of_its_own() {
    let rest = "half = f32[] constant(0.5)\n halves = f32[4] broadcast(half), dimensions={}\n\
                ROOT less = f32[4] subtract(last, halves)";
    let document = module(&entry_with(30, rest));
    let sketch = |node| view_of_module(&document, &tracing(node, Reach::All(Flow::Downstream))).sketch();
    assert_eq!([sketch("half"), sketch("last")], ["constant 0.5; broadcast; subtract", "abs; subtract(·, 0.5)"]);
}

fn marking_of(model: &Model, sign: Option<char>, is_marked: impl Fn(&str) -> bool) -> Marking {
    let mut marking = Marking::new(model, "");
    let class = marking.add_class(LegendClass { sign, ..LegendClass::new("marked", Hue::Green) });
    let nodes = model.graph_ids().flat_map(|graph| model[graph].ids().map(move |node| NodeRef { graph, node }));
    nodes.filter(|at| is_marked(&model.names[model[at.graph][at.node].name])).for_each(|at| marking.mark(at, class));
    marking
}

#[test]
fn closed_groups_count_what_is_lit_and_share_out_what_is_tinted() {
    let model = model_of(&six_scopes());
    let marking = marking_of(&model, None, |name| name == "x" || name.starts_with("c/n1"));
    let view = view_of(&model, &Folding::default());
    let Overlay { tints: Some(tints), highlights: Some(highlights) } =
        view.node_to_item.overlay(&model, Some(&marking), Some(&marking))
    else {
        panic!("a marking was lost");
    };
    let hidden = |layer: &OverlayLayer| {
        layer.hidden_in(view.titled("c")).map(|(class, n)| (class.is_some(), n)).collect::<Vec<_>>()
    };
    assert_eq!((hidden(&highlights), hidden(&tints)), (vec![(true, 3)], vec![(false, 9), (true, 3)]));
    assert_eq!(highlights.landmarks, ["x", "c"].map(|title| (view.titled(title), Hue::Green)));
    assert_eq!((tints.landmarks.len(), tints.class_of(view.titled("x")).unwrap().count), (0, 4));
}

#[test]
fn a_closed_caller_counts_the_signs_in_all_the_graphs_behind_it() {
    let outer = "outer { a = f32[4] parameter(0)\n b = f32[4] call(a), to_apply=inner\n\
                 ROOT c = f32[4] call(b), to_apply=inner }\n";
    let document = module(&format!("{CALLEE}{outer}{}", entry_with(61, "ROOT d = f32[4] call(last), to_apply=outer")));
    let marking = marking_of(&document.model, Some('+'), |name| ["q", "r", "b"].contains(&name));
    let view = view_of_module(&document, &Folding::default());
    let tints = view.node_to_item.overlay(&document.model, Some(&marking), None).tints.unwrap();
    assert_eq!(tints.hidden_in(view.titled("outer")).map(|(_, count)| count).collect::<Vec<_>>(), [3]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(48))]

    #[test]
    fn any_node_can_be_revealed_in_any_trace(sketch in testing::any_sketch(), nodes in [0..70_u32, 0..70], radius in 0..30_u32) {
        let (model, path) = (model_of(&sketch), NodePath { calls: Vec::new(), node: NodeId(nodes[0]) });
        let folding = tracing(&model.names[model[GraphId::MAIN][NodeId(nodes[1])].name], Reach::Around(radius));
        prop_assert!(view_of(&model, &reveal(subject(&model, &[]), &folding, &path)).item_at(&path).is_some());
    }

    #[test]
    fn any_node_can_be_revealed(sketch in testing::any_sketch(), node in 0..70_u32) {
        let (model, path) = (model_of(&sketch), NodePath { calls: Vec::new(), node: NodeId(node) });
        let view = view_of(&model, &reveal(subject(&model, &[]), &Folding::default(), &path));
        prop_assert!(view.item_at(&path).is_some());
        prop_assert!(view.ids().all(|id| view[id].parent.is_none_or(|parent| parent < id && view[parent].is_open())));
    }
}
