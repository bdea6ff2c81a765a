//! Numbers to and from text, with the results of glibc's `strtod` and `printf`.

use std::{cmp::Ordering, io::Write};

use crate::Dialect;

/// The bits of a double's significand that are stored.
pub const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The power of two that the smallest positive double equals.
const LEAST_EXPONENT: i64 = -1074;
/// Whole numbers of this many digits are exact as doubles.
const EXACT_DIGITS: usize = 15;
/// Whole numbers of this many digits fit 64 bits.
const WORD_DIGITS: usize = 19;
/// Decimal digits past this many only matter for whether any of them is not zero.
const DECIDING_DIGITS: usize = 800;
/// A power of ten beyond the range of doubles.
const EXCESSIVE_EXPONENT: i64 = 330;
/// The significant digits with which Lua prints a number.
const LUA_PRECISION: usize = 14;

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Converts a string to a number as `tonumber` and arithmetic do.
#[inline]
pub fn parse(text: &[u8], dialect: Dialect) -> Option<f64> {
    parse_short(text).or_else(|| parse_any(text, dialect))
}

/// Reads a few digits with at most one point. Both sides of the division are exact, so it rounds once.
#[inline]
fn parse_short(text: &[u8]) -> Option<f64> {
    if text.is_empty() || text.len() > EXACT_DIGITS {
        return None;
    }
    let mut digits = 0;
    let mut places = None;
    for (index, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + i64::from(byte - b'0'),
            b'.' if places.is_none() && text.len() > 1 => places = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    Some(places.map_or(digits as f64, |places| digits as f64 / POWERS_OF_TEN[places] as f64))
}

fn parse_any(mut text: &[u8], dialect: Dialect) -> Option<f64> {
    if dialect == Dialect::Lua51 {
        text = &text[..memchr::memchr(0, text).unwrap_or(text.len())];
    }
    let first = text.iter().position(|&byte| !is_space(byte))?;
    let last = text.iter().rposition(|&byte| !is_space(byte))?;
    let (negative, unsigned) = split_sign(&text[first..=last]);
    let magnitude = match unsigned {
        [b'0', b'x' | b'X', rest @ ..] => parse_hexadecimal(rest),
        [b'0'..=b'9' | b'.', ..] => parse_decimal(unsigned),
        _ if dialect == Dialect::Lua51 => parse_name(unsigned),
        _ => None,
    }?;
    Some(if negative { -magnitude } else { magnitude })
}

/// C's `isspace`, which unlike Rust's test includes the vertical tab.
pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

/// Reads `inf`, `infinity`, `nan` or `nan(payload)`. The payload is dropped.
fn parse_name(text: &[u8]) -> Option<f64> {
    if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") {
        return Some(f64::INFINITY);
    }
    let (name, rest) = text.split_at_checked(3)?;
    let well_formed = match rest {
        [b'(', payload @ .., b')'] => {
            payload.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        }
        _ => rest.is_empty(),
    };
    (well_formed && name.eq_ignore_ascii_case(b"nan")).then_some(f64::NAN)
}

/// An unsigned numeral of either base, taken apart.
struct Numeral<'a> {
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i64,
}

impl<'a> Numeral<'a> {
    fn split(text: &'a [u8], is_digit: impl Fn(&u8) -> bool, exponent_letter: u8) -> Option<Self> {
        let split_digits =
            |text: &'a [u8]| text.split_at(text.iter().take_while(|byte| is_digit(byte)).count());
        let (whole, rest) = split_digits(text);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let exponent = match rest {
            [] => 0,
            [letter, rest @ ..] if letter.eq_ignore_ascii_case(&exponent_letter) => parse_exponent(rest)?,
            _ => return None,
        };
        (whole.len() + fraction.len() > 0).then_some(Self { whole, fraction, exponent })
    }

    fn significant_digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).copied().skip_while(|&digit| digit == b'0')
    }
}

fn parse_exponent(text: &[u8]) -> Option<i64> {
    /// More than the digits of any string can make up for.
    const CEILING: i64 = 1 << 56;
    let (negative, digits) = split_sign(text);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let magnitude = digits.iter().fold(0, |sum, digit| (sum * 10 + i64::from(digit - b'0')).min(CEILING));
    Some(if negative { -magnitude } else { magnitude })
}

