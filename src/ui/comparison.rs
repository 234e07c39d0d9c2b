//! The bar that says what the open file is compared with, and steps through the passes of a folder.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::App;
use super::app::End;
use super::widgets::{IconButton, icons};
use crate::source::CompactSort;
use crate::source::wording::{byte_size, grouped};
use crate::worker::protocol::folder::{DumpModule, Pass};
use crate::worker::protocol::{ChangeCount, ChangeKind, Move};

const LEFT: &str = "M10 4L6 8l4 4";
const RIGHT: &str = "M6 4l4 4-4 4";

#[component]
pub fn ComparisonBar() -> impl IntoView {
    let app = App::get();
    let pass = Memo::new(move |_| app.pass());
    let baseline = Memo::new(move |_| app.file.draft.get()?.baseline);
    let counts = move || {
        let count = |(change, count): (ChangeKind, usize)| view! { <b class=change.name()>{format!("{} {}", grouped(count), change.name())}</b> };
        baseline.read().as_ref()?;
        Some(match app.check.overview.get()?.changes {
            None => "Could not be compared".into_any(),
            Some(changes) if changes == ChangeCount::default() => "No differences".into_any(),
            Some(changes) => changes.by_kind().map(count).into_any(),
        })
    };
    let compare = move |_| {
        pass.get().into_iter().for_each(|(module, pass)| app.open_pass(module, pass, app.carried_view_state()))
    };
    view! {
        <section class="comparison" aria-label="Comparison" hidden=move || pass.get().is_none() && baseline.read().is_none()>
            <Passes pass attr:hidden=move || pass.get().is_none()/>
            <p class="since" hidden=move || pass.get().is_some()>"Changes since "<b>{baseline}</b></p>
            <p class="counts" role="status">{counts}</p>
            <button class="quiet" hidden=move || pass.get().is_some() title="Open the earlier file, and compare it with this one" on:click=move |_| app.swap_sides()>
                "Swap"
            </button>
            <button class="quiet" hidden=move || baseline.read().is_some() || pass.get().is_none_or(|(_, pass)| pass == 0) on:click=compare>
                "Compare with the pass before"
            </button>
            <IconButton path=icons::CLOSE label="Stop comparing" attr:hidden=move || baseline.read().is_none() on:click=move |_| app.end_comparison()/>
        </section>
    }
}

#[component]
fn Passes(pass: Memo<Option<(usize, usize)>>) -> impl IntoView {
    let app = App::get();
    let (module, current) = (move || pass.get().unwrap_or_default().0, move || pass.get().unwrap_or_default().1);
    let hides_idle = RwSignal::new(true);
    let listed = Memo::new(move |_| {
        let folder = app.folder.read();
        let Some(folder) = folder.as_ref() else { return Vec::new() };
        let passes = folder.contents.modules.get(module()).map_or(&[][..], |module| &module.passes);
        let last = passes.len().saturating_sub(1);
        let passes =
            passes.iter().enumerate().map(|(index, pass)| (index, pass, folder.changes.get(&pass.file).copied()));
        let shown = passes.filter(|&(index, _, changes)| {
            !hides_idle.get() || index == current() || index == last || changes != Some(ChangeCount::default())
        });
        shown.map(|(index, pass, changes)| (index, title(index, pass, changes))).collect::<Vec<_>>()
    });
    let modules = Memo::new(move |_| {
        let folder = app.folder.read();
        let Some(folder) = folder.as_ref() else { return Vec::new() };
        let mut modules: Vec<_> = folder.contents.modules.iter().enumerate().collect();
        modules.compact_sort_by_key(|(_, module)| std::cmp::Reverse(folder.size_of(module)));
        let title = |module: &DumpModule| format!("{}, {}", module.name, byte_size(folder.size_of(module)));
        modules.into_iter().map(|(index, module)| (index, title(module))).collect::<Vec<_>>()
    });
    let options = |all: Vec<(usize, String)>, chosen: usize| {
        all.into_iter()
            .map(|(index, title)| view! { <option value=index selected=index == chosen>{title}</option> })
            .collect_view()
    };
    let previous = move || listed.read().iter().map(|&(index, _)| index).rfind(|&index| index < current());
    let next = move || listed.read().iter().map(|&(index, _)| index).find(|&index| index > current());
    // While a pass loads, it has no place of its own to hand on.
    let view_state = Memo::new(move |last: Option<&Move>| match app.view.navigation.get() {
        Some(navigation) => Move::Carry(navigation.view_state.clone()),
        None => last.cloned().unwrap_or(Move::Start),
    });
    Effect::new(move || view_state.track());
    let open =
        move |pass: Option<usize>| pass.into_iter().for_each(|pass| app.open_pass(module(), pass, view_state.get()));
    let chosen = |event| event_target_value(&event).parse::<usize>().ok();
    view! {
        <div class="passes">
            <select aria-label="Module" hidden=move || modules.read().len() < 2 on:change=move |event| app.open_last_pass(chosen(event).unwrap_or(0))>
                {move || options(modules.get(), module())}
            </select>
            <IconButton path=LEFT label="Previous pass" attr:aria-disabled=move || previous().is_none().to_string() on:click=move |_| open(previous())/>
            <select aria-label="Pass" on:change=move |event| open(chosen(event))>{move || options(listed.get(), current())}</select>
            <IconButton path=RIGHT label="Next pass" attr:aria-disabled=move || next().is_none().to_string() on:click=move |_| open(next())/>
            <PeakPlot pass open=Callback::new(move |pass| open(Some(pass)))/>
            <label class="switch"><input type="checkbox" bind:checked=hides_idle/>"Hide passes that changed nothing"</label>
            <Ends is_first=Signal::derive(move || current() == 0) is_last=Signal::derive(move || next().is_none())/>
        </div>
    }
}

