//! Choosing a proxy by Go's rules. kube differs from them on loopback, subdomains and empty
//! entries.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;

use crate::error::{Error, Result};

/// Chooses the proxy for `server`, if any. `configured` is the kubeconfig's `proxy-url`, which wins
/// over the environment.
pub fn choose(configured: Option<&str>, server: &Uri) -> Result<Option<Uri>> {
    let Some(proxy) = configured
        .map(String::from)
        .or_else(|| from_environment(server))
    else {
        return Ok(None);
    };
    let url = if proxy.contains("://") {
        proxy
    } else {
        format!("http://{proxy}")
    };

    // The address may hold a password, so it is not shown.
    url.parse().map(Some).map_err(|_| {
        Error::new(
            "the proxy's address is not a URL",
            "check proxy-url and HTTPS_PROXY",
        )
    })
}

pub fn is_loopback(server: &Uri) -> bool {
    let host = host_of(server);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

fn from_environment(server: &Uri) -> Option<String> {
    if is_loopback(server) || is_exempt(server, &variable("NO_PROXY").unwrap_or_default()) {
        return None;
    }
    variable(if is_plain_http(server) {
        "HTTP_PROXY"
    } else {
        "HTTPS_PROXY"
    })
}

/// Reads an environment variable by its upper-case name, or else by its lower-case name.
fn variable(name: &str) -> Option<String> {
    let read = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    read(name).or_else(|| read(&name.to_lowercase()))
}

fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
    let no_proxy = no_proxy.to_lowercase();
    no_proxy
        .split(',')
        .map(str::trim)
        .any(|entry| !entry.is_empty() && entry_matches(entry, server))
}

/// Whether one entry of `NO_PROXY` matches the server. An entry is `*`, a network, an address or a
/// domain. An address or a domain may have a port.
fn entry_matches(entry: &str, server: &Uri) -> bool {
    if entry == "*" {
        return true;
    }

    let host = host_of(server);
    if let Ok(network) = entry
        .parse::<IpNet>()
        .or_else(|_| entry.parse::<IpAddr>().map(IpNet::from))
    {
        return host
            .parse::<IpAddr>()
            .is_ok_and(|address| network.contains(&address));
    }

    let (name, port) = match entry.rsplit_once(':') {
        Some((name, port)) => (name, port.parse::<u16>().ok()),
        None => (entry, None),
    };
    let name = name.trim_matches(['[', ']']).trim_start_matches('*');
    let is_subdomain = host.ends_with(&format!(".{}", name.trim_start_matches('.')));

    (host == name || is_subdomain) && port.is_none_or(|port| port == port_of(server))
}

fn is_plain_http(server: &Uri) -> bool {
    server.scheme_str() == Some("http")
}

fn host_of(server: &Uri) -> String {
    server
        .host()
        .unwrap_or_default()
        .trim_matches(['[', ']'])
        .to_lowercase()
}

fn port_of(server: &Uri) -> u16 {
    server
        .port_u16()
        .unwrap_or(if is_plain_http(server) { 80 } else { 443 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_reads_as_in_go() {
        let exempt = |server: &str, list| is_exempt(&server.parse().unwrap(), list);
        for list in [
            "example.test",
            ".example.test",
            "*.example.test",
            "a,,example.test:443,",
            "*",
        ] {
            assert!(exempt("https://api.example.test", list), "{list}");
        }
        for list in [
            "",
            ",",
            "ample.test",
            "example.test:6443",
            ".api.example.test",
            "192.0.2.0/24",
        ] {
            assert!(!exempt("https://api.example.test", list), "{list}");
        }
        assert!(
            exempt("https://192.0.2.7:6443", "192.0.2.0/24")
                && exempt("https://[2001:db8::1]", "2001:db8::1")
        );
    }
}
