//! `--only`, `--ignore` and the annotation: findings that are counted, but neither shown nor failed on.

use std::collections::HashSet;

use wildmatch::WildMatch;

use crate::checks::{self};
use crate::checks::{Code, Finding, Selection, Severity};
use crate::error::{Error, Result};
use crate::fleet::Fleet;
use crate::model::kinds::node::NODE;
use crate::model::{HasMeta, Meta, ObjectRef, annotation};

#[derive(Default)]
pub struct Ignores {
    pub only: Selection,
    rules: Vec<(Selection, Option<WildMatch>)>,
}

impl Ignores {
    /// Each of `ignore` is `CODE` or `CODE=GLOB`.
    pub fn new(only: &[String], ignore: &[String]) -> Result<Self> {
        let rule = |text: &String| match text.split_once('=') {
            Some((_, "")) => Err(Error::new(
                format!("the ignore rule {text:?} has no pattern"),
                "write CODE or CODE=NAMESPACE/NAME",
            )),
            Some((code, glob)) => Ok((Selection::parse(code)?, Some(WildMatch::new(glob)))),
            None => Ok((Selection::parse(text)?, None)),
        };
        let only = Selection::parse_all(only)?;
        Ok(Self {
            only,
            rules: ignore.iter().map(rule).collect::<Result<_>>()?,
        })
    }

    /// Whether `--only` lets this code through.
    pub fn reports(&self, code: Code) -> bool {
        self.only.contains(code)
    }

    /// The ignored findings, and the others.
    pub fn split(&self, fleet: &Fleet, findings: Vec<Finding>) -> (Vec<Finding>, Vec<Finding>) {
        let is_marked = |subject: &ObjectRef, code| {
            meta_of(fleet, subject).is_some_and(|meta| marks(meta, code))
        };
        let expected_outages: HashSet<_> = (findings.iter())
            .filter(|finding| {
                finding.code == checks::node::offline::CHECK.code()
                    && is_marked(&finding.object, finding.code)
            })
            .map(|finding| finding.id.clone())
            .collect();
        findings.into_iter().partition(|finding| {
            // What merely follows from a node that is meant to be off is expected too. An error never is.
            let merely_follows = finding.severity < Severity::Error
                && finding
                    .caused_by
                    .as_ref()
                    .is_some_and(|cause| expected_outages.contains(cause));
            !self.reports(finding.code)
                || self.matches(finding)
                || merely_follows
                || is_marked(&finding.object, finding.code) && is_about_its_object(finding)
        })
    }

    fn matches(&self, finding: &Finding) -> bool {
        let object = &finding.object;
        let fits = |glob: &WildMatch| {
            glob.matches(&format!(
                "{}/{}",
                object.namespace().unwrap_or_default(),
                object.name
            )) || glob.matches(&object.name)
        };
        self.rules
            .iter()
            .any(|(code, glob)| code.contains(finding.code) && glob.as_ref().is_none_or(fits))
    }
}

/// A record of a marked Node harms the node that holds the record, which is not marked.
fn is_about_its_object(finding: &Finding) -> bool {
    finding.object.kind != NODE || finding.record.is_none()
}

fn meta_of<'a>(fleet: &Fleet<'a>, subject: &ObjectRef) -> Option<&'a Meta> {
    let resource = fleet.snapshot.catalog.resolve(None, &subject.kind.name)?;
    fleet.snapshot.objects.meta(&ObjectRef {
        kind: resource.kind.clone(),
        ..subject.clone()
    })
}

/// The value is `true`, or a list of codes.
fn marks(meta: &Meta, code: Code) -> bool {
    meta.annotations
        .get(annotation::IGNORE)
        .is_some_and(|value| {
            value == "true" || value.split(',').any(|each| each.trim() == code.name())
        })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::analysis::report::{Policy, Report};
    use crate::fleet::Scope;
    use crate::testing::Scene;

    fn outage() -> Scene {
        Scene::healthy()
            .offline("edge-a", 900)
            .terminating("web", 100)
            .record("edge-a", "ConfigMap", "settings", "")
    }

    fn shown(scene: &Scene, ignore: &[&str]) -> (Vec<&'static str>, usize) {
        let ignores = Ignores::new(
            &[],
            &ignore.iter().map(ToString::to_string).collect::<Vec<_>>(),
        )
        .unwrap();
        let report = Report::new(
            &Fleet::new(&scene.snapshot()),
            &Scope::default(),
            &Policy {
                ignores,
                ..Policy::default()
            },
            &Selection::all(),
        );
        assert!(
            report
                .findings
                .iter()
                .flat_map(|each| &each.caused_by)
                .all(|cause| report.findings.iter().any(|each| each.id == *cause))
        );
        (
            report
                .findings
                .iter()
                .map(|finding| finding.code.name())
                .collect(),
            report.summary.ignored,
        )
    }

    #[test]
    fn a_rule_ignores_exactly_what_it_matches() {
        assert_eq!(
            shown(&outage(), &["node-offline=edge-?", "sync-wedged=other/*"]),
            (vec!["sync-wedged", "pod-stuck-terminating"], 1)
        );
        assert_eq!(
            shown(&outage(), &["sync-wedged=plant/set*"]),
            (vec!["node-offline", "pod-stuck-terminating"], 1)
        );
    }

    #[test]
    fn a_node_that_is_meant_to_be_off_still_shows_its_errors() {
        let scene = outage().patch(
            "Node",
            "edge-a",
            json!({"metadata": {"annotations": {annotation::IGNORE: "true"}}}),
        );
        assert_eq!(shown(&scene, &[]), (vec!["sync-wedged"], 2));
    }

    #[test]
    fn the_annotation_may_name_codes() {
        let marked = |codes| {
            outage().patch(
                "ConfigMap",
                "settings",
                json!({"metadata": {"annotations": {annotation::IGNORE: codes}}}),
            )
        };
        assert_eq!(
            [
                shown(&marked("sync-behind, sync-wedged"), &[]).1,
                shown(&marked("sync-behind"), &[]).1
            ],
            [1, 0]
        );
    }
}
