//! The hash of strings, shared by the compiler and the VM so that linking need not work it out again.
//!
//! It is seeded once for each process, so nothing that is written, counted or ordered may depend on it.

use foldhash::fast::RandomState;
use std::{
    hash::{BuildHasher, Hasher},
    sync::LazyLock,
};

/// All of a process's are alike. Holding one saves asking for the seed each time.
pub struct ByteHasher(RandomState);

impl Default for ByteHasher {
    fn default() -> Self {
        static SEEDED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
        Self(SEEDED.clone())
    }
}

impl ByteHasher {
    /// The hash of a longer string is the sum of those of its blocks.
    pub const BLOCK: usize = 1024;

    #[inline(always)]
    pub fn hash(&self, bytes: &[u8]) -> u32 {
        if bytes.len() > Self::BLOCK {
            return self.hash_from(0, bytes);
        }
        let mut hasher = self.0.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
    }

    /// The hash of `bytes`, given that of their first `known` bytes, which are more than a block.
    pub fn extend(&self, hash: u32, known: usize, bytes: &[u8]) -> u32 {
        let open = known / Self::BLOCK;
        hash.wrapping_sub(self.hash_from(open, &bytes[..known])).wrapping_add(self.hash_from(open, bytes))
    }

    /// The sum for the blocks from number `first` on.
    #[inline(never)]
    fn hash_from(&self, first: usize, bytes: &[u8]) -> u32 {
        let blocks = (first..).zip(bytes[first * Self::BLOCK..].chunks(Self::BLOCK));
        blocks.fold(0, |sum, (number, block)| {
            let mut hasher = self.0.build_hasher();
            hasher.write(block);
            hasher.write_usize(number);
            sum.wrapping_add(hasher.finish() as u32)
        })
    }
}

/// A `HashTable` takes its bucket from the low bits of a hash and a tag from the high ones.
#[inline(always)]
pub fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
