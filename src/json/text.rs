//! Lua strings are bytes, and become text only on the way out.

use crate::{Advice, Spelling, vm::StringView};
use std::{borrow::Cow, fmt, str::FromStr};
use wide::u8x16;

type Decode = for<'a> fn(&'static encoding_rs::Encoding, &'a [u8]) -> (Cow<'a, str>, bool);
type Encode = for<'a> fn(&'static encoding_rs::Encoding, &'a str) -> Cow<'a, [u8]>;

/// How the bytes of Lua strings are read as text. Parse one from a WHATWG label such as `gbk`.
/// The default is UTF-8.
#[derive(Clone, Copy, Default)]
pub struct Encoding {
    /// The codec is reached through pointers, so that a program which never parses a label
    /// carries none of its tables.
    legacy: Option<(&'static encoding_rs::Encoding, Decode, Encode)>,
}

impl Encoding {
    pub(crate) fn is_utf8(self) -> bool {
        self.legacy.is_none()
    }

    /// The text, and whether any bytes had to become U+FFFD.
    pub(crate) fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        match self.legacy {
            Some((encoding, decode, _)) => decode(encoding, bytes),
            None => simdutf8::basic::from_utf8(bytes)
                .map_or_else(|_| (String::from_utf8_lossy(bytes), true), |text| (text.into(), false)),
        }
    }

    /// A length that the decoded text is sure to have.
    pub(super) fn least_decoded_length(self, bytes: &[u8]) -> usize {
        if !self.is_utf8() {
            return bytes.len() / 4;
        }
        let replacement =
            |invalid: &[u8]| if invalid.is_empty() { 0 } else { char::REPLACEMENT_CHARACTER.len_utf8() };
        match bytes.len() {
            short @ ..0x10_0000 => short,
            _ => bytes.utf8_chunks().map(|chunk| chunk.valid().len() + replacement(chunk.invalid())).sum(),
        }
    }

    /// The bytes that decode to `text`, if there are any.
    pub(crate) fn encode(self, text: &str) -> Option<Cow<'_, [u8]>> {
        let Some((encoding, decode, encode)) = self.legacy else { return Some(text.as_bytes().into()) };
        Some(encode(encoding, text)).filter(|bytes| decode(encoding, bytes).0 == text)
    }

    /// What to tell the user when `subject` is the first text that does not decode.
    pub(crate) fn warning(self, subject: &str, spelling: Spelling) -> String {
        let name = self.name();
        let advice = Advice::TryEncoding(if name == "GBK" { "big5" } else { "gbk" });
        format!("{subject} is not valid {name}, so some of it became U+FFFD{}", advice.worded(spelling))
    }

    /// The encoding's name, such as `GBK`.
    pub fn name(self) -> &'static str {
        self.legacy.map_or("UTF-8", |(encoding, ..)| encoding.name())
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(label: &str) -> Result<Self, String> {
        let decode: Decode = encoding_rs::Encoding::decode_without_bom_handling;
        let encode: Encode = |encoding, text| encoding.encode(text).0;
        match encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) {
            Some(encoding) => {
                Ok(Self { legacy: (encoding != encoding_rs::UTF_8).then_some((encoding, decode, encode)) })
            }
            None => Err(format!("unknown encoding '{label}'; try utf-8, gbk, big5 or windows-1251")),
        }
    }
}

impl fmt::Debug for Encoding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// Whether the string is UTF-8 and needs no escapes.
#[inline(always)]
pub(super) fn is_plain(string: StringView) -> bool {
    let bytes = if string.bytes().len() < StringView::HEAD { string.head() } else { string.bytes() };
    let (mut all_bits, mut escapes) = (u8x16::ZERO, u8x16::ZERO);
    let mut survey = |block: &[u8; 16]| {
        let block = u8x16::from_array(*block);
        all_bits |= block;
        escapes |= block.simd_le(0x1F) | block.simd_eq(b'"') | block.simd_eq(b'\\');
    };
    // The last block overlaps the one before it.
    bytes.as_chunks().0.iter().for_each(&mut survey);
    bytes.last_chunk().map(survey);
    escapes.to_bitmask() == 0
        && (all_bits.to_bitmask() == 0 || simdutf8::basic::from_utf8(string.bytes()).is_ok())
}
