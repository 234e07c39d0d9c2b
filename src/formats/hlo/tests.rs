//! Whole modules, from text to diagnostics and graphs. Each op's rule is tested beside it, in `verify`.

use std::any::Any;

use proptest::prelude::*;

use super::Hlo;
use super::syntax::HloModule;
use crate::formats::{Document, Frontend, Options, ParseResult};
use crate::graph::{GraphId, InputKind, NodeRef, OpKind, Producer};
use crate::source::excerpt::excerpt;
use crate::source::{Severity, apply_edits};

const ATTENTION: &str = include_str!("../../../samples/attention.hlo");
const BROKEN: &str = include_str!("../../../samples/broken.hlo");

/// Syntax that compilers seldom write.
const RARE: &str = r#"HloModule rare:, is_scheduled=true, num_partitions=4, input_output_alias={ {0}: (0, {0}, may-alias) }
%step (s: (f32[4], s32[])) -> f32[4] {
  s = (f32[4], s32[]) parameter(0)
  ROOT %ROOT = f32[4]{0:T(8)S(1)} add(s#0, negate(f32[4] constant({1, -inf, nan(0x7f), 2e3,})))
}
ENTRY main {
  x = (f32[4], s32[]) parameter(0), sharding={{devices=[4]<=[2,2]T(1,0)}, {replicated}}
  start = (((f32[4], s32[])), f32[4], u32[]) call-start(x), to_apply=step
  done = f32[4] call-done(start), backend_config={"a": "}"}
  y = f32[4] fusion(done), kind=kLoop, control-predecessors={x}, calls={
    p = f32[4] parameter(0)
    n = sine(p)
  }
  sum = f32[2] reduce-window(y, f32[] constant(0)), window={size=2 stride=2}, to_apply={
    a = f32[] parameter(0) b = f32[] parameter(1) c = add(a, b)
  }
  ROOT t = tuple(y, sum)
}"#;

fn open(text: &str) -> Document {
    Document::from_text(text.into(), &Options::default())
}

fn entry(body: &str) -> String {
    format!("ENTRY e {{\n  {}\n}}", body.replace("; ", "\n  "))
}

/// The line and the code of each error.
fn errors(text: &str) -> Vec<(u32, &'static str)> {
    let document = open(text);
    let errors = document.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors.map(|error| (document.source().position(error.span().unwrap().start).line, error.code.0)).collect()
}

/// The only diagnostic: its severity, code and message, the places of its labels, and its drawing.
fn only(document: &Document) -> (String, Vec<(u32, u32)>, String) {
    let [diagnostic] = &document.diagnostics[..] else { panic!("{:#?}", document.diagnostics) };
    let places = diagnostic.labels.iter().map(|label| document.source().position(label.span.start));
    (
        format!("{}[{}]: {}", diagnostic.severity.name(), diagnostic.code.0, diagnostic.message),
        places.map(|place| (place.line, place.column)).collect(),
        excerpt(document.source(), diagnostic, 100).into_iter().map(|piece| piece.text).collect(),
    )
}

#[test]
fn a_computation_defined_twice_shows_both_places() {
    let body = "comp {\n  const1 = f32[] constant(1)\n}\n";
    let (title, places, drawing) = only(&open(&format!("HloModule m\n{body}{}", body.replace('1', "2"))));
    assert_eq!(title, "error[duplicate-name]: computation already exists: comp");
    assert_eq!(places, [(5, 1), (2, 1)]);
    assert_eq!(
        drawing,
        "2 | comp {\n  | ---- computation previously defined here\n...\n5 | comp {\n  | ^^^^ defined again here\n"
    );
}

#[test]
fn a_name_in_two_computations_is_a_note_unless_names_are_strict() {
    let text = "HloModule m\nc1 {\n  instr = f32[] constant(1)\n}\nc2 {\n  instr = f32[] constant(2)\n}\n";
    for (strict_names, kind) in [(false, "note[reused-name]"), (true, "error[duplicate-name]")] {
        let (title, places, drawing) =
            only(&Document::from_text(text.into(), &Options { strict_names, ..Options::default() }));
        assert_eq!(title, format!("{kind}: instruction already exists: instr"));
        assert_eq!(places, [(6, 3), (3, 3)]);
        let first = "3 |   instr = f32[] constant(1)\n  |   ----- instruction previously defined here\n";
        assert_eq!(drawing, format!("{first}...\n6 |   instr = f32[] constant(2)\n  |   ^^^^^ defined again here\n"));
    }
}

#[test]
fn valid_modules_have_no_diagnostics() {
    for text in [ATTENTION, RARE, "sum { a = f32[2] parameter(0) b = add(a, a) }"] {
        assert_eq!(open(text).diagnostics, []);
    }
}

#[test]
fn separate_faults_give_one_error_each() {
    assert_eq!(errors(BROKEN), [(13, "undefined-name"), (16, "incompatible-shapes"), (17, "duplicate-name")]);
    let body =
        "a = f32[2 parameter(0); b = f32[2] negate(a; c = f32[2] abs(b) oops; d = s32[2] abs(f32[2] constant({1,2}))";
    assert_eq!(errors(&entry(body)), [(2, "syntax"), (3, "syntax"), (4, "syntax"), (5, "result-shape")]);
}

#[test]
fn one_fault_gives_one_error() {
    for (body, expected) in [
        ("b = f32[3] abs(a); c = f32[2] abs(b); d = f32[2] add(b, c)", (3, "result-shape")),
        ("b = f32[2] abs(f32[3] a); c = f32[2] abs(f32[3] a)", (3, "operand-shape")),
        ("b = f32[2] abs(z); c = f32[2] add(z, b)", (3, "undefined-name")),
        ("b = f32[2] abs(d); c = f32[2] abs(d); d = f32[2] abs(a)", (3, "use-before-definition")),
        ("b = f32[2] abs(d); c = f32[2] abs(b); d = f32[2] add(a, c)", (3, "cycle")),
        ("b = f32[2] gelu(a), k={1, 2}; c = f32[2] gelu(b)", (3, "unknown-op")),
        ("b = f32[2] abs(a), speed=1; c = f32[2] abs(b), speed={x=2}", (3, "unknown-attribute")),
        ("b = f32[2] add(a), to_apply=e, dimensions={}", (3, "unknown-attribute")),
        ("b = f32[1] convolution(a, a), dim_labels=bf_io->bf, window={sise=2}", (3, "unknown-attribute")),
        ("b = f32[2] reverse(a) dimensions={0}", (3, "syntax")),
        ("%2b = f32[2] abs(a); c = f32[2] abs(b)", (3, "syntax")),
        ("b = f32[2] call(a), to_apply=e", (3, "recursion")),
        ("b = f32[2] parameter(2)", (3, "parameter-number")),
        ("ROOT b = f32[2] abs(a); ROOT c = f32[2] abs(a)", (4, "multiple-roots")),
        ("b = u8[2] constant({1, 256})", (3, "invalid-literal")),
        ("b = f32[2]{1} abs(a)", (3, "invalid-layout")),
        ("b = ((f32[2]), f32[2]) abs-start(a)", (3, "async-pair")),
        ("b = ((f32[2]), s32[2]) abs-start(a); c = s32[2] abs-done(b)", (3, "result-shape")),
        ("b = f32[2] all-reduce-done(a)", (3, "async-pair")),
        (
            "b = f32[2] fusion(a), kind=kLoop, calls={; p = f32[2] parameter(0); q = abs(p); r = abs(p); }",
            (5, "invalid-callee"),
        ),
    ] {
        assert_eq!(errors(&entry(&format!("a = f32[2] parameter(0); {body}"))), [expected], "{body}");
    }
}

#[test]
fn users_decide_between_a_parameter_and_the_entry_layout() {
    let module = |listed, declared| {
        let body = entry(&format!("a = {declared} parameter(0); b = f32[2] abs(a); c = f32[2] add(a, b)"));
        errors(&format!("HloModule m, entry_computation_layout={{({listed})->f32[2]}}\n{body}"))
    };
    assert_eq!(module("f32[2]", "f32[3]"), [(3, "entry-layout")]);
    assert_eq!(module("f32[3]", "f32[2]"), [(1, "entry-layout")]);
}

#[test]
fn a_start_may_reach_its_done_through_a_loop() {
    let state = "(((f32[]), f32[]))";
    let text = format!(
        "HloModule m
        more {{ s = {state} parameter(0) c = pred[] constant(true) }}
        body {{ t = {state} parameter(0) d = f32[] abs-done(t#0) n = ((f32[]), f32[]) abs-start(d) u = tuple(n) }}
        ENTRY e {{ a = ((f32[]), f32[]) abs-start(f32[] constant(1))
            w = while(tuple(a)), condition=more, body=body
            z = f32[] abs-done(w#0) }}"
    );
    assert_eq!(errors(&text), []);
    assert_eq!(errors(&text.replace("abs-done(w#0)", "sine-done(w#0)")), [(6, "async-pair")]);
}

#[test]
fn a_fix_makes_the_module_valid() {
    for (body, fixed) in [
        ("b = f32[3]{0} abs(input)", "b = f32[2]{0} abs(input)"),
        ("b = f32[2] add(%inptu, inptu)", "b = f32[2] add(%input, input)"),
        ("b = f32[2] tnah(input)", "b = f32[2] tanh(input)"),
        ("b = f32[2] reverse(input), dimension={0}", "b = f32[2] reverse(input), dimensions={0}"),
        ("b = f32[2] abs(s32[2] input)", "b = f32[2] abs(f32[2] input)"),
        ("b = f32[2] parameter(0)", "b = f32[2] parameter(1)"),
        ("b= f32[2] abs(input)", "b = f32[2] abs(input)"),
    ] {
        let [broken, fixed] = [body, fixed].map(|body| entry(&format!("input = f32[2] parameter(0); {body}")));
        let fix = open(&broken).diagnostics.remove(0).fix.unwrap();
        assert_eq!(apply_edits(&broken, fix.edits), fixed);
        assert_eq!(errors(&fixed), []);
    }
}

#[test]
fn lowers_names_scopes_captions_and_calls() {
    let model = open(ATTENTION).model;
    let names: Vec<_> = model.graphs.iter().map(|graph| &model.names[graph.name]).collect();
    assert_eq!(names, ["main.6", "region_0.1", "region_1.2", "region_2.3", "region_3.4", "region_4.5"]);
    let (main, named) = (&model.graphs[0], |name| model.node_named(GraphId::MAIN, name).unwrap());
    let caption = |name| &model.names[main[named(name)].caption];
    assert_eq!(["constant.15", "wk.1", "reduce_max.7", "while.7"].map(caption), ["-inf", "2", "maximum", "1"]);
    let reduce = main[named("reduce_max.7")];
    assert_eq!((&model.names[reduce.scope], reduce.kind), ("jit(model)/attention/softmax", OpKind::Reduction));
    let calls: Vec<_> =
        main.calls(named("while.5")).iter().map(|call| (&model.names[call.role], call.callee.0)).collect();
    assert_eq!(calls, [("condition", 5), ("body", 4)]);
    assert_eq!(main.results, [named("while.7")]);
}

#[test]
fn lowers_inferred_shapes_schedules_and_odd_edges() {
    let model = open(RARE).model;
    let main = &model.graphs[0];
    assert!(main.is_scheduled);
    assert_eq!(model.describe(main.outputs(main.results[0], &main.typing)[0], 80), "(f32[4], f32[2])");
    let kinds: Vec<_> =
        main.inputs(model.node_named(GraphId::MAIN, "y").unwrap()).iter().map(|input| input.kind).collect();
    assert_eq!(kinds, [InputKind::Data, InputKind::Control]);

    let model = open(BROKEN).model;
    let input = model.graphs[0].inputs(model.node_named(GraphId::MAIN, "shifted").unwrap())[0];
    assert_eq!(input.producer, Producer::Missing(model.names.find("hiden").unwrap()));
}

#[test]
fn a_cut_off_dump_shows_what_is_there() {
    let text = &ATTENTION[..ATTENTION.find("exponential(").unwrap() + 14];
    let model = open(text).model;
    assert_eq!(errors(text), [(text.lines().count() as u32, "syntax")]);
    assert_eq!((model.graphs.len(), model.graphs[0].nodes().len()), (6, 15));
}

#[test]
fn shows_attributes_and_facts_for_people() {
    let document = open(ATTENTION);
    let node =
        NodeRef { graph: GraphId::MAIN, node: document.model.node_named(GraphId::MAIN, "reduce_max.7").unwrap() };
    let shown = document.attributes(node).into_iter().map(|each| format!("{}: {}", each.name, each.value));
    let op_name = "op_name: jit(model)/attention/softmax/reduce_max";
    let expected = ["dimensions: {2}", "to_apply: region_0.1", op_name, "layout: {1,0}"];
    assert_eq!(shown.collect::<Vec<_>>(), expected);
    assert_eq!(document.facts()[0].value, "jit_model");
}

#[test]
fn a_light_text_has_no_metadata_or_weights() {
    let light = open(ATTENTION).printed().shared_text(true).into_owned();
    assert!(!light.contains("metadata") && !light.contains("StackFrames"));
    assert_eq!(errors(&light), []);
    let weights = entry(&format!("w = f32[100] constant({{{}}})", "0.5, ".repeat(100)));
    assert_eq!(open(&weights).printed().shared_text(true), entry("w = f32[100] constant({...})"));
}

#[test]
fn deep_and_growing_input_meets_a_limit() {
    let doubling: String = (0..40).map(|level| format!("; t{} = tuple(t{level}, t{level})", level + 1)).collect();
    for body in [
        format!("a = {} parameter(0)", "(".repeat(10_000)),
        format!("a = {}", "abs(".repeat(10_000)),
        "a = f32[] call(), to_apply={ ".repeat(10_000),
        format!("t0 = tuple(){doubling}"),
        (0..99).fold("v0 = after-all()".into(), |text, i| format!("{text}; v{} = () send(v{i}, v0)", i + 1)),
    ] {
        assert!(errors(&entry(&body)).iter().any(|&(_, code)| code == "limit-exceeded"), "{}", &body[..30]);
    }
}

/// What compilers write on every line.
const COMMON: &str = r#"HloModule common, num_partitions=2
sum { a = f32[] parameter(0) b = f32[] parameter(1) ROOT x = f32[] add(f32[] a, b) }
ENTRY main {
  a = f32[4,2]{1,0} parameter(0), sharding={devices=[2,1]<=[2]}, metadata={op_name="a"}
  b = f32[] constant(0)
  t = token[] after-all()
  x = f32[4] reduce(a, b), dimensions={1}, to_apply=sum
  p = f32[6] pad(x, b), padding=1_1
  g = f32[6] all-reduce(p), channel_id=1, replica_groups={{0,1}}, use_global_device_ids=true, to_apply=sum
  c = pred[6] compare(p, g), direction=LT, control-predecessors={t}
  ROOT r = (pred[6], f32[4]) tuple(c, x), backend_config="{}"
}"#;

fn syntax(result: &ParseResult) -> String {
    format!("{:?}", (&*result.parsed as &dyn Any).downcast_ref::<HloModule>().unwrap().computations)
}

#[test]
fn an_untouched_instruction_is_copied_and_not_read() {
    let earlier = super::read(COMMON, &Options::default());
    let edited = COMMON.replace("padding=1_1", "padding=2_0 ");
    let dims = |result: &ParseResult, index: usize| {
        let module = (&*result.parsed as &dyn Any).downcast_ref::<HloModule>().unwrap();
        module.computations[1].instructions[index].shape.as_ref().unwrap().as_array().unwrap().dims.as_ptr()
    };
    let later = Hlo.parse_edited(&edited, &Options::default(), &*earlier.parsed, COMMON);
    assert_eq!([0, 4, 5].map(|index| dims(&later, index) == dims(&earlier, index)), [true, false, true]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(1500))]

    #[test]
    fn damage_never_panics_and_survives_lightening(
        text in prop::sample::select(&[ATTENTION, BROKEN, RARE, RARE][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..12usize, "[-0-9a-f{}()\\[\\],=#%\"?é\n ]{0,3}"), 1..4),
    ) {
        let mut text = text.to_owned();
        for (place, length, new) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.floor_char_boundary(start + length), &new);
        }
        let result = super::read(&text, &Options::default());
        for label in result.diagnostics.iter().flat_map(|diagnostic| &diagnostic.labels) {
            prop_assert!(text.get(label.span.range()).is_some());
        }
        for graph in result.model.graph_ids() {
            result.model[graph].ids().for_each(|node| drop(result.parsed.attributes(&text, NodeRef { graph, node })));
        }
        let light = super::read(&apply_edits(&text, result.parsed.lighten(&text)), &Options::default());
        let [before, after] = [result, light].map(|result| result.diagnostics.iter().any(|each| each.severity == Severity::Error));
        prop_assert_eq!(before, after);
    }

    #[test]
    fn reusing_the_earlier_module_changes_nothing(
        text in prop::sample::select(&[ATTENTION, BROKEN, RARE, COMMON, COMMON][..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..60usize, 0..3usize, "[0-9abx{}(),=#.\"/*\n ]{0,2}"), 1..4),
    ) {
        let mut text = text.to_owned();
        let mut earlier = super::read(&text, &Options::default());
        for (place, length, kind, new) in edits {
            let start = text.floor_char_boundary(place.index(text.len()));
            let piece = start..text.floor_char_boundary(start + if kind == 0 { length } else { length % 2 });
            let edited = [&text[..piece.start], &new, &text[piece.end..]].concat();
            earlier = Hlo.parse_edited(&edited, &Options::default(), &*earlier.parsed, &text);
            text = edited;
            let fresh = super::read(&text, &Options::default());
            prop_assert_eq!(&earlier.diagnostics, &fresh.diagnostics);
            prop_assert_eq!(syntax(&earlier), syntax(&fresh));
        }
    }
}

fn severities(body: &str) -> Vec<&'static str> {
    let text = format!("k {{ p = f32[2,2] parameter(0) }}\nENTRY e {{\n{body}\n}}");
    super::read(&text, &Default::default()).diagnostics.iter().map(|fault| fault.severity.name()).collect()
}

#[test]
fn a_bad_layout_is_an_error_only_where_xla_looks() {
    let chain = |[x, y, z]: [&str; 3]| {
        severities(&format!("x = f32[2,2]{x} parameter(0) y = f32[2,2]{y} abs(x) z = f32[2,2]{z} abs(y)"))
    };
    let places = [["{1,1}", "", ""], ["", "{1,1}", ""], ["", "", "{1,1}"]];
    assert_eq!(places.map(chain), [["error"], ["warning"], ["error"]]);
    assert_eq!(severities("x = f32[2,2]{1,1} constant({...}) y = f32[2,2] abs(x)"), ["error"]);
}

#[test]
fn an_undefined_opcode_among_the_operands_is_skipped_if_the_callee_does_without() {
    let call = |operands| severities(&format!("x = f32[2,2] parameter(0) y = f32[2,2] call({operands}), to_apply=k"));
    assert_eq!(["x, add", "add"].map(call), [["warning"], ["error"]]);
}

#[test]
fn a_comma_between_a_shape_and_its_name_is_a_warning_with_a_fix() {
    for operand in ["f32[4], x", "f32[4]{0},%x"] {
        let text = entry(&format!("x = f32[4] parameter(0); y = f32[4] add({operand}, f32[4] x)"));
        let [warning] = &open(&text).diagnostics[..] else { panic!("{text}") };
        assert_eq!(warning.severity, Severity::Warning);
        assert_eq!(open(&apply_edits(&text, warning.fix.clone().unwrap().edits)).diagnostics, []);
    }
    assert_eq!(severities("x = f32[4] parameter(0)\ny = f32[4] add(x, x, f32[4])"), ["warning"]);
}

#[test]
fn a_collective_permute_start_of_several_operands_may_send_tuples() {
    let start = "s = (((s8[]), s8[]), ((s8[]), s8[])) collective-permute-start(t, x), source_target_pairs={{0,1}}";
    let done = "d = ((s8[]), s8[]) collective-permute-done(s)";
    assert_eq!(errors(&entry(&format!("x = s8[] parameter(0); t = tuple(x); {start}; {done}"))), []);
}

#[test]
fn a_third_operand_of_dot_is_no_use_inside_a_fusion() {
    let fused = "{ a = f32[] parameter(0) b = f32[] parameter(1) ROOT d = f32[] dot(a, a, b) }";
    assert!(
        severities(&format!("x = f32[] parameter(0) y = f32[] fusion(x, x), kind=kLoop, calls={fused}"))
            .contains(&"error")
    );
}
