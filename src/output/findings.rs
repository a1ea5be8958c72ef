//! Findings as a tree: causes first, their symptoms beneath, and many of one sort counted.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::page::{Page, Tone};
use super::{Screen, remedy};
use crate::checks::{Finding, Severity};
use crate::model::kinds::node::NODE;
use crate::words::some_of;

/// More findings of one sort than this, side by side, are counted and not listed.
const LONGEST_LIST: usize = 3;

pub(super) fn draw(page: &mut Page, findings: &[Finding], screen: Screen) {
    let mut roots = Vec::new();
    let mut symptoms = HashMap::<_, Vec<_>>::new();
    for finding in findings {
        match &finding.caused_by {
            Some(cause) => symptoms.entry(cause.as_str()).or_default().push(finding),
            None => roots.push(finding),
        }
    }

    Tree { symptoms, screen }.draw_siblings(page, roots, 0);
}

struct Tree<'a> {
    /// By the id of their cause.
    symptoms: HashMap<&'a str, Vec<&'a Finding>>,
    screen: Screen,
}

impl<'a> Tree<'a> {
    fn symptoms_of(&self, finding: &Finding) -> &[&'a Finding] {
        self.symptoms
            .get(finding.id.as_str())
            .map_or(&[], Vec::as_slice)
    }

    fn worst_in_branch(&self, finding: &Finding) -> Severity {
        let of_symptoms = self
            .symptoms_of(finding)
            .iter()
            .map(|symptom| self.worst_in_branch(symptom));
        of_symptoms.fold(finding.severity, Severity::max)
    }

    fn draw_siblings(&self, page: &mut Page, mut findings: Vec<&'a Finding>, indent: usize) {
        findings.sort_by_cached_key(|finding| {
            let worst_first = Reverse((self.worst_in_branch(finding), finding.severity));
            (worst_first, finding.in_baseline, finding.code)
        });

        let sort_of = |finding: &Finding| (finding.code, finding.severity, finding.in_baseline);
        for group in findings.chunk_by(|a, b| sort_of(a) == sort_of(b)) {
            let (shown, counted) = group.split_at(self.how_many_to_show(group, indent));

            for finding in shown {
                self.draw_in_full(page, finding, indent);
                self.draw_siblings(page, self.symptoms_of(finding).to_vec(), indent + 2);
            }

            if !counted.is_empty() {
                draw_heading(
                    page,
                    counted[0],
                    indent,
                    &summarize(counted, !shown.is_empty(), indent),
                );
                let symptoms = counted.iter().flat_map(|finding| self.symptoms_of(finding));
                self.draw_siblings(page, symptoms.copied().collect(), indent + 2);
            }
        }
    }

    fn how_many_to_show(&self, group: &[&Finding], indent: usize) -> usize {
        let is_long = group.len() > LONGEST_LIST;
        let is_symptom = indent > 0;

        if self.screen.wide {
            group.len()
        } else if group[0].severity == Severity::Info && (is_symptom || is_long) {
            0
        } else if is_long {
            1
        } else {
            group.len()
        }
    }

    fn draw_in_full(&self, page: &mut Page, finding: &Finding, indent: usize) {
        draw_heading(page, finding, indent, &finding.place());

        let indent = indent + 2;
        page.paragraph(indent, Tone::Plain, &finding.message);
        if finding.severity == Severity::Info && !self.screen.wide {
            return;
        }

        for fact in &finding.evidence {
            page.bullet(indent, Tone::Faint, fact);
        }
        if let Some(record) = &finding.record
            && self.screen.wide
        {
            page.bullet(indent, Tone::Faint, &format!("the ObjectSync is {record}"));
        }

        remedy::draw(page, indent, &finding.remedy);
    }
}

fn draw_heading(page: &mut Page, finding: &Finding, indent: usize, subject: &str) {
    let is_root = indent == 0;
    if is_root {
        page.gap();
    }

    let severity = finding.severity.to_string().to_uppercase();
    let parts = [
        (Tone::Faint, if is_root { "" } else { "└" }),
        (finding.severity.into(), &severity),
        (Tone::Strong, finding.code.name()),
        (Tone::Plain, subject),
        (
            Tone::Faint,
            if finding.in_baseline {
                "(in the baseline)"
            } else {
                ""
            },
        ),
    ];
    page.hanging(indent, 4, &parts);
}

/// `× 200: edge-1, edge-2, edge-3 and 197 more`.
fn summarize(findings: &[&Finding], follows_one: bool, indent: usize) -> String {
    let name = |finding: &&Finding| {
        let object = &finding.object;
        if object.kind == NODE && finding.record.is_none() {
            object.name.to_string()
        } else if object.kind == NODE {
            // It is one node's copy of a Node, which may be another node.
            format!("the Node object {}", object.name)
        } else if indent > 0 {
            // A symptom stands under its node already.
            object.to_string()
        } else {
            finding.place()
        }
    };
    let names = some_of(findings.iter().map(name), LONGEST_LIST);

    match findings.len() {
        count if follows_one => format!("× {count} more: {names}"),
        1 => names,
        count => format!("× {count}: {names}"),
    }
}
