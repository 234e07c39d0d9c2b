//! The tensors that make up the memory in use at one step.

use leptos::prelude::*;

use crate::source::wording::{byte_size, grouped};
use crate::ui::App;
use crate::ui::panes::rows::section;
use crate::worker::protocol::{GetRows, MAX_LISTED, MemoryStep, OrderKind, RowList};

#[component]
pub fn LiveTensors(sequence: OrderKind, step: MemoryStep) -> impl IntoView {
    let list = RowList::Live(sequence, step.index);
    let live = App::get().answer_to(move || GetRows(list, MAX_LISTED));
    view! {
        <p class="remark">
            {format!("About {} is live at step {}. ", byte_size(step.bytes), grouped(step.index + 1))}
            "This is an estimate from the order, at the moment of the step when the most is live."
        </p>
        <div class="live">{move || live.get().flatten().map(|live| section(list, live))}</div>
    }
}
