//! The `.env` file that a wrapped program may load for itself.

use serde_json::Value;

use crate::agents::config::{self, variable};
use crate::agents::launch::Launch;

pub struct Dotenv(Value);

impl Dotenv {
    /// The one in the working directory, or the first above it.
    pub fn nearest() -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let file = here.ancestors().map(|folder| folder.join(".env")).find(|file| file.is_file());
        Self(file.map(|file| config::dotenv(&config::text(&file))).unwrap_or_default())
    }

    pub fn sets(&self, name: &str) -> bool {
        self.0[name].as_str().is_some_and(|value| !value.is_empty())
    }

    /// Whether one provider's base URL is set here and not in the environment. If so, the user is told.
    ///
    /// Loaders let the environment win, so a variable of ours would send the requests past that URL. Nor can the URL be
    /// our upstream: the program may never load the file, and then the URL must not get its credential.
    pub fn decides(&self, launch: &mut Launch<'_>, names: &[&str]) -> bool {
        let name = names.iter().find(|name| self.sets(name)).filter(|_| names.iter().all(|it| variable(it).is_none()));
        name.inspect(|name| launch.note(format!("{name} is left to .env: export it to have its requests compressed")))
            .is_some()
    }
}
