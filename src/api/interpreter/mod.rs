//! The stand-alone interpreter behind `dstlua exec`.

mod chunks;
#[cfg(feature = "cli")]
mod console;
mod prompt;

use crate::{
    Dialect, Libraries, Limits,
    stdlib::{
        self, Output,
        host::{
            os::ExitRequest,
            package::{IGNORES_VARIABLES, load_file, variable},
            shell::Marker,
            write_error,
        },
    },
    vm::{Fault, Result, Vm},
};
use chunks::{call, load_text, report};
use std::{
    ffi::OsString,
    io::{self, BufWriter, ErrorKind, IsTerminal},
    path::Path,
};

const OUTPUT_BUFFER: usize = 64 << 10;
const FAILURE: i32 = 1;
/// The status when a file cannot be read or written.
const FILE_FAILURE: i32 = 2;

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
    /// Modules to `require` into globals of their names, each after so many of the statements.
    pub modules: Vec<(usize, OsString)>,
    /// The script (`-` for standard input) and its arguments. With no script and no statements,
    /// standard input is run: line by line, if it is a terminal.
    pub script: Vec<OsString>,
    /// Whether to go on with a prompt after the script.
    pub is_interactive: bool,
    /// Whether to print the version first.
    pub shows_version: bool,
    /// Whether to ignore `LUA_INIT`, `LUA_PATH` and `LUA_CPATH`.
    pub ignores_variables: bool,
}

impl Interpreter {
    /// The programs that a script starts have this variable. With it the `dstlua` command takes the arguments
    /// of `lua`, so that a script can start its interpreter again through `arg`.
    pub const MARKER: &str = "DSTLUA_IN_EXEC";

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
                report(&mut vm, &self.prefix(), fault);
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
        let registry = vm.registry()?;
        vm.set_field(registry, IGNORES_VARIABLES, self.ignores_variables.then_some(true))?;
        *vm.extension() = Marker(Some(Self::MARKER));
        stdlib::open(vm, Libraries::ALL)?;
        let is_bare = self.script.is_empty()
            && self.statements.is_empty()
            && !self.is_interactive
            && !self.shows_version;
        let is_interactive = self.is_interactive || (is_bare && io::stdin().is_terminal());
        if self.shows_version || is_interactive {
            _ = writeln!(vm.extension::<Output>().0, "Lua 5.2 (dstlua {})", env!("CARGO_PKG_VERSION"));
        }
        self.prepare(vm)?;
        self.set_arg(vm)?;
        if !self.script.is_empty() || (is_bare && !is_interactive) {
            let path = self.script.first().filter(|path| *path != "-");
            let bytes = path.map(|path| path.as_encoded_bytes());
            let function = match load_file(vm, bytes, None, None) {
                Err(fault) if path.is_some_and(|path| !is_readable(path)) => {
                    report(vm, &self.prefix(), fault);
                    return Ok(FILE_FAILURE);
                }
                function => function?,
            };
            let words = self.script.iter().skip(1).map(|word| vm.string(word.as_encoded_bytes()));
            let arguments = words.collect::<Result<Vec<_>>>()?;
            call(vm, function, &arguments)?;
        }
        if is_interactive {
            prompt::converse(vm)?;
        }
        Ok(0)
    }

    /// Runs what comes before the script.
    fn prepare(&self, vm: &mut Vm) -> Result<()> {
        if let Some((name, code)) = variable("LUA_INIT").filter(|_| !self.ignores_variables) {
            let function = match code.as_encoded_bytes() {
                [b'@', path @ ..] => load_file(vm, Some(path), None, None)?,
                code => load_text(vm, code, format!("={name}").as_bytes())?,
            };
            call(vm, function, &[])?;
        }
        for position in 0..=self.statements.len() {
            for (_, name) in self.modules.iter().filter(|(after, _)| *after == position) {
                let function =
                    load_text(vm, b"local name = ... _ENV[name] = require(name)", b"=(command line)")?;
                let name = vm.string(name.as_encoded_bytes())?;
                call(vm, function, &[name])?;
            }
            if let Some(statement) = self.statements.get(position) {
                let function = load_text(vm, statement.as_encoded_bytes(), b"=(command line)")?;
                call(vm, function, &[])?;
            }
        }
        Ok(())
    }

    /// How messages start. Under another name than its own, the program calls itself as it was called.
    fn prefix(&self) -> String {
        let alias = self
            .command
            .first()
            .map(Path::new)
            .filter(|path| path.file_stem().is_some_and(|it| it != "dstlua"));
        format!("{}: ", alias.unwrap_or(Path::new("dstlua")).display())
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
    let path = Path::new(path);
    path.exists() && !path.is_dir() && (!path.is_file() || std::fs::File::open(path).is_ok())
}
