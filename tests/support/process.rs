//! Servers that end with the test, and waiting without fixed pauses.

use std::fs::File;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A shell kills the server when its stdin closes, which happens even if the test process is killed.
pub struct Server(Child);

impl Server {
    pub fn start(program: &str, arguments: &[String], folder: &Path) -> Self {
        let log = File::create(folder.join(format!("{program}.log"))).unwrap();
        let mut shell = Command::new("sh");
        shell
            .args([
                "-c",
                r#"trap '' INT; "$@" </dev/null & read -r _; kill -9 $!; wait"#,
                "sh",
            ])
            .arg(super::assets::folder().join(program));
        Self(
            shell
                .args(arguments)
                .env_clear()
                .stdin(Stdio::piped())
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        let _ = self.0.wait();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

pub fn within<T>(limit: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let end = Instant::now() + limit;
    loop {
        match probe() {
            None if Instant::now() < end => std::thread::sleep(Duration::from_millis(100)),
            outcome => return outcome,
        }
    }
}

#[track_caller]
pub fn eventually<T>(what: &str, probe: impl FnMut() -> Option<T>) -> T {
    let Some(found) = within(Duration::from_secs(120), probe) else {
        panic!("gave up waiting for {what}")
    };
    found
}
