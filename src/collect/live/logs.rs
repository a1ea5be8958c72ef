//! `--logs`: the recent logs of cloudcore's pods.

use kube::api::LogParams;

use super::{CONNECTIONS, Reader, cause_of};
use crate::client::{Request, RequestError};
use crate::collect::input::Input;
use crate::collect::log::{self, LogReader};
use crate::kubeedge::names::CLOUDCORE;
use crate::model::HasMeta;
use crate::model::kinds::pod::{POD, Pod};
use crate::parallel;
use crate::snapshot::{Observation, ReadFailure, Snapshot};

impl Reader<'_> {
    pub(super) fn read_cloudcore_logs(&self, snapshot: &mut Snapshot) {
        let pods: Vec<Pod> = snapshot
            .cloudcore_pods()
            .filter(|pod| pod.is_running())
            .cloned()
            .collect();
        if pods.is_empty() {
            let note = "No cloudcore pod is running, so --logs read nothing. \
                If cloudcore runs as a host service, give its log with -f and --live.";
            snapshot.notes.push(note.to_owned());
        }

        let results = parallel::map(&pods, CONNECTIONS, |pod| self.read_log(pod));
        for (pod, result) in pods.iter().zip(results) {
            match result {
                Ok(observations) => snapshot.history.extend(observations),
                Err(error) => snapshot.add_failure(ReadFailure::Log {
                    pod: pod.name().into(),
                    cause: cause_of(&error),
                }),
            }
        }

        log::put_in_order(&mut snapshot.history, log::Year::Before(snapshot.now));
    }

    fn read_log(&self, pod: &Pod) -> Result<Vec<Observation>, RequestError> {
        let has_sidecars = pod.spec.containers.len() > 1;
        let params = LogParams {
            container: has_sidecars.then(|| CLOUDCORE.to_owned()),
            timestamps: true,
            since_seconds: Some(3600),
            tail_lines: Some(100_000),
            ..LogParams::default()
        };
        let pods = POD.resource().collection_path(pod.namespace());
        let request = Request::logs(&pods, pod.name(), &params, self.deadline)?;

        self.client.stream(&request, |body| {
            let mut input = Input::new(body);
            let mut log = LogReader::new(&format!("the log of {}", pod.name()));
            loop {
                let line = input.take_line()?;
                if line.is_empty() {
                    break;
                }
                log.read_line(line);
            }

            input.finish()?;
            Ok(log.finish())
        })
    }
}
