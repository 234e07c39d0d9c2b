use proptest::prelude::*;

use super::*;
use crate::drawing::view::{Folding, build, testing::subject};
use crate::formats::{Document, Options};
use crate::graph::NodeRef;

const MODULE: &str = r#"HloModule m
inner {
  p = f32[8,512] parameter(0)
  ROOT flip.2 = f32[512,8] transpose(p), dimensions={1,0}
}
ENTRY main {
  x = f32[8,512] parameter(0), sharding={replicated}
  Weights = bf16[1000,1000,512] parameter(1)
  flip = f32[512,8] transpose(x), dimensions={1,0}, metadata={op_name="net/attend/t" source_file="/src/model.py" source_line=42}
  product = f32[8,8] dot(x, flip), lhs_contracting_dims={1}, rhs_contracting_dims={0}, metadata={op_name="net/attend/d" source_file="/src/my model.py" source_line=43}
  unflip = f32[8,8] transpose(product), dimensions={1,0}
  called = f32[512,8] call(x), to_apply=inner
  ROOT both = (f32[8,8], f32[512,8]) tuple(unflip, called)
}"#;

const GRAPH_DEF: &str = r#"
node { name: "in/x" op: "Placeholder" device: "/GPU:0" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "pool" op: "MaxPool" input: "in/x"
  attr { key: "padding" value { s: "SAME" } }
  attr { key: "ksize" value { list { i: [1, 2, 2, 1] } } }
  attr { key: "strides" value { list { i: [1, 1, 1, 1] } } } }"#;

fn with_catalogue<T>(text: &str, work: impl FnOnce(&Catalogue) -> T) -> T {
    work(&Catalogue::new(&Document::from_text(text.into(), &Options::default()), &Columns::default()))
}

/// The matches, then any partners after a `+`, or the hint.
fn found_in(text: &str, query: &str) -> String {
    with_catalogue(text, |catalogue| {
        let Matches { nodes, partners, hint } = find(catalogue, &Query::parse(query).unwrap().unwrap());
        let names = |nodes: Vec<NodeRef>| nodes.iter().map(|&at| catalogue.name(at)).collect::<Vec<_>>().join(" ");
        hint.unwrap_or(if partners.is_empty() { names(nodes) } else { names(nodes) + " + " + &names(partners) })
    })
}

fn check(text: &str, cases: &[(&str, &str)]) {
    for (query, expected) in cases {
        assert_eq!(found_in(text, query), *expected, "for {query}");
    }
}

#[test]
fn names_match_best_first_and_loosely_only_as_a_last_resort() {
    check(
        MODULE,
        &[
            ("flip", "flip flip.2 unflip"),
            ("%FLIP.2", "flip.2"),
            ("wgts", "Weights"),
            ("flip -un", "flip flip.2"),
            ("name:flip", "flip"),
            ("*flip", "flip unflip"),
            (r"/^flip(\.\d)?$/", "flip flip.2"),
            ("-/[a-o]/", "x p"),
        ],
    );
    check(GRAPH_DEF, &[("in/x:0", "in/x"), ("/in/x/", "in/x")]);
}

