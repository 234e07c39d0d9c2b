//! Answers queries about a file. It keeps only spans, and reads a node again when asked about it.

use std::cell::{LazyCell, OnceCell};

use super::decode;
use super::def::{GraphDef, NodeDef};
use super::edit::GraphDefRewriter;
use super::explain::{compared, cost, describe, origin};
use super::file::{Envelope, GraphDefFile, lightening_edits};
use super::gradients::GraphDefDifferentiator;
use super::ops;
use super::schema::SCHEMA;
use crate::formats::proto::{BinaryReader, MessageReader};
use crate::formats::{
    Attribute, Collective, ComparedAttribute, Differentiator, Format, ParsedFile, Rewriter, Storage, WeightPresence,
};
use crate::graph::arithmetic::{Contraction, Explanation};
use crate::graph::{GraphId, Model, NodeId, NodeRef, OpKind, Origins, Typed};
use crate::source::{Span, TextEdit};

pub struct ParsedGraphDef {
    file: GraphDefFile,
    graphs: Vec<GraphSpans>,
    /// Of the main graph, in order.
    placeholders: Vec<NodeId>,
    facts: Vec<Attribute>,
    weights: WeightPresence,
    debug_info: Option<Span>,
}

struct GraphSpans {
    whole: Span,
    arguments: usize,
    /// Kept once asked for, since reading one argument means reading the whole function.
    argument_attributes: OnceCell<Vec<Vec<Attribute>>>,
    nodes: Vec<Span>,
}

impl ParsedGraphDef {
    pub fn new(graph: &GraphDef, file: GraphDefFile, facts: Vec<Attribute>, weights: WeightPresence) -> Self {
        let spans = |whole, arguments, nodes: &[NodeDef]| GraphSpans {
            whole,
            arguments,
            argument_attributes: OnceCell::new(),
            nodes: nodes.iter().map(|n| n.span).collect(),
        };
        let functions = graph.functions.iter().map(|f| spans(f.span, f.argument_count(), &f.nodes));
        let graphs = [spans(Span::default(), 0, &graph.nodes)].into_iter().chain(functions).collect();
        let placeholders = graph.nodes.iter().zip(0..).filter(|(node, _)| node.op.starts_with("Placeholder"));
        Self {
            file,
            graphs,
            placeholders: placeholders.map(|(_, id)| NodeId(id)).collect(),
            facts,
            weights,
            debug_info: graph.debug_info,
        }
    }

    fn arguments<'a>(&'a self, text: &'a str, graph: GraphId) -> Vec<NodeDef<'a>> {
        let spans = &self.graphs[graph.index()];
        let mut nodes =
            decode::function(&mut *self.file.input(text).reader_of(spans.whole, SCHEMA.message("FunctionDef")), 0)
                .nodes;
        nodes.truncate(spans.arguments);
        nodes
    }

    fn reader<'a>(&'a self, text: &'a str, NodeRef { graph, node }: NodeRef) -> Box<dyn MessageReader<'a> + 'a> {
        self.file.input(text).reader_of(self.graphs[graph.index()].nodes[node.index()], SCHEMA.message("NodeDef"))
    }

    fn def<'a>(&'a self, text: &'a str, at: NodeRef) -> NodeDef<'a> {
        if at.node.index() < self.graphs[at.graph.index()].arguments {
            return self.arguments(text, at.graph).into_iter().nth(at.node.index()).unwrap_or_default();
        }
        let mut def = decode::NodeReader::default().read(&mut *self.reader(text, at), 0);
        if self.file.form.envelope == Envelope::Tfjs {
            decode::forget_weight(&mut def);
        }
        def
    }
}

impl ParsedFile for ParsedGraphDef {
    fn format(&self) -> Format {
        Format { weights: self.weights, ..self.file.format() }
    }

    fn attributes(&self, text: &str, at: NodeRef) -> Vec<Attribute> {
        let spans = &self.graphs[at.graph.index()];
        if at.node.index() >= spans.arguments {
            return describe::attributes(&self.def(text, at));
        }
        let described = || self.arguments(text, at.graph).iter().map(describe::attributes).collect();
        spans.argument_attributes.get_or_init(described).get(at.node.index()).cloned().unwrap_or_default()
    }

    fn may_have_attribute(&self, at: NodeRef, definition: &str, name: &str) -> bool {
        !self.file.has_text() || at.node.index() < self.graphs[at.graph.index()].arguments || definition.contains(name)
    }

    fn contraction(&self, text: &str, node: Typed) -> Option<Contraction> {
        let is_candidate = node.model[node.at.graph][node.at.node].kind == OpKind::Contraction;
        is_candidate.then(|| cost::contraction(&self.def(text, node.at), node))?
    }

