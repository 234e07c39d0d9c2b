//! The cost table under the drawing.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::flame::flame_chart;
use crate::ui::App;
use crate::ui::browser::{download, files};
use crate::ui::widgets::{Icon, MoreButton, elided, icons};
use crate::worker::protocol::{
    Colouring, CostFilter, CostRequest, CostRow, CostTable, ExportCosts, Figure, GetCosts, Grouping, Measure, Move,
};

const BATCH: usize = 100;

#[derive(Clone, Copy)]
struct Controls {
    app: App,
    request: RwSignal<CostRequest>,
    table: Memo<Option<CostTable>>,
}

#[component]
pub fn CostPane() -> impl IntoView {
    let app = App::get();
    let request = RwSignal::new(CostRequest { grouping: None, order: None, within: None, rows: BATCH });
    let subject = Memo::new(move |_| {
        let view_state = &app.view.navigation.get()?.view_state;
        Some((view_state.display.query.clone(), view_state.root.clone(), view_state.entered.clone()))
    });
    let is_drawn = app.is_drawn();
    let answer = app.answer_if(move || subject.with(|_| is_drawn.get().then(|| GetCosts(request.get()))));
    let table = Memo::new(move |_| answer.get().flatten());
    let controls = Controls { app, request, table };
    let draft = Memo::new(move |_| Some(app.file.draft.read().as_ref()?.id.clone()));
    Effect::new(move || draft.with(|_| controls.ask(|request| (request.within, request.order) = (None, None))));

    let figure = move |figure: Figure| {
        let is_pressed = move || (controls.order() == Some(figure.measure)).to_string();
        view! {
            <button class="quiet" title=figure.notes.join("\n") aria-pressed=is_pressed on:click=move |_| controls.sort_by(figure.measure)>
                <span>{figure.title()}" "<b>{figure.written()}</b></span>
                <small>{figure.qualifier()}</small>
            </button>
        }
    };
    let figures = Memo::new(move |_| table.read().as_ref().map(|table| table.figures.clone()).unwrap_or_default());
    let choice = move |grouping: Grouping| {
        let is_pressed = move || table.read().as_ref().is_some_and(|table| table.grouping == grouping).to_string();
        view! { <button class="choice" aria-pressed=is_pressed on:click=move |_| controls.ask(|it| it.grouping = Some(grouping))>{grouping.title()}</button> }
    };
    let filter = move || {
        let name = match request.read().within.clone()? {
            CostFilter::Group(grouping, name) if name.is_empty() => format!("no {}", grouping.key()),
            CostFilter::Group(_, name) => name,
            CostFilter::Flame(path) => path.join("/"),
        };
        Some(view! {
            <button class="filter" title="Show all again" aria-label=format!("Only {name}") on:click=move |_| controls.ask(|it| (it.within, it.grouping) = (None, it.within.as_ref().map(CostFilter::grouping)))>
                <span class="elided">{elided(&name)}</span><Icon path=icons::CLOSE/>
            </button>
        })
    };
    let switch_colours =
        move |_| app.go(Move::Colour(controls.order().filter(|_| !controls.is_coloured()).map(Colouring::of_measure)));
    let add = move |_| files::choose(move |file| spawn_local(app.attach_all(vec![file])));
    view! {
        <section class="costs" aria-label="Cost table">
            <div class="totals">{move || figures.get().into_iter().map(figure).collect_view()}</div>
            <div class="bar">
                {Grouping::ALL.map(choice)}
                {filter}
                <span class="spacer"></span>
                <button class="quiet" title="Colour the drawing by the column that is sorted by" aria-pressed=move || controls.is_coloured().to_string() on:click=switch_colours>"Colour"</button>
                <button class="quiet" title="Save the table" on:click=move |_| spawn_local(controls.save())>"CSV"</button>
                <button class="quiet" title="A JAX profile or XLA's buffer assignment. Dropping it on the page works too" on:click=add>"Add a profile…"</button>
            </div>
            <div class="sheet" tabindex="0">{move || table.get().map(|table| controls.sheet(table))}</div>
        </section>
    }
}

impl Controls {
    fn ask(self, change: impl FnOnce(&mut CostRequest)) {
        self.request.update(|request| {
            request.rows = BATCH;
            change(request);
        });
    }

