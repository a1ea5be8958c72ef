//! The files that commands write, and the lists of files that a shell puts after `-f`.

use crate::support::run::Shell;

const FORMATS: [&str; 8] = [
    "table",
    "json",
    "yaml",
    "junit",
    "prometheus",
    "markdown",
    "html",
    "nagios",
];

/// Has the healthy fleet as `a.json`, and two logs.
fn with_inputs() -> Shell {
    let shell = Shell::new();
    shell.run("cp $R/healthy/cluster.json a.json").exits(0);
    for name in ["one", "two"] {
        let line = "I0102 15:04:05.000000       1 message_handler.go:143] edge node";
        shell.write(
            &format!("{name}.log"),
            format!("{line} {name} for project p connected\n"),
        );
    }
    shell
}

#[test]
fn every_file_after_one_f_is_an_input() {
    let shell = with_inputs();
    let second_log = shell.read("two.log");

    for command in [
        "doctor -o json",
        "events",
        "nodes",
        "nodes edge-a",
        "snapshot",
        "forecast edge-a --offline 10m",
    ] {
        let output = |files: &str| {
            let run = shell.run(&format!("edge {command} {files}"));
            assert!(run.status < 2, "{command} {files}: {run:?}");
            run.stdout
        };
        let expected = output("-f a.json -f one.log -f two.log");
        for files in ["-f a.json *.log", "--file=a.json *.log", "-fa.json *.log"] {
            assert_eq!(output(files), expected, "{command} {files}");
        }
    }
    assert_eq!(shell.read("two.log"), second_log);

    shell.run("edge doctor -qf a.json *.log").exits(0);
    shell
        .run("edge doctor -f a.json lost.log")
        .refuses("lost.log");
}

