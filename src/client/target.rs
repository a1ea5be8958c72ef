//! Which server to talk to, and as whom: the kubeconfig with the flags laid over it.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, Kubeconfig};

use super::{kubeconfig, proxy};
use crate::cli::ConnectionFlags;
use crate::error::{Error, Result, plain};
use crate::snapshot::Origin;

#[derive(Clone)]
pub struct Target {
    pub(super) config: Config,
    /// The authority's certificates as the kubeconfig gave them, for credential plugins that ask.
    pub(super) authority: Option<Vec<u8>>,
    pub(super) plugin_config: Option<serde_json::Value>,
    pub origin: Origin,
}

impl Target {
    pub fn resolve(flags: &ConnectionFlags) -> Result<Self> {
        let file = kubeconfig::load(flags.kubeconfig.as_deref())?;
        let context = flags
            .context
            .clone()
            .filter(|name| !name.is_empty())
            .or_else(|| file.current_context.clone());
        let (mut cluster, mut user) = select(&file, context.as_deref(), flags)?;
        let in_cluster = cluster.server.is_none() && flags.server.is_none();
        if in_cluster {
            (cluster, user) = from_service_account(&file, context.as_deref(), flags)?;
        }
        override_cluster(&mut cluster, flags);
        override_user(&mut user, flags);

        let mut config = Config::new(server_url(&cluster, &user)?);
        let is_local = proxy::is_loopback(&config.cluster_url);
        if config.cluster_url.scheme_str() == Some("http") && !is_local {
            // As in kubectl, credentials do not cross a network in the clear.
            user = AuthInfo::default();
            user.impersonate.clone_from(&flags.impersonate);
        }
        let authority = authority(&cluster)?;
        config.root_cert = authority.as_deref().map(certificates).transpose()?;
        config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
        config.tls_server_name = cluster.tls_server_name.filter(|name| !name.is_empty());
        config.proxy_url = proxy::choose(cluster.proxy_url.as_deref(), &config.cluster_url)?;
        // On loopback, compressing costs more than it saves.
        config.disable_compression = cluster.disable_compression == Some(true) || is_local;
        config.auth_info = user;
        // kube's retries spend minutes on a steady 503.
        config.default_retry = false;
        let agent =
            http::HeaderValue::from_static(concat!("kubectl-edge/", env!("CARGO_PKG_VERSION")));
        config.headers.push((http::header::USER_AGENT, agent));

        let mut extensions = cluster.extensions.into_iter().flatten();
        let plugin_config = extensions
            .find(|each| each.name == "client.authentication.k8s.io/exec")
            .map(|each| each.extension);
        let mut target = Self {
            config,
            authority,
            plugin_config,
            origin: Origin::default(),
        };
        let label = context.clone().unwrap_or_else(|| {
            if in_cluster {
                "in-cluster".into()
            } else {
                target.server()
            }
        });
        target.origin = Origin {
            label,
            flags: flags.to_repeat(context.as_deref(), &target.server()),
        };
        Ok(target)
    }

    /// The server's URL, without any password in it.
    pub fn server(&self) -> String {
        let url = &self.config.cluster_url;
        let port = url
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        let (scheme, host) = (
            url.scheme_str().unwrap_or("https"),
            url.host().unwrap_or_default(),
        );
        format!(
            "{scheme}://{host}{port}{}",
            url.path().trim_end_matches('/')
        )
    }
}

fn select(
    file: &Kubeconfig,
    context: Option<&str>,
    flags: &ConnectionFlags,
) -> Result<(Cluster, AuthInfo)> {
    fn named<'a, T>(
        what: &str,
        name: &str,
        all: &'a [T],
        name_of: fn(&T) -> &str,
    ) -> Result<&'a T> {
        let unknown = || {
            Error::unknown(
                what,
                name,
                all.iter().map(name_of),
                &format!("see `kubectl config get-{what}s`"),
            )
        };
        all.iter()
            .find(|each| name_of(each) == name)
            .ok_or_else(unknown)
    }
    let context = context
        .map(|name| named("context", name, &file.contexts, |each| &each.name))
        .transpose()?;
    let context = context
        .and_then(|named| named.context.clone())
        .unwrap_or_default();
    let cluster = match flags.cluster.as_deref().unwrap_or(&context.cluster) {
        "" => None,
        name => named("cluster", name, &file.clusters, |each| &each.name)?
            .cluster
            .clone(),
    };
    let user = match &flags.user {
        Some(name) => Some(named("user", name, &file.auth_infos, |each| &each.name)?),
        None => file
            .auth_infos
            .iter()
            .find(|each| Some(&each.name) == context.user.as_ref()),
    };
    Ok((
        cluster.unwrap_or_default(),
        user.and_then(|named| named.auth_info.clone())
            .unwrap_or_default(),
    ))
}

