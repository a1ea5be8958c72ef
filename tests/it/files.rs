//! Dumps as people save them.

use serde_json::{Value, json};

use crate::NONE;
use crate::recordings::recording;
use crate::support::run::Shell;

pub fn items(name: &str) -> Vec<Value> {
    serde_json::from_slice::<Value>(&recording(&format!("{name}/cluster.json"))).unwrap()["items"]
        .as_array()
        .unwrap()
        .clone()
}

pub fn list(items: &[Value]) -> Value {
    json!({"apiVersion": "v1", "items": items, "kind": "List"})
}

fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}

#[test]
fn every_form_gives_the_same_findings() {
    let (shell, items) = (Shell::new(), items("offline"));
    let (pretty, as_yaml) = (
        serde_json::to_string_pretty(&list(&items)).unwrap(),
        yaml(&list(&items)),
    );
    let expected = shell
        .run("edge doctor -o json -f $R/offline/cluster.json")
        .findings();
    let mut older = items
        .iter()
        .find(|item| item["kind"] == "Node" && item["metadata"]["name"] == "edge-b")
        .unwrap()
        .clone();
    (
        older["metadata"]["resourceVersion"],
        older["status"]["conditions"],
    ) = (json!("1"), json!([{"type": "Ready", "status": "True"}]));
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let forms: [(&str, Vec<u8>); 13] = [
        ("yaml", as_yaml.clone().into()),
        ("yaml documents", items.iter().map(|item| format!("---\n{}", yaml(item))).collect::<String>().into()),
        ("utf-8 mark", format!("\u{feff}{pretty}").into()),
        ("utf-16", utf16(&pretty)),
        ("utf-16 yaml", utf16(&as_yaml)),
        ("crlf", as_yaml.replace('\n', "\r\n").into()),
        ("prompt", format!("$ kubectl get all -o json\nWarning: v1 Endpoints is deprecated\n{pretty}\n$ ").into()),
        (
            "prompt yaml",
            format!("[root@master ~]# kubectl get all -o yaml\nWarning: v1 Endpoints is deprecated\n{as_yaml}").into(),
        ),
        ("fence", format!("Here it is:\n```yaml\n{as_yaml}```\nAny idea?\n").into()),
        ("array", json!(items).to_string().into()),
        ("lines", items.iter().map(|item| format!("{item}\n")).collect::<String>().into()),
        ("run together", items.chunks(40).map(|part| list(part).to_string()).collect::<String>().into()),
        ("twice", format!("{pretty}{}", list(&[older])).into()),
    ];
    for (name, content) in forms {
        shell.write("input.txt", content);
        assert_eq!(
            shell
                .run("edge doctor -o json -f input.txt")
                .exits(1)
                .findings(),
            expected,
            "{name}"
        );
    }
    assert_eq!(
        shell
            .run("gzip < $R/offline/cluster.json | edge doctor -o json -f -")
            .findings(),
        expected
    );
    items
        .chunks(40)
        .enumerate()
        .for_each(|(index, part)| shell.write(&format!("folder/{index}/part"), yaml(&list(part))));
    assert_eq!(
        shell.run("edge doctor -o json -f folder").findings(),
        expected
    );
}

#[test]
fn a_file_that_is_cut_short_never_reads_as_healthy() {
    let (shell, whole) = (Shell::new(), list(&items("healthy")));
    shell
        .run("gzip < $R/healthy/cluster.json > whole.gz")
        .exits(0);
    for content in [
        whole.to_string().into_bytes(),
        yaml(&whole).into(),
        std::fs::read(shell.path("whole.gz")).unwrap(),
        recording("silent-watch/edgecore-edge-a.db"),
    ] {
        for part in 1..8 {
            shell.write("cut", &content[..content.len() * part / 8]);
            let run = shell.run("edge doctor -f cut");
            assert!([2, 3].contains(&run.status), "{run:?}");
        }
    }
}

#[test]
fn what_a_dump_lacks_is_skipped_and_never_gone() {
    let (shell, all) = (Shell::new(), items("healthy"));
    for lacking in [
        "Node",
        "Pod",
        "ConfigMap",
        "Secret",
        "Service",
        "ObjectSync",
        "Event",
    ] {
        shell.write(
            "partial",
            list(
                &all.iter()
                    .filter(|item| item["kind"] != lacking)
                    .cloned()
                    .collect::<Vec<_>>(),
            )
            .to_string(),
        );
        let run = shell
            .run("edge doctor -o json -f partial")
            .exits(0)
            .says(&format!("{}s: not in the input", lacking.to_lowercase()));
        assert_eq!(run.findings(), NONE);
    }
    shell.write(
        "records",
        list(
            &all.iter()
                .filter(|item| item["kind"] == "ObjectSync")
                .cloned()
                .collect::<Vec<_>>(),
        )
        .to_string(),
    );
    shell.write(
        "lone",
        all.iter()
            .find(|item| item["kind"] == "Node")
            .unwrap()
            .to_string(),
    );
    assert_eq!(
        shell
            .run("edge doctor -o json -f records -f lone")
            .exits(0)
            .findings(),
        NONE
    );
}

