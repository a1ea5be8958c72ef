//! Runs credential plugins. kube is not used for this, because it would run a plugin three times
//! for each client, and without a time limit.

use std::io::{self, IsTerminal};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{ChildStderr, Command};

use super::runtime::runtime;
use super::target::Target;
use crate::error::{Error, Result, plain};
use crate::progress::Progress;

const LARGEST_OUTPUT: u64 = 1 << 20;
/// How long to wait for the rest of stderr after a plugin has failed.
const STDERR_GRACE: Duration = Duration::from_millis(200);

/// Where the messages of a plugin go.
pub(super) enum PluginOutput {
    Shown(Arc<dyn Progress>),
    /// The messages are dropped, and the plugin may not prompt the user.
    Discarded,
}

/// Runs the plugin, and stores the credentials that it prints in `user`. Returns how long the
/// credentials are valid, if the plugin states an expiry.
pub(super) fn add_credentials(
    user: &mut AuthInfo,
    plugin: &ExecConfig,
    target: &Target,
    time_limit: Duration,
    output: &PluginOutput,
) -> Result<Option<Duration>> {
    let response = run(plugin, target, time_limit, output)?;
    let field = |name: &str| {
        response["status"][name]
            .as_str()
            .filter(|value| !value.is_empty())
    };
    let token = field("token");
    let certificate_and_key = field("clientCertificateData").zip(field("clientKeyData"));
    if token.is_none() && certificate_and_key.is_none() {
        return Err(failure(
            plugin,
            "gave neither a token nor a certificate",
            "run it by hand to see why",
        ));
    }

    user.token = token.map(Into::into);
    if let Some((certificate, key)) = certificate_and_key {
        user.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
        user.client_key_data = Some(BASE64_STANDARD.encode(key).into());
    }

    let expiry = field("expirationTimestamp").and_then(|text| text.parse::<jiff::Timestamp>().ok());
    Ok(expiry.map(|expiry| {
        jiff::Timestamp::now()
            .duration_until(expiry)
            .try_into()
            .unwrap_or_default()
    }))
}

/// Returns the plugin's ExecCredential, or null if what it printed is not JSON.
fn run(
    plugin: &ExecConfig,
    target: &Target,
    time_limit: Duration,
    output: &PluginOutput,
) -> Result<Value> {
    let running = stdout_of(command(plugin, target, output), output);

    match runtime()?.block_on(async { tokio::time::timeout(time_limit, running).await }) {
        Ok(Ok(Some(stdout))) => Ok(serde_json::from_slice(&stdout).unwrap_or_default()),
        Ok(Ok(None)) => Err(failure(plugin, "failed", "log in again")),
        Ok(Err(error)) => {
            let hint = plugin
                .install_hint
                .as_deref()
                .map_or("install it, or fix the kubeconfig", str::trim);
            Err(failure(
                plugin,
                &format!("cannot be run: {}", plain(&error)),
                hint,
            ))
        }
        Err(_) => Err(failure(
            plugin,
            "did not respond in time",
            "log in again, or raise --timeout",
        )),
    }
}

/// The error for a failed plugin. It names only the program, because the arguments and the
/// environment may be secret.
fn failure(plugin: &ExecConfig, problem: &str, next_step: &str) -> Error {
    Error::new(
        format!("credential plugin {} {problem}", program(plugin)),
        next_step,
    )
}

fn program(plugin: &ExecConfig) -> &str {
    plugin.command.as_deref().unwrap_or_default()
}

fn command(plugin: &ExecConfig, target: &Target, output: &PluginOutput) -> Command {
    let is_shown = matches!(output, PluginOutput::Shown(_));
    let may_ask = !matches!(plugin.interactive_mode, Some(ExecInteractiveMode::Never));
    let is_interactive = is_shown && may_ask && io::stdin().is_terminal();

    let mut command = Command::new(program(plugin));
    command.args(plugin.args.iter().flatten());
    command.env(
        "KUBERNETES_EXEC_INFO",
        exec_info(plugin, target, is_interactive).to_string(),
    );
    for variable in plugin.env.iter().flatten() {
        command.envs(variable.get("name").zip(variable.get("value")));
    }

    command.kill_on_drop(true).stdout(Stdio::piped());
    if is_interactive {
        command.stdin(Stdio::inherit()).stderr(Stdio::inherit());
    } else {
        // A non-interactive plugin does not inherit our stderr. A stuck child process of the plugin
        // would keep stderr open, and a script that reads our stderr would hang.
        command.stdin(Stdio::null()).stderr(if is_shown {
            Stdio::piped()
        } else {
            Stdio::null()
        });
    }
    command
}

fn exec_info(plugin: &ExecConfig, target: &Target, is_interactive: bool) -> Value {
    let mut spec = json!({"interactive": is_interactive});
    if plugin.provide_cluster_info {
        spec["cluster"] = json!({
            "server": target.identity.server,
            "tls-server-name": target.config.tls_server_name,
            "insecure-skip-tls-verify": target.config.accept_invalid_certs,
            "certificate-authority-data": target.authority.as_ref().map(|pem| BASE64_STANDARD.encode(pem)),
            "config": target.plugin_config,
        });
    }

    json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec})
}

/// Runs the plugin and returns its stdout, or `None` if the plugin exits with an error.
async fn stdout_of(mut command: Command, output: &PluginOutput) -> io::Result<Option<Vec<u8>>> {
    let mut child = command.spawn()?;
    let relay = match (child.stderr.take(), output) {
        (Some(stderr), PluginOutput::Shown(progress)) => {
            Some(tokio::spawn(relay_lines(stderr, Arc::clone(progress))))
        }
        _ => None,
    };

    let mut stdout = Vec::new();
    if let Some(pipe) = child.stdout.take() {
        pipe.take(LARGEST_OUTPUT).read_to_end(&mut stdout).await?;
    }
    if child.wait().await?.success() {
        return Ok(Some(stdout));
    }

    if let Some(relay) = relay {
        let _ = tokio::time::timeout(STDERR_GRACE, relay).await;
    }
    Ok(None)
}

async fn relay_lines(stderr: ChildStderr, progress: Arc<dyn Progress>) {
    let mut lines = BufReader::new(stderr.take(LARGEST_OUTPUT)).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        // Printing can block, and the sockets must not wait for that.
        tokio::task::block_in_place(|| progress.notice(&line));
    }
}
