//! The flame chart: a bar for each scope, as wide as its share, under the scope that holds it.

use leptos::prelude::*;

use crate::worker::protocol::{Flame, Measure};

pub fn flame_chart(flames: Vec<Flame>, measure: Measure, on_choose: Callback<Vec<String>>) -> Option<impl IntoView> {
    let (whole, depth) =
        (flames.first()?.amount as f64, flames.iter().map(|flame| flame.path.len()).max().filter(|&it| it > 0)?);
    let bar = move |Flame { path, start, amount }: Flame| {
        let [left, width] = [start, amount].map(|amount| 100.0 * amount as f64 / whole);
        let label = format!("{}: {}, {width:.1}%", path.join("/"), measure.written(amount));
        let (name, phase) = (path.last().cloned(), path.first().cloned());
        let style = format!("left: {left:.2}%; width: {width:.2}%; --depth: {}", path.len() - 1);
        // The table below has every scope, for the keyboard and for screen readers.
        view! { <div class="flame" style=style data-phase=phase title=label on:click=move |_| on_choose.run(path.clone())>{name}</div> }
    };
    let bars = flames.into_iter().skip(1).map(bar).collect_view();
    Some(
        view! { <div class="flames" role="img" aria-label=format!("{} by scope", measure.title()) style=format!("--depth: {depth}")>{bars}</div> },
    )
}
