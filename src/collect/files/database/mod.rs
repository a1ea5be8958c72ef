//! `edgecore.db`.
//!
//! SQLite gets a copy in memory, so the file cannot be changed, locked or given a journal.

mod rows;

use std::io::{self, Read};
use std::ops::Range;

use rusqlite::Connection;

use self::rows::Rows;
use super::Gathered;
use super::content::Content;
use crate::collect::input::Stop;
use crate::collect::limits;
use crate::snapshot::{EdgeStore, FileProblem};

pub const MAGIC: &[u8] = b"SQLite format 3\0";

const HEADER_LENGTH: usize = 100;
/// Where the header has these fields.
const PAGE_SIZE: Range<usize> = 16..18;
const JOURNAL_MODE: Range<usize> = 18..20;
const PAGE_COUNT: Range<usize> = 28..32;

pub fn read(gathered: &mut Gathered, reader: &mut dyn Read, name: &str) -> Result<Content, Stop> {
    let bytes = load(reader)?;

    match rows_in(&bytes) {
        Ok(None) => return Ok(Content::Unrecognized),
        Ok(Some(rows)) => match rows.into_store() {
            Some(store) => keep_newest(&mut gathered.snapshot.edge_stores, store),
            None => gathered.add_problem(name, FileProblem::DatabaseOfUnknownNode),
        },
        Err(_) => gathered.add_problem(name, FileProblem::DamagedDatabase),
    }
    Ok(Content::Useful)
}

/// The whole file, ready to be opened in memory.
fn load(reader: &mut dyn Read) -> Result<Vec<u8>, Stop> {
    const ROLLBACK_JOURNAL: u8 = 1;

    let mut bytes = Vec::new();
    let past_the_limit = limits::DATABASE.amount as u64 + 1;
    reader.take(past_the_limit).read_to_end(&mut bytes)?;

    if bytes.len() > limits::DATABASE.amount {
        return Err(io::Error::other(limits::DATABASE.message).into());
    }
    if is_truncated(&bytes) {
        return Err(Stop::CutShort);
    }

    // A database in memory cannot be in write-ahead mode, which the header may ask for.
    bytes[JOURNAL_MODE].fill(ROLLBACK_JOURNAL);
    Ok(bytes)
}

/// Whether the file is shorter than its header says.
fn is_truncated(bytes: &[u8]) -> bool {
    if bytes.len() < HEADER_LENGTH {
        return true;
    }

    let page_size = match big_endian(&bytes[PAGE_SIZE]) {
        // The largest size does not fit in two bytes.
        1 => 65_536,
        size => size,
    };
    (bytes.len() as u64) < page_size * big_endian(&bytes[PAGE_COUNT])
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes
        .iter()
        .fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// `None` if the database is not edgecore's.
fn rows_in(bytes: &[u8]) -> rusqlite::Result<Option<Rows>> {
    const READ_ONLY: bool = true;

    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact("main", bytes, bytes.len(), READ_ONLY)?;
    if !has_table(&database, "meta")? {
        return Ok(None);
    }

    let mut rows = Rows::default();
    for_each_row(&database, "meta", |key, value| rows.add_stored(key, value))?;
    if has_table(&database, "meta_v2")? {
        for_each_row(&database, "meta_v2", |key, value| {
            rows.add_watched(key, value)
        })?;
    }
    Ok(Some(rows))
}

/// A view of that name does not count: it could run for ever.
fn has_table(database: &Connection, table: &str) -> rusqlite::Result<bool> {
    database
        .prepare("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ?")?
        .exists([table])
}

/// Gives `visit` the key and the value. No other column is the same in both of edgecore's schemas.
fn for_each_row(
    database: &Connection,
    table: &str,
    mut visit: impl FnMut(&str, &[u8]),
) -> rusqlite::Result<()> {
    let mut statement = database.prepare(&format!("SELECT key, value FROM {table}"))?;
    let mut rows = statement.query([])?;

    while let Some(row) = rows.next()? {
        if let Ok(key) = row.get_ref(0)?.as_str() {
            let value = row.get_ref(1)?.as_bytes().unwrap_or(&[]);
            visit(key, value);
        }
    }
    Ok(())
}

/// Adds `store`, unless there is a newer copy from the same node.
fn keep_newest(stores: &mut Vec<EdgeStore>, store: EdgeStore) {
    let has_newer_copy = stores
        .iter()
        .any(|other| other.node == store.node && is_newer(other, &store));
    if has_newer_copy {
        return;
    }

    stores.retain(|other| other.node != store.node);
    stores.push(store);
}

/// A copy with a time counts as newer than one without.
fn is_newer(copy: &EdgeStore, other: &EdgeStore) -> bool {
    let Some(time) = copy.last_contact else {
        return false;
    };
    other
        .last_contact
        .is_none_or(|other_time| time > other_time)
}
