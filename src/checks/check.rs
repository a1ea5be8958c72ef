//! What describes a check, and the registry of all checks.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Code, Finding, Need};
use crate::fleet::Fleet;
use crate::kubeedge::defect::Defect;
use crate::remedy::Guard;

/// One check. Its file registers it with `inventory::submit!(&CHECK)`.
pub struct Check {
    pub code: Code,
    pub explanation: Explanation,
    /// The data that the check needs. With less data the check still runs, but is listed as
    /// skipped.
    pub needs: &'static [Need],
    /// Optional data that makes the findings more exact. It is read too, but the report does not
    /// say when it is missing.
    pub also_reads: &'static [Need],
    pub(super) run: fn(&Fleet) -> Vec<Finding>,
}

inventory::collect!(&'static Check);

/// The text of `kubectl edge explain`.
pub struct Explanation {
    pub severity: &'static str,
    pub summary: &'static str,
    pub meaning: &'static str,
    pub mechanism: &'static str,
    pub releases: &'static str,
    /// The known defects that lead to this finding.
    pub defects: &'static [&'static Defect],
    pub look_alikes: &'static str,
    pub fix: &'static str,
    /// The guards of the steps in the check's fixes. The data for these guards is read even under
    /// `--only`.
    pub guards: &'static [Guard],
}

impl Code {
    pub fn check(self) -> &'static Check {
        static CHECKS: LazyLock<HashMap<Code, &Check>> = LazyLock::new(|| {
            let checks = inventory::iter::<&Check>.into_iter();
            checks.map(|check| (check.code, *check)).collect()
        });
        CHECKS[&self]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_has_exactly_one_check_and_stands_in_order() {
        let mut registered: Vec<_> = inventory::iter::<&Check>
            .into_iter()
            .map(|check| check.code)
            .collect();
        registered.sort_by_key(|code| (code.area(), code.name()));
        assert_eq!(registered, Vec::from_iter(Code::all()));
    }
}
