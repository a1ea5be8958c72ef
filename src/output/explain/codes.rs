//! The explanation of a finding code.

use serde::Serialize;

use crate::checks::{Area, Code, code_of_signature};
use crate::kubeedge::defect::{DEFECTS, Defect};
use crate::kubeedge::release::COMPATIBILITY;
use crate::kubeedge::signatures::{self, Meaning};
use crate::output::page::{Page, Tone};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CodeExplanation {
    name: Code,
    code: Code,
    area: Area,
    severity: &'static str,
    summary: &'static str,
    meaning: &'static str,
    mechanism: &'static str,
    releases: &'static str,
    defects: Vec<String>,
    look_alikes: &'static str,
    fix: &'static str,
    /// What must hold before the steps of the fix.
    guards: Vec<String>,
    /// Examples of log lines that cause this finding.
    log_lines: Vec<LogLine>,
}

#[derive(Serialize)]
struct LogLine {
    releases: &'static str,
    sample: &'static str,
}

struct Section<'a> {
    title: &'static str,
    text: &'static str,
    bullets: &'a [String],
}

impl CodeExplanation {
    pub fn of(code: Code) -> Self {
        let explanation = &code.check().explanation;
        let describe = |defect: &&Defect| {
            format!(
                "In {}, {}: {}.",
                defect.component,
                defect.summary,
                defect.releases()
            )
        };

        Self {
            name: code,
            code,
            area: code.area(),
            severity: explanation.severity,
            summary: explanation.summary,
            meaning: explanation.meaning,
            mechanism: explanation.mechanism,
            releases: explanation.releases,
            defects: explanation.defects.iter().map(describe).collect(),
            look_alikes: explanation.look_alikes,
            fix: explanation.fix,
            guards: explanation.guards.iter().map(|guard| guard.conditions().to_owned()).collect(),
            log_lines: signatures::all()
                .filter(|signature| matches!(signature.meaning, Meaning::Fault(fault) if code_of_signature(signature, fault) == code))
                .map(|signature| LogLine { releases: signature.releases, sample: signature.sample })
                .collect(),
        }
    }

    fn sections(&self) -> [Section<'_>; 6] {
        let section = |title, text| Section {
            title,
            text,
            bullets: &[],
        };
        [
            section("Severity", self.severity),
            section("What it means", self.meaning),
            section("Why it happens", self.mechanism),
            Section {
                bullets: &self.defects,
                ..section("Releases affected", self.releases)
            },
            section("Look-alikes", self.look_alikes),
            Section {
                bullets: &self.guards,
                ..section("Fix", self.fix)
            },
        ]
    }

    pub fn draw(&self, page: &mut Page) {
        page.labelled(Tone::Strong, &format!("{}:", self.code), self.summary);

        for section in self.sections() {
            page.gap();
            page.paragraph(0, Tone::Strong, section.title);
            page.paragraph(2, Tone::Plain, section.text);
            for bullet in section.bullets {
                page.bullet(2, Tone::Plain, bullet);
            }
        }
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("## {}\n\n{}\n", self.code, self.summary);

        for section in self.sections() {
            text += &format!("\n**{}:** {}\n", section.title, section.text);
            if !section.bullets.is_empty() {
                text += "\n";
                text.extend(section.bullets.iter().map(|bullet| format!("- {bullet}\n")));
            }
        }
        text
    }
}

/// Every code, and the tables of releases that the checks use.
pub(super) fn manual() -> String {
    let mut text = String::from(
        "# Finding codes\n\nThis page is the output of `kubectl edge explain -o markdown`.\n",
    );

    text += "\n| Code | Area | Meaning |\n|---|---|---|\n";
    for code in Code::all() {
        text += &format!(
            "| [`{code}`](#{code}) | {} | {} |\n",
            code.area().name(),
            code.check().explanation.summary
        );
    }
    for code in Code::all() {
        text += &format!("\n{}", CodeExplanation::of(code).markdown());
    }

    text += "\n## Known defects\n\n| Defect | Component | Effect | Releases \
        |\n|---|---|---|---|\n";
    for defect in DEFECTS {
        text += &format!(
            "| {} | {} | {} | {} |\n",
            defect.name,
            defect.component,
            defect.summary,
            defect.releases()
        );
    }

    text += "\n## Kubernetes compatibility\n\n";
    text += "As KubeEdge's READMEs give it. Nothing is assumed of a newer release.\n";
    text += "\n| KubeEdge | Kubernetes |\n|---|---|\n";
    for (minor, range) in &COMPATIBILITY {
        text += &format!("| 1.{minor} | 1.{} to 1.{} |\n", range.start(), range.end());
    }
    text
}
