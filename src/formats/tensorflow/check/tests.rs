//! An error here is a graph that TensorFlow's importer refuses, and a warning one that it lets through.

use crate::formats::{Document, Options};
use crate::graph::{GraphId, InputKind};

const X: &str = "x = Placeholder | dtype type:DT_FLOAT";
const CALL: &str = "c = PartitionedCall x | Tin list{type:1} | Tout list{type:1} | f func{name:'f'}";

/// Spells out `name = Op input input | attr value | attr value; ...`. `T` alone is short for `T` being float32.
fn nodes(field: &str, sketch: &str) -> String {
    let attr = |attr: &str| {
        let (key, value) = attr.split_once(' ').unwrap_or((attr, "type:DT_FLOAT"));
        format!("attr {{ key: '{key}' value {{ {value} }} }} ")
    };
    let node = |node: &str| {
        let mut parts = node.split(" | ");
        let (name, call) = parts.next().unwrap().split_once(" = ").unwrap();
        let mut words = call.split(' ');
        let op = words.next().unwrap();
        let inputs: String = words.map(|input| format!("input: '{input}' ")).collect();
        format!("{field} {{ name: '{name}' op: '{op}' {inputs}{}}}\n", parts.map(attr).collect::<String>())
    };
    sketch.split("; ").map(node).collect()
}

/// A graph with the float32 placeholder `x`.
fn graph(sketch: &str) -> String {
    nodes("node", &format!("{X}; {sketch}"))
}

/// A graph whose library has `f`, from the float32 `a` to the float32 `r`.
fn with_function(main: &str, body: &str, returned: &str) -> String {
    let signature = "signature { name: 'f' input_arg { name: 'a' type: 1 } output_arg { name: 'r' type: 1 } }";
    let ret = if returned.is_empty() { String::new() } else { format!("ret {{ key: 'r' value: '{returned}' }}") };
    format!("{}library {{ function {{ {signature}\n{}{ret} }} }}", graph(main), nodes("node_def", body))
}

fn open(text: &str) -> Document {
    Document::from_text(text.into(), &Options::default())
}

