//! `cargo bench`: the product beside kubectl and jq, in one run on one real API server. Needs jq and GNU time.
//! `cargo bench -- read` or `-- prune` runs one half.

mod fill;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::time::Instant;

use serde_json::{Value, json};
use support::cluster::{ADMIN, Cluster};
use support::kubeedge::RECORDS;

const KINDS: &str = "nodes,pods,events,leases,configmaps,secrets,objectsyncs,clusterobjectsyncs";
const RUNS: usize = 3;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    megabytes: f64,
}

fn main() {
    let is_wanted = |half: &str| {
        std::env::args().any(|word| word == half)
            || !std::env::args().any(|word| word == "read" || word == "prune")
    };
    println!("| Work | Seconds | Peak MB | Ratio |\n|---|---|---|---|");
    if is_wanted("read") {
        read(&Cluster::start());
    }
    if is_wanted("prune") {
        prune(&Cluster::start());
    }
}

fn read(cluster: &Cluster) {
    let planted = fill::fleet(cluster);
    cluster
        .shell
        .run(&format!("kubectl get {KINDS} -A -o json > dump.json"))
        .exits(0);
    if std::env::var_os("HOLD").is_some() {
        eprintln!(
            "For profiling, the cluster stays up until {} is deleted.",
            cluster.shell.path("dump.json").display()
        );
        while cluster.shell.path("dump.json").exists() {
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        return;
    }
    let baseline = median(
        cluster,
        &format!("kubectl get {KINDS} -A -o json | jq '.items | length'"),
    );
    row("`kubectl get` piped to jq", baseline, String::new());
    let floor = floor(cluster);
    println!(
        "| The same lists, fetched side by side and thrown away | {floor:.2} | | {:.1} times as fast |",
        baseline.seconds / floor
    );
    let faster =
        |cost: Cost, than: Cost| format!("{:.1} times as fast", than.seconds / cost.seconds);
    let findings = || cluster.shell.run("cat out").findings();

    let live = median(cluster, "edge doctor --settle 0 -o json");
    assert_eq!(findings(), planted);
    row("`doctor --settle 0`", live, faster(live, baseline));
    let of_one = median(
        cluster,
        &format!(
            "edge doctor --settle 0 -o json --node {}",
            fill::node_name(fill::FAULTY)
        ),
    );
    assert_eq!(findings(), fill::planted_on_the_faulty_node());
    row(
        "`doctor --settle 0 --node X`",
        of_one,
        faster(of_one, baseline),
    );

    let jq = median(cluster, "jq '.items | length' dump.json");
    row(
        &format!(
            "jq on the dump ({} MB)",
            cluster.shell.path("dump.json").metadata().unwrap().len() / 1_000_000
        ),
        jq,
        String::new(),
    );
    let file = median(cluster, "edge doctor -o json -f dump.json");
    assert_eq!(findings(), planted);
    row("`doctor -f` on the dump", file, faster(file, jq));
    cluster.shell.run("for n in 0 1 2 3 4 5 6 7 8 9; do sed \"s/site-/site$n-/g; s/plant/plant$n/g\" dump.json; done > tenfold.json").exits(0);
    let tenfold = median(cluster, "edge doctor -o json -f tenfold.json");
    assert_eq!(findings().len(), planted.len() * 10);
    let growth = format!(
        "{:.1} times the time, {:.1} times the memory",
        tenfold.seconds / file.seconds,
        tenfold.megabytes / file.megabytes
    );
    row("`doctor -f` on ten times the dump", tenfold, growth);
}

fn prune(cluster: &Cluster) {
    let left = || cluster.list(&format!("{RECORDS}/objectsyncs")).len();
    cluster.shell.write(
        "orphans.json",
        json!({"apiVersion": "v1", "kind": "List", "items": fill::orphans(cluster)}).to_string(),
    );
    let kubectl = measure(cluster, "kubectl delete --wait=false -f orphans.json");
    assert_eq!(left(), 0);
    row(
        "`kubectl delete --wait=false` of 10,000 orphans",
        kubectl,
        String::new(),
    );
    fill::orphans(cluster);
    let ours = measure(cluster, "edge prune-objectsync --yes");
    assert_eq!(left(), 0);
    row(
        "`prune-objectsync --yes` of the same",
        ours,
        format!("{:.1} times as fast", kubectl.seconds / ours.seconds),
    );
}

fn row(work: &str, cost: Cost, ratio: String) {
    println!(
        "| {work} | {:.2} | {:.0} | {ratio} |",
        cost.seconds, cost.megabytes
    );
}

/// The memory is that of the first program in the line. Its output is left in the file `out`.
fn measure(cluster: &Cluster, line: &str) -> Cost {
    let started = Instant::now();
    let run = cluster
        .shell
        .run(&format!("env time -o cost -f %M {line} > out"));
    let seconds = started.elapsed().as_secs_f64();
    assert!(run.status < 2, "{line}: {run:?}");
    Cost {
        seconds,
        megabytes: cluster
            .shell
            .read("cost")
            .lines()
            .last()
            .unwrap()
            .parse::<f64>()
            .unwrap()
            * 1024.0
            / 1e6,
    }
}

fn median(cluster: &Cluster, line: &str) -> Cost {
    let mut costs = [(); RUNS].map(|()| measure(cluster, line));
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Cost {
        megabytes: costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max),
        ..costs[RUNS / 2]
    }
}

/// From the server's cache, which is the cheapest way to have these lists as JSON.
fn floor(cluster: &Cluster) -> f64 {
    let fetch = |kind: &str| {
        let root = match kind {
            "leases" => "/apis/coordination.k8s.io/v1",
            _ if kind.ends_with("syncs") => RECORDS,
            _ => "/api/v1",
        };
        let request = http::Request::get(format!("{root}/{kind}?resourceVersion=0"))
            .header("authorization", format!("Bearer {ADMIN}"));
        assert!(
            cluster
                .http
                .send(request.body(Vec::new()).unwrap())
                .unwrap()
                .into_body()
                .count()
                > 0
        );
    };
    let mut times = [(); RUNS].map(|()| {
        let started = Instant::now();
        fill::in_parallel(&KINDS.split(',').collect::<Vec<_>>(), |kind| {
            fetch(kind);
            Value::Null
        });
        started.elapsed().as_secs_f64()
    });
    times.sort_by(f64::total_cmp);
    times[RUNS / 2]
}
