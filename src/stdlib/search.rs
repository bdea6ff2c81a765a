//! `string.find`, `match`, `gmatch` and `gsub`.

use super::{
    pattern::{self, Capture, Matcher, PatternError},
    string::absolute,
};
use crate::{
    Dialect,
    vm::{Args, BYTES_PER_STEP, Fault, NOTHING, Outcome, Result, Type, Value, Vm, one},
};
use memchr::memmem;
use std::ops::Range;

/// One pattern at work on one subject.
struct Search<'a> {
    subject: &'a [u8],
    matcher: Matcher<'a>,
}

#[cold]
fn pattern_error(vm: &mut Vm, error: PatternError) -> Fault {
    if error == PatternError::OutOfSteps { Fault::Steps } else { vm.error(error.to_string()) }
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn new(vm: &mut Vm, subject: &'a [u8], pattern: &'a [u8]) -> Result<Self> {
        vm.charge(4 + pattern.len() / BYTES_PER_STEP)?;
        Ok(Self { subject, matcher: Matcher::new(subject, pattern, vm.dialect) })
    }

    #[inline(always)]
    fn find(&mut self, vm: &mut Vm, start: usize) -> Result<Option<Range<usize>>> {
        self.matcher.find(start, vm.steps()).map_err(|error| pattern_error(vm, error))
    }

    /// Capture `index`, from 0. Without captures, the first is the whole match.
    #[inline(always)]
    fn capture(&self, vm: &mut Vm, index: usize) -> Result<Value> {
        match self.matcher.capture(index).map_err(|error| pattern_error(vm, error))? {
            Capture::Text(range) => vm.string(&self.subject[range]),
            Capture::Position(offset) => Ok((offset + 1).into()),
        }
    }

    /// Pushes the captures, or at least `least` of them, and gives their number.
    #[inline(always)]
    fn push_captures(&self, vm: &mut Vm, least: usize) -> Result<usize> {
        let count = self.matcher.capture_count().max(least);
        (0..count).try_for_each(|index| self.capture(vm, index).and_then(|capture| vm.push(capture)))?;
        Ok(count)
    }

    #[inline(always)]
    fn results(&self, vm: &mut Vm) -> Result<Outcome> {
        if self.matcher.capture_count() <= 1 {
            one(self.capture(vm, 0)?)
        } else {
            self.push_captures(vm, 1).map(Outcome::Pushed)
        }
    }
}

/// Where a search from position `init` starts. Past the end, Lua 5.1 clamps and 5.2 finds nothing.
fn start_of(vm: &Vm, init: i64, length: usize) -> Option<usize> {
    let start = absolute(init, length).max(1) - 1;
    (start <= length as i64 || vm.dialect == Dialect::Lua51).then(|| start.min(length as i64) as usize)
}

/// The bytes that `string.find` finds. Its captures are pushed.
pub fn find_in(
    vm: &mut Vm,
    subject: &[u8],
    pattern: &[u8],
    init: i64,
    is_plain: bool,
) -> Result<Option<Range<usize>>> {
    let Some(start) = start_of(vm, init, subject.len()) else { return Ok(None) };
    vm.charge(pattern.len() / 2)?;
    if is_plain || pattern::is_plain(pattern, vm.dialect) {
        let rest = &subject[start..];
        let found =
            if let &[byte] = pattern { memchr::memchr(byte, rest) } else { memmem::find(rest, pattern) };
        vm.charge(found.unwrap_or(rest.len()) / if pattern.len() == 1 { 4 * BYTES_PER_STEP } else { 2 })?;
        return Ok(found.map(|offset| start + offset..start + offset + pattern.len()));
    }
    let mut search = Search::new(vm, subject, pattern)?;
    let found = search.find(vm, start)?;
    if found.is_some() {
        search.push_captures(vm, 0)?;
    }
    Ok(found)
}

pub(super) fn find(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (subject, pattern, init) = (&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?, args.integer_or(vm, 3, 1)?);
    let top = vm.top();
    // The positions come before the captures, but are known only after them.
    vm.results([Value::NIL; 2])?;
    let Some(found) = find_in(vm, subject, pattern, init, args.get(vm, 4).is_truthy())? else {
        return one(Value::NIL);
    };
    vm.values_from(top)[..2].copy_from_slice(&[(found.start + 1).into(), found.end.into()]);
    Ok(Outcome::Pushed(vm.top() - top))
}

