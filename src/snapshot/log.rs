//! What one log of a KubeEdge program showed. Only typed values are kept, never a line.

use serde::{Deserialize, Serialize};

use crate::kubeedge::{Fault, Program};
use crate::model::{Text, Time};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Log {
    /// Of its file or its pod.
    pub name: Text,
    pub program: Option<Program>,
    /// As the program logged it at its last start.
    pub release: Option<Text>,
    /// The node that wrote it, if it says.
    pub node: Option<Text>,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// The error lines that no rule knew.
    pub unknown_errors: u32,
    /// Those that no later line has shown to be over.
    pub faults: Vec<LoggedFault>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoggedFault {
    pub fault: Fault,
    pub program: Program,
    pub first: Option<Time>,
    pub last: Option<Time>,
    /// The lines of one moment count once.
    pub count: u32,
    /// Whether the program ended with it.
    pub is_fatal: bool,
    /// Whether the node had connected earlier in the log.
    pub was_connected: bool,
    #[serde(default)]
    pub values: Values,
}

/// What a signature's named groups can take from a line.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Values {
    pub node: Option<Text>,
    /// `NAMESPACE/NAME`, or the name alone.
    pub pod: Option<Text>,
    /// A Device's name, without its namespace.
    pub device: Option<Text>,
    pub address: Option<Text>,
    pub port: Option<u32>,
    /// The addresses that a certificate has.
    pub known: Option<Text>,
    /// Of a file, a socket or a source file.
    pub path: Option<Text>,
    pub line: Option<u32>,
    /// The name of a setting, a volume, a cgroup or a protocol.
    pub key: Option<Text>,
    /// What that should have been.
    pub expected: Option<Text>,
    pub image: Option<Text>,
    /// Cut down to the words that give a `StartProblem`.
    pub problem: Option<Text>,
    pub user: Option<Text>,
    pub verb: Option<Text>,
    pub resource: Option<Text>,
    pub group: Option<Text>,
}
