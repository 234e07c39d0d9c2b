//! Matrix products, convolutions and windows in a form that no format owns: what they cost, and what they mean.

mod attention;
mod convolution;
mod product;
mod window;

pub use attention::Attention;
pub use convolution::Convolution;
pub use product::{Factor, Product};
pub use window::Slide;

use super::Dim;

pub enum Contraction {
    Product(Product),
    Convolution(Convolution),
    Attention(Attention),
}

/// One dense part of a node, in plain sentences.
#[derive(Debug, PartialEq)]
pub struct Explanation {
    pub title: &'static str,
    pub sentences: Vec<String>,
}

impl Contraction {
    /// A multiplication and an addition for each term. `None` if a size is unknown, or the count overflows.
    pub fn flops(&self) -> Option<u128> {
        match self {
            Self::Product(product) => product.terms(),
            Self::Convolution(convolution) => convolution.terms(),
            Self::Attention(attention) => attention.terms(),
        }?
        .checked_mul(2)
    }

    /// Of a product that cuts these dimensions of its left operand into groups. Where they are summed over, the output
    /// has a matrix for each group, and each term goes into only one of them.
    pub fn ragged(mut self, dimensions: &[usize]) -> Self {
        if let Self::Product(Product { left, output, .. }) = &mut self
            && dimensions.iter().any(|dimension| left.summed.contains(dimension))
        {
            output.drain(..output.len().min(1));
        }
        self
    }

    pub fn explain(&self) -> Explanation {
        match self {
            Self::Product(product) => Explanation { title: "Matrix product", sentences: product.sentences() },
            Self::Convolution(convolution) => Explanation { title: "Convolution", sentences: convolution.sentences() },
            Self::Attention(attention) => Explanation { title: "Attention", sentences: attention.sentences() },
        }
    }
}

/// `8×128`.
pub fn crossed(sizes: impl IntoIterator<Item = impl ToString>) -> String {
    sizes.into_iter().map(|size| size.to_string()).collect::<Vec<_>>().join("×")
}

/// `dimension 2 (size 16)`, or `dimensions 0, 1 (sizes 2×8)`. `None` if `dims` lacks one of them.
pub fn sized_axes(axes: &[usize], dims: &[Dim]) -> Option<String> {
    let sizes: Vec<_> = axes.iter().map(|&axis| dims.get(axis)).collect::<Option<_>>()?;
    Some(format!("{} (size{} {})", named_axes(axes), if axes.len() == 1 { "" } else { "s" }, crossed(sizes)))
}

/// `dimension 2`, `dimensions 0, 1`, or `no dimension`.
pub fn named_axes(axes: &[usize]) -> String {
    match axes {
        [] => "no dimension".into(),
        [axis] => format!("dimension {axis}"),
        _ => format!("dimensions {}", axes.iter().map(usize::to_string).collect::<Vec<_>>().join(", ")),
    }
}
