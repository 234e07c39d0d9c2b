//! What became of each node of the old document.

use rustc_hash::FxHashMap;

use super::fingerprints::{Fingerprints, Key};
use super::sides::{have_one_name, have_one_op};
use super::successors::{Successor, successors};
use super::{Diff, NEW, OLD};
use crate::formats::Document;
use crate::graph::{Forwarding, GraphId, Model, NodeRef};

/// Each names a node of the new document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It has the same name, though it may have changed.
    Kept(NodeRef),
    Renamed(NodeRef),
    /// A node with another name and another op has its place, as the result of a callee does once that is inlined.
    Replaced(NodeRef),
    /// It is in another graph, perhaps under another name.
    Moved(NodeRef),
    Fused(NodeRef),
    Removed,
}

impl Fate {
    pub fn node(self) -> Option<NodeRef> {
        match self {
            Self::Kept(at) | Self::Renamed(at) | Self::Replaced(at) | Self::Moved(at) | Self::Fused(at) => Some(at),
            Self::Removed => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Kept(_) => "kept",
            Self::Renamed(_) => "renamed",
            Self::Replaced(_) => "replaced",
            Self::Moved(_) => "moved",
            Self::Fused(_) => "fused",
            Self::Removed => "removed",
        }
    }

    /// `fused into fusion.3`.
    pub fn describe(self, new: &Model) -> String {
        let name = |at: NodeRef| &new.names[new[at.graph][at.node].name];
        match self {
            Self::Renamed(at) => format!("renamed to {}", name(at)),
            Self::Replaced(at) => format!("replaced by {}", name(at)),
            Self::Moved(at) => format!("moved to {}, as {}", &new.names[new[at.graph].name], name(at)),
            Self::Fused(at) => format!("fused into {}", name(at)),
            Self::Kept(_) | Self::Removed => self.name().into(),
        }
    }
}

impl Diff {
    pub fn fate(&self, documents: [&Document; 2], old: NodeRef) -> Fate {
        match self.partner(OLD, old) {
            None => self.departures.get(&old).copied().unwrap_or(Fate::Removed),
            Some(new) if have_one_name(documents, [old, new]) => Fate::Kept(new),
            Some(new) if have_one_op(documents, [old, new]) => Fate::Renamed(new),
            Some(new) => Fate::Replaced(new),
        }
    }

    /// Finds the nodes that were fused or moved. Any other node that they were paired with is then a new one.
    pub(super) fn find_departures(
        &mut self,
        documents: [&Document; 2],
        fingerprints: [&[Fingerprints]; 2],
        are_names_shared: bool,
    ) {
        let old_nodes = || documents[OLD].model.node_refs();
        let pairs = old_nodes().filter_map(|old| Some([old, self.partner(OLD, old)?]));
        let (kept, renamed): (Vec<_>, Vec<_>) = pairs.partition(|&pair| have_one_name(documents, pair));
        if kept.len() == old_nodes().count() {
            return;
        }
        let successors = successors(documents, [self.paired_results(documents), kept, renamed].concat());
        let twins = if are_names_shared { self.twins(documents, fingerprints) } else { FxHashMap::default() };
        let departure = |old| Some((old, self.departure(documents, old, successors.get(&old), twins.get(&old))?));
        self.departures = old_nodes().filter_map(departure).collect();
        for old in self.departures.keys() {
            let Some(new) = self.partner(OLD, *old) else { continue };
            self.counterparts[OLD][old.graph.index()].nodes[old.node.index()] = None;
            self.counterparts[NEW][new.graph.index()].nodes[new.node.index()] = None;
        }
    }

    fn departure(
        &self,
        documents: [&Document; 2],
        old: NodeRef,
        successor: Option<&Successor>,
        twin: Option<&NodeRef>,
    ) -> Option<Fate> {
        let partner = self.partner(OLD, old);
        if partner.is_some_and(|new| have_one_name(documents, [old, new])) {
            return None;
        }
        if let (None, Some(&Successor { node, fusion: None })) = (partner, successor)
            && documents[OLD].model.node(old).forwarding == Some(Forwarding::Call)
            && self.counterparts[OLD][old.graph.index()].graph == Some(node.graph)
        {
            return Some(Fate::Replaced(node));
        }
        let is_fusion = |side: usize, at| documents[side].model.node(at).forwarding == Some(Forwarding::Fusion);
        let new_graph = self.counterparts[OLD][old.graph.index()].graph;
        // A fusion that is still one, and the nodes of a graph that is still there, have not gone anywhere.
        let is_still_fusion = partner.is_some_and(|new| is_fusion(OLD, old) && is_fusion(NEW, new));
        let successor = successor.filter(|successor| Some(successor.node.graph) != new_graph && !is_still_fusion);
        let is_added = |at| self.partner(NEW, at).is_none();
        match (successor, partner) {
            (Some(&Successor { fusion: Some(fusion), node }), _) if partner.is_none() || is_added(node) => {
                Some(Fate::Fused(fusion))
            }
            (_, Some(new)) => {
                let model = &documents[NEW].model;
                let graph = model[new.graph].calls(new.node).first().filter(|_| is_fusion(NEW, new))?.callee;
                let has_its_op = |node| have_one_op(documents, [old, NodeRef { graph, node }]);
                model[graph].ids().any(has_its_op).then_some(Fate::Fused(new))
            }
            _ => successor.map(|it| it.node).filter(|&at| is_added(at)).or(twin.copied()).map(Fate::Moved),
        }
    }

    /// The results of paired graphs are the same values, whichever nodes compute them.
    fn paired_results(&self, [old, new]: [&Document; 2]) -> Vec<[NodeRef; 2]> {
        let graphs = old.model.graph_ids().filter_map(|id| Some([id, self.counterparts[OLD][id.index()].graph?]));
        let results = |[before, after]: [GraphId; 2]| {
            let nodes = old.model[before].results.iter().zip(&new.model[after].results);
            nodes.map(move |(&old, &new)| [NodeRef { graph: before, node: old }, NodeRef { graph: after, node: new }])
        };
        graphs.flat_map(results).collect()
    }

    /// Among the nodes without a partner, those in different graphs that alone have a name, or alone do one thing. So
    /// a node is found again after it was hoisted out of a loop.
    fn twins(&self, documents: [&Document; 2], fingerprints: [&[Fingerprints]; 2]) -> FxHashMap<NodeRef, NodeRef> {
        let alone_in = |key: Key| {
            let [old, new] = [OLD, NEW].map(|side| {
                let (model, mut by_key) = (&documents[side].model, FxHashMap::default());
                let computes = |at: NodeRef| {
                    model
                        .node(at)
                        .forwarding
                        .is_none_or(|it| matches!(it, Forwarding::Copy | Forwarding::Loop | Forwarding::Branch))
                        && !model[at.graph].inputs(at.node).is_empty()
                };
                for at in model.node_refs().filter(|&at| self.partner(side, at).is_none() && computes(at)) {
                    let key = fingerprints[side][at.graph.index()].key(at.node, key);
                    by_key.entry(key).and_modify(|only| *only = None).or_insert(Some(at));
                }
                by_key
            });
            old.into_iter().filter_map(move |(key, at)| Some((at?, (*new.get(&key)?)?)))
        };
        let has_moved =
            |(old, new): &(NodeRef, NodeRef)| self.counterparts[OLD][old.graph.index()].graph != Some(new.graph);
        alone_in(Key::Label).chain(alone_in(Key::NameAndOp)).filter(has_moved).collect()
    }
}
