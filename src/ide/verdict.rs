//! What a change does to the totals.

use serde::{Deserialize, Serialize};

use crate::analysis::measure::{Basis, Costs, Figure, Measure};
use crate::formats::Document;

/// One total, before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FigureChange(pub Figure, pub Figure);

/// Like is compared with like: XLA's peak only with XLA's, and a time only with a time.
pub fn verdict(sides: [(&Document, &Costs); 2]) -> Vec<FigureChange> {
    let mut figures = sides.map(|(document, costs)| costs.figures(document));
    if !figures.iter().all(|side| side.iter().any(|figure| figure.basis == Basis::Xla)) {
        for (side, (document, costs)) in figures.iter_mut().zip(sides) {
            side.retain(|figure| figure.measure != Measure::Peak);
            side.extend(costs.estimated_peak(document));
        }
    }
    let change = |measure: Measure| {
        let [old, new] = figures.each_ref().map(|side| side.iter().find(|figure| figure.measure == measure).cloned());
        let none = |other: &Figure| Figure { amount: 0, basis: Basis::Exact, notes: Vec::new(), ..other.clone() };
        let is_counted = matches!(measure, Measure::Flops | Measure::Traffic);
        let or_none = |own: &Option<Figure>, other: &Option<Figure>| {
            own.clone().or(other.as_ref().filter(|_| is_counted).map(none))
        };
        Some(FigureChange(or_none(&old, &new)?, or_none(&new, &old)?))
    };
    [Measure::Peak, Measure::Flops, Measure::Traffic, Measure::Time].into_iter().filter_map(change).collect()
}

impl FigureChange {
    /// `4.2 MB → 8.4 MB`.
    pub fn amounts(&self) -> String {
        let Self(old, new) = self;
        if old.amount == new.amount { new.written() } else { format!("{} → {}", old.written(), new.written()) }
    }

    /// `+12%`, or `×3.5`.
    pub fn ratio(&self) -> String {
        let (old, new) = (self.0.amount, self.1.amount);
        let (percent, sign) = (100.0 * old.abs_diff(new) as f64 / old as f64, if new > old { '+' } else { '−' });
        match percent {
            _ if old == new => "same".into(),
            _ if old == 0 => "new".into(),
            ..0.1 => format!("{sign}<0.1%"),
            ..10.0 => format!("{sign}{percent:.1}%"),
            ..=100.0 => format!("{sign}{percent:.0}%"),
            _ => format!("×{:.1}", new as f64 / old as f64),
        }
    }

    pub fn qualifier(&self) -> String {
        let [old, new] = [&self.0, &self.1].map(Figure::qualifier);
        if old == new { new } else { format!("{old} → {new}") }
    }
}
