//! The lines that show how far a program has got, and which program it is.

use super::Meaning::{Identity, Reached};
use super::{ANY, CLIENT, CLOUDCORE, EDGECORE, KEADM, Signature, line};
use crate::kubeedge::Milestone::*;

pub static ROWS: &[Signature] = &[
    line(
        Reached(Started),
        ANY,
        "all",
        r"Version: (?<release>v\d[\w.+-]{1,60})",
        r"Version: v1.23.1",
    ),
    line(
        Reached(ModulesRegistered),
        EDGECORE,
        "all",
        r"Module (?:edged|websocket|twin|eventbus|meta[Mm]anager) registered",
        r"Module edged registered successfully",
    ),
    line(
        Reached(ModulesRegistered),
        CLOUDCORE,
        "all",
        r"Module (?:cloudhub|edgecontroller|synccontroller) registered",
        r"Module cloudhub registered successfully",
    ),
    line(
        Reached(HasCertificate),
        EDGECORE,
        "all",
        r"Certificate rotation is enabled|(?:Websocket|Quic) start to connect Access",
        r"Certificate rotation is enabled.",
    ),
    line(
        Reached(Connected),
        EDGECORE,
        "all",
        r"dial wss://[^/ ]+/\w+/{NODE}/events successfully",
        r"dial wss://192.0.2.1:10000/e632aba9/edge-1/events successfully",
    ),
    line(
        Reached(Connected),
        EDGECORE,
        "all",
        r"(?:Websocket|Quic) connect to cloud access successful",
        r"Websocket connect to cloud access successful",
    ),
    line(
        Reached(KubeletStarted),
        EDGECORE,
        "before 1.12",
        r"Successfully registered node {NODE}",
        r"Successfully registered node edge-1",
    ),
    line(
        Reached(KubeletStarted),
        ANY,
        "1.12+",
        r#"Started kubelet|(?:Successfully registered node|Node was previously registered)" node="{NODE}"#,
        r#""Successfully registered node" node="edge-1""#,
    ),
    line(
        Reached(Installed),
        KEADM,
        "1.16+, and keadm init",
        r"\d+\. Install Complete!|(?:CLOUDCORE|CloudCore) started",
        r"11. Install Complete!",
    ),
    line(
        Reached(CachesSynced),
        ANY,
        "all",
        r"Caches are synced",
        r"Caches are synced for service config",
    ),
    line(
        Reached(Serving),
        CLOUDCORE,
        "all",
        r"Startt?ing cloudhub \w+ server",
        r"Starting cloudhub websocket server",
    ),
    line(
        Reached(TokenSaved),
        CLOUDCORE,
        "1.4+",
        r"token (?:created|refreshed) successfully|Succeed to creating token",
        r"token created successfully",
    ),
    line(
        Reached(NodeConnected),
        CLOUDCORE,
        "all",
        r"edge node {NODE} for project \S+ connected",
        r"edge node edge-1 for project e632aba9 connected",
    ),
    line(
        Identity,
        CLIENT,
        "all",
        r"edgemesh-\w+ running on",
        r"edgemesh-agent running on EdgeMode",
    ),
    line(
        Identity,
        KEADM,
        "1.11+",
        r"\d+\. (?:Check KubeEdge edgecore|Check if the management|Pull Images|Copy resources)",
        r"5. Copy resources from the image to the management directory",
    ),
    line(
        Identity,
        EDGECORE,
        "all",
        r"Starting edged|Begin to sync sqlite|\S*kubeedge/kubeedge/edge/",
        r"github.com/kubeedge/kubeedge/edge/pkg/edged.(*edged).Start(0xc000865140)",
    ),
    line(
        Identity,
        CLOUDCORE,
        "all",
        r"\S*kubeedge/kubeedge/cloud/",
        r"github.com/kubeedge/kubeedge/cloud/pkg/cloudhub.(*cloudHub).Start(0xc000865140)",
    ),
];
