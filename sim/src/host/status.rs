//! What a program is told about a file, in Linux's two structures.

use cap_std::fs::Metadata;
use std::time::UNIX_EPOCH;
use tablesmith_backend::tables::ByteOrder;

// The kinds of file, each with the rights that it is said to have.
const PIPE: u64 = 0o010_600;
const FOLDER: u64 = 0o040_755;
const REGULAR: u64 = 0o100_644;
const LINK: u64 = 0o120_777;

const BLOCK_SIZE: u64 = 4096;
/// The unit in which blocks are counted.
const SECTOR: u64 = 512;

/// Nothing of its owner or its device is told.
#[derive(Clone, Copy)]
pub(super) struct Status {
    mode: u64,
    size: u64,
    /// In seconds.
    modified: u64,
}

impl Status {
    pub const OF_STREAM: Self = Self { mode: PIPE, size: 0, modified: 0 };

    pub fn of(metadata: &Metadata) -> Self {
        let kinds = [(metadata.is_dir(), FOLDER), (metadata.is_file(), REGULAR), (metadata.is_symlink(), LINK)];
        let modified = metadata.modified().ok().and_then(|time| time.into_std().duration_since(UNIX_EPOCH).ok());
        Self {
            mode: kinds.iter().find(|kind| kind.0).map_or(PIPE, |kind| kind.1),
            size: metadata.len(),
            modified: modified.map_or(0, |time| time.as_secs()),
        }
    }

    /// The generic `struct stat` for 64 bits.
    pub fn as_stat(self, order: ByteOrder) -> Vec<u8> {
        let blocks = self.size.div_ceil(SECTOR);
        let fields = [(16, 4, self.mode), (20, 4, 1), (48, 8, self.size), (56, 4, BLOCK_SIZE), (64, 8, blocks)];
        structure(order, 128, fields.into_iter().chain([72, 88, 104].map(|offset| (offset, 8, self.modified))))
    }

    /// `struct statx`.
    pub fn as_statx(self, order: ByteOrder) -> Vec<u8> {
        /// All that `struct stat` has.
        const BASIC: u64 = 0x7ff;
        let blocks = self.size.div_ceil(SECTOR);
        let fields =
            [(0, 4, BASIC), (4, 4, BLOCK_SIZE), (16, 4, 1), (28, 2, self.mode), (40, 8, self.size), (48, 8, blocks)];
        structure(order, 256, fields.into_iter().chain([64, 96, 112].map(|offset| (offset, 8, self.modified))))
    }
}

/// So many bytes, which are zeros but for some fields. Each is an offset, a size and a value.
pub(super) fn structure(
    order: ByteOrder,
    size: usize,
    fields: impl IntoIterator<Item = (usize, usize, u64)>,
) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for (offset, size, value) in fields {
        order.merge(&mut bytes[offset..offset + size], value);
    }
    bytes
}
