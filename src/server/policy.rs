//! What the operator has chosen for one key, in place of the sidecar's own pipeline, upstreams and holdout.

use std::convert::Infallible;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use foldhash::HashMap;
use tokio_util::sync::CancellationToken;

use super::holdout::Holdout;
use super::provider::Provider;
use super::upstream::{BaseUrl, Upstream};
use crate::Options;
use crate::ccr::Principal;
use crate::engines::Registry;
use crate::graph::{Pipelines, Source};

/// A listener puts it in a request's extensions. Without one, the sidecar's own settings apply.
#[derive(Clone, Default)]
pub(super) struct Policy {
    pub pipelines: Option<Arc<Pipelines>>,
    /// For the providers that it has chosen an upstream for.
    pub upstreams: Arc<[Upstream]>,
    pub holdout: Option<Holdout>,
    /// Cancelled when the key is revoked, which ends what the sidecar still does in its name.
    pub revoked: CancellationToken,
}

impl Policy {
    /// What a request under it starts from.
    pub fn options(&self, principal: Principal) -> Options {
        Options { principal, pipelines: self.pipelines.clone(), ..Options::default() }
    }
}

impl<S: Sync> FromRequestParts<S> for Policy {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        Ok(parts.extensions.get().cloned().unwrap_or_default())
    }
}

/// Reads the policies of one keys file. Keys that name the same pipeline share its actors.
pub(super) struct PolicyReader<'a> {
    /// The keys file's, which the paths in it start from.
    folder: &'a Path,
    registry: &'a Registry,
    pipelines: HashMap<String, Arc<Pipelines>>,
}

impl<'a> PolicyReader<'a> {
    pub fn new(file: &'a Path, registry: &'a Registry) -> Self {
        Self { folder: file.parent().unwrap_or(file), registry, pipelines: HashMap::default() }
    }

    /// Reads `name=value` words. An error quotes neither a URL nor an unknown word, since either may be a secret.
    pub fn read(&mut self, words: &[&str]) -> anyhow::Result<Policy> {
        let upstream_names = Provider::ALL.map(|provider| format!("{}-upstream", provider.name()));
        let names: Vec<_> =
            ["pipeline", "holdout", "upstream"].into_iter().chain(upstream_names.iter().map(String::as_str)).collect();
        let mut settings = HashMap::default();
        for word in words {
            let Some((name, value)) = word.split_once('=').filter(|(name, _)| names.contains(name)) else {
                bail!("after the key, expected settings such as `pipeline=lossless`, out of: {}", names.join(", "));
            };
            ensure!(!value.is_empty(), "`{name}` has no value: write it with no space after `=`");
            ensure!(settings.insert(name, value).is_none(), "`{name}` is given twice");
        }
        let url =
            |name: &str| settings.get(name).map(|url| url.parse::<BaseUrl>().context(name.to_owned())).transpose();
        let mut upstreams = Vec::new();
        for (provider, name) in Provider::ALL.into_iter().zip(&upstream_names) {
            upstreams.extend(url(name)?.or(url("upstream")?).map(|base| Upstream::of(provider, Some(base))));
        }
        let pipelines = settings.get("pipeline").map(|name| self.pipelines(name)).transpose()?;
        let holdout = settings.get("holdout").map(|share| share.parse()).transpose().context("holdout")?;
        Ok(Policy { pipelines, holdout, upstreams: upstreams.into(), revoked: CancellationToken::new() })
    }

    fn pipelines(&mut self, name: &str) -> anyhow::Result<Arc<Pipelines>> {
        if let Some(known) = self.pipelines.get(name) {
            return Ok(known.clone());
        }
        let source = match Source::parse(name) {
            Source::File(path) => Source::File(self.folder.join(path)),
            chosen => chosen,
        };
        let pipelines = Arc::new(Pipelines::new(source, self.registry.clone())?);
        self.pipelines.insert(name.into(), pipelines.clone());
        Ok(pipelines)
    }
}
