//! Value flow, on modules as the frontends give them.

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::prelude::*;

use crate::formats::{Document, Options};
use crate::graph::testing::model_of;
use crate::graph::{
    CallFrame, CallSite, Flow, GraphId, Model, NodePath, NodeRef, Output, Reached, StateRole, Users, Value,
};

fn sound(text: &str) -> Model {
    let document = Document::from_text(text.into(), &Options::default());
    assert!(!document.diagnostics.iter().any(|it| it.is_error()), "{:?}\n{text}", document.diagnostics[0]);
    document.model
}

/// `a.0/b` is the node `b` in the first callee of `a`.
fn path(model: &Model, written: &str) -> NodePath {
    let (mut frame, mut calls) = (CallFrame::root(model, GraphId::MAIN), Vec::new());
    let mut steps: Vec<&str> = written.split('/').collect();
    let node = steps.pop().unwrap();
    for (name, call) in steps.into_iter().map(|step| step.rsplit_once('.').unwrap()) {
        calls.push(CallSite { node: model.node_named(frame.id, name).unwrap(), call: call.parse().unwrap() });
        frame = frame.enter(calls[calls.len() - 1]).unwrap();
    }
    NodePath { calls, node: model.node_named(frame.id, node).unwrap() }
}

fn has(reached: &Reached, path: &NodePath) -> bool {
    reached.behind(&path.calls).is_some_and(|nodes| nodes[path.node.index()])
}

fn only_loop(model: &Model) -> (Option<u64>, Vec<StateRole>) {
    let found = model.node_refs().find_map(|at| model.value_flow().loop_at(at)).unwrap();
    (found.trips, found.roles.clone())
}

fn counting(ty: &str, start: i64, test: &str, bound: i64, step: &str, config: &str) -> Option<u64> {
    let text = format!(
        "body {{ s = ({ty}[]) parameter(0)\n i = {ty}[] get-tuple-element(s), index=0\n two = {ty}[] constant(2)\n\
         j = {ty}[] {step}\n ROOT t = ({ty}[]) tuple(j) }}\n\
         cond {{ s = ({ty}[]) parameter(0)\n i = {ty}[] get-tuple-element(s), index=0\n n = {ty}[] constant({bound})\n\
         ROOT t = pred[] compare{test} }}\n\
         ENTRY e {{ z = {ty}[] constant({start})\n s = ({ty}[]) tuple(z)\n\
         ROOT w = ({ty}[]) while(s), condition=cond, body=body{config} }}"
    );
    only_loop(&sound(&text)).0
}

#[test]
fn a_counter_gives_the_trips_of_its_loop() {
    let trips = |start, test, bound, step| counting("s32", start, test, bound, step, "");
    assert_eq!(trips(1, "(i, n), direction=LT", 8, "add(two, i)"), Some(4));
    assert_eq!(trips(0, "(i, n), direction=LE", 8, "add(i, two)"), Some(5));
    assert_eq!(trips(0, "(n, i), direction=GT", 8, "add(i, two)"), Some(4));
    assert_eq!(trips(9, "(i, n), direction=GE", 1, "subtract(i, two)"), Some(5));
    assert_eq!(trips(0, "(i, n), direction=NE", 8, "add(i, two)"), Some(4));
    assert_eq!(trips(9, "(i, n), direction=LT", 8, "add(i, two)"), Some(0));
}

#[test]
fn a_count_that_is_not_certain_stays_unknown() {
    let trips = |start, test, bound, step| counting("s32", start, test, bound, step, "");
    assert_eq!(trips(1, "(i, n), direction=NE", 8, "add(i, two)"), None);
    assert_eq!(trips(1, "(i, n), direction=LT", 8, "multiply(i, two)"), None);
    assert_eq!(trips(1, "(i, n), direction=LT", 8, "subtract(i, two)"), None);
    assert_eq!(trips(1, "(i, n), direction=LT", 8, "subtract(two, i)"), None);
    assert_eq!(counting("s8", 0, "(i, n), direction=LT", 127, "add(i, two)", ""), None);
    assert_eq!(counting("f32", 0, "(i, n), direction=LT", 8, "add(i, two)", ""), None);
}

