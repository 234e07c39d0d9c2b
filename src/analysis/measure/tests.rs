use super::*;
use crate::formats::measurements::{ModuleProfile, OpTime};
use crate::formats::{Document, Options};
use crate::graph::CallPath;

const DOT: &str = "lhs_contracting_dims={1}, rhs_contracting_dims={0}";
/// Of one product of two 4×4 matrices.
const PRODUCT: u64 = 2 * 4 * 4 * 4;

/// `M` stands for a 4×4 matrix, of 64 bytes, and `DOT` for the dimensions of a product.
fn opened(text: &str) -> Document {
    let document = Document::from_text(text.replace(" M ", " f32[4,4] ").replace("DOT", DOT), &Options::default());
    assert!(!document.has_errors(), "{:?}", document.diagnostics.iter().find(|it| it.is_error()));
    document
}

fn costs_of(document: &Document) -> Costs {
    Costs::new(document, CallPath::default(), None)
}

fn figure(document: &Document, measure: Measure) -> Figure {
    costs_of(document).figures(document).into_iter().find(|figure| figure.measure == measure).unwrap()
}

fn peak(text: &str) -> u64 {
    figure(&opened(text), Measure::Peak).amount
}

fn looped(config: &str) -> Document {
    opened(&format!(
        "HloModule m, is_scheduled=true
        square {{ p = M parameter(0) wide = f32[100,4,4] broadcast(p), dimensions={{1,2}}
          one = f32[1,4,4] slice(wide), slice={{[0:1], [0:4], [0:4]}} flat = M reshape(one) ROOT d = M dot(p, flat), DOT }}
        body {{ q = M parameter(0) ROOT fused = M fusion(q), kind=kOutput, calls=square }}
        more {{ r = M parameter(0) ROOT yes = pred[] constant(true) }}
        ENTRY main {{ x = M parameter(0) c = M copy(x) ROOT loop = M while(c), condition=more, body=body {config} }}"
    ))
}

const TWELVE_TRIPS: &str = r#", backend_config={"known_trip_count":{"n":"12"}}"#;

#[test]
fn a_fusion_owns_its_products_as_often_as_it_runs_and_has_no_tensors_inside() {
    let document = looped(TWELVE_TRIPS);
    let (costs, arithmetic) = (costs_of(&document), figure(&document, Measure::Flops));
    assert_eq!((arithmetic.amount, arithmetic.basis), (12 * PRODUCT, Basis::Exact));
    let stats = Stats::new(&document, &costs);
    assert_eq!((costs.tree.name_of(&document.model, stats.heaviest[0].0), stats.largest[0].2), ("fused", 64));
    // The argument, the state that the body writes into, and the constant.
    assert_eq!(figure(&document, Measure::Peak).amount, 64 + 64 + 1);
}

#[test]
fn a_loop_of_unknown_trips_counts_once_and_says_so() {
    let document = looped("");
    let arithmetic = figure(&document, Measure::Flops);
    assert_eq!(
        (arithmetic.amount, arithmetic.basis, costs_of(&document).known_flops()),
        (PRODUCT, Basis::AtLeast, None)
    );
    assert_eq!(arithmetic.notes, ["Counted once: 1 product in a loop whose trips are unknown."]);
}

#[test]
fn nothing_is_exact_in_a_graph_with_errors() {
    let text = format!("ENTRY e {{ x = f32[4,4] parameter(0) ROOT d = f32[4,5] dot(x, x), {DOT} }}");
    let arithmetic = figure(&Document::from_text(text, &Options::default()), Measure::Flops);
    assert_eq!(arithmetic.basis, Basis::Estimate);
    assert_eq!(arithmetic.notes, ["The graph has errors, so its shapes may be wrong."]);
}

#[test]
fn a_conditional_counts_its_largest_branch() {
    let document = opened(
        "HloModule m
        once { p = M parameter(0) ROOT d = M dot(p, p), DOT }
        twice { q = M parameter(0) e = M dot(q, q), DOT ROOT f = M dot(e, e), DOT }
        ENTRY main { x = M parameter(0) b = pred[] parameter(1)
          ROOT c = M conditional(b, x, x), true_computation=once, false_computation=twice }",
    );
    let arithmetic = figure(&document, Measure::Flops);
    assert_eq!((arithmetic.amount, arithmetic.basis), (2 * PRODUCT, Basis::AtMost));
}

#[test]
fn library_calls_and_ragged_products_count_and_other_kernels_are_said_not_to() {
    let document = opened(
        r#"ENTRY main { x = M parameter(0) w = f32[3,4,4] parameter(1) sizes = s32[3] parameter(2)
          gemm = ( M , s8[8]) custom-call(x, x), custom_call_target="__cublas$gemm", backend_config={"gemm_backend_config":{"dot_dimension_numbers":{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["0"],"lhs_batch_dimensions":[],"rhs_batch_dimensions":[]}}}
          ragged = M ragged-dot(x, w, sizes), lhs_contracting_dims={1}, rhs_contracting_dims={1}, lhs_ragged_dims={0}, rhs_group_dims={0}
          ROOT own = M custom-call(x), custom_call_target="tpu_custom_call" }"#,
    );
    let arithmetic = figure(&document, Measure::Flops);
    assert_eq!((arithmetic.amount, arithmetic.basis), (2 * PRODUCT, Basis::AtLeast));
    assert_eq!(arithmetic.notes, ["Not counted: 1 node whose code is not in the file."]);
}

