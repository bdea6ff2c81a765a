//! The sets of bytes that pattern classes (`%a`) and bracketed sets (`[^a-z]`) stand for.

use crate::Dialect;

/// One bit for each byte value, so that testing a byte costs the same whatever the set.
#[derive(Clone, Copy)]
pub struct ByteSet([u64; 4]);

/// The classes of the C locale by letter, from `a` to `z`.
static CLASSES: [Option<ByteSet>; 26] = {
    let lower = ByteSet::range(b'a', b'z');
    let upper = ByteSet::range(b'A', b'Z');
    let digits = ByteSet::range(b'0', b'9');
    let graphic = ByteSet::range(b'!', b'~');
    let alphanumeric = lower.union(upper).union(digits);
    let mut classes = [None; 26];
    let mut index = 0;
    while index < classes.len() {
        classes[index] = match b'a' + index as u8 {
            b'a' => Some(lower.union(upper)),
            b'c' => Some(ByteSet::range(0, 0x1f).with(0x7f)),
            b'd' => Some(digits),
            b'g' => Some(graphic),
            b'l' => Some(lower),
            b'p' => Some(graphic.complement().union(alphanumeric).complement()),
            b's' => Some(ByteSet::range(b'\t', b'\r').with(b' ')),
            b'u' => Some(upper),
            b'w' => Some(alphanumeric),
            b'x' => Some(digits.union(ByteSet::range(b'a', b'f')).union(ByteSet::range(b'A', b'F'))),
            b'z' => Some(ByteSet::EMPTY.with(0)),
            _ => None,
        };
        index += 1;
    }
    classes
};

impl ByteSet {
    const EMPTY: Self = Self([0; 4]);

    /// The class that `%` and `letter` name, if any. Otherwise the pair stands for `letter` itself.
    #[inline]
    pub fn class(letter: u8, dialect: Dialect) -> Option<Self> {
        let lower = letter.to_ascii_lowercase();
        if lower == b'g' && dialect == Dialect::Lua51 {
            return None;
        }
        let class = (*CLASSES.get(usize::from(lower.wrapping_sub(b'a')))?)?;
        Some(if letter == lower { class } else { class.complement() })
    }

    /// Reads a set from the text after its `[`, and gives its length up to and including the `]`.
    pub fn bracketed(text: &[u8], dialect: Dialect) -> Option<(Self, usize)> {
        let negated = text.first() == Some(&b'^');
        let first = usize::from(negated);
        // The first member is taken as it is, even a `]`.
        let mut close = first;
        while close == first || *text.get(close)? != b']' {
            close += if *text.get(close)? == b'%' { 2 } else { 1 };
        }
        let mut set = Self::EMPTY;
        // The bracket stays in view: when a range ends in `%`, as in `[!-%%]`, Lua reads `%]` next.
        let mut members = &text[first..=close];
        loop {
            (set, members) = match *members {
                [] | [_] => return Some((if negated { set.complement() } else { set }, close + 1)),
                [b'%', letter, ..] => (
                    Self::class(letter, dialect).map_or(set.with(letter), |class| set.union(class)),
                    &members[2..],
                ),
                [low, b'-', high, _, ..] => (set.union(Self::range(low, high)), &members[3..]),
                [byte, ..] => (set.with(byte), &members[1..]),
            };
        }
    }

    #[inline]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[byte as usize / 64] >> (byte % 64) & 1 != 0
    }

    const fn with(mut self, byte: u8) -> Self {
        self.0[byte as usize / 64] |= 1 << (byte % 64);
        self
    }

    const fn range(low: u8, high: u8) -> Self {
        const fn word(low: u8, high: u8, base: u8) -> u64 {
            let from_low = u64::MAX.unbounded_shl(low.saturating_sub(base) as u32);
            let up_to_high = u64::MAX.unbounded_shr((base + 63).saturating_sub(high) as u32);
            from_low & up_to_high
        }
        Self([word(low, high, 0), word(low, high, 64), word(low, high, 128), word(low, high, 192)])
    }

    const fn union(self, Self(other): Self) -> Self {
        Self([self.0[0] | other[0], self.0[1] | other[1], self.0[2] | other[2], self.0[3] | other[3]])
    }

    const fn complement(self) -> Self {
        Self([!self.0[0], !self.0[1], !self.0[2], !self.0[3]])
    }
}
