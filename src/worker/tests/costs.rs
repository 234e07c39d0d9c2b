//! The costs of whole models, with their side files.

use std::sync::Arc;

use super::*;
use crate::testing::program;

impl Server {
    fn attach(&mut self, file: Vec<u8>) -> Result<Arc<Measurements>, String> {
        self.exchange(ReadSideFile { is_first: true }, file).0?;
        self.ask(AttachSideFile)
    }

    fn figure(&mut self, measure: Measure) -> Figure {
        self.ask(GetStats).unwrap().figures.into_iter().find(|figure| figure.measure == measure).unwrap()
    }

    fn listed(&mut self, list: RowList) -> Vec<String> {
        described(self.ask(GetRows(list, 100)).unwrap())
    }

    fn table(&mut self, grouping: Grouping, order: Measure) -> CostTable {
        self.ask(GetCosts(CostRequest { grouping: Some(grouping), order: Some(order), within: None, rows: usize::MAX }))
            .unwrap()
    }
}

fn profiled_step() -> Server {
    let mut server = Server::of(program("step.hlo"));
    server.attach(program("perfetto_trace.json")).unwrap();
    server
}

#[test]
fn every_grouping_and_the_flame_chart_add_up_to_the_whole() {
    let mut server = profiled_step();
    for measure in [Measure::Flops, Measure::Peak, Measure::Time] {
        for table in Grouping::ALL.map(|grouping| server.table(grouping, measure)) {
            let sum: u64 = table.rows.shown.iter().map(|row| row.amounts[measure]).sum();
            assert!(
                sum > 0 && sum == table.whole[measure] && sum == table.flames[0].amount,
                "{measure:?} by {:?}",
                table.grouping
            );
        }
    }
}

#[test]
fn a_search_for_an_op_inside_a_fusion_keeps_the_fusion_in_the_table() {
    let mut server = profiled_step();
    let all = server.table(Grouping::Node, Measure::Flops);
    server.ask(Navigate(Move::Find("op:dot".into())));
    let found = server.table(Grouping::Node, Measure::Flops).rows.shown;
    assert!(found.len() < all.rows.total && found.iter().any(|row| row.remark.starts_with("fusion (dot)")));
    assert_eq!(found.iter().map(|row| row.amounts[Measure::Flops]).sum::<u64>(), all.whole[Measure::Flops]);
}

#[test]
fn hlo_and_stablehlo_of_one_program_have_the_same_flops_in_each_phase() {
    let phases = |name| {
        let rows = Server::of(program(name)).table(Grouping::Phase, Measure::Flops).rows.shown.into_iter();
        Vec::from_iter(rows.take(3).map(|row| (row.name, row.amounts[Measure::Flops])))
    };
    assert_eq!(phases("remat.lowered.hlo"), phases("remat.mlir"));
    assert_eq!(
        Vec::from_iter(phases("remat.mlir").into_iter().map(|row| row.0)),
        ["backward", "forward", "recomputed"]
    );
}

#[test]
fn a_buffer_assignment_gives_the_peak_until_an_edit_outdates_it() {
    let mut server = Server::of(program("step.hlo"));
    let estimate = server.figure(Measure::Peak);
    let measurements = server.attach(program("step-buffer-assignment.txt")).unwrap();
    let assigned = server.figure(Measure::Peak);
    assert_eq!(
        (assigned.basis.name(), assigned.amount),
        ("XLA's own", Server::of(program("step.hlo.pb")).figure(Measure::Peak).amount)
    );
    assert!(estimate.amount.abs_diff(assigned.amount) < assigned.amount / 5, "{estimate:?} {assigned:?}");

    let edited = server.text().replace("%copy.", "%twin.");
    server.exchange(Recheck { options: Options { measurements, ..Options::default() }, has_text: true }, edited);
    let after = server.figure(Measure::Peak);
    assert!(
        after.amount == estimate.amount && after.notes[0].starts_with("The buffer assignment no longer fits"),
        "{after:?}"
    );
}

#[test]
fn side_files_of_another_module_change_nothing() {
    let mut server = Server::of(program("sharded_well.hlo"));
    let before = server.ask(GetStats);
    for name in ["step-buffer-assignment.txt", "perfetto_trace.json", "host.xplane.pb"] {
        let reason = server.attach(program(name)).unwrap_err();
        assert!(reason.contains("another module"), "{reason}");
    }
    assert_eq!(server.ask(GetStats), before);
}

#[test]
fn a_profile_opens_alone_and_its_link_keeps_the_times() {
    let mut server = Server::of(program("host.xplane.pb"));
    let time = server.figure(Measure::Time);
    let link = server
        .ask(MakeLink(LinkRequest { name: "p".into(), baseline: None, light: true, url: None, is_part: false }))
        .unwrap();
    let (header, source) = server.exchange(ReadLink(link), []);
    let mut visitor = Server::default();
    visitor.exchange(Open(header.unwrap().options), source);
    assert_eq!(visitor.figure(Measure::Time), time);
}

#[test]
fn a_loops_buffer_is_named_after_what_computes_it() {
    let buffers = Server::of(program("step.hlo")).listed(RowList::PeakBuffers);
    assert!(
        buffers.iter().take(5).all(|row| row.contains('/') && !row.contains("copy") && !row.contains("wrapped")),
        "{buffers:?}"
    );
}

#[test]
fn a_saved_model_is_counted_for_one_example_with_its_weights() {
    let mut server = Server::of(program("keras.pb"));
    server.ask(Navigate(Move::Start));
    assert_eq!(server.figure(Measure::Flops).extent, "one example on one device");
    let inputs = server.listed(RowList::GraphInputs);
    assert!(inputs.iter().any(|row| row.contains("/kernel")) && !inputs.concat().contains("resource"), "{inputs:?}");
    assert!(
        server.listed(RowList::Largest).iter().any(|row| row.contains("embeddings")),
        "{:?}",
        server.listed(RowList::Largest)
    );
}

#[test]
fn a_comparison_starts_with_a_verdict_and_puts_the_cause_first() {
    let module = |size| {
        format!(
            "ENTRY e {{ one = f32[] constant(1) ones = f32[{size}] broadcast(one), dimensions={{}} x = f32[{size}] parameter(0) ROOT y = f32[{size}] add(x, ones) }}"
        )
    };
    let mut server = Server::of(module(200));
    server.exchange(Compare, module(100)).0.unwrap();
    let changes = server.ask(GetChanges(9)).unwrap();
    assert_eq!(Vec::from_iter(changes.verdict.iter().map(FigureChange::amounts)), ["804 B → 1.6 kB"]);
    let rows = Vec::from_iter(changes.nodes.iter().map(|row| (&*row.heading, &*row.name.node)));
    assert_eq!((rows, changes.consequences), (vec![("Inputs", "x"), ("Shapes that follow", "ones"), ("", "y")], 2));
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let mut server = Server::of(r#"{"nodes": [{"name": "=1+\"1\"", "outputs": [{"dtype": "f32", "shape": [2]}]}]}"#);
    let csv = server.exchange(ExportCosts(CostRequest { grouping: None, order: None, within: None, rows: 9 }), []).1;
    assert!(String::from_utf8(csv).unwrap().lines().nth(1).unwrap().starts_with(r#""'=1+""1""","#));
}
