//! The arguments of a native function, and PUC Lua's complaints about them.

use super::{Bytes, Fault, Gc, Native, Outcome, Result, Str, Table, Value, Vm};
use crate::{Dialect, bytecode::Origin};
use std::fmt::Display;

/// Arguments are numbered from 1. They stay on the stack, and so stay alive, for the whole call.
#[derive(Clone, Copy)]
pub struct Args {
    pub(super) base: u32,
    pub(super) count: u32,
}

impl Args {
    #[inline(always)]
    pub fn count(self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub fn all(self, vm: &Vm) -> &[Value] {
        &vm.stack.slots[self.base as usize..][..self.count()]
    }

    /// The running function, for its captures.
    #[inline(always)]
    pub fn callee(self, vm: &Vm) -> Gc<Native> {
        vm.stack
            .frames
            .last()
            .and_then(|frame| frame.function.as_native())
            .expect("a native function is running")
    }

    #[inline(always)]
    fn given(self, vm: &Vm, number: usize) -> Option<Value> {
        (number <= self.count()).then(|| vm.stack.slots[self.base as usize + number - 1])
    }

    /// The argument, or nil if there are fewer.
    #[inline(always)]
    pub fn get(self, vm: &Vm, number: usize) -> Value {
        self.given(vm, number).unwrap_or(Value::NIL)
    }

    /// The argument, which may be nil but not missing.
    #[inline(always)]
    pub fn any(self, vm: &mut Vm, number: usize) -> Result<Value> {
        self.given(vm, number).ok_or_else(|| vm.bad_argument(number, "value expected"))
    }

    /// The argument as `convert` sees it; else an error that `expected` was expected.
    #[inline(always)]
    pub fn typed<T>(
        self,
        vm: &mut Vm,
        number: usize,
        expected: &str,
        convert: impl FnOnce(Value) -> Option<T>,
    ) -> Result<T> {
        convert(self.get(vm, number)).ok_or_else(|| self.mismatch(vm, number, expected))
    }

    #[cold]
    pub fn mismatch(self, vm: &mut Vm, number: usize, expected: &str) -> Fault {
        let got = self.given(vm, number).map_or("no value", Value::type_name);
        vm.bad_argument(number, format_args!("{expected} expected, got {got}"))
    }

    #[inline(always)]
    pub fn table(self, vm: &mut Vm, number: usize) -> Result<Gc<Table>> {
        self.typed(vm, number, "table", Value::as_table)
    }

    #[inline(always)]
    pub fn function(self, vm: &mut Vm, number: usize) -> Result<Value> {
        self.typed(vm, number, "function", |value| value.is_function().then_some(value))
    }

    #[inline(always)]
    pub fn number(self, vm: &mut Vm, number: usize) -> Result<f64> {
        match self.get(vm, number).as_number() {
            Some(value) => Ok(value),
            None => self.coerced_number(vm, number),
        }
    }

    #[cold]
    fn coerced_number(self, vm: &mut Vm, number: usize) -> Result<f64> {
        vm.coerce_to_number(self.get(vm, number))?.ok_or_else(|| self.mismatch(vm, number, "number"))
    }

    /// The argument cut toward zero. Out of range it is the least integer, as on x86-64.
    #[inline(always)]
    pub fn integer(self, vm: &mut Vm, number: usize) -> Result<i64> {
        let value = self.number(vm, number)?;
        // SAFETY: the value is finite and fits.
        Ok(if value.abs() < i64::MAX as f64 { unsafe { value.to_int_unchecked() } } else { i64::MIN })
    }

    #[inline(always)]
    pub fn string(self, vm: &mut Vm, number: usize) -> Result<Gc<Str>> {
        match self.get(vm, number).as_string() {
            Some(string) => Ok(string),
            None => self.coerced_string(vm, number),
        }
    }

    #[cold]
    fn coerced_string(self, vm: &mut Vm, number: usize) -> Result<Gc<Str>> {
        let string =
            vm.coerce_to_string(self.get(vm, number))?.ok_or_else(|| self.mismatch(vm, number, "string"))?;
        // It takes the number's place, to stay alive like any other argument.
        vm.stack.slots[self.base as usize + number - 1] = string.into();
        Ok(string)
    }

    #[inline(always)]
    pub fn bytes(self, vm: &mut Vm, number: usize) -> Result<Bytes> {
        self.string(vm, number).map(Bytes)
    }

    /// `None` for a nil or missing argument, else what `read` makes of it.
    #[inline(always)]
    pub fn optional<T>(
        self,
        vm: &mut Vm,
        number: usize,
        read: impl FnOnce(Self, &mut Vm, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.get(vm, number).is_nil() { Ok(None) } else { read(self, vm, number).map(Some) }
    }

    #[inline(always)]
    pub fn integer_or(self, vm: &mut Vm, number: usize, default: i64) -> Result<i64> {
        Ok(self.optional(vm, number, Self::integer)?.unwrap_or(default))
    }
}

impl Vm {
    #[cold]
    pub fn bad_argument(&mut self, mut number: usize, problem: impl Display) -> Fault {
        let (origin, name) = self.call_name(self.thread, 0).unzip();
        let function = self.stack.frame().function;
        let modules = self.modules.filter(|_| self.dialect == Dialect::Lua52);
        let name = name.or_else(|| self.library_name(modules?, function)).unwrap_or(b"?".into());
        let name = String::from_utf8_lossy(&name);
        if origin == Some(Origin::Method) {
            number -= 1;
        }
        let message = match (number, self.dialect) {
            (0, Dialect::Lua51) => format!("calling '{name}' on bad self ({problem})"),
            (0, Dialect::Lua52) => format!("calling '{name}' on bad self"),
            _ => format!("bad argument #{number} to '{name}' ({problem})"),
        };
        // It may quote a script's text, which was decoded byte by byte.
        self.charge(message.len() / 2).err().unwrap_or_else(|| self.error(message))
    }

    /// A list of the arguments, with their number as `n`.
    pub fn pack(&mut self, args: Args) -> Result<Gc<Table>> {
        let table = self.heap.new_table_with(args.count(), 1)?;
        args.all(self).iter().enumerate().for_each(|(position, &value)| table.set_item(position, value));
        self.set_field(table, "n", args.count()).map(|()| table)
    }

    /// Ends a native function with these results.
    #[inline(always)]
    pub fn results<const COUNT: usize>(&mut self, values: [Value; COUNT]) -> Result<Outcome> {
        values.into_iter().try_for_each(|value| self.push(value))?;
        Ok(Outcome::Pushed(COUNT))
    }
}

/// Ends a native function with one result.
#[inline(always)]
pub fn one(value: impl Into<Value>) -> Result<Outcome> {
    Ok(Outcome::One(value.into()))
}

/// Ends a native function with no results.
pub const NOTHING: Result<Outcome> = Ok(Outcome::Pushed(0));
