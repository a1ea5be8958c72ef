//! How to reach the cluster: kubectl's connection flags, as plain values.

use std::path::PathBuf;
use std::time::Duration;

/// The connection flags. This type has no `Debug`, because it can hold a token or a password.
#[derive(Clone, Default)]
pub struct ConnectionOptions {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub cluster: Option<String>,
    pub user: Option<String>,

    pub server: Option<String>,
    pub tls_server_name: Option<String>,
    pub certificate_authority: Option<String>,
    pub insecure_skip_tls_verify: bool,
    pub disable_compression: Option<bool>,

    pub client_certificate: Option<String>,
    pub client_key: Option<String>,
    pub token: Option<String>,
    pub username: Option<String>,
    pub password: Option<String>,

    pub as_user: Option<String>,
    pub as_uid: Option<String>,
    pub as_groups: Vec<String>,

    /// The time limit for one whole reading of the cluster. `None` means no limit.
    pub timeout: Option<Duration>,
    /// The time limit for each request. `None` means no limit.
    pub request_timeout: Option<Duration>,
    /// Whether each request is reported as progress.
    pub verbose: bool,
    /// If true, a credential plugin may neither prompt the user nor print messages.
    pub silent: bool,
}

impl ConnectionOptions {
    /// The options for tab completion, which must not disturb the prompt.
    pub fn for_completion(self, timeout: Duration) -> Self {
        Self {
            timeout: Some(timeout),
            verbose: false,
            silent: true,
            ..self
        }
    }

    /// The flags that make a pasted command reach the same cluster as the same user.
    ///
    /// Secrets are left out. So `server` is the address without any password that `--server` had.
    pub fn repeatable_flags(&self, context: Option<&str>, server: Option<&str>) -> Vec<String> {
        let kubeconfig = self.kubeconfig.as_ref().map(|path| path.to_string_lossy());
        let server = if self.server.is_some() { server } else { None };

        let mut values = vec![
            ("--kubeconfig", kubeconfig.as_deref()),
            ("--context", context),
            ("--cluster", self.cluster.as_deref()),
            ("--user", self.user.as_deref()),
            ("--server", server),
            ("--tls-server-name", self.tls_server_name.as_deref()),
            (
                "--certificate-authority",
                self.certificate_authority.as_deref(),
            ),
            ("--client-certificate", self.client_certificate.as_deref()),
            ("--client-key", self.client_key.as_deref()),
            ("--as", self.as_user.as_deref()),
            ("--as-uid", self.as_uid.as_deref()),
        ];
        values.extend(
            self.as_groups
                .iter()
                .map(|group| ("--as-group", Some(group.as_str()))),
        );

        let mut flags = Vec::new();
        for (flag, value) in values {
            if let Some(value) = value {
                flags.extend([flag.to_owned(), value.to_owned()]);
            }
        }
        if self.insecure_skip_tls_verify {
            flags.push("--insecure-skip-tls-verify".to_owned());
        }
        flags
    }
}
