//! A kind, and the resource through which the API serves it.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Text;

/// A kind and its API group, without a version.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Kind {
    /// The core group is the empty string, as in the API.
    #[serde(default)]
    pub group: Text,
    #[serde(rename = "kind")]
    pub name: Text,
}

impl Kind {
    pub(super) const fn constant(group: &'static str, name: &'static str) -> Self {
        Self {
            group: Text::constant(group),
            name: Text::constant(name),
        }
    }

    pub fn new(api_version: &str, name: &str) -> Self {
        // The two Event APIs are views of the same objects.
        let is_event = name == "Event" && api_version.starts_with("events.k8s.io/");
        let group = if is_event { "" } else { group_of(api_version) };

        Self {
            group: group.into(),
            name: name.into(),
        }
    }

    pub fn is_core(&self) -> bool {
        self.group.is_empty()
    }

    /// Whether this kind belongs to an optional KubeEdge feature, so that its CRD may be absent.
    pub fn is_of_a_feature(&self) -> bool {
        self.group.ends_with(".kubeedge.io") && !self.is_record()
    }

    /// The resource name, guessed by Kubernetes' own plural rule. Discovery gives the exceptions.
    pub fn plural(&self) -> String {
        let name = self.name.to_lowercase();
        if name == "endpoints" {
            return name;
        }

        if let Some(stem) = name.strip_suffix('y')
            && !stem.ends_with(['a', 'e', 'o', 'u'])
        {
            return format!("{stem}ies");
        }

        let takes_es = ["s", "x", "ch", "sh"]
            .iter()
            .any(|ending| name.ends_with(ending));
        if takes_es {
            format!("{name}es")
        } else {
            format!("{name}s")
        }
    }
}

/// Kinds sort by name first, because people see the name in a sorted list.
impl Ord for Kind {
    fn cmp(&self, other: &Self) -> Ordering {
        // Each look-up of an object compares kinds, and the first byte nearly always decides.
        let by_name = self.name.bytes().cmp(other.name.bytes());
        by_name.then_with(|| self.group.cmp(&other.group))
    }
}

impl PartialOrd for Kind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.name.fmt(formatter)
    }
}

pub(super) fn group_of(api_version: &str) -> &str {
    // The literal "" has no real address, and that makes glibc's comparison with it many times slower.
    &api_version[..api_version.find('/').unwrap_or(0)]
}

/// A kind, with the details that are needed to request it from the API server.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Resource {
    #[serde(flatten)]
    pub kind: Kind,
    pub api_version: Text,
    pub plural: Text,
    #[serde(default)]
    pub short_names: Vec<Text>,
    pub namespaced: bool,
}

impl Resource {
    /// Guesses the resource of a kind that discovery has not described, such as a kind that is seen
    /// only in a file.
    pub fn guess(api_version: &str, kind: Kind, namespaced: bool) -> Self {
        Self {
            plural: kind.plural().into(),
            kind,
            api_version: api_version.into(),
            short_names: Vec::new(),
            namespaced,
        }
    }

    /// The URL path of the objects in one namespace, or of all objects if `namespace` is `None`.
    pub fn collection_path(&self, namespace: Option<&str>) -> String {
        let root = if self.kind.is_core() { "api" } else { "apis" };
        let Self {
            api_version,
            plural,
            ..
        } = self;

        match namespace {
            Some(namespace) if self.namespaced => {
                format!(
                    "/{root}/{api_version}/namespaces/{}/{plural}",
                    escape(namespace)
                )
            }
            _ => format!("/{root}/{api_version}/{plural}"),
        }
    }

    pub fn object_path(&self, namespace: Option<&str>, name: &str) -> String {
        format!("{}/{}", self.collection_path(namespace), escape(name))
    }

    /// Whether `spelling` is the kind or the plural, ignoring upper and lower case.
    pub(super) fn is_spelled(&self, spelling: &str) -> bool {
        self.kind.name.eq_ignore_ascii_case(spelling) || self.plural.eq_ignore_ascii_case(spelling)
    }
}

fn escape(segment: &str) -> String {
    form_urlencoded::byte_serialize(segment.as_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plurals_follow_english() {
        let plural = |name| Kind::new("x/v1", name).plural();
        assert_eq!(
            [
                "ServiceAccountAccess",
                "NetworkPolicy",
                "Gateway",
                "Endpoints"
            ]
            .map(plural),
            [
                "serviceaccountaccesses",
                "networkpolicies",
                "gateways",
                "endpoints"
            ]
        );
    }
}
