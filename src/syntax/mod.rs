//! Lua source as a lossless syntax tree. `spec/language.md` gives the grammar and the tree's shape.
//!
//! Any bytes parse, broken or not UTF-8, and the tree gives them back exactly.
//!
//! ```
//! use dstlua::{Dialect, syntax::Tree};
//!
//! let source = b"name = 'Lantern'  -- shown in the list\nversion =";
//! let tree = Tree::parse(source, Dialect::Lua51);
//! assert_eq!(tree.to_bytes(), source);
//! assert_eq!(tree.errors()[0].message, "unexpected symbol near '<eof>'");
//! ```

mod cache;
mod element;
mod error;
mod grammar;
mod kind;
mod lexer;
mod literal;
mod parser;
mod print;
mod rewrite;
mod tree;
pub mod views;
mod walk;

pub use crate::lines::LineIndex;
pub use cache::clear_caches;
pub use element::{Children, Element, Node, Token};
pub use error::SyntaxError;
pub use kind::SyntaxKind;
pub(crate) use literal::{plain_string, write_string};
pub use print::Format;
pub use rewrite::{Overlap, Rewriter};
pub use tree::Tree;
pub(crate) use tree::{ParseOptions, TooLarge, preamble_length};
pub use walk::{Event, Walk};
