//! Any server can be checked and listed, and each problem points into its file. The input has the form of
//! `tests/problems/examples`: each file comes after a line `== PATH`.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::game::{
    Checked, Installed, Severity,
    server::{Files, MemoryFiles, Server},
};
use std::{path::Path, sync::Arc};

fn verify(file: Checked) {
    for found in file.diagnostics {
        assert!(!found.problem.fatal || found.problem.severity == Severity::Error);
        assert!(found.problem.line != Some(0) && found.column != Some(0));
        if let Some((source, range)) = file.source.as_ref().zip(found.range) {
            assert!(source.get(range).is_some());
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut files = MemoryFiles::default();
    for part in String::from_utf8_lossy(input).split("\n== ") {
        let (path, text) = part.split_once('\n').unwrap_or((part, ""));
        files.insert(path, text);
    }
    let files: Arc<dyn Files> = Arc::new(files);
    let mut installed = Installed::default();
    let is_installed = installed.add_game_in(files.clone(), Path::new("dst")).is_ok();
    let options = sandbox::options(None);
    let server = Server {
        installed: is_installed.then_some(&installed),
        ..Server::new(files, Path::new(""), &options)
    };
    server.check(&mut verify);
    if let Ok(answer) = (Server { path: Path::new("Camp"), ..server }).list_mods() {
        answer.problems.into_iter().for_each(verify);
    }
});
