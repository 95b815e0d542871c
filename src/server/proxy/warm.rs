//! `--keep-warm`: repeating an idle conversation's last request just before its cache entry expires.
//!
//! This spends the user's money, so every doubt ends it. The request and its credential are held in memory only.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use axum::body::Bytes;
use axum::http::{HeaderMap, Method, header};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::client::Clients;
use super::events;
use super::head::Head;
use super::likeness::Likeness;
use super::trail::Trail;
use crate::bill::{Price, Tokens, Usage};
use crate::ledger::{Ledger, Purpose};
use crate::request::has;
use crate::request::renewal::{Refusal, Renewal};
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
const API_KEY_PREFIXES: [&str; 3] = ["sk-ant-api", "sk-proj-", "sk-svcacct-"];

pub(super) struct Warmer {
    /// How long after a request its entry is kept alive.
    limit: Duration,
    idle: Mutex<Vec<Weak<Idle>>>,
    memory: Arc<Semaphore>,
}

/// A conversation whose last request is held, until it sends another.
struct Idle {
    likeness: Likeness,
    /// Its cache entry, under its principal and upstream.
    entry: u64,
    resumed: CancellationToken,
    /// By the wall clock, which runs on while the machine sleeps.
    started: SystemTime,
    lifetime: Duration,
    renewals: AtomicU32,
}

/// A request that is to be repeated if its reply shows that it was cached.
pub(super) struct Plan {
    idle: Arc<Idle>,
    head: Head,
    /// For how long the conversation is kept warm.
    limit: Duration,
    body: Bytes,
    model: String,
    /// The output tokens that a repeat asks for.
    output: u64,
    _memory: OwnedSemaphorePermit,
}

impl Warmer {
    pub fn new(limit: Duration) -> Self {
        Self { limit, idle: Mutex::default(), memory: Arc::new(Semaphore::new(MEMORY_BYTES)) }
    }

    /// Stops renewing the conversation that a request continues, or the entry that it reads, and holds the request in
    /// their place. That happens as it is sent, since the next one may come before its reply has been read.
    ///
    /// Also says whether its cache would have gone cold by now.
    pub fn replace(
        &self,
        head: &Head,
        likeness: Likeness,
        renewal: Result<Renewal, Refusal>,
        model: &str,
    ) -> (bool, Result<Plan, Refusal>) {
        let upstream = fingerprint([&*head.principal, head.url.as_str()]);
        let entry = renewal.as_ref().ok().map(|renewal| renewal.entry ^ upstream);
        let mut was_kept_warm = false;
        // Under one lock, so that of requests that come at once with the same entry, only one stays.
        let mut held = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        held.retain(|idle| {
            let Some(idle) = idle.upgrade() else { return false };
            let is_resumed = entry == Some(idle.entry) || likeness.continues(&idle.likeness);
            if is_resumed {
                idle.resumed.cancel();
                was_kept_warm |= idle.renewals.load(Ordering::Relaxed) > 0 && idle.age() > idle.lifetime;
            }
            !is_resumed
        });
        let plan = renewal.and_then(|Renewal { body, lifetime, entry, output }| {
            if lifetime >= self.limit {
                return Err("its cache lasts that long anyway");
            }
            let memory = self.memory.clone().try_acquire_many_owned(body.len().max(SMALLEST_SHARE) as u32);
            let _memory = memory.or(Err("too many requests are held"))?;
            let (resumed, renewals, started) = (head.policy.revoked.child_token(), 0.into(), SystemTime::now());
            let idle = Arc::new(Idle { likeness, entry: entry ^ upstream, resumed, started, lifetime, renewals });
            held.push(Arc::downgrade(&idle));
            let mut head = head.clone();
            for name in ["content-length", "content-encoding", "accept-encoding", "accept", "idempotency-key"] {
                head.headers.remove(name);
            }
            Ok(Plan { idle, head, limit: self.limit, body: body.into(), model: model.into(), output, _memory })
        });
        (was_kept_warm, plan)
    }
}

impl Idle {
    fn age(&self) -> Duration {
        self.started.elapsed().unwrap_or_default()
    }

