//! What a node says that it runs, compared with what the API says.

use super::Fleet;
use crate::model::kinds::pod::Pod;
use crate::model::{Span, Time};
use crate::snapshot::{Lookup, Probe, RunningPod, Summary};

/// A summary and a dump that were saved this close together show one moment.
const SAME_MOMENT: Span = Span::minutes(2);
/// The kubelet lists a container once it has sampled it.
const TIME_TO_BE_LISTED: Span = Span::seconds(30);

/// Whether a pod of the API runs on its device.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnDevice {
    Runs,
    /// The API says that it runs, and it does not.
    Missing,
    /// The API does not say that it runs either.
    NotRunning,
    Unknown,
}

impl<'a> Fleet<'a> {
    /// The node's answer, unless it was saved at another moment than the cluster's state.
    pub fn current_probe(&self, node: &str) -> Option<&'a Probe> {
        let probe = self.snapshot.probe_of(node)?;
        let clock = probe.summary().and_then(|summary| summary.clock);

        let is_near =
            |clock: Time| clock - self.now <= SAME_MOMENT && self.now - clock <= SAME_MOMENT;
        (probe.time.is_some() || clock.is_none_or(is_near)).then_some(probe)
    }

    /// What runs on the node, and has neither an object nor a record that would stop it.
    /// One look does not show these to be ghosts.
    pub fn pods_unknown_to_api<'p>(
        &self,
        probe: &'p Probe,
    ) -> impl Iterator<Item = &'p RunningPod> {
        let running = probe
            .summary()
            .into_iter()
            .flat_map(|summary| &summary.pods);

        running.filter(|running| {
            let is_gone = match self.snapshot.pod(&running.reference()) {
                Lookup::Present(pod) => {
                    pod.metadata.uid != running.uid
                        && !pod.is_mirror()
                        && !pod.metadata.is_manifest()
                }
                Lookup::Absent => true,
                Lookup::Unknown => false,
            };
            let record = self
                .snapshot
                .record(&probe.node, Some(&running.namespace), &running.uid);
            is_gone && !running.is_static && record.is_absent()
        })
    }

    /// What runs by the API, and is not in the node's list. One look does not show these to be
    /// missing.
    pub fn pods_not_on_device(&self, probe: &Probe) -> impl Iterator<Item = &'a Pod> {
        self.pods_on(&probe.node)
            .filter(|pod| is_only_in_api(pod, probe))
    }

    pub fn on_device(&self, pod: &Pod) -> OnDevice {
        let probe = pod.node_name().and_then(|node| self.current_probe(node));
        let Some((probe, summary)) = probe.and_then(|probe| Some((probe, probe.summary()?))) else {
            return OnDevice::Unknown;
        };

        if lists(summary, pod) {
            return OnDevice::Runs;
        }
        if !runs_by_status(pod) {
            return OnDevice::NotRunning;
        }

        let is_confirmed = probe.time.is_none() || probe.disputed_uids.contains(&pod.metadata.uid);
        let has_run_long_enough = summary
            .clock
            .or(probe.time)
            .zip(running_since(pod))
            .is_some_and(|(now, since)| now - since >= TIME_TO_BE_LISTED);
        if is_only_in_api(pod, probe) && is_confirmed && has_run_long_enough {
            OnDevice::Missing
        } else {
            OnDevice::Unknown
        }
    }

    /// How far the device's clock is ahead of the API server's.
    pub fn clock_offset(&self, node: &str) -> Option<Span> {
        let probe = self.snapshot.probe_of(node)?;
        Some(probe.summary()?.clock? - probe.time?)
    }
}

fn is_only_in_api(pod: &Pod, probe: &Probe) -> bool {
    runs_by_status(pod)
        && pod.is_active()
        && !pod.is_mirror()
        && probe.summary().is_some_and(|summary| !lists(summary, pod))
}

/// A mirror pod has another UID than the static pod that it stands for.
fn lists(summary: &Summary, pod: &Pod) -> bool {
    summary.pods.iter().any(|running| {
        running.uid == pod.metadata.uid
            || (pod.is_mirror() && running.reference() == pod.reference())
    })
}

/// A pod whose containers all wait to be restarted is in phase Running too, and is not listed.
fn runs_by_status(pod: &Pod) -> bool {
    pod.is_running() && running_since(pod).is_some()
}

/// By the device's clock.
fn running_since(pod: &Pod) -> Option<Time> {
    let containers = &pod.status.container_statuses;
    if !containers.iter().any(|container| container.has_state()) {
        return pod.status.start_time;
    }
    containers
        .iter()
        .filter_map(|container| container.running_since())
        .min()
}
