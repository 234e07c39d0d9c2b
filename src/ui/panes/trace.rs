//! The bar above the drawing that starts, changes and ends a trace.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;

use crate::drawing::view::{Folding, Reach, Trace};
use crate::graph::Flow;
use crate::source::wording::counted;
use crate::ui::App;
use crate::ui::widgets::{IconButton, icons};
use crate::worker::protocol::{Move, NamedPath};

const FIRST_RADIUS: u32 = 2;

#[derive(Clone, Copy)]
pub struct Tracer {
    app: App,
    trace: Memo<Option<Box<Trace>>>,
    /// The selection, with all the calls that lead to it from the root.
    selected: Memo<Option<NamedPath>>,
    /// One end of the paths, while the user chooses the other.
    pinned: RwSignal<Option<NamedPath>>,
}

impl Tracer {
    pub fn new(app: App) -> Self {
        let trace = Memo::new(move |_| app.view.navigation.get()?.view_state.folding.trace.clone());
        let selected = Memo::new(move |_| {
            let navigation = app.view.navigation.get()?;
            let NamedPath { calls, node } =
                navigation.view_state.selection.clone().filter(|_| navigation.selected.is_some())?;
            Some(NamedPath { calls: [&navigation.view_state.entered[..], &calls].concat(), node })
        });
        let root = Memo::new(move |_| app.view.navigation.get()?.trail.first().cloned());
        let pinned = RwSignal::new(None);
        Effect::watch(move || root.track(), move |(), _, _| pinned.set(None), false);
        Self { app, trace, selected, pinned }
    }

    /// The keys of the drawing that go by the search and the trace.
    pub fn press(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() => return,
            key @ ("n" | "N") => self.app.go(Move::ToMatch(key == "n")),
            "t" => self.switch(Reach::Around(FIRST_RADIUS)),
            "[" => self.switch(Reach::All(Flow::Upstream)),
            "]" => self.switch(Reach::All(Flow::Downstream)),
            "p" => self.switch_paths(),
            _ => return,
        }
        event.prevent_default();
    }

    /// Whether the trace is of this kind, and starts at the selection if there is one.
    fn is_on(self, reach: &Reach) -> bool {
        let is_alike = |trace: &Trace| match (&trace.reach, reach) {
            (Reach::Around(_), Reach::Around(_)) | (Reach::Paths(_), Reach::Paths(_)) => true,
            (current, _) => current == reach,
        };
        let starts_here = |trace: &Trace| {
            let start = NamedPath::of_names(trace.calls.clone(), trace.node.clone());
            self.selected.get().is_none_or(|it| it.node.0 == start.node.0 && it.calls.ends_with(&start.calls))
        };
        self.trace.get().is_some_and(|trace| is_alike(&trace) && starts_here(&trace))
    }

    fn switch(self, reach: Reach) {
        self.pinned.set(None);
        self.app.go(Move::Trace(Some(reach).filter(|reach| !self.is_on(reach))));
    }

    /// The first press pins one end, and the second, on another node, traces.
    fn switch_paths(self) {
        match (self.pinned.get(), self.selected.get()) {
            (Some(start), Some(end)) if start != end => {
                self.pinned.set(None);
                self.app.go(Move::TracePaths(start));
            }
            (None, _) if self.is_on(&Reach::Paths(String::new())) => self.app.go(Move::Trace(None)),
            (pinned, selected) => self.pinned.set(selected.filter(|end| Some(end) != pinned.as_ref())),
        }
    }

    fn radius(self) -> Option<u32> {
        if let Reach::Around(radius) = self.trace.get()?.reach { Some(radius) } else { None }
    }

    fn set_radius(self, radius: u32) {
        let Some(folding) = self.app.view.navigation.get().map(|navigation| navigation.view_state.folding.clone())
        else {
            return;
        };
        let trace = self.trace.get().map(|trace| Trace::new(trace.node, Reach::Around(radius)).into());
        self.app.go(Move::Refold(Folding { trace, ..folding }));
    }

    fn status(self) -> Option<String> {
        if let Some(pinned) = self.pinned.get() {
            let start = &pinned.node.0;
            return Some(match self.selected.get() {
                Some(end) if end != pinned => format!("Press Paths to join {start} and {}", end.node.0),
                _ => format!("Paths from {start}: select the other end"),
            });
        }
        let Trace { node, reach, .. } = *self.trace.get()?;
        Some(match (reach, self.app.view.shown.get()?.scene.view.traced) {
            (_, None) => String::new(),
            (Reach::Paths(other), Some(0)) => format!("No path joins {other} and {node}"),
            (Reach::Paths(other), Some(count)) => {
                format!("{} on the paths between {other} and {node}", counted(count, "node"))
            }
            (reach, Some(count)) => {
                let relation = match reach {
                    Reach::All(Flow::Upstream) => "upstream of",
                    Reach::All(Flow::Downstream) => "downstream of",
                    _ => "around",
                };
                format!("{} {relation} {node}", counted(count.saturating_sub(1), "node"))
            }
        })
    }
}

#[component]
pub fn TraceBar(tracer: Tracer) -> impl IntoView {
    let Tracer { app, trace, selected, pinned } = tracer;
    let is_needless = move || selected.read().is_none() && trace.read().is_none() && pinned.read().is_none();
    let button = move |(label, title, reach): (&'static str, &'static str, Reach)| {
        let (is_paths, shown) = (matches!(reach, Reach::Paths(_)), reach.clone());
        let is_pressed = move || (tracer.is_on(&shown) || is_paths && pinned.read().is_some()).to_string();
        let switch = move |_| if is_paths { tracer.switch_paths() } else { tracer.switch(reach.clone()) };
        view! { <button class="quiet" title=title disabled=is_needless aria-pressed=is_pressed on:click=switch>{label}</button> }
    };
    let buttons = [
        ("Around", "Show only the node's neighbourhood (t)", Reach::Around(FIRST_RADIUS)),
        ("Upstream", "Show only what the node depends on ([)", Reach::All(Flow::Upstream)),
        ("Downstream", "Show only what depends on the node (])", Reach::All(Flow::Downstream)),
        ("Paths", "Show only the paths between this node and another (p)", Reach::Paths(String::new())),
    ];
    let radius = Memo::new(move |_| tracer.radius());
    let resize =
        move |event| event_target_value(&event).parse().into_iter().for_each(|radius| tracer.set_radius(radius));
    view! {
        <div class="bar trace" role="group" aria-label="Trace" hidden=move || app.view.navigation.read().is_none() && app.status.stage.get().is_none()>
            {buttons.map(button)}
            <label hidden=move || radius.get().is_none()>
                "Radius"
                <input type="number" min="0" prop:value=move || radius.get() on:change=resize/>
            </label>
            <span hidden=move || trace.read().is_none()>
                <IconButton path=icons::CLOSE label="Show the whole graph" on:click=move |_| app.go(Move::Trace(None))/>
            </span>
            <p role="status">{move || tracer.status()}</p>
        </div>
    }
}
