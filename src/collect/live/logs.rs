//! `--logs`: the recent logs of cloudcore's pods.

use std::io::Read;

use kube::api::LogParams;

use super::{CONNECTIONS, Reader, cause_of};
use crate::client::{Request, RequestError};
use crate::collect::log::{self, LogContent, LogReader};
use crate::kubeedge::Program;
use crate::kubeedge::names::CLOUDCORE;
use crate::model::kinds::pod::{POD, Pod};
use crate::model::{HasMeta, Time};
use crate::parallel;
use crate::snapshot::{ReadFailure, Snapshot};

const LARGEST_LOG: u64 = 256 << 20;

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

        let results = parallel::map(&pods, CONNECTIONS, |pod| self.read_log(pod, snapshot.now));
        for (pod, result) in pods.iter().zip(results) {
            match result {
                Ok(content) => content.add_to(snapshot),
                Err(error) => snapshot.add_failure(ReadFailure::Log {
                    pod: pod.name().into(),
                    cause: cause_of(&error),
                }),
            }
        }

        log::put_in_order(snapshot, log::Year::Before(snapshot.now));
    }

    fn read_log(&self, pod: &Pod, now: Time) -> Result<LogContent, RequestError> {
        let mut log = LogReader::new(
            &format!("the log of {}", pod.name()),
            Some(Program::Cloudcore),
        );

        // While a container waits to be restarted, its current log is already that of the crash.
        let runs_again = pod
            .status
            .container_statuses
            .iter()
            .any(|container| container.restarts() > 0 && container.running_since().is_some());
        if runs_again {
            // Ignore a failure: the kubelet may have removed the previous log, and the current log
            // is still useful.
            let _ = self.read_lines(pod, true, &mut log);
        }
        self.read_lines(pod, false, &mut log)?;

        log.has_no_more_until(now);
        Ok(log.finish())
    }

    fn read_lines(
        &self,
        pod: &Pod,
        previous: bool,
        log: &mut LogReader,
    ) -> Result<(), RequestError> {
        let has_sidecars = pod.spec.containers.len() > 1;
        let params = LogParams {
            container: has_sidecars.then(|| CLOUDCORE.to_owned()),
            previous,
            timestamps: true,
            since_seconds: Some(3600),
            tail_lines: Some(100_000),
            ..LogParams::default()
        };
        let pods = POD.resource().collection_path(pod.namespace());
        let request = Request::logs(&pods, pod.name(), &params, self.deadline)?;

        // Download the whole log before parsing it, so that a retried request does not count lines
        // twice.
        let text = self.client.stream(&request, |body| {
            let mut text = Vec::new();
            body.take(LARGEST_LOG).read_to_end(&mut text)?;
            Ok(text)
        })?;
        for line in text.split(|byte| *byte == b'\n') {
            log.read_line(line);
        }
        Ok(())
    }
}
