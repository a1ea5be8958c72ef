//! Findings as a tree: causes first, their symptoms beneath, and long runs of one kind counted.

use std::collections::HashMap;

use super::page::{Page, Tone};
use crate::checks::{Finding, Severity};
use crate::model::HasMeta;
use crate::model::kinds::node::NODE;
use crate::words::some_of;

/// More findings of one kind than this, side by side, are a run.
const LONGEST_LIST: usize = 3;

pub(super) struct Tree<'a> {
    symptoms: HashMap<Option<&'a str>, Vec<&'a Finding>>,
    is_wide: bool,
}

impl<'a> Tree<'a> {
    pub fn draw(page: &mut Page, findings: &'a [Finding], is_wide: bool) {
        let mut symptoms = HashMap::<_, Vec<_>>::new();
        for finding in findings {
            symptoms
                .entry(finding.caused_by.as_deref())
                .or_default()
                .push(finding);
        }
        let roots = symptoms.remove(&None).unwrap_or_default();
        Self { symptoms, is_wide }.siblings(page, roots, 0);
    }

    fn beneath(&self, finding: &'a Finding) -> &[&'a Finding] {
        self.symptoms
            .get(&Some(finding.id.as_str()))
            .map_or(&[], Vec::as_slice)
    }

    /// The worst severity in a finding's whole branch.
    fn weight(&self, finding: &'a Finding) -> Severity {
        self.beneath(finding)
            .iter()
            .map(|symptom| self.weight(symptom))
            .fold(finding.severity, Severity::max)
    }

    fn siblings(&self, page: &mut Page, mut findings: Vec<&'a Finding>, indent: usize) {
        findings.sort_by_cached_key(|finding| {
            (
                std::cmp::Reverse((self.weight(finding), finding.severity)),
                finding.in_baseline,
                finding.code,
            )
        });
        for run in findings.chunk_by(|a, b| {
            (a.code, a.severity, a.in_baseline) == (b.code, b.severity, b.in_baseline)
        }) {
            let shown = match run[0].severity {
                _ if self.is_wide => run.len(),
                Severity::Info if indent > 0 || run.len() > LONGEST_LIST => 0,
                _ if run.len() > LONGEST_LIST => 1,
                _ => run.len(),
            };
            for finding in &run[..shown] {
                self.entry(page, finding, indent);
                self.siblings(page, self.beneath(finding).to_vec(), indent + 2);
            }
            if shown < run.len() {
                self.counted(page, &run[shown..], shown > 0, indent);
            }
        }
    }

    fn heading(page: &mut Page, finding: &Finding, indent: usize, rest: &str) {
        if indent == 0 {
            page.gap();
        }
        let (branch, severity) = (
            if indent == 0 { "" } else { "└" },
            finding.severity.to_string().to_uppercase(),
        );
        let known = if finding.in_baseline {
            "(in the baseline)"
        } else {
            ""
        };
        let parts = [
            (Tone::Faint, branch),
            (finding.severity.into(), &severity),
            (Tone::Strong, finding.code.name()),
            (Tone::Plain, rest),
            (Tone::Faint, known),
        ];
        page.hanging(indent, 4, &parts);
    }

    fn entry(&self, page: &mut Page, finding: &Finding, indent: usize) {
        Self::heading(page, finding, indent, &finding.place());
        page.paragraph(indent + 2, Tone::Plain, &finding.message);
        if finding.severity == Severity::Info && !self.is_wide {
            return;
        }
        let record = finding
            .record
            .as_ref()
            .filter(|_| self.is_wide)
            .map(|record| format!("record {record}"));
        for fact in finding.evidence.iter().chain(&record) {
            page.hanging(indent + 2, 2, &[(Tone::Faint, "-"), (Tone::Faint, fact)]);
        }
        page.hanging(
            indent + 2,
            5,
            &[
                (Tone::Strong, "Fix:"),
                (Tone::Plain, &finding.remedy.summary),
            ],
        );
        for command in &finding.remedy.commands {
            page.command(indent + 4, command);
        }
    }

    fn counted(&self, page: &mut Page, run: &[&'a Finding], follows_one: bool, indent: usize) {
        let name = |finding: &&Finding| match indent == 0 && finding.object.kind != NODE {
            true => finding.place(),
            false if finding.object.kind == NODE && finding.record.is_none() => {
                finding.object.name.to_string()
            }
            false => finding.object.to_string(),
        };
        let names = some_of(run.iter().map(name), LONGEST_LIST);
        let rest = match (run.len(), follows_one) {
            (1, false) => names,
            (length, false) => format!("× {length}: {names}"),
            (length, true) => format!("× {length} more: {names}"),
        };
        Self::heading(page, run[0], indent, &rest);
        let symptoms = run
            .iter()
            .flat_map(|finding| self.beneath(finding))
            .copied()
            .collect();
        self.siblings(page, symptoms, indent + 2);
    }
}
