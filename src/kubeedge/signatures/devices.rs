//! What edgecore logs of its devices.

use super::{EDGECORE, Meaning, Signature, fault, line};
use crate::kubeedge::{Fault, Milestone};

pub static ROWS: &[Signature] = &[
    fault(
        Fault::NoMapper,
        EDGECORE,
        "1.12+",
        r"(?:add|u[dp]{2}ate) device (?<device>[a-z0-9][a-z0-9.-]{0,252}) failed",
        r"fail to get dmi client of protocol (?<protocol>[\w.-]{1,63})",
        r"add device oven-1 failed with err: fail to get dmi client of protocol modbus",
    ),
    line(
        Meaning::Harmless,
        EDGECORE,
        "1.12+",
        r"DMIModule deal \w+ event failed: fail to get dmi client",
        r"DMIModule deal MetaDeviceOperation event failed: fail to get dmi client of protocol modbus",
    ),
    line(
        Meaning::Reached(Milestone::DeviceReported),
        EDGECORE,
        "all",
        r"Begin to update twin of the device (?:[a-z0-9-]{1,63}/)?(?<device>[a-z0-9][a-z0-9.-]{0,252})",
        r"Begin to update twin of the device plant/oven-1",
    ),
];
