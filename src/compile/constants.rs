//! The chunk's constants, each stored once, in order of first use.

use super::Compiler;
use crate::{
    Dialect,
    bytecode::{ByteHasher, Chunk, Constant, Span, spread},
    syntax::{self, SyntaxKind, Token},
};
use hashbrown::HashTable;

pub(super) const RECENT: usize = 256;

pub(super) struct Constants {
    list: Vec<Constant>,
    strings: Vec<u8>,
    /// Each constant's index, with its hash.
    known: HashTable<(u32, u32)>,
    hasher: ByteHasher,
    /// The constants of recent tokens, by identity. The parser shares tokens, so most need no hashing.
    recent: [(usize, u32); RECENT],
    /// Where a literal's escapes are worked out.
    scratch: Vec<u8>,
}

/// Lua 5.1 stores `0` and `-0` of one function as one constant: whichever it needs first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Zero {
    #[default]
    Undecided,
    Positive,
    Negative,
}

/// A generous guess, so that few vectors have to grow.
pub(super) fn expected_constants(source_length: usize) -> usize {
    (source_length / 32).clamp(32, 1 << 14)
}

/// Where a token or a node goes in a small cache of `RECENT` slots.
#[inline(always)]
pub(super) fn recent_slot(identity: usize) -> usize {
    ((identity as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - RECENT.ilog2())) as usize
}

impl Constants {
    pub fn new(source_length: usize) -> Self {
        let expected = expected_constants(source_length);
        let mut list = Vec::with_capacity(expected + Constant::PRESET.len());
        list.extend(Constant::PRESET);
        Self {
            list,
            strings: Vec::with_capacity(expected * 24),
            known: HashTable::with_capacity(expected),
            hasher: ByteHasher::default(),
            recent: [(0, 0); RECENT],
            scratch: Vec::new(),
        }
    }

    pub fn move_into(self, chunk: &mut Chunk) {
        (chunk.constants, chunk.strings) = (self.list, self.strings);
    }

    #[inline(always)]
    pub fn is_string(&self, index: u32) -> bool {
        matches!(self.list[index as usize], Constant::String { .. })
    }

    #[inline(always)]
    fn find(&self, hash: u32, matches: impl Fn(Constant) -> bool) -> Option<u32> {
        let found = self
            .known
            .find(spread(hash), |&(index, known)| known == hash && matches(self.list[index as usize]));
        found.map(|&(index, _)| index)
    }

    #[inline(always)]
    fn add(&mut self, hash: u32, constant: Constant) -> u32 {
        let index = self.list.len() as u32;
        self.list.push(constant);
        self.known.insert_unique(spread(hash), (index, hash), |&(_, hash)| spread(hash));
        index
    }

    fn number(&mut self, number: f64) -> u32 {
        let hash = self.hasher.hash(&number.to_le_bytes());
        self.find(
            hash,
            |known| matches!(known, Constant::Number(known) if known.to_bits() == number.to_bits()),
        )
        .unwrap_or_else(|| self.add(hash, Constant::Number(number)))
    }

    pub fn string(&mut self, bytes: &[u8]) -> u32 {
        let hash = self.hasher.hash(bytes);
        self.find(
            hash,
            |known| matches!(known, Constant::String { span, .. } if self.strings[span.range()] == *bytes),
        )
        .unwrap_or_else(|| {
            let span = Span::append(&mut self.strings, bytes);
            self.add(hash, Constant::String { span, hash })
        })
    }
}

impl Compiler<'_> {
    /// What a token or a node is remembered by. Its zeros depend on the function that it is in.
    #[inline(always)]
    pub(super) fn cache_key(&self, identity: usize) -> usize {
        identity + self.function.zero as usize
    }

    /// The value that `number` has as a constant of this function.
    #[inline(always)]
    pub(super) fn merge_zero(&mut self, number: f64) -> f64 {
        if number != 0.0 || self.dialect == Dialect::Lua52 {
            return number;
        }
        if self.function.zero == Zero::Undecided {
            self.function.zero = if number.is_sign_negative() { Zero::Negative } else { Zero::Positive };
        }
        if self.function.zero == Zero::Negative { -0.0 } else { 0.0 }
    }

    pub(super) fn number_constant(&mut self, number: f64) -> u32 {
        let number = self.merge_zero(number);
        self.constants.number(number)
    }

    /// The constant for a literal, or for a name as a string.
    #[inline(always)]
    pub(super) fn token_constant(&mut self, token: Token) -> u32 {
        let slot = recent_slot(token.identity());
        match self.constants.recent[slot] {
            (key, constant) if key == self.cache_key(token.identity()) => constant,
            _ => self.new_token_constant(token, slot),
        }
    }

    #[inline(never)]
    fn new_token_constant(&mut self, token: Token, slot: usize) -> u32 {
        let constant = match token.kind() {
            SyntaxKind::Name => self.constants.string(token.bytes()),
            SyntaxKind::String => self.string_constant(token),
            SyntaxKind::Number => self.number_constant(self.number_of(token)),
            SyntaxKind::False => Constant::FALSE,
            SyntaxKind::True => Constant::TRUE,
            _ => Constant::NIL,
        };
        self.constants.recent[slot] = (self.cache_key(token.identity()), constant);
        constant
    }

    pub(super) fn number_of(&self, numeral: Token) -> f64 {
        self.tree.number_value(numeral).expect("the lexer has checked it")
    }

    #[inline(always)]
    fn string_constant(&mut self, literal: Token) -> u32 {
        let literal = self.tree.narrow(literal.bytes());
        if let Some(value) = syntax::plain_string(&literal) {
            return self.constants.string(value);
        }
        let mut value = std::mem::take(&mut self.constants.scratch);
        value.clear();
        syntax::write_string(&literal, self.dialect, &mut value);
        let index = self.constants.string(&value);
        self.constants.scratch = value;
        index
    }
}
