use super::crossed;
use crate::graph::{Dim, element_count};

/// The products of attention, where a library does them all in one call.
pub struct Attention {
    /// Batch, heads, queries and keys.
    pub scores: Vec<Dim>,
    /// Of a head's queries, and of its values.
    pub depths: [Dim; 2],
    pub is_backward: bool,
}

impl Attention {
    /// A mask may let the library skip some. The backward pass computes the scores again, and then four gradients.
    pub(super) fn terms(&self) -> Option<u128> {
        let [queries, values] = self.depths.map(|depth| depth.at_most().map(u128::from));
        let depth = if self.is_backward { 3 * queries? + 2 * values? } else { queries? + values? };
        element_count(self.scores.iter().copied()).filter(|_| !self.scores.is_empty())?.checked_mul(depth)
    }

    pub(super) fn sentences(&self) -> Vec<String> {
        vec![format!("Its scores are {}: batch, heads, queries and keys.", crossed(&self.scores))]
    }
}
