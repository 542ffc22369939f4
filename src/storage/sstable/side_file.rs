//! The postings or vectors of one index for one SSTable. A side file can always be made again from its SSTable.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::bounds::Bounds;
use super::cache::PageCache;
use super::chunks::Route;
use super::filter::Filter;
use super::page_file::{PageFile, PageWriter};
use super::section::{Layout, Section};
use super::section_writer::SectionWriter;
use super::vector_layout::VectorLayout;
use crate::base::fs::FileSystem;
use crate::base::{Result, prefetch};
use crate::schema::{Compression, IndexId};
use crate::storage::courtesy::Steps;
use crate::storage::data::key::ring_position;

/// How far ahead of their turn sorted postings are fetched.
const FETCHED_POSTINGS: usize = 16;

pub struct SideFile {
    pub index: IndexId,
    /// Batches of postings that were each sorted in memory. Their keys overlap.
    pub sections: Vec<Arc<Section>>,
    pub(super) vectors: VectorLayout,
    pub(super) file: Arc<PageFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum SideDescription {
    Postings(Vec<Layout>),
    Vectors(VectorLayout),
}

impl SideFile {
    pub fn path_beside(sstable: &Path, index: IndexId) -> PathBuf {
        sstable.with_extension(format!("{:016x}.idx", index.0))
    }

    pub fn open(fs: &dyn FileSystem, sstable: &Path, index: IndexId, cache: &Arc<PageCache>) -> Result<Self> {
        let (file, description) = PageFile::open(fs, &Self::path_beside(sstable, index), cache)?;
        let (layouts, vectors) = match description {
            SideDescription::Postings(layouts) => (layouts, VectorLayout::default()),
            SideDescription::Vectors(vectors) if vectors.is_known() => (Vec::new(), vectors),
            SideDescription::Vectors(_) => return Err(file.damaged(0, "its vectors have an unknown format")),
        };
        Ok(Self {
            index,
            sections: layouts.into_iter().map(|layout| Section::new(&file, layout)).collect(),
            vectors,
            file,
        })
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }
}

/// Takes postings in any order.
pub struct SideFileWriter {
    out: PageWriter,
    block_bytes: usize,
    batch_bytes: usize,
    bytes: Vec<u8>,
    postings: Vec<Posting>,
    layouts: Vec<Layout>,
}

struct Posting {
    /// Its first bytes, which decide most comparisons with no look at the rest.
    head: u64,
    start: usize,
    length: u32,
    value: Option<u8>,
}

impl SideFileWriter {
    pub fn create(fs: &dyn FileSystem, path: &Path, block_bytes: usize, batch_bytes: usize) -> Result<Self> {
        let out = PageWriter::create(fs, path, Compression::Lz4, Route::Cached)?;
        Ok(Self {
            out,
            block_bytes,
            batch_bytes,
            bytes: Vec::new(),
            postings: Vec::new(),
            layouts: Vec::new(),
        })
    }

    /// `entry` is a posting of `length` bytes, and a value of at most one.
    pub fn add(&mut self, entry: &[u8], length: usize) {
        let (key, start, value) = (&entry[..length], self.bytes.len(), entry.get(length).copied());
        self.bytes.extend_from_slice(key);
        self.postings.push(Posting { head: ring_position(key), start, length: length as u32, value });
    }

    /// Writes out the batch if it has reached its size.
    pub fn spill(&mut self) -> Result<()> {
        let is_full = self.bytes.len() + size_of_val(&self.postings[..]) >= self.batch_bytes;
        if is_full { self.end_batch() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_batch()?;
        self.out.finish(&SideDescription::Postings(self.layouts)).map(drop)
    }

    fn end_batch(&mut self) -> Result<()> {
        let key = |posting: &Posting| &self.bytes[posting.start..][..posting.length as usize];
        let mut comparisons = Steps::<4096>::default();
        self.postings.sort_unstable_by(|left, right| {
            comparisons.take();
            left.head.cmp(&right.head).then_with(|| key(left).cmp(key(right)))
        });
        self.postings.dedup_by(|left, right| left.head == right.head && key(left) == key(right));
        let (mut section, mut steps) = (SectionWriter::new(self.block_bytes), Steps::<256>::default());
        for (at, posting) in self.postings.iter().enumerate() {
            self.postings.get(at + FETCHED_POSTINGS).inspect(|ahead| prefetch(key(ahead)));
            section.add(&mut self.out, key(posting), posting.value.as_slice())?;
            steps.take();
        }
        self.postings.clear();
        self.bytes.clear();
        self.layouts.extend(section.finish(&mut self.out, Filter::default(), Bounds::default())?);
        Ok(())
    }
}
