//! Handles to tables.

use super::{Context, FromLua, IntoLua, Result, Value, deserialize::SLOT_SIZE};
use crate::vm::{self, Gc, Pin};

/// A handle to a Lua table. See [`Value`] for what all handles share.
///
/// ```
/// let mut lua = dstlua::Lua::new();
/// let table = lua.create_table()?;
/// table.set(&mut lua, "name", "Wilson")?;
/// lua.set_global("player", &table)?;
/// lua.run("player.name = player.name:upper()")?;
/// assert_eq!(table.get::<String>(&mut lua, "name")?, "WILSON");
/// # Ok::<(), dstlua::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Table(pub(super) Pin);

impl Context {
    /// Makes an empty table.
    pub fn create_table(&mut self) -> Result<Table> {
        self.create(|vm| vm.heap.new_table()).map(Table)
    }
}

impl Table {
    pub(super) fn object(&self, lua: &Context) -> Result<Gc<vm::Table>> {
        Ok(lua.pinned(&self.0)?.as_table().expect("the handle is to a table"))
    }

    /// `table[key]`, metamethods included.
    pub fn get<T: FromLua>(&self, lua: &mut Context, key: impl IntoLua) -> Result<T> {
        lua.protect(|lua| {
            let key = key.into_lua(lua)?;
            let (table, key) = (lua.pinned(&self.0)?, lua.unwrap(&key)?);
            let value = lua.attempt(|vm| vm.index(table, key))?;
            T::from_lua(lua.wrap(value), lua)
        })
    }

    /// `table[key] = value`, metamethods included.
    pub fn set(&self, lua: &mut Context, key: impl IntoLua, value: impl IntoLua) -> Result<()> {
        lua.protect(|lua| {
            let (key, value) = (key.into_lua(lua)?, value.into_lua(lua)?);
            let (table, key, value) = (lua.pinned(&self.0)?, lua.unwrap(&key)?, lua.unwrap(&value)?);
            lua.attempt(|vm| vm.store(table, key, value))
        })
    }

    /// `#table`, metamethods included.
    pub fn length(&self, lua: &mut Context) -> Result<usize> {
        lua.protect(|lua| {
            let table = lua.pinned(&self.0)?;
            let length = lua.attempt(|vm| vm.length_of(table))?;
            usize::from_lua(lua.wrap(length), lua)
        })
    }

    /// The keys and values, in the order of `next`.
    pub fn pairs<K: FromLua, V: FromLua>(&self, lua: &mut Context) -> Result<Vec<(K, V)>> {
        lua.read_collection(|lua| {
            let table = self.object(lua)?;
            lua.spend(SLOT_SIZE * (table.items().len() + table.entries().len()))?;
            // Converting may run code that changes the table.
            let pairs: Vec<(Value, Value)> =
                table.pairs().map(|(key, value)| (lua.wrap(key), lua.wrap(value))).collect();
            pairs
                .into_iter()
                .map(|(key, value)| Ok((K::from_lua(key, lua)?, V::from_lua(value, lua)?)))
                .collect()
        })
    }

    /// Sets or removes the metatable, whatever its `__metatable` says.
    pub fn set_metatable(&self, lua: &mut Context, metatable: Option<&Table>) -> Result<()> {
        let (table, metatable) = (lua.pinned(&self.0)?, metatable.map(|it| it.object(lua)).transpose()?);
        lua.vm_mut().set_metatable(table, metatable);
        Ok(())
    }
}
