//! kubectl's connection flags. kubectl passes none of its own to a plugin.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::parse_duration;

/// The rarer ones show in `--help` but not in `-h`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionFlags {
    /// The kubeconfig file [default: KUBECONFIG, then ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context
    #[arg(long, global = true, value_name = "CONTEXT")]
    pub context: Option<String>,
    /// The kubeconfig cluster
    #[arg(long, global = true, hide_short_help = true)]
    pub cluster: Option<String>,
    /// The kubeconfig user
    #[arg(long, global = true, hide_short_help = true)]
    pub user: Option<String>,
    /// The API server's address
    #[arg(short, long, global = true, hide_short_help = true, value_name = "URL")]
    pub server: Option<String>,
    /// The name to expect in the server's certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    pub tls_server_name: Option<String>,
    /// The certificate authority to trust
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub certificate_authority: Option<String>,
    /// Do not check the server's certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "false", default_missing_value = "true", action = clap::ArgAction::Set)]
    pub insecure_skip_tls_verify: bool,
    /// The client's certificate
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub client_certificate: Option<String>,
    /// The client's key
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    pub client_key: Option<String>,
    /// A bearer token
    #[arg(
        long,
        global = true,
        hide_short_help = true,
        allow_hyphen_values = true
    )]
    pub token: Option<String>,
    /// A user name for basic authentication
    #[arg(long, global = true, hide_short_help = true)]
    pub username: Option<String>,
    /// Its password
    #[arg(
        long,
        global = true,
        hide_short_help = true,
        allow_hyphen_values = true
    )]
    pub password: Option<String>,
    /// The user to impersonate
    #[arg(
        long = "as",
        global = true,
        hide_short_help = true,
        value_name = "USER"
    )]
    pub impersonate: Option<String>,
    /// The UID to impersonate
    #[arg(long, global = true, hide_short_help = true, value_name = "UID")]
    pub as_uid: Option<String>,
    /// A group to impersonate; repeatable
    #[arg(long, global = true, hide_short_help = true, value_name = "GROUP")]
    pub as_group: Vec<String>,
    /// Do not ask for gzip
    #[arg(long, global = true, hide_short_help = true, value_name = "BOOL", num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "false", default_missing_value = "true", action = clap::ArgAction::Set)]
    pub disable_compression: bool,
    /// Accepted as kubectl does; nothing is cached
    #[arg(long, global = true, hide_short_help = true, value_name = "FOLDER")]
    pub cache_dir: Option<PathBuf>,
    /// The limit for the reading as a whole; 0 is none
    #[arg(long, global = true, value_name = "DURATION", default_value = "2m", value_parser = parse_duration)]
    pub timeout: Duration,
    /// The limit for each request; 0 is none
    #[arg(long, global = true, value_name = "DURATION", default_value = "0", value_parser = parse_duration)]
    pub request_timeout: Duration,
    /// Show each request and its time; kubectl's levels are accepted, as in -v=6
    #[arg(short, long, alias = "v", global = true, value_name = "LEVEL", num_args = 0..=1, require_equals = true)]
    #[arg(
        default_value = "0",
        default_missing_value = "1",
        hide_default_value = true
    )]
    pub verbose: u8,
    /// For completion: credential plugins may neither ask nor print.
    #[arg(skip)]
    pub silent: bool,
}

impl ConnectionFlags {
    pub fn for_completion(self, timeout: Duration) -> Self {
        Self {
            timeout,
            verbose: 0,
            silent: true,
            ..self
        }
    }

    /// The flags that make a pasted command reach the same cluster as the same user, less those that are secret.
    pub fn to_repeat(&self, context: Option<&str>, server: &str) -> Vec<String> {
        let kubeconfig = self.kubeconfig.as_ref().map(|path| path.to_string_lossy());
        let values = [
            ("--kubeconfig", kubeconfig.as_deref()),
            ("--context", context),
            ("--cluster", self.cluster.as_deref()),
            ("--user", self.user.as_deref()),
            (
                "--server",
                self.server
                    .as_ref()
                    .map(|_| server)
                    .filter(|server| !server.is_empty()),
            ),
            ("--tls-server-name", self.tls_server_name.as_deref()),
            (
                "--certificate-authority",
                self.certificate_authority.as_deref(),
            ),
            ("--client-certificate", self.client_certificate.as_deref()),
            ("--client-key", self.client_key.as_deref()),
            ("--as", self.impersonate.as_deref()),
            ("--as-uid", self.as_uid.as_deref()),
        ];
        let groups = self
            .as_group
            .iter()
            .map(|group| ("--as-group", Some(group.as_str())));
        let given = values
            .into_iter()
            .chain(groups)
            .filter_map(|(flag, value)| Some([flag, value?]))
            .flatten();
        given
            .chain(
                self.insecure_skip_tls_verify
                    .then_some("--insecure-skip-tls-verify"),
            )
            .map(String::from)
            .collect()
    }
}
