//! What the module asks of its host.

use dstlua::{
    Clock,
    game::server::{Entry, Files, Stream},
};
use std::{
    io::{self, ErrorKind, Read, Seek, SeekFrom},
    path::Path,
};

/// A handle is the host's number for some bytes, good until the call ends. Where a result can be a failure,
/// that is -1 for "absent", -2 for "not a folder", and else -3 minus the handle of a message.
mod imports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub safe fn size(handle: u32) -> f64;
        /// Fills all of `into`, which is never past the size.
        pub fn read(handle: u32, offset: f64, into: *mut u8, length: usize) -> i32;
        /// The handle of a file's contents.
        pub fn open(path: *const u8, length: usize) -> i32;
        /// The handle of the names in a folder, each ended by a zero byte, and a folder's by a slash first.
        pub fn list(path: *const u8, length: usize) -> i32;
        /// These give 1 if the `Files` method of their name holds, else 0. The second path starts at `split`.
        pub fn contains(paths: *const u8, length: usize, split: usize) -> i32;
        pub fn is_same(paths: *const u8, length: usize, split: usize) -> i32;
        /// Takes a part of the response. The bytes are good only until it returns.
        pub fn give(part: u32, bytes: *const u8, length: usize);
        pub safe fn now() -> f64;
        pub safe fn processor_time() -> f64;
        pub safe fn utc_offset(time: f64) -> f64;
    }
}

pub const CLOCK: Clock = Clock {
    now: || imports::now(),
    processor_time: || imports::processor_time(),
    utc_offset: |time| imports::utc_offset(time),
};

/// The fields of a response.
pub enum Part {
    Notes,
    Json,
    Attachment,
}

pub fn give(part: Part, bytes: &[u8]) {
    // SAFETY: the host reads only `bytes`.
    unsafe { imports::give(part as u32, bytes.as_ptr(), bytes.len()) }
}

fn checked(result: i32) -> io::Result<Handle> {
    match result {
        0.. => Ok(Handle::new(result as u32)),
        -1 => Err(io::Error::new(ErrorKind::NotFound, "there is no such folder or file")),
        -2 => Err(ErrorKind::NotADirectory.into()),
        _ => Err(io::Error::other(io::read_to_string(Handle::new((-3 - result) as u32))?)),
    }
}

/// Some of the host's bytes, and a position in them.
pub struct Handle {
    number: u32,
    size: u64,
    position: u64,
}

impl Handle {
    pub fn new(number: u32) -> Self {
        Self { number, size: imports::size(number) as u64, position: 0 }
    }
}

impl Read for Handle {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.size.saturating_sub(self.position).min(into.len() as u64) as usize;
        if length > 0 {
            // SAFETY: the host writes only the first `length` bytes of `into`.
            let result =
                unsafe { imports::read(self.number, self.position as f64, into.as_mut_ptr(), length) };
            if result < 0 {
                checked(result)?;
            }
        }
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for Handle {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// The host's folders and files.
pub struct HostFiles;

fn ask(import: unsafe extern "C" fn(*const u8, usize) -> i32, path: &Path) -> io::Result<Handle> {
    let path = path.as_os_str().as_encoded_bytes();
    // SAFETY: the host reads only `path`.
    checked(unsafe { import(path.as_ptr(), path.len()) })
}

fn holds(import: unsafe extern "C" fn(*const u8, usize, usize) -> i32, paths: [&Path; 2]) -> bool {
    let paths = paths.map(|path| path.as_os_str().as_encoded_bytes());
    let both = paths.concat();
    // SAFETY: the host reads only `both`.
    unsafe { import(both.as_ptr(), both.len(), paths[0].len()) == 1 }
}

impl Files for HostFiles {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut names = Vec::new();
        ask(imports::list, folder)?.read_to_end(&mut names)?;
        let entry =
            |name: &str| Entry { name: name.trim_end_matches('/').into(), is_folder: name.ends_with('/') };
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(entry).collect())
    }

    fn open(&self, file: &Path) -> io::Result<Stream> {
        Ok(Box::new(ask(imports::open, file)?))
    }

    fn contains(&self, folder: &Path, relative: &Path) -> bool {
        holds(imports::contains, [folder, relative])
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        holds(imports::is_same, [one, other])
    }
}
