//! Each cause as a card, with its symptoms inside it.

use maud::{Markup, html};

use crate::checks::{Finding, Severity};
use crate::output::outline::{self, Branch};
use crate::output::remedy;

pub(super) fn render(findings: &[Finding]) -> Markup {
    html! {
        @if !findings.is_empty() {
            h2 { "What is wrong, and what to do" }
            @for root in outline::of(findings, false) { (branch(&root)) }
        }
    }
}

fn branch(branch: &Branch) -> Markup {
    let finding = branch.finding;
    html! {
        section class={ "finding " (finding.severity) } {
            h3 {
                span class={ "badge " (finding.severity) } { (finding.severity) } " "
                code { (finding.code) } " " (branch.subject)
                @if finding.in_baseline { span.faint { " (in the baseline)" } }
            }
            @if !branch.is_counted {
                p { (finding.message) }
                @if finding.severity > Severity::Info { (details(finding)) }
            }
            @if !branch.symptoms.is_empty() {
                p.leads { "This leads to:" }
                @for symptom in &branch.symptoms { (self::branch(symptom)) }
            }
        }
    }
}

fn details(finding: &Finding) -> Markup {
    html! {
        ul.faint { @for fact in &finding.evidence { li { (fact) } } }
        p { b { (remedy::label(&finding.remedy)) } " " (finding.remedy.summary()) }
        @for group in remedy::commands(&finding.remedy, false) {
            @if let Some(title) = group.title { p.faint { (title) } }
            @for command in &group.shown { pre { (command) } }
            @if let Some(note) = group.left_out() { p.faint { (note) } }
        }
    }
}
