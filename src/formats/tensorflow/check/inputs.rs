//! Finds the tensor that each input names.
//!
//! The main graph says `node` or `node:1`. A function says `argument`, `node:output:1`, or `node:output` for all the
//! tensors of a list. Both say `^node` for a control input.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Checker;
use super::signature::output_tensors;
use crate::formats::tensorflow::def::SpannedStr;
use crate::graph::{Input, InputKind, NodeId, Producer};
use crate::source::wording::{clipped, counted};
use crate::source::{Diagnostic, Span, codes};

/// A node whose outputs cannot be counted gets up to this many, as its users ask for them.
const MAX_ASSUMED_OUTPUTS: u32 = 4096;

/// The inputs of all the nodes of a graph.
pub struct GraphInputs {
    all: Vec<Input>,
    nodes: Vec<NodeInputs>,
}

struct NodeInputs {
    rows: Range<usize>,
    is_counted: bool,
}

/// One or more outputs of a node.
pub struct OutputRange {
    pub node: NodeId,
    pub ports: Range<u32>,
    /// It names a list whose length we do not know.
    pub is_uncounted: bool,
}

/// Why an input's name resolves to no tensor.
pub enum LookupError<'a> {
    /// No node has this part of the name.
    NoNode(&'a str),
    /// The node is there, but not the output. The port is the one that it would have had.
    NoOutput(NodeId, u32, Box<Diagnostic>),
}

impl GraphInputs {
    pub fn of(&self, node: NodeId) -> &[Input] {
        &self.all[self.nodes[node.index()].rows.clone()]
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    /// Whether we know how many tensors the node is given.
    pub fn is_counted(&self, node: NodeId) -> bool {
        self.nodes[node.index()].is_counted
    }
}

impl<'a> Checker<'a, '_> {
    pub fn resolve_inputs(&mut self) -> GraphInputs {
        let all = Vec::with_capacity(self.nodes.iter().map(|node| node.def.inputs.len()).sum());
        let mut inputs = GraphInputs { all, nodes: Vec::with_capacity(self.nodes.len()) };
        let mut missing = FxHashMap::default();
        for user in self.ids() {
            let (start, mut is_counted) = (inputs.all.len(), true);
            for name in &self.nodes[user.index()].def.inputs {
                is_counted &= self.resolve_input(user, name, &mut inputs.all, &mut missing);
            }
            self.check_controls_come_last(user, &inputs.all[start..]);
            self.mark_loop_edges(user, &mut inputs.all[start..]);
            inputs.nodes.push(NodeInputs { rows: start..inputs.all.len(), is_counted });
        }
        inputs
    }

    /// Adds an input for each tensor that `name` stands for, and says whether their number is certain.
    #[inline(never)]
    fn resolve_input(
        &mut self,
        user: NodeId,
        name: &'a SpannedStr,
        inputs: &mut Vec<Input>,
        missing: &mut FxHashMap<&'a str, usize>,
    ) -> bool {
        let (kind, found) = match name.strip_prefix('^') {
            Some(bare) => (InputKind::Control, self.find_control(bare, user)),
            None => (InputKind::Data, self.find_tensor(name, user)),
        };
        let input = |producer, port| Input { producer, port, kind, span: name.span };
        match found {
            Ok(target) => {
                inputs.extend(target.ports.map(|port| input(Producer::Node(target.node), port)));
                return !target.is_uncounted;
            }
            Err(LookupError::NoOutput(node, port, error)) => {
                inputs.push(input(Producer::Node(node), port));
                self.report.fault(user, error.primary(name.span, "used here"));
            }
            Err(LookupError::NoNode(absent)) => {
                inputs.push(input(Producer::Missing(self.shared.model.names.intern(absent)), 0));
                if let Some(&position) = missing.get(absent) {
                    self.report.also(position, user, name.span, "also used here");
                } else if self.report.has_gaps {
                    self.report.faulty[user.index()] = true;
                } else {
                    let error =
                        self.undefined(format!("node does not exist: {}", clipped(absent, 200)), name, absent, user);
                    missing.extend(self.report.fault(user, error).map(|position| (absent, position)));
                }
            }
        }
        self.function.is_none() || name.matches(':').count() != 1
    }

