//! `and`, `or`, `not` and comparisons, as jumps and as values.

use super::{
    Compiler,
    code::{Jumps, Register},
    expressions::Lower,
    operand::{Operand, Value},
    reader::Reader,
};
use crate::{
    bytecode::{Constant, Opcode},
    syntax::{Element, Node, SyntaxKind, Token},
};

/// One side of a comparison.
#[derive(Clone, Copy)]
enum Side {
    Register(Register),
    Constant(u16),
}

impl<'a> Compiler<'a> {
    /// Adds to `jumps` those that are taken when the expression's truth is `jump_if`. `follower` is
    /// the token after it, where PUC Lua would have read that before testing. Gives the last operand,
    /// if that is a number.
    pub(super) fn branch(
        &mut self,
        element: Element<'a>,
        follower: Option<Token>,
        jump_if: bool,
        jumps: &mut Jumps,
    ) -> Option<f64> {
        let Some(node) = element.as_node() else {
            return self.branch_on_value(element, follower, jump_if, jumps);
        };
        let mut reader = Reader::new(node);
        match (node.kind(), reader.kind) {
            (SyntaxKind::Comparison, _) => {
                jumps.push(self.comparison(node, jump_if));
                None
            }
            (SyntaxKind::Conjunction | SyntaxKind::Disjunction, _) => {
                // An operand with this truth decides the whole chain.
                let deciding = node.kind() == SyntaxKind::Disjunction;
                let mut skips = Jumps::new();
                let last = self.leading_operands(&mut reader, |compiler, operand, operator| {
                    let taken = if deciding == jump_if { &mut *jumps } else { &mut skips };
                    // PUC Lua loads a number before an `or`, even where it is only tested.
                    if let Some(number) = compiler.branch(operand, operator, deciding, taken)
                        && deciding
                    {
                        compiler.merge_zero(number);
                    }
                });
                let number = self.branch(last, None, jump_if, jumps);
                self.land(&skips);
                number
            }
            (SyntaxKind::Unary, SyntaxKind::Not) => {
                self.pass(&mut reader);
                self.branch(reader.element(), None, !jump_if, jumps);
                None
            }
            (SyntaxKind::Parenthesized, _) => {
                self.pass(&mut reader);
                let number = self.branch(reader.element(), reader.peek().as_token(), jump_if, jumps);
                self.pass(&mut reader);
                number
            }
            _ => self.branch_on_value(element, follower, jump_if, jumps),
        }
    }

    /// An expression whose value does not matter if it counts as true. As in PUC Lua, a number that
    /// ends it becomes no constant, which would settle the sign of [zero](super::constants::Zero).
    pub(super) fn tested(&mut self, element: Element<'a>) -> Operand {
        let operand = match (element.as_node(), element.kind()) {
            (Some(node), SyntaxKind::Parenthesized) => self.parenthesized(node, Self::tested),
            (Some(node), SyntaxKind::Conjunction | SyntaxKind::Disjunction) => {
                self.logical_value(node, Self::tested)
            }
            _ => self.expression(element),
        };
        match operand.value {
            Value::Number(_) => operand.with(Value::Constant(Constant::TRUE)),
            _ => operand,
        }
    }

