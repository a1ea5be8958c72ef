//! `--logs`: the recent logs of the cloudcore pods.

use crate::client::{Api, Call};
use crate::collect::input::Input;
use crate::collect::log::{self, LogReader};
use crate::model::HasMeta;
use crate::model::kinds::pod::{POD, Pod};
use crate::parallel;
use crate::snapshot::{ReadFailure, Snapshot};

pub(super) fn read(api: &Api, snapshot: &mut Snapshot) {
    let pods: Vec<Pod> = snapshot
        .cloudcore_pods()
        .filter(|pod| pod.is_running())
        .cloned()
        .collect();
    if pods.is_empty() {
        snapshot.notes.push(
            "No cloudcore pod is running, so --logs read nothing. Give a host service's log with -f and --live.".into(),
        );
    }
    let outcomes = parallel::map(&pods, super::CONNECTIONS, |pod| {
        let call = Call::get(format!(
            "{}/log",
            POD.resource().object_path(pod.namespace(), pod.name())
        ));
        let call = call.with(
            "container",
            if pod.spec.containers.len() > 1 {
                "cloudcore"
            } else {
                ""
            },
        );
        api.stream(
            &call
                .with("timestamps", "true")
                .with("sinceSeconds", "3600")
                .with("tailLines", "100000"),
            |body| {
                let (mut input, mut reader) = (
                    Input::new(body),
                    LogReader::new(&format!("the log of {}", pod.name())),
                );
                while let line @ [_, ..] = input.take_line()? {
                    reader.read_line(line);
                }
                input.finish()?;
                Ok(reader.finish())
            },
        )
    });
    for (pod, outcome) in pods.iter().zip(outcomes) {
        match outcome {
            Ok(sightings) => snapshot.history.extend(sightings),
            Err(failure) => snapshot.add_failure(ReadFailure::Log {
                pod: pod.name().into(),
                cause: super::cause(&failure),
            }),
        }
    }
    log::put_in_order(&mut snapshot.history, log::Year::Before(snapshot.now));
}
