//! The documents of one file: their objects, and what their lists allow to be called absent.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Gathered;
use super::bundle::{Place, Role};
use crate::collect::input::Stop;
use crate::collect::json::{self, Document, TypeMeta};
use crate::collect::saved;
use crate::model::kinds::event::EVENT;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::model::{HasMeta, InvalidObject, Kind, Meta, Namespaces, ObjectRef, Resource, Text};
use crate::snapshot::{FileProblem, GapReason, Objects, Observation, ReadFailure, Signal, Source};

/// How many odd objects of one file are named.
const NAMED_ODDITIES: usize = 5;

pub struct Documents<'a> {
    gathered: &'a mut Gathered,
    place: &'a Place,
    list: Tally,
    lone: Tally,
    /// Items that wait for the list's `kind`, which YAML puts after them.
    untyped: Vec<Vec<u8>>,
    lists: usize,
    watch_events: usize,
    oddities: usize,
}

#[derive(Default)]
struct Tally {
    /// For each kind, the namespaces seen and the number of objects.
    kinds: BTreeMap<Kind, (BTreeSet<Text>, usize)>,
    /// Kinds with an object whose name could not be read, so that any name might be its.
    spoiled: BTreeSet<Kind>,
}

impl<'a> Documents<'a> {
    pub fn new(gathered: &'a mut Gathered, place: &'a Place) -> Self {
        let (list, lone) = Default::default();
        Self {
            gathered,
            place,
            list,
            lone,
            untyped: Vec::new(),
            lists: 0,
            watch_events: 0,
            oddities: 0,
        }
    }

    pub fn item(&mut self, list: &TypeMeta, json: &[u8]) -> Result<(), InvalidObject> {
        if let Role::Errors(kind) = &self.place.role {
            self.collector_failed(kind.clone());
        } else if let Some(type_meta) = self.type_of(list, json) {
            return self.add(&type_meta, json, true);
        } else if !self.watch_event(json) && list.kind != "Table" {
            serde_json::from_slice::<serde::de::IgnoredAny>(json)
                .map_err(|error| InvalidObject::syntax(&error))?;
            self.untyped.push(json.to_vec());
        }
        Ok(())
    }

