//! The source keeps to its layers, in the order in which `src/main.rs` lists them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::run::CHECKOUT;

/// Ways to reach the terminal.
const PRINTING: [&str; 7] = [
    "print!",
    "println!",
    "dbg!",
    "io::stdout",
    "io::stderr",
    "indicatif",
    "terminal_size",
];

struct SourceFile {
    path: PathBuf,
    layer: String,
    /// How many `super::` lead from this file to the crate's root.
    depth: usize,
    /// Without comments and unit tests. Tests may use any layer to set their scene.
    code: String,
}

fn layers() -> Vec<String> {
    let main = std::fs::read_to_string(format!("{CHECKOUT}/src/main.rs")).unwrap();
    let names = main
        .lines()
        .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    names.map(String::from).collect()
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(CHECKOUT).join("src");
    let mut files = Vec::new();

    let mut directories = vec![root.clone()];
    while let Some(directory) = directories.pop() {
        for entry in directory.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                directories.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                files.push(read_source(&root, &path));
            }
        }
    }

    files.retain(|file| file.layer != "main" && file.layer != "testing");
    files.retain(|file| !file.path.ends_with("tests.rs") && !file.path.ends_with("fake.rs"));
    assert!(files.len() > 100);
    files
}

fn read_source(root: &Path, path: &Path) -> SourceFile {
    let text = std::fs::read_to_string(path).unwrap();
    let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines: Vec<_> = product
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();

    let path = path.strip_prefix(root).unwrap().to_owned();
    let module = path.with_extension("");
    let mut names: Vec<_> = module.iter().map(|name| name.to_str().unwrap()).collect();
    names.retain(|name| *name != "mod");

    SourceFile {
        layer: names[0].to_owned(),
        depth: names.len(),
        code: lines.join("\n"),
        path,
    }
}

/// The first name of every path that starts at the crate's root.
fn imported_layers(code: &str, depth: usize) -> BTreeSet<String> {
    let from_root = Regex::new(&format!(
        r"(?:crate::|(?:super::){{{depth}}})(\w+|\{{[^;]*\}})"
    ))
    .unwrap();
    let nested = Regex::new(r"::(?:\w+|\{[^{}]*\})").unwrap();

    let mut names = BTreeSet::new();
    for found in from_root.captures_iter(code) {
        let top_level = nested.replace_all(&found[1], "");
        names.extend(
            top_level
                .split(['{', '}', ','])
                .map(|name| name.trim().to_owned()),
        );
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn every_form_of_import_is_seen() {
    let code = "use crate::{disk, cli::{a, b}}; use super::super::output::X; use super::near; \
        crate::repair::f()";
    assert_eq!(
        Vec::from_iter(imported_layers(code, 2)),
        ["cli", "disk", "output", "repair"]
    );
}

#[test]
fn no_module_imports_one_that_is_listed_after_it() {
    let layers = layers();
    let position = |name: &str| layers.iter().position(|layer| layer == name);

    for file in source_files() {
        let own = position(&file.layer).unwrap();
        for imported in imported_layers(&file.code, file.depth) {
            let is_later = position(&imported).is_some_and(|other| other > own);
            assert!(!is_later, "{} imports {imported}", file.path.display());
        }
    }
}

#[test]
fn only_the_command_line_prints() {
    for file in source_files().iter().filter(|file| file.layer != "cli") {
        for word in PRINTING {
            assert!(
                !file.code.contains(word),
                "{} uses {word}",
                file.path.display()
            );
        }
    }
}

#[test]
fn there_is_no_library_interface() {
    let manifest = std::fs::read_to_string(format!("{CHECKOUT}/Cargo.toml")).unwrap();
    assert!(!manifest.contains("[lib]") && !Path::new(CHECKOUT).join("src/lib.rs").exists());
}
