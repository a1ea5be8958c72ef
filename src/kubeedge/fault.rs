//! What a log can show to be wrong, and what shows that it is over.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The names are values of the snapshot file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Program {
    Edgecore,
    Cloudcore,
    Keadm,
    /// An application that uses a node's metaserver, such as edgemesh-agent.
    MetaserverClient,
    /// Not of KubeEdge, such as a kubelet, whose errors look like edgecore's.
    Other,
}

/// The names are values of the snapshot file, and parts of finding ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    // On the way from a node to cloudcore.
    PortClosed,
    PortFiltered,
    Unresolved,
    WrongPort,
    /// The line does not say why.
    NoConnection,
    TokenEmpty,
    TokenCut,
    TokenExpired,
    TokenOfOtherAuthority,
    TokenRejected,
    AddressNotInCertificate,
    CertificateHasNoValidAddress,
    EdgeCertificateExpired,
    CloudCertificateExpired,
    ClockBehind,
    AuthorityChanged,

    // Of a node's container runtime.
    RuntimeSocket,
    CriDisabled,
    CgroupDriver,
    CgroupMissing,
    SwapOn,
    NoCni,
    SandboxImage,
    SandboxLeftOver,
    InstallImage,

    // Of the settings of either program.
    NotYaml,
    WrongType,
    InvalidValue,
    FileUnreadable,
    PortInUse,

    // Of what else is on a node.
    KubeletRuns,
    KubeProxyRuns,
    NameNotInCertificate,
    EarlierInstall,
    NodeExists,
    NoMetaserver,

    /// edgecore has died, because its database lacks its Node.
    NoNodeObject,

    // Of cloudcore.
    NoAdvertiseAddress,
    Forbidden,
    CrdMissing,
    TokenNotRefreshed,
    SessionTaken,
    NullNamespace,
    DeleteNeverSent,

    // Of one pod.
    MountFailed,
    PullFailed,
    SandboxFailed,

    /// No mapper has registered for a Device's protocol.
    NoMapper,

    /// A fatal line or a panic that nothing else explains.
    Died,
}

/// A step that a program has got through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Milestone {
    /// It has read its settings.
    Started,
    /// It has checked its environment.
    ModulesRegistered,
    HasCertificate,
    Connected,
    KubeletStarted,
    /// It has its Node. The kubelet has started by then.
    Registered,
    /// keadm has finished.
    Installed,
    /// A metaserver client has its first lists.
    CachesSynced,
    /// cloudcore is about to open its port.
    Serving,
    TokenSaved,
    /// cloudcore has accepted the node that the line names.
    NodeConnected,
    /// A mapper has reported a value of the device that the line names.
    DeviceReported,
}

impl Fault {
    /// It sorts before all others.
    pub const FIRST: Self = Self::PortClosed;
    /// The later lines that show it to be over.
    pub fn is_ended_by(self, milestone: Milestone) -> bool {
        use Milestone::*;

        if milestone == Installed {
            return true;
        }
        match self {
            _ if self.is_of_the_token() || self == Self::NameNotInCertificate => {
                matches!(milestone, HasCertificate | Connected | NodeConnected)
            }
            Self::EarlierInstall
            | Self::NodeExists
            | Self::InstallImage
            | Self::SandboxLeftOver => milestone == Connected,
            _ if self.is_of_the_link() => matches!(milestone, Connected | NodeConnected),
            Self::RuntimeSocket
            | Self::CriDisabled
            | Self::CgroupMissing
            | Self::SwapOn
            | Self::CgroupDriver => matches!(milestone, KubeletStarted | Registered),
            Self::NoNodeObject => milestone == Registered,
            _ if self.is_of_the_file() => true,
            Self::KubeletRuns | Self::KubeProxyRuns | Self::NoAdvertiseAddress => {
                milestone != Started
            }
            Self::NoMetaserver => milestone == CachesSynced,
            Self::TokenNotRefreshed => milestone == TokenSaved,
            // They would come again before this line.
            Self::CrdMissing | Self::Forbidden | Self::NullNamespace | Self::DeleteNeverSent => {
                milestone == Started
            }
            Self::PortInUse | Self::Died => {
                matches!(milestone, Connected | Serving | NodeConnected)
            }
            _ => false,
        }
    }

    /// Whether it keeps a node from connecting. Only one such fault shows at a time.
    pub fn is_of_the_link(self) -> bool {
        self.is_unreachable()
            || self.is_of_the_token()
            || matches!(
                self,
                Self::AddressNotInCertificate
                    | Self::CertificateHasNoValidAddress
                    | Self::EdgeCertificateExpired
                    | Self::CloudCertificateExpired
                    | Self::ClockBehind
                    | Self::AuthorityChanged
            )
    }

    /// Whether the node did not get as far as cloudcore.
    pub fn is_unreachable(self) -> bool {
        matches!(
            self,
            Self::PortClosed
                | Self::PortFiltered
                | Self::Unresolved
                | Self::WrongPort
                | Self::NoConnection
        )
    }

    pub fn is_of_the_token(self) -> bool {
        matches!(
            self,
            Self::TokenEmpty
                | Self::TokenCut
                | Self::TokenExpired
                | Self::TokenOfOtherAuthority
                | Self::TokenRejected
        )
    }

    /// Whether either program can have it, of its own settings file.
    pub fn is_of_the_file(self) -> bool {
        matches!(
            self,
            Self::NotYaml | Self::WrongType | Self::InvalidValue | Self::FileUnreadable
        )
    }

    /// Whether it is logged again and again while it lasts, so that silence shows its end.
    pub fn repeats(self) -> bool {
        // These can be hours apart, or leave cloudcore silent about a node that has given up.
        !self.is_of_the_link()
            && !matches!(
                self,
                Self::TokenNotRefreshed | Self::NullNamespace | Self::NoMapper
            )
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Edgecore => "edgecore",
            Self::Cloudcore => "cloudcore",
            Self::Keadm => "keadm",
            Self::MetaserverClient => "a metaserver client",
            Self::Other => "another program",
        })
    }
}
