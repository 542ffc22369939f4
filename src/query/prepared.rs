//! The prepared statements of all connections.
//!
//! # Invariants
//!
//! 1. An id is a pure function of the text, and of the connection's keyspace if the text relies on it.
//! 2. A plan runs only under the schema generation that it was made for. A schema change drops every plan, so
//!    none pins a dropped table, and the next execution plans the text again.
//! 3. If that gives other markers or columns than PREPARE told, the client is told to prepare again. Others may
//!    still hold the old columns, so from then on the statement's results always carry their metadata, except for
//!    a version 5 client, which says what it holds.
//! 4. The statements' estimated sizes add up to no more than a sixteenth of `memory_limit`.
//! 5. A password is kept only as its hash.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use cql_grammar::{Parsed, Statement, without_passwords};
use crossbeam_utils::CachePadded;
use dashmap::DashMap;
use md5::{Digest, Md5};
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::statement::{Planned, kept_bytes, parse, planning_bytes};
use super::{Call, Context, access};
use crate::base::{Error, Result, Striped};
use crate::protocol::{ResultMetadata, response};
use crate::require;

pub struct Prepared {
    pub text: Arc<str>,
    /// What unqualified names refer to.
    pub keyspace: Option<Arc<str>>,
    pub planned: Planned,
    /// Whether every client that knows the id also knows the result's columns.
    pub columns_known: bool,
    /// The result metadata id, if every execution gives the same columns.
    pub columns_id: Option<[u8; 16]>,
}

/// A thread's own reference to a plan, whose count no other core touches.
pub type PreparedRef = Arc<CachePadded<Arc<Prepared>>>;
type ById = BuildHasherDefault<IdHasher>;

struct Entry {
    text: Arc<str>,
    keyspace: Option<Arc<str>>,
    /// A hash of the last reply to PREPARE.
    shape: u64,
    reshaped: bool,
    prepared: Option<Arc<Prepared>>,
    bytes: usize,
    /// Executed since the last eviction.
    used: AtomicBool,
}

#[derive(Default)]
pub struct PreparedCache {
    entries: DashMap<u128, Entry, ById>,
    /// The plans that each thread has run since the last eviction or change of the schema.
    recent: Striped<Mutex<HashMap<u128, PreparedRef, ById>>>,
    /// The sum of the entries' sizes. Held while adding or removing one.
    bytes: Mutex<usize>,
    /// How many plans have been made.
    installed: AtomicU64,
}

impl PreparedCache {
    /// Prepares a statement, and appends the Prepared result to `out`.
    pub fn prepare(&self, context: &Context, text: &str, call: Call, out: &mut Vec<u8>) -> Result<()> {
        let tree_bytes = planning_bytes(text);
        call.memory.take(tree_bytes)?;
        let parsed = parse(text)?;
        let keyspace = call.keyspace.filter(|_| relies_on_keyspace(&parsed));
        let planned = Planned::new(context, &parsed, keyspace)?;
        let digest = Md5::new().chain_update(keyspace.unwrap_or_default()).chain_update(text).finalize();
        let id = u128::from_be_bytes(digest.into());
        let result = describe(id, &planned);
        let hashed = access::without_clear_password(text, &parsed.statement, call.io, call.attempt)?;
        let text = hashed.as_deref().unwrap_or(text);

        let bytes = kept_bytes(text.len() + result.len(), tree_bytes);
        let capacity = context.settings.memory_limit / 16;
        require!(
            bytes <= capacity,
            "Prepared statement of size {bytes} bytes is larger than allowed maximum of {capacity} bytes, \
             a sixteenth of memory_limit"
        );
        let mut total = self.bytes.lock();
        let shape = xxh3_64(&result);
        let (mut replaced_bytes, mut reshaped, mut used) = (0, false, false);
        if let Some(old) = self.entries.get(&id) {
            require!(
                *old.text == *text
                    || hashed.is_some() && without_passwords(&old.text) == without_passwords(text),
                "MD5 hash collision: another query with the same hash was already prepared"
            );
            (replaced_bytes, reshaped) = (old.bytes, old.reshaped || old.shape != shape);
            used = old.used.load(Relaxed);
        }
        if *total - replaced_bytes + bytes > capacity {
            self.evict(context, &mut total, (capacity - bytes) / 4 * 3);
        }
        let (text, keyspace) = (text.into(), keyspace.map(Arc::from));
        let entry = Entry { text, keyspace, shape, reshaped, prepared: None, bytes, used: used.into() };
        *total += bytes;
        *total -= self.entries.insert(id, entry).map_or(0, |old| old.bytes);
        context.metrics.prepared_statements.set(self.entries.len() as f64);
        drop(total);

        self.install(context, id, shape, planned);
        out.extend_from_slice(&result);
        Ok(())
    }

