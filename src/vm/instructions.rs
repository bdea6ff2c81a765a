//! The instructions that are too long or too rare for the interpreter loop. Each works on the top
//! frame, whose `pc` has been saved.

use super::{
    Args, Gc, Result, Value, Vm,
    call::Step,
    function::Closure,
    operators::Resolution,
    stack::{ALL, Link},
};
use crate::bytecode::{Arithmetic, Instruction};
use std::ops::Range;

impl Vm {
    #[inline(always)]
    fn slot_of(&mut self, register: u8) -> usize {
        self.stack.frame().base as usize + usize::from(register)
    }

    /// Where `count` values from `first` end: the count is one too high, or 0 for "up to the top".
    #[inline(always)]
    pub(super) fn end_of_values(&self, first: usize, count: u8) -> usize {
        if count == ALL { self.stack.top.max(first) } else { first + usize::from(count) - 1 }
    }

    #[inline(never)]
    pub(super) fn get_slowly(&mut self, register: u8, object: Value, key: Value) -> Result<Step> {
        let resolution = self.resolve_index(object, key)?;
        self.perform(resolution, Link::Store(register))
    }

    #[inline(never)]
    pub(super) fn set_slowly(&mut self, object: Value, key: Value, value: Value) -> Result<Step> {
        let resolution = self.resolve_store(object, key, value)?;
        if let Resolution::Value(_) = resolution {
            self.heap.charge_slow_path();
            // A loop that only adds and removes keys makes garbage too.
            let end = self.stack.frame().end();
            return self.safe_point(end).map(|()| Step::Run);
        }
        self.perform(resolution, Link::Lua)
    }

    #[inline(never)]
    pub(super) fn compute_slowly(
        &mut self,
        register: u8,
        operator: Arithmetic,
        left: Value,
        right: Value,
    ) -> Result<Step> {
        let resolution = self.resolve_arithmetic(operator, left, right)?;
        self.perform(resolution, Link::Store(register))
    }

    #[inline(never)]
    pub(super) fn measure_slowly(&mut self, register: u8, value: Value) -> Result<Step> {
        let resolution = self.resolve_length(value)?;
        self.perform(resolution, Link::Store(register))
    }

    #[inline(never)]
    pub(super) fn equate_slowly(&mut self, left: Value, right: Value, jump_if: bool) -> Result<Step> {
        let resolution = self.resolve_equal(left, right);
        self.perform(resolution, Link::Branch(jump_if))
    }

    #[inline(never)]
    pub(super) fn order_slowly(
        &mut self,
        left: Value,
        right: Value,
        or_equal: bool,
        jump_if: bool,
    ) -> Result<Step> {
        let resolution = self.resolve_order(left, right, or_equal)?;
        self.perform(resolution, Link::Branch(jump_if))
    }

    #[inline(never)]
    pub(super) fn run_concat(&mut self, instruction: Instruction) -> Result<Step> {
        let end = self.slot_of(instruction.c) + 1;
        self.safe_point(end)?;
        self.concatenate(instruction.c)
    }

    #[inline(never)]
    pub(super) fn run_new_table(&mut self, closure: Gc<Closure>, instruction: Instruction) -> Result<Value> {
        let live = self.slot_of(instruction.c);
        self.safe_point(live)?;
        let mut template = closure.chunk().templates[instruction.d as usize..].as_ptr();
        // SAFETY: the verifier has checked that a template of this chunk starts there.
        unsafe { self.heap.instantiate(&mut template, closure.constants) }.map(Value::from)
    }

