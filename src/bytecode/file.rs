//! The `.luac` file format: writing it, and reading it from untrusted bytes.

use super::{
    ByteHasher, Capture, Chunk, Constant, Instruction, Local, Opcode, Prototype, Span, TemplateEntry,
};
use crate::Dialect;

const MAGIC: &[u8] = b"\x1bDSTLua";
const VERSION: u8 = 1;
const CHECKSUM_AT: usize = MAGIC.len() + 1;
const BODY_AT: usize = CHECKSUM_AT + 4;

/// The escape byte cannot start Lua source, so it alone tells the two apart.
pub fn is_bytecode(input: &[u8]) -> bool {
    input.first() == MAGIC.first()
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LoadError {
    #[error("this is a chunk from PUC Lua's luac, which dstlua cannot run; give it the source instead")]
    Puc,
    #[error("not a dstlua precompiled chunk")]
    Foreign,
    #[error("this bytecode has format {0}, from a newer dstlua; this one reads format {VERSION}")]
    Newer(u8),
    #[error("truncated or damaged precompiled chunk: its checksum is wrong")]
    Checksum,
    #[error("bad precompiled chunk: {0}")]
    Malformed(&'static str),
}

impl Chunk {
    /// The chunk as a file. `strip` leaves out the chunk's name, lines and the names of variables.
    pub fn dump(&self, strip: bool) -> Vec<u8> {
        let mut out = Writer(Vec::with_capacity(self.size()));
        [MAGIC, &[VERSION], &[0; 4]].iter().for_each(|part| out.0.extend_from_slice(part));
        out.0.extend([dialect_code(self.dialect), self.profile, u8::from(!strip)]);
        if !strip {
            out.bytes(&self.name);
        }
        out.list(&self.constants[Constant::PRESET.len()..], |out, constant| match *constant {
            Constant::String { span, .. } => out.number(span.length + 1),
            Constant::Number(number) => {
                out.number(0);
                out.0.extend(number.to_le_bytes());
            }
            Constant::Nil | Constant::Boolean(_) => unreachable!("nil and booleans are preset"),
        });
        out.bytes(&self.strings);
        out.records(&self.templates, |entry| u64::from(entry.key) | u64::from(entry.value) << 32);
        out.list(&self.prototypes, |out, prototype| {
            out.function(self, prototype);
            if !strip {
                out.debug_information(self, prototype);
            }
        });
        let checksum = crc32fast::hash(&out.0[BODY_AT..]);
        out.0[CHECKSUM_AT..BODY_AT].copy_from_slice(&checksum.to_le_bytes());
        out.0
    }

    /// Reads and verifies a file.
    pub fn load(file: &[u8]) -> Result<Self, LoadError> {
        if !file.starts_with(MAGIC) && !MAGIC.starts_with(file) {
            return Err(if file.starts_with(b"\x1bLua") { LoadError::Puc } else { LoadError::Foreign });
        }
        let (header, body) = file.split_at_checked(BODY_AT).ok_or(LoadError::Checksum)?;
        match header[MAGIC.len()] {
            0 => return Err(LoadError::Foreign),
            VERSION => {}
            newer => return Err(LoadError::Newer(newer)),
        }
        if header[CHECKSUM_AT..] != crc32fast::hash(body).to_le_bytes() {
            return Err(LoadError::Checksum);
        }
        let chunk = Reader(body).chunk().map_err(LoadError::Malformed)?;
        chunk.verify().map_err(LoadError::Malformed)?;
        Ok(chunk)
    }
}

fn dialect_code(dialect: Dialect) -> u8 {
    match dialect {
        Dialect::Lua51 => 0x51,
        Dialect::Lua52 => 0x52,
    }
}

struct Writer(Vec<u8>);

impl Writer {
    /// Seven bits a byte, lowest first.
    #[inline]
    fn number(&mut self, mut number: u32) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.number(bytes.len() as u32);
        self.0.extend_from_slice(bytes);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len() as u32);
        items.iter().for_each(|item| write(self, item));
    }

    /// A list of items of eight bytes each.
    fn records<T>(&mut self, items: &[T], bits: impl Fn(&T) -> u64) {
        self.number(items.len() as u32);
        self.0.extend(items.iter().flat_map(|item| bits(item).to_le_bytes()));
    }

    fn function(&mut self, chunk: &Chunk, prototype: &Prototype) {
        self.0.extend([prototype.parameters, prototype.registers, prototype.is_vararg.into()]);
        self.list(&prototype.captures, |out, capture| {
            out.0.extend([capture.is_register.into(), capture.index])
        });
        self.records(chunk.code_of(prototype), |&Instruction { opcode, a, b, c, d }| {
            u64::from(u32::from_le_bytes([opcode as u8, a, b, c])) | u64::from(d) << 32
        });
    }

    fn debug_information(&mut self, chunk: &Chunk, prototype: &Prototype) {
        chunk.defining_lines(prototype).into_iter().for_each(|line| self.number(line));
        let lines = chunk.lines_of(prototype).chain(std::iter::repeat(0));
        lines.take(prototype.code.length as usize).for_each(|line| self.number(line));
        prototype.captures.iter().for_each(|capture| self.bytes(chunk.variable_name(capture.name)));
        self.list(&prototype.locals, |out, local| {
            out.bytes(chunk.variable_name(local.name));
            out.0.push(local.register);
            out.number(local.scope.start);
            out.number(local.scope.length);
        });
    }
}

