//! `scripts/measure/gradients_corpus.py` compares the rules with TensorFlow. These tests need none.

use proptest::prelude::*;

use super::rules::{Formula, GradientRule, TABLE};
use super::*;
use crate::formats::ParseResult;
use crate::formats::proto::Container;
use crate::formats::tensorflow::file::Envelope;
use crate::formats::tensorflow::ops;
use crate::formats::tensorflow::read::read;

const FORM: Form = Form { envelope: Envelope::GraphDef, container: Container::Text };

/// `x[2,-1]; y = Mul x x`. A node has `T` = float32 unless it lists attributes: `n = Size x | T=type:1`.
fn graph(sketch: &str) -> String {
    let attribute = |written: &str| {
        let (key, value) = written.split_once('=').unwrap();
        format!("attr {{ key: '{key}' value {{ {value} }} }}")
    };
    let node = |sketch: &str| {
        let sketch = match sketch.trim().strip_suffix(']').and_then(|declared| declared.split_once('[')) {
            Some((name, sizes)) => {
                let dims: String = sizes.split_terminator(',').map(|size| format!("dim{{size:{size}}}")).collect();
                format!("{name} = Placeholder | dtype=type:1 shape=shape{{{dims}}}")
            }
            None => sketch.into(),
        };
        let (head, attributes) = sketch.split_once('|').unwrap_or((&sketch, "T=type:1"));
        let words: Vec<_> = head.split_whitespace().collect();
        let inputs: String = words[3..].iter().map(|input| format!("input: '{input}' ")).collect();
        let attributes: String = attributes.split_whitespace().map(attribute).collect();
        format!("node {{ name: '{}' op: '{}' {inputs}{attributes} }}\n", words[0], words[2])
    };
    sketch.split(';').map(node).collect::<String>() + "versions { producer: 2000 }\n"
}

fn request(ys: &str, xs: &str) -> GradientRequest {
    let names = |list: &str| list.split(' ').map(String::from).collect();
    GradientRequest { ys: names(ys), xs: names(xs), prefix: String::new() }
}

/// The graph with its gradients, which must be free of faults.
fn extended(text: &str, request: &GradientRequest) -> (Gradients, String, ParseResult) {
    let (nodes, gradients) = differentiate(text, FORM, request).unwrap();
    let text = format!("{text}{nodes}");
    let reading = read(&text, FORM, &Options::default());
    assert_eq!(reading.diagnostics, []);
    (gradients, text, reading)
}

fn refusal(sketch: &str, ys: &str, xs: &str) -> Vec<String> {
    let errors = differentiate(&graph(sketch), FORM, &request(ys, xs)).err().unwrap();
    errors.iter().map(|error| format!("{}: {}", error.code.0, error.message)).collect()
}

fn types(sketch: &str, ys: &str, xs: &str) -> Vec<String> {
    let (gradients, _, ParseResult { model, .. }) = extended(&graph(sketch), &request(ys, xs));
    let main = &model[GraphId::MAIN];
    let node = |tensor: &str| model.node_named(GraphId::MAIN, tensor.strip_suffix(":0").unwrap()).unwrap();
    gradients.tensors.iter().map(|tensor| model.describe(main.outputs(node(tensor), &main.typing)[0], 99)).collect()
}

/// Runs a graph of scalars whose nodes are in order, with `x` in its placeholder.
fn run(text: &str, x: f64, tensor: &str) -> f64 {
    let file = decode::file(&mut *FORM.input(text).reader(FORM.envelope.message()), FORM.envelope);
    let mut values: FxHashMap<&str, f64> = FxHashMap::default();
    for node in &file.graph.nodes {
        let inputs: Vec<f64> = node.inputs.iter().map(|input| values[&**input]).collect();
        let value = match (&*node.op, &inputs[..]) {
            ("Placeholder", _) => x,
            ("Const", _) => node.attr("value").unwrap().value.tensor().unwrap().floats().unwrap()[0],
            ("OnesLike", _) => 1.0,
            ("Identity" | "AddV2" | "AddN", terms) => terms.iter().sum(),
            ("Neg", [a]) => -a,
            ("Square", [a]) => a * a,
            ("Sin", [a]) => a.sin(),
            ("Cos", [a]) => a.cos(),
            ("Atan", [a]) => a.atan(),
            ("Tanh", [a]) => a.tanh(),
            ("TanhGrad", [y, g]) => g * (1.0 - y * y),
            ("Sub", [a, b]) => a - b,
            ("Mul", [a, b]) => a * b,
            ("RealDiv", [a, b]) => a / b,
            ("SquaredDifference", [a, b]) => (a - b).powi(2),
            other => panic!("{other:?}"),
        };
        values.insert(&node.name, value);
    }
    values[tensor.trim_end_matches(":0")]
}

