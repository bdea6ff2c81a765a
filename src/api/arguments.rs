//! Lists of arguments and of results.

use super::{Context, Error, ErrorKind, FromLua, IntoLua, Result};
use crate::vm;
use std::convert::Infallible;

/// Arguments or results on their way to Lua: `()`, one [`IntoLua`] value, a [`Variadic`], or a tuple
/// of up to eight of these.
pub trait IntoValues {
    #[doc(hidden)]
    fn push(self, sink: &mut Sink<'_>) -> Result<()>;
}

/// Arguments or results on their way from Lua: `()`, one [`FromLua`] value, a [`Variadic`], or a tuple
/// of up to eight of these. As in Lua, missing values are nil and extra ones are dropped.
pub trait FromValues: Sized {
    #[doc(hidden)]
    fn take(source: &mut Source<'_>) -> Result<Self>;
}

/// All the remaining arguments or results, like Lua's `...`.
///
/// ```
/// use dstlua::{Lua, Variadic};
///
/// let mut lua = Lua::new();
/// lua.register("sum", |_, Variadic(terms): Variadic<f64>| Ok(terms.iter().sum::<f64>()))?;
/// assert_eq!(lua.eval::<f64>("return sum(1, 2, 3.5)")?, 6.5);
/// # Ok::<(), dstlua::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variadic<T>(pub Vec<T>);

/// The top of the stack. Users cannot name it or [`Source`], which seals the two traits.
pub struct Sink<'a>(pub(super) &'a mut Context);

/// The values from `first` to the top of the stack.
pub struct Source<'a> {
    lua: &'a mut Context,
    first: usize,
    taken: usize,
    are_arguments: bool,
}

impl<'a> Source<'a> {
    #[inline]
    pub(super) fn results(lua: &'a mut Context, first: usize) -> Self {
        Self { lua, first, taken: 0, are_arguments: false }
    }

    #[inline]
    pub(super) fn arguments(lua: &'a mut Context, first: usize) -> Self {
        Self { lua, first, taken: 0, are_arguments: true }
    }

    /// Turns the failure to convert the value just taken into a complaint about an argument, if it is one.
    #[cold]
    fn blame(&mut self, error: Error, is_missing: bool) -> Error {
        if !self.are_arguments || error.kind() != ErrorKind::Conversion {
            return error;
        }
        let problem = match error.message().strip_suffix("got nil").filter(|_| is_missing) {
            Some(start) => format!("{start}got no value"),
            None => error.message().into(),
        };
        let Err(error) = self.lua.attempt::<Infallible>(|vm| Err(vm.bad_argument(self.taken, problem)));
        error
    }
}

impl<T: IntoLua> IntoValues for T {
    #[inline]
    fn push(self, Sink(lua): &mut Sink<'_>) -> Result<()> {
        let value = self.into_lua(lua)?;
        let value = lua.unwrap(&value)?;
        lua.attempt(|vm| vm.push(value))
    }
}

impl<T: FromLua> FromValues for T {
    #[inline(always)]
    fn take(source: &mut Source<'_>) -> Result<Self> {
        let given = source.lua.vm_mut().values_from(source.first).get(source.taken).copied();
        source.taken += 1;
        T::from_lua(source.lua.wrap(given.unwrap_or(vm::Value::NIL)), source.lua)
            .map_err(|error| source.blame(error, given.is_none()))
    }
}

impl<T: IntoLua> IntoValues for Variadic<T> {
    fn push(self, sink: &mut Sink<'_>) -> Result<()> {
        self.0.into_iter().try_for_each(|value| value.push(sink))
    }
}

impl<T: FromLua> FromValues for Variadic<T> {
    fn take(source: &mut Source<'_>) -> Result<Self> {
        let Source { first, taken, are_arguments, .. } = *source;
        let count = source.lua.vm().top() - first;
        source.taken = taken.max(count);
        source.lua.read_collection(|lua| {
            let mut rest = Source { lua, first, taken, are_arguments };
            (taken..count).map(|_| T::take(&mut rest)).collect::<Result<_>>().map(Self)
        })
    }
}

impl IntoValues for () {
    fn push(self, _: &mut Sink<'_>) -> Result<()> {
        Ok(())
    }
}

impl FromValues for () {
    fn take(_: &mut Source<'_>) -> Result<Self> {
        Ok(())
    }
}

macro_rules! tuples {
    ($(($($item:ident $position:tt)+))*) => {$(
        impl<$($item: IntoValues),+> IntoValues for ($($item,)+) {
            #[inline]
            fn push(self, sink: &mut Sink<'_>) -> Result<()> {
                $(self.$position.push(sink)?;)+
                Ok(())
            }
        }

        impl<$($item: FromValues),+> FromValues for ($($item,)+) {
            #[inline]
            fn take(source: &mut Source<'_>) -> Result<Self> {
                Ok(($($item::take(source)?,)+))
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
