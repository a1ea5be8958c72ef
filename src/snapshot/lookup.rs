//! The result of looking up one object. Unknown is not gone.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup<T> {
    Present(T),
    /// A complete read of its kind and namespace did not have it.
    Absent,
    /// It was not read, or the read failed.
    Unknown,
}

impl<T> Lookup<T> {
    pub fn present(self) -> Option<T> {
        match self {
            Self::Present(found) => Some(found),
            Self::Absent | Self::Unknown => None,
        }
    }

    pub fn is_present(&self) -> bool {
        matches!(self, Self::Present(_))
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }
}
