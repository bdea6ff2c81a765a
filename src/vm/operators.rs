//! What the operators do beyond their fast paths: coercions, metamethods and errors.
//!
//! Each operator works out a [`Resolution`]. An instruction hands a needed metamethod to the
//! interpreter loop, so that it can yield; library code calls it on the spot.

use super::{Event, Gc, Result, Table, Type, Value, Vm, call::Step, heap::BYTES_PER_STEP, stack::Link};
use crate::bytecode::{Arithmetic, Opcode};
use std::cmp::Ordering;

/// How many `__index` or `__newindex` tables one access may go through.
const MAX_CHAIN: usize = 100;

pub(super) enum Resolution {
    Value(Value),
    /// A metamethod and its arguments.
    Binary(Value, [Value; 2]),
    Ternary(Value, [Value; 3]),
    /// A metamethod whose result's truth is the opposite of the answer.
    Inverted(Value, [Value; 2]),
}

impl Vm {
    pub(super) fn resolve_index(&mut self, mut object: Value, key: Value) -> Result<Resolution> {
        if let Some(open) = self.open_string_methods.take_if(|_| object.as_string().is_some()) {
            open(self)?;
        }
        for depth in 0..MAX_CHAIN {
            let handler = self.metamethod(object, Event::Index);
            match object.as_table().map(|table| table.get(key)) {
                Some(value) if !value.is_nil() || handler.is_nil() => return Ok(Resolution::Value(value)),
                None if handler.is_nil() => return Err(self.index_error(object, depth == 0)),
                _ if handler.is_function() => return Ok(Resolution::Binary(handler, [object, key])),
                _ => object = handler,
            }
            self.heap.charge_link();
        }
        Err(self.fail("loop in gettable"))
    }

    pub(super) fn resolve_store(
        &mut self,
        mut object: Value,
        key: Value,
        value: Value,
    ) -> Result<Resolution> {
        for depth in 0..MAX_CHAIN {
            let handler = self.metamethod(object, Event::NewIndex);
            match object.as_table() {
                Some(table) if handler.is_nil() || !table.get(key).is_nil() => {
                    self.raw_set(table, key, value)?;
                    return Ok(Resolution::Value(value));
                }
                None if handler.is_nil() => return Err(self.index_error(object, depth == 0)),
                _ if handler.is_function() => return Ok(Resolution::Ternary(handler, [object, key, value])),
                _ => object = handler,
            }
            self.heap.charge_link();
        }
        Err(self.fail("loop in settable"))
    }

    /// Lua's `rawset`.
    #[inline]
    pub fn raw_set(&mut self, table: Gc<Table>, key: Value, value: Value) -> Result<()> {
        if key.is_nil() {
            Err(self.fail("table index is nil"))
        } else if key.as_number().is_some_and(f64::is_nan) {
            Err(self.fail("table index is NaN"))
        } else {
            table.set(&mut self.heap, key, value)
        }
    }

    fn either_metamethod(&self, left: Value, right: Value, event: Event) -> Option<Value> {
        self.metamethod(left, event).present().or_else(|| self.metamethod(right, event).present())
    }

