//! One table per kind, and the step from an object's JSON into its table.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Table;
use super::coverage::is_masked;
use crate::model::{
    CloudcoreSettings, Event, HasMeta, Kind, Lease, Meta, Node, Plain, Pod, Record, Text, Workload, kind,
};

#[derive(Clone, Debug, Default)]
pub struct Objects {
    pub nodes: Table<Node>,
    pub pods: Table<Pod>,
    pub leases: Table<Lease>,
    pub events: Table<Event>,
    /// ObjectSyncs, and ClusterObjectSyncs under the empty namespace.
    pub records: Table<Record>,
    workloads: BTreeMap<Kind, Table<Workload>>,
    plain: BTreeMap<Kind, Table<Plain>>,
}

/// An object that could not be used. It carries no text from the object but its name: values may be secret.
#[derive(Debug)]
pub enum OddObject {
    Syntax { line: usize, problem: String },
    Shape { namespace: Text, name: Option<Text>, problem: &'static str },
}

/// Runs the same code on every table.
macro_rules! each_table {
    ($objects:expr, $iter:ident, $($borrow:ident)?, |$kind:ident, $table:ident| $body:expr) => {{
        { let ($kind, $table) = (&kind::NODE, &$($borrow)? $objects.nodes); $body; }
        { let ($kind, $table) = (&kind::POD, &$($borrow)? $objects.pods); $body; }
        { let ($kind, $table) = (&kind::LEASE, &$($borrow)? $objects.leases); $body; }
        { let ($kind, $table) = (&kind::EVENT, &$($borrow)? $objects.events); $body; }
        { let ($kind, $table) = (&kind::OBJECT_SYNC, &$($borrow)? $objects.records); $body; }
        for ($kind, $table) in $objects.workloads.$iter() { $body; }
        for ($kind, $table) in $objects.plain.$iter() { $body; }
    }};
}

impl Objects {
    pub fn add(&mut self, kind: &Kind, json: &[u8]) -> Result<&Meta, OddObject> {
        Ok(if *kind == kind::POD {
            let pod = self.pods.push(parse(json)?);
            pod.trim();
            pod.meta()
        } else if kind.is_record() {
            self.records.push(parse(json)?).meta()
        } else if *kind == kind::NODE {
            let node = self.nodes.push(parse(json)?);
            node.trim();
            node.meta()
        } else if *kind == kind::LEASE {
            self.leases.push(parse(json)?).meta()
        } else if *kind == kind::EVENT {
            let event = self.events.push(parse(json)?);
            event.trim();
            event.meta()
        } else if kind.is_workload() {
            let workload = self.workloads.entry(kind.clone()).or_default().push(parse(json)?);
            workload.spec.template.spec.trim();
            workload.meta()
        } else {
            let object = self.plain.entry(kind.clone()).or_default().push(parse(json)?);
            if *kind == kind::CONFIG_MAP && object.name() == "cloudcore" {
                object.cloudcore_settings = CloudcoreSettings::from_config_map(json);
            }
            object.meta()
        })
    }

    /// Adds a record together with its untouched JSON.
    pub fn add_whole_record(&mut self, json: &[u8]) -> Result<&Meta, OddObject> {
        Ok(self.records.push(Record { original: Some(json.into()), ..parse(json)? }).meta())
    }

    /// Whether more than the metadata of this kind is used.
    pub fn reads_whole(kind: &Kind) -> bool {
        kind.is_record() || kind.is_workload() || [&kind::NODE, &kind::POD, &kind::LEASE, &kind::EVENT].contains(&kind)
    }

    pub fn workloads(&self, kind: &Kind) -> Option<&Table<Workload>> {
        self.workloads.get(kind)
    }

    pub fn plain(&self, kind: &Kind) -> Option<&Table<Plain>> {
        self.plain.get(kind)
    }

