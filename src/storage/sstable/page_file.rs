//! An immutable file of checksummed, compressed pages, which ends with a description of its contents.
//!
//! Every byte of it is under a checksum. docs/file-formats.md has the layout.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustix::io::Errno;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use super::block::{Block, Contents};
use super::cache::PageCache;
use super::chunks::{ChunkReader, ChunkWriter, Route, Uncached};
use super::compression::{Compressor, decompress, is_codec};
use super::handle::Handle;
use crate::base::fs::{AtPath, File, FileSystem};
use crate::base::{Error, Io, Result, crc32c};
use crate::schema::Compression;
use crate::storage::data::varint::take_array;
use crate::storage::document;

const MAGIC: &[u8; 8] = b"ILIONSST";
const VERSION: u32 = 1;
const FOOTER_BYTES: usize = 28;
const CHECKSUM_BYTES: usize = 4;
const SEARCH_BYTES: usize = 4 << 10;

/// Seeded with the offset, so that a page in the wrong place fails too.
fn checksum(offset: u64, parts: &[&[u8]]) -> [u8; CHECKSUM_BYTES] {
    parts.iter().fold(offset as u32, |sum, part| crc32c(sum, part)).to_le_bytes()
}

pub struct PageWriter {
    path: PathBuf,
    out: ChunkWriter,
    compressor: Compressor,
}

impl PageWriter {
    pub fn create(fs: &dyn FileSystem, path: &Path, compression: Compression, route: Route) -> Result<Self> {
        let out = ChunkWriter::new(fs.create(path).at(path)?, route);
        Ok(Self { path: path.to_owned(), out, compressor: Compressor::new(compression).at(path)? })
    }

    pub fn size(&self) -> u64 {
        self.out.size()
    }

    pub fn put(&mut self, page: &[u8]) -> Result<Handle> {
        put_checked(&mut self.out, &self.compressor.compress(page)).at(&self.path)
    }

    pub fn put_json(&mut self, value: &impl Serialize) -> Result<Handle> {
        self.put(&document::to_json(value))
    }

    /// Ends the file with its description, and syncs it. Tells how many chunks went past the kernel's cache.
    pub fn finish(mut self, description: &impl Serialize) -> Result<usize> {
        let Handle(offset, length) = self.put_json(description)?;
        let footer = [&MAGIC[..], &VERSION.to_le_bytes(), &offset.to_le_bytes(), &length.to_le_bytes()];
        put_checked(&mut self.out, &footer).and_then(|_| self.out.finish()).at(&self.path)
    }
}

fn put_checked(out: &mut ChunkWriter, parts: &[&[u8]]) -> io::Result<Handle> {
    let offset = out.size();
    parts.iter().try_for_each(|part| out.write(part))?;
    out.write(&checksum(offset, parts))?;
    Ok(Handle(offset, (out.size() - offset) as u32))
}

/// Keeps a chunk of the file that a walk is in, from one of its blocks to the next.
#[derive(Default)]
pub struct ReadAhead(Cell<Option<Box<Held>>>);

struct Held {
    file_number: u64,
    reader: ChunkReader,
    _room: OwnedSemaphorePermit,
}

/// How a page is read.
#[derive(Clone, Copy)]
pub enum Fetch<'a> {
    Alone(Io),
    /// For a request, so that others are likely to want the pages beside it.
    Around(Io),
    InOrder(&'a ReadAhead),
}

pub struct PageFile {
    pub path: PathBuf,
    pub size: u64,
    /// Unique among the files that this process has opened.
    pub number: u64,
    /// The first damage that any read has met.
    pub damage: OnceLock<String>,
    pub uncached: OnceLock<Uncached>,
    file: Box<dyn File>,
    pub cache: Arc<PageCache>,
}

impl PageFile {
    /// Returns the file and its description.
    pub fn open<T: DeserializeOwned>(
        fs: &dyn FileSystem,
        path: &Path,
        cache: &Arc<PageCache>,
    ) -> Result<(Arc<Self>, T)> {
        let file = Self::open_undescribed(fs, path, cache)?;
        let offset =
            file.size.checked_sub(FOOTER_BYTES as u64).ok_or_else(|| file.damaged(0, "it is cut short"))?;
        let footer = file.read_checked(Handle(offset, FOOTER_BYTES as u32), Fetch::Alone(Io::Wait))?;
        let footer =
            &mut footer.strip_prefix(MAGIC).ok_or_else(|| file.damaged(offset, "it is no SSTable"))?;
        document::check_version(path, u32::from_le_bytes(take_array(footer)), VERSION)?;
        let handle = Handle(u64::from_le_bytes(take_array(footer)), u32::from_le_bytes(take_array(footer)));
        let description = file.read_json(handle)?;
        Ok((Arc::new(file), description))
    }

