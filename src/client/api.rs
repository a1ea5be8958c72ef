//! Requests, with their retries and deadlines.

use std::io::Read;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use http::{HeaderMap, Method, Request, header};
use kube::Client;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::runtime::Runtime;

use super::body::Body;
use super::{Failure, Target, plugin};
use crate::cli::ConnectionFlags;
use crate::cli::terminal;
use crate::error::{Error, Result};
use crate::model::{Span, Time};

/// A connection that is silent for this long is dead, and is tried again while there is still time.
const STALL: Duration = Duration::from_secs(45);
const ATTEMPTS: u32 = 3;
/// As many as client-go makes when the server names a time to come back.
const INVITED_ATTEMPTS: u32 = 10;
const SMALL_ANSWER: u64 = 32 << 20;
const FOR_EVER: Duration = Duration::from_secs(10 * 365 * 86_400);

pub struct Call {
    method: Method,
    /// The path and query. Credentials are never in it.
    url: String,
    accept: &'static str,
    body: Vec<u8>,
}

impl Call {
    pub fn get(path: impl Into<String>) -> Self {
        Self {
            method: Method::GET,
            url: path.into(),
            accept: "application/json, */*",
            body: Vec::new(),
        }
    }

    /// A PATCH is a JSON merge patch.
    pub fn write(method: Method, path: String, body: &Value) -> Self {
        Self {
            method,
            body: body.to_string().into(),
            ..Self::get(path)
        }
    }

    pub fn with(mut self, name: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.url
                .push(if self.url.contains('?') { '&' } else { '?' });
            self.url.extend(
                [name, "="]
                    .into_iter()
                    .chain(form_urlencoded::byte_serialize(value.as_bytes())),
            );
        }
        self
    }

    pub fn accepting(self, accept: &'static str) -> Self {
        Self { accept, ..self }
    }
}

pub struct Api {
    pub target: Target,
    runtime: &'static Runtime,
    request_timeout: Duration,
    timeout: Duration,
    verbose: bool,
    silent: bool,
    session: Mutex<Session>,
    timing: Mutex<Timing>,
}

struct Session {
    client: Client,
    /// Whether a 401 is worth running the credential plugin again: not if its last answer never worked.
    may_renew: bool,
    generation: u32,
}

struct Timing {
    deadline: Instant,
    /// After a 429 every thread holds back, not only the one that got it.
    quiet_until: Instant,
    server_clock: Option<(Time, Instant)>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// As in kubectl, zero means no limit.
fn limit(duration: Duration) -> Duration {
    if duration.is_zero() {
        FOR_EVER
    } else {
        duration.min(FOR_EVER)
    }
}

impl Api {
    /// Starts the clock of `--timeout`.
    pub fn connect(flags: &ConnectionFlags) -> Result<Self> {
        let (target, runtime, now) = (Target::resolve(flags)?, super::runtime()?, Instant::now());
        let (timeout, request_timeout) = (limit(flags.timeout), limit(flags.request_timeout));
        let client = client(&target, now + timeout.min(request_timeout), flags.silent)?;
        Ok(Self {
            target,
            runtime,
            request_timeout,
            timeout,
            verbose: flags.verbose > 0,
            silent: flags.silent,
            session: Mutex::new(Session {
                client,
                may_renew: true,
                generation: 0,
            }),
            timing: Mutex::new(Timing {
                deadline: now + timeout,
                quiet_until: now,
                server_clock: None,
            }),
        })
    }

    /// Gives the next piece of work a whole `--timeout` of its own.
    pub fn restart_clock(&self) {
        self.set_deadline(Instant::now() + self.timeout);
    }

    pub fn deadline(&self) -> Instant {
        locked(&self.timing).deadline
    }

    pub fn set_deadline(&self, deadline: Instant) {
        locked(&self.timing).deadline = deadline;
    }

    /// Waits on purpose, which does not count against `--timeout`.
    pub fn pause(&self, duration: Duration) {
        std::thread::sleep(duration);
        locked(&self.timing).deadline += duration;
    }

    /// The server's clock, from the `Date` of its last answer.
    pub fn now(&self) -> Option<Time> {
        locked(&self.timing)
            .server_clock
            .map(|(time, seen)| time + Span::from(seen.elapsed()))
    }

    pub fn json<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Failure> {
        self.stream(call, |body| {
            let mut json = Vec::new();
            body.take(SMALL_ANSWER).read_to_end(&mut json)?;
            serde_json::from_slice(&json).map_err(|error| {
                if error.is_eof() {
                    Failure::CutShort
                } else {
                    Failure::Garbled
                }
            })
        })
    }

    /// Gives `read` the body of a successful answer. If the body breaks off, `read` is called again with a new one.
    pub fn stream<T>(
        &self,
        call: &Call,
        mut read: impl FnMut(&mut Body) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let (started, generation) = (Instant::now(), locked(&self.session).generation);
            let outcome = self.send(call).and_then(|mut body| read(&mut body));
            if self.verbose {
                let result = outcome
                    .as_ref()
                    .err()
                    .map_or_else(|| "ok".into(), ToString::to_string);
                terminal::say(format!(
                    "{} {}: {result} in {} ms",
                    call.method,
                    call.url,
                    started.elapsed().as_millis()
                ));
            }
            match outcome {
                Err(failure)
                    if failure.is(401) && attempt < ATTEMPTS && self.renew(generation)? => {}
                Err(failure) if self.wait_to_retry(call, &failure, attempt) => {}
                outcome => return outcome,
            }
        }
    }

