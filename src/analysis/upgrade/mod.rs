//! What breaks if KubeEdge is upgraded: the fleet is compared with the release table.

mod defects;
mod devices;
mod installation;
mod restart;
#[cfg(test)]
mod tests;
mod versions;

use serde::Serialize;

use super::MissingData;
use crate::API_VERSION;
use crate::error::Exit;
use crate::fleet::{Fleet, Scope};
use crate::kubeedge::{Version, release};
use crate::model::kinds::node::{NODE, Node};
use crate::model::kinds::pod::POD;
use crate::model::{HasMeta, Namespaces};
use crate::remedy::Remedy;
use crate::words::count;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UpgradeCheck {
    api_version: &'static str,
    kind: &'static str,
    /// cloudcore's release.
    from: String,
    to: String,
    blocked: bool,
    /// The results, worst first.
    pub items: Vec<Item>,
    pub gaps: Vec<MissingData>,
    /// Whether `-n` or a choice of nodes has left something out.
    partial: bool,
}

#[derive(Serialize)]
pub struct Item {
    pub topic: Topic,
    pub level: Level,
    pub message: String,
    pub evidence: Vec<String>,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Release,
    Kubernetes,
    Order,
    Skew,
    Defects,
    Pods,
    Nodes,
    Crds,
    Permissions,
    Devices,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Blocks,
    /// The item might block the upgrade, but could not be checked.
    Unknown,
    Warning,
    Ok,
}

/// One upgrade of one fleet.
struct Upgrade<'a> {
    fleet: &'a Fleet<'a>,
    scope: &'a Scope,
    from: Version,
    to: Version,
}

impl UpgradeCheck {
    pub fn new(fleet: &Fleet, scope: &Scope, from: Version, to: Version) -> Self {
        let upgrade = Upgrade {
            fleet,
            scope,
            from,
            to,
        };
        let mut items = versions::items(&upgrade);
        if from <= to {
            for topic in [
                defects::items,
                restart::items,
                installation::items,
                devices::items,
            ] {
                items.extend(topic(&upgrade));
            }
            items.push(versions::order(&upgrade, &items));
        }
        items.sort_by_key(|item| item.level);

        let needed = [
            (NODE.kind(), &Namespaces::All),
            (POD.kind(), &scope.namespaces),
        ];
        Self {
            api_version: API_VERSION,
            kind: "UpgradeCheck",
            from: from.to_string(),
            to: to.to_string(),
            blocked: items.iter().any(|item| item.level == Level::Blocks),
            items,
            gaps: MissingData::of(fleet.snapshot, &needed),
            partial: !scope.is_whole_fleet(),
        }
    }

    fn count(&self, level: Level) -> usize {
        self.items.iter().filter(|item| item.level == level).count()
    }

    pub fn exit(&self) -> Exit {
        if self.blocked {
            Exit::Findings
        } else if self.count(Level::Unknown) > 0 || !self.gaps.is_empty() {
            Exit::Incomplete
        } else {
            Exit::Success
        }
    }

    pub fn verdict(&self) -> String {
        let upgrade = format!("the upgrade from {} to {}", self.from, self.to);
        let mut verdict = match (self.exit(), self.count(Level::Warning)) {
            (Exit::Findings, _) => format!(
                "Not ready for {upgrade}: {} to solve first.",
                count(self.count(Level::Blocks), "problem")
            ),
            (Exit::Success, 0) => format!("Nothing known blocks {upgrade}."),
            (Exit::Success, warnings) => format!(
                "Nothing known blocks {upgrade} ({}).",
                count(warnings, "warning")
            ),
            _ => format!("It is unknown whether {upgrade} is safe."),
        };
        if self.partial {
            verdict += " Only the chosen namespace or nodes were checked.";
        }
        verdict
    }
}

impl<'a> Upgrade<'a> {
    /// Whether the upgrade takes cloudcore from an older release to `release` or later.
    fn crosses(&self, release: Version) -> bool {
        self.from < release && release <= self.to
    }

    fn is_known(&self) -> bool {
        release::last_of_line(self.to).is_some_and(|last| self.to <= last)
    }

    fn nodes(&self) -> impl Iterator<Item = &'a Node> {
        self.fleet
            .snapshot
            .edge_nodes()
            .filter(|node| self.scope.nodes.contains(node.name()))
    }

    /// The nodes that get a new edgecore, each with its current release.
    fn older_nodes(&self) -> impl Iterator<Item = (&'a Node, Version)> {
        let releases = self
            .nodes()
            .filter_map(|node| Some((node, Version::of_edgecore(node)?)));
        releases.filter(|(_, release)| *release < self.to)
    }
}

impl Item {
    fn new(topic: Topic, level: Level, message: String) -> Self {
        Self {
            topic,
            level,
            message,
            evidence: Vec::new(),
            remedy: None,
        }
    }

    fn facts(self, facts: impl IntoIterator<Item = String>) -> Self {
        Self {
            evidence: facts.into_iter().collect(),
            ..self
        }
    }

    fn remedy(self, remedy: Remedy) -> Self {
        Self {
            remedy: Some(remedy),
            ..self
        }
    }
}
