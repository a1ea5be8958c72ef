//! From `KIND/NAME`, as a person types it, to one object.

use std::collections::BTreeSet;

use super::reader::Reader;
use crate::collect::live::{self, Needs, Query, Targets};
use crate::error::{Error, Result};
use crate::fleet::Classifier;
use crate::model::{Catalog, HasMeta, Kind, Namespaces, ObjectRef, Resource, Text};
use crate::snapshot::Snapshot;
use crate::words::some_of;

/// `KIND/NAME` or `KIND NAME`.
pub fn split(words: &[String]) -> Result<(&str, &str)> {
    let parts = match words {
        [kind, name] => Some((kind.as_str(), name.as_str())),
        [word] => word.split_once('/'),
        _ => None,
    };
    let parts = parts.filter(|(kind, name)| {
        !kind.is_empty() && !name.is_empty() && !kind.contains('/') && !name.contains('/')
    });
    parts.ok_or_else(|| {
        Error::new(
            format!("{:?} names no object", words.join(" ")),
            "write KIND/NAME, such as cm/settings, and give the namespace with -n",
        )
    })
}

fn resolve<'a>(catalog: &'a Catalog, typed: &str) -> Result<&'a Resource> {
    let known = catalog.iter().map(|resource| resource.kind.name.as_str());
    catalog
        .find(typed)
        .ok_or_else(|| Error::unknown("kind", typed, known, "`kubectl api-resources` lists them"))
}

/// Asks a live cluster about typed kinds before reading. Files bring their kinds with them.
pub fn discover(reader: &Reader, typed: &[String]) -> Result<Vec<Resource>> {
    let Some(api) = &reader.api else {
        return Ok(Vec::new());
    };
    typed
        .iter()
        .map(|typed| resolve(&live::resolve_typed(api, typed)?, typed).cloned())
        .collect()
}

/// In a file, a kind may be known only from the records that name it.
pub fn kinds(snapshot: &Snapshot, typed: &[String]) -> Result<Vec<Kind>> {
    let mut catalog = snapshot.catalog.clone();
    for spec in snapshot
        .objects
        .records()
        .map(|record| &record.spec)
        .filter(|_| !typed.is_empty())
    {
        if catalog
            .resolve(spec.object_api_version.as_deref(), &spec.object_kind)
            .is_none()
        {
            catalog.learn(Resource::guess(
                spec.object_api_version.as_deref().unwrap_or_default(),
                Kind::new(
                    spec.object_api_version.as_deref().unwrap_or_default(),
                    &spec.object_kind,
                ),
                true,
            ));
        }
    }
    typed
        .iter()
        .map(|typed| Ok(resolve(&catalog, typed)?.kind.clone()))
        .collect()
}

/// One object that a command is about, in a live cluster or in files.
pub struct Wanted<'a> {
    kind: &'a str,
    name: &'a str,
    resource: Option<Resource>,
}

impl<'a> Wanted<'a> {
    /// On a live cluster this also finds the object's namespace, so that only that one has to be read.
    pub fn new(reader: &mut Reader, words: &'a [String]) -> Result<Self> {
        let (kind, name) = split(words)?;
        let resource = discover(reader, &[kind.into()])?.pop();
        if let Some((api, resource)) =
            reader
                .api
                .as_ref()
                .zip(resource.as_ref())
                .filter(|(_, resource)| {
                    resource.namespaced && reader.scope.namespaces == Namespaces::All
                })
        {
            let mut namespaces = BTreeSet::new();
            // If this fails, so does the read that follows, which says why.
            for listing in Query::new(resource.clone(), None)
                .named(name)
                .fetch(api)
                .iter()
            {
                listing
                    .objects
                    .metas()
                    .for_each(|meta| namespaces.extend(meta.namespace.clone()));
            }
            reader.scope.namespaces = namespaces
                .pop_first()
                .filter(|_| namespaces.is_empty())
                .map(Namespaces::Only)
                .unwrap_or_default();
        }
        Ok(Self {
            kind,
            name,
            resource,
        })
    }

    pub fn kind(&self) -> Option<&Kind> {
        self.resource.as_ref().map(|resource| &resource.kind)
    }

    /// Reads the object's kind, with the records and whatever else `needs` names.
    pub fn needs(&self, mut needs: Needs) -> Needs {
        needs.resources.extend(self.resource.clone());
        needs.lists.extend(self.kind().cloned());
        needs.records = true;
        if needs.targets == Targets::None {
            needs.targets = Targets::Of(Vec::new());
        }
        needs
    }

    /// A deleted object is still found while a record names it.
    pub fn locate(&self, snapshot: &Snapshot, namespace: &Namespaces) -> Result<ObjectRef> {
        let resource = resolve(&snapshot.catalog, self.kind)?;
        let (kind, in_scope) = (&resource.kind, |each: Option<&str>| {
            !resource.namespaced || namespace.includes(each)
        });
        let (mut namespaces, mut names) = (BTreeSet::<Text>::new(), Vec::new());
        snapshot.objects.metas_of(kind).for_each(|meta| {
            if in_scope(meta.namespace()) {
                names.push(meta.name.as_str());
                namespaces.extend(
                    (meta.name == self.name).then(|| meta.namespace.clone().unwrap_or_default()),
                );
            }
        });
        if namespaces.is_empty() {
            let classifier = Classifier::new(snapshot);
            let records = snapshot
                .objects
                .records()
                .filter(|record| record.spec.object_name == self.name)
                .map(|record| classifier.assess(record));
            namespaces.extend(
                records
                    .filter(|each| each.is_of(kind) && in_scope(each.object_namespace()))
                    .map(|each| each.object_namespace().unwrap_or_default().into()),
            );
        }
        match (namespaces.first(), namespaces.len()) {
            (Some(only), 1) => Ok(ObjectRef::new(kind, only.non_empty(), self.name)),
            (Some(_), _) => Err(Error::new(
                format!(
                    "{} {:?} is in several namespaces ({})",
                    kind.name,
                    self.name,
                    some_of(&namespaces, 5)
                ),
                "choose one with -n",
            )),
            (None, _) if !snapshot.coverage.has_list(kind) => Err(Error::new(
                format!(
                    "{} {:?} cannot be looked up ({})",
                    kind.name,
                    self.name,
                    snapshot.coverage.gap(kind, &Namespaces::All).to_string()
                ),
                "include that kind, or get the right to list it",
            )),
            (None, _) => Err(Error::unknown(
                &kind.name,
                self.name,
                names,
                "check the name and -n",
            )),
        }
    }
}
