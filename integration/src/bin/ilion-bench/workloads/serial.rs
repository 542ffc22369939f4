//! Workloads that send one statement at a time: schema changes, and idling.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Started;
use crate::job::{Job, Repeated, Tally};
use crate::session::Session;

pub fn repeated(operations: u64, step: impl FnMut(&mut Session) -> Result<Duration> + 'static) -> Started {
    Ok(Box::new(Repeated::new(operations, step)))
}

pub fn timed(session: &mut Session, statement: &str, expected: &[&[u8]]) -> Result<Duration> {
    let start = Instant::now();
    session.expect(statement, expected)?;
    Ok(start.elapsed())
}

pub fn schema_cycle(session: &mut Session) -> Started {
    session.create_keyspace()?;
    session.query("DROP TABLE IF EXISTS $.cycled")?;
    repeated(1, |session| {
        let mut elapsed = timed(session, "CREATE TABLE $.cycled (id int PRIMARY KEY, body text)", &[])?;
        elapsed += timed(session, "INSERT INTO $.cycled (id, body) VALUES (1, 'kept')", &[])?;
        session.expect("SELECT body FROM $.cycled", &["kept"])?;
        elapsed += timed(session, "TRUNCATE $.cycled", &[])?;
        session.expect::<&str>("SELECT body FROM $.cycled", &[])?;
        Ok(elapsed + timed(session, "DROP TABLE $.cycled", &[])?)
    })
}

pub fn idle(_: &mut Session) -> Started {
    Ok(Box::new(Idle))
}

struct Idle;

impl Job for Idle {
    fn run(&mut self, _: &mut Session, duration: Duration) -> Result<Tally> {
        std::thread::sleep(duration);
        Ok(Tally { operations: 1, elapsed: duration })
    }
}
