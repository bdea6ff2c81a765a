//! Blocks, local variables and upvalues.

use super::{
    Compiler,
    code::Register,
    operand::{Key, Operand, Place, Value},
};
use crate::{
    Dialect,
    bytecode::{Capture, Chunk, Local, Opcode, Span},
    syntax::Token,
};
use std::collections::HashMap;

const MAX_LOCALS: usize = 200;
/// Stock Lua 5.1 stops at 60, but the game's own scripts have more.
const MAX_UPVALUES: usize = 255;

/// The variables in scope, of all the unfinished functions.
#[derive(Default)]
pub(super) struct Variables<'a> {
    pub stack: Vec<Variable<'a>>,
    /// The variable that each name means now.
    bindings: HashMap<&'a [u8], usize, foldhash::fast::RandomState>,
    /// Whether a local has ever taken the name of the variable that holds the globals.
    is_environment_shadowed: bool,
    /// Roughly the memory that all captures so far take.
    capture_bytes: usize,
}

#[derive(Default)]
pub(super) struct Variable<'a> {
    /// Empty for the hidden variables of a `for`.
    pub name: &'a [u8],
    shadowed: Option<usize>,
    /// How many functions enclose its own.
    depth: usize,
    register: Register,
    /// The first instruction in its scope.
    pub start: u32,
    /// Its entry in the function's debug information.
    record: Option<usize>,
    is_captured: bool,
    /// The depth of the innermost unfinished function that has captured it, and its upvalue there.
    captor: Option<(usize, u8)>,
    pub is_used: bool,
}

/// What a block restores when it ends.
#[derive(Clone, Copy, Default)]
pub(super) struct Scope {
    pub variables: usize,
    /// The first register above the locals.
    pub level: Register,
    pub depth: u32,
    pub labels: usize,
    pub gotos: usize,
}

impl<'a> Compiler<'a> {
    /// Starts a block, and gives the one around it for `leave_scope`.
    pub(super) fn enter_scope(&mut self) -> Scope {
        let (labels, gotos) = self.function.labels.counts();
        let depth = self.function.scope.depth + 1;
        let scope =
            Scope { variables: self.variables.stack.len(), level: self.function.level, depth, labels, gotos };
        std::mem::replace(&mut self.function.scope, scope)
    }

    pub(super) fn leave_scope(&mut self, outer: Scope) {
        self.close_scope();
        self.forget_scope(outer);
    }

    /// Closes the upvalues of the current block's variables, if any are captured.
    pub(super) fn close_scope(&mut self) {
        let Scope { variables, level, .. } = self.function.scope;
        if self.variables.stack[variables..].iter().any(|variable| variable.is_captured) {
            self.emit(Opcode::Close, level, 0, 0, 0);
        }
    }

    pub(super) fn forget_scope(&mut self, outer: Scope) {
        let scope = std::mem::replace(&mut self.function.scope, outer);
        let end = self.here();
        for variable in self.variables.stack.drain(scope.variables..).rev() {
            let Some(record) = variable.record else { continue };
            self.function.locals[record].scope.length = end - variable.start;
            match variable.shadowed {
                Some(shadowed) => self.variables.bindings.insert(variable.name, shadowed),
                None => self.variables.bindings.remove(variable.name),
            };
        }
        self.function.labels.forget_from(scope.labels);
        (self.function.level, self.function.free) = (scope.level, scope.level);
    }

    /// Checks that the function may have `count` more locals.
    pub(super) fn check_locals(&mut self, count: usize) {
        if self.variables.stack.len() - self.function.first_variable + count > MAX_LOCALS {
            self.report_limit(MAX_LOCALS, "local variables");
        }
    }

    #[cold]
    fn report_limit(&mut self, limit: usize, what: &str) {
        self.report_limit_in(self.enclosing.len(), limit, what);
    }

    #[cold]
    fn report_limit_in(&mut self, depth: usize, limit: usize, what: &str) {
        self.report(self.dialect == Dialect::Lua52, |compiler| {
            let function = match compiler.enclosing.get(depth).unwrap_or(&compiler.function).definition {
                Some(position) => format!("function at line {}", compiler.line_of(position)),
                None => "main function".into(),
            };
            match compiler.dialect {
                Dialect::Lua51 => format!("{function} has more than {limit} {what}"),
                Dialect::Lua52 => format!("too many {what} (limit is {limit}) in {function}"),
            }
        });
    }

