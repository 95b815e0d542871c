//! The shared store: a Valkey or Redis server, through which any replica can serve any turn.
//!
//! Each original and each row is one string that expires, holding its principal, a NUL, and its bytes.

mod link;

use redis::{Cmd, Commands, Script, cmd, pipe};

use self::link::Link;
pub use self::link::RedisUrl;
use super::{
    Batch, DAY_SECONDS, Entry, FORMAT, Generation, ORIGINAL_DAYS, RECORD_DAYS, Race, Removal, START_BYTES, Store,
    StoreError, Usage, check_format, new_id, today,
};
use crate::ccr::{Hash, Key, Principal};

/// A hash of `format`, `id` and `deletions`.
const ABOUT: &str = "wring:store";
const ORIGINALS: &str = "wring:original:";
const ROWS: &str = "wring:row:";
/// How many keys one command reads or removes, so that it does not hold up the server.
const STEP: usize = 1_000;
/// It is sent with each commit, so that no pipeline can find that the server has forgotten it.
const COMMIT_SCRIPT: &str = include_str!("commit.lua");

pub struct Redis {
    link: Link,
}

impl Redis {
    /// A server that is not up yet is no error: calls fail until it is.
    pub fn open(url: &RedisUrl) -> Result<Self, StoreError> {
        let mut store = Self { link: Link::new(url)? };
        let checked = store.link.try_first().and_then(|is_up| is_up.then(|| store.generation()).transpose());
        checked.map_err(|error| error.at(format!("cannot open the store {}", store.name())))?;
        Ok(store)
    }

    /// Gives the names that start with `prefix`, some at a time. A name may come twice.
    fn scan(
        &mut self,
        prefix: &str,
        mut visit: impl FnMut(&mut Link, &[String]) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let mut cursor = 0;
        loop {
            let mut scan = cmd("SCAN");
            scan.arg(cursor).arg("MATCH").arg(format!("{prefix}*")).arg("COUNT").arg(STEP);
            let (next, names): (u64, Vec<String>) = self.link.run(|server| scan.query(server))?;
            if !names.is_empty() {
                visit(&mut self.link, &names)?;
            }
            if next == 0 {
                return Ok(());
            }
            cursor = next;
        }
    }
}

fn original_name(hash: Hash) -> String {
    format!("{ORIGINALS}{hash}")
}

fn row_name(key: Key) -> String {
    format!("{ROWS}{}", hex::encode(key.0))
}

fn digest_in<const N: usize>(name: &str, prefix: &str) -> Option<[u8; N]> {
    hex::decode(name.strip_prefix(prefix)?).ok()?.try_into().ok()
}

/// A value's principal and bytes, if it is `owner`'s.
fn split<'a>(value: &'a [u8], owner: Option<&Principal>) -> Option<(&'a str, &'a [u8])> {
    let end = memchr::memchr(0, value)?;
    let principal = str::from_utf8(&value[..end]).ok()?;
    owner.is_none_or(|owner| &**owner == principal).then(|| (principal, &value[end + 1..]))
}

fn values(link: &mut Link, names: &[String]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
    // The client refuses an empty pipeline.
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut reads = pipe();
    names.chunks(STEP).for_each(|names| _ = reads.cmd("MGET").arg(names));
    let chunks: Result<Vec<Vec<_>>, _> = link.pipeline(&reads)?.into_iter().collect();
    Ok(chunks?.into_iter().flatten().collect())
}

fn commit_command(batch: &Batch) -> Cmd {
    let (mut names, mut arguments) = (Vec::new(), Vec::new());
    let mut step = |action: &'static str, name: String, bytes: &[u8], days: u32| {
        names.push(name);
        arguments.push((action, [batch.principal.as_bytes(), &[0], bytes].concat(), days * DAY_SECONDS));
    };
    for original in &batch.originals {
        step("add", original_name(original.hash), original.text.as_bytes(), ORIGINAL_DAYS);
    }
    for (action, rows) in [("dangling", &batch.dangling), ("decide", &batch.decisions), ("add", &batch.extras)] {
        rows.iter().for_each(|(key, row)| step(action, row_name(*key), row, RECORD_DAYS));
    }
    batch.renewed_rows.iter().for_each(|key| step("keep", row_name(*key), &[], RECORD_DAYS));
    batch.renewed_originals.iter().for_each(|hash| step("keep", original_name(*hash), &[], ORIGINAL_DAYS));
    let mut command = cmd("EVAL");
    command.arg(COMMIT_SCRIPT).arg(names.len()).arg(names).arg(arguments);
    command
}

impl Store for Redis {
    fn name(&self) -> String {
        self.link.name()
    }

    fn rows(&mut self, keys: &[Key]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        let found = values(&mut self.link, &Vec::from_iter(keys.iter().copied().map(row_name)))?;
        // A value with no principal is passed on whole, and is then reported as a damaged row.
        let row = |value: &[u8]| split(value, None).map_or(value, |(_, row)| row).to_vec();
        Ok(found.iter().map(|value| value.as_deref().map(row)).collect())
    }

