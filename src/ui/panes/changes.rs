//! The list of what differs from the earlier file of a comparison.

use leptos::prelude::*;

use crate::source::wording::grouped;
use crate::ui::App;
use crate::worker::protocol::{ChangeKind, ChangeList, ChangeRow, FigureChange, GetChanges, Move};

const BATCH: usize = 200;
const FEW: usize = 10;

#[component]
pub fn Changes() -> impl IntoView {
    let app = App::get();
    let count = RwSignal::new(BATCH);
    let answer = app.answer_to(move || GetChanges(count.get()));
    let changes = Memo::new(move |_| answer.get().flatten());
    let selected = Memo::new(move |_| Some(app.view.navigation.get()?.selected.as_ref()?.name.clone()));
    let row = move |ChangeRow { heading, node, change, name, op, remarks }| {
        let (title, place) = (name.node.clone(), format!("{op} in {}", name.graph));
        let is_selected = move || (selected.read().as_ref() == Some(&name)).then_some("true");
        view! {
            <li>
                {(!heading.is_empty()).then(|| view! { <h3>{heading}</h3> })}
                <button class="quiet" aria-current=is_selected on:click=move |_| app.go(Move::Show(node))>
                    <b class=change.name() role="img" aria-label=change.name()>{change.sign()}</b>
                    <code>{title}</code>
                    <span>{place}</span>
                </button>
                <p hidden=remarks.is_empty()>{remarks.join("\n")}</p>
            </li>
        }
    };
    // What only follows from the rest waits to be asked for, unless there is little of it.
    let shows_consequences = RwSignal::new(false);
    let listed = move |changes: &ChangeList| match shows_consequences.get() || changes.consequences <= FEW {
        true => changes.nodes.len(),
        false => changes.nodes.len().min(changes.total - changes.consequences),
    };
    let rest = Memo::new(move |_| changes.read().as_ref().map_or(0, |changes| changes.total - listed(changes)));
    let are_next =
        move || !shows_consequences.get() && changes.read().as_ref().is_some_and(|it| it.consequences == rest.get());
    let lengthen =
        move |_| if are_next() { shows_consequences.set(true) } else { count.update(|count| *count += BATCH) };
    let total = |change: FigureChange| {
        let (is_more, is_less) = (change.1.amount > change.0.amount, change.1.amount < change.0.amount);
        view! {
            <div title=change.qualifier()>
                <dt>{change.1.title()}</dt>
                <dd>{change.amounts()}<small>{change.1.basis.name()}</small></dd>
                <dd class:more=is_more class:less=is_less>{change.ratio()}</dd>
            </div>
        }
    };
    let file = move || {
        let (ChangeList { file, .. }, change) = (changes.get()?, ChangeKind::Changed);
        (!file.is_empty()).then(|| {
            view! {
                <li>
                    <div class="whole">
                        <b class=change.name() role="img" aria-label=change.name()>{change.sign()}</b>
                        "The module"
                    </div>
                    <p>{file.join("\n")}</p>
                </li>
            }
        })
    };
    view! {
        <div class="changes" role="region" aria-label="Changes">
            <section class="cost-changes" aria-label="Verdict"><dl>{move || changes.get().map(|changes| changes.verdict.into_iter().map(total).collect_view())}</dl></section>
            <p class="all-clear" hidden=move || changes.get().is_none_or(|changes| changes.total + changes.file.len() > 0)>"No differences."</p>
            <p class="failed" hidden=move || answer.get() != Some(None)>"The files could not be compared."</p>
            <ul>{file}{move || changes.get().map(|changes| changes.nodes[..listed(&changes)].iter().cloned().map(row).collect_view())}</ul>
            <button class="link more" hidden=move || rest.get() == 0 on:click=lengthen>
                {move || format!("{} {}", grouped(rest.get()), if are_next() { "shapes follow from this" } else { "more" })}
            </button>
        </div>
    }
}
