//! The formats of `read` and `lines`.

use super::stream::{StandardInput, Stream};
use crate::{
    number,
    stdlib::Output,
    vm::{Fault, Result, Value, Vm},
};
use std::io;

/// The longest numeral that `*n` takes.
const MAX_NUMERAL: usize = 1024;

pub enum Failure {
    Lua(Fault),
    System(io::Error),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Lua(fault)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::System(error)
    }
}

/// Pushes a value for each format, up to the first nil, and gives their number. The formats are
/// the arguments from `first_number` on.
pub fn read(
    vm: &mut Vm,
    stream: &mut Stream,
    count: usize,
    first_number: usize,
    format_at: impl Fn(&Vm, usize) -> Value,
) -> Result<usize, Failure> {
    if count == 0 {
        let line = read_line(vm, stream, false)?;
        vm.push(line)?;
        return Ok(1);
    }
    for index in 0..count {
        let format = format_at(vm, index);
        let value = match (format.as_number(), format.as_string().as_ref().map(|format| format.bytes())) {
            (Some(length), _) if length > -1.0 => read_bytes(vm, stream, length as usize)?,
            (_, Some([b'*', b'l', ..])) => read_line(vm, stream, false)?,
            (_, Some([b'*', b'L', ..])) => read_line(vm, stream, true)?,
            (_, Some([b'*', b'n', ..])) => read_number(vm, stream)?,
            (_, Some([b'*', b'a', ..])) => gather(vm, stream, |_| None)?,
            (_, Some([b'*', ..])) => Err(vm.bad_argument(first_number + index, "invalid format"))?,
            _ => Err(vm.bad_argument(first_number + index, "invalid option"))?,
        };
        vm.push(value)?;
        if value.is_nil() {
            return Ok(index + 1);
        }
    }
    Ok(count)
}

/// Shows `text`, and gives the next line of standard input unless that has ended.
pub fn prompt(vm: &mut Vm, text: &[u8]) -> Result<Option<Vec<u8>>> {
    _ = vm.extension::<Output>().0.write_all(text);
    let handle = vm.extension::<StandardInput>().0.clone();
    match handle.borrow_mut().as_mut().map(|stream| read_line(vm, stream, false)) {
        Some(Ok(line)) => Ok(line.as_string().map(|line| line.bytes().to_vec())),
        Some(Err(Failure::Lua(fault))) => Err(fault),
        Some(Err(Failure::System(_))) | None => Ok(None),
    }
}

/// Reads a string. `end` is shown each piece of the stream, and says for the last one how many of
/// its bytes to keep and how many more to skip.
#[inline]
fn gather(
    vm: &mut Vm,
    stream: &mut Stream,
    mut end: impl FnMut(&[u8]) -> Option<(usize, usize)>,
) -> Result<Value, Failure> {
    let mut outcome = Ok(());
    let text = vm.build_string(|vm| {
        loop {
            let piece = stream.peek(vm).unwrap_or_else(|error| {
                outcome = Err(error);
                &[]
            });
            let ending = if piece.is_empty() { Some((0, 0)) } else { end(piece) };
            let (kept, skipped) = ending.unwrap_or((piece.len(), 0));
            vm.push_text(&piece[..kept])?;
            stream.consume(kept + skipped);
            if ending.is_some() {
                return Ok(());
            }
        }
    })?;
    Ok(outcome.map(|()| text)?)
}

fn read_line(vm: &mut Vm, stream: &mut Stream, keeps_end: bool) -> Result<Value, Failure> {
    if stream.peek(vm)?.is_empty() {
        return Ok(Value::NIL);
    }
    gather(vm, stream, |piece| {
        memchr::memchr(b'\n', piece).map(|end| if keeps_end { (end + 1, 0) } else { (end, 1) })
    })
}

fn read_bytes(vm: &mut Vm, stream: &mut Stream, mut wanted: usize) -> Result<Value, Failure> {
    if stream.peek(vm)?.is_empty() {
        return Ok(Value::NIL);
    }
    gather(vm, stream, |piece| {
        let ending = (wanted <= piece.len()).then_some((wanted, 0));
        wanted = wanted.saturating_sub(piece.len());
        ending
    })
}

/// As C's `fscanf`, it takes bytes for as long as they could be the start of a numeral.
fn read_number(vm: &mut Vm, stream: &mut Stream) -> Result<Value, Failure> {
    let mut numeral = smallvec::SmallVec::<[u8; 64]>::new();
    let (mut is_hexadecimal, mut has_point, mut exponent_start) = (false, false, None);
    while let Some(&byte) = stream.peek(vm)?.first().filter(|_| numeral.len() < MAX_NUMERAL) {
        let is_significand = exponent_start.is_none();
        let exponent_mark = if is_hexadecimal { b'p' } else { b'e' };
        match byte.to_ascii_lowercase() {
            _ if numeral.is_empty() && number::is_space(byte) => {
                vm.charge(1)?;
                stream.consume(1);
                continue;
            }
            b'0'..=b'9' => {}
            b'a'..=b'f' if is_hexadecimal && is_significand => {}
            b'+' | b'-' if numeral.len() == exponent_start.unwrap_or(0) => {}
            b'x' if matches!(numeral[..], [b'0'] | [b'+' | b'-', b'0']) => is_hexadecimal = true,
            b'.' if is_significand && !has_point => has_point = true,
            mark if mark == exponent_mark && is_significand && numeral.iter().any(u8::is_ascii_digit) => {
                exponent_start = Some(numeral.len() + 1)
            }
            _ => break,
        }
        numeral.push(byte);
        stream.consume(1);
    }
    vm.charge(numeral.len())?;
    Ok(number::parse(&numeral, vm.dialect).into())
}