proptest! {
    #![proptest_config(crate::testing::seeded(64))]

    #[test]
    fn the_gradient_of_any_composition_is_its_slope(
        steps in prop::collection::vec((0..9_usize, any::<prop::sample::Index>()), 1..7), x in -0.7..0.7_f64
    ) {
        let ops = ["Neg", "Sin", "Cos", "Atan", "Tanh", "AddV2", "Sub", "Mul", "SquaredDifference"];
        let mut sketch = String::from("n0[]");
        for (last, (op, other)) in steps.iter().enumerate() {
            let other = if *op < 5 { String::new() } else { format!("n{}", other.index(last + 1)) };
            sketch += &format!("; n{} = {} n{last} {other}", last + 1, ops[*op]);
        }
        let y = format!("n{}", steps.len());
        let (gradients, text, _) = extended(&graph(&sketch), &request(&format!("{y} n1"), "n0"));
        let sum = |x| run(&text, x, &y) + run(&text, x, "n1");
        let slope = (sum(x + 1e-6) - sum(x - 1e-6)) / 2e-6;
        prop_assert!((run(&text, x, &gradients.tensors[0]) - slope).abs() < 1e-5 * (1.0 + slope.abs()));
    }
}

#[test]
fn every_rule_fits_the_signatures_of_its_ops() {
    fn check(formula: &Formula, rule: &GradientRule) {
        match formula {
            Formula::Word(word) => {
                let is_output = word.starts_with(['y', 'g']) && word[1..].chars().all(|c| c.is_ascii_digit());
                let is_literal = !word.starts_with(char::is_alphabetic) || word.parse::<bool>().is_ok();
                assert!(is_output || is_literal || rule.parameters.contains(word), "{word}");
            }
            Formula::List(items) => items.iter().for_each(|item| check(item, rule)),
            Formula::Pick(whole, _) => check(whole, rule),
            Formula::Call(call) => {
                let op = ops::find(call.name, false);
                let arity =
                    op.map(|op| op.inputs.len()).or_else(|| Some(GradientRule::named(call.name)?.parameters.len()));
                let built_in = "if each not same cast is_given is_constant is_stretched einsum";
                let is_built_in = built_in.split(' ').any(|name| name == call.name);
                assert!(is_built_in || arity == Some(call.arguments.len()), "{}", call.name);
                assert!(call.attributes.iter().all(|(name, _)| op.unwrap().attr(name).is_some()), "{}", call.name);
                call.arguments.iter().for_each(|argument| check(argument, rule));
            }
        }
    }
    for &name in TABLE.positions.keys() {
        let rule = GradientRule::named(name).unwrap();
        if GradientRule::of_op(name).is_some() {
            let inputs = ops::find(name, false).expect(name).inputs.len();
            assert!(rule.stops() || [rule.parameters.len(), rule.formulas.len()] == [inputs; 2], "{name}");
        }
        rule.formulas.iter().for_each(|formula| check(formula, rule));
    }
}

#[test]
fn a_gradient_has_the_shape_of_its_input() {
    assert_eq!(types("a[-1,4]; b[4]; y = Mul a b", "y", "a b"), ["float32[?,4]", "float32[4]"]);
    assert_eq!(types("a[3,1]; b[1,4]; y = Sub a b", "y", "a b"), ["float32[3,1]", "float32[1,4]"]);
    let product = "a[3,-1]; b[5,3]; y = MatMul a b | T=type:1 transpose_a=b:true transpose_b=b:true";
    assert_eq!(types(product, "y", "a b"), ["float32[3,?]", "float32[5,3]"]);
    assert_eq!(types("x[2,3]; u = Unpack x | T=type:1 num=i:2", "u:1", "x"), ["float32[2,3]"]);
    let einsum = "a[2,3,4]; b[4,5]; y = Einsum a b | T=type:1 N=i:2 equation=s:'abc,cd->ad'";
    assert_eq!(types(einsum, "y", "a b"), ["float32[2,3,4]", "float32[4,5]"]);
}

#[test]
fn a_variable_gets_the_gradients_of_its_reads_or_zeros() {
    let sketch = "v = VarHandleOp | dtype=type:2 shape=shape{dim{size:3}}; r = ReadVariableOp v | dtype=type:2; z[]";
    assert_eq!([types(sketch, "r", "v"), types(sketch, "z", "v")], [["float64[3]"]; 2]);
}

