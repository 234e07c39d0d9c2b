//! The colourings that the user can choose. Each class comes with the search that finds its nodes.

use serde::{Deserialize, Serialize};

use super::catalogue::{KIND_NAMES, tally};
use super::{Catalogue, Query, find, quoted};
use crate::analysis::marking::{Hue, LegendClass, Marking};
use crate::analysis::measure::{Costs, Measure};
use crate::graph::{NodeRef, OpKind};
use crate::source::wording::{clipped, printable};

/// For values that have no order, the commonest first. None is red or amber, which mean faults.
const HUES: [Hue; 7] = [Hue::Blue, Hue::Green, Hue::Pink, Hue::Brown, Hue::Purple, Hue::Teal, Hue::Olive];
const MAX_LABEL_LENGTH: usize = 200;

/// What the nodes are coloured by. Links store the names of the variants.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Colouring {
    Kind,
    Bytes,
    Dtype,
    Device,
    Sharding,
    Runs,
    Flops,
    Peak,
    Traffic,
    Time,
}

impl Colouring {
    pub const ALL: [Self; 10] = {
        use Colouring::*;
        [Kind, Bytes, Dtype, Device, Sharding, Runs, Flops, Peak, Traffic, Time]
    };

    pub fn title(self) -> &'static str {
        match self {
            Self::Kind => "Op kind",
            Self::Bytes => "Bytes",
            Self::Dtype => "Dtype",
            Self::Device => "Device",
            Self::Sharding => "Sharding",
            Self::Runs => "Runs",
            Self::Flops => "Share of FLOPs",
            Self::Peak => "Share of the peak",
            Self::Traffic => "Share of traffic",
            Self::Time => "Share of time",
        }
    }

    pub fn of_measure(measure: Measure) -> Self {
        [Self::Runs, Self::Flops, Self::Bytes, Self::Peak, Self::Traffic, Self::Time, Self::Time][measure as usize]
    }

    /// What it needs the costs for. The types alone tell the bytes.
    pub fn measure(self) -> Option<Measure> {
        Measure::ALL.into_iter().find(|&measure| self != Self::Bytes && Self::of_measure(measure) == self)
    }

    pub fn marking(self, catalogue: &Catalogue, costs: Option<&Costs>) -> Marking {
        if let Some((measure, costs)) = self.measure().zip(costs) {
            return costs.marking(catalogue.model, measure, self.title());
        }
        let mut marking = Marking::new(catalogue.model, self.title());
        let mut by_attribute = |name: &str| {
            let column = catalogue.column(name);
            by_value(
                &mut marking,
                &format!("attr:{name}="),
                column.iter().map(|(at, value)| (*at, &**value)).collect(),
            );
        };
        match self {
            Self::Device => by_attribute("device"),
            Self::Sharding => by_attribute("sharding"),
            Self::Kind => by_kind(&mut marking, catalogue),
            Self::Bytes => by_bytes(&mut marking, catalogue),
            Self::Runs | Self::Flops | Self::Peak | Self::Traffic | Self::Time => {}
            Self::Dtype => {
                let dtypes = catalogue.nodes().filter_map(|at| Some((at, catalogue.dtype(at)?)));
                by_value(&mut marking, "dtype:", dtypes.collect());
            }
        }
        // A node has one colour but may be found by several searches, as a tuple is by each of its dtypes.
        for class in marking.legend.classes.iter_mut().filter(|class| class.count > 0) {
            if let Some(Ok(Some(query))) = class.query.as_deref().map(Query::parse) {
                class.count = find(catalogue, &query).nodes.len();
            }
        }
        marking
    }
}

fn found_by(query: String, label: &str, hue: Hue) -> LegendClass {
    LegendClass { query: Some(query), ..LegendClass::new(printable(&clipped(label, MAX_LABEL_LENGTH)), hue) }
}

fn by_kind(marking: &mut Marking, catalogue: &Catalogue) {
    let class = |(kind, name)| marking.add_class(found_by(format!("kind:{name}"), name, Hue::Kind(kind)));
    let classes: Vec<_> = OpKind::ALL.into_iter().zip(KIND_NAMES).map(class).collect();
    let flow = catalogue.model.value_flow();
    catalogue.nodes().for_each(|at| marking.mark(at, classes[flow.apparent_kind(at) as usize]));
}

/// Powers of ten, down from that of the largest node.
fn by_bytes(marking: &mut Marking, catalogue: &Catalogue) {
    let power = |at| Some((at, catalogue.bytes(at)?.max(1).ilog10()));
    let powers: Vec<(NodeRef, u32)> = catalogue.nodes().filter_map(power).collect();
    let top = powers.iter().map(|&(_, power)| power).max().unwrap_or(0);
    let bottom = top.saturating_sub(Hue::HEATS as u32 - 1);
    let size = |power: u32, gap: &str| {
        format!("{}{gap}{}", 10_u32.pow(power % 3), ["B", "kB", "MB", "GB", "TB", "PB", "EB"][power as usize / 3])
    };
    let class = |power: u32| {
        let (from, below) = (format!("bytes:>={}", size(power, "")), format!("bytes:<{}", size(power + 1, "")));
        let (query, label) = match power == bottom {
            true => (below, format!("under {}", size(power + 1, " "))),
            false => (format!("{from} {below}"), format!("{} to {}", size(power, " "), size(power + 1, " "))),
        };
        marking.add_class(found_by(query, &label, Hue::Heat((Hue::HEATS as u32 - 1 - (top - power)) as u8)))
    };
    let classes: Vec<_> = (bottom..=top).rev().map(class).collect();
    powers.into_iter().for_each(|(at, power)| marking.mark(at, classes[(top - power.max(bottom)) as usize]));
}

/// A class for each of the commonest values, and one for all the others.
fn by_value(marking: &mut Marking, filter: &str, values: Vec<(NodeRef, &str)>) {
    let commonest = tally(&mut values.iter().map(|&(_, value)| value));
    let class =
        |(&(value, _), hue)| (value, marking.add_class(found_by(format!("{filter}{}", quoted(value)), value, hue)));
    let classes: Vec<_> = commonest.iter().zip(HUES).map(class).collect();
    let others = marking.add_class(LegendClass::new("others", Hue::Grey));
    for (at, value) in values {
        marking.mark(at, classes.iter().find(|(known, _)| *known == value).map_or(others, |&(_, class)| class));
    }
}
