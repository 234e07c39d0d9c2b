//! What a graph and its callees are made of.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::costs::{Costs, Measure};
use crate::formats::{Document, Storage};
use crate::graph::{NodeRef, Symbol, Type, TypeId};

/// Totals and rankings. Each ranking has its largest first.
#[derive(Default)]
pub struct Stats {
    /// Each node once, however often its graph is called.
    pub nodes: Vec<NodeRef>,
    pub ops: Vec<(Symbol, usize)>,
    pub inputs: Total,
    pub constants: Total,
    pub variables: Total,
    /// The ops of those variables, each once.
    pub variable_ops: Vec<Symbol>,
    /// The tensors that have memory of their own, which those inside a fusion do not.
    pub largest: Vec<(NodeRef, TypeId, u64)>,
    pub heaviest: Vec<(NodeRef, u64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub sum: u64,
    pub counted: usize,
    /// Left out of the sum, since their size is unknown or would overflow it.
    pub unknown: usize,
}

impl Stats {
    pub fn new(written: &Document, costs: &Costs) -> Self {
        let (document, tree, mut stats) = (costs.counted_in(written), &costs.tree, Self::default());
        let (model, root) = (&document.model, tree.instances[0].graph);
        let callees = model.callees(root, &Vec::from_iter(model[root].ids()));
        let graphs = [root].into_iter().chain(callees.into_iter().filter(|&graph| graph != root));
        stats.nodes = graphs.flat_map(|graph| model[graph].ids().map(move |node| NodeRef { graph, node })).collect();
        let (mut ops, mut work) = (FxHashMap::<Symbol, usize>::default(), FxHashMap::<NodeRef, u64>::default());
        stats.nodes.iter().for_each(|&at| *ops.entry(model.node(at).op).or_default() += 1);

        for (node, amounts) in tree.nodes.iter().zip(&costs.amounts).filter(|(_, amounts)| amounts[Measure::Flops] > 0)
        {
            let sum = work.entry(node.at).or_default();
            *sum = sum.saturating_add(amounts[Measure::Flops]);
        }
        let mut seen = FxHashSet::default();
        for (position, instance) in
            tree.instances.iter().enumerate().filter(|(_, instance)| seen.insert(instance.graph))
        {
            let frame = instance.frame(model);
            for (node, amounts) in frame.graph().ids().zip(&costs.amounts[tree.nodes_of(position)]) {
                let (at, outputs) = (frame.typed(node).at, frame.graph().outputs(node, frame.typing));
                let storage = document.storage(frame.typed(node));
                let is_variable =
                    matches!(storage, Storage::Variable(_)) || outputs.iter().any(|&ty| model.types.is_handle(ty));
                match tree.arguments.get(&at) {
                    Some(argument) if is_variable => {
                        stats.variables.add(argument.bytes);
                        stats
                            .variable_ops
                            .extend(Some(model.node(at).op).filter(|op| !stats.variable_ops.contains(op)));
                        stats.largest.extend(argument.bytes.map(|bytes| (at, argument.ty, bytes)));
                        continue;
                    }
                    Some(argument) => stats.inputs.add(argument.bytes),
                    None if storage == Storage::Literal => {
                        stats.constants.add(document.sizes().of_node(frame.graph(), node, frame.typing))
                    }
                    None => {}
                }
                if amounts[Measure::Bytes] > 0 {
                    stats.add_tensors(document, at, outputs);
                }
            }
        }
        stats.ops = ops.into_iter().collect();
        stats.ops.sort_unstable_by_key(|&(op, count)| (Reverse(count), &model.names[op]));
        stats.heaviest = work.into_iter().collect();
        stats.heaviest.sort_unstable_by_key(|&(at, flops)| (Reverse(flops), at.graph, at.node));
        stats.largest.sort_by_key(|&(at, _, bytes)| (Reverse(bytes), at.graph, at.node));
        stats
    }

    /// Each type once, since a tuple of tuples can have exponentially many tensors.
    fn add_tensors(&mut self, document: &Document, at: NodeRef, outputs: &[TypeId]) {
        let (mut pending, mut tuples) = (outputs.to_vec(), FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match &document.model.types[ty] {
                Type::Tuple(elements) if tuples.insert(ty) => pending.extend(elements),
                Type::Tuple(_) => {}
                Type::Tensor { .. } => self.largest.extend(document.sizes().of(ty).map(|bytes| (at, ty, bytes))),
            }
        }
    }
}

impl Total {
    /// Adds `amount`, or counts it as unknown.
    fn add(&mut self, amount: Option<u64>) {
        let sum = amount.and_then(|amount| self.sum.checked_add(amount));
        *if sum.is_some() { &mut self.counted } else { &mut self.unknown } += 1;
        self.sum = sum.unwrap_or(self.sum);
    }
}
