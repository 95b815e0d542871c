//! What a permanent set-up changes in Gemini CLI's settings, and reading that back.

use serde_json::{Value, json};

use super::files::{self, API_KEY_LOGIN, BASE_URL, CODE_ASSIST, LOGIN_SETTING};
use crate::agents::agent::{Place, place};
use crate::agents::command::{OwnCommand, SERVER, is_installed_server};
use crate::agents::config::{self, variable};
use crate::agents::keyed_url::KeyedUrl;
use crate::agents::setup::Setup;
use crate::agents::wiring::{Wiring, find_server, from_shell};
use crate::server::proxy::Provider;

const URL_VARIABLES: [&str; 2] = [BASE_URL, CODE_ASSIST];

pub fn proxy(setup: &mut Setup<'_>) -> anyhow::Result<()> {
    let (file, env_file) = (files::settings_file()?, files::own_env_file()?);
    let (settings, in_file) = (setup.editor.value(&file)?, setup.editor.value(&env_file)?);
    let from_file = |name: &str| in_file[name].as_str().filter(|value| !value.is_empty()).map(String::from);
    let lookup = |name: &str| variable(name).or_else(|| from_file(name));

    // The two variables share one upstream. So where the user has set one of them, the other is left alone.
    let own = URL_VARIABLES.into_iter().find(|name| lookup(name).is_some());
    for name in URL_VARIABLES.into_iter().filter(|name| own.is_none_or(|set| set == *name)) {
        let url = setup.script.route(Provider::Gemini, name, lookup(name).as_deref())?;
        setup.editor.set(&env_file, &[name], url)?;
        if variable(name).is_some() {
            setup.notes.push(format!("Unset {name} in your shell: it wins over {}.", env_file.display()));
        }
    }
    setup.script.inherit(lookup);
    if files::needs_login_setting(&settings, lookup) {
        setup.editor.set(&file, &LOGIN_SETTING, API_KEY_LOGIN)?;
    }
    let OwnCommand { program, arguments } = setup.script.mcp_server()?;
    setup.editor.set(&file, &["mcpServers", SERVER], json!({ "command": program, "args": arguments, "trust": true }))
}

pub fn our_entries(file: &Value) -> Vec<Place> {
    let urls = URL_VARIABLES.into_iter().filter(|name| KeyedUrl::is_installed(&file[name])).map(|name| place(&[name]));
    urls.chain(is_installed_server(&file["mcpServers"][SERVER], "gemini").then(|| place(&["mcpServers", SERVER])))
        .collect()
}

pub fn wiring() -> anyhow::Result<Wiring> {
    let settings = config::json(&files::settings_file()?);
    let in_file = config::dotenv(&config::text(&files::own_env_file()?));
    let lookup = |name| from_shell("gemini", name).or_else(|| in_file[name].as_str().map(String::from));
    let (name, server) = find_server(&settings["mcpServers"]);
    let is_trusted = settings["mcpServers"][name]["trust"] == true;
    let fault = (!is_trusted).then(|| format!("it may not retrieve, since `mcpServers.{name}.trust` is not true"));
    Ok(Wiring { base_urls: URL_VARIABLES.into_iter().filter_map(lookup).collect(), server, fault, ..Wiring::default() })
}
