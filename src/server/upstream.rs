//! An upstream: the address at which the proxy reaches a provider.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use axum::http::HeaderMap;
use reqwest::Url;

use super::provider::{Provider, rest_after};

/// An upstream's address. Any part after its host may be a credential, so only the origin is ever shown.
#[derive(Clone, PartialEq, Eq)]
pub struct BaseUrl(Url);

#[derive(Debug, thiserror::Error)]
#[error("expected a URL that starts with http:// or https://")]
pub struct NotABaseUrl;

impl FromStr for BaseUrl {
    type Err = NotABaseUrl;

    fn from_str(text: &str) -> Result<Self, NotABaseUrl> {
        Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(Self).ok_or(NotABaseUrl)
    }
}

impl fmt::Debug for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl BaseUrl {
    /// Whether it ends in `/v1`, as the base URLs of OpenAI's SDKs do.
    pub fn has_version(&self) -> bool {
        self.path().ends_with("/v1")
    }

    fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    pub(super) fn join(&self, path: &str, query: Option<&str>) -> Url {
        let path = rest_after(path, "/v1").filter(|_| self.has_version()).unwrap_or(path);
        let queries: Vec<_> = self.0.query().into_iter().chain(query).collect();
        let mut url = self.0.clone();
        url.set_path(&[self.path(), path].concat());
        url.set_query(Some(queries.join("&")).filter(|_| !queries.is_empty()).as_deref());
        url
    }
}

/// What is served under `/{name}/`.
#[derive(Debug, Clone)]
pub struct Upstream {
    pub name: String,
    pub provider: Provider,
    /// `None` is the provider's own host.
    pub base: Option<BaseUrl>,
    /// It stands for the provider's own host. Some SDKs add the API's version to their paths only for that host, and
    /// cannot tell behind the proxy, so the proxy adds it.
    adds_version: bool,
}

impl Upstream {
    /// An upstream under its provider's name, which also takes the provider's routes that have no prefix.
    pub fn of(provider: Provider, base: Option<BaseUrl>) -> Self {
        let (own_host, _) = provider.own_host("", &HeaderMap::new());
        let adds_version = base.as_ref().is_none_or(|base| own_host.parse().is_ok_and(|own: BaseUrl| own == *base));
        Self { name: provider.name().into(), provider, base, adds_version }
    }

    /// For a wrapped program: `chosen` if the user gave us an upstream, or else the base URL that the program had.
    pub fn for_program(provider: Provider, chosen: Option<BaseUrl>, own: Option<BaseUrl>) -> Self {
        let own = Self::of(provider, own);
        Self { base: chosen.or(own.base), ..own }
    }

    /// Where a request for `path`, which is without the prefix, goes.
    pub(super) fn url(&self, path: &str, query: Option<&str>, headers: &HeaderMap) -> Url {
        // opencode's `ANTHROPIC_BASE_URL` ends in `/v1`, and an SDK in a command that it runs adds another.
        let path = rest_after(path, "/v1").filter(|rest| rest.starts_with("/v1/")).unwrap_or(path);
        let has_version = self.base.as_ref().is_some_and(|base| base.path().ends_with("/v1beta"));
        let version = self.provider.missing_version(path).filter(|_| self.adds_version && !has_version);
        let path = &[version.unwrap_or_default(), path].concat();
        match &self.base {
            Some(base) => base.join(path, query),
            None => {
                let (host, path) = self.provider.own_host(path, headers);
                host.parse::<BaseUrl>().expect("the providers' hosts are URLs").join(path, query)
            }
        }
    }
}

pub(super) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.to_canonical().is_loopback())
}
