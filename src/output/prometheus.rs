//! Prometheus' text format. No label names a pod or a record, so the series grow only with nodes and codes.

use std::collections::BTreeMap;

use super::Shape;
use crate::analysis::report::{Checked, Report};
use crate::checks;
use crate::checks::Code;
use crate::model::HasMeta;
use crate::model::printable;

type Samples = Vec<(Vec<(&'static str, String)>, i64)>;
type Metric = (&'static str, &'static str, fn(&Report) -> Samples);

const METRICS: [Metric; 8] = [
    ("findings", "Findings by code, severity and node.", findings),
    (
        "findings_by_severity",
        "Findings by severity, also when there are none.",
        |report| {
            let counts = [
                ("error", report.summary.error),
                ("warning", report.summary.warning),
                ("info", report.summary.info),
            ];
            counts
                .map(|(severity, count)| (vec![("severity", severity.into())], count as i64))
                .into()
        },
    ),
    (
        "ignored_findings",
        "Findings that a flag, the config file or an annotation ignores.",
        |report| lone(report.summary.ignored as i64),
    ),
    (
        "check_skipped",
        "1 if this check lacked something that it needs.",
        |report| {
            Code::all()
                .map(|code| {
                    (
                        vec![("code", code.to_string())],
                        report.skipped.iter().any(|each| each.code == code).into(),
                    )
                })
                .collect()
        },
    ),
    (
        "failed_reads",
        "Reads that failed, so that health is not established.",
        |report| lone(report.failed_reads.len() as i64),
    ),
    (
        "node_connected",
        "1 if this edge node is Ready.",
        |report| {
            report
                .edge_nodes
                .iter()
                .flatten()
                .map(|node| (vec![("node", node.name.to_string())], node.ready.into()))
                .collect()
        },
    ),
    (
        "node_waiting_records",
        "Sync records that wait for this edge node to come back.",
        |report| {
            report
                .edge_nodes
                .iter()
                .flatten()
                .filter_map(|node| {
                    Some((
                        vec![("node", node.name.to_string())],
                        node.waiting_records? as i64,
                    ))
                })
                .collect()
        },
    ),
    (
        "report_timestamp_seconds",
        "The time of the state that was checked.",
        |report| lone(report.as_of.unix()),
    ),
];

fn lone(value: i64) -> Samples {
    vec![(Vec::new(), value)]
}

fn findings(report: &Report) -> Samples {
    let mut counts = BTreeMap::<_, i64>::new();
    for finding in &report.findings {
        *counts
            .entry((
                finding.code.name(),
                finding.severity,
                finding.node.as_deref().unwrap_or_default(),
            ))
            .or_default() += 1;
    }
    let sample = |((code, severity, node), count): ((&str, checks::Severity, &str), i64)| {
        (
            vec![
                ("code", code.into()),
                ("severity", severity.to_string()),
                ("node", node.into()),
            ],
            count,
        )
    };
    counts.into_iter().map(sample).collect()
}

pub(super) fn render(clusters: &[Checked], shape: Shape) -> String {
    let family = |name: &str, help: &str, samples: &dyn Fn(&Checked) -> Samples| {
        let mut text =
            format!("# HELP kubectl_edge_{name} {help}\n# TYPE kubectl_edge_{name} gauge\n");
        for cluster in clusters {
            for (labels, value) in samples(cluster) {
                let context =
                    (shape == Shape::Several).then(|| ("context", cluster.context.clone()));
                let labels: Vec<_> = context
                    .into_iter()
                    .chain(labels)
                    .map(|(name, value)| format!("{name}=\"{}\"", escaped(&value)))
                    .collect();
                let labels = if labels.is_empty() {
                    String::new()
                } else {
                    format!("{{{}}}", labels.join(","))
                };
                text += &format!("kubectl_edge_{name}{labels} {value}\n");
            }
        }
        text
    };
    let status = family(
        "exit_status",
        "0 healthy, 1 findings, 2 could not run, 3 a read failed.",
        &|cluster| lone(cluster.exit().status().into()),
    );
    let of_reports = METRICS.iter().map(|(name, help, samples)| {
        family(name, help, &|cluster| {
            cluster.report.as_ref().map(samples).unwrap_or_default()
        })
    });
    std::iter::once(status).chain(of_reports).collect()
}

fn escaped(value: &str) -> String {
    printable(value).replace('\\', r"\\").replace('"', "\\\"")
}
