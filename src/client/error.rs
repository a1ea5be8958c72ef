//! The ways in which a request fails.

use std::error::Error as StdError;
use std::io::{self, Read};
use std::time::Duration;

use http::{HeaderMap, HeaderName, StatusCode, header};
use serde_json::Value;

use super::transport::Body;
use crate::error::{Error, plain};
use crate::model::{Text, Time};

const LARGEST_ERROR_BODY: u64 = 64 << 10;
const LONGEST_MESSAGE: usize = 160;

#[derive(Clone, Debug, thiserror::Error)]
pub enum RequestError {
    /// The API server itself refused.
    #[error("{}", describe_refusal(*code, message))]
    Refused {
        code: StatusCode,
        message: Text,
        retry_after: Option<Duration>,
    },

    /// A proxy or a load balancer responded, so even a 404 says nothing of the cluster.
    #[error("HTTP {code} from something that is not the Kubernetes API")]
    Foreign {
        code: StatusCode,
        retry_after: Option<Duration>,
    },

    #[error("{0}")]
    Unreachable(String),

    #[error("{description}")]
    Tls {
        description: String,
        works_with_kubectl: bool,
    },

    #[error("{0}")]
    Credentials(Error),

    #[error("the response was cut short")]
    Truncated,

    #[error("the response is not what the Kubernetes API sends")]
    InvalidResponse,

    #[error("a name cannot be put into a request")]
    InvalidRequest,

    #[error("timed out")]
    TimedOut,
}

fn describe_refusal(code: StatusCode, message: &str) -> String {
    match code {
        StatusCode::UNAUTHORIZED => "the credentials were rejected (401)".into(),
        StatusCode::FORBIDDEN => "forbidden".into(),
        StatusCode::NOT_FOUND => "not found".into(),
        _ if message.is_empty() => format!("HTTP {code}"),
        _ => format!(
            "HTTP {code}: {}",
            String::from_iter(message.chars().take(LONGEST_MESSAGE))
        ),
    }
}

impl RequestError {
    pub fn is_unauthorized(&self) -> bool {
        self.is_refusal(StatusCode::UNAUTHORIZED)
    }

    pub fn is_forbidden(&self) -> bool {
        self.is_refusal(StatusCode::FORBIDDEN)
    }

    pub fn is_not_found(&self) -> bool {
        self.is_refusal(StatusCode::NOT_FOUND)
    }

    pub fn is_conflict(&self) -> bool {
        self.is_refusal(StatusCode::CONFLICT)
    }

    /// The server has forgotten the version that a list or a watch asked for.
    pub fn is_expired(&self) -> bool {
        self.is_refusal(StatusCode::GONE)
    }

    pub(super) fn is_throttled(&self) -> bool {
        self.is_refusal(StatusCode::TOO_MANY_REQUESTS)
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::TimedOut)
    }

    /// Whether the same request may well work a moment later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Refused { code, .. } | Self::Foreign { code, .. } => {
                code.is_server_error() || self.is_throttled()
            }
            Self::Unreachable(_) | Self::Truncated | Self::TimedOut => true,
            Self::Tls { .. }
            | Self::Credentials(_)
            | Self::InvalidResponse
            | Self::InvalidRequest => false,
        }
    }

    /// Whether every other request would fail in the same way.
    pub fn is_connection_failure(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_) | Self::Tls { .. } | Self::Credentials(_) | Self::TimedOut
        ) || self.is_unauthorized()
    }

    /// Whether something other than the API server responded.
    pub fn is_from_elsewhere(&self) -> bool {
        matches!(self, Self::Foreign { .. } | Self::InvalidResponse)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } | Self::Foreign { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    fn is_refusal(&self, status: StatusCode) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == status)
    }

    /// Converts this failure to the error that ends the run, with advice for the user.
    pub fn into_error(self, server: &str) -> Error {
        let next_step = match &self {
            Self::Credentials(error) => return error.clone(),
            _ if self.is_unauthorized() => "they may have expired: log in again",
            _ if self.is_forbidden() => {
                "ask for the RBAC permissions in deploy/read-only.yaml, or name a namespace of \
                 yours with -n"
            }
            Self::Tls {
                works_with_kubectl: true,
                ..
            } => {
                "kubectl accepts this certificate and rustls does not: run `kubectl proxy` and \
                 pass its URL to --server"
            }
            Self::Tls { .. } => "check the certificates in the kubeconfig, and --tls-server-name",
            Self::TimedOut => "check the network, or raise --timeout and --request-timeout",
            Self::Refused { .. } => "try again when the API server has recovered",
            _ => "check the address, the network and any proxy",
        };
        Error::new(format!("cannot read from {server}: {self}"), next_step)
    }

    /// Builds the error for a response with an error status.
    pub(super) fn from_response(response: http::Response<Body>) -> Self {
        let code = response.status();
        let retry_after = retry_after_in(response.headers());

        // The status says what matters, even if the body cannot be read.
        let mut body = Vec::new();
        let _ = response
            .into_body()
            .take(LARGEST_ERROR_BODY)
            .read_to_end(&mut body);
        let status: Value = serde_json::from_slice(&body).unwrap_or_default();

        // The API server responds in plain text to a path that it does not serve, and under load.
        let is_from_api_server = status["kind"] == "Status"
            || body.starts_with(b"k8s\0")
            || body.starts_with(b"404 page not found")
            || matches!(
                code,
                StatusCode::TOO_MANY_REQUESTS | StatusCode::UNAUTHORIZED
            );
        if !is_from_api_server {
            return Self::Foreign { code, retry_after };
        }

        let message = status["message"].as_str().unwrap_or_default().into();
        Self::Refused {
            code,
            message,
            retry_after,
        }
    }
}

