//! One graph that is being drawn, with the indexes that building its boxes needs.

use super::Subject;
use super::inlining::inlined_constants;
use super::loop_state::{LoopState, StatePart};
use super::plumbing::{Plumbing, Presence};
use super::trace::Focus;
use crate::graph::{
    Caller, Faults, Forwarding, Graph, GraphId, Model, NodeId, NodeRef, OpKind, Order, Output, StateRole, Typing,
    Users, Value, ValueFlow,
};

/// A file of at most this many nodes has room for a box for each.
pub const TINY_GRAPH: usize = 24;

/// The subject itself, or a callee that is open in place.
pub struct OpenGraph<'a> {
    pub model: &'a Model,
    pub flow: ValueFlow<'a>,
    pub id: GraphId,
    pub graph: &'a Graph,
    pub typing: &'a Typing,
    /// The calls that lead to it, as far as they are known.
    pub callers: Vec<Caller>,
    pub users: Users,
    pub order: Order,
    pub faults: Faults,
    pub focus: Option<Focus>,
    pub state: LoopState,
    pub plumbing: Plumbing,
    is_result: Vec<bool>,
    /// Whether it is drawn inside its caller, whose box then shows where its results go.
    is_in_place: bool,
    /// For each node that is inlined in its users, the constant whose value it has.
    inlined: Vec<Option<NodeId>>,
}

/// How a graph is to be drawn.
pub struct Setting<'s, 'a> {
    pub callers: Vec<Caller>,
    /// The graph that it is drawn inside of.
    pub outer: Option<&'s OpenGraph<'a>>,
    pub is_flat: bool,
    pub focus: Option<Focus>,
}

impl<'a> OpenGraph<'a> {
    pub fn new(subject: Subject<'a>, Setting { callers, outer, is_flat, focus }: Setting<'_, 'a>) -> Self {
        let Subject { model, graph: id, typing, .. } = subject;
        let (graph, flow) = (&model[id], model.value_flow());
        let users = Users::new(graph);
        let (order, faults) = (Order::new(graph, &users), Faults::new(graph, typing, subject.diagnostics));
        let mut is_result = vec![false; graph.nodes().len()];
        graph.results.iter().for_each(|result| is_result[result.index()] = true);
        let callers = if callers.is_empty() { Vec::from_iter(flow.sole_caller(id)) } else { callers };
        let state = LoopState::new(model, id, callers.last().copied(), &users, &order);
        let (is_in_place, plumbing, inlined) = (outer.is_some(), Plumbing::default(), Vec::new());
        let mut open = Self {
            model,
            flow,
            id,
            graph,
            typing,
            callers,
            users,
            order,
            faults,
            focus,
            state,
            plumbing,
            is_result,
            is_in_place,
            inlined,
        };
        if is_flat {
            return open;
        }
        let is_tiny =
            model.graphs.iter().take(TINY_GRAPH + 1).map(|it| it.nodes().len().max(1)).sum::<usize>() <= TINY_GRAPH;
        // A neighbourhood is looked at edge by edge.
        if !is_tiny && open.focus.as_ref().is_none_or(|focus| !focus.has_stubs) {
            let is_fed = |position| {
                outer.zip(open.callers.last()).is_some_and(|(outer, it)| outer.feeds(it.site.node, position))
            };
            open.plumbing = Plumbing::new(&open, &is_fed);
        }
        open.inlined = inlined_constants(&open);
        let mut plumbing = std::mem::take(&mut open.plumbing);
        plumbing.lodge(&open);
        Self { plumbing, ..open }
    }

    pub fn at(&self, node: NodeId) -> NodeRef {
        NodeRef { graph: self.id, node }
    }