/// The standard parser takes microseconds over a numeral of many digits that lies nearly halfway between
/// two doubles, and it caps exponents. So it is given only the leading digits of a long one.
fn parse_decimal(text: &[u8]) -> Option<f64> {
    if text.len() <= WORD_DIGITS {
        return str::from_utf8(text).ok()?.parse().ok();
    }
    let numeral = Numeral::split(text, u8::is_ascii_digit, b'e')?;
    let count = numeral.significant_digits().count();
    let exponent = numeral.exponent + count as i64 - numeral.fraction.len() as i64;
    let exponent = exponent.clamp(-EXCESSIVE_EXPONENT, EXCESSIVE_EXPONENT);
    let mut rest = numeral.significant_digits();
    let mut digits: Vec<u8> = rest.by_ref().take(DECIDING_DIGITS).collect();
    let leading = str::from_utf8(&digits[..count.min(WORD_DIGITS)]).ok()?;
    let estimate: f64 = format!("0.{leading}e{exponent}").parse().ok()?;
    if count <= WORD_DIGITS || estimate.is_infinite() {
        return Some(estimate);
    }
    digits.extend(rest.find(|&digit| digit != b'0'));
    let is_nearer_above = rounds_up(&digits, exponent - digits.len() as i64, estimate);
    Some(if is_nearer_above { estimate.next_up() } else { estimate })
}

/// Whether `digits * 10^exponent` is past the middle between `below` and the next double.
fn rounds_up(digits: &[u8], exponent: i64, below: f64) -> bool {
    let mut exact = Natural(Vec::with_capacity(32));
    for run in digits.chunks(WORD_DIGITS) {
        let value = run.iter().fold(0, |sum, digit| sum * 10 + u64::from(digit - b'0'));
        exact.multiply_add(POWERS_OF_TEN[run.len()], value);
    }
    let (significand, binary_exponent) = decompose(below);
    let mut middle = Natural(Vec::with_capacity(32));
    middle.multiply_add(1, 2 * significand + 1);
    for (base, power) in [(5, exponent), (2, exponent + 1 - i64::from(binary_exponent))] {
        if power > 0 { &mut exact } else { &mut middle }.multiply_by_power(base, power.unsigned_abs() as u32);
    }
    // A tie goes to the even significand.
    exact.compare(&middle).then((significand & 1).cmp(&0)).is_gt()
}

/// A whole number of any size, lowest word first. The highest word is not zero.
struct Natural(Vec<u64>);

impl Natural {
    fn multiply_add(&mut self, factor: u64, mut carry: u64) {
        for word in &mut self.0 {
            (*word, carry) = word.carrying_mul(factor, carry);
        }
        if carry != 0 {
            self.0.push(carry);
        }
    }

    fn multiply_by_power(&mut self, base: u64, power: u32) {
        let most = u64::MAX.ilog(base);
        let largest = base.pow(most);
        (0..power / most).for_each(|_| self.multiply_add(largest, 0));
        self.multiply_add(base.pow(power % most), 0);
    }

    fn compare(&self, other: &Self) -> Ordering {
        self.0.len().cmp(&other.0.len()).then_with(|| self.0.iter().rev().cmp(other.0.iter().rev()))
    }
}

fn parse_hexadecimal(text: &[u8]) -> Option<f64> {
    let numeral = Numeral::split(text, u8::is_ascii_hexdigit, b'p')?;
    let mut exponent = numeral.exponent - 4 * numeral.fraction.len() as i64;
    let mut significand = 0u64;
    for digit in numeral.significant_digits() {
        if significand >> 60 == 0 {
            significand = significand << 4 | u64::from(char::from(digit).to_digit(16)?);
        } else {
            // The lowest bit lies far below the rounding place, and stands for all that follows.
            significand |= u64::from(digit != b'0');
            exponent += 4;
        }
    }
    Some(compose(significand, exponent))
}

