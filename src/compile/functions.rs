//! Function bodies, and the state kept for each.

use super::{
    Compiler, code::Register, constants::Zero, labels::Labels, loops::Loop, operand::Operand, reader::Reader,
    scopes::Scope,
};
use crate::{
    Dialect,
    bytecode::{Capture, Instruction, Local, Opcode, Position, Prototype, Span},
    syntax::{Node, SyntaxKind},
};

#[derive(Default)]
pub(super) struct Function<'a> {
    pub first_instruction: u32,
    pub first_variable: usize,
    /// Where its definition starts. The main function has none.
    pub definition: Option<Position>,
    /// The first register above the locals, the first not in use, and the most ever used.
    pub level: Register,
    pub free: Register,
    pub registers: u8,
    pub scope: Scope,
    pub innermost_loop: Option<Loop>,
    pub labels: Labels<'a>,
    /// Its upvalues, each with the index of its variable.
    pub captures: Vec<(usize, Capture)>,
    pub locals: Vec<Local>,
    /// How often an inner function has captured one of its locals.
    pub captured_locals: usize,
    pub uses_ellipsis: bool,
    pub zero: Zero,
}

impl<'a> Compiler<'a> {
    pub(super) fn main_function(&mut self, root: Node<'a>) {
        self.declare_environment();
        self.function.first_variable = self.variables.stack.len();
        let outer = self.enter_scope();
        self.statements(Reader::new(root).node(), true);
        self.finish_function(outer, 0, true);
    }

    /// Compiles a `FunctionBody` into a closure.
    pub(super) fn closure(
        &mut self,
        body: Node<'a>,
        definition: Option<Position>,
        is_method: bool,
    ) -> Operand {
        let mut reader = Reader::new(body);
        self.pass(&mut reader);
        let function = Function {
            first_instruction: self.here(),
            first_variable: self.variables.stack.len(),
            definition: Some(definition.unwrap_or(self.position)),
            ..Function::default()
        };
        self.enclosing.push(std::mem::replace(&mut self.function, function));
        let outer = self.enter_scope();
        if is_method {
            self.parameter(b"self");
        }
        while reader.kind == SyntaxKind::Name {
            let name = self.pass(&mut reader);
            self.parameter(name.bytes());
            self.pass_if(&mut reader, SyntaxKind::Comma);
        }
        let parameters = self.function.level;
        let is_vararg = self.pass_if(&mut reader, SyntaxKind::Ellipsis);
        let implicit_table = (is_vararg && self.dialect == Dialect::Lua51).then(|| {
            let instruction = self.emit(Opcode::VarargTable, parameters, 0, 0, 0);
            self.parameter(b"arg");
            (instruction, self.variables.stack.len() - 1)
        });
        self.pass(&mut reader);
        self.statements(reader.node(), true);
        self.pass(&mut reader);
        if let Some((instruction, variable)) = implicit_table
            && (self.function.uses_ellipsis || !self.variables.stack[variable].is_used)
        {
            *self.instruction(instruction) = Instruction::new(Opcode::LoadNil, parameters, 1, 0, 0);
        }
        self.finish_function(outer, parameters, is_vararg);
        self.forget_captures();
        self.function = self.enclosing.pop().expect("the enclosing function was pushed above");
        self.open(self.free(), Opcode::Closure, 0, self.free(), self.chunk.prototypes.len() as u32 - 1)
    }

    fn parameter(&mut self, name: &'a [u8]) {
        self.check_locals(1);
        self.reserve(1);
        self.declare(name);
    }

    fn finish_function(&mut self, outer: Scope, parameters: u8, is_vararg: bool) {
        self.emit(Opcode::ReturnNothing, 0, 0, 0, 0);
        self.resolve_remaining_gotos();
        self.forget_scope(outer);
        let function = &mut self.function;
        let first = function.first_instruction as usize;
        if function.captured_locals > 0 {
            // Only now is it known that the returns must close upvalues.
            for instruction in &mut self.code[first..] {
                match instruction.opcode {
                    Opcode::ReturnNothing => (instruction.opcode, instruction.b) = (Opcode::Return, 1),
                    Opcode::ReturnOne => (instruction.opcode, instruction.b) = (Opcode::Return, 2),
                    _ => {}
                }
            }
        }
        self.chunk.prototypes.push(Prototype {
            code: Span::append(&mut self.chunk.code, &self.code[first..]),
            parameters,
            registers: function.registers,
            is_vararg,
            captures: function.captures.iter().map(|&(_, capture)| capture).collect(),
            locals: std::mem::take(&mut function.locals),
            definition: function.definition.map(|start| [start, self.position]),
        });
        self.code.truncate(first);
        self.chunk.positions.extend(self.positions.drain(first..));
    }
}
