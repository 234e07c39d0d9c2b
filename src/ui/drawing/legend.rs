//! What the tints and lights of the drawing mean, and the choice of a colouring.

use leptos::prelude::*;

use super::Intent;
use super::board::Board;
use crate::source::wording::grouped;
use crate::worker::protocol::{Colouring, Legend, LegendClass};

#[component]
pub fn Legends(board: Board, colouring: Signal<Option<Colouring>>) -> impl IntoView {
    let legends = Memo::new(move |_| {
        let overlay = board.overlay.read();
        let coats = [&overlay.tints, &overlay.highlights].into_iter().flatten();
        coats.map(|layer| layer.legend.clone()).filter(|legend| !legend.title.is_empty()).collect::<Vec<_>>()
    });
    let row = move |LegendClass { label, hue, sign, query, count, .. }: LegendClass| {
        let colour = board.display.get().palette.of_hue(hue);
        let is_inert = query.is_none();
        let find = move |_| query.iter().for_each(|query| board.intend(Intent::Find(query.clone())));
        view! {
            <li>
                <button class="quiet" title=label.clone() disabled=is_inert on:click=find>
                    <i aria-hidden="true" style:background=colour.to_string() style:color=colour.ink().to_string()>{sign}</i>
                    <span>{label.clone()}</span>
                    {grouped(count)}
                </button>
            </li>
        }
    };
    let legend = move |Legend { title, classes }| {
        let rows: Vec<_> = classes.into_iter().filter(|class| class.count > 0).map(row).collect();
        let lack = rows.is_empty().then_some("No node has one.");
        let is_chosen = colouring.get().is_some_and(|chosen| chosen.title() == title);
        view! { <b hidden=is_chosen>{title}</b><ul>{rows}</ul>{lack.filter(|_| is_chosen)} }
    };
    let choose = move |event| {
        let title = event_target_value(&event);
        board.intend(Intent::Colour(Colouring::ALL.into_iter().find(|colouring| colouring.title() == title)));
    };
    view! {
        <div class="legend" role="group" aria-label="Legend" hidden=move || legends.read().is_empty()>
            <select
                aria-label="Colour by"
                hidden=move || colouring.get().is_none()
                prop:value=move || colouring.get().map(Colouring::title)
                on:change=choose
            >
                {Colouring::ALL.map(|colouring| view! { <option>{colouring.title()}</option> })}
            </select>
            {move || legends.get().into_iter().map(legend).collect_view()}
        </div>
    }
}
