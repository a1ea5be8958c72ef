//! Secrets. Only their metadata is kept, and the public facts from cloudcore's Secrets.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::credentials::{Certificate, JoinToken};
use crate::model::registry::{ApiNames, ApiObject, register_kind};
use crate::model::{HasMeta, Meta};

register_kind!(SECRET: Secret = ApiNames {
    group: "",
    version: "v1",
    kind: "Secret",
    short_names: &[],
    namespaced: true,
});

pub const AUTHORITY_SECRET: &str = "casecret";
pub const SERVER_SECRET: &str = "cloudcoresecret";
pub const TOKEN_SECRET: &str = "tokensecret";
/// The Secret with the tunnel's certificate. The Helm chart makes this Secret.
pub const STREAM_SECRET: &str = "cloudcore";
pub const CLOUDCORE_SECRETS: [&str; 4] =
    [AUTHORITY_SECRET, SERVER_SECRET, TOKEN_SECRET, STREAM_SECRET];

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Secret {
    pub metadata: Meta,
    /// The public facts in the data. Set only for a Secret of cloudcore that was read with its
    /// data.
    #[serde(skip)]
    pub credentials: Option<Box<Credentials>>,
}

impl HasMeta for Secret {
    fn meta(&self) -> &Meta {
        &self.metadata
    }
}

impl ApiObject for Secret {
    const IS_METADATA_ONLY: bool = true;

    fn finish_parsing(&mut self, json: &[u8]) {
        if CLOUDCORE_SECRETS.contains(&self.name()) {
            let secret = serde_json::from_slice(json).unwrap_or(Value::Null);
            self.credentials = Some(Box::new(Credentials::in_secret(&secret)));
        }
    }
}

/// What cloudcore's Secrets hold. A field is `None` if it was not read, or could not be parsed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Credentials {
    pub authority: Option<Certificate>,
    pub server: Option<Certificate>,
    pub stream: Option<Certificate>,
    pub token: Option<JoinToken>,
}

impl Credentials {
    pub fn in_secret(secret: &Value) -> Self {
        let data = |key: &str| STANDARD.decode(secret["data"][key].as_str()?).ok();
        let certificate = |key| Certificate::parse(&data(key)?);
        let token =
            data("tokendata").and_then(|bytes| JoinToken::parse(std::str::from_utf8(&bytes).ok()?));

        Self {
            authority: certificate("cadata"),
            server: certificate("cloudcoredata"),
            stream: certificate("stream.crt"),
            token: token.filter(|token| !token.is_cut),
        }
    }

    /// Fills each field that is `None` from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            authority: self.authority.or(other.authority),
            server: self.server.or(other.server),
            stream: self.stream.or(other.stream),
            token: self.token.or(other.token),
        }
    }
}
