//! A graph together with the calls that lead to it, which decide its types.

use super::{
    CallSite, Caller, FrameGraph, Graph, GraphId, Model, NodeId, NodePath, NodeRef, Output, TypeId, Typed, Typing,
};

/// The open graph, and the way that led to it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CallPath {
    pub root: GraphId,
    pub entered: Vec<CallSite>,
}

/// A graph as one caller sees it.
#[derive(Clone, Copy)]
pub struct CallFrame<'a> {
    pub model: &'a Model,
    pub id: GraphId,
    pub typing: &'a Typing,
}

impl CallPath {
    /// The shortest way from the main graph to `target`, or `target` alone if nothing calls it.
    pub fn leading_to(model: &Model, target: GraphId) -> Self {
        Self::leading_to_frame(model, target, |frame| frame.id == target)
    }

    /// The same, by one of the calls of `target` that `fits`.
    pub fn leading_to_frame(model: &Model, target: GraphId, fits: impl Fn(&CallFrame) -> bool) -> Self {
        let entered = FrameGraph::new(CallFrame::root(model, GraphId::MAIN)).calls_to(fits).unwrap_or_default();
        Self { root: if entered.is_empty() { target } else { GraphId::MAIN }, entered }
    }

    /// The shortest way from `start` to `target`. Empty if there is none.
    pub fn calls_between(model: &Model, start: GraphId, target: GraphId) -> Vec<CallSite> {
        FrameGraph::new(CallFrame::root(model, start)).calls_to(|frame| frame.id == target).unwrap_or_default()
    }

    /// The root, and each graph that was entered from it.
    pub fn frames<'a>(&self, model: &'a Model) -> Vec<CallFrame<'a>> {
        CallFrame::root(model, self.root).trail(&self.entered).collect()
    }

    pub fn callers(&self, model: &Model) -> Vec<Caller> {
        let frames = CallFrame::root(model, self.root).trail(&self.entered);
        frames.zip(&self.entered).map(|(frame, &site)| Caller { graph: frame.id, site }).collect()
    }

    pub fn frame<'a>(&self, model: &'a Model) -> CallFrame<'a> {
        let root = CallFrame::root(model, self.root);
        root.trail(&self.entered).last().unwrap_or(root)
    }
}

impl<'a> CallFrame<'a> {
    pub fn root(model: &'a Model, id: GraphId) -> Self {
        Self { model, id, typing: &model[id].typing }
    }

    pub fn graph(self) -> &'a Graph {
        &self.model[self.id]
    }

    pub fn name(self) -> &'a str {
        &self.model.names[self.graph().name]
    }

    pub fn node_name(self, node: NodeId) -> &'a str {
        &self.model.names[self.graph()[node].name]
    }

    /// `name`, or `name:port`.
    pub fn output_name(self, Output { node, port }: Output) -> String {
        if port == 0 { self.node_name(node).into() } else { format!("{}:{port}", self.node_name(node)) }
    }

    pub fn type_of(self, Output { node, port }: Output) -> TypeId {
        self.graph().outputs(node, self.typing).get(port as usize).copied().unwrap_or(TypeId::UNKNOWN)
    }

    pub fn typed(self, node: NodeId) -> Typed<'a> {
        Typed { model: self.model, typing: self.typing, at: NodeRef { graph: self.id, node } }
    }

    /// `None` if the ids do not fit, as when the page clicks on a drawing of the text before an edit.
    pub fn follow(self, calls: &[CallSite]) -> Option<Self> {
        self.trail(calls).nth(calls.len())
    }

    pub fn locate(self, path: &NodePath) -> Option<(Self, NodeRef)> {
        let frame = self.follow(&path.calls).filter(|frame| frame.has(path.node))?;
        Some((frame, NodeRef { graph: frame.id, node: path.node }))
    }

    /// This frame, and then each that the calls lead to.
    pub fn trail(self, calls: &[CallSite]) -> impl Iterator<Item = Self> {
        let mut calls = calls.iter();
        std::iter::successors(Some(self), move |frame| frame.enter(*calls.next()?))
    }

    pub fn enter(self, site: CallSite) -> Option<Self> {
        let (id, typing) = self.has(site.node).then(|| self.model.enter(self.graph(), self.typing, site))??;
        Some(Self { id, typing, ..self })
    }

    /// Each call that is made here, with the frame that it leads to.
    pub fn callees(self) -> impl Iterator<Item = (CallSite, Self)> {
        let sites = self.graph().ids().flat_map(move |node| self.graph().call_sites(node));
        sites.filter_map(move |site| Some((site, self.enter(site)?)))
    }

    pub fn has(self, node: NodeId) -> bool {
        node.index() < self.graph().nodes().len()
    }
}
