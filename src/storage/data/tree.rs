//! An ordered map of bytes whose clones share their nodes, so a snapshot costs one reference count.
//!
//! # Invariants
//!
//! 1. No node is empty. Nodes are not merged: a tree lives only as long as its memtable or its marks.
//! 2. A child holds the keys from its `first` up to the next child's. The first child has no lower bound.

use std::mem;
use std::sync::Arc;

use super::order::Seek;
use crate::base::{prefetch, prefetch_beyond};

const NODE_ITEMS: usize = 32;
const FIRST_LEAF_ITEMS: usize = 4;
/// What an entry costs beyond its bytes: its counts, its place in a half-full node, and rounding.
const ENTRY_OVERHEAD: usize = 112;
/// The processor fetches the rest of a longer entry by itself.
pub const FETCHED_BYTES: usize = 512;
/// How far ahead of a walk entries are fetched.
const FETCHED_ENTRIES: usize = 6;
/// The allocator hands out new memory of one size in a row, and each first touch of it is a cache miss.
const ALLOCATION_LEAD_BYTES: usize = 1024;
const LINE_BYTES: usize = 64;

/// A key and its value.
#[derive(Clone)]
pub struct Entry {
    bytes: Arc<[u8]>,
    key_length: u32,
    /// A larger, earlier value of the key that is not merged into this one yet.
    pub older: Option<Arc<Entry>>,
}

#[derive(Clone, Default)]
pub struct Tree(Root);

#[derive(Clone, Default)]
enum Root {
    #[default]
    Empty,
    One(Entry),
    Many(Arc<Node>),
}

#[derive(Clone)]
enum Node {
    Leaf(Vec<Entry>),
    Branch(Vec<Child>),
}

#[derive(Clone)]
struct Child {
    first: Arc<[u8]>,
    node: Arc<Node>,
}

impl Entry {
    /// `bytes` holds the key and then the value.
    pub fn new(bytes: &[u8], key_length: usize) -> Self {
        let bytes = Arc::<[u8]>::from(bytes);
        prefetch_beyond(&bytes[..bytes.len().min(FETCHED_BYTES)], ALLOCATION_LEAD_BYTES);
        Self { bytes, key_length: key_length as u32, older: None }
    }

    #[inline]
    pub fn key(&self) -> &[u8] {
        &self.bytes[..self.key_length as usize]
    }

    #[inline]
    pub fn value(&self) -> &[u8] {
        &self.bytes[self.key_length as usize..]
    }

    /// This entry and its older values, newest first.
    pub fn layers(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |entry| entry.older.as_deref())
    }

    pub fn footprint(&self) -> isize {
        self.layers().map(|layer| Self::footprint_of(&layer.bytes)).sum()
    }

    pub fn footprint_of(bytes: &[u8]) -> isize {
        (bytes.len() + ENTRY_OVERHEAD) as isize
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.bytes, &other.bytes)
    }

    #[inline]
    fn prefetch(&self, bytes_max: usize) {
        prefetch(&self.bytes[..self.bytes.len().min(bytes_max)]);
    }
}

impl Tree {
    pub fn is_empty(&self) -> bool {
        matches!(self.0, Root::Empty)
    }

    /// A tree to be read, of entries that are in order. It is one leaf, however many they are.
    pub fn of_sorted(entries: Vec<Entry>) -> Self {
        Self(if entries.is_empty() { Root::Empty } else { Root::Many(Arc::new(Node::Leaf(entries))) })
    }

    /// All the entries, if they are in one leaf.
    #[inline]
    pub fn as_leaf(&self) -> Option<&[Entry]> {
        match &self.0 {
            Root::Empty => Some(&[]),
            Root::One(entry) => Some(std::slice::from_ref(entry)),
            Root::Many(node) => matches!(**node, Node::Leaf(_)).then(|| node.entries()),
        }
    }

