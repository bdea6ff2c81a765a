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
    #[inline(always)]
    pub fn hash(&self, bytes: &[u8]) -> u32 {
        let mut hasher = self.0.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
    }
}

/// A `HashTable` takes its bucket from the low bits of a hash and a tag from the high ones.
#[inline(always)]
pub fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
