//! Checks a chunk's structure. The VM indexes registers, constants, upvalues and code without
//! bounds checks, relying on what is proved here. It relies on nothing about the values' types.

use super::{
    Capture, Chunk, Constant, Instruction, MAX_TEMPLATE_DEPTH, Opcode, Operand, Prototype, TemplateEntry,
};

type Verdict<T = ()> = Result<T, &'static str>;

fn require(condition: bool, message: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(message) }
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
        matches!(self.constants.get(constant as usize), Some(Constant::String { .. }))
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
        let limits = self.limits(index, prototype);
        for (pc, &instruction) in code.iter().enumerate() {
            for (operand, value) in instruction.fields() {
                if u64::from(value) >= limits[operand as usize] {
                    return Err(complaint(operand));
                }
            }
            self.context(prototype, pc, instruction)?;
            match instruction.opcode {
                Concat => require(instruction.b < instruction.c, "a concatenation has too few operands")?,
                Vararg | VarargTable => require(prototype.is_vararg, "a function has no extra arguments")?,
                IterateCall => require(code[pc + 1].opcode == IterateLoop, "an iterator call has no loop")?,
                _ => {}
            }
        }
        Ok(())
    }

    /// For each kind of operand, the least value that is out of range in this function.
    fn limits(&self, index: usize, prototype: &Prototype) -> [u64; Operand::COUNT] {
        let registers = usize::from(prototype.registers);
        let mut limits = [u64::MAX; Operand::COUNT];
        for (operand, limit) in [
            (Operand::Unused, 1),
            (Operand::Read, registers),
            (Operand::Write, registers),
            (Operand::Live, registers + 1),
            (Operand::Upvalue, prototype.captures.len()),
            (Operand::Constant, self.chunk.constants.len()),
            (Operand::Short, self.chunk.constants.len()),
            (Operand::Prototype, index),
            (Operand::Template, self.template_starts.len()),
        ] {
            limits[operand as usize] = limit as u64;
        }
        limits
    }

    /// Checks what a plain limit cannot say about an instruction's operands.
    #[inline(always)]
    fn context(&self, prototype: &Prototype, pc: usize, instruction: Instruction) -> Verdict {
        let ([first, .., last], value) = (instruction.opcode.operands(), instruction.d as usize);
        let registers = usize::from(prototype.registers);
        require(
            first != Operand::Base || instruction.register_end() as usize <= registers,
            complaint(Operand::Base),
        )?;
        let is_available = |capture: &Capture| {
            usize::from(capture.index)
                < if capture.is_register { registers } else { prototype.captures.len() }
        };
        let holds = match last {
            Operand::Name => self.chunk.is_string(instruction.d),
            Operand::Forward => value < prototype.code.length as usize - pc - 1,
            Operand::Back => (1..=pc + 1).contains(&value),
            Operand::Template => self.template_starts[value],
            Operand::Prototype => self.chunk.prototypes[value].captures.iter().all(is_available),
            _ => true,
        };
        if holds { Ok(()) } else { Err(complaint(last)) }
    }
}

fn complaint(operand: Operand) -> &'static str {
    match operand {
        Operand::Unused => "an unused operand is set",
        Operand::Upvalue => "an upvalue is out of range",
        Operand::Constant | Operand::Short => "a constant is out of range",
        Operand::Name => "a name is not a string",
        Operand::Forward | Operand::Back => "a jump leaves its function",
        Operand::Template => "a template is out of range",
        Operand::Prototype => "a function or one of its captures is out of range",
        _ => "a register is out of range",
    }
}
