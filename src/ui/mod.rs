//! The page. `app` holds its state and does the work, `browser` wraps the platform, and the rest is components.

mod app;
mod browser;
mod comparison;
mod dialogs;
mod drawing;
mod editing;
mod header;
mod intake;
mod panes;
mod search;
mod welcome;
mod widgets;
mod workspace;

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::worker::protocol::Crash;
use app::App;
use comparison::ComparisonBar;
use dialogs::Dialogs;
use header::{Header, Notice, RewrittenNotice, StalledNotice};
use welcome::Welcome;
use widgets::OnFirstNeed;
use workspace::Workspace;

pub fn run() {
    Crash::throw_on_panic();
    mount_to_body(Page);
}

#[component]
fn Page() -> impl IntoView {
    let app = App::start();
    provide_context(app);
    let is_dropping = intake::listen(app);
    app.follow_history();
    app.follow_watched_file();
    spawn_local(async move { _ = app.warm_up().await });

    Effect::new(move || drop(document().body().map(|body| body.dataset().set("state", app.state()))));
    Effect::new(move || {
        document().set_title(
            &app.file.draft.get().map_or("graphloupe".into(), |draft| format!("{} · graphloupe", draft.name)),
        );
    });
    view! {
        <Header/>
        <Notice/>
        <StalledNotice/>
        <RewrittenNotice/>
        <editing::UncoveredNotice/>
        <OnFirstNeed is_needed=move || app.is_comparing() || app.pass().is_some()><ComparisonBar/></OnFirstNeed>
        <Show when=move || app.file.draft.read().is_none() && app.status.stage.get().is_none()><Welcome/></Show>
        <Workspace/>
        <Dialogs/>
        <Show when=move || is_dropping.get()><div class="drop-veil">"Drop to open"</div></Show>
    }
}
