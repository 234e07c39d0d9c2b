//! The plot of live bytes above the Order list.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use crate::source::wording::{byte_size, counted, grouped};
use crate::ui::App;
use crate::ui::dialogs::Dialog;
use crate::worker::protocol::{GetMemory, MemoryPlot, MemoryStep, OrderKind};

/// `step` is that of the selection.
#[component]
pub fn MemoryPlot(sequence: Signal<OrderKind>, step: Signal<Option<usize>>) -> impl IntoView {
    let app = App::get();
    let trail = Memo::new(move |_| Some(app.view.navigation.get()?.trail.clone()));
    let memory = app.answer_to(move || trail.with(|_| GetMemory(sequence.get())));
    let plot = move |MemoryPlot { bars, unknown }| {
        let peak = bars.iter().rev().copied().max_by_key(|bar| bar.bytes)?;
        let height =
            |bar: &MemoryStep| format!("V{}h1", 100 - (100.0 * bar.bytes as f64 / peak.bytes as f64).ceil() as u32);
        let (outline, width) = (format!("M0 100{}V100z", bars.iter().map(height).collect::<String>()), bars.len());
        let list = move |step| app.dialog.set(Some(Dialog::Live(sequence.get(), step)));
        let list_clicked = move |event: MouseEvent| {
            let plot = event_target::<web_sys::Element>(&event).get_bounding_client_rect();
            let bar = (f64::from(event.client_x()) - plot.left()) / plot.width() * width as f64;
            list(bars[(bar as usize).min(width - 1)]);
        };
        let steps = move || app.view.navigation.get().map_or(1, |navigation| navigation.summary.nodes.max(1));
        let cursor =
            move || step.get().map(|step| format!("M{} 0V100", (step as f64 + 0.5) * width as f64 / steps() as f64));
        let caveat = (unknown > 0).then(|| format!(" It leaves out {} of unknown size.", counted(unknown, "tensor")));
        Some(view! {
            <div class="memory">
                <svg viewBox=format!("0 0 {width} 100") preserveAspectRatio="none" role="img" aria-label="Live bytes at each step" on:click=list_clicked>
                    <path class="area" d=outline/>
                    <path class="cursor" d=cursor/>
                </svg>
                <p>
                    <button class="link" on:click=move |_| list(peak)>
                        {format!("Peak {} at step {}", byte_size(peak.bytes), grouped(peak.index + 1))}
                    </button>
                    ". An estimate, with callees." {caveat}
                </p>
            </div>
        })
    };
    move || memory.get().flatten().and_then(plot)
}
