//! What a node must bear when one of its files is wrong: it is started and used, and if it met damage, scrubbed and
//! used again.

use std::sync::Arc;

use super::directory::WRITES;
use super::node::{Offline, SETTINGS, storage_fault};
use crate::base::{Error, Progress, Result, crc32c};
use crate::schema::{Schema, Table};
use crate::storage::Scrub;
use crate::storage::simulated::SimulatedDisk;

const READS: &str = "\
    SELECT * FROM wide WHERE p = 1 ORDER BY c DESC
    SELECT v, ttl(v), writetime(v) FROM wide WHERE p = 3 AND c = 1 AND d = 'a'
    SELECT * FROM wide WHERE v = 'old'
    SELECT m['x'], u.number, collection_sum(l), c + 1 FROM rich WHERE m CONTAINS KEY 'x'
    SELECT sum(n) FROM counts";

fn all_tables(schema: &Schema) -> Result<Vec<Arc<Table>>> {
    Ok(schema.tables().cloned().collect())
}

/// Starts the node, and has it read, write, flush and compact.
pub fn use_node(disk: &SimulatedDisk) -> Result<()> {
    let node = Offline::start(disk)?;
    let engine = &node.context().engine;
    node.read_all()?;
    READS.lines().chain(WRITES.lines()).try_for_each(|statement| storage_fault(node.query(statement)))?;
    node.flush()?;
    engine.schema().tables().map(|table| engine.store(table)).try_for_each(|store| {
        engine.pending_compactions(&store, &engine.compactions());
        engine.compact(&store)
    })
}

/// A fault must name a file. Unless a scrub says that it cannot, it must then mend it.
pub fn survive(disk: &SimulatedDisk) {
    let Err(fault) = use_node(disk) else { return };
    assert!([".sst", "/data/"].iter().any(|name| fault.to_string().contains(name)), "{fault}");
    let progress = Progress::default();
    match Scrub::new(&all_tables, true, &progress).stopped(SETTINGS.clone(), Arc::new(disk.clone())) {
        Ok(repairs) if repairs.iter().all(|repair| repair.refusal.is_none()) => {
            use_node(disk).unwrap_or_else(|error| panic!("after {repairs:?}: {error}"));
        }
        outcome => assert!(!matches!(outcome, Err(Error::Internal(_))), "{outcome:?}"),
    }
}

/// [`survive`] takes ten times as long as the decoders, so the fuzzer gives it a share of its inputs: a quarter of those
/// that were accepted, and few of the rest, which are much alike to it.
pub fn perhaps_survive(disk: &SimulatedDisk, input: &[u8], is_accepted: bool) {
    if cfg!(test) || crc32c(0, input).is_multiple_of(if is_accepted { 4 } else { 32 }) {
        survive(disk);
    }
}