#[test]
fn each_element_of_a_tuple_lives_until_its_own_last_use() {
    let document = opened(
        "HloModule m, is_scheduled=true
        ENTRY main { x = f32[] parameter(0)
          small = f32[2] broadcast(x), dimensions={} large = f32[100] iota(), iota_dimension=0
          both = (f32[2], f32[100]) tuple(small, large) kept = f32[2] get-tuple-element(both), index=0
          ROOT last = f32[2] negate(kept) }",
    );
    let costs = costs_of(&document);
    assert_eq!(Vec::from_iter(costs.memory.as_ref().unwrap().steps().map(|step| step.1)), [4, 12, 412, 12, 12, 20]);
    assert_eq!(Stats::new(&document, &costs).constants.counted, 0);
}

#[test]
fn a_donated_argument_and_an_update_in_place_need_no_second_buffer() {
    let module = |header| {
        format!("HloModule m, is_scheduled=true {header} ENTRY e {{ x = M parameter(0) ROOT y = M negate(x) }}")
    };
    assert_eq!([peak(&module("")), peak(&module(", input_output_alias={ {}: (0, {}, may-alias) }"))], [128, 64]);
    let update = "ENTRY e { x = f32[100] parameter(0) u = f32[1] parameter(1) i = s32[] parameter(2)
        n = f32[100] negate(x) ROOT d = f32[100] dynamic-update-slice(n, u, i) }";
    assert_eq!(peak(&format!("HloModule m, is_scheduled=true {update}")), 400 + 4 + 4 + 400);
}

#[test]
fn tiles_are_padded_narrow_elements_packed_and_spaces_kept_apart() {
    let document = opened(
        "HloModule m, is_scheduled=true
        ENTRY e { x = f32[1,1]{1,0:T(8,128)} parameter(0) q = s4[64]{0:E(4)} parameter(1) ROOT h = f32[100]{0:S(5)} parameter(2) }",
    );
    let found = figure(&document, Measure::Peak);
    assert_eq!(found.amount, 4096 + 32);
    assert_eq!(
        found.notes,
        ["Without the padding of its tiles, it is 36 B.", "Memory space S(5) holds up to 400 B more."]
    );
}

#[test]
fn a_loop_has_its_callees_time_whether_or_not_it_has_an_event() {
    let document = looped(TWELVE_TRIPS);
    let op = |name: &str, events, time| OpTime(name.into(), events, time);
    let times = |ops| {
        let costs =
            Costs::new(&document, CallPath::default(), Some(&ModuleProfile { ops, ..ModuleProfile::default() }));
        let (times, of_loop) = (costs.times.as_ref().unwrap(), costs.amounts[2]);
        [
            of_loop[Measure::TotalTime],
            of_loop[Measure::Time],
            costs.total[Measure::Time],
            times.executions,
            times.unmatched,
        ]
    };
    assert_eq!(times(vec![op("fused", 36, 900), op("loop", 3, 1000), op("gone", 3, 7)]), [1000, 100, 1000, 3, 7]);
    assert_eq!(times(vec![op("fused", 36, 900)]), [900, 0, 900, 3, 0]);
}

#[test]
fn sums_past_64_bits_are_no_numbers() {
    let parameters = (0..5).map(|number| format!("p{number} = u8[4611686018427387904] parameter({number})\n"));
    let document = opened(&format!("ENTRY e {{ {} }}", parameters.collect::<String>()));
    let costs = costs_of(&document);
    assert_eq!(Stats::new(&document, &costs).inputs, Total { sum: 3 << 62, counted: 3, unknown: 2 });
    assert!(costs.memory.is_none());
}

#[test]
fn an_exponential_call_tree_is_counted_without_being_expanded() {
    let level = |level: u32| {
        format!(
            "g{level} {{ p = M parameter(0) a = M call(p), to_apply=g{0} ROOT b = M call(a), to_apply=g{0} }}\n",
            level - 1
        )
    };
    let levels: String = (1..=50).map(level).collect();
    let document = opened(&format!("HloModule m g0 {{ p = M parameter(0) ROOT d = M dot(p, p), DOT }} {levels}"));
    assert_eq!(costs_of(&document).known_flops(), Some(PRODUCT << 50));
}

#[test]
fn a_recursion_ends() {
    let text = "HloModule m f { ROOT c = f32[] call(), to_apply=f } ENTRY e { ROOT r = f32[] call(), to_apply=f }";
    assert_eq!(costs_of(&Document::from_text(text.into(), &Options::default())).known_flops(), Some(0));
}
