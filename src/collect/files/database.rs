//! `edgecore.db`. SQLite gets a copy in memory, so the file cannot be changed, locked or given a journal.

use std::io::{self, Read};

use rusqlite::Connection;
use serde::Deserialize;

use super::Gathered;
use super::content::Content;
use crate::collect::input::Stop;
use crate::collect::json::TypeMeta;
use crate::collect::limits;
use crate::model::kinds::lease::{LEASE, Lease};
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{Catalog, Kind, MetadataOnly, ObjectRef, Text};
use crate::snapshot::{EdgeObject, EdgeStore, FileProblem, ReadFailure};

pub const MAGIC: &[u8] = b"SQLite format 3\0";

pub fn read(gathered: &mut Gathered, reader: &mut dyn Read, name: &str) -> Result<Content, Stop> {
    let mut bytes = Vec::new();
    reader
        .take(limits::DATABASE.amount as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > limits::DATABASE.amount {
        return Err(io::Error::other(limits::DATABASE.breach).into());
    }
    if is_cut(&bytes) {
        return Err(Stop::CutShort);
    }
    // A database in memory cannot be in write-ahead mode, which these two bytes of the header would ask for.
    bytes[18..20].fill(1);
    let snapshot = &mut gathered.snapshot;
    match store_in(&bytes) {
        Ok(None) => return Ok(Content::Unrecognised),
        Ok(Some(store)) if store.node.is_empty() => snapshot.add_failure(ReadFailure::of_file(
            name,
            FileProblem::DatabaseOfUnknownNode,
        )),
        Ok(Some(store)) => {
            let is_newer = |other: &EdgeStore| {
                other.node == store.node && other.last_contact > store.last_contact
            };
            if !snapshot.edge_stores.iter().any(is_newer) {
                snapshot
                    .edge_stores
                    .retain(|other| other.node != store.node);
                snapshot.edge_stores.push(store);
            }
        }
        Err(_) => snapshot.add_failure(ReadFailure::of_file(name, FileProblem::DamagedDatabase)),
    }
    Ok(Content::Useful)
}

/// The header states the page size and the number of pages.
fn is_cut(bytes: &[u8]) -> bool {
    let Some(header) = bytes.get(..100) else {
        return true;
    };
    let number = |range: std::ops::Range<usize>| {
        header[range]
            .iter()
            .fold(0, |sum, byte| sum << 8 | u64::from(*byte))
    };
    let page_size = if number(16..18) == 1 {
        65_536
    } else {
        number(16..18)
    };
    (bytes.len() as u64) < page_size * number(28..32)
}

fn store_in(bytes: &[u8]) -> rusqlite::Result<Option<EdgeStore>> {
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact("main", bytes, bytes.len(), true)?;
    let (catalog, mut store) = (Catalog::default(), EdgeStore::default());
    let mut pod_nodes = Vec::new();
    let has_meta = each_row(&database, "meta", |key, value| {
        let &[namespace, row_type, name] = key.split('/').collect::<Vec<_>>().as_slice() else {
            return;
        };
        let Some(object) = identify(&catalog, row_type, namespace, name, value) else {
            return;
        };
        if object.kind == NODE {
            let heartbeat = parse::<Node>(value).and_then(|node| node.ready_condition()?.heartbeat);
            store.last_contact = store.last_contact.max(heartbeat);
        } else if object.kind == LEASE {
            store.last_contact = store
                .last_contact
                .max(parse::<Lease>(value).and_then(|lease| lease.spec.renew_time));
        } else if object.kind == POD {
            pod_nodes.extend(parse::<Pod>(value).map(|pod| pod.spec.node_name.unwrap_or_default()));
        }
        store.stored.push(object);
    })?;
    // Only `key` and `value` are the same in both schemas.
    each_row(&database, "meta_v2", |key, value| {
        if let &["", _, _, plural, namespace, name] = key.split('/').collect::<Vec<_>>().as_slice()
        {
            store
                .watched
                .extend(identify(&catalog, plural, namespace, name, value));
        }
    })?;
    let mut own_patch = None;
    each_row(&database, "meta", |key, _| {
        own_patch = own_patch
            .take()
            .or(key.split_once("/nodepatch/").map(|(_, node)| node.into()))
    })?;

    // A metaserver client can bring in other nodes and their pods, so the surest signs come first.
    let only = |kind: &Kind| {
        let mut names = store
            .stored
            .iter()
            .filter(|object| object.kind == *kind)
            .map(|object| object.name.clone());
        names.next().filter(|_| names.next().is_none())
    };
    let of_pods = pod_nodes
        .first()
        .filter(|first| pod_nodes.iter().all(|node| node == *first))
        .cloned();
    store.node = own_patch
        .or_else(|| only(&NODE))
        .or_else(|| only(&LEASE))
        .or(of_pods)
        .unwrap_or_default();
    store.node_uid = store
        .stored(&ObjectRef::node(&store.node))
        .map(|node| node.uid.clone())
        .unwrap_or_default();
    Ok(has_meta.then_some(store))
}

/// False if there is no such table. A view of that name does not count: it could run for ever.
fn each_row(
    database: &Connection,
    table: &str,
    mut visit: impl FnMut(&str, &[u8]),
) -> rusqlite::Result<bool> {
    let exists = database
        .prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?")?
        .exists([table])?;
    if exists {
        let mut statement = database.prepare(&format!("SELECT key, value FROM {table}"))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            if let Ok(key) = row.get_ref(0)?.as_str() {
                visit(key, row.get_ref(1)?.as_bytes().unwrap_or_default());
            }
        }
    }
    Ok(exists)
}

/// Replies from the cloud are stored inside a wrapper.
fn parse<T: for<'de> Deserialize<'de>>(value: &[u8]) -> Option<T> {
    let wrapped = crate::collect::json::members(value).find(|(key, _)| *key == b"Object");
    serde_json::from_slice(wrapped.map_or(value, |(_, object)| object)).ok()
}

/// `None` for rows that are no objects, such as patches and tokens. A row that cannot be parsed is still there.
fn identify(
    catalog: &Catalog,
    row_type: &str,
    namespace: &str,
    name: &str,
    value: &[u8],
) -> Option<EdgeObject> {
    let stated = TypeMeta::of(value);
    let own_kind = Kind::new(&stated.api_version, &stated.kind);
    let is_own = !stated.kind.is_empty()
        && (stated.kind.eq_ignore_ascii_case(row_type) || own_kind.plural() == row_type);
    let kind = if is_own {
        own_kind
    } else {
        catalog.resolve(None, row_type)?.kind.clone()
    };
    let is_cluster_scoped = namespace == "null"
        || catalog
            .get(&kind)
            .is_some_and(|resource| !resource.namespaced);
    let meta = parse::<MetadataOnly>(value).unwrap_or_default().metadata;
    Some(EdgeObject {
        namespace: if is_cluster_scoped {
            None
        } else {
            Text::optional(namespace)
        },
        name: name.into(),
        resource_version: meta.version(),
        created: meta.created,
        terminating: meta.is_terminating(),
        mirror: kind == POD && parse::<Pod>(value).is_some_and(|pod| pod.is_mirror()),
        uid: meta.uid,
        kind,
    })
}
