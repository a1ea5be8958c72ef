//! What a bug does: a panic on any thread ends the whole program.
//!
//! Without one of its threads, `serve` or `--watch` would show an old report as current.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{panic, process, thread};

use super::window;
use crate::error::{Error, Exit};

/// What a command does about an error that ends it. Returns the exit status.
type Ending = Box<dyn Fn(&Error) -> u8 + Send + Sync>;

static ENDING: OnceLock<Ending> = OnceLock::new();
static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

pub fn exit_on_panic() {
    panic::set_hook(Box::new(|panic| {
        // Several threads can meet the same bug. The first one gets time to end the program alone.
        if HAS_PANICKED.swap(true, Ordering::Relaxed) {
            thread::sleep(Duration::from_secs(5));
        }
        window::close();

        // The panic's own message is left out, because it can quote a secret of the input.
        let place = panic.location().map(|place| format!(" at {place}"));
        let cause = format!("the program has panicked{}", place.unwrap_or_default());
        let error = Error::new(cause, "please report this bug");
        let _ = writeln!(io::stderr(), "error: {error}");

        let status = ENDING.get().map(|ending| ending(&error));
        process::exit(status.unwrap_or(Exit::CouldNotRun.status()).into());
    }));
}

/// Makes a panic end the command as any other error would. Only the first call counts.
pub fn end_with(ending: impl Fn(&Error) -> u8 + Send + Sync + 'static) {
    ENDING.get_or_init(|| Box::new(ending));
}

/// Runs the present test again with these variables, and there runs `work` under the hook, which
/// ends the process.
#[cfg(test)]
pub fn in_a_child_process(variables: &[(&str, &str)], work: impl FnOnce()) -> process::Output {
    const IS_CHILD: &str = "CRASH_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        exit_on_panic();
        work();
        process::exit(0);
    }

    process::Command::new(std::env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--nocapture"])
        .env(IS_CHILD, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_another_thread_ends_the_program_and_quotes_nothing() {
        let output = in_a_child_process(&[], || {
            let _ = thread::spawn(|| panic!("hunter2")).join();
        });

        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert!(stderr.contains("panicked at src/cli/crash.rs:"), "{stderr}");
        assert!(!stderr.contains("hunter2"), "{stderr}");
    }
}
