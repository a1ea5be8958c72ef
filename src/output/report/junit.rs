//! JUnit XML: a suite for each cluster, and a case for each finding, check and failed read.

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::analysis::report::{ClusterReport, NewerRelease, Report};
use crate::checks::{Code, Finding};
use crate::model::printable;
use crate::output::remedy;

pub(super) fn render(clusters: &[ClusterReport]) -> String {
    let mut document = quick_junit::Report::new("kubectl edge doctor");
    document.add_test_suites(clusters.iter().map(suite));
    document
        .to_string()
        .expect("writing to a string cannot fail")
}

fn suite(cluster: &ClusterReport) -> TestSuite {
    let mut suite = TestSuite::new(&cluster.context);

    match &cluster.report {
        Ok(report) => {
            // JUnit's schema has no time zone, which quick-junit's own timestamp would add.
            suite
                .extra
                .insert("timestamp".into(), report.as_of.format("%FT%T").into());
            suite.add_test_cases(cases(report));
        }
        Err(error) => {
            suite.add_test_case(failed_read("cluster", &error.to_string()));
        }
    }
    suite
}

fn cases(report: &Report) -> Vec<TestCase> {
    let mut cases: Vec<_> = report
        .findings
        .iter()
        .map(|finding| of_finding(report, finding))
        .collect();

    for finding in &report.ignored {
        cases.push(skipped(finding.code, &finding.id, "ignored"));
    }
    for failure in &report.failed_reads {
        cases.push(failed_read(failure, failure));
    }
    for check in &report.skipped {
        cases.push(skipped(
            check.code,
            check.code.name(),
            &check.lack.to_string(),
        ));
    }
    if let Some(note) = NewerRelease::note(&report.versions.newer_than_known) {
        let mut status = TestCaseStatus::skipped();
        status.set_message(note);
        cases.push(case("release", "known release", status));
    }

    for code in report
        .asked_for
        .iter()
        .filter(|code| has_passed(report, **code))
    {
        cases.push(case(code.name(), code.name(), TestCaseStatus::success()));
    }
    cases
}

/// A check that is not applicable has neither passed nor been skipped, so it gets no test case.
fn has_passed(report: &Report, code: Code) -> bool {
    let mut not_run = report.skipped.iter().chain(&report.not_applicable);
    let mut findings = report.findings.iter().chain(&report.ignored);
    !findings.any(|finding| finding.code == code) && !not_run.any(|check| check.code == code)
}

fn of_finding(report: &Report, finding: &Finding) -> TestCase {
    let message = format!("{}: {}", finding.severity, finding.message);

    let mut lines = vec![message.as_str()];
    lines.extend(finding.evidence.iter().map(String::as_str));
    let summary = finding.remedy.summary();
    lines.push(&summary);
    for group in remedy::commands(&finding.remedy, true) {
        lines.extend(group.title.into_iter().chain(group.shown));
    }
    let description = Vec::from_iter(lines.into_iter().map(printable)).join("\n");

    if !report.is_failed_by(finding) {
        let mut passed = case(finding.code.name(), &finding.id, TestCaseStatus::success());
        passed.set_system_out(description);
        return passed;
    }

    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status
        .set_type(finding.code.name())
        .set_message(printable(&message).as_ref())
        .set_description(description);
    case(finding.code.name(), &finding.id, status)
}

fn skipped(code: Code, name: &str, reason: &str) -> TestCase {
    let mut status = TestCaseStatus::skipped();
    status.set_message(printable(reason).as_ref());
    case(code.name(), name, status)
}

fn failed_read(name: &str, message: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(printable(message).as_ref());
    case("read", name, status)
}

fn case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(name, status);
    case.set_classname(class);
    case
}
