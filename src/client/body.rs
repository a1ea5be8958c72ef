//! A response body, read from a plain thread.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes};
use http_body_util::BodyExt;
use kube::client::Body;
use tokio::runtime::Runtime;
use tokio::time::{timeout, timeout_at};

/// The server sends a list in chunks of 2 KiB, and handing each chunk to the reading thread costs as
/// much as parsing it. So chunks are gathered up to this size, or for this long.
const FULL_BATCH: usize = 64 << 10;
const GATHERING: Duration = Duration::from_millis(10);

pub(super) struct BlockingBody {
    runtime: &'static Runtime,
    /// The bytes that have arrived and have not been read yet.
    batch: Bytes,
    rest: Rest,
    end: Instant,
    idle_timeout: Duration,
}

/// What follows a batch.
enum Rest {
    More(Body),
    End,
    Failure(io::ErrorKind),
}

impl BlockingBody {
    pub fn new(
        runtime: &'static Runtime,
        body: Body,
        end: Instant,
        idle_timeout: Duration,
    ) -> Self {
        Self {
            runtime,
            batch: Bytes::new(),
            rest: Rest::More(body),
            end,
            idle_timeout,
        }
    }

    fn wait_for_batch(&self, body: Body) -> (Bytes, Rest) {
        // If the server never stops sending, no single wait times out.
        let time_left = self.end.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            return (Bytes::new(), Rest::Failure(io::ErrorKind::TimedOut));
        }

        // As a task, this runs on the thread that reads the socket.
        let task = (self.runtime).spawn(gather(body, time_left.min(self.idle_timeout)));
        let stopped = || (Bytes::new(), Rest::Failure(io::ErrorKind::Other));
        self.runtime.block_on(task).unwrap_or_else(|_| stopped())
    }
}

impl Read for BlockingBody {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.batch.is_empty() {
            match std::mem::replace(&mut self.rest, Rest::End) {
                Rest::More(body) => (self.batch, self.rest) = self.wait_for_batch(body),
                Rest::End => return Ok(0),
                Rest::Failure(kind) => {
                    self.rest = Rest::Failure(kind);
                    return Err(kind.into());
                }
            }
        }

        let length = buffer.len().min(self.batch.len());
        self.batch.copy_to_slice(&mut buffer[..length]);
        Ok(length)
    }
}

/// Waits up to `time_limit` for a chunk, and adds the chunks that follow it closely.
async fn gather(mut body: Body, time_limit: Duration) -> (Bytes, Rest) {
    let Ok(mut next) = timeout(time_limit, body.frame()).await else {
        return (Bytes::new(), Rest::Failure(io::ErrorKind::TimedOut));
    };

    let due = tokio::time::Instant::now() + GATHERING;
    let mut batch = Vec::new();
    let until_full = async {
        loop {
            match next {
                Some(Ok(frame)) => batch.extend_from_slice(&frame.into_data().unwrap_or_default()),
                Some(Err(_)) => return Some(Rest::Failure(io::ErrorKind::ConnectionAborted)),
                None => return Some(Rest::End),
            }
            if batch.len() >= FULL_BATCH {
                return None;
            }
            next = body.frame().await;
        }
    };

    let ending = timeout_at(due, until_full).await.unwrap_or(None);
    (batch.into(), ending.unwrap_or(Rest::More(body)))
}
