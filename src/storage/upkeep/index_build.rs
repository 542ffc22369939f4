//! Makes the side files of SSTables: for a new file at once, and for a new index in the background.
//!
//! Linking vectors is slow, and writers wait for a flush. So a flush stores them without links, and the background
//! makes the file again with them.

use std::path::Path;
use std::sync::Arc;

use crate::base::Result;
use crate::base::fs::AtPath;
use crate::schema::{Index, Table};
use crate::storage::catalog::Catalog;
use crate::storage::courtesy::{Steps, give_way};
use crate::storage::data::order::{Lane, Seek};
use crate::storage::data::postings::{postings_of, vector_of};
use crate::storage::data::row::Dropped;
use crate::storage::data::row_codec::StoredRow;
use crate::storage::document::sync_parent;
use crate::storage::sstable::{
    Access, FileCursor, Segmenting, SideFile, SideFileWriter, SsTable, VectorFileWriter,
};
use crate::storage::state::resources::Resources;
use crate::storage::table::store::TableStore;

/// The share of `memory_limit` in which postings are sorted, or vectors linked.
const BATCH_SHARE: usize = 32;
/// A segment's pages have lengths of 32 bits.
const SEGMENT_BYTES_MAX: usize = 1 << 30;
/// A segment gets links from this many vectors on.
const LINKED_VECTORS_MIN: usize = if cfg!(test) { 8 } else { 1024 };

/// The file with a side file for each of the table's indexes, and no others. `links` tells whether vectors get theirs.
pub fn with_side_files(
    resources: &Resources,
    table: &Table,
    mut file: SsTable,
    links: bool,
) -> Result<SsTable> {
    for side in
        file.side_files.extract_if(.., |side| table.indexes.iter().all(|index| index.id != side.index))
    {
        resources.discard(side.path());
    }
    file.side_files.retain(|side| !(side.is_damaged() || links && side.awaits_links()));
    for index in &table.indexes {
        if file.side_files.iter().all(|side| side.index != index.id) {
            let path = SideFile::path_beside(file.path(), index.id);
            let temporary = path.with_extension("tmp");
            write(resources, &temporary, (table, index), &file, links)
                .inspect_err(|_| resources.discard(&temporary))?;
            resources.fs.rename(&temporary, &path).at(&path)?;
            file.side_files.push(Arc::new(SideFile::open(
                &*resources.fs,
                file.path(),
                index.id,
                &resources.cache,
            )?));
        }
    }
    Ok(file)
}

/// Brings the side files of one of the table's SSTables up to date. Returns false if all were.
pub fn index_one_file(catalog: &Catalog, store: &TableStore) -> Result<bool> {
    let view = store.view();
    let (table, indexes) = (view.table.clone(), &view.table.indexes);
    let is_stale = |file: &&SsTable| {
        file.side_files.len() != indexes.len()
            || indexes.iter().any(|index| file.side_file(index.id).is_none_or(SideFile::awaits_links))
    };
    let Some(stale) = view.files().filter(|file| file.damage().is_none()).find(is_stale).cloned() else {
        return Ok(false);
    };
    // It would keep memtables in memory after their flush.
    drop(view);
    let indexed = with_side_files(&catalog.resources, &table, stale, true)?;
    // Or a crash could bring back a damaged side file that one of these has replaced.
    sync_parent(&*catalog.resources.fs, indexed.path())?;
    store.edit(|view| {
        for run in &mut view.runs {
            if let Some(at) = run.files.iter().position(|file| file.number == indexed.number) {
                let mut files = run.files.clone();
                files[at] = indexed.clone();
                *run = Arc::new(run.with_files(files));
            }
        }
    });
    Ok(true)
}

fn write(
    resources: &Resources,
    path: &Path,
    (table, index): (&Table, &Index),
    file: &SsTable,
    links: bool,
) -> Result<()> {
    let (fs, settings) = (&*resources.fs, &resources.settings);
    let batch_bytes = settings.memory_limit / BATCH_SHARE;
    let Some(options) = index.vector_options() else {
        let mut writer = SideFileWriter::create(fs, path, settings.sstable_block_size, batch_bytes)?;
        each_row(table, file, |key, stored| {
            postings_of(table, index, key, stored, |entry, length| writer.add(entry, length));
            writer.spill()
        })?;
        return writer.finish();
    };
    let segmenting = Segmenting {
        bytes_max: batch_bytes.min(SEGMENT_BYTES_MAX),
        linked_min: LINKED_VECTORS_MIN,
        links,
        go_on: &|| {
            give_way();
            resources.check_running()
        },
    };
    let (mut writer, mut last) = (VectorFileWriter::create(fs, path, options, segmenting)?, Vec::new());
    each_row(table, file, |key, stored| {
        // Every row of a partition repeats a vector that is part of the partition's key.
        vector_of(table, index, key, stored, |key, vector| {
            if last != key {
                key.clone_into(&mut last);
                writer.add(key, vector);
            }
        });
        writer.spill()
    })?;
    writer.finish()
}

fn each_row(
    table: &Table,
    file: &SsTable,
    mut take: impl FnMut(&[u8], &StoredRow) -> Result<()>,
) -> Result<()> {
    let (dropped, mut steps) = (Dropped::of(table), Steps::<64>::default());
    let mut cursor = FileCursor::new(file.lanes[Lane::Live as usize].as_slice(), &[], Access::Once);
    cursor.seek(&[], Seek::AtLeast)?;
    while let Some((key, value)) = cursor.key().zip(cursor.value()) {
        {
            let mut stored = StoredRow::default();
            stored.absorb(value);
            stored.merge(None, &dropped);
            take(key, &stored)?;
        }
        steps.take();
        cursor.step(false)?;
    }
    Ok(())
}
