//! Looks at running functions, for messages, tracebacks and the debug library.

use super::{
    Event, Gc, Place, Table, Thread, Value, Vm,
    stack::{Frame, Stack},
};
use crate::bytecode::{Opcode, Origin, short_name};
use std::collections::hash_map::Entry;

/// A function on a call stack.
pub struct Activation {
    pub function: Value,
    /// The line being run, for a Lua function that is not stripped.
    pub line: Option<u32>,
    pub is_tail_call: bool,
}

/// A variable of a running function.
pub struct Slot {
    pub name: Vec<u8>,
    index: usize,
}

impl Vm {
    fn with_stack<T>(&self, thread: Gc<Thread>, read: impl FnOnce(&Stack) -> T) -> T {
        if thread == self.thread { read(&self.stack) } else { read(&thread.stack.borrow()) }
    }

    /// Level 0 is the innermost function.
    fn frame_at(&self, thread: Gc<Thread>, level: usize) -> Option<Frame> {
        self.with_stack(thread, |stack| stack.frames.iter().rev().nth(level).copied())
    }

    pub fn depth(&self, thread: Gc<Thread>) -> usize {
        self.with_stack(thread, |stack| stack.frames.len())
    }

    pub fn activation(&self, thread: Gc<Thread>, level: usize) -> Option<Activation> {
        let frame = self.frame_at(thread, level)?;
        let line =
            frame.position().and_then(|(closure, pc)| closure.chunk().line_at(closure.prototype(), pc));
        Some(Activation { function: frame.function, line, is_tail_call: frame.is_tail_call })
    }

    /// Where the function at `level` is, if that is a Lua function.
    pub fn place_at(&self, level: usize) -> Option<Place> {
        let Activation { function, line, .. } = self.activation(self.thread, level)?;
        Some(Place { file: short_name(&function.as_closure()?.chunk().name), line })
    }

    /// The name by which the function at `level` was called.
    pub fn call_name(&mut self, thread: Gc<Thread>, level: usize) -> Option<(Origin, Vec<u8>)> {
        self.frame_at(thread, level).filter(|frame| !frame.is_tail_call)?;
        let (caller, pc) = self.frame_at(thread, level + 1)?.position()?;
        let instruction = caller.chunk().code_of(caller.prototype())[pc];
        let event = match instruction.opcode {
            Opcode::Call | Opcode::TailCall => {
                self.heap.steps -= caller.naming_cost();
                let variable = caller.chunk().describe_register(caller.prototype(), pc, instruction.a)?;
                return Some((variable.origin, variable.name.to_vec()));
            }
            Opcode::IterateCall => {
                let name =
                    if self.dialect == crate::Dialect::Lua51 { "(for generator)" } else { "for iterator" };
                return Some((Origin::Iterator, name.into()));
            }
            opcode => event_of(opcode)?,
        };
        Some((Origin::Metamethod, event.name().into()))
    }

    /// The name of a function in one of the `modules`, such as `table.sort`.
    pub fn library_name(&mut self, modules: Gc<Table>, function: Value) -> Option<Vec<u8>> {
        modules.pairs().find_map(|(module_name, module)| {
            let (module_name, module) = (module_name.as_string()?, module.as_table()?);
            self.heap.steps -= (module.items().len() + module.entries().len()) as i64;
            let name =
                module.pairs().find_map(|(name, value)| name.as_string().filter(|_| value == function))?;
            Some(if module_name.bytes() == b"_G" {
                name.bytes().to_vec()
            } else {
                [module_name.bytes(), b".", name.bytes()].concat()
            })
        })
    }

    /// Local variable `number` of the function at `level`, from 1; or its extra arguments, from -1.
    pub fn local(&self, thread: Gc<Thread>, level: usize, number: i64) -> Option<Slot> {
        let frame = self.frame_at(thread, level)?;
        let (closure, pc) = frame.position()?;
        let position = usize::try_from(number.unsigned_abs()).ok()?.checked_sub(1)?;
        if number < 0 {
            let mut extra = frame.slot as usize + 1 + usize::from(closure.parameters)..frame.base as usize;
            return Some(Slot { name: b"(*vararg)".into(), index: extra.nth(position)? });
        }
        let local = closure.prototype().locals_at(pc).nth(position)?;
        let name = closure.chunk().variable_name(local.name).to_vec();
        let index = frame.base as usize + usize::from(local.register);
        // Forged debug information must not reach the values of the function being called.
        let callee = level.checked_sub(1).and_then(|level| self.frame_at(thread, level));
        callee.is_none_or(|callee| index < callee.slot as usize).then_some(Slot { name, index })
    }

