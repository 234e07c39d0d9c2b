//! The ops that values are followed through, by their family.

use crate::graph::{Forwarding, Primitive};

/// `caption` has the index of an element, or the direction of a comparison.
pub fn forwarding(family: &str, caption: &str) -> Option<Forwarding> {
    Some(match family {
        "func.call" | "composite" | "sdy.named_computation" | "sdy.manual_computation" => Forwarding::Call,
        "while" => Forwarding::Loop,
        "if" | "case" => Forwarding::Branch,
        "tuple" => Forwarding::Tuple,
        "get_tuple_element" => Forwarding::Element(caption.parse().ok()?),
        "return" | "func.return" => Forwarding::Return,
        "optimization_barrier" | "sdy.sharding_constraint" => Forwarding::Copy,
        _ => return None,
    })
}

/// `op` is without its dialect.
pub fn primitive(op: &str, caption: &str) -> Option<Primitive> {
    Some(match op {
        "add" => Primitive::Add,
        "subtract" => Primitive::Subtract,
        "and" => Primitive::And,
        "compare" => crate::formats::xla::comparison(caption)?,
        "dynamic_slice" => Primitive::Slice,
        "dynamic_update_slice" => Primitive::Update,
        "reshape" | "transpose" | "convert" => Primitive::Reshape,
        _ => return None,
    })
}
