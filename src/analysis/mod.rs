//! The fleet as lists: plain functions from a [`Fleet`](crate::fleet::Fleet) to rows, which are also the JSON.

mod forecast;
mod nodes;
mod pods;
pub mod report;
mod row;
mod syncs;
mod timeline;
mod trace;
mod uptime;

pub use forecast::{Forecast, Outage};
pub use nodes::{NodeDetail, NodeRow};
pub use pods::PodRow;
pub use row::{Cell, Row, Shown, sort_by_column};
pub use syncs::{SummaryRow, SyncRow, SyncState};
pub use timeline::{Entry, timeline};
pub use trace::{Trace, Traced};
pub use uptime::Uptime;
