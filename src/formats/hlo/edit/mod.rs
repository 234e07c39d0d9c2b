//! Turns changes to the graph into edits of HLO text.

mod demands;
mod extract;
mod statements;

pub use statements::offer_sort;

use super::lexer::is_word_byte;
use super::syntax::{Computation, HloModule, Instruction, InstructionInput};
use crate::formats::{Coupling, EditResult, Rewrite, Rewriter, UnmetDemand};
use crate::graph::{GraphId, Model, NodeId, NodeRef, Output, Typing, Use};
use crate::source::refusals::{IMPOSSIBLE_EDIT, STILL_USED};
use crate::source::{CompactSort, Diagnostic, Span, TextEdit, codes};
use statements::Statements;

const CONTROLS: &str = "control-predecessors";

pub struct HloRewriter<'a> {
    pub module: &'a HloModule,
    pub model: &'a Model,
    pub text: &'a str,
}

impl Rewriter for HloRewriter<'_> {
    fn rewrite(&self, rewrite: &Rewrite) -> EditResult {
        let statements = self.statements(rewrite.graph);
        let computation = statements.computation;
        let sources = rewrite.edges.iter().filter_map(|&(edge, source)| Some((source?.node, edge.user)));
        let awaited = rewrite.control_inputs.iter().flat_map(|(user, nodes)| nodes.iter().map(|&node| (node, *user)));
        let new_edges: Vec<(NodeId, NodeId)> = sources.chain(awaited).collect();
        let has_name = |node: &NodeId| statements.has(*node) || statements.is_named_outside(*node);
        let mut sources = new_edges.iter().map(|&(source, _)| source).filter(|node| !has_name(node));
        if let Some(node) = sources.next().or(rewrite.removed.iter().copied().find(|&node| !statements.has(node))) {
            return Err(self.written_inside(&computation.instructions[node.index()]));
        }

        let mut edits = Vec::new();
        for user in rewrite.users() {
            self.revise_inputs(computation, rewrite, user, &mut edits);
        }
        if rewrite.removed.is_empty() {
            let in_order = statements.edges().filter(|(producer, user)| producer < user);
            return Ok(statements.arrange(&statements.least_moved(in_order.chain(new_edges)), edits));
        }
        let has_root = !computation.is_bare || statements.root_marker().is_some();
        if has_root && rewrite.removed.contains(&NodeId(computation.root as u32)) {
            let replacement =
                rewrite.replacement(0).ok_or_else(|| self.still_root(&computation.instructions[computation.root]))?;
            let heir = &computation.instructions[replacement.node.index()];
            if !statements.has(replacement.node) {
                return Err(self.written_inside(heir));
            }
            edits.push(TextEdit::insert(heir.span.start, "ROOT "));
        }
        let spans: Vec<Span> = rewrite.removed.iter().map(|node| computation.instructions[node.index()].span).collect();
        edits.extend(statements.listing().remove(&spans));
        Ok(edits)
    }

    fn rename(&self, at: NodeRef, name: &str) -> EditResult {
        let (statements, instruction) = (self.statements(at.graph), self.module.instruction(at));
        if !statements.has(at.node) || instruction.name.is_empty() {
            return Err(self.written_inside(instruction));
        }
        if !name.bytes().all(is_word_byte) || !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            let error = Diagnostic::error(codes::ILLEGAL_NAME, format!("illegal instruction name: {name}"));
            return Err(error
                .hint("a name starts with a letter or `_`, and goes on with those, digits, `.` and `-`")
                .into());
        }
        let old = instruction.name.text(self.text);
        // `name#1` is a use too.
        let is_use = |input: &&InstructionInput| match input.name.text(self.text).split_once('#') {
            Some((tuple, _)) => tuple == old,
            None => input.producer == Some(at.node.0),
        };
        let uses = statements.computation.instructions.iter().flat_map(|user| &user.inputs).filter(is_use);
        let starts = uses.map(|input| input.name).chain([instruction.name]).map(|name| name.bare(self.text).start);
        Ok(starts.map(|start| TextEdit::replace(Span { start, end: start + old.len() as u32 }, name)).collect())
    }

    fn sort(&self, orders: &[(GraphId, Vec<NodeId>)]) -> Vec<TextEdit> {
        // A computation that is written inline comes just before its caller, and must move along with it.
        let mut orders: Vec<_> = orders.iter().collect();
        orders.compact_sort_by_key(|(id, _)| self.module.position_of(*id));
        let mut edits: Vec<TextEdit> = Vec::new();
        for (id, order) in orders {
            let statements = self.statements(*id);
            let inner = edits.split_off(edits.partition_point(|edit| edit.span.start < statements.extent().start));
            edits.extend(statements.arrange(order, inner));
        }
        edits
    }

    fn extract(&self, graph: GraphId, _: &Typing, kept: &[bool]) -> String {
        extract::extract(self, graph, kept)
    }

    /// An asynchronous pair stays together, and an entry computation takes no token.
    fn coupling(&self, graph: GraphId, Use { user, input }: Use) -> Coupling {
        let computation = &self.module.computations[self.module.position_of(graph)];
        let user = &computation.instructions[user.index()];
        let Some(producer) = computation.producer(&user.inputs[input as usize]) else { return Coupling::Loose };
        let is_paired = ["-done", "-update"].iter().any(|ending| user.op_span.text(self.text).ends_with(ending));
        if producer.is_outside && !producer.name.is_empty() {
            Coupling::Loose
        } else if is_paired || user.span.contains(producer.span) {
            Coupling::Mutual
        } else if producer.name.text(self.text).contains('#')
            || producer.shape.as_ref().is_some_and(|shape| shape.has_token() || shape.has_buffer())
        {
            Coupling::UserNeedsProducer
        } else {
            Coupling::Loose
        }
    }

    fn unmet_demand(&self, graph: GraphId, _: &Typing, edge: Use, source: Output) -> Option<UnmetDemand> {
        let [user, source] = [edge.user, source.node].map(|node| self.module.instruction(NodeRef { graph, node }));
        demands::unmet(self.module, user, edge.input as usize, source.shape.as_ref()?)
    }

    fn demands_order(&self) -> bool {
        true
    }
}