/// A line for each diagnostic: its severity, its message, and the text under its primary label.
fn verdict(text: &str) -> String {
    let line = |found: &crate::source::Diagnostic| {
        format!("{}: {} @ {}", found.severity.name(), found.message, found.span().unwrap().text(text))
    };
    open(text).diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn accepts_what_the_importer_accepts() {
    for sketch in [
        "y = MatMul x x | T",
        "y = MatMul x x | T | transpose_a  | _private i:1",
        "v = VariableV2 | dtype | shape shape{}; y = Neg v | T; z = Assign v y | T",
        "s = Unpack x | T | num i:2; y = AddN s s:01 ^x ^x | T | N i:2",
        "m = Merge x n | T | N i:2; n = NextIteration m | T",
        ".a>b/ = NoOp | _class list{s:'loc:@x' s:'other'}",
        "y = BatchMatrixDiag x | T",
    ] {
        assert_eq!(verdict(&graph(sketch)), "", "{sketch}");
    }
}

#[test]
fn one_fault_gives_one_error_at_its_place() {
    for (sketch, expected) in [
        ("x = NoOp; y = Neg x | T", "node already exists: x @ x"),
        ("a:b = Neg x | T; y = Neg a:b | T", "illegal node name: `a:b` @ a:b"),
        ("_y = NoOp", "illegal node name: `_y` @ _y"),
        ("y = Neg z:1 | T; w = NoOp ^z", "node does not exist: z @ z:1"),
        ("y = Neg x:1 | T", "`x` has no output 1 @ x:1"),
        ("y = Add x | T", "`y` has 1 input, but Add takes 2 @ Add"),
        ("y = AddN x x ^x | T | N i:1", "`y` has 2 inputs, but AddN takes 1 @ x"),
        ("y = Neg ^x x | T", "a control input comes before a data input @ ^x"),
        ("y = Add x x | T type:DT_INT32; z = Neg y | T", "`y` expects int32, but `x` is float32 @ x"),
        ("y = Neg x | T type:3; z = Abs x | T type:3", "`y` expects int32, but `x` is float32 @ x"),
        ("y = Assign x x | T", "`y` expects float32_ref, but `x` is float32 @ x"),
        ("y = Nge x | T; z = Nge y:3; w = Neg z | T", "unknown op: Nge @ Nge"),
        ("y = Neg x | t; z = Neg y | T", "`y` lacks the attribute `T` @ Neg"),
        ("y = Split x x | T; z = Neg y:5 | T", "`y` lacks the attribute `num_split` @ Split"),
        ("y = MatMul x x | T | transpose_a i:1", "`transpose_a` must be of kind bool, but is int @ 1"),
        ("y = Sigmoid x | T type:DT_INT32", "`T` cannot be int32 @ DT_INT32"),
        ("y = BiasAdd x x | T | data_format s:'HW'", "`data_format` cannot be \"HW\" @ HW"),
        ("y = AddN | T | N i:0", "`N` is 0, but must be at least 1 @ 0"),
        ("y = Neg x | T type:DT_FLOAT_REF", "`T` cannot be a reference type, such as float32_ref @ DT_FLOAT_REF"),
        (
            "y = NoOp | _class list{s:'loc:@z'}",
            "`y` is colocated with a node that does not exist: z @ value { list{s:'loc:@z'} }",
        ),
        ("m = Merge x y | T | N i:2; y = Neg m | T", "cycle of 2 nodes: m → y → m @ y"),
        ("m = Merge n | T | N i:1; n = NextIteration m | T", "cycle of 2 nodes: m → n → m @ n"),
    ] {
        assert_eq!(verdict(&graph(sketch)), format!("error: {expected}"), "{sketch}");
    }
}

#[test]
fn an_op_is_gone_from_the_version_that_removed_it() {
    let text = graph("y = BatchMatrixDiag x | T") + "versions { producer: 14 }";
    assert_eq!(
        verdict(&text),
        "error: `BatchMatrixDiag` was removed in version 14 of the graph format @ BatchMatrixDiag"
    );
}

#[test]
fn billions_of_outputs_are_not_spelt_out() {
    let text = graph("y = Unpack x | T | num i:2000000000; z = Neg y:1999999999 | T");
    assert_eq!(verdict(&text), "warning: the file has more than 8,000,000 tensors @ y");
}

#[test]
fn a_fault_in_a_function_is_an_error_only_if_the_importer_looks_there() {
    let unchecked_call = format!("{CALL} | _disable_call_shape_inference b:true");
    let branch = "c = Case i x | Tin list{type:1} | Tout list{type:1} | branches list{func{name:'f'}}";
    let branch = format!("i = Placeholder | dtype type:3; {branch}");
    for (main, severity) in [
        (CALL, "error"),
        ("c = f x", "error"),
        (&unchecked_call, "warning"),
        (&branch, "warning"),
        ("c = NoOp", "warning"),
    ] {
        let text = with_function(main, "y = Neg b | T", "y:y:0");
        assert_eq!(verdict(&text), format!("{severity}: node does not exist: b @ b"), "{main}");
    }
}

#[test]
fn functions_name_their_tensors_in_their_own_way() {
    for (body, returned, expected) in [
        ("_u = Unpack a:0 | T | num i:2; y = AddN _u:output ^a | T | N i:2", "y:sum", ""),
        (
            "y = Neg a | T; z = Neg y | T",
            "a",
            "error: in a function, an input must say which output of `y` it takes @ y",
        ),
        ("y = Neg a | T", "y:z:0", "error: `y` has no output named `z` @ y:z:0"),
        ("y = Neg a | T", "y:y:1", "error: `y` has no output 1 @ y:y:1"),
        ("y = Neg a | T", "", "error: function `f` returns nothing as `r` @ r"),
        ("y = Neg a | T", "z:y:0", "error: return `r` of function `f` names a node that does not exist: z @ z:y:0"),
        ("y = Rank a | T", "y:output:0", "error: `r` is declared as float32, but `y:output:0` is int32 @ y:output:0"),
        ("y = Shape a | T | out_type type:1", "a", "warning: `out_type` cannot be float32 @ 1"),
    ] {
        assert_eq!(verdict(&with_function(CALL, body, returned)), expected, "{body}");
    }
}

#[test]
fn a_call_must_fit_its_function() {
    let fit = |from, to| verdict(&with_function(&CALL.replace(from, to), "y = NoOp", "a"));
    assert!(
        fit("Tout list{type:1}", "Tout list{}").starts_with("error: `Tout` of `c` has 0 tensors where `f` returns 1")
    );
    assert!(fit("Tout list{type:1}", "Tout list{type:3}").starts_with("warning: `Tout` of `c` has int32 where"));
    assert_eq!(fit("'f'", "'g'"), "warning: function does not exist: g @ g");
}

#[test]
fn a_syntax_error_causes_no_other() {
    assert_eq!(verdict(&graph("y = Neg x | T tpye:1; z = Neg y | T")), "error: AttrValue has no field `tpye` @ tpye");
    let lost_name = graph("y = Neg x | T; z = Neg y | T").replace("name: 'y'", "name 'y'");
    assert_eq!(verdict(&lost_name), "error: expected `:`, found `'` @ '");
}

#[test]
fn the_model_has_scopes_captions_calls_results_and_loop_edges() {
    let main = format!("{CALL}; s/k = Const | dtype | value tensor{{dtype:1 float_val:0.1}}");
    let main = main + "; axes = Const | dtype type:3 | value tensor{dtype:3 tensor_shape{dim{size:2}} int_val:[1,2]}";
    let main = main + "; m = Merge x n | T | N i:2; n = NextIteration m | T";
    let model =
        open(&with_function(&main, "t = TopK a | T | k i:1; y = Cast t:indices:0 | SrcT type:3 | DstT", "y:y:0")).model;
    let (main, function) = (&model.graphs[0], &model.graphs[1]);
    let node = |graph, name| model.node_named(GraphId(graph), name).unwrap();

    let constant = main[node(0, "s/k")];
    assert_eq!([main.name, constant.scope, constant.caption].map(|name| &model.names[name]), ["main", "s", "0.1"]);
    assert_eq!(&model.names[main[node(0, "axes")].caption], "[1,2]");
    let call = main.calls(node(0, "c"))[0];
    assert_eq!((&model.names[call.role], call.callee), ("f", GraphId(1)));
    assert_eq!(main.inputs(node(0, "m"))[1].kind, InputKind::LoopBack);
    assert_eq!((node(1, "a").0, function.inputs(node(1, "y"))[0].port), (0, 1));
    assert_eq!(function.results, [node(1, "y")]);
}

#[test]
fn a_repeated_attribute_is_at_fault_in_each_of_its_places() {
    let text = graph("a = Neg x | T type:DT_STRING; b = Neg x | T type:DT_FLOAT; c = Neg x | T type:DT_STRING");
    let places = |text: &str| {
        let found = Document::from_text(text.into(), &Options::default()).diagnostics;
        found.iter().filter_map(|it| Some(it.span()?.start as usize)).collect::<Vec<_>>()
    };
    let written = |text: &str, word| text.match_indices(word).map(|(at, _)| at).collect::<Vec<_>>();
    assert_eq!(places(&text), written(&text, "DT_STRING"));
    let unreadable = text.replace("DT_STRING", "DT_STRANG");
    assert_eq!(places(&unreadable), written(&unreadable, "DT_STRANG"));
}
