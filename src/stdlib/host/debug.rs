//! `debug`, without hooks. Only Lua functions have locals and upvalues to show, so that a script
//! cannot change what a native function relies on.

use super::{prompt, write_error};
use crate::{
    bytecode::short_name,
    stdlib::{base::metatable_argument, functions, load_chunk, register},
    vm::{
        Activation, Args, Closure, Gc, NOTHING, Outcome, Result, Slot, Table, Thread, Unpacked, Upvalue,
        Value, Vm, one,
    },
};
use std::cell::Cell;

functions! { FUNCTIONS:
    "debug" => converse,
    "getinfo" => get_info,
    "getlocal" => get_local,
    "getmetatable" => |vm, args| args.any(vm, 1).and_then(|value| one(vm.metatable_of(value))),
    "getregistry" => |vm, _| vm.registry().and_then(one),
    "getupvalue" => get_upvalue,
    "getuservalue" => |vm, args| one(args.get(vm, 1).as_userdata().map(|it| it.user_value.get())),
    "setlocal" => set_local,
    "setmetatable" => set_metatable,
    "setupvalue" => set_upvalue,
    "setuservalue" => set_user_value,
    "traceback" => traceback,
    "upvalueid" => upvalue_id,
    "upvaluejoin" => join_upvalues,
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)
}

/// The optional first argument, and the number of the one after it.
fn thread_argument(vm: &Vm, args: Args) -> (Gc<Thread>, usize) {
    args.get(vm, 1).as_thread().map_or((vm.running_thread(), 1), |thread| (thread, 2))
}

/// The argument as a level of `thread`, if there is such a level.
fn level_argument(vm: &mut Vm, args: Args, thread: Gc<Thread>, number: usize) -> Result<Option<usize>> {
    Ok(usize::try_from(args.integer(vm, number)?).ok().filter(|&level| level < vm.depth(thread)))
}

fn get_info(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (thread, first) = thread_argument(vm, args);
    let (subject, options) = (args.get(vm, first), args.optional(vm, first + 1, Args::bytes)?);
    let (mut activation, mut level) =
        (Activation { function: subject, line: None, is_tail_call: false }, None);
    if vm.coerce_to_number(subject)?.is_some() {
        level = level_argument(vm, args, thread, first)?;
        let Some(found) = level.and_then(|level| vm.activation(thread, level)) else {
            return one(Value::NIL);
        };
        activation = found;
    } else if !subject.is_function() {
        return Err(vm.bad_argument(first, "function or level expected"));
    }
    let (info, function) = (vm.heap.new_table()?, activation.function);
    for option in options.as_deref().unwrap_or(b"flnStu") {
        match option {
            b'f' => vm.set_field(info, "func", function),
            b'l' => vm.set_field(info, "currentline", activation.line.map_or(-1, i64::from)),
            b'L' => describe_lines(vm, info, function),
            b'n' => {
                let (origin, name) = level.and_then(|level| vm.call_name(thread, level)).unzip();
                name.map_or(Ok(()), |name| set_text(vm, info, "name", name))?;
                set_text(vm, info, "namewhat", origin.map_or("", |origin| origin.word()))
            }
            b'S' => describe_source(vm, info, function),
            b't' => vm.set_field(info, "istailcall", activation.is_tail_call),
            b'u' => describe_signature(vm, info, function),
            _ => Err(vm.bad_argument(first + 1, "invalid option")),
        }?;
    }
    one(info)
}

fn set_text(vm: &mut Vm, table: Gc<Table>, name: &str, text: impl AsRef<[u8]>) -> Result<()> {
    vm.string(text).and_then(|text| vm.set_field(table, name, text))
}

fn describe_source(vm: &mut Vm, info: Gc<Table>, function: Value) -> Result<()> {
    let closure = function.as_closure();
    let source = closure.as_ref().map_or(&b"=[C]"[..], |closure| &closure.chunk().name);
    let [first, last] =
        closure.map_or([-1; 2], |it| it.chunk().defining_lines(it.prototype()).map(i64::from));
    let what = match first {
        -1 => "C",
        0 => "main",
        _ => "Lua",
    };
    set_text(vm, info, "source", source)?;
    set_text(vm, info, "short_src", short_name(source))?;
    set_text(vm, info, "what", what)?;
    vm.set_field(info, "linedefined", first)?;
    vm.set_field(info, "lastlinedefined", last)
}

fn describe_signature(vm: &mut Vm, info: Gc<Table>, function: Value) -> Result<()> {
    let closure = function.as_closure();
    let prototype = closure.as_ref().map(|closure| closure.prototype());
    vm.set_field(info, "nups", prototype.map_or(0, |it| it.captures.len()))?;
    vm.set_field(info, "nparams", prototype.map_or(0, |it| usize::from(it.parameters)))?;
    vm.set_field(info, "isvararg", prototype.is_none_or(|it| it.is_vararg))
}

fn describe_lines(vm: &mut Vm, info: Gc<Table>, function: Value) -> Result<()> {
    let Some(closure) = function.as_closure() else { return Ok(()) };
    let (lines, prototype) = (vm.heap.new_table()?, closure.prototype());
    vm.charge(prototype.code.range().len())?;
    for line in (0..prototype.code.range().len()).filter_map(|pc| closure.chunk().line_at(prototype, pc)) {
        lines.set_integer(&mut vm.heap, line.into(), Value::TRUE)?;
    }
    vm.set_field(info, "activelines", lines)
}

