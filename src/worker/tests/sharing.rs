use super::*;

#[test]
fn a_link_leads_to_the_same_node() {
    let mut server = Server::of(MODULE);
    server.go(cursor_on("negate"));
    let request = LinkRequest { baseline: None, name: "m.hlo".into(), light: false, url: None, is_part: false };
    let (header, source) = Server::default().exchange(ReadLink(server.ask(MakeLink(request)).unwrap()), []);
    assert_eq!(source, MODULE.as_bytes());
    assert_eq!(Server::of(MODULE).go(Move::Restore(header.unwrap().view_state)), "main > inner: n");
}

#[test]
fn a_link_opens_with_all_the_text_that_its_sender_saw() {
    let (mut sender, mut reader) = (Server::of(MODULE), Server::default());
    let typed = format!("{MODULE}\n{MODULE}");
    let seen = sender.type_text(&typed);
    let request = LinkRequest { baseline: None, name: "m.hlo".into(), light: false, url: None, is_part: false };
    let (header, source) = reader.exchange(ReadLink(sender.ask(MakeLink(request)).unwrap()), []);
    assert_eq!(reader.exchange(Open(header.unwrap().options), source).0, seen);
    assert_eq!(reader.text(), typed);
}

#[test]
fn a_binary_file_is_saved_as_it_came_and_says_what_an_export_would_lose() {
    // Field 99, which GraphDef does not have.
    let file = [binary_graph_def(), vec![0x98, 0x06, 1]].concat();
    let mut server = Server::of(file.clone());
    assert_eq!(server.exchange(Export(None), []), (Ok(()), file));
    assert_eq!(server.ask(GetLosses(None)), [""; 0]);
    assert_eq!(
        server.ask(GetLosses(Some("json".into()))),
        ["1 field that TensorFlow does not define will be left out."]
    );
}

#[test]
fn a_format_without_exports_refuses_one() {
    assert!(Server::of(MODULE).ask(Export(Some("json".into()))).is_err());
}

#[test]
fn a_part_fits_a_chat_and_keeps_its_python_lines() {
    for (name, query) in [("step.hlo", "name:ynn_fusion.4"), ("remat.mlir", "op:stablehlo.tanh")] {
        let mut server = Server::of(crate::testing::program(name));
        let selected = server.select(query);
        let link = server.ask(MakeLink(LinkRequest { is_part: true, ..LinkRequest::default() })).unwrap();
        assert!(link.len() < link::CHAT_LINK, "{name}: {}", link.len());
        let (header, source) = server.exchange(ReadLink(link), []);
        let mut visitor = Server::default();
        let overview = visitor.exchange(Open(Options::default()), source).0;
        let shown =
            visitor.ask(Navigate(Move::Restore(header.unwrap().view_state))).unwrap().navigation.selected.unwrap();
        assert!(overview.errors == 0 && overview.nodes > 2, "{name}: {overview:?}");
        assert_eq!((shown.name.node, &shown.stack.shown[0].name), (selected.name.node, &selected.stack.shown[0].name));
    }
}
