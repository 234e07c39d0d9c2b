//! What a frontend gives back for one file.

use std::any::Any;

use serde::{Deserialize, Serialize};

use super::measurements::Assignment;
use super::{
    Collective, ComparedAttribute, Differentiator, Digest, Format, Mesh, Overlap, Program, Rewriter, Storage,
    TensorLayout,
};
use crate::graph::arithmetic::{Contraction, Explanation};
use crate::graph::{GraphId, Model, NodeId, NodeRef, Origins, Typed};
use crate::source::interruption::is_interrupted;
use crate::source::{Diagnostic, Span, TextEdit, codes};

/// What could be read *and* what was wrong. No graphs means that nothing could be read.
pub struct ParseResult {
    pub model: Model,
    /// In any order.
    pub diagnostics: Vec<Diagnostic>,
    pub parsed: Box<dyn ParsedFile>,
}

/// What only the frontend knows of a file, answered on request from its own tables. `text` is the text that it read.
pub trait ParsedFile: Any {
    fn format(&self) -> Format;

    /// A node's attributes, written for people.
    fn attributes(&self, _text: &str, _node: NodeRef) -> Vec<Attribute> {
        Vec::new()
    }

    /// A quick test that spares most nodes a call of [`Self::attributes`]. `definition` is the node's text.
    fn may_have_attribute(&self, _node: NodeRef, _definition: &str, _name: &str) -> bool {
        true
    }

    fn origins(&self, _text: &str, _model: &Model) -> Origins {
        Origins::default()
    }

    /// The same, from the file of debug information that goes with this one. `None` if the format has no such file.
    fn origins_in(&self, _debug_info: &[u8], _model: &Model) -> Option<Origins> {
        None
    }

    /// The matrix product or convolution that a node is.
    fn contraction(&self, _text: &str, _node: Typed) -> Option<Contraction> {
        None
    }

    /// What a node's other dense parts mean.
    fn explain(&self, _text: &str, _node: Typed) -> Vec<Explanation> {
        Vec::new()
    }

    /// How each tensor of a node's output is kept. `None` where the types say it all.
    fn layouts(&self, _text: &str, _node: NodeRef) -> Option<Vec<TensorLayout>> {
        None
    }

    /// The parts of a node's output that lie in its operands' memory, beyond what the value flow shows.
    fn overlaps(&self, _node: NodeRef) -> Vec<Overlap> {
        Vec::new()
    }

    fn collective(&self, _text: &str, _node: NodeRef) -> Option<Collective> {
        None
    }

    /// Whether it runs code that the file does not hold, and that may do any amount of arithmetic.
    fn is_opaque(&self, _text: &str, _node: Typed) -> bool {
        false
    }

    /// A node's sharding as JAX writes one, if the axes have names.
    fn partition_spec(&self, _text: &str, _node: NodeRef, _mesh: Option<&Mesh>) -> Option<String> {
        None
    }

    fn program(&self, _text: &str) -> Program {
        Program::default()
    }

    /// The compiler's buffer assignment, if the file itself has one.
    fn assignment(&self) -> Option<&Assignment> {
        None
    }

    fn storage(&self, _text: &str, _node: Typed) -> Storage {
        Storage::Outputs
    }

    /// Gives `visit` the attributes that a comparison looks at, for each of these nodes of `graph`.
    fn compared_attributes(
        &self,
        text: &str,
        graph: GraphId,
        nodes: &[NodeId],
        visit: &mut dyn FnMut(NodeId, ComparedAttribute),
    ) {
        for &node in nodes {
            for Attribute { name, value } in self.attributes(text, NodeRef { graph, node }) {
                visit(node, ComparedAttribute { name: &name, digest: Digest::of(&value), value: &|| value.clone() });
            }
        }
    }

    /// Gives `visit` what a comparison looks at in the file as a whole.
    fn compared_file_attributes(&self, _text: &str, _visit: &mut dyn FnMut(ComparedAttribute)) {}

    /// Whether the file states its nodes' types. A comparison ignores inferred ones, which only echo other changes.
    fn declares_types(&self) -> bool {
        true
    }

    /// Facts about the whole file, for the summary.
    fn facts(&self, _text: &str) -> Vec<Attribute> {
        Vec::new()
    }

    /// Edits that drop metadata and weights, and leave the same nodes, edges and faults.
    fn lighten(&self, _text: &str) -> Vec<TextEdit> {
        Vec::new()
    }

    /// Edits that leave each node only the user's own line of its Python stack, if that makes the text much shorter.
    fn condense(&self, _text: &str) -> Vec<TextEdit> {
        Vec::new()
    }

    /// `None` if the file cannot be edited. `model` was read from `text`.
    fn rewriter<'a>(&'a self, _text: &'a str, _model: &'a Model) -> Option<Box<dyn Rewriter + 'a>> {
        None
    }

    /// Why this file, though it can be read, cannot be changed through a [`Rewriter`].
    fn edit_obstacle(&self) -> Option<String> {
        None
    }

    /// `None` if gradients cannot be added in this format.
    fn differentiator<'a>(&'a self, _text: &'a str, _model: &'a Model) -> Option<Box<dyn Differentiator + 'a>> {
        None
    }

    /// Whether a [`ShapeOverride`](super::ShapeOverride) has an effect on this node.
    fn accepts_shape_override(&self, _node: NodeRef) -> bool {
        false
    }

    /// The file in the format that it came in, with all that the text leaves out.
    fn save(&self, text: &str) -> Result<Vec<u8>, String> {
        Ok(text.into())
    }

    /// What [`Self::save`] leaves out, a sentence for each loss.
    fn save_losses(&self, _text: &str) -> Vec<String> {
        Vec::new()
    }

    /// The graph in the one of [`Format::exports`] that has this extension.
    fn export(&self, _text: &str, _extension: &str) -> Result<Vec<u8>, String> {
        Err("only a TensorFlow graph or an HLO proto can be converted".into())
    }

    /// What [`Self::export`] leaves out, a sentence for each loss.
    fn export_losses(&self, _text: &str, _extension: &str) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: String,
    pub value: String,
}

impl Attribute {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

impl ParseResult {
    /// What to return at once, if the check has been interrupted. Nobody reads it.
    pub fn if_interrupted() -> Option<Self> {
        is_interrupted().then(|| Self::failure(Diagnostic::error(codes::UNREADABLE, "the text has changed since")))
    }

    /// Nothing could be read, for this reason.
    pub fn failure(reason: Diagnostic) -> Self {
        struct Unreadable;
        impl ParsedFile for Unreadable {
            fn format(&self) -> Format {
                Format::default()
            }
        }
        Self { model: Model::default(), diagnostics: vec![reason], parsed: Box::new(Unreadable) }
    }
}

/// The error for a name that is defined twice. `what` is `instruction`, `computation`, `node` or `function`.
pub fn redefinition(what: &str, name: &str, again: Span, first: Span) -> Diagnostic {
    Diagnostic::error(codes::DUPLICATE_NAME, format!("{what} already exists: {name}"))
        .primary(again, "defined again here")
        .secondary(first, format!("{what} previously defined here"))
        .node(name)
}
