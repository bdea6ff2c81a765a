//! Green tokens and small tables that a thread has built before.
//!
//! Sharing one costs less than building it, and manifests repeat themselves a great deal. The caches
//! are small enough to stay in the processor's, and what they hold never changes a tree or a result.

use crate::Dialect;
use rowan::{GreenNode, GreenToken, SyntaxKind};
use std::{
    cell::Cell,
    hash::{BuildHasher, Hasher},
    ops::Range,
};

/// The longest token that is cached, with its white space.
const KEY_BYTES: usize = 32;
/// The longest table that is cached.
pub(super) const MAX_TABLE_BYTES: usize = 192;

thread_local! {
    static CACHE: Cell<Option<Cache>> = const { Cell::new(None) };
}

/// Frees the tokens and small tables that this thread keeps for its next parse.
pub fn clear_caches() {
    CACHE.take();
}

pub(super) struct Cache {
    /// The same text may be another token or tree in the other dialect.
    dialect: Dialect,
    characters: Box<[[Option<GreenToken>; 128]; 2]>,
    tokens: Slots<(Key, GreenToken), 1024>,
    tables: Slots<SharedTable, 1024>,
}

/// A token's text, padded with 0xFF, which UTF-8 never holds.
type Key = [u64; KEY_BYTES / 8];

pub(super) struct SharedTable {
    pub text: Box<[u8]>,
    pub node: GreenNode,
    /// What the table would add to the parser's counts if it were built again.
    pub elements: usize,
    pub depth: u32,
}

/// One item a hash. Most text is seen only once, so a newcomer takes a slot over only the second time.
struct Slots<T, const COUNT: usize> {
    items: Box<[Option<T>; COUNT]>,
    /// Part of the hash of each slot's item, and of two that would like its place. Most look-ups of
    /// tables fail, and these few bytes are all that they read.
    tags: Box<[Tags; COUNT]>,
}

#[derive(Clone, Copy, Default)]
struct Tags {
    /// 0 while the slot is empty.
    resident: u16,
    newcomers: [u16; 2],
}

#[inline(always)]
fn tag_of(hash: u64) -> u16 {
    (hash >> 32) as u16 | 0x8000
}

impl<T, const COUNT: usize> Slots<T, COUNT> {
    fn new() -> Self {
        Self { items: Box::new([const { None }; COUNT]), tags: Box::new([Tags::default(); COUNT]) }
    }

    #[inline(always)]
    fn index(hash: u64) -> usize {
        (hash >> (64 - COUNT.ilog2())) as usize
    }

    #[inline(always)]
    fn get(&self, hash: u64) -> Option<&T> {
        self.items[Self::index(hash)].as_ref()
    }

    #[inline(always)]
    fn may_hold(&self, hash: u64) -> bool {
        self.tags[Self::index(hash)].resident == tag_of(hash)
    }

    #[inline(always)]
    fn offer(&mut self, hash: u64, item: impl FnOnce() -> T) {
        let (tags, tag) = (&mut self.tags[Self::index(hash)], tag_of(hash));
        if std::mem::replace(&mut tags.newcomers[usize::from(tag & 1)], tag) == tag || tags.resident == 0 {
            (tags.resident, self.items[Self::index(hash)]) = (tag, Some(item()));
        }
    }
}

impl Cache {
    pub fn take(dialect: Dialect) -> Self {
        let kept = CACHE.try_with(Cell::take).ok().flatten().filter(|cache| cache.dialect == dialect);
        kept.unwrap_or_else(|| Self {
            dialect,
            characters: Box::new([const { [const { None }; 128] }; 2]),
            tokens: Slots::new(),
            tables: Slots::new(),
        })
    }

    pub fn give_back(self) {
        // While the thread is ending there is nowhere to keep it.
        _ = CACHE.try_with(|cache| cache.set(Some(self)));
    }

    /// The token for `text[start..end]`.
    #[inline(always)]
    pub fn token(&mut self, kind: SyntaxKind, text: &str, start: usize, end: usize) -> GreenToken {
        // Over half of all tokens are one character, alone or after a space.
        if let &[last] | &[b' ', last @ b'!'..=b'~'] = &text.as_bytes()[start..end] {
            let slot = &mut self.characters[end - start - 1][usize::from(last & 0x7F)];
            return slot.get_or_insert_with(|| new_token(kind, text, start..end)).clone();
        }
        let Some(key) = key_of(&text.as_bytes()[start..], end - start) else {
            return new_token(kind, text, start..end);
        };
        let folded = key[0] ^ key[1].rotate_left(13) ^ key[2].rotate_left(29) ^ key[3].rotate_left(43);
        let hash = folded.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        match self.tokens.get(hash) {
            Some((known, token)) if *known == key => token.clone(),
            _ => {
                let token = new_token(kind, text, start..end);
                self.tokens.offer(hash, || (key, token.clone()));
                token
            }
        }
    }

    #[inline]
    pub fn table_hash(text: &[u8]) -> u64 {
        let mut hasher = foldhash::fast::FixedState::default().build_hasher();
        hasher.write(text);
        hasher.finish()
    }

    #[inline]
    pub fn table(&self, hash: u64, text: &[u8]) -> Option<&SharedTable> {
        self.tables.may_hold(hash).then(|| self.tables.get(hash))?.filter(|table| *table.text == *text)
    }

    #[inline]
    pub fn offer_table(&mut self, hash: u64, table: impl FnOnce() -> SharedTable) {
        self.tables.offer(hash, table);
    }
}

/// The key for the first `length` bytes of `rest`, made without a loop or a copy.
#[inline(always)]
fn key_of(rest: &[u8], length: usize) -> Option<Key> {
    const PADDING: [[u8; KEY_BYTES]; 2] = [[0; KEY_BYTES], [0xFF; KEY_BYTES]];
    let window = rest.first_chunk::<KEY_BYTES>()?;
    let padding = &PADDING.as_flattened()[KEY_BYTES.checked_sub(length)?..][..KEY_BYTES];
    let (window, padding, mut key) = (window.as_chunks().0, padding.as_chunks().0, Key::default());
    for index in 0..key.len() {
        key[index] = u64::from_le_bytes(window[index]) | u64::from_le_bytes(padding[index]);
    }
    Some(key)
}

#[inline(never)]
pub(super) fn new_token(kind: SyntaxKind, text: &str, range: Range<usize>) -> GreenToken {
    GreenToken::new(kind, &text[range])
}
