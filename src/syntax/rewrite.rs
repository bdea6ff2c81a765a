//! Changes parts of a source, and prints the rest as it was.

use super::{Element, Tree};
use std::ops::Range;

/// Changes to the source of a [`Tree`]. They all refer to the original, so they may come in any order.
///
/// ```
/// use dstlua::{Dialect, syntax::{Rewriter, Tree, views::{Function, Suffixed}}};
///
/// let source = b"local function add(a,  b) return a+b end -- add two\nprint( add(1, 2), list.add )";
/// let tree = Tree::parse(source, Dialect::Lua52);
/// let mut rewriter = Rewriter::new(&tree);
/// for node in tree.root().nodes() {
///     let declared = Function::cast(node).and_then(|function| function.names().next());
///     let called = Suffixed::cast(node).and_then(|suffixed| suffixed.base()?.as_token());
///     if let Some(name) = declared.or(called).filter(|name| name.text() == "add") {
///         rewriter.replace(name, "sum");
///     }
/// }
/// let renamed = b"local function sum(a,  b) return a+b end -- add two\nprint( sum(1, 2), list.add )";
/// assert_eq!(rewriter.finish()?, renamed);
/// # Ok::<(), dstlua::syntax::Overlap>(())
/// ```
pub struct Rewriter<'a> {
    tree: &'a Tree<'a>,
    splices: Vec<(Range<usize>, Vec<u8>)>,
}

/// Two changes of a [`Rewriter`] cover the same bytes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("two changes overlap at byte {offset}")]
pub struct Overlap {
    /// Where the later of the two starts.
    pub offset: usize,
}

impl<'a> Rewriter<'a> {
    /// Starts with no changes.
    pub fn new(tree: &'a Tree<'a>) -> Self {
        Self { tree, splices: Vec::new() }
    }

    /// Puts `text` in place of `element`. The white space around it stays.
    pub fn replace(&mut self, element: impl Into<Element<'a>>, text: impl Into<Vec<u8>>) {
        self.splice(self.tree.range(element), text);
    }

    /// Puts `text` just before `element`, after any text that was put there earlier.
    pub fn insert_before(&mut self, element: impl Into<Element<'a>>, text: impl Into<Vec<u8>>) {
        let start = self.tree.range(element).start;
        self.splice(start..start, text);
    }

    /// Puts `text` just after `element`, and after any text that was put there earlier.
    pub fn insert_after(&mut self, element: impl Into<Element<'a>>, text: impl Into<Vec<u8>>) {
        let end = self.tree.range(element).end;
        self.splice(end..end, text);
    }

    /// Puts `text` in place of any bytes of the source.
    ///
    /// # Panics
    /// If `range` is not within the source.
    pub fn splice(&mut self, range: Range<usize>, text: impl Into<Vec<u8>>) {
        assert!(self.tree.source().get(range.clone()).is_some(), "{range:?} is not within the source");
        self.splices.push((range, text.into()));
    }

    /// The source with the changes made.
    pub fn finish(mut self) -> Result<Vec<u8>, Overlap> {
        self.splices.sort_by_key(|(range, _)| (range.start, range.end));
        let source = self.tree.source();
        let (mut out, mut position) = (Vec::with_capacity(source.len()), 0);
        for (range, text) in self.splices {
            out.extend_from_slice(source.get(position..range.start).ok_or(Overlap { offset: range.start })?);
            out.extend(text);
            position = range.end;
        }
        out.extend_from_slice(&source[position..]);
        Ok(out)
    }
}
