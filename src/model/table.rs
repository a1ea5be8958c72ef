//! The objects of one kind, sorted by namespace and name.

use std::any::Any;
use std::fmt::Debug;
use std::ops::Deref;

use serde_json::Value;

use super::registry::ApiObject;
use super::{HasMeta, InvalidObject, Meta, parse_object};

/// Look-ups are valid only after [`AnyTable::sort`].
#[derive(Clone, Debug)]
pub struct Table<T>(Vec<T>);

impl<T: ApiObject> Table<T> {
    pub const EMPTY: &'static Self = &Self(Vec::new());

    pub fn push(&mut self, object: T) {
        self.0.push(object);
    }

    pub fn get(&self, namespace: Option<&str>, name: &str) -> Option<&T> {
        let position = self
            .0
            .binary_search_by(|object| sort_key(object).cmp(&(namespace, name)));
        position.ok().map(|index| &self.0[index])
    }

    pub fn in_namespace(&self, namespace: &str) -> &[T] {
        let start = self
            .0
            .partition_point(|object| sort_key(object) < (Some(namespace), ""));
        let length =
            self.0[start..].partition_point(|object| object.namespace() == Some(namespace));
        &self.0[start..start + length]
    }

    pub fn retain(&mut self, keep: impl FnMut(&T) -> bool) {
        self.0.retain(keep);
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

fn sort_key(object: &impl HasMeta) -> (Option<&str>, &str) {
    (object.namespace(), object.name())
}

/// What can be done with a [`Table`] without knowing the type of its objects.
pub trait AnyTable: Any + Debug + Send + Sync {
    /// Parses one object, and adds it.
    fn add(&mut self, json: &[u8]) -> Result<&Meta, InvalidObject>;
    /// Moves the objects of another table of the same kind into this table.
    fn merge(&mut self, other: Box<dyn AnyTable>);
    /// Sorts the objects. If an object was given twice, only the newest copy is kept.
    fn sort(&mut self);
    fn retain_by_meta(&mut self, keep: &mut dyn FnMut(&Meta) -> bool);

    fn count(&self) -> usize;
    fn meta(&self, namespace: Option<&str>, name: &str) -> Option<&Meta>;
    fn metas(&self) -> Box<dyn Iterator<Item = &Meta> + '_>;
    /// The objects in the API's own shape, without `apiVersion` and `kind`.
    fn to_json(&self) -> Box<dyn Iterator<Item = serde_json::Result<Value>> + '_>;
    fn boxed_clone(&self) -> Box<dyn AnyTable>;
}

impl<T: ApiObject> AnyTable for Table<T> {
    fn add(&mut self, json: &[u8]) -> Result<&Meta, InvalidObject> {
        Ok(self.0.push_mut(parse_object(json)?).meta())
    }

    fn merge(&mut self, other: Box<dyn AnyTable>) {
        let other: Box<dyn Any> = other;
        let mut other = other
            .downcast::<Self>()
            .expect("the registry gives each kind one type of table");

        // Append the smaller table to the larger table, to keep peak memory low.
        if other.len() > self.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.append(&mut other.0);
    }

    fn sort(&mut self) {
        let recency = |object: &T| {
            let meta = object.meta();
            (meta.version(), meta.created, meta.written)
        };

        self.0.sort_unstable_by(|a, b| {
            let newest_first = || recency(b).cmp(&recency(a));
            sort_key(a).cmp(&sort_key(b)).then_with(newest_first)
        });
        self.0.dedup_by(|a, b| sort_key(a) == sort_key(b));
    }

    fn retain_by_meta(&mut self, keep: &mut dyn FnMut(&Meta) -> bool) {
        self.retain(|object| keep(object.meta()));
    }

    fn count(&self) -> usize {
        self.len()
    }

    fn meta(&self, namespace: Option<&str>, name: &str) -> Option<&Meta> {
        self.get(namespace, name).map(HasMeta::meta)
    }

    fn metas(&self) -> Box<dyn Iterator<Item = &Meta> + '_> {
        Box::new(self.iter().map(HasMeta::meta))
    }

    fn to_json(&self) -> Box<dyn Iterator<Item = serde_json::Result<Value>> + '_> {
        Box::new(self.iter().map(serde_json::to_value))
    }

    fn boxed_clone(&self) -> Box<dyn AnyTable> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn AnyTable> {
    fn clone(&self) -> Self {
        self.boxed_clone()
    }
}
