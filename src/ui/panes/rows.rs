//! The titled lists that the inspector is made of.

use std::sync::Arc;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::source::wording::grouped;
use crate::ui::App;
use crate::ui::widgets::{MoreButton, elided, with_code};
use crate::worker::protocol::{Attribute, GetRows, InspectorRow, Move, RowList, RowTarget, Truncated};

/// What to put at the end of the row at a position.
pub type Trailer = Arc<dyn Fn(usize) -> AnyView + Send + Sync>;

pub fn section(list: RowList, listing: Truncated<InspectorRow>) -> AnyView {
    shortened(list, listing, usize::MAX)
}

/// Each row has its number, where there are several.
pub fn numbered(list: RowList, listing: Truncated<InspectorRow>, trailer: Option<Trailer>) -> AnyView {
    rows(list, listing.total > 1, listing, usize::MAX, trailer)
}

/// Shows `at_first` rows, and the rest on request.
pub fn shortened(list: RowList, listing: Truncated<InspectorRow>, at_first: usize) -> AnyView {
    rows(list, false, listing, at_first, None)
}

pub fn table(title: &'static str, attributes: Vec<Attribute>) -> AnyView {
    let row = |Attribute { name, value }| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    let is_empty = attributes.is_empty();
    let table = view! { <section aria-label=title><h3>{title}</h3><dl>{attributes.into_iter().map(row).collect_view()}</dl></section> };
    (!is_empty).then_some(table).into_any()
}

pub fn paragraphs(title: String, sentences: Vec<String>) -> AnyView {
    let paragraphs = sentences.into_iter().map(|sentence| view! { <p>{with_code(sentence)}</p> }).collect_view();
    view! { <section class="prose" aria-label=title.clone()><h3>{title.clone()}</h3>{paragraphs}</section> }.into_any()
}

fn rows(
    list: RowList,
    is_numbered: bool,
    listing: Truncated<InspectorRow>,
    at_first: usize,
    trailer: Option<Trailer>,
) -> AnyView {
    let (app, title, total) = (App::get(), list.title(), listing.total);
    if total == 0 {
        return ().into_any();
    }
    let at_first = at_first.min(listing.shown.len());
    let (known, listed) = (RwSignal::new(listing.shown), RwSignal::new(at_first));
    let lengthen = move |_| match known.read_untracked().len() {
        length if listed.get_untracked() < length => listed.set(length),
        length => spawn_local(async move {
            if let Some(longer) = app.worker().ask(GetRows(list, 2 * length)).await.flatten() {
                let length = longer.shown.len();
                known.try_set(longer.shown);
                listed.try_set(length);
            }
        }),
    };
    let row_at = move |index: usize| {
        let end = trailer.as_ref().map(|trailer| trailer(index)).into_any();
        known.read_untracked().get(index).map(|it| row(it.clone(), end))
    };
    let section = view! {
        <section class="listing" class:numbered=is_numbered aria-label=title>
            <h3>{title}<span>{(total > 4).then(|| grouped(total))}</span></h3>
            <ol><For each=move || 0..listed.get() key=|index| *index children=row_at/></ol>
            <MoreButton count=Signal::derive(move || total.saturating_sub(listed.get())) on:click=lengthen/>
            <button class="link more" hidden=move || listed.get() <= at_first on:click=move |_| listed.set(at_first)>"fewer"</button>
        </section>
    };
    section.into_any()
}

fn row(InspectorRow { name, remark, tooltip, target, share }: InspectorRow, trailer: AnyView) -> AnyView {
    let (app, is_missing) = (App::get(), target == RowTarget::Missing);
    let name = match way_to(target) {
        None => view! { <code class:missing=is_missing>{name}</code> }.into_any(),
        Some(step) => {
            let follow = move |_| {
                app.go(step.clone());
                app.dialog.set(None);
            };
            let title = tooltip.is_empty().then(|| name.clone());
            view! { <button class="link elided" aria-label=name.clone() title=title on:click=follow>{elided(&name)}</button> }.into_any()
        }
    };
    let tooltip = Some(tooltip).filter(|tooltip| !tooltip.is_empty());
    view! { <li title=tooltip style=format!("--share: {share}%")>{name}<span>{remark}</span>{trailer}</li> }.into_any()
}

fn way_to(target: RowTarget) -> Option<Move> {
    Some(match target {
        RowTarget::Nowhere | RowTarget::Missing => return None,
        RowTarget::Neighbour(path) => Move::Select(Some(path)),
        RowTarget::Node(node) => Move::Show(node),
        RowTarget::Callee(calls) => Move::Enter(calls),
        RowTarget::Entry(index) => Move::OpenEntry(index),
        RowTarget::Query(query) => Move::Find(query),
    })
}
