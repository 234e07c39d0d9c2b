//! What a view is made of, in flat tables that cross between workers cheaply.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Index;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::graph::{CallSite, Flow, GraphId, InputKind, NodeId, NodePath, NodeRef, OpKind};
use crate::source::Severity;

/// The boxes and edges to draw, with their texts but no positions yet. It borrows nothing from the model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct View {
    /// Whether this is the flat view, in which every node and edge is laid out.
    pub is_flat: bool,
    /// An open item comes before those inside it.
    pub items: Vec<ViewItem>,
    pub edges: Vec<ViewEdge>,
    pub texts: Texts,
    /// Each graph that is drawn, with the calls that lead to it. The subject comes first, then callees opened in place.
    pub open_graphs: Vec<(GraphId, Vec<CallSite>)>,
    /// Inlined constants, each with the box of a user that shows its value.
    pub inlined: Vec<(ItemNode, ItemId)>,
    /// How many nodes a trace shows, or zero if it found no path.
    pub traced: Option<usize>,
    #[serde(skip)]
    pub node_to_item: NodeToItem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ItemId(pub u32);

/// One box of the drawing.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ViewItem {
    /// The open item that this one lies in.
    pub parent: Option<ItemId>,
    pub role: ItemRole,
    pub kind: OpKind,
    /// Whether its node lies outside the excerpt that is drawn.
    pub is_outside: bool,
    /// A node's op, or a group's name.
    pub title: TextId,
    /// Follows the title: a caption, and the constants among the operands.
    pub note: TextId,
    /// The second line: a node's short name, or a group's size.
    pub detail: TextId,
    pub step: Option<u32>,
    /// The worst fault in the item, or hidden inside it.
    pub fault: Option<Severity>,
    pub hidden_faults: u32,
    /// How much of a group each of [`OpKind::ALL`] makes up, out of 255.
    pub mix: Option<[u8; OpKind::ALL.len()]>,
    pub fold: Option<Fold>,
    /// The node that it shows. Groups, ghosts and stubs have none.
    pub node: Option<ItemNode>,
    /// A hash of names, by which the item is found again after an edit or a refold.
    pub identity: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemRole {
    #[default]
    Node,
    /// A node that refers to other graphs.
    Caller,
    /// An input that names no node.
    Ghost,
    Group,
    /// A group of repeated siblings.
    Stack,
    /// The neighbours on one side of a node that a trace leaves out. The key of its fold is that node's name.
    Stub(Flow),
}

/// The state of an item that opens in place.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fold {
    /// The key under which a [`super::Folding`] records whether it is open.
    pub key: TextId,
    pub is_open: bool,
}

/// A [`NodePath`] whose calls are a position in [`View::open_graphs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemNode {
    pub open_graph: u32,
    pub node: NodeId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ViewEdge {
    pub from: ItemId,
    pub to: ItemId,
    /// Which output of `from`. A group has one for each of its nodes.
    pub port: u32,
    pub kind: InputKind,
    /// Which input of `to`, unless it stands for several.
    pub input: Option<u32>,
    /// Whether the order of those inputs matters.
    pub is_numbered: bool,
    /// The shape of its tensor, or the number of tensors in a bundle.
    pub label: TextId,
    /// How many tensors it carries: zero for a control edge, and any number to or from a closed group.
    pub count: u32,
    pub fault: Option<Severity>,
    /// Whether it is left out of the layout. Its ends then show stubs, and it is drawn while one of them is selected or
    /// hovered.
    pub is_aside: bool,
}

/// The texts of an [`ViewItem`], before they are added to [`View::texts`].
#[derive(Default)]
pub struct ItemLabel<'a> {
    pub title: Cow<'a, str>,
    pub note: String,
    pub detail: Cow<'a, str>,
}

/// Which box shows or hides each node. It stays in the document worker when the view is sent to be laid out.
#[derive(Clone, Debug, Default)]
pub struct NodeToItem {
    pub(super) items: usize,
    /// Each of [`View::open_graphs`], with the placement of each of its nodes.
    pub(super) open_graphs: Vec<(GraphId, Vec<CallSite>, Vec<Placement>)>,
    /// Closed items, each with a graph that is called from inside it.
    pub(super) callees: Vec<(ItemId, GraphId)>,
    /// The plumbing that is in sight if it is wanted, and whether it was.
    pub(super) foldable: Vec<(NodeRef, bool)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Placement {
    Own(ItemId),
    InGroup(ItemId),
    /// A constant whose value is shown in this box of its user.
    Inlined(ItemId),
    Nowhere,
}

/// Many strings in one allocation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Texts {
    joined: String,
    ends: Vec<u32>,
}

/// The default is the empty string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextId(u32);