/// Converts a failure that happened while a response body was read.
impl From<io::Error> for RequestError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::TimedOut {
            Self::TimedOut
        } else {
            Self::Truncated
        }
    }
}

/// Converts a failure that happened before any response arrived.
impl From<kube::Error> for RequestError {
    fn from(error: kube::Error) -> Self {
        // The identity provider's response, which the error quotes, may hold a token.
        if causes(&error).any(|cause| cause.is::<kube::client::AuthError>()) {
            return Self::Credentials(Error::new(
                "the credentials cannot be loaded or renewed",
                "log in again",
            ));
        }

        if let Some(tls) = causes(&error).find(|cause| cause.is::<rustls::Error>()) {
            let works_with_kubectl = is_certificate_that_only_go_accepts(&error);
            return Self::Tls {
                description: tls.to_string(),
                works_with_kubectl,
            };
        }

        let root = causes(&error).last().unwrap_or(&error);
        Self::Unreachable(root.downcast_ref().map_or_else(|| root.to_string(), plain))
    }
}

/// Whether rustls refused a certificate that Go accepts: an X.509 v1 certificate, or a self-signed
/// certificate that is its own authority.
pub(super) fn is_certificate_that_only_go_accepts(error: &kube::Error) -> bool {
    causes(error).any(|cause| {
        let Some(rustls::Error::InvalidCertificate(rustls::CertificateError::Other(other))) =
            cause.downcast_ref()
        else {
            return false;
        };
        matches!(
            other.0.downcast_ref(),
            Some(webpki::Error::CaUsedAsEndEntity | webpki::Error::UnsupportedCertVersion)
        )
    })
}

/// The error, and then everything that led to it.
fn causes<'a>(
    error: &'a (dyn StdError + 'static),
) -> impl Iterator<Item = &'a (dyn StdError + 'static)> {
    std::iter::successors(Some(error), |error| {
        match error.downcast_ref::<io::Error>() {
            // `source()` of an I/O error skips the wrapped error, so use `get_ref()`.
            Some(io_error) => Some(io_error.get_ref()?),
            None => (*error).source(),
        }
    })
}

pub(super) fn date_in(headers: &HeaderMap, name: HeaderName) -> Option<Time> {
    let date = jiff::fmt::rfc2822::parse(headers.get(name)?.to_str().ok()?).ok()?;
    Some(date.timestamp().into())
}

/// The delay that the `Retry-After` header asks for. The header holds seconds or a date.
fn retry_after_in(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(header::RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = text.trim().parse::<u32>() {
        return Some(Duration::from_secs(seconds.into()));
    }

    let wait = date_in(headers, header::RETRY_AFTER)? - date_in(headers, header::DATE)?;
    Some(Duration::from_secs(wait.as_seconds().try_into().ok()?))
}
