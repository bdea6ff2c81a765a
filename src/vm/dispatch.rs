//! The interpreter loop, with the fast path of each instruction.
//!
//! # Safety
//!
//! Registers, constants, upvalues and code are read through raw pointers. The verifier has proved
//! every operand in range, every jump inside its function, and that code cannot run off its end.
//! `enter_closure` has made room for the registers. Whatever may move the stack or change the top
//! frame is followed by `reload`. No fast path assumes a value's type without checking it.

use super::{
    Closure, Event, Gc, Iteration, Outcome, Result, Table, Value, Vm,
    call::Step,
    stack::{Frame, Link},
    table::array_position,
};
use crate::bytecode::{Arithmetic, Instruction, Opcode};
use std::{cell::Cell, hint::cold_path};

/// How many `__index` tables the fast path follows.
const FAST_CHAIN: usize = 4;
/// The extra steps that `^` costs.
const POWER_COST: usize = 6;

impl Vm {
    /// The top frame.
    ///
    /// # Safety
    /// There must be one.
    #[inline(always)]
    unsafe fn top_frame(&mut self) -> &mut Frame {
        // SAFETY: see above.
        unsafe { self.stack.frames.last_mut().unwrap_unchecked() }
    }

    /// `object[key]` for a string key, where that takes no call and raises no error.
    #[inline(always)]
    fn inherited(&mut self, object: Value, key: Value, hint: &Cell<u8>) -> Option<Value> {
        let mut table = match object.as_table() {
            Some(table) => table,
            None => self.event_in(self.metatable_of(object)?, Event::Index).as_table()?,
        };
        for _ in 0..FAST_CHAIN {
            if let Some(value) = table.field(key, hint).and_then(|value| value.get().present()) {
                return Some(value);
            }
            let Some(metatable) = table.metatable() else { return Some(Value::NIL) };
            let handler = self.event_in(metatable, Event::Index);
            let Some(next) = handler.as_table() else { return handler.is_nil().then_some(Value::NIL) };
            table = next;
            self.heap.charge_link();
        }
        None
    }

    #[inline(never)]
    fn inherited_field(&mut self, object: Value, key: Value, hint: &Cell<u8>) -> Option<Value> {
        self.inherited(object, key, hint)
    }

    #[inline(always)]
    fn lacks(&self, table: Gc<Table>, event: Event) -> bool {
        table.metatable().is_none_or(|metatable| self.event_in(metatable, event).is_nil())
    }

    /// `table[key] = value` for a string key, where that needs neither a call nor more room.
    #[inline(never)]
    fn set_field_in_place(&self, table: Gc<Table>, key: Value, value: Value, hint: &Cell<u8>) -> bool {
        match table.find(key) {
            Some(position)
                if !table.entries()[position].value.get().is_nil() || self.lacks(table, Event::NewIndex) =>
            {
                hint.set(position as u8);
                table.set_entry(position, value);
            }
            None if table.entries().len() < table.capacity() && self.lacks(table, Event::NewIndex) => {
                table.append(key, value);
            }
            _ => return false,
        }
        true
    }

