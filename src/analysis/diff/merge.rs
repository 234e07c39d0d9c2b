//! Both documents as one model, to be drawn.

use rustc_hash::FxHashMap;

use super::{Diff, NEW, OLD};
use crate::graph::{
    Call, ElementType, Graph, GraphId, Input, InputKind, Model, Node, NodeId, NodeRef, Producer, Sizes, Symbol, Type,
    TypeId,
};
use crate::source::Span;

/// The new model, with what was removed added at the end of each table, so that the new model's ids hold in it.
/// An edge from a removed node to one that remains is a control input, and so is drawn dashed.
pub struct Merged {
    pub model: Model,
    pub sizes: Sizes,
    /// For each old graph, its id in the merged model and the ids of its nodes there.
    locations: Vec<(GraphId, Vec<NodeId>)>,
    /// The id in the old model of each removed node.
    removed: FxHashMap<NodeRef, NodeRef>,
}

impl Merged {
    pub fn new([old, new]: [&Model; 2], diff: &Diff) -> Self {
        let model = new.without_graphs();
        let mut merged = Self {
            sizes: Sizes::new(&Model::default()),
            model,
            locations: locations([old, new], diff),
            removed: FxHashMap::default(),
        };
        merged.removed = diff.removed.iter().map(|&at| (merged.place_of(at), at)).collect();
        let types = merged.import_types(old);
        for id in new.graph_ids() {
            let mut graph = merged.copy([old, new], diff, id);
            if let Some(before) = diff.counterparts[NEW][id.index()].graph {
                merged.append_removed(&mut graph, old, before, &types);
            }
            merged.model.graphs.push(graph);
        }
        for id in old.graph_ids().filter(|id| diff.counterparts[OLD][id.index()].graph.is_none()) {
            let mut graph = Graph::new(merged.import(old, old[id].name), Span::default());
            merged.append_removed(&mut graph, old, id, &types);
            merged.model.graphs.push(graph);
        }
        merged.extend_call_typings();
        merged.sizes = Sizes::new(&merged.model);
        merged
    }

    /// Where a node of the old model is: at its partner, or else among the removed.
    pub fn place_of(&self, old: NodeRef) -> NodeRef {
        let (graph, nodes) = &self.locations[old.graph.index()];
        NodeRef { graph: *graph, node: nodes[old.node.index()] }
    }

    /// What this node is in the old model, if it was removed.
    pub fn removed(&self, at: NodeRef) -> Option<NodeRef> {
        self.removed.get(&at).copied()
    }

    fn copy(&self, [old, new]: [&Model; 2], diff: &Diff, id: GraphId) -> Graph {
        let source = &new[id];
        let mut graph = Graph::new(source.name, source.name_span);
        (graph.results, graph.is_scheduled) = (source.results.clone(), source.is_scheduled);
        (graph.returns, graph.trip_counts) = (source.returns.clone(), source.trip_counts.clone());
        graph.folded_integers = source.folded_integers.clone();
        for node in source.ids() {
            let before = diff.partner(NEW, NodeRef { graph: id, node });
            let producers = before.into_iter().flat_map(|NodeRef { graph, node }| {
                old[graph]
                    .inputs(node)
                    .iter()
                    .filter_map(move |input| Some(NodeRef { graph, node: input.prerequisite()? }))
            });
            let lost = producers.filter(|&producer| diff.partner(OLD, producer).is_none()).map(|producer| Input {
                producer: Producer::Node(self.place_of(producer).node),
                port: 0,
                kind: InputKind::Control,
                span: Span::default(),
            });
            let (outputs, calls) = (source.outputs(node, &source.typing), source.calls(node));
            graph.push(
                source[node],
                source.inputs(node).iter().copied().chain(lost),
                outputs.iter().copied(),
                calls.iter().copied(),
            );
        }
        graph.typing = source.typing.clone();
        graph
    }