    /// Makes the lowest temporary a local variable from here on.
    pub(super) fn declare(&mut self, name: &'a [u8]) {
        let (index, register, start) = (self.variables.stack.len(), self.function.level, self.here());
        let (mut shadowed, mut record) = (None, None);
        if !name.is_empty() {
            shadowed = self.variables.bindings.insert(name, index);
            self.variables.is_environment_shadowed |= name == Chunk::environment_name(self.dialect);
            record = Some(self.function.locals.len());
            let scope = Span { start: start - self.function.first_instruction, length: 0 };
            self.function.locals.push(Local {
                name: Span::append(&mut self.chunk.names, name),
                register,
                scope,
            });
        }
        let depth = self.enclosing.len();
        let variable = Variable { name, shadowed, depth, register, start, record, ..Variable::default() };
        self.variables.stack.push(variable);
        self.function.level = register.saturating_add(1);
    }

    /// Gives the main function its one upvalue: variable 0, which holds the globals.
    pub(super) fn declare_environment(&mut self) {
        let name = Chunk::environment_name(self.dialect);
        self.variables.stack.push(Variable {
            name,
            depth: usize::MAX,
            captor: Some((0, 0)),
            ..Variable::default()
        });
        self.variables.bindings.insert(name, 0);
        let name = Span::append(&mut self.chunk.names, name);
        self.function.captures.push((0, Capture { is_register: true, index: 0, name }));
    }

    /// What a name means: a local, an upvalue or a global.
    pub(super) fn resolve(&mut self, name: Token<'a>) -> Operand {
        if let Some(&variable) = self.variables.bindings.get(name.bytes()) {
            let place = self.reach(variable, self.enclosing.len());
            return self.operand(Value::Variable(place));
        }
        let environment = match self.variables.is_environment_shadowed {
            true => self.variables.bindings[Chunk::environment_name(self.dialect)],
            false => 0,
        };
        let globals = self.reach(environment, self.enclosing.len());
        let name = self.token_constant(name);
        self.operand(Value::Member(globals, Key::Name(name)))
    }

    /// Where the function at `depth` finds a variable. It and those between become its captors.
    fn reach(&mut self, index: usize, depth: usize) -> Place {
        let variable = &mut self.variables.stack[index];
        variable.is_used = true;
        if variable.depth == depth || self.error.is_some() {
            return Place::Register(variable.register);
        }
        if let Some((_, upvalue)) = variable.captor.filter(|&(captor, _)| captor == depth) {
            return Place::Upvalue(upvalue);
        }
        // Lua 5.1 has no upvalue for the globals, so that one does not count.
        let has_globals = self.variables.stack[0].captor.is_some_and(|(captor, _)| captor >= depth);
        let uncounted = usize::from(self.dialect == Dialect::Lua51 && (index == 0 || has_globals));
        let count = self.enclosing.get(depth).unwrap_or(&self.function).captures.len();
        let (is_register, source) = match self.reach(index, depth - 1) {
            Place::Register(register) => {
                self.variables.stack[index].is_captured = true;
                self.enclosing[depth - 1].captured_locals += 1;
                (true, register)
            }
            Place::Upvalue(upvalue) => (false, upvalue),
        };
        if count >= MAX_UPVALUES + uncounted {
            self.report_limit_in(depth, MAX_UPVALUES, "upvalues");
            return Place::Upvalue(0);
        }
        // One use of a variable can make a capture at every level, so a small source could make a huge chunk.
        self.variables.capture_bytes += size_of::<Capture>() + self.variables.stack[index].name.len();
        if self.variables.capture_bytes / 8 > self.tree.source().len() + 2048 {
            self.report(true, |_| "function or expression too complex".into());
            return Place::Upvalue(0);
        }
        let name = Span::append(&mut self.chunk.names, self.variables.stack[index].name);
        let captures = &mut self.enclosing.get_mut(depth).unwrap_or(&mut self.function).captures;
        captures.push((index, Capture { is_register, index: source, name }));
        self.variables.stack[index].captor = Some((depth, count as u8));
        Place::Upvalue(count as u8)
    }

    /// At the end of an inner function, hands what it has captured back to the one around it.
    pub(super) fn forget_captures(&mut self) {
        for &(variable, capture) in &self.function.captures {
            self.variables.stack[variable].captor =
                (!capture.is_register).then_some((self.enclosing.len() - 1, capture.index));
        }
    }
}