/// The variable that a level and an index name, from argument `first` on.
fn find_local(vm: &mut Vm, args: Args, thread: Gc<Thread>, first: usize) -> Result<Option<Slot>> {
    let level = level_argument(vm, args, thread, first)?;
    let level = level.ok_or_else(|| vm.bad_argument(first, "level out of range"))?;
    args.integer(vm, first + 1).map(|index| vm.local(thread, level, index))
}

fn get_local(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (thread, first) = thread_argument(vm, args);
    if args.get(vm, first).is_function() {
        let (closure, position) = (args.get(vm, first).as_closure(), position_argument(vm, args, first + 1)?);
        let name = closure.as_ref().and_then(|closure| {
            let prototype = closure.prototype();
            let parameter = prototype.locals.iter().take(prototype.parameters.into()).nth(position)?;
            Some(closure.chunk().variable_name(parameter.name))
        });
        return one(name.map(|name| vm.string(name)).transpose()?);
    }
    let Some(slot) = find_local(vm, args, thread, first)? else { return one(Value::NIL) };
    let results = [vm.string(&slot.name)?, vm.get_slot(thread, &slot)];
    vm.results(results)
}

fn set_local(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (thread, first) = thread_argument(vm, args);
    let (slot, value) = (find_local(vm, args, thread, first)?, args.any(vm, first + 2)?);
    let Some(slot) = slot else { return one(Value::NIL) };
    vm.set_slot(thread, &slot, value);
    vm.string(slot.name).and_then(one)
}

/// An index that counts from 1, as a position. One below 1 is beyond the end of anything.
fn position_argument(vm: &mut Vm, args: Args, number: usize) -> Result<usize> {
    Ok(usize::try_from(args.integer(vm, number)?.saturating_sub(1)).unwrap_or(usize::MAX))
}

/// Where a closure keeps one of its upvalues.
struct UpvaluePlace(Gc<Closure>, usize);

impl UpvaluePlace {
    fn cell(&self) -> &Cell<Gc<Upvalue>> {
        &self.0.upvalues()[self.1]
    }
}

/// The name and the place of the upvalue that a function and an index name, from argument `first` on.
fn find_upvalue(vm: &mut Vm, args: Args, first: usize) -> Result<Option<(Value, UpvaluePlace)>> {
    let (position, function) = (position_argument(vm, args, first + 1)?, args.function(vm, first)?);
    let Some(closure) = function.as_closure().filter(|it| position < it.upvalues().len()) else {
        return Ok(None);
    };
    let name = vm.string(closure.chunk().variable_name(closure.prototype().captures[position].name))?;
    Ok(Some((name, UpvaluePlace(closure, position))))
}

fn existing_upvalue(vm: &mut Vm, args: Args, first: usize) -> Result<UpvaluePlace> {
    let found = find_upvalue(vm, args, first)?;
    found.map(|(_, place)| place).ok_or_else(|| vm.bad_argument(first + 1, "invalid upvalue index"))
}

fn get_upvalue(vm: &mut Vm, args: Args) -> Result<Outcome> {
    find_upvalue(vm, args, 1)?.map_or(NOTHING, |(name, place)| vm.results([name, place.cell().get().get()]))
}

fn set_upvalue(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let value = args.any(vm, 3)?;
    let Some((name, place)) = find_upvalue(vm, args, 1)? else { return NOTHING };
    place.cell().get().set(value);
    one(name)
}

fn upvalue_id(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let upvalue = existing_upvalue(vm, args, 1)?.cell().get();
    one(Value::light_userdata(vm.upvalue_identity(upvalue)))
}

fn join_upvalues(vm: &mut Vm, args: Args) -> Result<Outcome> {
    existing_upvalue(vm, args, 1)?.cell().set(existing_upvalue(vm, args, 3)?.cell().get());
    NOTHING
}

fn set_metatable(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (value, metatable) = (args.get(vm, 1), metatable_argument(vm, args)?);
    vm.set_metatable(value, metatable);
    one(value)
}

fn set_user_value(vm: &mut Vm, args: Args) -> Result<Outcome> {
    if matches!(args.get(vm, 1).unpack(), Unpacked::LightUserdata) {
        return Err(vm.bad_argument(1, "full userdata expected, got light userdata"));
    }
    let userdata = args.typed(vm, 1, "userdata", Value::as_userdata)?;
    userdata.user_value.set(args.optional(vm, 2, Args::table)?.into());
    one(userdata)
}

fn traceback(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (thread, first) = thread_argument(vm, args);
    let message = match vm.coerce_to_string(args.get(vm, first))? {
        Some(message) => [message.bytes(), b"\n"].concat(),
        None if args.get(vm, first).is_nil() => Vec::new(),
        None => return one(args.get(vm, first)),
    };
    let level = args.integer_or(vm, first + 1, (thread == vm.running_thread()).into())?;
    let levels = vm.traceback(thread, level.try_into().unwrap_or(usize::MAX));
    vm.string([message, levels].concat()).and_then(one)
}

/// Runs lines of standard input, up to one that says `cont`.
fn converse(vm: &mut Vm, _: Args) -> Result<Outcome> {
    loop {
        _ = write_error(vm, b"lua_debug> ");
        let Some(line) = prompt(vm, b"")?.filter(|line| line.trim_ascii() != b"cont") else { return NOTHING };
        let outcome = vm.attempt(|vm| {
            let command = load_chunk(vm, &line, 0, b"=(debug command)", None, None)?;
            vm.call_one(command, &[])
        });
        if let Err(fault) = outcome {
            let message = vm.catch(fault).and_then(|error| vm.coerce_to_string(error))?;
            _ = write_error(
                vm,
                &[message.as_ref().map_or(&b"(no error message)"[..], Gc::bytes), b"\n"].concat(),
            );
        }
    }
}
