//! The costs that were last worked out.

use std::rc::Rc;

use crate::analysis::measure::Costs;
use crate::formats::Document;
use crate::graph::{CallPath, GraphId, Model};

/// Of the whole program, and of the open graph.
#[derive(Default)]
pub struct CostCache([Option<Rc<Costs>>; 2]);

impl CostCache {
    pub fn of(&mut self, document: &mut Document, root: CallPath) -> Rc<Costs> {
        let is_program = program_around(&document.model, &root) == root;
        let slot = &mut self.0[usize::from(!is_program)];
        slot.take_if(|known| known.tree.root != root);
        let new = || {
            // The batch's size is set in the text.
            if document.has_unknown_batch() {
                document.printed();
            }
            Costs::new(document, root, document.profile().filter(|_| is_program)).into()
        };
        slot.get_or_insert_with(new).clone()
    }

    /// Of the program where the file is best opened.
    pub fn of_start(&mut self, document: &mut Document) -> Rc<Costs> {
        let entered = document.model.entries.first().map(|entry| entry.path.clone()).unwrap_or_default();
        self.of(document, CallPath { root: GraphId::MAIN, entered })
    }
}

/// The signature that a graph is a part of, or else the graph that its path starts from.
pub fn program_around(model: &Model, open: &CallPath) -> CallPath {
    let entry = model.entries.iter().find(|entry| open.root == GraphId::MAIN && open.entered.starts_with(&entry.path));
    CallPath { root: open.root, entered: entry.map(|entry| entry.path.clone()).unwrap_or_default() }
}
