//! Any server can be checked and listed, and each problem points into its file. The input has the form of
//! `tests/problems/examples`: each file comes after a line `== PATH`.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::game::{
    self, Checked, Installed, Options, Severity,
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
    let input = String::from_utf8_lossy(input);
    let parts: Vec<_> =
        input.split("\n== ").map(|part| part.split_once('\n').unwrap_or((part, ""))).collect();
    parts.iter().for_each(|(path, text)| files.insert(path, *text));
    let files: Arc<dyn Files> = Arc::new(files);
    let mut installed = Installed::default();
    let is_installed = installed.add_game_in(files.clone(), Path::new("dst")).is_ok();
    let options = sandbox::options(None);
    let server = Server {
        installed: is_installed.then_some(&installed),
        ..Server::new(files, Path::new(""), &options)
    };
    server.check(&mut verify);
    for (path, text) in parts {
        let file_name = path.rsplit('/').next().unwrap_or_default().to_owned();
        let options = Options { file_name, ..options.clone() };
        let diagnostics = game::check(text.as_bytes(), &options, server.installed);
        let diagnostics = diagnostics.into_iter().filter(|it| it.path == options.file_name).collect();
        verify(Checked { path: path.into(), diagnostics, source: Some(text.into()) });
    }
    if let Ok(answer) = (Server { path: Path::new("Camp"), ..server }).list_mods() {
        answer.problems.into_iter().for_each(verify);
    }
});
