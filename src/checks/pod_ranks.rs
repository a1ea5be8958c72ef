//! Which finding a pod gets when several checks report it.

use super::Code;

/// A pod gets only one of these findings: the first that fits, which is the most specific.
const MOST_SPECIFIC_FIRST: [Code; 8] = [
    Code::MirrorPodNodeGone,
    Code::PodNodeGone,
    Code::DaemonsetPodFailedOnReconnect,
    Code::PodStuckTerminating,
    Code::PodStaleAfterShutdown,
    Code::PodRejected,
    Code::PodUndelivered,
    Code::PodUnreadyAfterReconnect,
];

/// The code's rank among pod findings. The lowest rank wins. A code without a rank never replaces
/// another finding about the same pod.
pub(super) fn rank_of(code: Code) -> Option<usize> {
    MOST_SPECIFIC_FIRST
        .iter()
        .position(|ranked| *ranked == code)
}
