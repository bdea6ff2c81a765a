//! Typed views of nodes. In a broken file any part may be missing, hence the many options.
//!
//! ```
//! use dstlua::{Dialect, syntax::{Tree, views::{Return, Table}}};
//!
//! let tree = Tree::parse(b"return { day = 'longday', [10] = true }", Dialect::Lua51);
//! let returned = tree.statements().find_map(Return::cast).and_then(|it| it.values().next());
//! let fields = returned.and_then(Table::cast).into_iter().flat_map(Table::fields);
//! let values: Vec<_> = fields.map(|field| tree.source_of(field.value)).collect();
//! assert_eq!(values, [&b"'longday'"[..], b"true"]);
//! ```

use super::{Element, Node, SyntaxKind as Kind, Token, Tree};

macro_rules! views {
    ($($(#[$doc:meta])* $view:ident = $kinds:pat,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $view<'a>(Node<'a>);

        impl<'a> $view<'a> {
            /// The view, if the element is of this kind.
            pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
                element.into().as_node().filter(|node| matches!(node.kind(), $kinds)).map(Self)
            }

            /// The node behind the view.
            pub fn node(self) -> Node<'a> {
                self.0
            }
        }
    )*};
}

views! {
    /// A sequence of statements.
    Block = Kind::Block,
    /// `a, b.c = 1, 2`
    Assignment = Kind::Assignment,
    /// `local a, b = 1, 2`
    Local = Kind::LocalAssignment,
    /// `return a, b`
    Return = Kind::ReturnStatement,
    /// A name or `(a)` with fields, indexes and calls: `a.b[c]:d(e)`.
    Suffixed = Kind::Suffixed,
    /// A function statement, a local function or a function expression.
    Function = Kind::FunctionStatement | Kind::LocalFunction | Kind::FunctionExpression,
    /// `{ a, b = 1, [c] = 2 }`
    Table = Kind::Table,
}

/// The children that are names or expressions, up to the first `end`.
fn operands<'a>(
    children: impl Iterator<Item = Element<'a>> + Clone,
    end: Kind,
) -> impl Iterator<Item = Element<'a>> + Clone {
    children.take_while(move |child| child.kind() != end).filter(|child| is_operand(child.kind()))
}

fn is_operand(kind: Kind) -> bool {
    matches!(kind, Kind::Nil | Kind::True | Kind::False | Kind::Ellipsis)
        || (kind.text().is_none() && !kind.is_trivia() && kind != Kind::Error)
}

fn after(node: Node<'_>, start: Kind) -> impl Iterator<Item = Element<'_>> + Clone {
    operands(node.children().skip_while(move |child| child.kind() != start), Kind::EndOfFile)
}

impl Tree<'_> {
    /// The statements at the top level of the file.
    pub fn statements(&self) -> impl Iterator<Item = Node<'_>> {
        self.root().children().filter_map(Block::cast).flat_map(Block::statements)
    }
}

impl<'a> Block<'a> {
    /// Its statements in order.
    pub fn statements(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.0.children().filter_map(Element::as_node)
    }
}

impl<'a> Assignment<'a> {
    /// What is left of the `=`: `Name` tokens and [`Suffixed`] nodes.
    pub fn targets(self) -> impl Iterator<Item = Element<'a>> + Clone {
        operands(self.0.children(), Kind::Equal)
    }

    /// The expressions right of the `=`.
    pub fn values(self) -> impl Iterator<Item = Element<'a>> + Clone {
        after(self.0, Kind::Equal)
    }
}

impl<'a> Local<'a> {
    /// The names that it declares.
    pub fn names(self) -> impl Iterator<Item = Token<'a>> + Clone {
        operands(self.0.children(), Kind::Equal).filter_map(Element::as_token)
    }

    /// The expressions right of the `=`.
    pub fn values(self) -> impl Iterator<Item = Element<'a>> + Clone {
        after(self.0, Kind::Equal)
    }
}

impl<'a> Return<'a> {
    /// The expressions that it returns.
    pub fn values(self) -> impl Iterator<Item = Element<'a>> + Clone {
        after(self.0, Kind::Return)
    }
}

/// One step of a [`Suffixed`] expression.
#[derive(Clone, Copy, Debug)]
pub enum Suffix<'a> {
    /// `.name` or `[expression]`
    Index(Key<'a>),
    /// `(a, b)` or `:method(a, b)`
    Call(Call<'a>),
}

/// A call in a [`Suffixed`] expression. It calls whatever comes before it.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The name after a `:`.
    pub method: Option<Token<'a>>,
    arguments: Node<'a>,
}

