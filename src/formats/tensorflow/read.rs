//! Decodes a file, checks it and infers its shapes.

use super::file::{GraphDefFile, weight_presence};
use super::parsed::ParsedGraphDef;
use super::{check, decode, opencv, shapes, signatures, tfjs};
use crate::formats::{Attribute, Options, ParseResult, WeightPresence};
use crate::source::{Diagnostic, codes};

pub fn read_file(text: &str, file: GraphDefFile, options: &Options) -> ParseResult {
    check_decoded(decoded(text, &file), text, &file, options)
}

/// `None` if the file repeats a singular field, since only printing merges those.
pub fn read_binary(file: GraphDefFile, options: &Options) -> Option<ParseResult> {
    let decoded = decoded("", &file);
    (!decoded.faults.has_repeats).then(|| check_decoded(decoded, "", &file, options))
}

fn decoded<'a>(text: &'a str, file: &'a GraphDefFile) -> decode::DecodedFile<'a> {
    decode::file(&mut *file.input(text).reader(file.form.envelope.message()), file.form.envelope)
}

fn check_decoded(decoded: decode::DecodedFile, text: &str, file: &GraphDefFile, options: &Options) -> ParseResult {
    let decode::DecodedFile { mut graph, signatures, mut facts, faults } = decoded;
    if graph.is_tfjs && graph.nodes.is_empty() && faults.unknown_fields > 0 {
        let error = Diagnostic::error(codes::UNREADABLE, "this is a TF.js layers model, which holds no graph")
            .hint("run `tensorflowjs_converter --input_format tfjs_layers_model --output_format keras_saved_model model.json exported`, and open `exported/saved_model.pb`");
        let parsed = Box::new(ParsedGraphDef::new(&graph, file.clone(), Vec::new(), WeightPresence::InText));
        return ParseResult { parsed, ..ParseResult::failure(error) };
    }
    if let Some(stopped) = ParseResult::if_interrupted() {
        return stopped;
    }
    let mut diagnostics = faults.diagnostics;
    let model_json = graph.is_tfjs.then(|| tfjs::ModelJson::read(text)).flatten();
    graph.signature_shapes = model_json.as_ref().map(tfjs::ModelJson::signature_shapes).unwrap_or_default();
    let (checked, mut model) = check::check(&graph, &mut diagnostics);
    if let Some(stopped) = ParseResult::if_interrupted() {
        return stopped;
    }
    let summary = shapes::infer(&checked, &mut model, options, &mut diagnostics);
    match model_json {
        Some(model_json) => tfjs::check(&model_json, &checked, &model, &mut diagnostics),
        None => opencv::explain(&checked, &model, &mut diagnostics),
    }
    let (weights, warning) = weight_presence(file, text, &graph);
    diagnostics.extend(warning);
    signatures::apply(&signatures, &mut model);
    facts.extend((graph.producer != 0).then(|| Attribute::new("GraphDef version", graph.producer.to_string())));
    facts.extend(summary.facts());
    ParseResult { model, diagnostics, parsed: Box::new(ParsedGraphDef::new(&graph, file.clone(), facts, weights)) }
}

#[cfg(test)]
pub fn read(text: &str, form: super::file::Form, options: &Options) -> ParseResult {
    read_file(text, GraphDefFile::text(form, Default::default()), options)
}
