//! A fast, sandboxed Lua 5.2 that also reads Don't Starve Together's Lua files exactly as the game does.
//!
//! - [`game::read`] runs one of the game's files into a `serde` type, and [`game::run`] into JSON.
//! - [`game::server`] answers for a whole server, and [`service`] is what other languages call.
//! - [`Lua`] is a state for your own scripts. Its methods are listed under [`Context`].
//! - [`Chunk`] is compiled code that states on any thread can share.
//! - [`syntax`] is the lossless syntax tree.
//!
//! ```
//! use dstlua::{Lua, Serde};
//!
//! #[derive(serde::Deserialize)]
//! struct World {
//!     name: String,
//!     days: u32,
//! }
//!
//! let mut lua = Lua::new();
//! lua.register("weeks", |_, count: u8| Ok(7 * u32::from(count)))?;
//! let Serde::<World>(world) = lua.eval("return { name = 'Forest', days = weeks(3) }")?;
//! assert_eq!((&world.name[..], world.days), ("Forest", 21));
//! # Ok::<(), dstlua::Error>(())
//! ```
//!
//! By default a script cannot reach the host, and runs within [`Limits`]. `docs/embedding.md` is the guide.

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod advice;
mod api;
mod bytecode;
#[cfg(feature = "cli")]
pub mod cli;
mod compile;
mod dialect;
pub mod game;
mod json;
mod limits;
mod lines;
mod number;
pub mod service;
mod stdlib;
pub mod syntax;
mod system;
#[allow(unsafe_code)]
mod vm;

pub use advice::{Advice, Spelling};
pub use api::*;
pub use dialect::Dialect;
pub use json::Encoding;
pub use limits::{Limit, Limits};
pub use stdlib::Libraries;
#[cfg(target_family = "wasm")]
pub use stdlib::{Clock, set_clock};

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
