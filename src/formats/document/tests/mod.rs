mod as_they_come;
mod limits;
mod quoted;
mod value_flow;
mod weights;
mod whole_file;

use proptest::prelude::*;

use super::*;
use crate::graph::{CallSite, GraphId, NodeId, NodeRef};

const CONVNET: &str = include_str!("../../../../samples/convnet.json");
const BROKEN: &str = include_str!("../../../../samples/broken.json");
const CONTAINERS: [&str; 3] = ["json", "pbtxt", "pb"];

fn open(bytes: impl Into<Vec<u8>>) -> Document {
    Document::open(bytes.into(), &Options::default())
}

fn finished(bytes: impl Into<Vec<u8>>) -> Document {
    let mut document = open(bytes);
    document.printed();
    document
}

fn exported(text: &str, container: &str) -> Vec<u8> {
    open(text).export(container).unwrap()
}

fn messages(document: &Document) -> Vec<&str> {
    document.diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect()
}

fn names(document: &Document) -> Vec<&str> {
    document.model.graphs.iter().flat_map(|graph| graph.nodes()).map(|node| &document.model.names[node.name]).collect()
}

fn attributes(document: &Document, graph: u32, node: u32) -> Vec<String> {
    let found = document.attributes(NodeRef { graph: GraphId(graph), node: NodeId(node) });
    found.iter().map(|attribute| format!("{} = {}", attribute.name, attribute.value)).collect()
}

/// A constant of 12,000 bytes, a small one, and a node with debugging aids.
fn frozen() -> String {
    let constant = |name, dtype, tensor: &str| {
        let attrs = format!("attr {{ key: 'dtype' value {{ type: {dtype} }} }} attr {{ key: 'value' value");
        format!("node {{ name: '{name}' op: 'Const' {attrs} {{ tensor {{ dtype: {dtype} {tensor} }} }} }} }}\n")
    };
    constant(
        "w",
        "DT_FLOAT",
        &format!("tensor_shape {{ dim {{ size: 3000 }} }} tensor_content: \"{}\"", "a\\\"\\0d".repeat(3000)),
    ) + &constant("k", "DT_INT32", "tensor_shape { dim { size: 2 } dim { size: 2 } } int_val: [1, -2]")
        + "node { name: 'n' op: 'NoOp' device: '/cpu:0' experimental_debug_info { original_node_names: 'old' } }"
}

/// `inner` as field `number` of a binary message.
fn wrapped(number: u32, inner: Vec<u8>) -> Vec<u8> {
    let mut outer = Vec::new();
    prost::encoding::bytes::encode(number, &inner, &mut outer);
    outer
}

