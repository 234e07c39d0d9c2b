//! The nodes of a loop's body that only handle its state: those that stand for it, count it, slice it or stack it.

use rustc_hash::FxHashMap;

use crate::graph::{
    Caller, ElementKind, Forwarding, Graph, GraphId, Input, InputKind, Loop, Model, NodeId, NodeRef, OpKind, Order,
    Output, StateRole, Type, Users,
};

/// A node that is more work than this is not mere index arithmetic.
const MAX_INDEX_WEIGHT: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum StatePart {
    /// A value of the state as a step finds it. What a region captures has no index.
    Value(StateRole, Option<usize>),
    /// Takes a step's part from a sliced value, or writes it into a stacked one.
    Access(StateRole),
    /// Brings such a part into shape.
    Reshaping,
    /// An index that is computed from the counter alone.
    Index,
}

/// Empty for a graph that is no loop's body or condition.
#[derive(Default)]
pub struct LoopState {
    parts: FxHashMap<NodeId, StatePart>,
    pub is_counted: bool,
}

impl StatePart {
    pub fn role(self) -> StateRole {
        match self {
            Self::Value(role, _) | Self::Access(role) => role,
            Self::Reshaping => StateRole::Sliced,
            Self::Index => StateRole::Counter,
        }
    }
}

impl LoopState {
    pub fn new(model: &Model, id: GraphId, caller: Option<Caller>, users: &Users, order: &Order) -> Self {
        let Some((caller, known)) = caller.and_then(|it| Some((it, model.value_flow().loop_at(it.node())?))) else {
            return Self::default();
        };
        let is_body = caller.site == known.body;
        let (graph, mut state) = (&model[id], Self { is_counted: is_body && known.trips.is_some(), ..Self::default() });
        for &node in order.ordered() {
            let handling = || state.handling(model, NodeRef { graph: id, node }, known, users).filter(|_| is_body);
            let part = state_value(graph, node, known).or_else(handling);
            state.parts.extend(part.map(|part| (node, part)));
        }
        // A test of the counter that something else depends on is part of the model.
        for &node in order.ordered().iter().rev() {
            let is_index = |node| state.part(node) == Some(StatePart::Index);
            let is_test = || scalar_kind(model, graph, node) == Some(ElementKind::Bool);
            if is_index(node) && is_test() && !users.of(node).iter().all(|edge| is_index(edge.user)) {
                state.parts.remove(&node);
            }
        }
        state
    }

    pub fn part(&self, node: NodeId) -> Option<StatePart> {
        self.parts.get(&node).copied()
    }

    /// Whether the node is the counter of a counted loop, or follows from it.
    pub fn is_counting(&self, node: NodeId) -> bool {
        self.is_counted && self.part(node).is_some_and(|part| part.role() == StateRole::Counter)
    }

    fn handling(&self, model: &Model, at: NodeRef, known: &Loop, users: &Users) -> Option<StatePart> {
        let (graph, flow) = (&model[at.graph], model.value_flow());
        let operands =
            || graph.inputs(at.node).iter().filter(|input| input.kind != InputKind::Control).map(Input::node);
        let parts = || operands().filter_map(|operand| self.part(operand?));
        let has = |role| parts().any(|part| matches!(part, StatePart::Value(own, _) if own == role));
        if graph[at.node].forwarding.is_some_and(|it| matches!(it, Forwarding::Tuple | Forwarding::Return)) {
            return None;
        }
        if parts().any(|part| part.role() == StateRole::Sliced) {
            let whole = flow.state_behind(known, at.graph, Output { node: at.node, port: 0 });
            let part = if has(StateRole::Sliced) { StatePart::Access(StateRole::Sliced) } else { StatePart::Reshaping };
            return (whole == Some(StateRole::Sliced)).then_some(part);
        }
        if has(StateRole::Stacked) {
            let is_last =
                users.of(at.node).iter().all(|edge| graph[edge.user].forwarding.is_some_and(Forwarding::is_plumbing));
            return is_last.then_some(StatePart::Access(StateRole::Stacked));
        }
        let is_fixed = |node: NodeId| self.is_counting(node) || graph[node].kind == OpKind::Constant;
        let is_index = operands().any(|operand| operand.is_some_and(|node| self.is_counting(node)))
            && operands().all(|operand| operand.is_some_and(is_fixed))
            && matches!(
                scalar_kind(model, graph, at.node),
                Some(ElementKind::Signed | ElementKind::Unsigned | ElementKind::Bool)
            )
            && flow.weight(at) <= MAX_INDEX_WEIGHT;
        is_index.then_some(StatePart::Index)
    }
}

fn state_value(graph: &Graph, node: NodeId, known: &Loop) -> Option<StatePart> {
    let (parameter, elements) = match graph[node].forwarding? {
        Forwarding::Element(index) => (graph.operand(node, 0)?.node, Some(index)),
        _ => (node, None),
    };
    let Forwarding::Parameter(position) = graph[parameter].forwarding? else { return None };
    let (role, index) = (known.role(position, elements.as_slice())?, known.state_index(position, elements.as_slice()));
    (elements.is_none() || index.is_some()).then_some(StatePart::Value(role, index))
}

fn scalar_kind(model: &Model, graph: &Graph, node: NodeId) -> Option<ElementKind> {
    let &[ty] = graph.outputs(node, &graph.typing) else { return None };
    let Type::Tensor { dtype, dims } = &model.types[ty] else { return None };
    dims.as_ref().is_none_or(|dims| dims.is_empty()).then_some(dtype.kind)
}
