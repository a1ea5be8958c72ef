//! The output of `devices NAME`.

use super::describe::{draw_fields, heading};
use super::page::Page;
use super::rows::devices::{delivery_cell, state_cell};
use super::table::{self, Cell};
use super::{Screen, findings};
use crate::analysis::DeviceDetail;

pub fn describe_device(detail: &DeviceDetail, screen: Screen) -> String {
    let mut page = Page::new(screen);
    let device = &detail.device;
    let last_report = device
        .last_report
        .map(|time| format!("{time} ({} ago)", device.now - time));

    draw_fields(
        &mut page,
        [
            ("Name:", Cell::text(&device.name)),
            ("Namespace:", Cell::optional(device.namespace.as_ref())),
            ("Node:", Cell::optional(device.node.as_ref())),
            ("Model:", Cell::optional(device.model.as_ref())),
            ("Delivery:", delivery_cell(device)),
            ("State:", state_cell(&device.state)),
            ("Last report:", Cell::optional(last_report)),
        ],
    );

    heading(&mut page, "Properties:", detail.properties.is_empty());
    if !detail.properties.is_empty() {
        page.block(&table::table(&detail.properties, screen, true));
    }

    heading(&mut page, "Findings:", detail.finding_list.is_empty());
    findings::draw(&mut page, &detail.finding_list, screen);
    page.finish()
}
