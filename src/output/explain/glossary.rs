//! The words of KubeEdge and of this program.

use serde::Serialize;

use crate::output::page::{Page, Tone};

#[derive(Serialize)]
pub struct Term {
    pub name: &'static str,
    /// Other words for it, such as those that JSON has.
    aliases: &'static [&'static str],
    /// One sentence.
    pub summary: &'static str,
    detail: &'static str,
}

impl Term {
    pub(super) fn find(word: &str) -> Option<&'static Self> {
        let is_called = |term: &&Self| {
            term.aliases
                .iter()
                .chain([&term.name])
                .any(|name| name.eq_ignore_ascii_case(&word.replace(' ', "-")))
        };
        TERMS.iter().find(is_called)
    }

    pub(super) fn draw(&self, page: &mut Page) {
        page.labelled(Tone::Strong, &format!("{}:", self.name), self.summary);
        page.gap();
        page.paragraph(0, Tone::Plain, self.detail);
    }
}

pub(super) fn markdown(terms: &[Term]) -> String {
    let mut text = String::from("# Glossary\n\n`kubectl edge explain WORD` prints one entry.\n");

    text += "\n| Word | Meaning |\n|---|---|\n";
    for term in terms {
        text += &format!("| {} | {} {} |\n", term.name, term.summary, term.detail);
    }
    text
}

