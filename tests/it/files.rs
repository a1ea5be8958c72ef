//! Dumps as people save them.

use serde_json::{Value, json};

use crate::NONE;
use crate::recordings::recording;
use crate::support::run::Shell;

/// The objects in the dump of a recording.
pub fn items(name: &str) -> Vec<Value> {
    let dump = recording(&format!("{name}/cluster.json"));
    let list: Value = serde_json::from_slice(&dump).unwrap();
    list["items"].as_array().unwrap().clone()
}

/// A `List`, as `kubectl get -o json` prints it.
pub fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List"})
}

fn to_yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}

/// As PowerShell saves text: UTF-16 with a byte order mark and CRLF.
fn to_utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{text}").replace('\n', "\r\n");
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// An older version of the node edge-b, from when it was still Ready.
fn older_edge_b(items: &[Value]) -> Value {
    let is_edge_b = |item: &&Value| item["kind"] == "Node" && item["metadata"]["name"] == "edge-b";

    let mut node = items.iter().find(is_edge_b).unwrap().clone();
    node["metadata"]["resourceVersion"] = json!("1");
    node["status"]["conditions"] = json!([{"type": "Ready", "status": "True"}]);
    node
}

/// One way to save a dump.
struct Form {
    name: &'static str,
    content: Vec<u8>,
}

fn every_form(items: &[Value]) -> Vec<Form> {
    let json = serde_json::to_string_pretty(&list(items)).unwrap();
    let yaml = to_yaml(&list(items));

    let mut yaml_documents = String::new();
    let mut json_lines = String::new();
    for item in items {
        yaml_documents += &format!("---\n{}", to_yaml(item));
        json_lines += &format!("{item}\n");
    }
    let lists: String = items
        .chunks(40)
        .map(|part| list(part).to_string())
        .collect();

    let warning = "Warning: v1 Endpoints is deprecated";
    let json_in_terminal = format!("$ kubectl get all -o json\n{warning}\n{json}\n$ ");
    let yaml_in_terminal = format!("[root@master ~]# kubectl get all -o yaml\n{warning}\n{yaml}");
    let yaml_in_markdown = format!("Here it is:\n```yaml\n{yaml}```\nAny idea?\n");
    let with_older_node = format!("{json}{}", list(&[older_edge_b(items)]));

    let form = |name, content| Form { name, content };
    vec![
        form("yaml", yaml.clone().into()),
        form("yaml documents", yaml_documents.into()),
        form("utf-8 mark", format!("\u{feff}{json}").into()),
        form("utf-16", to_utf16(&json)),
        form("utf-16 yaml", to_utf16(&yaml)),
        form("crlf", yaml.replace('\n', "\r\n").into()),
        form("prompt", json_in_terminal.into()),
        form("prompt yaml", yaml_in_terminal.into()),
        form("fence", yaml_in_markdown.into()),
        form("array", json!(items).to_string().into()),
        form("lines", json_lines.into()),
        form("run together", lists.into()),
        form("twice", with_older_node.into()),
    ]
}

#[test]
fn every_form_gives_the_same_findings() {
    let shell = Shell::new();
    let items = items("offline");
    let expected = shell
        .run("edge doctor -o json -f $R/offline/cluster.json")
        .findings();

    for form in every_form(&items) {
        shell.write("input.txt", form.content);
        let run = shell.run("edge doctor -o json -f input.txt").exits(1);
        assert_eq!(run.findings(), expected, "{}", form.name);
    }

    let gzipped = shell.run("gzip < $R/offline/cluster.json | edge doctor -o json -f -");
    assert_eq!(gzipped.findings(), expected);

    for (index, part) in items.chunks(40).enumerate() {
        shell.write(&format!("directory/{index}/part"), to_yaml(&list(part)));
    }
    let directory = shell.run("edge doctor -o json -f directory");
    assert_eq!(directory.findings(), expected);
}

