//! Prometheus' text format.
//!
//! No label names a pod or a record, so the number of series grows only with nodes and codes.

use std::collections::{BTreeMap, HashMap};

use super::Shape;
use crate::analysis::Disconnects;
use crate::analysis::report::{ClusterReport, EdgeNode, Report};
use crate::checks::Code;
use crate::model::printable;

/// This program's own labels, and the labels that Prometheus and its operator add or reserve.
const TAKEN_LABELS: [&str; 16] = [
    "node",
    "code",
    "severity",
    "context",
    "edgecore_version",
    "kubelet_version",
    "job",
    "instance",
    "namespace",
    "pod",
    "service",
    "container",
    "endpoint",
    "alertname",
    "le",
    "quantile",
];

struct Gauge {
    /// Without the prefix `kubectl_edge_`.
    name: &'static str,
    help: &'static str,
    samples: Samples,
}

enum Samples {
    /// A metric that is written even for a cluster that could not be read.
    Cluster(fn(&ClusterReport) -> Vec<Sample>),
    Report(fn(&Report) -> Vec<Sample>),
    /// A metric that gets the node's labels. The function gives `None` if the value is not known.
    Node(fn(&EdgeNode) -> Option<Sample>),
}

const GAUGES: &[Gauge] = &[
    Gauge {
        name: "exit_status",
        help: "0 healthy, 1 findings, 2 could not run, 3 a read failed.",
        samples: Samples::Cluster(|cluster| vec![Sample::new(cluster.exit().status())]),
    },
    Gauge {
        name: "findings",
        help: "Findings by code, severity and node.",
        samples: Samples::Report(findings),
    },
    Gauge {
        name: "findings_by_severity",
        help: "Findings by severity, also when there are none.",
        samples: Samples::Report(findings_by_severity),
    },
    Gauge {
        name: "ignored_findings",
        help: "Findings that a flag, the config file or an annotation ignores.",
        samples: Samples::Report(|report| vec![Sample::new(report.summary.ignored)]),
    },
    Gauge {
        name: "check_skipped",
        help: "1 if this check applies, but lacked something that it needs.",
        samples: Samples::Report(check_skipped),
    },
    Gauge {
        name: "check_applicable",
        help: "0 if this check needs a CRD, a file or a flag that is not there.",
        samples: Samples::Report(check_applicable),
    },
    Gauge {
        name: "failed_reads",
        help: "Reads that failed. With any, health is unknown.",
        samples: Samples::Report(|report| vec![Sample::new(report.failed_reads.len())]),
    },
    Gauge {
        name: "node_connected",
        help: "1 if this edge node reports to the cluster.",
        samples: Samples::Node(|node| Some(Sample::flag(node.connected))),
    },
    Gauge {
        name: "node_waiting_records",
        help: "ObjectSyncs that wait for this edge node to come back.",
        samples: Samples::Node(|node| node.waiting_records.map(Sample::new)),
    },
    Gauge {
        name: "node_offline_seconds",
        help: "How long this edge node has been offline; 0 while it is connected.",
        samples: Samples::Node(|node| Some(Sample::new(node.offline_for().as_seconds()))),
    },
    Gauge {
        name: "node_planned_downtime",
        help: "1 while this edge node may be offline, whether or not it is.",
        samples: Samples::Node(|node| Some(Sample::flag(node.row.planned_until.is_some()))),
    },
    Gauge {
        name: "node_overdue",
        help: "1 if this edge node has not come back from its planned downtime.",
        samples: Samples::Node(|node| Some(Sample::flag(node.row.overdue_since.is_some()))),
    },
    Gauge {
        name: "node_pods",
        help: "Pods on this edge node that have not completed.",
        samples: Samples::Node(|node| Some(Sample::new(node.row.pods?.total))),
    },
    Gauge {
        name: "node_pods_ready",
        help: "Those of its pods that are known to be Ready; 0 while it is offline.",
        samples: Samples::Node(|node| Some(Sample::new(node.row.pods?.ready))),
    },
    Gauge {
        name: "node_info",
        help: "Always 1, with the versions of this edge node.",
        samples: Samples::Node(node_info),
    },
    Gauge {
        name: "release_unknown",
        help: "Always 1, for each release of KubeEdge that is newer than this kubectl-edge knows.",
        samples: Samples::Report(release_unknown),
    },
    Gauge {
        name: "report_stale",
        help: "1 if the last check could not run, so that the other gauges are old.",
        samples: Samples::Cluster(|cluster| {
            let is_current = cluster.report.as_ref().is_ok_and(|report| !report.stale);
            vec![Sample::flag(!is_current)]
        }),
    },
    Gauge {
        name: "report_timestamp_seconds",
        help: "The time of the state that was checked.",
        samples: Samples::Report(|report| vec![Sample::new(report.as_of.unix())]),
    },
];

pub(super) fn render(clusters: &[ClusterReport], shape: Shape) -> String {
    let mut text = String::new();

    for Gauge {
        name,
        help,
        samples,
    } in GAUGES
    {
        let name = format!("kubectl_edge_{name}");
        text += &format!("# HELP {name} {help}\n# TYPE {name} gauge\n");

        for cluster in clusters {
            let samples = match samples {
                Samples::Cluster(of) => of(cluster),
                Samples::Report(of) => cluster.report.as_ref().map(of).unwrap_or_default(),
                Samples::Node(of) => cluster
                    .report
                    .as_ref()
                    .map(|report| of_nodes(report, of))
                    .unwrap_or_default(),
            };
            for mut sample in samples {
                if shape == Shape::Several {
                    sample.labels.insert(0, label("context", &cluster.context));
                }
                text += &sample.line(&name);
            }
        }
    }
    text
}

