//! The connection to the server, made again whenever it breaks, and only ever to a server that keeps what it is given.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use redis::io::tcp::TcpSettings;
use redis::{
    Client, Connection, ConnectionAddr, ConnectionInfo, ErrorKind, FromRedisValue, InfoDict, Pipeline, RedisError,
    RedisResult, Value,
};

use crate::ccr::store::{Fault, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// The longest silence in the middle of a command.
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);

/// A server's address, which may hold a password. It is never printed, and so is checked only when the store is opened:
/// a parser of flags would quote it in its error.
#[derive(Clone)]
pub struct RedisUrl(String);

impl FromStr for RedisUrl {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self(text.trim().to_owned()))
    }
}

impl fmt::Debug for RedisUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("RedisUrl(..)")
    }
}

impl From<RedisError> for StoreError {
    fn from(error: RedisError) -> Self {
        // Before Redis 7, an error inside a script keeps its code only in its text.
        let text = error.to_string();
        let is = |code: &str| error.code() == Some(code) || text.contains(&format!("-{code} "));
        if is("OOM") {
            Fault::Full.because("the server is full: raise its maxmemory, or run `wring ccr purge`")
        } else if ["READONLY", "MISCONF", "NOREPLICAS"].into_iter().any(is) {
            Fault::Unwritable.because(format!("the server is read-only ({text})"))
        } else if error.kind() == ErrorKind::AuthenticationFailed || text.contains("Authentication required") {
            Fault::Unreachable.because("authentication failed: check the user and the password in the URL")
        } else if error.is_timeout() {
            Fault::Unreachable.because("the server does not answer")
        } else {
            Fault::Unreachable.because(text)
        }
    }
}

pub(super) struct Link {
    client: Client,
    connection: Option<Connection>,
    /// Changes when the server restarts, or another takes its place.
    pub run_id: String,
}

impl Link {
    pub fn new(url: &RedisUrl) -> Result<Self, StoreError> {
        // Either sign would end an unescaped password early, and its start would be shown as the host or the port.
        let info = url.0.parse::<ConnectionInfo>().ok().filter(|_| !url.0.contains(['#', '?'])).ok_or_else(|| {
            Fault::Unreachable.because(
                "--store takes redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS, with any / ? # or % in \
                 the password percent-encoded. For a store in a file, give --state-dir instead",
            )
        })?;
        let client = Client::open(info.set_tcp_settings(TcpSettings::default().set_nodelay(true)))?;
        Ok(Self { client, connection: None, run_id: String::new() })
    }

    pub fn name(&self) -> String {
        let info = self.client.get_connection_info();
        let scheme = if matches!(info.addr(), ConnectionAddr::TcpTls { .. }) { "rediss" } else { "redis" };
        format!("{scheme}://{}/{}", info.addr(), info.redis_settings().db())
    }

    /// Connects, unless the server is not up yet. What waiting would not mend is an error.
    pub fn try_first(&mut self) -> Result<bool, StoreError> {
        match self.dial() {
            Ok((connection, info)) => {
                self.accept(&info)?;
                self.connection = Some(connection);
                Ok(true)
            }
            Err(error) if error.is_connection_refusal() || error.is_timeout() => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    /// `work` must be safe to repeat: a connection that has lain idle is found to be closed only by using it.
    pub fn run<T>(&mut self, mut work: impl FnMut(&mut Connection) -> RedisResult<T>) -> Result<T, StoreError> {
        if let Some(connection) = self.connection.take() {
            match self.run_on(connection, &mut work) {
                Err(error) if error.is_io_error() && !error.is_timeout() => {}
                outcome => return Ok(outcome?),
            }
        }
        let (connection, info) = self.dial()?;
        self.accept(&info)?;
        Ok(self.run_on(connection, &mut work)?)
    }

    /// Sends commands in one round trip, and gives the reply or the error of each.
    pub fn pipeline<T: FromRedisValue>(
        &mut self,
        commands: &Pipeline,
    ) -> Result<Vec<Result<T, StoreError>>, StoreError> {
        let packed = commands.get_packed_pipeline();
        // `Pipeline::query` would wait out the timeout once for each command.
        let replies: Vec<Value> = self.run(|server| {
            server.send_packed_command(&packed)?;
            (0..commands.len()).map(|_| server.recv_response()).collect()
        })?;
        let read = |reply: Value| Ok(T::from_redis_value(reply.extract_error()?).map_err(RedisError::from)?);
        let replies: Vec<Result<T, StoreError>> = replies.into_iter().map(read).collect();
        if replies.iter().any(|reply| reply.as_ref().is_err_and(|error| error.fault != Fault::Full)) {
            // As in `run_on`.
            self.connection = None;
        }
        Ok(replies)
    }

    /// After a timeout a late reply may still come, and after a failover the name may lead to another server. So the
    /// connection is kept only after success, or when the server is merely full.
    fn run_on<T>(
        &mut self,
        mut connection: Connection,
        work: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> RedisResult<T> {
        let outcome = work(&mut connection);
        if outcome.as_ref().err().is_none_or(|error| error.code() == Some("OOM")) {
            self.connection = Some(connection);
        }
        outcome
    }

    fn dial(&self) -> RedisResult<(Connection, InfoDict)> {
        let mut connection = self.client.get_connection_with_timeout(CONNECT_TIMEOUT)?;
        connection.set_read_timeout(Some(REPLY_TIMEOUT))?;
        connection.set_write_timeout(Some(REPLY_TIMEOUT))?;
        let info = info(&mut connection)?;
        Ok((connection, info))
    }

    /// Checks the server's settings again, since they can change while the server runs.
    pub fn check_settings(&mut self) -> Result<(), StoreError> {
        let info = self.run(info)?;
        self.accept(&info).inspect_err(|_| self.connection = None)
    }

    fn accept(&mut self, info: &InfoDict) -> Result<(), StoreError> {
        let field = |name| info.get::<String>(name).unwrap_or_else(|| "unknown".into());
        let policy = field("maxmemory_policy");
        // The `volatile-*` policies drop keys that expire, and all of ours do.
        if policy != "noeviction" {
            return Err(Fault::Unreachable.because(format!(
                "its maxmemory-policy is {policy}, which could drop originals that are still in use: set it to noeviction"
            )));
        }
        if field("cluster_enabled") == "1" {
            return Err(Fault::Unreachable.because("it is a cluster, and a commit needs all keys on one server"));
        }
        self.run_id = field("run_id");
        Ok(())
    }
}

/// Managed servers turn `CONFIG` off, and answer this.
pub(super) fn info(connection: &mut Connection) -> RedisResult<InfoDict> {
    redis::cmd("INFO").query(connection)
}
