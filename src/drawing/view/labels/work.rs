//! Names for what has none of its own, from the work in it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{MAX_NAME_LENGTH, tail};
use crate::graph::{Forwarding, GraphId, Loop, NodeRef, OpKind, Origins, ValueFlow, jax, short_op};
use crate::source::CompactSort;
use crate::source::wording::grouped;

const MAX_OPS_NAMED: usize = 3;
/// How many nodes are looked at for one name.
const MAX_NODES: usize = 512;
const MAX_STACKS: usize = 96;
const MAX_FRAMES: usize = 200;

/// `dot + add + tanh`: the heaviest ops, in the order in which they run. Moving data counts only if nothing else is done.
pub fn of_fusion(flow: ValueFlow, graph: GraphId) -> Option<String> {
    let model = flow.model();
    let nodes = model[graph].ids().rev().take(MAX_NODES).rev().map(|node| NodeRef { graph, node });
    let is_index = |at: NodeRef| {
        model.is_scalar(at) && model[graph].results.iter().any(|&node| !model.is_scalar(NodeRef { graph, node }))
    };
    let mut ops: Vec<_> =
        nodes.filter(|&at| !is_index(at)).map(|at| flow.principal(at)).filter(|node| node.own_weight() > 0).collect();
    if ops.iter().any(|node| node.kind != OpKind::Movement) {
        ops.retain(|node| node.kind != OpKind::Movement);
    }
    let mut distinct = Vec::new();
    for (position, node) in ops.into_iter().enumerate() {
        if distinct.iter().all(|&(_, _, op)| op != node.op) {
            distinct.push((Reverse(node.own_weight()), position, node.op));
        }
    }
    let is_cut = distinct.len() > MAX_OPS_NAMED;
    // Of ops that weigh the same, the last say most about the result.
    distinct.compact_sort_by_key(|&(weight, position, _)| (weight, Reverse(position)));
    distinct.truncate(MAX_OPS_NAMED);
    distinct.compact_sort_by_key(|&(_, position, _)| position);
    let names =
        distinct.iter().map(|&(.., op)| tail(&model.names[op], MAX_NAME_LENGTH)).chain(is_cut.then_some("…".into()));
    Some(names.collect::<Vec<_>>().join(" + ")).filter(|title| !title.is_empty())
}

/// The ops that weigh most in all.
pub fn of_stretch(flow: ValueFlow, nodes: impl Iterator<Item = NodeRef>) -> String {
    let mut totals: FxHashMap<_, (u64, usize)> = FxHashMap::default();
    for at in nodes {
        let (weight, count) = totals.entry(flow.principal(at).op).or_default();
        (*weight, *count) = (weight.saturating_add(flow.weight(at)), *count + 1);
    }
    let mut ops: Vec<_> =
        totals.into_iter().map(|(op, total)| (Reverse(total), short_op(&flow.model().names[op]))).collect();
    ops.compact_sort();
    let listed: Vec<_> = ops.iter().take(2).map(|(_, op)| tail(op, MAX_NAME_LENGTH)).collect();
    listed.join(", ") + if ops.len() > 2 { ", …" } else { "" }
}

/// The scope, inside the loop's own, that most of a body's work lies in. That of an inner loop would be read
/// with the wrong count, so a loop around another goes by its own scope.
pub fn of_body<'a>(flow: ValueFlow<'a>, at: NodeRef, known: &Loop) -> Option<&'a str> {
    let model = flow.model();
    let scope = &model.names[model.node(at).scope];
    let outer: Vec<&str> = jax::own_parts(scope).collect();
    let own_name = scope.split('/').filter(|part| !jax::is_jitted(part)).flat_map(jax::own_parts).next_back();
    let (mut pending, mut looked_at) = (vec![model[at.graph].calls(at.node)[known.body.call].callee], 0);
    let (mut weights, mut total) = (FxHashMap::<&str, u64>::default(), 0);
    while let Some(graph) = pending.pop() {
        for node in model[graph].ids().take(8 * MAX_NODES - looked_at) {
            let (own, weight) = (&model[graph][node], flow.weight(NodeRef { graph, node }));
            let mut parts = jax::own_parts(&model.names[own.scope]).skip_while(|part| outer.contains(part));
            looked_at += 1;
            if own.forwarding == Some(Forwarding::Call) && weight > flow.graph_weight(graph) / 2 {
                pending.extend(model[graph].calls(node).iter().map(|call| call.callee));
            } else if flow.principal(NodeRef { graph, node }).kind != OpKind::Movement {
                total += u64::from(weight as u32);
                let part = if own.forwarding == Some(Forwarding::Loop) { own_name } else { parts.next() };
                part.into_iter().for_each(|part| *weights.entry(part).or_default() += u64::from(weight as u32));
            }
        }
    }
    weights.into_iter().find(|&(_, weight)| 3 * weight > 2 * total).map(|(part, _)| part)
}

pub fn trips(known: &Loop) -> String {
    known.trips.map_or("?".into(), grouped)
}

/// The Python functions that `percent` of the nodes were made in, the outermost first.
pub fn python_functions(origins: &Origins, nodes: impl ExactSizeIterator<Item = NodeRef>, percent: usize) -> Vec<&str> {
    let stride = nodes.len().div_ceil(MAX_STACKS).max(1);
    let stack = |at| Vec::from_iter(origins.stack(at).take(MAX_FRAMES).map(|frame| frame.function.as_str()));
    let mut stacks: Vec<Vec<&str>> = nodes.step_by(stride).map(stack).filter(|stack| !stack.is_empty()).collect();
    let (total, mut shared) = (stacks.len(), Vec::new());
    loop {
        let tally = crate::analysis::query::tally(&mut stacks.iter().filter_map(|stack| stack.last().copied()));
        let Some(&(function, _)) = tally.first().filter(|(_, count)| 100 * count >= percent * total) else {
            return shared;
        };
        stacks.retain_mut(|stack| stack.pop() == Some(function));
        shared.push(function);
    }
}

/// `scale_by_adam.update_fn`, of `scale_by_adam.<locals>.update_fn`.
pub fn python_name(function: &str) -> String {
    function.split('.').filter(|part| !part.starts_with('<') && *part != "__call__").collect::<Vec<_>>().join(".")
}

/// `dense`, of XLA's `dense.12` and of TensorFlow's `__inference_dense_1204`.
pub fn function_name(name: &str) -> &str {
    match name.strip_prefix("__inference_").and_then(|rest| rest.rsplit_once('_')) {
        Some((function, _)) => function,
        None => jax::without_serial(name),
    }
}