    pub fn open_undescribed(fs: &dyn FileSystem, path: &Path, cache: &Arc<PageCache>) -> Result<Self> {
        let file = fs.open(path).at(path)?;
        let (size, number) = (file.size().at(path)?, cache.register());
        let (damage, uncached) = Default::default();
        Ok(Self { path: path.to_owned(), size, number, damage, uncached, file, cache: cache.clone() })
    }

    /// The good page that starts at `offset` and ends by `limit`, found by its checksum alone.
    pub fn find_page(&self, offset: u64, limit: u64) -> Option<Handle> {
        let (mut bytes, mut summed, mut sum, mut end) = (Vec::new(), 0, offset as u32, 1);
        let rest = limit.min(self.file.size().ok()?).saturating_sub(offset).min(u32::MAX.into()) as usize;
        while bytes.len() < rest {
            let known = bytes.len();
            bytes.resize(rest.min(known + SEARCH_BYTES), 0);
            self.file.read_at(&mut bytes[known..], offset + known as u64, Io::Wait).ok()?;
            while let Some(stored) = bytes.get(end..end + CHECKSUM_BYTES) {
                if is_codec(bytes[end - 1]) {
                    (sum, summed) = (crc32c(sum, &bytes[summed..end]), end);
                    if stored == sum.to_le_bytes() {
                        return Some(Handle(offset, (end + CHECKSUM_BYTES) as u32));
                    }
                }
                end += 1;
            }
        }
        None
    }

    pub fn read_json<T: DeserializeOwned>(&self, handle: Handle) -> Result<T> {
        document::from_json(&self.read(handle, Fetch::Alone(Io::Wait))?)
            .map_err(|_| self.damaged(handle.0, "its description cannot be read"))
    }

    /// A block, past the cache. `last_key` is what its parent says of it.
    pub fn read_block(
        &self,
        handle: Handle,
        contents: Contents,
        last_key: &[u8],
        fetch: Fetch,
    ) -> Result<Block> {
        let block =
            Block::new(&self.read(handle, fetch)?, contents).filter(|block| block.last_key() == last_key);
        block.ok_or_else(|| self.damaged(handle.0, "bad block"))
    }

    /// A page's bytes, past the cache.
    pub fn read(&self, handle: Handle, fetch: Fetch) -> Result<Vec<u8>> {
        decompress(self.read_checked(handle, fetch)?)
            .ok_or_else(|| self.damaged(handle.0, "bad compressed data"))
    }

    fn read_checked(&self, Handle(offset, length): Handle, fetch: Fetch) -> Result<Vec<u8>> {
        if offset.saturating_add(length.into()) > self.size {
            return Err(self.damaged(offset, "it is cut short"));
        }
        let mut bytes = vec![0; length as usize];
        match self.read_at(&mut bytes, offset, fetch) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                return Err(self.damaged(offset, "it is cut short"));
            }
            Err(error) if Errno::from_io_error(&error) == Some(Errno::IO) => {
                return Err(self.damaged(offset, "the disk cannot read it"));
            }
            read => read.at(&self.path)?,
        }
        match bytes.split_last_chunk() {
            Some((page, stored)) if *stored == checksum(offset, &[page]) => {
                bytes.truncate(page.len());
                Ok(bytes)
            }
            _ => Err(self.damaged(offset, "checksum mismatch")),
        }
    }

    fn read_at(&self, bytes: &mut [u8], offset: u64, fetch: Fetch) -> io::Result<()> {
        let file = &*self.file;
        match (fetch, self.uncached.get()) {
            (Fetch::Around(Io::Wait), Some(uncached)) => {
                file.read_at(bytes, offset, Io::Wait).inspect(|()| uncached.note_miss(file, offset))
            }
            (Fetch::InOrder(ahead), Some(uncached)) if let Some(mut held) = self.hold(ahead) => {
                let read = held.reader.read_at(file, uncached, bytes, offset);
                ahead.0.set(Some(held));
                read
            }
            (Fetch::InOrder(_), _) => file.read_at(bytes, offset, Io::Wait),
            (Fetch::Alone(io) | Fetch::Around(io), _) => file.read_at(bytes, offset, io),
        }
    }

    /// `None` if there is no room for one more chunk.
    fn hold(&self, ahead: &ReadAhead) -> Option<Box<Held>> {
        ahead.0.take().filter(|held| held.file_number == self.number).or_else(|| {
            let _room = self.cache.chunk_room.clone().try_acquire_owned().ok()?;
            Some(Box::new(Held { file_number: self.number, reader: ChunkReader::new(&*self.file)?, _room }))
        })
    }

    pub fn damaged(&self, offset: u64, cause: &'static str) -> Error {
        let error = Error::Damaged { path: self.path.as_path().into(), offset, cause };
        self.damage.get_or_init(|| error.to_string());
        error
    }
}
