//! The program's own files. A file is written whole or not at all, and never replaces a file of
//! another sort.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use flate2::bufread::GzDecoder;
use regex::Regex;
use tempfile::NamedTempFile;

use crate::encoding;

/// Unix modes, before the umask applies.
const SHARED_MODE: u32 = 0o666;
const PRIVATE_MODE: u32 = 0o600;

/// A sort of file that the program writes.
#[derive(Clone, Copy)]
pub struct Sort {
    /// The sort's name in messages, such as `a snapshot`.
    pub name: &'static str,
    /// A regular expression for how such a file starts, once it is unpacked.
    pub start: &'static str,
}

/// Fails if writing to `path` would destroy a file of another sort. [`replace`] checks this too,
/// but call this function first to fail before any long work.
pub fn check_replaceable(path: &Path, sort: Sort) -> io::Result<()> {
    if is_device_or_pipe(path) {
        return Ok(());
    }
    let start = match read_start(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        result => result?,
    };

    let pattern = Regex::new(&format!(r"\A(?:{})", sort.start)).map_err(io::Error::other)?;
    if path.metadata()?.len() == 0 || pattern.is_match(&start) {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "the file exists and is not {}, so it was kept",
        sort.name
    )))
}

/// Replaces `path` in one step. Other users may read the file, because a textfile collector must.
pub fn replace(
    path: &Path,
    sort: Sort,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    check_replaceable(path, sort)?;

    // A symbolic link stays, and its target is replaced.
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());

    // Renaming over /dev/null or a pipe would destroy it.
    if is_device_or_pipe(&path) {
        return write(&mut File::create(&path)?);
    }

    let file = write_temporary(&path, SHARED_MODE, write)?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(&path)?;
    sync_directory_of(&path)
}

/// Creates a private file, and fails if `path` exists.
pub fn create_new(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let file = write_temporary(path, PRIVATE_MODE, write)?;
    file.persist_noclobber(path)?;
    sync_directory_of(path)
}

/// Reads a file of ours that a person may have saved again, in UTF-16 or with a byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    const MAX_LENGTH: u64 = 1 << 30;

    let decoder = encoding::decode(File::open(path)?);

    let mut bytes = Vec::new();
    let length = decoder.take(MAX_LENGTH).read_to_end(&mut bytes)?;
    if length as u64 == MAX_LENGTH {
        return Err(io::Error::other("it is larger than 1 GiB"));
    }
    if encoding::is_unmarked_utf16(&bytes) {
        return Err(io::Error::other(format!("it {}", encoding::UNMARKED_UTF16)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
}

fn read_start(path: &Path) -> io::Result<String> {
    const LENGTH: u64 = 64 << 10;
    const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

    let mut file = BufReader::new(File::open(path)?);
    let content: Box<dyn Read> = if file.fill_buf()?.starts_with(&GZIP_MAGIC) {
        Box::new(GzDecoder::new(file))
    } else {
        Box::new(file)
    };

    let mut start = Vec::new();
    encoding::decode(content)
        .take(LENGTH)
        .read_to_end(&mut start)?;
    Ok(String::from_utf8_lossy(&start).into_owned())
}

/// The directory that holds `path`. For a bare file name, that is `.`.
pub fn directory_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

fn is_device_or_pipe(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Writes and syncs a temporary file beside `path`. A rename within one directory is atomic.
#[cfg_attr(
    not(unix),
    expect(unused_variables, reason = "modes are a Unix notion")
)]
fn write_temporary(
    path: &Path,
    mode: u32,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));

    // tempfile's own message names the temporary file, which would only confuse.
    let file = builder
        .tempfile_in(directory_of(path))
        .map_err(|error| io::Error::from(error.kind()))?;

    let mut writer = BufWriter::new(file.as_file());
    write(&mut writer)?;
    writer.flush()?;
    drop(writer);

    file.as_file().sync_all()?;
    Ok(file)
}

/// A rename survives a power cut only once its directory is synced.
/// Windows cannot open a directory, and needs no such step.
fn sync_directory_of(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(directory_of(path))?.sync_all()?;
    }
    Ok(())
}

/// Where backups go. `None` if the user has no home directory.
pub fn state_directory() -> Option<PathBuf> {
    user_directory("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state")
}

/// Where the config file is. `None` if the user has no home directory.
pub fn config_directory() -> Option<PathBuf> {
    user_directory("XDG_CONFIG_HOME", "APPDATA", ".config")
}

fn user_directory(xdg_variable: &str, windows_variable: &str, under_home: &str) -> Option<PathBuf> {
    let base = if let Some(path) = absolute_path_in(xdg_variable) {
        path
    } else if cfg!(windows)
        && let Some(path) = absolute_path_in(windows_variable)
    {
        path
    } else {
        std::env::home_dir()?.join(under_home)
    };
    Some(base.join("kubectl-edge"))
}

/// The XDG specification says to ignore a relative path.
fn absolute_path_in(variable: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(variable)?);
    path.is_absolute().then_some(path)
}
