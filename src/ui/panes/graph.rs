//! The middle pane: the way to the open graph, and the drawing with whatever stands in for it.

use std::sync::Arc;

use leptos::prelude::*;

use super::trace::{TraceBar, Tracer};
use crate::drawing::view::Overlay;
use crate::graph::{CallSite, NodePath};
use crate::source::wording::counted;
use crate::ui::app::{App, Stage};
use crate::ui::dialogs::Dialog;
use crate::ui::drawing::{Drawing, Intent};
use crate::ui::intake::is_within;
use crate::ui::widgets::{Icon, icons, with_code};
use crate::worker::protocol::{Breadcrumb, Move};

#[component]
pub fn Crumbs() -> impl IntoView {
    let app = App::get();
    let trail =
        Memo::new(move |_| app.view.navigation.get().map(|navigation| navigation.trail.clone()).unwrap_or_default());
    let graphs = Memo::new(move |_| app.check.overview.read().as_ref().map_or(0, |overview| overview.graphs));
    let crumb = move |(depth, Breadcrumb { graph, caller }): (usize, Breadcrumb)| {
        let is_open = depth + 1 == trail.read_untracked().len();
        let step = move || if is_open { Move::Select(None) } else { Move::Leave(depth) };
        view! {
            <button
                class="quiet"
                title=caller.map(|caller| format!("{graph}, called by {caller}"))
                aria-current=is_open.then_some("location")
                on:click=move |_| app.go(step())
            >
                {graph.clone()}
            </button>
        }
    };
    view! {
        <nav class="crumbs" aria-label="Open graph">{move || trail.get().into_iter().enumerate().map(crumb).collect_view()}</nav>
        <button class="quiet" hidden=move || graphs.get() < 2 on:click=move |_| app.dialog.set(Some(Dialog::Graphs))>
            <Icon path=icons::LIST/>
            {move || counted(graphs.get(), "graph")}
        </button>
    }
}

#[component]
pub fn GraphPane() -> impl IntoView {
    let app = App::get();
    // Until its scene has come, a new selection or overlay would mean other nodes in the old one.
    let selection = Memo::new(move |previous: Option<&Option<NodePath>>| match app.status.stage.get() {
        Some(Stage::LayingOut) => previous.cloned().flatten(),
        _ => Some(app.view.navigation.get()?.selected.as_ref()?.path.clone()),
    });
    let overlay = Memo::new_with_compare(
        move |previous: Option<&Arc<Overlay>>| match app.status.stage.get() {
            Some(Stage::LayingOut) => previous.cloned().unwrap_or_default(),
            _ => app.view.overlay.get(),
        },
        |old, new| old.map(Arc::as_ptr) != new.map(Arc::as_ptr),
    );
    let on_intent = Callback::new(move |intent| match intent {
        Intent::Select(path) => app.go(Move::Select(path)),
        Intent::Enter(NodePath { calls, node }) => {
            app.go(Move::Enter([calls, vec![CallSite { node, call: 0 }]].concat()))
        }
        Intent::Refold(folding) => app.go(Move::Refold(folding)),
        Intent::Find(query) => app.go(Move::Find(query)),
        Intent::Colour(colouring) => app.go(Move::Colour(colouring)),
        Intent::Painted => app.painted(),
    });
    let (tracer, colouring) =
        (Tracer::new(app), Memo::new(move |_| app.view.navigation.get()?.view_state.display.colouring));
    let failure = Memo::new(move |_| match app.is_blank() {
        true => Some(("type or paste a graph".into(), Some("it is drawn here as you type".into()))),
        false => app.check.overview.get()?.failure,
    });
    let work = Memo::new(move |_| match app.status.stage.get() {
        Some(Stage::Fetching) => Some(("Fetching…", 0)),
        Some(Stage::Reading) => Some(("Reading and checking…", 1)),
        Some(Stage::Grouping) => Some(("Grouping…", 2)),
        Some(Stage::LayingOut | Stage::Painting) => Some(("Laying out…", 3)),
        None => app.check.is_pending.get().then_some(("Checking…", 1)),
    });
    let reading = app.side_files.progress;
    let explanation = move |(message, hint): (String, Option<String>)| {
        view! { <div class="no-graph"><h2>{message}</h2><p>{hint.map(with_code)}</p></div> }
    };
    view! {
        <TraceBar tracer/>
        <div class="graph" on:keydown=move |event| if is_within(&event, "canvas") { tracer.press(&event) }>
            <Drawing
                shown=app.view.shown.into()
                selection=selection.into()
                overlay=overlay.into()
                file_name=Signal::derive(move || app.file_name())
                colouring=colouring.into()
                on_intent
            />
            {move || failure.get().map(explanation)}
            <div class="progress" role="status" hidden=move || work.get().is_none() && reading.read().is_none()>
                {move || work.get().map(|(text, step)| view! { {text}<progress aria-label="Steps done" max="4" value=step></progress> })}
                {move || reading.get().filter(|_| work.get().is_none()).map(|(name, part)| view! { {format!("Reading {name}…")}<progress aria-label="Part read" value=part></progress> })}
                <button hidden=move || app.status.stage.get().is_none() && reading.read().is_none() on:click=move |_| app.cancel()>"Cancel"</button>
            </div>
        </div>
    }
}
