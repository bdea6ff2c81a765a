//! Damages a bytecode file in ways that know its structure, and repairs its checksum. It reads the file
//! as `spec/bytecode.md` describes it. The fuzz target and the tests both use it.

#[allow(dead_code)]
#[path = "../../src/bytecode/opcode.rs"]
pub mod opcode;

use opcode::{Opcode, Operand};

const BODY: usize = 12;

struct Cursor<'a>(&'a [u8], usize);

impl Cursor<'_> {
    fn number(&mut self) -> usize {
        let length = 1 + self.0[self.1..].iter().take_while(|&&byte| byte >= 0x80).count();
        self.1 += length;
        self.0[self.1 - length..self.1]
            .iter()
            .rev()
            .fold(0, |number, byte| number << 7 | usize::from(byte & 0x7F))
    }

    /// Passes a list of records, and gives where each starts.
    fn records(&mut self, size: usize) -> impl Iterator<Item = usize> + use<> {
        let length = self.number() * size;
        self.1 += length;
        (self.1 - length..self.1).step_by(size)
    }
}

/// Where each instruction of a valid, stripped file starts.
pub fn instructions(file: &[u8]) -> Vec<usize> {
    let mut cursor = Cursor(file, BODY + 3);
    for _ in 0..cursor.number() {
        cursor.1 += if cursor.number() == 0 { 8 } else { 0 };
    }
    let _strings_and_templates = (cursor.records(1), cursor.records(8));
    let mut starts = Vec::new();
    for _ in 0..cursor.number() {
        cursor.1 += 3;
        let _captures = cursor.records(2);
        starts.extend(cursor.records(8));
    }
    starts
}

/// Changes single bytes of any file: one for each four `choices`.
pub fn damage_bytes(file: &mut [u8], choices: &[u8]) {
    for &[low, middle, high, value] in choices.as_chunks().0 {
        file[BODY + u32::from_le_bytes([low, middle, high, 0]) as usize % (file.len() - BODY)] = value;
    }
    repair(file);
}

/// Changes instructions of a stripped file, one for each eight `choices`, so that the verifier often
/// accepts the result and the VM gets to run it.
pub fn damage_code(file: &mut [u8], choices: &[u8]) {
    let starts = instructions(file);
    for &[low, high, method, opcode, a, b, c, d] in choices.as_chunks().0 {
        let pick = |low, high| starts[usize::from(u16::from_le_bytes([low, high])) % starts.len()];
        let at = pick(low, high);
        match method % 8 {
            0 => file.copy_within(pick(a, b)..pick(a, b) + 8, at),
            1 => file[at + 1] = a % 12,
            2 => file[at + 2] = b % 12,
            3 => file[at + 3] = c % 12,
            4 => file[at + 4] = d,
            5 => file[at + 4..at + 8].copy_from_slice(&[a, b, c, d]),
            _ => {
                let opcode = Opcode::ALL[usize::from(opcode) % Opcode::ALL.len()];
                let field = |(operand, value): (Operand, u8)| match operand {
                    Operand::Unused | Operand::High | Operand::Upvalue | Operand::Template => 0,
                    Operand::Constant | Operand::Name | Operand::Short => value % 32,
                    _ => value % 6,
                };
                let fields: Vec<u8> = opcode.operands().into_iter().zip([a, b, c, d]).map(field).collect();
                file[at..at + 8].copy_from_slice(&[&[opcode as u8], &fields[..], &[0; 3]].concat());
            }
        }
    }
    repair(file);
}

pub fn repair(file: &mut [u8]) {
    let checksum = crc32fast::hash(&file[BODY..]);
    file[BODY - 4..BODY].copy_from_slice(&checksum.to_le_bytes());
}
