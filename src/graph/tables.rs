//! One graph as flat tables.

use std::ops::{Index, Range};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{CallSite, Forwarding, GraphId, Primitive, Symbol, TypeId, Typing};
use crate::source::Span;

/// A computation, a function, or a GraphDef's top level. Nodes are in source order.
#[derive(Default)]
pub struct Graph {
    pub name: Symbol,
    pub name_span: Span,
    /// The nodes whose values the graph returns.
    pub results: Vec<NodeId>,
    /// What becomes each output of a caller. `None` where that is at fault.
    pub returns: Vec<Option<Output>>,
    /// How often the bodies of its loops run, where the file says so.
    pub trip_counts: FxHashMap<NodeId, u64>,
    /// The integers that loops start with, where constant folding has found them.
    pub folded_integers: FxHashMap<Output, i64>,
    /// In an excerpt, the nodes that only stand for values which are defined outside it. In source order.
    pub outside: Vec<NodeId>,
    /// Whether source order is the order in which the compiler chose to run the nodes.
    pub is_scheduled: bool,
    /// The types that hold whoever calls the graph.
    pub typing: Typing,
    nodes: Vec<Node>,
    ends: Vec<RowEnds>,
    inputs: Vec<Input>,
    calls: Vec<Call>,
}

/// A node's position in its graph's tables. Valid only for the graph that issued it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    pub name: Symbol,
    pub op: Symbol,
    pub kind: OpKind,
    /// Whether the order of its operands makes no difference.
    pub is_commutative: bool,
    /// The path of the group that the node belongs in, with `/` between its parts. Empty at the top.
    pub scope: Symbol,
    /// A few characters to show beside the op: a scalar constant's value, a comparison's direction.
    pub caption: Symbol,
    /// What the user's program calls its value, with `/` between the parts of a path. Empty if the file does not say.
    pub label: Symbol,
    pub forwarding: Option<Forwarding>,
    pub primitive: Option<Primitive>,
    /// The whole definition.
    pub span: Span,
    pub name_span: Span,
}

/// The families of ops that the drawing tells apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OpKind {
    /// Parameters, placeholders and function arguments.
    Input,
    Constant,
    /// Variables and other state, with the ops that read and write them.
    State,
    Elementwise,
    /// Matrix products and convolutions.
    Contraction,
    /// Reductions, pooling, normalisation and sorting.
    Reduction,
    /// Ops that move or relabel data: reshape, slice, gather, tuple, identity.
    Movement,
    /// Calls, fusions, loops and branches.
    Control,
    /// Collectives, and transfers to and from the host.
    Communication,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub producer: Producer,
    /// Which of the producer's outputs. Zero for a control input.
    pub port: u32,
    pub kind: InputKind,
    /// Where the consumer names the producer. An error with a label inside it marks this edge.
    pub span: Span,
}

/// One of a node's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Output {
    pub node: NodeId,
    pub port: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Producer {
    Node(NodeId),
    /// A name that no node has. It is drawn as a ghost.
    Missing(Symbol),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum InputKind {
    Data,
    Control,
    /// Data that returns to the head of a loop. It makes no cycle and does not constrain the order.
    LoopBack,
    /// Data that a callee which is written inline reads directly. It is not among the operands that the node lists.
    Captured,
}

/// A node's reference to another graph.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    /// What the callee is to the node: `body`, `to_apply`, `then_branch`.
    pub role: Symbol,
    pub callee: GraphId,
    /// Where the caller names the callee, or where a callee that is written inline begins.
    pub span: Span,
    /// Which of the caller's inputs is the callee's first parameter.
    pub first_operand: u32,
    /// Whether it decides if a loop goes on.
    pub is_condition: bool,
}

/// Where a node's rows end in each table. They start where those of the node before it end.
#[derive(Clone, Copy, Default)]
struct RowEnds {
    inputs: u32,
    outputs: u32,
    calls: u32,
}

impl Graph {
    pub fn new(name: Symbol, name_span: Span) -> Self {
        Self { name, name_span, ..Self::default() }
    }

    pub fn reserve(&mut self, nodes: usize, inputs: usize) {
        self.nodes.reserve(nodes);
        self.ends.reserve(nodes);
        self.inputs.reserve(inputs);
    }

