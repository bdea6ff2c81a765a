//! Compiled code.

use super::{Error, ErrorKind, Result};
use crate::{
    Dialect, Limit, Limits, bytecode,
    compile::{CompileError, compile},
    syntax::{SyntaxError, preamble_length},
};
use std::{fmt, sync::Arc};

/// A compiled script. It is immutable and cheap to clone, and may run in any number of states on any
/// threads. It displays as a listing of its instructions.
///
/// ```
/// use dstlua::Chunk;
///
/// let chunk = Chunk::compile("greeting.lua", "return 'hello'")?;
/// let file = chunk.to_bytecode(false);
/// assert_eq!(Chunk::from_bytecode(&file)?.to_string(), chunk.to_string());
/// # Ok::<(), dstlua::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Chunk(pub(crate) Arc<bytecode::Chunk>);

impl Chunk {
    /// Compiles Lua 5.2 source under the default [`Limits`]. Error messages call it `name`.
    pub fn compile(name: &str, source: impl AsRef<[u8]>) -> Result<Self> {
        Self::compile_within(name, source, &Limits::default())
    }

    /// As [`Chunk::compile`], with other limits on the source and on memory.
    pub fn compile_within(name: &str, source: impl AsRef<[u8]>, limits: &Limits) -> Result<Self> {
        Self::from_source(name, source.as_ref(), Dialect::Lua52, 0, limits)
    }

    /// Reads and verifies what [`Chunk::to_bytecode`], `string.dump` or `dstlua compile` wrote.
    pub fn from_bytecode(bytecode: &[u8]) -> Result<Self> {
        Ok(Self(Arc::new(bytecode::Chunk::load(bytecode)?)))
    }

    /// The chunk as a `.luac` file. `strip` leaves out its name, its lines and the names of variables.
    pub fn to_bytecode(&self, strip: bool) -> Vec<u8> {
        self.0.dump(strip)
    }

    /// Whether `input` is bytecode rather than source, by its first byte.
    pub fn is_bytecode(input: &[u8]) -> bool {
        bytecode::is_bytecode(input)
    }

    pub(crate) fn from_source(
        name: &str,
        source: &[u8],
        dialect: Dialect,
        profile: u8,
        limits: &Limits,
    ) -> Result<Self> {
        if source.len() > limits.source {
            return Err(Error::past(Limit::Source, limits));
        }
        let name = [b"@", name.as_bytes()].concat();
        match compile(source, preamble_length(source, dialect), dialect, limits.memory, false) {
            Ok(chunk) => Ok(Self(Arc::new(bytecode::Chunk { name, profile, ..chunk }))),
            Err(CompileError::Syntax(error)) => Err(explain_syntax_error(error, source, &name)),
            Err(CompileError::TooLarge) => Err(Error::past(Limit::Memory, limits)),
        }
    }
}

/// Says what the file is where it is not Lua text at all, and blames its encoding where that may be.
#[cold]
pub(crate) fn explain_syntax_error(error: SyntaxError, source: &[u8], chunk_name: &[u8]) -> Error {
    let not_lua = |what| Error::new(ErrorKind::Syntax, what);
    match source {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            not_lua("this file is UTF-16, which neither Lua nor the game can read; save it as UTF-8")
        }
        _ if source.starts_with(b"KLEI     1D") => {
            not_lua("this is compressed save data (KLEI 1D), not Lua source")
        }
        _ => {
            let mut lines = source[..error.range.end].rsplit(|byte| matches!(byte, b'\n' | b'\r'));
            let is_legacy_text = lines.next().is_some_and(|line| str::from_utf8(line).is_err());
            let error = Error::syntax(error, chunk_name);
            let hint = "this line is not UTF-8, and in GBK or Big5 half of a character can be a backslash or a bracket";
            if is_legacy_text { error.with_hint(hint) } else { error }
        }
    }
}

impl fmt::Display for Chunk {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
