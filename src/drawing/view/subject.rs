use crate::graph::{Caller, GraphId, Model, NodeRef, OriginSource, Typing};
use crate::source::Diagnostic;

/// The graph to draw, with the types and the diagnostics to show in it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub model: &'a Model,
    pub diagnostics: &'a [Diagnostic],
    pub graph: GraphId,
    pub typing: &'a Typing,
    /// The calls that lead to the graph, if the user came by them.
    pub callers: &'a [Caller],
    /// The stacks that name the groups that have no other name.
    pub python: Option<&'a dyn OriginSource>,
    /// Whether the user is after a node, which then gets a box even if it is plumbing.
    pub is_wanted: &'a dyn Fn(NodeRef) -> bool,
}

impl<'a> Subject<'a> {
    /// With no caller, no Python and nothing wanted.
    pub fn new(model: &'a Model, diagnostics: &'a [Diagnostic], graph: GraphId) -> Self {
        let typing = &model[graph].typing;
        Self { model, diagnostics, graph, typing, callers: &[], python: None, is_wanted: &|_| false }
    }
}
