//! The ops that values are followed through.

use crate::graph::{Forwarding, Primitive};

pub fn forwarding(op: &str) -> Option<Forwarding> {
    Some(match op {
        "Identity" | "IdentityN" | "RefIdentity" | "ReadVariableOp" => Forwarding::Identity,
        "Snapshot" | "StopGradient" | "PreventGradient" | "EnsureShape" => Forwarding::Copy,
        "PartitionedCall" | "StatefulPartitionedCall" => Forwarding::Call,
        "If" | "StatelessIf" | "_If" | "Case" | "StatelessCase" => Forwarding::Branch,
        "While" | "StatelessWhile" | "_While" => Forwarding::Loop,
        _ => return None,
    })
}

pub fn primitive(op: &str) -> Option<Primitive> {
    Some(match op {
        "Add" | "AddV2" => Primitive::Add,
        "Sub" => Primitive::Subtract,
        "LogicalAnd" => Primitive::And,
        "Less" => Primitive::Less,
        "LessEqual" => Primitive::LessOrEqual,
        "Greater" => Primitive::Greater,
        "GreaterEqual" => Primitive::GreaterOrEqual,
        "NotEqual" => Primitive::NotEqual,
        "TensorListGetItem" | "StridedSlice" | "Slice" => Primitive::Slice,
        "TensorListSetItem" | "TensorListPushBack" => Primitive::Update,
        "Reshape" | "Squeeze" | "ExpandDims" | "Transpose" | "Cast" | "TensorListFromTensor" => Primitive::Reshape,
        _ => return None,
    })
}
