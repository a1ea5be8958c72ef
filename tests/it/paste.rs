//! Running the steps of a remedy as they are printed.

use std::collections::BTreeSet;

use regex::Regex;
use serde_json::Value;

use crate::support::process::{eventually, wait_until};
use crate::support::run::{CHECKOUT, Run, Shell};
use crate::views::on_a_terminal;

/// Runs the steps that change the cluster, and returns what the last command printed.
/// They must have these actions, in this order. Neighbours with one action count once.
#[track_caller]
pub fn paste(shell: &Shell, remedy: &Value, actions: &[&str]) -> Run {
    let mut last = None;
    for command in commands_of(remedy, actions) {
        last = Some(type_in(shell, command).exits(0));
    }
    last.expect("no command")
}

/// The commands that [`paste`] would run.
#[track_caller]
pub fn commands_of<'a>(remedy: &'a Value, actions: &[&str]) -> Vec<&'a str> {
    let steps = remedy["steps"].as_array().expect("no remedy").iter();
    let steps: Vec<_> = steps
        .filter(|step| step["place"] == "cluster" && step["readOnly"] == false)
        .collect();

    let mut printed: Vec<_> = steps.iter().map(|step| &step["action"]).collect();
    printed.dedup();
    assert_eq!(printed, actions, "{remedy:#}");

    let commands = steps
        .into_iter()
        .flat_map(|step| step["commands"].as_array().unwrap());
    commands.map(|command| command.as_str().unwrap()).collect()
}

/// Runs a command with the variables of [`export`]. A repair gets a terminal, and the answer yes.
#[track_caller]
pub fn type_in(shell: &Shell, command: &str) -> Run {
    let step = r#"sh -c "$STEP""#;
    let start = if command.starts_with("kubectl edge ") {
        format!("echo y | {}", on_a_terminal(step))
    } else {
        step.to_owned()
    };

    let command = shlex::try_quote(command).unwrap();
    shell.run(&format!(
        "if test -f .profile; then . ./.profile; fi; export STEP={command}; {start}"
    ))
}

/// Sets a variable for the commands that are pasted from now on.
pub fn export(shell: &Shell, name: &str, value: &str) {
    let before = std::fs::read_to_string(shell.path(".profile")).unwrap_or_default();
    let value = shlex::try_quote(value).unwrap();
    shell.write(".profile", format!("{before}export {name}={value}\n"));
}

/// Has the user make this change, a script for `sed`, in the editor that this variable names.
pub fn edit_with(shell: &Shell, variable: &str, change: &str) {
    shell.write("change.sed", change);
    shell.write(
        "editor",
        r#"sed -f "$HOME/change.sed" "$1" > "$HOME/edited" && cat "$HOME/edited" > "$1""#,
    );
    export(
        shell,
        variable,
        &format!("sh {}", shell.path("editor").display()),
    );
}

/// The first finding with this code, or `null`. Further flags of `doctor` may follow the code.
pub fn finding(shell: &Shell, code: &str) -> Value {
    let report = shell
        .run(&format!("edge doctor -o json --settle 0 --only {code}"))
        .json();
    report["findings"][0].clone()
}

/// Waits for a finding, and returns its remedy.
#[track_caller]
pub fn remedy_of(shell: &Shell, code: &str) -> Value {
    eventually(code, || {
        Some(finding(shell, code)["remedy"].take()).filter(Value::is_object)
    })
}

/// Waits for a finding, pastes its fix, and waits until it is gone.
#[track_caller]
pub fn find_and_fix(shell: &Shell, code: &str, actions: &[&str]) {
    paste(shell, &remedy_of(shell, code), actions);
    wait_until("the finding to go", || finding(shell, code).is_null());
}

/// [`paste`] fails unless the steps have the actions that its call names. So the calls in the live
/// tests say which actions are run.
#[test]
fn every_action_on_the_cluster_is_run_by_a_test() {
    let schema = std::fs::read(format!("{CHECKOUT}/docs/report.schema.json")).unwrap();
    let schema: Value = serde_json::from_slice(&schema).unwrap();
    let groups = schema["$defs"]["action"]["anyOf"].as_array().unwrap();
    let on_cluster = groups
        .iter()
        .map(|group| serde_json::from_value::<BTreeSet<String>>(group["enum"].clone()).unwrap())
        .find(|actions| actions.contains("patch"))
        .unwrap();

    let call = Regex::new(r"(?m)^[^/\n]*\b(?:paste|find_and_fix)\([^;]*?&\[([^\]]*)\]").unwrap();
    let mut run = BTreeSet::new();
    for file in std::fs::read_dir(format!("{CHECKOUT}/tests/it")).unwrap() {
        let file = file.unwrap();
        if file.file_name().to_string_lossy().starts_with("live_") {
            let source = std::fs::read_to_string(file.path()).unwrap();
            for found in call.captures_iter(&source) {
                run.extend(found[1].split('"').skip(1).step_by(2).map(String::from));
            }
        }
    }

    assert_eq!(run, on_cluster);
}
