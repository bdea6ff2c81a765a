//! Views of rowan's green nodes and tokens that know their place in the text.
//!
//! A token carries the white space before it, which saves about a third of the tree's elements.

use super::SyntaxKind;
use rowan::{GreenNodeData, GreenTokenData, NodeOrToken};
use std::{fmt, ops::Range};

/// The most white space that a token carries. Rowan's 16-bit kind holds its length above the kind.
pub(super) const MAX_LEADING_SPACE: usize = u8::MAX as usize;

#[inline(always)]
pub(super) fn raw_kind(kind: SyntaxKind, leading_space: usize) -> rowan::SyntaxKind {
    rowan::SyntaxKind(u16::from_le_bytes([kind as u8, leading_space as u8]))
}

/// A node of a [`Tree`](super::Tree). It never starts or ends with a comment, unless it is the root.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(super) green: &'a GreenNodeData,
    /// Where its first token's white space starts.
    pub(super) offset: usize,
}

/// A token of a [`Tree`](super::Tree).
#[derive(Clone, Copy)]
pub struct Token<'a> {
    green: &'a GreenTokenData,
    offset: usize,
}

/// A child of a node. Names and literals are bare tokens, also where they stand for an expression.
#[derive(Clone, Copy, Debug)]
pub enum Element<'a> {
    /// A node.
    Node(Node<'a>),
    /// A token.
    Token(Token<'a>),
}

/// The children of a node, comments included.
#[derive(Clone)]
pub struct Children<'a> {
    green: rowan::Children<'a>,
    offset: usize,
}

impl<'a> Node<'a> {
    /// What the node is.
    #[inline(always)]
    pub fn kind(self) -> SyntaxKind {
        SyntaxKind::from_byte(self.green.kind().0 as u8)
    }

    /// Its children in order, comments included.
    #[inline(always)]
    pub fn children(self) -> Children<'a> {
        Children { green: self.green.children(), offset: self.offset }
    }

    /// Its children in order, without comments.
    pub fn significant_children(self) -> impl Iterator<Item = Element<'a>> + Clone {
        self.children().filter(|child| !child.kind().is_trivia())
    }

    /// Equal for two nodes only if they have the same text and shape.
    #[inline(always)]
    pub(crate) fn identity(self) -> usize {
        std::ptr::from_ref(self.green).addr()
    }

    #[inline(always)]
    pub(crate) fn end(self) -> u32 {
        self.offset as u32 + u32::from(self.green.text_len())
    }
}

impl<'a> Token<'a> {
    /// What the token is.
    #[inline(always)]
    pub fn kind(self) -> SyntaxKind {
        SyntaxKind::from_byte(self.green.kind().0 as u8)
    }

    #[inline(always)]
    fn space_length(self) -> usize {
        usize::from(self.green.kind().0 >> 8)
    }

    /// The token's own text. Where the source is not UTF-8, each char stands for the byte of the
    /// same number; [`Tree::source_of`](super::Tree::source_of) gives the bytes.
    #[inline(always)]
    pub fn text(self) -> &'a str {
        &self.green.text()[self.space_length()..]
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.green.text().as_bytes()[self.space_length()..]
    }

    /// Equal for two tokens only if they have the same text.
    #[inline(always)]
    pub(crate) fn identity(self) -> usize {
        std::ptr::from_ref(self.green).addr()
    }

    /// The white space between the token before and this one.
    pub fn leading_space(self) -> &'a str {
        &self.green.text()[..self.space_length()]
    }

    #[inline(always)]
    pub(crate) fn end(self) -> u32 {
        (self.offset + self.green.text().len()) as u32
    }
}

impl<'a> Element<'a> {
    /// What the element is.
    #[inline(always)]
    pub fn kind(self) -> SyntaxKind {
        match self {
            Self::Node(node) => node.kind(),
            Self::Token(token) => token.kind(),
        }
    }

    /// The element, if it is a node.
    #[inline(always)]
    pub fn as_node(self) -> Option<Node<'a>> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    /// The element, if it is a token.
    #[inline(always)]
    pub fn as_token(self) -> Option<Token<'a>> {
        if let Self::Token(token) = self { Some(token) } else { None }
    }

    /// Its first token. An empty block has none.
    pub fn first_token(self) -> Option<Token<'a>> {
        match self {
            Self::Node(node) => node.children().find_map(Self::first_token),
            Self::Token(token) => Some(token),
        }
    }

    /// Its place in the tree's text, without the white space before it.
    pub(super) fn span(self) -> Range<usize> {
        let (offset, end) = match self {
            Self::Node(node) => (node.offset, node.end()),
            Self::Token(token) => (token.offset, token.end()),
        };
        offset + self.first_token().map_or(0, Token::space_length)..end as usize
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Element<'a>> {
        let offset = self.offset;
        Some(match self.green.next()? {
            NodeOrToken::Node(green) => {
                self.offset += usize::from(green.text_len());
                Element::Node(Node { green, offset })
            }
            NodeOrToken::Token(green) => {
                self.offset += green.text().len();
                Element::Token(Token { green, offset })
            }
        })
    }
}

impl<'a> From<Node<'a>> for Element<'a> {
    fn from(node: Node<'a>) -> Self {
        Self::Node(node)
    }
}

impl<'a> From<Token<'a>> for Element<'a> {
    fn from(token: Token<'a>) -> Self {
        Self::Token(token)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.kind())?;
        out.debug_list().entries(self.children()).finish()
    }
}

impl fmt::Debug for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}({:?})", self.kind(), self.text())
    }
}
