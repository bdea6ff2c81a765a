//! Entering and leaving functions.
//!
//! Calls, metamethods, `pcall` and coroutine switches are all [`Step`]s of one loop, so they use no
//! native stack and can be yielded across. Only [`Vm::call`], from Rust, nests.

use super::{
    Args, Closure, Event, Gc, Native, Outcome, Result, Value, Vm,
    stack::{ALL, Frame, Guard, Link},
};
use std::ptr;

/// How deeply Rust code may call back into Lua, and coroutines may resume each other.
pub(super) const MAX_NESTING: u32 = 195;
/// The steps that a call of a native function costs.
const NATIVE_COST: usize = 4;

/// What the VM does next. Arguments and results end at the top of the stack.
#[derive(Clone, Copy)]
pub enum Step {
    /// Interpret the Lua function of the top frame.
    Run,
    /// Go back to the Rust code that called.
    Exit,
    Call {
        slot: u32,
        wanted: u8,
        link: Link,
    },
    Return {
        first: u32,
    },
}

impl Vm {
    /// Calls the function that lies below the top `arguments` values, and leaves all its results
    /// in their place. On an error the frames stay for a traceback, until [`Vm::attempt`] or a
    /// `pcall` further out clears them.
    pub fn call(&mut self, arguments: usize) -> Result<()> {
        self.call_for(arguments, ALL)
    }

    /// Calls `function` for its first result.
    #[inline]
    pub fn call_one(&mut self, function: Value, arguments: &[Value]) -> Result<Value> {
        self.push(function)?;
        arguments.iter().try_for_each(|&argument| self.push(argument))?;
        self.call_for_one(arguments.len())
    }

    /// As [`Vm::call`], but takes the first result off the stack.
    #[inline]
    pub fn call_for_one(&mut self, arguments: usize) -> Result<Value> {
        self.call_for(arguments, 2).map(|()| self.pop())
    }

    fn call_for(&mut self, arguments: usize, wanted: u8) -> Result<()> {
        let step = Step::Call { slot: (self.stack.top - arguments - 1) as u32, wanted, link: Link::Host };
        self.nested(|vm| {
            let (thread, depth) = (vm.thread, vm.stack.frames.len());
            vm.stack.host_calls += 1;
            let mut outcome = vm.run_from(step);
            while let Err(fault) = outcome {
                match vm.recover(fault, thread, depth) {
                    Ok(step) => outcome = vm.run_from(step),
                    Err(fault) => {
                        outcome = Err(fault);
                        break;
                    }
                }
            }
            vm.stack.host_calls -= 1;
            outcome
        })
    }

    #[inline(always)]
    fn nested(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.nesting >= MAX_NESTING + if self.is_handling_error { 20 } else { 0 } {
            return Err(self.fail("C stack overflow"));
        }
        self.nesting += 1;
        let outcome = body(self);
        self.nesting -= 1;
        outcome
    }

    #[inline(always)]
    fn run_from(&mut self, step: Step) -> Result<()> {
        if self.advance(step)? { self.interpret() } else { Ok(()) }
    }

    /// Takes steps until there is Lua code to interpret (true) or Rust code to go back to (false).
    pub(super) fn advance(&mut self, mut step: Step) -> Result<bool> {
        loop {
            step = match step {
                Step::Run => return Ok(true),
                Step::Exit => return Ok(false),
                Step::Call { slot, wanted, link } => self.enter(slot as usize, wanted, link)?,
                Step::Return { first } => self.leave(first as usize)?,
            };
        }
    }

    #[inline(always)]
    fn enter(&mut self, slot: usize, wanted: u8, link: Link) -> Result<Step> {
        let function = self.callable(slot)?;
        if let Some(closure) = function.as_closure() {
            self.enter_closure(closure, slot, self.stack.top - slot - 1, wanted, link)?;
            return Ok(Step::Run);
        }
        let native = function.as_native().expect("a function is a closure or a native");
        let outcome = self.enter_native(native, slot, self.stack.top - slot - 1, wanted, link)?;
        self.conclude(outcome)
    }

    /// The function in `slot`. A value with `__call` becomes the first argument of that.
    #[inline(always)]
    pub(super) fn callable(&mut self, slot: usize) -> Result<Value> {
        let value = self.stack.slots[slot];
        if value.is_function() { Ok(value) } else { self.insert_call_metamethod(slot) }
    }

    #[cold]
    fn insert_call_metamethod(&mut self, slot: usize) -> Result<Value> {
        let function = self.metamethod(self.stack.slots[slot], Event::Call);
        if !function.is_function() {
            return Err(self.call_error(slot));
        }
        self.push(function)?;
        self.heap.charge(self.stack.top - slot)?;
        self.stack.slots[slot..self.stack.top].rotate_right(1);
        Ok(function)
    }

    /// Pushes the frame of a Lua function, and gives its base.
    #[inline(always)]
    pub(super) fn enter_closure(
        &mut self,
        closure: Gc<Closure>,
        slot: usize,
        arguments: usize,
        wanted: u8,
        link: Link,
    ) -> Result<usize> {
        self.heap.charge(closure.cost as usize + self.heap.access_cost)?;
        let parameters = usize::from(closure.parameters);
        let mut base = slot + 1;
        if closure.is_vararg {
            base += arguments.max(parameters);
        }
        self.ensure_slots(base + usize::from(closure.registers))?;
        if arguments < parameters || closure.is_vararg {
            self.arrange_parameters(slot + 1, arguments, parameters, base);
        }
        self.push_frame(Frame {
            function: closure.into(),
            pc: closure.code,
            slot: slot as u32,
            base: base as u32,
            wanted,
            link,
            guard: Guard::None,
            is_tail_call: false,
        })?;
        Ok(base)
    }

