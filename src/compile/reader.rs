//! Steps through the children of a node. The tree has no errors, so its shape is the grammar's.

use super::Compiler;
use crate::{
    bytecode::Position,
    syntax::{Children, Element, Node, SyntaxKind, Token},
};

#[derive(Clone)]
pub(super) struct Reader<'a> {
    rest: Children<'a>,
    next: Option<Element<'a>>,
    /// The kind of the next child, or `EndOfFile` after the last.
    pub kind: SyntaxKind,
}

impl<'a> Reader<'a> {
    #[inline(always)]
    pub fn new(node: Node<'a>) -> Self {
        let mut reader = Self { rest: node.children(), next: None, kind: SyntaxKind::EndOfFile };
        reader.advance();
        reader
    }

    // It has very many callers, and the WebAssembly module must stay small.
    #[cfg_attr(target_family = "wasm", inline(never))]
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn advance(&mut self) {
        loop {
            self.next = self.rest.next();
            self.kind = self.next.map_or(SyntaxKind::EndOfFile, Element::kind);
            if !self.kind.is_trivia() {
                return;
            }
        }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.next.is_none()
    }

    #[inline(always)]
    pub fn peek(&self) -> Element<'a> {
        self.next.expect("the grammar has another child here")
    }

    /// The next child. Whoever lowers it moves the compiler's position.
    #[inline(always)]
    pub fn element(&mut self) -> Element<'a> {
        let element = self.peek();
        self.advance();
        element
    }

    #[inline(always)]
    pub fn node(&mut self) -> Node<'a> {
        self.element().as_node().expect("the grammar has a node here")
    }

    /// Whether one of the remaining fields has a key in brackets that is not a string literal.
    #[inline(always)]
    pub fn has_computed_key(&self) -> bool {
        self.rest.has_bracket() && self.clone().finds_computed_key()
    }

    fn finds_computed_key(mut self) -> bool {
        while !self.is_done() {
            if self.element().kind() == SyntaxKind::LeftBracket && self.kind != SyntaxKind::String {
                return true;
            }
        }
        false
    }

    /// The end of the next token, however deep it lies.
    pub fn next_position(&self) -> Position {
        self.peek().first_token().map_or(0, Token::end)
    }
}

impl<'a> Compiler<'a> {
    /// Passes the next child, which is a token.
    #[inline(always)]
    pub(super) fn pass(&mut self, reader: &mut Reader<'a>) -> Token<'a> {
        let token = reader.element().as_token().expect("the grammar has a token here");
        self.position = token.end();
        token
    }

    #[inline(always)]
    pub(super) fn pass_if(&mut self, reader: &mut Reader<'a>, kind: SyntaxKind) -> bool {
        let is_there = reader.kind == kind;
        if is_there {
            self.pass(reader);
        }
        is_there
    }
}
