//! Splits text into tokens. Every byte belongs to one, so nothing is lost.

use super::{SyntaxKind, literal};
use crate::{Dialect, lines::line_ending_length, number};
use memchr::{memchr, memchr2};
use std::ops::Range;
use wide::u8x16;

/// A token's place in the text. Its leading white space runs from `space` to `start`.
#[derive(Clone, Copy)]
pub(super) struct Lexeme {
    pub kind: SyntaxKind,
    pub space: usize,
    pub start: usize,
    pub end: usize,
}

/// Why a token is `Invalid`.
pub(super) struct Flaw {
    pub message: &'static str,
    /// The text that the message quotes, or none for the end of the file.
    pub near: Option<Range<usize>>,
}

// Runs are measured sixteen bytes at a time. A loop over single bytes would end in a mispredicted
// branch for nearly every token.

#[inline(always)]
fn within(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    (bytes - low).simd_le(high - low)
}

#[inline(always)]
fn spaces(bytes: u8x16) -> u8x16 {
    bytes.simd_eq(b' ') | within(bytes, b'\t', b'\r')
}

#[inline(always)]
fn word_characters(bytes: u8x16) -> u8x16 {
    within(bytes | u8x16::splat(0x20), b'a', b'z') | within(bytes, b'0', b'9') | bytes.simd_eq(b'_')
}

/// Everything that needs no attention inside a quoted string.
#[inline(always)]
fn plain_characters(bytes: u8x16) -> u8x16 {
    !(bytes.simd_eq(b'"') | bytes.simd_eq(b'\'') | bytes.simd_eq(b'\\') | bytes.simd_le(b'\r'))
}

/// Which of the last bytes of a text are in `class`. They are padded with NULs, which are in none.
#[cold]
fn last_block(rest: &[u8], class: fn(u8x16) -> u8x16) -> u32 {
    class(u8x16::from_array(std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)))).to_bitmask()
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    pub text: &'a [u8],
    pub dialect: Dialect,
}

type Scanned = (SyntaxKind, usize);