    /// Starts to fetch the first bytes of the entries of many small trees, a level of all at a time, so that their
    /// cache misses overlap. One byte brings the reference count.
    pub fn prefetch_all<'t>(trees: impl Iterator<Item = &'t Self> + Clone, bytes_max: usize) {
        let mut has_nodes = false;
        for tree in trees.clone() {
            match &tree.0 {
                Root::Empty => {}
                Root::One(entry) => entry.prefetch(bytes_max),
                Root::Many(node) => {
                    prefetch(std::slice::from_ref(&**node));
                    has_nodes = true;
                }
            }
        }
        if has_nodes {
            let leaves = trees.filter(|tree| matches!(tree.0, Root::Many(_))).filter_map(Self::as_leaf);
            leaves.clone().for_each(prefetch);
            leaves.flatten().for_each(|entry| entry.prefetch(bytes_max));
        }
    }

    pub fn find(&self, target: &[u8], seek: Seek) -> Option<&Entry> {
        match &self.0 {
            Root::Empty => None,
            Root::One(entry) => seek.accepts(entry.key(), target).then_some(entry),
            Root::Many(root) => Node::find(root, target, seek).map(|(leaf, at)| &leaf.entries()[at]),
        }
    }

    pub fn get(&self, key: &[u8]) -> Option<&Entry> {
        self.find(key, Seek::AtLeast).filter(|entry| entry.key() == key)
    }

    /// Adds or replaces an entry, and returns the memory gained.
    pub fn insert(&mut self, entry: Entry) -> isize {
        let added = entry.footprint();
        let mut replaced = None;
        self.0 = match mem::take(&mut self.0) {
            Root::Empty => Root::One(entry),
            Root::One(old) if old.key() == entry.key() => {
                replaced = Some(old);
                Root::One(entry)
            }
            Root::One(old) => {
                let mut entries = Vec::with_capacity(FIRST_LEAF_ITEMS);
                entries.extend(if old.key() < entry.key() { [old, entry] } else { [entry, old] });
                Root::Many(Arc::new(Node::Leaf(entries)))
            }
            Root::Many(mut root) => match Arc::make_mut(&mut root).insert(entry, &mut replaced) {
                None => Root::Many(root),
                Some(right) => {
                    let left = Child { first: Arc::default(), node: root };
                    Root::Many(Arc::new(Node::Branch(vec![left, right])))
                }
            },
        };
        added - replaced.map_or(0, |entry| entry.footprint())
    }

    pub fn remove(&mut self, key: &[u8]) -> Option<Entry> {
        self.get(key)?;
        match mem::take(&mut self.0) {
            Root::Empty => None,
            Root::One(entry) => Some(entry),
            Root::Many(mut root) => {
                let removed = Arc::make_mut(&mut root).remove(key);
                while let Node::Branch(children) = &*root
                    && let [only] = &children[..]
                {
                    root = only.node.clone();
                }
                if !root.is_empty() {
                    self.0 = Root::Many(root);
                }
                removed
            }
        }
    }
}

impl Node {
    fn entries(&self) -> &[Entry] {
        match self {
            Self::Leaf(entries) => entries,
            Self::Branch(_) => &[],
        }
    }

    fn is_empty(&self) -> bool {
        match self {
            Self::Leaf(entries) => entries.is_empty(),
            Self::Branch(children) => children.is_empty(),
        }
    }

    fn find<'t>(node: &'t Arc<Self>, target: &[u8], seek: Seek) -> Option<(&'t Arc<Self>, usize)> {
        match &**node {
            Self::Leaf(entries) => Some((node, seek.pick(lower(entries, target, seek), entries.len())?)),
            Self::Branch(children) => {
                let at = route(children, target);
                Self::find(&children[at].node, target, seek).or_else(|| {
                    let neighbour = children.get(neighbour(at, seek.is_backward()))?;
                    Self::find(&neighbour.node, target, seek)
                })
            }
        }
    }

    /// Returns the upper half if the node had to split.
    fn insert(&mut self, entry: Entry, replaced: &mut Option<Entry>) -> Option<Child> {
        match self {
            Self::Leaf(entries) => {
                let at = lower(entries, entry.key(), Seek::AtLeast);
                match entries.get_mut(at).filter(|old| old.key() == entry.key()) {
                    Some(old) => *replaced = Some(mem::replace(old, entry)),
                    None => entries.insert(at, entry),
                }
                let upper = split(entries)?;
                Some(Child { first: upper[0].key().into(), node: Arc::new(Self::Leaf(upper)) })
            }
            Self::Branch(children) => {
                let at = route(children, entry.key());
                let sibling = Arc::make_mut(&mut children[at].node).insert(entry, replaced)?;
                children.insert(at + 1, sibling);
                let upper = split(children)?;
                Some(Child { first: upper[0].first.clone(), node: Arc::new(Self::Branch(upper)) })
            }
        }
    }

    fn remove(&mut self, key: &[u8]) -> Option<Entry> {
        match self {
            Self::Leaf(entries) => {
                let at = entries.binary_search_by(|entry| entry.key().cmp(key)).ok()?;
                Some(entries.remove(at))
            }
            Self::Branch(children) => {
                let at = route(children, key);
                let removed = Arc::make_mut(&mut children[at].node).remove(key);
                if children[at].node.is_empty() {
                    children.remove(at);
                }
                removed
            }
        }
    }
}

fn lower(entries: &[Entry], target: &[u8], seek: Seek) -> usize {
    search(entries, |entry| seek.is_lower(entry.key().cmp(target)))
}

