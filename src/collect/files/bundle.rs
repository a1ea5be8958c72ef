//! What a file's place says of it, in a support bundle, a `cluster-info dump` folder or a `keadm` archive.
//!
//! An empty list names no namespace, so only its path can show that the namespace was read.

use std::collections::BTreeSet;
use std::path::Path;

use super::Gathered;
use crate::model::kinds::metadata_only::CUSTOM_RESOURCE_DEFINITION;
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::model::{Catalog, Kind, Namespaces, ObjectRef, Resource, Text};

pub struct Place {
    /// For messages.
    pub name: String,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Any,
    /// All objects of one kind in one namespace, or in the cluster if the namespace is empty.
    List {
        resource: Resource,
        namespace: Text,
        in_bundle: bool,
    },
    /// The collector's errors for one kind, or for custom resources.
    Errors(Option<Kind>),
    ServerVersion,
    /// From `keadm debug collect`, which also packs the node's key and the shell's history.
    OnlyDatabase,
    Unrelated,
}

/// What is known of the support bundle that is being read.
#[derive(Clone, Default)]
pub struct Bundle {
    pub namespaces: BTreeSet<Text>,
    pub lacks_custom_resources: bool,
    pub is_cut: bool,
}

impl Place {
    pub fn loose(name: &str) -> Self {
        Self {
            name: name.into(),
            role: Role::Any,
        }
    }

    pub fn on_disk(path: &Path) -> Self {
        let parts: Vec<_> = path
            .components()
            .map(|part| part.as_os_str().to_string_lossy())
            .collect();
        let parts: Vec<&str> = parts.iter().map(AsRef::as_ref).collect();
        let role = in_bundle(&parts).or_else(|| in_cluster_info_dump(path));
        Self {
            name: path.display().to_string(),
            role: role.unwrap_or(Role::Any),
        }
    }

    pub fn in_archive(archive: &str, path: &str) -> Self {
        let parts: Vec<&str> = path
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let role = in_bundle(&parts).unwrap_or(match parts.as_slice() {
            [.., file]
                if file.starts_with("._") || file.ends_with(".key") || file.ends_with(".crt") =>
            {
                Role::Unrelated
            }
            ["edgecore", _] => Role::OnlyDatabase,
            ["edgecore" | "system" | "runtime", ..] => Role::Unrelated,
            [top, "edgecore", _] if top.starts_with("edge_") => Role::OnlyDatabase,
            [top, _, _, ..] if top.starts_with("edge_") => Role::Unrelated,
            _ => Role::Any,
        });
        Self {
            name: format!("{archive}:{}", parts.join("/")),
            role,
        }
    }
}

fn list(typed: &str, namespace: &str, in_bundle: bool) -> Option<Role> {
    let typed = match typed {
        "pvs" | "pvcs" => typed.trim_end_matches('s'),
        "custom-resource-definitions" => "crd",
        other => other,
    };
    let resource = Catalog::default()
        .find(typed)
        .filter(|found| found.namespaced != namespace.is_empty())?
        .clone();
    Some(Role::List {
        resource,
        namespace: namespace.into(),
        in_bundle,
    })
}

fn in_bundle(parts: &[&str]) -> Option<Role> {
    if parts.ends_with(&["cluster-info", "cluster_version.json"]) {
        return Some(Role::ServerVersion);
    }
    let (file, folders) = parts[parts
        .iter()
        .rposition(|part| *part == "cluster-resources")?
        + 1..]
        .split_last()?;
    let Some(stem) = file
        .strip_suffix(".json")
        .or_else(|| file.strip_suffix(".yaml"))
    else {
        return Some(if file.ends_with(".log") {
            Role::Any
        } else {
            Role::Unrelated
        });
    };
    Some(match (folders, stem.strip_suffix("-errors")) {
        (_, Some("custom-resources")) => Role::Errors(None),
        ([], Some(kind)) => Catalog::default()
            .find(kind)
            .map_or(Role::Unrelated, |found| {
                Role::Errors(Some(found.kind.clone()))
            }),
        (["custom-resources"], _) => list(stem, "", true).unwrap_or(Role::Any),
        (["custom-resources", kind], _) => list(kind, stem, true).unwrap_or(Role::Any),
        ([], _) => list(stem, "", true).unwrap_or(Role::Unrelated),
        ([kind], _) => list(kind, stem, true).unwrap_or(Role::Unrelated),
        _ => Role::Unrelated,
    })
}

fn in_cluster_info_dump(path: &Path) -> Option<Role> {
    // No other tool writes a file of this name.
    let landmark = path
        .with_file_name("replication-controllers")
        .with_extension(path.extension()?);
    let namespace = path
        .parent()?
        .file_name()?
        .to_str()
        .filter(|_| landmark.is_file())?;
    list(path.file_stem()?.to_str()?, namespace, false)
}

impl Gathered {
    /// A bundle has no file for a CRD without objects. That means "none" only if nothing else could explain it.
    pub(super) fn close_bundle(&mut self) {
        let bundle = std::mem::take(&mut self.bundle);
        if bundle.namespaces.is_empty() || bundle.lacks_custom_resources || bundle.is_cut {
            return;
        }
        let snapshot = &mut self.snapshot;
        snapshot.objects.sort();
        let is_defined = |kind: &Kind| {
            snapshot
                .objects
                .meta(&ObjectRef::new(
                    &CUSTOM_RESOURCE_DEFINITION,
                    None,
                    &format!("{}.{}", kind.plural(), kind.group),
                ))
                .is_some()
        };
        if is_defined(&OBJECT_SYNC) && snapshot.failures.is_empty() {
            bundle.namespaces.iter().for_each(|namespace| {
                snapshot
                    .coverage
                    .mark_listed(&OBJECT_SYNC, Namespaces::only(namespace))
            });
        }
        if is_defined(&CLUSTER_OBJECT_SYNC) && snapshot.failures.is_empty() {
            snapshot
                .coverage
                .mark_listed(&CLUSTER_OBJECT_SYNC, Namespaces::All);
        }
    }
}
