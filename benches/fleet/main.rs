//! `cargo bench` compares kubectl-edge with kubectl and jq, in one run on one real API server.
//! It needs jq and GNU time. `cargo bench -- PART` runs one part: read, growth, prune or serve.

#[path = "../../tests/it/device_player.rs"]
mod device_player;
mod fill;
mod growth;
mod probe;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/proxy.rs"]
mod proxy;
mod serve;
mod slow_link;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use serde_json::json;
use support::cluster::{ADMIN, Cluster};
use support::kubeedge::RECORDS;

const RESOURCES: &str =
    "nodes,pods,events,leases,configmaps,secrets,objectsyncs,clusterobjectsyncs";
const FEWEST_RUNS: usize = 3;
const MOST_RUNS: usize = 15;
const TIME_FOR_MORE_RUNS: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    /// The peak memory.
    megabytes: f64,
}

/// Its name, and what it does on a cluster of its own.
type Part = (&'static str, fn(&Cluster));

fn main() {
    let parts: [Part; 4] = [
        ("read", compare_reads),
        ("growth", growth::compare),
        ("prune", compare_prunes),
        ("serve", serve::measure),
    ];
    let is_named = |part: &str| std::env::args().any(|argument| argument == part);
    let wants_all = !parts.iter().any(|(name, _)| is_named(name));

    println!("| Work | Seconds | Peak MB | Ratio |\n|---|---|---|---|");
    for (name, run) in parts {
        if wants_all || is_named(name) {
            run(&Cluster::start());
        }
    }
}

fn compare_reads(cluster: &Cluster) {
    let expected = fill::fleet(cluster);
    let dump = format!("kubectl get {RESOURCES} -A -o json > dump.json");
    cluster.shell.run(&dump).exits(0);

    if std::env::var_os("HOLD").is_some() {
        hold_for_profiling(cluster);
        return;
    }

    compare_live_reads(cluster, &expected);
    slow_link::compare(cluster, &expected);
    probe::compare(cluster, &expected);
    compare_file_reads(cluster, &expected);
}

fn hold_for_profiling(cluster: &Cluster) {
    let dump = cluster.shell.path("dump.json");
    eprintln!(
        "For profiling, the cluster stays up until {} is deleted.",
        dump.display()
    );

    while dump.exists() {
        std::thread::sleep(Duration::from_secs(1));
    }
}

fn compare_live_reads(cluster: &Cluster, expected: &[String]) {
    let line = format!("kubectl get {RESOURCES} -A -o json | jq '.items | length'");
    let kubectl = measure_repeatedly(cluster, &line);
    print_baseline("`kubectl get` piped to jq", kubectl);

    let seconds = seconds_to_fetch_lists(cluster);
    println!(
        "| The same lists, fetched side by side and thrown away | {seconds:.2} | | {} |",
        speedup(seconds, kubectl)
    );

    let doctor = "edge doctor --settle 0 -o json";
    let all_nodes = measure_repeatedly(cluster, doctor);
    assert_eq!(last_findings(cluster), expected);
    print_comparison("`doctor --settle 0`", all_nodes, kubectl);

    let unpacked = measure_repeatedly(cluster, &format!("{doctor} --disable-compression"));
    print_comparison("The same with `--disable-compression`", unpacked, kubectl);

    let node = fill::node_name(fill::FAULTY_NODE);
    let one_node = measure_repeatedly(cluster, &format!("{doctor} --node {node}"));
    assert_eq!(last_findings(cluster), fill::findings_on_the_faulty_node());
    print_comparison("`doctor --settle 0 --node X`", one_node, kubectl);
}

fn compare_file_reads(cluster: &Cluster, expected: &[String]) {
    let dump_megabytes = cluster.shell.path("dump.json").metadata().unwrap().len() / 1_000_000;
    let jq = measure_repeatedly(cluster, "jq '.items | length' dump.json");
    print_baseline(&format!("jq on the dump ({dump_megabytes} MB)"), jq);

    let single = measure_repeatedly(cluster, "edge doctor -o json -f dump.json");
    assert_eq!(last_findings(cluster), expected);
    print_comparison("`doctor -f` on the dump", single, jq);

    // Ten copies of the dump, each with its own node names and namespace.
    let copy_ten_times = r#"
        for n in 0 1 2 3 4 5 6 7 8 9; do
            sed "s/site-/site$n-/g; s/plant/plant$n/g" dump.json
        done > tenfold.json"#;
    cluster.shell.run(copy_ten_times).exits(0);

    let tenfold = measure_repeatedly(cluster, "edge doctor -o json -f tenfold.json");
    assert_eq!(last_findings(cluster).len(), expected.len() * 10);
    let growth = format!(
        "{:.1} times the time, {:.1} times the memory",
        tenfold.seconds / single.seconds,
        tenfold.megabytes / single.megabytes
    );
    print_row("`doctor -f` on ten times the dump", tenfold, &growth);
}

fn compare_prunes(cluster: &Cluster) {
    let records_left = || cluster.list(&format!("{RECORDS}/objectsyncs")).len();

    let orphans = json!({"apiVersion": "v1", "kind": "List", "items": fill::orphans(cluster)});
    cluster.shell.write("orphans.json", orphans.to_string());
    let kubectl = measure(cluster, "kubectl delete --wait=false -f orphans.json");
    assert_eq!(records_left(), 0);
    print_baseline("`kubectl delete --wait=false` of 10,000 orphans", kubectl);

    fill::orphans(cluster);
    let prune = measure(cluster, "edge prune-objectsync --yes");
    assert_eq!(records_left(), 0);
    print_comparison("`prune-objectsync --yes` of the same", prune, kubectl);
}

fn print_baseline(work: &str, cost: Cost) {
    print_row(work, cost, "");
}

fn print_comparison(work: &str, cost: Cost, baseline: Cost) {
    print_row(work, cost, &speedup(cost.seconds, baseline));
}

fn print_row(work: &str, cost: Cost, ratio: &str) {
    println!(
        "| {work} | {:.2} | {:.0} | {ratio} |",
        cost.seconds, cost.megabytes
    );
}

fn speedup(seconds: f64, baseline: Cost) -> String {
    format!("{:.1} times as fast", baseline.seconds / seconds)
}

/// Runs a command line once, and leaves its output in the file `out`.
/// The memory is that of the first program in the line.
fn measure(cluster: &Cluster, line: &str) -> Cost {
    let started = Instant::now();
    let run = cluster
        .shell
        .run(&format!("env time -o cost -f %M {line} > out"));
    let seconds = started.elapsed().as_secs_f64();
    assert!(run.status < 2, "{line}: {run:?}");

    // If the exit status is not 0, GNU time says so in a line before the number.
    let report = cluster.shell.read("cost");
    let kibibytes: f64 = report.lines().last().unwrap().parse().unwrap();
    Cost {
        seconds,
        megabytes: kibibytes * 1024.0 / 1e6,
    }
}

/// The median time and the highest memory of several runs.
fn measure_repeatedly(cluster: &Cluster, line: &str) -> Cost {
    let costs = repeat(|| measure(cluster, line));
    Cost {
        seconds: median(costs.iter().map(|cost| cost.seconds).collect()),
        megabytes: costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max),
    }
}

