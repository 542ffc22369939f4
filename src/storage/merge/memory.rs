//! A memtable as a source: it gives the merge one snapshot of each partition.

use crate::storage::data::key::{Partition, ring_position};
use crate::storage::data::order::{Lane, Seek};
use crate::storage::memtable::{Bucket, Memtable};

pub struct MemorySource<'v> {
    pub memtable: &'v Memtable,
    pub dead_rows_drive: bool,
    ahead: Ahead,
    /// The scan has left a bucket whose deletions reach further, as they can where partitions share a token.
    has_left_deletions: bool,
}

/// What a scan last found in the memtable. It stands for all positions up to its own, as of that moment.
enum Ahead {
    Unknown,
    Bucket(u64, Bucket),
    Nothing,
}

impl<'v> MemorySource<'v> {
    pub fn new(memtable: &'v Memtable, dead_rows_drive: bool) -> Self {
        Self { memtable, dead_rows_drive, ahead: Ahead::Unknown, has_left_deletions: false }
    }

    /// The first key at or after `from` in the lanes that drive.
    pub fn first_key(&mut self, from: &[u8], ranges_drive: bool) -> Option<&[u8]> {
        let lanes = [
            (Lane::Live, Seek::AtLeast, true),
            (Lane::Dead, Seek::AtLeast, self.dead_rows_drive),
            (Lane::Ranges, Seek::Above, ranges_drive),
        ];
        fn first<'b>(bucket: &'b Bucket, lanes: [(Lane, Seek, bool); 3], from: &[u8]) -> Option<&'b [u8]> {
            let driving = lanes.into_iter().filter(|(.., drives)| *drives);
            driving.filter_map(|(lane, seek, _)| Some(bucket.lane(lane)?.find(from, seek)?.key())).min()
        }
        loop {
            let position = match &self.ahead {
                Ahead::Nothing => return None,
                Ahead::Bucket(_, bucket) if first(bucket, lanes, from).is_some() => break,
                Ahead::Bucket(position, bucket) => {
                    let all = lanes.map(|(lane, seek, _)| (lane, seek, true));
                    self.has_left_deletions |= first(bucket, all, from).is_some();
                    position.checked_add(1).map(|next| next.max(ring_position(from)))
                }
                Ahead::Unknown => Some(ring_position(from)),
            };
            let found =
                position.and_then(|position| self.memtable.first_from(position, self.dead_rows_drive));
            self.ahead = found.map_or(Ahead::Nothing, |(position, bucket)| Ahead::Bucket(position, bucket));
        }
        match &self.ahead {
            Ahead::Bucket(_, bucket) => first(bucket, lanes, from),
            _ => None,
        }
    }

    /// Whether there may be deletions at the positions that [`Self::first_key`] has passed over.
    #[inline]
    pub fn may_hide_passed_rows(&self) -> bool {
        self.has_left_deletions || self.memtable.has_dead_buckets()
    }

    #[inline]
    pub fn snapshot(&self, partition: Partition) -> Option<Bucket> {
        let position = ring_position(partition.encoded());
        match &self.ahead {
            Ahead::Bucket(found, bucket) if *found == position => Some(bucket.clone()),
            Ahead::Unknown => self.memtable.bucket(position),
            _ if !self.may_hide_passed_rows() => None,
            _ => self.memtable.bucket(position),
        }
    }
}
