//! Choosing a proxy by Go's rules, from which kube differs on loopback, subdomains and empty entries.

use std::net::IpAddr;

use http::Uri;
use ipnet::IpNet;

use crate::error::{Error, Result};

pub fn choose(configured: Option<&str>, server: &Uri) -> Result<Option<Uri>> {
    let variable = |name: &str| {
        [name.to_owned(), name.to_lowercase()]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|v| !v.is_empty()))
    };
    let from_environment = || {
        let proxy = variable(if server.scheme_str() == Some("http") {
            "HTTP_PROXY"
        } else {
            "HTTPS_PROXY"
        })?;
        (!is_loopback(server) && !is_exempt(server, &variable("NO_PROXY").unwrap_or_default()))
            .then_some(proxy)
    };
    let parse = |proxy: String| {
        let url = if proxy.contains("://") {
            proxy.parse()
        } else {
            format!("http://{proxy}").parse()
        };
        // The address may hold a password, so it is not shown.
        url.map_err(|_| {
            Error::new(
                "the proxy's address is not a URL",
                "check proxy-url and HTTPS_PROXY",
            )
        })
    };
    configured
        .filter(|proxy| !proxy.is_empty())
        .map(str::to_owned)
        .or_else(from_environment)
        .map(parse)
        .transpose()
}

fn host_of(server: &Uri) -> String {
    server
        .host()
        .unwrap_or_default()
        .trim_matches(['[', ']'])
        .to_lowercase()
}

pub fn is_loopback(server: &Uri) -> bool {
    let host = host_of(server);
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}

fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
    let host = host_of(server);
    let address = host.parse::<IpAddr>().ok();
    let port = server
        .port_u16()
        .unwrap_or(if server.scheme_str() == Some("http") {
            80
        } else {
            443
        });
    no_proxy
        .to_lowercase()
        .split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
        .any(|entry| {
            if let Ok(network) = entry
                .parse::<IpNet>()
                .or_else(|_| entry.parse::<IpAddr>().map(IpNet::from))
            {
                return address.is_some_and(|address| network.contains(&address));
            }
            let (name, only_port) = entry
                .rsplit_once(':')
                .map_or((entry, None), |(name, port)| (name, port.parse().ok()));
            let name = name.trim_matches(['[', ']']).trim_start_matches('*');
            let fits = entry == "*"
                || host == name
                || host.ends_with(&format!(".{}", name.trim_start_matches('.')));
            fits && only_port.is_none_or(|only: u16| only == port)
        })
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
