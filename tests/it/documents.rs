//! Files that are made from the binary are current. `UPDATE=1 cargo test documents` rewrites them.

use crate::picture;
use crate::support::run::{CHECKOUT, Shell};

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{CHECKOUT}/{name}")).unwrap_or_default()
}

#[track_caller]
fn assert_current(name: &str, content: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(format!("{CHECKOUT}/{name}"), content).unwrap();
    }
    assert!(
        read(name) == content,
        "{name} is out of date; run `UPDATE=1 cargo test documents`"
    );
}

#[test]
fn completions() {
    for (shell, file) in [
        ("bash", "kubectl-edge.bash"),
        ("zsh", "_kubectl-edge"),
        ("fish", "kubectl-edge.fish"),
        ("powershell", "kubectl-edge.ps1"),
    ] {
        assert_current(
            &format!("completions/{file}"),
            &Shell::new()
                .run(&format!("edge completion {shell}"))
                .exits(0)
                .says("prune-objectsync")
                .stdout,
        );
    }
}

#[test]
fn the_page_of_codes() {
    let shell = Shell::new();
    assert_current(
        "docs/codes.md",
        &shell.run("edge explain -o markdown").exits(0).stdout,
    );
    shell
        .run("edge explain")
        .exits(0)
        .says("sync-wedged A sync record's status");
    shell
        .run("edge explain version-defect")
        .says("Look-alikes")
        .says("from v1.12.0, fixed in v1.12.2");
    shell
        .run("edge explain sync-wegded")
        .refuses("did you mean sync-wedged?");
}

#[test]
fn the_picture() {
    assert_current(
        "docs/doctor.svg",
        &picture::svg(
            "kubectl edge doctor --demo",
            &Shell::new()
                .run("COLUMNS=100 edge doctor --demo --color always")
                .stdout,
        ),
    );
}

#[test]
fn the_output_in_the_readme() {
    let (shell, readme) = (Shell::new(), read("README.md"));
    let block = |(index, part): (usize, &str)| match part
        .strip_prefix("console\n")
        .filter(|_| index % 2 == 1)
    {
        Some(session) => {
            let commands = session
                .lines()
                .filter_map(|line| line.strip_prefix("$ kubectl "));
            let outputs = commands.map(|command| {
                format!(
                    "$ kubectl {command}\n{}",
                    shell.run(&format!("COLUMNS=100 {command}")).stdout
                )
            });
            format!("console\n{}", outputs.collect::<Vec<_>>().join("\n"))
        }
        None => part.into(),
    };
    assert!(readme.contains("$ kubectl edge nodes") && readme.contains("$ kubectl edge trace"));
    assert_current(
        "README.md",
        &readme
            .split("```")
            .enumerate()
            .map(block)
            .collect::<Vec<_>>()
            .join("```"),
    );
}

#[test]
fn every_command_has_examples() {
    let shell = Shell::new();
    let commands = shell.run("kubectl_complete-edge ''").stdout;
    let commands: Vec<_> = commands
        .lines()
        .filter_map(|line| Some(line.split_once('\t')?.0))
        .filter(|name| *name != "help")
        .collect();
    assert_eq!(commands.len(), 13);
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
