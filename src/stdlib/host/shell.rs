//! Other programs, started through the system's shell.

use super::{failure, flush_output, system_text};
use crate::vm::{Outcome, Result, Vm};
use std::{
    fs::File,
    io,
    process::{Child, Command, ExitStatus, Stdio},
};

/// A variable that those programs get, with the value 1.
#[derive(Default)]
pub struct Marker(pub Option<&'static str>);

pub fn command(vm: &mut Vm, line: &[u8]) -> Command {
    flush_output(vm);
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "/bin/sh" });
    // `cmd` does not follow the usual rules for quotes.
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(command.arg("/C"), system_text(line));
    #[cfg(not(windows))]
    command.arg("-c").arg(system_text(line));
    command.envs(vm.extension::<Marker>().0.map(|name| (name, "1")));
    command
}

/// The results of a program that has ended.
pub fn ended(vm: &mut Vm, status: io::Result<ExitStatus>) -> Result<Outcome> {
    let status = match status {
        Ok(status) => status,
        Err(error) => return failure(vm, &error, None),
    };
    let (how, number) = ending(status);
    let how = vm.string(how)?;
    vm.results([status.success().then_some(true).into(), how, i64::from(number).into()])
}

fn ending(status: ExitStatus) -> (&'static str, i32) {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return ("signal", signal);
    }
    ("exit", status.code().unwrap_or(-1))
}

/// Starts `command` with a pipe to its standard input, or else from its standard output.
pub fn start(mut command: Command, is_written_to: bool) -> io::Result<(File, Child)> {
    #[cfg(unix)]
    use std::os::fd::OwnedFd as Pipe;
    #[cfg(windows)]
    use std::os::windows::io::OwnedHandle as Pipe;

    let command = if is_written_to { command.stdin(Stdio::piped()) } else { command.stdout(Stdio::piped()) };
    let mut child = command.spawn()?;
    let pipe = child.stdin.take().map(Pipe::from).or_else(|| child.stdout.take().map(Pipe::from));
    Ok((pipe.expect("one of the two is a pipe").into(), child))
}
