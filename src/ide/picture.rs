//! A graph's first view as a file: a picture, or the positions of its boxes and edges.

use std::borrow::Cow;

use serde::Serialize;

use super::Workspace;
pub use crate::drawing::layout::Size as NodeSize;
use crate::drawing::scene::{Arranger, Crop, Palette, Scene, Sheet};
use crate::drawing::view::{self, Folding, ItemId, Overlay, Subject, View};
use crate::graph::{GraphId, Model};

#[derive(Clone, Copy)]
pub struct DrawOptions {
    pub graph: GraphId,
    /// Every node and edge: no groups, nothing inlined or set aside.
    pub is_flat: bool,
    /// In place of the size that each node's label needs.
    pub node_size: Option<NodeSize>,
}

impl Workspace {
    pub fn svg(&self, options: DrawOptions) -> String {
        Sheet::new(&self.scene(options), &Palette::LIGHT, &Overlay::default(), Crop::None).to_svg()
    }

    pub fn layout_json(&self, options: DrawOptions) -> serde_json::Result<Vec<u8>> {
        layout_json(self.model(), &self.scene(options))
    }

    fn scene(&self, DrawOptions { graph, is_flat, node_size }: DrawOptions) -> Scene {
        let (model, diagnostics) = (self.model(), &self.document.diagnostics);
        let subject = Subject { python: Some(&self.document), ..Subject::new(model, diagnostics, graph) };
        let view = view::build(subject, &Folding { flat: is_flat, ..Folding::default() });
        Arranger::with_node_size(node_size).arrange(&view)
    }
}

#[derive(Serialize)]
struct LayoutJson<'a> {
    nodes: Vec<BoxJson<'a>>,
    edges: Vec<EdgeJson<'a>>,
}

#[derive(Serialize)]
struct BoxJson<'a> {
    name: &'a str,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    /// The open group or caller that it lies in.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<&'a str>,
}

#[derive(Serialize)]
struct EdgeJson<'a> {
    from: &'a str,
    to: &'a str,
    points: Vec<[f64; 2]>,
}

fn layout_json(model: &Model, scene: &Scene) -> serde_json::Result<Vec<u8>> {
    let view = &scene.view;
    let names: Vec<Cow<str>> = view.ids().map(|item| name_of(model, view, item)).collect();
    let name = |item: ItemId| &*names[item.index()];
    let nodes = view.ids().map(|item| {
        let (rect, centre) = (scene.rect(item), scene.rect(item).centre());
        let parent = view[item].parent.map(name);
        BoxJson { name: name(item), x: centre.x, y: centre.y, width: rect.width(), height: rect.height(), parent }
    });
    let edges = view.edges.iter().enumerate().filter(|(_, edge)| !edge.is_aside).map(|(index, edge)| EdgeJson {
        from: name(edge.from),
        to: name(edge.to),
        points: scene.route(index).iter().map(|point| [point.x, point.y]).collect(),
    });
    serde_json::to_vec(&LayoutJson { nodes: nodes.collect(), edges: edges.collect() })
}

/// A node's name, after the calls that lead to it, or a group's key.
fn name_of<'a>(model: &'a Model, view: &'a View, item: ItemId) -> Cow<'a, str> {
    let key_of = |item: ItemId| view[item].fold.map(|fold| &view.texts[fold.key]);
    let Some(place) = view[item].node else { return key_of(item).unwrap_or(&view.texts[view[item].title]).into() };
    let name = &model.names[model[view.open_graphs[place.open_graph as usize].0][place.node].name];
    match view[item].parent.and_then(key_of) {
        Some(frame) if place.open_graph > 0 => format!("{frame}/{name}").into(),
        _ => name.into(),
    }
}
