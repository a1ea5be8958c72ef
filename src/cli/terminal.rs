//! The only place that touches stdout, stderr and the terminal's size.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::error::{Error, Result, plain};
use crate::model::printable;

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);
static READER_GONE: AtomicBool = AtomicBool::new(false);

/// Writes results. A reader that has left, as `head` does, is no error and does not change the exit status.
pub fn print(text: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    written(
        stdout
            .write_all(text.as_ref())
            .and_then(|()| stdout.flush()),
    )
}

/// Judges the outcome of a write to stdout.
pub fn written(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            READER_GONE.store(true, Ordering::Relaxed)
        }
        Err(error) => {
            return Err(Error::new(
                format!("cannot write the output: {}", plain(&error)),
                "check where it goes",
            ));
        }
        Ok(()) => {}
    }
    Ok(())
}

pub fn reader_has_left() -> bool {
    READER_GONE.load(Ordering::Relaxed)
}

/// One line on stderr.
pub fn say(line: impl Display) {
    say_styled(&format!("{}\n", printable(&line.to_string())));
}

/// Text on stderr that a renderer has already made safe.
pub fn say_styled(text: &str) {
    // There is nowhere left to report a failure to write to stderr.
    let _ = BARS.suspend(|| io::stderr().write_all(text.as_bytes()));
}

/// The width to fit, if stdout is a terminal or `COLUMNS` names one.
pub fn width() -> Option<usize> {
    let from_environment = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let from_terminal =
        || terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0));
    from_environment
        .or_else(from_terminal)
        .filter(|width| *width > 0)
        .map(|width| width.max(40))
}

pub fn stdout_is_terminal() -> bool {
    io::stdout().is_terminal()
}

/// Asks on the terminal. `None` if there is none.
pub fn confirm(question: &str) -> Option<bool> {
    io::stdin().is_terminal().then(|| {
        say_styled(&format!("{question} [y/N] "));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).is_ok()
            && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
    })
}

pub fn progress_bar(verb: &'static str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}")
        .map(|style| style.progress_chars("=> "));
    let bar = ProgressBar::new(length as u64)
        .with_message(verb)
        .with_finish(indicatif::ProgressFinish::AndClear);
    BARS.add(bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
}

/// Runs `work`, and once it has taken a second shows `status` on a line of its own, if stderr is a terminal.
pub fn with_progress<T>(status: impl Fn() -> String + Send, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (done, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let is_running =
                |pause| finished.recv_timeout(pause) == Err(mpsc::RecvTimeoutError::Timeout);
            if is_running(Duration::from_secs(1)) {
                let line = BARS.add(ProgressBar::new_spinner());
                line.set_message(status());
                while is_running(Duration::from_millis(100)) {
                    line.set_message(status());
                    line.tick();
                }
                line.finish_and_clear();
            }
        });
        let result = work();
        drop(done);
        result
    })
}
