//! The grammar of both dialects, one function a production.

use super::{
    SyntaxKind::{self, *},
    lexer::Lexeme,
    parser::{FunctionContext, Marker, Parser},
};

const UNARY_POWER: u8 = 8;

/// How tightly an operator binds on its left and on its right, and the kind of its chain.
#[inline(always)]
fn binary_operator(kind: SyntaxKind) -> Option<(u8, u8, SyntaxKind)> {
    Some(match kind {
        Or => (1, 1, Disjunction),
        And => (2, 2, Conjunction),
        EqualEqual | NotEqual | Less | LessEqual | Greater | GreaterEqual => (3, 3, Comparison),
        DoubleDot => (5, 4, Binary),
        Plus | Minus => (6, 6, Binary),
        Star | Slash | Percent => (7, 7, Binary),
        Caret => (10, 9, Binary),
        _ => return None,
    })
}

/// What a suffixed expression turned out to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Variable,
    Call,
    Other,
}

impl Parser<'_> {
    pub(super) fn chunk(&mut self) {
        let marker = self.start_block();
        self.nested(1, |parser| {
            parser.statements();
            while !parser.at(EndOfFile) {
                parser.report_missing(EndOfFile, None);
                if parser.at_block_end() {
                    parser.skip_token();
                }
                parser.statements();
            }
        });
        self.finish(marker, Block);
        self.bump();
    }

    fn at_block_end(&self) -> bool {
        matches!(self.token.kind, EndOfFile | End | Else | ElseIf | Until)
    }

    fn start_block(&mut self) -> Marker {
        if self.at_block_end() { self.start_here() } else { self.start() }
    }

    fn block(&mut self) {
        let marker = self.start_block();
        self.nested(1, Self::statements);
        self.finish(marker, Block);
    }

    fn loop_body(&mut self) {
        let was_in_loop = std::mem::replace(&mut self.function.is_in_loop, true);
        self.block();
        self.function.is_in_loop = was_in_loop;
    }

    fn statements(&mut self) {
        while !self.at_block_end() {
            let is_last = self.at(Return) || (self.at(Break) && self.is_lua51());
            if !self.at(Semicolon) || self.is_lua51() {
                self.statement();
            }
            self.eat(Semicolon);
            if is_last {
                break;
            }
        }
    }

    fn statement(&mut self) {
        let marker = self.start();
        if self.is_at_line_start() {
            self.regain_footing();
        }
        let kind = match self.token.kind {
            Name | LeftParenthesis => self.assignment_or_call(),
            Local => self.local(),
            If => self.if_statement(),
            For => self.for_statement(),
            Function => self.function_statement(),
            Return => self.return_statement(),
            While => self.while_statement(),
            Repeat => self.repeat_statement(),
            Do => self.do_statement(),
            Break => self.break_statement(),
            Goto => self.goto_statement(),
            DoubleColon => self.label(),
            _ => {
                self.report("unexpected symbol");
                return self.skip_token();
            }
        };
        self.finish(marker, kind);
    }

    fn assignment_or_call(&mut self) -> SyntaxKind {
        let mut shape = self.suffixed(false);
        // Lua 5.1 decides by what it has read, and 5.2 by what comes next.
        let is_call = if self.is_lua51() { shape == Shape::Call } else { !self.at(Equal) && !self.at(Comma) };
        if is_call {
            if shape != Shape::Call {
                self.report("syntax error");
            }
            return CallStatement;
        }
        for targets in 1.. {
            if shape != Shape::Variable {
                self.report("syntax error");
            }
            if !self.eat(Comma) {
                break;
            }
            self.nested(targets, |parser| shape = parser.suffixed(false));
        }
        if self.eat(Equal) {
            self.expressions();
        } else {
            self.report_missing(Equal, None);
        }
        Assignment
    }

    fn local(&mut self) -> SyntaxKind {
        self.bump();
        if self.eat(Function) {
            self.expect(Name);
            self.function_body(None);
            return LocalFunction;
        }
        self.expect(Name);
        self.more_names();
        if self.eat(Equal) {
            self.expressions();
        }
        LocalAssignment
    }

    fn more_names(&mut self) {
        while self.eat(Comma) {
            self.expect(Name);
        }
    }

    fn if_statement(&mut self) -> SyntaxKind {
        let opener = self.token;
        loop {
            self.bump();
            self.expression();
            self.expect(Then);
            self.block();
            if !self.at(ElseIf) {
                break;
            }
        }
        if self.eat(Else) {
            self.block();
        }
        self.expect_closing(End, opener);
        IfStatement
    }

    fn for_statement(&mut self) -> SyntaxKind {
        let opener = self.token;
        self.bump();
        self.expect(Name);
        let kind = if self.eat(Equal) {
            self.expression();
            self.expect(Comma);
            self.expression();
            if self.eat(Comma) {
                self.expression();
            }
            NumericFor
        } else {
            if !self.at(Comma) && !self.at(In) {
                self.report("'=' or 'in' expected");
            }
            self.more_names();
            self.expect(In);
            self.expressions();
            GenericFor
        };
        self.expect(Do);
        self.loop_body();
        self.expect_closing(End, opener);
        kind
    }

    fn function_statement(&mut self) -> SyntaxKind {
        let opener = self.token;
        self.bump();
        self.expect(Name);
        while self.eat(Dot) {
            self.expect(Name);
        }
        if self.eat(Colon) {
            self.expect(Name);
        }
        self.function_body(Some(opener));
        FunctionStatement
    }

    fn return_statement(&mut self) -> SyntaxKind {
        self.bump();
        if !self.at_block_end() && !self.at(Semicolon) {
            self.expressions();
        }
        ReturnStatement
    }

    fn while_statement(&mut self) -> SyntaxKind {
        let opener = self.token;
        self.bump();
        self.expression();
        self.expect(Do);
        self.loop_body();
        self.expect_closing(End, opener);
        WhileStatement
    }

    fn repeat_statement(&mut self) -> SyntaxKind {
        let opener = self.token;
        self.bump();
        self.loop_body();
        self.expect_closing(Until, opener);
        self.expression();
        RepeatStatement
    }

    fn do_statement(&mut self) -> SyntaxKind {
        let opener = self.token;
        self.bump();
        self.block();
        self.expect_closing(End, opener);
        DoStatement
    }

    fn break_statement(&mut self) -> SyntaxKind {
        self.bump();
        // Lua 5.2 finds this out with the rules of `goto`, in the compiler.
        if self.is_lua51() && !self.function.is_in_loop {
            self.report("no loop to break");
        }
        BreakStatement
    }

    fn goto_statement(&mut self) -> SyntaxKind {
        self.bump();
        self.expect(Name);
        GotoStatement
    }

    fn label(&mut self) -> SyntaxKind {
        self.bump();
        self.expect(Name);
        self.expect(DoubleColon);
        Label
    }

    /// Messages point to the `function` of a statement, and otherwise to the parameters.
    fn function_body(&mut self, opener: Option<Lexeme>) {
        let marker = self.start();
        let opener = opener.unwrap_or(Lexeme { kind: Function, ..self.token });
        self.expect(LeftParenthesis);
        let mut is_vararg = false;
        let mut has_more = !self.at(RightParenthesis);
        while has_more {
            is_vararg = self.eat(Ellipsis);
            if !is_vararg && !self.eat(Name) {
                self.report("<name> or '...' expected");
            }
            has_more = !is_vararg && self.eat(Comma);
        }
        self.expect(RightParenthesis);
        let outer = std::mem::replace(&mut self.function, FunctionContext { is_vararg, is_in_loop: false });
        self.block();
        self.function = outer;
        self.expect_closing(End, opener);
        self.finish(marker, FunctionBody);
    }

    fn expressions(&mut self) {
        self.expression();
        while self.eat(Comma) {
            self.expression();
        }
    }

    #[inline(always)]
    fn expression(&mut self) {
        self.expression_above(0, false);
    }

    /// An expression whose operators bind more tightly than `limit`. Chains are flat, since they may
    /// be of any length and nothing may recurse on that.
    fn expression_above(&mut self, limit: u8, opens_item: bool) {
        self.nested(1, |parser| {
            let marker = parser.start();
            parser.operand(marker, opens_item);
            let mut chain = None;
            while let Some((_, right, kind)) =
                binary_operator(parser.token.kind).filter(|(left, ..)| *left > limit)
            {
                if let Some(tighter) = chain.replace(kind).filter(|&previous| previous != kind) {
                    parser.finish(marker, tighter);
                }
                parser.bump();
                parser.expression_above(right, false);
            }
            if let Some(kind) = chain {
                parser.finish(marker, kind);
            }
        });
    }

    #[inline(always)]
    fn operand(&mut self, marker: Marker, opens_item: bool) {
        match self.token.kind {
            Number | String | Nil | True | False => self.bump(),
            LeftBrace => self.table(),
            Not | Minus | Hash => {
                self.bump();
                self.expression_above(UNARY_POWER, false);
                self.finish(marker, Unary);
            }
            Function => {
                self.bump();
                self.function_body(None);
                self.finish(marker, FunctionExpression);
            }
            Ellipsis => {
                self.peculiarities += 1;
                if !self.function.is_vararg {
                    self.report("cannot use '...' outside a vararg function");
                }
                if !self.at(EndOfFile) {
                    self.bump();
                }
            }
            _ => _ = self.suffixed(opens_item),
        }
    }

    /// `opens_item` is true at the start of a positional item of a table.
    fn suffixed(&mut self, opens_item: bool) -> Shape {
        let (marker, opener) = (self.start(), self.token);
        let mut shape = Shape::Variable;
        if self.eat(LeftParenthesis) {
            self.expression();
            self.expect_closing(RightParenthesis, opener);
            self.finish(marker, Parenthesized);
            shape = Shape::Other;
        } else if !self.eat(Name) {
            self.report("unexpected symbol");
            if self.at(Invalid) {
                self.skip_token();
            }
            return shape;
        }
        let mut suffixes = 0;
        loop {
            shape = match self.token.kind {
                Dot => {
                    self.bump();
                    self.expect(Name);
                    Shape::Variable
                }
                LeftBracket => {
                    self.bracketed();
                    Shape::Variable
                }
                Colon => {
                    self.bump();
                    self.expect(Name);
                    self.arguments(false)
                }
                // There Lua 5.1 has looked past the name for an `=`, and lost track of the line.
                LeftParenthesis | String | LeftBrace => {
                    self.arguments(opens_item && suffixes == 0 && opener.kind == Name)
                }
                _ => break,
            };
            suffixes += 1;
        }
        if suffixes > 0 {
            self.finish(marker, Suffixed);
        }
        shape
    }

    fn bracketed(&mut self) {
        self.bump();
        self.expression();
        self.expect(RightBracket);
    }

    fn arguments(&mut self, may_start_line: bool) -> Shape {
        if self.at(LeftParenthesis) && self.is_lua51() && !may_start_line && self.is_on_new_line() {
            self.report("ambiguous syntax (function call x new statement)");
        }
        let (marker, opener) = (self.start(), self.token);
        match opener.kind {
            String => self.bump(),
            LeftBrace => self.table(),
            LeftParenthesis => {
                self.bump();
                if !self.at(RightParenthesis) {
                    self.expressions();
                }
                self.expect_closing(RightParenthesis, opener);
            }
            _ => self.report("function arguments expected"),
        }
        self.finish(marker, Arguments);
        Shape::Call
    }

    fn table(&mut self) {
        self.shared_table(|parser| {
            let (marker, opener) = (parser.start(), parser.token);
            parser.bump();
            while !parser.eat(RightBrace) {
                match parser.field() {
                    Some(RightBrace) => break,
                    None if !parser.eat(Comma) && !parser.eat(Semicolon) && !parser.at(RightBrace) => {
                        parser.report_missing(RightBrace, Some(opener));
                        if !parser.resume_table() {
                            break;
                        }
                    }
                    _ => {}
                }
            }
            parser.finish(marker, Table);
        });
    }

    /// After a missing separator: says whether the table seems to go on, or was never closed.
    #[cold]
    fn resume_table(&mut self) -> bool {
        match self.token.kind {
            Name => !self.is_at_line_start(),
            String | Number | LeftBrace | LeftBracket | True | False | Nil | Function => true,
            EndOfFile | End | Else | ElseIf | Until | Local | If | For | While | Repeat | Return | Do => {
                false
            }
            _ => {
                self.skip_token();
                true
            }
        }
    }

    /// Gives the comma or the closing brace after the field, if it has taken that too.
    #[inline(always)]
    fn field(&mut self) -> Option<SyntaxKind> {
        let is_keyed = match self.token.kind {
            Name => self.name_and_equal(),
            LeftBracket => {
                self.bracketed();
                self.expect(Equal);
                true
            }
            _ => false,
        };
        let mark = self.literal_and_mark();
        if mark.is_none() {
            self.expression_above(0, !is_keyed);
        }
        mark
    }
}
