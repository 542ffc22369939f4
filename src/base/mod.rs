//! What every layer needs: settings, errors, metrics, the clock, the file system and the memory budget.

pub mod address;
mod aligned;
pub mod budget;
mod checksum;
pub mod clock;
pub mod error;
pub mod fs;
pub mod metrics;
pub mod nameless;
pub mod pem;
mod prefetch;
pub mod progress;
pub mod secret;
pub mod settings;
mod striped;

pub use self::metrics::Metrics;
pub use aligned::{AlignedBytes, DIRECT_ALIGNMENT};
pub use budget::{Budget, Kept, Lease};
pub use checksum::crc32c;
pub use clock::{Clock, Second, Timestamp};
pub use error::{Error, Result};
pub use fs::Io;
pub use prefetch::{prefetch, prefetch_beyond};
pub use progress::Progress;
pub use settings::Settings;
pub use striped::{Striped, claim_stripe};