/// The counters that `serve` keeps between reports, for the nodes in the last report.
pub fn counters(report: &Report, disconnects: &Disconnects) -> String {
    let counter = |name: &str, help: &str, samples: Vec<Sample>| {
        let name = format!("kubectl_edge_{name}");
        let lines: String = samples.iter().map(|sample| sample.line(&name)).collect();
        format!("# HELP {name} {help}\n# TYPE {name} counter\n{lines}")
    };

    let all = of_nodes(report, |node| {
        Some(Sample::new(disconnects.of(&node.name)?.total))
    });
    let unplanned = of_nodes(report, |node| {
        Some(Sample::new(disconnects.of(&node.name)?.unplanned))
    });
    counter(
        "node_disconnects_total",
        "Times that this edge node went offline.",
        all,
    ) + &counter(
        "node_unplanned_disconnects_total",
        "Those of them outside its planned downtime.",
        unplanned,
    )
}

fn of_nodes(report: &Report, sample_of: impl Fn(&EdgeNode) -> Option<Sample>) -> Vec<Sample> {
    let labelled = |node: &EdgeNode| {
        let mut sample = sample_of(node)?;
        sample.labels.insert(0, label("node", &node.name));
        Some(sample.in_group(report, node.group.as_deref()))
    };
    report
        .edge_nodes
        .iter()
        .flatten()
        .filter_map(labelled)
        .collect()
}

/// `topology.kubernetes.io/region` becomes `region`.
fn group_label_name(key: &str) -> String {
    let name = key
        .rsplit('/')
        .next()
        .unwrap_or(key)
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) && !TAKEN_LABELS.contains(&name.as_str())
    {
        name
    } else {
        format!("label_{name}")
    }
}

fn findings(report: &Report) -> Vec<Sample> {
    let groups: HashMap<_, _> = report
        .edge_nodes
        .iter()
        .flatten()
        .map(|node| (node.name.as_str(), node.group.as_deref()))
        .collect();
    let mut counts = BTreeMap::<_, usize>::new();
    for finding in &report.findings {
        // Prometheus treats an empty label as a missing label.
        let node = finding.node.as_deref().unwrap_or("");
        *counts
            .entry((finding.code, finding.severity, node))
            .or_default() += 1;
    }

    let mut samples = Vec::new();
    for ((code, severity, node), count) in counts {
        samples.push(
            Sample::new(count)
                .with("code", code)
                .with("severity", severity)
                .with("node", node)
                .in_group(report, groups.get(node).copied().flatten()),
        );
    }
    samples
}

fn findings_by_severity(report: &Report) -> Vec<Sample> {
    vec![
        Sample::new(report.summary.error).with("severity", "error"),
        Sample::new(report.summary.warning).with("severity", "warning"),
        Sample::new(report.summary.info).with("severity", "info"),
    ]
}

fn release_unknown(report: &Report) -> Vec<Sample> {
    let releases = report.versions.newer_than_known.iter();
    releases
        .map(|release| {
            Sample::flag(true)
                .with("program", release.program)
                .with("version", &release.version)
        })
        .collect()
}

fn check_skipped(report: &Report) -> Vec<Sample> {
    let is_skipped = |code| report.skipped.iter().any(|check| check.code == code);
    Code::all()
        .map(|code| Sample::flag(is_skipped(code)).with("code", code))
        .collect()
}

fn check_applicable(report: &Report) -> Vec<Sample> {
    let is_applicable = |code| !report.not_applicable.iter().any(|check| check.code == code);
    report
        .asked_for
        .iter()
        .map(|code| Sample::flag(is_applicable(*code)).with("code", code))
        .collect()
}

fn node_info(node: &EdgeNode) -> Option<Sample> {
    let edgecore = node.row.version.as_deref().unwrap_or("");
    let kubelet = node.kubelet_version.as_deref().unwrap_or("");
    Some(
        Sample::new(1)
            .with("edgecore_version", edgecore)
            .with("kubelet_version", kubelet),
    )
}

struct Sample {
    labels: Vec<String>,
    value: String,
}

impl Sample {
    fn new(value: impl ToString) -> Self {
        Self {
            labels: Vec::new(),
            value: value.to_string(),
        }
    }

    fn flag(is_set: bool) -> Self {
        Self::new(u8::from(is_set))
    }

    fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.labels.push(label(name, &value.to_string()));
        self
    }

    fn in_group(self, report: &Report, group: Option<&str>) -> Self {
        match report.group_by.as_deref().zip(group) {
            Some((key, value)) => self.with(&group_label_name(key), value),
            None => self,
        }
    }

    fn line(&self, metric: &str) -> String {
        if self.labels.is_empty() {
            format!("{metric} {}\n", self.value)
        } else {
            format!("{metric}{{{}}} {}\n", self.labels.join(","), self.value)
        }
    }
}

fn label(name: &str, value: &str) -> String {
    let escaped = printable(value).replace('\\', r"\\").replace('"', "\\\"");
    format!("{name}=\"{escaped}\"")
}
