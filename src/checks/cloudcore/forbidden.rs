use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::checks::evidence;
use crate::checks::finding::PossibleCause;
use crate::checks::{Area, Check, Explanation, Finding, Need, Remedy, Severity};
use crate::fleet::{Fleet, quoted};
use crate::kubeedge::Fault;
use crate::kubeedge::requirements::{PERMISSIONS, Permission, is_device_group};
use crate::model::kinds::device::DEVICE;
use crate::snapshot::Denial;
use crate::words::some_of;

pub static CHECK: Check = Check {
    name: "cloudcore-forbidden",
    area: Area::Cloudcore,
    explanation: Explanation {
        severity: "error; info if nothing is known to need the permission",
        summary: "cloudcore lacks an RBAC permission.",
        meaning: "Its log has the API server's refusal, or a SubjectAccessReview says so. What \
            needs the permission fails without a word anywhere else: pods wait for their \
            token, or Devices are never sent.",
        mechanism: "Nodes reach the API only through cloudcore, with its permissions. A role \
            from an older release lacks what a newer one needs, and some shipped roles have \
            gaps.",
        releases: "All. The role of v1.23 lacks devicestatuses, without which no Device is \
            delivered. From v1.21.1 it also lacks four permissions that requireAuthorization needs.",
        defects: &[],
        look_alikes: "cloudcore watches several kinds whether or not they are used, and logs \
            each refusal every minute, to no harm.",
        fix: "Apply the ClusterRole and the binding that the finding prints.",
    },
    needs: &[],
    also_reads: &[
        Need::CloudcorePods,
        Need::CloudcoreSettings,
        Need::CloudcoreAccess,
        Need::DEVICES,
    ],
    pod_rank: None,
    run,
};

inventory::submit!(&CHECK);

/// The finding that cloudcore may not use this resource, as the cause of another.
pub(in crate::checks) fn as_cause(fleet: &Fleet, resource: &str) -> PossibleCause {
    let finding = Finding::of_cloudcore(
        fleet,
        CHECK.code(),
        Severity::Error,
        String::new(),
        Remedy::new(""),
    );
    PossibleCause::Error(finding.qualified(resource).id)
}

/// What cloudcore may not do with one resource.
#[derive(Default)]
struct Gap<'a> {
    user: &'a str,
    verbs: BTreeSet<&'a str>,
    facts: BTreeSet<String>,
}

fn run(fleet: &Fleet) -> Vec<Finding> {
    let mut gaps = BTreeMap::<(&str, &str), Gap>::new();
    let denials = fleet.snapshot.cloudcore.denials.as_deref();

    for Denial {
        user,
        verb,
        resource,
        group,
    } in denials.unwrap_or_default()
    {
        let gap = gaps.entry((without_status(resource), group)).or_default();
        gap.user = user;
        gap.verbs.insert(verb);
        gap.facts.insert("a SubjectAccessReview says so".into());
    }

    for logged in fleet.logged(|fault| fault == Fault::Forbidden) {
        let values = logged.values();
        let (Some(user), Some(verb), Some(resource)) =
            (&values.user, &values.verb, &values.resource)
        else {
            continue;
        };
        let key = (
            without_status(resource),
            values.group.as_deref().unwrap_or(""),
        );

        // The API server's word of today counts for more than the log's.
        let was_reviewed = denials.is_some()
            && (fleet.snapshot.requires_authorization()
                || !Permission::is_for_authorization(resource))
            && PERMISSIONS
                .iter()
                .any(|needed| *resource == *needed.resource && *verb == *needed.verb);
        if !was_reviewed || gaps.contains_key(&key) {
            let gap = gaps.entry(key).or_default();
            gap.user = user;
            gap.verbs.insert(verb);
            gap.facts.insert(evidence::seen(fleet, &logged));
        }
    }

    gaps.into_iter()
        .map(|((resource, group), gap)| finding(fleet, resource, group, gap))
        .collect()
}

pub fn without_status(resource: &str) -> &str {
    resource.strip_suffix("/status").unwrap_or(resource)
}

fn finding(fleet: &Fleet, resource: &str, group: &str, gap: Gap) -> Finding {
    let watches = gap
        .verbs
        .iter()
        .any(|verb| matches!(*verb, "list" | "watch"));
    let was_in_use = gap
        .verbs
        .iter()
        .any(|verb| !matches!(*verb, "list" | "watch"));
    let is_essential = PERMISSIONS.iter().any(|needed| {
        without_status(needed.resource) == resource
            && needed.group == group
            && !needed.is_for_authorization
    });
    let is_for_authorization = Permission::is_for_authorization(resource);

    let (severity, effect) = if is_device_group(group) && fleet.snapshot.objects.count(&DEVICE) > 0
    {
        (Severity::Error, "so Devices are not delivered")
    } else if is_device_group(group) {
        (Severity::Info, "which matters only if you use Devices")
    } else if resource == "serviceaccounts/token" {
        (Severity::Error, "so pods that mount a token do not start")
    } else if is_for_authorization && was_in_use {
        (
            Severity::Error,
            "so no node gets the permissions of its pods",
        )
    } else if is_essential || was_in_use {
        (Severity::Error, "which it needs")
    } else {
        (Severity::Info, "which nothing is known to need")
    };

    let name = if group.is_empty() {
        resource.to_owned()
    } else {
        format!("{resource}.{group}")
    };
    let message = format!(
        "cloudcore may not {} {name}, {effect}.",
        some_of(&gap.verbs, 4)
    );
    let mut remedy =
        Remedy::new("Grant it.").fix(grant(fleet, gap.user, resource, group, &gap.verbs));
    if watches || is_for_authorization {
        remedy = remedy
            .and("Then restart cloudcore, so that it acts on the objects that it has missed.")
            .restarting_cloudcore(fleet);
    }

    Finding::of_cloudcore(fleet, CHECK.code(), severity, message, remedy)
        .qualified(&name)
        .facts(gap.facts)
}

/// Also grants what would be refused next, so that one round is enough.
pub fn grant(
    fleet: &Fleet,
    user: &str,
    resource: &str,
    group: &str,
    verbs: &BTreeSet<&str>,
) -> String {
    let needed = || {
        PERMISSIONS
            .iter()
            .filter(|needed| without_status(needed.resource) == resource && needed.group == group)
    };

    let mut verbs = verbs.clone();
    verbs.extend(needed().map(|needed| needed.verb));
    if verbs.contains("list") || verbs.contains("watch") {
        verbs.extend(["get", "list", "watch"]);
    }
    let mut resources = vec![resource.to_owned()];
    if !resource.contains('/') && verbs.iter().any(|verb| matches!(*verb, "patch" | "update")) {
        resources.push(format!("{resource}/status"));
    }

    let api_version = "rbac.authorization.k8s.io/v1";
    let name = format!("cloudcore-{}", resource.replace('/', "-"));
    let role = json!({
        "apiVersion": api_version,
        "kind": "ClusterRole",
        "metadata": {"name": name},
        "rules": [{"apiGroups": [group], "resources": resources, "verbs": verbs}],
    });
    let binding = json!({
        "apiVersion": api_version,
        "kind": "ClusterRoleBinding",
        "metadata": {"name": name},
        "roleRef": {"kind": "ClusterRole", "name": name},
        "subjects": [{"kind": "User", "name": user}],
    });

    // Unlike apply, this keeps what an earlier round has granted.
    format!(
        "echo {} | {}",
        quoted(&format!("{role} {binding}")),
        fleet.kubectl(&["auth", "reconcile", "-f", "-"])
    )
}
