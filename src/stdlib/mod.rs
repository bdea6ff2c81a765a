//! The standard library.

mod format;
mod pattern;
