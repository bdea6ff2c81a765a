//! `io`, and the methods of file handles.

use super::{
    choice, conclude, failure, flush_output,
    read::{self, Failure},
    reason, shell,
    stream::{Buffering, Device, Handle, StandardInput, Stream, flush_files},
    system_text,
};
use crate::{
    number,
    stdlib::{functions, register},
    vm::{Args, BYTES_PER_STEP, Fault, Gc, NOTHING, Outcome, Result, Table, Value, Vm, one},
};
use std::{
    fs::OpenOptions,
    io::{self, ErrorKind, SeekFrom},
    rc::Rc,
};

/// The registry holds the handles' metatable under this name, and the default files under the next two.
const HANDLE_TYPE: &str = "FILE*";
const INPUT: &str = "input";
const OUTPUT: &str = "output";
/// `EINVAL`
const INVALID_ARGUMENT: i32 = 22;
/// `EMFILE`
const TOO_MANY_OPEN_FILES: i32 = 24;

functions! { FUNCTIONS:
    "close" => |vm, args| if args.count() == 0 { default_file(vm, OUTPUT) } else { own_file(vm, args) }.and_then(|file| close(vm, &file)),
    "flush" => |vm, _| default_file(vm, OUTPUT).and_then(|file| flush(vm, &file)),
    "input" => |vm, args| choose_default(vm, args, INPUT, b"r"),
    "lines" => lines_of_path,
    "open" => open_file,
    "output" => |vm, args| choose_default(vm, args, OUTPUT, b"w"),
    "popen" => open_pipe,
    "read" => |vm, args| default_file(vm, INPUT).and_then(|file| read(vm, args, &file, 1)),
    "tmpfile" => |vm, _| {
        let handle = tempfile::tempfile().map(|file| Stream::of_file(vm, file, true));
        opened(vm, handle, None)
    },
    "type" => type_of,
    "write" => |vm, args| default_file(vm, OUTPUT).and_then(|file| write(vm, args, &file, 1)),
}

functions! { METHODS:
    "close" => |vm, args| own_file(vm, args).and_then(|file| close(vm, &file)),
    "flush" => |vm, args| own_file(vm, args).and_then(|file| flush(vm, &file)),
    "lines" => |vm, args| own_file(vm, args).and_then(|file| lines(vm, args, file.value, false)),
    "read" => |vm, args| own_file(vm, args).and_then(|file| read(vm, args, &file, 2)),
    "seek" => seek,
    "setvbuf" => set_buffering,
    "write" => |vm, args| own_file(vm, args).and_then(|file| write(vm, args, &file, 2)),
    "__gc" => finalize,
    "__tostring" => describe,
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)?;
    let (registry, metatable) = (vm.registry()?, vm.heap.new_table()?);
    register(vm, metatable, &METHODS)?;
    vm.set_field(metatable, "__index", metatable)?;
    vm.set_field(registry, HANDLE_TYPE, metatable)?;
    for (name, handle, role) in [
        ("stdin", vm.extension::<StandardInput>().0.clone(), Some(INPUT)),
        ("stdout", Stream::handle(Device::Output), Some(OUTPUT)),
        ("stderr", Stream::handle(Device::Error), None),
    ] {
        let file = new_file(vm, handle)?;
        vm.set_field(library, name, file)?;
        role.map_or(Ok(()), |role| vm.set_field(registry, role, file))?;
    }
    Ok(())
}

/// A file handle that is known to be open. No Lua code may run while one is held.
struct OpenFile {
    value: Value,
    handle: Rc<Handle>,
}

impl OpenFile {
    fn new(value: Value) -> Option<Self> {
        handle_of(value).filter(|handle| handle.borrow().is_some()).map(|handle| Self { value, handle })
    }

    fn stream(&self) -> std::cell::RefMut<'_, Stream> {
        std::cell::RefMut::map(self.handle.borrow_mut(), |stream| stream.as_mut().expect("the file is open"))
    }
}

fn handle_of(value: Value) -> Option<Rc<Handle>> {
    value.as_userdata()?.payload()
}

fn registered(vm: &mut Vm, name: &str) -> Result<Value> {
    vm.registry().map(|registry| vm.get_field(registry, name))
}

fn new_file(vm: &mut Vm, handle: Rc<Handle>) -> Result<Value> {
    let (file, metatable) = (vm.new_userdata(handle)?.into(), registered(vm, HANDLE_TYPE)?);
    vm.set_metatable(file, metatable.as_table());
    Ok(file)
}

/// The first argument.
fn own_file(vm: &mut Vm, args: Args) -> Result<OpenFile> {
    OpenFile::new(args.get(vm, 1)).ok_or_else(|| match args.typed(vm, 1, HANDLE_TYPE, handle_of) {
        Ok(_) => vm.error("attempt to use a closed file"),
        Err(fault) => fault,
    })
}

fn default_file(vm: &mut Vm, role: &str) -> Result<OpenFile> {
    OpenFile::new(registered(vm, role)?).ok_or_else(|| vm.error(format!("standard {role} file is closed")))
}

