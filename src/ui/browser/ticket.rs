//! Lets the page withdraw a request that a worker has started on. A busy worker reads no messages, and shared memory
//! needs headers that a static host does not send. But it can see whether a blob's address still leads anywhere.

use web_sys::Url;

use super::blob;

/// Dropping it withdraws the request.
pub struct Ticket(pub String);

impl Ticket {
    pub fn new() -> Option<Self> {
        Url::create_object_url_with_blob(&blob(&"".into())).ok().map(Self)
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        drop(Url::revoke_object_url(&self.0));
    }
}
