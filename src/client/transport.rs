//! What carries a request to the server. Unit tests put a fake in the network's place.

use std::io::Read;
use std::time::Duration;

use super::RequestError;

/// A response body. Reading it fails with `TimedOut` when a limit is reached.
pub type Body = Box<dyn Read + Send>;

pub trait Transport: Send + Sync {
    /// Makes one attempt. A response with an error status is a response too.
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        limits: TimeLimits,
    ) -> Result<http::Response<Body>, RequestError>;

    /// Gets new credentials. False if they are of a sort that cannot be renewed.
    fn renew_credentials(&self, time_limit: Duration) -> Result<bool, RequestError>;
}

#[derive(Clone, Copy, Debug)]
pub struct TimeLimits {
    /// Until the end of the response body.
    pub total: Duration,
    /// How long the server may send nothing.
    pub idle: Duration,
}
