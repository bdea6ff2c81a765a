//! Finds what a register holds, for messages such as `attempt to call global 'x'`. Reading the code
//! when an error happens keeps this information out of the compiler and the files.

use super::{Chunk, Instruction, Opcode, Operand, Prototype};
use crate::Dialect;

/// The upvalue through which a Lua 5.1 function reaches its globals. No script can spell it.
const ENVIRONMENT_51: &[u8] = b"(environment)";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Local,
    Global,
    Field,
    Method,
    Upvalue,
    Constant,
    Iterator,
    Metamethod,
}

impl Origin {
    pub fn word(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Global => "global",
            Self::Field => "field",
            Self::Method => "method",
            Self::Upvalue => "upvalue",
            Self::Constant => "constant",
            Self::Iterator => "for iterator",
            Self::Metamethod => "metamethod",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub origin: Origin,
    pub name: &'a [u8],
}

impl Chunk {
    /// The name of the variable that holds the globals.
    pub fn environment_name(dialect: Dialect) -> &'static [u8] {
        match dialect {
            Dialect::Lua51 => ENVIRONMENT_51,
            Dialect::Lua52 => b"_ENV",
        }
    }

    pub fn describe_upvalue(&self, prototype: &Prototype, index: u8) -> Variable<'_> {
        let name = self.variable_name(prototype.captures[usize::from(index)].name);
        Variable { origin: Origin::Upvalue, name: if name.is_empty() { b"?" } else { name } }
    }

    /// What `register` holds just before instruction `pc` runs.
    pub fn describe_register(&self, prototype: &Prototype, pc: usize, register: u8) -> Option<Variable<'_>> {
        let code = self.code_of(prototype);
        let local = |pc, register| {
            let local = prototype.locals_at(pc).find(|local| local.register == register)?;
            Some(Variable { origin: Origin::Local, name: self.variable_name(local.name) })
        };
        if let Some(local) = local(pc, register) {
            return Some(local);
        }
        let pc = last_write(code, pc, register)?;
        let Instruction { opcode, a, b, d, .. } = code[pc];
        let named = |origin| Some(Variable { origin, name: self.string(d)? });
        let member_of = |table: Option<Variable>| {
            // A stripped function's only nameless table upvalue is nearly always the globals.
            let names = [Self::environment_name(self.dialect), b"?"];
            let is_global = table.is_some_and(|table| names.contains(&table.name));
            named(if is_global { Origin::Global } else { Origin::Field })
        };
        match opcode {
            Opcode::Move => local(pc, b),
            Opcode::GetUpvalue => Some(self.describe_upvalue(prototype, b)),
            Opcode::GetUpvalueField => member_of(Some(self.describe_upvalue(prototype, b))),
            Opcode::GetField => member_of(local(pc, b)),
            Opcode::GetItem | Opcode::GetIndex => Some(Variable { origin: Origin::Field, name: b"?" }),
            Opcode::GetMethod if a == register => named(Origin::Method),
            Opcode::LoadConstant if self.dialect == Dialect::Lua52 => named(Origin::Constant),
            _ => None,
        }
    }
}

/// The instruction that gave `register` its value at `pc`, if only one can have.
fn last_write(code: &[Instruction], pc: usize, register: u8) -> Option<usize> {
    let writer = code[..pc].iter().rposition(|instruction| writes(*instruction, register))?;
    let skips_writer = |(from, instruction): (usize, &Instruction)| {
        instruction.jump_target(from).is_some_and(|target| writer < target && target <= pc)
    };
    (!code[..writer].iter().enumerate().any(skips_writer)).then_some(writer)
}

fn writes(instruction: Instruction, register: u8) -> bool {
    match instruction.opcode {
        Opcode::Call | Opcode::TailCall | Opcode::Vararg => register >= instruction.a,
        Opcode::LoadNil | Opcode::GetMethod => {
            (instruction.a.into()..instruction.register_end()).contains(&register.into())
        }
        opcode => opcode.operands()[0] == Operand::Write && instruction.a == register,
    }
}
