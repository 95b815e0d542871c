//! Shows a text as a terminal would.

use std::borrow::Cow;

pub fn render(text: &str) -> Cow<'_, str> {
    text.into()
}
