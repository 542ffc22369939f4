//! `flush`, `compact` and `drain`. A name that does not exist fails before anything is started.

use serde::{Deserialize, Serialize};

use super::{Tables, Task};
use crate::base::progress::watched;
use crate::base::{Progress, Result};
use crate::query::Context;
use crate::storage::TableStore;

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Flush {
    #[command(flatten)]
    pub tables: Tables,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Compact {
    #[command(flatten)]
    pub tables: Tables,
}

#[derive(clap::Args, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drain {}

impl Task for Drain {
    type Output = ();

    fn run(&self, context: &Context, progress: &Progress) -> Result<()> {
        context.system.clients.drain();
        Flush { tables: Tables::default() }.run(context, progress)?;
        tracing::info!("DRAINED");
        Ok(())
    }
}

impl Task for Flush {
    type Output = ();

    fn run(&self, context: &Context, progress: &Progress) -> Result<()> {
        let size = |store: &TableStore| context.engine.figures(store).memtable_bytes;
        for (table, store, bytes) in self.tables.sized(context, progress, size)? {
            progress.turn_to(format_args!("{}.{}", table.keyspace, table.name));
            context.engine.flush(&store)?;
            progress.advance(bytes);
        }
        Ok(())
    }
}

impl Task for Compact {
    type Output = ();

    fn run(&self, context: &Context, progress: &Progress) -> Result<()> {
        let engine = &context.engine;
        let size = |store: &TableStore| engine.figures(store).sstable_bytes;
        for (table, store, bytes) in self.tables.sized(context, progress, size)? {
            progress.turn_to(format_args!("{}.{}", table.keyspace, table.name));
            let mut reported = 0;
            let follow = || {
                let mut running = engine.compactions().running.into_values();
                let own = running.find(|job| job.is_major && job.table.storage_id == table.storage_id);
                let done =
                    own.map_or(0, |job| (job.share_done() * bytes as f64) as u64).clamp(reported, bytes);
                progress.advance(done - std::mem::replace(&mut reported, done));
            };
            watched(|| engine.compact(&store), follow)?;
            progress.advance(bytes - reported);
        }
        Ok(())
    }
}
