//! Passing on the document as it is now shown: in a link, a part of it in a short link, or in one file with the page.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::link::{self, Baseline, Header};
use super::state::{NamedPath, ViewState};
use crate::formats::Options;
use crate::graph::{CallSite, Flow, Forwarding, NodeId, NodePath, Users};
use crate::source::wording::{byte_size, grouped};

/// The most edges between the selected node and another of its neighbourhood.
const MAX_RADIUS: u32 = 3;
/// In characters, for what comes before a link's fragment.
const BASE_ROOM: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LinkRequest {
    pub name: String,
    /// The name of the file that it is compared with.
    pub baseline: Option<String>,
    /// Whether to leave out metadata and weights.
    pub light: bool,
    /// Where the file is served, if the link is not to carry it.
    pub url: Option<String>,
    /// Whether to carry only the trace or, if there is none, the neighbourhood of the selection.
    pub is_part: bool,
}

impl Workspace {
    /// The fragment of a link. An error says why there is none.
    pub fn link(&mut self, request: LinkRequest) -> Result<String, String> {
        if request.is_part {
            return self.link_to_part(&request.name);
        }
        let (header, source) = self.as_shown(request);
        link::encode(&header, &source).ok_or_else(too_long)
    }

    /// What to append to the page's `one_file.html`.
    pub fn one_file_ending(&mut self, request: LinkRequest) -> Result<String, String> {
        let (header, source) = self.as_shown(request);
        link::one_file_ending(&header, &source)
            .ok_or_else(|| format!("one file holds no more than {} of text", byte_size(link::MAX_CONTENT_BYTES)))
    }

    fn as_shown(&mut self, LinkRequest { name, baseline, light, url, .. }: LinkRequest) -> (Header, Cow<'_, str>) {
        let document = self.document.printed();
        let source = if url.is_some() { "".into() } else { document.shared_text(light) };
        let old_text = self.comparison.as_mut().map(|comparison| comparison.old.printed().shared_text(light));
        let baseline = baseline.zip(old_text).map(|(name, text)| Baseline { name, text: text.into_owned() });
        let baseline_measurements = self.comparison.as_ref().map(|it| it.old.all_measurements()).unwrap_or_default();
        let options =
            Options { measurements: document.all_measurements(), baseline_measurements, ..document.options.clone() };
        let (view_state, has_place) = (self.navigator.view_state.clone(), self.navigator.drawn.is_some());
        let url = url.as_deref().map(link::with_scheme);
        (Header { name, options, view_state, has_place, url, baseline, ..Header::default() }, source)
    }

    /// The largest of the parts that fits a chat, or else the smallest.
    fn link_to_part(&mut self, name: &str) -> Result<String, String> {
        let (parts, room) = self.parts().ok_or("first select a node, or trace from one")?;
        let selected = self.navigator.view_state.selection.clone().map(|path| NamedPath { calls: Vec::new(), ..path });
        let mut outcome = Err(too_long());
        for (calls, nodes) in parts {
            let Ok(mut part) = self.extract(&calls, &nodes, 0) else {
                outcome = outcome.or(Err("this part cannot be cut out; Extract says why".into()));
                continue;
            };
            let header = Header {
                name: format!("part of {name}"),
                options: self.document.options.clone().without_side_files(),
                view_state: ViewState { selection: selected.clone(), ..ViewState::default() },
                ..Header::default()
            };
            outcome = link::encode(&header, &part.document.printed().condensed_text()).ok_or_else(too_long);
            if outcome.as_ref().is_ok_and(|fragment| fragment.len() + BASE_ROOM <= room) {
                break;
            }
        }
        outcome
    }

    /// Ever smaller parts, and how long a link to one should be at most.
    fn parts(&self) -> Option<(Vec<Part>, usize)> {
        if let Some(trace) = &self.navigator.view_state.folding.trace {
            let open = self.frame_behind(&[])?;
            let whole = (Vec::new(), trace.nodes(open));
            return Some(([whole].into_iter().chain(trace.nodes_beside_start(open)).collect(), link::CHAT_MESSAGE));
        }
        let NodePath { calls, node } = self.location()?.1?;
        let graph = self.frame_behind(&calls).filter(|frame| frame.has(node))?.graph();
        let users = Users::new(graph);
        let within = |radius| {
            let [above, below] =
                [Flow::Upstream, Flow::Downstream].map(|flow| flow.reach(graph, &users, vec![node], radius));
            // A loop would bring its whole body along.
            let is_small =
                |other: NodeId| !matches!(graph[other].forwarding, Some(Forwarding::Loop | Forwarding::Branch));
            let is_near =
                |&other: &NodeId| other == node || (above[other.index()] || below[other.index()]) && is_small(other);
            (calls.clone(), graph.ids().filter(is_near).collect())
        };
        Some(((0..=MAX_RADIUS).rev().map(within).collect(), link::CHAT_LINK))
    }
}

/// Some nodes, after the calls that lead to their graph.
type Part = (Vec<CallSite>, Vec<NodeId>);

fn too_long() -> String {
    format!("browsers open no link over {} characters", grouped(link::MAX_LENGTH))
}
