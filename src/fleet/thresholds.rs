//! How long each condition must have lasted before it is a finding.

use crate::model::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Thresholds {
    pub node_offline: Span,
    pub sync_behind: Span,
    pub pod_terminating: Span,
    pub pod_undelivered: Span,
    pub pod_unready: Span,
    pub pod_starting: Span,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            node_offline: Span::ZERO,
            sync_behind: Span::MINUTE,
            pod_terminating: Span::MINUTE,
            pod_undelivered: Span::minutes(2),
            pod_unready: Span::minutes(2),
            pod_starting: Span::minutes(2),
        }
    }
}
