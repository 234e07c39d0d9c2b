//! The selected node or, with nothing selected, the open graph.

use std::sync::Arc;

use leptos::prelude::*;

use super::rows::{numbered, paragraphs, section, shortened, table};
use super::shape_override::{ShapeOverrideField, ShapeOverrides};
use crate::source::Severity;
use crate::source::wording::{counted, grouped};
use crate::ui::App;
use crate::ui::editing::{NodeActions, RewireButton, SourceChooser};
use crate::ui::widgets::{IconButton, elided, icons, with_code};
use crate::worker::protocol::{
    Figure, GetRows, GetStats, GraphSummary, InputRef, Move, NodeDetails, Overview, RowList,
};

/// Rows of each of the summary's lists, until the user asks for more.
const FEW: usize = 6;
const MANY_NODES: usize = 25_000;

#[component]
pub fn Inspector() -> impl IntoView {
    let app = App::get();
    let selected = Memo::new(move |_| app.view.navigation.get()?.selected.clone());
    let summary = Memo::new(move |_| Some(app.view.navigation.get()?.summary.clone()));
    let content = move || match selected.get() {
        Some(details) => node(app, details),
        None => summary.get().map(|summary| graph(app, summary)).into_any(),
    };
    view! { <aside class="inspector" aria-label="Inspector" tabindex="0">{content}<ShapeOverrides/></aside> }
}

fn node(app: App, details: NodeDetails) -> AnyView {
    let NodeDetails { path, op, step: (step, steps), faults, outputs, inputs, users, callees, attributes, .. } =
        details;
    let (name, is_present) = (details.name.node, !details.is_removed);
    let step = match step {
        _ if !is_present => "only in the earlier file".into(),
        Some(step) => format!("step {} of {}", grouped(step as usize), grouped(steps)),
        None => "blocked by a cycle".into(),
    };
    let fault = |(severity, message): (Severity, String)| {
        view! { <p class=format!("fault {}", severity.name())>{with_code(message)}</p> }
    };
    let change = details.change.map(|(change, remarks)| {
        let remarks = remarks.join("\n");
        let remarks = match details.successor {
            Some(at) => {
                view! { <button class="quiet" on:click=move |_| app.go(Move::Show(at))>{remarks}</button> }.into_any()
            }
            None => remarks.into_any(),
        };
        view! { <p class=format!("fault fate {}", change.name())><b>{change.name()}</b>{remarks}</p> }
    });
    let former_name =
        details.former_name.map(|was| view! { <p class="fault fate"><b>"renamed"</b>{format!("from {was}")}</p> });
    let (user, provenance) = (path.clone(), details.provenance);
    let rewire = move |input: usize| {
        let input_ref = InputRef { node: user.clone(), input: input as u32 };
        is_present.then(|| view! { <RewireButton input_ref/> }).into_any()
    };
    let heading = provenance.label.clone().unwrap_or_else(|| name.clone());
    let own_name =
        provenance.label.map(|_| view! { <p class="elided own-name" title=name.clone()>{elided(&name)}</p> });
    let header = view! {
        <header>
            <h2 class="elided" title=heading.clone() aria-label=heading.clone()>{elided(&heading)}</h2>
            <IconButton path=icons::CLOSE label="Clear the selection" on:click=move |_| app.go(Move::Select(None))/>
            {own_name}
            <p><b>{op.clone()}</b>{(!op.is_empty()).then_some(" · ")}{step}</p>
            {provenance.runs.map(|runs| view! { <p>{runs}</p> })}
        </header>
    };
    let parts = [
        header.into_any(),
        is_present.then(|| view! { <NodeActions path=path.clone() name=name.clone()/> }).into_any(),
        former_name.into_any(),
        change.into_any(),
        faults.into_iter().map(fault).collect_view().into_any(),
        numbered(RowList::Outputs, outputs, None),
        details.accepts_shape_override.then(|| view! { <ShapeOverrideField node=name/> }).into_any(),
        is_present.then(|| node_costs(app)).into_any(),
        section(RowList::Callees, callees),
        numbered(RowList::Inputs, inputs, Some(Arc::new(rewire))),
        view! { <SourceChooser/> }.into_any(),
        shortened(RowList::Sources, provenance.sources, FEW),
        shortened(RowList::State, provenance.state, 4 * FEW),
        shortened(RowList::Users, users, 2 * FEW),
        details
            .explanations
            .into_iter()
            .map(|(title, sentences)| paragraphs(title, sentences))
            .collect_view()
            .into_any(),
        shortened(RowList::Stack, details.stack, FEW),
        table("Attributes", attributes),
    ];
    Vec::from(parts).into_any()
}

fn graph(app: App, GraphSummary { name, nodes, edges, inputs, results, facts, entries, .. }: GraphSummary) -> AnyView {
    let (is_drawn, is_counted) = (app.is_drawn(), is_counted(app));
    let answer = app.answer_if(move || (is_drawn.get() && is_counted.get()).then_some(GetStats));
    let stats = Memo::new(move |_| answer.get().flatten());
    let parts = [
        view! { <header><h2 class="elided" title=name.clone() aria-label=name.clone()>{elided(&name)}</h2><p>{counted(nodes, "node")}" · "{counted(edges, "edge")}</p></header> }
            .into_any(),
        section(RowList::Entries, entries),
        (move || {
            let figures = stats.get().map(|stats| stats.figures).unwrap_or_default();
            (!figures.is_empty() || !is_counted.get()).then(|| totals(app, figures))
        })
        .into_any(),
        shortened(RowList::GraphInputs, inputs, FEW),
        shortened(RowList::Results, results, FEW),
        (move || stats.get().map(|stats| stats.lists.into_iter().map(|(list, rows)| shortened(list, rows, FEW)).collect_view())).into_any(),
        table("File", facts),
    ];
    Vec::from(parts).into_any()
}

/// Where counting the costs would hold up a search or a keystroke, it waits until the user opens their pane.
fn is_counted(app: App) -> Memo<bool> {
    let is_edited = move || app.file.draft.read().as_ref().is_some_and(|draft| draft.is_edited);
    let is_slow = move |graph: &Overview| graph.nodes > MANY_NODES && (graph.has_unknown_batch || is_edited());
    Memo::new(move |_| app.are_costs_shown.get() || !app.check.overview.read().as_ref().is_some_and(is_slow))
}

fn totals(app: App, figures: Vec<Figure>) -> AnyView {
    let total = |figure: Figure| {
        view! {
            <li>
                <div class="amount"><span>{figure.title()}</span><b>{figure.written()}</b></div>
                <p>{figure.qualifier()}</p>
                {figure.notes.into_iter().map(|note| view! { <p>{with_code(note)}</p> }).collect_view()}
            </li>
        }
    };
    view! {
        <section class="figures" aria-label="One run">
            <h3>"One run"<button class="link" hidden=app.are_costs_shown on:click=move |_| app.are_costs_shown.set(true)>"Where it goes"</button></h3>
            <ul>{figures.into_iter().map(total).collect_view()}</ul>
        </section>
    }
    .into_any()
}

/// They are asked for apart from the selection, which must not wait for them.
fn node_costs(app: App) -> impl IntoView {
    let is_counted = is_counted(app);
    let answer = app.answer_if(move || is_counted.get().then_some(GetRows(RowList::NodeCosts, FEW)));
    let rows = Memo::new(move |_| answer.get().flatten());
    move || rows.get().map(|rows| section(RowList::NodeCosts, rows))
}
