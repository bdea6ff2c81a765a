//! What a file handle holds: a buffered stream that, like C's, may be both read and written.

use super::{flush_output, write_error};
use crate::{stdlib::Output, vm::Vm};
use std::{
    cell::RefCell,
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom, Stdin, Write},
    process::Child,
    rc::{Rc, Weak},
};

const BUFFER_SIZE: usize = 16 << 10;

/// The payload of a file handle. It is empty once closed.
pub type Handle = RefCell<Option<Stream>>;

/// The state's one reader of standard input, shared by `io.stdin` and the prompts.
pub struct StandardInput(pub Rc<Handle>);

impl Default for StandardInput {
    fn default() -> Self {
        Self(Stream::handle(Device::Input(BufReader::with_capacity(BUFFER_SIZE, io::stdin()))))
    }
}

#[derive(Clone, Copy)]
pub enum Buffering {
    None,
    Line,
    Full,
}

pub struct Stream {
    device: Device,
    pub buffering: Buffering,
    /// The program at the other end of a pipe.
    pub process: Option<Child>,
}

/// The files that may have bytes unwritten.
#[derive(Default)]
struct Writable(Vec<Weak<Handle>>);

/// A program that is about to start may read what the script has written.
pub fn flush_files(vm: &mut Vm) {
    for handle in vm.extension::<Writable>().0.clone().iter().filter_map(Weak::upgrade) {
        handle.borrow_mut().iter_mut().for_each(|stream| _ = stream.flush(vm));
    }
}

pub enum Device {
    Input(BufReader<Stdin>),
    /// The state's [`Output`].
    Output,
    Error,
    File(BufferedFile),
}

/// At most one of the two buffers holds anything.
pub struct BufferedFile {
    reader: BufReader<File>,
    unwritten: Vec<u8>,
    is_writable: bool,
}

impl BufferedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.reader.buffer().is_empty() {
            // Seeking gives back what was read ahead.
            let position = self.reader.stream_position()?;
            self.reader.seek(SeekFrom::Start(position))?;
        }
        if self.unwritten.len() + bytes.len() > BUFFER_SIZE {
            self.flush()?;
        }
        if bytes.len() > BUFFER_SIZE || !self.is_writable {
            return self.reader.get_mut().write_all(bytes);
        }
        self.unwritten.extend_from_slice(bytes);
        Ok(())
    }

    /// Keeps what was read ahead, if the target is in it.
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        // An empty buffer may still hold bytes from before a write.
        if !self.reader.buffer().is_empty() {
            let here = self.reader.stream_position()?;
            let distance = match target {
                SeekFrom::Start(position) => position.checked_signed_diff(here),
                SeekFrom::Current(distance) => Some(distance),
                SeekFrom::End(_) => None,
            };
            if let Some(distance) = distance {
                return self.reader.seek_relative(distance).map(|()| here.wrapping_add_signed(distance));
            }
        }
        self.reader.seek(target)
    }

    #[inline]
    fn flush(&mut self) -> io::Result<()> {
        let outcome = self.reader.get_mut().write_all(&self.unwritten);
        self.unwritten.clear();
        outcome
    }
}

impl Drop for BufferedFile {
    fn drop(&mut self) {
        _ = self.flush();
    }
}

impl Stream {
    pub fn handle(device: Device) -> Rc<Handle> {
        Rc::new(RefCell::new(Some(Self { device, buffering: Buffering::Full, process: None })))
    }

    pub fn of_file(vm: &mut Vm, file: File, is_writable: bool) -> Rc<Handle> {
        let reader = BufReader::with_capacity(BUFFER_SIZE, file);
        let handle = Self::handle(Device::File(BufferedFile { reader, unwritten: Vec::new(), is_writable }));
        let Writable(handles) = vm.extension();
        if handles.len() == handles.capacity() {
            handles.retain(|handle| handle.upgrade().is_some_and(|handle| handle.borrow().is_some()));
        }
        handles.extend(is_writable.then(|| Rc::downgrade(&handle)));
        handle
    }

    pub fn is_standard(&self) -> bool {
        !matches!(self.device, Device::File(_))
    }

    /// Whether this is where `print` writes too.
    pub fn is_output(&self) -> bool {
        matches!(self.device, Device::Output)
    }

    /// The bytes that come next: none only at the end.
    #[inline]
    pub fn peek(&mut self, vm: &mut Vm) -> io::Result<&[u8]> {
        match &mut self.device {
            Device::File(file) => file.flush().and_then(|()| file.reader.fill_buf()),
            Device::Input(reader) => {
                // A question must be seen before its answer is waited for.
                if reader.buffer().is_empty() {
                    flush_output(vm);
                }
                reader.fill_buf()
            }
            Device::Output | Device::Error => Err(wrong_direction()),
        }
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        match &mut self.device {
            Device::File(file) => file.reader.consume(count),
            Device::Input(reader) => reader.consume(count),
            Device::Output | Device::Error => {}
        }
    }

    #[inline]
    pub fn write(&mut self, vm: &mut Vm, bytes: &[u8]) -> io::Result<()> {
        match &mut self.device {
            Device::File(file) => file.write(bytes),
            Device::Output => vm.extension::<Output>().0.write_all(bytes),
            Device::Error => write_error(vm, bytes),
            Device::Input(_) => Err(wrong_direction()),
        }?;
        match self.buffering {
            Buffering::None => self.flush(vm),
            Buffering::Line if bytes.contains(&b'\n') => self.flush(vm),
            _ => Ok(()),
        }
    }

    pub fn flush(&mut self, vm: &mut Vm) -> io::Result<()> {
        match &mut self.device {
            Device::File(file) => file.flush(),
            Device::Output => vm.extension::<Output>().0.flush(),
            Device::Input(_) | Device::Error => Ok(()),
        }
    }

    pub fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match &mut self.device {
            Device::File(file) => file.seek(position),
            _ => Err(io::Error::new(ErrorKind::NotSeekable, "Illegal seek")),
        }
    }
}

fn wrong_direction() -> io::Error {
    io::Error::new(ErrorKind::Unsupported, "Bad file descriptor")
}
