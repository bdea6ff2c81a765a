//! Visits everything under a node, without recursion.

use super::{Children, Element, Node, Token};

/// One step of a [`Walk`].
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// The node's children come next.
    Enter(Node<'a>),
    /// A token, which may be a comment.
    Token(Token<'a>),
    /// The node's children are done.
    Leave(Node<'a>),
}

/// A node and all that is under it, in the order of the source.
#[derive(Clone)]
pub struct Walk<'a> {
    first: Option<Node<'a>>,
    open: Vec<(Node<'a>, Children<'a>)>,
}

impl<'a> Node<'a> {
    /// Enters this node, visits all that is under it, and leaves it.
    pub fn walk(self) -> Walk<'a> {
        Walk { first: Some(self), open: Vec::new() }
    }

    /// This node and the nodes under it, parents first.
    pub fn nodes(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.walk().filter_map(|event| if let Event::Enter(node) = event { Some(node) } else { None })
    }

    /// The tokens under this node, comments included.
    pub fn tokens(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.walk().filter_map(|event| if let Event::Token(token) = event { Some(token) } else { None })
    }
}

impl Walk<'_> {
    /// Passes over what is left of the innermost open node, so that leaving it comes next.
    pub fn skip_children(&mut self) {
        if let Some((_, children)) = self.open.last_mut() {
            children.for_each(drop);
        }
    }
}

impl<'a> Iterator for Walk<'a> {
    type Item = Event<'a>;

    fn next(&mut self) -> Option<Event<'a>> {
        let next = match self.first.take() {
            Some(node) => Some(node.into()),
            None => self.open.last_mut()?.1.next(),
        };
        Some(match next {
            Some(Element::Token(token)) => Event::Token(token),
            Some(Element::Node(node)) => {
                self.open.push((node, node.children()));
                Event::Enter(node)
            }
            None => Event::Leave(self.open.pop()?.0),
        })
    }
}
