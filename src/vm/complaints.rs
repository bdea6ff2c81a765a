//! The errors of operators, in PUC Lua's words and with the names of the variables at fault.

use super::{Fault, Value, Vm};
use crate::bytecode::{Chunk, Instruction, Opcode, Operand, Origin, Prototype, Variable};

/// Where the running instruction found an offending value.
#[derive(Clone, Copy)]
enum Holder {
    Register(u8),
    Upvalue(u8),
}

impl Vm {
    /// The instruction that the top frame, which must be a Lua function's, is running.
    pub(super) fn current_instruction(&self) -> Instruction {
        self.running_instruction().expect("an instruction is running")
    }

    fn running_instruction(&self) -> Option<Instruction> {
        let (closure, pc) = self.stack.frames.last()?.position()?;
        Some(closure.chunk().code_of(closure.prototype())[pc])
    }

    fn type_error(&mut self, action: &str, value: Value, holder: Option<Holder>) -> Fault {
        let position = self.stack.frames.last().and_then(|frame| frame.position());
        let mut message = format!("attempt to {action} ").into_bytes();
        let kind = format!("a {} value", value.type_name());
        let variable = position.as_ref().zip(holder).and_then(|((closure, pc), holder)| {
            self.heap.steps -= closure.naming_cost();
            describe(closure.chunk(), closure.prototype(), *pc, holder)
        });
        match variable {
            Some(Variable { origin, name }) => {
                message
                    .extend([origin.word().as_bytes(), b" '", name, b"' (", kind.as_bytes(), b")"].concat());
            }
            None => message.extend(kind.bytes()),
        }
        self.fail(message)
    }

    /// `is_operand` is false for a value reached through `__index` or `__newindex`.
    #[cold]
    pub(super) fn index_error(&mut self, object: Value, is_operand: bool) -> Fault {
        let holder = self.running_instruction().filter(|_| is_operand).map(|instruction| {
            let is_upvalue = instruction.opcode.operands()[1] == Operand::Upvalue;
            if is_upvalue { Holder::Upvalue(instruction.b) } else { Holder::Register(instruction.b) }
        });
        self.type_error("index", object, holder)
    }

    #[cold]
    pub(super) fn call_error(&mut self, slot: usize) -> Fault {
        let call =
            self.running_instruction().filter(|it| matches!(it.opcode, Opcode::Call | Opcode::TailCall));
        self.type_error("call", self.stack.slots[slot], call.map(|call| Holder::Register(call.a)))
    }

    #[cold]
    pub(super) fn arithmetic_error(&mut self, operand: Value, is_left: bool) -> Fault {
        let Instruction { opcode, b, c, .. } = self.current_instruction();
        let register = if !is_left && opcode.operands()[2] == Operand::Read { c } else { b };
        self.type_error("perform arithmetic on", operand, Some(Holder::Register(register)))
    }

    #[cold]
    pub(super) fn length_error(&mut self, operand: Value) -> Fault {
        let holder = self.running_instruction().map(|instruction| Holder::Register(instruction.b));
        self.type_error("get length of", operand, holder)
    }

    #[cold]
    pub(super) fn concat_error(&mut self, register: u8) -> Fault {
        let slot = self.stack.frame().base as usize + usize::from(register);
        self.type_error("concatenate", self.stack.slots[slot], Some(Holder::Register(register)))
    }

    #[cold]
    pub(super) fn order_error(&mut self, left: Value, right: Value) -> Fault {
        self.fail(match (left.type_name(), right.type_name()) {
            (left, right) if left == right => format!("attempt to compare two {left} values"),
            (left, right) => format!("attempt to compare {left} with {right}"),
        })
    }
}

fn describe<'a>(chunk: &'a Chunk, prototype: &Prototype, pc: usize, holder: Holder) -> Option<Variable<'a>> {
    match holder {
        Holder::Upvalue(index) => Some(chunk.describe_upvalue(prototype, index)),
        Holder::Register(register) => {
            // PUC Lua takes the constant operands of binary arithmetic without loading them.
            let opcode = chunk.code_of(prototype)[pc].opcode;
            let is_binary = (Opcode::Add as u8..=Opcode::ConstantDivide as u8).contains(&(opcode as u8));
            chunk
                .describe_register(prototype, pc, register)
                .filter(|it| !is_binary || it.origin != Origin::Constant)
        }
    }
}
