//! A sidecar as an agent's settings name it: `http://HOST:PORT/wring/KEY/…`.

use anyhow::Context;
use hyper::Method;
use reqwest::Url;
use tokio::net::TcpStream;

use super::sidecar::{exchange, speak_http};
use crate::ccr::Principal;
use crate::server::KEY_PATH;

/// The key chooses the principal, so a request made with it sees what the agent's own requests see.
pub struct KeyedUrl {
    /// `HOST:PORT`, which is all that may be shown.
    pub address: String,
    key: String,
}

impl KeyedUrl {
    pub fn parse(url: &str) -> Option<Self> {
        let url = Url::parse(url).ok().filter(|url| url.scheme() == "http")?;
        let key = url.path().strip_prefix(KEY_PATH)?.split('/').next()?.into();
        Some(Self { address: format!("{}:{}", url.host_str()?, url.port_or_known_default()?), key })
    }

    pub fn hide_key(&self, text: &str) -> String {
        text.replace(&self.key, "KEY")
    }

    /// The body of the reply. If nothing listens, the cause is a [`std::io::Error`].
    pub async fn request(&self, method: Method, route: &str) -> anyhow::Result<String> {
        let stream = TcpStream::connect(&self.address).await;
        let mut sender = speak_http(stream.with_context(|| format!("nothing answers at {}", self.address))?).await?;
        exchange(&mut sender, &Principal::default(), method, &format!("{KEY_PATH}{}{route}", self.key), String::new())
            .await
    }
}

pub fn new_key() -> anyhow::Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|error| anyhow::anyhow!("cannot make a key: {error}"))?;
    Ok(hex::encode(bytes))
}
