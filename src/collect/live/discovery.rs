//! Asks the server about kinds. Only the needed API groups are asked, so that a broken, unrelated
//! group does no harm.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResourceList};

use super::{CONNECTIONS, Reader, cause_of};
use crate::client::{Request, RequestError};
use crate::error::Result;
use crate::model::Namespaces;
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::record::Record;
use crate::model::{Catalog, Kind, Resource, Text};
use crate::parallel;
use crate::snapshot::GapReason;
use crate::snapshot::{ReadFailure, Snapshot};

impl Reader<'_> {
    /// Adds the kinds that records name to the snapshot's catalog.
    pub fn discover_record_kinds(&self, snapshot: &mut Snapshot) {
        self.discover_features(snapshot, &[]);
        self.discover_unregistered_kinds(snapshot);
    }

    /// Finds the served versions of `kinds`, and of the other KubeEdge kinds that records name.
    pub(super) fn discover_features(&self, snapshot: &mut Snapshot, kinds: &[&Kind]) {
        let api_versions = snapshot
            .objects
            .records()
            .filter_map(|record| record.spec.object_api_version.as_deref());
        let named = api_versions.filter_map(|version| Some(version.split_once('/')?.0));
        let mut groups: BTreeSet<_> = named
            .filter(|group| group.ends_with(".kubeedge.io"))
            .collect();
        groups.extend(kinds.iter().map(|kind| kind.group.as_str()));

        for (kind, reason) in self.discover_custom_kinds(&groups, &mut snapshot.catalog) {
            // If only discovery failed, mark no gap: listing the kind may still work.
            if reason == GapReason::NotServed {
                snapshot.coverage.mark_gap(&kind, Namespaces::All, reason);
            }
        }
    }

    pub(super) fn discover_unregistered_kinds(&self, snapshot: &mut Snapshot) {
        let api_versions = unresolved_api_versions(snapshot);
        let results = parallel::map(&api_versions, CONNECTIONS, |api_version| {
            self.resources_near(api_version)
        });

        for (api_version, result) in api_versions.into_iter().zip(results) {
            match result {
                Ok(resources) => {
                    for resource in resources {
                        snapshot.catalog.learn(resource);
                    }
                }
                // The group is gone, so the kind stays unknown.
                Err(error) if error.is_not_found() => {}
                Err(error) => snapshot.add_failure(ReadFailure::Discovery {
                    api_version,
                    cause: cause_of(&error),
                }),
            }
        }
    }

    /// Returns a catalog that includes the kind that the user typed, if the server has that kind.
    pub fn discover_typed_kind(&self, typed: &str) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        if let Some(known) = catalog.find(typed) {
            if known.kind.is_of_a_feature() {
                // If the kind is not served, listing it fails later and reports that.
                let group = known.kind.group.clone();
                self.discover_custom_kinds(&BTreeSet::from([group.as_str()]), &mut catalog);
            }
            return Ok(catalog);
        }

        let groups: APIGroupList = self
            .client
            .json(&Request::get("/apis", self.deadline))
            .map_err(|error| error.into_error(self.client.server()))?;

        // The preferred version comes first, because the catalog keeps the first version that it
        // learns.
        let mut api_versions = vec!["v1".to_owned()];
        for group in groups.groups {
            let versions = group.preferred_version.into_iter().chain(group.versions);
            api_versions.extend(versions.map(|version| version.group_version));
        }
        api_versions.dedup();

        // Errors are ignored: if the typed kind's group is down, the kind is reported as unknown.
        let results = parallel::map(&api_versions, CONNECTIONS, |api_version| {
            self.resources_of(api_version)
        });
        for resource in results.into_iter().flatten().flatten() {
            catalog.learn(resource);
        }
        Ok(catalog)
    }

    /// The resources of `api_version`, or of the group's preferred version if `api_version` is no
    /// longer served. A record's spec is never rewritten, so it may name such an old version.
    fn resources_near(&self, api_version: &str) -> Result<Vec<Resource>, RequestError> {
        let not_served = match self.resources_of(api_version) {
            Err(error) if error.is_not_found() => error,
            result => return result,
        };
        let Some((group, _)) = api_version.split_once('/') else {
            return Err(not_served);
        };

        let group: APIGroup = self
            .client
            .json(&Request::get(format!("/apis/{group}"), self.deadline))?;
        self.resources_of(&group.preferred_version.ok_or(not_served)?.group_version)
    }

    /// The resources of one API version that can be listed.
    pub(super) fn resources_of(&self, api_version: &str) -> Result<Vec<Resource>, RequestError> {
        let root = if api_version.contains('/') {
            "apis"
        } else {
            "api"
        };
        let path = format!("/{root}/{api_version}");
        let ask = || self.client.json(&Request::get(&path, self.deadline));
        let list: APIResourceList = self.paced_request(&path, |_| false, ask)?;

        let mut resources = Vec::new();
        for resource in list.resources {
            let is_subresource = resource.name.contains('/');
            if is_subresource || !resource.verbs.iter().any(|verb| verb == "list") {
                continue;
            }
            resources.push(Resource {
                kind: Kind::new(api_version, &resource.kind),
                api_version: api_version.into(),
                plural: resource.name.into(),
                short_names: resource
                    .short_names
                    .into_iter()
                    .flatten()
                    .map(Text::from)
                    .collect(),
                namespaced: resource.namespaced,
            });
        }
        Ok(resources)
    }
}

pub(super) fn is_of_device_group(record: &Record) -> bool {
    let api_version = record.spec.object_api_version.as_deref();
    api_version.is_some_and(|version| version.starts_with(DEVICE.group.as_str()))
}

/// The API versions of the kinds that records name and the catalog lacks.
fn unresolved_api_versions(snapshot: &Snapshot) -> Vec<Text> {
    let specs = snapshot.objects.records().map(|record| &record.spec);
    let spellings: foldhash::HashSet<_> = specs
        .map(|spec| (spec.object_api_version.as_deref(), &spec.object_kind))
        .collect();

    let mut api_versions = BTreeSet::new();
    for (api_version, kind) in spellings {
        if !kind.is_empty() && snapshot.catalog.resolve(api_version, kind).is_none() {
            api_versions.insert(api_version.unwrap_or("v1"));
        }
    }
    api_versions
        .into_iter()
        .filter(|text| is_api_version(text))
        .map(Text::from)
        .collect()
}

/// Whether `text` has the form of an API version. The text becomes part of a URL, and anybody who
/// can write a record can choose it.
fn is_api_version(text: &str) -> bool {
    let is_dns_name = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
    };
    text.split('/').count() <= 2 && text.split('/').all(is_dns_name)
}
