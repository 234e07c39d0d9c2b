//! Where the arithmetic, the memory, the traffic and the time go.
//!
//! `calls` finds how often each graph runs, and `places` where in the user's program each node lies. `costs` gives
//! each node its amounts, with `memory` and `times`. `sums` adds them up, and `figures` says how far to trust a total.

mod calls;
mod colouring;
mod costs;
mod figures;
mod memory;
mod places;
mod stats;
mod sums;
#[cfg(test)]
mod tests;
mod times;
mod work;

pub use costs::{Amounts, Costs, Measure};
pub use figures::{Basis, Figure};
pub use memory::{LiveBuffer, Memory};
pub use stats::{Stats, Total};
pub use sums::{Flame, Grouping, Sum};
pub use times::microseconds;
