//! Statements, apart from loops and labels.

use super::{
    Compiler,
    code::Jumps,
    labels::start_of_trailing_labels,
    operand::{Key, Operand, Place, Value},
    reader::Reader,
};
use crate::{
    bytecode::Opcode,
    syntax::{Element, Node, SyntaxKind},
};
use smallvec::SmallVec;

impl<'a> Compiler<'a> {
    pub(super) fn block(&mut self, block: Node<'a>) {
        let outer = self.enter_scope();
        self.statements(block, true);
        self.leave_scope(outer);
    }

    /// `ends_scope` is false for the body of a `repeat`, whose condition still sees its locals.
    pub(super) fn statements(&mut self, block: Node<'a>, ends_scope: bool) {
        let mut trailing_labels = None;
        for child in block.children() {
            let Element::Node(statement) = child else { continue };
            if self.error.is_some() {
                return;
            }
            let mut reader = Reader::new(statement);
            match statement.kind() {
                SyntaxKind::Assignment => self.assignment(reader),
                SyntaxKind::LocalAssignment => self.local_assignment(reader),
                SyntaxKind::CallStatement => {
                    let call = self.expression(reader.element());
                    self.set_results(call, Some(0));
                }
                SyntaxKind::IfStatement => self.if_statement(reader),
                SyntaxKind::ReturnStatement => self.return_statement(reader),
                SyntaxKind::LocalFunction => self.local_function(reader),
                SyntaxKind::FunctionStatement => self.function_statement(reader),
                SyntaxKind::DoStatement => {
                    self.pass(&mut reader);
                    self.block(reader.node());
                    self.pass(&mut reader);
                }
                SyntaxKind::WhileStatement => self.breakable(reader, Self::while_statement),
                SyntaxKind::RepeatStatement => self.breakable(reader, Self::repeat_statement),
                SyntaxKind::NumericFor => self.breakable(reader, Self::numeric_for),
                SyntaxKind::GenericFor => self.breakable(reader, Self::generic_for),
                SyntaxKind::BreakStatement => self.break_statement(reader),
                SyntaxKind::GotoStatement => self.goto_statement(reader),
                SyntaxKind::Label => {
                    let trailing = *trailing_labels.get_or_insert_with(|| start_of_trailing_labels(block));
                    self.label(reader, ends_scope && statement.end() > trailing);
                }
                kind => unreachable!("{kind:?} is no statement"),
            }
            self.release(self.function.level);
        }
    }

    #[inline(always)]
    fn assignment(&mut self, mut reader: Reader<'a>) {
        let first = self.expression(reader.element()).value;
        let mut targets = SmallVec::<[Value; 4]>::from_slice(&[first]);
        while self.pass(&mut reader).kind() == SyntaxKind::Comma {
            let target = self.expression(reader.element()).value;
            if let Value::Variable(place) = target {
                self.preserve_for_earlier_targets(place, &mut targets);
            }
            targets.push(target);
        }
        let base = self.free();
        let (count, last) = self.expressions(&mut reader);
        if count == targets.len() {
            self.assign(targets.pop().expect("there is a target"), last);
        } else {
            self.adjust(base, count, Some(last), targets.len());
        }
        for (offset, &target) in targets.iter().enumerate().rev() {
            let source = Place::Register(base.saturating_add(offset as u8));
            self.assign(target, self.operand(Value::Variable(source)));
        }
    }

    /// In `t[i], i = 1, 2` the stores run from the right, so the first needs a copy of `i`.
    fn preserve_for_earlier_targets(&mut self, assigned: Place, targets: &mut [Value]) {
        let mut copy = None;
        let mut copy =
            || *copy.get_or_insert_with(|| self.in_next_register(self.operand(Value::Variable(assigned))));
        for target in targets {
            let Value::Member(table, key) = target else { continue };
            if *table == assigned {
                *table = Place::Register(copy());
            }
            if matches!(*key, Key::Register(register) if Place::Register(register) == assigned) {
                *key = Key::Register(copy());
            }
        }
    }

