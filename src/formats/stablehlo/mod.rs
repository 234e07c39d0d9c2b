//! StableHLO, in MLIR's text: `parse` reads it into `syntax`, `verify` checks it as MLIR does, and `lower` makes the graphs.

mod attributes;
mod compared;
mod constraint;
mod costs;
mod edit;
mod embedded;
mod explain;
mod forwarding;
mod literal;
mod lower;
mod ops;
mod origin;
mod outline;
mod parse;
mod parsed;
mod records;
mod syntax;
#[cfg(test)]
mod tests;
mod types;
mod verify;

use crate::formats::embedding::Embedding;
use crate::formats::xla::order::early_uses;
use crate::formats::{Frontend, Options, ParseResult};
use crate::graph::{Model, cycle_errors};
use crate::source::Diagnostic;
use outline::MlirModule;

/// Bytes of a line that are searched for signs of MLIR.
const HEAD: usize = 4096;
const DIALECTS: [&str; 5] = ["stablehlo", "chlo", "mhlo", "sdy", "func"];

pub struct StableHlo;

impl Frontend for StableHlo {
    /// Judges by the first line that is no comment, since HLO can quote MLIR in its attributes.
    fn recognises(&self, text: &str) -> bool {
        let mut lines = text.lines().map(str::trim_start);
        let Some(line) = lines.find(|line| !line.is_empty() && !line.starts_with("//")) else { return false };
        let line = &line[..line.floor_char_boundary(HEAD)];
        let openings = ["module @", "module {", "module{", "module attributes", "func.func ", "func @", "sdy.mesh @"];
        let is_op = |text: &str| text.split_once('.').is_some_and(|(dialect, _)| DIALECTS.contains(&dialect));
        let is_defined = |(name, value): (&str, &str)| match name.as_bytes() {
            [b'#' | b'!', rest @ ..] => {
                !rest.is_empty()
                    && rest.iter().all(|&byte| parse::is_name_byte(byte))
                    && (value.starts_with("loc(") || value.contains('<'))
            }
            [b'%', ..] => is_op(value.trim_start_matches('"')),
            _ => false,
        };
        openings.iter().chain(&["\"builtin.module\"", "\"func.func\""]).any(|opening| line.starts_with(opening))
            || line.split_once(" = ").is_some_and(is_defined)
    }

    fn embedding(&self) -> Option<&dyn Embedding> {
        Some(self)
    }

    fn parse(&self, text: &str, _options: &Options) -> ParseResult {
        let (mut file, mut diagnostics) = parse::parse(text);
        if let Some(stopped) = ParseResult::if_interrupted() {
            return stopped;
        }
        verify::verify(&mut file, text, &mut diagnostics);
        if let Some(stopped) = ParseResult::if_interrupted() {
            return stopped;
        }
        let module = MlirModule::new(file, text);
        let model = lower::lower(&module, text);
        diagnostics.extend(dominance_errors(&module, &model));
        for name in diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.nodes) {
            *name = name.trim_start_matches('%').into();
        }
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.nodes.retain(|name| !name.is_empty()));
        edit::offer_sort(&module, &model, text, &mut diagnostics);
        ParseResult { model, diagnostics, parsed: Box::new(module) }
    }
}

/// A value must be defined above its uses, which include those in the regions of other ops.
fn dominance_errors(module: &MlirModule, model: &Model) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for id in model.graph_ids().filter(|&id| module.region(id).has_early_use && module.is_ordered(id)) {
        let cycles = cycle_errors(&model[id], &model.names);
        errors.extend(early_uses(&model[id], &model.names, "value", &cycles));
        errors.extend(cycles);
    }
    errors
}
