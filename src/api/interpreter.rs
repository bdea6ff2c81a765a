//! The stand-alone interpreter behind `dstlua exec`.

use crate::{
    Dialect, Libraries, Limits,
    stdlib::{
        self, Output,
        host::{os::ExitRequest, package::load_file, prompt, write_error},
        load_chunk,
    },
    vm::{Args, Event, Fault, Native, Outcome, Result, Value, Vm, one},
};
use std::{
    ffi::OsString,
    io::{self, BufWriter, ErrorKind, IsTerminal},
};

const OUTPUT_BUFFER: usize = 64 << 10;
const FAILURE: i32 = 1;
/// The status when a file cannot be read or written.
const FILE_FAILURE: i32 = 2;

static PROTECTED_CALL: Native = Native::new("?", |vm, args| Ok(vm.handled_call(args)));
static EXPLAIN: Native = Native::new("?", explain);

/// One run of an ordinary Lua 5.2 interpreter, like the `lua` program: every library, no limits, and
/// the standard streams of the process. It is for code that you trust.
///
/// ```
/// let statements = vec!["os.exit(6 * 7)".into()];
/// assert_eq!(dstlua::Interpreter { statements, ..Default::default() }.run(), 42);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interpreter {
    /// The words of the command line before the script, which `arg` has at negative indices.
    pub command: Vec<OsString>,
    /// Code to run before the script.
    pub statements: Vec<OsString>,
    /// The script (`-` for standard input) and its arguments. With no script and no statements,
    /// standard input is run: line by line, if it is a terminal.
    pub script: Vec<OsString>,
    /// Whether to go on with a prompt after the script.
    pub is_interactive: bool,
}

impl Interpreter {
    /// Runs to the end, reports any error on standard error, and gives the exit status.
    pub fn run(&self) -> i32 {
        let mut vm = Vm::new(Dialect::Lua52, Limits::NONE).expect("there is memory for an empty state");
        if !io::stdout().is_terminal() {
            vm.extension::<Output>().0 = Box::new(BufWriter::with_capacity(OUTPUT_BUFFER, io::stdout()));
        }
        let status = match vm.attempt(|vm| self.run_in(vm)) {
            Ok(status) => ExitRequest { status, runs_finalizers: true },
            Err(Fault::Exit) => *vm.extension(),
            Err(fault) => {
                report(&mut vm, "dstlua: ", fault);
                ExitRequest { status: FAILURE, runs_finalizers: true }
            }
        };
        // A finalizer may still call `os.exit`.
        *vm.extension() = status;
        if status.runs_finalizers {
            vm.finalize_all();
        }
        match vm.extension::<Output>().0.flush() {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                _ = write_error(&mut vm, format!("dstlua: standard output: {error}\n").as_bytes());
                FILE_FAILURE
            }
            _ => vm.extension::<ExitRequest>().status,
        }
    }

    fn run_in(&self, vm: &mut Vm) -> Result<i32> {
        stdlib::open(vm, Libraries::ALL)?;
        self.set_arg(vm)?;
        for statement in &self.statements {
            let function = load_text(vm, statement.as_encoded_bytes(), b"=(command line)")?;
            call(vm, function, &[])?;
        }
        let is_bare = self.script.is_empty() && self.statements.is_empty() && !self.is_interactive;
        let is_interactive = self.is_interactive || (is_bare && io::stdin().is_terminal());
        if !self.script.is_empty() || (is_bare && !is_interactive) {
            let path = self.script.first().filter(|path| *path != "-");
            let bytes = path.map(|path| path.as_encoded_bytes());
            let function = match load_file(vm, bytes, None, None) {
                Err(fault) if path.is_some_and(|path| !is_readable(path)) => {
                    report(vm, "dstlua: ", fault);
                    return Ok(FILE_FAILURE);
                }
                function => function?,
            };
            let words = self.script.iter().skip(1).map(|word| vm.string(word.as_encoded_bytes()));
            let arguments = words.collect::<Result<Vec<_>>>()?;
            call(vm, function, &arguments)?;
        }
        if is_interactive {
            converse(vm)?;
        }
        Ok(0)
    }

    fn set_arg(&self, vm: &mut Vm) -> Result<()> {
        if self.script.is_empty() {
            return Ok(());
        }
        let table = vm.heap.new_table_with(self.script.len() - 1, self.command.len() + 1)?;
        for (index, word) in (-(self.command.len() as i64)..).zip(self.command.iter().chain(&self.script)) {
            let word = vm.string(word.as_encoded_bytes())?;
            table.set_integer(&mut vm.heap, index, word)?;
        }
        vm.set_field(vm.globals, "arg", table)
    }
}