/// The double nearest to `significand * 2^exponent`.
fn compose(significand: u64, exponent: i64) -> f64 {
    let Some(top_bit) = significand.checked_ilog2() else { return 0.0 };
    let top_exponent = exponent + i64::from(top_bit);
    if top_exponent >= i64::from(f64::MAX_EXP) {
        return f64::INFINITY;
    }
    let unit_exponent = (top_exponent - i64::from(FRACTION_BITS)).max(LEAST_EXPONENT);
    let units = match unit_exponent - exponent {
        excess @ ..=0 => significand << -excess,
        excess => shift_rounding(significand.into(), excess.min(127) as u32) as u64,
    };
    // Adding lets the leading bit, and a carry out of the rounding, raise the stored exponent.
    f64::from_bits((((unit_exponent - LEAST_EXPONENT) as u64) << FRACTION_BITS) + units)
}

/// The significand and the power of two whose product is the magnitude of a finite `number`.
pub fn decompose(number: f64) -> (u64, i32) {
    let bits = number.abs().to_bits();
    let steps = (bits >> FRACTION_BITS).saturating_sub(1);
    (bits - (steps << FRACTION_BITS), steps as i32 + LEAST_EXPONENT as i32)
}

/// Drops the lowest `bits` bits (1 to 127), rounding to nearest with ties to even.
pub fn shift_rounding(value: u128, bits: u32) -> u128 {
    let kept = value >> bits;
    kept + u128::from(value - (kept << bits) + (kept & 1) > 1 << (bits - 1))
}

/// Appends a number as `tostring` gives it: `%.14g`.
#[inline]
pub fn write(number: f64, out: &mut Vec<u8>) {
    let whole = number as i64;
    // Comparing bits leaves negative zero to the general path.
    if (whole as f64).to_bits() == number.to_bits() && whole.unsigned_abs() < POWERS_OF_TEN[LUA_PRECISION] {
        out.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    } else {
        write_general(number, LUA_PRECISION, out);
    }
}

/// Appends `%.{precision}g`.
pub fn write_general(number: f64, precision: usize, out: &mut Vec<u8>) {
    if number.is_sign_negative() {
        out.push(b'-');
    }
    write_magnitude(number, Notation::General, precision, false, out);
}

/// The decimal notations of `printf`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `%f`
    Fixed,
    /// `%e`
    Scientific,
    /// `%g`
    General,
}

/// Appends `number` without its sign. `alternate` is the `#` flag: keep the point and trailing zeros.
pub fn write_magnitude(
    number: f64,
    notation: Notation,
    precision: usize,
    alternate: bool,
    out: &mut Vec<u8>,
) {
    if !number.is_finite() {
        return out.extend_from_slice(if number.is_nan() { b"nan" } else { b"inf" });
    }
    let number = number.abs();
    let start = out.len();
    let mut shown_exponent = None;
    let mut places = precision;
    if notation == Notation::Fixed {
        write_fixed_digits(number, places, out);
    } else {
        let count = if notation == Notation::General { precision.max(1) } else { precision + 1 };
        let exponent = write_significant_digits(number, count, out);
        places = count - 1;
        if notation == Notation::General && (-4..count as i32).contains(&exponent) {
            places = (places as i32 - exponent) as usize;
        } else {
            shown_exponent = Some(exponent);
        }
    }
    while out.len() - start <= places {
        out.insert(start, b'0');
    }
    while notation == Notation::General
        && !alternate
        && places > 0
        && out.pop_if(|digit| *digit == b'0').is_some()
    {
        places -= 1;
    }
    if places > 0 || alternate {
        out.insert(out.len() - places, b'.');
    }
    if let Some(exponent) = shown_exponent {
        out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        if exponent.abs() < 10 {
            out.push(b'0');
        }
        out.extend_from_slice(itoa::Buffer::new().format(exponent.abs()).as_bytes());
    }
}

/// Appends the digits of `number` up to `places` decimal places, without the point.
fn write_fixed_digits(number: f64, places: usize, out: &mut Vec<u8>) {
    if let Some(digits) = scale(number, places as i32) {
        return out.extend_from_slice(itoa::Buffer::new().format(digits).as_bytes());
    }
    write!(out, "{number:.places$}").expect("a vector takes every write");
    if places > 0 {
        out.remove(out.len() - places - 1);
    }
}

