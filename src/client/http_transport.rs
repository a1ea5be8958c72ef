//! The real transport: kube's HTTP stack, used from plain threads.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use http::HeaderValue;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING};
use tokio::runtime::Runtime;
use tokio::time::timeout;

use super::RequestError;
use super::body::BlockingBody;
use super::connector::client_for;
use super::credentials::{self, Credentials};
use super::error::is_certificate_that_only_go_accepts;
use super::exec_plugin::PluginOutput;
use super::runtime::runtime;
use super::target::Target;
use super::transport::{Body, TimeLimits, Transport};
use crate::error::{Error, Result};
use crate::progress::Progress;

pub(super) struct HttpTransport {
    runtime: &'static Runtime,
    target: Target,
    plugin_output: PluginOutput,
    /// The session holds the credentials, so it is replaced when the credentials are renewed.
    session: Mutex<Session>,
}

struct Session {
    client: kube::Client,
    expires: Option<Instant>,
}

impl HttpTransport {
    /// Runs the credential plugin, if there is one, for at most `time_limit`.
    pub fn new(
        target: Target,
        time_limit: Duration,
        progress: Option<Arc<dyn Progress>>,
    ) -> Result<Self> {
        let plugin_output = progress.map_or(PluginOutput::Discarded, PluginOutput::Shown);
        let session = log_in(&target, time_limit, &plugin_output)?;

        Ok(Self {
            runtime: runtime()?,
            target,
            plugin_output,
            session: Mutex::new(session),
        })
    }

    /// Returns the client, and first logs in again if the credentials have expired. The lock is
    /// held during the login, so that a plugin runs once for all threads.
    fn current_client(&self, time_limit: Duration) -> Result<kube::Client> {
        let mut session = self.session.lock().unwrap_or_else(PoisonError::into_inner);
        if session
            .expires
            .is_some_and(|expiry| expiry <= Instant::now())
        {
            *session = log_in(&self.target, time_limit, &self.plugin_output)?;
        }
        Ok(session.client.clone())
    }
}

impl Transport for HttpTransport {
    fn send(
        &self,
        mut request: http::Request<Vec<u8>>,
        limits: TimeLimits,
    ) -> Result<http::Response<Body>, RequestError> {
        let client = self
            .current_client(limits.total)
            .map_err(RequestError::Credentials)?;
        if !self.target.config.disable_compression && !is_watch(&request) {
            let gzip = HeaderValue::from_static("gzip");
            request.headers_mut().insert(ACCEPT_ENCODING, gzip);
        }

        let end = Instant::now() + limits.total;

        let sending = client.send(request.map(Into::into));
        let waiting = async { timeout(limits.total.min(limits.idle), sending).await };
        let response = (self.runtime.block_on(waiting)).map_err(|_| RequestError::TimedOut)??;

        let encoding = response.headers().get(CONTENT_ENCODING);
        let is_packed = encoding.is_some_and(|encoding| encoding == "gzip");
        Ok(response.map(|stream| -> Body {
            let body = BlockingBody::new(self.runtime, stream, end, limits.idle);
            // kube could unpack the body too, but only with one asynchronous call for every 4 KiB.
            if is_packed {
                Box::new(MultiGzDecoder::new(body))
            } else {
                Box::new(body)
            }
        }))
    }

    fn renew_credentials(&self, time_limit: Duration) -> Result<bool, RequestError> {
        if !credentials::are_renewable(&self.target.config.auth_info) {
            return Ok(false);
        }

        let session = log_in(&self.target, time_limit, &self.plugin_output)
            .map_err(RequestError::Credentials)?;
        *self.session.lock().unwrap_or_else(PoisonError::into_inner) = session;
        Ok(true)
    }
}

/// A watch must not be packed, because its last event could stay in a buffer until the next comes.
fn is_watch(request: &http::Request<Vec<u8>>) -> bool {
    let query = request.uri().query().unwrap_or_default();
    query.split('&').any(|parameter| parameter == "watch=true")
}

