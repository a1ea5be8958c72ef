//! Prometheus' text format.
//!
//! No label names a pod or a record, so the number of series grows only with nodes and codes.

use std::collections::BTreeMap;

use super::Shape;
use crate::analysis::report::{ClusterReport, Report};
use crate::checks::Code;
use crate::model::printable;

struct Gauge {
    /// Without the prefix `kubectl_edge_`.
    name: &'static str,
    help: &'static str,
    samples: Samples,
}

enum Samples {
    /// Also for a cluster that could not be read.
    OfCluster(fn(&ClusterReport) -> Vec<Sample>),
    OfReport(fn(&Report) -> Vec<Sample>),
}

const GAUGES: &[Gauge] = &[
    Gauge {
        name: "exit_status",
        help: "0 healthy, 1 findings, 2 could not run, 3 a read failed.",
        samples: Samples::OfCluster(|cluster| vec![Sample::new(cluster.exit().status())]),
    },
    Gauge {
        name: "findings",
        help: "Findings by code, severity and node.",
        samples: Samples::OfReport(findings),
    },
    Gauge {
        name: "findings_by_severity",
        help: "Findings by severity, also when there are none.",
        samples: Samples::OfReport(findings_by_severity),
    },
    Gauge {
        name: "ignored_findings",
        help: "Findings that a flag, the config file or an annotation ignores.",
        samples: Samples::OfReport(|report| vec![Sample::new(report.summary.ignored)]),
    },
    Gauge {
        name: "check_skipped",
        help: "1 if this check lacked something that it needs.",
        samples: Samples::OfReport(check_skipped),
    },
    Gauge {
        name: "check_applicable",
        help: "0 if this check needs a CRD, a file or a flag that is not there.",
        samples: Samples::OfReport(check_applicable),
    },
    Gauge {
        name: "failed_reads",
        help: "Reads that failed. With any, health is unknown.",
        samples: Samples::OfReport(|report| vec![Sample::new(report.failed_reads.len())]),
    },
    Gauge {
        name: "node_connected",
        help: "1 if this edge node reports to the cluster.",
        samples: Samples::OfReport(node_connected),
    },
    Gauge {
        name: "node_waiting_records",
        help: "ObjectSyncs that wait for this edge node to come back.",
        samples: Samples::OfReport(node_waiting_records),
    },
    Gauge {
        name: "report_timestamp_seconds",
        help: "The time of the state that was checked.",
        samples: Samples::OfReport(|report| vec![Sample::new(report.as_of.unix())]),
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
                Samples::OfCluster(of) => of(cluster),
                Samples::OfReport(of) => cluster.report.as_ref().map(of).unwrap_or_default(),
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

fn findings(report: &Report) -> Vec<Sample> {
    let mut counts = BTreeMap::<_, usize>::new();
    for finding in &report.findings {
        // To Prometheus, an empty label is one that is not there.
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
                .with("node", node),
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

fn check_skipped(report: &Report) -> Vec<Sample> {
    let is_skipped = |code| report.skipped.iter().any(|check| check.code == code);
    Code::all()
        .map(|code| Sample::flag(is_skipped(code)).with("code", code))
        .collect()
}

fn check_applicable(report: &Report) -> Vec<Sample> {
    let is_applicable = |code| !report.not_applicable().any(|check| check.code == code);
    report
        .asked_for
        .iter()
        .map(|code| Sample::flag(is_applicable(*code)).with("code", code))
        .collect()
}

fn node_connected(report: &Report) -> Vec<Sample> {
    let nodes = report.edge_nodes.iter().flatten();
    nodes
        .map(|node| Sample::flag(node.connected).with("node", &node.name))
        .collect()
}

fn node_waiting_records(report: &Report) -> Vec<Sample> {
    let nodes = report.edge_nodes.iter().flatten();
    nodes
        .filter_map(|node| Some(Sample::new(node.waiting_records?).with("node", &node.name)))
        .collect()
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
