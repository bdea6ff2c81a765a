//! The result of an expression, before it is decided where the value goes.

use super::{Compiler, code::Register};
use crate::bytecode::{Constant, Opcode};

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub value: Value,
    /// The first register that the expression may have used. Taking the value frees it and those above.
    pub base: Register,
}

#[derive(Clone, Copy)]
pub(super) enum Value {
    Constant(u32),
    /// Not yet a constant, since it may be folded away.
    Number(f64),
    Variable(Place),
    Member(Place, Key),
    /// An instruction whose destination is still open.
    Open(u32),
    /// Instructions whose number of results is still open.
    Call(u32),
    Vararg(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Register(Register),
    Upvalue(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Name(u32),
    /// A position in the array part.
    Item(u32),
    Register(Register),
}

impl Operand {
    /// The value in a temporary.
    pub fn temporary(register: Register) -> Self {
        Self { value: Value::Variable(Place::Register(register)), base: register }
    }

    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    pub fn is_multiple(self) -> bool {
        matches!(self.value, Value::Call(_) | Value::Vararg(_))
    }

    /// Whether the value counts as true, if that is known.
    pub fn truth(self) -> Option<bool> {
        match self.value {
            Value::Constant(index) => Some(index > Constant::FALSE),
            Value::Number(_) => Some(true),
            _ => None,
        }
    }
}

impl Compiler<'_> {
    /// An operand that uses no register.
    #[inline(always)]
    pub(super) fn operand(&self, value: Value) -> Operand {
        Operand { value, base: self.free() }
    }

    /// Emits an instruction whose destination is left open, and frees its inputs from `base` up.
    #[inline(always)]
    pub(super) fn open(&mut self, base: Register, opcode: Opcode, b: u8, c: u8, d: u32) -> Operand {
        self.release(base);
        Operand { value: Value::Open(self.emit(opcode, 0, b, c, d)), base }
    }

    #[inline(always)]
    pub(super) fn as_constant(&mut self, operand: Operand) -> Option<u32> {
        match operand.value {
            Value::Constant(index) => Some(index),
            Value::Number(number) => Some(self.number_constant(number)),
            _ => None,
        }
    }

    /// Makes the operand exactly one value, read now.
    pub(super) fn settle(&mut self, operand: Operand) -> Operand {
        let base = operand.base;
        match operand.value {
            Value::Variable(Place::Upvalue(upvalue)) => self.open(base, Opcode::GetUpvalue, upvalue, 0, 0),
            Value::Member(Place::Upvalue(upvalue), Key::Name(name)) => {
                self.open(base, Opcode::GetUpvalueField, upvalue, 0, name)
            }
            Value::Member(table, key) => match (self.table_register(table), key) {
                (table, Key::Name(name)) => self.open(base, Opcode::GetField, table, 0, name),
                (table, Key::Item(position)) => self.open(base, Opcode::GetItem, table, 0, position),
                (table, Key::Register(key)) => self.open(base, Opcode::GetIndex, table, key, 0),
            },
            Value::Call(_) | Value::Vararg(_) => {
                self.set_results(operand, Some(1));
                Operand::temporary(base)
            }
            _ => operand,
        }
    }

    pub(super) fn table_register(&mut self, table: Place) -> Register {
        self.in_any_register(self.operand(Value::Variable(table)))
    }

    /// Fixes how many results a call or `...` leaves from its base, or leaves all of them.
    pub(super) fn set_results(&mut self, operand: Operand, count: Option<usize>) {
        self.release(operand.base);
        self.reserve(count.unwrap_or(1));
        let encoded = count.map_or(0, |count| (count + 1) as u8);
        match operand.value {
            Value::Call(call) => self.instruction(call).c = encoded,
            Value::Vararg(vararg) => self.instruction(vararg).b = encoded,
            _ => unreachable!("only calls and varargs have several results"),
        }
    }

    /// Puts the value in `register`, and frees the operand's temporaries.
    #[inline]
    pub(super) fn put(&mut self, operand: Operand, register: Register) {
        let operand = self.settle(operand);
        match operand.value {
            Value::Open(instruction) => self.instruction(instruction).a = register,
            Value::Variable(Place::Register(source)) if source == register => {}
            Value::Variable(Place::Register(source)) => _ = self.emit(Opcode::Move, register, source, 0, 0),
            _ => {
                let constant = self.as_constant(operand).expect("what is left after settling is constant");
                self.emit(Opcode::LoadConstant, register, 0, 0, constant);
            }
        }
        self.release(operand.base);
    }

    /// Puts the value in a new temporary.
    #[inline]
    pub(super) fn in_next_register(&mut self, operand: Operand) -> Register {
        self.put(operand, operand.base);
        self.reserve(1)
    }

    /// A register that holds the value: a local's own, or else a new temporary.
    #[inline]
    pub(super) fn in_any_register(&mut self, operand: Operand) -> Register {
        match operand.value {
            Value::Variable(Place::Register(register)) => register,
            _ => self.in_next_register(operand),
        }
    }

    pub(super) fn key(&mut self, key: Operand) -> Key {
        match key.value {
            Value::Constant(index) if self.constants.is_string(index) => Key::Name(index),
            Value::Number(number) if number >= 1.0 && f64::from(number as i32) == number => {
                Key::Item(number as u32 - 1)
            }
            _ => Key::Register(self.in_any_register(key)),
        }
    }

    /// Assigns to a variable or a member.
    pub(super) fn assign(&mut self, target: Value, operand: Operand) {
        if let Value::Variable(Place::Register(local)) = target {
            return self.put(operand, local);
        }
        let source = self.in_any_register(operand);
        match target {
            Value::Variable(Place::Upvalue(upvalue)) => self.emit(Opcode::SetUpvalue, source, upvalue, 0, 0),
            Value::Member(Place::Upvalue(upvalue), Key::Name(name)) => {
                self.emit(Opcode::SetUpvalueField, source, upvalue, 0, name)
            }
            Value::Member(table, key) => match (self.table_register(table), key) {
                (table, Key::Name(name)) => self.emit(Opcode::SetField, source, table, 0, name),
                (table, Key::Item(position)) => self.emit(Opcode::SetItem, source, table, 0, position),
                (table, Key::Register(key)) => self.emit(Opcode::SetIndex, source, table, key, 0),
            },
            _ => unreachable!("the parser accepts only variables as targets"),
        };
        self.release(operand.base);
    }
}
