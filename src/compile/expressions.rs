//! Expressions, apart from conditions and constructors.

use super::{
    Compiler,
    operand::{Key, Operand, Place, Value},
    reader::Reader,
};
use crate::{
    Dialect,
    bytecode::{Arithmetic, Constant, Opcode, Position},
    syntax::{Element, Node, SyntaxKind, Token},
};

/// A way to compile an expression.
pub(super) type Lower<'a> = fn(&mut Compiler<'a>, Element<'a>) -> Operand;

impl<'a> Compiler<'a> {
    #[inline]
    pub(super) fn expression(&mut self, element: Element<'a>) -> Operand {
        match element {
            Element::Token(token) => self.atom(token),
            Element::Node(node) => self.compound(node),
        }
    }

    fn atom(&mut self, token: Token<'a>) -> Operand {
        self.position = token.end();
        let value = match token.kind() {
            SyntaxKind::Name => return self.resolve(token),
            SyntaxKind::Number => Value::Number(self.number_of(token)),
            SyntaxKind::Ellipsis => {
                self.function.uses_ellipsis = true;
                Value::Vararg(self.emit(Opcode::Vararg, self.free(), 0, 0, 0))
            }
            _ => Value::Constant(self.token_constant(token)),
        };
        self.operand(value)
    }

    fn compound(&mut self, node: Node<'a>) -> Operand {
        match node.kind() {
            SyntaxKind::Table => self.constructor(node),
            SyntaxKind::Suffixed => self.suffixed(node),
            SyntaxKind::Binary => self.binary(node),
            SyntaxKind::Unary => self.unary(node),
            SyntaxKind::Comparison => self.comparison_value(node),
            SyntaxKind::Conjunction | SyntaxKind::Disjunction => self.logical_value(node, Self::expression),
            SyntaxKind::Parenthesized => self.parenthesized(node, Self::expression),
            SyntaxKind::FunctionExpression => {
                let mut reader = Reader::new(node);
                self.pass(&mut reader);
                self.closure(reader.node(), None, false)
            }
            kind => unreachable!("{kind:?} is no expression"),
        }
    }

    pub(super) fn parenthesized(&mut self, node: Node<'a>, lower: Lower<'a>) -> Operand {
        let mut reader = Reader::new(node);
        self.pass(&mut reader);
        let inner = lower(self, reader.element());
        self.pass(&mut reader);
        self.settle(inner)
    }

    /// Puts a list's expressions in new temporaries, all but the last. Gives their number and the last.
    #[inline(always)]
    pub(super) fn expressions(&mut self, reader: &mut Reader<'a>) -> (usize, Operand) {
        let (mut count, mut last) = (1, self.expression(reader.element()));
        while self.pass_if(reader, SyntaxKind::Comma) {
            self.in_next_register(last);
            (count, last) = (count + 1, self.expression(reader.element()));
        }
        (count, last)
    }

    /// Lets a list end in all the values of `last`. Gives the list's length as instructions count it.
    pub(super) fn finish_list(&mut self, count: usize, last: Operand) -> u8 {
        if last.is_multiple() {
            self.set_results(last, None);
            return 0;
        }
        self.in_next_register(last);
        (count + 1) as u8
    }

    fn suffixed(&mut self, node: Node<'a>) -> Operand {
        let mut reader = Reader::new(node);
        let start = if self.dialect == Dialect::Lua52 { self.call_position(reader.clone()) } else { 0 };
        let mut operand = self.expression(reader.element());
        loop {
            operand = match reader.kind {
                SyntaxKind::Dot => self.field(operand, &mut reader),
                SyntaxKind::LeftBracket => {
                    let table = self.indexable(operand);
                    let key = self.bracketed_key(&mut reader);
                    operand.with(Value::Member(table, key))
                }
                SyntaxKind::Colon => {
                    self.pass(&mut reader);
                    let name = self.pass(&mut reader);
                    let (name, object) = (self.token_constant(name), self.in_any_register(operand));
                    self.release(operand.base);
                    self.reserve(2);
                    self.emit(Opcode::GetMethod, operand.base, object, 0, name);
                    self.call(operand, 1, reader.node(), start)
                }
                SyntaxKind::Arguments => {
                    self.in_next_register(operand);
                    self.call(operand, 0, reader.node(), start)
                }
                _ => return operand,
            };
        }
    }

    /// Lua 5.2 blames a call on the first token of its chain; but on the second where a name starts an
    /// item of a constructor, since PUC's parser has then looked ahead for an `=`.
    fn call_position(&self, mut chain: Reader<'a>) -> Position {
        let first = chain.next_position();
        if first == self.item_start && chain.element().kind() == SyntaxKind::Name {
            return chain.next_position();
        }
        first
    }

    /// Lua 5.2 reads an upvalue when it is indexed; 5.1 has read it before the key.
    fn indexable(&mut self, table: Operand) -> Place {
        match table.value {
            Value::Variable(upvalue @ Place::Upvalue(_)) if self.dialect == Dialect::Lua52 => upvalue,
            _ => Place::Register(self.in_any_register(table)),
        }
    }

    /// Reads `.name`.
    pub(super) fn field(&mut self, operand: Operand, reader: &mut Reader<'a>) -> Operand {
        let table = self.indexable(operand);
        self.pass(reader);
        let name = self.pass(reader);
        operand.with(Value::Member(table, Key::Name(self.token_constant(name))))
    }