impl Lexer<'_> {
    /// The token whose white space starts at `space`.
    #[inline(always)]
    pub fn token_at(&self, space: usize) -> Lexeme {
        let start = match self.text[space..] {
            [b'!'..=0xFF, ..] => space,
            [b' ', b'!'..=0xFF, ..] => space + 1,
            _ => self.skip(space, spaces),
        };
        let (kind, end) = self.scan(start, &mut None);
        Lexeme { kind, space, start, end }
    }

    /// The first token from `offset` that is not a comment.
    pub fn significant_token_at(&self, mut offset: usize) -> Lexeme {
        loop {
            match self.token_at(offset) {
                Lexeme { kind: SyntaxKind::Comment, end, .. } => offset = end,
                token => return token,
            }
        }
    }

    /// What is wrong with `token`, unless it is merely a character that Lua has no use for.
    #[cold]
    pub fn flaw_of(&self, token: Lexeme) -> Option<Flaw> {
        let mut flaw = None;
        self.scan(token.start, &mut flaw);
        flaw
    }

    #[inline(always)]
    fn skip(&self, mut at: usize, class: fn(u8x16) -> u8x16) -> usize {
        loop {
            let rest = &self.text[at..];
            let members = match rest.first_chunk() {
                Some(&block) => class(u8x16::from_array(block)).to_bitmask(),
                None => last_block(rest, class),
            };
            let run = members.trailing_ones() as usize;
            at += run;
            if run < 16 {
                return at;
            }
        }
    }

    #[inline(always)]
    fn scan(&self, start: usize, flaw: &mut Option<Flaw>) -> Scanned {
        use SyntaxKind::*;
        let Some(&first) = self.text.get(start) else { return (EndOfFile, start) };
        let second = || self.text.get(start + 1).copied();
        let (kind, length) = match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                let end = self.skip(start + 1, word_characters);
                return (self.word(&self.text[start..end]), end);
            }
            b'0'..=b'9' => return self.numeral(start, flaw),
            b'"' | b'\'' => return self.quoted(start, flaw),
            b',' => (Comma, 1),
            b'{' => (LeftBrace, 1),
            b'}' => (RightBrace, 1),
            b'(' => (LeftParenthesis, 1),
            b')' => (RightParenthesis, 1),
            b']' => (RightBracket, 1),
            b';' => (Semicolon, 1),
            b'+' => (Plus, 1),
            b'*' => (Star, 1),
            b'/' => (Slash, 1),
            b'%' => (Percent, 1),
            b'^' => (Caret, 1),
            b'#' => (Hash, 1),
            b'=' if second() == Some(b'=') => (EqualEqual, 2),
            b'=' => (Equal, 1),
            b'<' if second() == Some(b'=') => (LessEqual, 2),
            b'<' => (Less, 1),
            b'>' if second() == Some(b'=') => (GreaterEqual, 2),
            b'>' => (Greater, 1),
            b'~' if second() == Some(b'=') => (NotEqual, 2),
            b':' if second() == Some(b':') && self.dialect == Dialect::Lua52 => (DoubleColon, 2),
            b':' => (Colon, 1),
            b'-' if second() == Some(b'-') => return self.comment(start, flaw),
            b'-' => (Minus, 1),
            b'[' if matches!(second(), Some(b'[' | b'=')) => return self.long_string(start, flaw),
            b'[' => (LeftBracket, 1),
            b'.' => match self.text[start + 1..] {
                [b'.', b'.', ..] => (Ellipsis, 3),
                [b'.', ..] => (DoubleDot, 2),
                [b'0'..=b'9', ..] => return self.numeral(start, flaw),
                _ => (Dot, 1),
            },
            // The text is UTF-8, whose first byte tells a character's length.
            _ => (Invalid, first.leading_ones().max(1) as usize),
        };
        (kind, start + length)
    }

    #[inline(always)]
    fn word(&self, word: &[u8]) -> SyntaxKind {
        use SyntaxKind::*;
        match word {
            b"and" => And,
            b"break" => Break,
            b"do" => Do,
            b"else" => Else,
            b"elseif" => ElseIf,
            b"end" => End,
            b"false" => False,
            b"for" => For,
            b"function" => Function,
            b"goto" if self.dialect == Dialect::Lua52 => Goto,
            b"if" => If,
            b"in" => In,
            b"local" => Local,
            b"nil" => Nil,
            b"not" => Not,
            b"or" => Or,
            b"repeat" => Repeat,
            b"return" => Return,
            b"then" => Then,
            b"true" => True,
            b"until" => Until,
            b"while" => While,
            _ => Name,
        }
    }

    /// Takes what PUC Lua takes for a numeral, and only then asks whether it is one.
    fn numeral(&self, start: usize, flaw: &mut Option<Flaw>) -> Scanned {
        let rest = &self.text[start..];
        let run = |from: usize, accepts: fn(&u8) -> bool| {
            from + rest[from..].iter().take_while(|byte| accepts(byte)).count()
        };
        let mut length = run(0, u8::is_ascii_digit);
        if rest.get(length).is_none_or(|&byte| !matches!(byte, b'.' | b'_') && !byte.is_ascii_alphabetic()) {
            return (SyntaxKind::Number, start + length);
        }
        let exponent = |at: usize, letter: u8| match rest[at..] {
            [mark, b'+' | b'-', ..] if mark | 0x20 == letter => 2,
            [mark, ..] if mark | 0x20 == letter => 1,
            _ => 0,
        };
        if self.dialect == Dialect::Lua51 {
            length = run(length, |byte| matches!(byte, b'0'..=b'9' | b'.'));
            length = self.skip(start + length + exponent(length, b'e'), word_characters) - start;
        } else {
            let is_hex = matches!(rest, [b'0', b'x' | b'X', ..]);
            length += usize::from(is_hex);
            loop {
                length += exponent(length, if is_hex { b'p' } else { b'e' });
                match rest.get(length) {
                    Some(byte) if byte.is_ascii_hexdigit() || *byte == b'.' => length += 1,
                    _ => break,
                }
            }
        }
        match number::parse(&rest[..length], self.dialect) {
            Some(_) => (SyntaxKind::Number, start + length),
            None => invalid(flaw, "malformed number", Some(start..start + length), start + length),
        }
    }

    fn quoted(&self, start: usize, flaw: &mut Option<Flaw>) -> Scanned {
        let (quote, mut at, mut kind) = (self.text[start], start + 1, SyntaxKind::String);
        loop {
            at = self.skip(at, plain_characters);
            match self.text.get(at) {
                None => return invalid(flaw, "unfinished string", None, at),
                Some(b'\n' | b'\r') => return invalid(flaw, "unfinished string", Some(start..at), at),
                Some(b'\\') => match literal::escape(&self.text[at..], self.dialect) {
                    Ok((_, length)) => at += length,
                    Err((message, length)) => {
                        let near = if self.dialect == Dialect::Lua51 { start..at } else { at..at + length };
                        (kind, at) = invalid(flaw, message, Some(near), at + 1);
                    }
                },
                Some(&byte) if byte == quote => return (kind, at + 1),
                Some(_) => at += 1,
            }
        }
    }

    fn comment(&self, start: usize, flaw: &mut Option<Flaw>) -> Scanned {
        let body = start + 2;
        if let Some(level) = literal::bracket_level(&self.text[body..]) {
            return self.long_bracket(body, level, SyntaxKind::Comment, flaw);
        }
        (
            SyntaxKind::Comment,
            memchr2(b'\n', b'\r', &self.text[body..]).map_or(self.text.len(), |length| body + length),
        )
    }

    fn long_string(&self, start: usize, flaw: &mut Option<Flaw>) -> Scanned {
        match literal::bracket_level(&self.text[start..]) {
            Some(level) => self.long_bracket(start, level, SyntaxKind::String, flaw),
            None => {
                let end = start + 1 + self.text[start + 1..].iter().take_while(|&&byte| byte == b'=').count();
                invalid(flaw, "invalid long string delimiter", Some(start..end), end)
            }
        }
    }

    fn long_bracket(
        &self,
        start: usize,
        level: usize,
        mut kind: SyntaxKind,
        flaw: &mut Option<Flaw>,
    ) -> Scanned {
        let unfinished =
            if kind == SyntaxKind::String { "unfinished long string" } else { "unfinished long comment" };
        let forbids_nesting = level == 0 && self.dialect == Dialect::Lua51;
        let mut at = start + level + 2;
        at += line_ending_length(&self.text[at..]);
        loop {
            let rest = &self.text[at..];
            let Some(found) = (if forbids_nesting { memchr2(b']', b'[', rest) } else { memchr(b']', rest) })
            else {
                return invalid(flaw, unfinished, None, self.text.len());
            };
            let equals = rest[found + 1..].iter().take_while(|&&byte| byte == b'=').count();
            at += found + 1 + equals;
            if equals == level && self.text.get(at) == Some(&rest[found]) {
                if rest[found] == b']' {
                    return (kind, at + 1);
                }
                (kind, _) = invalid(flaw, "nesting of [[...]] is deprecated", Some(at..at + 1), at);
            }
        }
    }
}

/// Keeps a token's first flaw.
#[cold]
fn invalid(
    flaw: &mut Option<Flaw>,
    message: &'static str,
    near: Option<Range<usize>>,
    end: usize,
) -> Scanned {
    flaw.get_or_insert(Flaw { message, near });
    (SyntaxKind::Invalid, end)
}
