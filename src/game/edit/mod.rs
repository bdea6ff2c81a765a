//! Edits a file that returns a table, and changes only the bytes that it must.
//!
//! ```
//! use dstlua::game::{Options, edit::{self, Edit}};
//!
//! let source = b"return {\n\t[123] = { enabled=false }, -- Lantern\n}\n";
//! let edited = edit::apply(source, &Edit::Enable(vec!["workshop-123".into()]), &Options::default())?;
//! assert_eq!(edited.source, b"return {\n\t[123] = { enabled=true }, -- Lantern\n}\n");
//! # Ok::<(), dstlua::Error>(())
//! ```
//!
//! Every edit takes the same steps. The file is run for its value, and the edit turns that into the wanted
//! value. The text is changed where the two differ (`reconcile`). The new text is run, and is refused
//! unless it gives the wanted value (`verified`).

mod apply;
mod layout;
mod literal;
mod reconcile;
mod verified;

pub use super::data::merge::refuse_rounding;
pub(crate) use apply::apply_among;
pub use apply::{Edit, Edited, apply};
pub(super) use layout::cut_out;
pub(super) use literal::{Pen, Style, string as quoted_string};
pub(super) use verified::{confirm, table_of, transform, value_of};
