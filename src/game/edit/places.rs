//! Finds the text that builds the returned table: a constructor, and assignments to its fields.
//!
//! This reads the usual forms only. Whatever it misses, running the new text brings to light.

use super::data::Scalar;
use crate::{
    number,
    syntax::{
        Element, Node, SyntaxKind, Tree,
        views::{Assignment, Key, Local, Return, Suffix, Suffixed, Table},
    },
};
use std::{collections::HashMap, ops::Range};

/// A top-level `t.a[1] = value`, where `t` is what the file returns.
pub struct Store<'a> {
    pub path: Vec<Scalar>,
    pub statement: Node<'a>,
    pub value: Element<'a>,
    /// The statement with its semicolon.
    pub range: Range<usize>,
}

pub struct Places<'a> {
    tree: &'a Tree<'a>,
    /// The constructor of the returned table.
    pub root: Table<'a>,
    /// The variable that holds it.
    variable: Option<&'a str>,
    pub stores: Vec<Store<'a>>,
    /// The constructors of the variables that are used just once, so that changing them changes nothing else.
    unshared: HashMap<&'a str, Table<'a>>,
}

impl<'a> Places<'a> {
    pub fn find(tree: &'a Tree<'a>) -> Option<Self> {
        let returned = unwrapped(tree.statements().find_map(Return::cast)?.values().next()?);
        let variable = name(returned);
        let (mut constructors, mut stores) = (HashMap::new(), Vec::new());
        let block = tree.root().children().find_map(Element::as_node)?;
        let mut children = block.significant_children().peekable();
        while let Some(child) = children.next() {
            let Some(statement) = child.as_node() else { continue };
            let end = tree
                .range(children.next_if(|next| next.kind() == SyntaxKind::Semicolon).unwrap_or(child))
                .end;
            let pairs = assigned(statement);
            for &(target, value) in &pairs {
                if let Some(name) = name(target) {
                    constructors.insert(name, Table::cast(unwrapped(value)));
                    if Some(name) == variable {
                        stores.clear();
                    }
                } else if let (Some(path), 1) = (path(tree, target, variable), pairs.len()) {
                    stores.push(Store { path, statement, value, range: tree.range(statement).start..end });
                }
            }
        }
        let root = Table::cast(returned).or_else(|| *constructors.get(variable?)?)?;
        let mut uses = HashMap::<_, usize>::new();
        for token in tree.root().tokens().filter(|token| constructors.contains_key(token.text())) {
            *uses.entry(token.text()).or_default() += 1;
        }
        let unshared = constructors.into_iter().filter(|(name, _)| uses[name] == 2);
        let unshared = unshared.filter_map(|(name, table)| Some((name, table?))).collect();
        Some(Self { tree, root, variable, stores, unshared })
    }

    /// The constructor that builds `value` and nothing else.
    pub fn constructor(&self, value: Element<'a>) -> Option<Table<'a>> {
        let value = unwrapped(value);
        Table::cast(value).or_else(|| self.unshared.get(name(value)?).copied())
    }

    /// The keys that lead to `value`, if it is another part of the returned table.
    pub fn alias(&self, value: Element) -> Option<Vec<Scalar>> {
        path(self.tree, value, self.variable)
    }
}

/// The targets of an assignment or a `local`, each with its value.
fn assigned(statement: Node<'_>) -> Vec<(Element<'_>, Element<'_>)> {
    match (Local::cast(statement), Assignment::cast(statement)) {
        (Some(local), _) => local.names().map(Element::Token).zip(local.values()).collect(),
        (_, Some(assignment)) => assignment.targets().zip(assignment.values()).collect(),
        _ => Vec::new(),
    }
}

fn name(element: Element<'_>) -> Option<&str> {
    element.as_token().filter(|token| token.kind() == SyntaxKind::Name).map(|token| token.text())
}

fn unwrapped(mut element: Element) -> Element {
    while let Some(node) = element.as_node().filter(|node| node.kind() == SyntaxKind::Parenthesized)
        && let Some(inner) = node.significant_children().nth(1)
    {
        element = inner;
    }
    element
}

fn path(tree: &Tree, element: Element, variable: Option<&str>) -> Option<Vec<Scalar>> {
    let suffixed =
        Suffixed::cast(element).filter(|it| variable.is_some() && it.base().and_then(name) == variable)?;
    let step = |suffix| if let Suffix::Index(index) = suffix { key(tree, index) } else { None };
    suffixed.suffixes().map(step).collect()
}

/// The value of a key that is written out, or joined from pieces that are.
pub fn key(tree: &Tree, key: Key) -> Option<Scalar> {
    match key {
        Key::Name(name) => Some(Scalar::string(name.text())),
        Key::Expression(expression) => constant(tree, expression),
    }
}

fn constant(tree: &Tree, expression: Element) -> Option<Scalar> {
    let node = match unwrapped(expression) {
        Element::Node(node) => node,
        Element::Token(token) => {
            return match token.kind() {
                SyntaxKind::True | SyntaxKind::False => {
                    Some(Scalar::Boolean(token.kind() == SyntaxKind::True))
                }
                SyntaxKind::Number => tree.number_value(token).map(Scalar::number),
                _ => tree.string_value(token).map(Scalar::string),
            };
        }
    };
    match node.significant_children().collect::<Vec<_>>()[..] {
        [sign, operand] if sign.kind() == SyntaxKind::Minus => {
            tree.number_value(operand.as_token()?).map(|number| Scalar::number(-number))
        }
        [left, operator, right] if operator.kind() == SyntaxKind::DoubleDot => {
            let mut joined = Vec::new();
            for piece in [left, right] {
                match constant(tree, piece)? {
                    Scalar::String(bytes) => joined.extend_from_slice(&bytes),
                    Scalar::Number(bits) => number::write(f64::from_bits(bits), &mut joined),
                    _ => return None,
                }
            }
            Some(Scalar::string(joined))
        }
        _ => None,
    }
}
