//! `report`, and the files that go with a module.

use insta::assert_snapshot;

use crate::support::{json_of, run};

const STEP: &str = "report tests/programs/step.hlo.gz";
const PROFILE: &str = "--with tests/programs/perfetto_trace.json.gz";
const ASSIGNMENT: &str = "--with tests/programs/step-buffer-assignment.txt.gz";

#[test]
fn for_people() {
    assert_snapshot!(run(&format!("{STEP} {PROFILE} {ASSIGNMENT} --rows 3 --by scope"), "").out);
}

#[test]
fn json_has_null_for_what_needs_a_side_file() {
    let [alone, measured] =
        ["", &format!(" {PROFILE} {ASSIGNMENT}")].map(|with| json_of(&format!("{STEP}{with} --json"), ""));
    assert!(alone["assigned_bytes"].is_null() && alone["times"].as_array().unwrap().is_empty());
    assert_eq!((&alone["flops"], &alone["peak_bytes"]), (&measured["flops"], &measured["peak_bytes"]));
    assert!(measured["assigned_bytes"].is_u64() && measured["times"][0]["microseconds"].as_f64() > Some(0.0));
}

#[test]
fn a_collective_has_its_bytes_its_runs_and_its_axis() {
    let module = r#"HloModule m, num_partitions=4, is_scheduled=true, frontend_attributes={xla.sdy.meshes={mesh = #sdy.mesh<["data"=2, "model"=2]>}}
    ENTRY e { x = f32[8] parameter(0), metadata={op_name="params['up']['kernel']"}
      ROOT all = f32[16] all-gather(x), dimensions={0}, channel_id=1, replica_groups={{0,1},{2,3}}, use_global_device_ids=true }"#;
    assert_eq!(
        json_of("report - --json", module)["collectives"].to_string(),
        r#"[{"axes":["model"],"bytes":64,"graph":"e","line":null,"name":"all","op":"all-gather","runs":1,"scope":"params/up"}]"#
    );
}

#[test]
fn a_side_file_that_does_not_fit_is_an_error_that_names_it() {
    let refused = run(&format!("report tests/programs/sharded_well.hlo.gz {ASSIGNMENT}"), "");
    assert_eq!((refused.status, &*refused.out), (2, ""));
    assert!(
        refused.err.contains("step-buffer-assignment.txt.gz: it is cut off, or of another module"),
        "{}",
        refused.err
    );
}
