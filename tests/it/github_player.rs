//! Stand-ins on loopback for the two addresses on GitHub that printed commands have.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::paste::export;
use crate::support::run::Shell;

const RAW_FILES: &str = "raw.githubusercontent.com";

/// Has a pasted `git clone` of KubeEdge's repository take this directory of the home instead.
pub fn redirect_clones(shell: &Shell, directory: &str) {
    let config = format!(
        "[url \"file://{}\"]\n insteadOf = https://github.com/kubeedge/kubeedge\n\
         [protocol]\n allow = never\n[protocol \"file\"]\n allow = always\n\
         [user]\n name = Test\n email = test@example.com\n",
        shell.path(directory).display()
    );
    shell.write(".gitconfig", config);
}

/// Has pasted commands use a proxy that serves this one raw file, and passes nothing on.
pub fn serve_raw_file(shell: &Shell, path: &'static str, content: String) {
    let identity = rcgen::generate_simple_self_signed([RAW_FILES.to_owned()]).unwrap();
    let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
    #[expect(deprecated, reason = "ring is the only provider that the build has")]
    let provider = rustls::crypto::ring::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.der().clone()], key.into())
        .unwrap();
    let config = Arc::new(config);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("http://{}", listener.local_addr().unwrap());
    export(shell, "HTTPS_PROXY", &proxy);
    shell.write("github.crt", identity.cert.pem());
    let authority = shell.path("github.crt");
    export(shell, "SSL_CERT_FILE", authority.to_str().unwrap());

    std::thread::spawn(move || {
        for stream in listener.incoming() {
            answer(stream.unwrap(), &config, path, &content);
        }
    });
}

fn answer(mut stream: TcpStream, config: &Arc<ServerConfig>, path: &str, content: &str) {
    if !request_line(&mut stream).starts_with(&format!("CONNECT {RAW_FILES}:443 ")) {
        return;
    }
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();

    let connection = ServerConnection::new(Arc::clone(config)).unwrap();
    let mut stream = StreamOwned::new(connection, stream);
    let is_known = request_line(&mut stream).starts_with(&format!("GET {path} "));
    let (status, body) = if is_known {
        ("200 OK", content)
    } else {
        ("404 Not Found", "")
    };

    let head = format!("Content-Length: {}\r\nConnection: close", body.len());
    write!(stream, "HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").unwrap();
    stream.flush().unwrap();
}

/// Reads the headers too.
fn request_line(stream: &mut impl Read) -> String {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    head.into_iter().next().unwrap_or_default()
}