    pub(super) fn resolve_arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Value,
        right: Value,
    ) -> Result<Resolution> {
        let first = self.coerce_to_number(left)?;
        if let (Some(left), Some(right)) = (first, self.coerce_to_number(right)?) {
            return Ok(Resolution::Value(operator.apply(left, right).into()));
        }
        let event = match operator {
            Arithmetic::Add => Event::Add,
            Arithmetic::Subtract => Event::Subtract,
            Arithmetic::Multiply => Event::Multiply,
            Arithmetic::Divide => Event::Divide,
            Arithmetic::Modulo => Event::Modulo,
            Arithmetic::Power => Event::Power,
            Arithmetic::Negate => Event::Negate,
        };
        match self.either_metamethod(left, right, event) {
            Some(handler) => Ok(Resolution::Binary(handler, [left, right])),
            None if first.is_none() => Err(self.arithmetic_error(left, true)),
            None => Err(self.arithmetic_error(right, false)),
        }
    }

    pub(super) fn resolve_length(&mut self, value: Value) -> Result<Resolution> {
        if let Some(string) = value.as_string() {
            return Ok(Resolution::Value(string.bytes().len().into()));
        }
        match (self.metamethod(value, Event::Length).present(), value.as_table()) {
            (Some(handler), _) => Ok(Resolution::Binary(handler, [value, value])),
            (None, Some(table)) => Ok(Resolution::Value(table.length(&mut self.heap)?.into())),
            (None, None) => Err(self.length_error(value)),
        }
    }

    /// For two values that are not the same object.
    pub(super) fn resolve_equal(&mut self, left: Value, right: Value) -> Resolution {
        let handler = self.metamethod(left, Event::Equal);
        let applies = !handler.is_nil()
            && matches!(left.type_of(), Type::Table | Type::Userdata)
            && left.type_of() == right.type_of()
            && handler == self.metamethod(right, Event::Equal);
        if applies { Resolution::Binary(handler, [left, right]) } else { Resolution::Value(Value::FALSE) }
    }

    /// `left < right`, or with `or_equal`, `left <= right`.
    pub(super) fn resolve_order(&mut self, left: Value, right: Value, or_equal: bool) -> Result<Resolution> {
        let ordering = if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
            left.partial_cmp(&right)
        } else if let (Some(left), Some(right)) = (left.as_string(), right.as_string()) {
            let (left, right) = (left.bytes(), right.bytes());
            self.heap.charge(2 + left.len().min(right.len()) / (4 * BYTES_PER_STEP))?;
            Some(left.cmp(right))
        } else {
            let event = if or_equal { Event::AtMost } else { Event::Less };
            return match (
                self.either_metamethod(left, right, event),
                self.either_metamethod(right, left, Event::Less),
            ) {
                (Some(handler), _) => Ok(Resolution::Binary(handler, [left, right])),
                (None, Some(handler)) => Ok(Resolution::Inverted(handler, [right, left])),
                (None, None) => Err(self.order_error(left, right)),
            };
        };
        let holds = ordering == Some(Ordering::Less) || (or_equal && ordering == Some(Ordering::Equal));
        Ok(Resolution::Value(holds.into()))
    }

    /// Goes on with the running `Concat`, whose operands now end at register `last`.
    pub(super) fn concatenate(&mut self, mut last: u8) -> Result<Step> {
        let (base, instruction) = (self.stack.frame().base as usize, self.current_instruction());
        let is_text = |value: &Value| value.as_string().is_some() || value.as_number().is_some();
        // The operator groups to the right, so runs of text are joined from the end.
        while last > instruction.b {
            let operands = &self.stack.slots[base + usize::from(instruction.b)..=base + usize::from(last)];
            let run = operands.iter().rev().take_while(|operand| is_text(operand)).count();
            if let (0 | 1, &[.., left, right]) = (run, operands) {
                return match self.either_metamethod(left, right, Event::Concat) {
                    Some(handler) => {
                        self.perform(Resolution::Binary(handler, [left, right]), Link::Concat(last - 1))
                    }
                    None => Err(self.concat_error(if is_text(&left) { last } else { last - 1 })),
                };
            }
            self.heap.charge_slow_path();
            last -= (run - 1) as u8;
            let first = base + usize::from(last);
            self.stack.slots[first] = self.join(first..first + run)?;
        }
        self.stack.slots[base + usize::from(instruction.a)] = self.stack.slots[base + usize::from(last)];
        Ok(Step::Run)
    }

    /// Carries out `resolution` for the running instruction. `link` says what becomes of the result.
    #[inline]
    pub(super) fn perform(&mut self, resolution: Resolution, link: Link) -> Result<Step> {
        self.heap.charge_slow_path();
        let slot = self.stack.frame().end();
        let (handler, arguments, link) = match (&resolution, link) {
            (Resolution::Value(value), _) => return self.finish_operator(link, *value),
            (Resolution::Inverted(handler, arguments), Link::Branch(truth)) => {
                (handler, &arguments[..], Link::Branch(!truth))
            }
            (Resolution::Binary(handler, arguments) | Resolution::Inverted(handler, arguments), _) => {
                (handler, &arguments[..], link)
            }
            (Resolution::Ternary(handler, arguments), _) => (handler, &arguments[..], link),
        };
        self.stack.top = slot;
        self.push(*handler)?;
        arguments.iter().try_for_each(|&argument| self.push(argument))?;
        Ok(Step::Call { slot: slot as u32, wanted: 2, link })
    }

    /// Completes the running instruction with its operator's `result`.
    pub(super) fn finish_operator(&mut self, link: Link, result: Value) -> Result<Step> {
        let base = self.stack.frame().base as usize;
        match link {
            Link::Store(register) => self.stack.slots[base + usize::from(register)] = result,
            Link::Branch(truth) if truth == result.is_truthy() => {
                let distance = self.current_instruction().d as usize;
                let frame = self.stack.frame();
                frame.pc = frame.pc.wrapping_add(distance);
            }
            Link::Concat(last) => {
                debug_assert_eq!(self.current_instruction().opcode, Opcode::Concat);
                self.stack.slots[base + usize::from(last)] = result;
                return self.concatenate(last);
            }
            _ => {}
        }
        Ok(Step::Run)
    }

    /// Carries out `resolution` for library code.
    #[inline]
    fn evaluate(&mut self, resolution: Resolution) -> Result<Value> {
        match resolution {
            Resolution::Value(value) => Ok(value),
            Resolution::Binary(handler, arguments) => self.call_one(handler, &arguments),
            Resolution::Ternary(handler, arguments) => self.call_one(handler, &arguments),
            Resolution::Inverted(handler, arguments) => {
                Ok((!self.call_one(handler, &arguments)?.is_truthy()).into())
            }
        }
    }

    /// `object[key]`. Like the three below, it may run Lua code.
    pub fn index(&mut self, object: Value, key: Value) -> Result<Value> {
        self.heap.charge_access();
        self.resolve_index(object, key).and_then(|resolution| self.evaluate(resolution))
    }

    /// `object[key] = value`.
    pub fn store(&mut self, object: Value, key: Value, value: Value) -> Result<()> {
        self.resolve_store(object, key, value).and_then(|resolution| self.evaluate(resolution)).map(drop)
    }

    /// `#value`.
    pub fn length_of(&mut self, value: Value) -> Result<Value> {
        self.resolve_length(value).and_then(|resolution| self.evaluate(resolution))
    }

    /// `left < right`.
    pub fn is_less(&mut self, left: Value, right: Value) -> Result<bool> {
        Ok(self
            .resolve_order(left, right, false)
            .and_then(|resolution| self.evaluate(resolution))?
            .is_truthy())
    }
}
