//! Finding or installing etcd, kube-apiserver, kube-controller-manager and kubectl.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const PROGRAMS: [&str; 4] = [
    "etcd",
    "kube-apiserver",
    "kube-controller-manager",
    "kubectl",
];
const KUBERNETES: &str = "1.34.3";
const ETCD: &str = "3.4.16";

static FOLDER: LazyLock<Result<PathBuf, String>> =
    LazyLock::new(|| match std::env::var_os("KUBEBUILDER_ASSETS") {
        Some(folder) => match PROGRAMS
            .iter()
            .find(|program| !Path::new(&folder).join(program).exists())
        {
            Some(missing) => Err(format!("KUBEBUILDER_ASSETS has no {missing}")),
            None => Ok(folder.into()),
        },
        None => install(&std::env::var("KUBERNETES_VERSION").unwrap_or(KUBERNETES.into())),
    });

pub fn folder() -> &'static Path {
    FOLDER.as_ref().unwrap_or_else(|problem| {
        panic!(
            "{problem}. Install micromamba, mamba or conda, or set KUBEBUILDER_ASSETS to a folder with {}.",
            PROGRAMS.join(", ")
        )
    })
}

fn install(version: &str) -> Result<PathBuf, String> {
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("kubernetes-{version}"));
    std::fs::create_dir_all(env!("CARGO_TARGET_TMPDIR")).unwrap();
    // cargo-nextest runs each test in a process of its own.
    let lock = File::create(prefix.with_file_name("install.lock")).unwrap();
    lock.lock().unwrap();
    let (done, mut problem) = (
        prefix.join("installed"),
        "No conda installer was found".to_owned(),
    );
    for installer in ["micromamba", "mamba", "conda"] {
        if done.exists() {
            break;
        }
        let _ = std::fs::remove_dir_all(&prefix);
        let packages = [
            format!("kubernetes-server={version}"),
            format!("kubernetes-client={version}"),
            format!("etcd={ETCD}"),
        ];
        let mut create = Command::new(installer);
        create
            .args([
                "create",
                "--yes",
                "--quiet",
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(&prefix)
            .args(packages);
        match create.output() {
            Ok(output) if output.status.success() => std::fs::write(&done, "").unwrap(),
            Ok(output) => {
                problem = format!(
                    "{installer} failed: {}",
                    String::from_utf8_lossy(&output.stderr)
                )
            }
            Err(_) => {}
        }
    }
    if done.exists() {
        Ok(prefix.join("bin"))
    } else {
        Err(problem)
    }
}