fn route(children: &[Child], key: &[u8]) -> usize {
    search(&children[1..], |child| &*child.first <= key)
}

/// A binary search that tries the ends first, since that is where a time series grows, and each look at a key may
/// be a cache miss.
#[inline]
fn search<T>(items: &[T], is_lower: impl Fn(&T) -> bool) -> usize {
    match items {
        [.., last] if is_lower(last) => items.len(),
        [first, middle @ .., _] if is_lower(first) => 1 + middle.partition_point(is_lower),
        _ => 0,
    }
}

fn split<T>(items: &mut Vec<T>) -> Option<Vec<T>> {
    (items.len() >= NODE_ITEMS).then(|| items.split_off(NODE_ITEMS / 2))
}

/// The next place in a direction. Before the first it wraps around to one that nothing has.
pub fn neighbour(at: usize, backward: bool) -> usize {
    if backward { at.wrapping_sub(1) } else { at + 1 }
}

/// Moves through a snapshot of a tree.
pub struct TreeCursor {
    tree: Tree,
    leaf: Option<Arc<Node>>,
    at: Option<usize>,
}

impl TreeCursor {
    pub fn new(tree: Tree) -> Self {
        Self { tree, leaf: None, at: None }
    }

    #[inline]
    pub fn entry(&self) -> Option<&Entry> {
        let at = self.at?;
        match &self.tree.0 {
            Root::One(entry) => Some(entry),
            _ => self.leaf.as_ref()?.entries().get(at),
        }
    }

    pub fn seek(&mut self, target: &[u8], seek: Seek) {
        let Root::Many(root) = &self.tree.0 else {
            self.at = self.tree.find(target, seek).map(|_| 0);
            return;
        };
        if let Some(entries) = self.leaf.as_deref().map(Node::entries)
            && let lower = lower(entries, target, seek)
            && (1..entries.len()).contains(&lower)
        {
            self.at = seek.pick(lower, entries.len());
        } else {
            (self.leaf, self.at) =
                Node::find(root, target, seek).map(|(leaf, at)| (leaf.clone(), at)).unzip();
        }
    }

    pub fn step(&mut self, backward: bool) {
        let (Some(at), Some(leaf)) = (self.at.take(), self.leaf.take()) else { return };
        let next = neighbour(at, backward);
        if next < leaf.entries().len() {
            let ahead = if backward { next.wrapping_sub(FETCHED_ENTRIES) } else { next + FETCHED_ENTRIES };
            leaf.entries().get(ahead).inspect(|entry| entry.prefetch(FETCHED_BYTES));
            (self.leaf, self.at) = (Some(leaf), Some(next));
        } else {
            self.seek(leaf.entries()[at].key(), Seek::past(backward));
            self.leaf.iter().flat_map(|leaf| leaf.entries()).for_each(|entry| entry.prefetch(LINE_BYTES));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::ops::Bound::{Excluded, Unbounded};

    use super::*;

    #[test]
    fn agrees_with_an_ordered_set_and_leaves_snapshots_alone() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut tree, mut model) = (Tree::default(), BTreeSet::new());
        let mut snapshots = Vec::new();
        for round in 0..30_000 {
            let key = random.u16(..3_000).to_be_bytes();
            // Grows for a while and then shrinks, so that nodes both split and vanish.
            if random.u8(..10) < if round < 12_000 { 8 } else { 0 } {
                assert_eq!(tree.insert(Entry::new(&key, 2)) > 0, model.insert(key));
            } else {
                assert_eq!(tree.remove(&key).is_some(), model.remove(&key));
            }
            let found = |seek| tree.find(&key, seek).map(|entry| entry.key().to_vec());
            let expected = |key: Option<&[u8; 2]>| key.map(|key| key.to_vec());
            assert_eq!(found(Seek::AtLeast), expected(model.range(key..).next()));
            assert_eq!(found(Seek::Above), expected(model.range((Excluded(key), Unbounded)).next()));
            assert_eq!(found(Seek::AtMost), expected(model.range(..=key).next_back()));
            assert_eq!(found(Seek::Below), expected(model.range(..key).next_back()));
            if round % 3_000 == 0 {
                snapshots.push((tree.clone(), model.clone()));
            }
        }
        for (tree, model) in snapshots {
            let mut cursor = TreeCursor::new(tree);
            cursor.seek(&[0xFF; 3], Seek::Below);
            for key in model.iter().rev() {
                assert_eq!(cursor.entry().map(Entry::key), Some(&key[..]));
                cursor.step(true);
            }
            assert!(cursor.entry().is_none());
        }
    }
}