/// The pod's own cluster, but only if nothing at all hints at another.
fn from_service_account(
    file: &Kubeconfig,
    context: Option<&str>,
    flags: &ConnectionFlags,
) -> Result<(Cluster, AuthInfo)> {
    if let Some(context) = context {
        return Err(Error::new(
            format!("context {context:?} names no server"),
            "check it with `kubectl config view`",
        ));
    }
    if !file.contexts.is_empty() || !file.clusters.is_empty() || flags.kubeconfig.is_some() {
        return Err(Error::new(
            "the kubeconfig has no current context",
            "choose one with --context",
        ));
    }
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let folder = Path::new("/var/run/secrets/kubernetes.io/serviceaccount");
    let file_of = |name| Some(folder.join(name).to_string_lossy().into_owned());
    match (
        variable("KUBERNETES_SERVICE_HOST"),
        variable("KUBERNETES_SERVICE_PORT"),
    ) {
        (Some(host), Some(port)) if folder.join("token").exists() => {
            let host = if host.contains(':') {
                format!("[{host}]")
            } else {
                host
            };
            let server = Some(format!("https://{host}:{port}"));
            let cluster = Cluster {
                server,
                certificate_authority: file_of("ca.crt"),
                ..Cluster::default()
            };
            Ok((
                cluster,
                AuthInfo {
                    token_file: file_of("token"),
                    ..AuthInfo::default()
                },
            ))
        }
        _ => Err(Error::new(
            "no kubeconfig found",
            "set KUBECONFIG, pass --kubeconfig, or try -f FILE or --demo",
        )),
    }
}

fn override_cluster(cluster: &mut Cluster, flags: &ConnectionFlags) {
    if flags.server.is_some() {
        (cluster.server, cluster.tls_server_name) = (flags.server.clone(), None);
    }
    if flags.certificate_authority.is_some() || flags.insecure_skip_tls_verify {
        cluster
            .certificate_authority
            .clone_from(&flags.certificate_authority);
        cluster.certificate_authority_data = None;
        cluster.insecure_skip_tls_verify = Some(flags.insecure_skip_tls_verify);
    }
    cluster.tls_server_name = flags
        .tls_server_name
        .clone()
        .or(cluster.tls_server_name.take());
    cluster.disable_compression = flags
        .disable_compression
        .then_some(true)
        .or(cluster.disable_compression);
}

fn override_user(user: &mut AuthInfo, flags: &ConnectionFlags) {
    if let Some(token) = &flags.token {
        (user.token, user.token_file, user.exec, user.auth_provider) =
            (Some(token.as_str().into()), None, None, None);
    }
    if flags.client_certificate.is_some() {
        (user.client_certificate, user.client_certificate_data) =
            (flags.client_certificate.clone(), None);
    }
    if flags.client_key.is_some() {
        (user.client_key, user.client_key_data) = (flags.client_key.clone(), None);
    }
    user.username = flags.username.clone().or(user.username.take());
    user.password = flags
        .password
        .as_deref()
        .map(Into::into)
        .or(user.password.take());
    user.impersonate = flags.impersonate.clone().or(user.impersonate.take());
    user.impersonate_uid = flags.as_uid.clone().or(user.impersonate_uid.take());
    if !flags.as_group.is_empty() {
        user.impersonate_groups = Some(flags.as_group.clone());
    }
}

fn server_url(cluster: &Cluster, user: &AuthInfo) -> Result<Uri> {
    let server = cluster.server.as_deref().unwrap_or_default();
    let tls_files = [
        &cluster.certificate_authority,
        &cluster.certificate_authority_data,
        &user.client_certificate,
    ];
    let uses_tls = cluster.insecure_skip_tls_verify == Some(true)
        || tls_files.iter().any(|file| file.is_some());
    let url = match server.contains("://") {
        true => server.parse::<Uri>(),
        false => format!("{}://{server}", if uses_tls { "https" } else { "http" }).parse(),
    };
    let usable = url
        .ok()
        .filter(|url| matches!(url.scheme_str(), Some("http" | "https")) && url.host().is_some());
    usable.ok_or_else(|| {
        Error::new(
            "the server's address is not a URL",
            "write it as https://HOST:PORT",
        )
    })
}

fn authority(cluster: &Cluster) -> Result<Option<Vec<u8>>> {
    let given = |text: &&String| !text.is_empty();
    if let Some(data) = cluster.certificate_authority_data.as_ref().filter(given) {
        let decoded = BASE64_STANDARD.decode(data.split_whitespace().collect::<String>());
        return decoded.map(Some).map_err(|_| {
            Error::new(
                "certificate-authority-data is not base64",
                "fix the kubeconfig",
            )
        });
    }
    let read = |path: &String| {
        std::fs::read(path).map_err(|error| {
            Error::new(
                format!(
                    "cannot read the certificate authority {path}: {}",
                    plain(&error)
                ),
                "check the path",
            )
        })
    };
    cluster
        .certificate_authority
        .as_ref()
        .filter(given)
        .map(read)
        .transpose()
}

fn certificates(bundle: &[u8]) -> Result<Vec<Vec<u8>>> {
    let blocks = pem::parse_many(bundle).unwrap_or_default().into_iter();
    let found: Vec<_> = blocks
        .filter(|block| block.tag() == "CERTIFICATE")
        .map(pem::Pem::into_contents)
        .collect();
    if found.is_empty() {
        return Err(Error::new(
            "the certificate authority holds no PEM certificate",
            "fix the kubeconfig",
        ));
    }
    Ok(found)
}
