//! The graphs that one run of a program goes through, and how often each runs.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::places::{Place, PlaceFinder, Places};
use super::work::runs_callees_apart;
use crate::formats::{Document, Storage};
use crate::graph::{
    CallFrame, CallPath, CallSite, Caller, Flow, Graph, GraphId, InputKind, Model, NodeId, NodeRef, OpKind, Output,
    Runs, Symbol, TypeId, TypingId, Users, Value,
};

/// Past either of these, the calls of a graph are no longer told apart by their places. That keeps the tree linear.
const MAX_DEPTH: usize = 32;
const MAX_NODES: usize = 1_000_000;

/// A graph under one typing, called from one place in the user's program.
pub struct Instance {
    pub graph: GraphId,
    typing: Option<TypingId>,
    /// The position of its first node in [`CallTree::nodes`].
    pub first: usize,
    /// In the order of their nodes.
    pub edges: Vec<Edge>,
    pub runs: Runs,
}

pub struct Edge {
    pub site: CallSite,
    /// A position in [`CallTree::instances`].
    pub callee: usize,
    /// For one run of the caller.
    pub runs: Runs,
}

/// A node of an instance.
#[derive(Clone, Copy)]
pub struct PlacedNode {
    pub at: NodeRef,
    pub instance: u32,
    pub place: Place,
    /// Whether it lies in a loop that is made of edges, as those of TensorFlow 1 are.
    is_in_cycle: bool,
}

pub struct CallTree {
    pub root: CallPath,
    /// The root comes first.
    pub instances: Vec<Instance>,
    /// The instances again, with callers before callees. Those of a recursion come last.
    pub order: Vec<usize>,
    pub nodes: Vec<PlacedNode>,
    pub places: Places,
    /// The inputs and variables of the root.
    pub arguments: FxHashMap<NodeRef, Argument>,
}

/// As the user knows it, who sees a variable where the graph has a handle.
#[derive(Clone, Copy)]
pub struct Argument {
    pub label: Option<Symbol>,
    pub ty: TypeId,
    pub bytes: Option<u64>,
}

impl CallTree {
    pub fn new(document: &Document, root: CallPath) -> Self {
        let (model, top) = (&document.model, root.frame(&document.model));
        let typing = model.call_typings.iter().position(|typing| std::ptr::eq(typing, top.typing));
        let mut keys = vec![((top.id, typing.map(|at| TypingId(at as u32)), Place::default()), 0)];
        let mut positions = FxHashMap::from_iter([(keys[0].0, 0)]);
        let (mut instances, mut nodes, mut finder) = (Vec::new(), Vec::new(), PlaceFinder::new(document));
        let (arguments, mut promised) = (arguments(document, &root), 0);
        while let Some(&((graph, typing, outer), depth)) = keys.get(instances.len()) {
            let mut instance =
                Instance { graph, typing, first: nodes.len(), edges: Vec::new(), runs: Runs::Exactly(0) };
            let frame = instance.frame(model);
            let in_cycles = nodes_in_cycles(frame.graph());
            for node in frame.graph().ids() {
                let is_in_cycle = in_cycles.get(node.index()) == Some(&true);
                let at = NodeRef { graph, node };
                let label = instances.is_empty().then(|| arguments.get(&at)?.label).flatten();
                let place = match label {
                    Some(label) => finder.place_of_label(label),
                    None => finder.place(at, outer),
                };
                nodes.push(PlacedNode { at, instance: instances.len() as u32, place, is_in_cycle });
                for site in frame.graph().call_sites(node).filter(|_| runs_callees_apart(document, frame, node)) {
                    let callee = frame.graph().calls(node)[site.call].callee;
                    let typing = frame.typing.callees[frame.graph().call_rows(node)][site.call];
                    let key = (
                        callee,
                        typing,
                        if depth < MAX_DEPTH && promised < MAX_NODES { place } else { Place::default() },
                    );
                    let callee = *positions.entry(key).or_insert_with(|| {
                        promised += model[callee].nodes().len() + 1;
                        keys.push((key, depth + 1));
                        keys.len() - 1
                    });
                    let runs =
                        if is_in_cycle { Runs::Unknown } else { model.value_flow().runs(Caller { graph, site }) };
                    instance.edges.push(Edge { site, callee, runs });
                }
            }
            instances.push(instance);
        }
        let order = count_runs(&mut instances);
        Self { root, instances, order, nodes, places: finder.finish(), arguments }
    }

