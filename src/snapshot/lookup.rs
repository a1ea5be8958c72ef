//! The result of looking up one object. An object that is unknown must not be treated as gone.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup<T> {
    Present(T),
    /// A complete read of the object's kind and namespace did not include the object.
    Absent,
    /// The object was not read, or the read failed.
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
