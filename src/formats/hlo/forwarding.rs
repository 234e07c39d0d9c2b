//! The instructions that values are followed through.

use super::ops::Op;
use super::syntax::{AttributeValue, Instruction};
use crate::formats::xla::comparison;
use crate::graph::{Forwarding, Primitive};

pub fn forwarding(instruction: &Instruction) -> Option<Forwarding> {
    let index = || {
        instruction.attributes.0.iter().find_map(|attribute| match attribute.value {
            AttributeValue::Integer(index) => index.try_into().ok(),
            _ => None,
        })
    };
    Some(match instruction.op? {
        Op::Call => Forwarding::Call,
        Op::Fusion => Forwarding::Fusion,
        Op::While => Forwarding::Loop,
        Op::Conditional => Forwarding::Branch,
        Op::Parameter => Forwarding::Parameter(instruction.parameter?.try_into().ok()?),
        Op::Tuple => Forwarding::Tuple,
        Op::GetTupleElement => Forwarding::Element(index()?),
        Op::Copy | Op::OptBarrier | Op::Domain => Forwarding::Copy,
        _ => return None,
    })
}

pub fn primitive(instruction: &Instruction) -> Option<Primitive> {
    Some(match instruction.op? {
        Op::Add => Primitive::Add,
        Op::Subtract => Primitive::Subtract,
        Op::And => Primitive::And,
        Op::Compare => comparison(instruction.attributes.choice("direction")?)?,
        Op::DynamicSlice => Primitive::Slice,
        Op::DynamicUpdateSlice => Primitive::Update,
        Op::Reshape | Op::Bitcast | Op::Transpose | Op::Convert => Primitive::Reshape,
        _ => return None,
    })
}

/// The `known_trip_count` that XLA has written into a loop's `backend_config`, as JSON or as JSON in a string.
pub fn trip_count(instruction: &Instruction, text: &str) -> Option<u64> {
    let config = instruction.attributes.get("backend_config")?.parts(text).1;
    let (known, _) = config.split_once("known_trip_count")?.1.split_once('}')?;
    // A count of zero is the default, which JSON leaves out.
    match known.split_once('{')?.1.rsplit(':').next()?.trim_matches(['\\', '"', ' ']) {
        "" => Some(0),
        count => count.parse().ok(),
    }
}
