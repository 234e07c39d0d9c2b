//! Saves the text, the whole file, or one of its format's exports.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::one_file::OneFileButton;
use crate::ui::App;
use crate::ui::browser::download::{save_content, stem};
use crate::ui::panes::shape_override::UnsavedShapeOverrides;
use crate::ui::widgets::with_code;
use crate::worker::protocol::{Export, ExportFormat, GetLosses, WeightPresence};

/// Keeps browsers from adding an extension of their own.
const MEDIA_TYPE: &str = "application/octet-stream";

#[component]
pub fn ExportForm() -> impl IntoView {
    let app = App::get();
    let format = app.check.overview.get_untracked().map(|overview| overview.format).unwrap_or_default();
    let name = untrack(|| app.file_name());
    let (text_name, has_stubs) = (format.text_file_name(&name), format.capabilities.stubs);
    let shown = match format.weights {
        WeightPresence::InText => "Exactly what the source pane holds.".to_owned(),
        _ => format!("What the source pane holds, with stubs in place of large tensors, as `{text_name}`."),
    };
    let save_text = move |_| save_content(&text_name, &app.text_as_file(), MEDIA_TYPE);
    let conversion = |ExportFormat { title, extension }| {
        let name = format.saved_file_name(&format!("{}.{extension}", stem(&name)));
        view! { <Conversion name extension=Some(extension) title/> }
    };
    let own_name = format.saved_file_name(name.strip_suffix(".gz").unwrap_or(&name));
    view! {
        <UnsavedShapeOverrides/>
        <div class="export">
            {has_stubs.then(|| view! { <Conversion extension=None title="In the format it came in" name=own_name/> })}
            <button disabled=move || !app.source.is_loaded.get() on:click=save_text>"The text as shown"</button>
            <p class="remark">{with_code(shown)}</p>
            {format.exports.iter().cloned().map(conversion).collect_view()}
            <div><OneFileButton label="One HTML file"/></div>
            <p class="remark">"This page with the graph, its side files and this view. It opens from disk, with no network."</p>
        </div>
    }
}

#[component]
fn Conversion(extension: Option<String>, #[prop(into)] title: String, name: String) -> impl IntoView {
    let app = App::get();
    let extension = StoredValue::new(extension);
    let losses = app.answer_to(move || GetLosses(extension.get_value()));
    let refusal = RwSignal::new(None);
    let export = move |_| {
        let name = name.clone();
        let reply = app.worker().exchange(Export(extension.get_value()), &JsValue::NULL);
        spawn_local(async move {
            match reply.await {
                Some((Ok(()), bytes)) => save_content(&name, &bytes, MEDIA_TYPE),
                Some((Err(reason), _)) => drop(refusal.try_set(Some(reason))),
                None => {}
            }
        });
    };
    let remarks = move || {
        let cautions: Vec<String> = losses.get()?.into_iter().chain(refusal.get()).collect();
        let all_clear =
            cautions.is_empty().then(|| view! { <p class="remark">"The whole graph, with its weights."</p> });
        Some((
            all_clear,
            cautions.into_iter().map(|text| view! { <p class="caution">{with_code(text)}</p> }).collect_view(),
        ))
    };
    view! {
        <button disabled=move || losses.read().is_none() || app.check.is_pending.get() on:click=export>{title}</button>
        <div>{remarks}</div>
    }
}
