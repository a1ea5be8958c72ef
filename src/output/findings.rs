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
const MOST_WORKLOADS: usize = 5;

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
            (
                worst_first,
                finding.in_baseline,
                finding.code,
                finding.among_nodes.map(|_| finding.object.clone()),
            )
        });

        let sort_of = |finding: &Finding| (finding.code, finding.severity, finding.in_baseline);
        for group in findings.chunk_by(|a, b| sort_of(a) == sort_of(b)) {
            let entries: Vec<_> = group.chunk_by(|a, b| self.is_one_entry(a, b)).collect();
            let (shown, counted) = entries.split_at(self.how_many_to_show(&entries, indent));

            for entry in shown {
                self.draw_in_full(page, entry, indent);
                self.draw_symptoms(page, entry, indent);
            }

            if !counted.is_empty() {
                draw_heading(
                    page,
                    counted[0][0],
                    indent,
                    &summarize(counted, !shown.is_empty(), indent),
                );
                self.draw_symptoms(page, &counted.concat(), indent);
            }
        }
    }

    fn draw_symptoms(&self, page: &mut Page, causes: &[&Finding], indent: usize) {
        let symptoms = causes.iter().flat_map(|finding| self.symptoms_of(finding));
        self.draw_siblings(page, symptoms.copied().collect(), indent + 2);
    }

    /// The same failure of one workload on many nodes is shown once.
    fn is_one_entry(&self, a: &Finding, b: &Finding) -> bool {
        !self.screen.wide && a.among_nodes.is_some() && a.object == b.object
    }

    fn how_many_to_show(&self, group: &[&[&Finding]], indent: usize) -> usize {
        let is_long = group.len() > LONGEST_LIST;
        let is_symptom = indent > 0;

        if self.screen.wide {
            group.len()
        } else if group[0][0].severity == Severity::Info && (is_symptom || is_long) {
            0
        } else if is_long && group[0][0].among_nodes.is_some() {
            // Different workloads fail for different reasons.
            self.screen.room_for(group.len(), MOST_WORKLOADS)
        } else if is_long {
            1
        } else {
            group.len()
        }
    }

    fn draw_in_full(&self, page: &mut Page, entry: &[&Finding], indent: usize) {
        let finding = entry[0];
        let mut subject = place_of(entry);
        if entry.len() > 1 {
            subject += &format!(
                ": {}",
                some_of(
                    entry.iter().filter_map(|finding| finding.node.as_ref()),
                    LONGEST_LIST
                )
            );
        }
        draw_heading(page, finding, indent, &subject);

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

/// `DaemonSet plant/agent on 37 of 200 nodes`.
fn place_of(entry: &[&Finding]) -> String {
    match entry[0].among_nodes {
        Some(total) if entry.len() > 1 => {
            format!("{} on {} of {total} nodes", entry[0].object, entry.len())
        }
        _ => entry[0].place(),
    }
}

/// `× 200: edge-1, edge-2, edge-3 and 197 more`.
fn summarize(entries: &[&[&Finding]], follows_one: bool, indent: usize) -> String {
    let name = |entry: &&[&Finding]| {
        let finding = entry[0];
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
            place_of(entry)
        }
    };
    let names = some_of(entries.iter().map(name), LONGEST_LIST);

    match entries.len() {
        count if follows_one => format!("× {count} more: {names}"),
        1 => names,
        count => format!("× {count}: {names}"),
    }
}
