//! Functions: linked code, Lua closures with their upvalues, and functions written in Rust.

use super::{Args, Gc, Heap, Result, Value, Vm, call::Step, object::Mark};
use crate::bytecode::{Capture, Chunk, Constant, Instruction, Prototype};
use std::{cell::Cell, ptr, slice, sync::Arc};

/// A chunk as one state runs it.
#[repr(C)]
pub struct Program {
    pub(super) mark: Mark,
    pub chunk: Arc<Chunk>,
    pub(super) constants: Box<[Value]>,
    /// The state's own copy, since running corrects the hints in it.
    code: Box<[Cell<Instruction>]>,
}

impl Program {
    /// The memory that a program of `chunk` holds outside the heap.
    pub(super) fn owned_size(chunk: &Chunk) -> usize {
        chunk.size() + chunk.constants.len() * size_of::<Value>() + size_of_val(&*chunk.code)
    }
}

/// A Lua function. What a call needs from its prototype is copied here; its upvalues follow.
#[repr(C)]
pub struct Closure {
    mark: Mark,
    pub(super) parameters: u8,
    pub(super) registers: u8,
    pub(super) is_vararg: bool,
    upvalue_count: u16,
    /// The steps that a call costs: enough for each instruction to run once.
    pub(super) cost: u32,
    index: u32,
    pub(super) code: *mut Instruction,
    pub(super) constants: *const Value,
    pub program: Gc<Program>,
}

impl Closure {
    pub fn chunk(&self) -> &Chunk {
        &self.program.chunk
    }

    pub fn prototype_index(&self) -> usize {
        self.index as usize
    }

    /// The steps that naming one of its registers costs, which reads all its code and locals.
    pub(super) fn naming_cost(&self) -> i64 {
        i64::from(self.cost) + self.prototype().locals.len() as i64
    }

    pub fn prototype(&self) -> &Prototype {
        &self.chunk().prototypes[self.prototype_index()]
    }
}

impl Gc<Closure> {
    #[inline(always)]
    pub fn upvalues(&self) -> &[Cell<Gc<Upvalue>>] {
        // SAFETY: `new_closure` put this many behind the header.
        unsafe { slice::from_raw_parts(self.tail(), self.upvalue_count.into()) }
    }

    pub(super) fn size(self) -> usize {
        size_of::<Closure>() + size_of_val(self.upvalues())
    }
}

/// A captured variable. While it is in scope it is *open* and lives on its thread's stack.
#[repr(C)]
pub struct Upvalue {
    pub(super) mark: Mark,
    /// Points into the stack, or at `closed`.
    pub(super) location: Cell<*mut Value>,
    closed: Cell<Value>,
}

impl Upvalue {
    #[inline(always)]
    pub fn get(&self) -> Value {
        // SAFETY: a stack moves or ends only after telling its open upvalues.
        unsafe { *self.location.get() }
    }

    #[inline(always)]
    pub fn set(&self, value: Value) {
        // SAFETY: as in `get`.
        unsafe { *self.location.get() = value }
    }

    #[inline(always)]
    pub(super) fn close(&self) {
        self.closed.set(self.get());
        self.location.set(self.closed.as_ptr());
    }
}

impl Heap {
    #[inline(always)]
    pub(super) fn new_open_upvalue(&mut self, location: *mut Value) -> Result<Gc<Upvalue>> {
        self.new_object(
            Upvalue { mark: Mark::fresh(), location: location.into(), closed: Value::NIL.into() },
            0,
        )
    }
}

pub type NativeFunction = fn(&mut Vm, Args) -> Result<Outcome>;

/// How a native function ends.
pub enum Outcome {
    One(Value),
    /// Returns this many values from the top of the stack.
    Pushed(usize),
    /// The function has passed control on, as `pcall` and `yield` do.
    Then(Step),
}

/// What the interpreter may do in the place of calling an iterator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Iteration {
    Call,
    /// The function behaves as `next`.
    Pairs,
    /// The function behaves as the iterator of `ipairs`.
    Items,
}

/// A function written in Rust. Library functions are statics; one made at run time is followed by
/// the values that it captures.
#[repr(C)]
pub struct Native {
    mark: Mark,
    pub(super) iteration: Iteration,
    capture_count: u8,
    pub(super) function: NativeFunction,
    pub name: &'static str,
}

