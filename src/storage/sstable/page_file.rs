//! An immutable file of checksummed, compressed pages, which ends with a description of its contents.
//!
//! Every byte of it is under a checksum. docs/file-formats.md has the layout.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustix::io::Errno;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::block::{Block, Contents};
use super::cache::PageCache;
use super::compression::{Compressor, decompress, is_codec};
use super::handle::Handle;
use crate::base::fs::{AtPath, File, FileSystem};
use crate::base::{Error, Io, Result};
use crate::schema::Compression;
use crate::storage::courtesy::give_way;
use crate::storage::data::varint::take_array;
use crate::storage::document;

const MAGIC: &[u8; 8] = b"ILIONSST";
const VERSION: u32 = 1;
const FOOTER_BYTES: usize = 28;
const CHECKSUM_BYTES: usize = 4;
const BUFFER_BYTES: usize = 256 << 10;
const SEARCH_BYTES: usize = 4 << 10;

/// Seeded with the offset, so that a page in the wrong place fails too.
fn checksum(offset: u64, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    crc32c::crc32c_append(offset as u32, bytes).to_le_bytes()
}

pub struct PageWriter {
    path: PathBuf,
    file: Box<dyn File>,
    buffer: Vec<u8>,
    written: u64,
    compressor: Compressor,
}

impl PageWriter {
    pub fn create(fs: &dyn FileSystem, path: &Path, compression: Compression) -> Result<Self> {
        let file = fs.create(path).at(path)?;
        let compressor = Compressor::new(compression).at(path)?;
        Ok(Self { path: path.to_owned(), file, buffer: Vec::new(), written: 0, compressor })
    }

    pub fn size(&self) -> u64 {
        self.written + self.buffer.len() as u64
    }

    pub fn put(&mut self, page: &[u8]) -> Result<Handle> {
        if self.buffer.len() >= BUFFER_BYTES {
            self.drain()?;
        }
        let start = self.buffer.len();
        self.compressor.compress(page, &mut self.buffer);
        Ok(self.seal(start))
    }

    pub fn put_json(&mut self, value: &impl Serialize) -> Result<Handle> {
        self.put(&document::to_json(value))
    }

    /// Ends the file with its description, and syncs it.
    pub fn finish(mut self, description: &impl Serialize) -> Result<()> {
        let Handle(offset, length) = self.put_json(description)?;
        let start = self.buffer.len();
        self.buffer.extend_from_slice(MAGIC);
        self.buffer.extend_from_slice(&VERSION.to_le_bytes());
        self.buffer.extend_from_slice(&offset.to_le_bytes());
        self.buffer.extend_from_slice(&length.to_le_bytes());
        self.seal(start);
        self.drain()?;
        self.file.sync().at(&self.path)
    }

    /// Adds the checksum of the buffer's bytes from `start`.
    fn seal(&mut self, start: usize) -> Handle {
        let offset = self.written + start as u64;
        let checksum = checksum(offset, &self.buffer[start..]);
        self.buffer.extend_from_slice(&checksum);
        Handle(offset, (self.buffer.len() - start) as u32)
    }

    fn drain(&mut self) -> Result<()> {
        self.file.write_at(&self.buffer, self.written).at(&self.path)?;
        self.written = self.size();
        self.buffer.clear();
        give_way();
        Ok(())
    }
}

pub struct PageFile {
    pub path: PathBuf,
    pub size: u64,
    /// Unique among the files that this process has opened.
    pub number: u64,
    /// The first damage that any read has met.
    pub damage: OnceLock<String>,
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
        let footer = file.read_checked(Handle(offset, FOOTER_BYTES as u32), Io::Wait)?;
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
        Ok(Self { path: path.to_owned(), size, number, damage: OnceLock::new(), file, cache: cache.clone() })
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
                    (sum, summed) = (crc32c::crc32c_append(sum, &bytes[summed..end]), end);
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
        document::from_json(&self.read(handle, Io::Wait)?)
            .map_err(|_| self.damaged(handle.0, "its description cannot be read"))
    }

    /// A block, past the cache. `last_key` is what its parent says of it.
    pub fn read_block(&self, handle: Handle, contents: Contents, last_key: &[u8], io: Io) -> Result<Block> {
        let block =
            Block::new(&self.read(handle, io)?, contents).filter(|block| block.last_key() == last_key);
        block.ok_or_else(|| self.damaged(handle.0, "bad block"))
    }

    /// A page's bytes, past the cache.
    pub fn read(&self, handle: Handle, io: Io) -> Result<Vec<u8>> {
        decompress(self.read_checked(handle, io)?)
            .ok_or_else(|| self.damaged(handle.0, "bad compressed data"))
    }

    fn read_checked(&self, Handle(offset, length): Handle, io: Io) -> Result<Vec<u8>> {
        if offset.saturating_add(length.into()) > self.size {
            return Err(self.damaged(offset, "it is cut short"));
        }
        let mut bytes = vec![0; length as usize];
        match self.file.read_at(&mut bytes, offset, io) {
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => {
                return Err(self.damaged(offset, "it is cut short"));
            }
            Err(error) if Errno::from_io_error(&error) == Some(Errno::IO) => {
                return Err(self.damaged(offset, "the disk cannot read it"));
            }
            read => read.at(&self.path)?,
        }
        match bytes.split_last_chunk() {
            Some((page, stored)) if *stored == checksum(offset, page) => {
                bytes.truncate(page.len());
                Ok(bytes)
            }
            _ => Err(self.damaged(offset, "checksum mismatch")),
        }
    }

    pub fn damaged(&self, offset: u64, cause: &'static str) -> Error {
        let error = Error::Damaged { path: self.path.as_path().into(), offset, cause };
        self.damage.get_or_init(|| error.to_string());
        error
    }
}
