//! Chooses outputs and inputs, adds the gradient nodes, and says where each gradient is.

use leptos::ev::SubmitEvent;
use leptos::html;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::ui::App;
use crate::ui::editing::Refused;
use crate::ui::widgets::{MoreButton, with_code};
use crate::worker::protocol::{
    AddGradients, AddedGradients, CheckPrefix, FindTensors, GradientRequest, GradientTensor, Move, NamedPath, NodeName,
    ViewState,
};

const MAX_ROWS: usize = 100;

#[component]
pub fn GradientsForm() -> impl IntoView {
    let (xs, added) = (RwSignal::new(Vec::new()), RwSignal::new(None));
    move || match added.get() {
        None => view! { <Choices xs added/> }.into_any(),
        Some(added) => view! { <Results xs=xs.get_untracked() added/> }.into_any(),
    }
}

#[component]
fn Choices(xs: RwSignal<Vec<String>>, added: RwSignal<Option<AddedGradients>>) -> impl IntoView {
    let app = App::get();
    let (ys, prefix) = (RwSignal::new(Vec::new()), RwSignal::new(String::new()));
    let (refusal, is_working) = (RwSignal::new(None), RwSignal::new(false));
    let scope = app.answer_to(move || CheckPrefix(prefix.read().trim().into()));
    let request =
        Memo::new(move |_| GradientRequest { ys: ys.get(), xs: xs.get(), prefix: prefix.read().trim().into() });
    Effect::new(move || request.with(|_| refusal.set(None)));
    let conflict = move || scope.get()?.err();
    let is_ready = move || app.can_edit() && conflict().is_none() && !ys.read().is_empty() && !xs.read().is_empty();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if is_working.get() {
            return;
        }
        is_working.set(true);
        let reply = app.worker().ask(AddGradients(request.get()));
        spawn_local(async move {
            let reply = reply.await;
            // Closing the dialog takes the request back.
            match reply.filter(|_| is_working.try_set(false).is_none()) {
                Some((Ok(accepted), result)) => {
                    app.apply_edit(accepted);
                    select_soon(app, &result);
                    added.set(Some(result));
                }
                Some((Err(problems), _)) => refusal.set(Some(problems)),
                None => {}
            }
        });
    };
    let free_scope = move || scope.get().and_then(Result::ok).unwrap_or_default();
    view! {
        <form class="gradients" on:submit=submit>
            <p class="remark">"Adds the nodes that compute the gradient of the sum of the outputs for each input."</p>
            <Chooser title="Outputs y" is_for_y=true chosen=ys/>
            <Chooser title="Inputs x" is_for_y=false chosen=xs/>
            <label class="field">
                "Prefix of the new nodes"
                <input placeholder=free_scope spellcheck="false" aria-invalid=move || conflict().is_some().to_string() bind:value=prefix/>
            </label>
            {move || conflict().or(refusal.get()).map(|problems| view! { <Refused problems/> })}
            <div class="actions">
                <button class="primary" disabled=move || !is_ready()>{move || if is_working.get() { "Adding…" } else { "Add gradients" }}</button>
            </div>
        </form>
    }
}

/// Goes to the main graph. Once the changed text has been checked, the new group is open and its first gradient selected.
fn select_soon(app: App, AddedGradients { scope, tensors, .. }: &AddedGradients) {
    let node = tensors.first().and_then(|tensor| tensor.rsplit_once(':')).map(|(node, _)| NodeName(node.into(), 0));
    let here = app.view.navigation.get_untracked().map(|navigation| navigation.view_state.clone());
    let mut main =
        here.filter(|view_state| view_state.root.is_none() && view_state.entered.is_empty()).unwrap_or_default();
    main.folding.set_open(scope, true);
    app.go(Move::Restore(ViewState { selection: node.map(|node| NamedPath { calls: Vec::new(), node }), ..main }));
}

#[component]
fn Chooser(title: &'static str, is_for_y: bool, chosen: RwSignal<Vec<String>>) -> impl IntoView {
    let filter = RwSignal::new(String::new());
    let answer = App::get().answer_to(move || FindTensors { filter: filter.get(), is_for_y });
    let found = Memo::new(move |_| answer.get().unwrap_or_default());
    let choose = move |tensors: Vec<String>, is_chosen: bool| {
        chosen.update(|chosen| {
            chosen.retain(|tensor| !tensors.contains(tensor));
            chosen.extend(tensors.into_iter().filter(|_| is_chosen));
        });
    };
    let row = move |GradientTensor { tensor, ty }| {
        let (name, ours) = (tensor.clone(), tensor.clone());
        let toggle = move |event| choose(vec![tensor.clone()], event_target_checked(&event));
        view! {
            <label title=name.clone()>
                <input type="checkbox" prop:checked=move || chosen.read().contains(&ours) on:change=toggle/>
                <b>{name.clone()}</b>
                <span>{ty}</span>
            </label>
        }
    };
    let remark = move || match found.read().len() {
        0 if filter.read().is_empty() => "Type part of a name.",
        0 => "No tensor of real numbers has that in its name.",
        _ => "",
    };
    let rows = RwSignal::new(MAX_ROWS);
    let left_out = Signal::derive(move || found.read().len().saturating_sub(rows.get()));
    let choose_all = move |_| choose(found.get().into_iter().map(|candidate| candidate.tensor).collect(), true);
    view! {
        <fieldset>
            <legend>{title}<span>{move || chosen.read().join(", ")}</span></legend>
            <div class="link-row">
                <input aria-label="Find a tensor" placeholder="Find any tensor" spellcheck="false" bind:value=filter/>
                <button type="button" on:click=choose_all>"All"</button>
                <button type="button" on:click=move |_| chosen.set(Vec::new())>"None"</button>
            </div>
            <div class="tensors">
                {move || found.get().into_iter().take(rows.get()).map(row).collect_view()}
                <p class="remark">{remark}<MoreButton count=left_out on:click=move |_| rows.set(2 * rows.get())/></p>
            </div>
        </fieldset>
    }
}

#[component]
fn Results(xs: Vec<String>, added: AddedGradients) -> impl IntoView {
    let app = App::get();
    let done = NodeRef::<html::Button>::new();
    done.on_load(|button| request_animation_frame(move || drop(button.focus())));
    let lines: Vec<_> = xs.iter().zip(&added.tensors).map(|(x, tensor)| format!("{x} → {tensor}")).collect();
    let caution = |text| view! { <p class="caution">{with_code(text)}</p> };
    view! {
        <p role="status">"The new nodes are in the group "<code>{added.scope}</code>". Each input has its gradient in:"</p>
        <pre class="gradients" tabindex="0">{lines.join("\n")}</pre>
        {added.warnings.into_iter().take(MAX_ROWS).map(caution).collect_view()}
        <div class="actions"><button class="primary" node_ref=done on:click=move |_| app.dialog.set(None)>"Done"</button></div>
    }
}
