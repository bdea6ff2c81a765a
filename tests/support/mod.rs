//! What the tests of the command share.
#![allow(dead_code, reason = "each test program uses only a part")]

use serde_json::Value;
use std::{
    env,
    ffi::OsString,
    fs,
    io::{Cursor, Write},
    path::Path,
    process::{Command, Output},
};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_dstlua");

/// How a run of the command ended.
pub struct Done {
    pub status: i32,
    pub out: String,
    pub messages: String,
}

pub fn dstlua(folder: &Path, arguments: &[&str], input: &[u8]) -> Done {
    let mut command = assert_cmd::Command::from_std(command(folder, arguments));
    Done::of(command.write_stdin(input).output().unwrap())
}

/// As [`dstlua`], for arguments that have no spaces in them.
pub fn run(folder: impl AsRef<Path>, arguments: &str) -> Done {
    dstlua(folder.as_ref(), &arguments.split(' ').collect::<Vec<_>>(), b"")
}

impl Done {
    pub fn of(output: Output) -> Self {
        let [out, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), out, messages }
    }

    /// Asserts the exit status, and that the messages have these words.
    #[track_caller]
    pub fn ends(self, status: i32, words: &str) -> Self {
        let Self { status: actual, out, messages } = &self;
        assert!(*actual == status && messages.contains(words), "status {actual}\n{messages}\n{out:.2000}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.messages)
    }
}

pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.current_dir(folder).args(arguments);
    command
}

/// The JSON values that a successful run prints.
#[track_caller]
pub fn lines(folder: &Path, arguments: &[&str]) -> Vec<Value> {
    let done = dstlua(folder, arguments, b"");
    assert_eq!(done.status, 0, "{}", done.messages);
    serde_json::Deserializer::from_str(&done.out).into_iter().map(Result::unwrap).collect()
}

/// A `PATH` on which other programs find the command.
pub fn search_path() -> OsString {
    let (own, inherited) = (Path::new(PROGRAM).parent().unwrap(), env::var_os("PATH").unwrap_or_default());
    env::join_paths([own.into()].into_iter().chain(env::split_paths(&inherited))).unwrap()
}

pub fn folder_with<Bytes: AsRef<[u8]> + ?Sized>(files: &[(&str, &Bytes)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(path, bytes)| write(&folder, path, bytes));
    folder
}

pub fn write(folder: &TempDir, path: &str, bytes: impl AsRef<[u8]>) {
    let path = folder.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

#[track_caller]
pub fn read(folder: &TempDir, path: &str) -> String {
    fs::read_to_string(folder.path().join(path)).unwrap()
}

pub fn zip_with(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
