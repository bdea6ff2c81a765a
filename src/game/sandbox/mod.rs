//! Runs one of the game's files, in the environment that the game gives it and within limits.
//!
//! With `data`, this is the only part of `game` that touches the VM. What it hands on is a view or a copy.

mod compile;
mod decoded;
mod environment;
mod evaluation;
mod options;
mod program;
mod run;
mod string_methods;
mod tree;
mod wrapper;

pub use compile::{compile, is_save};
pub use decoded::check_decoded_size;
pub use evaluation::{Evaluation, Output};
pub use options::Options;
pub use program::run_program;
pub use run::{read, run, run_inspecting};
pub use tree::{parse, tree};
