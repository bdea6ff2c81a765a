//! Views of rowan's green nodes and tokens that know their place in the text.
//!
//! A token carries the white space before it, which saves about a third of the tree's elements. In a
//! table, a name or a literal also carries the *mark* that follows it: its `=`, `,` or `}`, after at
//! most one space. That saves another third, and the views show such a mark as a token of its own.

use super::SyntaxKind;
use rowan::{GreenNodeData, GreenTokenData, NodeOrToken};
use std::{fmt, ops::Range};

/// The most white space that a token carries. Rowan's 16-bit kind holds its length above the kind.
pub(super) const MAX_LEADING_SPACE: usize = u8::MAX as usize;

#[inline(always)]
pub(super) fn raw_kind(kind: SyntaxKind, leading_space: usize) -> rowan::SyntaxKind {
    rowan::SyntaxKind(u16::from_le_bytes([kind as u8, leading_space as u8]))
}

/// In a raw kind, says that the token's text ends with a mark.
pub(super) const CARRIES_MARK: u16 = 0x80;
const _: () = assert!((SyntaxKind::Error as u16) < CARRIES_MARK);

#[inline(always)]
fn own_kind(green: &GreenTokenData) -> SyntaxKind {
    SyntaxKind::from_byte((green.kind().0 & (CARRIES_MARK - 1)) as u8)
}

/// The length of the mark that a token carries, with its space.
#[inline(always)]
fn mark_length(green: &GreenTokenData) -> usize {
    match green.text().as_bytes() {
        _ if green.kind().0 & CARRIES_MARK == 0 => 0,
        [.., b' ', _] => 2,
        _ => 1,
    }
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
    end: u32,
    /// The green token's own kind, unless this is its mark.
    kind: SyntaxKind,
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
    /// The last token, if its mark comes next.
    carrier: Option<&'a GreenTokenData>,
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
        Children { green: self.green.children(), offset: self.offset, carrier: None }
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

    /// Where it starts, with its white space.
    #[inline(always)]
    pub(crate) fn offset(self) -> u32 {
        self.offset as u32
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
        self.kind
    }

    #[inline(always)]
    fn is_mark(self) -> bool {
        self.kind as u16 != self.green.kind().0 & (CARRIES_MARK - 1)
    }

    /// Its text, with the white space before it.
    fn spaced_text(self) -> &'a str {
        let (own, mark) = self.green.text().split_at(self.green.text().len() - mark_length(self.green));
        if self.is_mark() { mark } else { own }
    }

    #[inline(always)]
    fn space_length(self) -> usize {
        if self.is_mark() { mark_length(self.green) - 1 } else { usize::from(self.green.kind().0 >> 8) }
    }

    /// The token's own text. Where the source is not UTF-8, each char stands for the byte of the
    /// same number; [`Tree::source_of`](super::Tree::source_of) gives the bytes.
    pub fn text(self) -> &'a str {
        &self.spaced_text()[self.space_length()..]
    }

    /// The text of a token that is no mark.
    #[inline(always)]
    pub(crate) fn bytes(self) -> &'a [u8] {
        let text = self.green.text().as_bytes();
        &text[usize::from(self.green.kind().0 >> 8)..text.len() - mark_length(self.green)]
    }

    /// Equal for two names or literals only if they have the same text.
    #[inline(always)]
    pub(crate) fn identity(self) -> usize {
        std::ptr::from_ref(self.green).addr()
    }

    /// The white space between the token before and this one.
    pub fn leading_space(self) -> &'a str {
        &self.spaced_text()[..self.space_length()]
    }

    #[inline(always)]
    pub(crate) fn end(self) -> u32 {
        self.end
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
            Self::Token(token) => (token.end() as usize - token.spaced_text().len(), token.end()),
        };
        offset + self.first_token().map_or(0, Token::space_length)..end as usize
    }
}

impl<'a> Children<'a> {
    /// Whether a `[` is yet to come.
    #[inline(always)]
    pub(crate) fn has_bracket(&self) -> bool {
        let mut tokens = self.green.clone().filter_map(NodeOrToken::into_token);
        tokens.any(|green| green.kind().0 as u8 == SyntaxKind::LeftBracket as u8)
    }

    /// The next child that is not a carried mark.
    #[inline(always)]
    pub(crate) fn next_without_mark(&mut self) -> Option<Element<'a>> {
        self.carrier = None;
        self.next()
    }

    /// After a name in a table, whether `=` comes next.
    #[inline(always)]
    pub(crate) fn is_at_equal(&self) -> bool {
        self.carrier.is_some() || self.clone().next().is_some_and(|next| next.kind() == SyntaxKind::Equal)
    }

    /// Where the children that have been passed end.
    #[inline(always)]
    pub(crate) fn offset(&self) -> u32 {
        self.offset as u32
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Element<'a>> {
        let offset = self.offset;
        if let Some(green) = self.carrier.take() {
            let kind = match green.text().as_bytes().last() {
                Some(b',') => SyntaxKind::Comma,
                Some(b'=') => SyntaxKind::Equal,
                _ => SyntaxKind::RightBrace,
            };
            return Some(Element::Token(Token { green, end: offset as u32, kind }));
        }
        Some(match self.green.next()? {
            NodeOrToken::Node(green) => {
                self.offset += usize::from(green.text_len());
                Element::Node(Node { green, offset })
            }
            NodeOrToken::Token(green) => {
                self.offset += green.text().len();
                self.carrier = (green.kind().0 & CARRIES_MARK != 0).then_some(green);
                Element::Token(Token {
                    green,
                    end: (self.offset - mark_length(green)) as u32,
                    kind: own_kind(green),
                })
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
