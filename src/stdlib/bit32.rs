//! The `bit32` library.

use super::{functions, register};
use crate::vm::{Args, Gc, Outcome, Result, Table, Vm, one};

functions! { FUNCTIONS:
    "arshift" => arithmetic_shift,
    "band" => |vm, args| word(combine(vm, args, !0, |all, next| all & next)?),
    "bnot" => |vm, args| word(!unsigned(vm, args, 1)?),
    "bor" => |vm, args| word(combine(vm, args, 0, |all, next| all | next)?),
    "btest" => |vm, args| one(combine(vm, args, !0, |all, next| all & next)? != 0),
    "bxor" => |vm, args| word(combine(vm, args, 0, |all, next| all ^ next)?),
    "extract" => extract,
    "lrotate" => |vm, args| word(unsigned(vm, args, 1)?.rotate_left(args.integer(vm, 2)? as u32)),
    "lshift" => |vm, args| word(shift_left(unsigned(vm, args, 1)?, args.integer(vm, 2)?)),
    "replace" => replace,
    "rrotate" => |vm, args| word(unsigned(vm, args, 1)?.rotate_right(args.integer(vm, 2)? as u32)),
    "rshift" => |vm, args| word(shift_left(unsigned(vm, args, 1)?, args.integer(vm, 2)?.saturating_neg())),
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)
}

#[inline(always)]
fn word(bits: u32) -> Result<Outcome> {
    one(i64::from(bits))
}

/// The argument rounded to the nearest whole number, modulo 2^32.
#[inline(always)]
fn unsigned(vm: &mut Vm, args: Args, number: usize) -> Result<u32> {
    // Adding this leaves the whole part, in two's complement, in the low bits of the sum.
    const SHIFT: f64 = (3u64 << 51) as f64;
    Ok((args.number(vm, number)? + SHIFT).to_bits() as u32)
}

#[inline(always)]
fn combine(vm: &mut Vm, args: Args, start: u32, operator: fn(u32, u32) -> u32) -> Result<u32> {
    (1..args.count() + 1).try_fold(start, |all, number| Ok(operator(all, unsigned(vm, args, number)?)))
}

#[inline(always)]
fn shift_left(bits: u32, distance: i64) -> u32 {
    match distance {
        0..32 => bits << distance,
        -31..0 => bits >> -distance,
        _ => 0,
    }
}

fn arithmetic_shift(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (bits, distance) = (unsigned(vm, args, 1)?, args.integer(vm, 2)?);
    word(if distance < 0 {
        shift_left(bits, distance.saturating_neg())
    } else {
        (bits as i32 >> distance.min(31)) as u32
    })
}

/// The first bit and the mask of the field that arguments `number` and the next describe.
fn field(vm: &mut Vm, args: Args, number: usize) -> Result<(u32, u32)> {
    match (args.integer(vm, number)?, args.integer_or(vm, number + 1, 1)?) {
        (..0, _) => Err(vm.bad_argument(number, "field cannot be negative")),
        (_, ..=0) => Err(vm.bad_argument(number + 1, "width must be positive")),
        (first, width) if first.saturating_add(width) > 32 => {
            Err(vm.error("trying to access non-existent bits"))
        }
        (first, width) => Ok((first as u32, u32::MAX >> (32 - width) << first)),
    }
}

fn extract(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (bits, (first, mask)) = (unsigned(vm, args, 1)?, field(vm, args, 2)?);
    word((bits & mask) >> first)
}

fn replace(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (bits, new, (first, mask)) = (unsigned(vm, args, 1)?, unsigned(vm, args, 2)?, field(vm, args, 3)?);
    word(bits & !mask | new << first & mask)
}
