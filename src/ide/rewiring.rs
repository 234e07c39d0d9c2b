//! Choosing a new source for an input: the outputs that fit are highlighted, and the others say why they do not.

use serde::{Deserialize, Serialize};

use super::Workspace;
use super::edits::no_longer_there;
use super::rows::{MAX_LISTED, Truncated};
use super::state::SourceChoice;
use crate::analysis::edit::{Candidate, InputSlot, Refusal, Rewiring};
use crate::analysis::marking::{Hue, LegendClass, Marking};
use crate::graph::{NodePath, NodeRef, Output};

const TYPE_ROOM: usize = 40;

/// One input of a node, by its position among all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InputRef {
    pub node: NodePath,
    pub input: u32,
}

#[derive(Serialize, Deserialize)]
pub enum SourceFilter {
    /// With this in their name.
    Named(String),
    Of(NodePath),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRow {
    pub output: Output,
    pub name: String,
    pub ty: String,
    pub objection: Option<String>,
    /// The message of a fault that it would bring to light.
    pub uncovers: Option<String>,
}

/// A data input that could take the place of its node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BypassChoice {
    pub index: usize,
    pub name: String,
    pub ty: String,
}

impl Workspace {
    pub fn slot_of(&self, InputRef { node: NodePath { calls, node }, input }: &InputRef) -> Result<InputSlot, Refusal> {
        let frame = self.frame_behind(calls).filter(|frame| frame.has(*node));
        Ok(frame.and_then(|frame| InputSlot::at(frame.graph(), *node, *input as usize)).ok_or_else(no_longer_there)?)
    }

    /// Starts the choice or, with `None`, ends it. The next move brings its highlights.
    pub fn choose_source(&mut self, input: Option<InputRef>) {
        let (choice, highlights) = input.and_then(|input| self.source_choice(input)).unzip();
        self.navigator.source_choice = choice;
        self.navigator.overlays.impose_highlights(highlights);
    }

    fn source_choice(&mut self, input: InputRef) -> Option<(SourceChoice, Marking)> {
        self.document.printed();
        let (slot, NodePath { calls, node }) = (self.slot_of(&input).ok()?, input.node);
        let editing = self.editing(&calls, &[node]).ok()?;
        let mut candidates = Rewiring::new(&editing, slot).ok()?.candidates();
        candidates.sort_by_key(|(output, candidate)| {
            (!candidate.fits(), *candidate != Candidate::Fits, output.node.0.abs_diff(node.0))
        });
        let mut highlights = Marking::new(editing.frame.model, "");
        let class = highlights.add_class(LegendClass::new("fits", Hue::Green));
        for (output, _) in candidates.iter().take_while(|(_, candidate)| candidate.fits()) {
            highlights.mark(NodeRef { graph: editing.frame.id, node: output.node }, class);
        }
        Some((SourceChoice { calls, candidates }, highlights))
    }

    /// An exact name comes first, and then those that fit. `None` if nothing is being chosen, or the filter's node
    /// lies in another graph.
    pub fn sources<'a>(&'a self, filter: &SourceFilter, rows: usize) -> Option<Truncated<SourceRow>> {
        let SourceChoice { calls, candidates } = self.navigator.source_choice.as_ref()?;
        let (_, frame) = self.as_written(calls)?;
        let found: Vec<_> = match filter {
            SourceFilter::Of(path) if path.calls != *calls => return None,
            SourceFilter::Of(path) => candidates.iter().filter(|(output, _)| output.node == path.node).collect(),
            SourceFilter::Named(typed) => {
                let ranked =
                    |it: &'a (Output, Candidate)| Some((closeness(&frame.output_name(it.0), typed.trim())?, it));
                let mut found: Vec<_> = candidates.iter().filter_map(ranked).collect();
                found.sort_by_key(|&(closeness, _)| closeness);
                found.into_iter().map(|(_, candidate)| candidate).collect()
            }
        };
        let source = |(output, candidate): &(Output, Candidate)| SourceRow {
            output: *output,
            name: frame.output_name(*output),
            ty: frame.model.describe(frame.type_of(*output), TYPE_ROOM),
            objection: match candidate {
                Candidate::Fits | Candidate::Uncovers(_) => None,
                Candidate::Present => Some("it is the source already".into()),
                Candidate::WrongShape => Some("its shape does not fit".into()),
                Candidate::WrongDtype => Some("its dtype does not fit".into()),
                Candidate::Cycle => Some("it would make a cycle".into()),
                Candidate::Breaks(message) => Some(message.clone()),
            },
            uncovers: if let Candidate::Uncovers(message) = candidate { Some(message.clone()) } else { None },
        };
        Some(Truncated::first(rows, found.into_iter(), source))
    }

    /// Empty unless the user must choose among them to bypass the node.
    pub fn bypass_choices(&mut self, NodePath { calls, node }: &NodePath) -> Vec<BypassChoice> {
        self.document.printed();
        let Ok(editing) = self.editing(calls, &[*node]) else { return Vec::new() };
        let frame = editing.frame;
        let choice = |(index, output)| BypassChoice {
            index,
            name: frame.output_name(output),
            ty: frame.model.describe(frame.type_of(output), TYPE_ROOM),
        };
        editing.bypass_choices(*node).into_iter().take(MAX_LISTED).map(choice).collect()
    }
}

/// How closely a name matches what was typed, best first. `None` if it does not.
fn closeness(name: &str, typed: &str) -> Option<u8> {
    // The source may write a name with a sigil, and a first output with its port.
    let bare = typed.strip_prefix('%').unwrap_or(typed);
    let spellings = [typed, bare, bare.strip_suffix(":0").unwrap_or(bare)];
    if let Some(position) = spellings.iter().position(|&spelling| spelling == name) {
        return Some(position as u8);
    }
    let (name, part) = (name.to_lowercase(), bare.to_lowercase());
    name.contains(&part).then(|| spellings.len() as u8 + u8::from(name != part))
}
