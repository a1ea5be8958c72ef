//! Resolves a kind or a `KIND/NAME` that the user typed to a kind or an object of this cluster.

use std::collections::BTreeSet;

use super::source::Reading;
use crate::checks::Need;
use crate::collect::live::{Query, ReadPlan, Reader, TargetKinds};
use crate::error::{Error, Result};
use crate::fleet::{Classifier, Scope};
use crate::model::{Catalog, Kind, Namespaces, ObjectRef, Resource};
use crate::snapshot::Snapshot;
use crate::words::some_of;

/// Looks up the typed kinds in a live cluster, before the cluster is read. Returns nothing for
/// files, because files state their own kinds.
pub fn discover(reading: &Reading, typed_kinds: &[String]) -> Result<Vec<Resource>> {
    let Some(reader) = reading.reader() else {
        return Ok(Vec::new());
    };
    typed_kinds
        .iter()
        .map(|typed| discover_one(&reader, typed))
        .collect()
}

/// The kinds that `--kind` names, or `None` without that flag.
pub fn chosen_kinds(snapshot: &Snapshot, typed_kinds: &[String]) -> Result<Option<Vec<Kind>>> {
    if typed_kinds.is_empty() {
        return Ok(None);
    }

    // In a file, a kind may be known only from the records that name it.
    let mut catalog = snapshot.catalog.clone();
    for record in snapshot.objects.records() {
        let api_version = record.spec.object_api_version.as_deref();
        if catalog
            .resolve(api_version, &record.spec.object_kind)
            .is_none()
        {
            let api_version = api_version.unwrap_or("v1");
            catalog.learn(Resource::guess(
                api_version,
                Kind::new(api_version, &record.spec.object_kind),
                true,
            ));
        }
    }

    let kinds = typed_kinds
        .iter()
        .map(|typed| Ok(resolve(&catalog, typed)?.kind.clone()));
    kinds.collect::<Result<_>>().map(Some)
}

fn discover_one(reader: &Reader, typed: &str) -> Result<Resource> {
    resolve(&reader.discover_typed_kind(typed)?, typed).cloned()
}

fn resolve<'a>(catalog: &'a Catalog, typed: &str) -> Result<&'a Resource> {
    catalog.find(typed).ok_or_else(|| {
        let known = catalog.iter().map(|resource| resource.kind.name.as_str());
        Error::unknown("kind", typed, known, "`kubectl api-resources` lists them")
    })
}

/// The one object that a command is about.
pub struct NamedObject<'a> {
    typed_kind: &'a str,
    name: &'a str,
    /// The resource of the typed kind. `None` for files, whose kinds are known only after reading.
    resource: Option<Resource>,
    /// The command's scope, narrowed to the object's namespace if that could be found in advance.
    pub scope: Scope,
}

impl<'a> NamedObject<'a> {
    /// `words` are `KIND/NAME`, or `KIND` and `NAME`.
    pub fn new(words: &'a [String], reading: &Reading, scope: &Scope) -> Result<Self> {
        let (typed_kind, name) = split(words)?;
        let Some(reader) = reading.reader() else {
            return Ok(Self {
                typed_kind,
                name,
                resource: None,
                scope: scope.clone(),
            });
        };

        let resource = discover_one(&reader, typed_kind)?;
        let namespaces = match &scope.namespaces {
            Namespaces::All if resource.namespaced => namespace_of(&reader, &resource, name),
            given => given.clone(),
        };
        Ok(Self {
            typed_kind,
            name,
            resource: Some(resource),
            scope: Scope {
                namespaces,
                ..scope.clone()
            },
        })
    }

    pub fn live_kind(&self) -> Option<&Kind> {
        self.resource.as_ref().map(|resource| &resource.kind)
    }

    /// Reads the records and the object's kind. It does not use the cache, which could be older
    /// than a `kubectl apply` that has just run.
    pub fn read_plan(&self) -> ReadPlan {
        ReadPlan {
            also_list: self.resource.clone(),
            target_kinds: TargetKinds::Only(Vec::new()),
            ..ReadPlan::new(&self.scope, [Need::RecordTargets]).consistent()
        }
    }

    /// Finds the object. A deleted object is still found while a record names it.
    pub fn locate(&self, snapshot: &Snapshot) -> Result<ObjectRef> {
        let resource = resolve(&snapshot.catalog, self.typed_kind)?;
        let kind = &resource.kind;
        let is_in_scope = |namespace: Option<&str>| {
            !resource.namespaced || self.scope.namespaces.includes(namespace)
        };
        let candidates = || {
            snapshot
                .objects
                .metas_of(kind)
                .filter(|meta| is_in_scope(meta.namespace()))
        };

        let mut found: BTreeSet<_> = candidates()
            .filter(|meta| meta.name == self.name)
            .map(|meta| ObjectRef::of(kind, meta))
            .collect();
        if found.is_empty() {
            found = self.named_by_records(snapshot, kind);
            found.retain(|object| is_in_scope(object.namespace()));
        }

        let name = self.name;
        if found.len() > 1 {
            let namespaces = some_of(found.iter().filter_map(ObjectRef::namespace), 5);
            return Err(Error::new(
                format!("{kind} {name:?} is in several namespaces ({namespaces})"),
                "choose one with -n",
            ));
        }
        if let Some(object) = found.pop_first() {
            return Ok(object);
        }

        if !snapshot.coverage.has_list(kind) {
            return Err(Error::new(
                format!(
                    "{kind} {name:?} cannot be looked up ({})",
                    snapshot.coverage.gap(kind, &self.scope.namespaces)
                ),
                "include that kind in the files, or get the RBAC permission to list it",
            ));
        }
        let known = candidates().map(|meta| meta.name.as_str());
        Err(Error::unknown(
            &kind.name,
            name,
            known,
            "check the name and -n",
        ))
    }

    fn named_by_records(&self, snapshot: &Snapshot, kind: &Kind) -> BTreeSet<ObjectRef> {
        let classifier = Classifier::new(snapshot);
        let records = snapshot
            .objects
            .records()
            .filter(|record| record.spec.object_name == self.name);
        let assessments = records.map(|record| classifier.assess(record));

        assessments
            .filter(|assessment| assessment.is_of(kind))
            .map(|assessment| assessment.object())
            .collect()
    }
}

fn split(words: &[String]) -> Result<(&str, &str)> {
    let parts = match words {
        [kind, name] => Some((kind.as_str(), name.as_str())),
        [word] => word.split_once('/'),
        _ => None,
    };

    let is_word = |part: &str| !part.is_empty() && !part.contains('/');
    match parts {
        Some((kind, name)) if is_word(kind) && is_word(name) => Ok((kind, name)),
        _ => Err(Error::new(
            format!("{:?} names no object", words.join(" ")),
            "write KIND/NAME, such as cm/settings, and give the namespace with -n",
        )),
    }
}

/// Finds the only namespace that has an object of this name, so that no other namespace has to be
/// read. Without exactly one match, returns all namespaces.
fn namespace_of(reader: &Reader, resource: &Resource, name: &str) -> Namespaces {
    // If this request fails, the main read fails too and reports the reason.
    let Ok(listing) = reader.fetch(&Query::new(resource.clone(), &Namespaces::All).named(name))
    else {
        return Namespaces::All;
    };

    match listing.objects.metas().collect::<Vec<_>>().as_slice() {
        [only] => Namespaces::around(only.namespace()),
        _ => Namespaces::All,
    }
}
