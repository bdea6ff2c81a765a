//! A compiled chunk: immutable, and shared by every state that runs it.

use super::Instruction;
use crate::{Dialect, lines::LineIndex};
use std::{ops::Range, sync::OnceLock};

/// How deeply the tables of one template may nest.
pub const MAX_TEMPLATE_DEPTH: usize = 200;

/// All functions of a chunk share its code, constants and templates.
#[derive(Debug, Default)]
pub struct Chunk {
    pub dialect: Dialect,
    /// Says what environment the chunk was compiled for. Only higher layers give it a meaning.
    pub profile: u8,
    /// The name as given to `load`: `@file`, `=label`, or the source itself.
    pub name: Vec<u8>,
    /// Always starts with [`Constant::PRESET`].
    pub constants: Vec<Constant>,
    /// The bytes of the string constants.
    pub strings: Vec<u8>,
    pub templates: Vec<TemplateEntry>,
    pub code: Vec<Instruction>,
    /// Inner functions come first, and the main function last.
    pub prototypes: Vec<Prototype>,
    /// Where each instruction came from. Empty once stripped.
    pub positions: Vec<Position>,
    /// The names of locals and upvalues.
    pub names: Vec<u8>,
    /// The text that positions point into. Without it, positions are line numbers.
    pub source: Option<Source>,
}

/// A byte offset or a line; see [`Chunk::line`].
pub type Position = u32;

/// Most chunks never need a line number, so lines are counted only when the first one is asked for.
#[derive(Debug)]
pub struct Source {
    text: Box<[u8]>,
    lines: OnceLock<LineIndex>,
}

impl Source {
    pub fn new(text: &[u8]) -> Self {
        Self { text: text.into(), lines: OnceLock::new() }
    }
}

/// A range of one of the chunk's vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub length: u32,
}

impl Span {
    /// Appends `items` to `store`, and says where they went.
    pub fn append<T: Copy>(store: &mut Vec<T>, items: &[T]) -> Self {
        let start = store.len() as u32;
        store.extend_from_slice(items);
        Self { start, length: items.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.length as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    Nil,
    Boolean(bool),
    Number(f64),
    String {
        span: Span,
        /// What [`ByteHasher`](super::ByteHasher) gives in this process. No file holds it.
        hash: u32,
    },
}

impl Constant {
    pub const PRESET: [Constant; 3] = [Self::Nil, Self::Boolean(false), Self::Boolean(true)];
    pub const NIL: u32 = 0;
    pub const FALSE: u32 = 1;
    pub const TRUE: u32 = 2;
}

/// A template describes a table constructor, so that one instruction builds it with all its constant
/// parts. It is a header followed by one entry for each field, in source order. The template of a
/// nested table follows its entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TemplateEntry {
    /// A string constant, `POSITIONAL` or `COMPUTED`. In a header: the number of positional items.
    pub key: u32,
    /// A constant or `NESTED`. In a header: the number of other fields.
    pub value: u32,
}

impl TemplateEntry {
    /// The key of the next array item.
    pub const POSITIONAL: u32 = u32::MAX;
    /// The key of a field that later instructions set; the entry only reserves room.
    pub const COMPUTED: u32 = u32::MAX - 1;
    pub const NESTED: u32 = u32::MAX;
}

#[derive(Clone, Debug, Default)]
pub struct Prototype {
    pub code: Span,
    pub parameters: u8,
    pub registers: u8,
    pub is_vararg: bool,
    pub captures: Vec<Capture>,
    pub locals: Vec<Local>,
    /// Where the definition starts and ends. A main function has none.
    pub definition: Option<[Position; 2]>,
}

/// Where a new closure finds one of its upvalues.
#[derive(Clone, Copy, Debug)]
pub struct Capture {
    /// Whether `index` is a register of the enclosing function, or else one of its upvalues.
    pub is_register: bool,
    pub index: u8,
    pub name: Span,
}

/// A local variable, for error messages and the debug library.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub name: Span,
    pub register: u8,
    /// The instructions of the function during which it is in scope.
    pub scope: Span,
}

