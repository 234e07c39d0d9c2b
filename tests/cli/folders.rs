//! Folders in place of files.

use std::fs;

use tempfile::TempDir;

use crate::support::{json_of, run};

fn module(op: &str, padding: usize) -> String {
    let comment = "x".repeat(padding);
    format!("HloModule m\nENTRY e {{\n  p = f32[] parameter(0) // {comment}\n  ROOT r = f32[] {op}(p)\n}}\n")
}

fn folder(files: &[(&str, String)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn check_reads_the_largest_optimised_module_of_a_dump_and_lists_the_others() {
    let dump = folder(&[
        ("module_0001.jit_small.before_optimizations.txt", module("abs", 900)),
        ("module_0001.jit_small.cpu_after_optimizations.txt", module("abs", 0)),
        ("module_0002.jit_large.before_optimizations.txt", module("abs", 0)),
        ("module_0002.jit_large.cpu_after_optimizations.txt", module("add", 100)),
        ("module_0002.jit_large.cpu_after_optimizations-buffer-assignment.txt", "x".repeat(999)),
    ]);
    let check = |flags: &str| run(&format!("check {}{flags}", dump.path().display()), "");
    let largest = check("");
    assert_eq!(largest.status, 1);
    assert!(largest.out.contains("module_0002.jit_large.cpu_after_optimizations.txt:4:"), "{}", largest.out);
    assert!(largest.err.ends_with("  module_0001.jit_small\n"), "{}", largest.err);
    assert_eq!(check(" --module jit_small").status, 0);
    let missing = check(" --module 3");
    assert!(missing.status == 2 && missing.err.ends_with("has no module `3`\n"), "{}", missing.err);
}

#[test]
fn diff_compares_the_same_program_in_two_dumps() {
    let old = folder(&[("module_0001.jit_f.cpu_after_optimizations.txt", module("abs", 0))]);
    let new = folder(&[
        ("module_0001.jit_g.cpu_after_optimizations.txt", module("sine", 100)),
        ("module_0002.jit_f.cpu_after_optimizations.txt", module("negate", 0)),
    ]);
    let diff = json_of(&format!("diff {} {} --json", old.path().display(), new.path().display()), "");
    assert_eq!(diff["changed"][0]["differences"][0]["new"], "negate");
}

#[test]
fn a_saved_model_brings_its_python_stacks() {
    assert_eq!(run("check tests/saved_model", "").status, 0);
    let found = run("find tests/saved_model source:debugged_model.py:15", "");
    assert_eq!(found.out, "__inference_squash_6\tmul\n__inference_squash_6\tTanh\n");
    assert_eq!(run("find tests/saved_model/saved_model.pb source:debugged_model.py:15", "").out, found.out);
}

#[test]
fn any_other_folder_is_named_for_what_it_lacks() {
    let refused = run("check samples", "");
    assert_eq!(refused.status, 2);
    assert_eq!(
        refused.err,
        "error: samples holds neither a dump of XLA, nor a SavedModel, nor a profile; name a file in it\n"
    );
}

#[test]
fn every_command_takes_a_folder() {
    let dump = folder(&[("module_0001.jit_f.cpu_after_optimizations.txt", module("abs", 0))]);
    assert_eq!(run(&format!("order {}", dump.path().display()), "").out, "p\nr\n");
}
