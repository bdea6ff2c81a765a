//! Rust values with methods.

use super::{
    Context, Error, FromLua, FromValues, Function, IntoLua, IntoValues, Opaque, Result, Table, Value,
    boundary::Contained,
};
use std::{
    any::TypeId,
    cell::{Ref, RefCell, RefMut},
    fmt,
    marker::PhantomData,
    rc::Rc,
};

/// A Rust type that scripts can hold as a userdata.
///
/// ```
/// use dstlua::{Class, Lua, Methods, Result};
///
/// struct Counter(u32);
///
/// impl Class for Counter {
///     const NAME: &str = "Counter";
///
///     fn define(methods: &mut Methods<Self>) -> Result<()> {
///         methods.add_mut("reset", |_, counter, to: u32| Ok(std::mem::replace(&mut counter.0, to)))?;
///         methods.add("__len", |_, counter, ()| Ok(counter.0))
///     }
/// }
///
/// let mut lua = Lua::new();
/// let counter = lua.create_userdata(Counter(1))?;
/// lua.set_global("counter", &counter)?;
/// lua.run("counter:reset(#counter + 4)")?;
/// assert_eq!(counter.borrow()?.0, 5);
/// # Ok::<(), dstlua::Error>(())
/// ```
pub trait Class: Sized + 'static {
    /// The type's name in error messages. It is also all that `getmetatable` shows a script.
    const NAME: &str;

    /// Adds the methods. It is called once for each state.
    fn define(methods: &mut Methods<'_, Self>) -> Result<()>;
}

/// The methods of a [`Class`]. A name that starts with `__` is a metamethod; `__index` is asked only
/// for keys that are not methods.
pub struct Methods<'a, T> {
    lua: &'a mut Context,
    methods: Table,
    metatable: Table,
    class: PhantomData<T>,
}

impl<T: Class> Methods<'_, T> {
    /// Adds a method that reads the value.
    pub fn add<Arguments: FromValues, Results: IntoValues>(
        &mut self,
        name: &str,
        method: impl Fn(&mut Context, &T, Arguments) -> Result<Results> + 'static,
    ) -> Result<()> {
        self.add_function(name, move |lua, (this, arguments): (Userdata<T>, Arguments)| {
            method(lua, &*this.borrow()?, arguments)
        })
    }

    /// Adds a method that changes the value. While it runs, any other use of the value is an error.
    pub fn add_mut<Arguments: FromValues, Results: IntoValues>(
        &mut self,
        name: &str,
        method: impl Fn(&mut Context, &mut T, Arguments) -> Result<Results> + 'static,
    ) -> Result<()> {
        self.add_function(name, move |lua, (this, arguments): (Userdata<T>, Arguments)| {
            method(lua, &mut *this.borrow_mut()?, arguments)
        })
    }

    /// Adds a function that takes all its arguments itself, as `__mul` must for `2 * value`.
    pub fn add_function<Arguments: FromValues, Results: IntoValues>(
        &mut self,
        name: &str,
        function: impl Fn(&mut Context, Arguments) -> Result<Results> + 'static,
    ) -> Result<()> {
        let function = self.lua.create_function(function)?;
        if name.starts_with("__") { &self.metatable } else { &self.methods }.set(self.lua, name, function)
    }

    fn into_metatable(self) -> Result<Table> {
        let Self { lua, methods, metatable, .. } = self;
        let index = match metatable.get::<Option<Function>>(lua, "__index")? {
            None => Value::Table(methods),
            Some(fallback) => {
                Value::Function(lua.create_function(move |lua, (this, key): (Value, Value)| {
                    match methods.get(lua, &key)? {
                        Value::Nil => fallback.call(lua, (this, key)),
                        method => Ok(method),
                    }
                })?)
            }
        };
        metatable.set(lua, "__index", index)?;
        metatable.set(lua, "__metatable", T::NAME)?;
        Ok(metatable)
    }
}

/// A handle to a userdata that holds a `T`. The `T` is dropped once neither Lua nor a handle has it.
pub struct Userdata<T> {
    handle: Opaque,
    value: Rc<Contained<RefCell<T>>>,
}

impl<T: Class> Userdata<T> {
    /// The value, unless it is being changed.
    pub fn borrow(&self) -> Result<Ref<'_, T>> {
        self.value.get().try_borrow().map_err(|_| Self::in_use())
    }

    /// The value to change, unless it is in use.
    pub fn borrow_mut(&self) -> Result<RefMut<'_, T>> {
        self.value.get().try_borrow_mut().map_err(|_| Self::in_use())
    }

    fn in_use() -> Error {
        Error::runtime(format_args!("the {} is already in use", T::NAME))
    }
}

impl Context {
    /// Moves `value` into a new userdata.
    pub fn create_userdata<T: Class>(&mut self, value: T) -> Result<Userdata<T>> {
        self.protect(|lua| {
            let metatable = lua.metatable_for::<T>()?.object(lua)?;
            let value = Rc::new(Contained::new(RefCell::new(value), lua));
            let object = lua.attempt(|vm| vm.new_userdata(value.clone()))?.into();
            lua.vm_mut().set_metatable(object, Some(metatable));
            Ok(Userdata { handle: Opaque(lua.vm().pin(object)), value })
        })
    }

    fn metatable_for<T: Class>(&mut self) -> Result<Table> {
        if let Some(known) = self.host().metatables.get(&TypeId::of::<T>()) {
            return Ok(known.clone());
        }
        let (methods, metatable) = (self.create_table()?, self.create_table()?);
        let mut methods = Methods { lua: self, methods, metatable, class: PhantomData };
        T::define(&mut methods)?;
        let metatable = methods.into_metatable()?;
        self.host().metatables.insert(TypeId::of::<T>(), metatable.clone());
        Ok(metatable)
    }
}

impl<T: Class> FromLua for Userdata<T> {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        match (lua.unwrap(&value)?.as_userdata().and_then(|userdata| userdata.payload()), value) {
            (Some(value), Value::Userdata(handle)) => Ok(Self { handle, value }),
            (_, other) => Err(other.mismatch(T::NAME)),
        }
    }
}

impl<T> IntoLua for Userdata<T> {
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Userdata(self.handle))
    }
}

impl<T> IntoLua for &Userdata<T> {
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Userdata(self.handle.clone()))
    }
}

impl<T> Clone for Userdata<T> {
    fn clone(&self) -> Self {
        Self { handle: self.handle.clone(), value: self.value.clone() }
    }
}

impl<T: Class> fmt::Debug for Userdata<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Userdata<{}>", T::NAME)
    }
}
