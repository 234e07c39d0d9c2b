use super::*;
use crate::graph::Output;

fn edited(edit: Edit) -> String {
    let mut server = Server::of(MODULE);
    let changes = server.ask(edit).unwrap().changes;
    server.changed(changes)
}

#[test]
fn an_edit_comes_back_as_changes_in_the_editors_units() {
    assert_eq!(edited(Edit::Rename(in_open_graph(2), "unit".into())), MODULE.replace("one", "unit"));
    let rewire = Edit::Rewire(InputRef { node: in_open_graph(3), input: 1 }, Output { node: NodeId(0), port: 0 });
    assert_eq!(edited(rewire), MODULE.replace("(called, one)", "(called, p)"));
    assert!(edited(Edit::Bypass(in_open_graph(1), None)).contains("add(p, one)"));
    assert!(edited(Edit::Sort { is_reversed: false }).contains("constant(1)\n  called"));
}

#[test]
fn a_refusal_gives_its_reasons() {
    let reason = |node| Server::of(MODULE).ask(Edit::Delete(in_open_graph(node))).unwrap_err().remove(0).message;
    assert_eq!([2, 99].map(reason), ["`one` still feeds `sum`", "this is no longer in the file"]);
}

#[test]
fn a_binary_file_is_printed_for_an_edit() {
    let mut server = Server::of(binary_graph_def());
    let changes = server.ask(Edit::Rename(in_open_graph(2), "z".into())).unwrap().changes;
    assert!(server.changed(changes).contains(r#"name: "z""#));
}

#[test]
fn an_extract_is_a_file_of_its_own() {
    let mut server = Server::of(MODULE);
    server.go(cursor_on("sum ="));
    let (format, file) = server.exchange(Extract { nodes: ExtractScope::Selection, depth: 0 }, []);
    let overview = Server::default().exchange(Open(Options::default()), file).0;
    assert_eq!((&*format.unwrap().saved_extension, overview.nodes, overview.errors), ("hlo", 3, 0));
}

#[test]
fn sources_that_fit_come_first_and_the_others_say_why_not() {
    let mut server = Server::of(MODULE);
    server.ask(ChooseSource(Some(InputRef { node: in_open_graph(1), input: 0 })));
    let rows = server.ask(GetSources(SourceFilter::Named(String::new()), MAX_LISTED)).unwrap().shown;
    let rows: Vec<_> = rows.iter().map(|row| (&*row.name, row.objection.is_none())).collect();
    assert_eq!(rows, [("one", true), ("called", false), ("p", false), ("sum", false)]);

    server.ask(ChooseSource(None));
    assert_eq!(server.ask(GetSources(SourceFilter::Of(in_open_graph(0)), MAX_LISTED)), None);
}

#[test]
fn an_exact_name_comes_before_a_nearer_source_and_before_one_that_fits() {
    let mut server = Server::of(
        "ENTRY e {\nadd.1 = f32[] parameter(0)\nAdd.1 = f32[] abs(add.1)\nadd = s32[] parameter(1)\n\
         add.10 = f32[] abs(add.1)\nn = f32[] negate(gone)\n}",
    );
    server.ask(ChooseSource(Some(InputRef { node: in_open_graph(4), input: 0 })));
    let mut first = |typed: &str| {
        server.ask(GetSources(SourceFilter::Named(typed.into()), MAX_LISTED)).unwrap().shown.remove(0).name
    };
    let typed = ["add.1", "%add.1", "add.1:0", "Add.1", "add", "add."];
    assert_eq!(typed.map(&mut first), ["add.1", "add.1", "add.1", "Add.1", "add", "add.10"]);
}

#[test]
fn a_shape_on_trial_has_no_say_in_an_edit_or_an_extract() {
    let node = |name, rest: &str, key| {
        format!("node {{ name: '{name}' {rest} attr {{ key: '{key}' value {{ type: DT_FLOAT }} }} }}")
    };
    let placeholder = |name, size| {
        node(
            name,
            &format!("op: 'Placeholder' attr {{ key: 'shape' value {{ shape {{ dim {{ size: {size} }} }} }} }}"),
            "dtype",
        )
    };
    let negated = |name, input| node(name, &format!("op: 'Neg' input: '{input}'"), "T");
    let text =
        [placeholder("four", 4), placeholder("nine", 9), negated("a", "four"), negated("b", "nine"), negated("c", "b")];
    let mut server = Server::default();
    let shape_overrides = ["nine", "gone"].map(|node| ShapeOverride::parse(node, "4").unwrap()).to_vec();
    server.exchange(Open(Options { shape_overrides: shape_overrides.clone(), ..Options::default() }), text.join("\n"));
    assert_eq!(server.ask(GetShapeOverrides), shape_overrides[..1]);

    let rewire = Edit::Rewire(InputRef { node: in_open_graph(2), input: 0 }, Output { node: NodeId(1), port: 0 });
    assert_eq!(server.ask(rewire).unwrap_err()[0].message, "`nine` is float32[9], but this input of `a` is float32[4]");
    server.go(Move::Select(Some(in_open_graph(4))));
    let extract = server.exchange(Extract { nodes: ExtractScope::Selection, depth: 0 }, []).1;
    assert!(String::from_utf8(extract).unwrap().contains("size: 9"));
}

#[test]
fn gradients_are_offered_for_real_tensors_and_added_under_a_free_scope() {
    let mut server = Server::of(GRAPH_DEF);
    let mut offered = |is_for_y| server.ask(FindTensors { filter: String::new(), is_for_y });
    let [ys, xs] = [true, false].map(|is_for_y| offered(is_for_y).into_iter().map(|it| it.tensor).collect::<Vec<_>>());
    assert_eq!([&ys, &xs], [&["y"], &["x"]]);
    assert_eq!(server.ask(CheckPrefix("x".into())).unwrap_err()[0].code, "prefix-conflict");

    let (changes, added) = server.ask(AddGradients(GradientRequest { ys, xs, prefix: String::new() }));
    let text = server.changed(changes.unwrap().changes);
    assert_eq!((&*added.scope, added.tensors.len(), server.type_text(&text).errors), ("gradients", 1, 0));
    assert_eq!(server.ask(CheckPrefix(String::new())), Ok("gradients_1".into()));
}
