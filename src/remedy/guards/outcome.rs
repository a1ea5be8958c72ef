//! The result of testing a guard.

use crate::remedy::{Action, Place, Role, Step};

#[derive(Default)]
pub struct Outcome {
    pub hazards: Vec<Hazard>,
    pub doubts: Vec<Doubt>,
}

/// Something that is known to make a step harmful now.
#[derive(PartialEq)]
pub struct Hazard {
    /// Why the step is harmful, as a phrase that can follow a colon.
    pub reason: String,
    /// What makes the step safe, in sentences.
    pub advice: String,
    /// The action that carries out the advice, if there is such an action.
    pub cure: Option<Action>,
}

/// A condition that could not be tested, because data is missing.
#[derive(PartialEq)]
pub struct Doubt {
    /// What to look at first, in sentences.
    pub advice: String,
    pub look: Option<Step>,
}

impl Outcome {
    /// Adds a hazard. Many nodes in a row can give the same hazard, which is then added only once.
    pub(super) fn hazard(
        &mut self,
        reason: impl Into<String>,
        advice: impl Into<String>,
        cure: Option<Action>,
    ) {
        let hazard = Hazard {
            reason: reason.into(),
            advice: advice.into(),
            cure,
        };
        if self.hazards.last() != Some(&hazard) {
            self.hazards.push(hazard);
        }
    }

    pub(super) fn doubt(&mut self, advice: impl Into<String>, look: Option<(Place, String)>) {
        let doubt = Doubt {
            advice: advice.into(),
            look: look.map(|(place, command)| Step {
                role: Role::Precondition,
                ..Step::look(place, command)
            }),
        };
        if !self.doubts.contains(&doubt) {
            self.doubts.push(doubt);
        }
    }
}

impl Hazard {
    /// Whether an earlier action removes this hazard. An edit in an editor does not count, because
    /// what the user will save is unknown.
    pub fn is_mended_by(&self, earlier: &[&Action]) -> bool {
        earlier.iter().any(|action| match (*action, &self.cure) {
            (Action::EditCloudcore { .. }, _) | (_, None) => false,
            (Action::Grant(granted), Some(Action::Grant(missing))) => {
                granted.covers(&missing.resource, &missing.group)
                    && granted.verbs.is_superset(&missing.verbs)
            }
            (Action::SetCloudcore(set), Some(Action::SetCloudcore(needed))) => needed
                .iter()
                .all(|needed| set.iter().any(|set| set.includes(needed))),
            (action, Some(cure)) => action == cure,
        })
    }
}
