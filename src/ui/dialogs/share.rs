//! Makes a link, and says where it will and will not work.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen_futures::JsFuture;

use super::Dialog;
use super::one_file::OneFileButton;
use crate::source::wording::counted;
use crate::ui::App;
use crate::ui::browser::fetch::Address;
use crate::ui::browser::{history, local_storage};
use crate::worker::protocol::{LinkRequest, MakeLink, link};

const BASE_KEY: &str = "graphloupe.base";
/// Above this many characters, most places refuse a link and a file is the better way.
const UNWIELDY: usize = 32_000;

#[component]
pub fn ShareForm() -> impl IntoView {
    let app = App::get();
    let stored_base = local_storage().and_then(|storage| storage.get_item(BASE_KEY).ok()?);
    let typed_base = RwSignal::new(stored_base.unwrap_or_default());
    Effect::new(move || drop(local_storage().map(|storage| storage.set_item(BASE_KEY, &typed_base.read()))));
    let base = move || non_blank(typed_base).unwrap_or_else(usual_base);
    let (light, file_url) = (RwSignal::new(false), RwSignal::new(String::new()));

    let is_part = RwSignal::new(false);
    let part = app.view.navigation.get_untracked().and_then(|navigation| {
        match (&navigation.view_state.folding.trace, &navigation.selected) {
            (Some(_), _) => Some("Only this part: the trace".to_owned()),
            (None, selected) => {
                selected.as_ref().map(|details| format!("Only this part: {} and its neighbours", details.name.node))
            }
        }
    });
    let fragment = app.answer_to(move || {
        MakeLink(LinkRequest {
            light: light.get(),
            url: non_blank(file_url),
            is_part: is_part.get(),
            ..untrack(|| app.link_request())
        })
    });
    let link = Memo::new(move |_| Some(link::join(&base(), fragment.read().as_ref()?.as_ref().ok()?)));
    let is_impossible = move || matches!(*fragment.read(), Some(Err(_)));
    let is_local = move || link::is_local(&link::join(&base(), ""));
    let is_file_better =
        move || is_local() || is_impossible() || link.read().as_ref().is_some_and(|link| link.len() > link::CHAT_LINK);
    let length = move || link.read().as_ref().map(String::len);
    let is_unwieldy = move || is_impossible() || length() > Some(UNWIELDY);
    let warnings = move || {
        let is_bad_url = non_blank(file_url).is_some_and(|url| Address::parse(&url).is_none());
        let warnings = [
            fragment.get().and_then(Result::err).map(|reason| format!("There is no link: {reason}.")),
            length().and_then(link::length_warning),
            is_unwieldy().then(|| "Share only a part, leave out metadata and weights, or send one file.".into()),
            is_local().then(|| {
                "This page's address is local, so the link will not open for others. They can paste it into their own \
                 graphloupe page, or you can set another base."
                    .into()
            }),
            is_bad_url.then(|| "The file's URL must be a plain http or https address.".into()),
        ];
        warnings.into_iter().flatten().map(|text: String| view! { <p class="caution">{text}</p> }).collect_view()
    };

    let has_stubs = untrack(|| app.capabilities().stubs);
    let outcome = RwSignal::new(None);
    Effect::new(move || link.with(|_| outcome.set(None)));
    let copy = move |_| {
        let (Some(link), clipboard) = (link.get(), window().navigator().clipboard()) else { return };
        spawn_local(async move {
            // Pages that are served over plain http have no clipboard.
            let copied = !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(&link)).await.is_ok();
            outcome.try_set(Some(if copied { "copied" } else { "select the link and copy it yourself" }));
        });
    };
    view! {
        <p class="remark">"The link holds the source, the open graph and the selection. No server sees them."</p>
        <p class="remark" hidden=!has_stubs>"Tensors that the source shows only by their size are not carried."</p>
        <div class="link-row">
            <input
                aria-label="Link"
                readonly
                prop:value=move || link.get().unwrap_or_default()
                on:focus:target=|event| event.target().select()
            />
            <button class="primary" disabled=move || link.read().is_none() on:click=copy>"Copy link"</button>
        </div>
        <p class="remark" role="status">
            {move || length().map(|length| counted(length, "character"))}
            {move || outcome.get().map(|outcome| format!(" · {outcome}"))}
        </p>
        {warnings}
        <div class="offers">
            <Show when=is_file_better><OneFileButton label="Save as one HTML file"/></Show>
            <button class="offer" hidden=move || !is_unwieldy() on:click=move |_| app.dialog.set(Some(Dialog::Extract))>
                "Extract a part to share…"
            </button>
        </div>
        <label class="switch" title="With its Python lines, in a link that fits a chat">
            <input type="checkbox" disabled=part.is_none() bind:checked=is_part/>
            {part.clone().unwrap_or_else(|| "Only a part: first select a node, or trace from one".into())}
        </label>
        <label class="switch">
            <input type="checkbox" disabled=move || is_part.get() || non_blank(file_url).is_some() bind:checked=light/>
            "Leave out metadata and weights"
        </label>
        <label class="field">
            "Base: where the page is served"
            <input type="url" placeholder=usual_base() bind:value=typed_base/>
        </label>
        <label class="field">
            "File URL: name a hosted copy of the file in place of its text and your edits"
            <input type="url" disabled=is_part placeholder="https://example.org/model.hlo.gz" bind:value=file_url/>
        </label>
    }
}

fn usual_base() -> String {
    link::PUBLIC_ADDRESS.map_or_else(history::page_address, String::from)
}

fn non_blank(field: RwSignal<String>) -> Option<String> {
    Some(field.read().trim().to_owned()).filter(|text| !text.is_empty())
}
