//! `load`: code from a string or a reader function.

use super::{functions, register};
use crate::{
    bytecode::{self, Chunk},
    compile::{CompileError, compile},
    vm::{Args, Fault, Gc, Outcome, Place, Result, Str, Table, Value, Vm, one},
};
use std::sync::Arc;

/// The densest source takes about this long to compile.
const STEPS_PER_BYTE: usize = 12;
const STEPS_PER_CHUNK: usize = 600;

functions! { FUNCTIONS:
    "load" => load,
}

pub fn open(vm: &mut Vm, globals: Gc<Table>) -> Result<()> {
    register(vm, globals, &FUNCTIONS)?;
    vm.set_field(globals, "loadstring", &FUNCTIONS[0])
}

/// Whether `load` takes bytecode. It does not in a sandbox.
#[derive(Default)]
pub(super) struct AllowsBytecode(pub bool);

fn load(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (name, mode) = (args.optional(vm, 2, Args::bytes)?, args.optional(vm, 3, Args::bytes)?);
    let environment = args.all(vm).get(3).copied();
    let text = vm.coerce_to_string(args.get(vm, 1))?;
    let reader = if text.is_none() { args.function(vm, 1)? } else { Value::NIL };
    loaded(vm, |vm| {
        let code = text.map_or_else(|| read_pieces(vm, reader), Ok)?;
        let name = name.as_deref().unwrap_or(if text.is_some() { code.bytes() } else { b"=(load)" });
        load_chunk(vm, code.bytes(), 0, name, mode.as_deref(), environment)
    })
}

/// The results of `load` and its kin: the function, or nil and the error.
pub(super) fn loaded(vm: &mut Vm, load: impl FnOnce(&mut Vm) -> Result<Value>) -> Result<Outcome> {
    match vm.attempt(load) {
        Ok(function) => one(function),
        Err(fault) => vm.catch(fault).and_then(|error| vm.results([Value::NIL, error])),
    }
}

fn read_pieces(vm: &mut Vm, reader: Value) -> Result<Gc<Str>> {
    let text = vm.build_string(|vm| {
        loop {
            let piece = vm.call_one(reader, &[])?;
            if piece.is_nil() || piece.as_string().is_some_and(|piece| piece.bytes().is_empty()) {
                return Ok(());
            } else if !vm.push_text_of(piece)? {
                return Err(vm.error("reader function must return a string"));
            }
        }
    })?;
    Ok(text.as_string().expect("a string was built"))
}

/// Makes a function of source or bytecode, after its first `preamble` bytes. It runs no Lua code.
/// An `environment` becomes its first upvalue, however many it has.
pub fn load_chunk(
    vm: &mut Vm,
    code: &[u8],
    preamble: usize,
    name: &[u8],
    mode: Option<&[u8]>,
    environment: Option<Value>,
) -> Result<Value> {
    vm.charge(STEPS_PER_CHUNK + code.len().saturating_mul(STEPS_PER_BYTE))?;
    vm.charge(mode.map_or(0, <[u8]>::len))?;
    // The end of a `#!` line is not part of the preamble.
    let body = &code[preamble..];
    let body = body.strip_prefix(b"\n").filter(|_| preamble > 0).unwrap_or(body);
    let is_binary = bytecode::is_bytecode(body);
    let mode = if is_binary && !vm.extension::<AllowsBytecode>().0 { b"t" } else { mode.unwrap_or(b"bt") };
    let kind = if is_binary { "binary" } else { "text" };
    if !mode.contains(&kind.as_bytes()[0]) {
        return Err(vm.raise_text(format!(
            "attempt to load a {kind} chunk (mode is '{}')",
            String::from_utf8_lossy(mode)
        )));
    }
    let complain = |vm: &mut Vm, problem: String| {
        vm.raise_text([bytecode::short_name(name), problem.into_bytes()].concat())
    };
    let chunk = if is_binary {
        Chunk::load(body).map_err(|error| complain(vm, format!(": {error}")))?
    } else {
        match compile(code, preamble, vm.dialect, vm.heap.room(), vm.is_watched()) {
            Ok(chunk) => Chunk { name: name.to_vec(), ..chunk }.compacted(),
            Err(CompileError::Syntax(error)) => {
                let place = Place { file: bytecode::short_name(name), line: Some(error.line) };
                return Err(vm.raise_at(Some(place), error.message.as_bytes()));
            }
            Err(CompileError::TooLarge) => return Err(Fault::Memory),
        }
    };
    if chunk.dialect != vm.dialect {
        return Err(complain(vm, ": this bytecode is one of the game's files; use `dstlua run`".into()));
    }
    let function = vm.link(Arc::new(chunk), vm.globals.into())?;
    if let (Some(first), Some(environment)) = (function.upvalues().first(), environment) {
        first.get().set(environment);
    }
    Ok(function.into())
}
