//! The values of string literals.

use crate::{Dialect, lines::line_ending_length, number::is_space};
use memchr::{memchr, memchr2};

/// The number of equals signs in the long bracket that `text` opens, if it opens one.
pub(super) fn bracket_level(text: &[u8]) -> Option<usize> {
    let level = text.strip_prefix(b"[")?.iter().take_while(|&&byte| byte == b'=').count();
    (text.get(level + 1) == Some(&b'[')).then_some(level)
}

/// Reads the escape that `text` starts with: the byte that it stands for, if any, and its length.
/// A bad one gives its complaint, and the length to quote.
pub(super) fn escape(text: &[u8], dialect: Dialect) -> Result<(Option<u8>, usize), (&'static str, usize)> {
    let Some(&letter) = text.get(1) else { return Ok((None, 1)) };
    let digits = |from: usize, most: usize, radix: u32| {
        let values = text[from..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        values.fold((0, from), |(value, end), digit| (value * radix + digit, end + 1))
    };
    let byte = match (letter, dialect) {
        (b'a', _) => 0x07,
        (b'b', _) => 0x08,
        (b'f', _) => 0x0C,
        (b'n', _) => b'\n',
        (b'r', _) => b'\r',
        (b't', _) => b'\t',
        (b'v', _) => 0x0B,
        (b'\\' | b'"' | b'\'', _) => letter,
        (b'\n' | b'\r', _) => return Ok((Some(b'\n'), 1 + line_ending_length(&text[1..]))),
        (b'0'..=b'9', _) => {
            let (value, end) = digits(1, 3, 10);
            let complaint = if dialect == Dialect::Lua51 {
                "escape sequence too large"
            } else {
                "decimal escape too large"
            };
            return u8::try_from(value).map(|byte| (Some(byte), end)).map_err(|_| (complaint, end));
        }
        // Only the backslash goes.
        (_, Dialect::Lua51) => return Ok((None, 1)),
        (b'x', Dialect::Lua52) => {
            return match digits(2, 2, 16) {
                (value, 4) => Ok((Some(value as u8), 4)),
                (_, end) => Err(("hexadecimal digit expected", text.len().min(end + 1))),
            };
        }
        (b'z', Dialect::Lua52) => {
            return Ok((None, 2 + text[2..].iter().take_while(|&&byte| is_space(byte)).count()));
        }
        (_, Dialect::Lua52) => return Err(("invalid escape sequence", 2)),
    };
    Ok((Some(byte), 2))
}

/// The value of a valid literal, where that is just the text between its quotes.
#[inline]
pub(crate) fn plain_string(literal: &[u8]) -> Option<&[u8]> {
    match literal {
        [b'"' | b'\'', body @ .., _] if !has_backslash(body) => Some(body),
        _ => None,
    }
}

/// Most strings are too short for `memchr` to repay its set-up.
#[inline(always)]
fn has_backslash(text: &[u8]) -> bool {
    let in_word = |word: &[u8; 8]| word.iter().fold(false, |found, &byte| found | (byte == b'\\'));
    match text.last_chunk() {
        Some(last) => text.as_chunks().0.iter().fold(in_word(last), |found, word| found | in_word(word)),
        None => text.contains(&b'\\'),
    }
}

/// Adds the value of a valid literal to `out`.
pub(crate) fn write_string(literal: &[u8], dialect: Dialect, out: &mut Vec<u8>) {
    let level = bracket_level(literal);
    let delimiter = level.map_or(1, |level| level + 2);
    let mut rest = &literal[delimiter..literal.len() - delimiter];
    if level.is_some() {
        rest = &rest[line_ending_length(rest)..];
    }
    while let Some(plain) = if level.is_some() { memchr2(b'\n', b'\r', rest) } else { memchr(b'\\', rest) } {
        out.extend_from_slice(&rest[..plain]);
        rest = &rest[plain..];
        let (byte, length) = match level {
            Some(_) => (Some(b'\n'), line_ending_length(rest)),
            None => escape(rest, dialect).expect("the lexer has checked the escapes"),
        };
        out.extend(byte);
        rest = &rest[length..];
    }
    out.extend_from_slice(rest);
}
