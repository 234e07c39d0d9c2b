//! How often a graph runs.

use super::{Caller, ValueFlow};
use crate::graph::Forwarding;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runs {
    Exactly(u64),
    /// It lies in a branch, which may not be taken.
    AtMost(u64),
    Unknown,
}

impl Runs {
    pub const ONCE: Self = Self::Exactly(1);

    /// Of something that runs `inner` times in each of these runs.
    pub fn times(self, inner: Self) -> Self {
        match (self, inner, self.at_most().zip(inner.at_most()).and_then(|(a, b)| a.checked_mul(b))) {
            (Self::Exactly(0), ..) | (_, Self::Exactly(0), _) => Self::Exactly(0),
            (Self::Exactly(_), Self::Exactly(_), Some(product)) => Self::Exactly(product),
            (.., product) => product.map_or(Self::Unknown, Self::AtMost),
        }
    }

    pub fn plus(self, more: Self) -> Self {
        match (self, more, self.at_most().zip(more.at_most()).and_then(|(a, b)| a.checked_add(b))) {
            (Self::Exactly(_), Self::Exactly(_), Some(sum)) => Self::Exactly(sum),
            (.., sum) => sum.map_or(Self::Unknown, Self::AtMost),
        }
    }

    pub fn at_most(self) -> Option<u64> {
        if let Self::Exactly(count) | Self::AtMost(count) = self { Some(count) } else { None }
    }
}

impl ValueFlow<'_> {
    /// How often a callee runs for one run of its caller. A reducer's count is unknown.
    pub fn runs(self, caller: Caller) -> Runs {
        let counted =
            self.loop_at(caller.node()).and_then(|it| it.trips?.checked_add((it.condition == caller.site).into()));
        match self.model[caller.graph][caller.site.node].forwarding {
            Some(Forwarding::Call | Forwarding::Fusion) => Runs::ONCE,
            Some(Forwarding::Branch) => Runs::AtMost(1),
            _ => counted.map_or(Runs::Unknown, Runs::Exactly),
        }
    }
}
