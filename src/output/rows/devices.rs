use crate::analysis::{DeviceRow, DeviceState, PropertyRow};
use crate::model::Text;
use crate::output::page::Tone;
use crate::output::table::{Cell, Column, Row};

impl Row for DeviceRow {
    const KIND: &'static str = "DeviceList";
    const NOUN: &'static str = "devices";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::NAMESPACE,
        Column::name("NAME"),
        Column::name("NODE"),
        Column::if_room("MODEL"),
        Column::always("DELIVERY"),
        Column::always("STATE"),
        Column::always("LAST-REPORT"),
        Column::name("DIFFERS"),
        Column::if_filled("FINDINGS"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let differing = self
            .differing
            .as_ref()
            .map(|names| Vec::from_iter(names.iter().map(Text::as_str)).join(","));
        vec![
            Cell::optional(self.namespace.as_ref()),
            Cell::text(&self.name),
            Cell::optional(self.node.as_ref()),
            Cell::optional(self.model.as_ref()),
            delivery_cell(self),
            state_cell(&self.state),
            Cell::age(self.last_report, self.now),
            Cell::if_known(differing),
            Cell::text(self.problems.join(",")),
        ]
    }

    fn reference(&self) -> String {
        format!("device.devices.kubeedge.io/{}", self.name)
    }
}

pub fn delivery_cell(device: &DeviceRow) -> Cell {
    Cell::optional(device.delivery).toned(match device.delivery {
        None | Some("unknown" | "in-flight") => Tone::Plain,
        Some("delivered") => Tone::Good,
        Some("waiting") => Tone::Warning,
        Some(_) => Tone::Bad,
    })
}

pub fn state_cell(state: &DeviceState) -> Cell {
    Cell::text(state).toned(match state {
        _ if state.is_unwell() => Tone::Warning,
        DeviceState::Reported(_) => Tone::Good,
        _ => Tone::Plain,
    })
}

impl Row for PropertyRow {
    const KIND: &'static str = "PropertyList";
    const NOUN: &'static str = "properties";
    const COLUMNS: &'static [Column<'static>] = &[
        Column::name("NAME"),
        Column::name("DESIRED"),
        Column::name("REPORTED"),
        Column::always("AGE"),
    ];

    fn cells(&self) -> Vec<Cell> {
        let reported = match (&self.reported, self.reported_at) {
            (None, Some(_)) => Cell::text("?"),
            (value, _) if self.differs == Some(true) => {
                Cell::optional(value.as_ref()).toned(Tone::Warning)
            }
            (value, _) => Cell::optional(value.as_ref()),
        };
        let desired = match self.differs {
            None => Cell::if_known(self.desired.as_ref()),
            Some(_) => Cell::optional(self.desired.as_ref()),
        };
        vec![
            Cell::text(&self.name),
            desired,
            reported,
            Cell::age(self.reported_at, self.now),
        ]
    }

    fn reference(&self) -> String {
        self.name.to_string()
    }
}
