//! Rewrites the embedded table of world settings from a dedicated server's install.
//!
//! Usage: `cargo run --example vocabulary -- INSTALL`

use dstlua::game::{Installed, files::Disk, server::world_table};
use std::{env, error::Error, fs, path::Path, sync::Arc};

fn main() -> Result<(), Box<dyn Error>> {
    let install = env::args_os().nth(1).ok_or("usage: cargo run --example vocabulary -- INSTALL")?;
    let mut installed = Installed::default();
    installed.add_game_in(Arc::new(Disk), Path::new(&install))?;
    Ok(fs::write(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("src/game/world/vocabulary.lua"),
        world_table(&installed)?,
    )?)
}