pub(super) fn first_match(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (subject, pattern, init) = (&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?, args.integer_or(vm, 3, 1)?);
    let Some(start) = start_of(vm, init, subject.len()) else { return one(Value::NIL) };
    let mut search = Search::new(vm, subject, pattern)?;
    if search.find(vm, start)?.is_some() { search.results(vm) } else { one(Value::NIL) }
}

pub(super) fn gmatch(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let captures = [args.string(vm, 1)?.into(), args.string(vm, 2)?.into(), 0usize.into()];
    one(vm.new_native(next_match, captures)?)
}

/// Where the search goes on after `found`: an empty match must not be found again.
fn after(found: &Range<usize>) -> usize {
    found.end + usize::from(found.is_empty())
}

fn next_match(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let callee = args.callee(vm);
    let [subject, pattern, position] = callee.captures() else {
        unreachable!("`gmatch` captures three values")
    };
    let texts = [subject, pattern].map(|text| text.get().as_string());
    let [subject, pattern] = texts.each_ref().map(|text| text.as_ref().map_or(&[][..], |text| text.bytes()));
    let start = position.get().as_number().map_or(0, |start| start as usize);
    if start > subject.len() {
        return NOTHING;
    }
    vm.charge(4 + pattern.len() / BYTES_PER_STEP)?;
    let mut search = Search { subject, matcher: Matcher::unanchored(subject, pattern, vm.dialect) };
    let Some(found) = search.find(vm, start)? else { return NOTHING };
    position.set(after(&found).into());
    search.results(vm)
}

pub(super) fn gsub(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (subject, pattern) = (&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?);
    let most = args.integer_or(vm, 4, i64::MAX)?;
    let template = match args.get(vm, 3).type_of() {
        Type::String | Type::Number => Some(args.bytes(vm, 3)?),
        Type::Table | Type::Function => None,
        _ => return Err(vm.bad_argument(3, "string/function/table expected")),
    };
    let mut search = Search::new(vm, subject, pattern)?;
    // Lua 5.2 keeps the count unsigned, so a negative one means no limit.
    let most = if most < 0 && vm.dialect == Dialect::Lua52 { i64::MAX } else { most };
    let most = if search.matcher.is_anchored() { most.min(1) } else { most };
    let mut count = 0;
    let result = vm.build_string(|vm| {
        let (mut copied, mut start) = (0, 0);
        while count < most
            && start <= subject.len()
            && let Some(found) = search.find(vm, start)?
        {
            vm.push_text(&subject[copied..found.start])?;
            (copied, start, count) = (found.end, after(&found), count + 1);
            match template {
                Some(template) => expand(vm, &search, &subject[found], &template)?,
                None => substitute(vm, &search, &subject[found], args.get(vm, 3))?,
            }
        }
        vm.push_text(&subject[copied..])
    })?;
    vm.results([result, count.into()])
}

/// Writes a replacement string, with `%1` and its kin filled in.
fn expand(vm: &mut Vm, search: &Search, whole: &[u8], mut template: &[u8]) -> Result<()> {
    while let Some(percent) = template.iter().position(|&byte| byte == b'%') {
        vm.push_text(&template[..percent])?;
        match template.get(percent + 1).copied().unwrap_or(0) {
            b'0' => vm.push_text(whole)?,
            digit @ b'1'..=b'9' => match search
                .matcher
                .capture((digit - b'1').into())
                .map_err(|error| pattern_error(vm, error))?
            {
                Capture::Text(range) => vm.push_text(&search.subject[range])?,
                Capture::Position(offset) => _ = vm.push_text_of((offset + 1).into())?,
            },
            other if other == b'%' || vm.dialect == Dialect::Lua51 => vm.push_text(&[other])?,
            _ => return Err(vm.error("invalid use of '%' in replacement string")),
        }
        template = template.get(percent + 2..).unwrap_or_default();
    }
    vm.push_text(template)
}

/// Writes what a replacement table or function gives for the match.
fn substitute(vm: &mut Vm, search: &Search, whole: &[u8], replacement: Value) -> Result<()> {
    let value = if replacement.is_function() {
        vm.push(replacement)?;
        let count = search.push_captures(vm, 1)?;
        vm.call_for_one(count)?
    } else {
        let key = search.capture(vm, 0)?;
        vm.index(replacement, key)?
    };
    if !value.is_truthy() {
        vm.push_text(whole)
    } else if vm.push_text_of(value)? {
        Ok(())
    } else {
        Err(vm.error(format!("invalid replacement value (a {})", value.type_name())))
    }
}
