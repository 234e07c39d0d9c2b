//! Answers each request from the workspace, and turns its byte spans into the editor's positions.

use std::mem::take;

use super::protocol::*;
use super::warm_up::warm_up;
use crate::drawing::scene::Arranger;
use crate::ide::{Action, Edited, Gradients, Refusal, SideFileReader, Workspace};
use crate::source::Diagnostic;
use crate::source::interruption::StaleTest;
use crate::source::refusals::IMPOSSIBLE_EDIT;

/// Characters that fit on a line of a refusal.
const REFUSAL_WIDTH: usize = 64;

#[derive(Default)]
pub struct Server {
    workspace: Workspace,
    arranger: Arranger,
    side_file: SideFileReader,
    /// Makes the test for the ticket of a [`CheckChanges`].
    watch_ticket: Option<fn(String) -> Option<StaleTest>>,
}

/// Files, texts and drawings travel beside a message and not in it, so that the page can pass them on
/// without copying them into its own memory.
#[derive(Default)]
pub struct Payload {
    pub received: Vec<u8>,
    pub to_send: Vec<u8>,
}

impl Server {
    pub fn new(watch_ticket: fn(String) -> Option<StaleTest>) -> Self {
        Self { watch_ticket: Some(watch_ticket), ..Self::default() }
    }

