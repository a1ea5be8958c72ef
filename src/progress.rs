//! How the lower layers say what they are doing. They never print: the command line decides what to
//! show.

/// Receives news of work that is in progress.
pub trait Progress: Send + Sync {
    /// Shows the user one line that is not part of the result.
    fn notice(&self, line: &str);

    /// Starts a task that may take long. The task ends when the returned value is dropped.
    fn start(&self, label: &str, size: TaskSize) -> Box<dyn Task>;
}

/// What a task can count to show its progress.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TaskSize {
    /// There is nothing to count, as in a wait.
    Unknown,
    /// The task counts objects, and their total is not known.
    Objects,
    /// The task has this many steps.
    Steps(usize),
}

/// A task in progress. Several threads may advance it.
pub trait Task: Send + Sync {
    /// Counts one more object or step.
    fn advance(&self);
}

/// Shows nothing. For tab completion and for tests.
pub struct Silent;

impl Progress for Silent {
    fn notice(&self, _line: &str) {}

    fn start(&self, _label: &str, _size: TaskSize) -> Box<dyn Task> {
        Box::new(Silent)
    }
}

impl Task for Silent {
    fn advance(&self) {}
}
