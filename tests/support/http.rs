//! Blocking requests to the test's own API server.

use std::sync::LazyLock;

use http::{Request, Response};
use http_body_util::BodyExt;
use tokio::runtime::Runtime;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

#[derive(Clone)]
pub struct Http(kube::Client);

pub struct Chunks(kube::client::Body);

impl Http {
    pub fn new(port: u16) -> Self {
        let mut config = kube::Config::new(format!("https://127.0.0.1:{port}").parse().unwrap());
        (
            config.accept_invalid_certs,
            config.default_retry,
            config.disable_compression,
        ) = (true, false, true);
        let _context = RUNTIME.enter();
        Self(config.try_into().unwrap())
    }

    pub fn send(&self, request: Request<Vec<u8>>) -> Option<Response<Chunks>> {
        Some(
            RUNTIME
                .block_on(self.0.send(request.map(Into::into)))
                .ok()?
                .map(Chunks),
        )
    }
}

impl Iterator for Chunks {
    type Item = bytes::Bytes;

    fn next(&mut self) -> Option<Self::Item> {
        RUNTIME.block_on(self.0.frame())?.ok()?.into_data().ok()
    }
}

impl Chunks {
    pub fn whole(self) -> Vec<u8> {
        self.collect::<Vec<_>>().concat()
    }
}