/// Quick work is run more often, because one garbage collection in the server adds half to it.
fn repeat<T>(work: impl Fn() -> T) -> Vec<T> {
    let started = Instant::now();
    let mut results = Vec::new();
    while results.len() < FEWEST_RUNS
        || (results.len() < MOST_RUNS && started.elapsed() < TIME_FOR_MORE_RUNS)
    {
        results.push(work());
    }
    results
}

/// The findings in the output of the command line that was measured last.
fn last_findings(cluster: &Cluster) -> Vec<String> {
    cluster.shell.run("cat out").findings()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median time to download the lists in parallel, without parsing them.
fn seconds_to_fetch_lists(cluster: &Cluster) -> f64 {
    let resources: Vec<_> = RESOURCES.split(',').collect();

    median(repeat(|| {
        let started = Instant::now();
        fill::in_parallel(&resources, |resource| fetch_list(cluster, resource));
        started.elapsed().as_secs_f64()
    }))
}

/// Reads from the server's cache, which is the cheapest way to get the list as JSON.
fn fetch_list(cluster: &Cluster, resource: &str) {
    let root = match resource {
        "leases" => "/apis/coordination.k8s.io/v1",
        "objectsyncs" | "clusterobjectsyncs" => RECORDS,
        _ => "/api/v1",
    };
    let request = http::Request::get(format!("{root}/{resource}?resourceVersion=0"))
        .header("authorization", format!("Bearer {ADMIN}"))
        .body(Vec::new())
        .unwrap();

    let chunks = cluster.http.send(request).unwrap().into_body();
    assert!(chunks.count() > 0);
}
