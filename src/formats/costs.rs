//! What a frontend says of a node or a file, so that its costs can be counted.

use serde::{Deserialize, Serialize};

/// What memory a node stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Outputs,
    /// Its outputs, whose elements are in the file.
    Literal,
    /// Its outputs, and none of the tensors in its callee.
    Fused,
    /// None of its own: it passes on what it is given.
    Borrowed,
    /// So many bytes, if that is known, which outlive the run.
    Variable(Option<u64>),
}

/// A part of an output that lies in the memory of a part of an operand. For a whole file, the output is the entry's
/// result and the operand one of its parameters. A part is a path of indices into tuples.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlap {
    pub output: Vec<usize>,
    pub operand: usize,
    pub part: Vec<usize>,
}

/// How one tensor is kept.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TensorLayout {
    /// With the padding of its tiles.
    pub bytes: u64,
    /// Zero for the device's main memory.
    pub space: u32,
}

/// An exchange between devices. Of an asynchronous one, only the start is.
#[derive(Clone, Debug, PartialEq)]
pub struct Collective {
    /// The element of its output that is the result, if the others are only context.
    pub result: Option<usize>,
    /// The devices that take part together. Empty if all do, or the file does not say.
    pub groups: Vec<Vec<u64>>,
}

/// Whose work and memory the shapes of a file describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Devices {
    #[default]
    One,
    /// One of so many, for which it has been partitioned.
    OneOf(u64),
    /// So many together, since it has not been partitioned yet.
    All(u64),
}

/// What holds for a whole file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// As a profile calls it. Empty if it has none.
    pub name: String,
    pub devices: Devices,
    /// Whether a compiler is still to fuse its elementwise ops.
    pub will_be_fused: bool,
    pub donations: Vec<Overlap>,
}
