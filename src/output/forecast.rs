//! `forecast` on a terminal: one entry for each workload, with its patch.

use super::page::{Page, Tone};
use super::report_table::tone_of;
use crate::analysis::Forecast;
use crate::words::{count, some_of};

const PODS_SHOWN: usize = 4;

pub fn table(forecast: &Forecast, is_wide: bool) -> String {
    let mut page = Page::new();
    let verb = if forecast.nodes.len() == 1 {
        "is"
    } else {
        "are"
    };
    page.paragraph(
        0,
        Tone::Strong,
        &format!(
            "If {} {verb} offline for {}:",
            some_of(&forecast.nodes, 4),
            forecast.offline_seconds
        ),
    );
    for pods in forecast.items.chunk_by(|a, b| a.owner == b.owner) {
        page.gap();
        page.hanging(
            0,
            2,
            &[
                (Tone::Strong, &pods[0].owner.to_string()),
                (Tone::Warning, &format!("({})", count(pods.len(), "pod"))),
            ],
        );
        let shown = if is_wide || pods.len() <= PODS_SHOWN + 1 {
            pods.len()
        } else {
            PODS_SHOWN
        };
        for pod in &pods[..shown] {
            page.hanging(
                2,
                2,
                &[(
                    Tone::Plain,
                    &format!("- {} on {}: {}", pod.name, pod.node, pod.message),
                )],
            );
        }
        if shown < pods.len() {
            page.paragraph(
                2,
                Tone::Faint,
                &format!("- and {} more; -o wide lists them", pods.len() - shown),
            );
        }
        let mut given = Vec::new();
        for remedy in pods[..shown].iter().map(|pod| &pod.remedy) {
            if !given.contains(&&remedy.summary) {
                page.hanging(
                    2,
                    5,
                    &[(Tone::Strong, "Fix:"), (Tone::Plain, &remedy.summary)],
                );
                given.push(&remedy.summary);
            }
            for command in &remedy.commands {
                if !given.contains(&command) {
                    page.command(4, command);
                    given.push(command);
                }
            }
        }
    }
    page.gap();
    forecast
        .notes
        .iter()
        .for_each(|note| page.hanging(0, 2, &[(Tone::Faint, "Note:"), (Tone::Faint, note)]));
    page.gap();
    page.paragraph(0, tone_of(forecast.exit()), &forecast.verdict());
    page.finish()
}
