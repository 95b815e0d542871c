//! What to set up for each client: the proxy, the hook or nothing, and which levers.

use serde::Serialize;

use super::levers::{Baseline, Lever, Levers};
use super::session::{Session, Step};
use crate::agents::{Client, Route};
use crate::view::{share, to_millionths};

/// The start of Claude Code's prompt, which is cached for all its users together, but not behind a base URL.
const SHARED_PROMPT_TOKENS: f64 = 17_000.0;
/// The least shares of a client's bill that make a set-up worth its trouble, and a lever worth its catch.
const WORTH_INSTALLING: f64 = 0.001;
const WORTH_A_CATCH: f64 = 0.01;

/// One session, as each way of running it would have gone.
#[derive(Default)]
pub struct Variants {
    pub client: Option<Client>,
    pub proxy: Session,
    /// Empty for a client that has no hook.
    pub hook: Session,
    pub long_haul: Session,
}

/// The sums over one client's sessions so far.
pub struct Adviser {
    pub client: Option<Client>,
    bill: f64,
    proxy_saved: f64,
    hook_saved: f64,
    long_haul_saved: f64,
    base_url_cost: f64,
    proxy_levers: Levers,
    hook_levers: Levers,
    untouched_levers: Levers,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Advice {
    pub name: &'static str,
    /// `proxy`, `hook` or `nothing`: what `wring install` would give this user, and what is best for them.
    pub route: &'static str,
    pub advised: &'static str,
    #[serde(serialize_with = "to_millionths")]
    pub bill: f64,
    /// Net of the base URL's cost.
    #[serde(serialize_with = "to_millionths")]
    pub proxy_saved: f64,
    #[serde(serialize_with = "to_millionths")]
    pub base_url_cost: f64,
    #[serde(serialize_with = "to_millionths")]
    pub hook_saved: f64,
    pub verdict: String,
    /// The lines to paste.
    pub commands: Vec<String>,
}

impl Adviser {
    pub fn new(client: Option<Client>, compact_at: u64) -> Self {
        let (bill, proxy_saved, hook_saved, long_haul_saved, base_url_cost) = Default::default();
        let [proxy_levers, hook_levers, untouched_levers] = [compact_at; 3].map(Levers::new);
        Self {
            client,
            bill,
            proxy_saved,
            hook_saved,
            long_haul_saved,
            base_url_cost,
            proxy_levers,
            hook_levers,
            untouched_levers,
        }
    }

    pub fn add(&mut self, session: &Variants) {
        self.bill += session.proxy.bill();
        self.proxy_saved += session.proxy.saved();
        self.hook_saved += session.hook.saved();
        self.long_haul_saved += session.long_haul.saved();
        self.proxy_levers.add(&session.proxy);
        self.hook_levers.add(&session.hook);
        self.untouched_levers.add(&session.proxy.as_logged());
        if self.client == Some(Client::Claude) {
            self.base_url_cost += base_url_cost(&session.proxy.steps);
        }
    }

    /// The levers that work by the user's route, best first, and the advice. `pipeline` is what to set the replayed
    /// pipeline by, unless that is the default.
    pub fn finish(&self, route: Route, pipeline: Option<&str>) -> (Vec<Lever>, Option<Advice>) {
        let baseline = |saved| Baseline { client: self.client, bill: self.bill, saved };
        let (by_proxy, by_hook) = (baseline(self.proxy_saved - self.base_url_cost), baseline(self.hook_saved));
        let hook_levers = Vec::from_iter(self.hook_levers.compact_at(by_hook));
        let mut proxy_levers = self.proxy_levers.in_proxy(by_proxy);
        proxy_levers.extend(self.proxy_levers.compact_at(by_proxy));
        proxy_levers.extend(
            (pipeline != Some("long-haul")).then(|| by_proxy.long_haul(self.long_haul_saved - self.proxy_saved)),
        );
        proxy_levers.sort_by(|a, b| b.saved.total_cmp(&a.saved));
        let untouched_levers = Vec::from_iter(self.untouched_levers.compact_at(baseline(0.0)));

        let setups = [(by_proxy, &proxy_levers), (by_hook, &hook_levers), (baseline(0.0), &untouched_levers)];
        let setups = setups.map(|(baseline, levers)| Setup::new(baseline, levers));
        let advice = self.client.map(|client| self.advise(client, route, pipeline, &setups));
        let levers = match route {
            Route::Proxy => proxy_levers,
            Route::Hook => hook_levers,
            Route::Untouched => untouched_levers,
        };
        (levers, advice)
    }

