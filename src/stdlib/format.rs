//! The conversions of `string.format`, with the output of glibc's `printf` on x86-64.
//!
//! The caller walks the template, handles `%%`, and fetches the argument that each
//! [`Specification`] asks for.

use crate::Dialect;
use crate::number::{self, FRACTION_BITS, Notation};

const MAX_FLAGS: usize = 5;
/// Without a precision, a string this long is copied whole, NULs included.
const LONG_STRING: usize = 100;
const DEFAULT_PRECISION: usize = 6;
const TWO_TO_THE_63: f64 = (1u64 << 63) as f64;

/// A malformed specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatError {
    RepeatedFlags,
    TooLong,
    /// An unknown conversion; NUL at the end of the template.
    InvalidOption(u8),
}

impl FormatError {
    /// PUC's message. It quotes the offending byte raw, so it may not be UTF-8.
    pub fn message(self, dialect: Dialect) -> Vec<u8> {
        match self {
            Self::RepeatedFlags => b"invalid format (repeated flags)".to_vec(),
            Self::TooLong => b"invalid format (width or precision too long)".to_vec(),
            Self::InvalidOption(byte) => {
                let shown = if byte == 0 && dialect == Dialect::Lua51 { &[][..] } else { &[byte] };
                [b"invalid option '%", shown, b"' to 'format'"].concat()
            }
        }
    }
}

/// A number that Lua 5.2 refuses for an integer conversion. It is reported as a bad argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RangeError {
    #[error("not a number in proper range")]
    Signed,
    #[error("not a non-negative number in proper range")]
    Unsigned,
}

/// The kind of argument that a specification takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A number or a numeric string, for [`Specification::write_number`].
    Number,
    /// `%s`, for [`Specification::write_string`]: a string or a number in 5.1, and any value as
    /// `tostring` gives it in 5.2.
    Text,
    /// `%q`, for [`write_quoted`]: a string or a number.
    Quoted,
}

/// One `%` directive.
#[derive(Clone, Copy, Debug, Default)]
pub struct Specification {
    dialect: Dialect,
    conversion: u8,
    left_aligned: bool,
    zero_padded: bool,
    alternate: bool,
    /// What goes before a number that is not negative.
    positive_sign: Option<u8>,
    width: usize,
    precision: Option<usize>,
}

impl Specification {
    /// Reads the directive in `text`, which starts after the `%`, and gives its length.
    #[inline]
    pub fn parse(text: &[u8], dialect: Dialect) -> Result<(Self, usize), FormatError> {
        let mut this = Self { dialect, ..Self::default() };
        let byte_at = |at: usize| text.get(at).copied().unwrap_or(0);
        let mut at = 0;
        loop {
            match byte_at(at) {
                b'-' => this.left_aligned = true,
                b'0' => this.zero_padded = true,
                b'#' => this.alternate = true,
                b'+' => this.positive_sign = Some(b'+'),
                b' ' => this.positive_sign = this.positive_sign.or(Some(b' ')),
                _ => break,
            }
            at += 1;
            if at > MAX_FLAGS {
                return Err(FormatError::RepeatedFlags);
            }
        }
        let read_count = |at: usize| match [byte_at(at), byte_at(at + 1)].map(|byte| byte.wrapping_sub(b'0'))
        {
            [tens @ 0..=9, ones @ 0..=9] => (usize::from(tens * 10 + ones), at + 2),
            [ones @ 0..=9, _] => (usize::from(ones), at + 1),
            _ => (0, at),
        };
        (this.width, at) = read_count(at);
        if byte_at(at) == b'.' {
            let (precision, end) = read_count(at + 1);
            (this.precision, at) = (Some(precision), end);
        }
        this.conversion = byte_at(at);
        match this.conversion {
            b'c' | b'd' | b'i' | b'o' | b'u' | b'x' | b'X' | b'e' | b'E' | b'f' | b'g' | b'G' | b'q'
            | b's' => {}
            b'a' | b'A' if dialect == Dialect::Lua52 => {}
            b'0'..=b'9' => return Err(FormatError::TooLong),
            other => return Err(FormatError::InvalidOption(other)),
        }
        Ok((this, at + 1))
    }

