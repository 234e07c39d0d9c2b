//! Every request, sent through the encoding that the page uses.

mod calls;
mod comparing;
mod costs;
mod editing;
mod inspecting;
mod models;
mod navigation;
mod sharing;
mod typing;

use super::protocol::*;
use super::server::Server;
use crate::graph::{NodeId, NodePath};

const MODULE: &str = "HloModule m, is_scheduled=true
inner {
  p = f32[] parameter(0)
  ROOT n = f32[] negate(p)
}
unused { ROOT p = f32[] parameter(0) }
ENTRY main { // 😀
  p = f32[] parameter(0)
  called = f32[] call(p), to_apply=inner
  one = f32[] constant(1)
  ROOT sum = f32[] add(called, one)
}";

const GRAPH_DEF: &str = r#"
node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }
node { name: "count" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
node { name: "y" op: "Exp" input: "x" attr { key: "T" value { type: DT_FLOAT } } }
"#;

impl Server {
    fn of(file: impl Into<Vec<u8>>) -> Self {
        let mut server = Self::default();
        server.exchange(Open(Options::default()), file);
        server
    }

    fn ask<R: Request>(&mut self, request: R) -> R::Response {
        self.exchange(request, []).0
    }

    /// Where the move leads, as `main > inner: n`.
    fn go(&mut self, step: Move) -> String {
        let navigation = self.ask(Navigate(step)).unwrap().navigation;
        let trail: Vec<_> = navigation.trail.into_iter().map(|breadcrumb| breadcrumb.graph).collect();
        format!("{}: {}", trail.join(" > "), navigation.selected.map(|details| details.name.node).unwrap_or_default())
    }

    fn type_text(&mut self, text: &str) -> Overview {
        self.exchange(Recheck { options: Options::default(), has_text: true }, text).0
    }

    fn text(&mut self) -> String {
        String::from_utf8(self.exchange(GetText, []).1).unwrap()
    }

    /// The text after the editor has made these changes.
    fn changed(&mut self, changes: Vec<EditorChange>) -> String {
        let mut units: Vec<u16> = self.text().encode_utf16().collect();
        for EditorChange { range, insert } in changes.into_iter().rev() {
            units.splice(range.from as usize..range.to as usize, insert.encode_utf16());
        }
        String::from_utf16(&units).unwrap()
    }
}

fn described(rows: Truncated<InspectorRow>) -> Vec<String> {
    rows.shown.into_iter().map(|row| format!("{}: {}", row.name, row.remark)).collect()
}

fn binary_graph_def() -> Vec<u8> {
    Server::of(GRAPH_DEF).exchange(Export(Some("pb".into())), []).1
}

/// Where `part` of [`MODULE`] begins in the editor.
fn position(part: &str) -> u32 {
    MODULE[..MODULE.find(part).unwrap()].encode_utf16().count() as u32
}

fn cursor_on(part: &str) -> Move {
    Move::SelectAt(position(part))
}

fn in_open_graph(node: u32) -> NodePath {
    NodePath { calls: Vec::new(), node: NodeId(node) }
}
