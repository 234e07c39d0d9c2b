//! The two workers that last as long as the page.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::UnwrapThrowExt;

use super::App;
use crate::ui::browser::client::Client;
use crate::worker::protocol::Request;

#[derive(Clone, Copy, Default)]
pub struct Workers {
    document: StoredValue<Option<Client>, LocalStorage>,
    layout: StoredValue<Option<Client>, LocalStorage>,
}

impl Workers {
    /// It holds nothing, so a layout can be ended by stopping it.
    pub(super) fn layout(self) -> Client {
        self.layout.get_value().unwrap_throw()
    }
}

impl App {
    pub(super) fn start_workers(self) {
        self.workers.document.set_value(Some(Client::new(move |failure| self.worker_failed(failure))));
        let report = move |failure| self.status.report_failure("Laying out", failure);
        self.workers.layout.set_value(Some(Client::new(report)));
    }

    /// The worker that holds the open document.
    pub fn worker(self) -> Client {
        self.workers.document.get_value().unwrap_throw()
    }

    /// A signal with the answer to `request`, which is asked again whenever a signal that it reads changes,
    /// and after every check.
    pub fn answer_to<Q>(self, request: impl Fn() -> Q + 'static) -> ReadSignal<Option<Q::Response>>
    where
        Q: Request<Response: Send + Sync> + 'static,
    {
        self.answer_if(move || Some(request()))
    }

    /// The same, for as long as there is something to ask.
    pub fn answer_if<Q>(self, request: impl Fn() -> Option<Q> + 'static) -> ReadSignal<Option<Q::Response>>
    where
        Q: Request<Response: Send + Sync> + 'static,
    {
        let (answer, set_answer) = signal(None);
        Effect::new(move || match self.check.overview.read().as_ref().and_then(|_| request()) {
            Some(request) => {
                let asked = self.worker().ask(request);
                spawn_local(async move { drop(set_answer.try_set(asked.await)) });
            }
            None => set_answer.set(None),
        });
        answer
    }
}
