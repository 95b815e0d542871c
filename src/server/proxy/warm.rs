//! `--keep-warm`: repeating an idle conversation's last request just before its cache entry expires.
//!
//! This spends the user's money, so every doubt ends it. The request and its credential are held in memory only.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, header};
use foldhash::HashSet;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::outbound::Head;
use super::trail::Trail;
use super::{Proxy, events};
use crate::bill::{Price, Tokens, Usage};
use crate::block::Role;
use crate::ledger::Purpose;
use crate::request::cache::Renewal;
use crate::request::{Part, Request};
use crate::server::provider::CHATGPT_HEADER;
use crate::text::fingerprint;

/// How long before an entry expires it is renewed.
const MARGIN: Duration = Duration::from_secs(30);
/// How long a renewal may take. It asks for no output.
const RENEWAL_TIMEOUT: Duration = Duration::from_secs(120);
/// The requests that are held, in bytes. When it is used up, further conversations are not kept warm.
const MEMORY_BYTES: usize = 256 << 20;
/// The least that a request counts for. This limits their number too.
const SMALLEST_SHARE: usize = 256 << 10;

pub(super) struct Warmer {
    /// How long after a request its entry is kept alive.
    limit: Duration,
    idle: Mutex<Vec<Weak<Idle>>>,
    memory: Arc<Semaphore>,
}

/// A conversation whose last request is held, until it sends another.
struct Idle {
    /// A later request that has either of these [`Fingerprints`] continues it.
    marks: [u64; 2],
    resumed: CancellationToken,
    /// By the wall clock, which runs on while the machine sleeps.
    started: SystemTime,
    lifetime: Duration,
    renewals: AtomicU32,
}

/// What a request's conversation is recognised by. Requests carry no id for it, and clients edit their histories, so a
/// likeness is enough: taking two conversations for one only leaves the first to go cold.
pub(super) struct Fingerprints {
    all: HashSet<u64>,
    /// Its first and last calls. Without any, what the user opened with and what they said last.
    marks: [u64; 2],
}

/// A request that is to be repeated if its reply shows that it was cached.
pub(super) struct Plan {
    idle: Arc<Idle>,
    head: Head,
    body: Bytes,
    model: String,
    _memory: OwnedSemaphorePermit,
}

impl Fingerprints {
    pub fn of(principal: &str, request: &Request<'_>) -> Self {
        let (mut calls, mut said, mut opening) = (Vec::new(), Vec::new(), vec![principal]);
        for item in &request.items {
            match &item.part {
                Part::Call { id, tool, .. } => calls.push(fingerprint([principal, id, tool])),
                Part::Text { role: Role::User, text } => {
                    said.push(fingerprint([principal, text.raw()]));
                    opening.extend((item.turn == 0).then(|| text.raw()));
                }
                _ => {}
            }
        }
        let opening = fingerprint(opening);
        let marks = [calls.first(), calls.last().or(said.last())].map(|mark| mark.copied().unwrap_or(opening));
        Self { all: calls.into_iter().chain(said).chain([opening]).collect(), marks }
    }
}

impl Warmer {
    pub fn new(limit: Duration) -> Self {
        Self { limit, idle: Mutex::default(), memory: Arc::new(Semaphore::new(MEMORY_BYTES)) }
    }

    /// Stops renewing the conversation that a request continues. Says whether it would have gone cold by now.
    pub fn resume(&self, request: &Fingerprints) -> bool {
        let mut was_kept_warm = false;
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).retain(|idle| {
            let Some(idle) = idle.upgrade() else { return false };
            let is_resumed = idle.marks.iter().any(|mark| request.all.contains(mark));
            if is_resumed {
                idle.resumed.cancel();
                was_kept_warm |= idle.renewals.load(Ordering::Relaxed) > 0 && idle.age() > idle.lifetime;
            }
            !is_resumed
        });
        was_kept_warm
    }

    /// Holds a request from the moment that it is sent, since the next one may come before its reply has been read.
    pub fn plan(&self, request: &Fingerprints, head: &Head, renewal: Renewal, model: &str) -> Option<Plan> {
        let Renewal { body, lifetime } = renewal;
        if lifetime >= self.limit {
            return None;
        }
        let memory = self.memory.clone().try_acquire_many_owned(body.len().max(SMALLEST_SHARE) as u32).ok()?;
        let (resumed, renewals) = Default::default();
        let idle = Arc::new(Idle { marks: request.marks, resumed, started: SystemTime::now(), lifetime, renewals });
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).push(Arc::downgrade(&idle));
        let mut head = head.clone();
        for name in ["content-length", "content-encoding", "accept-encoding", "accept", "idempotency-key"] {
            head.headers.remove(name);
        }
        Some(Plan { idle, head, body: body.into(), model: model.into(), _memory: memory })
    }
}

