//! A small HTTP server that answers from memory.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Response, StatusCode, header};
use http_body_util::Full;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;

const MOST_CONNECTIONS: usize = 256;

/// A client that sends or reads slowly must not hold its place for ever.
const LONGEST_CONNECTION: Duration = Duration::from_secs(60);
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);

/// How long the requests that have begun get to end, after a signal.
const GRACE: Duration = Duration::from_secs(2);

pub struct Reply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: Bytes,
    /// After how long a browser is to load it again.
    pub refresh: Option<Duration>,
}

impl Reply {
    pub fn ok(content_type: &'static str, body: impl Into<Bytes>) -> Self {
        Self {
            status: StatusCode::OK,
            content_type,
            body: body.into(),
            refresh: None,
        }
    }

    pub fn text(status: StatusCode, text: &str) -> Self {
        Self {
            status,
            ..Self::ok("text/plain; charset=utf-8", format!("{text}\n"))
        }
    }

    fn into_response(self) -> Response<Full<Bytes>> {
        let mut builder = Response::builder()
            .status(self.status)
            .header(header::CONTENT_TYPE, self.content_type)
            .header(header::CACHE_CONTROL, "no-store")
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
        if let Some(refresh) = self.refresh {
            builder = builder.header(header::REFRESH, refresh.as_secs());
        }
        if self.status == StatusCode::METHOD_NOT_ALLOWED {
            builder = builder.header(header::ALLOW, "GET, HEAD");
        }
        builder
            .body(Full::new(self.body))
            .expect("the headers are constants and numbers")
    }
}

/// Gives `answer` the path of each GET, until SIGTERM or Ctrl-C. `on_ready` runs once both are caught.
pub fn run(
    listener: std::net::TcpListener,
    answer: impl Fn(&str) -> Reply + Send + Sync + 'static,
    on_ready: impl FnOnce(),
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;

    runtime.block_on(async {
        let listener = TcpListener::from_std(listener)?;
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        let stop = stop_signal()?;
        on_ready();

        tokio::select! {
            () = stop => {}
            () = accept(&listener, &places, Arc::new(answer)) => {}
        }
        drop(listener);
        let _ = tokio::time::timeout(GRACE, places.acquire_many(MOST_CONNECTIONS as u32)).await;
        Ok(())
    })
}

async fn accept(
    listener: &TcpListener,
    places: &Arc<Semaphore>,
    answer: Arc<dyn Fn(&str) -> Reply + Send + Sync>,
) {
    while let Ok(place) = Arc::clone(places).acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, for example, which passes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };

        let answer = Arc::clone(&answer);
        let service = service_fn(move |request: http::Request<_>| {
            let reply = match *request.method() {
                Method::GET | Method::HEAD => answer(request.uri().path()),
                _ => Reply::text(StatusCode::METHOD_NOT_ALLOWED, "This server only reads."),
            };
            std::future::ready(Ok::<_, Infallible>(reply.into_response()))
        });
        tokio::spawn(async move {
            let connection = http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEADER_TIMEOUT)
                .keep_alive(false)
                .serve_connection(TokioIo::new(stream), service);
            // What goes wrong with one client is of no concern to the others.
            let _ = tokio::time::timeout(LONGEST_CONNECTION, connection).await;
            drop(place);
        });
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async {
        let _ = tokio::signal::ctrl_c().await;
    })
}
