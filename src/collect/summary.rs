//! Understanding the response to a request for a node's `/stats/summary`.
//!
//! cloudcore sends status 200 before the node has answered, so only the body shows a failure.

use std::sync::LazyLock;

use http::StatusCode;
use regex::bytes::Regex;
use serde::Deserialize;

use super::log::pattern;
use crate::model::{Text, Time};
use crate::snapshot::{Answer, RunningPod, Space, Summary};

/// `dialing` is the wording of k3s, whose API server goes through a proxy of its own.
static DIAL_ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"dial(?: tcp|ing) \S+:(\d{1,5})\b"));

/// How the kubelet's call to a stopped or frozen runtime fails, whichever statistic it asked for.
const RUNTIME_ERRORS: [&str; 4] = [
    "rpc error: code = Unavailable",
    "rpc error: code = DeadlineExceeded",
    "dial unix ",
    "Cannot connect to the Docker daemon",
];

#[derive(Deserialize)]
struct Stats {
    node: NodeStats,
    /// Go writes an empty list as `null`. A document without the key `pods` is not a summary.
    #[serde(deserialize_with = "Option::deserialize")]
    pods: Option<Vec<PodStats>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeStats {
    node_name: Text,
    cpu: Option<Sample>,
    memory: Option<Sample>,
    fs: Option<Sample>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    time: Option<Time>,
    available_bytes: Option<u64>,
    capacity_bytes: Option<u64>,
    working_set_bytes: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodStats {
    pod_ref: PodRef,
    start_time: Option<Time>,
}

#[derive(Deserialize)]
struct PodRef {
    namespace: Text,
    name: Text,
    uid: Text,
}

/// The node's name and its summary. `None` if the text is anything else.
pub(super) fn parse(json: &[u8]) -> Option<(Text, Summary)> {
    let Stats { node, pods } = serde_json::from_slice(json).ok()?;

    let pods: Vec<_> = pods.into_iter().flatten().map(RunningPod::from).collect();
    if node.node_name.is_empty()
        || pods
            .iter()
            .any(|pod| pod.uid.is_empty() || pod.name.is_empty())
    {
        return None;
    }

    let summary = Summary {
        clock: node.cpu.and_then(|cpu| cpu.time),
        disk: node.fs.and_then(Sample::space),
        memory: node.memory.and_then(Sample::space),
        pods,
    };
    Some((node.node_name, summary))
}

/// The fault that edgecore reports in place of a summary. Such an answer came through the tunnel.
pub(super) fn fault_of_node(body: &[u8]) -> Option<Answer> {
    let error = String::from_utf8_lossy(body.strip_prefix(b"Internal Error: ")?);

    if error.contains("from meta db is 0") {
        Some(Answer::NoNodeObject)
    } else if RUNTIME_ERRORS.iter().any(|phrase| error.contains(phrase)) {
        Some(Answer::RuntimeDown)
    } else {
        None
    }
}

/// The answer in a response. `None` for the API server's own error, which says nothing of the
/// tunnel.
pub(super) fn answer_of(node: &str, status: StatusCode, body: &[u8]) -> Option<Answer> {
    let body = body.trim_ascii();
    if let Some(fault) = fault_of_node(body) {
        return Some(fault);
    }
    if !status.is_success() {
        return failure_of(status, body);
    }

    Some(match parse(body) {
        Some((name, summary)) if name == node => Answer::Summary(summary),
        Some(_) => Answer::OtherNode,
        None if body.is_empty() => Answer::SessionClosed,
        None => Answer::NotUnderstood,
    })
}

fn failure_of(status: StatusCode, body: &[u8]) -> Option<Answer> {
    let text = String::from_utf8_lossy(body);
    let port = DIAL_ERROR
        .captures(body)
        .and_then(|found| String::from_utf8_lossy(&found[1]).parse().ok());

    if text.contains("x509: ") {
        Some(Answer::Untrusted {
            expired: text.contains("certificate has expired"),
        })
    } else if let Some(port) = port {
        Some(Answer::NotReached { port })
    } else if status == StatusCode::INTERNAL_SERVER_ERROR
        && (body.is_empty() || text.contains("Internal error occurred: \""))
    {
        Some(Answer::NoSession)
    } else if status == StatusCode::GATEWAY_TIMEOUT {
        Some(Answer::TimedOut)
    } else if text.contains("trying to reach service") {
        Some(Answer::NotUnderstood)
    } else {
        None
    }
}

impl Sample {
    /// For memory, the kubelet gives what is free and what is in use, and no total.
    fn space(self) -> Option<Space> {
        let available_bytes = self.available_bytes?;
        let in_all = self
            .working_set_bytes
            .map(|used| used.saturating_add(available_bytes));
        Some(Space {
            available_bytes,
            capacity_bytes: self.capacity_bytes.or(in_all)?,
        })
    }
}

impl From<PodStats> for RunningPod {
    fn from(stats: PodStats) -> Self {
        let PodRef {
            namespace,
            name,
            uid,
        } = stats.pod_ref;

        // The kubelet gives a static pod a hash of its file in place of a UUID.
        let is_static = uid.len() == 32 && uid.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self {
            namespace,
            name,
            uid,
            started: stats.start_time,
            is_static,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn answer(status: u16, body: &str) -> Option<Answer> {
        answer_of(
            "edge-a",
            StatusCode::from_u16(status).unwrap(),
            body.as_bytes(),
        )
    }

    #[test]
    fn only_a_whole_summary_is_a_list_of_pods() {
        let no_pods = Some(Answer::Summary(Summary::default()));
        assert_eq!(
            answer(200, r#"{"node":{"nodeName":"edge-a"},"pods":null}"#),
            no_pods
        );
        assert_eq!(
            answer(200, r#"{"node":{"nodeName":"edge-a"},"pods":[]}"#),
            no_pods
        );

        for odd in [
            "{}",
            "null",
            "<html>Sign in</html>",
            r#"{"node":{"nodeName":"edge-a"}}"#,
            r#"{"node":{"nodeName":""},"pods":[]}"#,
            r#"{"node":{"nodeName":"edge-a"},"pods":[{}]}"#,
            r#"{"node":{"nodeName":"edge-a"},"pods":[{"podRef":{"name":"a","#,
            "Internal Error: failed to list pod stats",
        ] {
            assert_eq!(answer(200, odd), Some(Answer::NotUnderstood), "{odd}");
        }
    }

    #[test]
    fn a_dead_runtime_is_a_fault_of_the_node_with_any_status() {
        for error in [
            "failed to get imageFs stats: rpc error: code = Unavailable desc = connection error",
            "failed to list pod stats: rpc error: code = DeadlineExceeded desc = context deadline",
            "failed to get imageFs stats: Cannot connect to the Docker daemon at unix:///run/d.sock",
        ] {
            for status in [200, 500] {
                let body = format!("Internal Error: {error}\n");
                assert_eq!(answer(status, &body), Some(Answer::RuntimeDown), "{body}");
            }
        }

        let of_the_api_server = "error trying to reach service: rpc error: code = Unavailable";
        assert_eq!(answer(503, of_the_api_server), Some(Answer::NotUnderstood));
    }

    #[test]
    fn each_failure_is_told_apart() {
        let unreachable = |why: &str| {
            format!(r#"{{"kind":"Status","message":"error trying to reach service: {why}"}}"#)
        };
        let lost = "Internal Error: failed to get node info: node length from meta db is 0\n";

        for (status, body, expected) in [
            (200, "\n".into(), Answer::SessionClosed),
            (200, lost.into(), Answer::NoNodeObject),
            (
                200,
                r#"{"node":{"nodeName":"edge-b"},"pods":[]}"#.into(),
                Answer::OtherNode,
            ),
            (500, String::new(), Answer::NoSession),
            (
                500,
                r#"{"message":"Internal error occurred: "}"#.into(),
                Answer::NoSession,
            ),
            (
                503,
                unreachable("dial tcp 192.0.2.7:10350: connect: connection refused"),
                Answer::NotReached { port: 10350 },
            ),
            (
                503,
                unreachable("dial tcp [2001:db8::7]:10352: i/o timeout"),
                Answer::NotReached { port: 10352 },
            ),
            (
                503,
                unreachable(
                    "proxy error from 127.0.0.1:6443 while dialing 192.0.2.7:10351, code 502",
                ),
                Answer::NotReached { port: 10351 },
            ),
            (
                503,
                unreachable("tls: x509: cannot validate certificate for 192.0.2.7"),
                Answer::Untrusted { expired: false },
            ),
            (
                503,
                unreachable("x509: certificate has expired or is not yet valid"),
                Answer::Untrusted { expired: true },
            ),
            (503, unreachable("EOF"), Answer::NotUnderstood),
            (504, "<html>".into(), Answer::TimedOut),
        ] {
            assert_eq!(answer(status, &body), Some(expected), "{body}");
        }
        assert_eq!(
            answer(503, r#"{"message":"apiserver is shutting down"}"#),
            None
        );
    }
}
