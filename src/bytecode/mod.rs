//! Compiled code: the instruction set, its file format and its verifier. `spec/bytecode.md` is the
//! normative description. This module knows neither syntax nor values.

mod arithmetic;
mod chunk;
mod extract;
mod file;
mod hash;
mod listing;
mod naming;
mod opcode;
mod verify;

pub use arithmetic::{Arithmetic, floor};
pub use chunk::*;
pub use file::{LoadError, is_bytecode};
pub use hash::{ByteHasher, spread};
pub use naming::{Origin, Variable};
pub use opcode::{Instruction, Opcode, Operand};
