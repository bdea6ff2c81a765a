//! The part of `os` that reaches files, the environment and other programs.

use super::{choice, conclude, failure, flush_output, system_text};
use crate::{
    stdlib::{functions, register},
    vm::{Args, Fault, Gc, Outcome, Result, Table, Value, Vm, one},
};
use std::{
    env, fs,
    process::{self, Command},
};

functions! { FUNCTIONS:
    "execute" => execute,
    "exit" => exit,
    "getenv" => get_variable,
    "remove" => remove,
    "rename" => rename,
    "setlocale" => set_locale,
    "tmpname" => temporary_name,
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)
}

/// What the script gave `os.exit`. Ending the process is left to the host.
#[derive(Clone, Copy, Default)]
pub struct ExitRequest {
    pub status: i32,
    pub runs_finalizers: bool,
}

fn exit(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let status = match args.get(vm, 1) {
        value if value == Value::TRUE => 0,
        value if value == Value::FALSE => 1,
        _ => args.integer_or(vm, 1, 0)? as i32,
    };
    *vm.extension() = ExitRequest { status, runs_finalizers: args.get(vm, 2).is_truthy() };
    Err(Fault::Exit)
}

fn execute(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let Some(line) = args.optional(vm, 1, Args::bytes)? else {
        return one(run_in_shell(b"exit 0").is_ok_and(|status| status.success()));
    };
    flush_output(vm);
    match run_in_shell(&line) {
        Ok(status) => {
            let (how, number) = ending(status);
            let how = vm.string(how)?;
            vm.results([status.success().then_some(true).into(), how, i64::from(number).into()])
        }
        Err(error) => failure(vm, &error, None),
    }
}

#[cfg(not(windows))]
fn run_in_shell(line: &[u8]) -> std::io::Result<process::ExitStatus> {
    Command::new("/bin/sh").arg("-c").arg(system_text(line)).status()
}

#[cfg(windows)]
fn run_in_shell(line: &[u8]) -> std::io::Result<process::ExitStatus> {
    // `cmd` does not follow the usual rules for quotes.
    std::os::windows::process::CommandExt::raw_arg(Command::new("cmd").arg("/C"), system_text(line)).status()
}

fn ending(status: process::ExitStatus) -> (&'static str, i32) {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ("signal", signal);
    }
    ("exit", status.code().unwrap_or(-1))
}

fn get_variable(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let value = env::var_os(system_text(&args.bytes(vm, 1)?));
    one(value.map(|value| vm.string(value.as_encoded_bytes())).transpose()?)
}

fn remove(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let name = &*args.bytes(vm, 1)?;
    let path = system_text(name);
    let is_folder = path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    conclude(vm, if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) }, Some(name))
}

fn rename(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (old, new) = (&*args.bytes(vm, 1)?, &*args.bytes(vm, 2)?);
    conclude(vm, fs::rename(system_text(old), system_text(new)), None)
}

/// There is only the C locale.
fn set_locale(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let categories = ["all", "collate", "ctype", "monetary", "numeric", "time"].map(|name| (name, ()));
    let locale = args.optional(vm, 1, Args::bytes)?;
    choice(vm, args, 2, Some("all"), &categories)?;
    match locale.as_deref() {
        None | Some(b"" | b"C" | b"POSIX") => vm.string("C").and_then(one),
        Some(_) => one(Value::NIL),
    }
}

fn temporary_name(vm: &mut Vm, _: Args) -> Result<Outcome> {
    match tempfile::Builder::new().prefix("lua_").disable_cleanup(true).tempfile() {
        Ok(file) => vm.string(file.path().as_os_str().as_encoded_bytes()).and_then(one),
        Err(_) => Err(vm.error("unable to generate a unique filename")),
    }
}