    /// Fills in missing parameters, and moves them all to `base`, above any extra arguments.
    #[inline(never)]
    fn arrange_parameters(&mut self, first: usize, arguments: usize, parameters: usize, base: usize) {
        self.heap.steps -= parameters as i64 / 4;
        let slots = &mut self.stack.slots;
        for position in 0..parameters {
            let given = std::mem::replace(&mut slots[first + position], Value::NIL);
            slots[base + position] = if position < arguments { given } else { Value::NIL };
        }
    }

    /// Pushes the frame of a native function and runs it.
    #[inline(always)]
    pub(super) fn enter_native(
        &mut self,
        native: Gc<Native>,
        slot: usize,
        arguments: usize,
        wanted: u8,
        link: Link,
    ) -> Result<Outcome> {
        self.heap.charge(NATIVE_COST + self.heap.access_cost)?;
        // Compiled code has none open here. Forged code could use one to replace an argument that
        // the function still reads.
        self.stack.close_upvalues(slot);
        if self.stack.frames.len() >= self.stack.frame_room {
            return self.enter_native_slowly(native, slot, arguments, wanted, link);
        }
        let args = self.push_native(native, slot, arguments, wanted, link)?;
        (native.function)(self, args)
    }

    /// The frames must grow, or the thread has a hook.
    #[cold]
    #[inline(never)]
    fn enter_native_slowly(
        &mut self,
        native: Gc<Native>,
        slot: usize,
        arguments: usize,
        wanted: u8,
        link: Link,
    ) -> Result<Outcome> {
        let args = self.push_native(native, slot, arguments, wanted, link)?;
        self.announce_call()?;
        let outcome = (native.function)(self, args)?;
        if self.is_hooked() { self.conclude(outcome).map(Outcome::Then) } else { Ok(outcome) }
    }

    #[inline(always)]
    fn push_native(
        &mut self,
        native: Gc<Native>,
        slot: usize,
        arguments: usize,
        wanted: u8,
        link: Link,
    ) -> Result<Args> {
        let base = slot as u32 + 1;
        self.push_frame(Frame {
            function: native.into(),
            pc: ptr::null_mut(),
            slot: slot as u32,
            base,
            wanted,
            link,
            guard: Guard::None,
            is_tail_call: false,
        })?;
        self.stack.top = slot + 1 + arguments;
        self.safe_point(self.stack.top)?;
        Ok(Args { base, count: arguments as u32 })
    }

    /// The step that ends the running native function.
    #[inline(always)]
    pub(super) fn conclude(&mut self, outcome: Outcome) -> Result<Step> {
        let count = match outcome {
            Outcome::One(value) => self.push(value).map(|()| 1)?,
            Outcome::Pushed(count) => count,
            Outcome::Then(step) => return Ok(step),
        };
        Ok(Step::Return { first: (self.stack.top - count) as u32 })
    }

    /// Pops the top frame and hands its results to whoever waits for them.
    #[inline(always)]
    fn leave(&mut self, first: usize) -> Result<Step> {
        let Frame { slot, wanted, link, .. } = *self.stack.frame();
        let (slot, available) = (slot as usize, self.stack.top - first);
        let count = if wanted == ALL { available } else { usize::from(wanted) - 1 };
        self.heap.charge(count)?;
        if slot + count > self.stack.slot_room {
            self.prepare_to_leave(slot + count)?;
        }
        self.stack.frames.pop();
        let slots = &mut self.stack.slots;
        for position in 0..count {
            slots[slot + position] = if position < available { slots[first + position] } else { Value::NIL };
        }
        self.stack.top = slot + count;
        match link {
            Link::Lua => Ok(Step::Run),
            Link::Host => Ok(Step::Exit),
            Link::Coroutine => self.finish_coroutine(slot),
            Link::Native if self.stack.frame().guard == Guard::None => {
                Ok(Step::Return { first: slot as u32 })
            }
            Link::Native => {
                self.stack.slots[slot - 1] = Value::TRUE;
                Ok(Step::Return { first: slot as u32 - 1 })
            }
            Link::Store(_) | Link::Branch(_) | Link::Concat(_) => {
                let result = self.pop();
                self.finish_operator(link, result)
            }
        }
    }

    /// The slots must grow, or the thread has a hook. A Lua function's trap has announced its return.
    #[cold]
    fn prepare_to_leave(&mut self, end: usize) -> Result<()> {
        if self.stack.frame().function.as_native().is_some() {
            self.announce_return()?;
        }
        self.ensure_slots(end)
    }

    /// Ends a native function with a call of the function below the top `arguments` values, whose
    /// results become its own. Unlike [`Vm::call`], this can be yielded across.
    pub fn tail_call(&mut self, arguments: usize) -> Outcome {
        let slot = (self.stack.top - arguments - 1) as u32;
        Outcome::Then(Step::Call { slot, wanted: ALL, link: Link::Native })
    }

    /// `pcall`, whose first argument is the function.
    pub fn protected_call(&mut self, args: Args) -> Outcome {
        self.stack.frame().guard = Guard::Catch;
        self.tail_call(args.count() - 1)
    }

    /// `xpcall`, whose first two arguments are the function and the handler.
    pub fn handled_call(&mut self, args: Args) -> Outcome {
        self.stack.frame().guard = Guard::Handle;
        self.stack.slots.swap(args.base as usize, args.base as usize + 1);
        self.tail_call(args.count() - 2)
    }
}
