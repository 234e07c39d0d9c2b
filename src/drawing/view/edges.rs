//! Joins the boxes. All the edges between a closed group and another box become one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::drawn_graph::DrawnGraph;
use super::loop_state::StatePart;
use super::parts::{ItemLabel, identity};
use super::plumbing::Presence;
use super::sources::{Strand, sources};
use super::{ItemId, ItemNode, ItemRole, TextId, View, ViewEdge, ViewItem, labels};
use crate::graph::{Forwarding, InputKind, NodeId, Output, Producer, StateRole, Symbol, TypeId};
use crate::source::Severity;
use crate::source::wording::{clipped, counted, printable};

const MAX_SHAPE_LENGTH: usize = 28;

pub fn connect(view: &mut View, drawn: &[DrawnGraph]) {
    let (ghosts, shapes, bundles, bundled) = Default::default();
    let mut builder = EdgeBuilder { view, drawn, ghosts, shapes, bundles, bundled };
    for (graph, DrawnGraph { open, boxes, .. }) in drawn.iter().enumerate() {
        for node in open.graph.ids() {
            match boxes[node.index()] {
                Some(to) => {
                    builder.add_inputs(graph, node, to);
                    builder.add_way_back(graph, node, to);
                }
                None => builder.record_inlined(graph, node),
            }
        }
    }
    for edge in view.edges.iter_mut().filter(|edge| edge.count > 1) {
        edge.label = view.texts.add(&counted(edge.count as usize, "tensor"));
    }
}

struct EdgeBuilder<'v, 'a> {
    view: &'v mut View,
    drawn: &'v [DrawnGraph<'a>],
    ghosts: FxHashMap<(usize, Symbol), ItemId>,
    shapes: FxHashMap<TypeId, TextId>,
    /// The position of the edge that stands for all those from one port to one box.
    bundles: FxHashMap<(ItemId, u32, ItemId), usize>,
    /// The tensors that each bundle carries.
    bundled: FxHashSet<(usize, Output, Option<u32>)>,
}

impl EdgeBuilder<'_, '_> {
    fn add_inputs(&mut self, graph: usize, node: NodeId, to: ItemId) {
        let DrawnGraph { open, boxes, callees, .. } = &self.drawn[graph];
        let is_hidden = self.view[to].is_group();
        let is_numbered = !is_hidden && labels::operand_order_matters(open, node);
        // The users of a folded parameter get its edge themselves.
        let taken_inside = callees.get(&node).map(|&callee| folded_parameters(&self.drawn[callee])).unwrap_or_default();
        let takes_many = is_hidden || open.graph[node].forwarding.is_some_and(|it| it != Forwarding::Fusion);
        for ((input, row), position) in open.graph.inputs(node).iter().zip(open.graph.input_rows(node)).zip(0..) {
            let (is_data, fault) = (input.kind != InputKind::Control, open.faults.of_edge(row));
            let ty = open.graph.type_of(input, open.typing);
            let edge = ViewEdge {
                from: to,
                to,
                port: 0,
                kind: input.kind,
                input: (!is_hidden).then_some(position),
                is_numbered: is_numbered && is_data,
                label: TextId::default(),
                count: is_data.into(),
                fault,
                is_aside: false,
            };
            let start = match input.producer {
                Producer::Node(node) => {
                    Strand { graph, output: Output { node, port: input.port }, elements: Vec::new(), ty, fault }
                }
                Producer::Missing(_) if is_hidden => continue,
                Producer::Missing(name) => {
                    let from = self.ghost(graph, name, to);
                    self.view.edges.push(ViewEdge { from, ..edge });
                    continue;
                }
            };
            match boxes[start.output.node.index()] {
                _ if is_data && fault.is_none() && taken_inside.contains(&position) => {}
                Some(from) if !is_data || !callees.contains_key(&start.output.node) => {
                    self.add(edge, from, &start, is_hidden)
                }
                _ => {
                    let found = sources(self.drawn, start);
                    let edge =
                        if found.len() == 1 { edge } else { ViewEdge { input: None, is_numbered: false, ..edge } };
                    found.iter().for_each(|(from, strand)| self.add(edge, *from, strand, takes_many));
                }
            }
        }
    }

