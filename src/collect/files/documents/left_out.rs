//! Reporting the invalid objects of a file, without a message for each of thousands.

use crate::snapshot::FileProblem;

/// How many invalid objects of one file are named.
const MAX_NAMED: usize = 5;

#[derive(Default)]
pub struct LeftOut {
    count: usize,
}

impl LeftOut {
    /// Counts an object. Returns the problem to report if it is one of the first few.
    pub fn add(&mut self, object: &str, reason: &str) -> Option<FileProblem> {
        self.count += 1;
        if self.count > MAX_NAMED {
            return None;
        }
        Some(FileProblem::ObjectLeftOut {
            object: object.into(),
            reason: reason.into(),
        })
    }

    /// One problem for all the objects that were not named.
    pub fn unnamed_rest(&self) -> Option<FileProblem> {
        if self.count <= MAX_NAMED {
            return None;
        }
        Some(FileProblem::MoreObjectsLeftOut {
            count: self.count - MAX_NAMED,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }
}