/// Opens a file with a valid `mode`. It may collect.
fn open_path(vm: &mut Vm, path: &[u8], mode: &[u8]) -> Result<io::Result<Rc<Handle>>> {
    let is_update = mode.contains(&b'+');
    let is_writable = mode[0] != b'r' || is_update;
    let mut options = OpenOptions::new();
    options.read(mode[0] == b'r' || is_update).write(is_writable).create(mode[0] != b'r');
    options.truncate(mode[0] == b'w').append(mode[0] == b'a');
    let mut file = options.open(system_text(path));
    // Handles are small, so many may be forgotten before the collector is due.
    if file.as_ref().is_err_and(|error| error.raw_os_error() == Some(TOO_MANY_OPEN_FILES)) {
        vm.collect()?;
        file = options.open(system_text(path));
    }
    let handle = file.map(|file| Stream::of_file(vm, file, is_writable));
    if let (Ok(handle), b'a', false) = (&handle, mode[0], is_update) {
        // Pipes and terminals take appends, though they have no end to go to.
        handle.borrow_mut().iter_mut().for_each(|stream| _ = stream.seek(SeekFrom::End(0)));
    }
    Ok(handle)
}

fn opened(vm: &mut Vm, handle: io::Result<Rc<Handle>>, path: Option<&[u8]>) -> Result<Outcome> {
    match handle {
        Ok(handle) => new_file(vm, handle).and_then(one),
        Err(error) => failure(vm, &error, path),
    }
}

fn open_file(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (path, mode) = (&*args.bytes(vm, 1)?, args.optional(vm, 2, Args::bytes)?);
    let mode = mode.as_deref().unwrap_or(b"r");
    if !matches!(mode, [b'r' | b'w' | b'a', rest @ ..] if matches!(rest, b"" | b"+" | b"b" | b"+b")) {
        return Err(vm.bad_argument(2, "invalid mode"));
    }
    open_path(vm, path, mode).and_then(|handle| opened(vm, handle, Some(path)))
}

fn open_pipe(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let line = &*args.bytes(vm, 1)?;
    let is_writable = match args.optional(vm, 2, Args::bytes)?.as_deref() {
        None | Some(b"r") => false,
        Some(b"w") => true,
        Some(_) => return failure(vm, &io::Error::from_raw_os_error(INVALID_ARGUMENT), Some(line)),
    };
    flush_files(vm);
    let handle = shell::start(shell::command(vm, line), is_writable).map(|(pipe, process)| {
        let handle = Stream::of_file(vm, pipe, is_writable);
        handle.borrow_mut().as_mut().expect("it was just opened").process = Some(process);
        handle
    });
    opened(vm, handle, Some(line))
}

fn open_or_raise(vm: &mut Vm, path: &[u8], mode: &[u8]) -> Result<Value> {
    match open_path(vm, path, mode)? {
        Ok(handle) => new_file(vm, handle),
        Err(error) => {
            Err(vm.error([b"cannot open file '", path, b"' (", reason(&error).as_bytes(), b")"].concat()))
        }
    }
}

fn choose_default(vm: &mut Vm, args: Args, role: &str, mode: &[u8]) -> Result<Outcome> {
    let file = match args.get(vm, 1) {
        nothing if nothing.is_nil() => return registered(vm, role).and_then(one),
        path if path.as_string().is_some() || path.as_number().is_some() => {
            args.bytes(vm, 1).and_then(|path| open_or_raise(vm, &path, mode))?
        }
        _ => own_file(vm, args)?.value,
    };
    vm.registry().and_then(|registry| vm.set_field(registry, role, file)).and(one(file))
}

fn type_of(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let Some(handle) = handle_of(args.any(vm, 1)?) else { return one(Value::NIL) };
    vm.string(if handle.borrow().is_some() { "file" } else { "closed file" }).and_then(one)
}

fn describe(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let is_open = args.typed(vm, 1, HANDLE_TYPE, handle_of)?.borrow().is_some();
    let identity = vm.identity(args.get(vm, 1));
    vm.string(if is_open { format!("file (0x{identity:08x})") } else { "file (closed)".into() }).and_then(one)
}

fn close(vm: &mut Vm, file: &OpenFile) -> Result<Outcome> {
    if file.stream().is_standard() {
        let message = vm.string("cannot close standard file")?;
        return vm.results([Value::NIL, message]);
    }
    if file.stream().process.is_some() {
        // What the program prints must come after what the script has.
        flush_output(vm);
    }
    let outcome = file.stream().flush(vm);
    let process = file.handle.take().and_then(|stream| stream.process);
    match process {
        Some(mut process) => shell::ended(vm, process.wait()),
        None => conclude(vm, outcome, None),
    }
}

fn finalize(vm: &mut Vm, args: Args) -> Result<Outcome> {
    args.typed(vm, 1, HANDLE_TYPE, handle_of)?;
    OpenFile::new(args.get(vm, 1)).map_or(NOTHING, |file| close(vm, &file).and(NOTHING))
}

