//! Reads streams and zips within the limit on source.

use crate::{Error, ErrorKind, Limit, Limits, Result};
use flate2::read::DeflateDecoder;
use rawzip::{
    CompressionMethod, EntryFlags, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ReaderAt, ZipArchive,
    ZipArchiveEntryWayfinder, ZipLocator,
};
use std::{
    cell::RefCell,
    collections::BTreeMap,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Seek, SeekFrom},
    path::{Component, Path, PathBuf},
};

/// The contents of a file. A zip is read only in part, which takes seeking.
pub type Stream = Box<dyn Seekable>;

/// Whatever can be read and can seek.
pub trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

/// Reads up to the source limit, and no more than one byte past it.
pub fn read_limited(stream: &mut dyn Read, expected: u64, limits: &Limits) -> Result<Vec<u8>> {
    let most = (limits.source as u64).saturating_add(1);
    let mut bytes = Vec::with_capacity(expected.min(most).min(1 << 26) as usize + 1);
    stream.take(most).read_to_end(&mut bytes)?;
    if bytes.len() > limits.source { Err(Error::past(Limit::Source, limits)) } else { Ok(bytes) }
}

/// The path from the root, without `..`. Links are not resolved, as the game sees their names.
pub fn absolute(path: &Path) -> PathBuf {
    let mut whole = PathBuf::new();
    // The folder of a bare name is empty, which `absolute` refuses.
    for component in std::path::absolute(Path::new(".").join(path)).as_deref().unwrap_or(path).components() {
        match component {
            Component::ParentDir => _ = whole.pop(),
            Component::CurDir => {}
            _ => whole.push(component),
        }
    }
    whole
}

/// A zip, and where each of its files is.
pub struct Zip {
    archive: ZipArchive<Shared>,
    files: BTreeMap<String, (ZipArchiveEntryWayfinder, CompressionMethod, EntryFlags)>,
    /// A hash of the names and checksums of its files, which tells an updated zip from the old one.
    pub fingerprint: u64,
}

/// A stream that several readers take turns with.
struct Shared(RefCell<Stream>);

impl ReaderAt for Shared {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut stream = self.0.borrow_mut();
        stream.seek(SeekFrom::Start(offset))?;
        stream.read(buffer)
    }
}

fn damaged(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read this zip: {cause}"))
}

impl Zip {
    pub fn open(mut stream: Stream) -> Result<Self> {
        let buffer = &mut vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let size = stream.seek(SeekFrom::End(0))?;
        let archive = ZipLocator::new().locate_in_reader(Shared(stream.into()), buffer, size);
        let archive = archive.map_err(|(_, cause)| damaged(cause))?;
        let mut files = BTreeMap::new();
        let mut hasher = DefaultHasher::new();
        let mut entries = archive.entries(buffer);
        while let Some(entry) = entries.next_entry().map_err(damaged)? {
            let name = String::from_utf8_lossy(entry.file_path().as_bytes()).into();
            (&name, entry.crc32()).hash(&mut hasher);
            files.insert(name, (entry.wayfinder(), entry.compression_method(), entry.flags()));
        }
        Ok(Self { archive, files, fingerprint: hasher.finish() })
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.files.keys().cloned()
    }

    /// Unpacks one file, if there is one of this name.
    pub fn read(&mut self, name: &str, limits: &Limits) -> Result<Option<Vec<u8>>> {
        let Some(&(place, method, flags)) = self.files.get(name) else { return Ok(None) };
        let entry = self.archive.get_entry(place).map_err(damaged)?;
        let unpacked: Box<dyn Read> = match method {
            _ if flags.is_encrypted() => return Err(damaged("it needs a password")),
            CompressionMethod::STORE => Box::new(entry.reader()),
            CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(entry.reader())),
            _ => return Err(damaged(format_args!("it is packed with {method:?}, not with deflate"))),
        };
        let bytes =
            read_limited(&mut entry.verifying_reader(unpacked), place.uncompressed_size_hint(), limits);
        bytes.map(Some).map_err(|error| if error.kind() == ErrorKind::Io { damaged(error) } else { error })
    }
}
