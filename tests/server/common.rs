//! Servers on disk and in memory, and short forms of what they answer.

use crate::support::{self, run};
use dstlua::game::{
    Installed, Options,
    server::{Files, MemoryFiles, Server},
};
use serde_json::Value;
use std::{path::Path, sync::Arc};
use tempfile::TempDir;

pub const VALID: &str = "name = 'N' description = 'D' author = 'A' version = '1' api_version = 10 ";
pub const CLUSTER: &str = "Camp/cluster.ini";
pub const OVERRIDES: &str = "Camp/Master/modoverrides.lua";
pub const LEVEL_DATA: &str = "Camp/Master/leveldataoverride.lua";
pub const WORLDGEN: &str = "Camp/Master/worldgenoverride.lua";
pub const SETUP: &str = "dst/mods/dedicated_server_mods_setup.lua";
pub const CAVES: [(&str, &str); 2] = [
    ("Camp/Caves/server.ini", "[SHARD]\nis_master = false"),
    ("Camp/Caves/worldgenoverride.lua", "return { override_enabled = true, preset = 'DST_CAVE' }"),
];
const EMPTY: [(&str, &str); 3] = [(CLUSTER, ""), ("Camp/Master/server.ini", ""), ("dst/mods/notes.txt", "")];

/// The cluster `Camp` with a master shard, and the install `dst`, with these files added.
pub fn on_disk(files: &[(&str, &str)]) -> TempDir {
    support::folder_with(&[&EMPTY, files].concat())
}

/// The same server as [`on_disk`] makes, for `ask` to put its question to.
pub fn in_memory<T>(files: &[(&str, &str)], ask: impl FnOnce(&Server) -> T) -> T {
    let mut memory = MemoryFiles::default();
    EMPTY.iter().chain(files).for_each(|(path, text)| memory.insert(path, *text));
    let files: Arc<dyn Files> = Arc::new(memory);
    let installed = Installed::at(&files, Some(Path::new("dst")), &[]).unwrap();
    ask(&Server {
        installed: installed.as_ref(),
        ..Server::new(files, Path::new("Camp"), &Options::default())
    })
}

/// A `leveldataoverride.lua` that can generate a world.
pub fn level_data(location: &str, overrides: &str) -> String {
    let tasks = if location == "cave" { "cave_default" } else { "default" };
    format!(
        "return {{ id = 'OURS', name = 'Ours', desc = '', location = '{location}', -- ours
          overrides = {{ task_set = '{tasks}', layout_mode = 'LinkNodesByKeys', {overrides} }} }}"
    )
}

/// These fields of each row, with spaces between.
pub fn columns(rows: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |it| it.replace('\\', "/"));
    let row = |row: &Value| fields.iter().map(|field| text(&row[field])).collect::<Vec<_>>().join(" ");
    rows.as_array().unwrap().iter().map(row).collect()
}

/// The path and the code of each problem that `check` finds, with `!` after a fatal one.
pub fn problems(folder: &TempDir, arguments: &str) -> Vec<String> {
    let found = run(folder, &format!("check {arguments} --json")).json();
    let found = columns(&found, &["path", "code", "fatal"]);
    found.iter().map(|row| row.replace(" false", "").replace(" true", "!")).collect()
}

/// Whether `check` says that the server stops.
pub fn is_fatal(files: &[(&str, &str)]) -> bool {
    let mut is_fatal = false;
    in_memory(files, |server| {
        server.check(&mut |file| is_fatal |= file.diagnostics.iter().any(|it| it.problem.fatal))
    });
    is_fatal
}