    #[inline(never)]
    pub(super) fn run_set_list(&mut self, instruction: Instruction) -> Result<()> {
        let slot = self.slot_of(instruction.a);
        let Some(table) = self.stack.slots[slot].as_table() else {
            return Err(self.fail("bad bytecode: a list is not a table"));
        };
        let values = &self.stack.slots[slot + 1..self.end_of_values(slot + 1, instruction.b)];
        self.heap.charge(values.len())?;
        let first = instruction.d as usize;
        table.reserve_items(&mut self.heap, first.saturating_add(values.len()))?;
        values.iter().enumerate().for_each(|(offset, &value)| table.set_item(first + offset, value));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn run_closure(&mut self, enclosing: Gc<Closure>, instruction: Instruction) -> Result<Value> {
        let base = self.slot_of(0);
        self.safe_point(base + usize::from(instruction.c))?;
        let closure = self.new_closure(enclosing.program, instruction.d as usize, |vm, capture| {
            let index = usize::from(capture.index);
            if capture.is_register { vm.capture(base + index) } else { Ok(enclosing.upvalues()[index].get()) }
        })?;
        Ok(closure.into())
    }

    /// Turns the three values of a numeric `for` into numbers.
    #[cold]
    pub(super) fn coerce_for_values(&mut self, register: u8) -> Result<()> {
        let first = self.slot_of(register);
        for (slot, role) in (first..).zip(["initial value", "limit", "step"]) {
            match self.coerce_to_number(self.stack.slots[slot])? {
                Some(number) => self.stack.slots[slot] = number.into(),
                None => return Err(self.fail(format!("'for' {role} must be a number"))),
            }
        }
        Ok(())
    }

    /// The slots of the running function's extra arguments.
    #[inline(always)]
    fn extra_arguments(&mut self, closure: Gc<Closure>) -> Range<usize> {
        let frame = self.stack.frame();
        frame.slot as usize + 1 + usize::from(closure.parameters)..frame.base as usize
    }

    #[inline(never)]
    pub(super) fn run_vararg(&mut self, closure: Gc<Closure>, instruction: Instruction) -> Result<()> {
        let (first, mut extra) = (self.slot_of(instruction.a), self.extra_arguments(closure));
        let count = if instruction.b == ALL { extra.len() } else { usize::from(instruction.b) - 1 };
        self.heap.charge(count)?;
        self.ensure_slots(first + count)?;
        let slots = &mut self.stack.slots;
        for slot in first..first + count {
            slots[slot] = extra.next().map_or(Value::NIL, |source| slots[source]);
        }
        self.stack.top = first + count;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn run_vararg_table(&mut self, closure: Gc<Closure>) -> Result<Value> {
        let (end, extra) = (self.stack.frame().end(), self.extra_arguments(closure));
        self.safe_point(end)?;
        self.pack(Args { base: extra.start as u32, count: extra.len() as u32 }).map(Value::from)
    }

    #[inline(never)]
    pub(super) fn run_tail_call(&mut self, instruction: Instruction) -> Result<Step> {
        let slot = self.slot_of(instruction.a);
        self.stack.top = self.end_of_values(slot + 1, instruction.b);
        let Some(closure) = self.callable(slot)?.as_closure() else {
            // A native function runs above this frame; the next instruction returns its results.
            return Ok(Step::Call { slot: slot as u32, wanted: ALL, link: Link::Lua });
        };
        let (old, count) = (*self.stack.frame(), self.stack.top - slot);
        // Whatever can fail for the callee does so while the caller's frame is still there.
        self.heap.charge(count)?;
        self.ensure_slots(
            old.slot as usize + count + usize::from(closure.parameters) + usize::from(closure.registers),
        )?;
        self.stack.close_upvalues(old.base as usize);
        for offset in 0..count {
            self.stack.slots[old.slot as usize + offset] = self.stack.slots[slot + offset];
        }
        self.stack.frames.pop();
        self.enter_closure(closure, old.slot as usize, count - 1, old.wanted, old.link)?;
        self.stack.frame().is_tail_call = true;
        Ok(Step::Run)
    }

    #[inline(never)]
    pub(super) fn run_return(&mut self, register: u8, count: u8) -> Step {
        let (base, first) = (self.slot_of(0), self.slot_of(register));
        self.stack.close_upvalues(base);
        self.stack.top = self.end_of_values(first, count);
        Step::Return { first: first as u32 }
    }
}
