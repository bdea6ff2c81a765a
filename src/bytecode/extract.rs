//! Makes a chunk of its own from one function, for `string.dump`.

use super::{Chunk, Constant, Instruction, Operand, Prototype, Span, TemplateEntry};
use std::collections::{BTreeSet, HashMap};

impl Chunk {
    /// A chunk whose main function is prototype `root`, with only what that function uses.
    pub fn extract(&self, root: usize) -> Chunk {
        let mut prototypes = BTreeSet::from([root as u32]);
        let mut constants = BTreeSet::from([Constant::NIL, Constant::FALSE, Constant::TRUE]);
        let mut templates = BTreeSet::new();
        let mut unvisited = vec![root as u32];
        while let Some(index) = unvisited.pop() {
            let code = self.code_of(&self.prototypes[index as usize]);
            for (operand, value) in code.iter().flat_map(|instruction| instruction.fields()) {
                match operand {
                    Operand::Constant | Operand::Name | Operand::Short => _ = constants.insert(value),
                    Operand::Template => _ = templates.insert(value),
                    Operand::Prototype if prototypes.insert(value) => unvisited.push(value),
                    _ => {}
                }
            }
        }

        let mut chunk = Chunk { dialect: self.dialect, name: self.name.clone(), ..Chunk::default() };
        let mut template_starts = HashMap::new();
        for start in templates {
            let end = self.template_end(start as usize, 1).expect("chunks are verified");
            template_starts.insert(
                start,
                Span::append(&mut chunk.templates, &self.templates[start as usize..end]).start,
            );
        }
        each_template_constant(&mut chunk.templates, |constant| _ = constants.insert(*constant));

        // Renumbering keeps the order, so an index that fitted in 16 bits still does.
        let (constants, prototypes) = (Vec::from_iter(constants), Vec::from_iter(prototypes));
        let renumber = |kept: &[u32], old: u32| kept.partition_point(|&index| index < old) as u32;
        each_template_constant(&mut chunk.templates, |constant| *constant = renumber(&constants, *constant));
        for &index in &constants {
            let constant = match self.string(index) {
                Some(bytes) => Constant::String(Span::append(&mut chunk.strings, bytes)),
                None => self.constants[index as usize],
            };
            chunk.constants.push(constant);
        }
        for &index in &prototypes {
            chunk.copy_function(self, &self.prototypes[index as usize]);
        }
        for instruction in &mut chunk.code {
            let Instruction { opcode, d, .. } = *instruction;
            match opcode.operands() {
                [_, Operand::Short, ..] => {
                    [instruction.b, instruction.c, ..] =
                        renumber(&constants, instruction.short()).to_le_bytes();
                }
                [.., Operand::Constant | Operand::Name] => instruction.d = renumber(&constants, d),
                [.., Operand::Prototype] => instruction.d = renumber(&prototypes, d),
                [.., Operand::Template] => instruction.d = template_starts[&d],
                _ => {}
            }
        }
        chunk
    }

    fn copy_function(&mut self, from: &Chunk, original: &Prototype) {
        let mut prototype = original.clone();
        prototype.code = Span::append(&mut self.code, from.code_of(original));
        prototype.definition = original.definition.map(|_| from.defining_lines(original));
        self.positions.extend((0..original.code.length as usize).filter_map(|pc| from.line_at(original, pc)));
        let captures = prototype.captures.iter_mut().map(|capture| &mut capture.name);
        for name in captures.chain(prototype.locals.iter_mut().map(|local| &mut local.name)) {
            *name = Span::append(&mut self.names, from.variable_name(*name));
        }
        self.prototypes.push(prototype);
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
