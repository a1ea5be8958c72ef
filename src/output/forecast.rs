//! `forecast` on a terminal: one entry for each workload, with its fix.

use std::collections::HashSet;

use super::Screen;
use super::page::{Page, Tone};
use crate::analysis::{AffectedPod, Forecast};
use crate::words::{count, some_of};

const NODES_NAMED: usize = 4;
const PODS_SHOWN: usize = 4;
const WORKLOADS_SHOWN: usize = 8;
const NOTES_SHOWN: usize = 5;

pub fn draw(forecast: &Forecast, screen: Screen) -> String {
    let mut page = Page::new(screen);

    let nodes = some_of(&forecast.nodes, NODES_NAMED);
    let verb = if forecast.nodes.len() == 1 {
        "is"
    } else {
        "are"
    };
    page.paragraph(
        0,
        Tone::Strong,
        &format!(
            "If {nodes} {verb} offline for {}:",
            forecast.offline_seconds
        ),
    );

    let mut workloads: Vec<_> = forecast.items.chunk_by(|a, b| a.owner == b.owner).collect();
    let shown = screen.room_for(workloads.len(), WORKLOADS_SHOWN);
    if shown < workloads.len() {
        workloads.sort_by_key(|pods| std::cmp::Reverse(pods.len()));
    }
    for pods in &workloads[..shown] {
        page.gap();
        draw_workload(&mut page, pods, screen);
    }
    page.gap();
    page.left_out(0, workloads.len() - shown);

    page.gap();
    let shown = screen.room_for(forecast.notes.len(), NOTES_SHOWN);
    for note in &forecast.notes[..shown] {
        page.labelled(Tone::Faint, "Note:", note);
    }
    page.left_out(0, forecast.notes.len() - shown);

    page.gap();
    page.paragraph(0, forecast.exit().into(), &forecast.verdict());
    page.finish()
}

fn draw_workload(page: &mut Page, pods: &[AffectedPod], screen: Screen) {
    let owner = pods[0].owner.to_string();
    let total = format!("({})", count(pods.len(), "pod"));
    page.hanging(0, 2, &[(Tone::Strong, &owner), (Tone::Warning, &total)]);

    let shown = &pods[..screen.room_for(pods.len(), PODS_SHOWN)];
    for pod in shown {
        page.bullet(2, Tone::Plain, &pod.message);
    }
    page.left_out(2, pods.len() - shown.len());

    // The pods of one workload mostly share their fix.
    let mut given = HashSet::new();
    for pod in shown
        .iter()
        .filter(|pod| given.insert(pod.remedy.summary()))
    {
        page.hanging(
            2,
            5,
            &[(Tone::Strong, "Fix:"), (Tone::Plain, &pod.remedy.summary())],
        );
    }

    // Print each pod's own patch first, because the workload's patch replaces the pods.
    let of_pods = shown
        .iter()
        .filter_map(|pod| pod.remedy.fix_commands().first().copied());
    let of_workload = shown
        .iter()
        .flat_map(|pod| pod.remedy.fix_commands().into_iter().skip(1));
    for command in of_pods
        .chain(of_workload)
        .filter(|command| given.insert(command.to_string()))
    {
        page.command(4, command);
    }
}
