//! Follows a value back, through all that only passes it on.

use super::{Caller, StateRole, ValueFlow};
use crate::graph::{
    CallFrame, ElementKind, Forwarding, GraphId, Node, NodeId, NodeRef, OpKind, Output, Primitive, Symbol, Type,
    TypeId, Typing, Users,
};

/// A value is followed no further than this, which keeps the cost of asking for all of them linear.
const MAX_STEPS: usize = 200;

/// An output, or a part of one, in one run of its graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// The calls that lead to the graph, as far as they are known. The innermost comes last.
    pub callers: Vec<Caller>,
    pub graph: GraphId,
    pub output: Output,
    /// Which part of a tuple it is. The index into the outermost tuple comes last.
    pub elements: Vec<u32>,
}

/// How far a value is followed.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pursuit {
    /// Whether it may leave a graph whose caller is not given, if there is only one.
    pub leaves: bool,
    /// The primitives that it goes through, to their first operand.
    pub through: &'static [Primitive],
}

impl Value {
    pub fn new(callers: Vec<Caller>, graph: GraphId, output: Output) -> Self {
        Self { callers, graph, output, elements: Vec::new() }
    }

    pub fn node(&self) -> NodeRef {
        NodeRef { graph: self.graph, node: self.output.node }
    }
}

impl<'a> ValueFlow<'a> {
    /// Where the value is computed. That may be a branch, or a loop's state that changes, which has several sources.
    pub fn source(self, value: Value) -> Value {
        self.pursue(value, Pursuit { leaves: true, through: &[] })
    }

    /// The source of the tensor that this one is a slice or another form of.
    pub fn origin(self, value: Value) -> Value {
        self.pursue(value, Pursuit { leaves: true, through: &[Primitive::Slice, Primitive::Reshape] })
    }

    /// What the user calls the value's origin: a parameter's path, or a variable's name.
    pub fn label(self, value: Value) -> Option<Symbol> {
        let origin = self.origin(value);
        let node = self.node(&origin);
        let is_variable = node.kind == OpKind::State && self.model[origin.graph].inputs(origin.output.node).is_empty();
        node.label().or(is_variable.then_some(node.name)).filter(|_| origin.elements.is_empty())
    }

    /// The type of a node's output or, for a handle to a variable, of what is read from it.
    pub fn held_type(self, at: NodeRef, typing: &Typing, users: &Users) -> TypeId {
        let graph = &self.model[at.graph];
        let first_output = |node| graph.outputs(node, typing).first().copied();
        let own = first_output(at.node).or_else(|| Some(graph.type_of(graph.inputs(at.node).first()?, typing)));
        let reads = users.of(at.node).iter().filter(|edge| graph[edge.user].forwarding == Some(Forwarding::Identity));
        let mut types = own.into_iter().chain(reads.filter_map(|edge| first_output(edge.user)));
        types.find(|&ty| !self.model.types.is_handle(ty)).or(own).unwrap_or(TypeId::UNKNOWN)
    }

