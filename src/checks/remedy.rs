//! What to do about a finding.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

/// Every command is quoted for a POSIX shell, and has its real values filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Remedy {
    /// What to do, and what that costs.
    pub summary: String,
    /// They change the cluster.
    pub fix_commands: Vec<String>,
    /// They are run on the device, as root.
    pub device_commands: Vec<String>,
    /// They only show more.
    pub look_commands: Vec<String>,
}

impl Remedy {
    pub fn new(summary: impl Into<String>) -> Self {
        Self {
            summary: summary.into(),
            fix_commands: Vec::new(),
            device_commands: Vec::new(),
            look_commands: Vec::new(),
        }
    }

    pub fn fix(mut self, command: String) -> Self {
        self.fix_commands.push(command);
        self
    }

    pub fn on_device(mut self, command: impl Into<String>) -> Self {
        self.device_commands.push(command.into());
        self
    }

    pub fn look(mut self, command: String) -> Self {
        self.look_commands.push(command);
        self
    }

    /// Adds a sentence to the summary.
    pub fn and(self, sentence: &str) -> Self {
        Self {
            summary: format!("{} {sentence}", self.summary),
            ..self
        }
    }

    /// The commands that are run where kubectl is.
    pub fn commands(&self) -> Vec<&String> {
        self.fix_commands
            .iter()
            .chain(&self.look_commands)
            .collect()
    }
}

/// A program may run what is under `commands`, so nothing for the device is put there.
impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Remedy", 4)?;
        fields.serialize_field("summary", &self.summary)?;
        fields.serialize_field("commands", &self.commands())?;
        fields.serialize_field("readOnlyCommands", &self.look_commands)?;
        fields.serialize_field("deviceCommands", &self.device_commands)?;
        fields.end()
    }
}