    /// The encoded response.
    pub fn respond(&mut self, request: AnyRequest, payload: &mut Payload) -> postcard::Result<Vec<u8>> {
        let (workspace, received, to_send) = (&mut self.workspace, take(&mut payload.received), &mut payload.to_send);
        match request {
            AnyRequest::Open(request) => reply(request, |Open(options)| {
                // The old document goes first: two large ones might not fit.
                drop(take(workspace));
                *workspace = Workspace::open(received, &options);
                workspace.overview()
            }),
            AnyRequest::AttachDebugInfo(request) => reply(request, |_| workspace.attach_debug_info(received)),
            AnyRequest::Recheck(request) => reply(request, |Recheck { options, has_text }| {
                workspace.recheck(has_text.then(|| String::from_utf8_lossy(&received).into()), &options);
                workspace.overview()
            }),
            AnyRequest::CheckChanges(request) => reply(request, |CheckChanges { options, length, ticket }| {
                let is_stale = ticket.and_then(|ticket| self.watch_ticket?(ticket));
                let changes = serde_json::from_slice(&received).ok();
                match changes.and_then(|changes| EditorChange::applied(changes, workspace.latest_text(), length)) {
                    None => Checked::OutOfStep,
                    Some(text) => match workspace.recheck_unless(is_stale, text, &options) {
                        true => Checked::Done(workspace.overview().into()),
                        false => Checked::GivenUp,
                    },
                }
            }),
            AnyRequest::GetText(request) => reply(request, |_| *to_send = workspace.print_source().text().into()),
            AnyRequest::WarmUp(request) => reply(request, |_| *to_send = encoded(warm_up())),
            AnyRequest::GetProblems(request) => reply(request, |GetProblems { count, width, unfold_notes }| {
                ProblemPage::new(workspace.diagnostics(), count, width, unfold_notes)
            }),
            AnyRequest::GetMarks(request) => reply(request, |_| Mark::all(workspace.diagnostics())),
            AnyRequest::GetHover(request) => reply(request, |GetHover(position)| {
                let source = workspace.source()?;
                Some(EditorHover::new(source, workspace.hover(source.offset_of_utf16(position))?))
            }),

            AnyRequest::Navigate(request) => reply(request, |Navigate(step)| navigate(workspace, step, to_send)),
            AnyRequest::LayOut(request) => reply(request, |_| {
                *to_send = encoded(postcard::from_bytes(&received).ok().map(|view| self.arranger.arrange(&view)));
            }),
            AnyRequest::GetCompletions(request) => {
                reply(request, |GetCompletions(typed)| workspace.completions(&typed))
            }
            AnyRequest::GetOrder(request) => reply(request, |GetOrder(kind, rows)| workspace.order_page(kind, rows)),
            AnyRequest::FindGraphs(request) => {
                reply(request, |FindGraphs(part, rows)| workspace.find_graphs(&part, rows))
            }
            AnyRequest::GetStats(request) => reply(request, |_| workspace.stats(MAX_LISTED)),
            AnyRequest::GetMemory(request) => reply(request, |GetMemory(kind)| workspace.memory_plot(kind)),
            AnyRequest::GetRows(request) => reply(request, |GetRows(list, rows)| workspace.rows(list, rows)),

            AnyRequest::GetCosts(request) => reply(request, |GetCosts(wanted)| workspace.cost_table(&wanted)),
            AnyRequest::ExportCosts(request) => reply(request, |ExportCosts(wanted)| {
                *to_send = workspace.cost_table(&wanted).map(|table| table.csv().into()).unwrap_or_default();
            }),
            AnyRequest::IsSideFile(request) => reply(request, |_| SideFileReader::recognises(&received)),
            AnyRequest::ReadSideFile(request) => reply(request, |ReadSideFile { is_first }| {
                if is_first {
                    self.side_file = SideFileReader::default();
                }
                self.side_file.push(&received)
            }),
            AnyRequest::AttachSideFile(request) => reply(request, |_| workspace.attach(take(&mut self.side_file))),

            AnyRequest::MakeLink(request) => reply(request, |MakeLink(link)| workspace.link(link)),
            AnyRequest::MakeOneFile(request) => reply(request, |MakeOneFile(link)| {
                workspace.one_file_ending(link).map(|ending| *to_send = ending.into())
            }),
            AnyRequest::ReadLink(request) => reply(request, |ReadLink(fragment)| {
                let mut header;
                (header, *to_send) = link::decode(&fragment)?;
                header.options.is_whole_text = header.url.is_none();
                Ok(header)
            }),
            AnyRequest::GetLosses(request) => reply(request, |GetLosses(to)| workspace.export_losses(to.as_deref())),
            AnyRequest::Export(request) => {
                reply(request, |Export(to)| workspace.export(to.as_deref()).map(|file| *to_send = file))
            }

            AnyRequest::Edit(request) => reply(request, |request| {
                let result = edit(workspace, request);
                edit_response(workspace, result)
            }),
            AnyRequest::Extract(request) => reply(request, |request| {
                extract(workspace, request, to_send).map_err(|refusal| reasons(workspace, &refusal))
            }),
            AnyRequest::ChooseSource(request) => reply(request, |ChooseSource(input)| workspace.choose_source(input)),
            AnyRequest::GetSources(request) => {
                reply(request, |GetSources(filter, rows)| workspace.sources(&filter, rows))
            }
            AnyRequest::GetBypassChoices(request) => {
                reply(request, |GetBypassChoices(path)| workspace.bypass_choices(&path))
            }
            AnyRequest::GetShapeOverrides(request) => reply(request, |_| workspace.shape_overrides_in_force()),
            AnyRequest::CountErrorsAsWritten(request) => reply(request, |_| workspace.errors_without_shape_overrides()),
            AnyRequest::FindTensors(request) => {
                reply(request, |FindTensors { filter, is_for_y }| workspace.gradient_tensors(&filter, is_for_y))
            }
            AnyRequest::CheckPrefix(request) => reply(request, |CheckPrefix(prefix)| {
                workspace.gradient_scope(&prefix).map_err(|refusal| reasons(workspace, &refusal))
            }),
            AnyRequest::AddGradients(request) => {
                reply(request, |AddGradients(wanted)| add_gradients(workspace, &wanted))
            }

            AnyRequest::Compare(request) => {
                reply(request, |_| workspace.compare_with(received).map(|()| workspace.overview()))
            }
            AnyRequest::EndComparison(request) => reply(request, |_| {
                workspace.end_comparison();
                workspace.overview()
            }),
            AnyRequest::GetChanges(request) => reply(request, |GetChanges(count)| workspace.changes(count)),
            AnyRequest::Scan(request) => reply(request, |Scan { followed }| workspace.scan(received, followed)),
        }
    }

