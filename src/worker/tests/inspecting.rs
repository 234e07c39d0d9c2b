use super::*;
use crate::drawing::scene::Scene;

#[test]
fn totals_the_open_graph_and_what_it_calls() {
    let stats = Server::of(MODULE).ask(GetStats).unwrap();
    assert_eq!(described(stats.clone().list(RowList::Totals).unwrap()), ["Inputs: 4 B", "Constants: 4 B"]);
    assert_eq!(described(stats.list(RowList::Ops).unwrap())[0], "parameter: 2");
}

#[test]
fn the_live_tensors_of_a_step_add_up_to_its_bar() {
    let mut server = Server::of(MODULE);
    let bars = server.ask(GetMemory(OrderKind::Schedule)).unwrap().bars;
    assert_eq!(bars.len(), 4);
    for MemoryStep { index, bytes } in bars {
        assert_eq!(server.ask(GetRows(RowList::Live(OrderKind::Schedule, index), 1)).unwrap().total as u64 * 4, bytes);
    }
}

#[test]
fn finds_graphs_and_completes_a_query() {
    let mut server = Server::of(MODULE);
    let found = server.ask(FindGraphs("IN".into(), 9)).shown;
    assert_eq!(found.iter().map(|graph| (&*graph.name, graph.nodes)).collect::<Vec<_>>(), [("main", 4), ("inner", 2)]);
    assert!(format!("{:?}", server.ask(GetCompletions("op:neg".into()))).contains("negate"));
}

#[test]
fn warming_up_gives_a_view_to_lay_out_and_leaves_the_document_alone() {
    let mut server = Server::of(MODULE);
    let (_, view) = server.exchange(WarmUp, []);
    let scene: Scene = postcard::from_bytes(&server.exchange(LayOut, view).1).unwrap();
    assert!(scene.size.width > 0.0 && scene.size.height > 0.0);
    assert_eq!(server.text(), MODULE);
}

#[test]
fn a_node_of_a_binary_file_has_a_definition_once_the_text_is_printed() {
    let mut server = Server::of(binary_graph_def());
    let response = server.ask(Navigate(Move::Select(Some(in_open_graph(2))))).unwrap();
    assert_eq!((&*response.selected.as_ref().unwrap().op, response.definition), ("Exp", None));

    let text = server.text();
    let EditorRange { from, to } = server.ask(Navigate(Move::Stay)).unwrap().definition.unwrap();
    assert!(text[from as usize..to as usize].contains(r#"op: "Exp""#));
}
