//! Small files of JSON under a version and a checksum, replaced whole: the manifest and its like.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::fs::{AtPath, FileSystem};
use crate::base::{Error, Io, Result, crc32c};

const VERSION: u32 = 1;
/// No stored count or number comes near this, so those below it can be added without a thought of overflow.
pub const COUNT_MAX: u64 = 1 << 56;
/// Each level of a CQL type takes up to five of JSON.
const NESTING_MAX: usize = 6 * cql_grammar::NESTING_MAX;

pub fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("stored values have only text keys")
}

pub fn from_json<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    if nesting(json) > NESTING_MAX {
        return Err(serde::de::Error::custom("it is nested too deeply"));
    }
    let mut deserializer = serde_json::Deserializer::from_slice(json);
    deserializer.disable_recursion_limit();
    T::deserialize(&mut deserializer)
}

fn nesting(json: &[u8]) -> usize {
    let (mut bytes, mut in_string, mut depth, mut deepest) = (json.iter(), false, 0usize, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !in_string => (depth, deepest) = (depth + 1, deepest.max(depth + 1)),
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

pub fn check_version(path: &Path, found: u32, known: u32) -> Result<()> {
    if found > known { Err(Error::NewerFormat { path: path.into(), found, known }) } else { Ok(()) }
}

/// Replaces the file atomically and durably.
pub fn write(fs: &dyn FileSystem, path: &Path, value: &impl Serialize) -> Result<()> {
    replace(fs, path, &encode(value))
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = [format!("ilion {VERSION}\n").as_bytes(), &to_json(value), b"\n"].concat();
    bytes.extend(checksum_line(&bytes));
    bytes
}

pub fn replace(fs: &dyn FileSystem, path: &Path, bytes: &[u8]) -> Result<()> {
    let temporary = path.with_extension("tmp");
    let file = fs.create(&temporary).at(&temporary)?;
    file.write_at(bytes, 0).and_then(|()| file.sync()).at(&temporary)?;
    fs.rename(&temporary, path).at(path)?;
    sync_parent(fs, path)
}

/// `None` if there is no such file.
pub fn read_bytes(fs: &dyn FileSystem, path: &Path) -> Result<Option<Vec<u8>>> {
    let file = match fs.open(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        file => file.at(path)?,
    };
    let mut bytes = vec![0; file.size().at(path)? as usize];
    file.read_at(&mut bytes, 0, Io::Wait).at(path)?;
    Ok(Some(bytes))
}

/// `None` if there is no such file.
pub fn read<T: DeserializeOwned>(fs: &dyn FileSystem, path: &Path) -> Result<Option<T>> {
    let Some(bytes) = read_bytes(fs, path)? else { return Ok(None) };
    let damaged = |cause| Error::Damaged { path: path.into(), offset: 0, cause };
    let (body, checksum) = bytes.split_at(bytes.len().saturating_sub(checksum_line(&[]).len()));
    if checksum != checksum_line(body) {
        return Err(damaged("checksum mismatch"));
    }
    let (version, json) = split_version(body).ok_or_else(|| damaged("it has no format version"))?;
    check_version(path, version, VERSION)?;
    from_json(json).map(Some).map_err(|_| damaged("its contents cannot be read"))
}

/// The same, for a document whose parts must also agree with one another.
pub fn read_sound<T: DeserializeOwned>(
    fs: &dyn FileSystem,
    path: &Path,
    is_sound: fn(&T) -> bool,
) -> Result<Option<T>> {
    match read(fs, path)? {
        Some(found) if !is_sound(&found) => {
            Err(Error::Damaged { path: path.into(), offset: 0, cause: "its contents contradict each other" })
        }
        found => Ok(found),
    }
}

fn split_version(body: &[u8]) -> Option<(u32, &[u8])> {
    let (version, json) = str::from_utf8(body).ok()?.strip_prefix("ilion ")?.split_once('\n')?;
    Some((version.parse().ok()?, json.as_bytes()))
}

fn checksum_line(body: &[u8]) -> Vec<u8> {
    format!("{:08x}\n", crc32c(0, body)).into_bytes()
}

/// Makes a file's name durable.
pub fn sync_parent(fs: &dyn FileSystem, path: &Path) -> Result<()> {
    let parent = path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs.sync_dir(parent).at(parent)
}

/// Makes a directory under `root` durably, with those between, unless it is there.
pub fn ensure_directory(fs: &dyn FileSystem, root: &Path, path: &Path) -> Result<()> {
    let Some(parent) = path.parent().filter(|_| path != root) else { return Ok(()) };
    ensure_directory(fs, root, parent)?;
    match fs.create_dir(path) {
        // It may have been made just before a crash, and so still need the sync.
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {}
        created => created.at(path)?,
    }
    sync_parent(fs, path)
}
