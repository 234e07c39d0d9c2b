//! The page's only use of the network: its own parts, samples, and files that a link names.

use leptos::prelude::window;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReferrerPolicy, RequestCredentials, RequestInit, RequestMode, Response, Url};

use super::describe;

/// A web address, with whether it leads away from the page's own origin.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub href: String,
    pub foreign_host: Option<String>,
}

impl Address {
    /// `None` for anything but http and https, and for addresses with a password in them.
    pub fn parse(text: &str) -> Option<Self> {
        let location = window().location();
        let url = Url::new_with_base(text, &location.href().ok()?).ok()?;
        let is_plain = matches!(url.protocol().as_str(), "http:" | "https:") && url.password().is_empty();
        let foreign_host = (url.origin() != location.origin().ok()?).then(|| url.host());
        is_plain.then(|| Self { href: url.href(), foreign_host })
    }

    /// Of a part of the page itself.
    pub fn own(part: &str) -> Option<Self> {
        Some(Self { href: super::own_address(part)?, foreign_host: None })
    }

    pub async fn fetch_text(&self) -> Option<String> {
        JsFuture::from(self.fetch().await.ok()?.text()).await.ok()?.as_string()
    }

    pub async fn fetch(&self) -> Result<Blob, String> {
        let request = RequestInit::new();
        request.set_credentials(RequestCredentials::Omit);
        request.set_referrer_policy(ReferrerPolicy::NoReferrer);
        // Nobody was asked about an address of our own, so it must not redirect to another's.
        request.set_mode(if self.foreign_host.is_some() { RequestMode::Cors } else { RequestMode::SameOrigin });
        let response = JsFuture::from(window().fetch_with_str_and_init(&self.href, &request)).await;
        let response: Response = response
            .map_err(|_| "the server cannot be reached, or does not let other sites read it (CORS)")?
            .unchecked_into();
        if !response.ok() {
            return Err(format!("the server answered {} {}", response.status(), response.status_text()));
        }
        let body = async { JsFuture::from(response.blob()?).await };
        body.await.map(JsCast::unchecked_into).map_err(|error| describe(&error))
    }
}