    /// Reads a list of names, which will be declared after `hidden` other variables.
    pub(super) fn new_local_names(
        &mut self,
        reader: &mut Reader<'a>,
        hidden: usize,
    ) -> SmallVec<[&'a [u8]; 4]> {
        let mut names = SmallVec::new();
        loop {
            names.push(self.pass(reader).bytes());
            self.check_locals(hidden + names.len());
            if !self.pass_if(reader, SyntaxKind::Comma) {
                return names;
            }
        }
    }

    fn local_assignment(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let names = self.new_local_names(&mut reader, 0);
        if self.pass_if(&mut reader, SyntaxKind::Equal) {
            self.adjusted_expressions(&mut reader, names.len());
        } else {
            self.adjust(self.free(), 0, None, names.len());
        }
        names.into_iter().for_each(|name| self.declare(name));
    }

    /// Puts exactly `wanted` values of an expression list in new temporaries.
    pub(super) fn adjusted_expressions(&mut self, reader: &mut Reader<'a>, wanted: usize) {
        let base = self.free();
        let (count, last) = self.expressions(reader);
        self.adjust(base, count, Some(last), wanted);
    }

    /// Makes `wanted` values from `base` of a list of `count` expressions that ends in `last`.
    fn adjust(&mut self, base: u8, count: usize, last: Option<Operand>, wanted: usize) {
        if let Some(last) = last.filter(|last| last.is_multiple()) {
            self.set_results(last, Some((wanted + 1).saturating_sub(count)));
        } else {
            last.map(|last| self.in_next_register(last));
            if wanted > count {
                let first = self.reserve(wanted - count);
                self.emit(Opcode::LoadNil, first, (wanted - count) as u8, 0, 0);
            }
        }
        self.release(base);
        self.reserve(wanted);
    }

    fn if_statement(&mut self, mut reader: Reader<'a>) {
        let mut exits = Jumps::new();
        loop {
            match self.pass(&mut reader).kind() {
                SyntaxKind::If | SyntaxKind::ElseIf => {
                    let mut skips = Jumps::new();
                    let condition = reader.element();
                    // Lua 5.1 tests the condition before it reads `then`, and 5.2 after.
                    let follower = reader.peek().as_token().filter(|_| self.dialect == crate::Dialect::Lua52);
                    self.branch(condition, follower, false, &mut skips);
                    self.pass(&mut reader);
                    self.block(reader.node());
                    if reader.kind != SyntaxKind::End {
                        exits.push(self.emit_jump());
                    }
                    self.land(&skips);
                }
                SyntaxKind::Else => self.block(reader.node()),
                _ => return self.land(&exits),
            }
        }
    }

    fn return_statement(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        if reader.is_done() {
            self.emit(Opcode::ReturnNothing, 0, 0, 0, 0);
            return;
        }
        let base = self.free();
        let (count, last) = self.expressions(&mut reader);
        if count == 1 && !last.is_multiple() {
            let register = self.in_any_register(last);
            self.emit(Opcode::ReturnOne, register, 0, 0, 0);
            return;
        }
        let values = self.finish_list(count, last);
        if let (1, Value::Call(call)) = (count, last.value) {
            self.instruction(call).opcode = Opcode::TailCall;
        }
        self.emit(Opcode::Return, base, values, 0, 0);
    }

    fn local_function(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        self.pass(&mut reader);
        let name = self.pass(&mut reader).bytes();
        self.check_locals(1);
        let register = self.reserve(1);
        self.declare(name);
        let closure = self.closure(reader.node(), None, false);
        self.put(closure, register);
    }

    fn function_statement(&mut self, mut reader: Reader<'a>) {
        self.pass(&mut reader);
        let position = self.position;
        let mut target = self.expression(reader.element());
        let mut is_method = false;
        while reader.kind != SyntaxKind::FunctionBody {
            is_method = reader.kind == SyntaxKind::Colon;
            target = self.field(target, &mut reader);
        }
        let closure = self.closure(reader.node(), Some(position), is_method);
        self.assign(target.value, closure);
        self.place_last(position);
    }
}
