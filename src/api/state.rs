//! States.

use super::{
    Chunk, Error, FromLua, FromValues, Function, IntoLua, IntoValues, Result, Serde, Table, Value,
    boundary::Contained,
};
use crate::{Dialect, Libraries, Limits, stdlib, vm::Vm};
use ref_cast::{RefCastCustom, ref_cast_custom};
use serde::de::DeserializeOwned;
use std::{
    fmt, io,
    ops::{Deref, DerefMut},
    slice,
};

/// A Lua 5.2 state. Its methods are those of [`Context`].
///
/// Each call from Rust starts with the whole budget of steps and output. Whatever a host function
/// does is paid from the budget of the call that it runs in. Dropping the state runs the pending
/// `__gc` metamethods, on one more budget.
///
/// ```
/// let mut lua = dstlua::Lua::new();
/// lua.set_global("width", 6)?;
/// assert_eq!(lua.eval::<u32>("return width * 7")?, 42);
/// # Ok::<(), dstlua::Error>(())
/// ```
pub struct Lua(Box<Vm>);

/// A borrowed state: what a [`Lua`] dereferences to, and what a host function is given.
// A slice of one. Having no size, it cannot be swapped or replaced while the VM is running.
#[derive(RefCastCustom)]
#[repr(transparent)]
pub struct Context([Vm]);

impl Lua {
    /// A state for untrusted code, with [`Libraries::SAFE`] and the default [`Limits`].
    pub fn new() -> Self {
        Self::with(Libraries::SAFE, Limits::default()).expect("the default limits have room for a state")
    }

    /// A state with these libraries and limits. It fails if the libraries do not fit in memory.
    pub fn with(libraries: Libraries, limits: Limits) -> Result<Self> {
        let limit = |fault| Error::limit(fault, &limits);
        // Opening the libraries is not the script's work.
        let mut vm = Box::new(Vm::new(Dialect::Lua52, Limits { steps: u64::MAX, ..limits }).map_err(limit)?);
        stdlib::open(&mut vm, libraries).map_err(limit)?;
        vm.limits = limits;
        Ok(Self(vm))
    }
}

impl Default for Lua {
    fn default() -> Self {
        Self::new()
    }
}

impl Deref for Lua {
    type Target = Context;

    #[inline]
    fn deref(&self) -> &Context {
        Context::from_slice(slice::from_ref(&self.0))
    }
}

impl DerefMut for Lua {
    #[inline]
    fn deref_mut(&mut self) -> &mut Context {
        Context::of(&mut self.0)
    }
}

impl Drop for Lua {
    fn drop(&mut self) {
        self.0.refill();
        self.host().depth += 1;
        self.0.finalize_all();
        if !std::thread::panicking() {
            self.resume_panic();
        }
    }
}

impl fmt::Debug for Lua {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Lua").field("limits", &self.0.limits).finish_non_exhaustive()
    }
}

impl Context {
    #[inline]
    #[ref_cast_custom]
    fn from_slice(vm: &[Vm]) -> &Self;

    #[inline]
    #[ref_cast_custom]
    fn from_mut_slice(vm: &mut [Vm]) -> &mut Self;

    #[inline]
    pub(super) fn of(vm: &mut Vm) -> &mut Self {
        Self::from_mut_slice(slice::from_mut(vm))
    }

    #[inline]
    pub(super) fn vm(&self) -> &Vm {
        &self.0[0]
    }

    #[inline]
    pub(super) fn vm_mut(&mut self) -> &mut Vm {
        &mut self.0[0]
    }

    /// Runs source text, which error messages call `script`.
    pub fn run(&mut self, source: impl AsRef<[u8]>) -> Result<()> {
        self.eval(source)
    }

    /// Runs source text, and gives what it returns.
    pub fn eval<Results: FromValues>(&mut self, source: impl AsRef<[u8]>) -> Result<Results> {
        self.load("script", source)?.call(self, ())
    }

    /// Compiles source text, which error messages call `name`, to a function.
    pub fn load(&mut self, name: &str, source: impl AsRef<[u8]>) -> Result<Function> {
        self.load_chunk(&Chunk::compile_within(name, source, &self.vm().limits)?)
    }

    /// Makes a function of compiled code. For bytecode, see [`Chunk::from_bytecode`].
    pub fn load_chunk(&mut self, chunk: &Chunk) -> Result<Function> {
        self.create(|vm| vm.link(chunk.0.clone(), vm.globals.into())).map(Function)
    }

    /// The table of global variables.
    pub fn globals(&self) -> Table {
        Table(self.vm().pin(self.vm().globals.into()))
    }

    /// Reads a global variable.
    pub fn global<T: FromLua>(&mut self, name: &str) -> Result<T> {
        self.globals().get(self, name)
    }

    /// Sets a global variable.
    pub fn set_global(&mut self, name: &str, value: impl IntoLua) -> Result<()> {
        self.globals().set(self, name, value)
    }

    /// Makes a Rust function a global. See [`Context::create_function`].
    pub fn register<Arguments: FromValues, Results: IntoValues>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Context, Arguments) -> Result<Results> + 'static,
    ) -> Result<()> {
        let function = self.create_function(function)?;
        self.set_global(name, function)
    }

    /// Converts by way of Lua: a [`Value`] to a Rust type, say, or the reverse.
    pub fn convert<T: FromLua>(&mut self, value: impl IntoLua) -> Result<T> {
        self.protect(|lua| T::from_lua(value.into_lua(lua)?, lua))
    }

    /// Reads a value into a `serde` type, as [`Serde`] describes.
    pub fn deserialize<T: DeserializeOwned>(&mut self, value: impl IntoLua) -> Result<T> {
        self.convert(value).map(|Serde(read)| read)
    }

    /// The value that a script of this state raised as `error`, such as a table.
    pub fn error_value(&mut self, error: &Error) -> Option<Value> {
        self.raised_by(error).map(|raised| self.wrap(raised))
    }

    /// Sends what the script prints to `writer`, in the place of standard output.
    pub fn set_output(&mut self, writer: impl io::Write + 'static) {
        let writer = Contained::new(writer, self);
        self.vm_mut().extension::<stdlib::Output>().0 = Box::new(writer);
    }

    /// Collects all garbage now, and runs its `__gc` metamethods.
    pub fn collect_garbage(&mut self) -> Result<()> {
        self.host().forget_dropped_errors();
        self.protect(|lua| lua.attempt(Vm::collect))
    }

    /// The bytes that the Lua heap uses, garbage included.
    pub fn used_memory(&self) -> usize {
        self.vm().heap.allocated()
    }
}
