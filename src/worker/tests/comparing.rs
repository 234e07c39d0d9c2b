use super::*;

#[test]
fn a_comparison_lists_its_changes_and_follows_edits_until_it_ends() {
    let mut server = Server::of(MODULE.replace("constant(1)", "constant(2)"));
    let overview = server.exchange(Compare, MODULE).0.unwrap();
    assert_eq!(overview.changes, Some(ChangeCount { changed: 1, ..ChangeCount::default() }));
    let row = server.ask(GetChanges(9)).unwrap().nodes.remove(0);
    assert_eq!((row.change, &*row.name.node, &*row.op), (ChangeKind::Changed, "one", "constant"));

    assert_eq!(server.type_text(MODULE).changes, Some(ChangeCount::default()));
    assert_eq!(server.ask(EndComparison).changes, None);
}

#[test]
fn an_unreadable_earlier_file_says_why() {
    assert_eq!(Server::of(MODULE).exchange(Compare, "").0, Err("this file is empty".into()));
}

#[test]
fn a_scan_follows_a_node_from_file_to_file() {
    let (mut server, name) =
        (Server::default(), |node: &str| QualifiedName { graph: "main".into(), node: node.into() });
    let mut scan = |text: &str, node| server.exchange(Scan { followed: Some(name(node)) }, text).0;
    assert_eq!(scan(MODULE, "called").changes, None);
    assert_eq!(scan(MODULE, "called").followed, Some(Followed::Kept(name("called"))));
    let renamed = scan(&MODULE.replace("called", "call.1"), "called");
    assert_eq!(renamed.followed, Some(Followed::Became(name("call.1"))));
}

#[test]
fn the_earlier_file_is_opened_at_the_chosen_module() {
    let module = |name: &str, op: &str| {
        format!("HloModule {name}\nENTRY e {{\n p = f32[] parameter(0)\n ROOT r = f32[] {op}(p)\n}}\n")
    };
    let (first, second) = (module("f", "abs"), module("g", "negate"));
    let mut server = Server::default();
    server.exchange(Open(Options { module: Some("2".into()), ..Options::default() }), format!("{first}{second}"));
    for earlier in [format!("{first}{second}"), format!("{second}{first}"), format!("{first}{}", module("h", "negate"))]
    {
        assert_eq!(server.exchange(Compare, earlier).0.unwrap().changes, Some(ChangeCount::default()));
    }
}

#[test]
fn a_search_finds_removed_nodes_by_any_filter() {
    let mut server = Server::of("x = f32[8] parameter(0)");
    let earlier = r#"x = f32[8] parameter(0)
        lost = s32[999] iota(), iota_dimension=0, metadata={source_file="a.py" source_line=3}"#;
    server.exchange(Compare, earlier).0.unwrap();
    for query in ["lost", "op:iota", "bytes:>1kB", "attr:iota_dimension=0", "source:a.py:3", "dtype:s32"] {
        let results = server.ask(Navigate(Move::Find(query.into()))).unwrap().navigation.results;
        let found: Vec<_> = results.best.iter().map(|hit| (&*hit.name, &*hit.remark)).collect();
        assert_eq!(found, [("lost", "removed: iota s32[999]")], "for {query}");
    }
}
