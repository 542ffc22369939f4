//! SSTables: immutable files of rows and deletions, and the side files that index them.

mod block;
mod block_codec;
mod bounds;
mod cache;
mod chunks;
mod compression;
mod cursor;
mod filter;
mod handle;
mod page_file;
mod salvage;
mod section;
mod section_writer;
mod shape;
mod side_file;
mod vector_file;
mod vector_layout;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use bounds::Bounds;
pub use cache::PageCache;
pub use chunks::{Route, Uncached};
pub use cursor::FileCursor;
pub use filter::Probe;
pub use salvage::{Keys, check_side_file, check_sstable, salvage_unopened};
pub use section::{Access, Section};
pub use shape::PartitionSize;
pub use side_file::{SideFile, SideFileWriter};
pub use vector_file::{Segmenting, VectorFileWriter};
pub use writer::SsTableWriter;

use crate::base::fs::FileSystem;
use crate::base::{Result, Second};
use crate::schema::{IndexId, Table};
use crate::storage::data::order::Lane;
use block::Contents;
use handle::Handle;
use page_file::PageFile;
use section::Layout;
use shape::Shape;

/// The last page of an SSTable.
#[derive(Serialize, Deserialize)]
struct Description {
    lanes: [Option<Layout>; 3],
    /// The table's definition, so that the file can be read alone.
    table: Handle,
    history: History,
}

impl Description {
    fn open(fs: &dyn FileSystem, path: &Path, cache: &Arc<PageCache>) -> Result<(Arc<PageFile>, Self)> {
        let (file, description): (_, Self) = PageFile::open(fs, path, cache)?;
        let mut layouts = description.lanes.iter().flatten().peekable();
        if layouts.peek().is_none() || !layouts.all(Layout::is_of_lane) {
            return Err(file.damaged(0, "its description contradicts itself"));
        }
        Ok((file, description))
    }
}

/// What compaction needs to know of a file's tombstones, and operators of its partitions.
#[derive(Serialize, Deserialize)]
pub struct History {
    pub written: Second,
    /// Whether the tombstones that were past grace when it was written are only those that had to stay.
    pub is_purged: bool,
    /// An even sample of the seconds at which its entries are wholly deleted or expired, ascending.
    pub deaths: Vec<Second>,
    #[serde(default)]
    pub shape: Shape,
}

#[derive(Clone)]
pub struct SsTable {
    /// Names the file in the manifest.
    pub number: u64,
    pub lanes: [Option<Arc<Section>>; 3],
    pub history: Arc<History>,
    pub side_files: Vec<Arc<SideFile>>,
    table: Handle,
    file: Arc<PageFile>,
}

impl SsTable {
    pub fn open(fs: &dyn FileSystem, path: &Path, number: u64, cache: &Arc<PageCache>) -> Result<Self> {
        let (file, Description { mut lanes, history, table }) = Description::open(fs, path, cache)?;
        let section = |lane| Some(Section::holding(Contents::of(lane), &file, lanes[lane as usize].take()?));
        let lanes = Lane::ALL.map(section);
        Ok(Self { number, lanes, history: Arc::new(history), side_files: Vec::new(), table, file })
    }

    /// Notes how the file was written, straight after that.
    pub fn set_uncached(&self, uncached: Uncached) {
        self.file.uncached.get_or_init(|| uncached);
    }

    /// Reads the table's definition as it was when the file was written.
    pub fn table(&self) -> Result<Table> {
        let table = Some(self.file.read_json(self.table)?).filter(Table::is_sound);
        table.ok_or_else(|| self.file.damaged(self.table.0, "its table's definition contradicts itself"))
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// The file's own path and those of its side files.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.side_files.iter().map(|side| side.path()).chain([self.path()]).map(Path::to_owned)
    }

    pub fn size(&self) -> u64 {
        self.file.size
    }

    pub fn entries(&self) -> u64 {
        self.layouts().map(|layout| layout.entries).sum()
    }

    pub fn bounds(&self) -> impl Iterator<Item = &Bounds> {
        self.layouts().map(|layout| &layout.bounds)
    }

    /// The latest deletion or expiry second. Never, if anything lasts.
    pub fn dies(&self) -> Second {
        self.bounds().map(|bounds| bounds.dies).max().unwrap_or_default()
    }

    /// The least key of any lane. A fragment may start earlier, but in the same partition.
    pub fn first_key(&self) -> &[u8] {
        self.layouts().map(|layout| &layout.first[..]).min().unwrap_or_default()
    }

    pub fn last_key(&self) -> &[u8] {
        self.layouts().map(|layout| &layout.last[..]).max().unwrap_or_default()
    }

    /// A side file in which damage was found counts as missing, and so is built again.
    pub fn side_file(&self, index: IndexId) -> Option<&SideFile> {
        self.side_files.iter().find(|side| side.index == index && !side.is_damaged()).map(|side| &**side)
    }

    /// Also one that another read has found damaged since this one began.
    pub fn side_files_of(&self, index: IndexId) -> impl Iterator<Item = &SideFile> {
        self.side_files.iter().filter(move |side| side.index == index).map(|side| &**side)
    }

    fn layouts(&self) -> impl Iterator<Item = &Layout> {
        self.lanes.iter().flatten().map(|section| &section.layout)
    }
}
