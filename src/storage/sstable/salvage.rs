//! Checks every page of a file, and reads what it can of a damaged SSTable.
//!
//! Pages lie end to end, and the description leads to each of them. Where an index block or the description is
//! lost, the pages are found one after another by their checksums, and told apart by their contents.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;
use std::sync::Arc;

use super::block::{Block, Contents};
use super::cache::PageCache;
use super::filter::read_words;
use super::handle::Handle;
use super::page_file::{Fetch, PageFile};
use super::section::Layout;
use super::side_file::SideDescription;
use super::{Description, SideFile, SsTable};
use crate::base::fs::FileSystem;
use crate::base::{Error, Io, Result};
use crate::schema::Table;
use crate::storage::data::key::{END, Partition};
use crate::storage::data::order::Lane;
use crate::storage::document;
use crate::types::Token;

/// The keys between two others, which may be among them.
#[derive(Clone)]
pub struct Keys {
    pub first: Vec<u8>,
    pub last: Vec<u8>,
}

/// Takes whether an entry is a fragment, its key and its value.
type Sink<'a> = &'a mut dyn FnMut(bool, &[u8], &[u8]) -> Result<()>;

/// The pages that a file's description leads to.
#[derive(Default)]
struct Map {
    /// By offset. A data block has its contents and its keys.
    pages: BTreeMap<u64, (Handle, Option<(Contents, Keys)>)>,
    /// The keys under index blocks that cannot be read.
    unmapped: Vec<Keys>,
    fault: Option<Error>,
}

/// Reads every byte of an SSTable from the disk, and returns its size.
pub fn check_sstable(fs: &dyn FileSystem, path: &Path, cache: &Arc<PageCache>) -> Result<u64> {
    let (file, Description { lanes, table, .. }) = Description::open(fs, path, cache)?;
    file.read(table, Fetch::Alone(Io::Wait))?;
    for handle in lanes.iter().flatten().flat_map(|layout| layout.filter.handles()) {
        read_words(&file, handle, Io::Wait)?;
    }
    let lanes = Lane::ALL.into_iter().zip(&lanes);
    Map::of(&file, lanes.filter_map(|(lane, layout)| Some((Contents::of(lane), layout.as_ref()?))))
        .check(&file)
}

/// The same for a side file.
pub fn check_side_file(fs: &dyn FileSystem, path: &Path, cache: &Arc<PageCache>) -> Result<u64> {
    let (file, description) = PageFile::open(fs, path, cache)?;
    let map = match description {
        SideDescription::Postings(layouts) => {
            Map::of(&file, layouts.iter().map(|layout| (Contents::Other, layout)))
        }
        SideDescription::Vectors(vectors) => {
            Map { pages: vectors.pages().map(|page| (page.0, (page, None))).collect(), ..Map::default() }
        }
    };
    map.check(&file)
}

/// [`SsTable::salvage`] for a file whose footer or description is lost.
pub fn salvage_unopened(
    fs: &dyn FileSystem,
    path: &Path,
    cache: &Arc<PageCache>,
    sink: Sink,
) -> Result<Vec<Keys>> {
    let unmapped = vec![Keys { first: Vec::new(), last: END.to_vec() }];
    Map { unmapped, ..Map::default() }.salvage(&PageFile::open_undescribed(fs, path, cache)?, sink)
}

impl SsTable {
    /// The damage that a read or a check has met.
    pub fn damage(&self) -> Option<&str> {
        self.file.damage.get().map(String::as_str)
    }

    pub fn note_damage(&self, error: &Error) {
        self.file.damage.get_or_init(|| error.to_string());
    }

    /// Gives `sink` each entry that can be read, in no order. Returns where entries are lost.
    pub fn salvage(&self, sink: Sink) -> Result<Vec<Keys>> {
        let lanes = Lane::ALL.into_iter().zip(&self.lanes);
        let layouts =
            lanes.filter_map(|(lane, section)| Some((Contents::of(lane), &section.as_ref()?.layout)));
        Map::of(&self.file, layouts).salvage(&self.file, sink)
    }
}

impl SideFile {
    #[inline]
    pub fn is_damaged(&self) -> bool {
        self.file.damage.get().is_some()
    }

    pub fn note_damage(&self, error: &Error) {
        self.file.damage.get_or_init(|| error.to_string());
    }
}

