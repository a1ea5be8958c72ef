use std::io::{self, BufWriter, Write};

use flate2::write::GzEncoder;

use super::list;
use super::reader::{DEFAULT_SETTLE, Reader};
use crate::cli::terminal;
use crate::cli::{GlobalFlags, SnapshotArgs};
use crate::collect::live::Needs;
use crate::collect::saved;
use crate::disk;
use crate::error::{Error, Exit, Result, plain};
use crate::fleet::Nodes;

pub fn run(args: &SnapshotArgs, global: &GlobalFlags) -> Result<Exit> {
    let destination = args
        .destination
        .as_ref()
        .filter(|path| path.as_os_str() != "-");
    let is_an_input = |path: &&std::path::PathBuf| {
        args.source.files.iter().any(|input| {
            input
                .canonicalize()
                .is_ok_and(|input| path.canonicalize().is_ok_and(|path| path == input))
        })
    };
    if let Some(path) = destination.filter(is_an_input) {
        return Err(Error::new(
            format!(
                "{} is also an input, and a snapshot keeps only part of it",
                path.display()
            ),
            "name another file",
        ));
    }
    let mut reader = Reader::open(&args.source, global)?;
    if args.logs {
        reader.live_for("--logs")?;
    }
    reader.settle = args.source.settle.unwrap_or(DEFAULT_SETTLE);
    let mut snapshot = reader.read_confirmed(&Needs {
        cloudcore_logs: args.logs,
        ..Needs::everything()
    })?;
    if let Some(namespace) = reader.scope.namespaces.single() {
        snapshot.narrow_to_namespace(namespace);
    }
    if let Nodes::Only(nodes) = &reader.scope.nodes {
        snapshot.narrow_to_nodes(nodes);
    }
    let write = |out: &mut dyn Write| saved::write(&snapshot, args.anonymize, out);
    let Some(path) = destination else {
        let mut stdout = BufWriter::new(io::stdout().lock());
        terminal::written(write(&mut stdout).and_then(|()| stdout.flush()))?;
        return Ok(list::finish(&snapshot));
    };
    let written = disk::replace(path, |file| {
        match path.extension().is_some_and(|extension| extension == "gz") {
            true => {
                let mut packed = GzEncoder::new(file, flate2::Compression::default());
                write(&mut packed).and_then(|()| packed.finish()).map(drop)
            }
            false => write(file),
        }
    });
    written.map_err(|error| {
        Error::new(
            format!("cannot write {}: {}", path.display(), plain(&error)),
            "check the path",
        )
    })?;
    terminal::say(format!(
        "Saved the state of {} as {}.",
        snapshot.now,
        path.display()
    ));
    Ok(list::finish(&snapshot))
}
