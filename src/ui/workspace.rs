//! Arranges the panes: side by side with splitters, or as tabs on a narrow screen.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::html::Div;
use leptos::prelude::*;

use super::App;
use super::panes::{Changes, ContentsBar, CostPane, Crumbs, GraphPane, Inspector, OrderList, Problems, SourceBar};
use super::widgets::{Choice, Icon, IconButton, OnFirstNeed, icons};
use crate::source::wording::grouped;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Drawing,
    Source,
    Inspector,
}

#[derive(Clone, Copy, PartialEq)]
enum List {
    Problems,
    Order,
    Changes,
}

/// The width or height of a pane that can be resized and collapsed.
#[derive(Clone, Copy)]
struct Extent {
    pixels: RwSignal<f64>,
    is_open: RwSignal<bool>,
}

/// The side of the window that a pane clings to.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
    Bottom,
}

#[component]
pub fn Workspace() -> impl IntoView {
    let app = App::get();
    let (width, height) = window_size();
    let [left, right, lower] = [width * 0.25, (width * 0.19).clamp(260.0, 340.0), height * 0.38].map(Extent::new);
    let costs = Extent { is_open: app.are_costs_shown, ..Extent::new(height * 0.42) };
    let (tab, list) = (RwSignal::new(Tab::Drawing), RwSignal::new(List::Problems));
    let source = NodeRef::<Div>::new();
    source.on_load(move |parent| app.editor().mount(&parent));
    let is_comparing = Memo::new(move |_| app.is_comparing());
    Effect::new(move || match (is_comparing.get(), list.get_untracked()) {
        (true, List::Problems) => list.set(List::Changes),
        (false, List::Changes) => list.set(List::Problems),
        _ => {}
    });
    // The lists take room once they have something to say, and keep it for as long as the file is open.
    let draft = Memo::new(move |_| Some(app.file.draft.read().as_ref()?.id.clone()));
    let has_problems = Memo::new(move |_| app.check.overview.read().as_ref().is_some_and(|it| it.has_diagnostics));
    Effect::new(move |previous: Option<Option<String>>| {
        let is_needed = has_problems.get() || is_comparing.get();
        if is_needed || previous != Some(draft.get()) && list.get_untracked() == List::Problems {
            lower.is_open.set(is_needed);
        }
        draft.get()
    });
    let is_blank = Memo::new(move |_| app.is_blank());
    Effect::new(move || {
        if is_blank.get() && app.source.is_loaded.get() {
            tab.set(Tab::Source);
            left.is_open.set(true);
            request_animation_frame(move || app.editor().focus());
        }
    });
    let problem_count = move || {
        let count = app.check.overview.read().as_ref().map_or(0, |overview| overview.errors + overview.warnings);
        (count > 0 && !app.is_blank()).then(|| view! { <span class="badge">{grouped(count)}</span> })
    };
    view! {
        <main
            class="workspace"
            hidden=move || app.file.draft.read().is_none() && app.status.stage.get().is_none()
            style=move || format!("--left: {}px; --right: {}px; --lower: {}px; --costs: {}px", left.get(), right.get(), lower.get(), costs.get())
        >
            <nav class="bar narrow-tabs" aria-label="Panes">
                <Choice chosen=tab value=Tab::Drawing>"Drawing"</Choice>
                <Choice chosen=tab value=Tab::Source>"Source" {problem_count}</Choice>
                <Choice chosen=tab value=Tab::Inspector>"Inspector"</Choice>
            </nav>
            <div class="pane left" class:collapsed=move || !left.is_open.get() class:current=move || tab.get() == Tab::Source>
                <SourceBar/>
                <ContentsBar/>
                <div class="source" node_ref=source></div>
                <Splitter extent=lower side=Side::Bottom label="Height of the lists"/>
                <div class="bar">
                    <Choice chosen=list value=List::Problems on:click=move |_| lower.is_open.set(true)>
                        "Problems" {problem_count}
                    </Choice>
                    <Choice chosen=list value=List::Order on:click=move |_| lower.is_open.set(true)>"Order"</Choice>
                    <Choice chosen=list value=List::Changes attr:hidden=move || !is_comparing.get() on:click=move |_| lower.is_open.set(true)>
                        "Changes"
                    </Choice>
                    <span class="spacer"></span>
                    <Toggle extent=lower path=icons::LOWER_PANE label="Show the lists"/>
                </div>
                <div class="lists" hidden=move || !lower.is_open.get()>
                    <Problems attr:hidden=move || list.get() != List::Problems/>
                    <OnFirstNeed is_needed=move || list.get() == List::Order>
                        <OrderList is_visible=Signal::derive(move || list.get() == List::Order) attr:hidden=move || list.get() != List::Order/>
                    </OnFirstNeed>
                    <Show when=move || list.get() == List::Changes><Changes/></Show>
                </div>
            </div>
            <Splitter extent=left side=Side::Left label="Width of the source"/>
            <div class="pane middle" class:current=move || tab.get() == Tab::Drawing>
                <div class="bar">
                    <Toggle extent=left path=icons::LEFT_PANE label="Show the source" class:wide-only=true/>
                    <Crumbs/>
                    <button class="quiet costs-switch" title="Where the memory, the FLOPs, the traffic and the time go" aria-pressed=move || costs.is_open.get().to_string()
                        on:click=move |_| costs.is_open.update(|is_open| *is_open = !*is_open)><Icon path=icons::BARS/>"Costs"</button>
                    <Toggle extent=right path=icons::RIGHT_PANE label="Show the inspector" class:wide-only=true/>
                </div>
                <GraphPane/>
                <Show when=move || costs.is_open.get()>
                    <Splitter extent=costs side=Side::Bottom label="Height of the costs"/>
                    <CostPane/>
                </Show>
            </div>
            <Splitter extent=right side=Side::Right label="Width of the inspector"/>
            <div class="pane right" class:collapsed=move || !right.is_open.get() class:current=move || tab.get() == Tab::Inspector>
                <Inspector/>
            </div>
        </main>
    }
}

