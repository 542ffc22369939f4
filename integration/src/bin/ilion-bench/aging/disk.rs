//! The disk space of the compacted tables that the read workloads use.

use anyhow::Result;

use super::{Study, mebibytes};
use crate::table_files::TableFiles;
use crate::workloads::{self, Workload};

pub fn loaded_tables(study: &mut Study) -> Result<()> {
    let readers = ["point-read", "slice", "big-count"].map(Workload::named);
    let readers = readers.into_iter().collect::<Result<Vec<_>>>()?;
    workloads::load(&mut study.session, &readers)?;
    for dataset in readers.iter().filter_map(|reader| reader.dataset) {
        let bytes = TableFiles::of(study.session.plan, dataset.table())?.bytes_at_rest()?;
        let figure = mebibytes(&format!("disk-{}", dataset.table()), bytes);
        study.keep(dataset.rows(&study.options.plan), figure)?;
    }
    Ok(())
}
