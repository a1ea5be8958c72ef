//! Findings from logs and from settings files, which need not name their node.

use super::{Code, Finding, Severity};
use crate::fleet::{Fleet, Logged, UNNAMED_NODE};
use crate::kubeedge::signatures::Signature;
use crate::kubeedge::{Fault, Program};
use crate::model::ObjectRef;
use crate::model::kinds::workload::DEPLOYMENT;
use crate::model::settings::EdgecoreSettings;
use crate::remedy::Remedy;

/// The code of the finding that a fault gives. A bad settings file of cloudcore has cloudcore's
/// own.
pub(super) fn code_of(fault: Fault) -> Code {
    use Fault::*;

    match fault {
        PortClosed | PortFiltered | Unresolved | WrongPort | NoConnection => Code::JoinUnreachable,
        TokenEmpty
        | TokenCut
        | TokenExpired
        | TokenOfOtherAuthority
        | TokenRejected
        | TokenNotRefreshed => Code::JoinTokenInvalid,
        AddressNotInCertificate | CertificateHasNoValidAddress => Code::CertAddressMissing,
        EdgeCertificateExpired | CloudCertificateExpired => Code::CertExpired,
        NoNodeObject => Code::NodeStateLost,
        ClockBehind => Code::NodeClockSkew,
        AuthorityChanged => Code::CertAuthorityChanged,
        RuntimeSocket | CriDisabled | CgroupDriver | CgroupMissing | SwapOn | NoCni
        | SandboxImage | SandboxLeftOver | InstallImage => Code::EdgecoreRuntime,
        NotYaml | WrongType | InvalidValue | FileUnreadable | KubeletRuns | KubeProxyRuns
        | NameNotInCertificate | EarlierInstall | NodeExists | NoMetaserver => {
            Code::EdgecoreMisconfigured
        }
        PortInUse | NoAdvertiseAddress => Code::CloudcoreMisconfigured,
        Forbidden => Code::CloudcoreForbidden,
        CrdMissing => Code::CloudcoreCrdMissing,
        SessionTaken => Code::NodeNameDuplicate,
        NullNamespace | DeleteNeverSent => Code::VersionDefect,
        MountFailed | SandboxFailed => Code::PodNotStarting,
        PullFailed => Code::PodImagePull,
        NoMapper => Code::DeviceSilent,
        Died => Code::LogFatal,
    }
}

/// As [`code_of`], for a line that may tell which program wrote it.
pub fn code_of_signature(signature: &Signature, fault: Fault) -> Code {
    if signature.program == Some(Program::Cloudcore) && fault.is_of_the_file() {
        return Code::CloudcoreMisconfigured;
    }
    code_of(fault)
}

/// The faults in the logs that give this code, and are not over.
pub(super) fn logged<'a>(fleet: &Fleet<'a>, code: Code) -> Vec<Logged<'a>> {
    fleet.logged(|fault| code_of(fault) == code)
}

/// The subject of a message: `edgecore on node edge-1`, or `edgecore`.
pub(super) fn edgecore_on(node: Option<&str>) -> String {
    match node {
        Some(node) => format!("edgecore on node {node}"),
        None => UNNAMED_NODE.into(),
    }
}

impl Finding {
    /// About the node of a log. Its id has the fault, because a node can have several of one code.
    pub(super) fn of_logged_node(
        fleet: &Fleet,
        code: Code,
        severity: Severity,
        logged: &Logged,
        message: String,
        remedy: Remedy,
    ) -> Self {
        Self::of_node_if_named(code, severity, logged.node(), message, remedy)
            .qualified(&logged.fault().to_string())
            .fact(seen(fleet, logged))
    }

    /// About cloudcore.
    pub(super) fn of_cloudcore(
        fleet: &Fleet,
        code: Code,
        severity: Severity,
        message: String,
        remedy: Remedy,
    ) -> Self {
        Self::new(
            code,
            severity,
            fleet.snapshot.cloudcore.object(&DEPLOYMENT),
            message,
            remedy,
        )
    }

    /// About the node of an `edgecore.yaml`.
    pub(super) fn of_settings(
        code: Code,
        severity: Severity,
        settings: &EdgecoreSettings,
        qualifier: &str,
        message: String,
        remedy: Remedy,
    ) -> Self {
        Self::of_node_if_named(code, severity, settings.node.as_deref(), message, remedy)
            .qualified(qualifier)
            .fact(format!("read in {}", settings.file))
    }

    fn of_node_if_named(
        code: Code,
        severity: Severity,
        node: Option<&str>,
        message: String,
        remedy: Remedy,
    ) -> Self {
        Self::new(
            code,
            severity,
            ObjectRef::node(node.unwrap_or(UNNAMED_NODE)),
            message,
            remedy,
        )
        .on_node(node)
    }
}

/// Such as `it died of this 4 times in edgecore.log, last at 09:00:00Z (5m ago)`.
pub(super) fn seen(fleet: &Fleet, logged: &Logged) -> String {
    let entry = logged.entry;
    let what = if entry.is_fatal {
        "it died of this"
    } else {
        "seen"
    };
    let (times, last) = match entry.count {
        1 => (String::new(), "at"),
        count => (format!(" {count} times"), "last at"),
    };

    match entry.last {
        Some(time) => format!(
            "{what}{times} in {}, {last} {}",
            logged.log.name,
            fleet.when(time)
        ),
        None => format!("{what}{times} in {}", logged.log.name),
    }
}

/// What a log says is wrong with a settings file, as a phrase that can follow a colon.
pub(super) fn describe_bad_file(logged: &Logged) -> String {
    let values = logged.values();
    let key = values.key.as_deref().unwrap_or("a setting");

    match (logged.fault(), values.line) {
        (Fault::WrongType, _) => {
            let expected = match values.expected.as_deref().unwrap_or("") {
                go_type if go_type.starts_with("[]") => "a list",
                go_type if go_type.starts_with("int") || go_type.starts_with("uint") => {
                    "a whole number, without quotes"
                }
                "bool" => "true or false, without quotes",
                "string" => "a single value",
                _ => "of another type",
            };
            format!("{key} must be {expected}")
        }
        (Fault::InvalidValue, _) => format!("it refuses the value of {key}"),
        (Fault::FileUnreadable, _) => "its settings file is missing, or cannot be read".into(),
        (_, Some(line)) => format!("line {line} of its settings is not valid YAML"),
        (_, None) => "its settings cannot be parsed".into(),
    }
}

/// Whether the cluster shows that the node works with these settings, whatever they look like.
pub(super) fn is_connected(fleet: &Fleet, settings: &EdgecoreSettings) -> bool {
    let node = fleet
        .snapshot
        .node_if_named(settings.node.as_deref())
        .present();
    node.is_some_and(|node| node.is_connected())
}
