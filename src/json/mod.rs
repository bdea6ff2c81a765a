//! Lua values as JSON, and back. `spec/json.md` is the normative description.

mod buffer;
mod read;
mod shape;
mod text;
mod write;

pub use read::from_json;
pub use shape::{array_length, is_data, key_name};
pub use text::Encoding;
pub use write::{Style, Writer};
