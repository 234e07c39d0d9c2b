//! Totals over a graph and all that it calls.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::formats::{Document, Storage};
use crate::graph::{CallFrame, CallSite, Caller, GraphId, NodeRef, OpKind, Symbol, TypeId};

/// Totals and rankings for a graph and its callees. Each ranking has its largest first.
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
    /// Of matrix products and convolutions, as often as they run. A loop whose trips are unknown counts once.
    pub flops: Total,
    pub heaviest: Vec<(NodeRef, u64)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub sum: u64,
    pub counted: usize,
    /// Left out of the sum, since their size is unknown or would overflow it.
    pub unknown: usize,
}

/// A graph under one typing.
struct Instance<'a> {
    frame: CallFrame<'a>,
    /// Positions among the instances, how often each call runs its callee, and whether the caller is a fusion.
    callees: Vec<(usize, u64, bool)>,
    /// How often it runs. `None` if that overflows.
    calls: Option<u64>,
    is_fused: bool,
}

impl Stats {
    pub fn new(document: &Document, open: CallFrame) -> Self {
        let sizes = document.sizes();
        let (mut stats, mut is_seen) = (Self::default(), vec![false; open.model.graphs.len()]);
        let (mut ops, mut work) = (FxHashMap::<Symbol, usize>::default(), FxHashMap::<NodeRef, u64>::default());
        for Instance { frame, calls, is_fused, .. } in instances(document, open) {
            let (graph, is_first) = (frame.graph(), !std::mem::replace(&mut is_seen[frame.id.index()], true));
            for node in graph.ids() {
                let (typed, kind) = (frame.typed(node), graph[node].kind);
                if let Some(contraction) = document.contraction(typed) {
                    let flops = contraction.flops().and_then(|flops| u64::try_from(flops).ok()?.checked_mul(calls?));
                    *work.entry(typed.at).or_default() += stats.flops.add(flops);
                }
                if !is_first {
                    continue;
                }
                stats.nodes.push(typed.at);
                *ops.entry(graph[node].op).or_default() += 1;
                let (bytes, storage) = (sizes.of_node(graph, node, frame.typing), document.storage(typed));
                if matches!(storage, Storage::Variable(_)) && !stats.variable_ops.contains(&graph[node].op) {
                    stats.variable_ops.push(graph[node].op);
                }
                match (storage, kind) {
                    (Storage::Variable(bytes), _) => stats.variables.add(bytes),
                    (_, OpKind::Input) if frame.id == open.id => stats.inputs.add(bytes),
                    (_, OpKind::Constant) => stats.constants.add(bytes),
                    _ => 0,
                };
                if !is_fused && storage != Storage::Borrowed && (kind != OpKind::Input || frame.id == open.id) {
                    let outputs = graph.outputs(node, frame.typing).iter();
                    let size = |ty| if let Storage::Variable(held) = storage { held } else { sizes.of(ty) };
                    stats.largest.extend(outputs.filter_map(|&ty| Some((typed.at, ty, size(ty)?))));
                }
            }
        }
        stats.ops = ops.into_iter().collect();
        stats.ops.sort_unstable_by_key(|&(op, count)| (Reverse(count), &open.model.names[op]));
        stats.heaviest = work.into_iter().filter(|&(_, flops)| flops > 0).collect();
        stats.heaviest.sort_unstable_by_key(|&(at, flops)| (Reverse(flops), at.graph, at.node));
        stats.largest.sort_unstable_by_key(|&(at, _, bytes)| (Reverse(bytes), at.graph, at.node));
        stats
    }
}

impl Total {
    /// Adds `amount`, or counts it as unknown. Returns what the sum grew by.
    fn add(&mut self, amount: Option<u64>) -> u64 {
        let amount = amount.filter(|&amount| self.sum.checked_add(amount).is_some());
        *if amount.is_some() { &mut self.counted } else { &mut self.unknown } += 1;
        self.sum += amount.unwrap_or(0);
        amount.unwrap_or(0)
    }
}

/// Each graph that `open` leads to, once for each typing, with callers before their callees. A recursion is left out,
/// with whatever it calls.
fn instances<'a>(document: &Document, open: CallFrame<'a>) -> Vec<Instance<'a>> {
    let new = |frame| Instance { frame, callees: Vec::new(), calls: Some(0), is_fused: false };
    let key = |frame: CallFrame| -> (GraphId, usize) { (frame.id, std::ptr::from_ref(frame.typing).addr()) };
    let (mut found, mut callers) = (vec![Instance { calls: Some(1), ..new(open) }], vec![0]);
    let (mut positions, mut done) = (FxHashMap::from_iter([(key(open), 0)]), 0);
    while let Some(frame) = found.get(done).map(|instance| instance.frame) {
        let graph = frame.graph();
        for site in graph.ids().flat_map(|node| (0..graph.calls(node).len()).map(move |call| CallSite { node, call })) {
            let Some(callee) = frame.follow(&[site]) else { continue };
            let position = *positions.entry(key(callee)).or_insert(found.len());
            if position == found.len() {
                found.push(new(callee));
                callers.push(0);
            }
            callers[position] += 1;
            let is_fusion = document.storage(frame.typed(site.node)) == Storage::Fused;
            let runs = frame.model.value_flow().runs(Caller { graph: frame.id, site }).at_most().unwrap_or(1);
            found[done].callees.push((position, runs, is_fusion));
        }
        done += 1;
    }

    let mut ready = vec![0];
    let mut sorted = Vec::new();
    while let Some(position) = ready.pop() {
        let instance = std::mem::replace(&mut found[position], new(open));
        for &(callee, runs, is_fusion) in instance.callees.iter().filter(|&&(callee, ..)| callee != 0) {
            let calls = found[callee].calls.zip(instance.calls);
            found[callee].calls = calls.and_then(|(sum, outer)| sum.checked_add(outer.checked_mul(runs)?));
            found[callee].is_fused |= is_fusion || instance.is_fused;
            callers[callee] -= 1;
            ready.extend((callers[callee] == 0).then_some(callee));
        }
        sorted.push(instance);
    }
    sorted
}