impl<'a> Call<'a> {
    /// The argument expressions.
    pub fn arguments(self) -> impl Iterator<Item = Element<'a>> + Clone {
        operands(self.arguments.children(), Kind::RightParenthesis)
    }
}

impl<'a> Suffixed<'a> {
    /// The name or the parenthesized expression that it starts with.
    pub fn base(self) -> Option<Element<'a>> {
        self.0.children().next()
    }

    /// The steps after the base, in order.
    pub fn suffixes(self) -> impl Iterator<Item = Suffix<'a>> + Clone {
        let (mut opener, mut method) = (Kind::Error, None);
        self.0.significant_children().skip(1).filter_map(move |child| {
            match (std::mem::replace(&mut opener, child.kind()), child) {
                (_, Element::Node(arguments)) if arguments.kind() == Kind::Arguments => {
                    Some(Suffix::Call(Call { method: method.take(), arguments }))
                }
                _ if !is_operand(child.kind()) => None,
                (Kind::Dot, Element::Token(name)) => Some(Suffix::Index(Key::Name(name))),
                (Kind::LeftBracket, _) => Some(Suffix::Index(Key::Expression(child))),
                _ => {
                    method = child.as_token();
                    None
                }
            }
        })
    }
}

impl<'a> Function<'a> {
    /// The parts of its name: three for `function a.b:c()`, none for an expression.
    pub fn names(self) -> impl Iterator<Item = Token<'a>> + Clone {
        operands(self.0.children(), Kind::FunctionBody).filter_map(Element::as_token)
    }

    /// The names of its parameters, and `...`.
    pub fn parameters(self) -> impl Iterator<Item = Token<'a>> + Clone {
        operands(self.body_children(), Kind::Block).filter_map(Element::as_token)
    }

    /// Its statements.
    pub fn body(self) -> Option<Block<'a>> {
        self.body_children().find_map(Block::cast)
    }

    fn body_children(self) -> impl Iterator<Item = Element<'a>> + Clone {
        let nodes = self.0.children().filter_map(Element::as_node);
        nodes.filter(|node| node.kind() == Kind::FunctionBody).flat_map(Node::children)
    }
}

/// The key of a field or of an index.
#[derive(Clone, Copy, Debug)]
pub enum Key<'a> {
    /// The `name` of `name = 1` or of `a.name`.
    Name(Token<'a>),
    /// What is between the brackets of `[key] = 1` or of `a[key]`.
    Expression(Element<'a>),
}

impl<'a> Key<'a> {
    /// The name or the expression.
    pub fn element(self) -> Element<'a> {
        match self {
            Self::Name(name) => name.into(),
            Self::Expression(expression) => expression,
        }
    }

    /// The string that the key stands for, if it is a name or a string literal.
    pub fn string(self, tree: &Tree) -> Option<Vec<u8>> {
        match self {
            Self::Name(name) => Some(name.bytes().into()),
            Self::Expression(expression) => tree.string_value(expression.as_token()?),
        }
    }
}

/// One field of a [`Table`].
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// What the field starts with: its name, its `[`, or else its value.
    pub first: Element<'a>,
    /// Its key. A positional item has none.
    pub key: Option<Key<'a>>,
    /// The `=` after its key.
    pub equal: Option<Token<'a>>,
    /// Its value.
    pub value: Element<'a>,
    /// The `,` or `;` after it.
    pub separator: Option<Token<'a>>,
}

impl<'a> Table<'a> {
    /// Its fields in order, without those that a syntax error has left with no value.
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> + Clone {
        let mut children = self.0.significant_children().skip(1).peekable();
        std::iter::from_fn(move || {
            loop {
                let first = children.next()?;
                let mut take = |is_wanted: fn(Kind) -> bool| children.next_if(|next| is_wanted(next.kind()));
                let mut key = None;
                if first.kind() == Kind::LeftBracket {
                    key = take(is_operand).map(Key::Expression);
                    take(|kind| kind == Kind::RightBracket);
                } else if !is_operand(first.kind()) {
                    continue;
                }
                let equal = take(|kind| kind == Kind::Equal).and_then(Element::as_token);
                if equal.is_some() && first.kind() == Kind::Name {
                    key = first.as_token().map(Key::Name);
                }
                let is_positional = equal.is_none() && first.kind() != Kind::LeftBracket;
                let Some(value) = (if is_positional { Some(first) } else { take(is_operand) }) else {
                    continue;
                };
                let separator = take(|kind| matches!(kind, Kind::Comma | Kind::Semicolon));
                return Some(Field {
                    first,
                    key,
                    equal,
                    value,
                    separator: separator.and_then(Element::as_token),
                });
            }
        })
    }
}
