//! The page's end of a worker.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use futures_channel::oneshot;
use js_sys::{Array, Uint8Array};
use leptos::prelude::{RwSignal, Set};
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, Event, MessageEvent, Worker};

use crate::worker::protocol::{AnyRequest, Crash, Request};

#[derive(Clone)]
pub struct Client(Rc<RefCell<Connection>>);

pub enum Failure {
    /// The worker's program could not be fetched.
    NotLoaded,
    Crashed(Crash),
}

struct Connection {
    worker: Option<Worker>,
    /// Requests that wait for the worker to load. `None` once it has.
    held_back: Option<Vec<Array>>,
    /// Who waits for each reply, and since when.
    waiting: VecDeque<(oneshot::Sender<Array>, f64)>,
    on_failure: Rc<dyn Fn(Failure)>,
    /// Set while the worker cannot fetch one of its parts. It keeps trying.
    is_stalled: RwSignal<bool>,
}

impl Client {
    /// After a failure, the next request starts a new worker, which remembers nothing.
    pub fn new(on_failure: impl Fn(Failure) + 'static) -> Self {
        let connection = Connection {
            worker: None,
            held_back: None,
            waiting: VecDeque::new(),
            on_failure: Rc::new(on_failure),
            is_stalled: RwSignal::new(false),
        };
        let client = Self(Rc::new(RefCell::new(connection)));
        client.start();
        client
    }

    /// `None` if the worker was stopped, or crashed, before it answered.
    pub fn ask<Q: Request>(&self, request: Q) -> impl Future<Output = Option<Q::Response>> + use<Q> {
        let reply = self.exchange(request, &JsValue::NULL);
        async { Some(reply.await?.0) }
    }

    /// The same, with a payload both ways. `payload` is a blob or a byte array.
    pub fn exchange<Q: Request>(
        &self,
        request: Q,
        payload: &JsValue,
    ) -> impl Future<Output = Option<(Q::Response, Uint8Array)>> + use<Q> {
        let request = postcard::to_stdvec::<AnyRequest>(&request.into()).unwrap_throw();
        let reply = self.post(Array::of2(&Uint8Array::from(request.as_slice()), payload));
        async {
            let reply = reply.await.ok()?;
            let answer = postcard::from_bytes(&reply.get(0).unchecked_into::<Uint8Array>().to_vec()).ok()?;
            Some((answer, reply.get(1).unchecked_into()))
        }
    }

    pub fn is_stalled(&self) -> RwSignal<bool> {
        self.0.borrow().is_stalled
    }

    pub fn is_running(&self) -> bool {
        self.0.borrow().worker.is_some()
    }

    /// Whether the work in hand has taken longer than a new worker takes to load.
    pub fn is_slow(&self) -> bool {
        self.0.borrow().waiting.front().is_some_and(|&(_, asked_at)| js_sys::Date::now() - asked_at > 400.0)
    }

    pub fn stop_if_slow(&self) {
        if self.is_slow() {
            self.stop();
        }
    }

    pub fn stop(&self) {
        let mut connection = self.0.borrow_mut();
        connection.waiting.clear();
        connection.is_stalled.try_set(false);
        if let Some(worker) = connection.worker.take() {
            worker.set_onmessage(None);
            worker.set_onerror(None);
            worker.terminate();
        }
    }

    fn start(&self) {
        let worker = Worker::new(&super::own_address("worker").unwrap_throw()).unwrap_throw();
        let client = self.clone();
        let on_message = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| client.receive(event.data()));
        worker.set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
        let client = self.clone();
        let on_error = Closure::<dyn Fn(Event)>::new(move |event: Event| {
            client.stop();
            let on_failure = client.0.borrow().on_failure.clone();
            let has_loaded = client.0.borrow().held_back.is_none();
            let report = event.dyn_ref().map(ErrorEvent::message).unwrap_or_default();
            on_failure(if has_loaded { Failure::Crashed(Crash::from_report(&report)) } else { Failure::NotLoaded });
        });
        worker.set_onerror(Some(on_error.into_js_value().unchecked_ref()));
        let mut connection = self.0.borrow_mut();
        (connection.worker, connection.held_back) = (Some(worker), Some(Vec::new()));
    }

    fn post(&self, message: Array) -> oneshot::Receiver<Array> {
        if self.0.borrow().worker.is_none() {
            self.start();
        }
        let (sender, receiver) = oneshot::channel();
        let mut connection = self.0.borrow_mut();
        connection.waiting.push_back((sender, js_sys::Date::now()));
        match &mut connection.held_back {
            Some(held_back) => held_back.push(message),
            None => connection.send(&message),
        }
        receiver
    }

    fn receive(&self, message: JsValue) {
        let mut connection = self.0.borrow_mut();
        if let Some(is_stalled) = message.as_bool() {
            connection.is_stalled.try_set(is_stalled);
        } else if let Some(held_back) = connection.held_back.take() {
            held_back.iter().for_each(|message| connection.send(message));
        } else if let Some((sender, _)) = connection.waiting.pop_front() {
            // Whoever asked may have lost interest.
            drop(sender.send(message.unchecked_into()));
        }
    }
}

impl Connection {
    fn send(&self, message: &Array) {
        if let Some(worker) = &self.worker {
            worker.post_message(message).unwrap_throw();
        }
    }
}
