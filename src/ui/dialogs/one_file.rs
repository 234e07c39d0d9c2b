//! Saves the page, the graph and the view as one HTML file.

use js_sys::Array;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use crate::ui::App;
use crate::ui::browser::describe;
use crate::ui::browser::download::{save_page, stem};
use crate::ui::browser::fetch::Address;
use crate::worker::protocol::MakeOneFile;

#[component]
pub fn OneFileButton(label: &'static str) -> impl IntoView {
    let app = App::get();
    let (is_saving, failure) = (RwSignal::new(false), RwSignal::new(None));
    let save = move |_| {
        is_saving.set(true);
        spawn_local(async move {
            failure.try_set(save_one_file(app).await.err());
            is_saving.try_set(false);
        });
    };
    let is_unready = move || is_saving.get() || app.state() != "ready";
    view! {
        <button class="offer" disabled=is_unready on:click=save>{label}</button>
        {move || failure.get().map(|reason| view! { <p class="caution" role="alert">{format!("Cannot save it: {reason}.")}</p> })}
    }
}

async fn save_one_file(app: App) -> Result<(), String> {
    let request = untrack(|| app.link_request());
    let name = stem(&request.name).to_owned();
    let (made, ending) =
        app.worker().exchange(MakeOneFile(request), &JsValue::NULL).await.ok_or("the work was stopped")?;
    made?;
    let page = Address::own("one-file").ok_or("this page has no copy of itself")?.fetch().await?;
    save_page(&name, &Blob::new_with_blob_sequence(&Array::of2(&page, &ending)).map_err(|error| describe(&error))?);
    Ok(())
}