    pub fn get_slot(&self, thread: Gc<Thread>, slot: &Slot) -> Value {
        self.with_stack(thread, |stack| stack.slots[slot.index])
    }

    pub fn set_slot(&mut self, thread: Gc<Thread>, slot: &Slot, value: Value) {
        if thread == self.thread {
            self.stack.slots[slot.index] = value;
        } else {
            thread.stack.borrow_mut().slots[slot.index] = value;
        }
    }

    /// A number that stands for an object in the place of its address, which would differ from run
    /// to run and tell a script about the host.
    pub fn identity(&mut self, object: Value) -> u32 {
        // A light userdata is an identity already, and points to nothing.
        if object.is_object() { self.identity_of_address(object.address()) } else { object.bits() as u32 }
    }

    pub fn upvalue_identity(&mut self, upvalue: Gc<super::Upvalue>) -> u32 {
        self.identity_of_address(upvalue.as_ptr().cast())
    }

    fn identity_of_address(&mut self, address: *mut u8) -> u32 {
        let collector = &mut self.collector;
        match collector.identities.entry(address) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(place) => {
                collector.last_identity = collector.last_identity.wrapping_add(1);
                *place.insert(collector.last_identity)
            }
        }
    }

    /// The call stack of `thread` from `level` outwards, with the middle of a deep one left out.
    pub fn traceback(&mut self, thread: Gc<Thread>, level: usize) -> Vec<u8> {
        const INNERMOST: usize = 10;
        const OUTERMOST: usize = 11;
        let mut out = b"stack traceback:".to_vec();
        let depth = self.depth(thread);
        let mut hidden = level.saturating_add(INNERMOST)..depth.saturating_sub(OUTERMOST);
        if hidden.len() < 2 {
            hidden = depth..depth;
        }
        (level..hidden.start).for_each(|level| self.describe_level(thread, level, &mut out));
        if !hidden.is_empty() {
            out.extend(b"\n\t...");
        }
        (hidden.end..depth).for_each(|level| self.describe_level(thread, level, &mut out));
        out
    }

    fn describe_level(&mut self, thread: Gc<Thread>, level: usize, out: &mut Vec<u8>) {
        let Some(Activation { function, line, is_tail_call }) = self.activation(thread, level) else {
            return;
        };
        let closure = function.as_closure();
        let source = closure.map_or(b"[C]".into(), |closure| short_name(&closure.chunk().name));
        let line = line.map_or(String::new(), |line| format!("{line}:"));
        out.extend([b"\n\t", &source[..], b":", line.as_bytes(), b" in "].concat());
        let mut name = self.call_name(thread, level).map(|(_, name)| name);
        if name.is_none() && closure.is_none() {
            name = self.modules.and_then(|modules| self.library_name(modules, function));
        }
        match (name, closure.map(|closure| closure.chunk().defining_lines(closure.prototype())[0])) {
            (Some(name), _) => out.extend([b"function '", &name[..], b"'"].concat()),
            (None, Some(0)) => out.extend(b"main chunk"),
            (None, Some(line)) => {
                out.extend([b"function <", &source[..], format!(":{line}>").as_bytes()].concat())
            }
            (None, None) => out.push(b'?'),
        }
        if is_tail_call {
            out.extend(b"\n\t(...tail calls...)");
        }
    }
}

/// The event whose metamethod an instruction may call.
fn event_of(opcode: Opcode) -> Option<Event> {
    use Opcode::*;
    Some(match opcode {
        GetUpvalueField | GetField | GetItem | GetIndex | GetMethod => Event::Index,
        SetUpvalueField | SetField | SetItem | SetIndex => Event::NewIndex,
        Add | AddConstant | ConstantAdd => Event::Add,
        Subtract | SubtractConstant | ConstantSubtract => Event::Subtract,
        Multiply | MultiplyConstant | ConstantMultiply => Event::Multiply,
        Divide | DivideConstant | ConstantDivide => Event::Divide,
        Modulo | ModuloConstant => Event::Modulo,
        Power | PowerConstant => Event::Power,
        Negate => Event::Negate,
        Length => Event::Length,
        Concat => Event::Concat,
        JumpIfEqual | JumpUnlessEqual => Event::Equal,
        JumpIfLess | JumpUnlessLess | JumpIfLessConstant | JumpUnlessLessConstant => Event::Less,
        JumpIfGreaterConstant | JumpUnlessGreaterConstant => Event::Less,
        JumpIfAtMost | JumpUnlessAtMost | JumpIfAtMostConstant | JumpUnlessAtMostConstant => Event::AtMost,
        JumpIfAtLeastConstant | JumpUnlessAtLeastConstant => Event::AtMost,
        _ => return None,
    })
}