    fn find_control(&self, name: &'a str, user: NodeId) -> Result<OutputRange, LookupError<'a>> {
        let name = if self.function.is_some() { name.split(':').next().unwrap_or(name) } else { name };
        let node = self.index.find(name, user).ok_or(LookupError::NoNode(name))?;
        Ok(OutputRange { node, ports: 0..1, is_uncounted: false })
    }

    pub fn find_tensor(&mut self, name: &'a str, user: NodeId) -> Result<OutputRange, LookupError<'a>> {
        let (stem, port) = split_port(name).filter(|(stem, _)| !stem.is_empty()).unzip();
        let (stem, output) = match stem.unwrap_or(name) {
            stem if self.function.is_some()
                && let Some((node, output)) = stem.split_once(':') =>
            {
                (node, Some(output))
            }
            stem => (stem, None),
        };
        let Some(node) = self.index.find(stem, user) else {
            // A node whose name has a colon is reported once, and not again at each of its users.
            let whole = self.index.find(name, user).ok_or(LookupError::NoNode(stem))?;
            return self.pick(whole, 0..1, Some(0));
        };
        let (all, is_open) = (0..self.outputs[node.index()].count as u32, self.outputs[node.index()].is_open);
        match output {
            _ if self.function.is_none() => self.pick(node, all, port.or(Some(0))),
            None if self.is_argument(node) => self.pick(node, all, port),
            _ if is_open => self.pick(node, all, port),
            _ => self.pick(node, self.ports_of(node, output)?, port),
        }
    }

    /// The tensor at `index` among `ports`, or all of them.
    fn pick(&mut self, node: NodeId, ports: Range<u32>, index: Option<u32>) -> Result<OutputRange, LookupError<'a>> {
        let outputs = self.outputs[node.index()];
        let port = ports.start.saturating_add(index.unwrap_or(0));
        let one = OutputRange { node, ports: port..port.saturating_add(1), is_uncounted: index.is_none() };
        if outputs.is_open {
            let wanted = port.min(MAX_ASSUMED_OUTPUTS) as usize + 1;
            if self.affords(wanted.saturating_sub(outputs.count)) {
                self.outputs[node.index()].count = outputs.count.max(wanted);
            }
            return Ok(one);
        }
        let name = &self.nodes[node.index()].def.name;
        match index {
            None if self.affords(ports.len().saturating_sub(1)) => Ok(OutputRange { node, ports, is_uncounted: false }),
            Some(index) if index as usize >= ports.len() && !self.index.is_ambiguous(name) => {
                let error = Diagnostic::error(codes::OUTPUT_OUT_OF_RANGE, format!("`{name}` has no output {index}"))
                    .secondary(name.span, format!("has {}", counted(ports.len(), "output")));
                let error =
                    if outputs.count == 0 { error.hint(format!("to wait for it, write `^{name}`")) } else { error };
                Err(LookupError::NoOutput(node, port.max(outputs.count as u32), error.into()))
            }
            _ => Ok(one),
        }
    }

    /// The ports of the output that a function calls by this name.
    fn ports_of(&self, node: NodeId, output: Option<&str>) -> Result<Range<u32>, LookupError<'a>> {
        let outputs = || output_tensors(&self.nodes[node.index()], self.argument(node)).into_iter().flatten();
        let mut end = 0;
        for (argument, tensors) in outputs().filter(|_| !self.is_argument(node)) {
            let start = end;
            end += tensors.count().unwrap_or(0) as u32;
            if output == Some(&argument.name) {
                return Ok(start..end);
            }
        }
        let name = &self.nodes[node.index()].def.name;
        if self.index.is_ambiguous(name) {
            return Ok(0..1);
        }
        let message = match output {
            Some(output) => format!("`{name}` has no output named `{}`", clipped(output, 60)),
            None => format!("in a function, an input must say which output of `{name}` it takes"),
        };
        let forms: Vec<_> = outputs().take(4).map(|(output, _)| format!("`{name}:{}:0`", output.name)).collect();
        let hint = match forms.as_slice() {
            _ if self.is_argument(node) => format!("write `{name}`"),
            [] => format!("to wait for it, write `^{name}`"),
            forms => format!("write {}", forms.join(" or ")),
        };
        let error = Diagnostic::error(codes::UNDEFINED_NAME, message).secondary(name.span, "defined here").hint(hint);
        Err(LookupError::NoOutput(node, end, error.into()))
    }

    /// The error for `absent`, which is part of `name`.
    pub fn undefined(&self, message: String, name: &SpannedStr, absent: &str, user: NodeId) -> Diagnostic {
        let others = self.ids().filter(|&node| node != user).map(|node| &*self.nodes[node.index()].def.name);
        let error = Diagnostic::error(codes::UNDEFINED_NAME, message).primary(name.span, "no node has this name");
        if let Some((stem, _)) = absent.split_once(':').filter(|(stem, _)| self.index.first(stem).is_some()) {
            let right = if name.starts_with('^') { format!("^{stem}") } else { format!("{stem}:0") };
            return error.hint(format!("here an input is written like `{right}`"));
        }
        let nearest = self.shared.suggester.nearest(absent, others).filter(|name| !name.contains(['"', '\\', '\'']));
        let (within, is_verbatim) = (Span::of_slice(absent, name), name.span.range().len() == name.len());
        let span = Span { start: name.span.start + within.start, end: name.span.start + within.end };
        error.did_you_mean(span, nearest.filter(|_| is_verbatim))
    }

    fn check_controls_come_last(&mut self, user: NodeId, inputs: &[Input]) {
        let is_swapped = |pair: &&[Input; 2]| pair[0].kind == InputKind::Control && pair[1].kind == InputKind::Data;
        if let Some([control, data]) = inputs.array_windows().find(is_swapped) {
            let error = Diagnostic::error(codes::CONTROL_BEFORE_DATA, "a control input comes before a data input")
                .primary(control.span, "this control input")
                .secondary(data.span, "comes before this data input")
                .hint("move control inputs to the end");
            self.report.fault(user, error);
        }
    }

    /// A `Merge` runs when any one input has come, so it need not wait for `NextIteration` if it has another.
    fn mark_loop_edges(&self, user: NodeId, inputs: &mut [Input]) {
        if !matches!(&*self.nodes[user.index()].def.op, "Merge" | "RefMerge" | "_XlaMerge") {
            return;
        }
        let loops_back = |input: &Input| {
            input
                .node()
                .is_some_and(|node| matches!(&*self.nodes[node.index()].def.op, "NextIteration" | "RefNextIteration"))
        };
        if inputs.iter().any(|input| input.kind == InputKind::Data && !loops_back(input)) {
            let data = inputs.iter_mut().filter(|input| input.kind == InputKind::Data && loops_back(input));
            data.for_each(|input| input.kind = InputKind::LoopBack);
        }
    }
}

fn split_port(name: &str) -> Option<(&str, u32)> {
    let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count();
    let (stem, port) = name.split_at(name.len() - digits);
    Some((stem.strip_suffix(':')?, port.parse().ok()?))
}
