//! What is known of where a text came from. Looking like a log, a table or a test is not evidence.

use super::purpose::Purpose;
use super::{Kind, Origin, tool};

/// Why a block may be taken for its [`Kind`], which every built-in layout and cut needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// It is a script's, or an unknown program's or tool's. It goes as it came, but for escapes, exact repeats and
    /// references, until it is very long. A filter that knows the program has evidence of its own.
    None,
    /// A tool that is neither a shell nor a file reader returned JSON. Its arrays of records may become tables.
    Records,
    /// The call names a program or a tool that is known to print this kind, and these lines are certainly its own.
    Call,
    /// There is no call, as in `wring compress`, so the text's own form decides.
    Form,
}

impl Evidence {
    pub(super) fn of(origin: &Origin, purpose: Purpose, kind: Kind) -> Self {
        use Purpose::*;
        let steps = || origin.invocations().map(Purpose::of_pipeline);
        let is_script = origin.command.as_ref().is_some_and(|command| command.is_script);
        let is_alone = || !is_script && steps().all(|step| step == purpose || step == Brief);
        let is_known = match (kind, purpose) {
            (_, NoCall) => return Self::Form,
            (Kind::Json, Service | Fetch | Read) if origin.command.is_none() => {
                return if tool::holds_code(&origin.arguments) { Self::None } else { Self::Records };
            }
            (Kind::Source, Read) => true,
            // A patch's own first line says where it starts.
            (Kind::Diff, _) => !is_script && steps().any(|step| step == Patch),
            // None of the others prints a line that could be taken for a hit.
            (Kind::Search, Search) => steps().all(|step| step == Search || step <= Status),
            (Kind::Json, Api | Query | Fetch | Download)
            | (Kind::Table, Query | DataFile)
            | (Kind::Html, Fetch | Download)
            | (Kind::Prose, Help | Fetch)
            | (Kind::Log, Tree | Columns | Log | LogFile) => is_alone(),
            (Kind::Log, Listing | Status) => !is_script && (purpose == Listing || steps().any(|step| step == Listing)),
            _ => false,
        };
        if is_known { Self::Call } else { Self::None }
    }
}