    /// The statement, planned for the present schema.
    pub fn get(&self, context: &Context, id: &[u8]) -> Result<PreparedRef> {
        let unprepared = || Error::Unprepared(id.to_vec());
        let id = u128::from_be_bytes(id.try_into().map_err(|_| unprepared())?);
        let is_current =
            |prepared: &Prepared| prepared.planned.generation == context.engine.schema_generation();
        let recent = self.recent.own();
        if let Some(prepared) = recent.lock().get(&id).filter(|prepared| is_current(prepared)) {
            return Ok(prepared.clone());
        }
        let prepared = PreparedRef::new(self.find(context, id).ok_or_else(unprepared)?.into());
        // Checked under the stripe's lock, so that `forget_recent` cannot have passed by already.
        let mut recent = recent.lock();
        if is_current(&prepared) {
            recent.insert(id, prepared.clone());
        }
        Ok(prepared)
    }

    fn find(&self, context: &Context, id: u128) -> Option<Arc<Prepared>> {
        let entry = self.entries.get(&id)?;
        if !entry.used.load(Relaxed) {
            entry.used.store(true, Relaxed);
        }
        if let Some(prepared) = &entry.prepared
            && prepared.planned.generation == context.engine.schema_generation()
        {
            return Some(prepared.clone());
        }
        let (text, keyspace) = (entry.text.clone(), entry.keyspace.clone());
        drop(entry);
        // If the text is no longer valid, the client learns why when it prepares it again.
        let planned = Planned::new(context, &parse(&text).ok()?, keyspace.as_deref()).ok()?;
        self.install(context, id, xxh3_64(&describe(id, &planned)), planned)
    }

    /// Gives an entry its plan, if that has the shape that clients were told.
    fn install(&self, context: &Context, id: u128, shape: u64, planned: Planned) -> Option<Arc<Prepared>> {
        let mut entry = self.entries.get_mut(&id).filter(|entry| entry.shape == shape)?;
        let prepared = Arc::new(Prepared {
            text: entry.text.clone(),
            keyspace: entry.keyspace.clone(),
            columns_known: !entry.reshaped && planned.result_metadata().is_some(),
            columns_id: planned.result_metadata().map(|columns| ResultMetadata::id(Some(columns))),
            planned: Planned { serial: NonZeroU64::new(self.installed.fetch_add(1, Relaxed) + 1), ..planned },
        });
        // Checked under the entry's lock, so that `drop_plans` cannot have passed by already.
        if prepared.planned.generation == context.engine.schema_generation() {
            entry.prepared = Some(prepared.clone());
        }
        Some(prepared)
    }

    /// To be called after each change of the schema.
    pub fn drop_plans(&self) {
        self.entries.iter_mut().for_each(|mut entry| entry.prepared = None);
        self.forget_recent();
    }

    fn forget_recent(&self) {
        self.recent.iter().for_each(|recent| drop(std::mem::take(&mut *recent.lock())));
    }

    /// Shrinks the cache to `target` bytes. What was executed since the last time goes last.
    fn evict(&self, context: &Context, total: &mut usize, target: usize) {
        while *total > target {
            self.entries.retain(|_, entry| {
                let keep = std::mem::take(entry.used.get_mut()) || *total <= target;
                if !keep {
                    *total -= entry.bytes;
                    context.metrics.prepared_evictions.increment(1);
                }
                keep
            });
        }
        self.forget_recent();
    }
}

fn describe(id: u128, planned: &Planned) -> Vec<u8> {
    let mut result = Vec::new();
    response::prepared(&mut result, &id.to_be_bytes(), &planned.marker_metadata(), planned.result_metadata());
    result
}

fn relies_on_keyspace(parsed: &Parsed) -> bool {
    match &parsed.statement {
        Statement::Select(select) => select.table.keyspace.is_none(),
        Statement::Write(write) => write.table.keyspace.is_none(),
        Statement::Batch(batch) => batch.writes.iter().any(|write| write.table.keyspace.is_none()),
        Statement::Schema(_) | Statement::Describe(_) | Statement::Access(_) => true,
        Statement::Use(_) | Statement::Unsupported(_) => false,
    }
}

/// An id is a hash already.
#[derive(Default)]
struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, id: &[u8]) {
        self.0 = id.first_chunk().copied().map_or(0, u64::from_ne_bytes);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
