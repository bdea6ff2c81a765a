//! Compiles and runs one file in the sandbox.

use super::{
    Profile,
    environment::{self, Environment},
};
use crate::{
    Chunk, Encoding, Error, ErrorKind, Limits, Result,
    api::{Allowance, Reading},
    json::{Style, Writer},
    stdlib,
    vm::{self, Value, Vm},
};
use serde::de::DeserializeOwned;
use std::{cell::RefCell, io, rc::Rc};

/// How to run a file.
#[derive(Clone, Debug)]
pub struct Options {
    /// The file's name, without its folder. Messages use it, and it chooses the profile.
    /// The default is `modinfo.lua`.
    pub file_name: String,
    /// Overrides the profile that the name, the text or the bytecode suggests.
    pub profile: Option<Profile>,
    /// The game's language code. The default is `en`.
    pub locale: String,
    /// The name of the mod's folder. The default is `mod`.
    pub folder_name: String,
    /// More globals for the script to start with.
    pub presets: Vec<(String, serde_json::Value)>,
    /// How strings are decoded for JSON.
    pub encoding: Encoding,
    /// Whether the JSON is indented.
    pub indent: bool,
    /// What the script may cost.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            file_name: "modinfo.lua".into(),
            profile: None,
            locale: "en".into(),
            folder_name: "mod".into(),
            presets: Vec::new(),
            encoding: Encoding::default(),
            indent: false,
            limits: Limits::default(),
        }
    }
}

/// The result of a successful [`run`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// The result as JSON, in UTF-8.
    pub json: Vec<u8>,
    /// What the JSON could not show faithfully.
    pub warnings: Vec<String>,
}

/// Runs source or bytecode in the sandbox, and gives its result as JSON.
pub fn run(input: &[u8], options: &Options) -> Result<Output> {
    Evaluation::new(&compile(input, options)?, options)?.into_output()
}

/// Runs source or bytecode in the sandbox, and reads its result into a `serde` type.
///
/// ```
/// #[derive(serde::Deserialize)]
/// struct Manifest {
///     name: String,
///     priority: Option<f64>,
/// }
///
/// let manifest: Manifest = dstlua::game::read(b"name = 'Lan' .. 'tern'", &Default::default())?;
/// assert_eq!((&manifest.name[..], manifest.priority), ("Lantern", None));
/// # Ok::<(), dstlua::Error>(())
/// ```
pub fn read<T: DeserializeOwned>(input: &[u8], options: &Options) -> Result<T> {
    Evaluation::finished(&compile(input, options)?, options)?.deserialize()
}

/// Compiles source for its profile, or loads bytecode. The chunk runs under any locale.
pub fn compile(input: &[u8], options: &Options) -> Result<Chunk> {
    if input.len() > options.limits.source {
        return Err(Error::source_limit(&options.limits));
    } else if Chunk::is_bytecode(input) {
        return Chunk::from_bytecode(input);
    }
    let profile = options.profile.unwrap_or_else(|| Profile::detect(&options.file_name, input));
    Chunk::from_source(&options.file_name, input, profile.dialect(), profile as u8, &options.limits)
}

