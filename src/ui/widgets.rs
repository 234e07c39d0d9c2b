//! Small parts that several components use.

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::ResizeObserver;

use crate::source::wording::grouped;

pub mod icons {
    pub const LOUPE: &str = "M7 1.75a5.25 5.25 0 1 0 0 10.5 5.25 5.25 0 0 0 0-10.5M11 11l3.5 3.5M7 4.5v2M5 9l2-2.5L9 9";
    pub const CLOSE: &str = "M4 4l8 8M12 4l-8 8";
    pub const LEFT_PANE: &str = "M2 3h12v10H2zM6 3v10";
    pub const RIGHT_PANE: &str = "M2 3h12v10H2zM10 3v10";
    pub const LOWER_PANE: &str = "M2 3h12v10H2zM2 9.5h12";
    pub const BARS: &str = "M3.5 13V8M8 13V3M12.5 13V6.5";
    pub const LIST: &str = "M3 4h10M3 8h10M3 12h10";
}

#[component]
pub fn Icon(path: &'static str) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=path/></svg> }
}

#[component]
pub fn IconButton(path: &'static str, label: &'static str) -> impl IntoView {
    view! { <button class="quiet square" title=label aria-label=label><Icon path/></button> }
}

/// Lengthens a list that leaves out `count` rows.
#[component]
pub fn MoreButton(count: Signal<usize>) -> impl IntoView {
    view! {
        <button type="button" class="link more" hidden=move || count.get() == 0>{move || format!("{} more", grouped(count.get()))}</button>
    }
}

/// A name whose middle gives way when there is no room, since its end tells it from its neighbours. For an element of
/// the class `elided`.
pub fn elided(name: &str) -> impl IntoView + use<> {
    const MAX_END: usize = 20;
    let earliest = name.char_indices().nth_back(MAX_END).map_or(0, |(at, _)| at);
    let cut = name[earliest..].find(['/', '_', '.']).filter(|_| earliest > 0).map_or(earliest, |at| earliest + at);
    view! { <bdi>{name[..cut].to_owned()}</bdi><bdi>{name[cut..].to_owned()}</bdi> }
}

/// A button that makes `value` the chosen one of its group.
#[component]
pub fn Choice<T>(chosen: RwSignal<T>, value: T, children: Children) -> impl IntoView
where
    T: Copy + PartialEq + Send + Sync + 'static,
{
    let is_pressed = move || (chosen.get() == value).to_string();
    view! { <button class="choice" aria-pressed=is_pressed on:click=move |_| chosen.set(value)>{children()}</button> }
}

/// The element's width and height, as they change. For elements that live as long as the page.
pub fn size_of(element: NodeRef<Div>) -> ReadSignal<(i32, i32)> {
    let (size, set_size) = signal((0, 0));
    element.on_load(move |element| {
        let measured = element.clone();
        let measure =
            Closure::<dyn Fn()>::new(move || set_size.set((measured.client_width(), measured.client_height())));
        ResizeObserver::new(measure.into_js_value().unchecked_ref()).unwrap_throw().observe(&element);
    });
    size
}

/// Messages put code between backticks.
pub fn with_code(message: String) -> impl IntoView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    message.split('`').enumerate().map(part).collect_view()
}

/// Builds its children when they are first needed, and keeps them. So a first picture need not fetch their code.
#[component]
pub fn OnFirstNeed(#[prop(into)] is_needed: Signal<bool>, children: ChildrenFn) -> impl IntoView {
    let has_been_needed = Memo::new(move |had_been: Option<&bool>| had_been == Some(&true) || is_needed.get());
    move || has_been_needed.get().then(|| untrack(|| children()))
}
