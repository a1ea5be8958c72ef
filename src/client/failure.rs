//! The ways in which a request fails, in words for an operator.

use std::time::Duration;

use http::StatusCode;
use serde_json::Value;

use crate::error::Error;
use crate::model::Text;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    /// The API server itself said no.
    #[error("{}", refusal(*code, message))]
    Refused {
        code: StatusCode,
        message: Text,
        retry_after: Option<Duration>,
    },
    /// Something between us and the API server answered, so even a 404 says nothing of the cluster.
    #[error("HTTP {code} from something that is not the Kubernetes API")]
    Foreign {
        code: StatusCode,
        retry_after: Option<Duration>,
    },
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Tls(String),
    #[error("{0}")]
    Credentials(Error),
    #[error("the answer was cut short")]
    CutShort,
    #[error("the answer is not what the Kubernetes API sends")]
    Garbled,
    #[error("timed out")]
    TimedOut,
}

fn refusal(code: StatusCode, message: &str) -> String {
    match code.as_u16() {
        401 => "the credentials were rejected (401)".into(),
        403 => "forbidden".into(),
        404 => "not found".into(),
        _ if message.is_empty() => format!("HTTP {code}"),
        _ => format!(
            "HTTP {code}: {}",
            message.chars().take(160).collect::<String>()
        ),
    }
}

impl Failure {
    pub(super) fn from_answer(
        code: StatusCode,
        body: &[u8],
        retry_after: Option<Duration>,
    ) -> Self {
        let status: Value = serde_json::from_slice(body).unwrap_or_default();
        // The API server answers in plain text for a path that it does not serve, and when it sheds load.
        let is_own_text =
            body.starts_with(b"404 page not found") || code == StatusCode::TOO_MANY_REQUESTS;
        if status["kind"] == "Status" || is_own_text || code == StatusCode::UNAUTHORIZED {
            Self::Refused {
                code,
                message: status["message"].as_str().unwrap_or_default().into(),
                retry_after,
            }
        } else {
            Self::Foreign { code, retry_after }
        }
    }

    pub(super) fn from_transport(error: &kube::Error) -> Self {
        let chain = || {
            std::iter::successors(Some(error as &dyn std::error::Error), |error| {
                error.source()
            })
        };
        if matches!(error, kube::Error::Auth(_))
            || chain().any(|error| error.is::<kube::client::AuthError>())
        {
            // The identity provider's answer, which the error quotes, may hold a token.
            return Self::Credentials(Error::new(
                "the credentials cannot be loaded or renewed",
                "log in again",
            ));
        }
        let root = chain().last().map(ToString::to_string).unwrap_or_default();
        let root = root
            .split(" (os error")
            .next()
            .unwrap_or_default()
            .to_owned();
        if root.contains("certificate")
            || root.contains("Certificate")
            || root.contains("corrupt message")
        {
            Self::Tls(root)
        } else {
            Self::Unreachable(root)
        }
    }

    pub fn is(&self, status: u16) -> bool {
        matches!(self, Self::Refused { code, .. } if code.as_u16() == status)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } | Self::Foreign { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    /// Whether the same request may well work a moment later.
    pub fn is_passing(&self) -> bool {
        match self {
            Self::Refused { code, .. } | Self::Foreign { code, .. } => {
                code.is_server_error() || code.as_u16() == 429
            }
            Self::Unreachable(_) | Self::CutShort | Self::TimedOut => true,
            Self::Tls(_) | Self::Credentials(_) | Self::Garbled => false,
        }
    }

    /// The one line for a run that could read nothing because of this.
    pub fn fatal(&self, server: &str) -> Error {
        let next_step = match self {
            Self::Credentials(error) => return error.clone(),
            _ if self.is(401) => "they may have expired: log in again",
            _ if self.is(403) => {
                "ask for the rights in deploy/read-only.yaml, or name a namespace of yours with -n"
            }
            Self::Tls(problem)
                if problem.contains("CaUsedAsEndEntity") || problem.contains("CertVersion") =>
            {
                "kubectl accepts this certificate and rustls does not: run `kubectl proxy` and pass its URL to --server"
            }
            Self::Tls(_) => "check the certificates in the kubeconfig, and --tls-server-name",
            Self::TimedOut => "check the network, or raise --timeout and --request-timeout",
            Self::Refused { .. } => "try again when the API server has recovered",
            _ => "check the address, the network and any proxy",
        };
        Error::new(format!("cannot read from {server}: {self}"), next_step)
    }
}
