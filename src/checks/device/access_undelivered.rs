use super::{TIME_TO_ACT, TIME_TO_CATCH_UP};
use crate::checks::{Check, Code, Explanation, Finding, Need, Severity};
use crate::fleet::Fleet;
use crate::kubeedge::names::word_without_record;
use crate::model::kinds::optional_feature::{SERVICE_ACCOUNT_ACCESS, ServiceAccountAccess};
use crate::model::kinds::record::Record;
use crate::model::{HasMeta, ObjectRef, Text, Time};
use crate::remedy::Action;
use crate::remedy::Remedy;
use crate::words::some_of;

pub static CHECK: Check = Check {
    code: Code::AccessUndelivered,
    explanation: Explanation {
        severity: "warning",
        summary: "A service account's permissions have not reached nodes that run its pods.",
        meaning: "A ServiceAccountAccess lists connected nodes that have no ObjectSync for it. On \
            these nodes, the metaserver refuses the pods of the service account with status 401 or \
            403.",
        mechanism: "cloudcore sends a ServiceAccountAccess once, when cloudcore adds a node to \
            status.nodeList. If the message is lost, the list still says that the node has the \
            object.",
        releases: "From v1.14.0, with the feature gate requireAuthorization.",
        defects: &[],
        look_alikes: "A node that is offline, or that was added in the last two minutes.",
        fix: "Empty status.nodeList. cloudcore fills the list again, and sends the object to each \
            node.",
        guards: &[],
    },
    needs: &[Need::NODES, Need::Custom(SERVICE_ACCOUNT_ACCESS.kind())],
    also_reads: &[Need::RECORDS],
    run,
};

inventory::submit!(&CHECK);

fn run(fleet: &Fleet) -> Vec<Finding> {
    let all = fleet.snapshot.whole_objects(&SERVICE_ACCOUNT_ACCESS).iter();
    all.filter_map(|access| finding(fleet, access)).collect()
}

fn finding(fleet: &Fleet, access: &ServiceAccountAccess) -> Option<Finding> {
    let meta = &access.metadata;
    let object = ObjectRef::of(&SERVICE_ACCOUNT_ACCESS, meta);
    if meta.is_manifest()
        || !fleet.is_older(Time::latest([meta.created, meta.written]), TIME_TO_ACT)
    {
        return None;
    }

    let lacks_it = |name: &&str| {
        let is_connected = fleet.snapshot.node(name).present().is_some_and(|node| {
            node.is_edge()
                && node.is_connected()
                && fleet.is_older(node.state_since(), TIME_TO_CATCH_UP)
        });
        is_connected
            && fleet
                .snapshot
                .record(name, access.namespace(), &meta.uid)
                .is_absent()
            && word_without_record(name, &object).is_none()
    };
    let listed = &access.status.node_list;
    let nodes: Vec<_> = listed.iter().map(Text::as_str).filter(lacks_it).collect();
    if nodes.is_empty() {
        return None;
    }

    let message = format!(
        "{object} has not reached {}, so the metaserver there refuses that account's pods.",
        some_of(&nodes, 5)
    );
    let remedy = Remedy::new("Have cloudcore send it again. Nodes that have it keep it.")
        .fix(fleet, [Action::ResendAccess(object.clone())]);
    let records = nodes
        .iter()
        .map(|node| Record::reference_for(node, access.namespace(), &meta.uid));

    let finding = Finding::new(
        CHECK.code,
        Severity::Warning,
        object.clone(),
        message,
        remedy,
    )
    .fact(format!(
        "{} of the {} nodes in its nodeList have no ObjectSync of it",
        nodes.len(),
        listed.len()
    ))
    .leaving_the_fix_to_its_cause()
    .resting_on(records)
    .resting_on([object]);
    Some(finding.on_nodes(nodes))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::CHECK;
    use crate::testing::{Scene, ago};

    const KIND: &str = "ServiceAccountAccess";

    #[test]
    fn a_connected_node_in_the_list_needs_a_record() {
        let scene = || {
            Scene::healthy()
                .object(
                    KIND,
                    "scraper",
                    json!({"status": {"nodeList": ["edge-a", "edge-b", "gone"]}}),
                )
                .record("edge-a", KIND, "scraper", "10")
        };

        assert!(
            scene()
                .only(CHECK.code.name())
                .message
                .contains("has not reached edge-b,")
        );
        scene()
            .record("edge-b", KIND, "scraper", "10")
            .assert_quiet();
        scene()
            .offline("edge-b", 600)
            .assert_none(CHECK.code.name());
        scene()
            .patch(
                KIND,
                "scraper",
                json!({"metadata": {"managedFields": [{"time": ago(5)}]}}),
            )
            .assert_quiet();
    }
}
