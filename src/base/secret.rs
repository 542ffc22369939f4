//! Random secrets, and the files that hold them for the owner alone.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::fs::{AtPath, Disk, remove_if_present};
use super::{Error, Result};

const OWNER_ONLY: u32 = 0o600;

/// So many random bytes, in hex.
pub fn random<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|cause| Error::Internal(format!("no random numbers: {cause}")))?;
    Ok(hex::encode(bytes))
}

/// Returns the file, which is not synced.
pub fn write(path: &Path, contents: &[u8]) -> Result<File> {
    // Always a new file, since one that was left behind would keep its permissions.
    remove_if_present(&Disk, path)?;
    let mut file = File::options().write(true).create_new(true).mode(OWNER_ONLY).open(path).at(path)?;
    file.write_all(contents).at(path)?;
    Ok(file)
}
