//! What HLO and StableHLO share: shape rules, explanations, and the order of definitions.
//!
//! A rule is a pure function from dimensions and typed attributes to the dimensions of the result. Element types,
//! callees and places in the text are left to each format's verifier.

pub mod codes;
pub mod convolution;
mod dims;
pub mod dot;
pub mod explain;
pub mod gather;
pub mod linear_algebra;
pub mod mesh;
pub mod movement;
mod operand;
pub mod order;
pub mod reduction;
pub mod slicing;
mod violation;
pub mod window;

pub use dims::{DimArithmetic, Dims, dims_fit, joined};
pub use operand::{NamedIntegers, Shaped, in_range};
pub use violation::{LabelTarget, ShapeRule, Violation, ensure};

use crate::graph::Primitive;

/// What a `compare` in this direction is.
pub fn comparison(direction: &str) -> Option<Primitive> {
    Some(match direction {
        "LT" => Primitive::Less,
        "LE" => Primitive::LessOrEqual,
        "GT" => Primitive::Greater,
        "GE" => Primitive::GreaterOrEqual,
        "NE" => Primitive::NotEqual,
        _ => return None,
    })
}

/// Whether the target of a `custom-call` is code, and not a note to the compiler.
pub fn may_compute(target: &str) -> bool {
    const NOTES: [&str; 7] =
        ["Sharding", "SPMD", "xla.sdy.", "annotate_device_placement", "LayoutConstraint", "MoveTo", "AllocateBuffer"];
    !NOTES.iter().any(|note| target.starts_with(note)) && target != "shape_assertion"
}
