//! What the formats for people say in the same words.

use std::collections::BTreeSet;

use crate::analysis::report::Report;
use crate::checks::{Lack, Skipped};
use crate::words::some_of;

/// What was checked, in parts that are not to be broken.
pub(super) fn headline(report: &Report) -> Vec<String> {
    let versions = &report.versions;
    let mut parts = vec![report.source.to_string()];

    if let Some(version) = &versions.kubernetes {
        parts.push(format!("Kubernetes {version}"));
    }
    if let Some(version) = &versions.cloudcore {
        parts.push(format!("cloudcore {version}"));
    }
    if !versions.edgecore.is_empty() {
        parts.push(format!("edgecore {}", some_of(&versions.edgecore, 2)));
    }
    if let Some(nodes) = &report.edge_nodes {
        let ready = nodes.iter().filter(|node| node.ready).count();
        parts.push(format!("{ready}/{} edge nodes ready", nodes.len()));
    }

    parts.push(report.as_of.to_string());
    parts
}

/// One line for each reason: `CODE, CODE (reason)`.
pub(super) fn skipped(report: &Report) -> Vec<String> {
    let mut groups: Vec<(&Lack, Vec<&str>)> = Vec::new();
    for check in report.skipped_applicable() {
        match groups.iter_mut().find(|(lack, _)| **lack == check.lack) {
            Some((_, codes)) => codes.push(check.code.name()),
            None => groups.push((&check.lack, vec![check.code.name()])),
        }
    }

    groups
        .iter()
        .map(|(lack, codes)| format!("{} ({lack})", codes.join(", ")))
        .collect()
}

/// One line for all checks that are not applicable, if there are any.
pub(super) fn not_applicable(report: &Report) -> Option<String> {
    let what_it_takes = |check: &Skipped| match check.lack {
        Lack::EdgeDatabase => "a node's edgecore.db",
        Lack::CloudcoreVersion => "--cloudcore-version",
        _ => "KubeEdge's CRDs",
    };
    let needs = Vec::from_iter(BTreeSet::from_iter(
        report.not_applicable().map(what_it_takes),
    ));
    if needs.is_empty() {
        return None;
    }

    Some(format!("checks that need {}", needs.join(" or ")))
}
