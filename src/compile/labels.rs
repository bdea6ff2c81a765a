//! `goto` and labels. No look-up is a linear search, since a function may have any number of both.

use super::{Compiler, code::Register, reader::Reader};
use crate::{
    bytecode::{Instruction, Opcode, Position},
    syntax::{Node, SyntaxKind},
};
use foldhash::fast::RandomState;
use std::collections::HashMap;

#[derive(Default)]
pub(super) struct Labels<'a> {
    /// The visible labels in order, and the innermost of each name.
    visible: Vec<Label<'a>>,
    innermost: HashMap<&'a str, usize, RandomState>,
    /// The gotos that a later label may still take, by name, in order.
    waiting: HashMap<&'a str, Vec<Goto<'a>>, RandomState>,
    goto_count: usize,
    /// The first `break` that is in no loop.
    pub stray_break: Option<Position>,
}

#[derive(Clone, Copy)]
struct Label<'a> {
    name: &'a str,
    shadowed: Option<usize>,
    target: u32,
    level: Register,
    depth: u32,
    position: Position,
}

struct Goto<'a> {
    number: usize,
    jump: u32,
    level: Register,
    position: Position,
    /// The label above it that it means, unless a block nearer to it has one of the same name further
    /// down. Where there is one, a second instruction is reserved for the way back.
    above: Option<Label<'a>>,
}

impl Labels<'_> {
    pub fn counts(&self) -> (usize, usize) {
        (self.visible.len(), self.goto_count)
    }

    pub fn forget_from(&mut self, count: usize) {
        for label in self.visible.drain(count..).rev() {
            match label.shadowed {
                Some(shadowed) => self.innermost.insert(label.name, shadowed),
                None => self.innermost.remove(label.name),
            };
        }
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn goto_statement(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let (position, name) = (self.position, self.pass(&mut reader).text());
        let above =
            self.function.labels.innermost.get(name).map(|&index| self.function.labels.visible[index]);
        let jump = self.emit_jump();
        if above.is_some() {
            self.emit_jump();
        }
        let labels = &mut self.function.labels;
        let goto = Goto { number: labels.goto_count, jump, level: self.function.level, position, above };
        labels.waiting.entry(name).or_default().push(goto);
        labels.goto_count += 1;
    }

    /// `ends_block` says that no statement of the block follows, so its locals are out of scope.
    pub(super) fn label(&mut self, mut reader: Reader<'a>, ends_block: bool) {
        self.pass(&mut reader);
        let (position, name) = (self.position, self.pass(&mut reader).text());
        let scope = self.function.scope;
        let shadowed = self.function.labels.innermost.insert(name, self.function.labels.visible.len());
        if let Some(twin) = shadowed.filter(|&index| index >= scope.labels) {
            let first = self.function.labels.visible[twin].position;
            self.report(false, |compiler| {
                format!("label '{name}' already defined on line {}", compiler.line_of(first))
            });
        }
        self.pass(&mut reader);
        let level = if ends_block { scope.level } else { self.function.level };
        let label = Label { name, shadowed, target: self.here(), level, depth: scope.depth, position };
        self.function.labels.visible.push(label);

        let Some(waiting) = self.function.labels.waiting.get_mut(name) else { return };
        let inside = waiting.split_off(waiting.partition_point(|goto| goto.number < scope.gotos));
        let mut leaves_locals = false;
        for goto in inside {
            match goto.above.filter(|above| above.depth > label.depth) {
                Some(above) => self.jump_back(&goto, above),
                None => {
                    if !ends_block {
                        self.check_scope_entry(&goto, name);
                    }
                    self.land(&[goto.jump]);
                    leaves_locals |= goto.level > level;
                }
            }
        }
        if leaves_locals && self.function.captured_locals > 0 {
            self.emit(Opcode::Close, level, 0, 0, 0);
        }
    }

    fn check_scope_entry(&mut self, goto: &Goto, label: &str) {
        let locals = &self.variables.stack[self.function.scope.variables..];
        if let Some(skipped) = locals.get(locals.partition_point(|local| local.start <= goto.jump)) {
            let local = String::from_utf8_lossy(skipped.name);
            self.report(false, |compiler| {
                let line = compiler.line_of(goto.position);
                format!("<goto {label}> at line {line} jumps into the scope of local '{local}'")
            });
        }
    }

    fn jump_back(&mut self, goto: &Goto, label: Label) {
        let mut jump = goto.jump;
        if goto.level > label.level {
            *self.instruction(jump) = Instruction::new(Opcode::Close, label.level, 0, 0, 0);
            jump += 1;
        }
        *self.instruction(jump) = Instruction::new(Opcode::Loop, 0, 0, 0, jump + 1 - label.target);
    }

    /// At the end of a function, each goto that is left means the label above it.
    pub(super) fn resolve_remaining_gotos(&mut self) {
        let mut first_stray = self.function.labels.stray_break.map(|position| (position, None));
        for (name, gotos) in std::mem::take(&mut self.function.labels.waiting) {
            for goto in gotos {
                match goto.above {
                    Some(label) => self.jump_back(&goto, label),
                    None => first_stray = first_stray.into_iter().chain([(goto.position, Some(name))]).min(),
                }
            }
        }
        if let Some((position, name)) = first_stray {
            self.report(false, |compiler| match (name, compiler.line_of(position)) {
                (Some(name), line) => format!("no visible label '{name}' for <goto> at line {line}"),
                (None, line) => format!("<break> at line {line} not inside a loop"),
            });
        }
    }
}

/// Where the run of labels and semicolons that ends `block` starts.
pub(super) fn start_of_trailing_labels(block: Node) -> Position {
    let statements = block.significant_children().filter_map(|child| child.as_node());
    statements.filter(|statement| statement.kind() != SyntaxKind::Label).last().map_or(0, Node::end)
}
