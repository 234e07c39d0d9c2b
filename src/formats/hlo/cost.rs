//! Dots and convolutions as the model describes them, also where a GPU library has taken them over.

use super::syntax::{AttributeValue, Attributes, Instruction, WindowDim};
use crate::formats::xla::NamedIntegers;
use crate::formats::xla::convolution::ConvolutionAttributes;
use crate::formats::xla::gather::{IndexingKeys, IndexingNumbers};
use crate::graph::arithmetic::{Attention, Contraction, Factor, Product};
use crate::graph::{Dim, Typed};

pub fn contraction(instruction: &Instruction, text: &str, node: Typed) -> Option<Contraction> {
    let attributes = &instruction.attributes;
    let (first, second, output) = (node.input(0), node.input(1), node.output());
    let product = |axes: &dyn Fn(&'static str) -> Vec<usize>| {
        let factor =
            |dims: &[Dim], batch, summed| Factor { dims: dims.into(), batch: axes(batch), summed: axes(summed) };
        let left = factor(first?, "lhs_batch_dims", "lhs_contracting_dims");
        let right = factor(second?, "rhs_batch_dims", "rhs_contracting_dims");
        Some(Contraction::Product(Product { left, right, output: output?.into() }))
    };
    match attributes.text("custom_call_target", text).unwrap_or(node.op()) {
        "dot" | "scaled-dot" => product(&|key| axes(attributes, key)),
        "ragged-dot" => Some(product(&|key| axes(attributes, key))?.ragged(&axes(attributes, "lhs_ragged_dims"))),
        "convolution" | "__cudnn$convForward" | "__cudnn$convForwardGraph" | "__cudnn$convBiasActivationForward" => {
            convolution(attributes, first?, output?)
        }
        "__cudnn$convBackwardInput" => convolution(attributes, output?, first?),
        "__cudnn$convBackwardFilter" => convolution(attributes, first?, second?),
        "__cublas$gemm" | "__cublas$lt$matmul" | "__cublas$lt$matmul$f8" => {
            let config = attributes.text("backend_config", text).filter(|config| config.contains("lhs_contracting"))?;
            product(&|key| configured_axes(config, key.trim_end_matches("dims")))
        }
        target if target.starts_with("__cudnn$fmha") => {
            let config = attributes.text("backend_config", text)?.split_once("intermediate_tensor_shape")?.1;
            let scores =
                configured_axes(config, "dimensions").into_iter().map(|size| Dim::Known(size as u64)).collect();
            let depths = [*first?.last()?, *node.input(2)?.last()?];
            Some(Contraction::Attention(Attention { scores, depths, is_backward: target.contains("Backward") }))
        }
        _ => None,
    }
}

fn axes(attributes: &Attributes, key: &'static str) -> Vec<usize> {
    NamedIntegers { key, values: attributes.integers(key) }.positions()
}

pub fn indexing<'a>(attributes: &'a Attributes, keys: &IndexingKeys) -> IndexingNumbers<'a> {
    let integers = |key| NamedIntegers { key, values: attributes.integers(key) };
    IndexingNumbers::new(keys, integers, attributes.integer("index_vector_dim").unwrap_or(0))
}

pub fn window(attributes: &Attributes) -> &[WindowDim] {
    if let Some(AttributeValue::Window(window)) = attributes.value("window") { window } else { &[] }
}

pub fn convolution_attributes(attributes: &Attributes) -> Option<ConvolutionAttributes<'_>> {
    let AttributeValue::Labels(labels) = attributes.value("dim_labels")? else { return None };
    let [feature_groups, batch_groups] =
        ["feature_group_count", "batch_group_count"].map(|key| attributes.integer(key).unwrap_or(1));
    Some(ConvolutionAttributes { labels, window: window(attributes), feature_groups, batch_groups })
}

fn convolution(attributes: &Attributes, input: &[Dim], output: &[Dim]) -> Option<Contraction> {
    convolution_attributes(attributes)?.contraction(input, output)
}

/// The numbers in `"lhs_batch_dimensions":["0","1"]`, whose quotes older XLA escapes.
fn configured_axes(config: &str, key: &str) -> Vec<usize> {
    let list = config.split_once(key).and_then(|(_, rest)| rest.split(']').next()).unwrap_or_default();
    list.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}