type Read<T> = Result<T, &'static str>;
const CUT_SHORT: &str = "it is cut short";

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Read<&'a [u8]> {
        self.0.split_off(..length).ok_or(CUT_SHORT)
    }

    fn array<const LENGTH: usize>(&mut self) -> Read<[u8; LENGTH]> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(*bytes)
    }

    #[inline(always)]
    fn number(&mut self) -> Read<u32> {
        let number;
        (number, self.0) = match *self.0 {
            [low @ ..0x80, ref rest @ ..] => (low.into(), rest),
            [low, high @ ..0x80, ref rest @ ..] => (u32::from(low & 0x7f) | u32::from(high) << 7, rest),
            _ => Self(self.0).long_number()?,
        };
        Ok(number)
    }

    /// Gives the bytes after it too.
    fn long_number(mut self) -> Read<(u32, &'a [u8])> {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let [byte] = self.array()?;
            number |= u32::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok((number, self.0));
            }
        }
        Err("a number is too long")
    }

    /// A count of things that take at least `size` bytes each, so that memory follows the file's size.
    fn count(&mut self, size: usize) -> Read<usize> {
        let count = self.number()? as usize;
        if count <= self.0.len() / size { Ok(count) } else { Err(CUT_SHORT) }
    }

    fn records<const SIZE: usize>(&mut self) -> Read<&'a [[u8; SIZE]]> {
        let count = self.count(SIZE)?;
        Ok(self.take(count * SIZE)?.as_chunks().0)
    }

    fn bytes(&mut self) -> Read<&'a [u8]> {
        Ok(self.records::<1>()?.as_flattened())
    }

    fn chunk(mut self) -> Read<Chunk> {
        let [dialect, profile, has_debug_information] = self.array()?;
        let dialect = [Dialect::Lua51, Dialect::Lua52].into_iter().find(|&it| dialect_code(it) == dialect);
        let mut chunk =
            Chunk { dialect: dialect.ok_or("its dialect is unknown")?, profile, ..Chunk::default() };
        chunk.name = if has_debug_information != 0 { self.bytes()? } else { b"=?" }.to_vec();
        self.constants(&mut chunk)?;
        let entries = self.records()?.iter().map(|&bytes| u64::from_le_bytes(bytes));
        chunk.templates =
            entries.map(|bits| TemplateEntry { key: bits as u32, value: (bits >> 32) as u32 }).collect();
        for _ in 0..self.count(13)? {
            let mut prototype = self.function(&mut chunk)?;
            if has_debug_information != 0 {
                self.debug_information(&mut chunk, &mut prototype)?;
            }
            chunk.prototypes.push(prototype);
        }
        if self.0.is_empty() { Ok(chunk) } else { Err("bytes follow its end") }
    }

    fn constants(&mut self, chunk: &mut Chunk) -> Read<()> {
        let count = self.count(1)?;
        chunk.constants.reserve_exact(count + Constant::PRESET.len());
        chunk.constants.extend(Constant::PRESET);
        let mut start = 0u32;
        for _ in 0..count {
            let constant = match self.number()?.checked_sub(1) {
                None => Constant::Number(f64::from_le_bytes(self.array()?)),
                Some(length) => {
                    let span = Span { start, length };
                    start = start.checked_add(length).ok_or(CUT_SHORT)?;
                    Constant::String { span, hash: 0 }
                }
            };
            chunk.constants.push(constant);
        }
        chunk.strings = self.bytes()?.to_vec();
        if chunk.strings.len() != start as usize {
            return Err("its strings have the wrong length");
        }
        let hasher = ByteHasher::default();
        for constant in &mut chunk.constants {
            if let Constant::String { span, hash } = constant {
                *hash = hasher.hash(&chunk.strings[span.range()]);
            }
        }
        Ok(())
    }

    fn function(&mut self, chunk: &mut Chunk) -> Read<Prototype> {
        let [parameters, registers, is_vararg] = self.array()?;
        let captures = self.records()?;
        if captures.len() > 1 << u8::BITS {
            return Err("a function has too many upvalues");
        }
        let capture =
            |&[kind, index]: &[u8; 2]| Capture { is_register: kind != 0, index, name: Span::default() };
        let captures = captures.iter().map(capture).collect();
        let records = self.records()?;
        if records.is_empty()
            || records.iter().any(|record: &[u8; 8]| usize::from(record[0]) >= Opcode::ALL.len())
        {
            return Err("a function is empty or has an unknown opcode");
        }
        let code = Span { start: chunk.code.len() as u32, length: records.len() as u32 };
        chunk.code.extend(records.iter().map(|&[opcode, a, b, c, d @ ..]| {
            Instruction::new(Opcode::ALL[usize::from(opcode)], a, b, c, u32::from_le_bytes(d))
        }));
        Ok(Prototype {
            code,
            parameters,
            registers,
            is_vararg: is_vararg != 0,
            captures,
            ..Prototype::default()
        })
    }

    fn debug_information(&mut self, chunk: &mut Chunk, prototype: &mut Prototype) -> Read<()> {
        prototype.definition = Some([self.number()?, self.number()?]).filter(|lines| lines[0] != 0);
        chunk.positions.resize(chunk.code.len(), 0);
        for line in &mut chunk.positions[prototype.code.range()] {
            *line = self.number()?;
        }
        for capture in &mut prototype.captures {
            capture.name = Span::append(&mut chunk.names, self.bytes()?);
        }
        for _ in 0..self.count(4)? {
            let name = Span::append(&mut chunk.names, self.bytes()?);
            let [register] = self.array()?;
            let scope = Span { start: self.number()?, length: self.number()? };
            if scope.start.checked_add(scope.length).is_none() {
                return Err("a local's scope is out of range");
            }
            prototype.locals.push(Local { name, register, scope });
        }
        Ok(())
    }
}