    pub fn name(&self, node: NodeId) -> &'a str {
        &self.model.names[self.graph[node].name]
    }

    pub fn op(&self, node: NodeId) -> &'a str {
        &self.model.names[self.graph[node].op]
    }

    /// What the user calls the value that a node stands for, if it is an input or a result.
    pub fn label(&self, node: NodeId) -> Option<&'a str> {
        let own = || Some(Value::new(self.callers.clone(), self.id, Output { node, port: 0 }));
        let inherited = || match (self.state.part(node), self.callers.split_last()) {
            (Some(StatePart::Value(StateRole::Carried, Some(index))), Some((caller, outer))) => {
                self.flow.first_state(outer.to_vec(), caller.node(), index)
            }
            (Some(StatePart::Value(..) | StatePart::Access(StateRole::Sliced)), _) => own(),
            _ => own().filter(|_| self.graph[node].kind == OpKind::Input),
        };
        let label = self.graph[node].label().or_else(|| self.flow.label(inherited()?))?;
        Some(&self.model.names[label])
    }

    /// Whether it is a parameter that is given a variable, or a leaf of the user's tree. It is drawn with its users.
    pub fn is_weight(&self, node: NodeId) -> bool {
        let is_given = self.graph[node].kind == OpKind::Input && self.graph[node].label().is_none();
        is_given && self.state.part(node).is_none() && self.label(node).is_some_and(|label| label.contains('/'))
    }

    pub fn is_result(&self, node: NodeId) -> bool {
        self.is_result[node.index()]
    }

    /// Whether it must have a box, whatever it is.
    pub fn is_kept(&self, node: NodeId) -> bool {
        !self.is_in_place && self.is_result(node) || self.focus.as_ref().is_some_and(|it| it.anchors.contains(&node))
    }

    pub fn is_traced(&self) -> bool {
        self.focus.is_some()
    }

    pub fn is_in_loop(&self) -> bool {
        self.callers.last().is_some_and(|caller| self.flow.loop_at(caller.node()).is_some())
    }

    /// Whether the trace, if there is one, has it.
    pub fn is_shown(&self, node: NodeId) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.is_shown[node.index()])
    }

    pub fn inlined(&self, node: NodeId) -> Option<NodeId> {
        self.inlined.get(node.index()).copied().flatten()
    }

    /// Whether the node is drawn, or is in a group that is.
    pub fn has_box(&self, node: NodeId) -> bool {
        self.inlined(node).is_none() && !self.plumbing.hides(node) && self.is_shown(node)
    }

    /// The node whose box shows this one: itself, the host of a folded node, or the first user of an inlined one that
    /// has a box.
    pub fn host(&self, node: NodeId) -> NodeId {
        if self.inlined(node).is_none() {
            return self.plumbing.host(node).unwrap_or(node);
        }
        self.users.of(node).iter().map(|edge| self.host(edge.user)).find(|&user| self.has_box(user)).unwrap_or(node)
    }

    /// The nodes with a box that must run before `node`, seen through those that are folded.
    pub fn producers(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let (mut inputs, mut behind) = (self.graph.inputs(node).iter(), Vec::new());
        let mut passed = rustc_hash::FxHashSet::default();
        std::iter::from_fn(move || {
            loop {
                let Some(producer) = behind.pop().or_else(|| inputs.next())?.prerequisite() else { continue };
                match self.plumbing.presence(producer) {
                    _ if self.inlined(producer).is_some() => {}
                    Presence::Boxed => return Some(producer),
                    Presence::Folded if passed.insert(producer) => behind.extend(self.graph.inputs(producer)),
                    _ => {}
                }
            }
        })
    }

    /// Whether a parameter of what `caller` calls can hand its edge on to its users.
    fn feeds(&self, caller: NodeId, position: u32) -> bool {
        let is_drawn = |node| self.inlined(node).is_none() && self.plumbing.presence(node) != Presence::Omitted;
        matches!(self.graph[caller].forwarding, Some(Forwarding::Call | Forwarding::Fusion))
            && self.graph.operand(caller, position as usize).is_some_and(|operand| is_drawn(operand.node))
    }
}
