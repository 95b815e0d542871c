//! Whose originals and records these are.

use std::ops::Deref;
use std::str::FromStr;
use std::sync::Arc;

/// One principal never reads another's originals. The default is `local`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Principal(Arc<str>);

#[derive(Debug, thiserror::Error)]
#[error("a principal is 1 to 128 visible ASCII characters, with no space")]
pub struct NotAPrincipal;

impl Default for Principal {
    fn default() -> Self {
        Self("local".into())
    }
}

impl FromStr for Principal {
    type Err = NotAPrincipal;

    fn from_str(name: &str) -> Result<Self, NotAPrincipal> {
        let is_valid = (1..=128).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_graphic());
        is_valid.then(|| Self(name.into())).ok_or(NotAPrincipal)
    }
}

impl Deref for Principal {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
