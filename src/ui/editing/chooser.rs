//! Choosing a new source for an input, from a list.

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::{Input, Li};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use super::is_first_click;
use crate::ui::App;
use crate::ui::widgets::{IconButton, MoreButton, icons, with_code};
use crate::worker::protocol::{Edit, GetSources, InputRef, MAX_LISTED, SourceFilter, SourceRow, Truncated};

const SWITCH: &str = "M3 5h9M9.5 2.5L12 5 9.5 7.5M13 11H4M6.5 8.5L4 11l2.5 2.5";

#[component]
pub fn RewireButton(input_ref: InputRef) -> impl IntoView {
    let (app, ours) = (App::get(), input_ref.clone());
    // An attribute that is handed to a component can outlive it, so it reads no signal of the component's own.
    let is_chosen = move |input_ref: &InputRef| app.rewiring.read().as_ref() == Some(input_ref);
    view! {
        <IconButton
            path=SWITCH
            label="Rewire"
            attr:aria-pressed=move || is_chosen(&ours).to_string()
            attr:disabled=move || !app.can_edit()
            on:click=move |_| app.choose_source((!is_chosen(&input_ref)).then(|| input_ref.clone()))
        />
    }
}

#[component]
pub fn SourceChooser() -> impl IntoView {
    let app = App::get();
    move || app.rewiring.get().map(|input_ref| view! { <Sources input_ref/> })
}

#[component]
fn Sources(input_ref: InputRef) -> impl IntoView {
    let app = App::get();
    let (filter, field) = (app.edits.source_filter, NodeRef::<Input>::new());
    let rows = RwSignal::new(MAX_LISTED);
    let title = format!("New source for input {}", input_ref.input);
    let answer = app.answer_to(move || GetSources(SourceFilter::Named(filter.get()), rows.get()));
    let (sources, input_ref) = (Memo::new(move |_| answer.get().flatten()), StoredValue::new(input_ref));
    field.on_load(|field| request_animation_frame(move || drop(field.focus())));

    let marked = app.edits.marked_source;
    let move_mark = move |event: KeyboardEvent| {
        let last = sources.read().as_ref().map_or(0, |found| found.shown.len().saturating_sub(1));
        match event.key().as_str() {
            "ArrowDown" => marked.update(|marked| *marked = last.min(*marked + 1)),
            "ArrowUp" => marked.update(|marked| *marked = marked.saturating_sub(1)),
            _ => return,
        }
        event.prevent_default();
    };
    let choose_marked = move |event: SubmitEvent| {
        event.prevent_default();
        // The list may still be that of an earlier filter.
        let asked = app.worker().ask(GetSources(SourceFilter::Named(filter.get()), rows.get()));
        let (input_ref, position) = (input_ref.get_value(), marked.get());
        spawn_local(async move {
            let row = asked.await.flatten().and_then(|sources| sources.shown.into_iter().nth(position));
            row.inspect(|row| app.edit(Edit::Rewire(input_ref, row.output)));
        });
    };
    let row = move |(position, source)| view! { <Source source input_ref position/> };
    let lack = move || (sources.get()?.total == 0).then_some("No output has that in its name.");
    let left_out = Signal::derive(move || sources.read().as_ref().map_or(0, Truncated::left_out));
    // The focus may be anywhere, as it is during a drag.
    let escape = window_event_listener(leptos::ev::keydown, move |event| {
        if event.key() == "Escape" && app.dialog.read_untracked().is_none() {
            app.choose_source(None);
        }
    });
    on_cleanup(move || escape.remove());
    view! {
        <form class="sources listing" aria-label=title.clone() on:submit=choose_marked>
            <h3>{title.clone()}<IconButton path=icons::CLOSE label="Stop choosing" attr:r#type="button" on:click=move |_| app.choose_source(None)/></h3>
            <input node_ref=field aria-label="Filter by name" placeholder="Filter, or click a lit node" spellcheck="false" prop:value=filter on:input=move |event| app.filter_sources(event_target_value(&event)) on:keydown=move_mark/>
            <ol>{move || sources.get().map(|found| found.shown.into_iter().enumerate().map(row).collect_view())}</ol>
            <p>{lack}<MoreButton count=left_out on:click=move |_| rows.set(2 * rows.get())/></p>
        </form>
    }
}

#[component]
fn Source(source: SourceRow, input_ref: StoredValue<InputRef>, position: usize) -> impl IntoView {
    let (app, row) = (App::get(), NodeRef::<Li>::new());
    let SourceRow { output, name, ty, objection, uncovers } = source;
    let is_marked = move || app.edits.marked_source.get() == position;
    Effect::new(move || {
        if let Some(row) = row.try_get().flatten().filter(|_| is_marked()) {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            row.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
    let choose = move |event| {
        if is_first_click(&event) {
            app.edit(Edit::Rewire(input_ref.get_value(), output));
        }
    };
    let is_unfit = objection.is_some();
    let remark = objection.or(uncovers.map(|fault| format!("fits, and uncovers a fault: {fault}")));
    view! {
        <li node_ref=row class:unfit=is_unfit aria-current=move || is_marked().then_some("true")>
            <button type="button" class="link" on:click=choose>{name}</button>
            <span>{ty}</span>
            {remark.map(|remark| view! { <p>{with_code(remark)}</p> })}
        </li>
    }
}