    fn explain(&self, text: &str, node: Typed) -> Vec<Explanation> {
        cost::pool(&self.def(text, node.at), node).into_iter().collect()
    }

    fn storage(&self, text: &str, node: Typed) -> Storage {
        match node.op() {
            "VarHandleOp" | "Variable" | "VariableV2" => {
                Storage::Variable(cost::variable_bytes(&self.def(text, node.at)))
            }
            "Identity" | "IdentityN" | "StopGradient" | "Reshape" | "Squeeze" | "ExpandDims" | "EnsureShape"
            | "Enter" | "Exit" | "Switch" | "Merge" | "NextIteration" | "Assign" | "ReadVariableOp" => {
                Storage::Borrowed
            }
            _ if node.model.node(node.at).kind == OpKind::Constant => Storage::Literal,
            _ => Storage::Outputs,
        }
    }

    fn collective(&self, text: &str, node: NodeRef) -> Option<Collective> {
        const STARTS: [&str; 7] = [
            "CollectiveReduce",
            "CollectiveGather",
            "CollectiveAllToAll",
            "CollectivePermute",
            "NcclAllReduce",
            "CrossReplicaSum",
            "AllToAll",
        ];
        let op = self.def(text, node).op;
        STARTS.iter().any(|start| op.starts_with(start)).then(|| Collective { result: None, groups: Vec::new() })
    }

    fn is_opaque(&self, _text: &str, node: Typed) -> bool {
        node.op() == "XlaCallModule"
            || node.op().contains("PyFunc")
            || ops::find(node.op(), true).is_none() && node.op() != "_Arg"
    }

    fn compared_attributes(
        &self,
        text: &str,
        graph: GraphId,
        nodes: &[NodeId],
        visit: &mut dyn FnMut(NodeId, ComparedAttribute),
    ) {
        let arguments = LazyCell::new(|| self.arguments(text, graph));
        for &node in nodes {
            let (at, mut visit) = (NodeRef { graph, node }, |found: ComparedAttribute| visit(node, found));
            if node.index() >= self.graphs[graph.index()].arguments {
                let contents =
                    LazyCell::new(|| compared::packed_contents(&mut *self.reader(text, at), &self.file.weights));
                compared::compared_attributes(&self.def(text, at), &|| *contents, &mut visit);
            } else if let Some(argument) = arguments.get(node.index()) {
                visit(ComparedAttribute { name: "position", digest: node.0.into(), value: &|| node.0.to_string() });
                compared::compared_attributes(argument, &|| 0, &mut visit);
            }
        }
    }

    fn declares_types(&self) -> bool {
        false
    }

    fn origins(&self, text: &str, model: &Model) -> Origins {
        let reader =
            self.debug_info.map(|span| self.file.input(text).reader_of(span, SCHEMA.message("GraphDebugInfo")));
        reader.map(|mut reader| origin::origins(&mut *reader, model)).unwrap_or_default()
    }

    fn origins_in(&self, debug_info: &[u8], model: &Model) -> Option<Origins> {
        Some(origin::origins(&mut BinaryReader::new(debug_info, SCHEMA.message("GraphDebugInfo")), model))
    }

    fn facts(&self, _text: &str) -> Vec<Attribute> {
        self.facts.clone()
    }

    fn lighten(&self, text: &str) -> Vec<TextEdit> {
        lightening_edits(text, self.file.form)
    }

    fn rewriter<'a>(&'a self, text: &'a str, model: &'a Model) -> Option<Box<dyn Rewriter + 'a>> {
        Some(Box::new(GraphDefRewriter::new(text, self.file.form, model)))
    }

    fn accepts_shape_override(&self, node: NodeRef) -> bool {
        node.graph == GraphId::MAIN && self.placeholders.binary_search(&node.node).is_ok()
    }

    fn differentiator<'a>(&'a self, text: &'a str, model: &'a Model) -> Option<Box<dyn Differentiator + 'a>> {
        Some(Box::new(GraphDefDifferentiator { text, form: self.file.form, model }))
    }

    fn save(&self, text: &str) -> Result<Vec<u8>, String> {
        self.file.save(text)
    }

    fn save_losses(&self, text: &str) -> Vec<String> {
        self.file.save_losses(text)
    }

    fn export(&self, text: &str, extension: &str) -> Result<Vec<u8>, String> {
        self.file.export(text, extension)
    }

    fn export_losses(&self, text: &str, extension: &str) -> Vec<String> {
        self.file.export_losses(text, extension)
    }
}
