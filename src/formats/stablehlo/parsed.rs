//! Answers queries about a module from its own tables.

use super::attributes::Dictionary;
use super::edit::MlirRewriter;
use super::outline::{Member, MlirModule};
use super::syntax::{Location, MlirAttribute, Operation};
use super::{compared, costs, explain, origin};
use crate::formats::{
    Attribute, Capabilities, Collective, ComparedAttribute, Format, Mesh, ParsedFile, Program, Rewriter, Storage, xla,
};
use crate::graph::arithmetic::{Contraction, Explanation};
use crate::graph::{GraphId, Model, NodeId, NodeRef, Origins, Typed};
use crate::source::{Span, TextEdit};

/// A literal that is longer than this counts as weights.
const LARGE_LITERAL: usize = 200;

impl ParsedFile for MlirModule {
    fn format(&self) -> Format {
        let capabilities = Capabilities { metadata_folding: true, ..Capabilities::default() };
        Format { capabilities, ..Format::new("stablehlo", "StableHLO", "mlir") }
    }

    fn attributes(&self, text: &str, node: NodeRef) -> Vec<Attribute> {
        let mut shown = self.dictionary(text, node).map(readable).unwrap_or_default();
        match self.op(node) {
            Some(op) if op.is_argument => shown.insert(0, Attribute::new("number", node.node.0.to_string())),
            Some(&Operation { location: Some(location), .. }) => {
                let name = origin::op_name(&self.file, text, location);
                shown.extend((!name.is_empty()).then(|| Attribute::new("op_name", name)));
            }
            _ => {}
        }
        shown
    }

    fn origins(&self, text: &str, _model: &Model) -> Origins {
        origin::origins(self, text)
    }

    fn contraction(&self, text: &str, node: Typed) -> Option<Contraction> {
        explain::contraction(self, text, node)
    }

    fn explain(&self, text: &str, node: Typed) -> Vec<Explanation> {
        explain::explain(self, text, node)
    }

    fn collective(&self, text: &str, node: NodeRef) -> Option<Collective> {
        costs::collective(self, text, node)
    }

    fn is_opaque(&self, text: &str, node: Typed) -> bool {
        let call = self.op(node.at).filter(|op| op.family() == "custom_call");
        call.and_then(|op| self.file.attributes_of(text, op).word("call_target_name")).is_some_and(xla::may_compute)
    }

    fn partition_spec(&self, text: &str, node: NodeRef, _mesh: Option<&Mesh>) -> Option<String> {
        explain::partition_spec(self.dictionary(text, node)?)
    }

    fn program(&self, text: &str) -> Program {
        costs::program(self, text)
    }

    fn storage(&self, _text: &str, node: Typed) -> Storage {
        match self.op(node.at).map(Operation::family) {
            None
            | Some("tuple" | "get_tuple_element" | "optimization_barrier" | "while" | "sdy.sharding_constraint") => {
                Storage::Borrowed
            }
            Some("constant" | "sdy.constant" | "chlo.constant") => Storage::Literal,
            _ => Storage::Outputs,
        }
    }

    fn compared_attributes(
        &self,
        text: &str,
        graph: GraphId,
        nodes: &[NodeId],
        visit: &mut dyn FnMut(NodeId, ComparedAttribute),
    ) {
        for &node in nodes {
            compared::of_node(self, text, NodeRef { graph, node }, &mut |found| visit(node, found));
        }
    }

    fn facts(&self, text: &str) -> Vec<Attribute> {
        let mut facts = self.header(text).map(readable).unwrap_or_default();
        facts.iter_mut().filter(|fact| fact.name == "sym_name").for_each(|fact| fact.name = "module".into());
        for mesh in self.file.meshes(text) {
            let name = format!("mesh @{}", mesh.word("sym_name").unwrap_or_default());
            facts.extend(mesh.get("mesh").map(|entry| Attribute::new(name, mesh.shown(entry))));
        }
        facts
    }

    fn rewriter<'a>(&'a self, text: &'a str, model: &'a Model) -> Option<Box<dyn Rewriter + 'a>> {
        Some(Box::new(MlirRewriter { module: self, model, text }))
    }

    fn lighten(&self, text: &str) -> Vec<TextEdit> {
        // Around a syntax error, less text could be read in another way.
        if self.file.has_syntax_error {
            return Vec::new();
        }
        let mut edits = if self.file.has_location_attribute { Vec::new() } else { self.without_locations(text) };
        edits.extend(self.file.resources.iter().copied().map(TextEdit::delete));
        for op in self.file.ops.iter().filter(|op| op.family().ends_with("constant")) {
            if let Some(entry) = self.file.attributes_of(text, op).get("value")
                && let MlirAttribute::Elements(body, _) = entry.value
                && body.range().len() > LARGE_LITERAL
                && entry.span.contains(body)
                && self
                    .file
                    .types
                    .dims(self.file.results_of(op).first().map(|result| result.ty.id).unwrap_or_default())
                    .is_some()
            {
                edits.push(TextEdit::replace(Span { start: entry.value_start, ..body }, "dense_resource<__elided__"));
            }
        }
        edits
    }
}

impl MlirModule {
    /// The attributes of an op, or those that a function gives to an argument or a result.
    pub fn dictionary<'a>(&'a self, text: &'a str, node: NodeRef) -> Option<Dictionary<'a>> {
        match self.member(node) {
            Member::Op(op) if self.file.op(op).is_argument => {
                self.signature_attributes(text, self.file.op(op), "arg_attrs", node.node.index())
            }
            Member::Op(op) => Some(self.file.attributes_of(text, self.file.op(op))),
            Member::Result { op, index } => self.signature_attributes(text, self.file.op(op), "res_attrs", index),
            Member::Capture(_) => None,
        }
    }

    /// The attributes of the first module.
    pub fn header<'a>(&'a self, text: &'a str) -> Option<Dictionary<'a>> {
        let module = self.file.ops.first().filter(|op| op.family() == "builtin.module")?;
        Some(self.file.attributes_of(text, module))
    }

    /// An argument keeps its name, which is its node's.
    fn without_locations(&self, text: &str) -> Vec<TextEdit> {
        let with_space = |span: Span| Span::new(text[..span.start as usize].trim_end().len(), span.end as usize);
        let located = self.file.ops.iter().filter(|op| op.location_span != Span::default());
        let edit = |op: &Operation| match op.location.map(|location| self.file.locations[location as usize]) {
            Some(Location::Name(name, None)) if op.is_argument => {
                TextEdit::replace(op.location_span, format!("loc(\"{}\")", name.text(text)))
            }
            _ => TextEdit::delete(with_space(op.location_span)),
        };
        let line = |span: Span| Span { end: span.end + u32::from(text[span.end as usize..].starts_with('\n')), ..span };
        let aliases =
            self.file.aliases.iter().filter(|alias| alias.is_location).map(|alias| TextEdit::delete(line(alias.span)));
        located.map(edit).chain(aliases).collect()
    }
}

/// Dimension numbers are listed field by field, so that a search can ask for one.
fn readable(attributes: Dictionary) -> Vec<Attribute> {
    let entries = attributes.entries.iter().flat_map(|entry| match entry.value {
        MlirAttribute::Record("dot" | "ragged_dot" | "gather" | "scatter", _) => attributes.inside(entry.value).entries,
        _ => std::slice::from_ref(entry),
    });
    entries.map(|entry| Attribute::new(entry.key(attributes.text), attributes.shown(entry))).collect()
}
