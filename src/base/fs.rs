//! The file system as storage sees it. It is passed in, so tests can lose unsynced bytes or fail a call.

use std::io::{self, ErrorKind, IoSliceMut};
use std::num::NonZero;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

pub use rustix::fs::Advice;
use rustix::fs::{AtFlags, OFlags, StatxFlags};
use rustix::io::{Errno, ReadWriteFlags};

use super::aligned::DIRECT_ALIGNMENT;
use super::{Error, Result};

/// Whether the calling thread may wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Io {
    /// A network thread: waiting for the disk, or long work, ends in [`Error::WouldBlock`].
    NoWait,
    Wait,
}

impl Io {
    /// Steps aside unless this thread may wait.
    pub fn must_wait(self) -> Result<()> {
        if self == Self::Wait { Ok(()) } else { Err(Error::WouldBlock) }
    }
}

pub trait FileSystem: Send + Sync {
    /// Makes an empty file, replacing any of that name.
    fn create(&self, path: &Path) -> io::Result<Box<dyn File>>;
    fn open(&self, path: &Path) -> io::Result<Box<dyn File>>;
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Removes a file, or a directory with all that it holds.
    fn remove(&self, path: &Path) -> io::Result<()>;
    fn list(&self, directory: &Path) -> io::Result<Vec<PathBuf>>;
    fn create_dir(&self, directory: &Path) -> io::Result<()>;
    /// Makes the directory's entries durable.
    fn sync_dir(&self, directory: &Path) -> io::Result<()>;
}

pub trait File: Send + Sync {
    /// Fills `buffer`. With [`Io::NoWait`] it fails with `WouldBlock` unless the kernel has the bytes cached.
    fn read_at(&self, buffer: &mut [u8], offset: u64, io: Io) -> io::Result<()>;
    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
    /// Grows the file to `size` bytes of reserved, zeroed space.
    fn allocate(&self, size: u64) -> io::Result<()>;
    fn sync(&self) -> io::Result<()>;
    fn size(&self) -> io::Result<u64>;

    /// A second handle that goes past the kernel's cache, if the file system has such. The address, offset and
    /// length of each transfer must be multiples of [`DIRECT_ALIGNMENT`].
    fn direct(&self) -> Option<Box<dyn File>> {
        None
    }

    /// Tells the kernel's cache what to expect of some bytes. Nothing depends on its listening.
    fn advise(&self, _bytes: Range<u64>, _advice: Advice) {}
}

/// Names the file in an I/O error.
pub trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| match cause.kind() {
            ErrorKind::WouldBlock => Error::WouldBlock,
            _ => Error::Io { path: path.to_owned(), cause },
        })
    }
}

pub fn remove_if_present(fs: &dyn FileSystem, path: &Path) -> Result<()> {
    match fs.remove(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.at(path),
    }
}

/// The operating system's files.
pub struct Disk;

impl FileSystem for Disk {
    fn create(&self, path: &Path) -> io::Result<Box<dyn File>> {
        Ok(Box::new(std::fs::File::options().read(true).write(true).create(true).truncate(true).open(path)?))
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn File>> {
        match std::fs::File::options().read(true).write(true).open(path) {
            // A backup is often kept read-only.
            Err(error)
                if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) =>
            {
                Ok(Box::new(std::fs::File::open(path)?))
            }
            file => Ok(Box::new(file?)),
        }
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        std::fs::rename(from, to)
    }

    fn hard_link(&self, from: &Path, to: &Path) -> io::Result<()> {
        std::fs::hard_link(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) }
    }

    fn list(&self, directory: &Path) -> io::Result<Vec<PathBuf>> {
        std::fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect()
    }

    fn create_dir(&self, directory: &Path) -> io::Result<()> {
        std::fs::create_dir(directory)
    }

    fn sync_dir(&self, directory: &Path) -> io::Result<()> {
        std::fs::File::open(directory)?.sync_all()
    }
}

impl File for std::fs::File {
    fn read_at(&self, buffer: &mut [u8], offset: u64, io: Io) -> io::Result<()> {
        if io == Io::Wait {
            return self.read_exact_at(buffer, offset);
        }
        let wanted = buffer.len();
        match rustix::io::preadv2(self, &mut [IoSliceMut::new(buffer)], offset, ReadWriteFlags::NOWAIT) {
            Ok(read) if read == wanted => Ok(()),
            // Partly cached, or a file system that cannot tell: a thread that may wait finds out.
            Ok(_) | Err(Errno::AGAIN | Errno::OPNOTSUPP | Errno::NOSYS | Errno::INTR) => {
                Err(ErrorKind::WouldBlock.into())
            }
            Err(errno) => Err(errno.into()),
        }
    }

    fn write_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.write_all_at(bytes, offset)
    }

    fn allocate(&self, size: u64) -> io::Result<()> {
        match rustix::fs::fallocate(self, rustix::fs::FallocateFlags::empty(), 0, size) {
            Err(Errno::OPNOTSUPP) => self.set_len(size),
            other => Ok(other?),
        }
    }

    fn sync(&self) -> io::Result<()> {
        self.sync_data()
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.metadata()?.len())
    }

    fn direct(&self) -> Option<Box<dyn File>> {
        // Both stay zero unless the kernel and the file system vouch for direct transfers.
        let needs = rustix::fs::statx(self, "", AtFlags::EMPTY_PATH, StatxFlags::DIOALIGN).ok()?;
        let is_met = |alignment: u32| DIRECT_ALIGNMENT.is_multiple_of(alignment as usize);
        if !is_met(needs.stx_dio_mem_align) || !is_met(needs.stx_dio_offset_align) {
            return None;
        }
        // The file's name may be gone, and a duplicate would share its flags with this handle.
        let path = format!("/proc/self/fd/{}", self.as_raw_fd());
        let flags = OFlags::DIRECT.bits().cast_signed();
        Some(Box::new(Self::options().read(true).write(true).custom_flags(flags).open(path).ok()?))
    }

    fn advise(&self, bytes: Range<u64>, advice: Advice) {
        _ = rustix::fs::fadvise(self, bytes.start, NonZero::new(bytes.end - bytes.start), advice);
    }
}
