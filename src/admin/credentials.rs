//! How the command line finds a running node and proves that it may operate it: a file in the data directory,
//! for the owner alone, with a token that is new at each start.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::address::reachable;
use crate::base::fs::{AtPath, Disk, remove_if_present};
use crate::base::{Result, secret};

const FILE_NAME: &str = "admin.json";
const TOKEN_BYTES: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Credentials {
    pub address: SocketAddr,
    token: String,
}

impl Credentials {
    /// `address` is where the node listens.
    pub fn new(mut address: SocketAddr) -> Result<Self> {
        address.set_ip(reachable(address.ip()));
        Ok(Self { address, token: secret::random::<TOKEN_BYTES>()? })
    }

    /// The value of the `Authorization` header.
    pub fn authorization(&self) -> String {
        format!("Bearer {}", self.token)
    }

    /// Looks at every byte, so that the time taken does not tell how much of a guess was right.
    pub fn admit(&self, offered: &[u8]) -> bool {
        let expected = self.authorization();
        let difference = expected.bytes().zip(offered).fold(0, |difference, (a, b)| difference | (a ^ b));
        offered.len() == expected.len() && difference == 0
    }

    pub fn save(&self, data_dir: &Path) -> Result<()> {
        let path = data_dir.join(FILE_NAME);
        let json = serde_json::to_vec(self).map_err(Into::into).at(&path)?;
        secret::write(&path, &json).map(drop)
    }

    /// `None` if no node has left any.
    pub fn load(data_dir: &Path) -> Result<Option<Self>> {
        let path = data_dir.join(FILE_NAME);
        match std::fs::read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            json => json.and_then(|json| Ok(serde_json::from_slice(&json)?)).at(&path),
        }
    }

    pub fn remove(data_dir: &Path) -> Result<()> {
        remove_if_present(&Disk, &data_dir.join(FILE_NAME))
    }
}