pub(super) static TERMS: &[Term] = &[
    // KubeEdge.
    Term {
        name: "cloudcore",
        aliases: &[],
        summary: "KubeEdge's program in the cloud.",
        detail: "Edge nodes reach the Kubernetes API only through it.",
    },
    Term {
        name: "edgecore",
        aliases: &[],
        summary: "KubeEdge's program on each edge node, in place of the kubelet.",
        detail: "It keeps the pods running while the node is offline.",
    },
    Term {
        name: "ObjectSync",
        aliases: &["objectsyncs", "ClusterObjectSync", "record"],
        summary: "cloudcore's note of which version of one object one node has acknowledged.",
        detail: "cloudcore uses it to send a change or a delete that the node has missed. Its \
            name is NODE.UID. For a cluster-scoped object it is a ClusterObjectSync. JSON \
            calls both a `record`.",
    },
    Term {
        name: "version-on-node",
        aliases: &["acknowledged", "acked"],
        summary: "The last resourceVersion of an object that the node has acknowledged.",
        detail: "It is the status of the ObjectSync. 0 means that the object has not been \
            delivered yet.",
    },
    Term {
        name: "version-in-cluster",
        aliases: &["live"],
        summary: "The resourceVersion that the object has in the Kubernetes API now.",
        detail: "The size of its gap to the version on the node means nothing.",
    },
    Term {
        name: "edgecore.db",
        aliases: &["database", "meta", "meta_v2"],
        summary: "The database in which a node keeps the objects that it was sent.",
        detail: "It is /var/lib/kubeedge/edgecore.db on the node. Pods get their objects from \
            its table `meta`, and the metaserver gets them from its table `meta_v2`.",
    },
    Term {
        name: "Device",
        aliases: &[],
        summary: "KubeEdge's object for a sensor or an actuator.",
        detail: "In lower case, a device is the machine of an edge node.",
    },
    Term {
        name: "mapper",
        aliases: &[],
        summary: "The program on an edge node that talks to a Device.",
        detail: "It reports the Device's values and its state.",
    },
    Term {
        name: "metaserver",
        aliases: &[],
        summary: "A small Kubernetes API that edgecore offers to applications on its node.",
        detail: "EdgeMesh and some CNI plugins list and watch objects through it. It is off \
            by default.",
    },
    Term {
        name: "tunnel",
        aliases: &["cloudStream", "edgeStream"],
        summary: "The connection that carries kubectl logs and exec to an edge node.",
        detail: "It needs the module cloudStream in cloudcore, and edgeStream in edgecore.",
    },
    Term {
        name: "ghost-pod",
        aliases: &["ghost"],
        summary: "A pod that still runs on a node, although the cluster has deleted it.",
        detail: "See the code `edge-ghost-pod`.",
    },
    // The states of a node.
    Term {
        name: "connected",
        aliases: &["ready"],
        summary: "The node reports to the cluster, and is Ready.",
        detail: "A node that reports a fault of its own, such as a missing CNI plugin, is \
            `not ready`. It still gets changes.",
    },
    Term {
        name: "offline",
        aliases: &["disconnected"],
        summary: "The node has stopped reporting to the cluster.",
        detail: "An offline edge node keeps running its pods. See the code `node-offline`.",
    },
    // The states of an object on a node.
    Term {
        name: "delivered",
        aliases: &["healthy"],
        summary: "The node has acknowledged the current version of the object.",
        detail: "`nodes` shows how many of a node's objects are delivered.",
    },
    Term {
        name: "in-flight",
        aliases: &[],
        summary: "A change is on its way to the node.",
        detail: "That takes some seconds on a healthy fleet, and is no fault.",
    },
    Term {
        name: "waiting",
        aliases: &[],
        summary: "A change or a delete is waiting for a node that is offline.",
        detail: "cloudcore sends it when the node is back, or has joined. That is no fault, \
            so `doctor` only counts it as `info`, with the code that it would get on a \
            connected node. Counts of waiting objects include those in flight.",
    },
    Term {
        name: "behind",
        aliases: &["overdue"],
        summary: "The node is connected, but has not acknowledged a change in time.",
        detail: "See the code `sync-behind`. The JSON of `trace` calls it `overdue`. Of a node, \
            `overdue` means that it is still offline after its planned downtime.",
    },
    Term {
        name: "wedged",
        aliases: &[],
        summary: "The ObjectSync has an invalid status, so cloudcore sends no updates.",
        detail: "See the code `sync-wedged`.",
    },
    Term {
        name: "uid-mismatch",
        aliases: &["shadowed", "re-created"],
        summary: "The object was re-created, and the ObjectSync is of the old one.",
        detail: "See the code `sync-uid-mismatch`. The JSON of `trace` calls it `shadowed`.",
    },
    Term {
        name: "object-gone",
        aliases: &["deleting"],
        summary: "The object is deleted, but the node has not acknowledged the delete.",
        detail: "See the code `sync-object-gone`. The JSON of `trace` calls it `deleting`.",
    },
    Term {
        name: "node-gone",
        aliases: &[],
        summary: "The ObjectSync belongs to a node that does not exist.",
        detail: "See the code `sync-node-gone`.",
    },
    Term {
        name: "disconnect-loop",
        aliases: &[],
        summary: "The ObjectSync makes cloudcore disconnect its node again and again.",
        detail: "See the code `sync-disconnect-loop`.",
    },
    Term {
        name: "stale",
        aliases: &[],
        summary: "The ObjectSync has a fault that waiting will not cure.",
        detail: "That is: behind, wedged, uid-mismatch, object-gone, node-gone or \
            disconnect-loop.",
    },
    Term {
        name: "pending",
        aliases: &[],
        summary: "There is nothing to send yet, because a controller or the scheduler has not \
            finished.",
        detail: "Only `trace` has this state.",
    },
    Term {
        name: "unknown",
        aliases: &[],
        summary: "Something could not be read.",
        detail: "It never counts as absent, as healthy or as a fault. Tables show an unknown \
            value as `?`.",
    },
    // The report.
    Term {
        name: "finding",
        aliases: &["code", "area"],
        summary: "One problem, with its evidence and its fix.",
        detail: "Its code says which check found it. Each check belongs to an area, such as \
            `sync`.",
    },
    Term {
        name: "skipped",
        aliases: &[],
        summary: "A check lacked some of the resources that it needs.",
        detail: "It may have missed a problem. The report says what it lacked.",
    },
    Term {
        name: "not-applicable",
        aliases: &["applicable"],
        summary: "A check needs a CRD, a file or a flag that is not there.",
        detail: "Nothing went wrong. JSON lists such a check under `skipped`, with \
            `applicable: false`.",
    },
];

#[cfg(test)]
mod tests {
    use clap::ValueEnum;

    use super::*;
    use crate::analysis::SyncState;

    #[test]
    fn every_state_is_explained_under_its_own_name() {
        for state in SyncState::value_variants() {
            assert_eq!(Term::find(state.name()).unwrap().name, state.name());
        }
    }
}
