//! A whole server: its layout, its mods, its world settings and its saves.
#![cfg(feature = "cli")]

mod common;
mod downloads;
mod install;
mod layouts;
mod mods;
mod saves;
#[path = "../support/mod.rs"]
mod support;
mod world_edits;
mod worlds;
