//! Takes the Lua out of a save file.

use crate::{Chunk, Error, ErrorKind, Limit, Limits, Result};
use base64::{Engine, engine::general_purpose::STANDARD};
use std::{borrow::Cow, fmt, io::Read};

/// The header of the game's save layer, before a space for plain text or a `D` for compressed.
pub(super) const HEADER: &[u8] = b"KLEI     1";
const PLAYER_MARK: u8 = 3;

enum Wrapper<'a> {
    /// Base64 of four little-endian words (1, 16, the plain length, the packed length) and a zlib stream.
    Compressed(&'a [u8]),
    /// A length, the Lua, and binary data.
    Player(&'a [u8]),
    /// The Lua and a NUL.
    Terminated(&'a [u8]),
}

fn wrapper_of(input: &[u8]) -> Option<Wrapper<'_>> {
    match (input.strip_prefix(HEADER), input) {
        (Some([b'D', encoded @ ..]), _) => Some(Wrapper::Compressed(encoded)),
        (_, [PLAYER_MARK, rest @ ..]) => Some(Wrapper::Player(rest)),
        // Half of the bytes of UTF-16 are NULs too.
        (_, [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..]) => None,
        (_, [source @ .., 0]) if !Chunk::is_bytecode(input) => Some(Wrapper::Terminated(source)),
        _ => None,
    }
}

pub(super) fn is_wrapped(input: &[u8]) -> bool {
    wrapper_of(input).is_some()
}

/// What is inside the wrapper, or all of `input` if there is none.
pub(super) fn unwrapped<'a>(input: &'a [u8], limits: &Limits) -> Result<Cow<'a, [u8]>> {
    match wrapper_of(input) {
        None => Ok(input.into()),
        Some(Wrapper::Terminated(source)) => Ok(source.into()),
        Some(Wrapper::Player(rest)) => {
            player(rest).map(Cow::from).ok_or_else(|| damaged("it is shorter than its header says"))
        }
        Some(Wrapper::Compressed(encoded)) => decompressed(encoded, limits).map(Cow::from),
    }
}

/// The server leaves some files empty, with or without their wrapper.
pub(super) fn has_text(input: &[u8], limits: &Limits) -> bool {
    unwrapped(input, limits)
        .is_ok_and(|text| !text.strip_prefix(HEADER).unwrap_or(&text).trim_ascii().is_empty())
}

pub(super) fn damaged(sign: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Syntax, format!("this save file is damaged or cut short: {sign}"))
}

/// The length is a stream of bits, highest first: a flag for four bytes instead of two, and then its
/// bytes from the lowest, of which the last has only seven bits.
fn player(rest: &[u8]) -> Option<&[u8]> {
    let (field, rest) = rest.split_at_checked(if rest.first()? & 0x80 == 0 { 2 } else { 4 })?;
    let mut bits = [0; 4];
    bits[..field.len()].copy_from_slice(field);
    let mut length = (u32::from_be_bytes(bits) << 1).to_be_bytes();
    length[field.len() - 1] >>= 1;
    rest.get(..u32::from_le_bytes(length) as usize)
}

fn decompressed(encoded: &[u8], limits: &Limits) -> Result<Vec<u8>> {
    let encoded = encoded.strip_suffix(b"\0").unwrap_or(encoded).trim_ascii();
    let packed = STANDARD.decode(encoded).map_err(|_| damaged("its base64 does not decode"))?;
    let (header, stream) = packed.split_first_chunk::<16>().ok_or_else(|| damaged("it has no header"))?;
    let length = u32::from_le_bytes(header.as_chunks().0[2]) as usize;
    if length > limits.source {
        return Err(Error::past(Limit::Source, limits));
    }
    let mut plain = Vec::new();
    match flate2::bufread::ZlibDecoder::new(stream).take(length as u64 + 1).read_to_end(&mut plain) {
        Ok(found) if found == length => Ok(plain),
        Ok(_) => Err(damaged("it does not unpack to the length that its header says")),
        Err(_) => Err(damaged("its compressed data does not unpack")),
    }
}
