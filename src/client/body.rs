//! A response body as a blocking reader that gives up in time.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use http_body_util::BodyExt;
use tokio::runtime::Runtime;

pub struct Body {
    pub(super) runtime: &'static Runtime,
    pub(super) stream: kube::client::Body,
    pub(super) chunk: Bytes,
    pub(super) deadline: Instant,
    /// How long the server may send nothing.
    pub(super) patience: Duration,
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.is_empty() {
            let now = Instant::now();
            if now >= self.deadline {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let limit = self.deadline.min(now + self.patience);
            match self.runtime.block_on(async {
                tokio::time::timeout_at(limit.into(), self.stream.frame()).await
            }) {
                Ok(Some(Ok(frame))) => self.chunk = frame.into_data().unwrap_or_default(),
                Ok(Some(Err(_))) => return Err(io::ErrorKind::ConnectionAborted.into()),
                Ok(None) => return Ok(0),
                Err(_) => return Err(io::ErrorKind::TimedOut.into()),
            }
        }
        let length = buffer.len().min(self.chunk.len());
        self.chunk.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}

impl From<io::Error> for super::Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::TimedOut {
            Self::TimedOut
        } else {
            Self::CutShort
        }
    }
}
