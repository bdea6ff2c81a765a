//! Lua values as JSON, and back. `spec/json.md` is the normative description.

mod buffer;
mod read;
mod shape;
mod text;
mod write;

pub use buffer::serialize_within;
pub use read::from_json;
pub use shape::{Number, array_length, is_data, key_name, length_of_array, member_order, name_of_key};
pub use text::Encoding;
pub use write::{MAX_DEPTH, Style, Writer};
