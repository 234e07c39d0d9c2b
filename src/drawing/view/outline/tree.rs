//! The groups of an outline, and what is in them.

use std::cell::OnceCell;

use crate::graph::NodeId;

/// What an open group shows.
#[derive(Default)]
pub struct OutlineLevel<'a> {
    /// The path that all the members share.
    pub scope: &'a str,
    /// If they are all named values, the path that their names share.
    pub path: &'a str,
    pub members: Vec<OutlineMember<'a>>,
    /// How many members the longest chain has.
    pub(super) ranks: usize,
}

pub enum OutlineMember<'a> {
    Node(NodeId),
    Group(Box<Group<'a>>),
}

pub struct Group<'a> {
    pub nodes: Vec<NodeId>,
    pub key: String,
    pub origin: GroupOrigin,
    /// Empty for a run of nodes that share no scope.
    pub name: String,
    pub(super) depth: usize,
    /// Filled when the group is first opened.
    pub(super) level: OnceCell<OutlineLevel<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum GroupOrigin {
    /// A name scope, or siblings whose names start alike.
    Named,
    /// This many siblings whose names differ only in their numbers.
    Stack(usize),
    /// The nth of so many stretches of the order.
    Run(usize, usize),
    /// Parameters with one path, or the state of a loop that has one role.
    Values,
}

impl<'a> OutlineMember<'a> {
    pub(super) fn group(nodes: Vec<NodeId>, key: String, origin: GroupOrigin, name: String, depth: usize) -> Self {
        Self::Group(Box::new(Group { nodes, key, origin, name, depth, level: OnceCell::new() }))
    }

    pub fn nodes(&self) -> &[NodeId] {
        match self {
            Self::Node(node) => std::slice::from_ref(node),
            Self::Group(group) => &group.nodes,
        }
    }

    pub(super) fn as_group(&self) -> Option<&Group<'a>> {
        match self {
            Self::Node(_) => None,
            Self::Group(group) => Some(group),
        }
    }
}