#[test]
fn the_content_decides_the_format() {
    let binary = exported(CONVNET, "pb");
    let cases: [(Vec<u8>, &str); 11] = [
        ("HloModule m\nENTRY e { ROOT a = f32[] parameter(0) }".into(), "hlo"),
        ("node {\n  ROOT a = f32[] parameter(0)\n}".into(), "hlo"),
        (r#"{"version": 2, "nodes": ["a"]}"#.into(), "plain-json"),
        (CONVNET.into(), "graphdef-json"),
        (r#"{"format": "graph-model", "modelTopology": {"node": [], "versions": {}}}"#.into(), "tfjs"),
        ("# a comment\nnode { name: 'a' op: 'NoOp' }".into(), "graphdef-text"),
        ("graph_def { node { name: 'a' op: 'NoOp' } }".into(), "metagraph"),
        ("saved_model_schema_version: 1".into(), "saved-model"),
        (binary.clone(), "graphdef-binary"),
        (wrapped(2, binary.clone()), "metagraph"),
        (wrapped(2, wrapped(2, binary)), "saved-model"),
    ];
    for (bytes, format) in cases {
        let document = open(bytes);
        assert_eq!((document.format.id.as_str(), messages(&document)), (format, vec![]));
    }
}

#[test]
fn every_container_gives_the_same_nodes_and_faults() {
    for (sample, errors) in [(CONVNET, 0), (BROKEN, 3)] {
        let original = open(sample);
        assert_eq!(original.diagnostics.len(), errors);
        for container in CONTAINERS {
            let document = open(original.export(container).unwrap());
            assert_eq!((names(&document), messages(&document)), (names(&original), messages(&original)));
        }
    }
}

#[test]
fn a_binary_file_is_drawn_before_its_text_is_printed() {
    let mut document = open(exported(CONVNET, "pb"));
    assert!(document.with_source().is_none());
    let before = (names(&document).join(" "), attributes(&document, 0, 0));
    assert_eq!(before.1, ["dtype = float32", "shape = [?,32,32,3]"]);

    document.printed();
    assert_eq!((names(&document).join(" "), attributes(&document, 0, 0)), before);
    assert_eq!(document.model.graphs[0].nodes()[0].name_span.text(document.source().text()), "images");
}

#[test]
fn a_cut_off_binary_file_shows_what_is_there() {
    let binary = exported(CONVNET, "pb");
    let document = open(&binary[..1000]);
    assert_eq!(messages(&document), ["this file is cut off after 1,000 bytes"]);
    assert_eq!(names(&document)[..10], names(&open(binary))[..10]);
    assert!(document.export("json").is_err());
}

#[test]
fn binary_files_joined_end_to_end_are_one_graph() {
    let part = |name| exported(&format!("node {{ name: '{name}' op: 'NoOp' }} versions {{ producer: 9 }}"), "pb");
    let document = finished([part("a"), part("b")].concat());
    assert_eq!((names(&document), messages(&document)), (vec!["a", "b"], vec![]));
    assert!(!open(document.export("pbtxt").unwrap()).has_errors());

    let text = document.source().text().replace("\"b\"", "\"c\"");
    let edited = document.with_source().unwrap().revised(text, &Options::default());
    assert_eq!((names(&edited), messages(&edited)), (vec!["a", "c"], vec![]));
    assert_eq!(names(&open(edited.saved().unwrap())), ["a", "c"]);
}

#[test]
fn a_message_that_a_binary_file_gives_twice_is_merged() {
    let delimited = |key: u8, contents: &[u8]| [&[key, contents.len() as u8], contents].concat();
    let shape = |size: u8| delimited(0x3a, &delimited(0x12, &[0x08, size]));
    let attr = |name: &[u8], value: &[u8]| delimited(0x2a, &[delimited(0x0a, name), delimited(0x12, value)].concat());
    // The integer is replaced by the next member of the same `oneof`.
    let shapes = attr(b"shape", &[vec![0x18, 7], shape(2), shape(3)].concat());
    let node = [delimited(0x0a, b"x"), delimited(0x12, b"Placeholder"), attr(b"dtype", &[0x30, 1]), shapes];
    let document = open(delimited(0x0a, &node.concat()));
    assert_eq!(attributes(&document, 0, 0), ["dtype = float32", "shape = [2,3]"]);
}

#[test]
fn a_text_may_begin_with_a_list_or_a_comment_after_its_first_field() {
    for text in
        ["node [{ name: 'a' op: 'NoOp' }]", "node[<name: 'a' op: 'NoOp'>]", "node # one\n{ name: 'a' op: 'NoOp' }"]
    {
        let document = open(text);
        assert_eq!((names(&document), messages(&document)), (vec!["a"], vec![]), "{text}");
    }
}

#[test]
fn padding_after_a_gzip_member_is_ignored() {
    let part = |name| open(format!("node {{ name: '{name}' op: 'NoOp' }}\n")).saved_as("part.gz").unwrap();
    let document = open([part("a"), vec![0; 3], part("b"), vec![0; 500]].concat());
    assert_eq!((names(&document), messages(&document)), (vec!["a", "b"], vec![]));
    let followed = open([part("a"), b"and then something else".into()].concat());
    assert_eq!(messages(&followed), ["this gzip file is damaged: invalid gzip header"]);
}

#[test]
fn weights_stay_out_of_the_text_and_come_back_after_an_edit() {
    let renamed = Document::from_text(frozen().replace("NoOp", "ControlTrigger"), &Options::default());
    for container in CONTAINERS {
        let document = finished(exported(&frozen(), container));
        let text = document.source().text();
        assert!(text.contains("\"<12.0 kB #1 ") && text.len() < 1500, "{text}");
        assert_eq!(attributes(&document, 0, 0)[1], "value = float32[3000] <12.0 kB>");
        assert_eq!(attributes(&document, 0, 1)[1], "value = int32[2,2] [[1, -2], [-2, -2]]");

        let edited =
            document.with_source().unwrap().revised(text.replace("NoOp", "ControlTrigger"), &Options::default());
        assert_eq!(edited.export_losses("pb"), [""; 0]);
        assert_eq!(edited.export("pb"), renamed.export("pb"));
    }
}

#[test]
fn a_long_list_of_floats_is_a_weight_too() {
    let text = frozen().replace("int_val: [1, -2]", &format!("float_val: [{}2.5]", "1.5, ".repeat(999)));
    let binary = exported(&text, "pb");
    let document = finished(binary.clone());
    assert!(document.source().text().contains("float_val: \"<4.0 kB #2 "));
    let edited = document.with_source().unwrap().revised(format!("{} ", document.source().text()), &Options::default());
    for container in CONTAINERS {
        assert_eq!(open(edited.export(container).unwrap()).export("pb").unwrap(), binary);
    }
}

#[test]
fn a_light_link_keeps_the_nodes_and_the_small_constants() {
    for container in CONTAINERS {
        let light = open(finished(exported(&frozen(), container)).printed().shared_text(true).as_bytes());
        assert_eq!(
            (names(&light), messages(&light)),
            (vec!["w", "k", "n"], vec!["the weights of 1 tensor are missing"])
        );
        assert_eq!(attributes(&light, 0, 1)[1], "value = int32[2,2] [[1, -2], [-2, -2]]");
        assert!(!light.source().text().contains("old"));
        assert_eq!(
            light.export_losses(container),
            ["1 tensor will be zero, because this text came without its weights."]
        );
    }
}

#[test]
fn unknown_binary_fields_survive_only_a_copy() {
    let binary = [exported(BROKEN, "pb"), wrapped(99, vec![1])].concat();
    let document = finished(binary.clone());
    assert_eq!((document.export("pb").unwrap(), document.export_losses("pb")), (binary, vec![]));
    assert_eq!(document.export_losses("json"), ["1 field that TensorFlow does not define will be left out."]);
}

#[test]
fn a_saved_model_opens_on_its_serving_signature() {
    let graph = String::from_utf8(exported(CONVNET, "pbtxt")).unwrap();
    let signature = |name, tensor| {
        format!("signature_def {{ key: '{name}' value {{ outputs {{ value {{ name: '{tensor}' }} }} }} }}")
    };
    let signatures =
        [("classify", "label:0"), ("__saved_model_init_op", "NoOp"), ("serving_default", "PartitionedCall:0")];
    let signatures = signatures.map(|(name, tensor)| signature(name, tensor)).concat();
    let assets = "collection_def { value { any_list { value { [type.googleapis.com/a.B] { filename: 'v' } } } } }";
    let document = open(format!("meta_graphs {{ graph_def {{ {graph} }} {assets} {signatures} }}"));

    let call = CallSite { node: document.model.node_named(GraphId::MAIN, "PartitionedCall").unwrap(), call: 0 };
    let entries: Vec<_> =
        document.model.entries.iter().map(|entry| (entry.name.as_str(), entry.path.clone())).collect();
    assert_eq!(entries, [("serving_default", vec![call]), ("classify", vec![])]);
    assert_eq!(document.export("pbtxt").unwrap(), graph.as_bytes());
    assert_eq!(document.export_losses("pbtxt").len(), 1);
}

#[test]
fn tfjs_weights_are_unknown_and_its_ops_are_known() {
    let model = r#"{"modelTopology": {"node": [
        {"name": "w", "op": "Const", "attr": {"dtype": {"type": 1}, "value": {"tensor": {"dtype": 1}}}},
        {"name": "y", "op": "Prelu", "input": ["w", "w"], "attr": {"note": {"s": [104, 105], "value": "s"}}}], "versions": {}},
        "weightsManifest": [{"weights": [{"name": "w"}]}]}"#;
    let document = open(model);
    assert_eq!(messages(&document), [""; 0]);
    assert_eq!(attributes(&document, 0, 0)[1], "value = float32[] <4 B>");
    assert_eq!(attributes(&document, 0, 1), ["note = \"hi\""]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(192))]

    #[test]
    fn no_damage_to_a_file_causes_a_panic(
        container in prop::sample::select(&CONTAINERS),
        changes in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, r#"[{}\[\]<>"':,^\\#\n0-9é\x00-\x12-]{0,2}"#), 1..5),
    ) {
        let mut bytes = exported(CONVNET, container);
        for (at, length, replacement) in changes {
            let start = at.index(bytes.len());
            let length = if container == "pb" { replacement.len() } else { length };
            bytes.splice(start..bytes.len().min(start + length), replacement.bytes());
        }
        let document = finished(bytes);
        let text = document.source().text();
        for label in document.diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
            prop_assert!(text.get(label.span.range()).is_some(), "{label:?}");
        }
        for (graph, id) in document.model.graphs.iter().zip(0..) {
            graph.ids().for_each(|node| drop(attributes(&document, id, node.0)));
        }
        prop_assert_eq!(open(document.with_source().unwrap().shared_text(true).as_bytes()).has_errors(), document.has_errors());
        prop_assert!(document.export("json").is_ok() || document.has_errors() || document.format.exports.is_empty());
    }
}
