//! Running command lines as an operator would, in a home directory of their own.

use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_kubectl-edge");
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// Text that no output may have. Every secret in the tests starts with `canary-`, and `Y2FuYXJ5` is
/// `canary` in base64.
const FORBIDDEN: [&str; 3] = ["panicked", "canary-", "Y2FuYXJ5"];

/// Runs command lines with `sh` in a temporary home directory.
///
/// In a command line, `edge` is the binary, `$R` and `$C` are the directories of the recordings and
/// the cases, and `$CHECKOUT` is the repository. KUBECONFIG is the file `kubeconfig` in the home
/// directory.
pub struct Shell {
    home: TempDir,
}

/// A command line that has ended.
#[derive(Debug)]
pub struct Run {
    /// The exit status, or [`Run::KILLED`].
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Shell {
    pub fn new() -> Self {
        let shell = Self {
            home: TempDir::new().unwrap(),
        };

        let bin = shell.path("bin");
        std::fs::create_dir(&bin).unwrap();
        for name in ["edge", "kubectl-edge", "kubectl_complete-edge"] {
            std::os::unix::fs::symlink(BINARY, bin.join(name)).unwrap();
        }

        shell
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    /// The path of a file in the home directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.home().join(name)
    }

    /// Writes a file in the home directory, and creates its parent directories.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Whether the file exists and has this text in it.
    pub fn file_contains(&self, name: &str, text: &str) -> bool {
        std::fs::read_to_string(self.path(name)).is_ok_and(|content| content.contains(text))
    }

    /// Prepares a command line, for a test that starts it and waits for it by itself.
    pub fn command(&self, line: &str) -> Command {
        let mut search_path = vec![self.path("bin").display().to_string()];
        // A test that does not use kubectl must not have to install it.
        if line.contains("kubectl ") {
            search_path.push(super::assets::directory().display().to_string());
        }
        search_path.push(std::env::var("PATH").unwrap());

        let mut command = Command::new("sh");
        command
            .args(["-c", line])
            .current_dir(self.home())
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", search_path.join(":"))
            .env("HOME", self.home())
            .env("KUBECONFIG", self.path("kubeconfig"))
            .env("CHECKOUT", CHECKOUT)
            .env("C", format!("{CHECKOUT}/tests/data/cases"))
            .env("R", format!("{CHECKOUT}/tests/data/recordings"));
        command
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Run {
        Run::checked(self.command(line).output().unwrap())
    }
}

impl Run {
    /// The status of a process that a signal ended.
    pub const KILLED: i32 = -1;

    /// Asserts that the output shows no panic and no secret, whatever the test is about.
    #[track_caller]
    pub fn checked(output: Output) -> Self {
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();

        for forbidden in FORBIDDEN {
            let is_shown = stdout.contains(forbidden) || stderr.contains(forbidden);
            assert!(!is_shown, "{forbidden} in:\n{stdout}\n{stderr}");
        }

        let status = output.status.code().unwrap_or(Self::KILLED);
        Self {
            status,
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stdout or stderr has this text, however its lines are wrapped.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.contains(text),
            "{text:?} is not in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts that neither stdout nor stderr has this text, however their lines are wrapped.
    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(
            !self.contains(text),
            "{text:?} is in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    fn contains(&self, text: &str) -> bool {
        let output = format!("{} {}", self.stdout, self.stderr);
        let words: Vec<_> = output.split_whitespace().collect();
        words.join(" ").contains(text)
    }

    /// Asserts status 2, nothing on stdout, and one line on stderr that has `cause`.
    #[track_caller]
    pub fn refuses(self, cause: &str) {
        let run = self.exits(2).says(cause);
        assert_eq!(run.stdout, "", "{}", run.stderr);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    }

    /// Stdout, parsed as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("{error}:\n{}\n{}", self.stdout, self.stderr),
        }
    }

    /// One line for each element of the array `list` in the JSON output, sorted.
    /// A line has the values at these JSON pointers, with spaces between them.
    #[track_caller]
    pub fn each(&self, list: &str, pointers: &[&str]) -> Vec<String> {
        let output = self.json();

        let mut lines = Vec::new();
        for item in output[list].as_array().unwrap() {
            let values: Vec<_> = pointers
                .iter()
                .map(|pointer| text_at(item, pointer))
                .collect();
            lines.push(values.join(" "));
        }

        lines.sort();
        lines
    }

    /// The first fix of each finding, or else its first command that only reads.
    pub fn first_commands(&self) -> Vec<String> {
        let first = |finding: &Value| {
            let remedy = &finding["remedy"];
            let fix = remedy["commands"][0].as_str();
            let command = fix.or(remedy["readOnlyCommands"][0].as_str());
            command.expect("a remedy without commands").to_owned()
        };
        let report = self.json();
        let findings = report["findings"].as_array().expect("no findings");
        findings.iter().map(first).collect()
    }

    /// The findings of a JSON report, each as `CODE NAME SEVERITY`, sorted.
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        self.each("findings", &["/code", "/object/name", "/severity"])
    }
}

/// The value at a JSON pointer, with no quotes around a string.
fn text_at(item: &Value, pointer: &str) -> String {
    match item.pointer(pointer) {
        Some(Value::String(text)) => text.clone(),
        Some(other) => other.to_string(),
        None => "null".to_owned(),
    }
}
