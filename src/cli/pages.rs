//! Chooses the size of the process's memory pages.
//!
//! Huge pages make reads cheaper, but each thread's part-used heap pages are then resident in full. That is up to
//! 100 MiB, which neither an idle node nor a small limit has room for.

use std::ffi::c_long;
use std::time::Duration;

use crate::node::Node;

const HUGE_PAGES_LIMIT_MIN: usize = 1 << 30;
const HUGE_PAGES_DATA_MIN: usize = 16 << 20;
const CHECK_PERIOD: Duration = Duration::from_millis(250);

/// What a flush or a compaction frees is soon wanted again, and a request stalls while a huge page is zeroed.
const HUGE_PURGE_DELAY_MILLIS: c_long = 30_000;
const PURGE_DELAY_MILLIS: c_long = 25;
const PURGE_KIBIBYTES: c_long = 64;

pub fn fit_allocator(memory_limit: usize) {
    if memory_limit < HUGE_PAGES_LIMIT_MIN {
        // The allocator started before the settings were read, and would give memory back only in huge pages, and
        // only after seconds.
        mimalloc::option_set(mimalloc::sys::mi_option_arena_purge_min_size, PURGE_KIBIBYTES);
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MILLIS);
    } else {
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, HUGE_PURGE_DELAY_MILLIS);
    }
}

/// Turns to huge pages once the node holds enough data. It never ends.
pub async fn grow_with(node: &Node) {
    let context = node.context();
    if context.settings.memory_limit >= HUGE_PAGES_LIMIT_MIN {
        while context.engine.memory_bytes() < HUGE_PAGES_DATA_MIN {
            tokio::time::sleep(CHECK_PERIOD).await;
        }
        allow_huge_pages(true);
    }
    std::future::pending().await
}

pub fn allow_huge_pages(allowed: bool) {
    if let Err(error) = rustix::thread::disable_transparent_huge_pages(!allowed) {
        eprintln!("Cannot choose the page size, so memory use may pass memory_limit: {error}");
    }
}