/// Appends the first `count` digits of `number`, rounded, and gives the power of ten of the first.
fn write_significant_digits(number: f64, count: usize, out: &mut Vec<u8>) -> i32 {
    if let Some((digits, exponent)) = round_to_digits(number, count) {
        out.extend_from_slice(itoa::Buffer::new().format(digits).as_bytes());
        return exponent;
    }
    let start = out.len();
    write!(out, "{number:.0$e}", count - 1).expect("a vector takes every write");
    if count > 1 {
        out.remove(start + 1);
    }
    let exponent = parse_exponent(&out[start + count + 1..]).expect("an exponent follows the digits");
    out.truncate(start + count);
    exponent as i32
}

/// The first `count` digits as an integer and the power of ten of the first, where `scale` reaches.
fn round_to_digits(number: f64, count: usize) -> Option<(u64, i32)> {
    let limit = *POWERS_OF_TEN.get(count)?;
    let (significand, exponent) = decompose(number);
    // 78913 / 2^18 is log10(2). The estimate is right, or too low by one.
    let estimate = ((exponent + significand.checked_ilog2()? as i32) * 78913) >> 18;
    let places = count as i32 - 1 - estimate;
    match scale(number, places)? {
        digits if digits < limit => Some((digits, estimate)),
        _ => Some((scale(number, places - 1)?, estimate + 1)),
    }
}

