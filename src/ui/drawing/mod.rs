//! The canvas, its minimap and its toolbar. What they do is decided in `scene`; this is the browser's side of it.

mod board;
mod canvas;
mod export;
mod grips;
mod input;
mod legend;
mod minimap;
mod toolbar;

use std::sync::Arc;

use leptos::html::{Canvas, Div};
use leptos::prelude::*;

use super::widgets::{OnFirstNeed, size_of};
use crate::drawing::layout::Size;
use crate::drawing::scene::{Palette, Picture, Projection, Scene};
use crate::drawing::view::{Folding, Overlay};
use crate::graph::NodePath;
use crate::worker::protocol::Colouring;
use board::Board;
use grips::Grips;
use legend::Legends;
use minimap::Minimap;
use toolbar::Toolbar;

pub struct Shown {
    pub scene: Scene,
    pub folding: Folding,
    /// Stays the same across edits and refolds, and differs for another file, graph or trace.
    pub subject: u64,
}

pub enum Intent {
    Select(Option<NodePath>),
    /// Step into the node's callee.
    Enter(NodePath),
    Refold(Folding),
    Find(String),
    Colour(Option<Colouring>),
    /// Comes once for each new [`Shown`], even if the drawing is hidden.
    Painted,
}

/// Paints where nobody sees it, which loads the fonts and has the painter compiled.
pub fn warm_up(scene: &Scene) {
    canvas::painted(&Picture::new(scene, Projection::whole(scene.size), &Palette::LIGHT), 0.25);
}

#[component]
pub fn Drawing(
    shown: Signal<Option<Arc<Shown>>>,
    selection: Signal<Option<NodePath>>,
    overlay: Signal<Arc<Overlay>>,
    colouring: Signal<Option<Colouring>>,
    file_name: Signal<String>,
    on_intent: Callback<Intent>,
) -> impl IntoView {
    let (frame, canvas) = (NodeRef::<Div>::new(), NodeRef::<Canvas>::new());
    let (board, size) = (Board::new(overlay, on_intent), size_of(frame));
    Effect::new(move || {
        size.track();
        // The observer reports a frame late when the pane has only just appeared.
        let size = frame.get().map_or((0, 0), |frame| (frame.client_width(), frame.client_height()));
        let is_new = board.show(shown.get(), selection.get(), Size { width: size.0.into(), height: size.1.into() });
        if is_new {
            // The effect below paints it, before the next frame.
            on_intent.run(Intent::Painted);
        }
    });
    Effect::new(move || board.paint(canvas.get()));
    let app = crate::ui::App::get();
    canvas.on_load(move |canvas| input::listen(app, board, &canvas));

    view! {
        <div class="drawing" node_ref=frame>
            <canvas
                node_ref=canvas
                tabindex="0"
                role="application"
                aria-label="Drawing"
                aria-description="Arrow keys follow edges. Enter opens or closes a group."
            ></canvas>
            <p class="spoken" aria-live="polite">{Memo::new(move |_| board.spoken())}</p>
            <p class="vacant" hidden=move || !shown.get().is_some_and(|shown| shown.scene.view.items.is_empty())>
                "This graph has no nodes."
            </p>
            <OnFirstNeed is_needed=app.source.is_loaded><Grips board frame/></OnFirstNeed>
            <Legends board colouring/>
            <Minimap board/>
            <Toolbar board colouring file_name/>
        </div>
    }
}