    fn append_removed(&mut self, graph: &mut Graph, old: &Model, id: GraphId, types: &[TypeId]) {
        let source = &old[id];
        for node in source.ids() {
            if self.removed(self.place_of(NodeRef { graph: id, node })).is_none() {
                continue;
            }
            let Node { name, op, scope, caption, label, .. } = source[node];
            let [name, op, scope, caption, label] = [name, op, scope, caption, label].map(|it| self.import(old, it));
            // No value flows through what was removed.
            let (span, name_span, forwarding, primitive) = Default::default();
            let input = |input: &Input| {
                let producer = match input.producer {
                    Producer::Node(node) => Producer::Node(self.place_of(NodeRef { graph: id, node }).node),
                    Producer::Missing(name) => Producer::Missing(self.import(old, name)),
                };
                Input { producer, span: Span::default(), ..*input }
            };
            let inputs: Vec<_> = source.inputs(node).iter().map(input).collect();
            let outputs = source.outputs(node, &source.typing).iter().map(|ty| types[ty.index()]);
            let call = |call: &Call| Call {
                role: self.import(old, call.role),
                callee: self.locations[call.callee.index()].0,
                span: Span::default(),
                ..*call
            };
            graph.push(
                Node { name, op, scope, caption, label, span, name_span, forwarding, primitive, ..source[node] },
                inputs,
                outputs,
                source.calls(node).iter().map(call),
            );
        }
    }

    /// A call's typing needs rows for the removed nodes of its callee too.
    fn extend_call_typings(&mut self) {
        let Model { graphs, call_typings, .. } = &mut self.model;
        let callees = |graph: &Graph, typings: &[Option<_>]| {
            let calls = graph.ids().flat_map(|node| graph.calls(node)).zip(typings);
            calls
                .filter_map(|(call, &typing)| Some((call.callee, typing?)))
                .collect::<Vec<(GraphId, crate::graph::TypingId)>>()
        };
        let mut pending: Vec<_> = graphs.iter().flat_map(|graph| callees(graph, &graph.typing.callees)).collect();
        let mut is_done = vec![false; call_typings.len()];
        while let Some((graph, id)) = pending.pop() {
            if !std::mem::replace(&mut is_done[id.0 as usize], true) {
                let (graph, typing) = (&graphs[graph.index()], &mut call_typings[id.0 as usize]);
                typing.outputs.extend(graph.typing.outputs.iter().skip(typing.outputs.len()));
                typing.callees.resize(graph.typing.callees.len(), None);
                pending.extend(callees(graph, &typing.callees));
            }
        }
    }

    fn import(&mut self, old: &Model, symbol: Symbol) -> Symbol {
        self.model.names.intern(&old.names[symbol])
    }

    fn import_types(&mut self, old: &Model) -> Vec<TypeId> {
        let mut ids: Vec<TypeId> = Vec::new();
        for ty in old.types.all() {
            let ty = match ty {
                Type::Tensor { dtype, dims } => {
                    let spelling = self.import(old, dtype.spelling);
                    let referent = dtype.referent.map(|referent| self.import(old, referent));
                    Type::Tensor { dtype: ElementType { spelling, referent, ..*dtype }, dims: dims.clone() }
                }
                Type::Tuple(elements) => Type::Tuple(elements.iter().map(|element| ids[element.index()]).collect()),
            };
            ids.push(self.model.types.intern(ty));
        }
        ids
    }
}

fn locations([old, new]: [&Model; 2], diff: &Diff) -> Vec<(GraphId, Vec<NodeId>)> {
    let mut spare_graphs = (new.graphs.len() as u32..).map(GraphId);
    let location = |id: GraphId| {
        let after = diff.counterparts[OLD][id.index()].graph;
        let mut spare = (after.map_or(0, |after| new[after].nodes().len() as u32)..).map(NodeId);
        let node = |node| diff.partner(OLD, NodeRef { graph: id, node }).map(|at| at.node).or_else(|| spare.next());
        Some((after.or_else(|| spare_graphs.next())?, old[id].ids().filter_map(node).collect()))
    };
    old.graph_ids().filter_map(location).collect()
}
