//! Whether the server stores the writes of a repair.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Apply,
    /// The server checks each write, and stores none.
    ServerDryRun,
}
