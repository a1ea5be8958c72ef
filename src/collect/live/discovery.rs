//! Asking the server about kinds, and only about the API groups that matter, so that a broken one elsewhere does not.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResourceList};

use super::CONNECTIONS;
use crate::client::{Api, Call, Failure};
use crate::error::Result;
use crate::model::{Catalog, Kind, Resource, Text};
use crate::parallel;
use crate::snapshot::{ReadFailure, Snapshot};

/// Adds the kinds that records name and the catalog lacks.
pub fn learn_record_kinds(api: &Api, snapshot: &mut Snapshot) {
    let spellings: BTreeSet<_> = snapshot
        .objects
        .records()
        .map(|each| (&each.spec.object_api_version, &each.spec.object_kind))
        .collect();
    let unresolved = spellings.into_iter().filter(|(version, kind)| {
        !kind.is_empty() && snapshot.catalog.resolve(version.as_deref(), kind).is_none()
    });
    let versions: BTreeSet<_> = unresolved
        .map(|(version, _)| version.as_deref().unwrap_or("v1").to_owned())
        .collect();
    let versions: Vec<String> = versions
        .into_iter()
        .filter(|version| is_api_version(version))
        .collect();
    for (version, outcome) in
        versions
            .iter()
            .zip(parallel::map(&versions, CONNECTIONS, |version| {
                served_for(api, version)
            }))
    {
        match outcome {
            Ok(resources) => resources
                .into_iter()
                .for_each(|resource| snapshot.catalog.learn(resource)),
            Err(failure) if failure.is(404) => {}
            Err(failure) => snapshot.add_failure(ReadFailure::Discovery {
                api_version: version.as_str().into(),
                cause: super::cause(&failure),
            }),
        }
    }
}

/// Anybody who can write a record chooses this text, and it becomes part of a URL.
fn is_api_version(text: &str) -> bool {
    let is_word = |part: &str| {
        part.starts_with(char::is_alphanumeric)
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
    };
    text.split('/').count() <= 2 && text.split('/').all(is_word)
}

/// A record's spec is never rewritten, so it may name a version that is no longer served.
fn served_for(api: &Api, version: &str) -> Result<Vec<Resource>, Failure> {
    match (resources_of(api, version), version.split_once('/')) {
        (Err(failure), Some((group, _))) if failure.is(404) => {
            let group: APIGroup = api.json(&Call::get(format!("/apis/{group}")))?;
            resources_of(api, &group.preferred_version.ok_or(failure)?.group_version)
        }
        (outcome, _) => outcome,
    }
}

fn resources_of(api: &Api, version: &str) -> Result<Vec<Resource>, Failure> {
    let root = if version.contains('/') { "apis" } else { "api" };
    let list: APIResourceList = api.json(&Call::get(format!("/{root}/{version}")))?;
    let listable = list
        .resources
        .into_iter()
        .filter(|each| !each.name.contains('/') && each.verbs.iter().any(|verb| verb == "list"));
    Ok(listable
        .map(|each| Resource {
            kind: Kind::new(version, &each.kind),
            api_version: version.into(),
            plural: each.name.into(),
            short_names: each
                .short_names
                .into_iter()
                .flatten()
                .map(Text::from)
                .collect(),
            namespaced: each.namespaced,
        })
        .collect())
}

/// A catalog that has what a person typed, if the server does.
pub fn resolve_typed(api: &Api, typed: &str) -> Result<Catalog> {
    let mut catalog = Catalog::default();
    if catalog.find(typed).is_none() {
        let groups: APIGroupList = api
            .json(&Call::get("/apis"))
            .map_err(|failure| failure.fatal(&api.target.server()))?;
        let versions = groups
            .groups
            .into_iter()
            .flat_map(|group| group.preferred_version.into_iter().chain(group.versions));
        let mut versions: Vec<String> = std::iter::once("v1".into())
            .chain(versions.map(|each| each.group_version))
            .collect();
        versions.dedup();
        // A group that is down cannot be the one that was meant, or the kind will be reported as unknown.
        let found = parallel::map(&versions, CONNECTIONS, |version| {
            resources_of(api, version).unwrap_or_default()
        });
        found
            .into_iter()
            .flatten()
            .for_each(|resource| catalog.learn(resource));
    }
    Ok(catalog)
}