    /// Runs Lua code from the top frame, until a function returns to the Rust code that called it.
    pub(super) fn interpret(&mut self) -> Result<()> {
        let mut closure: Gc<Closure>;
        let mut pc: *mut Instruction;
        let mut registers: *mut Value;
        let mut constants: *const Value;

        // SAFETY: see the top of this file. The top frame is a Lua function's whenever an
        // instruction runs, and after a step that asks to `Run`.
        unsafe {
            macro_rules! reload {
                () => {{
                    let frame = *self.top_frame();
                    closure = frame.function.as_closure().unwrap_unchecked();
                    pc = frame.pc;
                    registers = self.stack.slots.as_mut_ptr().add(frame.base as usize);
                    constants = closure.constants;
                }};
            }
            reload!();

            'fetch: loop {
                let at = pc;
                pc = pc.add(1);

                macro_rules! register {
                    ($field:ident $(+ $offset:expr)?) => {
                        *registers.add(usize::from((*at).$field) $(+ $offset)?)
                    };
                }
                macro_rules! constant {
                    (d) => {
                        *constants.add((*at).d as usize)
                    };
                    (bc) => {
                        *constants.add((*at).short() as usize)
                    };
                }
                macro_rules! upvalue {
                    () => {
                        *closure.tail::<Gc<super::Upvalue>>().add((*at).b.into())
                    };
                }
                macro_rules! hint {
                    () => {
                        &*(&raw mut (*at).c).cast::<Cell<u8>>()
                    };
                }
                macro_rules! slot_of_a {
                    () => {
                        registers.offset_from_unsigned(self.stack.slots.as_ptr()) + usize::from((*at).a)
                    };
                }
                // Runs something that may fail, collect or move the stack, but stays in this frame.
                macro_rules! aside {
                    ($work:expr) => {{
                        self.top_frame().pc = pc;
                        let result = $work?;
                        registers = self.stack.slots.as_mut_ptr().add(self.top_frame().base as usize);
                        result
                    }};
                }
                // Leaves the rest of the instruction to a step, which may end in any frame.
                macro_rules! hand_over {
                    ($step:expr) => {{
                        self.top_frame().pc = pc;
                        match $step {
                            Step::Run => {}
                            step if self.advance(step)? => {}
                            _ => return Ok(()),
                        }
                        reload!();
                        continue 'fetch;
                    }};
                }
                macro_rules! jump_if {
                    ($condition:expr) => {
                        if $condition {
                            pc = pc.add((*at).d as usize);
                            // A branch is predicted; a conditional move would stall the next fetch.
                            keep_branch();
                        }
                    };
                }
                macro_rules! charge {
                    ($steps:expr) => {
                        if let Err(fault) = self.heap.charge($steps) {
                            cold_path();
                            self.top_frame().pc = pc;
                            return Err(fault);
                        }
                    };
                }
                macro_rules! jump_back {
                    () => {{
                        charge!((*at).d as usize);
                        pc = pc.sub((*at).d as usize);
                    }};
                }
                macro_rules! get_field {
                    ($object:expr) => {{
                        let (object, key): (Value, Value) = ($object, constant!(d));
                        self.heap.charge_access();
                        if let Some(table) = object.as_table()
                            && let Some(value) = table.at_hint((*at).c, key)
                            && !value.get().is_nil()
                        {
                            register!(a) = value.get();
                        } else if let Some(value) = self.inherited_field(object, key, hint!()) {
                            register!(a) = value;
                        } else {
                            hand_over!(self.get_slowly((*at).a, object, key)?)
                        }
                    }};
                }
                macro_rules! set_field {
                    ($object:expr) => {{
                        let (object, key, value): (Value, Value, Value) =
                            ($object, constant!(d), register!(a));
                        if let Some(table) = object.as_table() {
                            if let Some(old) = table.at_hint((*at).c, key)
                                && (!old.get().is_nil() || table.metatable().is_none())
                            {
                                old.set(value);
                                continue 'fetch;
                            } else if self.set_field_in_place(table, key, value, hint!()) {
                                continue 'fetch;
                            }
                        }
                        hand_over!(self.set_slowly(object, key, value)?)
                    }};
                }
                macro_rules! get_item {
                    ($position:expr, $key:expr) => {{
                        let object = register!(b);
                        self.heap.charge_access();
                        if let Some(table) = object.as_table() {
                            let value = match table.items().get($position) {
                                Some(item) => item.get(),
                                None => table.get_from_hash($key),
                            };
                            if !value.is_nil() || table.metatable().is_none() {
                                register!(a) = value;
                                continue 'fetch;
                            }
                        }
                        hand_over!(self.get_slowly((*at).a, object, $key)?)
                    }};
                }
                macro_rules! set_item {
                    ($position:expr, $key:expr) => {{
                        let (object, position, value) = (register!(b), $position, register!(a));
                        if let Some(table) = object.as_table() {
                            if let Some(old) = table.items().get(position) {
                                if !old.get().is_nil() || self.lacks(table, Event::NewIndex) {
                                    table.set_item(position, value);
                                    continue 'fetch;
                                }
                            } else if table.set_in_hash($key, value) {
                                self.heap.charge_access();
                                continue 'fetch;
                            }
                        }
                        hand_over!(self.set_slowly(object, $key, value)?)
                    }};
                }
                // Other types are NaNs, so a result that is not one came from two numbers.
                macro_rules! arithmetic {
                    ($operator:ident, $left:expr, $right:expr) => {{
                        let result = Arithmetic::$operator.apply($left.as_float(), $right.as_float());
                        if result.is_nan() {
                            cold_path();
                            hand_over!(self.compute_slowly((*at).a, Arithmetic::$operator, $left, $right)?)
                        }
                        register!(a) = Value::computed(result);
                    }};
                }
                // `pow` can turn a NaN into 1, so here the operands are checked.
                macro_rules! power {
                    ($right:expr) => {
                        match (register!(b).as_number(), $right.as_number()) {
                            (Some(left), Some(right)) => {
                                charge!(POWER_COST);
                                register!(a) = Arithmetic::Power.apply(left, right).into();
                            }
                            _ => hand_over!(self.compute_slowly(
                                (*at).a,
                                Arithmetic::Power,
                                register!(b),
                                $right
                            )?),
                        }
                    };
                }
                macro_rules! order {
                    ($left:expr, $operator:tt, $right:expr, $jump_if:literal) => {{
                        let (left, right) = ($left.as_float(), $right.as_float());
                        if left.is_nan() || right.is_nan() {
                            cold_path();
                            hand_over!(self.order_slowly($left, $right, 0 $operator 0, $jump_if)?)
                        }
                        jump_if!((left $operator right) == $jump_if);
                    }};
                }
                macro_rules! equality {
                    ($jump_if:literal) => {{
                        let (left, right) = (register!(a), register!(b));
                        let is_equal = left == right;
                        let may_have_handler = match left.as_table() {
                            Some(table) => table.metatable().is_some() && right.as_table().is_some(),
                            None => left.as_userdata().is_some(),
                        };
                        if !is_equal && may_have_handler && !self.metamethod(left, Event::Equal).is_nil() {
                            hand_over!(self.equate_slowly(left, right, $jump_if)?)
                        }
                        jump_if!(is_equal == $jump_if);
                    }};
                }
                macro_rules! call {
                    ($slot:expr, $count:expr, $wanted:expr) => {{
                        let (slot, wanted): (usize, u8) = ($slot, $wanted);
                        let arguments = self.end_of_values(slot + 1, $count) - slot - 1;
                        let function = *self.stack.slots.as_ptr().add(slot);
                        self.top_frame().pc = pc;
                        if let Some(callee) = function.as_closure() {
                            let base = self.enter_closure(callee, slot, arguments, wanted, Link::Lua)?;
                            (closure, pc, constants) = (callee, callee.code, callee.constants);
                            registers = self.stack.slots.as_mut_ptr().add(base);
                            continue 'fetch;
                        }
                        let step = match function.as_native() {
                            Some(native) => {
                                match self.enter_native(native, slot, arguments, wanted, Link::Lua)? {
                                    Outcome::One(result) if wanted <= 2 => {
                                        self.stack.frames.set_len(self.stack.frames.len() - 1);
                                        *self.stack.slots.as_mut_ptr().add(slot) = result;
                                        self.stack.top = slot + 1;
                                        registers =
                                            self.stack.slots.as_mut_ptr().add(self.top_frame().base as usize);
                                        continue 'fetch;
                                    }
                                    outcome => self.conclude(outcome)?,
                                }
                            }
                            None => {
                                self.stack.top = slot + 1 + arguments;
                                Step::Call { slot: slot as u32, wanted, link: Link::Lua }
                            }
                        };
                        if !self.advance(step)? {
                            return Ok(());
                        }
                        reload!();
                    }};
                }
                // The slot that held the function is always there to take one result.
                macro_rules! return_quickly {
                    ($result:expr, $count:literal) => {{
                        let Frame { slot, wanted, link, .. } = *self.top_frame();
                        if link != Link::Lua || wanted > 2 {
                            hand_over!(self.run_return((*at).a, $count + 1))
                        }
                        *self.stack.slots.as_mut_ptr().add(slot as usize) = $result;
                        self.stack.top = slot as usize + $count;
                        self.stack.frames.set_len(self.stack.frames.len() - 1);
                        reload!();
                    }};
                }

                let mut opcode = (*at).opcode;
                // Only a trap goes round again, for the instruction that it stands for.
                loop {
                    match opcode {
                        Opcode::Trap => {
                            opcode = self.trap(pc)?;
                            registers = self.stack.slots.as_mut_ptr().add(self.top_frame().base as usize);
                            continue;
                        }
                        Opcode::Move => register!(a) = register!(b),
                        Opcode::LoadConstant => register!(a) = constant!(d),
                        Opcode::LoadNil => {
                            self.heap.steps -= i64::from((*at).b / 8);
                            (0..usize::from((*at).b)).for_each(|offset| register!(a + offset) = Value::NIL)
                        }
                        Opcode::LoadFalseAndJump => {
                            register!(a) = Value::FALSE;
                            pc = pc.add((*at).d as usize);
                        }
                        Opcode::GetUpvalue => register!(a) = upvalue!().get(),
                        Opcode::SetUpvalue => upvalue!().set(register!(a)),

                        Opcode::GetUpvalueField => get_field!(upvalue!().get()),
                        Opcode::SetUpvalueField => set_field!(upvalue!().get()),
                        Opcode::GetField => get_field!(register!(b)),
                        Opcode::SetField => set_field!(register!(b)),
                        Opcode::GetItem => get_item!((*at).d as usize, Value::from(i64::from((*at).d) + 1)),
                        Opcode::SetItem => set_item!((*at).d as usize, Value::from(i64::from((*at).d) + 1)),
                        Opcode::GetIndex => get_item!(array_position(register!(c)), register!(c)),
                        Opcode::SetIndex => set_item!(array_position(register!(c)), register!(c)),
                        Opcode::GetMethod => {
                            let (object, key) = (register!(b), constant!(d));
                            register!(a + 1) = object;
                            self.heap.charge_access();
                            match self.inherited(object, key, hint!()) {
                                Some(method) => register!(a) = method,
                                None => hand_over!(self.get_slowly((*at).a, object, key)?),
                            }
                        }
                        Opcode::NewTable => {
                            let table = aside!(self.run_new_table(closure, *at));
                            register!(a) = table;
                        }
                        Opcode::SetList => aside!(self.run_set_list(*at)),

                        Opcode::Add => arithmetic!(Add, register!(b), register!(c)),
                        Opcode::Subtract => arithmetic!(Subtract, register!(b), register!(c)),
                        Opcode::Multiply => arithmetic!(Multiply, register!(b), register!(c)),
                        Opcode::Divide => arithmetic!(Divide, register!(b), register!(c)),
                        Opcode::Modulo => arithmetic!(Modulo, register!(b), register!(c)),
                        Opcode::Power => power!(register!(c)),
                        Opcode::AddConstant => arithmetic!(Add, register!(b), constant!(d)),
                        Opcode::SubtractConstant => arithmetic!(Subtract, register!(b), constant!(d)),
                        Opcode::MultiplyConstant => arithmetic!(Multiply, register!(b), constant!(d)),
                        Opcode::DivideConstant => arithmetic!(Divide, register!(b), constant!(d)),
                        Opcode::ModuloConstant => arithmetic!(Modulo, register!(b), constant!(d)),
                        Opcode::PowerConstant => power!(constant!(d)),
                        Opcode::ConstantAdd => arithmetic!(Add, constant!(d), register!(b)),
                        Opcode::ConstantSubtract => arithmetic!(Subtract, constant!(d), register!(b)),
                        Opcode::ConstantMultiply => arithmetic!(Multiply, constant!(d), register!(b)),
                        Opcode::ConstantDivide => arithmetic!(Divide, constant!(d), register!(b)),
                        Opcode::Negate => arithmetic!(Negate, register!(b), register!(b)),
                        Opcode::Not => register!(a) = (!register!(b).is_truthy()).into(),
                        Opcode::Length => {
                            let value = register!(b);
                            if let Some(table) = value.as_table()
                                && let Some(length) = table.known_length()
                                && self.lacks(table, Event::Length)
                            {
                                register!(a) = length.into();
                            } else if let Some(string) = value.as_string() {
                                register!(a) = string.bytes().len().into();
                            } else {
                                hand_over!(self.measure_slowly((*at).a, value)?)
                            }
                        }
                        Opcode::Concat => hand_over!(self.run_concat(*at)?),

                        Opcode::Jump => pc = pc.add((*at).d as usize),
                        Opcode::Loop => jump_back!(),
                        Opcode::JumpIfTrue => jump_if!(register!(a).is_truthy()),
                        Opcode::JumpIfFalse => jump_if!(!register!(a).is_truthy()),
                        Opcode::JumpIfEqual => equality!(true),
                        Opcode::JumpUnlessEqual => equality!(false),
                        Opcode::JumpIfLess => order!(register!(a), <, register!(b), true),
                        Opcode::JumpUnlessLess => order!(register!(a), <, register!(b), false),
                        Opcode::JumpIfAtMost => order!(register!(a), <=, register!(b), true),
                        Opcode::JumpUnlessAtMost => order!(register!(a), <=, register!(b), false),
                        Opcode::JumpIfEqualConstant => jump_if!(constant!(bc) == register!(a)),
                        Opcode::JumpUnlessEqualConstant => jump_if!(constant!(bc) != register!(a)),
                        Opcode::JumpIfLessConstant => order!(register!(a), <, constant!(bc), true),
                        Opcode::JumpUnlessLessConstant => order!(register!(a), <, constant!(bc), false),
                        Opcode::JumpIfAtMostConstant => order!(register!(a), <=, constant!(bc), true),
                        Opcode::JumpUnlessAtMostConstant => order!(register!(a), <=, constant!(bc), false),
                        Opcode::JumpIfGreaterConstant => order!(constant!(bc), <, register!(a), true),
                        Opcode::JumpUnlessGreaterConstant => order!(constant!(bc), <, register!(a), false),
                        Opcode::JumpIfAtLeastConstant => order!(constant!(bc), <=, register!(a), true),
                        Opcode::JumpUnlessAtLeastConstant => order!(constant!(bc), <=, register!(a), false),

                        Opcode::ForPrepare => {
                            if (register!(a).as_float()
                                + register!(a + 1).as_float()
                                + register!(a + 2).as_float())
                            .is_nan()
                            {
                                aside!(self.coerce_for_values((*at).a));
                            }
                            register!(a) = (register!(a).as_float() - register!(a + 2).as_float()).into();
                            pc = pc.add((*at).d as usize);
                        }
                        Opcode::ForLoop => {
                            // If the registers no longer hold numbers, the comparison fails and nothing is stored.
                            let (limit, step) = (register!(a + 1).as_float(), register!(a + 2).as_float());
                            let counter = register!(a).as_float() + step;
                            let goes_on = if step > 0.0 {
                                counter <= limit
                            } else {
                                cold_path();
                                limit <= counter
                            };
                            if goes_on {
                                register!(a) = Value::computed(counter);
                                register!(a + 3) = Value::computed(counter);
                                jump_back!();
                            }
                        }
                        Opcode::IteratePrepare => {
                            register!(a + 3) = match register!(a + 1).as_table() {
                                Some(table) if register!(a + 2).is_nil() => {
                                    Value::cursor(table.first_cursor(&mut self.heap))
                                }
                                _ => Value::NIL,
                            };
                            pc = pc.add((*at).d as usize);
                        }
                        Opcode::IterateCall => {
                            self.heap.charge_access();
                            if (*at).b <= 2
                                && let Some(native) = register!(a).as_native()
                                && let Some(table) = register!(a + 1).as_table()
                            {
                                if native.iteration == Iteration::Pairs
                                    && let Some(start) = register!(a + 3).as_cursor()
                                {
                                    let mut cursor = start;
                                    (register!(a + 4), register!(a + 5)) =
                                        table.next(&mut cursor).unwrap_or((Value::NIL, Value::NIL));
                                    register!(a + 3) = Value::cursor(cursor);
                                    charge!(cursor - start);
                                    continue 'fetch;
                                } else if native.iteration == Iteration::Items {
                                    let key = Value::computed(register!(a + 2).as_float() + 1.0);
                                    if let Some(item) = table.items().get(array_position(key)) {
                                        let key = if item.get().is_nil() { Value::NIL } else { key };
                                        (register!(a + 4), register!(a + 5)) = (key, item.get());
                                        continue 'fetch;
                                    }
                                }
                            }
                            (0..3).for_each(|offset| register!(a + 4 + offset) = register!(a + offset));
                            call!(slot_of_a!() + 4, 3, (*at).b + 1)
                        }
                        Opcode::IterateLoop => {
                            if !register!(a + 4).is_nil() {
                                register!(a + 2) = register!(a + 4);
                                jump_back!();
                            }
                        }

                        Opcode::Call => call!(slot_of_a!(), (*at).b, (*at).c),
                        Opcode::TailCall => hand_over!(self.run_tail_call(*at)?),
                        Opcode::Return => hand_over!(self.run_return((*at).a, (*at).b)),
                        Opcode::ReturnNothing => return_quickly!(Value::NIL, 0),
                        Opcode::ReturnOne => return_quickly!(register!(a), 1),
                        Opcode::Closure => {
                            let function = aside!(self.run_closure(closure, *at));
                            register!(a) = function;
                        }
                        Opcode::Close => self.stack.close_upvalues(slot_of_a!()),
                        Opcode::Vararg => aside!(self.run_vararg(closure, *at)),
                        Opcode::VarargTable => {
                            let table = aside!(self.run_vararg_table(closure));
                            register!(a) = table;
                        }
                    }
                    break;
                }
            }
        }
    }
}

/// Does nothing, but the optimiser must assume otherwise.
#[inline(always)]
fn keep_branch() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}
