//! The page's dialogs. At most one is open.

mod bypass;
mod export;
mod extract;
mod gradients;
mod graphs;
mod keys;
mod live;
mod one_file;
mod rename;
mod share;

use leptos::html;
use leptos::prelude::*;

use super::App;
use super::browser::fetch::Address;
use super::editing::Refused;
use super::intake::{TEXT_FIELDS, is_within};
use super::widgets::{IconButton, icons};
use crate::graph::NodePath;
use crate::worker::protocol::link::Header;
use crate::worker::protocol::{BypassChoice, MemoryStep, OrderKind, Problem};
use bypass::BypassForm;
use export::ExportForm;
use extract::ExtractForm;
use gradients::GradientsForm;
use graphs::GraphChooser;
use keys::KeySheet;
use live::LiveTensors;
use rename::RenameForm;
use share::ShareForm;

#[derive(Clone, PartialEq)]
pub enum Dialog {
    Share,
    Export,
    Graphs,
    Keys,
    Extract,
    Gradients,
    /// With the node's present name.
    Rename(NodePath, String),
    /// With the node's name, and the inputs that could take its place.
    Bypass(NodePath, String, Vec<BypassChoice>),
    Refusal(Vec<Problem>),
    Live(OrderKind, MemoryStep),
    /// Asks before a link's file is fetched from another origin.
    Fetch(Box<Header>, Address),
}

#[component]
pub fn Dialogs() -> impl IntoView {
    let app = App::get();
    let element = NodeRef::<html::Dialog>::new();
    Effect::new(move || {
        let Some(element) = element.get() else { return };
        if app.dialog.read().is_some() { drop(element.show_modal()) } else { element.close() }
    });
    window_event_listener(leptos::ev::keydown, move |event| {
        if event.key() == "?" && !is_within(&event, TEXT_FIELDS) && app.dialog.read_untracked().is_none() {
            app.dialog.set(Some(Dialog::Keys));
        }
    });
    view! {
        <dialog node_ref=element aria-labelledby="dialog-title" closedby="any" on:cancel=move |_: web_sys::Event| app.dialog.set(None)>
            {move || app.dialog.get().map(|dialog| view! { <DialogContent dialog/> })}
        </dialog>
    }
}

#[component]
fn DialogContent(dialog: Dialog) -> impl IntoView {
    let app = App::get();
    let (title, body) = match dialog {
        Dialog::Share => ("Share", view! { <ShareForm/> }.into_any()),
        Dialog::Export => ("Export", view! { <ExportForm/> }.into_any()),
        Dialog::Graphs => ("Open a graph", view! { <GraphChooser/> }.into_any()),
        Dialog::Keys => ("Keys", view! { <KeySheet/> }.into_any()),
        Dialog::Extract => ("Extract", view! { <ExtractForm/> }.into_any()),
        Dialog::Gradients => ("Add gradients", view! { <GradientsForm/> }.into_any()),
        Dialog::Rename(path, name) => ("Rename", view! { <RenameForm path name/> }.into_any()),
        Dialog::Bypass(path, name, choices) => ("Bypass", view! { <BypassForm path name choices/> }.into_any()),
        Dialog::Refusal(problems) => ("Nothing was changed", view! { <Refused problems/> }.into_any()),
        Dialog::Live(sequence, step) => ("Live tensors", view! { <LiveTensors sequence step/> }.into_any()),
        Dialog::Fetch(header, address) => {
            ("Fetch this file?", view! { <FetchConsent header=*header address/> }.into_any())
        }
    };
    view! {
        <h2 id="dialog-title">{title}</h2>
        {body}
        <IconButton path=icons::CLOSE label="Close" class:close=true on:click=move |_| app.dialog.set(None)/>
    }
}

#[component]
fn FetchConsent(header: Header, address: Address) -> impl IntoView {
    let app = App::get();
    let (href, host) = (address.href.clone(), address.foreign_host.clone());
    view! {
        <p>"The link names a file on "<b>{host}</b>". That server will see your IP address. No cookies or passwords are sent."</p>
        <pre>{href}</pre>
        <div class="actions">
            <button on:click=move |_| app.dialog.set(None)>"Cancel"</button>
            <button class="primary" on:click=move |_| app.open_address(header.clone(), address.clone())>"Fetch"</button>
        </div>
    }
}
