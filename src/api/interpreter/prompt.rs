//! The interactive prompt.

use super::chunks::{call, load_text, report};
use crate::{
    stdlib::{Output, host},
    vm::{Fault, Result, Vm},
};

#[cfg(feature = "cli")]
use super::console::Console;
#[cfg(not(feature = "cli"))]
use plain::Console;

/// Without the command's libraries, lines are read as they come.
#[cfg(not(feature = "cli"))]
mod plain {
    use crate::vm::{Result, Vm};

    pub enum Console {}

    impl Console {
        pub fn open(_: &mut Vm) -> Option<Self> {
            None
        }

        pub fn read_line(&mut self, _: &[u8]) -> Result<Option<Vec<u8>>> {
            match *self {}
        }
    }
}

/// Reads, runs and prints until standard input ends.
pub fn converse(vm: &mut Vm) -> Result<()> {
    let console = &mut Console::open(vm);
    loop {
        let turn = |vm: &mut Vm| {
            let line = ask(vm, console, "_PROMPT", "> ")?;
            line.map(|line| answer(vm, console, line)).transpose()
        };
        match vm.attempt(turn) {
            Ok(Some(())) => {}
            Ok(None) => break,
            Err(fault) if fault.is_catchable() || fault == Fault::Steps => report(vm, "", fault),
            Err(fault) => return Err(fault),
        }
    }
    _ = vm.extension::<Output>().0.write_all(b"\n");
    Ok(())
}

/// The next line, after the prompt that the global `name` holds.
fn ask(vm: &mut Vm, console: &mut Option<Console>, name: &str, default: &str) -> Result<Option<Vec<u8>>> {
    let text = vm.coerce_to_string(vm.get_field(vm.globals, name))?;
    let text = text.as_ref().map_or(default.as_bytes(), |text| text.bytes());
    match console {
        Some(console) => {
            _ = vm.extension::<Output>().0.flush();
            console.read_line(text)
        }
        None => host::prompt(vm, text),
    }
}

/// Runs an expression or a statement, asking for more lines while it is unfinished.
fn answer(vm: &mut Vm, console: &mut Option<Console>, mut code: Vec<u8>) -> Result<()> {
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
        match if is_unfinished { ask(vm, console, "_PROMPT2", ">> ")? } else { None } {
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