    /// Joins a carried value to what it is in the next step.
    fn add_way_back(&mut self, graph: usize, node: NodeId, to: ItemId) -> Option<()> {
        let (open, outer) = (&self.drawn[graph].open, self.drawn[graph].outer);
        let StatePart::Value(StateRole::Carried, Some(index)) = open.state.part(node)? else { return None };
        let at = open.callers.last().filter(|_| outer.is_some() && !self.view.is_flat)?.node();
        let next = open.flow.next_state(at, open.flow.loop_at(at)?, index).filter(|next| next.graph == open.id)?;
        let ty = *open.graph.outputs(node, open.typing).first()?;
        for (from, strand) in
            sources(self.drawn, Strand { graph, output: next.output, elements: next.elements, ty, fault: None })
        {
            let edge = ViewEdge {
                kind: InputKind::LoopBack,
                label: self.view.texts.add("next step"),
                ..ViewEdge::plain(from, to)
            };
            self.add(edge, from, &strand, true);
        }
        Some(())
    }

    fn add(&mut self, edge: ViewEdge, from: ItemId, strand: &Strand, is_bundled: bool) {
        let (Output { node, port }, element) = (strand.output, strand.elements.last().copied());
        let from_group = self.view[from].is_group();
        if from == edge.to && from_group {
            return;
        }
        let own_port = if from_group { node.0 } else { port.saturating_add(element.unwrap_or(0)) };
        let label = if edge.label == TextId::default() { self.shape(strand) } else { edge.label };
        let edge = ViewEdge { from, port: own_port, label, fault: strand.fault, ..edge };
        if !is_bundled && !from_group {
            return self.view.edges.push(edge);
        }
        let port = if from_group || self.view[from].role == ItemRole::Caller { 0 } else { port };
        let position = *self.bundles.entry((from, port, edge.to)).or_insert(self.view.edges.len());
        let is_new = edge.count > 0 && self.bundled.insert((position, strand.output, element));
        match self.view.edges.get_mut(position) {
            Some(bundle) => bundle.absorb(&ViewEdge { count: is_new.into(), ..edge }),
            None => self.view.edges.push(edge),
        }
    }

    fn shape(&mut self, strand: &Strand) -> TextId {
        *self.shapes.entry(strand.ty).or_insert_with(|| {
            let shape = self.drawn[strand.graph].open.model.describe(strand.ty, MAX_SHAPE_LENGTH / 2);
            self.view.texts.add(&printable(&clipped(&shape, MAX_SHAPE_LENGTH)))
        })
    }

    /// The box for a name that no node has, beside its first user.
    fn ghost(&mut self, graph: usize, name: Symbol, user: ItemId) -> ItemId {
        *self.ghosts.entry((graph, name)).or_insert_with(|| {
            let name = &self.drawn[graph].open.model.names[name];
            let item = ViewItem {
                parent: self.view[user].parent,
                role: ItemRole::Ghost,
                fault: Some(Severity::Error),
                identity: identity("?", name),
                ..ViewItem::default()
            };
            self.view.add(
                item,
                ItemLabel { title: labels::tail(name, 32), detail: "not defined".into(), ..ItemLabel::default() },
            )
        })
    }

    fn record_inlined(&mut self, graph: usize, node: NodeId) {
        let DrawnGraph { open, boxes, .. } = &self.drawn[graph];
        let host = boxes[open.host(node).index()].filter(|&host| !self.view[host].is_group());
        self.view.inlined.extend(host.map(|host| (ItemNode { open_graph: graph as u32, node }, host)));
    }
}

fn folded_parameters(DrawnGraph { open, boxes, .. }: &DrawnGraph) -> FxHashSet<u32> {
    let position = |node: NodeId| match open.graph[node].forwarding? {
        Forwarding::Parameter(position)
            if boxes[node.index()].is_none() && open.plumbing.presence(node) != Presence::Omitted =>
        {
            Some(position)
        }
        _ => None,
    };
    open.graph.ids().filter_map(position).collect()
}