#[test]
fn filters_combine_across_all_graphs() {
    check(
        MODULE,
        &[
            ("op:transpose", "flip unflip flip.2"),
            ("op:transpose -in:inner shape:[*, 8]", "flip unflip"),
            ("op:DOT|c*", "product called"),
            ("kind:contraction|control", "product called"),
            ("scope:attend", "flip product"),
            ("shape:[*,512]", "x p"),
            ("shape:[...,512]", "x Weights p"),
            ("shape:[>512,...]", "Weights"),
            ("shape:f32[8,8]{1,0}", "product unflip both"),
            ("dtype:bfloat16", "Weights"),
            ("bytes:>100MB", "Weights"),
            ("bytes:16KiB..1.1GB in:main -op:parameter", "both flip called"),
            ("bytes:>1 MB", "Weights"),
            ("bytes:1 MB..2 GB ei", "Weights"),
            ("bytes:>1 b", "both"),
            ("/^.{100,}$|^[a-z]{7}$/", "product"),
            ("bytes:<=256", "product unflip"),
            ("attr:sharding", "x"),
            ("attr:number=1", "Weights"),
            ("attr:op_name=*/d", "product"),
            ("attr:lhs_contracting_dims={1}", "product"),
            ("source:model.py:42", "flip"),
            (r#"source:"my model.py":40..50"#, "product"),
            ("source:del.py", ""),
        ],
    );
    check(
        GRAPH_DEF,
        &[
            ("attr:padding=SAME", "pool"),
            ("attr:ksize=[1,2,2,1]", "pool"),
            ("attr:device=*gpu*", "in/x"),
            ("dtype:f32", "in/x pool"),
            ("shape:[?,?,?,?]", "in/x pool"),
        ],
    );
}

#[test]
fn a_chain_finds_the_nodes_of_its_first_step() {
    check(
        MODULE,
        &[
            ("op:transpose > op:dot", "flip + product"),
            ("op:transpose<op:dot", "unflip + product"),
            ("op:parameter > op:transpose > op:dot", "x + flip product"),
            ("op:parameter > op:tuple", ""),
            ("op:parameter >> op:tuple", "x p + both"),
        ],
    );
}

#[test]
fn an_empty_result_says_what_the_file_lacks() {
    check(MODULE, &[("op:transpse", "no node has the op `transpse`; did you mean `transpose`?"), ("op:dot x", "")]);
    check(
        GRAPH_DEF,
        &[
            ("attr:pading=SAME", "no node has the attribute `pading`; did you mean `padding`?"),
            ("source:a.py", "this file does not say which lines of Python made its nodes"),
        ],
    );
}

#[test]
fn a_bad_query_says_what_is_wrong_and_where() {
    for (query, word, message) in [
        ("x shap:[2]", "shap:[2]", "there is no filter `shap:`; did you mean `shape:`?"),
        ("op: x", "op:", "`op:` needs a value; as in `op:dot` or `op:all-*`"),
        ("op:dot >", ">", "`>` needs something to find on each side"),
        ("shape:[2,x]", "shape:[2,x]", "`x` is not a size"),
        ("shape:[2", "shape:[2", "the shape has no closing `]`"),
        ("bytes:>1XB", "bytes:>1XB", "`>1XB` is not a size"),
        ("kind:reducton", "kind:reducton", "there is no kind `reducton`; did you mean `reduction`?"),
        ("/a(/", "/a(/", "bad regex"),
        (r"/(\w?){1000}z{2}/", r"/(\w?){1000}z{2}/", "the regex repeats too much"),
        ("/a b", "/a b", "the regex has no closing `/`"),
        ("\"a", "\"a", "the quotes are not closed"),
    ] {
        let error = Query::parse(query).err().unwrap();
        let said = format!("{}; {}", error.message, error.hint);
        assert!(&query[error.range] == word && said.starts_with(message), "for {query}: {said}");
    }
}

#[test]
fn filters_and_their_values_are_completed() {
    let offers = |text, typed| -> Vec<String> {
        with_catalogue(text, |catalogue| complete(catalogue, typed).into_iter().map(|offer| offer.typed).collect())
    };
    assert_eq!(offers(MODULE, "x -s"), ["x -shape:", "x -source:", "x -scope:"]);
    assert_eq!(offers(MODULE, "op:dot|t")[..2], ["op:dot|transpose ", "op:dot|tuple "]);
    assert_eq!(offers(MODULE, "shape:[1"), ["shape:[1000,1000,512] "]);
    assert_eq!(offers(MODULE, "source:my"), ["source:\"my model.py\" "]);
    assert_eq!(offers(GRAPH_DEF, "attr:pa"), ["attr:padding="]);
    assert_eq!(offers(GRAPH_DEF, "attr:padding="), ["attr:padding=SAME "]);
    assert_eq!(offers(MODULE, "op:dot ").len(), 0);
}

#[test]
fn each_colour_is_found_by_its_own_search() {
    let legend = |text, colouring: Colouring| {
        with_catalogue(text, |catalogue| {
            let node_to_item = build(subject(catalogue.model, &[]), &Folding::default()).node_to_item;
            let legend = node_to_item
                .overlay(catalogue.model, Some(&colouring.marking(catalogue, None)), None)
                .tints
                .unwrap()
                .legend;
            let used = legend.classes.into_iter().filter(|class| class.count > 0).map(|class| {
                let query = Query::parse(&class.query.unwrap()).unwrap().unwrap();
                assert_eq!(find(catalogue, &query).nodes.len(), class.count, "for {}", class.label);
                format!("{}: {}", class.label, class.count)
            });
            used.collect::<Vec<_>>()
        })
    };
    assert_eq!(legend(MODULE, Colouring::Bytes), ["1 GB to 10 GB: 1", "under 100 kB: 8"]);
    assert_eq!(legend(MODULE, Colouring::Dtype), ["f32: 8", "bf16: 1"]);
    let mixed = "a = f32[] parameter(0)\n b = s32[] parameter(1)\n t = (f32[], s32[]) tuple(a, b)";
    assert_eq!(legend(mixed, Colouring::Dtype), ["f32: 2", "s32: 2"]);
    assert_eq!(legend(MODULE, Colouring::Sharding), ["{replicated}: 1"]);
    assert_eq!(legend(MODULE, Colouring::Kind), ["input: 3", "contraction: 1", "movement: 4", "control: 1"]);
    assert_eq!(legend(GRAPH_DEF, Colouring::Device), ["/GPU:0: 1"]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(400))]

    #[test]
    fn any_text_is_a_query_or_a_mistake_inside_it(
        text in r#"(op:|shape:|bytes:|attr:|source:|kind:|in:|\.\.\.?|[-<>=/"\\\[\],*|: é1xB]){0,9}"#,
    ) {
        with_catalogue(MODULE, |catalogue| {
            complete(catalogue, &text);
            match Query::parse(&text) {
                Ok(query) => assert!(query.is_none_or(|query| find(catalogue, &query).nodes.len() <= 9)),
                Err(error) => assert!(!text[error.range].is_empty()),
            }
        });
    }

    #[test]
    fn a_quoted_name_finds_just_itself(name in r#"[-<>=/"\\\[\]*|: éx]{1,6}"#) {
        let text = serde_json::json!({ "nodes": [&name, "other"] }).to_string();
        prop_assert_eq!(found_in(&text, &format!("name:{}", quoted(&name))), name);
    }
}