#[test]
fn xlas_own_count_is_taken_in_either_spelling() {
    let known = |config| counting("s32", 1, "(i, n), direction=LT", 8, "multiply(i, two)", config);
    assert_eq!(known(r#", backend_config={"known_trip_count":{"n":"3"}}"#), Some(3));
    assert_eq!(known(r#", backend_config="{\"known_trip_count\":{\"n\":\"3\"}}""#), Some(3));
    assert_eq!(known(r#", backend_config={"known_trip_count":{}}"#), Some(0));
}

const SCAN: &str = r#"func.func @main(%w: tensor<3x4xf32> loc("params['w']"), %x: tensor<4xf32>, %k: tensor<4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %none = stablehlo.constant dense<0.0> : tensor<3x4xf32>
  %r:4 = stablehlo.while(%i = %zero, %ws = %w, %h = %x, %all = %none) : tensor<i32>, tensor<3x4xf32>, tensor<4xf32>, tensor<3x4xf32>
  cond {
    %t = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %t : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %row = stablehlo.dynamic_slice %ws, %i, %zero, sizes = [1, 4] : (tensor<3x4xf32>, tensor<i32>, tensor<i32>) -> tensor<1x4xf32>
    %flat = stablehlo.reshape %row : (tensor<1x4xf32>) -> tensor<4xf32>
    %y = stablehlo.multiply %h, %k : tensor<4xf32>
    %kept = stablehlo.dynamic_update_slice %all, %row, %i, %zero : (tensor<3x4xf32>, tensor<1x4xf32>, tensor<i32>, tensor<i32>) -> tensor<3x4xf32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %ws, %y, %kept : tensor<i32>, tensor<3x4xf32>, tensor<4xf32>, tensor<3x4xf32>
  }
  %out = stablehlo.negate %r#2 : tensor<4xf32>
  return %out : tensor<4xf32>
}"#;

#[test]
fn a_scan_has_a_role_for_each_value_and_keeps_them_apart() {
    use StateRole::*;
    let model = sound(SCAN);
    assert_eq!(only_loop(&model), (Some(3), vec![Counter, Sliced, Carried, Stacked]));
    let reached = model.value_flow().trace(GraphId::MAIN, &path(&model, "out"), Flow::Upstream);
    assert_eq!(
        ["x", "k", "r.1/y", "w", "r.1/kept"].map(|name| has(&reached, &path(&model, name))),
        [true, true, true, false, false]
    );
}

#[test]
fn a_slice_of_a_parameter_goes_by_its_name() {
    let model = sound(&SCAN.replace("%w:", "%arg0:").replace("= %w,", "= %arg0,"));
    let (_, NodeRef { graph, node }) =
        CallFrame::root(&model, GraphId::MAIN).locate(&path(&model, "r.1/flat")).unwrap();
    let label = model.value_flow().label(Value::new(Vec::new(), graph, Output { node, port: 0 }));
    assert_eq!(&model.names[label.unwrap()], "params/w");
}

#[test]
fn thousands_of_carried_values_stay_apart() {
    let count = 5000;
    let list = |each: &dyn Fn(usize) -> String| (0..count).map(each).collect::<String>();
    let state = format!("({}pred[])", list(&|_| "f32[], ".into()));
    let unpacked = |from: &str| list(&|n| format!("g{n} = f32[] get-tuple-element({from}), index={n}\n"));
    let model = sound(&format!(
        "body {{ s = {state} parameter(0)\n{}{} no = pred[] constant(false)\n ROOT t = {state} tuple({}no) }}\n\
         cond {{ s = {state} parameter(0)\n ROOT go = pred[] get-tuple-element(s), index={count} }}\n\
         ENTRY e {{ {} yes = pred[] constant(true)\n s = {state} tuple({}yes)\n\
         w = {state} while(s), condition=cond, body=body\n{} }}",
        unpacked("s"),
        list(&|n| format!("n{n} = f32[] negate(g{n})\n")),
        list(&|n| format!("n{n}, ")),
        list(&|n| format!("p{n} = f32[] parameter({n})\n")),
        list(&|n| format!("p{n}, ")),
        unpacked("w"),
    ));
    let reached = model.value_flow().trace(GraphId::MAIN, &path(&model, "g77"), Flow::Upstream);
    let found = ["p77", "w.1/n77", "yes", "p78", "w.1/n78"].map(|name| has(&reached, &path(&model, name)));
    assert_eq!((found, reached.count < 20), ([true, true, true, false, false], true));
}

#[test]
fn calls_that_double_at_each_level_keep_their_lanes_and_their_order() {
    let pair = "(f32[], f32[])";
    let mut text = format!(
        "c0 {{ p = {pair} parameter(0)\n a = f32[] get-tuple-element(p), index=0\n b = f32[] get-tuple-element(p), index=1\n\
         x = f32[] negate(a)\n y = f32[] abs(b)\n ROOT t = {pair} tuple(x, y) }}\n"
    );
    for n in 1..60 {
        let call = |name, input| format!("{name} = {pair} call({input}), to_apply=c{}\n", n - 1);
        text += &format!("c{n} {{ p = {pair} parameter(0)\n{}{} }}\n", call("a", "p"), call("ROOT b", "a"));
    }
    let model = sound(&format!(
        "{text} ENTRY e {{ u = f32[] parameter(0)\n v = f32[] parameter(1)\n t = {pair} tuple(u, v)\n\
         first = {pair} call(t), to_apply=c59\n mid = f32[] get-tuple-element(first), index=0\n\
         after = f32[] tanh(mid)\n again = {pair} tuple(after, after)\n ROOT second = {pair} call(again), to_apply=c59 }}"
    ));
    let reached = model.value_flow().trace(GraphId::MAIN, &path(&model, "mid"), Flow::Upstream);
    assert_eq!(["u", "v", "after"].map(|name| has(&reached, &path(&model, name))), [true, false, false]);
}

/// What a statement does, and the earlier values that it takes.
type Statement = (u8, [usize; 3]);
const TRIPLE: &str = "(f32[], f32[], f32[])";
const STATE: &str = "(f32[], f32[], f32[], s32[])";

/// Functions of three values, each of which may call the ones before it. The last statement picks what is returned.
fn as_module(functions: &[Vec<Statement>]) -> String {
    let unpack = |from: &str, to: &str| {
        (0..3).map(|n| format!("{to}_{n} = f32[] get-tuple-element({from}), index={n}\n")).collect::<String>()
    };
    let mut text = format!(
        "cond {{ s = {STATE} parameter(0)\n i = s32[] get-tuple-element(s), index=3\n n = s32[] constant(9)\n\
         ROOT t = pred[] compare(i, n), direction=LT }}\n"
    );
    for (number, statements) in functions.iter().enumerate() {
        let mut values: Vec<String> = (0..3).map(|n| format!("p{n}")).collect();
        let mut body: String = (0..3).map(|n| format!("p{n} = f32[] parameter({n})\n")).collect();
        for (index, &(kind, picks)) in statements.iter().enumerate() {
            let ([a, b, c], v) = (picks.map(|pick| values[pick % values.len()].clone()), format!("v{index}"));
            let (callee, other) = (picks[0] % number.max(1), picks[1] % number.max(1));
            body += &match kind {
                _ if index + 1 == statements.len() => format!("ROOT {v} = {TRIPLE} tuple({a}, {b}, {c})\n"),
                _ if number == 0 || kind < 2 => {
                    writeln!(body, "{v} = f32[] add({a}, {b})").unwrap();
                    values.push(v);
                    continue;
                }
                2 => format!("{v} = {TRIPLE} call({a}, {b}, {c}), to_apply=f{callee}\n{}", unpack(&v, &v)),
                3 => format!(
                    "{v}z = s32[] constant(0)\n {v}s = {STATE} tuple({a}, {b}, {c}, {v}z)\n\
                     {v} = {STATE} while({v}s), condition=cond, body=body{callee}\n{}",
                    unpack(&v, &v)
                ),
                _ => format!(
                    "{v}p = pred[] constant(true)\n {v}s = {TRIPLE} tuple({a}, {b}, {c})\n {v}t = {TRIPLE} tuple({c}, {a}, {a})\n\
                     {v} = {TRIPLE} conditional({v}p, {v}s, {v}t), true_computation=arm{callee}, false_computation=arm{other}\n{}",
                    unpack(&v, &v)
                ),
            };
            values.extend((0..3).map(|n| format!("{v}_{n}")));
        }
        if number + 1 == functions.len() {
            return format!("{text}ENTRY f {{\n{body}}}");
        }
        let call = format!("{}c = {TRIPLE} call(s_0, s_1, s_2), to_apply=f{number}\n", unpack("s", "s"));
        text += &format!(
            "f{number} {{\n{body}}}\narm{number} {{ s = {TRIPLE} parameter(0)\n{call}}}\n\
             body{number} {{ s = {STATE} parameter(0)\n{call}{}i = s32[] get-tuple-element(s), index=3\n\
             one = s32[] constant(1)\n j = s32[] add(i, one)\n ROOT t = {STATE} tuple(c_0, c_1, c_2, j) }}\n",
            unpack("c", "c")
        );
    }
    text
}

/// Adds the same program to a sketch for `model_of`, with a copy for each call. Returns the results.
fn inline(
    functions: &[Vec<Statement>],
    number: usize,
    prefix: &str,
    given: [String; 3],
    sketch: &mut Vec<String>,
) -> [String; 3] {
    let mut values = given.to_vec();
    let (last, statements) = functions[number].split_last().unwrap();
    for (index, &(kind, picks)) in statements.iter().enumerate() {
        let ([a, b, c], v) = (picks.map(|pick| values[pick % values.len()].clone()), format!("{prefix}v{index}"));
        let (callee, other) = (picks[0] % number.max(1), picks[1] % number.max(1));
        let joins = [0, 1, 2].map(|n| format!("{v}#{n}"));
        let [first, second] = match kind {
            _ if number == 0 || kind < 2 => {
                sketch.push(format!("{v}: {a} {b}"));
                values.push(v);
                continue;
            }
            2 => [(); 2].map({
                let results = inline(functions, callee, &format!("{v}.0/"), [a, b, c], sketch);
                move |()| results.clone()
            }),
            3 => [[a, b, c], inline(functions, callee, &format!("{v}.1/c.0/"), joins.clone(), sketch)],
            _ => [
                inline(functions, callee, &format!("{v}.0/c.0/"), [a.clone(), b, c.clone()], sketch),
                inline(functions, other, &format!("{v}.1/c.0/"), [c, a.clone(), a], sketch),
            ],
        };
        sketch.extend((0..3).map(|n| format!("{}: {} {}", joins[n], first[n], second[n])));
        values.extend(joins);
    }
    last.1.map(|pick| values[pick % values.len()].clone())
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    #[test]
    fn tracing_through_calls_gives_what_tracing_the_inlined_graph_gives(
        functions in prop::collection::vec(prop::collection::vec((0..5_u8, [0..60_usize, 0..60, 0..60]), 2..6), 2..5),
        picks in [0..1000_usize, 0..1000],
    ) {
        let (model, mut sketch) = (sound(&as_module(&functions)), vec!["p0".into(), "p1".into(), "p2".into()]);
        inline(&functions, functions.len() - 1, "", ["p0", "p1", "p2"].map(String::from), &mut sketch);
        let inlined = model_of(&sketch.join(";"));
        let (graph, flow) = (&inlined[GraphId::MAIN], model.value_flow());
        let name = |node: crate::graph::NodeId| &inlined.names[graph[node].name];
        let real: Vec<_> = graph.ids().filter(|&node| !name(node).contains('#')).collect();
        let [a, b] = picks.map(|pick| real[pick % real.len()]);

        let expected = |start, side: Flow| -> BTreeSet<&str> {
            let reached = side.reach(graph, &Users::new(graph), vec![start], u32::MAX);
            real.iter().filter(|&&node| node == start || reached[node.index()]).map(|&node| name(node)).collect()
        };
        let found = |reached: Reached| -> BTreeSet<&str> {
            real.iter().map(|&node| name(node)).filter(|name| has(&reached, &path(&model, name))).collect()
        };
        let [start, end] = [a, b].map(|node| path(&model, name(node)));
        for side in [Flow::Upstream, Flow::Downstream] {
            prop_assert_eq!(found(flow.trace(GraphId::MAIN, &start, side)), expected(a, side));
        }
        let between = |from, to| &expected(from, Flow::Downstream) & &expected(to, Flow::Upstream);
        prop_assert_eq!(found(flow.paths(GraphId::MAIN, [&start, &end])), &between(a, b) | &between(b, a));
    }
}
