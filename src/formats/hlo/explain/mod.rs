//! What an instruction's dense attributes mean, with its own numbers.

mod layout;
mod placement;
#[cfg(test)]
mod tests;

use super::ops::Op;
use super::shape::Shape;
use super::syntax::{Computation, HloModule, Instruction};
use super::{cost, memory};
use crate::formats::xla::explain::{indexing, titled, window};
use crate::formats::xla::gather::{GATHER, SCATTER};
use crate::graph::Typed;
use crate::graph::arithmetic::Explanation;

/// Attributes that make no sense in a faulty instruction are left out.
pub fn explain(module: &HloModule, text: &str, node: Typed) -> Vec<Explanation> {
    let instruction = module.instruction(node.at);
    let attributes = &instruction.attributes;
    let own = match node.op() {
        "gather" => {
            ("Gather", indexing::gather(&cost::indexing(attributes, &GATHER), attributes.integers("slice_sizes"), node))
        }
        "scatter" => {
            let count = instruction.operands().len() / 2;
            ("Scatter", indexing::scatter(&cost::indexing(attributes, &SCATTER), count, "`to_apply`", node))
        }
        "reduce-window" => ("Window", window(cost::window(attributes), node.input(0), node.output())),
        "select-and-scatter" => ("Window", window(cost::window(attributes), node.input(0), node.input(1))),
        _ => ("Replica groups", placement::replica_groups(module, instruction, text)),
    };
    let is_partitioned = memory::is_partitioned(module, text);
    let sharded = sharded_shape(&module.computations[module.position_of(node.at.graph)], instruction);
    let parts = [
        own,
        ("Sharding", sharded.and_then(|shape| placement::sharding(instruction, shape, text, is_partitioned))),
        ("Layout", layout::layout(instruction, text)),
    ];
    titled(parts)
}

/// The sharding of an `outfeed` describes the data that it sends, and not the token that it gives.
fn sharded_shape<'a>(computation: &'a Computation, instruction: &'a Instruction) -> Option<&'a Shape> {
    match instruction.op {
        Some(Op::Outfeed) => computation.producer(instruction.operands().first()?)?.shape.as_ref(),
        _ => instruction.shape.as_ref(),
    }
}
