//! The first superuser, whose password comes from the settings or from a file that the node writes.
//!
//! # Invariants
//!
//! 1. The file is durable before the role that has its password, so a crash cannot lock everybody out.
//! 2. The file is removed once its password is no longer the role's: at once, or after a crash by the next start.
//! 3. Each value of `superuser_password` is applied once, so a start does not undo an ALTER ROLE.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::password;
use crate::base::fs::{AtPath, Disk, FileSystem, remove_if_present};
use crate::base::settings::Authenticator;
use crate::base::{Error, Result, Settings, secret};
use crate::schema::{InitialPassword, Role, Roles};
use crate::storage::Engine;

const SUPERUSER: &str = "cassandra";
const RANDOM_BYTES: usize = 18;

/// To be called at each start, before the node listens.
pub fn set_up_superuser(engine: &Engine, settings: &Settings) -> Result<()> {
    let path = password_file(settings);
    let initial = engine.schema().roles.initial_password.clone();
    match (&settings.superuser_password, initial) {
        _ if settings.authenticator == Authenticator::AllowAll => {}
        (Some(given), Some(initial))
            if password::matches(given.reveal().as_bytes(), &initial.salted_hash) => {}
        (Some(given), _) => {
            install(engine, given.reveal(), false)?;
            tracing::info!("The superuser {SUPERUSER} now has the password of superuser_password");
        }
        (None, None) if settings.ephemeral => {
            return Err(Error::Config(
                "An ephemeral node has no file to put a random password in. Set superuser_password".into(),
            ));
        }
        (None, None) => {
            let random = secret::random::<RANDOM_BYTES>()?;
            engine.with_reserve(|| write_durably(&path, &random))?;
            install(engine, &random, true)?;
        }
        (None, Some(_)) => {}
    }
    remove_outdated_password_file(&engine.schema().roles, settings)?;
    if settings.authenticator == Authenticator::Password && !settings.ephemeral && path.exists() {
        tracing::warn!(
            "The password of the superuser {SUPERUSER} is in {}, until you change it",
            path.display()
        );
    }
    Ok(())
}

/// To be called after each change of roles.
pub fn remove_outdated_password_file(roles: &Roles, settings: &Settings) -> Result<()> {
    let present = roles.get(SUPERUSER).and_then(|role| role.salted_hash.as_ref());
    let initial = roles.initial_password.as_ref();
    if settings.ephemeral
        || initial.is_some_and(|initial| initial.is_random && Some(&initial.salted_hash) == present)
    {
        return Ok(());
    }
    remove_if_present(&Disk, &password_file(settings))
}

/// Also brings the role back if it was dropped or demoted, which is the way in when every password is lost.
fn install(engine: &Engine, password: &str, is_random: bool) -> Result<()> {
    let salted_hash = password::hash(password)?;
    engine.change_schema(|schema| {
        let roles = Arc::make_mut(&mut schema.roles);
        let role = roles.by_name.entry(SUPERUSER.into()).or_insert_with(|| Arc::new(Role::powerless()));
        let role = Arc::make_mut(role);
        (role.is_superuser, role.can_login, role.salted_hash) = (true, true, Some(salted_hash.clone()));
        roles.initial_password = Some(InitialPassword { salted_hash, is_random });
        Ok(())
    })
}

fn password_file(settings: &Settings) -> PathBuf {
    settings.data_dir.join("superuser_password")
}

fn write_durably(path: &Path, password: &str) -> Result<()> {
    secret::write(path, format!("{password}\n").as_bytes())?.sync_all().at(path)?;
    path.parent().map_or(Ok(()), |directory| Disk.sync_dir(directory).at(directory))
}