    fn originals(&mut self, keys: &[(Principal, Hash)]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
        let found = values(&mut self.link, &Vec::from_iter(keys.iter().map(|(_, hash)| original_name(*hash))))?;
        let owned = keys.iter().zip(found).map(|((owner, _), value)| Some(split(&value?, Some(owner))?.1.to_vec()));
        Ok(owned.collect())
    }

    fn commit_all(&mut self, batches: &[&Batch]) -> Vec<Result<Race, StoreError>> {
        let mut commits = pipe();
        batches.iter().for_each(|batch| _ = commits.add_command(commit_command(batch)));
        let replies = self.link.pipeline(&commits).unwrap_or_else(|error| vec![Err(error); batches.len()]);
        replies.into_iter().map(|has_won| Ok(if has_won? { Race::Won } else { Race::Lost })).collect()
    }

    fn generation(&mut self) -> Result<Generation, StoreError> {
        let mut read = cmd("HMGET");
        read.arg(ABOUT).arg(&["format", "id", "deletions"]);
        let mut about: (Option<u32>, Option<u32>, Option<u32>) = self.link.run(|server| read.query(server))?;
        if about.0.is_none() {
            let mut claim = pipe();
            claim.hset_nx(ABOUT, "id", new_id()).hset_nx(ABOUT, "format", FORMAT);
            // An empty server that refuses writes can still be read, and `probe` says why it refuses.
            let _ = self.link.run(|server| claim.exec(server));
            about = self.link.run(|server| read.query(server))?;
        }
        let (format, id, deletions) = about;
        check_format(format.unwrap_or(FORMAT))?;
        Ok(Generation { run: self.link.run_id.clone(), id: id.unwrap_or(0), deletions: deletions.unwrap_or(0) })
    }

    fn probe(&mut self) -> Result<(), StoreError> {
        self.link.check_settings()?;
        // It changes nothing, and is refused whenever a commit would be.
        self.link.run(|server| server.hset_nx(ABOUT, "format", FORMAT))
    }

    fn usage(&mut self) -> Result<Usage, StoreError> {
        Ok(Usage { originals: None, bytes: self.link.run(link::info)?.get("used_memory").unwrap_or(0) })
    }

    fn list(&mut self, owner: Option<&Principal>) -> Result<Vec<Entry>, StoreError> {
        let mut entries = foldhash::HashMap::default();
        self.scan(ORIGINALS, |link, names| {
            let mut ask = pipe();
            for name in names {
                ask.getrange(name, 0, START_BYTES as isize).strlen(name).ttl(name);
            }
            let answers: Vec<(Vec<u8>, u64, i64)> = link.run(|server| ask.query(server))?;
            for (name, (start, length, seconds_left)) in names.iter().zip(answers) {
                let (Some(hash), Some((principal, start))) = (digest_in(name, ORIGINALS), split(&start, owner)) else {
                    continue;
                };
                let days_left = u32::try_from(seconds_left).unwrap_or(0).div_ceil(DAY_SECONDS);
                let entry = Entry {
                    hash: Hash(hash),
                    principal: principal.to_owned(),
                    bytes: length.saturating_sub(principal.len() as u64 + 1),
                    shown_on: today() - ORIGINAL_DAYS.saturating_sub(days_left),
                    start: start.to_vec(),
                };
                entries.insert(hash, entry);
            }
            Ok(())
        })?;
        Ok(entries.into_values().collect())
    }

    fn each_row(&mut self, owner: Option<&Principal>, visit: &mut dyn FnMut(Key, &[u8])) -> Result<(), StoreError> {
        self.scan(ROWS, |link, names| {
            for (name, value) in names.iter().zip(values(link, names)?) {
                if let (Some(key), Some((_, row))) = (digest_in(name, ROWS), split(&value.unwrap_or_default(), owner)) {
                    visit(Key(key), row);
                }
            }
            Ok(())
        })
    }

    fn remove(&mut self, removal: &Removal) -> Result<(), StoreError> {
        // Rows go first, so that stopping midway leaves no marker without its original.
        let rewrite = Script::new(include_str!("rewrite.lua"));
        for (key, row) in &removal.rewrites {
            self.link.run(|server| rewrite.key(row_name(*key)).arg(&row[..]).invoke::<()>(server))?;
        }
        let rows = removal.rows.iter().copied().map(row_name);
        let names: Vec<_> = rows.chain(removal.originals.iter().copied().map(original_name)).collect();
        for names in names.chunks(STEP) {
            self.link.run(|server| cmd("DEL").arg(names).exec(server))?;
        }
        // A full server refuses the count by itself, but not in a script that has begun with a deletion.
        let count = Script::new("redis.call('HDEL', KEYS[1], 'none') redis.call('HINCRBY', KEYS[1], 'deletions', 1)");
        self.link.run(|server| count.key(ABOUT).invoke(server))
    }
}
