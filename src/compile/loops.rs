//! The four loops, and `break`.

use super::{
    Compiler,
    code::{Jumps, Register},
    operand::Value,
    reader::Reader,
};
use crate::{bytecode::Opcode, syntax::SyntaxKind};

pub(super) struct Loop {
    breaks: Jumps,
    level: Register,
    /// The function's count of captured locals when the loop began.
    captured_locals: usize,
}

/// The variables of a `for` that scripts cannot name, as PUC Lua counts them toward its limit.
const HIDDEN_VARIABLES: usize = 3;

impl<'a> Compiler<'a> {
    /// Compiles a loop with `body`, and sends its breaks to what follows.
    pub(super) fn breakable(&mut self, reader: Reader<'a>, body: fn(&mut Self, Reader<'a>)) {
        let function = &mut self.function;
        let this =
            Loop { breaks: Jumps::new(), level: function.level, captured_locals: function.captured_locals };
        let outer = function.innermost_loop.replace(this);
        let scope = self.enter_scope();
        body(self, reader);
        self.forget_scope(scope);
        let this = std::mem::replace(&mut self.function.innermost_loop, outer).expect("it was set above");
        self.land(&this.breaks);
        if !this.breaks.is_empty() && self.function.captured_locals > this.captured_locals {
            self.emit(Opcode::Close, this.level, 0, 0, 0);
        }
    }

    pub(super) fn break_statement(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let jump = self.emit_jump();
        match &mut self.function.innermost_loop {
            Some(innermost) => innermost.breaks.push(jump),
            None => _ = self.function.labels.stray_break.get_or_insert(self.position),
        }
    }

    pub(super) fn while_statement(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let (start, position, mut exits) = (self.here(), self.position, Jumps::new());
        self.branch(reader.element(), None, false, &mut exits);
        self.pass(&mut reader);
        self.block(reader.node());
        self.emit_loop(Opcode::Loop, 0, start, position);
        self.pass(&mut reader);
        self.land(&exits);
    }

    pub(super) fn repeat_statement(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let (start, position, mut exits) = (self.here(), self.position, Jumps::new());
        let outer = self.enter_scope();
        self.statements(reader.node(), false);
        self.pass(&mut reader);
        self.branch(reader.element(), None, true, &mut exits);
        self.close_scope();
        self.emit_loop(Opcode::Loop, 0, start, position);
        self.land(&exits);
        self.leave_scope(outer);
    }

    pub(super) fn numeric_for(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let (base, position) = (self.free(), self.position);
        let name = self.pass(&mut reader).bytes();
        self.check_locals(HIDDEN_VARIABLES + 1);
        for _ in 0..3 {
            let bound = match self.pass_if(&mut reader, SyntaxKind::Equal)
                || self.pass_if(&mut reader, SyntaxKind::Comma)
            {
                true => self.expression(reader.element()),
                false => self.operand(Value::Number(1.0)),
            };
            self.in_next_register(bound);
        }
        (0..HIDDEN_VARIABLES).for_each(|_| self.declare(b""));
        let start = self.for_body(&mut reader, Opcode::ForPrepare, base, &[name]);
        self.emit_loop(Opcode::ForLoop, base, start, position);
    }

    pub(super) fn generic_for(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let base = self.free();
        let names = self.new_local_names(&mut reader, HIDDEN_VARIABLES);
        self.pass(&mut reader);
        let position = reader.next_position();
        self.adjusted_expressions(&mut reader, HIDDEN_VARIABLES);
        (0..HIDDEN_VARIABLES).for_each(|_| self.declare(b""));
        // The cursor has a register but is no variable. The call needs three more above it.
        self.reserve(4);
        self.function.level = base.saturating_add(4);
        self.release(self.function.level);
        let start = self.for_body(&mut reader, Opcode::IteratePrepare, base, &names);
        self.emit(Opcode::IterateCall, base, names.len() as u8, 0, 0);
        self.place_last(position);
        self.emit_loop(Opcode::IterateLoop, base, start, position);
    }

    /// Compiles `do ... end`, and gives its first instruction.
    fn for_body(
        &mut self,
        reader: &mut Reader<'a>,
        prepare: Opcode,
        base: Register,
        names: &[&'a [u8]],
    ) -> u32 {
        self.pass(reader);
        let jump = self.emit(prepare, base, 0, 0, 0);
        let outer = self.enter_scope();
        self.reserve(names.len());
        names.iter().for_each(|name| self.declare(name));
        self.statements(reader.node(), true);
        self.leave_scope(outer);
        self.pass(reader);
        self.land(&[jump]);
        jump + 1
    }
}