    /// Waits until the conversation has been idle for `age`. False if it went on first, or its key was revoked.
    async fn stays_until(&self, age: Duration) -> bool {
        self.resumed.run_until_cancelled(tokio::time::sleep(age.saturating_sub(self.age()))).await;
        !self.resumed.is_cancelled()
    }
}

impl Plan {
    /// Renews the entry for as long as that is allowed and pays. `usage` is that of the real request.
    pub async fn run(self, ledger: &Ledger, clients: &Clients, usage: Usage) {
        let (idle, limit) = (&self.idle, self.limit);
        let price = ledger.prices().quote(&self.model).tariff.price(usage.prompt() as f64);
        let interval = idle.lifetime.saturating_sub(MARGIN).max(idle.lifetime / 2);
        let (mut budget, mut cost) = costs(price, usage, idle.lifetime);
        let mut renewed_at = Duration::ZERO;
        let reason = loop {
            let due = renewed_at + interval;
            if budget <= 0.0 || cost > budget {
                break "another repeat would not pay";
            } else if renewed_at + idle.lifetime >= limit {
                break "the time is covered";
            } else if !idle.stays_until(due).await {
                if self.head.policy.revoked.is_cancelled() {
                    break "its key was revoked";
                }
                return;
            } else if idle.age() > due + MARGIN {
                // After a slow reply, or a sleep of the machine, a repeat would write the entry again.
                break "it has expired";
            }
            match self.renew(ledger, clients).await {
                Ok(usage) => cost = price.of(usage.into()),
                Err(reason) => break reason,
            }
            idle.renewals.fetch_add(1, Ordering::Relaxed);
            (budget, renewed_at) = (budget - cost, due);
        };
        tracing::info!("a cache entry is no longer kept warm: {reason}");
        // Stay listed while the last renewal lasts, so that a request in that time is counted as kept warm.
        drop((self.head, self.body, self._memory));
        idle.stays_until(renewed_at + idle.lifetime + MARGIN).await;
    }

    /// The usage of a repeat that read the cache and did nothing else.
    async fn renew(&self, ledger: &Ledger, clients: &Clients) -> Result<Usage, Refusal> {
        const FAILED: Refusal = "a repeat failed";
        let Head { url, headers, .. } = self.head.clone();
        let mut trail = Trail::begin(ledger, &self.head);
        trail.entry.purpose = Purpose::KeepWarm;
        trail.entry.changes.model.clone_from(&self.model);
        let exchange = async {
            let reply = clients.send(Method::POST, url, headers, self.body.clone().into()).await.ok()?;
            Some((reply.status(), reply.bytes().await.unwrap_or_default()))
        };
        let (status, reply) = tokio::time::timeout(RENEWAL_TIMEOUT, exchange).await.ok().flatten().ok_or(FAILED)?;
        trail.entry.status = Some(status.as_u16());
        let (_, reply) = events::parse(&reply).ok_or(FAILED)?;
        let mut usage = Usage::default();
        trail.entry.usage = usage.update(reply.root()).then_some(usage);
        let has_content = ["content", "output"].iter().any(|key| has(reply.root(), key));
        if !status.is_success() {
            Err(FAILED)
        } else if usage.output > self.output || has_content && self.output == 0 {
            Err("a repeat was answered with output")
        } else if usage.cache_read == 0 {
            Err("a repeat read nothing from the cache")
        } else {
            Ok(usage)
        }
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
    let is_known = |key: &str| {
        // OpenAI's older keys have no second prefix. Subscriptions' keys do, as `sk-ant-oat` and `sk-kimi-` show.
        let is_plain = key.strip_prefix("sk-").is_some_and(|rest| !rest.contains('-'));
        is_plain || API_KEY_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
    };
    let is_key = match (value(header::AUTHORIZATION.as_str()), value("x-api-key")) {
        (Some(token), _) => token.strip_prefix("Bearer ").is_some_and(is_known),
        (None, Some(key)) => is_known(key),
        // Azure's, which has no subscriptions.
        (None, None) => value("api-key").is_some_and(|key| !key.is_empty()),
    };
    is_key && !is_login
}
