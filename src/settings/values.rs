//! Every setting. A field here is a flag, a variable and a key of the settings file, so adding one is all it takes.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use tracing::level_filters::LevelFilter;

use super::parse;
use crate::ccr::Principal;
use crate::ccr::store::{RedisUrl, Sqlite};
use crate::server::proxy::{BaseUrl, Holdout};

/// The heading of the settings that every command takes.
pub const COMMON: &str = "Settings";
/// Ways to save more, which need the proxy. `off` turns any of them off.
pub const LEVERS: &str = "Levers";
pub const UPSTREAMS: &str = "Upstreams";
/// Two sidecars cannot share these, so a client does not inherit them from the top of the file.
pub const LISTENERS: &str = "Listeners";

/// The clients that have a section in the settings file.
pub const CLIENTS: [&str; 4] = ["claude", "codex", "gemini", "opencode"];
/// The levers that only some clients have.
pub(super) const ONLY_FOR: &[(&str, &[&str])] = &[("compact-at", &CLIENTS), ("long-waits", &["codex"])];
/// The levers that are a setting of the client's own, and so need no proxy.
pub(super) const SET_IN_CLIENT: &[&str] = &["compact-at"];

// `hide_env_values` marks a value that may hold a credential: no help, error or listing shows it whole.
#[derive(Debug, Clone, clap::Parser)]
#[command(no_binary_name = true, disable_help_flag = true, next_help_heading = COMMON)]
pub struct Values {
    /// The sidecar's Unix socket [default: wring.sock in the state directory]
    #[arg(long, env = "WRING_SOCKET", value_name = "PATH")]
    pub socket: Option<PathBuf>,
    /// Where the store is [default: $XDG_STATE_HOME/tokenwring, or ~/.local/state/tokenwring]
    #[arg(long, env = "WRING_STATE_DIR", value_name = "DIR")]
    pub state_dir: Option<PathBuf>,
    /// A Valkey or Redis server that replicas share, as redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS
    /// [default: a file in the state directory]
    #[arg(long, env = "WRING_STORE", hide_env_values = true, value_name = "URL")]
    pub store: Option<RedisUrl>,
    /// The most that the store's file may hold. When it is full, new text passes unchanged
    #[arg(long, env = "WRING_STORE_CAP", value_name = "SIZE", value_parser = parse::size)]
    #[arg(default_value_t = ByteSize(Sqlite::DEFAULT_CAP))]
    pub store_cap: ByteSize,
    /// While the store cannot be read, send requests on as they came, and lose their cache, rather than answer 503
    #[arg(long, env = "WRING_FAIL_OPEN")]
    pub fail_open: bool,
    /// A built-in pipeline, a YAML file, or engines with commas between them [default: default]
    #[arg(long, env = "WRING_PIPELINE", value_name = "NAME|FILE")]
    pub pipeline: Option<String>,
    /// A YAML file of your own RTK filters; give the flag again, or use commas, for more [default: none]
    #[arg(long, env = "WRING_FILTERS", value_name = "FILE", value_delimiter = ',')]
    pub filters: Vec<PathBuf>,
    /// Also shorten tool results that come as user messages, from mini-swe-agent and Cline
    #[arg(long, env = "WRING_USER_RESULTS")]
    pub user_results: bool,
    /// Models' prices in LiteLLM's JSON format, which take precedence over the built-in ones [default: list prices]
    #[arg(long, env = "WRING_PRICES", value_name = "FILE")]
    pub prices: Option<PathBuf>,
    /// Whose originals and requests these are
    #[arg(long, env = "WRING_PRINCIPAL", value_name = "NAME", default_value = "local")]
    pub principal: Principal,
    /// What to log on standard error: off, error, warn, info or debug
    #[arg(long, env = "WRING_LOG", value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,

    /// Have the client compact its conversation at this size, such as 167k [default: the client's own]
    #[arg(long, env = "WRING_COMPACT_AT", value_name = "TOKENS", value_parser = parse::tokens, help_heading = LEVERS)]
    pub compact_at: Option<u64>,
    /// Give cache breakpoints to Anthropic requests that have none
    #[arg(long, env = "WRING_ADD_CACHE_CONTROL", help_heading = LEVERS)]
    pub add_cache_control: bool,
    /// Keep an idle conversation's cache alive for up to this long, such as 20m, with requests that are billed to its
    /// API key [default: off]
    #[arg(long, env = "WRING_KEEP_WARM", value_name = "DURATION", value_parser = parse::duration, help_heading = LEVERS)]
    pub keep_warm: Option<Duration>,
    /// Have Codex wait longer each time that it polls a running command again, which takes fewer requests
    #[arg(long, env = "WRING_LONG_WAITS", help_heading = LEVERS)]
    pub long_waits: bool,
    /// Leave this share of new conversations wholly alone, such as 10%, for `wring trial` to compare [default: off]
    #[arg(long, env = "WRING_HOLDOUT", value_name = "SHARE", help_heading = LEVERS)]
    pub holdout: Option<Holdout>,

    /// Where the proxy sends every provider's requests [default: the client's base URL, or the provider's host]
    #[arg(long, env = "WRING_UPSTREAM", hide_env_values = true, value_name = "URL", help_heading = UPSTREAMS)]
    pub upstream: Option<BaseUrl>,
    /// Where it sends Anthropic's [default: --upstream, or https://api.anthropic.com]
    #[arg(long, env = "WRING_ANTHROPIC_UPSTREAM", hide_env_values = true, value_name = "URL", help_heading = UPSTREAMS)]
    pub anthropic_upstream: Option<BaseUrl>,
    /// Where it sends OpenAI's [default: --upstream, or https://api.openai.com]
    #[arg(long, env = "WRING_OPENAI_UPSTREAM", hide_env_values = true, value_name = "URL", help_heading = UPSTREAMS)]
    pub openai_upstream: Option<BaseUrl>,
    /// Where it sends Gemini's [default: --upstream, or https://generativelanguage.googleapis.com]
    #[arg(long, env = "WRING_GEMINI_UPSTREAM", hide_env_values = true, value_name = "URL", help_heading = UPSTREAMS)]
    pub gemini_upstream: Option<BaseUrl>,
    /// Where it sends Ollama's, such as http://127.0.0.1:11434 [default: --upstream, or nowhere]
    #[arg(long, env = "WRING_OLLAMA_UPSTREAM", hide_env_values = true, value_name = "URL", help_heading = UPSTREAMS)]
    pub ollama_upstream: Option<BaseUrl>,

    /// The socket's permissions, in octal
    #[arg(long, env = "WRING_SOCKET_MODE", value_name = "MODE", value_parser = parse::mode, help_heading = LISTENERS)]
    #[arg(default_value = "600")]
    pub socket_mode: u32,
    /// Also serve /metrics and health on this TCP address, such as 127.0.0.1:9464 [default: none]
    #[arg(long, env = "WRING_METRICS_LISTEN", value_name = "ADDR", value_parser = parse::address)]
    #[arg(help_heading = LISTENERS)]
    pub metrics_listen: Option<SocketAddr>,
    /// Also serve everything on this TCP address; a port by itself is on loopback [default: none]
    #[arg(long, env = "WRING_LISTEN", value_name = "ADDR", value_parser = parse::address, help_heading = LISTENERS)]
    pub listen: Option<SocketAddr>,
    /// The keys that --listen needs: on each line an id, a key, and any pipeline=NAME, upstream=URL or holdout=SHARE
    /// of its own [default: none]
    #[arg(long, env = "WRING_KEYS_FILE", value_name = "FILE", help_heading = LISTENERS)]
    pub keys_file: Option<PathBuf>,
}
