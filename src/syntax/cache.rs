//! Green tokens and small tables that a thread has built before.
//!
//! Sharing one costs far less than building it, and manifests repeat themselves a great deal. The
//! caches have a fixed size, and what they hold never changes a tree's shape or a result.

use crate::Dialect;
use rowan::{GreenNode, GreenToken, SyntaxKind};
use std::{cell::Cell, hash::BuildHasher};

const TOKEN_BITS: u32 = 11;
const TABLE_BITS: u32 = 10;
/// The longest token that is cached, with its white space.
const KEY_BYTES: usize = 32;
/// The longest table that is cached.
pub(super) const MAX_TABLE_BYTES: usize = 192;

thread_local! {
    static CACHE: Cell<Option<Cache>> = const { Cell::new(None) };
}

/// Frees the tokens and small tables that this thread keeps for its next parse: a few megabytes at most.
pub fn clear_caches() {
    CACHE.take();
}

pub(super) struct Cache {
    /// The same text may be another token or tree in the other dialect.
    dialect: Dialect,
    tokens: Box<[Option<(Key, GreenToken)>; 1 << TOKEN_BITS]>,
    tables: Box<[Option<SharedTable>; 1 << TABLE_BITS]>,
}

/// A token's text, padded with 0xFF, which UTF-8 never holds.
type Key = [u64; KEY_BYTES / 8];

pub(super) struct SharedTable {
    hash: u64,
    text: Vec<u8>,
    pub node: GreenNode,
    /// What the table would add to the parser's counts if it were built again.
    pub elements: usize,
    pub depth: u32,
}

fn empty_slots<T, const COUNT: usize>() -> Box<[Option<T>; COUNT]> {
    let slots: Box<[Option<T>]> = std::iter::repeat_with(|| None).take(COUNT).collect();
    slots.try_into().unwrap_or_else(|_| unreachable!())
}

impl Cache {
    pub fn take(dialect: Dialect) -> Self {
        let kept = CACHE.try_with(Cell::take).ok().flatten().filter(|cache| cache.dialect == dialect);
        kept.unwrap_or_else(|| Self { dialect, tokens: empty_slots(), tables: empty_slots() })
    }

    pub fn give_back(self) {
        // While the thread is ending there is nowhere to keep it.
        _ = CACHE.try_with(|cache| cache.set(Some(self)));
    }

    /// The token for the first `length` bytes of `rest`.
    #[inline(always)]
    pub fn token(&mut self, kind: SyntaxKind, rest: &str, length: usize) -> GreenToken {
        let Some(window) = rest.as_bytes().first_chunk::<KEY_BYTES>().filter(|_| length <= KEY_BYTES) else {
            return new_token(kind, &rest[..length]);
        };
        const PADDING: [[u8; KEY_BYTES]; 2] = [[0; KEY_BYTES], [0xFF; KEY_BYTES]];
        let padding = &PADDING.as_flattened()[KEY_BYTES - length..][..KEY_BYTES];
        let word = |bytes: &[u8], index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let key: Key = std::array::from_fn(|index| word(window, index) | word(padding, index));
        let folded = key[0] ^ key[1].rotate_left(13) ^ key[2].rotate_left(29) ^ key[3].rotate_left(43);
        match &mut self.tokens[(folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - TOKEN_BITS)) as usize] {
            Some((known, token)) if *known == key => token.clone(),
            slot => slot.insert((key, new_token(kind, &rest[..length]))).1.clone(),
        }
    }

    #[inline]
    pub fn table_hash(text: &[u8]) -> u64 {
        use std::hash::Hasher;
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(text);
        hasher.finish()
    }

    #[inline]
    pub fn table(&self, hash: u64, text: &[u8]) -> Option<&SharedTable> {
        self.tables[hash as usize % self.tables.len()]
            .as_ref()
            .filter(|table| table.hash == hash && table.text == text)
    }

    pub fn keep_table(&mut self, hash: u64, source: &[u8], node: GreenNode, elements: usize, depth: u32) {
        let slot = &mut self.tables[hash as usize % (1 << TABLE_BITS)];
        let mut text = slot.take().map_or_else(Vec::new, |old| old.text);
        text.clear();
        text.extend_from_slice(source);
        *slot = Some(SharedTable { hash, text, node, elements, depth });
    }
}

#[inline(never)]
pub(super) fn new_token(kind: SyntaxKind, text: &str) -> GreenToken {
    GreenToken::new(kind, text)
}
