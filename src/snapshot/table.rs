//! The objects of one kind, sorted by namespace and name.

use std::ops::Deref;

use crate::model::HasMeta;

/// Look-ups are valid only after [`Table::seal`].
#[derive(Clone, Debug)]
pub struct Table<T>(Vec<T>);

fn key<T: HasMeta>(object: &T) -> (&str, &str) {
    (object.namespace(), object.name())
}

impl<T: HasMeta> Table<T> {
    pub fn push(&mut self, object: T) -> &mut T {
        self.0.push_mut(object)
    }

    pub fn absorb(&mut self, mut other: Self) {
        // Moving the smaller side keeps the peak of memory down.
        if other.len() > self.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.append(&mut other.0);
    }

    /// Sorts, and of an object that was given twice keeps the newest.
    pub fn seal(&mut self) {
        let age = |object: &T| (object.meta().version(), object.meta().created, object.meta().written);
        self.0.sort_unstable_by(|a, b| key(a).cmp(&key(b)).then_with(|| age(b).cmp(&age(a))));
        self.0.dedup_by(|a, b| key(a) == key(b));
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<&T> {
        self.0.binary_search_by(|object| key(object).cmp(&(namespace, name))).ok().map(|index| &self.0[index])
    }

    pub fn in_namespace(&self, namespace: &str) -> &[T] {
        let start = self.0.partition_point(|object| object.namespace() < namespace);
        let length = self.0[start..].partition_point(|object| object.namespace() == namespace);
        &self.0[start..start + length]
    }

    pub fn retain(&mut self, keep: impl FnMut(&mut T) -> bool) {
        self.0.retain_mut(keep);
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
