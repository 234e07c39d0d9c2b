//! Moves the instructions of one computation.

use crate::formats::hlo::codes::USE_BEFORE_DEFINITION;
use crate::formats::hlo::syntax::{Computation, HloModule};
use crate::formats::xla::order::least_moved;
use crate::graph::NodeId;
use crate::source::{Comments, CompactSort, Diagnostic, Fix, Listing, Span, TextEdit};

/// Each copy of a fix may hold all of its computation. Copies are made up to this many bytes.
const FIX_BUDGET: usize = 1_000_000;

/// The instructions that stand on their own, and not in another's operand list.
pub struct Statements<'a> {
    pub computation: &'a Computation,
    text: &'a str,
    /// In source order.
    spans: Vec<Span>,
    /// For each instruction, the statement that it is part of.
    holders: Vec<usize>,
}

/// Gives each use before a definition the fix that sorts its computation.
pub fn offer_sort(module: &HloModule, text: &str, diagnostics: &mut [Diagnostic]) {
    let mut early: Vec<_> = diagnostics.iter_mut().filter(|error| error.code == USE_BEFORE_DEFINITION).collect();
    early.compact_sort_by_key(|error| error.span());
    for computation in module.computations.iter().filter(|computation| !computation.is_damaged) {
        let Some(last) = computation.instructions.last() else { continue };
        let up_to = |end: u32| early.partition_point(|error| error.labels[0].span.start < end);
        let inside = up_to(computation.instructions[0].span.start)..up_to(last.span.end);
        if inside.is_empty() {
            continue;
        }
        let statements = Statements::new(computation, text);
        let edits = statements.arrange(&statements.least_moved(statements.edges()), Vec::new());
        let is_of_instruction = |error: &&mut &mut Diagnostic| statements.extent().contains(error.labels[1].span);
        let copies = FIX_BUDGET.div_ceil(statements.extent().range().len());
        for error in early[inside].iter_mut().filter(is_of_instruction).take(copies).filter(|_| !edits.is_empty()) {
            error.fix = Some(Fix { title: "Sort the computation".into(), edits: edits.clone() });
        }
    }
}

impl<'a> Statements<'a> {
    pub fn new(computation: &'a Computation, text: &'a str) -> Self {
        let (mut spans, mut from_end): (Vec<Span>, Vec<usize>) = Default::default();
        for instruction in computation.instructions.iter().rev() {
            if spans.last().is_none_or(|holder| !holder.contains(instruction.span)) {
                spans.push(instruction.span);
            }
            from_end.push(spans.len());
        }
        let holders = from_end.iter().rev().map(|count| spans.len() - count).collect();
        spans.reverse();
        Self { computation, text, spans, holders }
    }

    pub fn has(&self, node: NodeId) -> bool {
        self.holders.get(node.index() + 1) != Some(&self.holders[node.index()])
    }

    /// Whether the node stands for a name that an excerpt uses and does not define.
    pub fn is_named_outside(&self, node: NodeId) -> bool {
        let instruction = &self.computation.instructions[node.index()];
        instruction.is_outside && !instruction.name.is_empty()
    }

    pub fn extent(&self) -> Span {
        self.spans.iter().copied().reduce(Span::to).unwrap_or_default()
    }

    pub fn listing(&self) -> Listing<'a> {
        Listing { text: self.text, comments: Comments::Slashes }
    }

    /// The `ROOT` at the start of the root, with the space after it.
    pub fn root_marker(&self) -> Option<Span> {
        let root = self.computation.root()?;
        let is_marked = root.span.text(self.text).starts_with("ROOT") && root.name.0.start > root.span.start;
        is_marked.then_some(Span { start: root.span.start, end: root.name.0.start })
    }

    /// Writes the statements in this order, with the `inner` edits made. The root stays the root.
    pub fn arrange(&self, order: &[NodeId], mut inner: Vec<TextEdit>) -> Vec<TextEdit> {
        let order: Vec<usize> = order.iter().filter(|&&node| self.has(node)).map(|n| self.holders[n.index()]).collect();
        if let Some(root) =
            self.computation.root().filter(|_| self.root_marker().is_none() && !self.computation.is_bare)
            && order.last() != Some(&self.holders[self.computation.root])
        {
            inner.push(TextEdit::insert(root.span.start, "ROOT "));
        }
        self.listing().permute(&self.spans, &order, inner)
    }

    /// Each producer with its user.
    pub fn edges(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.computation.instructions.iter().zip(0..).flat_map(|(instruction, user)| {
            instruction.inputs.iter().filter_map(move |input| Some((NodeId(input.producer?), NodeId(user))))
        })
    }

    /// The source order, except that the user of each edge waits for its producer. A cycle moves nothing.
    pub fn least_moved(&self, edges: impl Iterator<Item = (NodeId, NodeId)>) -> Vec<NodeId> {
        least_moved(self.computation.instructions.len(), edges)
    }
}
