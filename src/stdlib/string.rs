//! The `string` library, apart from searching.

use super::{
    format::{self, Argument, Specification},
    functions, register, search, to_string,
};
use crate::{
    Dialect,
    vm::{Args, Event, Gc, Outcome, Result, Table, Vm, one},
};
use std::ops::Range;

/// The most that one conversion of a number writes: 309 digits, 99 decimals and change.
const LONGEST_NUMBER: usize = 512;

functions! { FUNCTIONS:
    "byte" => byte,
    "char" => char,
    "dump" => dump,
    "find" => search::find,
    "format" => format,
    "gmatch" => search::gmatch,
    "gsub" => search::gsub,
    "len" => |vm, args| one(args.bytes(vm, 1)?.len()),
    "lower" => |vm, args| transform(vm, args, <[u8]>::make_ascii_lowercase),
    "match" => search::first_match,
    "rep" => repeat,
    "reverse" => |vm, args| transform(vm, args, <[u8]>::reverse),
    "sub" => sub,
    "upper" => |vm, args| transform(vm, args, <[u8]>::make_ascii_uppercase),
}

/// Fills `library`, and makes it the methods of strings.
pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)?;
    if vm.dialect == Dialect::Lua51 {
        vm.set_field(library, "gfind", vm.get_field(library, "gmatch"))?;
    }
    let (metatable, any_string) = (vm.heap.new_table_with(0, 1)?, vm.string("")?);
    vm.set_field(metatable, Event::Index.name(), library)?;
    vm.set_metatable(any_string, Some(metatable));
    Ok(())
}

/// A position that may count from the end, as one that counts from the start; at least 0.
#[inline(always)]
pub(super) fn absolute(position: i64, length: usize) -> i64 {
    if position >= 0 { position } else { (length as i64 + position + 1).max(0) }
}

/// The part of `length` items that `string.sub` takes for these positions.
#[inline(always)]
pub fn substring_range(first: i64, last: i64, length: usize) -> Range<usize> {
    let end = absolute(last, length).min(length as i64);
    (absolute(first, length).max(1) - 1).min(end) as usize..end as usize
}

fn sub(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let text = &*args.bytes(vm, 1)?;
    let range = substring_range(args.integer(vm, 2)?, args.integer_or(vm, 3, -1)?, text.len());
    one(vm.intern(&text[range])?)
}

fn byte(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let text = &*args.bytes(vm, 1)?;
    let first = absolute(args.integer_or(vm, 2, 1)?, text.len());
    let bytes = &text[substring_range(first, args.integer_or(vm, 3, first)?, text.len())];
    if let &[byte] = bytes {
        return one(usize::from(byte));
    } else if !vm.can_push(bytes.len()) {
        return Err(vm.error("stack overflow (string slice too long)"));
    }
    vm.charge(bytes.len())?;
    bytes.iter().try_for_each(|&byte| vm.push(usize::from(byte)))?;
    Ok(Outcome::Pushed(bytes.len()))
}

fn char(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let complaint = if vm.dialect == Dialect::Lua51 { "invalid value" } else { "value out of range" };
    one(vm.build_string(|vm| {
        (1..=args.count()).try_for_each(|number| {
            let byte =
                u8::try_from(args.integer(vm, number)?).map_err(|_| vm.bad_argument(number, complaint))?;
            vm.push_text(&[byte])
        })
    })?)
}

fn dump(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let closure =
        args.function(vm, 1)?.as_closure().ok_or_else(|| vm.error("unable to dump given function"))?;
    vm.charge(200 + 2 * closure.chunk().size())?;
    let (chunk, index) = (closure.chunk(), closure.prototype_index());
    let is_whole = index == chunk.main() && chunk.profile == 0;
    one(vm.string(if is_whole { chunk.dump(false) } else { chunk.extract(index).dump(false) })?)
}

#[inline(always)]
fn transform(vm: &mut Vm, args: Args, change: fn(&mut [u8])) -> Result<Outcome> {
    let text = &*args.bytes(vm, 1)?;
    one(vm.build_string(|vm| {
        let start = vm.text.len();
        vm.push_text(text).map(|()| change(&mut vm.text[start..]))
    })?)
}

fn repeat(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (text, count) = (&*args.bytes(vm, 1)?, args.integer(vm, 2)?);
    let separator = match vm.dialect {
        Dialect::Lua51 => None,
        Dialect::Lua52 => args.optional(vm, 3, Args::bytes)?,
    };
    let separator = separator.as_deref().unwrap_or_default();
    let total = (i128::from(count) * (text.len() + separator.len()) as i128 - separator.len() as i128).max(0);
    if total > i64::MAX.into() {
        return Err(vm.error("resulting string too large"));
    }
    one(vm.build_string(|vm| {
        let (start, total) = (vm.text.len(), usize::try_from(total).unwrap_or(usize::MAX));
        vm.reserve_text(total)?;
        if count > 0 {
            vm.text.extend_from_slice(text);
            vm.text.extend_from_slice(if count > 1 { separator } else { &[] });
        }
        while let written = vm.text.len() - start
            && written < total
        {
            vm.text.extend_from_within(start..start + written.min(total - written));
        }
        Ok(())
    })?)
}

fn format(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let mut template = &*args.bytes(vm, 1)?;
    let mut number = 1;
    one(vm.build_string(|vm| {
        while let Some(percent) = template.iter().position(|&byte| byte == b'%') {
            let is_escaped = template.get(percent + 1) == Some(&b'%');
            vm.push_text(&template[..percent + usize::from(is_escaped)])?;
            template = &template[percent + 1..];
            number += usize::from(!is_escaped);
            template = &template[if is_escaped { 1 } else { convert(vm, args, number, template)? }..];
        }
        vm.push_text(template)
    })?)
}

/// Writes argument `number` by the specification that `template` starts with, and gives its length.
fn convert(vm: &mut Vm, args: Args, number: usize, template: &[u8]) -> Result<usize> {
    if number > args.count() {
        return Err(vm.bad_argument(number, "no value"));
    }
    let dialect = vm.dialect;
    let (specification, length) =
        Specification::parse(template, dialect).map_err(|error| vm.error(error.message(dialect)))?;
    match specification.argument() {
        Argument::Number => {
            let (value, start) = (args.number(vm, number)?, vm.text.len());
            vm.reserve_text_unpaid(LONGEST_NUMBER)?;
            specification
                .write_number(value, &mut vm.text)
                .map_err(|error| vm.bad_argument(number, error))?;
            // Long digit strings take big-number arithmetic, and so do extreme exponents.
            let is_ordinary = value == 0.0 || (1e-10..1e18).contains(&value.abs());
            vm.charge(if is_ordinary { 10 } else { 1000 } + 8 * (vm.text.len() - start))?;
        }
        Argument::Text => {
            let text = match dialect {
                Dialect::Lua51 => args.string(vm, number)?,
                Dialect::Lua52 => {
                    let text = to_string(vm, args.get(vm, number))?;
                    vm.coerce_to_string(text)?.ok_or_else(|| vm.error("'__tostring' must return a string"))?
                }
            };
            vm.reserve_text(text.bytes().len().max(99))?;
            specification.write_string(text.bytes(), &mut vm.text);
        }
        Argument::Quoted => {
            let text = &*args.bytes(vm, number)?;
            vm.charge(text.len())?;
            vm.reserve_text(text.len().saturating_mul(4).saturating_add(2))?;
            format::write_quoted(text, dialect, &mut vm.text);
        }
    }
    Ok(length)
}