    /// Hands each operand of a chain to `each`, with the operator after it. Gives the last operand.
    #[inline(always)]
    fn leading_operands(
        &mut self,
        reader: &mut Reader<'a>,
        mut each: impl FnMut(&mut Self, Element<'a>, Option<Token<'a>>),
    ) -> Element<'a> {
        loop {
            let operand = reader.element();
            if reader.is_done() {
                return operand;
            }
            each(self, operand, reader.peek().as_token());
            self.pass(reader);
        }
    }

    fn followed_expression(
        &mut self,
        element: Element<'a>,
        follower: Option<Token>,
        lower: Lower<'a>,
    ) -> Operand {
        let operand = lower(self, element);
        self.position = follower.map_or(self.position, Token::end);
        operand
    }

    fn branch_on_value(
        &mut self,
        element: Element<'a>,
        follower: Option<Token>,
        jump_if: bool,
        jumps: &mut Jumps,
    ) -> Option<f64> {
        let operand = self.followed_expression(element, follower, Self::expression);
        match operand.truth() {
            Some(truth) => jumps.extend((truth == jump_if).then(|| self.emit_jump())),
            None => {
                let register = self.in_any_register(operand);
                jumps.push(self.emit_test(register, jump_if));
            }
        }
        self.release(operand.base);
        if let Value::Number(number) = operand.value { Some(number) } else { None }
    }

    fn emit_test(&mut self, register: Register, jump_if: bool) -> u32 {
        self.emit(if jump_if { Opcode::JumpIfTrue } else { Opcode::JumpIfFalse }, register, 0, 0, 0)
    }

    pub(super) fn logical_value(&mut self, node: Node<'a>, lower_last: Lower<'a>) -> Operand {
        let deciding = node.kind() == SyntaxKind::Disjunction;
        let mut exits = Jumps::new();
        let last = self.leading_operands(&mut Reader::new(node), |compiler, operand, operator| {
            compiler.exit_with(operand, operator, deciding, &mut exits);
        });
        let last = lower_last(self, last);
        if exits.is_empty() && last.truth().is_some() {
            return last;
        }
        let register = self.in_next_register(last);
        self.land(&exits);
        Operand::temporary(register)
    }

    /// If the expression's truth is `deciding`, leaves it in the first free register and exits.
    fn exit_with(
        &mut self,
        element: Element<'a>,
        follower: Option<Token>,
        deciding: bool,
        exits: &mut Jumps,
    ) {
        // In `a and b or c`, the value of `a` is never the result.
        if let Some(node) = element.as_node().filter(|node| node.kind() == SyntaxKind::Conjunction) {
            let mut skips = Jumps::new();
            let last = self.leading_operands(&mut Reader::new(node), |compiler, operand, operator| {
                compiler.branch(operand, operator, false, &mut skips);
            });
            self.exit_with(last, None, deciding, exits);
            return self.land(&skips);
        }
        let operand = self.followed_expression(
            element,
            follower,
            if deciding { Self::expression } else { Self::tested },
        );
        if operand.truth() != Some(!deciding) {
            let register = self.in_next_register(operand);
            exits.push(if operand.truth().is_some() {
                self.emit_jump()
            } else {
                self.emit_test(register, deciding)
            });
        }
        self.release(operand.base);
    }

    pub(super) fn comparison_value(&mut self, node: Node<'a>) -> Operand {
        let jump = self.comparison(node, true);
        self.boolean_of(jump)
    }

    /// True if `jump` is taken, else false.
    fn boolean_of(&mut self, jump: u32) -> Operand {
        let base = self.reserve(1);
        self.emit(Opcode::LoadFalseAndJump, base, 0, 0, 1);
        self.land(&[jump]);
        self.emit(Opcode::LoadConstant, base, 0, 0, Constant::TRUE);
        Operand::temporary(base)
    }

    /// Gives the jump that is taken when the chain's result is `jump_if`.
    fn comparison(&mut self, node: Node<'a>, jump_if: bool) -> u32 {
        let mut reader = Reader::new(node);
        let mut first = self.expression(reader.element());
        loop {
            let operator = self.pass(&mut reader).kind();
            let left = self.side(first);
            let second = self.expression(reader.element());
            let right = self.side(second);
            let jump = self.emit_comparison(operator, left, right, jump_if || !reader.is_done());
            self.release(first.base);
            if reader.is_done() {
                return jump;
            }
            first = self.boolean_of(jump);
        }
    }

    fn side(&mut self, operand: Operand) -> Side {
        match self.as_constant(operand).map(u16::try_from) {
            Some(Ok(constant)) => Side::Constant(constant),
            _ => Side::Register(self.in_any_register(operand)),
        }
    }

    fn emit_comparison(
        &mut self,
        operator: SyntaxKind,
        mut left: Side,
        mut right: Side,
        jump_if: bool,
    ) -> u32 {
        use {Opcode::*, SyntaxKind as Kind};
        if matches!(operator, Kind::Greater | Kind::GreaterEqual) {
            std::mem::swap(&mut left, &mut right);
        }
        // The opcodes for two registers, a constant on the right and one on the left: each to jump
        // if the comparison fails, and if it holds.
        let [plain, right_constant, left_constant] = match operator {
            Kind::EqualEqual | Kind::NotEqual => {
                let constant = [JumpUnlessEqualConstant, JumpIfEqualConstant];
                [[JumpUnlessEqual, JumpIfEqual], constant, constant]
            }
            Kind::Less | Kind::Greater => [
                [JumpUnlessLess, JumpIfLess],
                [JumpUnlessLessConstant, JumpIfLessConstant],
                [JumpUnlessGreaterConstant, JumpIfGreaterConstant],
            ],
            _ => [
                [JumpUnlessAtMost, JumpIfAtMost],
                [JumpUnlessAtMostConstant, JumpIfAtMostConstant],
                [JumpUnlessAtLeastConstant, JumpIfAtLeastConstant],
            ],
        };
        let (opcodes, a, operand) = match (left, right) {
            (Side::Register(left), Side::Register(right)) => (plain, left, right.into()),
            (Side::Register(left), Side::Constant(right)) => (right_constant, left, right),
            (Side::Constant(left), Side::Register(right)) => (left_constant, right, left),
            (Side::Constant(left), Side::Constant(right)) => {
                (right_constant, self.in_next_register(self.operand(Value::Constant(left.into()))), right)
            }
        };
        let [b, c] = operand.to_le_bytes();
        self.emit(opcodes[usize::from(jump_if != (operator == Kind::NotEqual))], a, b, c, 0)
    }
}
