//! Nodes sorted into a few classes, for the drawing to tint or highlight: matches, colourings, differences.

use serde::{Deserialize, Serialize};

use crate::graph::{Model, NodeRef, OpKind};

/// At most one class for each node of a model. It knows nothing of any view.
#[derive(Clone, Debug)]
pub struct Marking {
    pub legend: Legend,
    /// By graph, then by node.
    pub of_nodes: Vec<Vec<Option<ClassId>>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Legend {
    /// Empty if the marking needs no legend.
    pub title: String,
    pub classes: Vec<LegendClass>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LegendClass {
    pub label: String,
    pub hue: Hue,
    /// A character that is drawn as a badge on these nodes, and with their count on the closed boxes that hide them.
    pub sign: Option<char>,
    /// The search that finds these nodes, if one does.
    pub query: Option<String>,
    /// How many nodes of the file its search finds or, if it has none, are marked with it.
    pub count: usize,
    /// On a scale of amounts, the least that is of this class.
    pub least: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassId(pub u8);

/// A colour by name. The palette gives it a value for each theme.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Hue {
    Green,
    Olive,
    Blue,
    Purple,
    Teal,
    Pink,
    Brown,
    Grey,
    Red,
    Amber,
    Yellow,
    Kind(OpKind),
    /// A step on a scale from little to much, below [`Hue::HEATS`].
    Heat(u8),
}

impl Hue {
    pub const HEATS: usize = 6;
}

impl Marking {
    pub fn new(model: &Model, title: impl Into<String>) -> Self {
        Self {
            legend: Legend { title: title.into(), classes: Vec::new() },
            of_nodes: model.graphs.iter().map(|graph| vec![None; graph.nodes().len()]).collect(),
        }
    }

    /// Adds a class to the legend, which has room for about a dozen.
    pub fn add_class(&mut self, class: LegendClass) -> ClassId {
        self.legend.classes.push(class);
        ClassId(self.legend.classes.len() as u8 - 1)
    }

    pub fn class_of(&self, NodeRef { graph, node }: NodeRef) -> Option<ClassId> {
        *self.of_nodes.get(graph.index())?.get(node.index())?
    }

    /// A node keeps the first class that it is given.
    pub fn mark(&mut self, NodeRef { graph, node }: NodeRef, class: ClassId) {
        let mark = &mut self.of_nodes[graph.index()][node.index()];
        if mark.is_none() {
            *mark = Some(class);
            self.legend.classes[usize::from(class.0)].count += 1;
        }
    }
}

impl Legend {
    /// On a scale of amounts, whose classes go from much to little. Nothing at all has no class.
    pub fn class_for(&self, amount: f32) -> Option<ClassId> {
        let position = self.classes.iter().position(|class| class.least.is_some_and(|least| amount >= least));
        position.filter(|_| amount > 0.0).map(|position| ClassId(position as u8))
    }
}

impl LegendClass {
    pub fn new(label: impl Into<String>, hue: Hue) -> Self {
        Self { label: label.into(), hue, sign: None, query: None, count: 0, least: None }
    }
}

impl std::ops::Index<ClassId> for Legend {
    type Output = LegendClass;

    fn index(&self, class: ClassId) -> &LegendClass {
        &self.classes[usize::from(class.0)]
    }
}
