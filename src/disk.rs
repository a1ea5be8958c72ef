//! Files that are either whole or not there.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Replaces `path` in one step. Other users may read it, as a textfile collector must.
pub fn replace(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    // Renaming over /dev/null or a pipe would destroy it.
    if path
        .metadata()
        .is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
    {
        return write(&mut File::create(path)?);
    }
    let file = staged(path, 0o666, write)?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.persist(path)?;
    sync_folder(path)
}

/// Creates a private file, and fails if `path` exists.
pub fn create_new(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    staged(path, 0o600, write)?.persist_noclobber(path)?;
    sync_folder(path)
}

/// A file of ours that a person may have saved again, in UTF-16 or with a byte order mark.
pub fn read_text(path: &Path) -> io::Result<String> {
    const LARGEST: u64 = 1 << 30;
    let mut text = String::new();
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .bom_override(true)
        .strip_bom(true)
        .build(File::open(path)?);
    match decoder.take(LARGEST).read_to_string(&mut text)? as u64 {
        LARGEST => Err(io::Error::other("it is larger than 1 GiB")),
        _ => Ok(text),
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

#[cfg_attr(
    not(unix),
    expect(unused_variables, reason = "modes are a Unix notion")
)]
fn staged(
    path: &Path,
    mode: u32,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    // tempfile's own message names the temporary file, which would only confuse.
    let file = builder
        .tempfile_in(folder_of(path))
        .map_err(|error| io::Error::from(error.kind()))?;
    let mut writer = BufWriter::new(file.as_file());
    write(&mut writer)?;
    writer.flush()?;
    drop(writer);
    file.as_file().sync_all()?;
    Ok(file)
}

/// A rename survives a power cut only once its folder is synced. Windows cannot open a folder, and needs no such step.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder_of(path))?.sync_all()
    } else {
        Ok(())
    }
}

pub fn state_folder() -> Option<PathBuf> {
    user_folder("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state")
}

pub fn config_folder() -> Option<PathBuf> {
    user_folder("XDG_CONFIG_HOME", "APPDATA", ".config")
}

fn user_folder(xdg: &str, windows: &str, under_home: &str) -> Option<PathBuf> {
    let variable = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let base = variable(xdg).or_else(|| variable(windows).filter(|_| cfg!(windows)));
    Some(
        base.or_else(|| Some(std::env::home_dir()?.join(under_home)))?
            .join("kubectl-edge"),
    )
}