impl Map {
    fn of<'l>(file: &PageFile, layouts: impl Iterator<Item = (Contents, &'l Layout)>) -> Self {
        let mut map = Self::default();
        for (contents, layout) in layouts {
            map.pages.extend(layout.filter.handles().map(|handle| (handle.0, (handle, None))));
            let keys = Keys { first: layout.first.clone(), last: layout.last.clone() };
            map.add_tree(file, layout.root, layout.depth, contents, keys);
        }
        map
    }

    fn add_tree(&mut self, file: &PageFile, root: Handle, depth: u8, contents: Contents, keys: Keys) {
        let index = match self.pages.entry(root.0) {
            Entry::Occupied(_) => Err(file.damaged(root.0, "its index names a page twice")),
            Entry::Vacant(page) if depth == 0 => {
                page.insert((root, Some((contents, keys))));
                return;
            }
            Entry::Vacant(page) => {
                page.insert((root, None));
                file.read_block(root, Contents::Children, &keys.last, Fetch::Alone(Io::Wait))
            }
        };
        match index {
            Ok(index) => {
                let mut first = keys.first;
                for (last, child) in entries(&index) {
                    let keys =
                        Keys { first: std::mem::replace(&mut first, last.to_vec()), last: last.to_vec() };
                    self.add_tree(file, Handle::decode(child), depth - 1, contents, keys);
                }
            }
            Err(error) => {
                self.unmapped.push(keys);
                self.fault.get_or_insert(error);
            }
        }
    }

    fn check(self, file: &PageFile) -> Result<u64> {
        self.fault.map_or(Ok(()), Err)?;
        for (handle, data) in self.pages.values() {
            match data {
                Some((contents, keys)) => {
                    drop(file.read_block(*handle, *contents, &keys.last, Fetch::Alone(Io::Wait))?)
                }
                None => drop(file.read(*handle, Fetch::Alone(Io::Wait))?),
            }
        }
        Ok(file.size)
    }

    fn salvage(mut self, file: &PageFile, sink: Sink) -> Result<Vec<Keys>> {
        let mut lost = Vec::new();
        for (handle, data) in self.pages.values() {
            let Some((contents, keys)) = data else { continue };
            match file.read_block(*handle, *contents, &keys.last, Fetch::Alone(Io::Wait)) {
                Ok(block) => entries(&block)
                    .try_for_each(|(key, value)| sink(*contents == Contents::Fragments, key, value))?,
                Err(Error::Damaged { .. }) => lost.push(keys.clone()),
                Err(error) => return Err(error),
            }
        }
        if !self.unmapped.is_empty() && !self.search(file, sink)? {
            lost.append(&mut self.unmapped);
        }
        Ok(lost)
    }

    /// Gives `sink` the entries of the pages that are not on the map. Returns whether it found them all.
    fn search(&mut self, file: &PageFile, sink: Sink) -> Result<bool> {
        let (mut offset, mut is_whole) = (0, true);
        loop {
            let next = self.pages.range(offset..).next().map(|(_, (handle, _))| *handle);
            let limit = next.map_or(file.size, |next| next.0);
            let found = file.find_page(offset, limit);
            let Some((handle, page)) =
                found.and_then(|at| Some((at, file.read(at, Fetch::Alone(Io::Wait)).ok()?)))
            else {
                let Some(next) = next.filter(|next| next.0 < file.size) else { return Ok(false) };
                is_whole &= offset == limit;
                offset = next.0 + u64::from(next.1.max(1));
                continue;
            };
            // The table's definition follows the last block.
            if page.starts_with(b"{") && document::from_json::<Table>(&page).is_ok() {
                return Ok(is_whole);
            }
            if let Some(block) = as_block(&page)
                && !self.is_index(&block, offset, is_whole)
            {
                let holds =
                    |contents: Contents| entries(&block).all(|(key, value)| contents.admits(key, value));
                let are_fragments = holds(Contents::Fragments);
                if are_fragments || holds(Contents::Rows) {
                    entries(&block).try_for_each(|(key, value)| sink(are_fragments, key, value))?;
                } else {
                    is_whole = false;
                }
            }
            self.pages.insert(offset, (handle, None));
            offset += u64::from(handle.1);
        }
    }

    /// Whether each value names an earlier page. After a gap, not all of those are known.
    fn is_index(&self, block: &Block, offset: u64, is_whole: bool) -> bool {
        entries(block).all(|(_, value)| {
            Handle::try_decode(value).is_some_and(|Handle(start, length)| match self.pages.get(&start) {
                Some((known, _)) => known.1 == length,
                None => !is_whole && start.saturating_add(length.into()) <= offset,
            })
        })
    }
}

/// The keys and values of a block.
fn entries(block: &Block) -> impl Iterator<Item = (&[u8], &[u8])> {
    let extents = (0..block.count()).map(|at| block.extent(at));
    extents.map(|extent| (&block.bytes()[extent.key], &block.bytes()[extent.value]))
}

/// The block in a page that may be anything, if it has the shape of one and all of its keys are keys.
fn as_block(page: &[u8]) -> Option<Block> {
    Block::new(page, Contents::Other).filter(|block| entries(block).all(|(key, _)| is_key(key)))
}

/// A key starts with its own token, which no other bytes do.
fn is_key(key: &[u8]) -> bool {
    Partition::split(key).is_some_and(|(partition, _)| Token::of(partition.serialized()) == partition.token())
}
