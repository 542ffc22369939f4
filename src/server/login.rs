//! The login of PasswordAuthenticator: SASL PLAIN in one round, and the bound on the time spent hashing.
//!
//! # Invariants
//!
//! 1. Where a login is asked for, nothing but AUTH_RESPONSE follows STARTUP until one has succeeded.
//! 2. Passwords are hashed on the blocking pool, and those of logins on at most a quarter of the cores, or one. The
//!    others wait in order without a thread, so a flood of logins delays only logins.
//! 3. A password that the node remembers waits for its turn too. Otherwise the lack of a quick reply would tell
//!    that a guess is wrong, at no cost in hashing.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Service;
use crate::auth::{User, Verifier};
use crate::base::{Error, Io, Result};
use crate::protocol::{Attempt, Operation, response};

/// Drivers choose how to log in by this name.
pub const AUTHENTICATOR: &str = "org.apache.cassandra.auth.PasswordAuthenticator";

const CORES_PER_LOGIN: usize = 4;
/// A driver has given up by then.
const TURN_WAIT_MAX: Duration = Duration::from_secs(10);

pub struct Logins {
    verifier: Verifier,
    login_turns: Arc<Semaphore>,
    /// For statements that set a password, so that a flood of logins cannot keep one from being changed.
    statement_turns: Arc<Semaphore>,
}

impl Default for Logins {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            verifier: Verifier::default(),
            login_turns: Arc::new(Semaphore::new(cores.div_ceil(CORES_PER_LOGIN))),
            statement_turns: Arc::new(Semaphore::new(1)),
        }
    }
}

impl Logins {
    /// Waits until a request may hash a password.
    pub async fn turn(&self, is_logged_in: bool) -> Result<OwnedSemaphorePermit> {
        let turns = if is_logged_in { &self.statement_turns } else { &self.login_turns };
        match tokio::time::timeout(TURN_WAIT_MAX, turns.clone().acquire_owned()).await {
            Ok(Ok(turn)) => Ok(turn),
            _ => {
                Err(Error::Overloaded("Too many passwords are waiting to be hashed. Try again later".into()))
            }
        }
    }
}

/// Checks the token of AUTH_RESPONSE, and writes the body of AUTH_SUCCESS.
pub fn log_in(
    service: &Service,
    token: &[u8],
    io: Io,
    attempt: &mut Attempt,
    out: &mut Vec<u8>,
) -> Result<User> {
    attempt.operation = Operation::Password;
    io.must_wait()?;
    let context = service.context();
    let user = credentials(token)
        .and_then(|given| User::log_in(given, &service.logins.verifier, &context.engine, &context.settings))
        .inspect_err(|_| context.metrics.failed_logins.increment(1))?;
    response::auth_success(out);
    Ok(user)
}

/// The name and the password in `identity NUL name NUL password`. Cassandra ignores the identity too.
fn credentials(token: &[u8]) -> Result<(&str, &[u8])> {
    let refusal = match token.splitn(4, |&byte| byte == 0).collect::<Vec<_>>()[..] {
        [_, _, _, _] => {
            "Credential format error: username or password is empty or contains NUL(\\0) character"
        }
        [_] | [.., []] => "Password must not be null",
        [_, name @ [_, ..], password] => match str::from_utf8(name) {
            Ok(name) => return Ok((name, password)),
            Err(_) => "Credential format error: the username is not UTF-8",
        },
        _ => "Authentication ID must not be null",
    };
    Err(Error::BadCredentials(refusal.into()))
}
