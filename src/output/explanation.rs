//! `explain`, and the page in the docs that has the same text.

use serde::Serialize;

use super::page::{Page, Tone};
use crate::checks::Code;
use crate::kubeedge::defect::DEFECTS;
use crate::kubeedge::release::COMPATIBILITY;
use crate::model::HasMeta;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    name: &'static str,
    code: &'static str,
    severity: &'static str,
    summary: &'static str,
    meaning: &'static str,
    mechanism: &'static str,
    releases: &'static str,
    defects: Vec<String>,
    look_alikes: &'static str,
    fix: &'static str,
}

impl Explanation {
    pub fn of(code: Code) -> Self {
        let crate::checks::Explanation {
            severity,
            summary,
            meaning,
            mechanism,
            releases,
            look_alikes,
            fix,
            defects,
        } = code.check().explanation;
        let (code, defects) = (code.name(), defects.iter());
        let defects = defects
            .map(|defect| {
                format!(
                    "In {}, {}: {}.",
                    defect.component,
                    defect.summary,
                    defect.releases()
                )
            })
            .collect();
        Self {
            name: code,
            code,
            severity,
            summary,
            meaning,
            mechanism,
            releases,
            defects,
            look_alikes,
            fix,
        }
    }

    fn sections(&self) -> [(&str, &str, &[String]); 6] {
        [
            ("Severity", self.severity, &[]),
            ("What it means", self.meaning, &[]),
            ("Mechanism", self.mechanism, &[]),
            ("Releases affected", self.releases, &self.defects),
            ("Look-alikes", self.look_alikes, &[]),
            ("Fix", self.fix, &[]),
        ]
    }

    pub fn text(&self) -> String {
        let mut page = Page::new();
        page.hanging(
            0,
            2,
            &[
                (Tone::Strong, &format!("{}:", self.code)),
                (Tone::Plain, self.summary),
            ],
        );
        for (title, text, bullets) in self.sections() {
            page.gap();
            page.paragraph(0, Tone::Strong, title);
            page.paragraph(2, Tone::Plain, text);
            bullets.iter().for_each(|bullet| {
                page.hanging(2, 2, &[(Tone::Plain, "-"), (Tone::Plain, bullet)])
            });
        }
        page.finish()
    }

    pub fn markdown(&self) -> String {
        let mut text = format!("## {}\n\n{}\n", self.code, self.summary);
        for (title, body, bullets) in self.sections() {
            text += &format!(
                "\n**{title}:** {body}\n{}",
                if bullets.is_empty() { "" } else { "\n" }
            );
            text.extend(bullets.iter().map(|bullet| format!("- {bullet}\n")));
        }
        text
    }
}

pub fn index() -> String {
    let (mut page, widest) = (
        Page::new(),
        Code::all()
            .map(Code::check)
            .map(|check| check.name.len())
            .max()
            .unwrap_or_default(),
    );
    for check in Code::all().map(Code::check) {
        let code = format!("{:widest$} ", check.name);
        page.pieces(
            0,
            widest + 2,
            std::iter::once((Tone::Strong, code.as_str())).chain(
                check
                    .explanation
                    .summary
                    .split(' ')
                    .map(|word| (Tone::Plain, word)),
            ),
        );
    }
    page.finish()
}

pub fn manual() -> String {
    let mut text = String::from(
        "# Finding codes\n\nThis page is the output of `kubectl edge explain -o markdown`.\n\n| Code | Meaning |\n|---|---|\n",
    );
    text.extend(Code::all().map(Code::check).map(|check| {
        format!(
            "| [`{0}`](#{0}) | {1} |\n",
            check.name, check.explanation.summary
        )
    }));
    text.extend(Code::all().map(|check| format!("\n{}", Explanation::of(check).markdown())));
    text += "\n## Known defects\n\n| Defect | Component | Effect | Releases |\n|---|---|---|---|\n";
    text.extend(DEFECTS.iter().map(|defect| {
        format!(
            "| {} | {} | {} | {} |\n",
            defect.name,
            defect.component,
            defect.summary,
            defect.releases()
        )
    }));
    text += "\n## Kubernetes compatibility\n\nAs KubeEdge's READMEs give it. Of a newer release nothing is assumed.\n\n| KubeEdge | Kubernetes |\n|---|---|\n";
    text.extend(COMPATIBILITY.iter().map(|(minor, range)| {
        format!("| 1.{minor} | 1.{} to 1.{} |\n", range.start(), range.end())
    }));
    text
}