/// The results of writing or flushing.
fn written(vm: &mut Vm, stream: &Stream, outcome: io::Result<()>, result: Value) -> Result<Outcome> {
    match outcome {
        Ok(()) => one(result),
        // As in `print`: nobody is reading any more.
        Err(error) if error.kind() == ErrorKind::BrokenPipe && stream.is_output() => Err(Fault::Exit),
        Err(error) => failure(vm, &error, None),
    }
}

fn flush(vm: &mut Vm, file: &OpenFile) -> Result<Outcome> {
    let mut stream = file.stream();
    let outcome = stream.flush(vm);
    written(vm, &stream, outcome, Value::TRUE)
}

fn write(vm: &mut Vm, args: Args, file: &OpenFile, first: usize) -> Result<Outcome> {
    let (mut stream, mut outcome) = (file.stream(), Ok(()));
    let mut write = |vm: &mut Vm, bytes: &[u8]| {
        vm.charge(1 + bytes.len() / BYTES_PER_STEP)?;
        vm.charge_output(if stream.is_output() { bytes.len() } else { 0 })?;
        if outcome.is_ok() {
            outcome = stream.write(vm, bytes);
        }
        Ok(())
    };
    for position in first..=args.count() {
        if let Some(value) = args.get(vm, position).as_number() {
            // The digits need not become a Lua string.
            let mut text = std::mem::take(&mut vm.text);
            let start = text.len();
            number::write(value, &mut text);
            let charged = write(vm, &text[start..]);
            text.truncate(start);
            vm.text = text;
            charged?;
        } else {
            args.bytes(vm, position).and_then(|bytes| write(vm, &bytes))?;
        }
    }
    written(vm, &stream, outcome, file.value)
}

fn read(vm: &mut Vm, args: Args, file: &OpenFile, first: usize) -> Result<Outcome> {
    let count = args.count() + 1 - first;
    match read::read(vm, &mut file.stream(), count, first, |vm, index| args.get(vm, first + index)) {
        Ok(count) => Ok(Outcome::Pushed(count)),
        Err(Failure::System(error)) => failure(vm, &error, None),
        Err(Failure::Lua(fault)) => Err(fault),
    }
}

fn lines_of_path(vm: &mut Vm, args: Args) -> Result<Outcome> {
    match args.optional(vm, 1, Args::bytes)? {
        Some(path) => open_or_raise(vm, &path, b"r").and_then(|file| lines(vm, args, file, true)),
        None => default_file(vm, INPUT).and_then(|file| lines(vm, args, file.value, false)),
    }
}

/// An iterator over `file`, with the formats that follow the first argument.
fn lines(vm: &mut Vm, args: Args, file: Value, closes_at_end: bool) -> Result<Outcome> {
    let formats = args.all(vm).get(1..).unwrap_or_default().to_vec();
    let formats = vm.heap.new_list(&formats)?;
    vm.new_native(next_line, [file, formats.into(), closes_at_end.into()]).and_then(one)
}

fn next_line(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let [file, formats, closes_at_end] = [0, 1, 2].map(|index| args.callee(vm).captures()[index].get());
    let file = OpenFile::new(file).ok_or_else(|| vm.error("file is already closed"))?;
    let formats = formats.as_table().expect("scripts cannot reach the captures of a native function");
    let (formats, top) = (formats.items(), vm.top());
    let outcome = read::read(vm, &mut file.stream(), formats.len(), 2, |_, index| formats[index].get());
    match outcome {
        Ok(count) if !vm.values_from(top)[0].is_nil() => Ok(Outcome::Pushed(count)),
        Ok(_) if closes_at_end.is_truthy() => close(vm, &file).and(NOTHING),
        Ok(_) => NOTHING,
        Err(Failure::System(error)) => Err(vm.error(reason(&error))),
        Err(Failure::Lua(fault)) => Err(fault),
    }
}

fn seek(vm: &mut Vm, args: Args) -> Result<Outcome> {
    type Origin = fn(i64) -> SeekFrom;
    const ORIGINS: [(&str, Origin); 3] = [
        ("set", |offset| SeekFrom::Start(offset as u64)),
        ("cur", SeekFrom::Current),
        ("end", SeekFrom::End),
    ];
    let (file, origin) = (own_file(vm, args)?, choice(vm, args, 2, Some("cur"), &ORIGINS)?);
    let offset = args.optional(vm, 3, Args::number)?.unwrap_or(0.0);
    if offset as i64 as f64 != offset {
        return Err(vm.bad_argument(3, "not an integer in proper range"));
    }
    let position = file.stream().seek(origin(offset as i64));
    position.map_or_else(|error| failure(vm, &error, None), |position| one(position as f64))
}

fn set_buffering(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let modes = [("no", Buffering::None), ("full", Buffering::Full), ("line", Buffering::Line)];
    let file = own_file(vm, args)?;
    file.stream().buffering = choice(vm, args, 2, None, &modes)?;
    args.optional(vm, 3, Args::integer)?;
    flush(vm, &file)
}
