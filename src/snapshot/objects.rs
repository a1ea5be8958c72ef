//! The objects that were read: one table for each kind.

use std::any::Any;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde_json::Value;

use crate::model::kinds::event::{EVENT, Event};
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::{POD, Pod};
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC, Record};
use crate::model::registry::{self, ApiObject, KindOf};
use crate::model::{AnyTable, InvalidObject, Kind, Meta, ObjectRef, Table, parse_object};

const ONE_TYPE_FOR_A_KIND: &str = "the registry gives each kind one type of table";

/// After any addition, call [`Objects::sort`] before the next look-up.
#[derive(Clone, Debug, Default)]
pub struct Objects(BTreeMap<Kind, Box<dyn AnyTable>>);

/// Methods that work for every kind.
impl Objects {
    pub fn of<T: ApiObject>(&self, kind: &KindOf<T>) -> &Table<T> {
        let Some(table) = self.0.get(kind.kind()) else {
            return Table::EMPTY;
        };
        let table: &dyn Any = table.as_ref();
        table.downcast_ref().expect(ONE_TYPE_FOR_A_KIND)
    }

    pub fn of_mut<T: ApiObject>(&mut self, kind: &KindOf<T>) -> &mut Table<T> {
        let table: &mut dyn Any = self.table_mut(kind);
        table.downcast_mut().expect(ONE_TYPE_FOR_A_KIND)
    }

    /// Parses an object of this kind, and adds it.
    pub fn add(&mut self, kind: &Kind, json: &[u8]) -> Result<&Meta, InvalidObject> {
        self.table_mut(kind).add(json)
    }

    pub fn merge(&mut self, other: Self) {
        for (kind, table) in other.0 {
            match self.0.entry(kind) {
                Entry::Occupied(mut ours) => ours.get_mut().merge(table),
                Entry::Vacant(place) => {
                    place.insert(table);
                }
            }
        }
    }

    /// Makes look-ups valid. If an object was given twice, only the newest copy is kept.
    pub fn sort(&mut self) {
        for table in self.0.values_mut() {
            table.sort();
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Kind, &Meta) -> bool) {
        for (kind, table) in &mut self.0 {
            table.retain_by_meta(&mut |meta| keep(kind, meta));
        }
    }

    pub fn meta(&self, object: &ObjectRef) -> Option<&Meta> {
        self.0
            .get(&object.kind)?
            .meta(object.namespace(), &object.name)
    }

    pub fn metas_of(&self, kind: &Kind) -> impl Iterator<Item = &Meta> + use<'_> {
        self.0.get(kind).into_iter().flat_map(|table| table.metas())
    }

    pub fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.0.values().flat_map(|table| table.metas())
    }

    /// Every object in the API's own shape, without `apiVersion` and `kind`.
    pub fn to_json(&self) -> impl Iterator<Item = (&Kind, serde_json::Result<Value>)> {
        self.0
            .iter()
            .flat_map(|(kind, table)| table.to_json().map(move |object| (kind, object)))
    }

    pub fn count(&self, kind: &Kind) -> usize {
        self.0.get(kind).map_or(0, |table| table.count())
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(|table| table.count() == 0)
    }

    fn table_mut(&mut self, kind: &Kind) -> &mut dyn AnyTable {
        self.0
            .entry(kind.clone())
            .or_insert_with(|| registry::new_table(kind))
            .as_mut()
    }
}

/// Shorthands for the kinds that nearly everything reads.
impl Objects {
    pub fn nodes(&self) -> &Table<Node> {
        self.of(&NODE)
    }

    pub fn pods(&self) -> &Table<Pod> {
        self.of(&POD)
    }

    pub fn events(&self) -> &Table<Event> {
        self.of(&EVENT)
    }

    /// The ClusterObjectSyncs, and then the ObjectSyncs.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.of(&CLUSTER_OBJECT_SYNC)
            .iter()
            .chain(self.of(&OBJECT_SYNC).iter())
    }

    pub fn record(&self, record: &ObjectRef) -> Option<&Record> {
        self.of(Record::kind_in(record.namespace()))
            .get(record.namespace(), &record.name)
    }

    pub fn retain_records(&mut self, keep: impl Fn(&Record) -> bool) {
        self.of_mut(&CLUSTER_OBJECT_SYNC).retain(&keep);
        self.of_mut(&OBJECT_SYNC).retain(&keep);
    }

    /// Adds a record together with its untouched JSON, which a backup needs.
    pub fn add_whole_record(&mut self, json: &[u8]) -> Result<(), InvalidObject> {
        let record = Record {
            original: Some(json.into()),
            ..parse_object(json)?
        };
        self.of_mut(record.kind()).push(record);
        Ok(())
    }
}