/// `number * 10^places`, correctly rounded to an integer. Gives up where 128 bits cannot hold the
/// exact product, which only happens far from everyday magnitudes and precisions.
fn scale(number: f64, places: i32) -> Option<u64> {
    let (significand, exponent) = decompose(number);
    let power = u128::from(*POWERS_OF_TEN.get(places.unsigned_abs() as usize)?);
    let rounded = match (places, exponent) {
        (0.., ..0) => shift_rounding(u128::from(significand) * power, exponent.unsigned_abs().min(127)),
        (0.., 0..=10) => (u128::from(significand) << exponent) * power,
        (..0, -60..=70) => {
            let dividend = u128::from(significand) << exponent.max(0);
            let divisor = power << (-exponent).max(0);
            let quotient = dividend / divisor;
            quotient + u128::from(2 * (dividend - quotient * divisor) + (quotient & 1) > divisor)
        }
        _ => return None,
    };
    rounded.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use Dialect::{Lua51, Lua52};

    #[test]
    fn both_dialects_read_decimal_and_hexadecimal() {
        for (text, expected) in [
            ("0", 0.0),
            ("-0", -0.0),
            ("0.3", 0.3),
            ("5.", 5.0),
            (".5", 0.5),
            ("\x0b +12e-1\r\n", 1.2),
            ("9007199254740993", 9007199254740992.0),
            ("1e99999999999999999999", f64::INFINITY),
            ("-0XfF", -255.0),
            ("0x.8", 0.5),
            ("0x1.8p+1", 3.0),
            ("0x20000000000001", 9007199254740992.0),
            ("0x20000000000001.000000001", 9007199254740994.0),
            ("0x1p-1075", 0.0),
            ("0x1.01p-1075", 5e-324),
            ("0x1.fffffffffffff7p1023", f64::MAX),
            ("0x1.fffffffffffff8p1023", f64::INFINITY),
        ] {
            for dialect in [Lua51, Lua52] {
                assert_eq!(
                    parse(text.as_bytes(), dialect).map(f64::to_bits),
                    Some(expected.to_bits()),
                    "{text}"
                );
            }
        }
    }

    #[test]
    fn both_dialects_refuse_malformed_text() {
        for text in
            ["", " ", ".", "-", "1..", "1e", "1e+", "0x", "0x.", "0x1p", "- 1", "+-1", "1 2", "infi", "nan("]
        {
            assert_eq!(parse(text.as_bytes(), Lua51), None, "{text}");
            assert_eq!(parse(text.as_bytes(), Lua52), None, "{text}");
        }
    }

    #[test]
    fn only_lua_51_reads_names_and_stops_at_nul() {
        for (text, expected) in
            [("inf", "inf"), ("-Infinity", "-inf"), ("NaN(x_1)", "NaN"), ("12\0junk", "12")]
        {
            assert_eq!(parse(text.as_bytes(), Lua51).unwrap().to_string(), expected);
            assert_eq!(parse(text.as_bytes(), Lua52), None);
        }
    }

    #[test]
    fn every_digit_of_a_long_numeral_counts() {
        let zeros = "0".repeat(1_000_000);
        for (text, expected) in [
            (format!("0.{zeros}25e1000001"), 2.5),
            (format!("9007199254740993.{zeros}1"), 9007199254740994.0),
            (format!("0x3{zeros}p-4000000"), 3.0),
            (zeros, 0.0),
        ] {
            assert_eq!(parse(text.as_bytes(), Lua52), Some(expected));
        }
    }

    #[test]
    fn numbers_print_with_fourteen_digits() {
        for (number, expected) in [
            (0.0, "0"),
            (-0.0, "-0"),
            (-42.0, "-42"),
            (0.1 * 3.0, "0.3"),
            (1.0 / 3.0, "0.33333333333333"),
            (0.0001, "0.0001"),
            (0.00001234, "1.234e-05"),
            (99999999999999.0, "99999999999999"),
            (99999999999999.5, "1e+14"),
            (10000000000000.5, "10000000000000"),
            (100000000000015.0, "1.0000000000002e+14"),
            (5e-324, "4.9406564584125e-324"),
            (f64::MAX, "1.7976931348623e+308"),
            (f64::NEG_INFINITY, "-inf"),
            (f64::NAN, "nan"),
            (-f64::NAN, "-nan"),
        ] {
            let mut out = b"0".to_vec();
            write(number, &mut out);
            assert_eq!(str::from_utf8(&out[1..]), Ok(expected));
        }
    }

    fn halved(decimal: &str) -> String {
        let mut carry = 0;
        let mut halve = |digit: u32| {
            let value = 10 * std::mem::replace(&mut carry, digit % 2) + digit;
            char::from_digit(value / 2, 10).unwrap()
        };
        decimal.chars().map(|character| character.to_digit(10).map_or(character, &mut halve)).collect()
    }

    #[test]
    fn long_decimals_round_as_the_standard_parser_does() {
        let agree = |text: &str| assert_eq!(parse_decimal(text.as_bytes()), text.parse().ok(), "{text}");
        let edges = "0e99999999999 1e99999999999 1e-99999999999 5. .5 . 1e 1e+ 1.2.3 007 1E5 9007199254740993 \
            1.7976931348623158e308 1.7976931348623159e308 2.4703282292062327e-324 2.4703282292062328e-324 \
            2.4703282292062327208e-324 2.4703282292062327209e-324 1.797693134862315807937e308 \
            1.797693134862315807938e308 0.00000000000000000000 9999999999999999999999e-999";
        edges.split(' ').for_each(agree);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let digits: String = (0..random.usize(1..40)).map(|_| random.digit(10)).collect();
            agree(&format!("{digits}e{}", random.i32(-370..320)));
            // Halfway between two doubles, and a little above it.
            let halfway = u128::from(random.u64(1 << 53..1 << 54) | 1) << random.u32(..70);
            agree(&format!("{halfway}.{}{}", "0".repeat(random.usize(..900)), random.u8(..2)));
            // Half of an odd subnormal lies halfway between two others.
            let tiny = format!("{:.1100}", f64::from_bits(random.u64(..1 << 53) | 1));
            let halfway = halved(&tiny);
            agree(&halfway);
            agree(&halfway[..random.usize(320..halfway.len())]);
        }
    }

    #[test]
    fn seventeen_digits_round_trip() {
        for number in (-700..700).map(|power| 1.07f64.powi(power)) {
            let mut out = Vec::new();
            write_general(number, 17, &mut out);
            assert_eq!(parse(&out, Lua52), Some(number));
        }
    }
}
