//! What carries a request to the server. Unit tests put a fake in the network's place.

use std::io::Read;
use std::time::Duration;

use super::RequestError;

/// A response body. Reading it fails with `TimedOut` when a limit is reached.
pub type Body = Box<dyn Read + Send>;

pub trait Transport: Send + Sync {
    /// Makes one attempt. A response with an error status is returned as `Ok`.
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        limits: TimeLimits,
    ) -> Result<http::Response<Body>, RequestError>;

    /// Gets new credentials. Returns false if this type of credentials cannot be renewed.
    fn renew_credentials(&self, time_limit: Duration) -> Result<bool, RequestError>;
}

#[derive(Clone, Copy, Debug)]
pub struct TimeLimits {
    /// The limit for the whole request, up to the end of the response body.
    pub total: Duration,
    /// How long the server may send nothing.
    pub idle: Duration,
}