/// A script that has run in a state of its own, to its end or to an error. As in the game, what it
/// set before an error is still there.
pub struct Evaluation {
    pub(crate) vm: Vm,
    pub(crate) profile: Profile,
    /// The first value that the script returned.
    pub(crate) returned: Value,
    environment: Environment,
    style: Style,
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
        let limit = |fault| Error::limit(fault, &options.limits);
        let mut vm = Vm::new(profile.dialect(), options.limits).map_err(limit)?;
        let environment = environment::install(&mut vm, profile, &chunk.0.name, options).map_err(limit)?;
        let printed = (profile == Profile::Lua).then(Printed::default);
        if let Some(printed) = &printed {
            vm.extension::<stdlib::Output>().0 = Box::new(printed.clone());
        }
        vm.refill();
        let outcome = vm.attempt(|vm| {
            let main = vm.link(chunk.0.clone(), vm.globals.into());
            main.and_then(|main| vm.call_one(main.into(), &[])).map_err(|fault| Error::from_fault(vm, fault))
        });
        let (returned, error) = match outcome {
            Ok(returned) => (returned, None),
            Err(error) => (Value::NIL, Some(explained(error, profile))),
        };
        // Reading the result has a budget of its own, so that it can follow a script that used up the first.
        *vm.steps() = options.limits.steps.max(Limits::default().steps).try_into().unwrap_or(i64::MAX);
        let style = Style { is_indented: options.indent, encoding: options.encoding };
        Ok(Self { vm, profile, returned, environment, style, error, printed })
    }

    /// Runs `chunk`, and fails unless it reaches its end.
    pub(super) fn finished(chunk: &Chunk, options: &Options) -> Result<Self> {
        let mut evaluation = Self::new(chunk, options)?;
        evaluation.error.take().map_or(Ok(evaluation), Err)
    }

    /// Why the script stopped early, if it did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// For the `calls` profile, the name and the first argument of each call made.
    pub(super) fn calls(&self) -> impl Iterator<Item = (&[u8], Value)> {
        self.environment.calls.pairs().filter_map(|(_, call)| {
            let [name, arguments] =
                ["call", "args"].map(|key| Some(self.vm.get_field(call.as_table()?, key)));
            Some((name?.as_string()?.bytes(), arguments?.as_table()?.get_integer(1)))
        })
    }

    /// Takes what the script printed. Only the `lua` profile has `print`.
    pub fn take_printed(&mut self) -> Vec<u8> {
        self.printed.as_ref().map_or_else(Vec::new, |printed| printed.0.take())
    }

    /// The value that is the result, or `None` where the globals are.
    fn result(&self) -> Option<Value> {
        match self.profile {
            Profile::Calls => Some(self.environment.calls.into()),
            Profile::Data => Some(self.returned),
            Profile::Lua => self.returned.present(),
            Profile::Modinfo => None,
        }
    }

    /// Reads the result so far into a `serde` type, as [`Serde`](crate::Serde) describes. As in the
    /// JSON, presets are left out and strings are decoded by [`Options::encoding`].
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T> {
        let mut reading = Reading::new(&self.vm, Allowance::new(&self.vm), Some(self.style.encoding));
        match self.result() {
            Some(value) => reading.read(value, None),
            None => reading.read(self.vm.globals.into(), Some(self.environment.presets)),
        }
    }

    /// Adds the result so far to `json`. If that reaches a limit, nothing is added.
    pub fn write_json(&mut self, json: &mut Vec<u8>, warnings: &mut Vec<String>) -> Result<()> {
        let (start, globals, result) = (json.len(), self.vm.globals, self.result());
        let writer = Writer::new(&mut self.vm, self.style, json, warnings);
        let written: vm::Result<()> = match result {
            Some(value) => writer.write_value(value),
            None => writer.write_globals(globals, self.environment.presets),
        };
        written.map_err(|fault| {
            json.truncate(start);
            Error::limit(fault, &self.vm.limits)
        })
    }

    /// The result as JSON, or the error that stopped the script.
    pub fn into_output(mut self) -> Result<Output> {
        if let Some(error) = self.error {
            return Err(error);
        }
        let mut output =
            Output { json: Vec::with_capacity(self.vm.heap.allocated().min(1 << 20)), warnings: Vec::new() };
        self.write_json(&mut output.json, &mut output.warnings)?;
        if self.profile == Profile::Data && self.returned.is_nil() {
            output.warnings.push("the file returns nothing, so the game ignores it".into());
        }
        Ok(output)
    }
}

fn explained(error: Error, profile: Profile) -> Error {
    match environment::missing_library_hint(error.message()).filter(|_| profile != Profile::Lua) {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}
