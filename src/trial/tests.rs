use super::interval::{Estimate, Scale};
use super::*;
use crate::ledger::{Arm, Assignment, ConversationId};

/// Seeded numbers, from a hash of a counter.
struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 += 1;
        ((twox_hash::XxHash3_64::oneshot(&self.0.to_le_bytes()) >> 11) as f64 + 0.5) / (1_u64 << 53) as f64
    }

    /// Log-normal. The costliest tenth of conversations make over half of the bill.
    fn cost(&mut self) -> f64 {
        let normal = (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos();
        (1.4 * normal).exp()
    }

    /// Adds a conversation that costs `times` as much if it is treated.
    fn enrol(&mut self, bills: &mut Arms<Sample>, holdout: f64, cost: f64, times: f64) {
        let (arm, times) = if self.uniform() < holdout { (Arm::Control, 1.0) } else { (Arm::Treated, times) };
        bills.add(&[cost * times], &Assignment { arm, holdout, launch: None, shared: Vec::new() });
    }
}

fn covers(bills: &Arms<Sample>, times: f64) -> bool {
    let interval = Estimate::of(&bills.control, &bills.treated, Scale::Ratio).map(|estimate| estimate.interval());
    interval.is_none_or(|[low, high]| (low..=high).contains(&times.ln()))
}

#[test]
fn under_a_long_tail_the_interval_covers_a_planted_difference_at_every_look() {
    let mut random = Random(0);
    for (holdout, times) in [0.1, 0.5].into_iter().flat_map(|holdout| [1.0, 0.8, 1.2].map(|times| (holdout, times))) {
        let mut always_covers = || {
            let mut bills = Arms::default();
            (0..100).all(|_day| {
                for _ in 0..10 {
                    let cost = random.cost();
                    random.enrol(&mut bills, holdout, cost, times);
                }
                covers(&bills, times)
            })
        };
        let covered = (0..200).filter(|_| always_covers()).count();
        assert!(covered >= 190, "{covered} of 200, with {holdout} held out and a ratio of {times}");
    }
}

#[test]
fn a_real_difference_is_found_after_about_as_many_conversations_as_were_announced() {
    let (mut random, mut bills) = (Random(0), Arms::default());
    let mut enrol = |bills: &mut Arms<Sample>, count: usize| {
        for _ in 0..count {
            let cost = 0.1 + random.uniform().powi(4);
            random.enrol(bills, 0.5, cost, 0.8);
        }
    };
    enrol(&mut bills, 200);
    let (Verdict::TooEarly, Some(more)) = judge(&bills, Some(0.5)) else { panic!("200 are too few") };
    assert!((100..10_000).contains(&more), "{more}");
    enrol(&mut bills, 4 * more);
    assert_eq!(judge(&bills, Some(0.5)), (Verdict::Saves, None));
}

#[test]
fn a_costly_team_with_a_larger_holdout_does_not_pass_for_a_saving() {
    let (mut random, mut bills) = (Random(0), Arms::default());
    for _ in 0..20_000 {
        random.enrol(&mut bills, 0.5, 10.0, 1.0);
        random.enrol(&mut bills, 0.1, 1.0, 1.0);
    }
    assert_eq!(judge(&bills, Some(0.1)).0, Verdict::NoDifference);
}

#[test]
fn a_few_conversations_prove_nothing_however_alike_they_are() {
    let (mut random, mut bills) = (Random(0), Arms::default());
    (0..12).for_each(|_| random.enrol(&mut bills, 0.5, 1.0, 0.5));
    assert_eq!(judge(&bills, Some(0.5)).0, Verdict::TooEarly);
}

#[test]
fn outcomes_are_read_as_spreadsheets_save_them() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for file in [
        b"conversation,success\na,1\nb,0\nc,\n".to_vec(),
        b"\xef\xbb\xbf\"Conversation ID\",\"Success?\"\r\n\"a\",TRUE\r\nb,FALSE\r\n,\r\n".into(),
        b"sep=;\nErgebnisse, M\xe4rz;;\n;;\nNotiz;Outcome;Session\n\"x;\ny\";WAHR;a\n;0,00;b\n;#N/A;c".into(),
        b"id,conversation,success\r1, a ,Yes\r2,b,no\r3,a,yes\r".into(),
        utf16("conversation\tresult\r\na\tpassed\r\nb\tfailed\r\n"),
    ] {
        let outcomes = Outcomes::parse(&file).unwrap();
        let found = ["a", "b", "c"].map(|id| outcomes.succeeded(&ConversationId::new(id)));
        assert_eq!(found, [Some(true), Some(false), None], "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_mistake_in_the_outcomes_names_its_line() {
    for (file, cause) in [
        ("conversation,success\r\na,1\r\n\r\nb,0.5\r\n", "line 4: `0.5` is not an outcome"),
        ("conversation,success\na,1\na,0\n", "line 3: line 2 gives `a` the other outcome"),
        ("conversation,success\n,1\n", "line 2: it has an outcome and no conversation"),
        ("conversation,success\na,1\n\"b,1\nc,0\n", "line 3: a quote is not closed"),
        ("conversation,success,note\na,1,\"slow\nb,0,\n", "line 2: a quote is not closed"),
        ("conversation,success\n", "no outcome below its header"),
        ("a,1\nb,0\n", "no header with the columns"),
    ] {
        let error = format!("{:#}", Outcomes::parse(file.as_bytes()).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}
