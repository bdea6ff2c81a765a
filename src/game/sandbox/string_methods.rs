//! The methods that the game adds to strings.

use crate::{
    stdlib::{self, find_in, functions, substring_range},
    vm::{Args, Bytes, Gc, Outcome, Result, Table, Value, Vm, one},
};
use std::ops::Range;

functions! { FUNCTIONS:
    "findall" => find_all,
    "rfind" => find_last,
    "rfind_plain" => find_last_plain,
    "split" => split,
    "utf8char" => from_code_points,
    "utf8len" => |vm, args| one(character_starts(&text(vm, args)?).count()),
    "utf8lower" => |vm, args| change_case(vm, args, str::to_lowercase),
    "utf8sub" => substring,
    "utf8upper" => |vm, args| change_case(vm, args, str::to_uppercase),
}

/// Gives strings the methods that they have in the game.
pub fn open(vm: &mut Vm) -> Result<()> {
    let library = vm.heap.new_table_with(0, 32)?;
    stdlib::open_string(vm, library)?;
    add_to(vm, library)
}

pub fn add_to(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    stdlib::register(vm, library, &FUNCTIONS)
}

fn append(vm: &mut Vm, list: Gc<Table>, value: Value) -> Result<()> {
    let length = list.length(&mut vm.heap)?;
    list.set_integer(&mut vm.heap, length as i64 + 1, value)
}

fn positions(found: Range<usize>) -> [Value; 2] {
    [(found.start + 1).into(), found.end.into()]
}

/// Hands `each` the successive matches. As in the game, an empty match is found for ever.
fn each_match(
    vm: &mut Vm,
    (subject, pattern): (&[u8], &[u8]),
    (mut init, is_plain): (i64, bool),
    mut each: impl FnMut(&mut Vm, Range<usize>) -> Result<()>,
) -> Result<()> {
    let top = vm.top();
    while let Some(found) = find_in(vm, subject, pattern, init, is_plain)? {
        vm.truncate(top);
        vm.charge(8)?;
        init = found.end as i64 + 1;
        each(vm, found)?;
    }
    Ok(())
}

fn each_found(vm: &mut Vm, args: Args, each: impl FnMut(&mut Vm, Range<usize>) -> Result<()>) -> Result<()> {
    let (texts, init) = ((&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?), args.integer_or(vm, 3, 1)?);
    each_match(vm, texts, (init, args.get(vm, 4).is_truthy()), each)
}

fn split(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let subject = &*args.bytes(vm, 1)?;
    let separators = if args.get(vm, 2).is_truthy() { &*args.bytes(vm, 2)? } else { b":" };
    let fields = vm.heap.new_table()?;
    each_match(vm, (subject, &[b"[^", separators, b"]+"].concat()), (1, false), |vm, found| {
        vm.string(&subject[found]).and_then(|field| append(vm, fields, field))
    })?;
    one(fields)
}

fn find_all(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let matches = vm.heap.new_table()?;
    each_found(vm, args, |vm, found| {
        vm.heap.new_list(&positions(found)).and_then(|pair| append(vm, matches, pair.into()))
    })?;
    one(matches)
}

fn find_last(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let mut last = None;
    each_found(vm, args, |_, found| {
        last = Some(found);
        Ok(())
    })?;
    last.map_or(one(Value::NIL), |found| vm.results(positions(found)))
}

fn find_last_plain(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (subject, query, init) = (&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?, args.integer_or(vm, 3, 1)?);
    vm.charge(subject.len() / 2 + query.len())?;
    // `init` is a position in the reversed subject.
    let end = substring_range(init, -1, subject.len()).len();
    let found = memchr::memmem::rfind(&subject[..end], query);
    found.map_or(one(Value::NIL), |start| vm.results(positions(start..start + query.len())))
}

/// The first argument, paid for as if each byte were looked at.
fn text(vm: &mut Vm, args: Args) -> Result<Bytes> {
    let text = args.bytes(vm, 1)?;
    vm.charge(text.len()).map(|()| text)
}

fn character_starts(text: &[u8]) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(|&offset| offset == 0 || text[offset] & 0xC0 != 0x80)
}

fn substring(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let text = &*text(vm, args)?;
    let characters =
        substring_range(args.integer(vm, 2)?, args.integer_or(vm, 3, -1)?, character_starts(text).count());
    let offset = |character| character_starts(text).nth(character).unwrap_or(text.len());
    one(vm.string(&text[offset(characters.start)..offset(characters.end)])?)
}

fn change_case(vm: &mut Vm, args: Args, change: fn(&str) -> String) -> Result<Outcome> {
    let text = &*text(vm, args)?;
    vm.charge(8 * text.len())?;
    one(vm.build_string(|vm| {
        text.utf8_chunks().try_for_each(|chunk| {
            vm.push_text(change(chunk.valid()).as_bytes())?;
            vm.push_text(chunk.invalid())
        })
    })?)
}

fn from_code_points(vm: &mut Vm, args: Args) -> Result<Outcome> {
    one(vm.build_string(|vm| {
        (1..=args.count()).try_for_each(|number| {
            let character = args.integer(vm, number)?.try_into().ok().and_then(char::from_u32);
            let character = character.ok_or_else(|| vm.bad_argument(number, "invalid value"))?;
            vm.push_text(character.encode_utf8(&mut [0; 4]).as_bytes())
        })
    })?)
}
