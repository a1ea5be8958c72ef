//! Running command lines as an operator would, in a home folder of their own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_kubectl-edge");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// `edge` is the binary, `$R` the recordings, and KUBECONFIG the file `kubeconfig` in the home folder.
pub struct Shell(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        let shell = Self(TempDir::new().unwrap());
        std::fs::create_dir(shell.path("bin")).unwrap();
        for name in ["edge", "kubectl-edge", "kubectl_complete-edge"] {
            std::os::unix::fs::symlink(BINARY, shell.path("bin").join(name)).unwrap();
        }
        shell
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let assets = if line.contains("kubectl ") {
            format!("{}:", super::assets::folder().display())
        } else {
            String::new()
        };
        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(self.folder())
            .stdin(Stdio::null())
            .env_clear();
        command.env(
            "PATH",
            format!(
                "{}:{assets}{}",
                self.path("bin").display(),
                std::env::var("PATH").unwrap()
            ),
        );
        command
            .env("HOME", self.folder())
            .env("KUBECONFIG", self.path("kubeconfig"));
        command
            .env("CHECKOUT", CHECKOUT)
            .env("R", format!("{CHECKOUT}/tests/data/recordings"));
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Run {
        Run::checked(self.command(line).output().unwrap())
    }
}

impl Run {
    /// No output may show a panic or a secret, whatever the test is about.
    #[track_caller]
    pub fn checked(output: Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        for forbidden in ["panicked", "canary-", "Y2FuYXJ5"] {
            assert!(
                !stdout.contains(forbidden) && !stderr.contains(forbidden),
                "{forbidden} in:\n{stdout}\n{stderr}"
            );
        }
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// On either stream, however it is wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let flowing = format!("{} {}", self.stdout, self.stderr)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            flowing.contains(text),
            "{text:?} is not in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Status 2, nothing on stdout, and one line that has `cause`.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        let run = self.exits(2).says(cause);
        assert_eq!(
            (run.stdout.as_str(), run.stderr.lines().count()),
            ("", 1),
            "{}",
            run.stderr
        );
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// For each element of `list`, the values at these JSON pointers with spaces between, sorted.
    #[track_caller]
    pub fn each(&self, list: &str, pointers: &[&str]) -> Vec<String> {
        let text = |value: &Value| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), String::from)
        };
        let line = |item: &Value| {
            pointers
                .iter()
                .map(|pointer| text(item.pointer(pointer).unwrap_or(&Value::Null)))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let mut lines: Vec<_> = self.json()[list]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect();
        lines.sort();
        lines
    }

    /// `code name severity`.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        self.each("findings", &["/code", "/object/name", "/severity"])
    }
}
