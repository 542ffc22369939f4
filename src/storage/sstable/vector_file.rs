//! The side file of a vector index: segments, each a page of keys and a page of vectors or of their graph.

use std::path::Path;
use std::sync::Arc;

use super::chunks::Route;
use super::page_file::{Fetch, PageWriter};
use super::side_file::{SideDescription, SideFile};
use super::vector_layout::{FORMAT, SegmentLayout, VectorLayout};
use crate::base::fs::FileSystem;
use crate::base::{Io, Result};
use crate::schema::{Compression, VectorOptions};
use crate::storage::vectors::{Segment, SegmentBuilder};

impl SideFile {
    /// How many vectors each segment has.
    pub fn segments(&self) -> impl Iterator<Item = usize> {
        self.vectors.segments.iter().map(|segment| segment.vectors as usize)
    }

    pub fn awaits_links(&self) -> bool {
        self.vectors.awaits_links
    }

    /// From the cache, or else read whole, which is no work for a network thread.
    pub fn segment(&self, at: usize, options: &VectorOptions, io: Io) -> Result<Arc<Segment>> {
        let SegmentLayout { pages: [keys, body], is_linked, .. } = self.vectors.segments[at];
        self.file.cache.segment((self.file.number, at as u64), io, || {
            let pages = [self.file.read(keys, Fetch::Alone(io))?, self.file.read(body, Fetch::Alone(io))?];
            Segment::decode(options, pages, is_linked)
                .ok_or_else(|| self.file.damaged(body.0, "its vectors cannot be read"))
        })
    }
}

/// Gives the memory of its segments back at once, since nothing would push them out.
impl Drop for SideFile {
    fn drop(&mut self) {
        (0..self.vectors.segments.len())
            .for_each(|at| self.file.cache.forget_segment((self.file.number, at as u64)));
    }
}

/// How a [`VectorFileWriter`] cuts and links its segments.
pub struct Segmenting<'a> {
    pub bytes_max: usize,
    /// Fewer vectors than this are searched as quickly without links.
    pub linked_min: usize,
    /// Whether to make the links now.
    pub links: bool,
    /// Ends the work early by failing.
    pub go_on: &'a dyn Fn() -> Result<()>,
}

/// Takes vectors in the order of their keys.
pub struct VectorFileWriter<'a> {
    out: PageWriter,
    options: VectorOptions,
    segmenting: Segmenting<'a>,
    open: SegmentBuilder,
    layout: VectorLayout,
}

impl<'a> VectorFileWriter<'a> {
    pub fn create(
        fs: &dyn FileSystem,
        path: &Path,
        options: VectorOptions,
        segmenting: Segmenting<'a>,
    ) -> Result<Self> {
        let out = PageWriter::create(fs, path, Compression::None, Route::Cached)?;
        let layout = VectorLayout { format: FORMAT, ..VectorLayout::default() };
        Ok(Self { out, open: SegmentBuilder::new(&options), options, segmenting, layout })
    }

    pub fn add(&mut self, key: &[u8], vector: &[u8]) {
        self.open.push(key, vector);
    }

    /// Writes out the segment if it has reached its size.
    pub fn spill(&mut self) -> Result<()> {
        // The lowest level of a graph has twice the connections, each of four bytes.
        let links = self.open.count() * self.options.connections * 8;
        if self.open.bytes() + links >= self.segmenting.bytes_max { self.end_segment() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        self.end_segment()?;
        self.out.finish(&SideDescription::Vectors(self.layout)).map(drop)
    }

    fn end_segment(&mut self) -> Result<()> {
        let segment = std::mem::replace(&mut self.open, SegmentBuilder::new(&self.options));
        if segment.count() == 0 {
            return Ok(());
        }
        let vectors = segment.count() as u32;
        let deserves_links = segment.count() >= self.segmenting.linked_min;
        let is_linked = deserves_links && self.segmenting.links;
        let [keys, body] = if is_linked {
            segment.encode_linked(&self.options, self.segmenting.go_on)?
        } else {
            segment.encode_flat()
        };
        self.layout.awaits_links |= deserves_links && !is_linked;
        self.layout.segments.push(SegmentLayout {
            pages: [self.out.put(&keys)?, self.out.put(&body)?],
            vectors,
            is_linked,
        });
        Ok(())
    }
}
