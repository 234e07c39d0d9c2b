//! The names that `--xla_dump_to` gives: `module_0006.jit_f.0007.PIPELINE.after_PASS.before_NEXT.txt`.
//!
//! A timestamp may come first. XLA leaves `jit_f` out of a name that would be longer than 255 characters, so the files
//! of one module need not all have it.

use std::collections::BTreeMap;

use super::{DumpModule, Listed, Pass, file_name};

/// Of the files that hold a module. Where a pass has several, the first of these is read.
const EXTENSIONS: [&str; 3] = [".txt", ".hlo.pb", ".hlo.pbtxt"];
const SIDE_EXTENSIONS: [&str; 7] = ["ll", "o", "ptx", "dot", "html", "debug_options", "config.pbtxt"];

struct DumpFile<'a> {
    /// The path up to the end of `module_0006`.
    module: &'a str,
    /// Empty if it was left out.
    program: &'a str,
    stage: DumpStage,
    /// A position in [`EXTENSIONS`].
    extension: usize,
    pass: Pass,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DumpStage {
    Before,
    During(u32),
    After,
}

pub fn modules(files: &[Listed]) -> Vec<DumpModule> {
    let mut dumped: Vec<DumpFile> = files.iter().filter_map(|&(file, path)| DumpFile::parse(file, path)).collect();
    // Several runs may have written to one folder, and given one number to several programs.
    let mut longest_programs: BTreeMap<&str, &str> = BTreeMap::new();
    for DumpFile { module, program, .. } in &dumped {
        let longest = longest_programs.entry(module).or_default();
        *longest = if program.len() > longest.len() { program } else { longest };
    }
    for file in dumped.iter_mut().filter(|file| file.program.is_empty()) {
        file.program = longest_programs[file.module];
    }
    dumped.sort_by_key(|file| (file.module, file.program, file.stage, file.extension));
    dumped.dedup_by(|later, first| later.step() == first.step() && later.extension != first.extension);

    let folder = |file: &DumpFile| file.module.len() - file_name(file.module).len();
    let is_one_folder = dumped.windows(2).all(|it| it[0].module[..folder(&it[0])] == it[1].module[..folder(&it[1])]);
    let assignments = files.iter().filter(|(_, path)| path.trim_end_matches(".gz").ends_with("-buffer-assignment.txt"));
    let assignments: BTreeMap<&str, usize> =
        assignments.filter_map(|&(file, path)| Some((path.rsplit_once("-buffer")?.0, file))).collect();
    let paths: BTreeMap<usize, &str> = files.iter().copied().collect();
    let module = |files: &[DumpFile]| {
        let DumpFile { module, program, .. } = files[0];
        let name = format!("{}.{program}", if is_one_folder { file_name(module) } else { module });
        let with_measurements = |file: &DumpFile| {
            let stem = paths[&file.pass.file].trim_end_matches(".gz").trim_end_matches(EXTENSIONS[file.extension]);
            let first =
                (files[0].stage == DumpStage::Before && file.stage != DumpStage::Before).then_some(files[0].pass.file);
            Pass {
                measurements: assignments.get(stem).copied().into_iter().chain(first).collect(),
                ..file.pass.clone()
            }
        };
        let passes = files.iter().map(with_measurements).collect();
        DumpModule { name: name.trim_end_matches('.').into(), passes }
    };
    dumped.chunk_by(|a, b| (a.module, a.program) == (b.module, b.program)).map(module).collect()
}

/// Whether XLA wrote this beside a module: its buffer assignment, its options or its code.
pub fn is_side_file(path: &str) -> bool {
    let has_extension = |extension| path.strip_suffix(extension).is_some_and(|stem: &str| stem.ends_with('.'));
    split_module(path).is_some() && (path.contains("_optimizations-") || SIDE_EXTENSIONS.into_iter().any(has_extension))
}

pub fn answers_to(name: &str, wanted: &str) -> bool {
    let Some((module, program)) = split_module(name) else { return false };
    let number = |text: &str| text.rsplit("module_").next()?.parse::<u64>().ok();
    program == wanted || number(wanted).is_some_and(|wanted| number(module) == Some(wanted))
}

pub fn program(name: &str) -> &str {
    split_module(name).map_or(name, |(_, program)| program)
}

impl<'a> DumpFile<'a> {
    fn parse(file: usize, path: &'a str) -> Option<Self> {
        let (module, rest) = split_module(path.strip_suffix(".gz").unwrap_or(path))?;
        let (extension, stem) = (0..).zip(EXTENSIONS).find_map(|(at, end)| Some((at, rest.strip_suffix(end)?)))?;
        let (program, stage, title, pipeline) = if let Some(program) = stem.strip_suffix("before_optimizations") {
            (program.trim_end_matches('.'), DumpStage::Before, "before optimizations", "")
        } else if let Some(rest) = stem.strip_suffix("after_optimizations") {
            // The backend comes before this, and a GPU's has a dot in it: `sm_8.0_gpu_`.
            let backend = rest.rsplit_once(".sm_").or(rest.rsplit_once('.').filter(|_| !rest.starts_with("sm_")));
            (backend.map_or("", |(program, _)| program), DumpStage::After, "after optimizations", "")
        } else {
            let (rest, pass) = stem.rsplit_once(".after_")?;
            let (rest, pipeline) = rest.rsplit_once('.')?;
            let (program, step) = rest.rsplit_once('.').unwrap_or(("", rest));
            (program, DumpStage::During(step.parse().ok()?), pass.split(".before_").next()?, pipeline)
        };
        let title = title.replace("pipeline-start", "start of the pipeline");
        let pass = Pass { file, title, pipeline: pipeline.into(), ..Pass::default() };
        Some(Self { module, program, stage, extension, pass })
    }

    fn step(&self) -> (&'a str, &'a str, DumpStage) {
        (self.module, self.program, self.stage)
    }
}

/// A path up to the end of `module_0006`, and what follows the dot after that.
fn split_module(path: &str) -> Option<(&str, &str)> {
    let name = file_name(path);
    let (_, numbered) = name.split_once("module_")?;
    let (number, rest) = numbered.split_once('.').unwrap_or((numbered, ""));
    number.parse::<u64>().ok()?;
    Some((&path[..path.len() - numbered.len() + number.len()], rest))
}
