//! Whole models, as `scripts/generate` writes them: what their first views show, and the ways through their loops.

use insta::assert_snapshot;

use super::*;
use crate::drawing::view::{Folding, Reach, View};
use crate::graph::Flow;
use crate::testing::program;

impl Server {
    fn view_after(&mut self, step: Move) -> Option<View> {
        postcard::from_bytes(&self.exchange(Navigate(step), []).1).ok()
    }

    pub(super) fn select(&mut self, query: &str) -> NodeDetails {
        self.ask(Navigate(Move::Find(query.into())));
        self.ask(Navigate(Move::ToMatch(true)));
        self.ask(Navigate(Move::Find(String::new()))).unwrap().navigation.selected.unwrap()
    }
}

/// A line for each box, indented as it is nested, with the boxes that feed it.
fn outline(view: &View) -> String {
    let title = |item| format!("{}{}", &view.texts[view[item].title], &view.texts[view[item].note]);
    let (mut text, mut pending) =
        (String::new(), Vec::from_iter(view.ids().rev().filter(|&id| view[id].parent.is_none())));
    while let Some(item) = pending.pop() {
        let sources = view.edges.iter().filter(|edge| edge.to == item && !edge.is_aside).map(|edge| title(edge.from));
        let line =
            format!("{} | {} <- {}", title(item), &view.texts[view[item].detail], Vec::from_iter(sources).join("; "));
        text += &format!("{}{}\n", "  ".repeat(view.lineage(item).count() - 1), line.trim_end_matches(" <- "));
        pending.extend(view.ids().rev().filter(|&id| view[id].parent == Some(item)));
    }
    text
}

fn opening(key: &str) -> Move {
    Move::Refold(Folding { opened: [key.into()].into(), ..Folding::default() })
}

#[test]
fn first_views_show_the_model() {
    for name in ["remat.lowered.hlo", "remat.mlir", "step.hlo", "keras.pb"] {
        let view = Server::of(program(name)).view_after(Move::Start).unwrap();
        assert_snapshot!(format!("first_view_of_{}", name.replace('.', "_")), outline(&view));
    }
}

#[test]
fn an_opened_loop_tells_its_state_apart_and_marks_what_is_recomputed() {
    let mut server = Server::of(program("remat.lowered.hlo"));
    let backward = server.select("op:while scope:*transpose*").name.node;
    assert_snapshot!(outline(&server.view_after(opening(&format!("{backward}()"))).unwrap()));
}

#[test]
fn a_match_brings_plumbing_back_and_flat_has_it_all() {
    let mut server = Server::of(program("step.hlo"));
    let count = |view: Option<View>| outline(&view.unwrap()).matches("get-tuple-element ").count();
    assert_eq!(count(server.view_after(Move::Start)), 0);
    assert!(count(server.view_after(Move::Find("op:get-tuple-element".into()))) > 0);
    assert_eq!(count(server.view_after(Move::Find(String::new()))), 0);
    assert!(server.view_after(Move::Find("op:dot".into())).is_none());
    let flat = server.view_after(Move::Refold(Folding { flat: true, ..Folding::default() })).unwrap();
    assert_eq!(flat.items.len(), server.ask(Navigate(Move::Stay)).unwrap().summary.nodes);
}

#[test]
fn a_fault_brings_plumbing_back() {
    let mut server = Server::of(program("remat.lowered.hlo"));
    let forward = server.select("op:while -scope:*transpose*").name.node;
    let text = server.text().replace(
        &format!("get-tuple-element({forward}), index=1,"),
        &format!("get-tuple-element({forward}), index=99,"),
    );
    assert_eq!(server.type_text(&text).errors, 1);
    let view = server.view_after(Move::Stay).unwrap();
    assert!(view.items.iter().any(|item| item.fault.is_some() && &view.texts[item.title] == "get-tuple-element"));
}

#[test]
fn the_inspector_names_a_weight_inside_a_loop_and_counts_its_runs() {
    for name in ["remat.lowered.hlo", "remat.mlir"] {
        let provenance = Server::of(program(name)).select("kind:contraction scope:layers/down").provenance;
        assert_eq!(provenance.runs.unwrap(), "Runs 3 times.");
        let sources: Vec<_> = provenance.sources.shown.iter().map(|row| (&*row.name, &*row.remark)).collect();
        assert!(sources.contains(&("params/layers/down/kernel", "input 1, sliced or reshaped")), "{sources:?}");
    }
}

#[test]
fn a_trace_from_inside_a_loop_leads_out_of_it() {
    let mut server = Server::of(program("sharded_badly.hlo"));
    let gather = server.select("op:all-gather scope:*layers/down -scope:*transpose*");
    server.go(Move::Enter(gather.path.calls.clone()));
    server.go(Move::Select(Some(NodePath { calls: Vec::new(), ..gather.path })));
    let view = outline(&server.view_after(Move::Trace(Some(Reach::All(Flow::Upstream)))).unwrap());
    assert!(view.contains("params/layers") && view.contains("batch") && !view.contains("state/"), "{view}");
    let found = server.ask(Navigate(Move::Find("name:params/layers/down/kernel >> op:all-gather".into())));
    assert_eq!(found.unwrap().results.count, 1);
}

#[test]
fn a_run_that_is_open_stays_open_through_edits() {
    let chain = |extra: usize| {
        let more: String = (0..extra).map(|n| format!("e{} = f32[] abs(e{n})\n", n + 1)).collect();
        let rest: String = (1..400).map(|n| format!("n{n} = f32[] negate(n{})\n", n - 1)).collect();
        format!("ENTRY e {{ e0 = f32[] parameter(0)\n{more}n0 = f32[] negate(e{extra})\n{rest} }}")
    };
    let mut server = Server::of(chain(0));
    let first = server.view_after(Move::Start).unwrap();
    let key = &first.texts[first.items[5].fold.unwrap().key];
    let open_key =
        |view: View| view.items.iter().find(|it| it.is_open()).map(|it| view.texts[it.fold.unwrap().key].to_owned());
    server.view_after(opening(key));
    server.type_text(&chain(9));
    assert_eq!(open_key(server.view_after(Move::Stay).unwrap()).as_deref(), Some(key));
}

#[test]
fn a_loop_around_another_goes_by_its_own_scope_and_says_its_pass() {
    let module = r#"HloModule m
        more { c = f32[4] parameter(0) ROOT yes = pred[] constant(true) }
        layer { h = f32[4] parameter(0) ROOT t = f32[4] tanh(h) }
        batch { b = f32[4] parameter(0) ROOT inner = f32[4] while(b), condition=more, body=layer,
          metadata={op_name="jit(f)/jvp(batches)/while/body/layers/while"} }
        ENTRY main { x = f32[4] parameter(0) ROOT outer = f32[4] while(x), condition=more, body=batch,
          metadata={op_name="jit(f)/jvp(batches)/while"} }"#;
    let boxes = outline(&Server::of(module).view_after(Move::Start).unwrap());
    assert!(boxes.contains("batches ×? | forward · outer"), "{boxes}");
}
