//! Servers that end with the test, and waiting without fixed pauses.

use std::fs::File;
use std::iter::repeat_with;
use std::net::TcpListener;
use std::ops::Range;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

/// Runs its arguments as a command, and kills that command when stdin closes.
/// Stdin closes even if the test process is killed.
const SUPERVISOR: &str = r#"trap '' INT; "$@" </dev/null & read -r _; kill -9 $!; wait"#;

/// A server that runs until this value is dropped.
pub struct Server {
    supervisor: Child,
}

impl Server {
    /// The server's output goes to `PROGRAM.log` in `log_directory`.
    pub fn start(program: &str, arguments: &[&str], log_directory: &Path) -> Self {
        Self::start_from(
            super::assets::directory(),
            program,
            arguments,
            log_directory,
        )
    }

    pub fn start_from(
        directory: &Path,
        program: &str,
        arguments: &[&str],
        log_directory: &Path,
    ) -> Self {
        let log = File::create(log_directory.join(format!("{program}.log"))).unwrap();

        let supervisor = Command::new("sh")
            .args(["-c", SUPERVISOR, "sh"])
            .arg(directory.join(program))
            .args(arguments)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(log.try_clone().unwrap())
            .stderr(log)
            .spawn()
            .unwrap();
        Self { supervisor }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.supervisor.stdin.take());
        let _ = self.supervisor.wait();
    }
}

/// A loopback port on which nothing listens, and which this process hands out only once.
///
/// It is below the ports that the system chooses from, so that nothing takes it by chance before its
/// server starts, or while its server is stopped.
pub fn free_port() -> u16 {
    const PORTS: Range<u32> = 12_000..32_000;
    static HANDED_OUT: AtomicU32 = AtomicU32::new(0);

    // Two processes start far from each other.
    let start = std::process::id() % 20 * 1000;
    let offsets = repeat_with(|| start + HANDED_OUT.fetch_add(1, Ordering::Relaxed));
    let ports = offsets.map(|offset| (PORTS.start + offset % PORTS.len() as u32) as u16);
    let is_free = |port: &u16| TcpListener::bind(("127.0.0.1", *port)).is_ok();
    ports.take(PORTS.len()).find(is_free).unwrap()
}

/// Whether the condition becomes true before the time limit.
pub fn within(limit: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + limit;

    while !condition() {
        if Instant::now() >= deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    true
}

/// Waits until the condition is true. Fails the test after two minutes.
#[track_caller]
pub fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    let happened = within(Duration::from_secs(120), condition);
    assert!(happened, "gave up waiting for {what}");
}

/// Waits until the probe finds a value, and returns it. Fails the test after two minutes.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let mut found = None;
    wait_until(what, || {
        found = probe();
        found.is_some()
    });
    found.unwrap()
}
