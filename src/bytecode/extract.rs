//! Makes a chunk of its own from one function, for `string.dump`.

use super::{Chunk, Constant, Instruction, Operand, Prototype, Span, TemplateEntry};

/// Which items of one of the chunk's lists are kept, and once they are copied, their new indexes.
struct Kept(Vec<Option<u32>>);

impl Kept {
    fn keep(&mut self, index: u32) {
        self.0[index as usize] = Some(index);
    }

    /// Copies in order, so an index that fitted in 16 bits still does.
    fn copy(&mut self, mut copy: impl FnMut(usize) -> u32) {
        self.0.iter_mut().flatten().for_each(|index| *index = copy(*index as usize));
    }

    fn new_index(&self, index: u32) -> u32 {
        self.0[index as usize].expect("whatever is referred to was kept")
    }
}

impl Chunk {
    /// A chunk whose main function is prototype `root`, with only what that function uses.
    pub fn extract(&self, root: usize) -> Chunk {
        let [mut prototypes, mut constants, mut templates] =
            [root + 1, self.constants.len(), self.templates.len()].map(|count| Kept(vec![None; count]));
        prototypes.keep(root as u32);
        (0..Constant::PRESET.len() as u32).for_each(|preset| constants.keep(preset));
        // A function refers only to earlier ones.
        for index in (0..=root).rev() {
            let code = prototypes.0[index].map_or(&[][..], |_| self.code_of(&self.prototypes[index]));
            for (operand, value) in code.iter().flat_map(|instruction| instruction.fields()) {
                match operand {
                    Operand::Constant | Operand::Name | Operand::Short => constants.keep(value),
                    Operand::Template => templates.keep(value),
                    Operand::Prototype => prototypes.keep(value),
                    _ => {}
                }
            }
        }

        let mut chunk = Chunk { dialect: self.dialect, name: self.name.clone(), ..Chunk::default() };
        templates.copy(|start| {
            let end = self.template_end(start, 1).expect("chunks are verified");
            Span::append(&mut chunk.templates, &self.templates[start..end]).start
        });
        each_template_constant(&mut chunk.templates, |constant| constants.keep(*constant));
        constants.copy(|index| {
            let mut constant = self.constants[index];
            if let Constant::String { span, .. } = &mut constant {
                *span = Span::append(&mut chunk.strings, &self.strings[span.range()]);
            }
            chunk.constants.push(constant);
            chunk.constants.len() as u32 - 1
        });
        prototypes.copy(|index| chunk.copy_function(self, &self.prototypes[index]));

        each_template_constant(&mut chunk.templates, |constant| *constant = constants.new_index(*constant));
        for instruction in &mut chunk.code {
            let Instruction { opcode, d, .. } = *instruction;
            match opcode.operands() {
                [_, Operand::Short, ..] => {
                    [instruction.b, instruction.c, ..] =
                        constants.new_index(instruction.short()).to_le_bytes();
                }
                [.., Operand::Constant | Operand::Name] => instruction.d = constants.new_index(d),
                [.., Operand::Prototype] => instruction.d = prototypes.new_index(d),
                [.., Operand::Template] => instruction.d = templates.new_index(d),
                _ => {}
            }
        }
        chunk
    }

    fn copy_function(&mut self, from: &Chunk, original: &Prototype) -> u32 {
        let mut prototype = original.clone();
        prototype.code = Span::append(&mut self.code, from.code_of(original));
        prototype.definition = original.definition.map(|_| from.defining_lines(original));
        self.positions.extend(from.lines_of(original));
        let captures = prototype.captures.iter_mut().map(|capture| &mut capture.name);
        for name in captures.chain(prototype.locals.iter_mut().map(|local| &mut local.name)) {
            *name = Span::append(&mut self.names, from.variable_name(*name));
        }
        self.prototypes.push(prototype);
        self.main() as u32
    }
}

/// Visits each reference to a constant in a run of whole templates.
fn each_template_constant(templates: &mut [TemplateEntry], mut visit: impl FnMut(&mut u32)) {
    let (mut entries_left, mut at_header) = (0, true);
    for entry in templates {
        if at_header {
            entries_left += entry.key + entry.value;
            at_header = entries_left == 0;
            continue;
        }
        entries_left -= 1;
        at_header = entry.value == TemplateEntry::NESTED || entries_left == 0;
        if entry.key < TemplateEntry::COMPUTED {
            visit(&mut entry.key);
        }
        if entry.value != TemplateEntry::NESTED {
            visit(&mut entry.value);
        }
    }
}
