//! What each command asks to have read, so that it fetches no more.

use crate::model::{Kind, Resource};

/// With more nodes than this, one list of all pods is cheaper than one list for each.
const SELECTED_NODES: usize = 16;

/// What a command must read. Nodes always are.
#[derive(Clone, Default)]
pub struct Needs {
    pub namespace: String,
    pub nodes: Vec<String>,
    pub leases: bool,
    pub pods: Pods,
    pub events: bool,
    pub records: bool,
    pub targets: Targets,
    pub workloads: bool,
    pub cloudcore_config: bool,
    pub cloudcore_logs: bool,
    /// Kinds beyond the built-in ones that the command has already resolved.
    pub resources: Vec<Resource>,
    /// Kinds to list whether or not a record names them.
    pub lists: Vec<Kind>,
    /// The ConfigMaps and Secrets, if any pod that was read uses one.
    pub used_by_pods: bool,
    /// No cache, and records before all else.
    pub consistent: bool,
    /// Each record's untouched JSON, for a backup.
    pub whole_records: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Pods {
    #[default]
    None,
    /// On a node, and not finished.
    Placed,
    All,
}

/// Which of the objects that records name.
#[derive(Clone, Default, PartialEq)]
pub enum Targets {
    #[default]
    None,
    Of(Vec<Kind>),
    All,
}

impl Needs {
    /// What the checks read.
    pub fn everything() -> Self {
        Self {
            pods: Pods::All,
            events: true,
            workloads: true,
            cloudcore_config: true,
            ..Self::records()
        }
    }

    /// What the classifier reads.
    pub fn records() -> Self {
        Self {
            leases: true,
            records: true,
            targets: Targets::All,
            ..Self::default()
        }
    }

    pub fn wants_node(&self, node: &str) -> bool {
        self.nodes.is_empty() || self.nodes.iter().any(|wanted| wanted == node)
    }

    pub(super) fn selects_pods_by_node(&self) -> bool {
        (1..=SELECTED_NODES).contains(&self.nodes.len())
    }
}
