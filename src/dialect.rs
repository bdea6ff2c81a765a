//! The two versions of Lua that dstlua speaks.

/// A version of the Lua language. `spec/language.md` lists the differences.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    /// Lua 5.1, as the game runs it.
    Lua51,
    /// Lua 5.2.
    #[default]
    Lua52,
}
