//! The values of expressions that need no running.

use crate::{
    game::data::{Scalar, Value},
    syntax::{Element, SyntaxKind, Tree, views::Key},
};

pub fn name(element: Element<'_>) -> Option<&str> {
    element.as_token().filter(|token| token.kind() == SyntaxKind::Name).map(|token| token.text())
}

/// The expression without the parentheses around it.
pub fn unwrapped(mut element: Element) -> Element {
    while let Some(node) = element.as_node().filter(|node| node.kind() == SyntaxKind::Parenthesized)
        && let Some(inner) = node.significant_children().nth(1)
    {
        element = inner;
    }
    element
}

/// The value of a key that is written out, or joined from pieces that are.
pub fn key(tree: &Tree, key: Key) -> Option<Scalar> {
    match key {
        Key::Name(name) => Some(Scalar::string(name.text())),
        Key::Expression(expression) => constant(tree, expression),
    }
}

pub fn constant(tree: &Tree, expression: Element) -> Option<Scalar> {
    let node = match unwrapped(expression) {
        Element::Node(node) => node,
        Element::Token(token) => {
            return match token.kind() {
                SyntaxKind::True | SyntaxKind::False => {
                    Some(Scalar::Boolean(token.kind() == SyntaxKind::True))
                }
                SyntaxKind::Number => tree.number_value(token).map(Scalar::from_number),
                _ => tree.string_value(token).map(Scalar::string),
            };
        }
    };
    match node.significant_children().take(4).collect::<Vec<_>>()[..] {
        [sign, operand] if sign.kind() == SyntaxKind::Minus => {
            tree.number_value(operand.as_token()?).map(|number| Scalar::from_number(-number))
        }
        [left, operator, right] if operator.kind() == SyntaxKind::DoubleDot => {
            let mut joined = Vec::new();
            for piece in [left, right] {
                joined.extend_from_slice(&constant(tree, piece).filter(|piece| piece.is_text())?.to_text());
            }
            Some(Scalar::string(joined))
        }
        _ => None,
    }
}
