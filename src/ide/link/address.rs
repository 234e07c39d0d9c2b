//! The parts of a link around its fragment, as people type and paste them.

use std::net::IpAddr;

pub fn join(base: &str, fragment: &str) -> String {
    let base = base.split('#').next().unwrap_or_default();
    // A base is never a file's name, so `example.org` needs no slash to be a host.
    let is_bare_host = !base.is_empty() && !base.contains(['/', '?']) && !base.ends_with(".html");
    format!("{}#{fragment}", with_scheme(&if is_bare_host { format!("{base}/") } else { base.into() }))
}

/// Completes `example.org/a` as an address bar would. A path such as `models/a.hlo` or `./a.b/c` stays relative.
pub fn with_scheme(address: &str) -> String {
    let (authority, path) = address.split_once('/').map_or((address, None), |(first, rest)| (first, Some(rest)));
    let is_name = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    let has_port = authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let is_domain = authority.rsplit_once('.').is_some_and(|(name, top)| !name.is_empty() && is_name(top));
    if !(has_port || is_domain && path.is_some() || authority == "localhost" || authority.parse::<IpAddr>().is_ok()) {
        return address.into();
    }
    let plain = format!("http://{address}");
    if is_local(&plain) { plain } else { format!("https://{address}") }
}

/// The fragment of `text`, if all of `text` is a share link, whatever its base. It may be in brackets or in
/// Markdown, and mail and terminals wrap long lines.
pub fn fragment_of(text: &str) -> Option<&str> {
    let text = text.trim();
    let target = text.strip_prefix('[').and_then(|titled| titled.split_once("](")).map_or(text, |(_, target)| target);
    let (base, fragment) = target.split_once('#')?;
    let (version, _) = fragment.strip_prefix('v')?.split_once('.')?;
    let is_number = !version.is_empty() && version.bytes().all(|byte| byte.is_ascii_digit());
    (is_number && !base.contains(|it: char| it.is_whitespace() || it == '{')).then_some(fragment)
}

/// Whether a page at this address is out of other people's reach.
pub fn is_local(base: &str) -> bool {
    let Some((_, rest)) = base.split_once("://").filter(|(scheme, _)| *scheme != "file") else { return true };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = host_of(authority);
    match host.parse() {
        _ if is_loopback(authority) => true,
        Ok(IpAddr::V4(ip)) => ip.is_private() || ip.is_link_local() || ip.is_unspecified(),
        Ok(IpAddr::V6(ip)) => ip.is_unique_local() || ip.is_unspecified(),
        Err(_) => host.ends_with(".local"),
    }
}

/// Whether a host, with any port or none, can only be the browser's own machine.
pub fn is_loopback(authority: &str) -> bool {
    let host = host_of(authority);
    host.parse().map_or(host == "localhost" || host.ends_with(".localhost"), |ip: IpAddr| ip.is_loopback())
}

fn host_of(authority: &str) -> String {
    let host = match authority.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next(),
        None => authority.split(':').next(),
    };
    host.unwrap_or_default().to_ascii_lowercase()
}

#[test]
fn only_the_machines_own_names_are_loopback() {
    assert!(["localhost:9", "LocalHost", "127.0.0.1:8642", "[::1]:80", "a.localhost:1"].map(is_loopback) == [true; 5]);
    assert!(
        ["localhost.example.org", "127.0.0.1.example.org:1", "10.0.0.1", "notlocalhost", ""].map(is_loopback)
            == [false; 5]
    );
}