    pub fn end_of(&mut self, document: &Document) -> Result<(), Stop> {
        let (type_meta, name) = (&document.type_meta, &self.place.name);
        let head = || serde_json::from_slice::<Value>(&document.head).unwrap_or_default();
        match &self.place.role {
            Role::Errors(kind) if document.head != b"{}" => self.collector_failed(kind.clone()),
            Role::Errors(_) => {}
            Role::ServerVersion => {
                self.gathered.snapshot.kubernetes_version =
                    head()["string"].as_str().map(Text::from)
            }
            _ if saved::is_snapshot(type_meta) => return self.saved_snapshot(document),
            _ if type_meta.api_version.starts_with("kubectl-edge/")
                || type_meta.kind == "Table" => {}
            _ if document.is_list => {
                let is_one_page = head()["metadata"]["continue"]
                    .as_str()
                    .is_some_and(|token| !token.is_empty());
                if is_one_page {
                    self.gathered
                        .snapshot
                        .add_failure(ReadFailure::of_file(name, FileProblem::OnePageOfList));
                }
                self.end_of_list(type_meta, !is_one_page);
            }
            _ if type_meta.kind == "Status" && head()["status"] == "Failure" => {
                self.lists += 1;
                self.gathered.snapshot.add_failure(ReadFailure::of_file(
                    name,
                    FileProblem::ApiError {
                        status: head()["code"].as_u64().unwrap_or(0),
                    },
                ));
            }
            _ if type_meta.kind.is_empty() => drop(self.watch_event(&document.head)),
            // Kubeconfigs and the like have a kind too.
            _ if json::members(&document.head).any(|(key, _)| key == b"metadata") => {
                if let Err(InvalidObject::Syntax { problem, .. }) =
                    self.add(type_meta, &document.head, false)
                {
                    self.report_odd(format!("a {}", type_meta.kind), &problem);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether the file had anything of use.
    pub fn finish(mut self, is_whole: bool) -> bool {
        let lone = std::mem::take(&mut self.lone);
        let is_useful =
            self.lists + self.watch_events + self.oddities > 0 || !lone.kinds.is_empty();
        self.gathered.has_unconfirmed |= !lone.kinds.is_empty() || !self.list.kinds.is_empty();
        // A list that was split into JSON Lines or YAML documents is still a dump. A few objects that somebody
        // picked out are not, and what tells them apart is that a dump has its nodes and its records.
        let is_dump = lone.kinds.contains_key(&NODE) && lone.kinds.keys().any(Kind::is_record);
        if is_whole && is_dump && self.lists == 0 {
            self.cover(&lone, 2);
        }
        if self.oddities > NAMED_ODDITIES {
            let more = self.oddities - NAMED_ODDITIES;
            self.gathered.snapshot.add_failure(ReadFailure::of_file(
                &self.place.name,
                FileProblem::MoreObjectsLeftOut { count: more },
            ));
        }
        is_useful
    }

    fn type_of(&self, list: &TypeMeta, json: &[u8]) -> Option<TypeMeta> {
        let own = TypeMeta::of(json);
        let of_list = list
            .kind
            .strip_suffix("List")
            .filter(|kind| !kind.is_empty());
        match (of_list, &self.place.role) {
            _ if !own.kind.is_empty() => Some(own),
            (Some(kind), _) => Some(TypeMeta {
                api_version: list.api_version.clone(),
                kind: kind.into(),
            }),
            (None, Role::List { resource, .. }) => Some(TypeMeta {
                api_version: resource.api_version.clone(),
                kind: resource.kind.name.clone(),
            }),
            (None, _) => None,
        }
    }

    fn kind_of(&self, type_meta: &TypeMeta) -> Kind {
        let known = || {
            self.gathered
                .snapshot
                .catalog
                .resolve(None, &type_meta.kind)
                .map(|resource| resource.kind.clone())
        };
        type_meta
            .api_version
            .is_empty()
            .then(known)
            .flatten()
            .unwrap_or_else(|| Kind::new(&type_meta.api_version, &type_meta.kind))
    }

    fn add(
        &mut self,
        type_meta: &TypeMeta,
        json: &[u8],
        is_in_list: bool,
    ) -> Result<(), InvalidObject> {
        let kind = self.kind_of(type_meta);
        let tally = if is_in_list {
            &mut self.list
        } else {
            &mut self.lone
        };
        let snapshot = &mut self.gathered.snapshot;
        match snapshot.objects.add(&kind, json) {
            Ok(meta) => {
                if !tally.kinds.contains_key(&kind) {
                    snapshot.catalog.learn(Resource::guess(
                        &type_meta.api_version,
                        kind.clone(),
                        meta.namespace.is_some(),
                    ));
                }
                let (namespaces, count) = tally.kinds.entry(kind).or_default();
                *count += 1;
                // A manifest has no UID, and says nothing of what the cluster holds.
                if !meta.uid.is_empty()
                    && !namespaces.contains(meta.namespace().unwrap_or_default())
                {
                    namespaces.insert(meta.namespace.clone().unwrap_or_default());
                }
            }
            Err(InvalidObject::Shape {
                namespace,
                name: Some(name),
                problem,
            }) => {
                snapshot.coverage.mark_unreadable(&ObjectRef::new(
                    &kind,
                    namespace.as_deref(),
                    &name,
                ));
                self.report_odd(
                    ObjectRef::new(&kind, namespace.as_deref(), &name).to_string(),
                    problem,
                );
            }
            Err(InvalidObject::Shape { problem, .. }) => {
                tally.spoiled.insert(kind.clone());
                self.report_odd(format!("a {}", kind.name), problem);
            }
            Err(syntax) => return Err(syntax),
        }
        Ok(())
    }

    fn end_of_list(&mut self, type_meta: &TypeMeta, is_whole: bool) {
        let is_api_list = type_meta.kind.ends_with("List") || !self.list.kinds.is_empty();
        for json in std::mem::take(&mut self.untyped) {
            match self.type_of(type_meta, &json) {
                Some(item_type) => drop(self.add(&item_type, &json, true)),
                None if is_api_list => self.kindless(&json),
                None => {}
            }
        }
        let list = std::mem::take(&mut self.list);
        let is_placed = matches!(self.place.role, Role::List { .. });
        self.lists += usize::from(is_api_list || is_placed);
        self.gathered.has_unconfirmed |= is_api_list;
        if !is_whole {
            return;
        }
        self.cover(&list, 1);
        if let Role::List {
            resource,
            namespace,
            in_bundle,
        } = &self.place.role
            && !list.spoiled.contains(&resource.kind)
            && list.kinds.iter().all(|(kind, (seen, _))| {
                *kind == resource.kind && seen.iter().all(|each| each == namespace)
            })
        {
            self.gathered
                .snapshot
                .coverage
                .mark_listed(&resource.kind, Namespaces::around(namespace.non_empty()));
            if *in_bundle && resource.kind == POD {
                self.gathered.bundle.namespaces.insert(namespace.clone());
            }
        }
    }

    /// It could be of any kind in its list, so under its name none of them is absent.
    fn kindless(&mut self, json: &[u8]) {
        let item: Value = serde_json::from_slice(json).unwrap_or_default();
        let field = |name: &str| item["metadata"][name].as_str().unwrap_or_default();
        for kind in self.list.kinds.keys() {
            self.gathered
                .snapshot
                .coverage
                .mark_unreadable(&ObjectRef::new(
                    kind,
                    Text::optional(field("namespace")).as_deref(),
                    field("name"),
                ));
        }
        self.report_odd(
            Some(field("name"))
                .filter(|name| !name.is_empty())
                .unwrap_or("an item")
                .into(),
            "it has no kind",
        );
    }

    fn cover(&mut self, tally: &Tally, at_least: usize) {
        let snapshot = &mut self.gathered.snapshot;
        for (kind, (namespaces, count)) in tally
            .kinds
            .iter()
            .filter(|(kind, _)| !tally.spoiled.contains(kind))
        {
            let is_namespaced = snapshot
                .catalog
                .get(kind)
                .is_some_and(|resource| resource.namespaced);
            for namespace in namespaces
                .iter()
                .filter(|namespace| *count >= at_least && namespace.is_empty() != is_namespaced)
            {
                snapshot
                    .coverage
                    .mark_listed(kind, Namespaces::around(namespace.non_empty()));
            }
        }
    }

    fn watch_event(&mut self, json: &[u8]) -> bool {
        let member = |name: &[u8]| {
            json::members(json)
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value)
        };
        let (Some(change), Some(object)) = (member(b"type"), member(b"object")) else {
            return false;
        };
        self.watch_events += 1;
        let kind = self.kind_of(&TypeMeta::of(object));
        let mut parsed = Objects::default();
        let Ok(Meta {
            namespace,
            name,
            uid,
            ..
        }) = parsed.add(&kind, object).cloned()
        else {
            return true;
        };
        let signal = match change {
            b"\"DELETED\"" => Some(Signal::WatchDeleted),
            b"\"ADDED\"" => Some(Signal::WatchAdded),
            _ => None,
        };
        if let Some(signal) = signal.filter(|_| kind != EVENT) {
            let sighting =
                Observation::of_object(signal, ObjectRef::new(&kind, namespace.as_deref(), &name));
            self.gathered.snapshot.history.push(Observation {
                uid: Text::optional(&uid),
                source: Source::Stream(self.place.name.as_str().into()),
                ..sighting
            });
        }
        if kind != EVENT {
            let is_deleted = signal == Some(Signal::WatchDeleted);
            self.gathered.is_deleted.insert(
                ObjectRef::new(&kind, namespace.as_deref(), &name),
                is_deleted,
            );
        }
        self.gathered.glimpsed.merge(parsed);
        true
    }

    fn saved_snapshot(&mut self, document: &Document) -> Result<(), Stop> {
        self.list = Tally::default();
        self.lists += 1;
        let is_first = self.gathered.captured.is_none();
        let captured = saved::restore(&document.head, &mut self.gathered.snapshot, is_first)
            .map_err(std::io::Error::other)?;
        self.gathered.captured = self.gathered.captured.max(Some(captured));
        Ok(())
    }

    fn collector_failed(&mut self, kind: Option<Kind>) {
        self.gathered.bundle.lacks_custom_resources |= kind.is_none();
        for kind in kind.map_or_else(
            || vec![OBJECT_SYNC.clone(), CLUSTER_OBJECT_SYNC.clone()],
            |kind| vec![kind],
        ) {
            self.gathered.snapshot.coverage.mark_gap(
                &kind,
                Namespaces::All,
                GapReason::CollectorFailed,
            );
        }
    }

    fn report_odd(&mut self, object: String, reason: &str) {
        self.oddities += 1;
        if self.oddities <= NAMED_ODDITIES {
            self.gathered.snapshot.add_failure(ReadFailure::of_file(
                &self.place.name,
                FileProblem::ObjectLeftOut {
                    object: object.into(),
                    reason: reason.into(),
                },
            ));
        }
    }
}
