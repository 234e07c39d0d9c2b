use super::*;

fn entries(paths: &[&str]) -> Vec<FolderEntry> {
    paths.iter().map(|&path| FolderEntry { path: path.into(), size: 1 }).collect()
}

fn listed(paths: &[&str]) -> Vec<String> {
    let titles = |module: &DumpModule| module.passes.iter().map(|pass| &*pass.title).collect::<Vec<_>>().join(", ");
    Folder::new(&entries(paths)).modules.iter().map(|module| format!("{}: {}", module.name, titles(module))).collect()
}

#[test]
fn a_dump_gives_its_modules_and_their_passes_in_order() {
    let paths = [
        "module_0002.jit_f.sm_8.0_gpu_after_optimizations.txt",
        "module_0002.jit_f.sm_8.0_gpu_after_optimizations.hlo.pb",
        "module_0002.jit_f.sm_8.0_gpu_after_optimizations-buffer-assignment.txt",
        "module_0002.jit_f.0010.simplification.after_dce.before_pipeline-end.txt.gz",
        "module_0002.jit_f.0009.after_layout_assignment.after_pipeline-start.before_cse.txt",
        "module_0002.jit_f.0011.copy-insertion.after_adding_copies.txt",
        "module_0002.jit_f.before_optimizations.txt",
        "module_0002.jit_f.kernel.ir-no-opt.ll",
        "module_0001.jit_g.cpu_after_optimizations.hlo.pb",
    ];
    let second =
        "module_0002.jit_f: before optimizations, start of the pipeline, dce, adding_copies, after optimizations";
    assert_eq!(listed(&paths), ["module_0001.jit_g: after optimizations", second]);
}

#[test]
fn files_whose_names_xla_shortened_stay_with_their_module() {
    let paths = [
        "d/module_0003.0001.simplification.after_algsimp.before_dce.txt",
        "d/module_0003.jit_long.0002.s.after_dce.txt",
        "d/module_0003.jit_long.before_optimizations.txt",
        "d/module_0003.sm_9.0_gpu_after_optimizations.txt",
        "d/module_0004.before_optimizations.txt",
        "d/module_0004.cpu_after_optimizations.txt",
    ];
    let first = "module_0003.jit_long: before optimizations, algsimp, dce, after optimizations";
    assert_eq!(listed(&paths), [first, "module_0004: before optimizations, after optimizations"]);
}

#[test]
fn a_module_is_chosen_by_its_last_size_its_number_or_its_name() {
    let mut entries = entries(&[
        "d/module_0001.jit_f.before_optimizations.txt",
        "d/module_0001.jit_f.cpu_after_optimizations.txt",
        "d/module_0007.jit_g.before_optimizations.txt",
        "d/module_0007.jit_g.cpu_after_optimizations.txt",
    ]);
    (entries[1].size, entries[2].size) = (5, 9);
    let folder = Folder::new(&entries);
    assert_eq!(folder.largest(&entries, |_| true), Some(0));
    for wanted in ["7", "jit_g", "module_0007", "module_0007.jit_g"] {
        assert_eq!(folder.largest(&entries, |module| module.answers_to(wanted)), Some(1), "for {wanted}");
    }
    assert_eq!(folder.largest(&entries, |module| module.answers_to("2")), None);
}

#[test]
fn other_files_are_steps_in_the_order_that_their_names_suggest() {
    assert_eq!(listed(&["v10.pb", ".DS_Store", "v9.pb"]), ["Files: v9.pb, v10.pb"]);
    assert_eq!(listed(&["after.hlo", "before.hlo"]), ["Files: before.hlo, after.hlo"]);
    assert_eq!(listed(&["m.hlo", "m_OLD.hlo"]), ["Files: m_OLD.hlo, m.hlo"]);
    assert_eq!(listed(&[".DS_Store"]), [""; 0]);
}

#[test]
fn two_chosen_files_are_compared_unless_one_holds_no_graph() {
    let dumped = "module_1.f.before_optimizations.txt";
    for other in ["mine.hlo", "module_2.f.before_optimizations.txt", "module_1.f.cpu_after_optimizations.txt"] {
        let folder = Folder::new(&entries(&[other, dumped]));
        assert_eq!((folder.kind, folder.modules[0].passes.len()), (FolderKind::Files, 2), "with {other}");
    }
    let side_file = "module_1.f.cpu_after_optimizations-buffer-assignment.txt";
    assert_eq!(listed(&[dumped, side_file]), ["module_1.f: before optimizations"]);
    assert_eq!(listed(&["frozen.pb", "saved_model.pb"]), ["Files: frozen.pb, saved_model.pb"]);
}

#[test]
fn a_saved_model_is_its_graph_and_its_stacks() {
    let paths = ["m/fingerprint.pb", "m/saved_model.pb", "m/variables/index", "m/debug/saved_model_debug_info.pb"];
    assert_eq!(Folder::new(&entries(&paths)).used_entries().collect::<Vec<_>>(), [1, 3]);
    let chosen = Folder::new(&entries(&["saved_model_debug_info.pb", "saved_model.pb"]));
    assert_eq!(chosen.used_entries().collect::<Vec<_>>(), [1, 0]);
}
