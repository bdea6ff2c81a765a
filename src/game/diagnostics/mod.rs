//! Problems: their codes, their places, and "did you mean". This knows no kind of file.
//!
//! A rule is a call of [`Problems::add`] or [`Problems::add_fatal`] in the folder of its kind of file, with
//! a code from the table in `codes.rs`. It names the value at fault by its keys, and `source` finds that.

mod codes;
mod problems;
mod running;
mod suggest;

pub use codes::{Code, Severity};
pub use problems::{Checked, Diagnostic, Found, Problem, Problems};
pub use running::{compile_reporting, result_of};
pub use suggest::Suggestions;
