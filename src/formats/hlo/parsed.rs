//! Answers queries about a module from its own tables.

use super::edit::HloRewriter;
use super::ops::Op;
use super::syntax::{self, AttributeValue, Health, HloModule, Instruction};
use super::{compared, cost, explain, memory, origin, tiling};
use crate::formats::measurements::Assignment;
use crate::formats::xla::explain::placement;
use crate::formats::{
    Attribute, Capabilities, Collective, ComparedAttribute, Format, Mesh, Overlap, ParsedFile, Program, Rewriter,
    Storage, TensorLayout, xla,
};
use crate::graph::arithmetic::{Contraction, Explanation};
use crate::graph::{GraphId, Model, NodeId, NodeRef, Origins, Typed};
use crate::source::wording::clipped;
use crate::source::{Span, TextEdit};

const METADATA_SHOWN: [&str; 4] = ["op_name", "op_type", "deduplicated_name", "scheduling_name"];
const VALUE_LENGTH: usize = 2000;
/// A literal that is longer than this counts as weights.
const LARGE_LITERAL: usize = 200;

impl ParsedFile for HloModule {
    fn format(&self) -> Format {
        let capabilities = Capabilities { strict_names: true, metadata_folding: true, ..Capabilities::default() };
        let as_text = Format { capabilities, ..Format::new("hlo", "HLO", "hlo") };
        self.proto.as_ref().map_or(as_text.clone(), |proto| proto.format(as_text))
    }

    fn attributes(&self, text: &str, node: NodeRef) -> Vec<Attribute> {
        let instruction = self.instruction(node);
        let mut shown = Vec::new();
        match instruction.op {
            Some(Op::Constant) => shown.push(readable("literal", instruction.argument.text(text))),
            _ => shown.extend(instruction.parameter.map(|number| Attribute::new("number", number.to_string()))),
        }
        for attribute in &instruction.attributes.0 {
            match (attribute.parts(text), &attribute.value) {
                (("metadata", _), _) => {
                    let names = origin::metadata(instruction, text).filter(|(key, _)| METADATA_SHOWN.contains(key));
                    shown.extend(names.map(|(key, value)| readable(key, &unescaped(value))));
                }
                (("", _), AttributeValue::Integer(index)) => shown.push(Attribute::new("index", index.to_string())),
                _ => shown.push(as_written(attribute, text)),
            }
        }
        shown.extend(layout(instruction, text).map(|layout| readable("layout", layout)));
        shown
    }

    fn may_have_attribute(&self, _: NodeRef, definition: &str, name: &str) -> bool {
        ["literal", "number", "index", "layout"].contains(&name) || definition.contains(name)
    }

    fn origins(&self, text: &str, _model: &Model) -> Origins {
        origin::origins(self, text)
    }

    fn contraction(&self, text: &str, node: Typed) -> Option<Contraction> {
        cost::contraction(self.instruction(node.at), text, node)
    }

    fn explain(&self, text: &str, node: Typed) -> Vec<Explanation> {
        explain::explain(self, text, node)
    }

    fn layouts(&self, text: &str, node: NodeRef) -> Option<Vec<TensorLayout>> {
        tiling::layouts(self.instruction(node), text)
    }

    fn overlaps(&self, node: NodeRef) -> Vec<Overlap> {
        memory::overlaps(self.instruction(node))
    }

    fn collective(&self, text: &str, node: NodeRef) -> Option<Collective> {
        memory::collective(self, self.instruction(node), text)
    }

    fn is_opaque(&self, text: &str, node: Typed) -> bool {
        self.instruction(node.at).attributes.text("custom_call_target", text).is_some_and(xla::may_compute)
    }

    fn partition_spec(&self, text: &str, node: NodeRef, mesh: Option<&Mesh>) -> Option<String> {
        let instruction = self.instruction(node);
        let sharding = instruction.attributes.sharding().filter(|sharding| !sharding.is_tuple)?;
        placement::named(sharding.leaves.first()?.span.text(text), instruction.shape.as_ref()?.as_array()?.rank(), mesh)
    }

    fn program(&self, text: &str) -> Program {
        memory::program(self, text)
    }

    fn assignment(&self) -> Option<&Assignment> {
        self.proto.as_ref()?.assignment.as_ref()
    }