#[component]
fn Toggle(extent: Extent, path: &'static str, label: &'static str) -> impl IntoView {
    view! {
        <IconButton
            path
            label
            attr:aria-pressed=move || extent.is_open.get().to_string()
            on:click=move |_| extent.is_open.update(|is_open| *is_open = !*is_open)
        />
    }
}

#[component]
fn Splitter(extent: Extent, side: Side, label: &'static str) -> impl IntoView {
    let is_upright = side != Side::Bottom;
    // Grows as the pointer moves away from the pane's side.
    let reach = move |event: &PointerEvent| match side {
        Side::Left => f64::from(event.client_x()),
        Side::Right => -f64::from(event.client_x()),
        Side::Bottom => -f64::from(event.client_y()),
    };
    let grip = StoredValue::new(None);
    let press = move |event: PointerEvent| {
        event.prevent_default();
        drop(event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id()));
        grip.set_value(Some(extent.get() - reach(&event)));
    };
    let drag = move |event: PointerEvent| {
        grip.get_value().into_iter().for_each(|grip| extent.resize(grip + reach(&event), side))
    };
    let nudge = move |event: KeyboardEvent| match (event.key().as_str(), side) {
        ("ArrowRight", Side::Left) | ("ArrowLeft", Side::Right) | ("ArrowUp", Side::Bottom) => {
            extent.resize(extent.get().max(Extent::SMALLEST) + 24.0, side);
        }
        ("ArrowLeft", Side::Left) | ("ArrowRight", Side::Right) | ("ArrowDown", Side::Bottom) => {
            extent.resize(extent.get() - 24.0, side);
        }
        _ => {}
    };
    view! {
        <div
            class="splitter"
            class:wide-only=is_upright
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if is_upright { "vertical" } else { "horizontal" }
            aria-valuenow=move || extent.get().round()
            on:pointerdown=press
            on:pointermove=drag
            on:lostpointercapture=move |_| grip.set_value(None)
            on:keydown=nudge
        ></div>
    }
}

impl Extent {
    /// A pane that is dragged smaller than this collapses.
    const SMALLEST: f64 = 120.0;

    fn new(pixels: f64) -> Self {
        Self { pixels: RwSignal::new(pixels.round()), is_open: RwSignal::new(true) }
    }

    fn get(self) -> f64 {
        if self.is_open.get() { self.pixels.get() } else { 0.0 }
    }

    fn resize(self, pixels: f64, side: Side) {
        let (width, height) = window_size();
        self.is_open.set(pixels >= Self::SMALLEST);
        if pixels >= Self::SMALLEST {
            self.pixels.set(pixels.min(0.7 * if side == Side::Bottom { height } else { width }));
        }
    }
}

fn window_size() -> (f64, f64) {
    document().document_element().map_or((0.0, 0.0), |root| (root.client_width().into(), root.client_height().into()))
}
