//! Follows an input back to the boxes that it comes from: through folded nodes, and into and out of open calls.

use super::ItemId;
use super::drawn_graph::DrawnGraph;
use super::plumbing::Presence;
use crate::graph::{Forwarding, InputKind, NodeId, Output, TypeId};
use crate::source::Severity;

/// How many steps one input may take beyond one for each element of the tuples on its way.
const MAX_STEPS: usize = 256;

/// A value on its way back.
#[derive(Clone)]
pub struct Strand {
    /// A position among the drawn graphs.
    pub graph: usize,
    pub output: Output,
    /// Which part of a tuple it is. The index into the outermost tuple comes last.
    pub elements: Vec<u32>,
    pub ty: TypeId,
    /// The worst fault in the edges that it has passed.
    pub fault: Option<Severity>,
}

/// The strands that `start` ends in, each with its box. A folded tuple gives one for each element.
pub fn sources(drawn: &[DrawnGraph], start: Strand) -> Vec<(ItemId, Strand)> {
    let (mut found, mut pending, mut steps_left) = (Vec::new(), vec![start], MAX_STEPS);
    while let Some(mut strand) = pending.pop().filter(|_| steps_left > 0) {
        steps_left -= 1;
        let (DrawnGraph { open, boxes, callees, outer }, Output { node, port }) = (&drawn[strand.graph], strand.output);
        if let Some(item) = boxes[node.index()] {
            let returned = |&callee: &usize| Some((callee, (*drawn[callee].open.graph.returns.get(port as usize)?)?));
            match callees.get(&node).and_then(returned).filter(|&(callee, it)| drawn[callee].open.is_shown(it.node)) {
                Some((graph, output)) => pending.push(Strand { graph, output, ..strand }),
                None => found.push((item, strand)),
            }
            continue;
        }
        let here = strand.graph;
        match open.graph[node].forwarding.filter(|_| open.plumbing.presence(node) == Presence::Folded) {
            Some(Forwarding::Identity) => pending.extend(strand.along(drawn, here, node, port)),
            Some(Forwarding::Element(index)) => {
                strand.elements.push(index);
                pending.extend(strand.along(drawn, here, node, 0));
            }
            Some(Forwarding::Tuple) if let Some(index) = strand.elements.pop() => {
                pending.extend(strand.along(drawn, here, node, index));
            }
            Some(Forwarding::Tuple) => {
                let inputs = open.graph.inputs(node);
                steps_left += if found.is_empty() && pending.is_empty() { inputs.len() * MAX_STEPS } else { 0 };
                for (position, input) in inputs.iter().enumerate().rev() {
                    let part = Strand { ty: open.graph.type_of(input, open.typing), ..strand.clone() };
                    pending.extend(part.along(drawn, here, node, position as u32));
                }
            }
            Some(Forwarding::Parameter(position)) => {
                let caller = outer.zip(open.callers.last());
                pending.extend(caller.and_then(|(outer, it)| strand.along(drawn, outer, it.site.node, position)));
            }
            _ => {}
        }
    }
    found
}

impl Strand {
    /// Goes on by one input of a node.
    fn along(self, drawn: &[DrawnGraph], graph: usize, node: NodeId, position: u32) -> Option<Self> {
        let open = &drawn[graph].open;
        let input = open.graph.inputs(node).get(position as usize).filter(|input| input.kind != InputKind::Control)?;
        let fault = self.fault.max(open.faults.of_edge(open.graph.input_rows(node).start + position as usize));
        Some(Self { graph, output: input.output()?, fault, ..self })
    }
}
