//! How much a script may cost.

const MIB: usize = 1 << 20;

/// Bounds on what a script may use. Reaching one ends the run, and the script cannot catch it.
///
/// The default suits untrusted code; [`Limits::NONE`] suits your own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Bytes of source or bytecode.
    pub source: usize,
    /// Units of work: about one for each instruction, and as many as a library function takes. The
    /// count is the same on every run.
    pub steps: u64,
    /// Bytes of the Lua heap, and of the syntax tree while compiling.
    pub memory: usize,
    /// Bytes of JSON and of printed text together.
    pub output: usize,
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Limits::source`]
    Source,
    /// [`Limits::steps`]
    Steps,
    /// [`Limits::memory`]
    Memory,
    /// [`Limits::output`]
    Output,
}

impl Limits {
    pub(crate) const DEFAULT: Self =
        Self { source: 8 * MIB, steps: 100_000_000, memory: 128 * MIB, output: 64 * MIB };

    /// No limits.
    pub const NONE: Self =
        Self { source: usize::MAX, steps: u64::MAX, memory: usize::MAX, output: usize::MAX };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}
