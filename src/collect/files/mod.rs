//! `-f`: files, folders, archives and stdin, told apart by their content.

mod bundle;
mod content;
mod database;
mod documents;
mod gathered;
mod text;
mod yaml;

use std::fs::File;
use std::path::{Path, PathBuf};

pub use gathered::{Gathered, merge_into_live};

use self::bundle::Place;
use self::content::Content;
use super::limits;
use crate::error::{Error, Result, plain};
use crate::model::Time;

pub const DUMP_COMMAND: &str = "kubectl get nodes,pods,events,leases,configmaps,secrets,services,daemonsets,deployments,\
    replicasets,statefulsets,objectsyncs,clusterobjectsyncs -A -o json --show-managed-fields";

pub fn read(paths: &[PathBuf]) -> Result<Gathered> {
    let mut gathered = Gathered::default();
    let mut labels = Vec::new();
    for path in paths {
        let is_stdin = path.as_os_str() == "-";
        let name = if is_stdin {
            "stdin".into()
        } else {
            path.display().to_string()
        };
        let content = match is_stdin {
            true => content::read(
                &mut gathered,
                &mut std::io::stdin().lock(),
                &Place::loose(&name),
                0,
            )?,
            false => read_path(&mut gathered, path, 0)?,
        };
        gathered.close_bundle();
        complain(&name, content)?;
        labels.push(
            path.file_name()
                .filter(|_| !is_stdin)
                .map_or(name, |last| last.to_string_lossy().into_owned()),
        );
    }
    gathered.snapshot.origin.label = match labels.as_slice() {
        [first, _, _, ..] => format!("{first} and {} more", labels.len() - 1),
        few => few.join(", "),
    };
    Ok(gathered)
}

pub fn demo() -> Result<Gathered> {
    from_bytes("demo", include_bytes!("demo.json"))
}

pub fn from_bytes(name: &str, mut bytes: &[u8]) -> Result<Gathered> {
    let mut gathered = Gathered::default();
    complain(
        name,
        content::read(&mut gathered, &mut bytes, &Place::loose(name), 0)?,
    )?;
    gathered.snapshot.origin.label = name.into();
    Ok(gathered)
}

fn complain(name: &str, content: Content) -> Result<()> {
    let problem = match content {
        Content::Useful => return Ok(()),
        Content::Table => "is kubectl's table or describe output, which lacks UIDs and versions",
        Content::Unrecognised => "holds no Kubernetes objects, log lines or edge database",
        Content::Empty => "is empty",
    };
    Err(Error::new(
        format!("{name} {problem}"),
        format!("save the output of `{DUMP_COMMAND}`"),
    ))
}

fn read_path(gathered: &mut Gathered, path: &Path, depth: usize) -> Result<Content> {
    let unreadable = |error| {
        Error::new(
            format!("cannot read {}: {}", path.display(), plain(&error)),
            "check the path",
        )
    };
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_dir() {
        gathered.modified = gathered
            .modified
            .max(metadata.modified().ok().map(Time::from));
        return content::read(
            gathered,
            &mut File::open(path).map_err(unreadable)?,
            &Place::on_disk(path),
            0,
        );
    }
    if depth > limits::FOLDERS.amount {
        return Err(Error::new(
            format!("{}: {}", path.display(), limits::FOLDERS.breach),
            "name a folder further down",
        ));
    }
    let mut entries = path
        .read_dir()
        .and_then(Iterator::collect::<std::io::Result<Vec<_>>>)
        .map_err(unreadable)?;
    entries.sort_by_key(std::fs::DirEntry::file_name);
    let mut best = Content::Empty;
    for entry in entries {
        // A link to a folder can form a loop, and a pipe or a device can block for ever.
        let is_plain = entry.file_type().is_ok_and(|kind| kind.is_dir()) || entry.path().is_file();
        if is_plain && !entry.file_name().to_string_lossy().starts_with('.') {
            best = best.max(read_path(gathered, &entry.path(), depth + 1)?);
        }
    }
    Ok(best)
}
