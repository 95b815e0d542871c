//! A bill in words, as `wring stats` opens and `wring wrap` closes.

use super::Bill;
use crate::view::{counted, dollars, number};

impl Bill {
    /// What follows "saved". It names the bill only as far as a provider has reported one.
    pub fn headline(&self) -> String {
        let (requests, amounts) = (counted(self.requests, "request"), &self.dollars);
        let net = match amounts.keep_warm > 0.0 {
            true => format!("net of retrievals and {} for keeping the cache warm", dollars(amounts.keep_warm)),
            false => "net of retrievals".into(),
        };
        let why = if self.requests_without_model > 0 { "" } else { " (no provider reported usage)" };
        match self.saved_percent {
            Some(percent) if amounts.bill > 0.0 => {
                let (saved, bill) = (dollars(amounts.saved), dollars(amounts.bill));
                format!("{percent:.1}% of the bill ({saved} of {bill}), {net}, in {requests}")
            }
            Some(percent) => format!("about {percent:.1}% of the bill, {net}, in {requests}"),
            None if self.estimate.bill > 0.0 => {
                format!("an estimated {}{why}, {net}, in {requests}", dollars(self.estimate.saved))
            }
            None => format!("{} tokens{why} in {requests}", number(self.saved_tokens)),
        }
    }

    /// The same in a few words, for a status line.
    pub fn in_brief(&self) -> String {
        let amount = |saved: f64| format!("{} {}", if saved < 0.0 { "added" } else { "saved" }, dollars(saved.abs()));
        match self.saved_percent {
            Some(percent) if self.dollars.bill > 0.0 => {
                format!("{} ({:.1}%)", amount(self.dollars.saved), percent.abs())
            }
            Some(percent) => format!("saved about {percent:.1}%"),
            None => format!("saved {}", counted(self.saved_tokens, "token")),
        }
    }

    /// What the headline leaves out, and what the user could do better.
    pub fn remarks(&self) -> Vec<String> {
        let has_bill = self.saved_percent.is_some();
        let remarks = [
            (if has_bill { self.estimated_requests } else { 0 }, "came back with no usage: the bill leaves that out"),
            (self.unpriced_requests, "named a model with no known price: give --prices for dollars"),
            (
                self.requests_without_model,
                "came from the ledger of 0.1.0, which kept no model: there are no dollars for that",
            ),
            (self.held_out_requests, "stayed unchanged, held out for `wring trial`: the bill includes that"),
            (self.unread_requests, "could not be read, and went upstream unshortened: see the log"),
            (
                self.requests_without_breakpoints,
                "to Anthropic asked for no caching, and paid full price for the history: see --add-cache-control",
            ),
        ];
        let gaps = self.left_out.iter().map(|(gap, &requests)| (requests, gap.remark()));
        let said = remarks.into_iter().chain(gaps).filter(|&(requests, _)| requests > 0);
        let said = said.map(|(requests, remark)| format!("{} {remark}", counted(requests, "request")));
        let failed = counted(self.failed_retrievals, "retrieval") + " failed: if that goes on, run `wring doctor`";
        said.chain((self.failed_retrievals > 0).then_some(failed)).collect()
    }
}