#[test]
fn a_file_that_is_cut_short_never_reads_as_healthy() {
    let shell = Shell::new();
    let dump = list(&items("healthy"));
    shell
        .run("gzip < $R/healthy/cluster.json > whole.gz")
        .exits(0);

    for content in [
        dump.to_string().into_bytes(),
        to_yaml(&dump).into_bytes(),
        std::fs::read(shell.path("whole.gz")).unwrap(),
        recording("silent-watch/edgecore-edge-a.db"),
    ] {
        for eighths in 1..8 {
            shell.write("cut", &content[..content.len() * eighths / 8]);
            let run = shell.run("edge doctor -f cut");
            assert!([2, 3].contains(&run.status), "{run:?}");
        }
    }
}

#[test]
fn what_a_dump_lacks_is_skipped_and_never_gone() {
    let shell = Shell::new();
    let all = items("healthy");

    for missing_kind in [
        "Node",
        "Pod",
        "ConfigMap",
        "Secret",
        "Service",
        "ObjectSync",
        "Event",
    ] {
        let mut partial = all.clone();
        partial.retain(|item| item["kind"] != missing_kind);
        shell.write("partial", list(&partial).to_string());

        let reason = format!("{}s: not in the input", missing_kind.to_lowercase());
        let run = shell
            .run("edge doctor -o json -f partial")
            .exits(0)
            .says(&reason);
        assert_eq!(run.findings(), NONE);
    }

    // One Node that is not in a list does not show that the other nodes are gone.
    let mut records = all.clone();
    records.retain(|item| item["kind"] == "ObjectSync");
    let node = all.iter().find(|item| item["kind"] == "Node").unwrap();
    shell.write("records", list(&records).to_string());
    shell.write("lone", node.to_string());

    let run = shell.run("edge doctor -o json -f records -f lone").exits(0);
    assert_eq!(run.findings(), NONE);
}

#[test]
fn one_odd_object_is_reported_and_is_not_gone() {
    let shell = Shell::new();
    let mut items = items("healthy");
    let pod = items
        .iter_mut()
        .find(|item| item["metadata"]["name"] == "db-0")
        .unwrap();
    pod["spec"]["tolerations"] = json!("canary-invalid");
    shell.write("invalid", list(&items).to_string());

    let run = shell
        .run("edge doctor -o json -f invalid")
        .exits(3)
        .says("Pod plant/db-0 was left out");

    assert_eq!(run.findings(), NONE);
}

#[test]
fn now_comes_from_the_flag_then_the_leases_and_never_precedes_a_write() {
    let as_of = |flag: &str| {
        let line = format!("edge doctor -o json -f $R/shutdown-early/cluster.json {flag}");
        Shell::new().run(&line).json()["asOf"].clone()
    };

    assert_eq!(as_of(""), "2026-12-25T09:21:48Z");
    assert_eq!(as_of("--now 2027-01-01T00:00:00Z"), "2027-01-01T00:00:00Z");
    assert_eq!(as_of("--now 2020-01-01T00:00:00Z"), "2026-12-25T09:21:48Z");
}

/// A small YAML document in which each alias refers nine times to the one before it.
fn yaml_with_nested_aliases() -> String {
    let mut yaml = "apiVersion: v1\nkind: Pod\nmetadata: {}\na0: &a0 [x]\n".to_owned();
    for level in 1..12 {
        let references = format!("*a{},", level - 1).repeat(9);
        yaml += &format!("a{level}: &a{level} [{references}]\n");
    }
    yaml
}

