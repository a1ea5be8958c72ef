//! Release numbers.

use std::fmt;
use std::str::FromStr;

use crate::model::kinds::node::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
    pub patch: u16,
}

impl Version {
    pub const fn new(major: u16, minor: u16, patch: u16) -> Self {
        Self {
            major,
            minor,
            patch,
        }
    }

    /// The number at the start of a Kubernetes version, such as `v1.30.2+k3s1` or
    /// `v1.29.5-eks-1552ad0`.
    pub fn leading(text: &str) -> Option<Self> {
        text.split(['-', '+']).next()?.parse().ok()
    }

    /// The release that a build was made from, such as v1.14.0 for `v1.14.0-dirty`.
    ///
    /// A pre-release such as `v1.15.0-beta.0` gives `None`, because it may or may not have the
    /// fixes of v1.15.0.
    pub fn of_build(build: &str) -> Option<Self> {
        let is_pre_release = ["-alpha", "-beta", "-rc"]
            .iter()
            .any(|suffix| build.contains(suffix));
        Self::leading(build).filter(|_| !is_pre_release)
    }

    /// The release in the tag of an image, such as `kubeedge/cloudcore:v1.23.1@sha256:...`.
    pub fn of_image(image: &str) -> Option<Self> {
        let without_digest = image.split('@').next()?;
        let (_, tag) = without_digest.rsplit_once(':')?;
        Self::of_build(tag)
    }

    pub fn of_edgecore(node: &Node) -> Option<Self> {
        Self::of_build(node.edgecore_version()?)
    }
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let digits = text.strip_prefix('v').unwrap_or(text);
        let numbers: Option<Vec<u16>> = digits.split('.').map(|part| part.parse().ok()).collect();

        // A build without version information calls itself v0.0.0.
        match numbers.as_deref() {
            Some(&[major, minor, patch]) if major > 0 => Ok(Self::new(major, minor, patch)),
            _ => Err("expected a release such as v1.23.1"),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "v{}.{}.{}", self.major, self.minor, self.patch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_build_with_a_suffix_counts_as_its_release() {
        let release = Some(Version::new(1, 19, 1));
        assert_eq!(Version::of_build("v1.19.1-dirty"), release);
        assert_eq!(Version::of_build("v1.19.1-15+0a1b2c-dirty"), release);
        assert_eq!(
            Version::of_image("hub:5000/cloudcore:v1.19.1-arm64"),
            release
        );

        for unknown in ["v1.15.0-beta.0.62+ea67-dirty", "v0.0.0-master+$Format:%h$"] {
            assert_eq!(Version::of_build(unknown), None, "{unknown}");
        }
    }

    #[test]
    fn only_plain_releases_parse() {
        assert_eq!("v1.12.1".parse(), Ok(Version::new(1, 12, 1)));
        for other in [
            "",
            "latest",
            "v1.12",
            "v0.0.0",
            "v1.15.0-beta.0.62+ea6701da320177-dirty",
            "v0.0.0-master+$Format:%h$",
        ] {
            assert!(other.parse::<Version>().is_err(), "{other}");
        }
        assert_eq!(
            Version::leading("v1.30.2+k3s1"),
            Some(Version::new(1, 30, 2))
        );
    }
}
