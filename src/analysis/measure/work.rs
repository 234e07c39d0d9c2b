//! The arithmetic and the traffic of one run of one node.

use rustc_hash::FxHashMap;

use crate::formats::{Collective, Document, Storage};
use crate::graph::{CallFrame, Forwarding, GraphId, NodeId, NodeRef, OpKind, Type};

/// How deeply fusions are looked into.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Work {
    pub flops: u64,
    /// The bytes of the results of its collectives.
    pub traffic: u64,
    /// The first of those collectives.
    pub collective: Option<NodeRef>,
    /// Whether it has a product whose sizes are unknown, or too large for 64 bits.
    pub lacks_flops: bool,
    pub lacks_traffic: bool,
    /// Whether it runs code that may do any amount of arithmetic.
    pub is_opaque: bool,
}

pub struct WorkCounter<'a> {
    document: &'a Document,
    /// Of graphs that are a part of one node: fusions, reducers, comparators.
    inner: FxHashMap<GraphId, Work>,
}

impl Work {
    fn and(self, other: Self) -> Self {
        let (flops, traffic) = (self.flops.checked_add(other.flops), self.traffic.checked_add(other.traffic));
        Self {
            flops: flops.unwrap_or(self.flops),
            traffic: traffic.unwrap_or(self.traffic),
            collective: self.collective.or(other.collective),
            lacks_flops: self.lacks_flops || other.lacks_flops || flops.is_none(),
            lacks_traffic: self.lacks_traffic || other.lacks_traffic || traffic.is_none(),
            is_opaque: self.is_opaque || other.is_opaque,
        }
    }
}

/// Whether the nodes of its callees run on their own, and so have costs of their own.
pub fn runs_callees_apart(document: &Document, frame: CallFrame, node: NodeId) -> bool {
    frame.graph()[node].forwarding.is_some_and(Forwarding::runs_callees)
        && document.storage(frame.typed(node)) != Storage::Fused
}

impl<'a> WorkCounter<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, inner: FxHashMap::default() }
    }

    /// Without the callees that run on their own.
    pub fn of(&mut self, frame: CallFrame, node: NodeId) -> Work {
        if runs_callees_apart(self.document, frame, node) { Work::default() } else { self.within(frame, node, 0) }
    }

    fn within(&mut self, frame: CallFrame, node: NodeId, depth: usize) -> Work {
        let (document, typed) = (self.document, frame.typed(node));
        let mut work = Work::default();
        if frame.graph()[node].forwarding.is_some_and(Forwarding::is_plumbing) {
            return work;
        }
        match document.contraction(typed) {
            Some(contraction) => {
                let flops = contraction.flops().and_then(|flops| u64::try_from(flops).ok());
                (work.flops, work.lacks_flops) = (flops.unwrap_or(0), flops.is_none());
            }
            None if frame.graph()[node].kind == OpKind::Contraction => work.lacks_flops = true,
            None => work.is_opaque = document.is_opaque(typed),
        }
        if let Some(collective) = document.collective(typed.at) {
            let bytes = self.result_bytes(frame, node, &collective);
            (work.traffic, work.lacks_traffic, work.collective) = (bytes.unwrap_or(0), bytes.is_none(), Some(typed.at));
            return work;
        }
        for callee in frame.graph().call_sites(node).filter_map(|site| frame.enter(site)) {
            let inner = self.of_graph(callee, depth + 1);
            let runs_once =
                document.storage(typed) == Storage::Fused || frame.graph()[node].forwarding == Some(Forwarding::Call);
            // The end of an asynchronous op names the callee of its start again.
            if runs_once {
                work = work.and(inner);
            } else if inner.flops > 0 && document.overlaps(typed.at).is_empty() {
                work.is_opaque = true;
            }
        }
        work
    }

    fn of_graph(&mut self, frame: CallFrame, depth: usize) -> Work {
        let unfinished = Work { is_opaque: true, ..Work::default() };
        if let Some(&known) = self.inner.get(&frame.id).or((depth > MAX_DEPTH).then_some(&unfinished)) {
            return known;
        }
        self.inner.insert(frame.id, unfinished);
        let work = frame.graph().ids().fold(Work::default(), |sum, node| sum.and(self.within(frame, node, depth)));
        self.inner.insert(frame.id, work);
        work
    }

    fn result_bytes(&self, frame: CallFrame, node: NodeId, collective: &Collective) -> Option<u64> {
        let (sizes, outputs) = (self.document.sizes(), frame.graph().outputs(node, frame.typing));
        match (collective.result, outputs.first().map(|&ty| &frame.model.types[ty])) {
            (Some(result), Some(Type::Tuple(elements))) => sizes.of(*elements.get(result)?),
            _ => sizes.of_node(frame.graph(), node, frame.typing),
        }
    }
}
