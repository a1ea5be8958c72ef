//! A database whose newest changes are still in its `-wal` file.

use std::io;

use rusqlite::Connection;

pub const SUFFIX: &str = "-wal";

pub fn is_log(head: &[u8]) -> bool {
    matches!(head, [0x37, 0x7f, 0x06, 0x82 | 0x83, ..])
}

/// Returns the database with the log's changes applied. SQLite reads such a log only from a file,
/// so the database and the log are copied to a private directory, which is removed on return.
pub fn apply(database: &[u8], log: &[u8]) -> io::Result<Vec<u8>> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let directory = builder.prefix("kubectl-edge").tempdir()?;

    let path = directory.path().join("db");
    std::fs::write(&path, database)?;
    std::fs::write(directory.path().join(format!("db{SUFFIX}")), log)?;

    let checkpoint = |connection: Connection| {
        connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))
    };
    Connection::open(&path)
        .and_then(checkpoint)
        .map_err(|_| io::ErrorKind::InvalidData)?;
    std::fs::read(&path)
}
