//! Finding and merging kubeconfig files by kubectl's rules.
//!
//! kube's own loader fails on one missing file in `KUBECONFIG`. And on any error it falls back to
//! the cluster that it runs in, which would point a repair at the wrong cluster.

use std::path::{Path, PathBuf};

use kube::config::{Kubeconfig, KubeconfigError};

use crate::error::{Error, Result, plain};

pub fn load(explicit: Option<&Path>) -> Result<Kubeconfig> {
    if let Some(path) = explicit {
        return read(path);
    }

    let mut merged = Kubeconfig::default();
    for path in default_paths() {
        // A file whose existence cannot be checked does not count as missing. Reading it reports
        // the error.
        if path.try_exists().unwrap_or(true) {
            merged = merged
                .merge(read(&path)?)
                .map_err(|error| unusable(&path, &error))?;
        }
    }
    Ok(merged)
}

pub fn context_names(kubeconfig: &Kubeconfig) -> Vec<String> {
    kubeconfig
        .contexts
        .iter()
        .map(|context| context.name.clone())
        .collect()
}

fn default_paths() -> Vec<PathBuf> {
    match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list)
            .filter(|path| !path.as_os_str().is_empty())
            .collect(),
        None => std::env::home_dir()
            .map(|home| home.join(".kube").join("config"))
            .into_iter()
            .collect(),
    }
}

fn read(path: &Path) -> Result<Kubeconfig> {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let mut kubeconfig = Kubeconfig::read_from(absolute).map_err(|error| unusable(path, &error))?;
    // kubectl writes `current-context: ""`, which must not win over a later file.
    kubeconfig.current_context = kubeconfig.current_context.filter(|name| !name.is_empty());
    Ok(kubeconfig)
}

fn unusable(path: &Path, error: &KubeconfigError) -> Error {
    let problem = match error {
        KubeconfigError::ReadConfig(error, _) => plain(error),
        // The parser's message quotes the file, which may hold tokens, so show only the line
        // number.
        KubeconfigError::Parse(error) => error.location().map_or_else(
            || "malformed".into(),
            |place| format!("malformed at line {}", place.line()),
        ),
        other => other.to_string(),
    };
    Error::new(
        format!("cannot read kubeconfig {}: {problem}", path.display()),
        "fix it, or name another with --kubeconfig",
    )
}
