use leptos::prelude::*;

use super::board::Board;
use super::{Intent, export};
use crate::drawing::scene::{Crop, ViewerCommand};
use crate::drawing::view::Folding;
use crate::ui::widgets::IconButton;
use crate::worker::protocol::Colouring;

const MINUS: &str = "M3.5 8h9";
const PLUS: &str = "M3.5 8h9M8 3.5v9";
const CORNERS: &str = "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10";
const INWARDS: &str = "M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10";

#[component]
pub fn Toolbar(board: Board, colouring: Signal<Option<Colouring>>, file_name: Signal<String>) -> impl IntoView {
    let zoom = Memo::new(move |_| match board.viewer.read().camera.zoom * 100.0 {
        ..1.0 => "<1%".into(),
        percent => format!("{percent:.0}%"),
    });
    let folding = Memo::new(move |_| board.shown.read().as_ref().map(|shown| shown.folding.clone()));
    let is_flat = move || folding.get().is_some_and(|folding| folding.flat).to_string();
    let is_refolded = move || folding.get().is_some_and(|folding| folding.opened.len() + folding.closed.len() > 0);
    let switch_flat = move |_| board.refold(|folding| Folding { flat: !folding.flat, ..folding.clone() });
    let reset = move |_| {
        board.refold(|folding| Folding { flat: folding.flat, trace: folding.trace.clone(), ..Folding::default() })
    };
    let is_coloured = move || colouring.get().is_some().to_string();
    let switch_colours = move |_| board.intend(Intent::Colour(colouring.get().xor(Some(Colouring::Kind))));
    let (is_cropping, cursor) = (RwSignal::new(false), Memo::new(move |_| board.viewer.read().cursor()));
    let crop = move || cursor.get().filter(|_| is_cropping.get()).map_or(Crop::None, Crop::Around);
    view! {
        <div class="tools" role="group" aria-label="Drawing tools" hidden=move || folding.read().is_none()>
            <IconButton path=MINUS label="Zoom out" on:click=move |_| board.run(ViewerCommand::ZoomOut)/>
            <button class="quiet zoom" title="Actual size" on:click=move |_| board.run(ViewerCommand::ActualSize)>{zoom}</button>
            <IconButton path=PLUS label="Zoom in" on:click=move |_| board.run(ViewerCommand::ZoomIn)/>
            <IconButton path=CORNERS label="Fit to view" on:click=move |_| board.run(ViewerCommand::Fit)/>
            <hr/>
            <button class="quiet" title="Every node and edge, with no groups" aria-pressed=is_flat on:click=switch_flat>
                "Flat"
            </button>
            <button class="quiet" title="The legend, and what to colour by" aria-pressed=is_coloured on:click=switch_colours>
                "Colours"
            </button>
            <hr/>
            <button class="quiet" title="Save the drawing as SVG" on:click=move |_| export::svg(board, &file_name.get(), crop())>
                "SVG"
            </button>
            <button class="quiet" title="Save the drawing as PNG" on:click=move |_| export::png(board, &file_name.get(), crop())>
                "PNG"
            </button>
            <button
                class="quiet"
                title="Save only the selection, or the group that was last opened"
                hidden=move || cursor.get().is_none()
                aria-pressed=move || is_cropping.get().to_string()
                on:click=move |_| is_cropping.set(!is_cropping.get())
            >
                "Crop"
            </button>
            <span hidden=move || !is_refolded()>
                <IconButton path=INWARDS label="Reset groups" on:click=reset/>
            </span>
        </div>
    }
}
