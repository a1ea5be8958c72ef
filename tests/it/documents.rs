//! Files that are generated from the binary are up to date.
//! `UPDATE=1 cargo test documents` rewrites them.

use crate::picture;
use crate::support::run::{CHECKOUT, Shell};

/// A file of the repository. A missing file reads as empty.
fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{CHECKOUT}/{name}")).unwrap_or_default()
}

#[track_caller]
fn assert_current(name: &str, content: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(format!("{CHECKOUT}/{name}"), content).unwrap();
    }

    // `assert_eq!` would print both files in full.
    assert!(
        read(name) == content,
        "{name} is out of date; run `UPDATE=1 cargo test documents`"
    );
}

#[test]
fn completions() {
    let shell = Shell::new();

    for (shell_name, file) in [
        ("bash", "kubectl-edge.bash"),
        ("zsh", "_kubectl-edge"),
        ("fish", "kubectl-edge.fish"),
        ("powershell", "kubectl-edge.ps1"),
    ] {
        let run = shell
            .run(&format!("edge completion {shell_name}"))
            .exits(0)
            .says("prune-objectsync");
        assert_current(&format!("completions/{file}"), &run.stdout);
    }
}

#[test]
fn the_page_of_codes() {
    let shell = Shell::new();

    let page = shell.run("edge explain -o markdown").exits(0).stdout;
    assert_current("docs/codes.md", &page);

    shell
        .run("edge explain")
        .exits(0)
        .says("sync-wedged An ObjectSync has an invalid status");
    shell
        .run("edge explain version-defect")
        .says("Look-alikes")
        .says("from v1.12.0, fixed in v1.12.2");
    shell
        .run("edge explain sync-wegded")
        .refuses("did you mean sync-wedged?");
}

#[test]
fn the_glossary() {
    let shell = Shell::new();

    let page = shell
        .run("edge explain glossary -o markdown")
        .exits(0)
        .stdout;
    assert_current("docs/glossary.md", &page);

    for (word, meaning) in [
        ("wedged", "invalid status"),
        ("objectsync", "cloudcore's note"),
        ("overdue", "behind:"),
        ("shadowed", "uid-mismatch:"),
        ("sync", "sync-wedged"),
    ] {
        shell
            .run(&format!("edge explain {word}"))
            .exits(0)
            .says(meaning);
    }
    shell
        .run("edge explain metasever")
        .refuses("did you mean metaserver?");
    shell
        .run("edge syncs --demo")
        .says("uid-mismatch: The object was re-created");
}

#[test]
fn the_picture() {
    let run = Shell::new().run("COLUMNS=100 edge doctor --demo --color always");

    let svg = picture::svg("kubectl edge doctor --demo", &run.stdout);

    assert_current("docs/doctor.svg", &svg);
}

#[test]
fn the_output_in_the_readme() {
    let shell = Shell::new();
    let readme = read("README.md");
    assert!(readme.contains("$ kubectl edge nodes"));
    assert!(readme.contains("$ kubectl edge trace"));

    let mut parts = Vec::new();
    for (index, part) in readme.split("```").enumerate() {
        let is_code_block = index % 2 == 1;
        if is_code_block && part.starts_with("console\n") {
            parts.push(rerun_console_block(&shell, part));
        } else {
            parts.push(part.to_owned());
        }
    }

    assert_current("README.md", &parts.join("```"));
}

/// Runs the commands of a `console` code block, and returns the block with their real output.
fn rerun_console_block(shell: &Shell, block: &str) -> String {
    let mut entries = Vec::new();
    for line in block.lines() {
        if let Some(command) = line.strip_prefix("$ kubectl ") {
            let run = shell.run(&format!("COLUMNS=100 {command}"));
            entries.push(format!("{line}\n{}", run.stdout));
        }
    }
    format!("console\n{}", entries.join("\n"))
}

#[test]
fn every_command_has_examples() {
    let shell = Shell::new();

    // Completion lists each command as its name, a tab and its description.
    let completions = shell.run("kubectl_complete-edge ''").stdout;
    let mut commands = Vec::new();
    for line in completions.lines() {
        if let Some((name, _description)) = line.split_once('\t')
            && name != "help"
        {
            commands.push(name);
        }
    }
    assert_eq!(commands.len(), 19);

    for command in commands {
        shell
            .run(&format!("edge {command} --help"))
            .exits(0)
            .says("Examples:")
            .says(&format!("Usage: kubectl edge {command}"));
    }
    shell
        .run("edge --version")
        .exits(0)
        .says(env!("CARGO_PKG_VERSION"));
}
