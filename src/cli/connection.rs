//! kubectl's connection flags. kubectl does not pass its own flags to a plugin.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::duration;
use crate::client::ConnectionOptions;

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
    #[arg(long, global = true, hide_short_help = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true)]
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
    /// A password for basic authentication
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
    /// Do not ask the API server to compress its responses
    #[arg(long, global = true, hide_short_help = true, value_name = "BOOL")]
    #[arg(num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    pub disable_compression: Option<bool>,
    /// Accepted as in kubectl, with no effect: nothing is cached
    #[arg(long, global = true, hide_short_help = true, value_name = "DIRECTORY")]
    pub cache_dir: Option<PathBuf>,
    /// The time limit for reading the cluster; 0 means no limit
    #[arg(long, global = true, value_name = "DURATION", default_value = "2m")]
    #[arg(value_parser = duration::parse)]
    pub timeout: Duration,
    /// The time limit for each request; 0 means no limit
    #[arg(long, global = true, value_name = "DURATION", default_value = "0")]
    #[arg(value_parser = duration::parse)]
    pub request_timeout: Duration,
    /// Show each request and its time; kubectl's levels are accepted, as in -v=6
    #[arg(short, long, alias = "v", global = true, value_name = "LEVEL")]
    #[arg(num_args = 0..=1, require_equals = true)]
    #[arg(
        default_value = "0",
        default_missing_value = "1",
        hide_default_value = true
    )]
    pub verbose: u8,
}

impl ConnectionFlags {
    pub fn options(&self) -> ConnectionOptions {
        // As in kubectl, zero means no limit.
        let limit = |duration: Duration| {
            if duration.is_zero() {
                None
            } else {
                Some(duration)
            }
        };

        ConnectionOptions {
            kubeconfig: self.kubeconfig.clone(),
            context: self.context.clone(),
            cluster: self.cluster.clone(),
            user: self.user.clone(),
            server: self.server.clone(),
            tls_server_name: self.tls_server_name.clone(),
            certificate_authority: self.certificate_authority.clone(),
            insecure_skip_tls_verify: self.insecure_skip_tls_verify,
            disable_compression: self.disable_compression,
            client_certificate: self.client_certificate.clone(),
            client_key: self.client_key.clone(),
            token: self.token.clone(),
            username: self.username.clone(),
            password: self.password.clone(),
            as_user: self.impersonate.clone(),
            as_uid: self.as_uid.clone(),
            as_groups: self.as_group.clone(),
            timeout: limit(self.timeout),
            request_timeout: limit(self.request_timeout),
            verbose: self.verbose > 0,
            silent: false,
        }
    }
}