    fn storage(&self, _text: &str, node: Typed) -> Storage {
        match self.instruction(node.at).op {
            Some(Op::Constant) => Storage::Literal,
            Some(Op::Fusion | Op::AsyncStart) => Storage::Fused,
            Some(
                Op::Tuple
                | Op::GetTupleElement
                | Op::Bitcast
                | Op::OptBarrier
                | Op::AddDependency
                | Op::Domain
                | Op::While,
            ) => Storage::Borrowed,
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
            compared::compared_attributes(
                self.instruction(NodeRef { graph, node }),
                text,
                self.proto.as_deref(),
                &mut |found| visit(node, found),
            );
        }
    }

    fn compared_file_attributes(&self, text: &str, visit: &mut dyn FnMut(ComparedAttribute)) {
        compared::compared_module_attributes(self, text, visit);
    }

    fn facts(&self, text: &str) -> Vec<Attribute> {
        let name = (!self.name.is_empty()).then(|| readable("module", self.name.text(text)));
        name.into_iter().chain(self.attributes.0.iter().map(|attribute| as_written(attribute, text))).collect()
    }

    fn rewriter<'a>(&'a self, text: &'a str, model: &'a Model) -> Option<Box<dyn Rewriter + 'a>> {
        Some(Box::new(HloRewriter { module: self, model, text }))
    }

    fn condense(&self, text: &str) -> Vec<TextEdit> {
        origin::inline_lines(self, text)
    }

    fn lighten(&self, _text: &str) -> Vec<TextEdit> {
        let mut edits =
            Vec::from_iter((!self.frames.span.range().is_empty()).then(|| TextEdit::delete(self.frames.span)));
        // Around a syntax error, less text could be read in another way.
        let instructions = self.computations.iter().flat_map(|computation| &computation.instructions);
        for instruction in instructions.filter(|instruction| instruction.health != Health::Faulty) {
            if let Some(&syntax::HloAttribute { comma, span, value: AttributeValue::Text(_), .. }) =
                instruction.attributes.get("metadata")
            {
                edits.push(TextEdit::delete(Span { start: comma, ..span }));
            }
            let array = instruction.shape.as_ref().and_then(|shape| shape.as_array());
            if instruction.argument.range().len() > LARGE_LITERAL && array.is_some_and(|array| array.rank() > 0) {
                edits.push(TextEdit::replace(instruction.argument, "{...}"));
            }
        }
        edits
    }

    fn save(&self, text: &str) -> Result<Vec<u8>, String> {
        self.proto.as_ref().map_or_else(|| Ok(text.into()), |proto| proto.with_literals(text).map(String::into_bytes))
    }

    fn save_losses(&self, text: &str) -> Vec<String> {
        let Some(proto) = &self.proto else { return Vec::new() };
        ["An HLO proto is saved as HLO text.".into()].into_iter().chain(proto.losses(text)).collect()
    }

    fn export(&self, text: &str, extension: &str) -> Result<Vec<u8>, String> {
        self.proto.as_ref().ok_or("HLO text has no other form to be converted to")?.export(text, extension)
    }

    fn export_losses(&self, text: &str, _extension: &str) -> Vec<String> {
        self.proto.as_ref().map(|proto| proto.losses(text)).unwrap_or_default()
    }
}

impl HloModule {
    pub fn instruction(&self, node: NodeRef) -> &Instruction {
        &self.computations[self.position_of(node.graph)].instructions[node.node.index()]
    }
}

fn as_written(attribute: &syntax::HloAttribute, text: &str) -> Attribute {
    match (attribute.parts(text), &attribute.value) {
        ((key, _), AttributeValue::Text(contents)) => readable(key, &unescaped(contents.text(text))),
        ((key, value), _) => readable(key, value),
    }
}

fn readable(name: &str, value: &str) -> Attribute {
    Attribute::new(name, clipped(value, VALUE_LENGTH).split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Undoes the escapes that only get in a reader's way.
fn unescaped(contents: &str) -> String {
    clipped(contents, 2 * VALUE_LENGTH).replace("\\\"", "\"").replace("\\'", "'")
}

fn layout<'a>(instruction: &Instruction, text: &'a str) -> Option<&'a str> {
    instruction.shape.as_ref()?.as_array()?;
    Some(instruction.shape_span.text(text).split_once(']')?.1).filter(|layout| !layout.is_empty())
}