    pub fn argument(&self) -> Argument {
        match self.conversion {
            b's' => Argument::Text,
            b'q' => Argument::Quoted,
            _ => Argument::Number,
        }
    }

    /// Appends the argument of a conversion that takes [`Argument::Number`].
    pub fn write_number(&self, number: f64, out: &mut Vec<u8>) -> Result<(), RangeError> {
        let start = out.len();
        let checked = self.dialect == Dialect::Lua52;
        match self.conversion {
            b'c' => self.write_character(number, out),
            b'd' | b'i' => {
                if checked && !(-TWO_TO_THE_63..TWO_TO_THE_63).contains(&number) {
                    return Err(RangeError::Signed);
                }
                let integer = cast_signed(number);
                self.write_sign(integer < 0, out);
                self.write_integer(integer.unsigned_abs(), start, out);
            }
            b'o' | b'u' | b'x' | b'X' => {
                if checked && !(number > -1.0 && number < 2.0 * TWO_TO_THE_63) {
                    return Err(RangeError::Unsigned);
                }
                self.write_integer(cast_unsigned(number), start, out);
            }
            _ => self.write_float(number, out),
        }
        if self.conversion.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        Ok(())
    }

    /// Appends the argument of `%s`.
    pub fn write_string(&self, text: &[u8], out: &mut Vec<u8>) {
        if self.precision.is_none() && text.len() >= LONG_STRING {
            return out.extend_from_slice(text);
        }
        let start = out.len();
        let text = &text[..text.len().min(self.precision.unwrap_or(LONG_STRING))];
        out.extend_from_slice(&text[..memchr::memchr(0, text).unwrap_or(text.len())]);
        self.pad(start, None, out);
    }

    fn write_character(&self, number: f64, out: &mut Vec<u8>) {
        let start = out.len();
        // Lua 5.1 casts straight to `int`, which gives 0x80000000 for what does not fit.
        let overflows = self.dialect == Dialect::Lua51 && i32::try_from(cast_signed(number)).is_err();
        out.push(if overflows { 0 } else { cast_signed(number) as u8 });
        self.pad(start, None, out);
        // It also measures the result as a C string.
        if self.dialect == Dialect::Lua51
            && let Some(length) = memchr::memchr(0, &out[start..])
        {
            out.truncate(start + length);
        }
    }

    fn write_sign(&self, negative: bool, out: &mut Vec<u8>) {
        out.extend(if negative { Some(b'-') } else { self.positive_sign });
    }

    /// Finishes the field that began at `start`, which holds the sign if there is one.
    fn write_integer(&self, magnitude: u64, start: usize, out: &mut Vec<u8>) {
        let hexadecimal = matches!(self.conversion, b'x' | b'X');
        if hexadecimal && self.alternate && magnitude != 0 {
            out.extend_from_slice(b"0x");
        }
        let digits = out.len();
        match self.conversion {
            _ if magnitude == 0 => {}
            b'o' => write_bits(magnitude, 3, magnitude.ilog2() / 3 + 1, out),
            _ if hexadecimal => write_bits(magnitude, 4, magnitude.ilog2() / 4 + 1, out),
            _ => out.extend_from_slice(itoa::Buffer::new().format(magnitude).as_bytes()),
        }
        let missing = self.precision.unwrap_or(1).saturating_sub(out.len() - digits);
        insert_run(b'0', missing.max(usize::from(self.conversion == b'o' && self.alternate)), digits, out);
        self.pad(start, self.precision.is_none().then_some(digits), out);
    }