#[test]
fn a_word_after_the_files_that_names_no_file_is_the_argument() {
    let shell = with_inputs();

    let described = shell.run("edge nodes -f a.json *.log edge-a -o json");
    assert_eq!(described.each("items", &["/name"]), ["edge-a"]);

    shell.run("edge snapshot -f a.json *.log saved.gz").exits(0);
    let direct = shell.run("edge snapshot -f a.json -f one.log -f two.log");
    let saved = shell.run("gzip -dc saved.gz").says(r#""node":"two""#);
    assert_eq!(saved.stdout, direct.stdout);
}

#[test]
fn a_word_that_could_be_an_input_or_the_argument_is_refused() {
    let shell = with_inputs();
    shell.run("edge snapshot -f one.log one.gz").exits(0);
    shell
        .run("edge snapshot -f a.json two.gz; cp two.gz before")
        .exits(0);

    shell
        .run("edge snapshot -f *.gz")
        .refuses("two.gz could be another input or the file to write");
    shell.run("edge snapshot both.json -f *.gz").exits(0);
    shell.run("cmp two.gz before").exits(0);

    shell.run("mkdir edge-a; mv two.log edge-a").exits(0);
    shell
        .run("edge nodes -f a.json edge-a")
        .refuses("edge-a could be another input or a name");
    let nodes = |words: &str| {
        let run = shell.run(&format!("edge nodes -o json {words}"));
        run.each("items", &["/name"])
    };
    assert_eq!(nodes("edge-a -f a.json"), ["edge-a"]);
    assert_eq!(nodes("-f a.json edge-a/"), nodes("-f a.json -f edge-a"));
}

#[test]
fn a_snapshot_replaces_only_a_snapshot() {
    let shell = with_inputs();
    shell.run("edge doctor --demo -o json > report; gzip -k two.log; ln -s two.log link");

    for other in ["two.log", "two.log.gz", "link", "a.json", "report"] {
        shell.run(&format!("cp {other} before")).exits(0);
        shell
            .run(&format!("edge snapshot {other} --demo"))
            .refuses("is not a snapshot");
        shell.run(&format!("cmp {other} before")).exits(0);
    }

    for own in ["saved.json", "saved.gz"] {
        shell.write(own, "");
        shell.run(&format!("edge snapshot {own} --demo")).exits(0);
        shell
            .run(&format!("edge snapshot {own} -f a.json"))
            .exits(0);
        shell.run(&format!("edge doctor -f {own}")).exits(0);
    }
}

#[test]
fn a_file_that_only_holds_a_report_or_is_under_an_input_is_kept() {
    let shell = with_inputs();
    shell
        .run("(echo my notes; edge doctor -f a.json) > notes.txt")
        .exits(0);
    shell
        .run("mkdir saved; edge snapshot saved/a.json -f a.json")
        .exits(0);
    let files = || ["notes.txt", "saved/a.json"].map(|name| shell.read(name));
    let before = files();

    shell
        .run("edge doctor -f a.json --output-file notes.txt")
        .exits(2);
    shell
        .run("edge snapshot --anonymize saved/a.json -f saved")
        .refuses("is also an input");
    assert_eq!(files(), before);
}

#[test]
fn a_report_replaces_only_a_report_of_its_format() {
    let shell = with_inputs();
    shell.run("edge snapshot --demo saved").exits(0);
    let write = |format: &str, file: &str, input: &str| {
        shell.run(&format!(
            "edge doctor -o {format} --output-file {file} {input}"
        ))
    };
    for format in FORMATS {
        write(format, format, "--demo --color always");
        write(format, format, "-f one.log");
        write(format, format, "-f missing");
        write(format, format, "-f a.json").exits(0);
        write(format, format, "-f a.json").exits(0);
    }

    for format in FORMATS {
        let others = FORMATS.into_iter().filter(|other| *other != format);
        for other in others.chain(["two.log", "a.json", "saved"]) {
            let before = shell.read(other);
            write(format, other, "--demo")
                .exits(if format == "nagios" { 3 } else { 2 })
                .says(&format!("is not a report in the format {format}"));
            assert_eq!(shell.read(other), before, "{format} over {other}");
        }
    }
}

#[test]
fn after_a_failed_run_the_file_says_that_it_is_stale_in_every_format() {
    let shell = with_inputs();

    for format in FORMATS {
        let doctor = format!("edge doctor -o {format} --output-file {format}");
        let failure = if format == "nagios" { 3 } else { 2 };
        let assert_stale = || {
            let file = shell
                .run(&format!("cat {format}"))
                .never_says("All is well");
            match format {
                "prometheus" => file.says("_report_stale 1").says("_exit_status 2"),
                _ => file.says("report is stale").says("missing"),
            }
        };

        // With no earlier report, after a report, and after another failure.
        shell.run(&format!("{doctor} -f missing")).exits(failure);
        assert_stale();
        shell.run(&format!("{doctor} -f a.json")).exits(0);
        let healthy = shell.read(format);
        for flags in ["-f missing", "-f a.json --config missing"] {
            shell.run(&format!("{doctor} {flags}")).exits(failure);
            assert_stale();
        }

        shell.run(&format!("{doctor} -f a.json")).exits(0);
        assert_eq!(shell.read(format), healthy);
    }
}

#[test]
fn a_stale_report_keeps_the_findings_that_baselines_and_alerts_rest_on() {
    let shell = Shell::new();
    let rolling = "edge doctor -o json --output-file base --baseline base";
    shell.run("edge doctor --demo -o json > base").exits(1);
    let findings = shell.run("cat base").findings();

    shell.run(&format!("{rolling} -f missing")).exits(2);
    let stale = shell.run("cat base");
    assert_eq!(stale.findings(), findings);
    assert_eq!(stale.json()["stale"], true);
    assert_eq!(stale.json()["exitStatus"], 2);
    shell.run(&format!("{rolling} --demo")).exits(0);

    let gauges = "edge doctor -o prometheus --output-file edge.prom";
    shell.run(&format!("{gauges} --demo")).exits(1);
    let expected = shell
        .read("edge.prom")
        .replace("_exit_status 1\n", "_exit_status 2\n")
        .replace("_report_stale 0\n", "_report_stale 1\n");
    shell.run(&format!("{gauges} -f missing")).exits(2);
    assert_eq!(shell.read("edge.prom"), expected);
}

#[test]
fn utf_16_needs_its_byte_order_mark_in_every_file() {
    let shell = Shell::new();
    let report = shell.run("edge doctor --demo -o json").stdout;
    let snapshot = shell.run("edge snapshot - --demo").stdout;

    for (text, command) in [
        ("failOn: never\n", "doctor --demo --config"),
        (report.as_str(), "doctor --demo --baseline"),
        (snapshot.as_str(), "doctor --fail-on never -f"),
    ] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let encode = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(order));
            shell.write("marked", encode(&format!("\u{feff}{text}")));
            shell.write("unmarked", encode(text));

            shell.run(&format!("edge {command} marked")).exits(0);
            shell
                .run(&format!("edge {command} unmarked"))
                .refuses("UTF-16 without a byte order mark");
        }
    }

    // Beside a good file, the unread file must not go unnoticed.
    shell
        .run("edge doctor -f $R/healthy/cluster.json -f unmarked")
        .exits(3)
        .says("UTF-16 without a byte order mark");
}