// SAFETY: the only cell is the mark, and a static's mark is permanent and never written.
unsafe impl Sync for Native {}

impl Native {
    pub const fn new(name: &'static str, function: NativeFunction) -> Self {
        Self { mark: Mark::permanent(), iteration: Iteration::Call, capture_count: 0, function, name }
    }

    pub const fn iterating(self, iteration: Iteration) -> Self {
        Self { iteration, ..self }
    }
}

impl From<&'static Native> for Value {
    fn from(native: &'static Native) -> Self {
        // SAFETY: a static outlives every state, and is only read.
        unsafe { Gc::from_raw(ptr::from_ref(native).cast_mut()) }.into()
    }
}

impl Gc<Native> {
    #[inline(always)]
    pub fn captures(&self) -> &[Cell<Value>] {
        // SAFETY: `new_native` put this many behind the header; a static has none.
        unsafe { slice::from_raw_parts(self.tail(), self.capture_count.into()) }
    }

    pub(super) fn size(self) -> usize {
        size_of::<Native>() + size_of_val(self.captures())
    }
}

impl Vm {
    pub fn new_native<const COUNT: usize>(
        &mut self,
        function: NativeFunction,
        captures: [Value; COUNT],
    ) -> Result<Value> {
        const { assert!(COUNT < 256) };
        let header = Native { mark: Mark::fresh(), capture_count: COUNT as u8, ..Native::new("?", function) };
        let native = self.heap.new_object(header, size_of_val(&captures))?;
        // SAFETY: the block has room for the captures behind the header.
        unsafe { native.tail::<[Value; COUNT]>().write(captures) };
        Ok(native.into())
    }

    /// The main function of `chunk`. If it has exactly one upvalue, that is set to `environment`.
    pub fn link(&mut self, chunk: Arc<Chunk>, environment: Value) -> Result<Gc<Closure>> {
        self.heap.account(Program::owned_size(&chunk))?;
        self.interner.reserve(chunk.constants.len());
        let mut constants = Vec::with_capacity(chunk.constants.len());
        for constant in &chunk.constants {
            constants.push(match *constant {
                Constant::Nil => Value::NIL,
                Constant::Boolean(truth) => truth.into(),
                Constant::Number(number) => number.into(),
                Constant::String { span, hash } => {
                    self.intern_hashed(&chunk.strings[span.range()], hash)?.into()
                }
            });
        }
        let code = chunk.code.iter().copied().map(Cell::new).collect();
        let main = chunk.main();
        let initial = if chunk.prototypes[main].captures.len() == 1 { environment } else { Value::NIL };
        let program = Program { mark: Mark::fresh(), chunk, constants: constants.into(), code };
        let program = self.heap.new_owner(program)?;
        self.new_closure(program, main, |vm, _| {
            let mut value = initial;
            let upvalue = vm.heap.new_open_upvalue(&raw mut value)?;
            upvalue.close();
            Ok(upvalue)
        })
    }

    #[inline(always)]
    pub(super) fn new_closure(
        &mut self,
        program: Gc<Program>,
        index: usize,
        mut capture: impl FnMut(&mut Self, &Capture) -> Result<Gc<Upvalue>>,
    ) -> Result<Gc<Closure>> {
        let prototype = &program.chunk.prototypes[index];
        let header = Closure {
            mark: Mark::fresh(),
            parameters: prototype.parameters,
            registers: prototype.registers,
            is_vararg: prototype.is_vararg,
            upvalue_count: prototype.captures.len() as u16,
            cost: prototype.code.length + 2,
            index: index as u32,
            code: program.code[prototype.code.range()].as_ptr().cast_mut().cast(),
            constants: program.constants.as_ptr(),
            program,
        };
        let closure = self.heap.new_object(header, prototype.captures.len() * size_of::<Gc<Upvalue>>())?;
        for (position, source) in prototype.captures.iter().enumerate() {
            let upvalue = capture(self, source)?;
            // SAFETY: the block has room for one upvalue a capture. If a capture fails, the
            // unfinished closure is unreachable and is never read.
            unsafe { closure.tail::<Gc<Upvalue>>().add(position).write(upvalue) };
        }
        Ok(closure)
    }
}
