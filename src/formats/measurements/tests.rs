use std::io::Read;

use serde_json::json;

use super::*;
use crate::testing::program;

fn unzipped(name: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(&program(name)[..]).read_to_end(&mut bytes).unwrap();
    bytes
}

fn read(bytes: &[u8], piece: usize) -> Result<Reading, String> {
    let mut reader = SideFileReader::default();
    bytes.chunks(piece).try_for_each(|piece| reader.push(piece))?;
    reader.finish()
}

fn first_module(bytes: &[u8]) -> ModuleProfile {
    let Ok(Reading::Profile(mut profile)) = read(bytes, usize::MAX) else { panic!("{:?}", read(bytes, usize::MAX)) };
    profile.modules.remove(0)
}

const FILES: [&str; 3] = ["step-buffer-assignment.txt", "perfetto_trace.json", "host.xplane.pb"];

#[test]
fn a_file_reads_the_same_zipped_or_not_and_in_pieces_of_any_size() {
    for name in FILES {
        let whole = read(&program(name), usize::MAX).unwrap();
        for (bytes, piece) in [(program(name), 7), (unzipped(name), 3), (unzipped(name), 4099)] {
            assert!(
                SideFileReader::recognises(&bytes) && read(&bytes, piece).as_ref() == Ok(&whole),
                "{name} in pieces of {piece}"
            );
        }
    }
    assert!(!SideFileReader::recognises(&program("step.hlo")) && !SideFileReader::recognises(&program("step.hlo.pb")));
}

#[test]
fn both_forms_of_a_profile_give_the_same_sums() {
    let [trace, xplane] = [FILES[1], FILES[2]].map(|name| first_module(&program(name)));
    assert_eq!((&trace.module, trace.ops.len()), (&xplane.module, xplane.ops.len()));
    for (OpTime(name, count, time), other) in trace.ops.iter().zip(&xplane.ops) {
        assert!((name, count) == (&other.0, &other.1) && time.abs_diff(other.2) <= 1000 * count, "{name}");
    }
}

#[test]
fn a_profile_that_is_cut_off_is_refused() {
    for bytes in [FILES[1], FILES[2]].into_iter().flat_map(|name| [program(name), unzipped(name)]) {
        let reason = read(&bytes[..bytes.len() / 2], 1000).unwrap_err();
        assert!(reason.contains("cut off"), "{reason}");
    }
}

#[test]
fn the_events_of_a_gpu_and_a_tpu_count_once() {
    let named =
        |name, pid, tid, value| json!({"ph": "M", "name": name, "pid": pid, "tid": tid, "args": {"name": value}});
    let event = |name, pid, tid, args| json!({"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": 10, "dur": 2, "args": args});
    let sums = |events| first_module(json!({"traceEvents": events}).to_string().as_bytes());
    let of_kernel = || json!({"hlo_module": "jit_f", "hlo_op": "fusion.1"});
    let expected =
        ModuleProfile { module: "jit_f".into(), ops: vec![OpTime("fusion.1".into(), 1, 2_000_000)], other_modules: 0 };
    let gpu = [
        named("process_name", 1, 0, "/device:GPU:0"),
        named("thread_name", 1, 1, "Stream #7"),
        named("thread_name", 1, 2, "XLA Ops"),
        named("process_name", 2, 0, "/host:CPU"),
        event("loop_add_fusion", 1, 1, of_kernel()),
        event("fusion.1", 1, 2, of_kernel()),
        event("cuLaunchKernel", 2, 1, of_kernel()),
    ];
    assert_eq!(sums(json!(gpu)), expected);
    let tpu = [
        named("process_name", 1, 0, "/device:TPU:0"),
        named("thread_name", 1, 1, "XLA Modules"),
        named("thread_name", 1, 2, "XLA Ops"),
        event("jit_f(123)", 1, 1, json!({})),
        event("fusion.1", 1, 2, json!({})),
    ];
    assert_eq!(sums(json!(tpu)), expected);
}