    fn order(self) -> Option<Measure> {
        self.table.read().as_ref().map(|table| table.order)
    }

    fn is_coloured(self) -> bool {
        let colouring = self.app.view.navigation.get().and_then(|navigation| navigation.view_state.display.colouring);
        colouring.is_some() && colouring == self.order().map(Colouring::of_measure)
    }

    /// The colours go along, if they were those of the last column.
    fn sort_by(self, measure: Measure) {
        if untrack(|| self.is_coloured()) {
            self.app.go(Move::Colour(Some(Colouring::of_measure(measure))));
        }
        self.ask(|request| request.order = Some(measure));
    }

    async fn save(self) {
        let request = CostRequest { rows: usize::MAX, ..self.request.get_untracked() };
        if let Some(((), csv)) = self.app.worker().exchange(ExportCosts(request), &JsValue::NULL).await {
            let name = untrack(|| self.app.file_name());
            download::save_content(&format!("{}.costs.csv", download::stem(&name)), &csv, "text/csv");
        }
    }

    fn sheet(self, table: CostTable) -> impl IntoView {
        let heading = |&measure: &Measure| {
            view! {
                <th aria-sort=(measure == table.order).then_some("descending")>
                    <button class="link" on:click=move |_| self.sort_by(measure)>{measure.title()}</button>
                </th>
            }
        };
        let open_scope = Callback::new(move |path| {
            self.ask(|it| (it.grouping, it.within) = (Some(Grouping::Node), Some(CostFilter::Flame(path))))
        });
        let (rest, has_rates) = (table.rows.left_out(), table.has_rates());
        let remark = match (table.is_searched, table.rows.total) {
            (true, 0) => Some("Nothing that the search finds has a cost."),
            (true, _) => Some("Only what the search finds."),
            (false, 0) => Some("Nothing here has a cost."),
            (false, _) => None,
        };
        view! {
            {remark.map(|remark| view! { <p class="remark">{remark}</p> })}
            {(table.grouping == Grouping::Scope).then(|| flame_chart(table.flames.clone(), table.charted, open_scope))}
            <table hidden=table.rows.total == 0>
                <thead><tr>
                    <th>{table.grouping.title()}</th>
                    {table.columns.iter().map(heading).collect_view()}
                    {has_rates.then(|| view! { <th>"FLOP/s"</th> })}
                </tr></thead>
                <tbody>{table.rows.shown.iter().map(|row| self.row(&table, row)).collect_view()}</tbody>
            </table>
            <MoreButton count=Signal::stored(rest) on:click=move |_| self.request.update(|request| request.rows *= 2)/>
        }
    }

    /// A sum opens into its nodes, and shows the one with the most.
    fn row(self, table: &CostTable, row: &CostRow) -> impl IntoView + use<> {
        let (grouping, node, name) = (table.grouping, row.node, row.name.clone());
        let follow = move |_| {
            self.app.go(Move::Show(node));
            if grouping != Grouping::Node {
                self.ask(|it| {
                    (it.grouping, it.within) = (Some(Grouping::Node), Some(CostFilter::Group(grouping, name.clone())))
                });
            }
        };
        let cell = |&measure: &Measure| {
            let whole = table.whole[if measure == Measure::TotalTime { Measure::Time } else { measure }];
            let share = (measure == table.order).then(|| 100.0 * row.amounts[measure] as f64 / whole as f64);
            view! { <td style=share.map(|share| format!("--share: {share:.0}%")) title=share.filter(|_| measure != Measure::Runs).map(|share| format!("{share:.1}%"))>{row.written(measure)}</td> }
        };
        let remark = [&row.line, &row.remark]
            .into_iter()
            .filter(|part| !part.is_empty())
            .cloned()
            .collect::<Vec<_>>()
            .join(" · ");
        view! {
            <tr>
                <th scope="row" title=format!("{}\n{remark}", row.name)>
                    <div class="subject"><button class="link elided" aria-label=row.title.clone() on:click=follow>{elided(&row.title)}</button><small>{remark.clone()}</small></div>
                </th>
                {table.columns.iter().map(cell).collect_view()}
                {table.has_rates().then(|| view! { <td>{row.written_rate()}</td> })}
            </tr>
        }
    }
}