impl View {
    pub(super) fn add(&mut self, item: ViewItem, label: ItemLabel) -> ItemId {
        let [title, note, detail] = [&*label.title, &label.note, &label.detail].map(|text| self.texts.add(text));
        self.items.push(ViewItem { title, note, detail, ..item });
        ItemId(self.items.len() as u32 - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ItemId> + use<> {
        (0..self.items.len() as u32).map(ItemId)
    }

    pub fn path_of(&self, item: ItemId) -> Option<NodePath> {
        self[item].node.map(|at| NodePath { calls: self.open_graphs[at.open_graph as usize].1.clone(), node: at.node })
    }

    /// The node's own box or, for an inlined constant, the box of a user that shows its value.
    pub fn item_at(&self, path: &NodePath) -> Option<ItemId> {
        let open_graph = self.open_graphs.iter().position(|(_, calls)| *calls == path.calls)? as u32;
        let node = ItemNode { open_graph, node: path.node };
        let written_in = || self.inlined.iter().find(|inlined| inlined.0 == node).map(|inlined| inlined.1);
        self.ids().find(|&id| self[id].node == Some(node)).or_else(written_in)
    }

    /// A description of the item for screen readers.
    pub fn describe(&self, item: ItemId) -> String {
        let ViewItem { title, note, detail, step, fault, fold, .. } = self[item];
        let parts = [
            Some(format!("{}{}", &self.texts[title], &self.texts[note])),
            Some(self.texts[detail].to_owned()).filter(|detail| !detail.is_empty()),
            step.map(|step| format!("step {step}")),
            fault.map(|fault| format!("has {}s", fault.name())),
            fold.map(|fold| if fold.is_open { "open" } else { "closed" }.into()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The item, then the open items around it, from the inside out.
    pub fn lineage(&self, item: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(item), |&item| self[item].parent)
    }

    /// The two siblings that are, or hold, the ends of `edge`.
    pub fn siblings(&self, edge: &ViewEdge) -> (ItemId, ItemId) {
        let (mut from, mut to) = (edge.from, edge.to);
        while self[from].parent != self[to].parent {
            let later = if self[from].parent > self[to].parent { &mut from } else { &mut to };
            *later = self[*later].parent.unwrap_or(*later);
        }
        (from, to)
    }

    /// The open items that an edge passes the border of, on its way from `end` out to `sibling`.
    pub fn frames_between(&self, end: ItemId, sibling: ItemId) -> impl Iterator<Item = ItemId> {
        self.lineage(end).take_while(move |&item| item != sibling).filter_map(|item| self[item].parent)
    }
}

impl NodeToItem {
    /// Whether the view would have the same boxes if these nodes were wanted.
    pub fn suits(&self, is_wanted: impl Fn(NodeRef) -> bool) -> bool {
        self.foldable.iter().all(|&(at, was_wanted)| is_wanted(at) == was_wanted)
    }
}

impl Index<ItemId> for View {
    type Output = ViewItem;

    fn index(&self, item: ItemId) -> &ViewItem {
        &self.items[item.index()]
    }
}

impl ItemId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl ViewItem {
    pub fn is_open(&self) -> bool {
        self.fold.is_some_and(|fold| fold.is_open)
    }

    pub fn is_group(&self) -> bool {
        matches!(self.role, ItemRole::Group | ItemRole::Stack)
    }
}

/// A value for [`ViewItem::identity`].
pub fn identity(prefix: &str, name: &str) -> u32 {
    FxBuildHasher.hash_one((prefix, name)) as u32
}

impl ViewEdge {
    /// One that carries a tensor, and is no input of a node.
    pub(super) fn plain(from: ItemId, to: ItemId) -> Self {
        let (kind, label) = (InputKind::Data, TextId::default());
        Self { from, to, port: 0, kind, input: None, is_numbered: false, label, count: 1, fault: None, is_aside: false }
    }

    /// Makes this edge stand for `other` as well.
    pub(super) fn absorb(&mut self, other: &Self) {
        if self.count == 0 {
            self.label = other.label;
        }
        if self.kind != other.kind {
            self.kind = InputKind::Data;
        }
        self.count += other.count;
        self.fault = self.fault.max(other.fault);
        self.input = None;
    }
}

impl Texts {
    pub fn add(&mut self, text: &str) -> TextId {
        if text.is_empty() {
            return TextId::default();
        }
        self.joined += text;
        self.ends.push(self.joined.len() as u32);
        TextId(self.ends.len() as u32)
    }
}

impl Index<TextId> for Texts {
    type Output = str;

    fn index(&self, text: TextId) -> &str {
        let end_of = |id: u32| id.checked_sub(1).map_or(0, |index| self.ends[index as usize] as usize);
        &self.joined[end_of(text.0.saturating_sub(1))..end_of(text.0)]
    }
}