    /// Reads `[key]`.
    #[inline(always)]
    pub(super) fn bracketed_key(&mut self, reader: &mut Reader<'a>) -> Key {
        self.pass(reader);
        let key = self.expression(reader.element());
        let key = self.key(key);
        self.pass(reader);
        key
    }

    /// Calls the function in `callee`'s base, above which `given` arguments lie already.
    fn call(&mut self, callee: Operand, given: usize, arguments: Node<'a>, start: Position) -> Operand {
        let mut reader = Reader::new(arguments);
        let position = if self.dialect == Dialect::Lua51 { reader.next_position() } else { start };
        self.pass_if(&mut reader, SyntaxKind::LeftParenthesis);
        let list = (reader.kind != SyntaxKind::RightParenthesis).then(|| self.expressions(&mut reader));
        self.pass_if(&mut reader, SyntaxKind::RightParenthesis);
        let count = list.map_or(given as u8 + 1, |(count, last)| self.finish_list(given + count, last));
        let call = self.emit(Opcode::Call, callee.base, count, 0, 0);
        self.place_last(position);
        callee.with(Value::Call(call))
    }

    fn unary(&mut self, node: Node<'a>) -> Operand {
        let mut reader = Reader::new(node);
        let operator = self.pass(&mut reader);
        let lower = if operator.kind() == SyntaxKind::Not { Self::tested } else { Self::expression };
        let operand = lower(self, reader.element());
        let opcode = match (operator.kind(), operand.value, operand.truth()) {
            (SyntaxKind::Minus, Value::Number(number), _) => return operand.with(Value::Number(-number)),
            (SyntaxKind::Not, _, Some(truth)) => {
                return operand.with(Value::Constant(Constant::TRUE - u32::from(truth)));
            }
            (SyntaxKind::Minus, ..) => Opcode::Negate,
            (SyntaxKind::Not, ..) => Opcode::Not,
            _ => Opcode::Length,
        };
        let register = self.in_any_register(operand);
        let result = self.open(operand.base, opcode, register, 0, 0);
        self.blame(operator);
        result
    }

    /// Lua 5.2 blames an operator's errors on the operator; 5.1 on the end of its last operand.
    fn blame(&mut self, operator: Token) {
        if self.dialect == Dialect::Lua52 {
            self.place_last(operator.end());
        }
    }

    fn binary(&mut self, node: Node<'a>) -> Operand {
        let mut reader = Reader::new(node);
        let mut left = self.expression(reader.element());
        while !reader.is_done() {
            let operator = self.pass(&mut reader);
            if operator.kind() == SyntaxKind::DoubleDot {
                left = self.concatenation(left, operator, reader.element());
                continue;
            }
            left = self.arithmetic(operator.kind(), left, reader.element());
            if let Value::Open(_) = left.value {
                self.blame(operator);
            }
        }
        left
    }

    fn concatenation(&mut self, left: Operand, operator: Token, right: Element<'a>) -> Operand {
        let first = self.in_next_register(left);
        let right = self.expression(right);
        // `a .. (b .. c)` is one instruction, blamed on its last operator.
        if let Value::Open(last) = right.value
            && self.instruction(last).opcode == Opcode::Concat
        {
            self.instruction(last).b = first;
            self.release(first);
            return left.with(right.value);
        }
        let last = self.in_next_register(right);
        let result = self.open(first, Opcode::Concat, first, last, 0);
        self.blame(operator);
        result
    }

    fn arithmetic(&mut self, operator: SyntaxKind, left: Operand, right: Element<'a>) -> Operand {
        use Opcode::*;
        let (arithmetic, plain, right_constant, left_constant) = match operator {
            SyntaxKind::Plus => (Arithmetic::Add, Add, AddConstant, Some(ConstantAdd)),
            SyntaxKind::Minus => (Arithmetic::Subtract, Subtract, SubtractConstant, Some(ConstantSubtract)),
            SyntaxKind::Star => (Arithmetic::Multiply, Multiply, MultiplyConstant, Some(ConstantMultiply)),
            SyntaxKind::Slash => (Arithmetic::Divide, Divide, DivideConstant, Some(ConstantDivide)),
            SyntaxKind::Percent => (Arithmetic::Modulo, Modulo, ModuloConstant, None),
            _ => (Arithmetic::Power, Power, PowerConstant, None),
        };
        let base = left.base;
        let Value::Number(number) = left.value else {
            let (left, right) = (self.in_any_register(left), self.expression(right));
            if let Value::Number(number) = right.value {
                let constant = self.number_constant(number);
                return self.open(base, right_constant, left, 0, constant);
            }
            let right = self.in_any_register(right);
            return self.open(base, plain, left, right, 0);
        };
        let right = self.expression(right);
        // The sign of a NaN depends on the machine, and the same source must give the same bytes.
        // PUC Lua folds no division by zero, whose sign in 5.1 is only known once it is a constant.
        if let Value::Number(other) = right.value
            && !(arithmetic == Arithmetic::Divide && other == 0.0)
            && !arithmetic.apply(number, other).is_nan()
        {
            return left.with(Value::Number(arithmetic.apply(number, other)));
        }
        let right = self.in_any_register(right);
        if let Some(opcode) = left_constant {
            let constant = self.number_constant(number);
            return self.open(base, opcode, right, 0, constant);
        }
        let left = self.in_next_register(self.operand(left.value));
        self.open(base, plain, left, right, 0)
    }
}