fn is_readable(path: &OsString) -> bool {
    let path = std::path::Path::new(path);
    path.exists() && !path.is_dir() && (!path.is_file() || std::fs::File::open(path).is_ok())
}

fn load_text(vm: &mut Vm, code: &[u8], name: &[u8]) -> Result<Value> {
    load_chunk(vm, code, 0, name, None, None)
}

/// Calls `function` for all its results. An error comes with its traceback.
fn call(vm: &mut Vm, function: Value, arguments: &[Value]) -> Result<Vec<Value>> {
    let top = vm.top();
    vm.results([(&PROTECTED_CALL).into(), function, (&EXPLAIN).into()])?;
    arguments.iter().try_for_each(|&argument| vm.push(argument))?;
    vm.call(2 + arguments.len())?;
    let (is_done, results) = (vm.values_from(top)[0].is_truthy(), vm.values_from(top + 1).to_vec());
    vm.truncate(top);
    if is_done { Ok(results) } else { Err(vm.raise(results[0])) }
}

/// The handler of errors that the script does not catch.
fn explain(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let error = args.get(vm, 1);
    let message = match vm.coerce_to_string(error)? {
        Some(message) => message.bytes().to_vec(),
        None if vm.metamethod(error, Event::ToString).is_nil() => describe_object(error),
        None => return stdlib::to_string(vm, error).and_then(one),
    };
    let traceback = vm.traceback(vm.running_thread(), 1);
    vm.string([message, traceback].join(&b'\n')).and_then(one)
}

fn describe_object(error: Value) -> Vec<u8> {
    format!("(error object is a {} value)", error.type_name()).into()
}

fn report(vm: &mut Vm, prefix: &str, fault: Fault) {
    let message = match vm.catch(fault) {
        Ok(error) => error.as_string().map_or_else(|| describe_object(error), |text| text.bytes().to_vec()),
        Err(_) => b"not enough memory".into(),
    };
    _ = write_error(vm, &[prefix.as_bytes(), &message, b"\n"].concat());
}

/// Reads, runs and prints until standard input ends.
fn converse(vm: &mut Vm) -> Result<()> {
    let mut greeting = concat!("Lua 5.2 (dstlua ", env!("CARGO_PKG_VERSION"), ")\n");
    while let Some(line) = prompt(vm, format!("{}> ", std::mem::take(&mut greeting)).as_bytes())? {
        match vm.attempt(|vm| answer(vm, line)) {
            Err(fault) if fault.is_catchable() => report(vm, "", fault),
            outcome => outcome?,
        }
    }
    _ = vm.extension::<Output>().0.write_all(b"\n");
    Ok(())
}

/// Runs an expression or a statement, asking for more lines while it is unfinished.
fn answer(vm: &mut Vm, mut code: Vec<u8>) -> Result<()> {
    const NAME: &[u8] = b"=stdin";
    if code.starts_with(b"=") {
        code.splice(..1, *b"return ");
    }
    let function = loop {
        let expression = load_text(vm, &[b"return ", &code[..]].concat(), NAME);
        let error = match expression.or_else(|_| load_text(vm, &code, NAME)) {
            Ok(function) => break function,
            Err(fault) => vm.catch(fault)?,
        };
        let is_unfinished = error.as_string().is_some_and(|message| message.bytes().ends_with(b"<eof>"));
        match if is_unfinished { prompt(vm, b">> ")? } else { None } {
            Some(line) => code.extend(b"\n".iter().chain(&line)),
            None => return Err(vm.raise(error)),
        }
    };
    let results = call(vm, function, &[])?;
    if !results.is_empty() {
        call(vm, vm.get_field(vm.globals, "print"), &results)?;
    }
    Ok(())
}
