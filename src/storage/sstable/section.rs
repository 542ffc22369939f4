//! A section: the sorted entries of one lane, or one batch of postings, as a tree of blocks in a file.
//!
//! An index block has an entry for each child: its last key and its handle.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::block::{Block, Contents, Extent};
use super::bounds::Bounds;
use super::cache::{Page, Shelf};
use super::filter::{Filter, FilterPages, Probe};
use super::handle::Handle;
use super::page_file::{Fetch, PageFile, ReadAhead};
use crate::base::{Io, Result};
use crate::storage::data::key::Partition;
use crate::storage::data::order::Seek;
use crate::storage::data::tree::neighbour;
use crate::storage::document::COUNT_MAX;

/// After this many reads in a row have found their partition, the filter is not asked until one does not.
const FILTER_REST_HITS: u32 = 100;

/// How a cursor gets its blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read(Io),
    /// Background work, which meets each data block once and so keeps it out of the cache.
    Once,
}

impl Access {
    fn io(self) -> Io {
        match self {
            Self::Read(io) => io,
            Self::Once => Io::Wait,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub(super) root: Handle,
    /// The number of index levels.
    pub(super) depth: u8,
    pub entries: u64,
    #[serde(with = "hex::serde::no_prefix")]
    pub first: Vec<u8>,
    #[serde(with = "hex::serde::no_prefix")]
    pub last: Vec<u8>,
    pub filter: Filter,
    pub bounds: Bounds,
}

impl Layout {
    /// Whether it can be that of a lane.
    pub(super) fn is_of_lane(&self) -> bool {
        [&self.first, &self.last].into_iter().all(|key| Partition::split(key).is_some())
            && self.first <= self.last
            && self.entries < COUNT_MAX
            && self.bounds.partitions <= self.entries
    }
}

/// A block of the tree, as the cache holds it.
#[derive(Clone)]
enum Node {
    Data(Block),
    Index(Index),
}

/// An index block, with a place for each of its children.
type Index = Arc<Shelf<Node, Block>>;

fn index_of(block: Block) -> Index {
    let children = block.count();
    Shelf::new(block, children)
}

impl Page for Node {
    #[inline]
    fn prefetch(&self) {
        match self {
            Self::Data(block) => block.prefetch_slots(),
            Self::Index(index) => index.parent.prefetch_slots(),
        }
    }

    fn allocations(&self) -> impl Iterator<Item = usize> {
        let (block, shelf) = match self {
            Self::Data(block) => (block, None),
            Self::Index(index) => (&index.parent, Some(index.allocations())),
        };
        shelf.into_iter().flatten().chain([block.allocation()])
    }
}

enum Root {
    /// The section's only block.
    Data(Arc<Shelf<Node>>),
    /// Every seek starts here, so it stays out of the cache and in memory.
    Index(OnceLock<Index>),
}

pub struct Section {
    pub file: Arc<PageFile>,
    pub layout: Layout,
    contents: Contents,
    root: Root,
    filter_pages: FilterPages,
    hits_in_a_row: AtomicU32,
}

impl Section {
    pub fn new(file: &Arc<PageFile>, layout: Layout) -> Arc<Self> {
        Self::holding(Contents::Other, file, layout)
    }

    pub(super) fn holding(contents: Contents, file: &Arc<PageFile>, layout: Layout) -> Arc<Self> {
        Arc::new(Self {
            file: file.clone(),
            contents,
            root: if layout.depth == 0 {
                Root::Data(Shelf::new((), 1))
            } else {
                Root::Index(OnceLock::new())
            },
            filter_pages: layout.filter.shelf(),
            layout,
            hits_in_a_row: 0.into(),
        })
    }

    pub fn may_hold(&self, probe: Probe, access: Access) -> Result<bool> {
        self.layout.filter.may_hold(&self.file, &self.filter_pages, probe, access.io())
    }

    /// Whether asking the filter is likely to spare a seek.
    #[inline]
    pub fn is_worth_probing(&self) -> bool {
        self.hits_in_a_row.load(Relaxed) < FILTER_REST_HITS
    }

    /// Notes whether a read found its partition here. A steady load writes nothing, so cores share the line.
    #[inline]
    pub fn note_read(&self, is_hit: bool) {
        let old = self.hits_in_a_row.load(Relaxed);
        let new = if is_hit { FILTER_REST_HITS.min(old + 1) } else { 0 };
        if new != old {
            self.hits_in_a_row.store(new, Relaxed);
        }
    }

    /// The data block with the wanted entry, and the entry's place in it.
    pub(super) fn find(&self, search: Search) -> Result<Option<(Block, usize)>> {
        let Layout { root, depth, last, .. } = &self.layout;
        let index = match &self.root {
            Root::Data(shelf) => return self.find_under(shelf, 0, 0, search, || (*root, last)),
            Root::Index(index) => index,
        };
        let index = match index.get() {
            Some(index) => index,
            None => {
                let fetch = Fetch::Alone(search.access.io());
                let block = self.file.read_block(*root, Contents::Children, last, fetch)?;
                index.get_or_init(|| index_of(block))
            }
        };
        self.find_in_index(index, *depth, search)
    }

    fn find_in_index(&self, index: &Index, depth: u8, search: Search) -> Result<Option<(Block, usize)>> {
        let (block, Search { target, seek, .. }) = (&index.parent, search);
        let find = |child| {
            self.find_under(index, child, depth - 1, search, || {
                let Extent { key, value } = block.extent(child);
                (Handle::decode(&block.bytes()[value]), &block.bytes()[key])
            })
        };
        // The first child that ends in the upper part may start in the lower. If not, the one before ends there.
        let lower = block.lower(target, seek);
        // Most reads of a wide partition are slices. The next block's cache misses then overlap with this one's.
        if depth == 1 && block.is_of_one_partition() {
            index.peek(neighbour(lower, seek.is_backward()), |node| {
                if let Node::Data(block) = node {
                    block.prefetch_edge(seek.is_backward());
                }
            });
        }
        let found = if lower < block.count() { find(lower)? } else { None };
        match found {
            None if seek.is_backward() && lower > 0 => find(lower - 1),
            found => Ok(found),
        }
    }

    /// `locate` gives the block's handle and last key, which only a miss needs.
    #[inline]
    fn find_under<'k, Parent: Send + Sync + 'static>(
        &self,
        shelf: &Arc<Shelf<Node, Parent>>,
        at: usize,
        depth: u8,
        search: Search,
        locate: impl FnOnce() -> (Handle, &'k [u8]),
    ) -> Result<Option<(Block, usize)>> {
        let load = || self.read_node(locate(), depth, search);
        let is_cached = depth > 0 || search.access != Access::Once;
        match if is_cached { shelf.page(at, &self.file.cache, load) } else { load() }? {
            Node::Index(index) => self.find_in_index(&index, depth, search),
            Node::Data(block) => {
                let lower = block.lower(search.target, search.seek);
                Ok(search.seek.pick(lower, block.count()).map(|at| (block, at)))
            }
        }
    }

    fn read_node(&self, (handle, last_key): (Handle, &[u8]), depth: u8, search: Search) -> Result<Node> {
        let fetch = match search.access {
            Access::Read(io) => Fetch::Around(io),
            // An index block follows its children, and so lies ahead of the walk.
            Access::Once if depth == 0 => Fetch::InOrder(search.ahead),
            Access::Once => Fetch::Alone(Io::Wait),
        };
        let read = |contents| self.file.read_block(handle, contents, last_key, fetch);
        Ok(if depth == 0 {
            Node::Data(read(self.contents)?)
        } else {
            Node::Index(index_of(read(Contents::Children)?))
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub target: &'a [u8],
    pub seek: Seek,
    pub access: Access,
    pub ahead: &'a ReadAhead,
}
