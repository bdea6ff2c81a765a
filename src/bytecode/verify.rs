//! Checks a chunk's structure. The VM indexes registers, constants, upvalues and code without
//! bounds checks, relying on what is proved here. It relies on nothing about the values' types.

use super::{Chunk, Constant, Instruction, MAX_TEMPLATE_DEPTH, Opcode, Operand, Prototype, TemplateEntry};

type Verdict<T = ()> = Result<T, &'static str>;

fn require(condition: bool, complaint: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(complaint) }
}

impl Chunk {
    /// Says what is wrong with the chunk, if anything is.
    pub fn verify(&self) -> Verdict {
        require(!self.prototypes.is_empty(), "it has no function")?;
        let mut template_starts = vec![false; self.templates.len()];
        let mut start = 0;
        while start < self.templates.len() {
            template_starts[start] = true;
            start = self.template_end(start, 1)?;
        }
        let verifier = Verifier { chunk: self, template_starts };
        self.prototypes
            .iter()
            .enumerate()
            .try_for_each(|(index, prototype)| verifier.function(index, prototype))
    }

    /// Checks the template at `start`, and finds its end.
    pub(super) fn template_end(&self, start: usize, depth: usize) -> Verdict<usize> {
        require(depth <= MAX_TEMPLATE_DEPTH, "a template nests too deeply")?;
        let entry_at = |index: usize| self.templates.get(index).ok_or("a template is cut short");
        let header = entry_at(start)?;
        let (mut next, mut items) = (start + 1, 0);
        for _ in 0..u64::from(header.key) + u64::from(header.value) {
            let entry = entry_at(next)?;
            next += 1;
            match entry.key {
                TemplateEntry::POSITIONAL => items += 1,
                TemplateEntry::COMPUTED => {
                    require(entry.value == Constant::NIL, "a computed field has a value")?
                }
                key => require(self.is_string(key), "a template's key is not a string")?,
            }
            match entry.value {
                TemplateEntry::NESTED => next = self.template_end(next, depth + 1)?,
                value => require((value as usize) < self.constants.len(), "a constant is out of range")?,
            }
        }
        require(items == header.key, "a template's counts are wrong")?;
        Ok(next)
    }

    fn is_string(&self, constant: u32) -> bool {
        matches!(self.constants.get(constant as usize), Some(Constant::String(_)))
    }
}

struct Verifier<'a> {
    chunk: &'a Chunk,
    template_starts: Vec<bool>,
}

impl Verifier<'_> {
    fn function(&self, index: usize, prototype: &Prototype) -> Verdict {
        use Opcode::*;
        let code = self.chunk.code_of(prototype);
        require(
            prototype.parameters <= prototype.registers,
            "a function has more parameters than registers",
        )?;
        require(
            prototype.locals.iter().all(|it| it.register < prototype.registers),
            "a local is out of range",
        )?;
        require(
            code.last().is_some_and(|last| matches!(last.opcode, Return | ReturnNothing | ReturnOne)),
            "a function does not end with a return",
        )?;
        for (pc, &instruction) in code.iter().enumerate() {
            self.operands(index, prototype, pc, instruction)?;
            match instruction.opcode {
                Concat => require(instruction.b < instruction.c, "a concatenation has too few operands")?,
                Vararg | VarargTable => require(prototype.is_vararg, "a function has no extra arguments")?,
                IterateCall => require(code[pc + 1].opcode == IterateLoop, "an iterator call has no loop")?,
                _ => {}
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn operands(&self, index: usize, prototype: &Prototype, pc: usize, instruction: Instruction) -> Verdict {
        const REGISTER: &str = "a register is out of range";
        let registers = usize::from(prototype.registers);
        for (operand, value) in instruction.fields() {
            let value = value as usize;
            match operand {
                Operand::Integer | Operand::Hint | Operand::High => {}
                Operand::Unused => require(value == 0, "an unused operand is set")?,
                Operand::Read | Operand::Write => require(value < registers, REGISTER)?,
                Operand::Live => require(value <= registers, REGISTER)?,
                Operand::Base => require(instruction.register_end() as usize <= registers, REGISTER)?,
                Operand::Upvalue => require(value < prototype.captures.len(), "an upvalue is out of range")?,
                Operand::Constant | Operand::Short => {
                    require(value < self.chunk.constants.len(), "a constant is out of range")?;
                }
                Operand::Name => require(self.chunk.is_string(value as u32), "a name is not a string")?,
                Operand::Forward => {
                    require(value < prototype.code.length as usize - pc - 1, "a jump leaves its function")?;
                }
                Operand::Back => require((1..=pc + 1).contains(&value), "a jump leaves its function")?,
                Operand::Template => {
                    require(self.template_starts.get(value) == Some(&true), "a template is out of range")?;
                }
                Operand::Prototype => {
                    require(value < index, "a function is out of range")?;
                    for capture in &self.chunk.prototypes[value].captures {
                        let available =
                            if capture.is_register { registers } else { prototype.captures.len() };
                        require(usize::from(capture.index) < available, "a capture is out of range")?;
                    }
                }
            }
        }
        Ok(())
    }
}
