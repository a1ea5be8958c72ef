//! Fuzz targets for the readers of files, logs and settings. `scripts/fuzz` runs them.
//!
//! The program has no library, so its layers are compiled into this file. One binary holds all
//! targets, because that takes minutes.

#![no_main]
#![allow(dead_code, unused_imports, reason = "only the commands use the rest")]

#[path = "../src/analysis/mod.rs"]
mod analysis;
#[path = "../src/checks/mod.rs"]
mod checks;
#[path = "../src/client/mod.rs"]
mod client;
#[path = "../src/clock.rs"]
mod clock;
#[path = "../src/collect/mod.rs"]
mod collect;
#[path = "../src/disk.rs"]
mod disk;
#[path = "../src/encoding.rs"]
mod encoding;
#[path = "../src/error.rs"]
mod error;
#[path = "../src/fleet/mod.rs"]
mod fleet;
#[path = "../src/kubeedge/mod.rs"]
mod kubeedge;
#[path = "../src/model/mod.rs"]
mod model;
#[path = "../src/parallel.rs"]
mod parallel;
#[path = "../src/progress.rs"]
mod progress;
#[path = "../src/remedy/mod.rs"]
mod remedy;
#[path = "../src/repair/mod.rs"]
mod repair;
#[path = "../src/snapshot/mod.rs"]
mod snapshot;
#[path = "../src/wait.rs"]
mod wait;
#[path = "../src/words.rs"]
mod words;

use std::sync::LazyLock;

use analysis::report::{Report, ReportOptions};
use collect::{files, saved};
use fleet::{Fleet, Scope};

const API_VERSION: &str = "kubectl-edge/v1";

/// The file's name, and a start that keeps the input with one reader.
static TARGET: LazyLock<(&str, &str)> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").as_deref() {
        Ok("files") => ("input", ""),
        Ok("logs") => (
            "edgecore.log",
            "I0131 09:00:00.000000 1 server.go:1] Version: v1.23.1\n",
        ),
        Ok("settings") => ("settings.yaml", "modules:\n"),
        _ => panic!("set FUZZ_TARGET to files, logs or settings"),
    });

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (name, start) = *TARGET;
    let read = files::from_bytes(name, &[start.as_bytes(), data].concat());
    let Ok(snapshot) = read.and_then(|gathered| gathered.into_snapshot(None)) else {
        return;
    };

    let options = ReportOptions {
        has_overview: true,
        ..ReportOptions::default()
    };
    Report::new(&Fleet::new(&snapshot), &Scope::default(), &options).verdict();

    // Whatever is written can be read.
    let mut written = Vec::new();
    saved::write(&snapshot, data.len().is_multiple_of(2), &mut written).unwrap();
    files::from_bytes("snapshot", &written)
        .unwrap()
        .into_snapshot(None)
        .unwrap();
});
