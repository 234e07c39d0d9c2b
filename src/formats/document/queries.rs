//! What a document's frontend knows beyond the model. All of it can be asked before a binary file is printed.

use super::{Document, WithSource};
use crate::formats::{
    Attribute, Collective, ComparedAttribute, Differentiator, Overlap, Program, Rewriter, Storage, TensorLayout,
};
use crate::graph::arithmetic::{Contraction, Explanation};
use crate::graph::{GraphId, NodeId, NodeRef, OriginSource, Origins, Sizes, Typed};
use crate::source::Diagnostic;
use crate::source::refusals::{IMPOSSIBLE_EDIT, NO_GRADIENT};

impl Document {
    pub fn sizes(&self) -> &Sizes {
        self.sizes.get_or_init(|| Sizes::new(&self.model))
    }

    pub fn origins(&self) -> &Origins {
        self.origins.get_or_init(|| {
            let beside = self.debug_info.as_ref().and_then(|file| self.parsed.origins_in(file, &self.model));
            let beside = beside.filter(|origins| origins.frames().next().is_some());
            beside.unwrap_or_else(|| self.parsed.origins(self.parsed_text(), &self.model))
        })
    }

    /// Takes the Python stacks from a file that goes with this one, after edits too.
    pub fn attach_debug_info(&mut self, file: Vec<u8>) {
        self.debug_info = Some(file.into());
        self.origins.take();
    }

    pub fn attributes(&self, at: NodeRef) -> Vec<Attribute> {
        self.parsed.attributes(self.parsed_text(), at)
    }

    pub fn layouts(&self, at: NodeRef) -> Option<Vec<TensorLayout>> {
        self.parsed.layouts(self.parsed_text(), at)
    }

    /// The bytes of a node's outputs as their layouts pad them. `None` where the types say it all.
    pub fn padded_bytes(&self, at: NodeRef) -> Option<u64> {
        self.layouts(at)?.iter().try_fold(0_u64, |sum, layout| sum.checked_add(layout.bytes))
    }

    pub fn overlaps(&self, at: NodeRef) -> Vec<Overlap> {
        self.parsed.overlaps(at)
    }

    pub fn collective(&self, at: NodeRef) -> Option<Collective> {
        self.parsed.collective(self.parsed_text(), at)
    }

    pub fn is_opaque(&self, node: Typed) -> bool {
        self.parsed.is_opaque(self.parsed_text(), node)
    }

    pub fn program(&self) -> Program {
        self.parsed.program(self.parsed_text())
    }

    /// A quick test that spares most nodes a call of [`Self::attributes`].
    pub fn may_have_attribute(&self, at: NodeRef, name: &str) -> bool {
        self.parsed.may_have_attribute(at, self.model[at.graph][at.node].span.text(self.parsed_text()), name)
    }

    /// Gives `visit` the attributes that a comparison looks at, weights included.
    pub fn compared_attributes(
        &self,
        graph: GraphId,
        nodes: &[NodeId],
        visit: &mut dyn FnMut(NodeId, ComparedAttribute),
    ) {
        self.parsed.compared_attributes(self.parsed_text(), graph, nodes, visit);
    }

    pub fn compared_file_attributes(&self, visit: &mut dyn FnMut(ComparedAttribute)) {
        self.parsed.compared_file_attributes(self.parsed_text(), visit);
    }

    pub fn declares_types(&self) -> bool {
        self.parsed.declares_types()
    }

    pub fn contraction(&self, node: Typed) -> Option<Contraction> {
        self.parsed.contraction(self.parsed_text(), node)
    }

    pub fn explain(&self, node: Typed) -> Vec<Explanation> {
        let mut all = self.parsed.explain(self.parsed_text(), node);
        if let Some(sharding) = all.iter_mut().find(|explanation| explanation.title == "Sharding") {
            let spec = self.parsed.partition_spec(self.parsed_text(), node.at, self.mesh());
            sharding.sentences.splice(..0, spec.map(|spec| format!("`{spec}`")));
        }
        all
    }

    pub fn storage(&self, node: Typed) -> Storage {
        self.parsed.storage(self.parsed_text(), node)
    }

    pub fn facts(&self) -> Vec<Attribute> {
        self.parsed.facts(self.parsed_text())
    }

    pub fn accepts_shape_override(&self, at: NodeRef) -> bool {
        self.parsed.accepts_shape_override(at)
    }
}

impl OriginSource for Document {
    fn origins(&self) -> &Origins {
        self.origins()
    }
}

impl<'a> WithSource<'a> {
    pub fn rewriter(self) -> Result<Box<dyn Rewriter + 'a>, Box<Diagnostic>> {
        let Document { parsed, model, .. } = self.document;
        let refusal = |reason: &str| Box::new(Diagnostic::error(IMPOSSIBLE_EDIT, reason));
        match parsed.edit_obstacle() {
            Some(obstacle) => Err(refusal(&obstacle)),
            None => parsed
                .rewriter(self.source.text(), model)
                .ok_or_else(|| refusal("text that cannot be read cannot be changed")),
        }
    }

    pub fn differentiator(self) -> Result<Box<dyn Differentiator + 'a>, Box<Diagnostic>> {
        let Document { parsed, model, .. } = self.document;
        let differentiator = parsed.differentiator(self.source.text(), model).filter(|_| !model.graphs.is_empty());
        differentiator
            .ok_or_else(|| Diagnostic::error(NO_GRADIENT, "gradients can be added only to a TensorFlow graph").into())
    }
}