fn log_in(target: &Target, time_limit: Duration, plugin_output: &PluginOutput) -> Result<Session> {
    let Credentials { user, expires } = credentials::obtain(target, time_limit, plugin_output)?;
    let mut config = target.config.clone();
    config.auth_info = user;

    let _context = runtime()?.enter();
    let client = client_for(config).map_err(|error| match error {
        // The text of this error can quote a token, so it is not shown.
        kube::Error::Auth(_) => Error::new(
            "the credentials in the kubeconfig cannot be loaded",
            "check its token file or auth provider",
        ),
        kube::Error::ProxyProtocolUnsupported { .. } => Error::new(
            "the proxy's protocol is unknown",
            "use http, https or socks5",
        ),
        error if is_certificate_that_only_go_accepts(&error) => Error::new(
            "the client certificate is X.509 v1, which rustls refuses",
            "run `kubectl proxy` and pass its URL to --server",
        ),
        error => Error::new(
            format!("cannot set up the connection: {error}"),
            "check the certificates in the kubeconfig",
        ),
    })?;
    Ok(Session { client, expires })
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::net::TcpListener;
    use std::path::Path;

    use flate2::Compression;
    use flate2::write::GzEncoder;
    use serde_json::{Value, json};

    use super::*;
    use crate::client::{Client, ConnectionOptions, Request};
    use crate::clock::SystemClock;
    use crate::progress::Silent;

    const MINUTE: Duration = Duration::from_secs(60);

    /// Serves on loopback. `respond` gets the head of each request in lower case, and gives the
    /// status with any headers, and the body.
    fn serve(respond: fn(&str) -> (&'static str, Vec<u8>)) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = format!("http://{}", listener.local_addr().unwrap());

        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();

                let (status, body) = respond(&head.join("\n").to_lowercase());
                write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n").unwrap();
                stream.write_all(&body).unwrap();
            }
        });
        server
    }

    fn transport_to(directory: &Path, server: &str, user: Value) -> HttpTransport {
        let kubeconfig = directory.join("config");
        let content = json!({
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": server}}],
            "users": [{"name": "test", "user": user}],
        });
        std::fs::write(&kubeconfig, content.to_string()).unwrap();

        let options = ConnectionOptions {
            kubeconfig: Some(kubeconfig),
            ..ConnectionOptions::default()
        };
        let mut target = Target::resolve(&options).unwrap();
        target.config.disable_compression = false;

        HttpTransport::new(target, MINUTE, None).unwrap()
    }

    fn get_version(directory: &Path, server: &str, user: Value) -> Result<Value, RequestError> {
        let client = Client::with_transport(
            Box::new(transport_to(directory, server, user)),
            Arc::new(SystemClock),
            Arc::new(Silent),
            &ConnectionOptions::default(),
        );
        client.json(&Request::get("/version", client.deadline()))
    }

    #[test]
    fn a_gzipped_response_is_unpacked() {
        let server = serve(|head| {
            assert!(head.contains("accept-encoding: gzip"));
            let mut packed = GzEncoder::new(Vec::new(), Compression::default());
            packed.write_all(br#"{"major": "1"}"#).unwrap();
            ("200 OK\r\nContent-Encoding: gzip", packed.finish().unwrap())
        });
        let directory = tempfile::tempdir().unwrap();

        assert_eq!(
            get_version(directory.path(), &server, json!({})).unwrap(),
            json!({"major": "1"})
        );
    }

    #[test]
    fn a_body_that_is_cut_gives_all_its_bytes_and_then_keeps_failing() {
        fn bytes() -> Vec<u8> {
            (0..100_000).flat_map(u32::to_le_bytes).collect()
        }
        let server = serve(|_| ("200 OK\r\nContent-Length: 400001", bytes()));
        let directory = tempfile::tempdir().unwrap();
        let transport = transport_to(directory.path(), &server, json!({}));

        let (total, idle) = (MINUTE, MINUTE);
        let response = transport.send(http::Request::default(), TimeLimits { total, idle });
        let (mut body, mut received) = (response.unwrap().into_body(), Vec::new());

        assert!(body.read_to_end(&mut received).is_err());
        assert!(received == bytes());
        assert!(body.read(&mut [0]).is_err());
    }

    #[test]
    fn a_rejected_token_is_renewed_by_the_plugin() {
        let server = serve(|head| {
            if head.contains("authorization: bearer fresh") {
                ("200 OK", b"{}".into())
            } else {
                ("401 Unauthorized", Vec::new())
            }
        });
        let directory = tempfile::tempdir().unwrap();
        let script = r#"
            if [ -e "$0/ran" ]; then token=fresh; else token=expired; touch "$0/ran"; fi
            echo "{\"status\": {\"token\": \"$token\"}}""#;
        let plugin = json!({"command": "sh", "args": ["-c", script, directory.path()]});

        assert_eq!(
            get_version(directory.path(), &server, json!({"exec": plugin})).unwrap(),
            json!({})
        );
    }
}
