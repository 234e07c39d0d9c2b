//! Reverse-mode gradients of the main graph, as new nodes.
//!
//! `inline` opens the calls. `backward` walks from the outputs to the inputs. At each node `evaluate` follows the op's formulas in `rules.txt`,
//! and `builder` makes the nodes that they call for.

mod backward;
mod builder;
mod codes;
mod copies;
mod einsum;
mod evaluate;
mod forward;
mod inline;
mod prefix;
mod rules;
mod tensors;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use backward::Backward;
use codes::NO_GRADIENT;
use forward::{Forward, ForwardOutput};
use prefix::scope;
use rustc_hash::FxHashMap;

use super::def::DType;
use super::file::{Envelope, Form};
use super::{check, decode, edit, shapes, tfjs};
use crate::formats::proto::Encoded;
use crate::formats::{Differentiator, GradientRequest, GradientTensor, Gradients, Options};
use crate::graph::{GraphId, Model, NodeId, Users};
use crate::source::codes::{INCOMPATIBLE_TYPES, OUTPUT_OUT_OF_RANGE, UNDEFINED_NAME};
use crate::source::wording::{clipped, counted};
use crate::source::{Diagnostic, Suggester, TextEdit};

pub struct GraphDefDifferentiator<'a> {
    pub text: &'a str,
    pub form: Form,
    pub model: &'a Model,
}

impl Differentiator for GraphDefDifferentiator<'_> {
    fn differentiate(&self, request: &GradientRequest) -> Result<(Vec<TextEdit>, Gradients), Vec<Diagnostic>> {
        let (nodes, gradients) = differentiate(self.text, self.form, request)?;
        Ok((edit::append_nodes(self.text, self.form, &nodes), gradients))
    }

    fn scope(&self, prefix: &str) -> Result<String, Box<Diagnostic>> {
        scope(self.model, prefix)
    }

    fn tensors(&self, filter: &str, is_for_y: bool, selected: Option<NodeId>) -> Vec<GradientTensor> {
        tensors::offered(self.model, filter, is_for_y, selected)
    }
}

/// The new nodes, in protobuf text, and a summary of them.
fn differentiate(text: &str, form: Form, request: &GradientRequest) -> Result<(String, Gradients), Vec<Diagnostic>> {
    let read = || decode::file(&mut *form.input(text).reader(form.envelope.message()), form.envelope).graph;
    let original = read();
    let (checked, model) = check::check(&original, &mut Vec::new());
    let scope = scope(&model, &request.prefix).map_err(|conflict| vec![*conflict])?;
    let mut file = read();
    file.nodes = inline::inlined(&checked, &model, &scope, &request.ys);
    let (checked, mut model) = check::check(&file, &mut Vec::new());
    // A shape that is only being tried must leave no mark on the file.
    shapes::infer(&checked, &mut model, &Options::default(), &mut Vec::new());
    let graph = &model[GraphId::MAIN];
    let forward = Forward { model: &model, graph, checked: &checked[GraphId::MAIN], users: Users::new(graph) };

    let nodes: FxHashMap<&str, NodeId> =
        graph.ids().take(original.nodes.len()).rev().map(|node| (forward.name(node), node)).collect();
    let find_all = |names: &[String], role| {
        let found = names.iter().map(|name| find(&forward, &nodes, name, role));
        found.collect::<Result<Vec<_>, _>>().map_err(|error| vec![*error])
    };
    let (ys, xs) = (find_all(&request.ys, TensorRole::Y)?, find_all(&request.xs, TensorRole::X)?);

    let mut backward = Backward::new(&forward, &scope, &xs);
    let results = backward.run(&ys, &xs);
    let (errors, warnings): (Vec<_>, _) = backward.diagnostics.into_iter().partition(Diagnostic::is_error);
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut read = Vec::new();
    let (nodes, tensors) = backward.builder.finish(&results, &mut |node| {
        read.push(node);
        forward.name(node)
    });
    let nodes =
        copies::written(&forward, &checked, original.nodes.len(), read, (text, form)).map_err(|it| vec![*it])? + &nodes;
    if let Some(reason) = file.is_tfjs.then(|| objection_of_tfjs(&nodes)).flatten() {
        let error = Diagnostic::error(NO_GRADIENT, format!("TF.js could not run these gradients: {reason}"));
        return Err(vec![
            error.hint("add them to the TensorFlow model that this was converted from, or use `tf.grads`"),
        ]);
    }
    Ok((nodes, Gradients { scope, tensors, warnings }))
}

fn objection_of_tfjs(nodes: &str) -> Option<String> {
    let added = decode::file(&mut *Encoded::Text(nodes).reader(Envelope::GraphDef.message()), Envelope::GraphDef);
    tfjs::objection_to_new_nodes(&added.graph.nodes)
}

#[derive(Clone, Copy, PartialEq)]
enum TensorRole {
    Y,
    X,
}

fn find(
    forward: &Forward,
    nodes: &FxHashMap<&str, NodeId>,
    tensor: &str,
    role: TensorRole,
) -> Result<ForwardOutput, Box<Diagnostic>> {
    let numbered = tensor.rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?)));
    let (name, port): (_, u32) = numbered.unwrap_or((tensor, 0));
    let Some(&node) = nodes.get(name) else {
        let mut error =
            Diagnostic::error(UNDEFINED_NAME, format!("the main graph has no node `{}`", clipped(name, 200)));
        let nearest = Suggester::default().nearest(name, nodes.keys().copied().collect::<BTreeSet<_>>());
        error.hint = nearest.map(|nearest| format!("did you mean `{nearest}`?"));
        return Err(error.into());
    };
    let error = match forward.checked.dtypes(node) {
        dtypes if port as usize >= dtypes.len() => {
            let message = format!("`{name}` has {}, so there is no output {port}", counted(dtypes.len(), "output"));
            Diagnostic::error(OUTPUT_OUT_OF_RANGE, message)
        }
        dtypes => {
            let output = ForwardOutput { node, port };
            let dtype = if role == TensorRole::X { forward.element_dtype(output) } else { dtypes[port as usize] };
            if dtype.is_real() {
                return Ok(output);
            }
            let kind = if dtype == DType::UNKNOWN { "of an unknown dtype".into() } else { dtype.to_string() };
            Diagnostic::error(INCOMPATIBLE_TYPES, format!("`{tensor}` is {kind}, and gradients need real numbers"))
        }
    };
    Err(forward.blame(node, error, "").into())
}
