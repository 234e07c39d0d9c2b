//! One graph that is being drawn, with what is known of it before any node is left out.

use super::Subject;
use super::loop_state::{LoopState, StatePart};
use super::trace::Focus;
use crate::graph::{
    Caller, Faults, Forwarding, Graph, GraphId, Model, NodeId, NodeRef, OpKind, Order, Output, StateRole, Symbol,
    Typing, Users, Value, ValueFlow,
};

/// A file of at most this many nodes has room for a box for each.
const TINY_FILE: usize = 24;

pub struct IndexedGraph<'a> {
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
    is_result: Vec<bool>,
    /// Whether it is drawn inside its caller, whose box then shows where its results go.
    is_in_place: bool,
}

impl<'a> IndexedGraph<'a> {
    pub fn new(subject: Subject<'a>, callers: Vec<Caller>, focus: Option<Focus>, is_in_place: bool) -> Self {
        let Subject { model, graph: id, typing, .. } = subject;
        let (graph, flow) = (&model[id], model.value_flow());
        let users = Users::new(graph);
        let (order, faults) = (Order::new(graph, &users), Faults::new(graph, typing, subject.diagnostics));
        let mut is_result = vec![false; graph.nodes().len()];
        graph.results.iter().for_each(|result| is_result[result.index()] = true);
        let callers = if callers.is_empty() { Vec::from_iter(flow.sole_caller(id)) } else { callers };
        let state = LoopState::new(model, id, callers.last().copied(), &users, &order);
        Self { model, flow, id, graph, typing, callers, users, order, faults, focus, state, is_result, is_in_place }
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
            _ if self.is_given(node) => own(),
            _ => own().filter(|_| self.is_copy_of_input(node)),
        };
        let label = self.graph[node].label().or_else(|| self.flow.label(inherited()?))?;
        Some(&self.model.names[label])
    }

    /// Whether it is a compiler's copy of a parameter.
    pub fn is_copy_of_input(&self, node: NodeId) -> bool {
        self.graph[node].forwarding == Some(Forwarding::Copy)
            && self.graph[node].scope == Symbol::default()
            && self.graph.operand(node, 0).is_some_and(|operand| self.graph[operand.node].kind == OpKind::Input)
    }

    /// Whether it is a parameter that is given a variable, or a leaf of the user's tree. It is drawn with its users.
    pub fn is_weight(&self, node: NodeId) -> bool {
        let is_given = self.graph[node].kind == OpKind::Input && self.graph[node].label().is_none();
        is_given && self.state.part(node).is_none() && self.label(node).is_some_and(|label| label.contains('/'))
    }

    pub fn is_tiny(&self) -> bool {
        let sizes = self.model.graphs.iter().take(TINY_FILE + 1).map(|graph| graph.nodes().len().max(1));
        sizes.sum::<usize>() <= TINY_FILE
    }

    /// Whether it is a parameter, or an element of one.
    pub fn is_given(&self, node: NodeId) -> bool {
        let is_input = |node: NodeId| self.graph[node].kind == OpKind::Input;
        match self.graph[node].forwarding {
            Some(Forwarding::Element(_)) => self.graph.operand(node, 0).is_some_and(|tuple| is_input(tuple.node)),
            _ => is_input(node),
        }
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
}
