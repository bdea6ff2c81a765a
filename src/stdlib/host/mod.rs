//! The libraries that reach outside the state, and so are never in a sandbox.

pub mod debug;
pub mod io;
mod module;
pub mod os;
pub mod package;
mod read;
pub mod shell;
mod stream;

pub use read::prompt;

use super::Output;
use crate::{
    system::system_text,
    vm::{Args, Outcome, Result, Value, Vm, one},
};
use std::io::Error;

/// The error as C's `strerror` words it, without the number that Rust adds.
fn reason(error: &Error) -> String {
    let mut text = error.to_string();
    text.truncate(text.rfind(" (os error").unwrap_or(text.len()));
    text
}

/// The results of a failed operation on a file: nil, a message and the system's number for it.
fn failure(vm: &mut Vm, error: &Error, name: Option<&[u8]>) -> Result<Outcome> {
    let prefix = name.map_or(Vec::new(), |name| [name, b": "].concat());
    let message = vm.string([prefix, reason(error).into()].concat())?;
    vm.results([Value::NIL, message, i64::from(error.raw_os_error().unwrap_or(0)).into()])
}

/// True, or the results of [`failure`].
fn conclude(vm: &mut Vm, outcome: std::io::Result<()>, name: Option<&[u8]>) -> Result<Outcome> {
    outcome.map_or_else(|error| failure(vm, &error, name), |()| one(true))
}

/// What the argument stands for among `options`.
fn choice<T: Copy>(
    vm: &mut Vm,
    args: Args,
    number: usize,
    default: Option<&str>,
    options: &[(&str, T)],
) -> Result<T> {
    let name = match default {
        Some(default) if args.get(vm, number).is_nil() => default.as_bytes(),
        _ => &*args.bytes(vm, number)?,
    };
    let found = options.iter().find(|(option, _)| option.as_bytes() == name);
    found.map(|&(_, value)| value).ok_or_else(|| {
        vm.bad_argument(number, format_args!("invalid option '{}'", String::from_utf8_lossy(name)))
    })
}

/// Writes to standard error, after all that was printed before.
pub fn write_error(vm: &mut Vm, bytes: &[u8]) -> std::io::Result<()> {
    flush_output(vm);
    std::io::Write::write_all(&mut std::io::stderr(), bytes)
}

/// Shows what has been printed. A failure leaves it buffered, for a later write to report.
fn flush_output(vm: &mut Vm) {
    _ = vm.extension::<Output>().0.flush();
}
