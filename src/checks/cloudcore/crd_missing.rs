use std::collections::BTreeMap;

use crate::checks::evidence;
use crate::checks::{Area, Check, Explanation, Finding, Need, Remedy, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::Fault;
use crate::kubeedge::requirements::{Crd, is_device_group, is_sync_crd};
use crate::model::kinds::device::DEVICE;
use crate::model::kinds::metadata_only::CUSTOM_RESOURCE_DEFINITION;
use crate::model::kinds::record::{CLUSTER_OBJECT_SYNC, OBJECT_SYNC};
use crate::model::{Namespaces, ObjectRef};
use crate::snapshot::GapReason;
use crate::words::some_of;

pub static CHECK: Check = Check {
    name: "cloudcore-crd-missing",
    area: Area::Cloudcore,
    explanation: Explanation {
        severity: "error for the two sync CRDs, and where Devices need it; otherwise info",
        summary: "A CRD that cloudcore's release needs is not served.",
        meaning: "Without ObjectSync or ClusterObjectSync, cloudcore opens no port, while its \
            pod shows as Ready. Any other CRD only takes its own feature with it.",
        mechanism: "Helm installs CRDs once, and never upgrades them. So after an upgrade, a \
            new CRD or a new version of one is missing.",
        releases: "All. The Device API changed its version with v1.15.0, and the node jobs with \
            v1.21.0.",
        defects: &[],
        look_alikes: "A cluster without KubeEdge.",
        fix: "Apply the CRDs of cloudcore's release. cloudcore notices them by itself. \
            Save the objects of a kind before you change its version, because nothing \
            converts them.",
    },
    needs: &[],
    also_reads: &[Need::CloudcorePods, Need::CloudcoreCrds, Need::DEVICES],
    pod_rank: None,
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let has_devices = fleet.snapshot.objects.count(&DEVICE) > 0;
    let (needed, unused): (BTreeMap<_, _>, BTreeMap<_, _>) =
        missing(fleet).into_iter().partition(|(name, _)| {
            is_sync_crd(name)
                || (has_devices
                    && name
                        .split_once('.')
                        .is_some_and(|(_, group)| is_device_group(group)))
        });

    let mut findings = Vec::new();
    if !needed.is_empty() {
        let effect = if needed.keys().any(|name| is_sync_crd(name)) {
            "It opens no port, so no node can connect."
        } else {
            "Devices are not delivered."
        };
        findings.push(finding(fleet, Severity::Error, &needed, effect));
    }
    if !unused.is_empty() {
        findings.push(
            finding(
                fleet,
                Severity::Info,
                &unused,
                "That matters only if you use their features.",
            )
            .qualified("optional"),
        );
    }
    findings
}

/// Each CRD's name, with what shows that it is missing.
fn missing(fleet: &Fleet) -> BTreeMap<String, String> {
    let snapshot = fleet.snapshot;
    let mut missing = BTreeMap::new();

    for logged in fleet.logged(|fault| fault == Fault::CrdMissing) {
        if let (Some(resource), Some(group)) = (&logged.values().resource, &logged.values().group) {
            missing.insert(
                format!("{resource}.{group}"),
                evidence::seen(fleet, &logged),
            );
        }
    }

    let mut unserved: Vec<_> = snapshot
        .cloudcore
        .unserved_crds
        .iter()
        .map(ToString::to_string)
        .collect();
    if snapshot.cloudcore_pods().next().is_some() {
        for kind in [&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC] {
            if snapshot.coverage.gap(kind, &Namespaces::All).reason == GapReason::NotServed {
                unserved.push(format!("{}.{}", kind.plural(), kind.group));
            }
        }
    }
    if let Some(release) = snapshot.cloudcore_version()
        && has_all_crds(fleet)
    {
        let names = Crd::of_release(release).map(Crd::name);
        unserved.extend(names.filter(|name| {
            snapshot
                .find(&ObjectRef::new(&CUSTOM_RESOURCE_DEFINITION, None, name))
                .is_absent()
        }));
    }

    missing.extend(unserved.into_iter().map(|name| {
        (
            name,
            "the API server does not serve it at that release's version".to_owned(),
        )
    }));
    missing
}

/// A list that lacks the CRD of a kind of which there are objects is only a part.
fn has_all_crds(fleet: &Fleet) -> bool {
    let objects = &fleet.snapshot.objects;
    [&OBJECT_SYNC, &CLUSTER_OBJECT_SYNC]
        .into_iter()
        .all(|kind| {
            let crd = ObjectRef::new(
                &CUSTOM_RESOURCE_DEFINITION,
                None,
                &format!("{}.{}", kind.plural(), kind.group),
            );
            objects.count(kind) == 0 || objects.meta(&crd).is_some()
        })
}

fn finding(
    fleet: &Fleet,
    severity: Severity,
    missing: &BTreeMap<String, String>,
    effect: &str,
) -> Finding {
    let noun = if missing.len() == 1 { "CRD" } else { "CRDs" };
    let message = format!(
        "cloudcore needs the {noun} {}, which the cluster lacks. {effect}",
        some_of(missing.keys(), 3)
    );

    let remedy = match fleet.snapshot.cloudcore_version_or_logged() {
        Some(release) => {
            let mut remedy = Remedy::new(format!(
                "Apply them from KubeEdge {release}. If an older version of one holds objects, \
                 save those first."
            ));
            for crd in Crd::of_release(release).filter(|crd| missing.contains_key(&crd.name())) {
                remedy = remedy.fix(fleet.kubectl(&[
                    "apply",
                    "--server-side",
                    "--force-conflicts",
                    "-f",
                    &crd.url(release),
                ]));
            }
            remedy
        }
        None => Remedy::new(
            "Apply them from build/crds in the source of cloudcore's release. With \
             --cloudcore-version, doctor prints the commands.",
        ),
    };

    let mut facts: Vec<_> = missing.values().cloned().collect();
    facts.dedup();
    Finding::of_cloudcore(fleet, CHECK.code(), severity, message, remedy)
        .facts(facts.into_iter().take(3))
}
