//! Chooses the credentials to send, by client-go's rules, and decides when to renew them.

use std::time::{Duration, Instant};

use http::HeaderValue;
use kube::config::AuthInfo;
use secrecy::ExposeSecret;

use super::exec_plugin::{self, PluginOutput};
use super::target::Target;
use crate::error::{Error, Result, plain};

/// How often a token file is read again. The kubelet replaces a pod's token long before it expires.
const TOKEN_FILE_LIFETIME: Duration = Duration::from_secs(60);

/// A plugin that gives expired credentials must not be run for every request.
const SHORTEST_LIFETIME: Duration = Duration::from_secs(1);

pub(super) struct Credentials {
    pub user: AuthInfo,
    pub expires: Option<Instant>,
}

/// Whether loading the credentials again could give different credentials.
pub(super) fn are_renewable(user: &AuthInfo) -> bool {
    uses_plugin(user) || is_set(&user.token_file)
}

fn uses_plugin(user: &AuthInfo) -> bool {
    let has_token = user
        .token
        .as_ref()
        .is_some_and(|token| !token.expose_secret().is_empty());
    let has_certificate = is_set(&user.client_certificate) || is_set(&user.client_certificate_data);
    user.exec.is_some()
        && !has_token
        && !has_certificate
        && !is_set(&user.token_file)
        && !is_set(&user.username)
}

fn is_set(field: &Option<String>) -> bool {
    field.as_ref().is_some_and(|text| !text.is_empty())
}

pub(super) fn obtain(
    target: &Target,
    time_limit: Duration,
    output: &PluginOutput,
) -> Result<Credentials> {
    let mut user = target.config.auth_info.clone();
    let uses_plugin = uses_plugin(&user);
    let mut lifetime = None;

    if let Some(plugin) = user.exec.take().filter(|_| uses_plugin) {
        lifetime = exec_plugin::add_credentials(&mut user, &plugin, target, time_limit, output)?;
    }
    if let Some(path) = user.token_file.take().filter(|path| !path.is_empty()) {
        match crate::disk::read_text(path.as_ref()) {
            Ok(token) => user.token = Some(token.into()),
            Err(_) if user.token.is_some() => {}
            Err(error) => {
                return Err(Error::new(
                    format!("cannot read the token file {path}: {}", plain(&error)),
                    "check the path",
                ));
            }
        }
        lifetime = Some(TOKEN_FILE_LIFETIME);
    }

    clean_tokens(&mut user)?;
    Ok(Credentials {
        user,
        expires: lifetime
            .and_then(|lifetime| Instant::now().checked_add(lifetime.max(SHORTEST_LIFETIME))),
    })
}

/// Trims the tokens, and refuses a token that is not valid in an HTTP header, because kube would
/// panic.
fn clean_tokens(user: &mut AuthInfo) -> Result<()> {
    let clean = |token: &str| match HeaderValue::from_str(token.trim()) {
        Ok(_) => Ok(token.trim().to_owned()),
        Err(_) => Err(Error::new(
            "the token has a line break or another control character in it",
            "put it on one line",
        )),
    };

    if let Some(token) = user.token.take() {
        user.token = Some(clean(token.expose_secret())?)
            .filter(|token| !token.is_empty())
            .map(Into::into);
    }
    for (key, value) in user
        .auth_provider
        .iter_mut()
        .flat_map(|provider| &mut provider.config)
    {
        if key.ends_with("-token") {
            *value = clean(value)?;
        }
    }
    Ok(())
}
