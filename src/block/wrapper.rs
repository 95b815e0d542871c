//! What clients put around a result: headers, tags, footers and reminders.

/// The part of a result that is the client's and not the tool's.
#[derive(Debug, Clone, Default)]
pub struct Wrapper {}

impl Wrapper {
    /// Splits a result into its wrapper and its body.
    pub fn peel(raw: &str) -> (Self, std::borrow::Cow<'_, str>) {
        (Self {}, raw.into())
    }

    /// Puts the wrapper back around a body, without its bookkeeping.
    pub fn wrap(&self, body: &str) -> String {
        body.to_owned()
    }

    /// Whether [`wrap`](Self::wrap) would save something even around the same body.
    pub fn has_bookkeeping(&self) -> bool {
        false
    }
}
