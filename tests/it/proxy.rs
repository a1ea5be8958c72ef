//! A proxy on loopback between the binary and the real API server, which misbehaves as a test tells it to.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::json;

use crate::support::cluster::{Cluster, kubeconfig};
use crate::support::http::Http;

pub enum Fault {
    None,
    /// A `Status` as the API server sends it.
    Status(u16),
    TooManyRequests,
    Html(u16),
    Text(&'static str),
    /// Half of the real body, and then the connection closes.
    Cut,
    /// Half of the real body, and then nothing.
    Stall,
    HangUp,
    /// Asks the server for this URL instead.
    Rewrite(String),
    /// The real answer, with the server's clock this many seconds ahead.
    Skew(i64),
    /// A watch that ends after its first event.
    DropWatch,
}

/// Gets `METHOD URL`.
type Rule = Arc<dyn Fn(&str) -> Fault + Send + Sync>;

pub struct Proxy {
    rule: Arc<Mutex<Rule>>,
    log: Arc<Mutex<Vec<String>>>,
}

impl Proxy {
    /// Writes the kubeconfig `proxied`, which leads through it.
    pub fn before(cluster: &Cluster) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        cluster.shell.write(
            "proxied",
            kubeconfig(&json!({"server": format!("http://{}", listener.local_addr().unwrap())}))
                .to_string(),
        );
        let proxy = Self {
            rule: Arc::new(Mutex::new(Arc::new(|_| Fault::None))),
            log: Arc::default(),
        };
        let (rule, log, http) = (
            Arc::clone(&proxy.rule),
            Arc::clone(&proxy.log),
            cluster.http.clone(),
        );
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (rule, log, http) = (
                    Arc::clone(&rule.lock().unwrap()),
                    Arc::clone(&log),
                    http.clone(),
                );
                std::thread::spawn(move || serve(client, &rule, &log, &http));
            }
        });
        proxy
    }

    pub fn set(&self, rule: impl Fn(&str) -> Fault + Send + Sync + 'static) {
        *self.rule.lock().unwrap() = Arc::new(rule);
    }

    /// The fault for each request that has `part` in it.
    pub fn fail(&self, part: &'static str, fault: fn() -> Fault) {
        self.set(move |request| {
            if request.contains(part) {
                fault()
            } else {
                Fault::None
            }
        });
    }

    /// Each as `METHOD URL ACCEPT`, since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.log.lock().unwrap())
    }
}

fn serve(mut client: TcpStream, rule: &Rule, log: &Mutex<Vec<String>>, http: &Http) -> Option<()> {
    let mut request = read_request(&mut BufReader::new(&client))?;
    let line = format!("{} {}", request.method(), request.uri());
    log.lock().unwrap().push(format!(
        "{line} {}",
        request.headers().get("accept")?.to_str().ok()?
    ));
    let fault = rule(&line);
    let mut answer = |code: u16, headers: &str, body: &[u8], length: usize| {
        write!(
            client,
            "HTTP/1.1 {code} X\r\nConnection: close\r\n{headers}Content-Length: {length}\r\n\r\n"
        )
        .and_then(|()| client.write_all(body))
        .ok()
    };
    let status = |code| {
        json!({"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code}).to_string()
    };
    let (code, headers, body) = match &fault {
        Fault::Status(code) => (*code, "", status(*code)),
        Fault::TooManyRequests => (429, "Retry-After: 1\r\n", status(429)),
        Fault::Html(code) => (
            *code,
            "Content-Type: text/html\r\n",
            "<html><body>Sign in</body></html>".into(),
        ),
        Fault::Text(text) => (200, "", (*text).into()),
        Fault::HangUp => return None,
        _ => (0, "", String::new()),
    };
    if code != 0 {
        return answer(code, headers, body.as_bytes(), body.len());
    }
    if let Fault::Rewrite(url) = &fault {
        *request.uri_mut() = url.parse().ok()?;
    }
    let (head, chunks) = http.send(request)?.into_parts();
    if line.contains("watch=true") {
        write!(
            client,
            "HTTP/1.1 {} X\r\nConnection: close\r\n\r\n",
            head.status.as_u16()
        )
        .ok()?;
        return chunks
            .take(if matches!(fault, Fault::DropWatch) {
                1
            } else {
                usize::MAX
            })
            .try_for_each(|chunk| client.write_all(&chunk).ok());
    }
    let skew = jiff::SignedDuration::from_secs(if let Fault::Skew(seconds) = fault {
        seconds
    } else {
        0
    });
    let date = (jiff::Timestamp::now() + skew)
        .strftime("Date: %a, %d %b %Y %T GMT\r\n")
        .to_string();
    let body = chunks.whole();
    let sent = if matches!(fault, Fault::Cut | Fault::Stall) {
        body.len() / 2
    } else {
        body.len()
    };
    answer(head.status.as_u16(), &date, &body[..sent], body.len())?;
    if matches!(fault, Fault::Stall) {
        client.read_to_end(&mut Vec::new()).ok()?;
    }
    Some(())
}

fn read_request(reader: &mut impl BufRead) -> Option<http::Request<Vec<u8>>> {
    let head: Vec<String> = reader
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let mut words = head.first()?.split(' ');
    let (mut request, mut body) = (
        http::Request::builder()
            .method(words.next()?)
            .uri(words.next()?),
        Vec::new(),
    );
    for (name, value) in head[1..].iter().filter_map(|line| line.split_once(": ")) {
        match name.to_lowercase().as_str() {
            "content-length" => body.resize(value.parse().ok()?, 0),
            "accept" | "authorization" | "content-type" => request = request.header(name, value),
            _ => {}
        }
    }
    reader.read_exact(&mut body).ok()?;
    request.body(body).ok()
}
