//! The windows that convolutions and pooling slide over their operands.

use super::{DimArithmetic, ShapeRule, Shaped, Violation, ensure};
use crate::graph::Dim;
use crate::graph::arithmetic::Slide;
use crate::source::codes::INVALID_ATTRIBUTE;

#[derive(Clone, Copy, Debug)]
pub struct WindowDim {
    pub size: i64,
    pub stride: i64,
    pub padding: [i64; 2],
    pub base_dilation: i64,
    pub window_dilation: i64,
}

/// The dimensions that are left when the window, which is the attribute `key`, slides over every dimension.
pub fn windowed(operand: Shaped, key: &'static str, window: &[WindowDim]) -> ShapeRule {
    check_window(key, window)?;
    operand.one_per_dimension(key, window.len())?;
    Ok(operand.dims.iter().zip(window).map(|(&dim, window)| window.positions(dim)).collect())
}

pub fn check_window(key: &'static str, window: &[WindowDim]) -> ShapeRule<()> {
    let is_positive = |dim: &WindowDim| dim.size.min(dim.stride).min(dim.base_dilation).min(dim.window_dilation) > 0;
    ensure(window.iter().all(is_positive), || {
        Violation::new(INVALID_ATTRIBUTE, "needs a window whose sizes, strides and dilations are at least 1").on(key)
    })
}

impl WindowDim {
    /// In how many places the window fits along a dimension.
    pub fn positions(&self, dim: Dim) -> Dim {
        let dilated = |size: i128, dilation: i64| ((size - 1) * i128::from(dilation) + 1).max(0);
        dim.resized(|size| {
            let padded = dilated(size, self.base_dilation) + self.padding.map(i128::from).iter().sum::<i128>();
            (padded - dilated(self.size.into(), self.window_dilation)).div_euclid(self.stride.into()) + 1
        })
    }

    pub fn slide(&self, axis: usize, input: Dim, output: Dim) -> Slide {
        let &Self { size, stride, padding, base_dilation, window_dilation } = self;
        Slide { axis, input, output, size, stride, padding, base_dilation, window_dilation }
    }
}
