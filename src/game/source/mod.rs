//! From a path in the data to its place in the tree, for problems and edits alike.
//!
//! Values carry no positions, so this follows constructors and assignments. It reads the usual forms
//! only: a problem stops at the last part that is written out, and an edit is verified by running it.

mod definitions;
mod literals;
mod locate;

pub use definitions::{Definition, Member, Variables, members, top_level_statements};
pub use literals::{constant, key, name};
pub use locate::{At, Place, places};
