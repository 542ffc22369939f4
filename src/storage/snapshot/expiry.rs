//! When a snapshot expires: an automatic one by `auto_snapshot_ttl` as it is now, and another if it was given a TTL.

use std::path::Path;
use std::time::Duration;

use super::format::{SnapshotManifest, retired_at, snapshots_directory};
use crate::base::{Result, Second};
use crate::storage::catalog::Catalog;
use crate::storage::state::resources::Resources;

pub fn end_of(ttl: Duration, start: Second) -> Second {
    Second(start.0.saturating_add(ttl.as_secs().try_into().unwrap_or(u32::MAX)))
}

pub fn automatic_expiry(resources: &Resources, retired: Second) -> Second {
    end_of(resources.settings.auto_snapshot_ttl, retired)
}

/// When a part of a snapshot expires, if it ever does. One whose manifest cannot be read is left to the operator.
pub fn expiry(resources: &Resources, part: &Path) -> Option<Second> {
    match part.file_name()?.to_str().and_then(retired_at) {
        Some(retired) => Some(automatic_expiry(resources, retired)),
        None => SnapshotManifest::read(resources, part).ok()??.expires,
    }
}

/// Removes the snapshots that have expired.
pub fn expire_snapshots(catalog: &Catalog) -> Result<()> {
    let Some(_snapshotting) = catalog.snapshotting.try_lock() else { return Ok(()) };
    let resources = &*catalog.resources;
    for disk in resources.all_disks() {
        for part in resources.list(&snapshots_directory(disk))? {
            if expiry(resources, &part).is_some_and(|expiry| expiry <= resources.now()) {
                resources.discard(&part);
            }
        }
    }
    Ok(())
}
