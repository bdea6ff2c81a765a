//! Calls from Rust to Lua, and from Lua to Rust.

use super::{
    Context, FromValues, IntoValues, Result,
    arguments::{Sink, Source},
    boundary::Contained,
};
use crate::vm::{self, Args, Outcome, Pin, Vm};
use std::rc::Rc;

/// A handle to a function. See [`Value`](super::Value) for what all handles share.
///
/// ```
/// let mut lua = dstlua::Lua::new();
/// let divide: dstlua::Function = lua.eval("return function(a, b) return math.floor(a / b), a % b end")?;
/// assert_eq!(divide.call::<(u8, u8)>(&mut lua, (17, 5))?, (3, 2));
/// # Ok::<(), dstlua::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Function(pub(super) Pin);

impl Function {
    /// Calls the function, protected as by `pcall`.
    pub fn call<Results: FromValues>(
        &self,
        lua: &mut Context,
        arguments: impl IntoValues,
    ) -> Result<Results> {
        lua.protect(|lua| {
            let (function, first) = (lua.pinned(&self.0)?, lua.vm().top());
            lua.attempt(|vm| vm.push(function))?;
            arguments.push(&mut Sink(lua))?;
            lua.attempt(|vm| vm.call(vm.top() - first - 1))?;
            Results::take(&mut Source::results(lua, first))
        })
    }
}

impl Context {
    /// Makes a Lua function of a Rust function or closure.
    ///
    /// Arguments that do not convert give the script a `bad argument` error. The script can catch
    /// that, and any error that `function` returns, but not a limit or a panic. The panic goes on
    /// from the outermost call into this state, which stays usable.
    ///
    /// ```
    /// use dstlua::{Error, Lua};
    ///
    /// let mut lua = Lua::new();
    /// let parse = lua.create_function(|_, (text, radix): (String, Option<u32>)| {
    ///     i32::from_str_radix(&text, radix.unwrap_or(10).clamp(2, 36)).map_err(Error::runtime)
    /// })?;
    /// assert_eq!(parse.call::<i32>(&mut lua, ("ff", 16))?, 255);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn create_function<Arguments, Results, Body>(&mut self, function: Body) -> Result<Function>
    where
        Arguments: FromValues,
        Results: IntoValues,
        Body: Fn(&mut Context, Arguments) -> Result<Results> + 'static,
    {
        let function = Rc::new(Contained::new(function, self));
        self.create(|vm| {
            let owner = vm.new_userdata(function)?;
            vm.new_native(call_closure::<Arguments, Results, Body>, [owner.into()])
        })
        .map(Function)
    }
}

fn call_closure<Arguments, Results, Body>(vm: &mut Vm, args: Args) -> vm::Result<Outcome>
where
    Arguments: FromValues,
    Results: IntoValues,
    Body: Fn(&mut Context, Arguments) -> Result<Results> + 'static,
{
    let owner = args.callee(vm).captures()[0].get().as_userdata();
    let function = owner.and_then(|owner| owner.payload::<Contained<Body>>());
    let function = function.ok_or_else(|| vm.error("the function's upvalue has been replaced"))?;
    let top = vm.top();
    Context::of(vm).call_host(|lua| {
        let arguments = Arguments::take(&mut Source::arguments(lua, top - args.count()))?;
        function.get()(lua, arguments)?.push(&mut Sink(lua))
    })?;
    Ok(Outcome::Pushed(vm.top() - top))
}
