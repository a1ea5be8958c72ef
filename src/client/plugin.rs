//! Credential plugins. kube would run one three times for each client, and wait for it for ever.

use std::io::IsTerminal;
use std::process::Stdio;
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use kube::config::{AuthInfo, ExecConfig, ExecInteractiveMode};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};

use super::Target;
use crate::cli::terminal;
use crate::error::{Error, Result, plain};

const ANSWER_LIMIT: u64 = 1 << 20;

/// The target's credentials, with those of its plugin in place of the plugin.
pub fn credentials(target: &Target, deadline: Instant, silent: bool) -> Result<AuthInfo> {
    let mut user = target.config.auth_info.clone();
    let Some(plugin) = user.exec.take() else {
        return Ok(user);
    };
    // Arguments and environment may be secret, so messages name only the program.
    let program = plugin.command.clone().unwrap_or_default();
    let failed = |problem: String, next_step: &str| {
        Error::new(format!("credential plugin {program} {problem}"), next_step)
    };

    let finished = super::runtime()?.block_on(async {
        let child = command(&program, &plugin, target, silent).spawn()?;
        tokio::time::timeout_at(deadline.into(), answer_of(child))
            .await
            .ok()
            .transpose()
    });
    let answer = match finished {
        Ok(Some((true, answer))) => serde_json::from_slice::<Value>(&answer).unwrap_or_default(),
        Ok(Some((false, _))) => return Err(failed("failed".into(), "log in again")),
        Ok(None) => {
            return Err(failed(
                "did not answer in time".into(),
                "log in again, or raise --timeout",
            ));
        }
        Err(error) => {
            let hint = plugin
                .install_hint
                .as_deref()
                .map_or("install it, or fix the kubeconfig", str::trim);
            return Err(failed(format!("cannot be run: {}", plain(&error)), hint));
        }
    };
    let field = |name: &str| {
        answer["status"][name]
            .as_str()
            .filter(|value| !value.is_empty())
    };
    let identity = field("clientCertificateData").zip(field("clientKeyData"));
    if field("token").is_none() && identity.is_none() {
        return Err(failed(
            "gave neither a token nor a certificate".into(),
            "run it by hand to see why",
        ));
    }
    user.token = field("token").map(Into::into);
    if let Some((certificate, key)) = identity {
        user.client_certificate_data = Some(BASE64_STANDARD.encode(certificate));
        user.client_key_data = Some(BASE64_STANDARD.encode(key).into());
    }
    Ok(user)
}

fn command(program: &str, plugin: &ExecConfig, target: &Target, silent: bool) -> Command {
    let may_ask = !matches!(plugin.interactive_mode, Some(ExecInteractiveMode::Never));
    let interactive = may_ask && !silent && std::io::stdin().is_terminal();
    let mut request = json!({"apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": {"interactive": interactive}});
    if plugin.provide_cluster_info {
        request["spec"]["cluster"] = json!({
            "server": target.server(),
            "tls-server-name": target.config.tls_server_name,
            "insecure-skip-tls-verify": target.config.accept_invalid_certs,
            "certificate-authority-data": target.authority.as_ref().map(|bundle| BASE64_STANDARD.encode(bundle)),
            "config": target.plugin_config,
        });
    }
    let mut command = Command::new(program);
    command
        .args(plugin.args.iter().flatten())
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .kill_on_drop(true);
    command.envs(
        plugin
            .env
            .iter()
            .flatten()
            .filter_map(|entry| entry.get("name").zip(entry.get("value"))),
    );
    command.stdout(Stdio::piped()).stdin(if interactive {
        Stdio::inherit()
    } else {
        Stdio::null()
    });
    // A stuck child of the plugin must not hold our stderr open, or a script that reads it would hang.
    command.stderr(match (interactive, silent) {
        (true, _) => Stdio::inherit(),
        (_, true) => Stdio::null(),
        _ => Stdio::piped(),
    });
    command
}

async fn answer_of(mut child: Child) -> std::io::Result<(bool, Vec<u8>)> {
    let relay = child.stderr.take().map(|stderr| {
        tokio::spawn(async {
            let mut lines = BufReader::new(stderr.take(ANSWER_LIMIT)).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                terminal::say(line);
            }
        })
    });
    let mut answer = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(ANSWER_LIMIT).read_to_end(&mut answer).await?;
    }
    let succeeded = child.wait().await?.success();
    if let Some(relay) = relay.filter(|_| !succeeded) {
        let _ = tokio::time::timeout(std::time::Duration::from_millis(200), relay).await;
    }
    Ok((succeeded, answer))
}