#[test]
fn bad_input_gets_one_line_with_its_name_and_place() {
    let shell = Shell::new();
    let table = "NAME     STATUS   AGE\nedge-a   Ready    3d\n";
    let prose = "Dear team,\nit is broken.\n";
    let malformed_json = "{\"kind\": \"List\",\n\
                          \"items\": [{\"kind\": \"Pod\",\n\
                          \"metadata\": {\"name\": canary-bare}}]}\n";
    let malformed_yaml = "apiVersion: v1\n\
                          kind: Pod\n\
                          metadata:\n  name: [canary-a\n  uid: \"b\n\
                          spec: {}\n";
    let deep_json = format!("{{\"kind\":\"Pod\",\"spec\":{}", "[".repeat(100_000));
    let aliases = yaml_with_nested_aliases();
    let long_line = "x".repeat(17 * 1024 * 1024);

    for (content, cause) in [
        (table, "input is kubectl's table or describe output"),
        (prose, "save the output of `kubectl get nodes,pods"),
        ("", "input is empty"),
        (malformed_json, "input:3:"),
        (malformed_yaml, "malformed YAML"),
        (&deep_json, "nested more than 100 deep"),
        (&aliases, "YAML aliases"),
        (&long_line, "longer than 16 MiB"),
    ] {
        shell.write("input", content);
        shell.run("edge doctor -f input").refuses(cause);
    }

    shell
        .run("edge doctor -f missing.json")
        .refuses("cannot read missing.json: No such file");
    shell
        .run("yes '' | head -c 100000000 | gzip > bomb.gz; edge doctor -f bomb.gz")
        .refuses("500 times its size");
}

#[test]
fn text_from_a_file_stays_text() {
    // This node name has characters that are special in a shell, a terminal, XML and metrics.
    let shell = Shell::new();
    let name = serde_json::to_string("x'; touch pwned; '\u{1b}[2J<&|\"\\\n").unwrap();
    let dump = list(&items("shutdown")).to_string();
    shell.write("hostile", dump.replace("worker-2", name.trim_matches('"')));

    for command in [
        "doctor -o wide",
        "doctor -o markdown",
        "doctor -o yaml",
        "nodes --all",
        "pods --all",
        "events",
    ] {
        let run = shell
            .run(&format!("edge {command} -f hostile"))
            .says("touch");
        assert!(!run.stdout.contains('\u{1b}'), "{command}");
    }

    let junit = shell.run("edge doctor -o junit -f hostile").stdout;
    roxmltree::Document::parse(&junit).unwrap();

    shell
        .run("edge doctor -o prometheus -f hostile")
        .says(r#"<&|\"\\ "} 1"#);

    let nagios = shell
        .run("edge doctor -o nagios -f hostile --only node-offline")
        .stdout;
    assert_eq!(nagios.matches('|').count(), 1);
    assert_eq!(nagios.lines().count(), 1);

    // Paste each remedy into a shell, with `true` in the place of kubectl.
    let report = shell.run("edge doctor -o json -f hostile");
    for command in report.first_commands() {
        shell.run(&command.replacen("kubectl", "true", 1)).exits(0);
    }
    assert!(!shell.path("pwned").exists());
}

#[test]
fn a_closed_pipe_is_no_error() {
    let shell = Shell::new();

    for (command, status) in [
        ("doctor --demo", 1),
        ("syncs --demo -o json", 0),
        ("snapshot --demo", 0),
        ("completion bash", 0),
        ("--help", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);

        let output = shell
            .command(&format!("edge {command}"))
            .stdout(writer)
            .output()
            .unwrap();

        assert_eq!(output.status.code(), Some(status), "{command}");
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{command}");
    }
}

/// Found by fuzzing.
#[test]
fn a_snapshot_with_an_object_of_no_api_version_opens_again() {
    let shell = Shell::new();
    let mut all = items("uid-mismatch");
    all.push(json!({"kind": "Gauge", "metadata": {"name": "heat", "uid": "u"}}));
    shell.write("dump", list(&all).to_string());

    for flag in ["", "--anonymize"] {
        let line = format!("edge snapshot -f dump {flag} | edge doctor -o json -f -");
        let run = shell.run(&line).exits(1);
        assert_eq!(run.each("findings", &["/code"]), ["sync-uid-mismatch"]);
    }
}
