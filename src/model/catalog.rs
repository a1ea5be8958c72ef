//! Finding a resource by the many ways in which ObjectSyncs and people spell it.

use super::kind::group_of;
use super::registry::{self, Registration};
use super::{Kind, Resource};

/// The kinds known so far: the registered ones, and those that discovery or a file has shown.
#[derive(Clone, Debug)]
pub struct Catalog(Vec<Resource>);

impl Default for Catalog {
    fn default() -> Self {
        let mut resources: Vec<_> = registry::registrations()
            .map(Registration::resource)
            .collect();
        // If a name fits several kinds, the first kind wins, so the core group must come first.
        resources.sort_by_key(|resource| (resource.kind.group.clone(), resource.plural.clone()));
        Self(resources)
    }
}

impl Catalog {
    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.0.iter()
    }

    pub fn get(&self, kind: &Kind) -> Option<&Resource> {
        self.iter().find(|resource| resource.kind == *kind)
    }

    /// Adds a resource, unless its kind is known already.
    pub fn learn(&mut self, resource: Resource) {
        if self.get(&resource.kind).is_none() {
            self.0.push(resource);
        }
    }

    /// Adds a resource, and replaces any known resource of the same kind.
    pub fn replace(&mut self, resource: Resource) {
        match self.0.iter_mut().find(|known| known.kind == resource.kind) {
            Some(known) => *known = resource,
            None => self.0.push(resource),
        }
    }

    /// Resolves an ObjectSync's `objectAPIVersion` and `objectKind`.
    ///
    /// Without an API version, the kind must be a core kind or exist in only one group. A wrong
    /// guess would make the object look deleted.
    pub fn resolve(&self, api_version: Option<&str>, spelling: &str) -> Option<&Resource> {
        let mut candidates = self.iter().filter(|resource| resource.is_spelled(spelling));
        if let Some(api_version) = api_version {
            return candidates.find(|resource| resource.kind.group == group_of(api_version));
        }

        let first = candidates.next()?;
        let is_unambiguous = first.kind.is_core() || candidates.next().is_none();
        is_unambiguous.then_some(first)
    }

    /// Resolves what a person typed: `cm`, `ConfigMap`, `deployments.apps` or
    /// `devices.v1beta1.devices.kubeedge.io`.
    pub fn find(&self, typed: &str) -> Option<&Resource> {
        let typed = typed.to_lowercase();
        let (name, qualifier) = match typed.split_once('.') {
            Some((name, qualifier)) => (name, Some(qualifier)),
            None => (typed.as_str(), None),
        };

        self.iter().find(|resource| {
            let has_name =
                resource.is_spelled(name) || resource.short_names.iter().any(|short| short == name);
            has_name && qualifier.is_none_or(|qualifier| names_group(qualifier, &resource.kind))
        })
    }
}

/// Whether `qualifier`, which is `GROUP` or `VERSION.GROUP`, names the kind's group.
fn names_group(qualifier: &str, kind: &Kind) -> bool {
    kind.group == qualifier
        || qualifier
            .split_once('.')
            .is_some_and(|(_, group)| kind.group == group)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::kinds::pod::POD;
    use crate::model::kinds::workload::DEPLOYMENT;

    #[test]
    fn every_spelling_of_old_releases_resolves() {
        let catalog = Catalog::default();
        for (api_version, spelling) in [(Some("v1"), "Pod"), (Some("v1"), "pods"), (None, "pod")] {
            assert_eq!(catalog.resolve(api_version, spelling).unwrap().kind, *POD);
        }
        assert_eq!(catalog.resolve(None, ""), None);
        assert_eq!(
            catalog.resolve(Some("serving.knative.dev/v1"), "Service"),
            None
        );
    }

    #[test]
    fn typed_names_resolve_as_in_kubectl() {
        let catalog = Catalog::default();
        for typed in [
            "deploy",
            "Deployment",
            "deployments.apps",
            "deployment.v1.apps",
        ] {
            assert_eq!(catalog.find(typed).unwrap().kind, *DEPLOYMENT, "{typed}");
        }
        assert_eq!(catalog.find("pods.apps"), None);
    }
}