impl Chunk {
    pub fn main(&self) -> usize {
        self.prototypes.len() - 1
    }

    fn line_index(&self) -> Option<&LineIndex> {
        self.source.as_ref().map(|source| source.lines.get_or_init(|| LineIndex::new(&source.text)))
    }

    pub fn line(&self, position: Position) -> u32 {
        self.line_index().map_or(position, |index| index.line(position as usize))
    }

    /// The line of each instruction of `prototype`. A stripped chunk gives none.
    pub fn lines_of(&self, prototype: &Prototype) -> impl Iterator<Item = u32> {
        let (index, mut line) = (self.line_index(), 0);
        self.positions.get(prototype.code.range()).unwrap_or_default().iter().map(move |&position| {
            line = index.map_or(position, |index| index.line_near(position as usize, line));
            line
        })
    }

    /// The line of instruction `pc` of `prototype`, unless the chunk is stripped.
    pub fn line_at(&self, prototype: &Prototype, pc: usize) -> Option<u32> {
        self.positions.get(prototype.code.start as usize + pc).map(|&position| self.line(position))
    }

    /// The first and last line of a function's definition; zeros for a main function.
    pub fn defining_lines(&self, prototype: &Prototype) -> [u32; 2] {
        prototype.definition.map_or([0, 0], |positions| positions.map(|position| self.line(position)))
    }

    pub fn code_of(&self, prototype: &Prototype) -> &[Instruction] {
        &self.code[prototype.code.range()]
    }

    pub fn string(&self, constant: u32) -> Option<&[u8]> {
        match self.constants.get(constant as usize)? {
            Constant::String { span, .. } => Some(&self.strings[span.range()]),
            _ => None,
        }
    }

    /// The name of a local or an upvalue. Empty once stripped.
    pub fn variable_name(&self, name: Span) -> &[u8] {
        &self.names[name.range()]
    }

    /// Lets go of the room that compiling reserved, which [`Chunk::size`] does not count. It matters
    /// where a script can keep any number of chunks.
    pub fn compacted(mut self) -> Self {
        self.constants.shrink_to_fit();
        self.strings.shrink_to_fit();
        self.templates.shrink_to_fit();
        self.prototypes.shrink_to_fit();
        self
    }

    /// Roughly the memory that the chunk holds.
    pub fn size(&self) -> usize {
        let variables: usize = self.prototypes.iter().map(|it| it.captures.len() + it.locals.len()).sum();
        2 * size_of::<Self>()
            + self.name.len()
            + self.strings.len()
            + self.names.len()
            + self.source.as_ref().map_or(0, |source| source.text.len())
            + 16 * self.constants.len()
            + 8 * self.templates.len()
            + 12 * self.code.len()
            + 80 * self.prototypes.len()
            + 20 * variables
    }
}

impl Prototype {
    /// The locals in scope at instruction `pc`, in order of declaration.
    pub fn locals_at(&self, pc: usize) -> impl Iterator<Item = &Local> {
        self.locals.iter().filter(move |local| local.scope.range().contains(&pc))
    }
}

/// A chunk's name as messages show it: at most 59 bytes, as in PUC Lua.
pub fn short_name(name: &[u8]) -> Vec<u8> {
    const ROOM: usize = 59;
    match name {
        [b'=', label @ ..] => label[..label.len().min(ROOM)].to_vec(),
        [b'@', file @ ..] if file.len() <= ROOM => file.to_vec(),
        [b'@', file @ ..] => [b"...", &file[file.len() - (ROOM - 3)..]].concat(),
        source => {
            let room = ROOM - r#"[string "..."]"#.len();
            let head = &source[..source.len().min(room)];
            let line = memchr::memchr(b'\n', head).map_or(head, |end| &head[..end]);
            let dots: &[u8] = if line.len() == source.len() && line.len() < room { b"" } else { b"..." };
            [b"[string \"", line, dots, b"\"]"].concat()
        }
    }
}
