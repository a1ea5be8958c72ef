//! Which messages mean something, with one file for each program that writes them.
//!
//! Each rule is tied to the start of a message, since the rest can quote anything.

mod cloudcore;
mod controller_manager;
mod kubelet;
mod message;

pub use kubelet::{is_about_own_node, own_node_in};
pub use message::Message;

use self::message::is_name;
use crate::snapshot::Observation;

pub fn observation_in(message: Message) -> Option<Observation> {
    let observation = cloudcore::observation_in(message)
        .or_else(|| controller_manager::observation_in(message))
        .or_else(|| kubelet::observation_in(message))?;

    has_valid_names(&observation).then_some(observation)
}

pub fn is_of_controller_manager(message: Message) -> bool {
    // A kubelet logs its Events in the same words.
    !message.starts_with("Event") && controller_manager::observation_in(message).is_some()
}

/// A damaged line could otherwise put any text of the log into a report.
fn has_valid_names(observation: &Observation) -> bool {
    let has_valid_object = observation
        .object
        .as_ref()
        .is_none_or(|object| is_name(&object.name) && object.namespace().is_none_or(is_name));

    has_valid_object && observation.node_name().is_none_or(is_name)
}