#[test]
fn an_input_that_reaches_no_output_gets_zeros_and_a_warning() {
    let text = graph("x[2]; inverse = MatrixSquareRoot frozen; frozen = StopGradient m; m[2,2]; y = Mul x inverse");
    let (gradients, ..) = extended(&text, &request("y", "x m"));
    assert_eq!(gradients.tensors, ["gradients/x_grad/Identity:0", "gradients/m_grad/ZerosLike:0"]);
    let warnings: Vec<_> = gradients.warnings.iter().map(|warning| &warning.message).collect();
    assert_eq!(warnings, ["no y depends on `m`, so its gradient is zero"]);
}

#[test]
fn what_cannot_be_differentiated_is_refused_by_name() {
    assert_eq!(
        refusal("x[2,2]; a = MatrixSquareRoot x; b = Sin a; y = Spence b", "y", "x"),
        ["no-gradient: `Spence` has no gradient", "no-gradient: `MatrixSquareRoot` has no gradient"]
    );
    assert_eq!(refusal("x[]; y = Zeta x x", "y", "x"), ["no-gradient: `Zeta` has no gradient for its `x`"]);
    assert_eq!(
        refusal("x[1,2,2,3]; c[3]; y = FusedBatchNorm x c c c c", "y:1", "x"),
        ["no-gradient: `FusedBatchNorm` has no gradient from its output 1"]
    );
    assert_eq!(refusal("x[]; y = Mul x lost", "y", "x"), ["no-gradient: `y` has an error, so it has no gradient"]);
    assert_eq!(refusal("x[]; y = Mul x y", "y", "x"), ["cycle: `y` waits for a cycle"]);
}

#[test]
fn only_real_tensors_that_exist_can_be_chosen() {
    let refused = |y| refusal("x[]; n = Size x", y, "x").concat();
    assert_eq!(refused("n"), "incompatible-types: `n` is int32, and gradients need real numbers");
    assert_eq!(refused("x:1"), "output-out-of-range: `x` has 1 output, so there is no output 1");
    assert_eq!(refused("loss"), "undefined-name: the main graph has no node `loss`");
}

#[test]
fn a_prefix_conflicts_with_a_name_or_a_scope() {
    let model = read(&graph("net/head[]; gradients[]; gradients_2/a[]"), FORM, &Options::default()).model;
    let verdict = |prefix| scope(&model, prefix).unwrap_or_else(|error| error.code.0.into());
    assert_eq!(["net", "net/", "net/head"].map(verdict), ["prefix-conflict"; 3]);
    assert_eq!(["ne", "net2", "", "a b"].map(verdict), ["ne", "net2", "gradients_1", "illegal-name"]);
}

#[test]
fn every_code_is_in_the_manual() {
    let manual = include_str!("../../../../docs/gradients.md");
    assert!(codes::ALL.iter().all(|code| manual.contains(&format!("`{}`", code.0))));
}

/// `y` calls `outer` on `x`, which calls `inner` twice in a row. `inner` has these nodes, and returns `out`.
fn calling(inner: &str) -> String {
    let call = |function: &str| format!("| f=func{{name:'{function}'}} Tin=list{{type:1}} Tout=list{{type:1}}");
    let function = |name: &str, body: &str, returned: &str| {
        let nodes = graph(body).replace("node {", "node_def {").replace("versions { producer: 2000 }", "");
        let signature = format!("name: '{name}' input_arg {{ name: 'a' type: 1 }} output_arg {{ name: 'r' type: 1 }}");
        format!("function {{ signature {{ {signature} }} {nodes} ret {{ key: 'r' value: '{returned}' }} }}")
    };
    let twice = format!("one = PartitionedCall a {0}; two = PartitionedCall one:output:0 {0}", call("inner"));
    let library = function("outer", &twice, "two:output:0") + &function("inner", inner, "out:z:0");
    format!("{}library {{ {library} }}\n", graph(&format!("x[]; y = PartitionedCall x {}", call("outer"))))
}

#[test]
fn gradients_go_through_calls_and_copy_only_what_they_read() {
    let text = calling("idle = Neg a; out = Mul a a");
    let (gradients, extended, _) = extended(&text, &request("y", "x"));
    let added = &extended[text.len()..];
    assert!(
        added.contains("gradients/forward/y/one/out") && !added.contains("idle") && !added.contains("forward/y/two")
    );
    let runnable = graph("x[]; y = Identity x") + added;
    assert_eq!(run(&runnable, 3.0, &gradients.tensors[0]), 4.0 * 27.0);
}

#[test]
fn a_random_value_inside_a_call_is_not_drawn_again() {
    let noise =
        "size = Shape a; noise = RandomUniform size:output:0 | T=type:3 dtype=type:1; out = Mul a noise:output:0";
    let errors = differentiate(&calling(noise), FORM, &request("y", "x")).err().unwrap();
    assert!(errors[0].message.ends_with("`RandomUniform` there would not give the same again"), "{errors:?}");
}
