//! The worker's loop. A message either way is `[encoded message, payload]`, and replies come in the order asked.

use std::hint::black_box;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, FileReaderSync, MessageEvent, XmlHttpRequest};

use super::protocol::{AnyRequest, Crash, UNREADABLE_FILE};
use super::server::{Payload, Server};
use crate::source::interruption::StaleTest;

const MAX_RESERVE_BYTES: usize = 200_000_000;
/// Looking at a ticket takes a few milliseconds.
const TICKET_INTERVAL_MS: f64 = 50.0;

pub fn listen() {
    Crash::throw_on_panic();
    let scope = || js_sys::global().unchecked_into::<DedicatedWorkerGlobalScope>();
    let mut server = Server::new(watch_ticket);
    // An error that is thrown here reaches the page, which starts a new worker.
    let on_message = Closure::<dyn FnMut(MessageEvent) -> Result<(), JsValue>>::new(move |event: MessageEvent| {
        let [reply, payload] = reply(&mut server, &event.data().unchecked_into())?;
        scope().post_message_with_transfer(&Array::of2(&reply, &payload), &Array::of1(&payload.buffer()))
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    // The page holds its requests back until this arrives, since earlier ones would find no handler.
    scope().post_message(&JsValue::NULL).unwrap_throw();
}

fn reply(server: &mut Server, message: &Array) -> Result<[Uint8Array; 2], JsValue> {
    let received = match message.get(1).dyn_into::<Blob>() {
        Ok(blob) => bytes_of(&blob).map_err(|_| JsError::new(UNREADABLE_FILE))?,
        Err(buffer) => Uint8Array::new(&buffer).to_vec(),
    };
    let mut payload = Payload { received, to_send: Vec::new() };
    // The heap would otherwise grow 64 kB at a time, each a call to the browser. Unused pages cost nothing.
    drop(black_box(Vec::<u8>::with_capacity(payload.received.len().min(MAX_RESERVE_BYTES / 4) * 4)));
    let reply = postcard::from_bytes::<AnyRequest>(&Uint8Array::new(&message.get(0)).to_vec())
        .and_then(|request| server.respond(request, &mut payload))
        .map_err(JsError::from)?;
    Ok([reply, payload.to_send].map(|bytes| bytes.as_slice().into()))
}

fn bytes_of(blob: &Blob) -> Result<Vec<u8>, JsValue> {
    let buffer = FileReaderSync::new()?.read_as_array_buffer(blob)?;
    let bytes = Uint8Array::new(&buffer).to_vec();
    // This frees it now. The collector would wait until the file has been checked.
    drop(buffer.transfer_with_length(0));
    Ok(bytes)
}

/// `None` if it cannot be read to begin with, as under a policy that forbids blobs. The check then runs to its end.
fn watch_ticket(address: String) -> Option<StaleTest> {
    let is_valid = move || {
        let fetch = |request: XmlHttpRequest| request.open_with_async("GET", &address, false).and(request.send());
        XmlHttpRequest::new().and_then(fetch).is_ok()
    };
    is_valid().then_some(())?;
    let mut seen_at = js_sys::Date::now();
    Some(Box::new(move || {
        let now = js_sys::Date::now();
        let is_due = now - seen_at > TICKET_INTERVAL_MS;
        seen_at = if is_due { now } else { seen_at };
        is_due && !is_valid()
    }))
}