    /// The type of a node's first output, or what that holds if it is a handle. Only then is `users` called.
    pub fn value_type<'u>(self, frame: CallFrame, node: NodeId, users: impl FnOnce() -> &'u Users) -> TypeId {
        match frame.type_of(Output { node, port: 0 }) {
            ty if self.model.types.is_handle(ty) => self.held_type(frame.typed(node).at, frame.typing, users()),
            ty => ty,
        }
    }

    pub(super) fn pursue(self, mut value: Value, pursuit: Pursuit) -> Value {
        for _ in 0..MAX_STEPS {
            if self.step(&mut value, pursuit).is_none() {
                break;
            }
        }
        value
    }

    pub(super) fn node(self, value: &Value) -> &'a Node {
        &self.model[value.graph][value.output.node]
    }

    /// An operand of the node that gives `value`.
    pub(super) fn operand(self, value: &Value, position: usize) -> Option<Value> {
        let output = self.model[value.graph].operand(value.output.node, position)?;
        Some(Value::new(value.callers.clone(), value.graph, output))
    }

    /// The number, if the value is a constant integer.
    pub(super) fn integer(self, mut value: Value) -> Option<i128> {
        for _ in 0..MAX_STEPS {
            if let Some(&folded) = self.model[value.graph].folded_integers.get(&value.output) {
                return Some(folded.into());
            } else if self.step(&mut value, Pursuit { leaves: true, through: &[] }).is_none() {
                break;
            }
        }
        let node = self.node(&value);
        self.integer_range(&value).filter(|_| node.kind == OpKind::Constant)?;
        self.model.names[node.caption].parse().ok()
    }

    /// The numbers that a value of an integer type can be.
    pub(super) fn integer_range(self, value: &Value) -> Option<std::ops::Range<i128>> {
        let graph = &self.model[value.graph];
        let ty = *graph.outputs(value.output.node, &graph.typing).get(value.output.port as usize)?;
        let Type::Tensor { dtype, .. } = &self.model.types[ty] else { return None };
        let count = 1_i128 << dtype.bits.filter(|bits| (1..=64).contains(bits))?;
        match dtype.kind {
            ElementKind::Signed => Some(-count / 2..count / 2),
            ElementKind::Unsigned => Some(0..count),
            _ => None,
        }
    }

    /// One step back. If there is none to take, the value is left as it was.
    fn step(self, value: &mut Value, pursuit: Pursuit) -> Option<()> {
        let (graph, Output { node, port }) = (&self.model[value.graph], value.output);
        let Some(forwarding) = graph[node].forwarding else {
            graph[node].primitive.filter(|primitive| pursuit.through.contains(primitive))?;
            value.output = graph.operand(node, 0)?;
            return Some(());
        };
        match forwarding {
            Forwarding::Identity | Forwarding::Copy => value.output = graph.operand(node, port as usize)?,
            Forwarding::Element(index) => {
                value.output = graph.operand(node, 0)?;
                value.elements.push(index);
            }
            Forwarding::Tuple => {
                value.output = graph.operand(node, *value.elements.last()? as usize)?;
                value.elements.pop();
            }
            Forwarding::Call | Forwarding::Fusion => {
                let site = graph.call_sites(node).next()?;
                let callee = graph.calls(node)[site.call].callee;
                value.output = (*self.model[callee].returns.get(port as usize)?)?;
                value.callers.push(Caller { graph: std::mem::replace(&mut value.graph, callee), site });
            }
            Forwarding::Loop => {
                self.is_unchanged(value.node(), port, &value.elements).then_some(())?;
                value.output = graph.operand(node, port as usize)?;
            }
            Forwarding::Parameter(position) => {
                let caller = value.callers.last().copied();
                let caller = caller.or_else(|| self.sole_caller(value.graph).filter(|_| pursuit.leaves))?;
                value.output = self.argument(caller, position, &value.elements)?;
                value.graph = caller.graph;
                value.callers.pop();
            }
            Forwarding::Branch | Forwarding::Return => return None,
        }
        Some(())
    }

    /// What `caller` gives for a parameter, if the parameter has that value in every run.
    fn argument(self, caller: Caller, position: u32, elements: &[u32]) -> Option<Output> {
        let (graph, node) = (&self.model[caller.graph], caller.site.node);
        let forwarding = graph[node].forwarding.filter(|forwarding| forwarding.runs_callees())?;
        (forwarding != Forwarding::Loop || self.is_unchanged(caller.node(), position, elements)).then_some(())?;
        graph.operand(node, graph.calls(node)[caller.site.call].first_operand.saturating_add(position) as usize)
    }

    fn is_unchanged(self, at: NodeRef, position: u32, elements: &[u32]) -> bool {
        self.loop_at(at).is_some_and(|it| it.role(position, elements).is_some_and(StateRole::is_invariant))
    }
}
