//! The bar at the top of the page, and the notice under it.

use leptos::prelude::*;

use super::browser::files;
use super::dialogs::Dialog;
use super::search::SearchBox;
use super::widgets::{Icon, IconButton, icons};
use super::{App, intake};
use crate::source::wording::counted;
use crate::worker::protocol::Overview;

#[component]
pub fn Header() -> impl IntoView {
    let app = App::get();
    let is_closed = Memo::new(move |_| app.file.draft.read().is_none());
    let is_unread = move || app.check.overview.read().is_none();
    view! {
        <header class="top">
            <button class="quiet brand" title="Start page" on:click=move |_| if !is_closed.get() { app.go_home() }>
                <Icon path=icons::LOUPE/>
                <span>"graphloupe"</span>
            </button>
            <h1 class="file-name" hidden=is_closed title=move || app.file_name()>{move || app.file_name()}</h1>
            <span class="status" role="status">{move || app.check.overview.get().and_then(status)}</span>
            <SearchBox/>
            <button on:click=|_| intake::choose_file()>"Open"</button>
            <button class="wide-only" title="Choose a later file, and see what it changes" hidden=is_closed disabled=is_unread on:click=move |_| files::choose(move |file| app.compare_with(file))>
                "Compare"
            </button>
            <button hidden=is_closed on:click=move |_| app.dialog.set(Some(Dialog::Export))>"Export"</button>
            <button class="primary" hidden=is_closed disabled=is_unread on:click=move |_| app.dialog.set(Some(Dialog::Share))>
                "Share"
            </button>
            <button class="quiet square wide-only" title="Keys" aria-label="Keys" on:click=move |_| app.dialog.set(Some(Dialog::Keys))>
                "?"
            </button>
        </header>
    }
}

fn status(overview: Overview) -> Option<impl IntoView> {
    let (class, verdict) = match (overview.errors, overview.warnings) {
        (0, 0) => ("fine", "no errors".into()),
        (0, warnings) => ("warning", counted(warnings, "warning")),
        (errors, 0) => ("error", counted(errors, "error")),
        (errors, warnings) => ("error", format!("{}, {}", counted(errors, "error"), counted(warnings, "warning"))),
    };
    let size = format!("{} · {} · ", overview.format.title, counted(overview.nodes, "node"));
    overview.failure.is_none().then(|| view! { <span class="size">{size}</span><b class=class>{verdict}</b> })
}

#[component]
pub fn Notice() -> impl IntoView {
    let notice = App::get().status.notice;
    move || {
        notice.get().map(|text| {
            view! {
                <div class="notice" role="alert">
                    <span>{text}</span>
                    <IconButton path=icons::CLOSE label="Dismiss" on:click=move |_| notice.set(None)/>
                </div>
            }
        })
    }
}

#[component]
pub fn StalledNotice() -> impl IntoView {
    let is_stalled = App::get().worker().is_stalled();
    view! {
        <Show when=move || is_stalled.get()>
            <div class="notice" role="alert">
                <span>"A part of the page could not be loaded, and is being tried again. If the site has been updated, reload the page."</span>
            </div>
        </Show>
    }
}

#[component]
pub fn RewrittenNotice() -> impl IntoView {
    let app = App::get();
    view! {
        <Show when=move || app.file.rewritten.read().is_some()>
            <div class="notice uncovered" role="status">
                <span>"The file has been written again. Your edits are kept, and Back returns to them."</span>
                <button on:click=move |_| app.open_rewritten()>"Show the new file"</button>
                <IconButton path=icons::CLOSE label="Dismiss" on:click=move |_| app.file.rewritten.set(None)/>
            </div>
        </Show>
    }
}