    fn advise(&self, client: Client, route: Route, pipeline: Option<&str>, setups: &[Setup<'_>; 3]) -> Advice {
        let [proxy, hook, untouched] = setups;
        let [by_proxy, by_hook, cost] = [proxy.saved, hook.saved, self.base_url_cost].map(|it| share(it, self.bill));
        let net =
            if self.base_url_cost > 0.0 { format!(", after the {cost} that a base URL costs") } else { String::new() };
        let (best, setup, finding) = match route {
            Route::Proxy if client == Client::Claude && hook.merit() > proxy.merit() => {
                (Route::Hook, hook, format!("the hook would save {by_hook}, which beats the proxy's {by_proxy}{net}"))
            }
            Route::Proxy => (route, proxy, format!("the proxy would save {by_proxy}{net}")),
            Route::Hook => {
                (route, hook, format!("you get the hook, which would save {by_hook} (the proxy: {by_proxy}{net})"))
            }
            Route::Untouched => (route, untouched, "you get no proxy or hook, and `wring install` says why".into()),
        };
        let (name, is_worth_it) =
            (client.name(), setup.saved > WORTH_INSTALLING * self.bill || !setup.levers.is_empty());
        let (mut verdict, mut commands) = (format!("For {name}, {finding}."), Vec::new());
        if is_worth_it {
            let keeps_pipeline = best != Route::Untouched && setup.levers.iter().all(|lever| lever.name != "long-haul");
            commands
                .extend(pipeline.filter(|_| keeps_pipeline).map(|it| format!("wring config set {name}.pipeline {it}")));
            let gains = setup.levers.iter().map(|lever| format!("{} {}", lever.name, share(lever.saved, self.bill)));
            if !setup.levers.is_empty() {
                verdict += &format!(" Levers would add: {}.", gains.collect::<Vec<_>>().join(", "));
            }
            commands.extend(setup.levers.iter().map(|lever| lever.command.clone()));
            commands.push(format!("wring install {name}{}", if best == route { "" } else { " --hook" }));
        } else {
            verdict += " Setting up nothing is the better choice.";
        }
        let advised = if is_worth_it { best } else { Route::Untouched };
        Advice {
            name,
            route: route_name(route),
            advised: route_name(advised),
            bill: self.bill,
            proxy_saved: proxy.saved,
            base_url_cost: self.base_url_cost,
            hook_saved: hook.saved,
            verdict,
            commands,
        }
    }
}

/// One route, with the levers that are worth their catch.
struct Setup<'a> {
    /// By the pipeline alone.
    saved: f64,
    levers: Vec<&'a Lever>,
}

impl<'a> Setup<'a> {
    /// `levers` are best first.
    fn new(baseline: Baseline, levers: &'a [Lever]) -> Self {
        // One gains where the cache has gone cold, and the other keeps it from going cold.
        let worse_rival = levers.iter().filter(|lever| matches!(lever.name, "long-haul" | "keep-warm")).nth(1);
        let is_worth_it = |lever: &&Lever| {
            lever.saved > WORTH_A_CATCH * baseline.bill && worse_rival.is_none_or(|rival| rival.name != lever.name)
        };
        Self { saved: baseline.saved, levers: levers.iter().filter(is_worth_it).collect() }
    }

    /// What routes are compared by. Both have `compact-at`, and the others' savings overlap, so only the best counts.
    fn merit(&self) -> f64 {
        self.saved + self.levers.iter().find(|lever| lever.name != "compact-at").map_or(0.0, |lever| lever.saved)
    }
}

/// What a request reads at a cold start is the shared prompt, which it would have had to write.
fn base_url_cost(steps: &[Step]) -> f64 {
    let cold = steps.iter().enumerate().filter(|(at, step)| *at == 0 || step.follows_expiry());
    let cost = |(_, step): (usize, &Step)| {
        let price = step.price();
        let write = if step.has_hour_cache { price.cache_write_hour } else { price.cache_write };
        step.logged.tokens.cache_read.min(SHARED_PROMPT_TOKENS) * (write - price.cache_read)
    };
    cold.filter(|(_, step)| step.model.is_some()).map(cost).sum()
}

fn route_name(route: Route) -> &'static str {
    match route {
        Route::Proxy => "proxy",
        Route::Hook => "hook",
        Route::Untouched => "nothing",
    }
}
