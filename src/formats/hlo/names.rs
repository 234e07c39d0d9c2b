//! Rules about where a name is defined: before its uses, outside any cycle, and perhaps only once in a module.

use rustc_hash::FxHashMap;

use super::codes::{RECURSION, REUSED_NAME};
use super::syntax::HloModule;
use crate::formats::redefinition;
use crate::formats::xla::order::early_uses;
use crate::graph::{Graph, Input, InputKind, Model, Node, NodeId, Producer, cycle_errors};
use crate::source::{Diagnostic, Severity};

/// XLA reads a module in one pass, so an instruction or a computation must be written before its users.
/// The pieces of an excerpt may come in any order.
pub fn order_errors(module: &HloModule, model: &Model) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (id, graph) in model.graph_ids().zip(&model.graphs) {
        let cycles = cycle_errors(graph, &model.names);
        if !module.computations[module.position_of(id)].is_bare {
            errors.extend(early_uses(graph, &model.names, "instruction", &cycles));
        }
        errors.extend(cycles);
    }
    let calls = call_graph(module, model);
    let cycles = cycle_errors(&calls, &model.names);
    if !module.is_excerpt {
        errors.extend(early_uses(&calls, &model.names, "computation", &cycles));
    }
    errors.extend(cycles.into_iter().map(as_recursion));
    errors
}

/// Older XLA refused a name that two computations both give to an instruction. Today it renames the second.
pub fn reused_names(module: &HloModule, model: &Model, text: &str, is_strict: bool) -> Vec<Diagnostic> {
    let count = module.computations.iter().map(|computation| computation.instructions.len()).sum();
    let mut definitions = FxHashMap::with_capacity_and_hasher(count, Default::default());
    let mut remarks = Vec::new();
    for (position, computation) in module.computations.iter().enumerate() {
        let nodes = computation.instructions.iter().zip(model[module.graph_id(position)].nodes());
        for (instruction, node) in nodes.filter(|(it, _)| !it.is_outside && !it.name.is_empty()) {
            let span = instruction.name.0;
            let (first, latest_home) = definitions.entry(node.name).or_insert((span, position));
            if std::mem::replace(latest_home, position) != position
                && let name = instruction.name.text(text)
                && !name.contains('#')
            {
                let error = redefinition("instruction", name, span.max(*first), span.min(*first));
                remarks.push(if is_strict {
                    error
                } else {
                    Diagnostic { severity: Severity::Note, code: REUSED_NAME, ..error }
                });
                Diagnostic::drop_excess(&mut remarks, 0);
            }
        }
    }
    remarks
}

/// A node for each computation, in source order, whose inputs are its callees.
fn call_graph(module: &HloModule, model: &Model) -> Graph {
    let mut graph = Graph::default();
    for (position, computation) in module.computations.iter().enumerate() {
        let callees = computation.instructions.iter().flat_map(|instruction| instruction.callees());
        let inputs = callees.filter_map(|(_, callee)| {
            let producer = Producer::Node(NodeId(callee.computation? as u32));
            Some(Input { producer, port: 0, kind: InputKind::Data, span: callee.name.0 })
        });
        let name = model[module.graph_id(position)].name;
        graph.push(Node { name, name_span: computation.name.0, ..Node::default() }, inputs, [], []);
    }
    graph
}

fn as_recursion(cycle: Diagnostic) -> Diagnostic {
    let mut error =
        Diagnostic { code: RECURSION, message: format!("computation calls itself: {}", cycle.nodes[0]), ..cycle };
    for label in &mut error.labels {
        label.message = label.message.replace("waits for", "calls");
    }
    error.hint("HLO has no recursion; write the repetition as a `while`")
}