impl<'a> HloRewriter<'a> {
    fn statements(&self, graph: GraphId) -> Statements<'a> {
        Statements::new(&self.module.computations[self.module.position_of(graph)], self.text)
    }

    fn revise_inputs(&self, computation: &Computation, rewrite: &Rewrite, user: NodeId, edits: &mut Vec<TextEdit>) {
        let instruction = &computation.instructions[user.index()];
        let name = |node: NodeId| computation.instructions[node.index()].name.0.text(self.text);
        let (mut controls, mut are_controls_changed) = (Vec::new(), !rewrite.control_inputs_of(user).is_empty());
        for (input, position) in instruction.inputs.iter().zip(0..) {
            match (rewrite.change_to(Use { user, input: position }), input.is_control) {
                (None, false) | (Some(None), false) => {}
                (Some(Some(Output { node, .. })), false) => {
                    edits.push(self.operand(computation, input, &computation.instructions[node.index()]));
                }
                (None, true) => controls.push(input.name.0.text(self.text)),
                (Some(source), true) => {
                    controls.extend(source.map(|source| name(source.node)));
                    are_controls_changed = true;
                }
            }
        }
        if are_controls_changed {
            controls.extend(rewrite.control_inputs_of(user).iter().map(|&node| name(node)));
            edits.push(set_controls(instruction, &controls));
        }
    }

    /// In the long form, an operand repeats the shape of its producer.
    fn operand(&self, computation: &Computation, input: &InstructionInput, source: &Instruction) -> TextEdit {
        let nested = computation.producer(input).filter(|producer| producer.name.is_empty());
        let (span, name) = (nested.map_or(input.name.0, |nested| nested.span), source.name.0.text(self.text));
        match &input.annotation {
            Some(annotation) => {
                TextEdit::replace(annotation.span.to(span), format!("{} {name}", self.shape_of(source)))
            }
            None => TextEdit::replace(span, name),
        }
    }

    /// As it is written, with its layout, or else as it was inferred.
    fn shape_of(&self, instruction: &Instruction) -> String {
        match instruction.shape_span.text(self.text) {
            "" => instruction.shape.as_ref().map(|shape| shape.spelt(usize::MAX)).unwrap_or_default(),
            written => written.into(),
        }
    }

    fn written_inside(&self, instruction: &Instruction) -> Box<Diagnostic> {
        let place = if instruction.is_outside { "defined outside this text" } else { "written inside another" };
        let error = Diagnostic::error(IMPOSSIBLE_EDIT, format!("this instruction is {place}"));
        error.primary(instruction.span, "").hint("give it a line and a name of its own first").into()
    }

    fn still_root(&self, root: &Instruction) -> Box<Diagnostic> {
        let name = root.name.text(self.text);
        let error = Diagnostic::error(STILL_USED, format!("`{name}` is the result of its computation"));
        error.primary(root.name.0, "").hint("bypass it, or first move `ROOT` to another instruction").node(name).into()
    }
}

fn set_controls(instruction: &Instruction, names: &[&str]) -> TextEdit {
    let attribute = if names.is_empty() { String::new() } else { format!(", {CONTROLS}={{{}}}", names.join(", ")) };
    match instruction.attributes.get(CONTROLS) {
        Some(old) => TextEdit::replace(Span { start: old.comma, ..old.span }, attribute),
        None => TextEdit::insert(instruction.span.end, attribute),
    }
}