impl Idle {
    fn age(&self) -> Duration {
        self.started.elapsed().unwrap_or_default()
    }

    /// Waits until the conversation has been idle for `age`. False if it went on first.
    async fn stays_until(&self, age: Duration) -> bool {
        self.resumed.run_until_cancelled(tokio::time::sleep(age.saturating_sub(self.age()))).await.is_some()
    }
}

impl Plan {
    /// Renews the entry for as long as that is allowed and pays. `usage` is that of the real request.
    pub async fn run(self, proxy: Arc<Proxy>, usage: Usage) {
        let (idle, limit) = (&self.idle, proxy.warmer.as_ref().map_or(Duration::ZERO, |warmer| warmer.limit));
        let price = proxy.compressor.ledger.prices().quote(&self.model).tariff.price(usage.prompt() as f64);
        let interval = idle.lifetime.saturating_sub(MARGIN).max(idle.lifetime / 2);
        let (mut budget, mut cost) = costs(price, usage, idle.lifetime);
        let mut renewed_at = Duration::ZERO;
        while budget > 0.0 && cost <= budget && renewed_at + idle.lifetime < limit {
            let due = renewed_at + interval;
            // After a slow reply, or a sleep of the machine, the entry is gone and a repeat would write it again.
            if !idle.stays_until(due).await || idle.age() > due + MARGIN {
                return;
            }
            let Some(usage) = self.renew(&proxy).await.filter(|usage| usage.cache_read > 0) else { return };
            idle.renewals.fetch_add(1, Ordering::Relaxed);
            cost = price.of(usage.into());
            (budget, renewed_at) = (budget - cost, due);
        }
        // Stay listed while the last renewal lasts, so that a request in that time is counted as kept warm.
        drop((self.head, self.body, self._memory));
        idle.stays_until(renewed_at + idle.lifetime + MARGIN).await;
    }

    /// `None` on any error.
    async fn renew(&self, proxy: &Proxy) -> Option<Usage> {
        let Head { url, headers, .. } = self.head.clone();
        let mut trail = Trail::begin(&proxy.compressor.ledger, &self.head);
        trail.entry.purpose = Purpose::KeepWarm;
        trail.entry.changes.model.clone_from(&self.model);
        let exchange = async {
            let reply = proxy.clients.send(Method::POST, url, headers, self.body.clone().into()).await.ok()?;
            Some((reply.status(), reply.bytes().await.unwrap_or_default()))
        };
        let (status, reply) = tokio::time::timeout(RENEWAL_TIMEOUT, exchange).await.ok()??;
        let mut usage = Usage::default();
        let usage = events::parse(&reply).is_some_and(|(_, reply)| usage.update(reply.root())).then_some(usage);
        (trail.entry.status, trail.entry.usage) = (Some(status.as_u16()), usage);
        usage.filter(|_| status.is_success())
    }
}

/// What letting a request's entry expire would add to the next request, and what one renewal costs, in dollars.
fn costs(price: Price, usage: Usage, lifetime: Duration) -> (f64, f64) {
    let cached = (usage.cache_read + usage.cache_write) as f64;
    let write = if lifetime >= Duration::from_secs(3600) { price.cache_write_hour } else { price.cache_write };
    let renewal = Tokens::CACHE_READ * cached + Tokens::INPUT * usage.input as f64;
    (cached * (write - price.cache_read), price.of(renewal))
}

/// Whether a request is paid for by an API key. A subscription's login is not ours to use, and an unknown token may be one.
pub(super) fn has_api_key(headers: &HeaderMap) -> bool {
    let value = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_login = headers.contains_key(CHATGPT_HEADER)
        || headers.get_all("anthropic-beta").iter().any(|betas| betas.to_str().is_ok_and(|it| it.contains("oauth")));
    let key = match value(header::AUTHORIZATION.as_str()) {
        Some(token) => token.strip_prefix("Bearer ").filter(|token| token.starts_with("sk-")),
        None => value("x-api-key").or_else(|| value("api-key")),
    };
    !is_login && key.is_some_and(|key| !key.is_empty() && !key.starts_with("sk-ant-oat"))
}