    /// Adds the next node. Its inputs may name nodes that are added later.
    pub fn push(
        &mut self,
        node: Node,
        inputs: impl IntoIterator<Item = Input>,
        outputs: impl IntoIterator<Item = TypeId>,
        calls: impl IntoIterator<Item = Call>,
    ) -> NodeId {
        self.nodes.push(node);
        self.inputs.extend(inputs);
        self.calls.extend(calls);
        self.typing.outputs.extend(outputs);
        self.typing.callees.resize(self.calls.len(), None);
        self.ends.push(RowEnds {
            inputs: self.inputs.len() as u32,
            outputs: self.typing.outputs.len() as u32,
            calls: self.calls.len() as u32,
        });
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + ExactSizeIterator + Clone + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    /// Data and control inputs together, as written.
    pub fn inputs(&self, node: NodeId) -> &[Input] {
        &self.inputs[self.input_rows(node)]
    }

    /// What the input at `position` carries, unless it is a control input or names no node.
    pub fn operand(&self, node: NodeId, position: usize) -> Option<Output> {
        self.inputs(node).get(position).filter(|input| input.kind != InputKind::Control)?.output()
    }

    pub fn set_label(&mut self, node: NodeId, label: Symbol) {
        self.nodes[node.index()].label = label;
    }

    pub fn calls(&self, node: NodeId) -> &[Call] {
        &self.calls[self.call_rows(node)]
    }

    /// The types of a node's outputs under `typing`, which is this graph's own or that of a call to it.
    pub fn outputs<'a>(&self, node: NodeId, typing: &'a Typing) -> &'a [TypeId] {
        &typing.outputs[self.output_rows(node)]
    }

    /// The type of the tensor that `input` receives.
    pub fn type_of(&self, input: &Input, typing: &Typing) -> TypeId {
        let producer = input.node().filter(|_| input.kind != InputKind::Control);
        let found = producer.and_then(|node| self.outputs(node, typing).get(input.port as usize));
        found.copied().unwrap_or(TypeId::UNKNOWN)
    }

    pub fn edge_count(&self) -> usize {
        self.inputs.len()
    }

    /// Numbers that are unique to each of a node's inputs, below [`Self::edge_count`].
    pub fn input_rows(&self, node: NodeId) -> Range<usize> {
        self.rows(node, |ends| ends.inputs)
    }

    pub fn call_sites(&self, node: NodeId) -> impl Iterator<Item = CallSite> + use<> {
        (0..self.calls(node).len()).map(move |call| CallSite { node, call })
    }

    /// A node's part of [`Typing::outputs`].
    pub fn output_rows(&self, node: NodeId) -> Range<usize> {
        self.rows(node, |ends| ends.outputs)
    }

    /// A node's part of [`Typing::callees`].
    pub fn call_rows(&self, node: NodeId) -> Range<usize> {
        self.rows(node, |ends| ends.calls)
    }

    fn rows(&self, node: NodeId, table: impl Fn(&RowEnds) -> u32) -> Range<usize> {
        let start = node.index().checked_sub(1).map_or(0, |previous| table(&self.ends[previous]));
        start as usize..table(&self.ends[node.index()]) as usize
    }
}

impl Index<NodeId> for Graph {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }
}

impl Node {
    pub fn label(&self) -> Option<Symbol> {
        Some(self.label).filter(|&label| label != Symbol::default())
    }
}

impl OpKind {
    /// In the order of their discriminants.
    pub const ALL: [Self; 10] = {
        use OpKind::*;
        [Input, Constant, State, Elementwise, Contraction, Reduction, Movement, Control, Communication, Other]
    };
}

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Input {
    pub fn node(&self) -> Option<NodeId> {
        match self.producer {
            Producer::Node(node) => Some(node),
            Producer::Missing(_) => None,
        }
    }

    pub fn output(&self) -> Option<Output> {
        Some(Output { node: self.node()?, port: self.port })
    }

    /// The node that must run before this input's consumer.
    pub fn prerequisite(&self) -> Option<NodeId> {
        self.node().filter(|_| self.kind != InputKind::LoopBack)
    }
}

/// An op without its dialect: `add`, of `stablehlo.add`.
pub fn short_op(op: &str) -> &str {
    op.split_once('.')
        .filter(|(dialect, _)| dialect.bytes().all(|byte| byte.is_ascii_lowercase()))
        .map_or(op, |it| it.1)
}