#[test]
fn one_odd_object_is_reported_and_is_not_gone() {
    let (shell, mut items) = (Shell::new(), items("healthy"));
    items
        .iter_mut()
        .find(|item| item["metadata"]["name"] == "db-0")
        .unwrap()["spec"]["tolerations"] = json!("canary-odd");
    shell.write("odd", list(&items).to_string());
    assert_eq!(
        shell
            .run("edge doctor -o json -f odd")
            .exits(3)
            .says("Pod plant/db-0 was left out")
            .findings(),
        NONE
    );
}

#[test]
fn now_comes_from_the_flag_then_the_leases_and_never_precedes_a_write() {
    let as_of = |flag: &str| {
        Shell::new()
            .run(&format!(
                "edge doctor -o json -f $R/shutdown-early/cluster.json {flag}"
            ))
            .json()["asOf"]
            .clone()
    };
    assert_eq!(as_of(""), "2026-12-25T09:21:48Z");
    assert_eq!(as_of("--now 2027-01-01T00:00:00Z"), "2027-01-01T00:00:00Z");
    assert_eq!(as_of("--now 2020-01-01T00:00:00Z"), "2026-12-25T09:21:48Z");
}

#[test]
fn bad_input_gets_one_line_with_its_name_and_place() {
    let shell = Shell::new();
    let aliases: String = (1..12)
        .map(|level| {
            format!(
                "a{level}: &a{level} [{}]\n",
                format!("*a{},", level - 1).repeat(9)
            )
        })
        .collect();
    for (content, cause) in [
        ("NAME     STATUS   AGE\nedge-a   Ready    3d\n".to_owned(), "input is kubectl's table or describe output"),
        ("Dear team,\nit is broken.\n".into(), "save the output of `kubectl get nodes,pods"),
        (String::new(), "input is empty"),
        (
            "{\"kind\": \"List\",\n\"items\": [{\"kind\": \"Pod\",\n\"metadata\": {\"name\": canary-bare}}]}\n".into(),
            "input:3:",
        ),
        ("apiVersion: v1\nkind: Pod\nmetadata:\n  name: [canary-a\n  uid: \"b\nspec: {}\n".into(), "malformed YAML"),
        (format!("{{\"kind\":\"Pod\",\"spec\":{}", "[".repeat(100_000)), "nested more than 100 deep"),
        (format!("apiVersion: v1\nkind: Pod\nmetadata: {{}}\na0: &a0 [x]\n{aliases}"), "YAML aliases"),
        ("x".repeat(17 << 20), "longer than 16 MiB"),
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
    let shell = Shell::new();
    let hostile = serde_json::to_string("x'; touch pwned; '\u{1b}[2J<&|\"\\\n").unwrap();
    shell.write(
        "hostile",
        list(&items("shutdown"))
            .to_string()
            .replace("worker-2", hostile.trim_matches('"')),
    );
    for command in [
        "doctor -o wide",
        "doctor -o markdown",
        "doctor -o yaml",
        "nodes --all",
        "pods --all",
        "events",
    ] {
        assert!(
            !shell
                .run(&format!("edge {command} -f hostile"))
                .says("touch")
                .stdout
                .contains('\u{1b}'),
            "{command}"
        );
    }
    roxmltree::Document::parse(&shell.run("edge doctor -o junit -f hostile").stdout).unwrap();
    shell
        .run("edge doctor -o prometheus -f hostile")
        .says(r#"<&|\"\\ "} 1"#);
    let nagios = shell
        .run("edge doctor -o nagios -f hostile --only node-offline")
        .stdout;
    assert_eq!(
        (nagios.matches('|').count(), nagios.lines().count()),
        (1, 1)
    );
    for command in shell
        .run("edge doctor -o json -f hostile")
        .each("findings", &["/remedy/commands/0"])
    {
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
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(status), Vec::new()),
            "{command}"
        );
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
        let run = shell
            .run(&format!(
                "edge snapshot -f dump {flag} | edge doctor -o json -f -"
            ))
            .exits(1);
        assert_eq!(run.each("findings", &["/code"]), ["sync-uid-mismatch"]);
    }
}