    fn wait_to_retry(&self, call: &Call, failure: &Failure, attempt: u32) -> bool {
        let is_invited = failure.is(429) || failure.retry_after().is_some();
        // Any other failed write may have happened, and only its caller knows what that means.
        let may_repeat = failure.is_passing() && (call.method == Method::GET || is_invited);
        let delay = failure
            .retry_after()
            .unwrap_or(Duration::from_millis(100 << attempt.min(5)));
        let until = Instant::now() + delay;
        if !may_repeat
            || attempt
                >= if is_invited {
                    INVITED_ATTEMPTS
                } else {
                    ATTEMPTS
                }
            || until >= self.deadline()
        {
            return false;
        }
        if failure.is(429) {
            let mut timing = locked(&self.timing);
            timing.quiet_until = timing.quiet_until.max(until);
        }
        std::thread::sleep(delay);
        true
    }

    fn renew(&self, rejected_generation: u32) -> Result<bool, Failure> {
        let mut session = locked(&self.session);
        if session.generation == rejected_generation {
            if self.target.config.auth_info.exec.is_none() || !session.may_renew {
                return Ok(false);
            }
            session.may_renew = false;
            session.client =
                client(&self.target, self.deadline(), self.silent).map_err(Failure::Credentials)?;
            session.generation += 1;
        }
        Ok(true)
    }

    fn send(&self, call: &Call) -> Result<Body, Failure> {
        let quiet_until = locked(&self.timing).quiet_until;
        std::thread::sleep(quiet_until.saturating_duration_since(Instant::now()));
        let deadline = self.deadline().min(Instant::now() + self.request_timeout);
        let patience = if self.request_timeout < FOR_EVER {
            self.request_timeout
        } else {
            STALL
        };
        if Instant::now() >= deadline {
            return Err(Failure::TimedOut);
        }
        let mut request = Request::builder()
            .method(&call.method)
            .uri(&call.url)
            .header(header::ACCEPT, call.accept);
        if !call.body.is_empty() {
            let is_patch = call.method == Method::PATCH;
            let media_type = if is_patch {
                "application/merge-patch+json"
            } else {
                "application/json"
            };
            request = request.header(header::CONTENT_TYPE, media_type);
        }
        let request = request
            .body(call.body.clone().into())
            .map_err(|_| Failure::Garbled)?;
        let client = locked(&self.session).client.clone();
        let limit = deadline.min(Instant::now() + patience);
        let answer = self
            .runtime
            .block_on(async { tokio::time::timeout_at(limit.into(), client.send(request)).await });
        let answer = answer
            .map_err(|_| Failure::TimedOut)?
            .map_err(|error| Failure::from_transport(&error))?;
        let (head, stream) = answer.into_parts();
        let body = Body {
            runtime: self.runtime,
            stream,
            chunk: bytes::Bytes::new(),
            deadline,
            patience,
        };
        if head.status.is_success() {
            locked(&self.session).may_renew = true;
            if let Some(date) = date_in(&head.headers, header::DATE) {
                locked(&self.timing).server_clock = Some((date, Instant::now()));
            }
            return Ok(body);
        }
        let mut explanation = Vec::new();
        // The status line already says what matters.
        let _ = body.take(64 << 10).read_to_end(&mut explanation);
        Err(Failure::from_answer(
            head.status,
            &explanation,
            retry_after(&head.headers),
        ))
    }
}

fn client(target: &Target, deadline: Instant, silent: bool) -> Result<Client> {
    let mut config = target.config.clone();
    config.auth_info = plugin::credentials(target, deadline, silent)?;
    let _context = super::runtime()?.enter();
    Client::try_from(config).map_err(|error| match error {
        kube::Error::Auth(_) => Error::new(
            "the credentials in the kubeconfig cannot be loaded",
            "check its token file or auth provider",
        ),
        kube::Error::ProxyProtocolUnsupported { .. } => Error::new(
            "the proxy's protocol is unknown",
            "use http, https or socks5",
        ),
        error if format!("{error:?}").contains("CertVersion") => Error::new(
            "the client certificate is X.509 v1, which rustls refuses",
            "run `kubectl proxy` and pass its URL to --server",
        ),
        error => Error::new(
            format!("cannot set up the connection: {error}"),
            "check the certificates in the kubeconfig",
        ),
    })
}

fn date_in(headers: &HeaderMap, name: header::HeaderName) -> Option<Time> {
    Some(
        jiff::fmt::rfc2822::parse(headers.get(name)?.to_str().ok()?)
            .ok()?
            .timestamp()
            .into(),
    )
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = headers
        .get(header::RETRY_AFTER)?
        .to_str()
        .ok()?
        .trim()
        .parse::<u32>()
        .ok()
        .or_else(|| {
            (date_in(headers, header::RETRY_AFTER)? - date_in(headers, header::DATE)?)
                .as_seconds()
                .try_into()
                .ok()
        })?;
    Some(Duration::from_secs(seconds.into()))
}
