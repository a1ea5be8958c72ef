//! For unit tests: a transport whose responses come from a function.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::transport::{Body, TimeLimits, Transport};
use super::{Client, ConnectionOptions, RequestError};
use crate::clock::FakeClock;
use crate::model::Time;
use crate::progress::Silent;

pub struct FakeRequest {
    pub method: String,
    pub url: String,
    pub body: String,
}

pub struct FakeResponse(http::Response<String>);

impl FakeResponse {
    pub fn json(body: Value) -> Self {
        Self::text(&body.to_string())
    }

    pub fn text(body: &str) -> Self {
        Self(http::Response::new(body.to_owned()))
    }

    /// An error, as the API server sends it.
    pub fn status(code: u16) -> Self {
        let body = json!({"kind": "Status", "code": code}).to_string();
        Self(http::Response::builder().status(code).body(body).unwrap())
    }

    pub fn dated(mut self, time: Time) -> Self {
        self.0.headers_mut().insert(
            http::header::DATE,
            time.format("%a, %d %b %Y %T GMT").parse().unwrap(),
        );
        self
    }

    pub fn retry_after(mut self, seconds: u16) -> Self {
        self.0
            .headers_mut()
            .insert(http::header::RETRY_AFTER, seconds.into());
        self
    }
}

/// A transport that gets its responses from a function. Renewing credentials always succeeds.
pub struct FakeTransport(Box<dyn Fn(&FakeRequest) -> FakeResponse + Send + Sync>);

impl FakeTransport {
    pub fn new(respond: impl Fn(&FakeRequest) -> FakeResponse + Send + Sync + 'static) -> Self {
        Self(Box::new(respond))
    }
}

impl Transport for FakeTransport {
    fn send(
        &self,
        request: http::Request<Vec<u8>>,
        _: TimeLimits,
    ) -> Result<http::Response<Body>, RequestError> {
        let FakeResponse(response) = (self.0)(&FakeRequest {
            method: request.method().to_string(),
            url: request.uri().to_string(),
            body: String::from_utf8_lossy(request.body()).into_owned(),
        });
        Ok(response.map(|text| -> Body { Box::new(Cursor::new(text)) }))
    }

    fn renew_credentials(&self, _: Duration) -> Result<bool, RequestError> {
        Ok(true)
    }
}

impl Client {
    /// A client for tests, with the default `--timeout`.
    pub fn fake(transport: FakeTransport, clock: Arc<FakeClock>) -> Self {
        let options = ConnectionOptions {
            timeout: Some(Duration::from_secs(120)),
            ..ConnectionOptions::default()
        };
        Self::with_transport(Box::new(transport), clock, Arc::new(Silent), &options)
    }
}