    /// The positions of an instance's nodes.
    pub fn nodes_of(&self, instance: usize) -> Range<usize> {
        self.instances[instance].first..self.instances.get(instance + 1).map_or(self.nodes.len(), |next| next.first)
    }

    pub fn runs(&self, node: usize) -> Runs {
        let PlacedNode { instance, is_in_cycle, .. } = self.nodes[node];
        if is_in_cycle { Runs::Unknown } else { self.instances[instance as usize].runs }
    }

    /// What the user calls the node's value, or else its name.
    pub fn name_of<'a>(&self, model: &'a Model, at: NodeRef) -> &'a str {
        let label = self.arguments.get(&at).and_then(|argument| argument.label).or(model.node(at).label());
        &model.names[label.unwrap_or(model.node(at).name)]
    }

    pub fn frame_of<'a>(&self, model: &'a Model, node: usize) -> CallFrame<'a> {
        self.instances[self.nodes[node].instance as usize].frame(model)
    }
}

impl Instance {
    pub fn frame<'a>(&self, model: &'a Model) -> CallFrame<'a> {
        let typing = self.typing.map_or(&model[self.graph].typing, |id| &model.call_typings[id.0 as usize]);
        CallFrame { model, id: self.graph, typing }
    }

    pub fn edges_of(&self, node: NodeId) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.site.node < node);
        &self.edges[start..self.edges.partition_point(|edge| edge.site.node <= node)]
    }
}

fn arguments(document: &Document, root: &CallPath) -> FxHashMap<NodeRef, Argument> {
    let (model, flow, frame) = (&document.model, document.model.value_flow(), root.frame(&document.model));
    let (callers, users) = (root.callers(model), LazyCell::new(|| Users::new(frame.graph())));
    let argument = |node: NodeId| {
        let (at, output) = (frame.typed(node).at, Output { node, port: 0 });
        let (value, own) = (Value::new(callers.clone(), frame.id, output), frame.type_of(output));
        let source = if model.types.is_handle(own) { flow.source(value.clone()).node() } else { at };
        let ty = flow.value_type(frame, node, || &users);
        let bytes = match document.storage(CallFrame::root(model, source.graph).typed(source.node)) {
            Storage::Variable(bytes) if model.node(at).kind == OpKind::Input || source == at => bytes,
            _ if model.node(at).kind == OpKind::Input => document.sizes().of(ty),
            _ => return None,
        };
        Some((at, Argument { label: model.node(at).label().or_else(|| flow.label(value)), ty, bytes }))
    };
    frame
        .graph()
        .ids()
        .filter(|&node| matches!(frame.graph()[node].kind, OpKind::Input | OpKind::State))
        .filter_map(argument)
        .collect()
}

/// The nodes between the head of a loop and an edge that returns to one. Empty if the graph has no such edge.
fn nodes_in_cycles(graph: &Graph) -> Vec<bool> {
    let returns = |node| graph.inputs(node).iter().any(|input| input.kind == InputKind::LoopBack);
    let heads: Vec<NodeId> = graph.ids().filter(|&node| returns(node)).collect();
    if heads.is_empty() {
        return Vec::new();
    }
    let users = Users::new(graph);
    let [after, before] =
        [Flow::Downstream, Flow::Upstream].map(|flow| flow.reach(graph, &users, heads.clone(), u32::MAX));
    after.into_iter().zip(before).map(|(is_after, is_before)| is_after && is_before).collect()
}

/// Returns [`CallTree::order`].
fn count_runs(instances: &mut [Instance]) -> Vec<usize> {
    let mut callers = vec![0; instances.len()];
    instances.iter().flat_map(|instance| &instance.edges).for_each(|edge| callers[edge.callee] += 1);
    instances[0].runs = Runs::ONCE;
    let (mut order, mut done) = (Vec::from_iter((callers[0] == 0).then_some(0)), 0);
    while let Some(&caller) = order.get(done) {
        done += 1;
        for position in 0..instances[caller].edges.len() {
            let Edge { callee, runs, .. } = instances[caller].edges[position];
            instances[callee].runs = instances[callee].runs.plus(instances[caller].runs.times(runs));
            callers[callee] -= 1;
            order.extend((callers[callee] == 0).then_some(callee));
        }
    }
    for recursive in (0..instances.len()).filter(|&instance| callers[instance] > 0) {
        instances[recursive].runs = Runs::Unknown;
        order.push(recursive);
    }
    order
}
