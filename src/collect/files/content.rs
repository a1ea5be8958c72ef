//! What the reader of a file has found in it.

/// What a file turned out to be, from the least useful to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    Empty,
    Unrecognized,
    /// kubectl's output for people, such as a table.
    Table,
    Useful,
}
