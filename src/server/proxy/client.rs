//! The connection to an upstream.

use std::error::Error;
use std::time::Duration;

use anyhow::Context;
use axum::http::{HeaderMap, Method, StatusCode};
use reqwest::{Body, Certificate, Client, ClientBuilder, Response, Url};
use tokio::sync::OnceCell;

use crate::server::ApiError;
use crate::server::upstream::is_loopback;

/// There is no limit on a reply: a model may think for many minutes, and its client has its own timeout.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// Files of further certificate authorities, by the names that agents and SDKs read. The system's own are read too,
/// or those of `SSL_CERT_FILE` and `SSL_CERT_DIR`.
const CA_VARIABLES: [&str; 4] = ["NODE_EXTRA_CA_CERTS", "CODEX_CA_CERTIFICATE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"];

/// Variables from a wrapped client's settings. They take precedence over this process's own.
pub type Environment = Vec<(String, String)>;

/// Each client is built when it is first needed, since loading the certificate authorities is slow.
#[derive(Default)]
pub(super) struct Clients {
    environment: Environment,
    /// By whether the upstream is on loopback, and whether it speaks TLS.
    built: [[OnceCell<Client>; 2]; 2],
}

impl Clients {
    pub fn new(environment: Environment) -> Self {
        Self { environment, ..Self::default() }
    }

    /// Dropping the future, or the response, closes the connection.
    pub async fn send(&self, method: Method, url: Url, headers: HeaderMap, body: Body) -> Result<Response, ApiError> {
        let origin = url.origin();
        let sent = async {
            let request = self.client(&url).await?.request(method, url).headers(headers).body(body);
            // The URL may hold a key.
            anyhow::Ok(request.send().await.map_err(reqwest::Error::without_url)?)
        };
        sent.await.map_err(|error| {
            let message = format!("tokenwring cannot reach {}: {}", origin.ascii_serialization(), causes(&error));
            tracing::warn!("{message}");
            ApiError::new(StatusCode::BAD_GATEWAY, message)
        })
    }

    async fn client(&self, url: &Url) -> anyhow::Result<&Client> {
        let (is_local, is_tls) = (is_loopback(url), url.scheme() == "https");
        let build = || async {
            let environment = self.environment.clone();
            tokio::task::spawn_blocking(move || Ok(builder(&environment, is_local, is_tls)?.build()?)).await?
        };
        self.built[usize::from(is_local)][usize::from(is_tls)].get_or_try_init(build).await
    }
}

fn builder(environment: &Environment, is_local: bool, is_tls: bool) -> anyhow::Result<ClientBuilder> {
    // It fails only if there is a provider already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let given = |name: &str| environment.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1.clone());
    let variable = |name: &str| given(name).or_else(|| std::env::var(name).ok()).filter(|value| !value.is_empty());

    // A redirect is the client's to follow: it would take the credential to another host.
    let mut builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .tcp_nodelay(true)
        .connect_timeout(CONNECT_TIMEOUT);
    if is_local {
        builder = builder.no_proxy();
    } else if let Some(proxy) = given(if is_tls { "HTTPS_PROXY" } else { "HTTP_PROXY" }).filter(|it| !it.is_empty()) {
        let exceptions = variable("NO_PROXY").and_then(|hosts| reqwest::NoProxy::from_string(&hosts));
        builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(reqwest::Error::without_url)?.no_proxy(exceptions));
    }
    if is_local && !is_tls {
        return Ok(builder.tls_certs_only([]));
    }
    // On macOS the system verifies certificates itself, and does not read this variable.
    let names = CA_VARIABLES.into_iter().chain(cfg!(target_os = "macos").then_some("SSL_CERT_FILE"));
    for (name, path) in names.filter_map(|name| Some((name, variable(name)?))) {
        // Node.js goes on without a file that it cannot read, so a stale variable must not stop every request.
        match authorities(&path).with_context(|| format!("{name}: cannot use {path}")) {
            Ok(certificates) => builder = builder.tls_certs_merge(certificates),
            Err(error) => tracing::warn!("{error:#}"),
        }
    }
    Ok(builder)
}

fn authorities(path: &str) -> anyhow::Result<Vec<Certificate>> {
    Ok(Certificate::from_pem_bundle(&std::fs::read(path)?)?)
}

/// The two innermost causes. Those around them only say that a request failed.
fn causes(error: &anyhow::Error) -> String {
    let chain: Vec<_> = error.chain().map(<dyn Error>::to_string).collect();
    chain[chain.len().saturating_sub(2)..].join(": ")
}
