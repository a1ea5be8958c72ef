//! Checks of ObjectSyncs, and of the copies that nodes hold.

pub mod behind;
pub mod disconnect_loop;

pub mod edge_object_stale;
pub mod edge_watch_silent;
pub mod edge_watch_stale;
pub mod node_gone;
pub mod object_gone;
mod record;
mod repeated_deletes;
pub mod resend_unfinished;
pub mod uid_mismatch;
pub mod wedged;

use super::Code;
use crate::fleet::{Class, Wedge};

/// The code of the finding that a record of this class gives.
pub fn code_of(class: Class) -> Option<Code> {
    let code = match class {
        Class::NodeGone => Code::SyncNodeGone,
        Class::DisconnectLoop => Code::SyncDisconnectLoop,
        Class::ObjectGone => Code::SyncObjectGone,
        Class::UidMismatch => Code::SyncUidMismatch,
        Class::Wedged(_) => Code::SyncWedged,
        Class::Behind => Code::SyncBehind,
        Class::Unknown | Class::Delivered | Class::AwaitsNode => return None,
    };
    Some(code)
}

/// Whether [`code_of`] gives this code for some class.
pub fn is_record_code(code: Code) -> bool {
    let classes = [
        Class::NodeGone,
        Class::DisconnectLoop,
        Class::ObjectGone,
        Class::UidMismatch,
        Class::Wedged(Wedge::Empty),
        Class::Behind,
    ];
    classes
        .into_iter()
        .any(|class| code_of(class) == Some(code))
}
