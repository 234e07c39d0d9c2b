//! The start page.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::browser::drafts::{self, Draft};
use super::browser::fetch::Address;
use super::browser::is_one_file;
use super::widgets::{IconButton, icons};
use super::{App, intake};
use crate::worker::protocol::link::Header;

const SAMPLES: [(&str, &str); 5] = [
    ("layers.mlir", "StableHLO: layers under a scan"),
    ("attention.hlo", "An attention block from JAX"),
    ("convnet.json", "A small TensorFlow classifier"),
    ("broken.hlo", "HLO, broken on purpose"),
    ("broken.json", "A GraphDef, broken on purpose"),
];

const RECIPES: [(&str, &str); 2] = [
    (
        "From JAX",
        r#"lowered = jax.jit(f).lower(*args)
open("f.mlir", "w").write(lowered.as_text(debug_info=True))
open("optimised.hlo", "w").write(lowered.compile().as_text())"#,
    ),
    (
        "From TensorFlow",
        r#"from google.protobuf.json_format import MessageToJson
graph = tf.function(f).get_concrete_function(*args).graph
open("f.json", "w").write(MessageToJson(graph.as_graph_def()))"#,
    ),
];

#[component]
pub fn Welcome() -> impl IntoView {
    let app = App::get();
    let sample = move |(name, description): (&'static str, &'static str)| {
        let open = move |_| {
            let header = Header { name: name.into(), ..Header::default() };
            Address::parse(&format!("samples/{name}")).into_iter().for_each(|at| app.open_address(header.clone(), at));
        };
        view! { <button class="card" on:click=open><b>{name}</b><span>{description}</span></button> }
    };
    let recipe = |(title, code)| view! { <section><h2>{title}</h2><pre tabindex="0">{code}</pre></section> };
    view! {
        <main class="welcome">
            <div>
                <h1>"See what is wrong with a graph, and how it runs"</h1>
                <p>"StableHLO, XLA HLO and its dumps, TensorFlow GraphDef and SavedModel, TF.js and plain graph JSON. Nothing leaves your browser."</p>
                <div class="drop-zone">
                    <b>"Drop a file or a folder here, or paste its text or a link"</b>
                    <div>
                        <button class="primary" on:click=|_| intake::choose_file()>"Choose a file"</button>
                        <button on:click=move |_| app.open_blank()>"Type a graph"</button>
                    </div>
                </div>
                <Recent/>
                <section hidden=is_one_file()><h2>"Samples"</h2><div class="cards">{SAMPLES.map(sample)}</div></section>
                {RECIPES.map(recipe)}
            </div>
        </main>
    }
}

#[component]
fn Recent() -> impl IntoView {
    let app = App::get();
    let kept = RwSignal::new(Vec::new());
    let refresh = move || async move { drop(kept.try_set(drafts::list().await)) };
    spawn_local(refresh());
    // Another tab may have been at work meanwhile.
    let listener = window_event_listener(leptos::ev::focus, move |_| spawn_local(refresh()));
    on_cleanup(move || listener.remove());
    let row = move |draft: Draft| {
        let when = js_sys::Date::new(&draft.used_at().into()).to_locale_string("default", &js_sys::Object::new());
        let Draft { id, name, is_edited, .. } = draft.clone();
        let folder = draft.folder.as_ref().filter(|_| !is_edited).and_then(|folder| folder.name.as_ref());
        let name = folder.map_or(name, |folder| format!("{folder}/"));
        let id = StoredValue::new(id);
        let question = format!("Remove {name}? It has text that may be kept nowhere else.");
        let remove = move |_| {
            if !draft.is_irreplaceable() || window().confirm_with_message(&question).unwrap_or(false) {
                spawn_local(async move {
                    drop(drafts::remove(&id.get_value()).await);
                    refresh().await;
                });
            }
        };
        view! {
            <li>
                <button class="quiet" on:click=move |_| app.open_draft(id.get_value())>
                    <b>{name}</b>
                    <span>{if is_edited { "edited " } else { "opened " }}{String::from(when)}</span>
                </button>
                <IconButton path=icons::CLOSE label="Remove from this browser" on:click=remove/>
            </li>
        }
    };
    view! {
        <section hidden=move || kept.read().is_empty()>
            <h2>"Kept in this browser"</h2>
            <ul class="recent"><For each=move || kept.get() key=|draft| (draft.id.clone(), draft.used_at().to_bits()) children=row/></ul>
        </section>
    }
}