    fn write_float(&self, number: f64, out: &mut Vec<u8>) {
        let start = out.len();
        self.write_sign(number.is_sign_negative(), out);
        let mut digits = out.len();
        let conversion = self.conversion.to_ascii_lowercase();
        if conversion == b'a' && number.is_finite() {
            out.extend_from_slice(b"0x");
            digits = out.len();
            self.write_hexadecimal_float(number, out);
        } else {
            let notation = match conversion {
                b'f' => Notation::Fixed,
                b'e' => Notation::Scientific,
                _ => Notation::General,
            };
            number::write_magnitude(
                number,
                notation,
                self.precision.unwrap_or(DEFAULT_PRECISION),
                self.alternate,
                out,
            );
        }
        self.pad(start, number.is_finite().then_some(digits), out);
    }

    fn write_hexadecimal_float(&self, number: f64, out: &mut Vec<u8>) {
        const STORED_PLACES: u32 = FRACTION_BITS / 4;
        let (mut significand, exponent) = number::decompose(number);
        let exponent = if significand == 0 { 0 } else { exponent + FRACTION_BITS as i32 };
        let exact_places = STORED_PLACES.saturating_sub(significand.trailing_zeros() / 4);
        let places = self.precision.map_or(exact_places, |precision| precision as u32);
        let kept = places.min(STORED_PLACES);
        if kept < STORED_PLACES {
            significand = number::shift_rounding(significand.into(), 4 * (STORED_PLACES - kept)) as u64;
        }
        write_bits(significand >> (4 * kept), 4, 1, out);
        if places > 0 || self.alternate {
            out.push(b'.');
        }
        write_bits(significand, 4, kept, out);
        out.resize(out.len() + (places - kept) as usize, b'0');
        out.extend_from_slice(if exponent < 0 { b"p" } else { b"p+" });
        out.extend_from_slice(itoa::Buffer::new().format(exponent).as_bytes());
    }

    /// Widens the field that began at `start`. `zeros_at` is where the `0` flag pads, if it applies.
    fn pad(&self, start: usize, zeros_at: Option<usize>, out: &mut Vec<u8>) {
        let missing = self.width.saturating_sub(out.len() - start);
        match zeros_at {
            _ if self.left_aligned => insert_run(b' ', missing, out.len(), out),
            Some(at) if self.zero_padded => insert_run(b'0', missing, at, out),
            _ => insert_run(b' ', missing, start, out),
        }
    }
}

#[inline]
fn insert_run(byte: u8, count: usize, at: usize, out: &mut Vec<u8>) {
    if count > 0 {
        let end = out.len();
        out.resize(end + count, byte);
        out.copy_within(at..end, at + count);
        out[at..at + count].fill(byte);
    }
}

/// Appends the lowest `count` digits of `value`, each of `bits` bits.
fn write_bits(value: u64, bits: u32, count: u32, out: &mut Vec<u8>) {
    let digit = |place| b"0123456789abcdef"[(value >> (place * bits)) as usize & ((1 << bits) - 1)];
    out.extend((0..count).rev().map(digit));
}

/// C's cast to `long` on x86-64, where whatever does not fit becomes the least value.
fn cast_signed(number: f64) -> i64 {
    if number < TWO_TO_THE_63 { number as i64 } else { i64::MIN }
}

/// C's cast to `unsigned long` on x86-64, which compilers build from the signed one.
fn cast_unsigned(number: f64) -> u64 {
    let bits = if number >= TWO_TO_THE_63 {
        cast_signed(number - TWO_TO_THE_63) ^ i64::MIN
    } else {
        cast_signed(number)
    };
    bits as u64
}

