//! Views of small models, for the tests of this module and of the scene.

use proptest::prelude::*;

use super::{Folding, ItemId, Subject, View, build};
use crate::graph::{GraphId, Model, cycle_errors};
use crate::source::Diagnostic;

pub fn subject<'a>(model: &'a Model, diagnostics: &'a [Diagnostic]) -> Subject<'a> {
    Subject::new(model, diagnostics, GraphId::MAIN)
}

/// With the model's cycles as its faults.
pub fn view_of(model: &Model, folding: &Folding) -> View {
    build(subject(model, &cycle_errors(&model[GraphId::MAIN], &model.names)), folding)
}

pub fn opening(keys: &[&str]) -> Folding {
    Folding { opened: keys.iter().map(|&key| key.into()).collect(), ..Folding::default() }
}

/// The sketch of a chain from `x` to `y` through `length` nodes, `n0`, `n1`, …, in each scope.
pub fn chain_through(scopes: impl IntoIterator<Item = impl AsRef<str>>, length: usize) -> String {
    let (mut sketch, mut last) = (String::from("x"), String::from("x"));
    for scope in scopes {
        for index in 0..length {
            let name = format!("{}n{index}", scope.as_ref());
            sketch += &format!("; {name}: {last}");
            last = name;
        }
    }
    format!("{sketch}; y: {last}")
}

/// Six scopes, too many and too alike for any to be open at first.
pub fn six_scopes() -> String {
    chain_through(["a/", "b/", "c/", "d/", "e/", "f/"], 12)
}

/// At least 70 nodes in odd scopes, with inputs that may be missing or make cycles.
pub fn any_sketch() -> impl Strategy<Value = String> {
    let node = ("(a/|b1/|b2/|é/|/){0,3}", prop::collection::vec(-2..12_i32, 0..3));
    prop::collection::vec(node, 70..160).prop_map(|nodes| {
        let name = |index: i32| format!("{}n{index}", nodes.get(index as usize).map_or("", |node| &node.0));
        let define = |(index, (_, backs)): (i32, &(String, Vec<i32>))| {
            format!("{}: {}", name(index), backs.iter().map(|back| name(index - back) + " ").collect::<String>())
        };
        (0..).zip(&nodes).map(define).collect::<Vec<_>>().join(";")
    })
}

impl View {
    pub fn titled(&self, title: &str) -> ItemId {
        self.ids()
            .find(|&id| &self.texts[self[id].title] == title)
            .unwrap_or_else(|| panic!("no box is titled {title}"))
    }

    /// The titles, with the contents of each open item in braces.
    pub fn sketch(&self) -> String {
        self.sketch_inside(None)
    }

    fn sketch_inside(&self, frame: Option<ItemId>) -> String {
        let one = |id: ItemId| {
            let inside =
                if self[id].is_open() { format!("{{{}}}", self.sketch_inside(Some(id))) } else { String::new() };
            format!("{}{}{inside}", &self.texts[self[id].title], &self.texts[self[id].note])
        };
        self.ids().filter(|&id| self[id].parent == frame).map(one).collect::<Vec<_>>().join("; ")
    }
}
