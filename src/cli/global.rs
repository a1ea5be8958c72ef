//! The flags that every command takes, and what they resolve to.

use clap::{Args, ValueEnum};

use super::connection::ConnectionFlags;
use super::terminal;
use crate::client::ConnectionOptions;
use crate::model::{Namespaces, Text};

#[derive(Args)]
#[command(next_display_order = 100)]
pub struct GlobalFlags {
    /// Look only at this namespace [default: all]
    #[arg(
        short,
        long,
        global = true,
        value_name = "NAMESPACE",
        allow_hyphen_values = true
    )]
    namespace: Option<String>,

    /// Look at all namespaces, even if -n is given
    #[arg(short = 'A', long, global = true)]
    all_namespaces: bool,

    /// When to use colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    #[arg(num_args = 0..=1, default_missing_value = "always")]
    color: Color,

    #[command(flatten)]
    pub connection: ConnectionFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

/// The global flags, resolved once.
#[derive(Clone)]
pub struct Global {
    pub namespaces: Namespaces,
    pub connection: ConnectionOptions,
    pub color: Color,
}

impl Global {
    /// Resolves the flags, and switches colour on or off for the whole process.
    pub fn resolve(flags: &GlobalFlags) -> Self {
        colored::control::set_override(match flags.color {
            Color::Auto => terminal::wants_color(),
            Color::Always => true,
            Color::Never => false,
        });

        let namespaces = match flags.namespace.as_deref().and_then(Text::optional) {
            Some(namespace) if !flags.all_namespaces => Namespaces::Only(namespace),
            _ => Namespaces::All,
        };
        Self {
            namespaces,
            connection: flags.connection.options(),
            color: flags.color,
        }
    }

    /// A copy of these settings for another context of the kubeconfig.
    pub fn in_context(&self, context: &str) -> Self {
        Self {
            namespaces: self.namespaces.clone(),
            connection: ConnectionOptions {
                context: Some(context.to_owned()),
                ..self.connection.clone()
            },
            color: self.color,
        }
    }
}