/// Appends `%q`: a literal that reads back as `text`, at most four times as long plus the quotes.
pub fn write_quoted(mut text: &[u8], dialect: Dialect, out: &mut Vec<u8>) {
    let needs_escape = |&byte: &u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | 0 => true,
        _ => dialect == Dialect::Lua52 && byte.is_ascii_control(),
    };
    out.push(b'"');
    while let Some(at) = text.iter().position(needs_escape) {
        out.extend_from_slice(&text[..at]);
        out.push(b'\\');
        let byte = text[at];
        text = &text[at + 1..];
        match byte {
            b'"' | b'\\' | b'\n' => out.push(byte),
            b'\r' if dialect == Dialect::Lua51 => out.push(b'r'),
            _ if dialect == Dialect::Lua51 || text.first().is_some_and(u8::is_ascii_digit) => {
                out.extend([byte / 100, byte / 10 % 10, byte % 10].map(|digit| b'0' + digit));
            }
            _ => out.extend_from_slice(itoa::Buffer::new().format(byte).as_bytes()),
        }
    }
    out.extend_from_slice(text);
    out.push(b'"');
}

#[cfg(test)]
mod tests {
    use super::*;
    use Dialect::{Lua51, Lua52};

    /// The output for one directive, or the error. Expected values are those of PUC Lua.
    fn format(directive: &str, argument: &str, dialect: Dialect) -> String {
        let mut out = Vec::new();
        match Specification::parse(&directive.as_bytes()[1..], dialect) {
            Err(error) => out = error.message(dialect),
            Ok((specification, length)) => {
                assert_eq!(length + 1, directive.len());
                match specification.argument() {
                    Argument::Text => specification.write_string(argument.as_bytes(), &mut out),
                    Argument::Quoted => write_quoted(argument.as_bytes(), dialect, &mut out),
                    Argument::Number => {
                        if let Err(error) = specification.write_number(argument.parse().unwrap(), &mut out) {
                            return error.to_string();
                        }
                    }
                }
            }
        }
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn both_dialects_agree() {
        let long = "a\0".repeat(50);
        for (directive, argument, expected) in [
            ("%d", "-3.99", "-3"),
            ("%05d", "-42", "-0042"),
            ("%-+5i", "42", "+42  "),
            ("%08.3d", "7", "     007"),
            ("%.0d", "0", ""),
            ("%#06X", "255", "0X00FF"),
            ("%#o", "8", "010"),
            ("%u", "1e19", "10000000000000000000"),
            ("%3c", "33", "  !"),
            ("%.0f", "2.5", "2"),
            ("%.2f", "0.005", "0.01"),
            ("%.25f", "0.1", "0.1000000000000000055511151"),
            ("% 012.3E", "1234.5", " 001.234E+03"),
            ("%#g", "1", "1.00000"),
            ("%g", "1e6", "1e+06"),
            ("%05G", "inf", "  INF"),
            ("%5.2s", "abc", "   ab"),
            ("%s", "a\0b", "a"),
            ("%s", &long, &long),
            ("%------d", "1", "invalid format (repeated flags)"),
            ("%100d", "1", "invalid format (width or precision too long)"),
            ("% m", "1", "invalid option '%m' to 'format'"),
        ] {
            assert_eq!(format(directive, argument, Lua51), expected, "{directive}");
            assert_eq!(format(directive, argument, Lua52), expected, "{directive}");
        }
    }

    #[test]
    fn the_dialects_differ() {
        let no_hexadecimal = "invalid option '%a' to 'format'";
        for (directive, argument, in_51, in_52) in [
            ("%d", "1e19", "-9223372036854775808", "not a number in proper range"),
            ("%x", "-1", "ffffffffffffffff", "not a non-negative number in proper range"),
            ("%", "0", "invalid option '%' to 'format'", "invalid option '%\0' to 'format'"),
            ("%2c", "0", " ", " \0"),
            ("%a", "0.75", no_hexadecimal, "0x1.8p-1"),
            ("%.0a", "1.5", no_hexadecimal, "0x2p+0"),
            ("%a", "5e-324", no_hexadecimal, "0x0.0000000000001p-1022"),
            ("%q", "\"\n\r\0\t1", "\"\\\"\\\n\\r\\000\t1\"", "\"\\\"\\\n\\13\\0\\0091\""),
        ] {
            assert_eq!(format(directive, argument, Lua51), in_51, "{directive}");
            assert_eq!(format(directive, argument, Lua52), in_52, "{directive}");
        }
    }
}
