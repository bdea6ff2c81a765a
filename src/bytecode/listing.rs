//! A chunk as text for people, as `luac -l` gives.

use super::{Chunk, Constant, Instruction, Operand, Prototype, TemplateEntry, short_name};
use std::fmt::{self, Write};

/// How much of a string or a template one line shows.
const PREVIEW_BYTES: usize = 60;

impl fmt::Display for Chunk {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = printable(&short_name(&self.name));
        for (index, prototype) in self.prototypes.iter().enumerate().rev() {
            let [first, last] = self.defining_lines(prototype);
            if index == self.main() {
                write!(out, "main <{name}>")?;
            } else {
                write!(out, "\nfunction f{index} <{name}:{first},{last}>")?;
            }
            let dots = if prototype.is_vararg { "+" } else { "" };
            writeln!(
                out,
                " (instructions: {}, parameters: {}{dots}, registers: {}, upvalues: {})",
                prototype.code.length,
                prototype.parameters,
                prototype.registers,
                prototype.captures.len(),
            )?;
            for (pc, &instruction) in self.code_of(prototype).iter().enumerate() {
                let line = self.line_at(prototype, pc).map_or("[-]".into(), |line| format!("[{line}]"));
                let opcode = format!("{:?}", instruction.opcode);
                let text = format!(
                    "{:>6} {line:<7} {opcode:<26}{}",
                    pc + 1,
                    self.operands(prototype, pc, instruction)?
                );
                writeln!(out, "{}", text.trim_end())?;
            }
        }
        Ok(())
    }
}

impl Chunk {
    fn operands(
        &self,
        prototype: &Prototype,
        pc: usize,
        instruction: Instruction,
    ) -> Result<String, fmt::Error> {
        let mut out = String::new();
        for (operand, value) in instruction.fields() {
            match operand {
                Operand::Unused | Operand::Live | Operand::Hint | Operand::High => continue,
                Operand::Read | Operand::Write | Operand::Base => write!(out, "r{value}")?,
                Operand::Integer => write!(out, "{value}")?,
                Operand::Prototype => write!(out, "f{value}")?,
                Operand::Upvalue => {
                    write!(
                        out,
                        "u{value}:{}",
                        printable(self.describe_upvalue(prototype, value as u8).name)
                    )?;
                }
                Operand::Constant | Operand::Name | Operand::Short => out += &self.constant_text(value),
                Operand::Forward | Operand::Back => {
                    write!(out, "to {}", instruction.jump_target(pc).unwrap_or_default() + 1)?;
                }
                Operand::Template => _ = self.preview_template(value as usize, &mut out),
            }
            out.push(' ');
        }
        Ok(out)
    }

    fn constant_text(&self, index: u32) -> String {
        match self.constants[index as usize] {
            Constant::Nil => "nil".into(),
            Constant::Boolean(value) => value.to_string(),
            Constant::Number(number) => format!("{number:?}").trim_end_matches(".0").into(),
            Constant::String { span, .. } => format!("\"{}\"", printable(&self.strings[span.range()])),
        }
    }

    /// Gives the template's end, or nothing once the line is full.
    fn preview_template(&self, start: usize, out: &mut String) -> Option<usize> {
        let (header, mut next) = (self.templates[start], start + 1);
        out.push('{');
        for field in 0..header.key + header.value {
            out.push_str(if field > 0 { ", " } else { "" });
            if out.len() > PREVIEW_BYTES {
                out.push_str("...");
                return None;
            }
            let entry = self.templates[next];
            next += 1;
            if entry.key != TemplateEntry::POSITIONAL {
                *out += &printable(self.string(entry.key).unwrap_or(b"[?]"));
                out.push_str(" = ");
            }
            match entry.value {
                TemplateEntry::NESTED => next = self.preview_template(next, out)?,
                constant => *out += &self.constant_text(constant),
            }
        }
        out.push('}');
        Some(next)
    }
}

fn printable(bytes: &[u8]) -> String {
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(PREVIEW_BYTES)]);
    format!("{}{}", shown.escape_debug(), if bytes.len() > PREVIEW_BYTES { "..." } else { "" })
}
