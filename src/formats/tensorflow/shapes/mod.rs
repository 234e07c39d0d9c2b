//! The shape of every tensor, through function calls.
//!
//! Inference first uses all that can be known. That is more than TensorFlow's importer knows, so a fault that it
//! finds may be one that the importer lets through. Only then does it run again with the importer's insight:
//! what is still a fault is an error, and the rest are warnings.

mod budget;
mod calls;
mod context;
mod equalities;
mod fold;
mod objection;
mod records;
mod report;
mod rules;
mod shape;
mod summary;
mod tensor;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod value;
mod walk;

pub use objection::objection;
pub use shape::MAX_AXES;

use super::check::Checked;
use crate::formats::Options;
use crate::graph::{GraphId, Model, Typing};
use crate::source::{Diagnostic, Severity};
use calls::Inference;
use context::InferenceMode;
use report::FindingReporter;
pub use summary::InferenceSummary;

/// Replaces the typings of `model`, which hold only dtypes, with ones that have shapes too.
pub fn infer(
    checked: &Checked,
    model: &mut Model,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> InferenceSummary {
    let graphs: Vec<GraphId> = model.graph_ids().collect();
    let mut full = Inference::new(checked, model, &options.shape_overrides, InferenceMode::Full);
    let roots: Vec<_> = graphs.iter().map(|&graph| full.run_alone(graph)).collect();
    diagnostics.extend(full.dimensions.warning());
    let loop_operands = std::mem::take(&mut full.loop_operands);
    let mut runs = full.finish();
    for ((graph, operand), integer) in loop_operands {
        model.graphs[graph.index()].folded_integers.extend(integer.map(|integer| (operand, integer)));
    }

    if runs.iter().any(|run| !run.findings.is_empty()) {
        let mut importer = Inference::new(checked, model, &options.shape_overrides, InferenceMode::Importer);
        let main = (!checked.file.is_tfjs).then(|| importer.run_alone(GraphId::MAIN));
        let imported = importer.finish();
        let mut reporter = FindingReporter::new(checked, model, diagnostics);
        reporter.report(&imported, main.as_slice(), Severity::Error);
        reporter.report(&runs, &roots, Severity::Warning);
        reporter.note_absent_faults(&mut runs);
    }

    let summary = InferenceSummary::new(checked, model, &runs, &roots);
    for (graph, root) in model.graphs.iter_mut().zip(roots) {
        // A graph that is seen without a caller shows the faults of all its calls.
        graph.typing = Typing { absent_faults: Default::default(), ..runs[root.0 as usize].typing.clone() };
    }
    model.call_typings = runs.into_iter().map(|run| run.typing).collect();
    summary
}