    pub fn meta(&self, kind: &Kind, namespace: &str, name: &str) -> Option<&Meta> {
        if *kind == kind::POD {
            self.pods.get(namespace, name).map(HasMeta::meta)
        } else if *kind == kind::NODE {
            self.nodes.get(namespace, name).map(HasMeta::meta)
        } else if *kind == kind::LEASE {
            self.leases.get(namespace, name).map(HasMeta::meta)
        } else if *kind == kind::EVENT {
            self.events.get(namespace, name).map(HasMeta::meta)
        } else if kind.is_record() {
            self.records.get(namespace, name).map(HasMeta::meta)
        } else if kind.is_workload() {
            self.workloads(kind)?.get(namespace, name).map(HasMeta::meta)
        } else {
            self.plain(kind)?.get(namespace, name).map(HasMeta::meta)
        }
    }

    pub fn for_each<'a>(&'a self, mut visit: impl FnMut(&'a Kind, &'a Meta)) {
        each_table!(self, iter,, |kind, table| {
            table.iter().for_each(|object| visit(exact_kind(kind, object.meta()), object.meta()))
        });
    }

    /// Visits every object in the API's own shape, less `apiVersion` and `kind`.
    pub fn for_each_as_json<E: From<serde_json::Error>>(
        &self,
        mut visit: impl FnMut(&Kind, Value) -> Result<(), E>,
    ) -> Result<(), E> {
        each_table!(self, iter,, |kind, table| for object in table.iter() {
            visit(exact_kind(kind, object.meta()), serde_json::to_value(object)?)?;
        });
        Ok(())
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Kind, &Meta) -> bool) {
        each_table!(self, iter_mut, mut, |kind, table| {
            table.retain(|object| keep(exact_kind(kind, object.meta()), object.meta()))
        });
    }

    pub fn seal(&mut self) {
        each_table!(self, iter_mut, mut, |_kind, table| table.seal());
    }

    /// Both kinds of record count as ObjectSyncs.
    pub fn count(&self, wanted: &Kind) -> usize {
        let mut count = 0;
        each_table!(self, iter,, |kind, table| count += if kind == wanted { table.len() } else { 0 });
        count
    }

    pub fn is_empty(&self) -> bool {
        let mut is_empty = true;
        each_table!(self, iter,, |_kind, table| is_empty &= table.is_empty());
        is_empty
    }

    pub fn absorb(&mut self, other: Self) {
        self.nodes.absorb(other.nodes);
        self.pods.absorb(other.pods);
        self.leases.absorb(other.leases);
        self.events.absorb(other.events);
        self.records.absorb(other.records);
        for (kind, table) in other.workloads {
            self.workloads.entry(kind).or_default().absorb(table);
        }
        for (kind, table) in other.plain {
            self.plain.entry(kind).or_default().absorb(table);
        }
    }
}

/// The two kinds of record share a table.
fn exact_kind<'a>(table: &'a Kind, meta: &Meta) -> &'a Kind {
    if table.is_record() { Record::kind_in(&meta.namespace) } else { table }
}

fn parse<T: DeserializeOwned + HasMeta>(json: &[u8]) -> Result<T, OddObject> {
    let odd = |problem| {
        let object: Value = serde_json::from_slice(json).unwrap_or_default();
        let field = |name: &str| object["metadata"][name].as_str().filter(|text| !text.is_empty()).map(Text::from);
        let namespace = field("namespace").unwrap_or_default();
        let name = field("name").filter(|name| !is_masked(name) && !is_masked(&namespace));
        OddObject::Shape { namespace, name, problem }
    };
    match serde_json::from_slice::<T>(json) {
        Ok(object) if object.name().is_empty() => Err(odd("it has no name")),
        Ok(object) if [object.name(), object.namespace(), &object.meta().uid].into_iter().any(is_masked) => {
            Err(odd("its name or UID is masked"))
        }
        Ok(object) => Ok(object),
        // serde's message for a wrong type quotes the value.
        Err(error) if error.is_data() => Err(odd("a field has a value of the wrong type")),
        Err(error) => Err(OddObject::from_syntax(&error)),
    }
}

impl OddObject {
    pub fn from_syntax(error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let problem = message.split(" at line ").next().unwrap_or_default().to_owned();
        Self::Syntax { line: error.line(), problem }
    }
}