/// The estimated peak of each pass, which leads to the pass.
#[component]
fn PeakPlot(pass: Memo<Option<(usize, usize)>>, open: Callback<usize>) -> impl IntoView {
    let app = App::get();
    let peaks = Memo::new(move |_| {
        let folder = app.folder.read();
        let (folder, (module, _)) = folder.as_ref().zip(pass.get())?;
        let passes = folder.contents.modules.get(module)?.passes.iter();
        Some(
            passes
                .map(|pass| (pass.title.clone(), folder.peaks.get(&pass.file).copied().unwrap_or(0)))
                .collect::<Vec<_>>(),
        )
    });
    move || {
        let (peaks, (_, current)) = peaks.get().zip(pass.get())?;
        let most = peaks.iter().map(|&(_, peak)| peak).max().filter(|&most| most > 0)?;
        let own =
            peaks.get(current).map(|&(_, peak)| format!("Peak {}", byte_size(peak))).filter(|_| peaks[current].1 > 0);
        let bar = |(index, (title, peak)): (usize, (String, u64))| {
            view! {
                <i class:current=index == current title=format!("{}. {title}: {}", index + 1, byte_size(peak))
                    style=format!("--share: {:.0}%", 100.0 * peak as f64 / most as f64) on:click=move |_| open.run(index)></i>
            }
        };
        Some(view! {
            <span class="peaks" role="img" aria-label="Estimated peak of each pass">{peaks.into_iter().enumerate().map(bar).collect_view()}</span>
            <span class="remark" title="An estimate">{own}</span>
        })
    }
}

#[component]
fn Ends(is_first: Signal<bool>, is_last: Signal<bool>) -> impl IntoView {
    let app = App::get();
    let present = Memo::new(move |_| {
        let navigation = app.view.navigation.get()?;
        navigation.selected.as_ref().filter(|details| !details.is_removed).map(|details| details.name.node.clone())
    });
    let outcome = RwSignal::new("");
    Effect::new(move || present.with(|_| outcome.set("")));
    let search = move |end: End, otherwise: &'static str| {
        outcome.set("Searching…");
        spawn_local(async move { outcome.set(if app.open_end(end).await == Some(false) { otherwise } else { "" }) });
    };
    view! {
        <button hidden=move || is_first.get() || present.read().is_none() on:click=move |_| search(End::Introduction, "It is there from the start.")>
            "Which pass introduced this?"
        </button>
        <button hidden=move || is_last.get() || present.read().is_none() title="Or that renames it, or fuses it" on:click=move |_| search(End::Removal, "No later pass removes it.")>
            "Find the pass that removes it"
        </button>
        <span class="remark" role="status">{outcome}</span>
    }
}

fn title(index: usize, Pass { title, pipeline, .. }: &Pass, changes: Option<ChangeCount>) -> String {
    let pipeline = if pipeline.is_empty() { String::new() } else { format!(" ({pipeline})") };
    let counts = changes.into_iter().flat_map(ChangeCount::by_kind).filter(|&(_, count)| count > 0);
    let counts: String = counts.map(|(change, count)| format!(" {}{}", change.sign(), grouped(count))).collect();
    format!("{}. {title}{pipeline}{counts}", index + 1)
}