    /// Goes through the same encoding as the page's requests do. Also returns the payload.
    #[cfg(any(test, fuzzing))]
    pub fn exchange<R: Request>(&mut self, request: R, received: impl Into<Vec<u8>>) -> (R::Response, Vec<u8>) {
        let mut payload = Payload { received: received.into(), to_send: Vec::new() };
        let request = postcard::from_bytes(&postcard::to_stdvec(&request.into()).unwrap()).unwrap();
        let response = self.respond(request, &mut payload).unwrap();
        (postcard::from_bytes(&response).unwrap(), payload.to_send)
    }
}

/// Holds each handler to the type of response that the page expects. It stays a function of its own, so that
/// `scripts/split/` can leave a request out of the core.
#[inline(never)]
fn reply<R: Request>(request: R, handle: impl FnOnce(R) -> R::Response) -> postcard::Result<Vec<u8>> {
    postcard::to_stdvec(&handle(request))
}

/// A payload, which is empty if there is nothing to send.
fn encoded(value: Option<impl serde::Serialize>) -> Vec<u8> {
    value.and_then(|value| postcard::to_stdvec(&value).ok()).unwrap_or_default()
}

fn navigate(workspace: &mut Workspace, step: Move, to_send: &mut Vec<u8>) -> Option<NavigationResponse> {
    let step = match step {
        Move::SelectAt(position) => Move::SelectAt(workspace.print_source().offset_of_utf16(position)),
        step => step,
    };
    let (navigation, view) = workspace.navigate(step)?;
    *to_send = encoded(view);
    let in_editor = |span: Option<_>| Some(EditorRange::new(workspace.source()?, span?));
    let graph_start = in_editor(workspace.graph_span()).map_or(0, |range| range.from);
    Some(NavigationResponse { navigation, definition: in_editor(workspace.selection_span()), graph_start })
}

fn edit(workspace: &mut Workspace, edit: Edit) -> Result<Edited, Refusal> {
    let (calls, action) = match edit {
        Edit::Sort { is_reversed } => (Vec::new(), Action::Sort { is_reversed, is_whole_file: false }),
        Edit::Rewire(input, source) => (input.node.calls.clone(), Action::Rewire(workspace.slot_of(&input)?, source)),
        Edit::Rename(at, name) => (at.calls, Action::Rename(at.node, name)),
        Edit::Delete(at) => (at.calls, Action::Delete(vec![at.node])),
        Edit::Bypass(at, kept) => (at.calls, Action::Bypass(at.node, kept)),
    };
    workspace.edit(&calls, &action)
}

fn extract(workspace: &mut Workspace, request: Extract, to_send: &mut Vec<u8>) -> Result<Format, Refusal> {
    let (calls, nodes) = workspace.nodes_in(request.nodes).unwrap_or_default();
    let extract = workspace.extract(&calls, &nodes, request.depth)?;
    *to_send = extract.export(None).map_err(|reason| Diagnostic::error(IMPOSSIBLE_EDIT, reason))?;
    Ok(extract.format().clone())
}

fn add_gradients(workspace: &mut Workspace, request: &GradientRequest) -> (EditResponse, AddedGradients) {
    let mut added = AddedGradients::default();
    let result = workspace.add_gradients(request).map(|(edited, Gradients { scope, tensors, warnings })| {
        added = AddedGradients { scope, tensors, warnings: warnings.into_iter().map(|it| it.message).collect() };
        edited
    });
    (edit_response(workspace, result), added)
}

fn edit_response(workspace: &mut Workspace, result: Result<Edited, Refusal>) -> EditResponse {
    let Edited { edits, result, uncovered } = result.map_err(|refusal| reasons(workspace, &refusal))?;
    let first = result.locate(&uncovered).first().map(|&first| Problem::new(first, REFUSAL_WIDTH));
    let uncovered = first.map(|first| UncoveredFaults { count: uncovered.len(), first });
    Ok(AcceptedEdit { changes: EditorChange::batch(workspace.print_source(), edits), uncovered })
}

fn reasons(workspace: &mut Workspace, refusal: &Refusal) -> Vec<Problem> {
    workspace.print_source();
    workspace.reasons(refusal).into_iter().map(|reason| Problem::new(reason, REFUSAL_WIDTH)).collect()
}
