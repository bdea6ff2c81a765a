//! Emitting instructions, patching jumps and handing out registers.

use super::Compiler;
use crate::bytecode::{Instruction, Opcode, Position};
use smallvec::SmallVec;

pub(super) type Register = u8;

/// Forward jumps that wait for their target.
pub(super) type Jumps = SmallVec<[u32; 4]>;

/// Leaves room for the counts of calls and returns, which are one too high.
pub(super) const MAX_REGISTERS: usize = 253;

impl Compiler<'_> {
    /// Gives the instruction's index.
    #[inline(always)]
    pub(super) fn emit(&mut self, opcode: Opcode, a: u8, b: u8, c: u8, d: u32) -> u32 {
        self.code.push(Instruction::new(opcode, a, b, c, d));
        self.positions.push(self.position);
        self.here() - 1
    }

    /// The index of the next instruction.
    #[inline(always)]
    pub(super) fn here(&self) -> u32 {
        self.code.len() as u32
    }

    #[inline(always)]
    pub(super) fn instruction(&mut self, index: u32) -> &mut Instruction {
        &mut self.code[index as usize]
    }

    /// Blames the last instruction's errors on `position`.
    pub(super) fn place_last(&mut self, position: Position) {
        *self.positions.last_mut().expect("an instruction was just emitted") = position;
    }

    pub(super) fn emit_jump(&mut self) -> u32 {
        self.emit(Opcode::Jump, 0, 0, 0, 0)
    }

    /// Emits an instruction that jumps back to `target`, blamed on `position`.
    pub(super) fn emit_loop(&mut self, opcode: Opcode, a: Register, target: u32, position: Position) {
        self.emit(opcode, a, 0, 0, self.here() + 1 - target);
        self.place_last(position);
    }

    /// Points `jumps` at the next instruction.
    pub(super) fn land(&mut self, jumps: &[u32]) {
        for &jump in jumps {
            self.instruction(jump).d = self.here() - jump - 1;
        }
    }

    /// The first register not in use.
    #[inline(always)]
    pub(super) fn free(&self) -> Register {
        self.function.free
    }

    /// Puts the registers from `register` up out of use.
    #[inline(always)]
    pub(super) fn release(&mut self, register: Register) {
        self.function.free = register;
    }

    /// Takes `count` registers, and gives the first.
    #[inline(always)]
    pub(super) fn reserve(&mut self, count: usize) -> Register {
        let first = self.free();
        if usize::from(first) + count > MAX_REGISTERS {
            self.report(true, |_| "function or expression too complex".into());
        } else {
            self.function.free += count as u8;
            self.function.registers = self.function.registers.max(self.function.free);
        }
        first
    }
}
