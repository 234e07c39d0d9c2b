//! What a frontend says of a node, so that values can be followed through it.

/// How a node passes on values that others have computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forwarding {
    /// Each output is the operand at its position, and nothing is done to it.
    Identity,
    /// The same, but it moves the data or constrains the compiler, so it is worth seeing.
    Copy,
    /// It is the argument at this position of its graph.
    Parameter(u32),
    Tuple,
    /// It is this element of the tuple that it is given.
    Element(u32),
    /// It has no outputs, and only lists what its graph returns.
    Return,
    /// It runs its callee once on its operands, and has the callee's results.
    Call,
    /// A call whose callee is compiled as one kernel.
    Fusion,
    /// Its operands are the first state, its body returns the next, and its outputs are the last.
    Loop,
    /// Its first operand picks one of its callees.
    Branch,
}

/// The ops that loops are counted and sliced with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    Add,
    Subtract,
    And,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    NotEqual,
    /// A part of its first operand, at a place that the others give.
    Slice,
    /// Its first operand with a part replaced.
    Update,
    /// The elements of its first operand, in another shape, order or type.
    Reshape,
}

impl Forwarding {
    /// Whether it runs its callees on its operands, and takes its outputs from them.
    pub fn runs_callees(self) -> bool {
        matches!(self, Self::Call | Self::Fusion | Self::Loop | Self::Branch)
    }

    /// Whether it does nothing but name or pack values.
    pub fn is_plumbing(self) -> bool {
        !self.runs_callees() && self != Self::Copy
    }
}
