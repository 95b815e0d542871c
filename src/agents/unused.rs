//! Settings that are on, but can do nothing for a client.

use super::agent::Agent;
use crate::settings::{Origin, Route, Settings};

/// A sentence for each, which starts with the setting's name.
pub fn notes(agent: Option<&dyn Agent>, settings: &Settings, has_proxy: bool) -> Vec<String> {
    let mut notes = settings.unused(if has_proxy { Route::Proxy } else { Route::Hook });
    if !has_proxy && settings.pipeline.as_deref() == Some("long-haul") {
        notes.push("pipeline long-haul removes no old results here: that needs the proxy".into());
    }
    for (name, cause) in agent.filter(|_| has_proxy).map(Agent::useless_levers).unwrap_or_default() {
        // At the top of the file, a lever is meant for the clients that can use it.
        let given = settings.given(name).filter(|it| it.origin > Origin::File && !it.key.is_off(&it.value));
        notes.extend(given.map(|given| format!("{name} ({}) does nothing here: {cause}", given.place)));
    }
    notes
}
