//! One step of a remedy: an action, with the commands that carry it out.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::Action;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    pub place: Place,
    pub commands: Vec<String>,
    pub role: Role,
    /// Whether a guard of this step could not be fully tested, because data is missing.
    pub is_unchecked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Step,
    /// The step shows whether the next step is safe, or gives what the next step needs.
    Precondition,
    /// The step is run only if the earlier steps cannot be run, or have not helped.
    Alternative,
}

/// Where a step is run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    /// Wherever kubectl reaches the cluster.
    Cluster,
    /// On the edge node, as root.
    Device,
    /// Where cloudcore runs as a host service, as root.
    CloudHost,
}

impl Step {
    pub(super) fn look(place: Place, command: String) -> Self {
        Self {
            action: Action::Look,
            place,
            commands: vec![command],
            role: Role::Step,
            is_unchecked: false,
        }
    }

    pub fn is_read_only(&self) -> bool {
        self.action == Action::Look
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Step", 8)?;
        fields.serialize_field("action", self.action.name())?;
        fields.serialize_field("role", &self.role)?;
        fields.serialize_field("place", &self.place)?;
        fields.serialize_field("commands", &self.commands)?;
        fields.serialize_field("readOnly", &self.is_read_only())?;
        fields.serialize_field("interrupts", &self.action.interrupts())?;
        fields.serialize_field("canBeUndone", &self.action.can_be_undone())?;
        fields.serialize_field("unchecked", &self.is_unchecked)?;
        fields.end()
    }
}

/// How an action is carried out on this installation.
pub(super) struct Spelling {
    pub place: Place,
    /// The commands. Empty if the action must be done by hand, and the notes then say how.
    pub commands: Vec<String>,
    /// What the user must know to run the commands.
    pub notes: Vec<String>,
    /// Whether a command opens an editor. What the user will save is then unknown.
    pub opens_an_editor: bool,
}

impl Spelling {
    pub fn at(place: Place, commands: impl IntoIterator<Item = String>) -> Self {
        Self {
            place,
            commands: commands.into_iter().collect(),
            notes: Vec::new(),
            opens_an_editor: false,
        }
    }

    pub fn in_cluster(command: String) -> Self {
        Self::at(Place::Cluster, [command])
    }

    pub fn by_hand() -> Self {
        Self::at(Place::Cluster, [])
    }

    pub fn in_an_editor(self) -> Self {
        Self {
            opens_an_editor: true,
            ..self
        }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }
}
