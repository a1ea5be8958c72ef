//! Which server to talk to, and as which user. The flags override the kubeconfig.

mod entries;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::{HeaderValue, Uri, header};
use kube::Config;
use kube::config::{AuthInfo, Cluster};

use self::entries::Entries;
use super::{ConnectionOptions, kubeconfig, proxy};
use crate::error::{Error, Result, plain};

const USER_AGENT: &str = concat!("kubectl-edge/", env!("CARGO_PKG_VERSION"));
/// The extension of a kubeconfig's cluster that is passed on to credential plugins.
const PLUGIN_EXTENSION: &str = "client.authentication.k8s.io/exec";

pub(super) struct Target {
    pub config: Config,
    pub identity: Identity,
    /// The authority's certificates as the kubeconfig gave them, for credential plugins that ask.
    pub authority: Option<Vec<u8>>,
    pub plugin_config: Option<serde_json::Value>,
}

/// The parts of a target that are safe to show to the user.
#[derive(Clone, Default)]
pub(super) struct Identity {
    pub server: String,
    pub label: String,
    pub flags: Vec<String>,
}

impl Target {
    pub fn resolve(options: &ConnectionOptions) -> Result<Self> {
        let file = kubeconfig::load(options.kubeconfig.as_deref())?;
        let chosen = options.context.as_deref().filter(|name| !name.is_empty());
        let context = chosen.or(file.current_context.as_deref());

        let Entries {
            cluster,
            user,
            is_in_cluster,
        } = Entries::select(&file, context, options)?;
        let authority = authority_pem(&cluster)?;
        let config = client_config(&cluster, user, authority.as_deref(), options)?;

        let server = without_password(&config.cluster_url);
        let label = match context {
            Some(context) => context,
            None if is_in_cluster => "in-cluster",
            None => &server,
        };
        // If the kubeconfig has only this context, a pasted command needs no `--context`.
        let is_the_only_one =
            file.contexts.len() == 1 && context == file.current_context.as_deref();
        let identity = Identity {
            label: label.to_owned(),
            flags: options.repeatable_flags(context.filter(|_| !is_the_only_one), Some(&server)),
            server,
        };

        let mut extensions = cluster.extensions.into_iter().flatten();
        let plugin_config = extensions
            .find(|named| named.name == PLUGIN_EXTENSION)
            .map(|named| named.extension);

        Ok(Self {
            config,
            identity,
            authority,
            plugin_config,
        })
    }
}

fn client_config(
    cluster: &Cluster,
    user: AuthInfo,
    authority: Option<&[u8]>,
    options: &ConnectionOptions,
) -> Result<Config> {
    let mut config = Config::new(server_url(cluster, &user)?);
    let is_local = proxy::is_loopback(&config.cluster_url);

    // As in kubectl, credentials are never sent over a network unencrypted.
    config.auth_info = if config.cluster_url.scheme_str() == Some("http") && !is_local {
        AuthInfo {
            impersonate: options.as_user.clone(),
            ..AuthInfo::default()
        }
    } else {
        user
    };

    config.root_cert = authority.map(certificates).transpose()?;
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = non_empty(&cluster.tls_server_name).map(String::from);
    config.proxy_url = proxy::choose(non_empty(&cluster.proxy_url), &config.cluster_url)?;
    config
        .headers
        .push((header::USER_AGENT, HeaderValue::from_static(USER_AGENT)));

    // Compression stays on for loopback too, because loopback may be one end of a tunnel.
    config.disable_compression = cluster.disable_compression == Some(true);
    // Switch off kube's own retries, which take minutes if the server keeps answering 503.
    config.default_retry = false;
    Ok(config)
}

/// As in kubectl, an address without a scheme gets `https` only if something is set up for TLS.
fn server_url(cluster: &Cluster, user: &AuthInfo) -> Result<Uri> {
    let server = cluster.server.as_deref().unwrap_or_default();
    let uses_tls = cluster.insecure_skip_tls_verify == Some(true)
        || cluster.certificate_authority.is_some()
        || cluster.certificate_authority_data.is_some()
        || user.client_certificate.is_some();

    let url = if server.contains("://") {
        server.to_owned()
    } else if uses_tls {
        format!("https://{server}")
    } else {
        format!("http://{server}")
    };

    match url.parse::<Uri>() {
        // A `/` or `?` in a password ends the host early, and the rest would be shown as a path.
        Ok(parsed) if url.matches('@').count() > count_in_authority(&parsed, '@') => {
            Err(Error::new(
                "the server's address has an @ after its host",
                "write @ in a path as %40, and / in a password as %2F",
            ))
        }
        Ok(url) if matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some() => {
            Ok(url)
        }
        _ => Err(Error::new(
            "the server's address is not a URL",
            "write it as https://HOST:PORT",
        )),
    }
}

fn count_in_authority(url: &Uri, character: char) -> usize {
    url.authority()
        .map_or(0, |authority| authority.as_str().matches(character).count())
}

fn without_password(url: &Uri) -> String {
    let scheme = url.scheme_str().unwrap_or("https");
    let host = url.host().unwrap_or_default();
    let path = url.path().trim_end_matches('/');

    match url.port() {
        Some(port) => format!("{scheme}://{host}:{port}{path}"),
        None => format!("{scheme}://{host}{path}"),
    }
}

fn authority_pem(cluster: &Cluster) -> Result<Option<Vec<u8>>> {
    if let Some(data) = non_empty(&cluster.certificate_authority_data) {
        let decoded = BASE64_STANDARD.decode(String::from_iter(data.split_whitespace()));
        return decoded.map(Some).map_err(|_| {
            Error::new(
                "certificate-authority-data is not base64",
                "fix the kubeconfig",
            )
        });
    }

    let Some(path) = non_empty(&cluster.certificate_authority) else {
        return Ok(None);
    };
    std::fs::read(path).map(Some).map_err(|error| {
        Error::new(
            format!(
                "cannot read the certificate authority {path}: {}",
                plain(&error)
            ),
            "check the path",
        )
    })
}

/// The DER of each certificate in a PEM file.
fn certificates(pem: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut blocks = pem::parse_many(pem).unwrap_or_default();
    blocks.retain(|block| block.tag() == "CERTIFICATE");
    if blocks.is_empty() {
        return Err(Error::new(
            "the certificate authority holds no PEM certificate",
            "fix the kubeconfig",
        ));
    }

    Ok(blocks.into_iter().map(pem::Pem::into_contents).collect())
}

/// Treats an empty string as not set, because kubectl writes `""` for a field that is not set.
fn non_empty(field: &Option<String>) -> Option<&str> {
    field.as_deref().filter(|text| !text.is_empty())
}
