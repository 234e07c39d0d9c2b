//! Opens any graph of the file by its name.

use leptos::prelude::*;

use crate::source::wording::counted;
use crate::ui::App;
use crate::ui::widgets::MoreButton;
use crate::worker::protocol::{FindGraphs, GraphRow, MAX_LISTED, Move, Truncated};

#[component]
pub fn GraphChooser() -> impl IntoView {
    let app = App::get();
    let (filter, rows) = (RwSignal::new(String::new()), RwSignal::new(MAX_LISTED));
    let found = app.answer_to(move || FindGraphs(filter.get(), rows.get()));
    let open = move |id| {
        app.go(Move::OpenGraph(id));
        app.dialog.set(None);
    };
    let open_first = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        found.get().and_then(|found| found.shown.into_iter().next()).inspect(|first| open(first.id));
    };
    let row = move |GraphRow { id, name, nodes }| {
        view! { <li><button class="quiet" on:click=move |_| open(id)><b>{name}</b><span>{counted(nodes, "node")}</span></button></li> }
    };
    let lack = move || (found.get()?.total == 0).then_some("No graph has that in its name.");
    let left_out = Signal::derive(move || found.read().as_ref().map_or(0, Truncated::left_out));
    view! {
        <form on:submit=open_first>
            <input aria-label="Filter by name" placeholder="Filter by name" spellcheck="false" bind:value=filter/>
        </form>
        <ul class="graphs">{move || found.get().map(|found| found.shown.into_iter().map(row).collect_view())}</ul>
        <p class="remark">{lack}<MoreButton count=left_out on:click=move |_| rows.set(2 * rows.get())/></p>
    }
}
