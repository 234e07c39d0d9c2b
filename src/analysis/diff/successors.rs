//! Finds the copies that fusing and inlining make of nodes, which are in another graph and have another name.
//!
//! It walks upstream from each pair of nodes, in both documents at once and through calls, for as long as ops agree.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sides::{have_one_name, have_one_op};
use super::{NEW, OLD};
use crate::formats::Document;
use crate::graph::{Forwarding, InputKind, NodeRef};

/// How many calls and parameters one value is followed through.
const MAX_HOPS: usize = 64;

/// The node of the new document that computes what a node of the old one did.
#[derive(Clone, Copy)]
pub struct Successor {
    pub node: NodeRef,
    /// The fusion that it lies in.
    pub fusion: Option<NodeRef>,
}

/// By node of the old document. `pairs` are the nodes that correspond, the surest first.
pub fn successors(documents: [&Document; 2], pairs: Vec<[NodeRef; 2]>) -> FxHashMap<NodeRef, Successor> {
    let mut walk = PairedWalk { documents, frames: Vec::new(), seen: Default::default(), found: FxHashMap::default() };
    let namesakes = pairs.iter().filter(|&&pair| have_one_name(documents, pair));
    let namesakes: FxHashMap<NodeRef, NodeRef> = namesakes.map(|pair| (pair[OLD], pair[NEW])).collect();

    // A walk that starts inside a callee cannot leave it, so callees are first reached from their callers.
    let new = &documents[NEW].model;
    let calls = new.node_refs().filter(|&at| walk.is_call(NEW, at)).flat_map(|at| new[at.graph].calls(at.node));
    let callees: FxHashSet<_> = calls.map(|call| call.callee).collect();
    let mut starts = pairs;
    starts.sort_by_key(|pair| callees.contains(&pair[NEW].graph));
    for start in starts {
        let mut pending = vec![start.map(|at| WalkPosition { at, frame: None })];
        while let Some(pair) = pending.pop() {
            let is_elsewhere = namesakes.get(&pair[OLD].at).is_some_and(|&namesake| namesake != pair[NEW].at);
            if let Some([old, new]) = (!is_elsewhere).then(|| walk.visit(pair)).flatten() {
                let operands = walk.operands(OLD, old).zip(walk.operands(NEW, new));
                pending.extend(operands.filter_map(|(old, new)| Some([old?, new?])));
            }
        }
    }
    walk.found
}

struct PairedWalk<'a> {
    documents: [&'a Document; 2],
    /// The calls that have been entered, on either side.
    frames: Vec<WalkPosition>,
    seen: [FxHashSet<NodeRef>; 2],
    found: FxHashMap<NodeRef, Successor>,
}

#[derive(Clone, Copy)]
struct WalkPosition {
    at: NodeRef,
    /// The call that led here, as a position in `frames`.
    frame: Option<usize>,
}

impl PairedWalk<'_> {
    /// Follows two values to the nodes that compute them. `None` if those differ, or have both been seen.
    fn visit(&mut self, mut pair: [WalkPosition; 2]) -> Option<[WalkPosition; 2]> {
        let is_new = [OLD, NEW].map(|side| self.seen[side].insert(pair[side].at));
        if is_new == [false; 2] {
            return None;
        }
        let mut old_nodes = Vec::new();
        for side in [OLD, NEW] {
            for _ in 0..MAX_HOPS {
                let is_parameter = matches!(self.forwarding(side, pair[side].at), Some(Forwarding::Parameter(_)));
                old_nodes.extend((side == OLD && !is_parameter).then_some(pair[side].at));
                let Some(next) = self.forwarded(side, pair[side]) else { break };
                pair[side] = next;
            }
        }
        if !have_one_op(self.documents, pair.map(|position| position.at)) {
            return None;
        }
        let caller = pair[NEW].frame.map(|frame| self.frames[frame].at);
        let fusion = caller.filter(|&caller| self.forwarding(NEW, caller) == Some(Forwarding::Fusion));
        for old in old_nodes {
            self.found.entry(old).or_insert(Successor { node: pair[NEW].at, fusion });
        }
        Some(pair)
    }

    /// The node whose value this one passes on, into a callee or out of one.
    fn forwarded(&mut self, side: usize, position: WalkPosition) -> Option<WalkPosition> {
        match self.forwarding(side, position.at)? {
            Forwarding::Call | Forwarding::Fusion => self.enter(side, position),
            Forwarding::Parameter(number) => self.operand(side, self.frames[position.frame?], number as usize),
            Forwarding::Element(index) => {
                let call = self.operand(side, position, 0).filter(|call| self.is_call(side, call.at))?;
                let result = self.enter(side, call)?;
                self.operand(side, result, index as usize)
                    .filter(|_| self.forwarding(side, result.at) == Some(Forwarding::Tuple))
            }
            _ => None,
        }
    }

    fn enter(&mut self, side: usize, call: WalkPosition) -> Option<WalkPosition> {
        let model = &self.documents[side].model;
        let graph = model[call.at.graph].calls(call.at.node).first()?.callee;
        let [Some(result)] = model[graph].returns[..] else { return None };
        let at = NodeRef { graph, node: result.node };
        self.frames.push(call);
        Some(WalkPosition { at, frame: Some(self.frames.len() - 1) })
    }

    fn operands(&self, side: usize, user: WalkPosition) -> impl Iterator<Item = Option<WalkPosition>> {
        let count = self.documents[side].model[user.at.graph].inputs(user.at.node).len();
        (0..count).map(move |index| self.operand(side, user, index))
    }

    fn operand(&self, side: usize, user: WalkPosition, index: usize) -> Option<WalkPosition> {
        let input = self.documents[side].model[user.at.graph].inputs(user.at.node).get(index)?;
        let node = input.node().filter(|_| input.kind == InputKind::Data)?;
        Some(WalkPosition { at: NodeRef { node, ..user.at }, ..user })
    }

    fn is_call(&self, side: usize, at: NodeRef) -> bool {
        matches!(self.forwarding(side, at), Some(Forwarding::Call | Forwarding::Fusion))
    }

    fn forwarding(&self, side: usize, at: NodeRef) -> Option<Forwarding> {
        self.documents[side].model.node(at).forwarding
    }
}
