//! JUnit XML: a suite for each cluster, and a case for each finding, quiet check, skipped check and failed read.

use crate::analysis::report::{Checked, Report};
use crate::checks::{Code, Finding};
use crate::model::HasMeta;
use crate::model::printable;

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Passed,
    Failure,
    Error,
    Skipped,
}

struct Case {
    class: &'static str,
    name: String,
    outcome: Outcome,
    message: String,
    detail: Vec<String>,
}

pub(super) fn render(clusters: &[Checked]) -> String {
    let suites: Vec<Vec<Case>> = clusters.iter().map(cases).collect();
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"kubectl edge doctor\" {}>\n",
        counts(suites.iter().flatten())
    );
    for (cluster, cases) in clusters.iter().zip(&suites) {
        let timestamp = cluster
            .report
            .as_ref()
            .map(|report| format!(" timestamp=\"{}\"", report.as_of.format("%FT%T")))
            .unwrap_or_default();
        xml += &format!(
            "  <testsuite name=\"{}\" {}{timestamp}>\n",
            escaped(&cluster.context),
            counts(cases.iter())
        );
        xml.extend(cases.iter().map(element));
        xml += "  </testsuite>\n";
    }
    xml + "</testsuites>\n"
}

fn cases(cluster: &Checked) -> Vec<Case> {
    let case = |class, name: &str, outcome, message: &str| Case {
        class,
        name: name.into(),
        outcome,
        message: message.into(),
        detail: Vec::new(),
    };
    let report = match &cluster.report {
        Ok(report) => report,
        Err(error) => return vec![case("read", "cluster", Outcome::Error, &error.to_string())],
    };
    let mut cases: Vec<_> = report
        .findings
        .iter()
        .map(|finding| of_finding(report, finding))
        .collect();
    cases.extend(report.ignored.iter().map(|finding| {
        case(
            finding.code.name(),
            &finding.id,
            Outcome::Skipped,
            "ignored",
        )
    }));
    cases.extend(
        report
            .failed_reads
            .iter()
            .map(|failure| case("read", failure, Outcome::Error, failure)),
    );
    cases.extend(report.skipped.iter().map(|skipped| {
        case(
            skipped.code.name(),
            skipped.code.name(),
            Outcome::Skipped,
            &skipped.lack.to_string(),
        )
    }));
    let quiet: Vec<_> = Code::all()
        .filter(|code| {
            report.asked_for.contains(code) && !cases.iter().any(|case| case.class == code.name())
        })
        .map(Code::name)
        .collect();
    cases.extend(
        quiet
            .into_iter()
            .map(|code| case(code, code, Outcome::Passed, "")),
    );
    cases
}

fn of_finding(report: &Report, finding: &Finding) -> Case {
    let message = format!(
        "{}: {}: {}",
        finding.severity,
        finding.place(),
        finding.message
    );
    let remedy = std::iter::once(&finding.remedy.summary).chain(&finding.remedy.commands);
    Case {
        class: finding.code.name(),
        name: finding.id.clone(),
        outcome: if report.is_failed_by(finding) {
            Outcome::Failure
        } else {
            Outcome::Passed
        },
        detail: std::iter::once(&message)
            .chain(&finding.evidence)
            .chain(remedy)
            .cloned()
            .collect(),
        message,
    }
}

fn counts<'a>(cases: impl Iterator<Item = &'a Case> + Clone) -> String {
    let [failures, errors, skipped] = [Outcome::Failure, Outcome::Error, Outcome::Skipped]
        .map(|outcome| cases.clone().filter(|case| case.outcome == outcome).count());
    format!(
        "tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\"",
        cases.count()
    )
}

fn element(case: &Case) -> String {
    let (message, detail) = (
        escaped(&case.message),
        case.detail
            .iter()
            .map(|line| escaped(line))
            .collect::<Vec<_>>()
            .join("\n"),
    );
    let body = match case.outcome {
        Outcome::Passed if detail.is_empty() => String::new(),
        Outcome::Passed => format!("<system-out>{detail}</system-out>"),
        Outcome::Failure => format!(
            "<failure type=\"{}\" message=\"{message}\">{detail}</failure>",
            case.class
        ),
        Outcome::Error => format!("<error message=\"{message}\"/>"),
        Outcome::Skipped => format!("<skipped message=\"{message}\"/>"),
    };
    format!(
        "    <testcase classname=\"{}\" name=\"{}\">{body}</testcase>\n",
        case.class,
        escaped(&case.name)
    )
}

fn escaped(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
