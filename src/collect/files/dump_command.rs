//! The kubectl command that saves all that the commands read.

use crate::checks::Need;
use crate::error::Error;
use crate::model::Kind;
use crate::model::kinds::config_map::CONFIG_MAP;
use crate::model::kinds::lease::LEASE;
use crate::model::kinds::metadata_only::SERVICE;
use crate::model::kinds::node::NODE;
use crate::model::kinds::pod::POD;
use crate::model::kinds::secret::SECRET;
use crate::model::kinds::workload::WORKLOADS;

/// The error for input that cannot be used. The message tells the user how to save better input.
pub fn ask_for_a_dump(cause: String) -> Error {
    Error::new(cause, format!("save the output of `{}`", dump_command()))
}

fn dump_command() -> String {
    let plurals: Vec<String> = kinds_to_dump().into_iter().map(Kind::plural).collect();
    format!(
        "kubectl get {} -A -o json --show-managed-fields",
        plurals.join(",")
    )
}

fn kinds_to_dump() -> Vec<&'static Kind> {
    // Leases give a dump its time. The last three are the kinds that most ObjectSyncs name.
    let mut kinds: Vec<&Kind> = vec![&NODE, &POD, &LEASE, &CONFIG_MAP, &SECRET, &SERVICE];

    for kind in Need::all().into_iter().flat_map(kinds_listed_for) {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds
}

fn kinds_listed_for(need: Need) -> Vec<&'static Kind> {
    match need {
        Need::List(kind) => vec![kind],
        Need::Workloads => WORKLOADS.iter().map(|workload| workload.kind()).collect(),
        // The other needs use kinds that every dump has, or data that is not in the API.
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_names_each_kind_that_checks_read_once() {
        let command = dump_command();
        assert!(command.starts_with("kubectl get nodes,pods,"), "{command}");

        for plural in [
            "events",
            "leases",
            "configmaps",
            "secrets",
            "services",
            "daemonsets",
            "deployments",
            "replicasets",
            "statefulsets",
            "objectsyncs",
            "clusterobjectsyncs",
        ] {
            let mentions = command.split([' ', ',']).filter(|word| *word == plural);
            assert_eq!(mentions.count(), 1, "{plural} in {command}");
        }
    }
}
