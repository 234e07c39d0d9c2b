//! The colours and highlights of one view's boxes, worked out from markings of the nodes. A new overlay needs a
//! repaint, and no layout.

use serde::{Deserialize, Serialize};

use super::callees::PrunedCallGraph;
use super::parts::{ItemId, NodeToItem, Placement};
use crate::analysis::marking::{ClassId, Hue, Legend, LegendClass, Marking};
use crate::graph::{CallSite, Model};
use crate::source::CompactSort;

/// How many callees the counts of one overlay may look into, beyond the direct ones.
const MAX_INDIRECT: usize = 2_000_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    /// Marked boxes take the hue of their class, and the rest turn grey.
    pub tints: Option<OverlayLayer>,
    /// Marked boxes glow, and the rest fade.
    pub highlights: Option<OverlayLayer>,
}

/// One marking of nodes, mapped to the boxes of one view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OverlayLayer {
    pub legend: Legend,
    /// The items that show or hide a highlighted or badged node, sorted by item. They stay visible at any zoom.
    pub landmarks: Vec<(ItemId, Hue)>,
    own: Vec<Option<ClassId>>,
    /// Sorted by item, then by class.
    shares: Vec<Share>,
    /// If the marking is of a cost, the part of it that each item shows or hides.
    portions: Vec<f32>,
}

/// How many nodes of one class, or of none, an item hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Share {
    item: ItemId,
    class: Option<ClassId>,
    count: u32,
}

impl NodeToItem {
    /// `model` is the one that the view was built from.
    pub fn overlay(&self, model: &Model, tints: Option<&Marking>, highlights: Option<&Marking>) -> Overlay {
        Overlay {
            tints: tints.map(|marking| self.layer(model, marking, false)),
            highlights: highlights.map(|marking| self.layer(model, marking, true)),
        }
    }

    /// Classes each item, groups too, by its part of a cost, and lets the legend count items.
    /// `portions` gives those of the nodes behind some calls.
    pub fn apportion(&self, layer: &mut OverlayLayer, portions: impl Fn(&[CallSite]) -> Option<Vec<f64>>) {
        layer.portions = vec![0.0; self.items];
        for (_, calls, placements) in &self.open_graphs {
            for (&placement, portion) in placements.iter().zip(portions(calls).unwrap_or_default()) {
                if let Placement::Own(item) | Placement::InGroup(item) | Placement::Inlined(item) = placement {
                    layer.portions[item.index()] += portion as f32;
                }
            }
        }
        layer.own = layer.portions.iter().map(|&portion| layer.legend.class_for(portion)).collect();
        for (class, position) in layer.legend.classes.iter_mut().zip(0..) {
            class.count = layer.own.iter().filter(|&&own| own == Some(ClassId(position))).count();
        }
    }

    fn layer(&self, model: &Model, marking: &Marking, is_highlight: bool) -> OverlayLayer {
        let legend = marking.legend.clone();
        let counted = |class: Option<ClassId>| class.filter(|&class| is_highlight || legend[class].sign.is_some());
        let mut own = vec![None; self.items];
        let mut shares = self.shares_behind_calls(model, marking, &counted);
        for (graph, _, placements) in &self.open_graphs {
            let classes = marking.of_nodes.get(graph.index()).into_iter().flatten().copied();
            for (&placement, class) in placements.iter().zip(classes.chain(std::iter::repeat(None))) {
                match placement {
                    Placement::Own(item) => own[item.index()] = class,
                    Placement::InGroup(item) if !is_highlight => add(&mut shares, Share { item, class, count: 1 }),
                    Placement::InGroup(item) | Placement::Inlined(item) if counted(class).is_some() => {
                        add(&mut shares, Share { item, class, count: 1 });
                    }
                    _ => {}
                }
            }
        }
        let shares = merged(shares);

        let classes = (0..).map(ItemId).zip(own.iter().copied()).chain(shares.iter().map(|s| (s.item, s.class)));
        let mut landmarks: Vec<_> =
            classes.filter_map(|(item, class)| Some((item, legend[counted(class)?].hue))).collect();
        landmarks.compact_sort_by_key(|landmark| landmark.0);
        landmarks.dedup_by_key(|landmark| landmark.0);
        OverlayLayer { legend, landmarks, own, shares, portions: Vec::new() }
    }

    /// The marked nodes in the callees of closed items. A graph counts once for each item that leads to it.
    fn shares_behind_calls(
        &self,
        model: &Model,
        marking: &Marking,
        counted: &dyn Fn(Option<ClassId>) -> Option<ClassId>,
    ) -> Vec<Share> {
        let tally = |classes: &Vec<Option<ClassId>>| {
            let marked = classes.iter().filter(|&&class| counted(class).is_some());
            merged(marked.map(|&class| Share { item: ItemId(0), class, count: 1 }).collect())
        };
        let tallies: Vec<Vec<Share>> = marking.of_nodes.iter().map(tally).collect();
        let tally_of = |graph: usize| tallies.get(graph).map_or(&[][..], Vec::as_slice);
        let callees = |graph: usize| {
            let graph = &model.graphs[graph];
            graph.ids().flat_map(|node| graph.calls(node)).map(|call| call.callee.index())
        };
        let call_graph = PrunedCallGraph::new(model.graphs.len(), callees, |graph| !tally_of(graph).is_empty());
        let by_item = || self.callees.chunk_by(|a, b| a.0 == b.0);
        let (mut shares, budget) = (Vec::new(), MAX_INDIRECT / by_item().count().max(1));
        for callees in by_item() {
            for graph in call_graph.follow(callees.iter().map(|callee| callee.1.index()), budget) {
                tally_of(graph).iter().for_each(|&share| add(&mut shares, Share { item: callees[0].0, ..share }));
            }
        }
        shares
    }
}

/// Adds to the last share if it has the same item and class. That is the usual case, and leaves little to sort.
fn add(shares: &mut Vec<Share>, share: Share) {
    match shares.last_mut() {
        Some(last) if (last.item, last.class) == (share.item, share.class) => last.count += share.count,
        _ => shares.push(share),
    }
}

fn merged(mut shares: Vec<Share>) -> Vec<Share> {
    shares.compact_sort();
    let mut merged = Vec::new();
    shares.into_iter().for_each(|share| add(&mut merged, share));
    merged
}

impl OverlayLayer {
    /// The class of the item's own node.
    pub fn class_of(&self, item: ItemId) -> Option<&LegendClass> {
        Some(&self.legend[(*self.own.get(item.index())?)?])
    }

    /// How many nodes of each class the item hides. Only tints count the nodes that have no class.
    pub fn hidden_in(&self, item: ItemId) -> impl Iterator<Item = (Option<&LegendClass>, u32)> + Clone {
        let shares = self.shares[self.shares.partition_point(|share| share.item < item)..].iter();
        let own = shares.take_while(move |share| share.item == item);
        own.map(|share| (share.class.map(|class| &self.legend[class]), share.count))
    }

    /// The item's part of the cost, if that is worth writing on it.
    pub fn portion_of(&self, item: ItemId) -> Option<f32> {
        self.portions.get(item.index()).copied().filter(|&portion| portion >= 0.01)
    }

    pub fn costly_items(&self) -> impl Iterator<Item = ItemId> {
        (0..self.portions.len() as u32).map(ItemId).filter(|&item| self.portion_of(item).is_some())
    }

    pub fn is_landmark(&self, item: ItemId) -> bool {
        self.landmarks.binary_search_by_key(&item, |landmark| landmark.0).is_ok()
    }
}
