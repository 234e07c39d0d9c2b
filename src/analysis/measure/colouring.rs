//! Colours nodes by their share of a cost.

use rustc_hash::FxHashMap;

use super::costs::{Costs, Measure};
use crate::analysis::marking::{Hue, LegendClass, Marking};
use crate::graph::{CallPath, CallSite, Model, NodeRef};

/// The least share of each class, and its label.
const SHARES: [(f32, &str); Hue::HEATS] = [
    (0.3, "over 30%"),
    (0.1, "10% to 30%"),
    (0.03, "3% to 10%"),
    (0.01, "1% to 3%"),
    (0.001, "0.1% to 1%"),
    (0.0, "under 0.1%"),
];
const RUNS: [(f32, &str); Hue::HEATS] = [
    (1e4, "10,000 or more"),
    (1e3, "1,000 to 9,999"),
    (100.0, "100 to 999"),
    (10.0, "10 to 99"),
    (2.0, "2 to 9"),
    (0.0, "once"),
];

impl Costs {
    /// A node counts with its callees. `drawn` has the document's ids, and perhaps more.
    pub fn marking(&self, drawn: &Model, measure: Measure, title: &str) -> Marking {
        let (mut marking, is_share) = (Marking::new(drawn, title), measure != Measure::Runs);
        for (heat, (least, label)) in (0..Hue::HEATS as u8).rev().zip(if is_share { SHARES } else { RUNS }) {
            marking.add_class(LegendClass { least: Some(least), ..LegendClass::new(label, Hue::Heat(heat)) });
        }
        let amounts =
            if is_share { self.inclusive(measure) } else { self.amounts.iter().map(|it| it[measure]).collect() };
        let mut sums = FxHashMap::<NodeRef, f64>::default();
        for (node, amount) in self.tree.nodes.iter().zip(amounts).filter(|&(_, amount)| amount > 0) {
            *sums.entry(node.at).or_default() += amount as f64;
        }
        let whole = if is_share { self.total[measure] as f64 } else { 1.0 };
        for (at, sum) in sums {
            marking.legend.class_for((sum / whole) as f32).into_iter().for_each(|class| marking.mark(at, class));
        }
        marking
    }

    /// For the calls that lead on from `open`, each node's share of the whole in the graph at their end.
    pub fn portions(&self, open: &CallPath, measure: Measure) -> impl Fn(&[CallSite]) -> Option<Vec<f64>> + use<'_> {
        let (inclusive, shares, whole) =
            (self.inclusive(measure), self.shares(measure), self.total[measure].max(1) as f64);
        let way = open
            .entered
            .strip_prefix(&self.tree.root.entered[..])
            .filter(|_| open.root == self.tree.root.root)
            .map(<[_]>::to_vec);
        move |calls| {
            let (instance, share) = self.follow(&[way.as_ref()?, calls].concat(), &shares)?;
            Some(inclusive[self.tree.nodes_of(instance)].iter().map(|&amount| amount as f64 * share / whole).collect())
        }
    }
}
