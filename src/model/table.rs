//! The objects of one kind, sorted by namespace and name.

use std::any::Any;
use std::fmt::Debug;
use std::ops::Index;

use serde_json::Value;

use super::name_index::NameIndex;
use super::registry::ApiObject;
use super::{HasMeta, InvalidObject, Meta, parse_object};

/// A binary search is fast in a smaller table, which stays in the CPU's cache.
const INDEXED_FROM: usize = 256;

/// Look-ups are valid only after [`AnyTable::sort`].
#[derive(Clone, Debug)]
pub struct Table<T> {
    /// Each object has a box, so that growing or merging a table copies no object. With such
    /// copies, a large fleet needs half as much memory again.
    objects: Vec<Box<T>>,
    /// A large table has an index from its sorting until its next change.
    index: Option<NameIndex>,
}

impl<T: ApiObject> Table<T> {
    pub const EMPTY: &'static Self = &Self {
        objects: Vec::new(),
        index: None,
    };

    pub fn push(&mut self, mut object: T) -> &T {
        if let Some(previous) = self.objects.last() {
            object.share_with(previous);
        }
        self.objects_mut().push_mut(Box::new(object))
    }

    pub fn get(&self, namespace: Option<&str>, name: &str) -> Option<&T> {
        Some(&self[self.position(namespace, name)?])
    }

    fn objects_mut(&mut self) -> &mut Vec<Box<T>> {
        self.index = None;
        &mut self.objects
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator + Clone {
        self.objects.iter().map(Box::as_ref)
    }

    pub fn len(&self) -> usize {
        self.objects.len()
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    /// The object's place in the order of [`Self::iter`].
    pub fn position(&self, namespace: Option<&str>, name: &str) -> Option<usize> {
        let key = (namespace, name);
        if let Some(index) = &self.index {
            let position = index.guess(key)?;
            if sort_key(&self[position]) == key {
                return Some(position);
            }
        }

        let compare = |object: &T| sort_key(object).cmp(&key);
        self.objects.binary_search_by(|it| compare(it)).ok()
    }

    pub fn in_namespace<'t>(
        &'t self,
        namespace: &str,
    ) -> impl Iterator<Item = &'t T> + Clone + use<'t, T> {
        let objects = &self.objects;
        let start = objects.partition_point(|it| it.namespace() < Some(namespace));
        let end = objects.partition_point(|it| it.namespace() <= Some(namespace));
        objects[start..end].iter().map(Box::as_ref)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        let count = self.len();
        self.objects.retain(|object| keep(object));
        if self.len() < count {
            self.index = None;
        }
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.objects_mut().iter_mut().map(Box::as_mut)
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            objects: Vec::new(),
            index: None,
        }
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    fn index(&self, position: usize) -> &T {
        &self.objects[position]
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
        Ok(self.push(parse_object(json)?).meta())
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
        // Any change drops the index, so a sorted table is left alone if there is nothing to add.
        if !other.is_empty() {
            self.objects_mut().append(&mut other.objects);
        }
    }

    fn sort(&mut self) {
        if self.index.is_some() {
            return;
        }

        let recency = |object: &T| {
            let meta = object.meta();
            (meta.version(), meta.created, meta.written)
        };

        // This sort is quick for a sorted table with a few objects appended.
        self.objects_mut().sort_by(|a, b| {
            let newest_first = || recency(b).cmp(&recency(a));
            sort_key(&**a).cmp(&sort_key(&**b)).then_with(newest_first)
        });
        self.objects_mut()
            .dedup_by(|a, b| sort_key(&**a) == sort_key(&**b));

        if self.len() >= INDEXED_FROM {
            self.index = Some(NameIndex::new(self.iter().map(sort_key)));
        }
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::kinds::pod::Pod;

    fn add(table: &mut Table<Pod>, name: &str, image: &str) {
        let spec = json!({"containers": [{"image": image}]});
        let pod = json!({"metadata": {"name": name, "namespace": "plant"}, "spec": spec});
        table.add(pod.to_string().as_bytes()).unwrap();
    }

    #[test]
    fn the_index_follows_every_change() {
        let mut table = Table::default();
        for number in 0..2 * INDEXED_FROM {
            add(&mut table, &format!("p{number}"), "a");
        }
        let has = |table: &Table<Pod>, name: &str| {
            let found = table.get(Some("plant"), name);
            found.is_some_and(|pod| pod.name() == name)
        };

        table.sort();
        assert!(table.iter().all(|pod| has(&table, pod.name())));
        assert!(!has(&table, "new") && table.get(None, "p1").is_none());

        add(&mut table, "new", "a");
        table.sort();
        assert!(has(&table, "new"));

        table.retain(|pod| pod.name() != "p1");
        assert!(!has(&table, "p1"));
        assert!(table.iter().all(|pod| has(&table, pod.name())));
    }

    #[test]
    fn only_equal_lists_share_their_memory_and_only_until_one_changes() {
        let mut table = Table::default();
        for (name, image) in [("a", "app:1"), ("b", "app:1"), ("c", "app:2")] {
            add(&mut table, name, image);
        }
        let place = |index: usize| table[index].spec.containers.as_ptr();
        assert_eq!(place(0), place(1));

        let first = table.iter_mut().next().unwrap();
        first.spec.containers.iter_mut().next().unwrap().image = "app:3".into();
        let images: Vec<_> = table.iter().flat_map(|pod| pod.spec.images()).collect();
        assert_eq!(images, ["app:3", "app:1", "app:2"]);
    }
}
