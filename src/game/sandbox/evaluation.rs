//! A script that has run, and its result.

use super::{
    decoded::check_decoded_size,
    environment::{self, Environment, UnsetGlobals},
    options::Options,
};
use crate::{
    Chunk, Error, ErrorKind, Result,
    api::{Allowance, Reading},
    game::{data::Reader, profile::Profile},
    json::{Style, Writer},
    stdlib,
    vm::{Pin, Value, View, Vm},
};
use serde::de::DeserializeOwned;
use std::{cell::RefCell, io, rc::Rc};

/// The result of a successful [`run`](crate::game::run).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The result as JSON, in UTF-8.
    pub json: Vec<u8>,
    /// What the JSON could not show faithfully.
    pub warnings: Vec<String>,
}

/// A script that has run in a state of its own, to its end or to an error. As in the game, what it
/// set before an error is still there.
pub struct Evaluation {
    vm: Vm,
    profile: Profile,
    /// The first value that the script returned.
    returned: Pin,
    environment: Environment,
    style: Style,
    is_decoded: bool,
    error: Option<Error>,
    printed: Option<Printed>,
}

#[derive(Clone, Default)]
struct Printed(Rc<RefCell<Vec<u8>>>);

impl io::Write for Printed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Evaluation {
    /// Runs `chunk`. This fails only if it cannot start; see [`Evaluation::error`] for the rest.
    pub fn new(chunk: &Chunk, options: &Options) -> Result<Self> {
        let profile = options
            .profile
            .or(Profile::of(chunk))
            .ok_or_else(|| Error::new(ErrorKind::Bytecode, "the bytecode's profile is unknown"))?;
        let limits = options.own_limits();
        let limit = |fault| Error::limit(fault, &limits);
        let mut vm = Vm::new(profile.dialect(), limits).map_err(limit)?;
        let environment = environment::install(&mut vm, profile, &chunk.0.name, options).map_err(limit)?;
        let printed = (profile == Profile::Lua).then(Printed::default);
        if let Some(printed) = &printed {
            vm.extension::<stdlib::Output>().0 = Box::new(printed.clone());
        }
        let (returned, error) = match call(&mut vm, chunk) {
            Ok(returned) => (returned, None),
            Err(error) if profile == Profile::Lua => (vm.pin(Value::NIL), Some(error)),
            Err(error) => (vm.pin(Value::NIL), Some(environment::explain_missing_library(error))),
        };
        let style =
            Style { is_indented: options.indent, encoding: options.encoding, spelling: options.spelling };
        Ok(Self { vm, profile, returned, environment, style, is_decoded: options.is_decoded, error, printed })
    }

    /// Runs `chunk`, and fails unless it reaches its end.
    pub(in crate::game) fn finished(chunk: &Chunk, options: &Options) -> Result<Self> {
        let mut evaluation = Self::new(chunk, options)?;
        evaluation.error.take().map_or(Ok(evaluation), Err)
    }

    /// Why the script stopped early, if it did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Takes what the script printed. Only the `lua` profile has `print`.
    pub fn take_printed(&mut self) -> Vec<u8> {
        self.printed.as_ref().map_or_else(Vec::new, |printed| printed.0.take())
    }

    /// Takes the globals that a data file read though nothing had set them, each with its line.
    pub(in crate::game) fn take_unset_globals(&mut self) -> Vec<(String, Option<u32>)> {
        std::mem::take(&mut self.vm.extension::<UnsetGlobals>().0)
    }

    pub(in crate::game) fn reader(&self) -> Reader<'_> {
        Reader::new(&self.vm, self.style.encoding)
    }

    fn view(&self, pin: &Pin) -> View<'_> {
        self.vm.view(pin).expect("the pin is this state's")
    }

    /// The value that is the result, or `None` where the globals are.
    pub(in crate::game) fn result(&self) -> Option<View<'_>> {
        let returned = self.view(&self.returned);
        match self.profile {
            Profile::Calls => Some(self.view(&self.environment.calls)),
            Profile::Data => Some(returned),
            Profile::Lua => (!returned.is_nil()).then_some(returned),
            Profile::Modinfo => None,
        }
    }

    /// Reads the result so far into a `serde` type, as [`Serde`](crate::Serde) describes. As in the
    /// JSON, presets are left out and strings are decoded by [`Options::encoding`].
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        let mut reading = Reading::new(&self.vm, Allowance::new(&self.vm), Some(self.style.encoding));
        match self.result() {
            Some(value) => reading.read(value, None),
            None => reading.read(self.vm.view_globals().into(), Some(self.view(&self.environment.presets))),
        }
    }

    /// Adds the result so far to `json`. If that reaches a limit, nothing is added.
    pub fn write_json(&self, json: &mut Vec<u8>, warnings: &mut Vec<String>) -> Result<()> {
        let start = json.len();
        let writer = Writer::new(&self.vm, self.style, Reader::steps_within(&self.vm.limits), json, warnings);
        let written = match self.result() {
            Some(value) => writer.write_value(value),
            None => writer.write_globals(self.view(&self.environment.presets)),
        };
        let limits = &self.vm.limits;
        written
            .map_err(|fault| Error::limit(fault, limits))
            .and_then(|()| if self.is_decoded { check_decoded_size(&json[start..], limits) } else { Ok(()) })
            .inspect_err(|_| json.truncate(start))
    }

    /// The result as JSON, or the error that stopped the script.
    pub fn into_output(self) -> Result<Output> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let mut output =
            Output { json: Vec::with_capacity(self.vm.heap.allocated().min(1 << 20)), warnings: Vec::new() };
        self.write_json(&mut output.json, &mut output.warnings)?;
        if self.result().is_some_and(View::is_nil) {
            output.warnings.push("the file returns nothing, so the game ignores it".into());
        }
        Ok(output)
    }
}

/// Runs `chunk` on the state's whole budget, and gives the first value that it returns.
pub(super) fn call(vm: &mut Vm, chunk: &Chunk) -> Result<Pin> {
    vm.refill();
    vm.attempt(|vm| {
        let main = vm.link(chunk.0.clone(), vm.globals.into());
        let returned = main.and_then(|main| vm.call_one(main.into(), &[]));
        returned.map(|returned| vm.pin(returned)).map_err(|fault| Error::from_fault(vm, fault))
    })
}
