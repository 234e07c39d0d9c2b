//! Gives each node its time in a profile.

use rustc_hash::FxHashMap;

use super::costs::{Costs, Measure};
use crate::formats::measurements::{ModuleProfile, OpTime};
use crate::graph::{Model, Runs, Symbol};

pub struct Times {
    /// How often the profile has the module running, over all steps and devices.
    pub executions: u64,
    /// In picoseconds, of the events that name no node.
    pub unmatched: u64,
    pub other_modules: usize,
}

impl Times {
    /// Fills in the times of `costs`. A node that lies in several instances is shared among them by their runs.
    pub(super) fn new(model: &Model, profile: &ModuleProfile, costs: &mut Costs) -> Self {
        let named = profile.ops.iter().filter_map(|op| Some((model.names.find(&op.0)?, (op, 0))));
        let mut ops: FxHashMap<Symbol, (&OpTime, u64)> = named.collect();
        let tree = &costs.tree;
        let name = |node: usize| model.node(tree.nodes[node].at).name;
        let weight = |node: usize| tree.runs(node).at_most().unwrap_or(1).max(1);
        for node in 0..tree.nodes.len() {
            ops.entry(name(node)).and_modify(|(_, runs)| *runs = runs.saturating_add(weight(node)));
        }

        let (mut own, mut votes) = (vec![0; tree.nodes.len()], FxHashMap::<u64, usize>::default());
        let total_of = |node: usize, callees: u64| {
            // A GPU has no event for a loop, and a CPU's callees may run side by side.
            let Some(&(&OpTime(_, events, time), runs)) = ops.get(&name(node)) else { return callees };
            if matches!(tree.runs(node), Runs::Exactly(_)) && events >= runs {
                *votes.entry(events / runs).or_default() += 1;
            }
            let total = (u128::from(time) * u128::from(weight(node)) / u128::from(runs)) as u64;
            own[node] = total.saturating_sub(callees);
            total
        };
        let totals = costs.bottom_up(total_of, Measure::Time);
        let matched = ops.values().filter(|(_, runs)| *runs > 0).map(|(op, _)| op.2).fold(0, u64::saturating_add);
        for (amounts, (own, total)) in costs.amounts.iter_mut().zip(own.into_iter().zip(totals)) {
            (amounts[Measure::Time], amounts[Measure::TotalTime]) = (own, total);
        }
        let commonest = votes.into_iter().max_by_key(|&(executions, votes)| (votes, std::cmp::Reverse(executions)));
        Self {
            executions: commonest.map_or(1, |(executions, _)| executions),
            unmatched: profile.picoseconds().saturating_sub(matched),
            other_modules: profile.other_modules,
        }
    }

    /// FLOP/s while these nodes ran.
    pub fn rate(&self, flops: u64, picoseconds: u64) -> Option<u64> {
        (flops > 0 && picoseconds > 0)
            .then(|| (flops as f64 * self.executions as f64 * 1e12 / picoseconds as f64) as u64)
    }
}

pub fn microseconds(picoseconds: u64) -> f64 {
    picoseconds as f64 / 1e6
}
