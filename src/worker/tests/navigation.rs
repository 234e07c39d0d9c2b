use super::*;
use crate::drawing::view::{Reach, Trace};
use crate::graph::{CallSite, GraphId, NodeRef};
use crate::ide::Navigation;
use crate::source::Severity;

impl Server {
    fn order(&mut self, sequence: OrderKind) -> Vec<String> {
        let rows = self.ask(GetOrder(sequence, 0..99)).rows;
        rows.iter().map(|row| format!("{} {}", row.number.map_or("-".into(), |n| n.to_string()), row.name)).collect()
    }
}

#[test]
fn the_cursor_selects_across_graphs_by_way_of_their_callers() {
    let mut server = Server::of(MODULE);
    assert_eq!(server.go(cursor_on("one =")), "main: one");
    assert_eq!(server.go(cursor_on("negate")), "main > inner: n");
    assert_eq!(server.go(Move::Leave(0)), "main: called");
    assert_eq!(server.go(cursor_on("ROOT p")), "unused: p");
}

#[test]
fn a_place_survives_edits_and_a_moment_of_nonsense() {
    let mut server = Server::of(MODULE);
    server.go(cursor_on("negate"));
    server.type_text("");
    assert_eq!(server.ask(Navigate(Move::Stay)), None);
    server.type_text(&MODULE.replace("called", "renamed"));
    assert_eq!(server.go(Move::Stay), "main: ");
    server.type_text(&MODULE.replace("  called", "  extra = f32[] abs(p)\n  called"));
    assert_eq!(server.go(Move::Stay), "main > inner: n");
}

#[test]
fn ids_from_an_older_drawing_do_no_harm() {
    let mut server = Server::of(MODULE);
    let calls = vec![CallSite { node: NodeId(99), call: 0 }];
    for step in [
        Move::Select(Some(NodePath { calls: Vec::new(), node: NodeId(99) })),
        Move::Select(Some(NodePath { calls: calls.clone(), node: NodeId(0) })),
        Move::Enter(calls),
        Move::OpenGraph(GraphId(99)),
        Move::Leave(3),
    ] {
        assert_eq!(server.go(step), "main: ");
    }
}

#[test]
fn the_second_of_two_namesakes_can_be_selected() {
    let text = r#"{"nodes": ["a", "a"]}"#;
    let selected = Server::of(text).ask(Navigate(Move::SelectAt(18))).unwrap().navigation.selected.unwrap();
    assert_eq!(selected.path.node, NodeId(1));
}

#[test]
fn a_view_is_sent_only_when_the_drawing_changes() {
    let mut server = Server::of(MODULE);
    let mut redraws = |step| !server.exchange(Navigate(step), "").1.is_empty();
    assert_eq!([Move::Start, cursor_on("sum"), cursor_on("negate")].map(&mut redraws), [true, false, true]);
}

#[test]
fn lists_and_steps_through_each_sequence() {
    let mut server = Server::of(MODULE);
    assert_eq!(server.order(OrderKind::Topological), ["1 p", "2 one", "3 called", "4 sum"]);
    assert_eq!(server.order(OrderKind::Reversed), ["4 sum", "3 called", "2 one", "1 p"]);
    assert_eq!(server.order(OrderKind::Schedule), ["1 p", "2 called", "3 one", "4 sum"]);
    let steps = [1, 1, i32::MAX, i32::MIN].map(|rows| server.go(Move::Step(OrderKind::Reversed, rows)));
    assert_eq!(steps, ["main: sum", "main: called", "main: p", "main: sum"]);
}

#[test]
fn nodes_that_a_cycle_blocks_come_last_and_have_no_number() {
    let mut server = Server::of(r#"{"edges": [["b", "c"], ["c", "b"], ["x", "y"]]}"#);
    assert_eq!(server.order(OrderKind::Reversed), ["2 y", "1 x", "- b", "- c"]);
}

#[test]
fn notes_fold_into_one_row_after_the_errors() {
    let mut server = Server::of(MODULE.replace("(called, one)", "(called, two)"));
    let mut severities = |unfold_notes| {
        let page = server.ask(GetProblems { count: 9, width: 80, unfold_notes });
        page.rows.iter().map(|row| row.severity).collect::<Vec<_>>()
    };
    assert_eq!(severities(false), [Severity::Error, Severity::Note]);
    assert_eq!(severities(true), [Severity::Error, Severity::Note, Severity::Note]);
}

#[test]
fn marks_count_as_the_editor_does() {
    let text = MODULE.replace("(called, one)", "(called, two)");
    let EditorRange { from, to } = Server::of(text.as_str()).ask(GetMarks)[0].range;
    let units: Vec<u16> = text.encode_utf16().collect();
    assert_eq!(String::from_utf16_lossy(&units[from as usize..to as usize]), "two");
}

#[test]
fn a_search_lights_the_same_view_and_steps_round_its_matches() {
    let mut server = Server::of(MODULE);
    server.go(Move::Start);
    let (navigation, view) = server.exchange(Navigate(Move::Find("op:parameter".into())), "");
    let Navigation { results, overlay, .. } = navigation.unwrap().navigation;
    assert_eq!((results.count, overlay.unwrap().highlights.unwrap().landmarks.len(), view.len()), (3, 2, 0));
    assert_eq!(server.ask(Navigate(Move::Stay)).unwrap().overlay, None);

    let mut step = |is_forwards| {
        let Navigation { results, trail, .. } = server.ask(Navigate(Move::ToMatch(is_forwards))).unwrap().navigation;
        format!("{} in {}", results.position.unwrap(), trail[0].graph)
    };
    assert_eq!(
        [true, true, true, true, false].map(&mut step),
        ["0 in main", "1 in main", "2 in unused", "0 in main", "2 in unused"]
    );
    server.type_text(&MODULE.replace("constant(1)", "parameter(1)"));
    assert_eq!(server.ask(Navigate(Move::Stay)).unwrap().results.count, 4);
}

#[test]
fn a_trace_from_inside_a_callee_steps_into_it() {
    let mut server = Server::of(MODULE);
    assert_eq!(server.go(Move::Show(NodeRef { graph: GraphId(1), node: NodeId(1) })), "main: n");
    assert_eq!(server.go(Move::Trace(Some(Reach::Around(0)))), "main > inner: n");
    assert_eq!(
        server.ask(Navigate(Move::Stay)).unwrap().view_state.folding.trace,
        Some(Trace::new("n".into(), Reach::Around(0)).into())
    );
    assert_eq!(server.ask(Navigate(Move::Trace(None))).unwrap().view_state.folding.trace, None);
}

#[test]
fn a_name_in_the_source_leads_to_its_definition_and_uses() {
    let mut server = Server::of(MODULE);
    let mut mention = |part| {
        let EditorHover { summary, definition, uses, .. } = server.ask(GetHover(position(part)))?;
        Some((summary, definition, uses.shown.iter().map(|usage| (usage.line, usage.position)).collect::<Vec<_>>()))
    };
    let called = Some(("f32[] call".into(), position("called ="), vec![(11, position("called, one"))]));
    assert_eq!([mention("alled, one"), mention("called =")], [called.clone(), called]);
    let inner = Some(("2 nodes".into(), position("inner {"), vec![(9, position("called ="))]));
    assert_eq!([mention("nner\n  one"), mention("inner {"), mention("egate")], [inner.clone(), inner, None]);
}
